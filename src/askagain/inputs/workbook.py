"""Excel workbooks, with each cell as it is shown."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from askagain.errors import UserError
from askagain.inputs import limits
from askagain.inputs.grids import HEADER_WITHIN_ROWS, find_header, grid_records, shortened
from askagain.inputs.headers import PlacedCells, Wanted

_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF]|D[89A-F][0-9A-F]{2})_")


def workbook_records(wanted: Wanted) -> Iterator[PlacedCells]:
    import openpyxl  # slow to import, and most runs have no workbook

    path = wanted.path
    try:
        limits.check_archive(path)
        with Path(path).open("rb") as stream:
            with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheet, at, header = _sheet_with_header(book, wanted)
            rows = islice(enumerate(_sheet_rows(sheet, wanted), 1), at + 1, None)
            yield from grid_records(wanted, header, rows, "row")
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise UserError(
            f"{path}: not a readable .xlsx workbook. Unpack it if it is an archive, or save it "
            "again as .xlsx or CSV."
        ) from error


def _sheet_with_header(book: Any, wanted: Wanted) -> tuple[Any, int, list[str]]:
    tops = {
        sheet.title: list(map(shortened, islice(_sheet_rows(sheet, wanted), HEADER_WITHIN_ROWS)))
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    }
    name, at = find_header(tops, wanted, are_sheets=True)
    return book[name], at, tops[name][at]


def _sheet_rows(sheet: Any, wanted: Wanted) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some exporters state them wrongly, which would hide rows
    for row in sheet.iter_rows():
        yield [_as_shown(cell, exactly=wanted.whole) for cell in row]


def _as_shown(cell: Any, exactly: bool) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        style = cell.number_format
        if style.endswith("%"):
            return f"{value * 100:.15g}%"
        digits = str(value) if exactly or isinstance(value, int) else f"{value:.15g}"
        return digits.removesuffix(".0").zfill(len(style) if set(style) == {"0"} else 0)
    # A workbook spells what XML cannot hold by its code, as in _x000D_.
    return "" if value is None else _ESCAPED.sub(lambda code: chr(int(code[1], 16)), str(value))
