"""RIS, an entry at a time so that any size fits in memory."""

import re
from collections.abc import Iterable, Iterator

from askagain.inputs.reference import Reference, year_in

_TAG = re.compile(r"\s*([A-Z][A-Z0-9]) {1,2}[-–](?:\s+|$)(.*)")
_TITLE_TAGS = ("TI", "T1", "BT", "CT")
_AUTHOR_TAGS = ("AU", "A1")

Fields = dict[str, list[str]]


def ris_references(lines: Iterable[tuple[int, str]]) -> Iterator[Reference]:
    for start, fields in _entries(lines):
        # In a chapter's entry, BT names the book and not the chapter.
        other = "BT" if _first(fields, "TY") == "BOOK" else "CT"
        yield Reference(
            _first(fields, "ID", "DO") or f"line {start}",
            _first(fields, "TI", "T1", other),
            tuple(name for tag in _AUTHOR_TAGS for name in fields.get(tag, []) if name),
            year_in(_first(fields, "PY", "Y1", "DA")),
        )


def _first(fields: Fields, *tags: str) -> str:
    return next((value for tag in tags for value in fields.get(tag, []) if value), "")


def _entries(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Fields]]:
    fields: Fields = {}
    start, tag = 0, ""
    for number, line in lines:
        match = _TAG.match(line)
        if not match:
            if tag in _TITLE_TAGS:  # a long title runs over lines
                fields[tag][-1] += " " + line
            continue
        tag, value = match.groups()
        # Some exporters put TY after other tags, or leave it out.
        if tag == "ER" or (tag == "TY" and "TY" in fields):
            if fields:
                yield start, fields
            fields = {}
        if tag != "ER":
            start = start if fields else number
            fields.setdefault(tag, []).append(value.strip())
    if fields:
        yield start, fields
