"""Grids of cells, as in delimited text and workbooks, in which the header has to be found."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise

from askagain.errors import UserError
from askagain.inputs.headers import PlacedCells, Wanted, distinct_names, header_key
from askagain.inputs.text import clean

GridRow = tuple[int, list[str]]  # its number in the file, and its cells

HEADER_WITHIN_ROWS, _HEADER_WITHIN_CHARACTERS = 50, 200_000
_END: GridRow = (0, [])


def shortened(texts: Iterable[str]) -> list[str]:
    return [text[:_HEADER_WITHIN_CHARACTERS] for text in texts]


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_header(
    tops: Mapping[str, Sequence[list[str]]], wanted: Wanted, *, are_sheets: bool
) -> tuple[str, int]:
    """Its grid and its row. The grids are sheets, or else one text split at each separator."""
    found = {name: at for name, top in tops.items() if (at := _header_row(top, wanted)) is not None}
    if not found:
        rows = [cells for top in tops.values() for cells in list(filter(_filled, top))[:3]]
        likeliest = max(rows, key=lambda row: (len(wanted.find(row)), _filled(row)), default=[])
        raise wanted.missing(likeliest)
    if are_sheets and len(found) > 1:
        raise UserError(
            f"{wanted.path}: the sheets {', '.join(map(repr, found))} all have the columns. "
            "Hide or delete all but one."
        )
    name = max(found, key=lambda name: len(tops[name][found[name]]))
    at, rivals = found[name], [tops[name]] if are_sheets else tops.values()
    if _filled(tops[name][at]) == 1 and any(_heads_wider_table(top, at) for top in rivals):
        raise wanted.missing(tops[name][at])
    return name, at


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


def grid_records(
    wanted: Wanted, header: list[str], rows: Iterable[GridRow], unit: str
) -> Iterator[PlacedCells]:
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
