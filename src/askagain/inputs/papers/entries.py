"""A paper's reference list, split into entries by its numbers, its indents or its spacing."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from askagain.inputs.reference import year_in
from askagain.inputs.wrapping import (
    Line,
    as_one,
    citations_in,
    follows,
    is_ended,
    is_marked,
    is_wrapped,
)


def entries(lines: Sequence[Line]) -> Iterator[Line]:
    parted = [
        at
        for at, (above, line) in enumerate(pairwise(lines), 1)
        if line.apart and (is_ended(above) or year_in(above.text[-200:]))
    ]
    starts = list(_marked(lines)) if is_marked(lines[0].text) else _indented(lines, parted)
    wrapped = not starts and is_wrapped(lines)
    for start, end in pairwise(sorted({0, *(starts or parted), len(lines)})):
        part = lines[start:end]
        yield from [as_one(part)] if starts else citations_in(part, wrapped)


def _marked(lines: Sequence[Line]) -> Iterator[int]:
    """A space ends an entry that has its year, so that what comes after is no part of it."""
    last, dated = lines[0].text, False
    for at, line in enumerate(lines):
        next_one = follows(last, line.text)
        if not at or next_one or (line.apart and dated and is_ended(lines[at - 1])):
            yield at
            last, dated = (line.text, False) if next_one else (last, dated)
        dated = dated or bool(re.search(r"\d{4}|://", line.text))


def _indented(lines: Sequence[Line], parted: list[int]) -> list[int]:
    """Indents hang, or mark first lines. Entries open on the side that tends to follow an end."""
    margin = min(line.indent for line in lines[:40])
    sides = [
        [at for at, one in enumerate(lines) if (one.indent > margin) == side] for side in (0, 1)
    ]
    if not all(side and side[0] < 40 for side in sides):
        return []
    ended = [fmean(not at or is_ended(lines[at - 1]) for at in side[:20]) for side in sides]
    starts = sides[ended[1] > ended[0]]
    years = sum(bool(year_in(line.text)) for line in lines[:40])
    is_regular = max(ended) > 0.7 and sum(at < 40 for at in starts) >= years / 3
    return starts + [at for at in parted if is_ended(lines[at - 1])] if is_regular else []
