"""A paper's reference list, split into entries by its numbers, its indents or its spacing."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from askagain.inputs.reference import year_in
from askagain.inputs.wrapping import Line, as_one, citations_in, follows, is_ended, is_marked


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
    indented = sum(line.indent > margin and not line.apart for line in lines[:40])
    if is_marked(lines[0].text):
        starts = list(_marked(lines))
    elif lines[0].indent > margin or indented > (0 if lines[0].size else len(lines[:40]) / 8):
        starts = parted + _indented(lines, margin)
    elif len(parted) > sum(bool(year_in(line.text)) for line in lines) / 2:
        starts = parted + [
            n for n, (a, b) in enumerate(pairwise(lines), 1) if b.apart and year_in(a.text)
        ]
    else:
        ends = [at for at in range(1, len(lines)) if _is_last(lines, at - 1)]
        for start, end in pairwise(sorted({*parted, *ends, len(lines)})):
            yield from citations_in(lines[start:end], wrapped=True)
        return
    for start, end in pairwise([*sorted(set(starts)), len(lines)]):
        yield as_one(lines[start:end])


def _is_last(lines: Sequence[Line], at: int) -> bool:
    closed = is_ended(lines[at]) and re.search(r"\d|://", lines[at].text) and is_short(lines, at)
    return bool(closed and re.match(r"(?!In\b|URL|DOI)[A-Z]\D{5}", lines[at + 1].text))


def _marked(lines: Sequence[Line]) -> Iterator[int]:
    """A space ends an entry that has its year, so that what comes after is no part of it."""
    last, dated = lines[0].text, False
    for at, line in enumerate(lines):
        next_one = follows(last, line.text)
        if not at or next_one or (line.apart and dated and is_ended(lines[at - 1])):
            yield at
            last, dated = (line.text, False) if next_one else (last, dated)
        dated = dated or bool(re.search(r"\d{4}|://", line.text))


def _indented(lines: Sequence[Line], margin: int) -> list[int]:
    """Indents hang, or mark first lines. Entries open on the side that tends to follow an end."""
    sides = [
        [at for at, one in enumerate(lines) if (one.indent > margin) == side] for side in (0, 1)
    ]
    return max(sides, key=lambda side: fmean(not at or is_ended(lines[at - 1]) for at in side[:40]))
