"""Rows with a user's own columns, written in the format that the file's name asks for."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from askagain.errors import UserError
from askagain.storage.files import replacing
from askagain.storage.tables import spreadsheet_text

# A function, since some formats go through the rows more than once.
Rows = Callable[[], Iterable[Mapping[str, Any]]]

_NEGATIVE_NUMBER = re.compile(r"-[\d.,]*\d([eE][-+]?\d+)?%?")
_TOO_MANY_DIGITS = 10**15  # a spreadsheet would round such a number, which may be an id
_MOST_IN_A_CELL, _MOST_IN_A_SHEET = 32_767, 1_048_575


def write_rows(columns: Sequence[str], rows: Rows, path: Path) -> None:
    with replacing(path) as draft:
        try:
            WRITERS[path.suffix.lower()](columns, rows, draft)
        except _TooLarge as error:
            raise UserError(f"{path}: {error}. Write a .csv or .jsonl file instead.") from error


class _TooLarge(Exception):
    pass


def _plain(value: Any) -> Any:
    """The value as JSON can hold it."""
    if isinstance(value, str):
        # Half of a surrogate pair is valid JSON, but no UTF-8 file can store it.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {_plain(str(key)): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value if value is None or isinstance(value, int) else str(value)


def _flat(value: Any) -> Any:
    plain = _plain(value)
    return json.dumps(plain, ensure_ascii=False) if isinstance(plain, list | dict) else plain


def _write_delimited(separator: str, columns: Sequence[str], rows: Rows, draft: Path) -> None:
    def cell(value: Any) -> Any:
        flat = value if isinstance(value, Decimal) else _flat(value)
        is_number = isinstance(flat, str) and _NEGATIVE_NUMBER.fullmatch(flat)
        return flat if is_number else spreadsheet_text(flat)

    with draft.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter=separator)
        writer.writerow(map(cell, columns))
        writer.writerows([cell(row.get(name)) for name in columns] for row in rows())


def _write_json(as_array: bool, columns: Sequence[str], rows: Rows, draft: Path) -> None:
    with draft.open("w", encoding="utf-8") as stream:
        stream.write("[\n" * as_array)
        for number, row in enumerate(rows()):
            stream.write((",\n" if as_array else "\n") if number else "")
            stream.write(json.dumps(_plain(row), ensure_ascii=False))
        stream.write("\n]\n" if as_array else "\n")


def _write_parquet(columns: Sequence[str], rows: Rows, draft: Path) -> None:
    arrays = {_plain(name): _arrow([row.get(name) for row in rows()]) for name in columns}
    pq.write_table(pa.table(arrays), draft)


def _arrow(values: list[Any]) -> pa.Array:
    """With the values' own type if they have one, else as text."""
    # Dates and bytes are Parquet's own, whereas JSON's decimals are meant as floats.
    own = [_plain(v) if isinstance(v, str | Decimal | list | tuple | dict) else v for v in values]
    try:
        array = pa.array(own)
        if "struct<>" not in str(array.type):  # which Parquet cannot store
            return array
    except (pa.ArrowException, OverflowError):
        pass
    return pa.array([None if value is None else str(_flat(value)) for value in values], pa.string())


def _write_workbook(columns: Sequence[str], rows: Rows, draft: Path) -> None:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    for number, row in enumerate(rows(), 1):
        if number > _MOST_IN_A_SHEET:
            raise _TooLarge(f"a sheet holds at most {_MOST_IN_A_SHEET:,} rows")
        if any(len(str(_flat(value))) > _MOST_IN_A_CELL for value in row.values()):
            raise _TooLarge(f"a cell holds at most {_MOST_IN_A_CELL:,} characters")

    def cell(value: Any) -> Any:
        if isinstance(value, date | time) and not getattr(value, "tzinfo", None):
            return value
        if isinstance(flat := _flat(value), int) and abs(flat) >= _TOO_MANY_DIGITS:
            flat = str(flat)
        if not isinstance(flat, str):
            return flat
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", flat))
        text.data_type = "s"  # never a formula
        return text

    book = Workbook(write_only=True)
    sheet = book.create_sheet("checked")
    sheet.append(list(map(cell, columns)))
    for row in rows():
        sheet.append([cell(row.get(name)) for name in columns])
    book.save(draft)


WRITERS: Mapping[str, Callable[[Sequence[str], Rows, Path], None]] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".jsonl": partial(_write_json, False),
    ".json": partial(_write_json, True),
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
