"""A paper's reference list, split into entries by its numbers, its indents or its spacing."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise

from askagain.inputs.citations import MARKER, opens_citation
from askagain.inputs.wrapping import Line, citations_in, is_wrapped, joined

_NUMBER = re.compile(r"\[(\d{1,4})\]|\(?(\d{1,3})(?:[.)](?!\d)|(?= [^\W\d])|$)")
_NAMED_LABEL = re.compile(r"\[[^\[\]]*, \d{4}[a-z]?\] ")
_END = re.compile(r"(?:[.)\]\d]|://\S+)$")


def number_of(text: str) -> int | None:
    found = _NUMBER.match(text)
    return int(found[1] or found[2]) if found else None


def entries(lines: Sequence[Line]) -> Iterator[Line]:
    if not lines:
        return
    first, top = lines[0], lines[:12]
    if number_of(first.text) is not None or MARKER.match(first.text) or first.text[0] == "[":
        starts = list(_marked(lines))
    elif any(line.indent != first.indent and not line.apart for line in top):
        hanging = any(line.indent > first.indent for line in top)
        starts = [
            at
            for at, line in enumerate(lines)
            if (line.indent <= first.indent if hanging else line.indent >= first.indent)
            or _stands_off(lines, at)
        ]
    else:
        wrapped = is_wrapped(lines)
        starts = [at for at in range(len(lines)) if not at or _stands_off(lines, at)]
        for start, end in pairwise([*starts, len(lines)]):
            yield from citations_in(list(lines[start:end]), wrapped)
        return
    for start, end in pairwise([*starts, len(lines)]):
        text = reduce(joined, (line.text for line in lines[start:end]))
        label = _NAMED_LABEL.match(text)
        yield lines[start]._replace(text=text[label.end() if label else 0 :])


def _marked(lines: Sequence[Line]) -> Iterator[int]:
    """Where each entry begins, and each stretch of other text."""
    last = lines[0].text
    for at, line in enumerate(lines):
        if not at or _follows(last, line.text):
            last = line.text
            yield at
        elif _stands_off(lines, at) and not MARKER.fullmatch(lines[at - 1].text + " "):
            yield at


def _follows(last: str, text: str) -> bool:
    before, number = number_of(last), number_of(text)
    if last[0] == "[":
        return text[0] == "[" and (before is None) == (number is None) and text[1:7] != "Online"
    if before is None:  # a bullet
        return text[:2] == last[:2]
    return number is not None and (0 <= number - before <= 1 or opens_citation(text, surely=True))


def _stands_off(lines: Sequence[Line], at: int) -> bool:
    return lines[at].apart and _END.search(lines[at - 1].text.rstrip("*_")) is not None
