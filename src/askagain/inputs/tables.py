"""A user's table or list, in any common format, as cells of text under our column names."""

import logging
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from askagain.errors import UserError
from askagain.inputs import limits
from askagain.inputs.delimited import delimited_records
from askagain.inputs.headers import Columns, MissingColumns, PlacedCells, Wanted
from askagain.inputs.records import json_records
from askagain.inputs.text import first_bytes, numbered_lines, one_line, quoted
from askagain.inputs.workbook import workbook_records
from askagain.storage.files import PathLike

_NONE: Columns = {}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".parquet", ".eval", *_JSON_SUFFIXES)
_DOCUMENT_SUFFIXES = (".docx", ".doc", ".odt", ".rtf", ".html", ".htm")
_PARQUET, _WORKBOOK = b"PAR1", b"PK\x03\x04"

log = logging.getLogger(__name__)


def iter_records(
    path: PathLike, columns: Columns, optional: Columns = _NONE
) -> Iterator[PlacedCells]:
    """Each row with its place, in bounded memory, for a file of up to `MAX_STREAMED_BYTES`."""
    return _records(Wanted(path, columns, optional))


def iter_whole_rows(path: PathLike, columns: Columns) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's place, and all its values as they are. Any of `columns` marks the header."""
    return _records(Wanted(path, _NONE, columns, whole=True))


def iter_lines(path: PathLike) -> Iterator[str]:
    """The entries of a file with one on each line and no header, in bounded memory."""
    return (line for _, line in numbered_lines(path))


def is_table(path: PathLike) -> bool:
    """Whether the file's name or first bytes promise columns, as opposed to plain lines."""
    packed = first_bytes(path).startswith((_PARQUET, _WORKBOOK))
    return (packed or Path(path).suffix.lower() in _TABLE_SUFFIXES) and not is_document(path)


def is_document(path: PathLike) -> bool:
    """A Word file, or one that can be saved as such. It is packed as a workbook is."""
    start = first_bytes(path)
    is_word = start.startswith(_WORKBOOK) and b"word/document" in start.replace(b"_rels/", b"")
    return is_word or Path(path).suffix.lower() in _DOCUMENT_SUFFIXES


def load_records(path: PathLike, columns: Columns, optional: Columns = _NONE) -> list[PlacedCells]:
    """All of `iter_records` at once, for a file that is small enough."""
    return _load(path, iter_records(path, columns, optional))


def load_entries(path: PathLike, columns: Columns, optional: Columns = _NONE) -> list[PlacedCells]:
    """Like `load_records`, but where one column is required, plain lines will do as well."""
    if len(columns) > 1 or is_table(path):
        return load_records(path, columns, optional)
    [name] = columns
    lines = ((f"line {number}", {name: line}) for number, line in numbered_lines(path))
    if not (entries := _load(path, _within_limits(path, lines))):
        return entries
    wanted, first = Wanted(path, columns, optional), entries[0][1][name]
    if wanted.is_header([first]):
        log.info("%s: the first line, %s, is taken as a header", path, quoted(first))
        return entries[1:]
    # A spreadsheet's "save as text" is a table with tabs, under a name that does not say so.
    tabbed = sum("\t" in row[name] for _, row in entries) > len(entries) / 2
    if tabbed or any(wanted.is_header(first.split(mark)) for mark in ",;\t"):
        try:
            return load_records(path, columns, optional)
        except MissingColumns:
            if tabbed:
                raise
    return entries


def listed_entries(entries: list[str], name: str) -> list[PlacedCells]:
    texts = [one_line(str(entry)) for entry in entries]
    return [(f"entry {n}", {name: text}) for n, text in enumerate(texts, 1) if text]


def _load(path: PathLike, records: Iterator[PlacedCells]) -> list[PlacedCells]:
    is_nested = Path(path).suffix.lower() in (".parquet", *_JSON_SUFFIXES)
    first_bytes(path, limits.MAX_NESTED_BYTES if is_nested else limits.MAX_LOADED_BYTES)
    loaded = list(islice(records, limits.MAX_LOADED_ROWS))
    if next(records, None):
        raise UserError(f"{path}: over {len(loaded):,} rows. Keep only those that you need.")
    return loaded


def _records(wanted: Wanted) -> Iterator[PlacedCells]:
    start = first_bytes(wanted.path)
    if start.startswith(_PARQUET):
        from askagain.inputs.parquet import parquet_records  # slow to import

        records = parquet_records(wanted)
    elif start.startswith(_WORKBOOK):
        records = workbook_records(wanted)
    elif Path(wanted.path).suffix.lower() in _JSON_SUFFIXES or start.startswith((b'{"', b"[{")):
        records = json_records(wanted)
    else:
        records = delimited_records(wanted)
    filled = (one for one in records if any(cell not in ("", None) for cell in one[1].values()))
    return _within_limits(wanted.path, filled)


def _within_limits(path: PathLike, records: Iterator[PlacedCells]) -> Iterator[PlacedCells]:
    total, place = 0, "the header"
    try:
        for place, row in records:
            for name, value in row.items():
                size, depth = limits.measure(value)
                if size > limits.MAX_CELL_CHARACTERS or depth > limits.MAX_NESTING:
                    problem = limits.TOO_DEEP if depth > limits.MAX_NESTING else limits.LONG_CELL
                    raise UserError(f"{path}, {place}, column {quoted(name)}: {problem}.")
                total += size
            limits.check_unpacked(path, total, limits.MAX_TEXT_CHARACTERS)
            yield place, row
    except MemoryError:
        raise UserError(f"{path}, after {place}: too large for memory. Shorten the rows.") from None
