"""A file of references: BibTeX, RIS, or citations as they stand at the end of a paper."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from askagain.comparing.same_title import is_english
from askagain.inputs.bibliography import is_bibliography, iter_entries
from askagain.inputs.citations import (
    MARKER,
    UNDATED,
    VENUE,
    is_unfinished,
    opens_citation,
    parse_citation,
)
from askagain.inputs.limits import MAX_LOADED_BYTES
from askagain.inputs.reference import Reference
from askagain.inputs.tables import is_table, iter_lines
from askagain.inputs.text import first_bytes, is_remark, one_line, raw_lines
from askagain.storage.files import PathLike

_LINES_THAT_TELL = 50
_HEADING = re.compile(
    r"[#*\d. ]*(?:references?(?: list)?|bibliography|(?:works|literature) cited|sources)[*: ]*",
    re.I,
)
_SAME_AUTHORS = re.compile(r"(?:—{1,3}|[-–_]{3,})(?=[., ])")
_OPEN_QUOTE = re.compile(r'[.,)] ["“][^"“”]*$')
_MOST_LINES_OF_A_CITATION = 40
_LINES_THAT_SHOW_THE_LAYOUT = 200


class _Line(NamedTuple):
    number: int
    indent: int
    text: str


def is_reference_list(path: Path) -> bool:
    """Of plain text this is a guess, on which nothing may be sent to a service."""
    if is_bibliography(path):
        return True
    if is_table(path):
        return False
    start = list(islice(iter_lines(path), _LINES_THAT_TELL))
    # A log may be saved under any name, and its answers may hold citations.
    if not start or start[0].startswith(('{"', "[{")) or start[0].count("\t") > 1:
        return False
    found = references_in(start)
    cited = [bool(one.title or one.venue or one.doi) and one.written[-1] != "?" for one in found]
    return sum(cited) > len(cited) / 4


def read_references(path: PathLike) -> list[Reference]:
    """Every entry or citation, in order. One that cannot be parsed has no title."""
    first_bytes(path, MAX_LOADED_BYTES)
    if is_bibliography(path):
        return list(iter_entries(path))
    return references_in(list(raw_lines(path)))


def references_in(lines: Sequence[str]) -> list[Reference]:
    references: list[Reference] = []
    blocks = list(_blocks(lines))
    texts = [line.text for block in blocks for line in block][:_LINES_THAT_SHOW_THE_LAYOUT]
    wrapped = sum(map(_is_whole, texts)) < len(texts) / 2
    for number, text in (one for block in blocks for one in _citations(block, wrapped)):
        # MLA and Chicago write a rule in place of the authors of the citation above.
        found = parse_citation(text, f"line {number}")
        if references and _SAME_AUTHORS.match(text) and not found.authors:
            found = found._replace(authors=references[-1].authors)
        references.append(found)
    return references


def _blocks(lines: Sequence[str]) -> Iterator[list[_Line]]:
    """The runs of lines between blank lines and headings."""
    block: list[_Line] = []
    for number, line in enumerate([*lines, ""], 1):
        text = one_line(line)
        if text and not is_remark(text) and not _HEADING.fullmatch(text):
            block.append(_Line(number, len(line) - len(line.lstrip()), text))
        elif block:
            yield block
            block = []


def _citations(block: list[_Line], wrapped: bool) -> Iterator[tuple[int, str]]:
    first, text = block[0], block[0].text
    for place, line in enumerate(block[1:], 1):
        room = line.number - first.number < _MOST_LINES_OF_A_CITATION
        if room and _continues(first, text, block[place : place + 4], wrapped):
            text = _joined(text, line.text)
        else:
            yield first.number, text
            first, text = line, line.text
    yield first.number, text


def _continues(first: _Line, text: str, ahead: list[_Line], wrapped: bool) -> bool:
    """Whether the first line of `ahead` belongs to the citation `text`."""
    line = ahead[0]
    if marker := MARKER.match(first.text):
        return not _is_next_marker(marker[0], line.text)
    if _SAME_AUTHORS.match(line.text):
        return False
    if is_unfinished(text) and (wrapped or not _is_whole(line.text)):
        return True
    title, ended = parse_citation(text).title, _is_whole(text)
    if line.indent > first.indent or _OPEN_QUOTE.search(text):
        return not (_is_whole(line.text) and opens_citation(line.text, surely=True))
    # A short line that ends with a stop is an end, whatever it would make with the next.
    alone = not wrapped or (line.text.endswith(".") and len(line.text) < 30)
    coming = " ".join(one.text for one in ahead[: 1 if alone else None])
    begun = bool(title) or opens_citation(text)
    if wrapped and text.endswith(('."', ".”")) and not _is_dated(text):
        return True
    if opens_citation(coming, surely=begun and not ended) or (not wrapped and _is_whole(coming)):
        return False
    if not ended:
        return begun or (wrapped and opens_citation(f"{text} {coming}", surely=True))
    only_title = text.rstrip(".,?!\"”'’").endswith(title.rstrip("?!"))
    return wrapped and bool(
        only_title or VENUE.search(line.text) or re.match(r"[\da-z(]", line.text)
    )


def _is_whole(text: str) -> bool:
    return bool(re.search(r"(?:[.)]|(?:://|doi: ?)\S+)$", text) and _is_dated(text))


def _is_dated(text: str) -> bool:
    found = parse_citation(text)
    return bool((found.title or found.venue) and (found.year or re.search(UNDATED, text)))


def _is_next_marker(marker: str, line: str) -> bool:
    """A wrapped line may open with a year or a page, which is not the list's next number."""
    if not (found := MARKER.match(line)):
        return False
    shape, other = (re.sub(r"[^\[(.)*•-]", "", text)[:1] for text in (marker, found[0]))
    if shape == "[" or not (number := re.search(r"\d+", marker)):
        return shape == other
    following = re.search(r"\d+", found[0])
    if not following or shape != other:
        return False
    return int(following[0]) - int(number[0]) in (0, 1) or opens_citation(line)


def _joined(text: str, line: str) -> str:
    broken, rest = re.search(r"([^\W\d_]+)-$", text), re.match(r"[a-z]+", line)
    if broken and rest and is_english((broken[1] + rest[0]).lower()):
        return text[:-1] + line
    return text + line if re.search(r"\w[-–]$|://\S*[/-]$", text) else f"{text} {line}"
