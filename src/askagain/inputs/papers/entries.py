"""A paper's reference list, split into entries by its numbers, its indents or its spacing."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from statistics import fmean

from askagain.inputs.citations import opens_citation
from askagain.inputs.reference import year_in
from askagain.inputs.wrapping import Line, citations_in, is_wrapped, joined, with_whole_links

_NUMBER = re.compile(r"\[(\d{1,4})\]|\(?(\d{1,3})(?:[.)](?!\d)|(?= [^\W\d])|$)")
_BULLET_OR_LABEL = re.compile(r"[-*•] |\[(?!Online|Accessed|cited)")
_END = re.compile(r"(?:[.)\]\d]|://\S+)[*_”\"]*$")


def number_of(text: str) -> int | None:
    found = _NUMBER.match(text)
    return int(found[1] or found[2]) if found else None


def is_marked(text: str) -> bool:
    return bool(_NUMBER.match(text) or _BULLET_OR_LABEL.match(text))


def follows(last: str, text: str) -> bool:
    """Whether `text` opens with the marker that comes after that of the entry `last`."""
    before, number = number_of(last), number_of(text)
    if before is None or number is None:
        return before == number and last[0] == text[0] and bool(_BULLET_OR_LABEL.match(text))
    if "[" in (last[0], text[0]):
        return last[0] == text[0]
    # A wrapped line may open with a page or a volume. Markdown may number every entry 1.
    return (
        number in (1, before + 1)
        if before == 1
        else (number == before + 1 or opens_citation(text, surely=True))
    )


def is_ended(line: Line) -> bool:
    return _END.search(line.text[-200:]) is not None


def is_short(lines: Sequence[Line], at: int) -> bool:
    """Whether the line has room for the next one's first word, so that it was not wrapped."""
    width = max(len(line.text) for line in lines[max(at - 8, 0) : max(at + 1, 8)])
    coming = "".join(line.text.split()[0] for line in lines[at + 1 : at + 2])
    return len(lines[at].text) + len(coming) < 0.75 * width


def entries(lines: Sequence[Line]) -> Iterator[Line]:
    parted = [
        at for at, line in enumerate(lines) if not at or (line.apart and is_ended(lines[at - 1]))
    ]
    margin = min(line.indent for line in lines[:40])
    if is_marked(lines[0].text):
        starts = [*_marked(lines), *(at for at in parted if len(lines[at - 1].text) > 6)]
    elif (
        any(line.indent > margin and not line.apart for line in lines[1:40])
        or lines[0].indent > margin
    ):
        starts = parted + _indented(lines, margin)
    elif len(parted) > sum(bool(year_in(line.text)) for line in lines) / 2:
        starts = parted + [
            n for n, (a, b) in enumerate(pairwise(lines), 1) if b.apart and year_in(a.text)
        ]
    else:
        yield from _by_their_words(lines, parted)
        return
    for start, end in pairwise([*sorted(set(starts)), len(lines)]):
        text = with_whole_links(reduce(joined, (line.text for line in lines[start:end])))
        yield lines[start]._replace(text=text)


def _marked(lines: Sequence[Line]) -> Iterator[int]:
    last = lines[0].text
    for at, line in enumerate(lines):
        if follows(last, line.text):
            last = line.text
            yield at


def _indented(lines: Sequence[Line], margin: int) -> list[int]:
    """Indents hang, or mark first lines. Entries open on the side that tends to follow an end."""
    sides = [
        [at for at, one in enumerate(lines) if (one.indent > margin) == side] for side in (0, 1)
    ]
    return max(sides, key=lambda side: fmean(not at or is_ended(lines[at - 1]) for at in side[:40]))


def _by_their_words(lines: Sequence[Line], parted: list[int]) -> Iterator[Line]:
    wrapped = is_wrapped(lines)
    ends = [at + 1 for at, line in enumerate(lines) if is_ended(line) and is_short(lines, at)]
    for start, end in pairwise(sorted({*parted, *ends, len(lines)})):
        yield from citations_in(list(lines[start:end]), wrapped)
