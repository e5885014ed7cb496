"""Where a paper's reference list begins and ends. Nothing else of the paper may be looked up."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from askagain.errors import UserError
from askagain.inputs.citations import UNDATED, opens_citation, parse_citation
from askagain.inputs.papers.entries import entries, number_of
from askagain.inputs.reference import year_in
from askagain.inputs.text import quoted
from askagain.inputs.wrapping import HEADING, Line
from askagain.storage.files import PathLike

_AFTER_THE_LIST = re.compile(
    r"[#*_ ]*(?:[A-Z\d]\.? )?(?i:a ?ppendi(?:x|ces)|annex|supplementa(?:ry|l) \w+|tables|figures"
    r"|supporting information|acknowledge?ments?|(?:\w+ ){0,2}checklist|(?:foot|end)?notes"
    r"|(?:figure|table) (?:legends|captions))\b(?:[*_: ]*|[:.]? [A-Z\d]{1,2}\b.{0,80}|: .{0,80})"
)
_SENTENCE_WORD = re.compile(
    r"\b(?:[Ww]e|[Oo]ur|[Tt]his|[Tt]hese|is|are|was|were|that|which|has|have|it|they|be|been)\b"
)
_NEW_SENTENCE = re.compile(r"[^\W\dA-Z]{3}[.?!] [A-Z]|。")
_TRACEABLE = re.compile(rf"{UNDATED}|https?://|\b10\.\d{{4,}}/|arXiv")
_MOST_STRAYS_IN_A_ROW = 3
_MOST_NAMED = 5

log = logging.getLogger(__name__)


def reference_list(path: PathLike, lines: Sequence[Line]) -> list[Line]:
    """The entries of each list in the paper, as one line each."""
    headings = [at + 1 for at, line in enumerate(lines) if HEADING.fullmatch(line.text)]
    # Some journals give the list no heading, and a file may hold the list alone.
    firsts = [at for at, line in enumerate(lines) if number_of(line.text) == 1]
    for starts in (headings, firsts, [0]):
        found: list[Line] = []
        strays: list[Line] = []
        for start, end in pairwise([*starts, len(lines) + 1]):
            kept, left = _list_at(lines[start : end - (starts is headings)], starts is headings)
            found, strays = found + kept, strays + left
        if found:
            log.info("%s: the references are on %s to %s", path, found[0].place, found[-1].place)
            if strays:
                named = "; ".join(
                    f"{quoted(one.text)} ({one.place})" for one in strays[:_MOST_NAMED]
                )
                more = f" and {len(strays) - _MOST_NAMED} more" * (len(strays) > _MOST_NAMED)
                log.warning(
                    "%s: not taken for references, and not checked: %s%s", path, named, more
                )
            return found
    raise UserError(
        f"{path}: found no reference list, so nothing was looked up. Put the heading `References` "
        "above the list, or save the list alone as a text file."
    )


def is_prose(texts: Sequence[str]) -> bool:
    sentences = sum(len(text) for text in texts if _is_sentences(text))
    return sentences > max(200, sum(map(len, texts)) / 4)


def _is_sentences(text: str) -> bool:
    """A title may be a sentence, but a citation has few such words for its length."""
    words = len(_SENTENCE_WORD.findall(text))
    if year_in(text):
        return words > 1 and words > len(text) / 150 and not opens_citation(text, surely=True)
    return words > 1 or bool(_NEW_SENTENCE.search(text) or (words and text.endswith(".")))


def _list_at(lines: Sequence[Line], headed: bool) -> tuple[list[Line], list[Line]]:
    """The list that opens `lines`, and what was passed over. A subheading does not end it."""
    found: list[Line] = []
    strays: list[Line] = []
    for section in _sections(lines):
        kept, left = _citations(section)
        cited = sum(_is_citation(one.text) for one in kept)
        sure = cited > len(left) and (cited > 2 or (headed and not found))
        if not sure:
            break
        found, strays = found + kept, strays + left
    return found, strays


def _sections(lines: Sequence[Line]) -> Iterator[list[Line]]:
    section: list[Line] = []
    for line in lines:
        if _AFTER_THE_LIST.fullmatch(line.text):
            break
        if not line.heading or _is_citation(line.text) or number_of(line.text):
            section.append(line)
        elif section:
            yield section
            section = []
    yield section


def _citations(section: list[Line]) -> tuple[list[Line], list[Line]]:
    kept: list[Line] = []
    left: list[Line] = []
    in_a_row = 0
    for entry in entries(section):
        number = number_of(entry.text)
        # Once a list is numbered, it holds what has a number, and nothing else.
        numbered = bool(kept) and number_of(kept[-1].text) is not None
        if number is not None if numbered else _is_citation(entry.text):
            kept.append(entry)
            in_a_row = 0
        elif in_a_row < _MOST_STRAYS_IN_A_ROW:
            left.append(entry)
            in_a_row += 1
        elif not numbered:
            break
    return kept, left


def _is_citation(text: str) -> bool:
    if not (year_in(text) or _TRACEABLE.search(text)) or _is_sentences(text):
        return False
    return bool(
        opens_citation(text) or parse_citation(text).title or not _SENTENCE_WORD.search(text)
    )
