"""Delimited text and workbooks: grids of cells in which the header has to be found."""

import csv
import datetime
import re
import warnings
import zipfile
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from askagain.errors import UserError
from askagain.inputs.headers import Wanted, distinct_names, header_key
from askagain.inputs.text import (
    MAX_LINE_CHARACTERS,
    check_size,
    clean,
    detect_encoding,
    is_remark,
    raw_lines,
)

Row = tuple[int, list[str]]  # its number in the file, and its cells
Record = tuple[str, dict[str, str]]  # its place, for messages, and its wanted cells

_HEADER_WITHIN_ROWS = 50
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
# Unpacked, a sheet's XML is several times the size of the same table as CSV.
_XML_OVERHEAD = 4


def delimited_records(wanted: Wanted, max_bytes: int) -> Iterator[Record]:
    path = wanted.path
    encoding = detect_encoding(path, max_bytes)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    top = list(islice(raw_lines(path, encoding), _HEADER_WITHIN_ROWS))
    grids = {mark: [_split(line, mark) for line in top] for mark in _SEPARATORS}
    found = {
        mark: at for mark, grid in grids.items() if (at := _header_row(grid, wanted)) is not None
    }
    if not found:
        raise wanted.missing(_likeliest_header(grids.values(), wanted))
    separator = max(found, key=lambda mark: len(grids[mark][found[mark]]))
    at = found[separator]
    header = grids[separator][at]
    if _filled(header) == 1 and any(_heads_wider_table(grid, at) for grid in grids.values()):
        raise wanted.missing(header)
    if len(header) == 1:
        separator = _NO_SEPARATOR  # a lone column's commas are text, quoted or not

    def rows(quoting: Any) -> Iterator[Row]:
        return _parse(
            wanted, islice(raw_lines(path, encoding), at + 1, None), at + 1, separator, quoting
        )

    quoting = csv.QUOTE_MINIMAL
    if separator == "\t":
        try:
            deque(rows(quoting), maxlen=0)
        except UserError:
            quoting = csv.QUOTE_NONE  # in much TSV, a quotation mark is just a character
    yield from _records(wanted, header, rows(quoting), "line")


def _split(line: str, separator: str) -> list[str]:
    if is_remark(line):
        return []
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def _parse(
    wanted: Wanted, lines: Iterable[str], skipped: int, separator: str, quoting: Any
) -> Iterator[Row]:
    reader = csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    number = skipped + 1
    try:
        for cells in reader:
            if len(cells) != 1 or not is_remark(cells[0]):
                yield number, cells
            number = skipped + reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{wanted.path}, line {number}: a quotation mark is unclosed or misplaced. Put the "
            "whole cell in quotation marks, and double any inside it."
        ) from error


def workbook_records(wanted: Wanted, max_bytes: int) -> Iterator[Record]:
    import openpyxl  # slow to import, and most runs have no workbook

    path = wanted.path
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_size(path, unpacked, max_bytes * _XML_OVERHEAD)
        with Path(path).open("rb") as stream:
            with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheet, at, header = _sheet_with_header(book, wanted)
            rows = islice(enumerate(_sheet_rows(sheet), 1), at + 1, None)
            yield from _records(wanted, header, rows, "row")
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise UserError(
            f"{path}: not a readable .xlsx workbook. Unpack it if it is an archive, or save it "
            "again as .xlsx or CSV."
        ) from error


def _sheet_with_header(book: Any, wanted: Wanted) -> tuple[Any, int, list[str]]:
    tops = {
        sheet.title: list(islice(_sheet_rows(sheet), _HEADER_WITHIN_ROWS))
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    }
    found = {name: at for name, top in tops.items() if (at := _header_row(top, wanted)) is not None}
    if not found:
        raise wanted.missing(_likeliest_header(tops.values(), wanted))
    if len(found) > 1:
        raise UserError(
            f"{wanted.path}: the sheets {', '.join(map(repr, found))} all have the columns. "
            "Hide or delete all but one."
        )
    [(name, at)] = found.items()
    if _filled(tops[name][at]) == 1 and _heads_wider_table(tops[name], at):
        raise wanted.missing(tops[name][at])
    return book[name], at, tops[name][at]


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some exporters state them wrongly, which would hide rows
    for row in sheet.iter_rows():
        yield [_as_shown(cell) for cell in row]


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        style = cell.number_format
        if style.endswith("%"):
            return f"{value * 100:.15g}%"
        return f"{value:.15g}".zfill(len(style) if set(style) == {"0"} else 0)
    return str(value)


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _header_row(top: Sequence[list[str]], wanted: Wanted) -> int | None:
    """The row that names the most wanted columns, among those that stand above all data."""
    candidates = [
        at
        for at, cells in enumerate(top)
        if wanted.is_header(cells) and _is_preamble(top, at, wanted)
    ]
    if not candidates:
        return None
    first = candidates[0]
    if _filled(top[first]) > 1:
        return first
    # A lone "Topics" may be the table's title, with the real header below it.
    return next((at for at in candidates if _filled(top[at]) > 1), first)


def _is_preamble(top: Sequence[list[str]], at: int, wanted: Wanted) -> bool:
    """Whether the rows above `at` are titles and notes, and not data above a look-alike cell."""
    above = [_filled(cells) for cells in top[:at] if not (cells and cells[0].startswith("sep="))]
    if len(wanted.find(top[at])) > 1:
        return True
    n_above, width = sum(map(bool, above)), _filled(top[at])
    set_apart = bool(above) and above[-1] == 0 and n_above <= 3
    under_group_names = width > 1 and n_above <= 2
    return set_apart or under_group_names or all(filled < width for filled in above)


def _heads_wider_table(top: Sequence[list[str]], at: int) -> bool:
    """Whether a lone cell such as "Topics" is a title, over columns whose names we do not know."""
    below = [cells for cells in top[at + 1 :] if _filled(cells)]
    if len(below) < 2 or not all(_filled(cells) > 1 for cells in below):
        return False
    # An index column has no name, as in what pandas writes.
    return len(top[at]) < min(map(len, below)) or not top[at][-1].strip()


def _likeliest_header(grids: Iterable[Sequence[list[str]]], wanted: Wanted) -> list[str]:
    rows = [cells for grid in grids for cells in [row for row in grid if _filled(row)][:3]]
    return max(rows, key=lambda cells: (len(wanted.find(cells)), _filled(cells)), default=[])


def _records(wanted: Wanted, header: list[str], rows: Iterable[Row], unit: str) -> Iterator[Record]:
    picked = wanted.pick(header)
    names = {name: clean(header[position]) for name, position in picked.items()}
    width = max(position for position, cell in enumerate(header, 1) if cell.strip())
    own_names = distinct_names(header[:width])
    for number, cells in _without_total(rows):
        # Beside a sheet's table people jot notes; in text, an extra cell is a split one.
        if len(cells) > width and unit == "line" and _filled(cells[len(header) :]):
            raise UserError(
                f"{wanted.path}, line {number}: {len(cells)} cells under {len(header)} headers. "
                "Put quotation marks around any cell that holds the separator."
            )
        cells += [""] * (width - len(cells))
        record = {name: clean(cells[position]) for name, position in picked.items()}
        # Files joined end to end repeat their header.
        if record != names or list(map(clean, cells[:width])) != list(map(clean, header[:width])):
            whole = wanted.whole and dict(zip(own_names, cells, strict=False))
            yield f"{unit} {number}", whole or record


def _without_total(rows: Iterable[Row]) -> Iterator[Row]:
    last = None
    for row in rows:
        if any(row[1]):
            if last:
                yield last
            last = row
    if last and not _is_total(last[1]):
        yield last


def _is_total(cells: Sequence[str]) -> bool:
    first, *sums = [cell for cell in cells if cell]
    return (
        header_key(first) in ("total", "totals", "grandtotal")
        and bool(sums)
        and all(re.fullmatch(r"[-\d.,\s]+", cell) for cell in sums)
    )
