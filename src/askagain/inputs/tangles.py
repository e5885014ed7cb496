"""Which entries of a copied list may be cut, or hold other text: the next column's, or a figure's.

Such an entry can still be found. That no catalogue has its title proves nothing.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from askagain.comparing.same_title import is_english
from askagain.inputs.citation_shape import shape_of
from askagain.inputs.citations import YEAR, is_unfinished
from askagain.inputs.wrapping import Line, is_ended, is_marked

_INTRUDER = re.compile(
    r"\S \[[^\[\]]*\d[a-z]?\] [A-Z]"  # another entry's label
    r"|[a-z]{3}[A-Z]\. |[a-z]In [A-Z]|[a-z]{4}\d{1,3} [a-z]"  # glued to half of a word
    r"|\b(?:Figure|Table) \d+[:.] [A-Z]"
)
_HALVES = re.compile(r"\b([A-Za-z]*[a-z])- (?!and |or )(\w+)")
_ONE_TO_A_CITATION = (
    re.compile(rf"{YEAR.pattern}[a-z]?\)?\."),
    re.compile(r"(?<![\d(-])\d{2,}[–-] ?\d{2,}[.,]"),  # its pages
)
# Over a citation's shape: prose after the year or pages, or the end of a citation alone.
_DISJOINTED = re.compile(r"[yn]\.l[lp]|^W*,?ln\W")
_NEAR = 2  # entries to each side


def tangled(entries: Sequence[Line]) -> list[bool]:
    """By an entry's own signs, or those of its neighbours, since columns mix over a whole page."""
    filled = [len(line) for entry in entries for line in entry.joined_from[:-1]]
    width, is_wrapped = median(filled or [0]), len(filled) > len(entries) / 2
    signs = [(is_wrapped or len(one.joined_from) > 1) and _has_signs(one, width) for one in entries]
    cuts = [False, *(is_wrapped and _may_be_one(*two, width) for two in pairwise(entries)), False]
    return [
        own or sum(signs[max(at - _NEAR, 0) : at + _NEAR + 1]) > 1 or cuts[at] or cuts[at + 1]
        for at, own in enumerate(signs)
    ]


def _may_be_one(above: Line, entry: Line, width: float) -> bool:
    """Whether only a guess parts them: no marker, no space, and a full line that closes nothing."""
    lines = above.joined_from or (above.text,)
    is_full = len(lines[-1]) + len(entry.text.split()[0]) >= width
    touches = entry.number == above.number + len(lines) and not is_marked(entry.text)
    return is_full and touches and (not is_ended(above) or is_unfinished(above.text))


def _has_signs(entry: Line, width: float) -> bool:
    shape = shape_of(entry.text)
    return bool(
        _INTRUDER.search(entry.text)
        or _DISJOINTED.search(shape.kinds)
        or any(len(set(part.findall(shape.plain))) > 1 for part in _ONE_TO_A_CITATION)
        or not all(is_english((a + b).lower()) for a, b in _HALVES.findall(entry.text))
        or any(_breaks_off(*pair, width) for pair in pairwise(entry.joined_from))
    )


def _breaks_off(line: str, following: str, width: float) -> bool:
    """Whether a line stops in mid-sentence, though it had room for the next word."""
    has_room = len(line) + len(following.split()[0]) < 0.7 * width
    return has_room and (line[-1].isalpha() or following[0].islower())
