"""A user's table or list, in any common format, as cells of text under our column names."""

import logging
from collections.abc import Iterator
from pathlib import Path
from types import MappingProxyType
from typing import Any

from askagain.errors import UserError
from askagain.inputs.grids import Record, delimited_records, workbook_records
from askagain.inputs.headers import Columns, MissingColumns, Wanted
from askagain.inputs.records import json_records, parquet_records
from askagain.inputs.text import (
    MAX_LOADED_BYTES,
    MAX_STREAMED_BYTES,
    first_bytes,
    numbered_lines,
    quoted,
)
from askagain.storage.files import PathLike

MAX_LOADED_ROWS = 2_000_000

_NONE: Columns = MappingProxyType({})
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".parquet", *_JSON_SUFFIXES)
_PARQUET, _WORKBOOK = b"PAR1", b"PK\x03\x04"

log = logging.getLogger(__name__)


def iter_rows(
    path: PathLike, columns: Columns, optional: Columns = _NONE
) -> Iterator[dict[str, str]]:
    """Row by row in bounded memory, for a file of up to `MAX_STREAMED_BYTES`."""
    for _, row in _records(Wanted(path, columns, optional), MAX_STREAMED_BYTES):
        yield row


def iter_whole_rows(path: PathLike, columns: Columns) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's place, and all its values as they are. Any of `columns` marks the header."""
    return _records(Wanted(path, _NONE, columns, whole=True), MAX_STREAMED_BYTES)


def iter_lines(path: PathLike) -> Iterator[str]:
    """The entries of a file with one on each line and no header, in bounded memory."""
    for _, line in numbered_lines(path, MAX_STREAMED_BYTES):
        yield line


def is_table(path: PathLike) -> bool:
    """Whether the file's name or first bytes promise columns, as opposed to plain lines."""
    start = first_bytes(path, MAX_STREAMED_BYTES)
    return Path(path).suffix.lower() in _TABLE_SUFFIXES or start.startswith((_PARQUET, _WORKBOOK))


def load_records(path: PathLike, columns: Columns, optional: Columns = _NONE) -> list[Record]:
    """Each row with its place in the file, for callers that check what the cells hold."""
    return _load(path, _records(Wanted(path, columns, optional), MAX_LOADED_BYTES))


def load_entries(path: PathLike, columns: Columns, optional: Columns = _NONE) -> list[Record]:
    """Like `load_records`, but where one column is required, plain lines will do as well."""
    if len(columns) > 1 or is_table(path):
        return load_records(path, columns, optional)
    [name] = columns
    lines = numbered_lines(path, MAX_LOADED_BYTES)
    entries = _load(path, ((f"line {number}", {name: line}) for number, line in lines))
    if not entries:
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


def _load(path: PathLike, records: Iterator[Record]) -> list[Record]:
    loaded = []
    for record in records:
        loaded.append(record)
        if len(loaded) > MAX_LOADED_ROWS:
            raise UserError(
                f"{path}: over {MAX_LOADED_ROWS:,} rows. Keep only those that you need."
            )
    return loaded


def _records(wanted: Wanted, max_bytes: int) -> Iterator[Record]:
    start = first_bytes(wanted.path, max_bytes)
    if start.startswith(_PARQUET):
        records = parquet_records(wanted)
    elif start.startswith(_WORKBOOK):
        records = workbook_records(wanted, max_bytes)
    elif Path(wanted.path).suffix.lower() in _JSON_SUFFIXES or start.startswith((b'{"', b"[{")):
        records = json_records(wanted, max_bytes)
    else:
        records = delimited_records(wanted, max_bytes)
    return (one for one in records if any(cell not in ("", None) for cell in one[1].values()))
