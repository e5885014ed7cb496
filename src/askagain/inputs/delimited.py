"""CSV, TSV and the like."""

import csv
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from askagain.errors import UserError
from askagain.inputs import limits
from askagain.inputs.grids import HEADER_WITHIN_ROWS, GridRow, find_header, grid_records, shortened
from askagain.inputs.headers import PlacedCells, Wanted
from askagain.inputs.text import detect_encoding, is_remark, raw_lines

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"


def delimited_records(wanted: Wanted) -> Iterator[PlacedCells]:
    path = wanted.path
    encoding = detect_encoding(path)
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_CHARACTERS))
    top = shortened(islice(raw_lines(path, encoding), HEADER_WITHIN_ROWS))
    grids = {mark: [_split(line, mark) for line in top] for mark in _SEPARATORS}
    separator, at = find_header(grids, wanted, are_sheets=False)
    header = grids[separator][at]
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
    yield from grid_records(wanted, header, rows(quoting), "line")


def _split(line: str, separator: str) -> list[str]:
    if is_remark(line):
        return []
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def _parse(
    wanted: Wanted, encoding: str, skipped: int, mark: str, quoting: Any
) -> Iterator[GridRow]:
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
