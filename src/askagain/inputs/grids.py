"""Delimited text and workbooks: grids of cells in which the header has to be found."""

import csv
import datetime
import re
import warnings
import zipfile
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

from askagain.errors import UserError
from askagain.inputs import limits
from askagain.inputs.headers import Wanted, distinct_names, header_key
from askagain.inputs.text import clean, detect_encoding, is_remark, raw_lines

Row = tuple[int, list[str]]  # its number in the file, and its cells
Record = tuple[str, dict[str, str]]  # its place, for messages, and its wanted cells

_HEADER_WITHIN_ROWS, _HEADER_WITHIN_CHARACTERS = 50, 200_000
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_END: Row = (0, [])
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF]|D[89A-F][0-9A-F]{2})_")


def delimited_records(wanted: Wanted) -> Iterator[Record]:
    path = wanted.path
    encoding = detect_encoding(path)
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_CHARACTERS))
    top = _cut(islice(raw_lines(path, encoding), _HEADER_WITHIN_ROWS))
    grids = {mark: [_split(line, mark) for line in top] for mark in _SEPARATORS}
    found = _header_rows(grids, wanted)
    separator = max(found, key=lambda mark: len(grids[mark][found[mark]]))
    at = found[separator]
    header = grids[separator][at]
    if _filled(header) == 1 and any(_heads_wider_table(grid, at) for grid in grids.values()):
        raise wanted.missing(header)
    if len(header) == 1:
        separator = _NO_SEPARATOR  # a lone column's commas are text, quoted or not

    rows = partial(_parse, wanted, encoding, at + 1, separator)
    quoting = csv.QUOTE_MINIMAL
    if separator == "\t":
        try:
            deque(rows(quoting), maxlen=0)
        except UserError as error:
            if limits.LONG_CELL in str(error):
                raise
            quoting = csv.QUOTE_NONE  # in much TSV, a quotation mark is just a character
    yield from _records(wanted, header, rows(quoting), "line")


def _cut(texts: Iterable[str]) -> list[str]:
    return [text[:_HEADER_WITHIN_CHARACTERS] for text in texts]


def _split(line: str, separator: str) -> list[str]:
    if is_remark(line):
        return []
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def _parse(wanted: Wanted, encoding: str, skipped: int, mark: str, quoting: Any) -> Iterator[Row]:
    lines = islice(raw_lines(wanted.path, encoding), skipped, None)
    reader = csv.reader(lines, delimiter=mark, quoting=quoting, skipinitialspace=True, strict=True)
    number = skipped + 1
    try:
        for cells in reader:
            if len(cells) != 1 or not is_remark(cells[0]):
                yield number, cells
            number = skipped + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise UserError(f"{wanted.path}, line {number}: {limits.LONG_CELL}.") from error
        raise UserError(
            f"{wanted.path}, line {number}: a quotation mark is unclosed or misplaced. Put the "
            "whole cell in quotation marks, and double any inside it."
        ) from error


def workbook_records(wanted: Wanted) -> Iterator[Record]:
    import openpyxl  # slow to import, and most runs have no workbook

    path = wanted.path
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(path, unpacked, limits.MAX_UNPACKED_BYTES)
        with Path(path).open("rb") as stream:
            with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheet, at, header = _sheet_with_header(book, wanted)
            rows = islice(enumerate(_sheet_rows(sheet, wanted), 1), at + 1, None)
            yield from _records(wanted, header, rows, "row")
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise UserError(
            f"{path}: not a readable .xlsx workbook. Unpack it if it is an archive, or save it "
            "again as .xlsx or CSV."
        ) from error


def _sheet_with_header(book: Any, wanted: Wanted) -> tuple[Any, int, list[str]]:
    tops = {
        sheet.title: list(map(_cut, islice(_sheet_rows(sheet, wanted), _HEADER_WITHIN_ROWS)))
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    }
    found = _header_rows(tops, wanted)
    if len(found) > 1:
        raise UserError(
            f"{wanted.path}: the sheets {', '.join(map(repr, found))} all have the columns. "
            "Hide or delete all but one."
        )
    [(name, at)] = found.items()
    if _filled(tops[name][at]) == 1 and _heads_wider_table(tops[name], at):
        raise wanted.missing(tops[name][at])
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


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _header_rows(tops: Mapping[str, Sequence[list[str]]], wanted: Wanted) -> dict[str, int]:
    """Where the header is, in each of the grids that has one."""
    found = {name: at for name, top in tops.items() if (at := _header_row(top, wanted)) is not None}
    if not found:
        rows = [cells for top in tops.values() for cells in list(filter(_filled, top))[:3]]
        likeliest = max(rows, key=lambda row: (len(wanted.find(row)), _filled(row)), default=[])
        raise wanted.missing(likeliest)
    return found


def _header_row(top: Sequence[list[str]], wanted: Wanted) -> int | None:
    """The first row that names the wanted columns, and stands above all data."""
    rows = [
        at for at, row in enumerate(top) if wanted.is_header(row) and _is_preamble(top, at, wanted)
    ]
    # A lone "Topics" may be the table's title, with the real header below it.
    return min(rows, key=lambda at: _filled(top[at]) == 1, default=None)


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


def _records(wanted: Wanted, header: list[str], rows: Iterable[Row], unit: str) -> Iterator[Record]:
    picked = wanted.pick(header)
    names = {name: clean(header[position]) for name, position in picked.items()}
    width = max(position for position, cell in enumerate(header, 1) if cell.strip())
    own_names = distinct_names(header[:width])
    filled_rows = (row for row in rows if any(row[1]))
    for (number, cells), following in pairwise(chain(filled_rows, [_END])):
        if following is _END and _is_total(cells):
            return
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
            if wanted.whole:
                if len(cells) > len(own_names):
                    own_names = distinct_names(own_names + [""] * (len(cells) - len(own_names)))
                filled = (at for at, cell in enumerate(cells) if at < width or cell.strip())
                record = {own_names[at]: cells[at] for at in filled}
            yield f"{unit} {number}", record


def _is_total(cells: Sequence[str]) -> bool:
    first, *sums = [cell for cell in cells if cell]
    return (
        header_key(first) in ("total", "totals", "grandtotal")
        and bool(sums)
        and all(re.fullmatch(r"[-\d.,\s]+", cell) for cell in sums)
    )
