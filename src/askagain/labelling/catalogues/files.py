"""The publications in a catalogue file of any kind."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from askagain.errors import UserError
from askagain.inputs.bibliography import is_bibliography, iter_titled_entries
from askagain.inputs.cells import as_list
from askagain.inputs.headers import Columns, Wanted
from askagain.inputs.names import split_names
from askagain.inputs.reference import Reference, year_in
from askagain.inputs.tables import is_table, iter_lines, iter_rows
from askagain.labelling.catalogues.dblp import iter_dblp
from askagain.labelling.catalogues.records import with_subtitle

_TITLE_HEADERS = ("title", "article title", "document title", "display_name")
_OPTIONAL = {
    "id": ("id", "key", "doi", "isbn", "url"),
    "subtitle": ("subtitle",),
    "authors": ("authors", "author", "author names", "creator"),
    "year": ("year", "publication year", "pub year", "publication date", "published"),
}


def iter_catalogue(path: Path, column: str | None) -> Iterator[Reference]:
    if not path.is_file():
        raise UserError(f"{path}: no such file. Mend the path under `catalogues`.")
    if path.name.lower().endswith((".xml", ".xml.gz")):
        return iter_dblp(path)
    if is_bibliography(path):
        return iter_titled_entries(path)
    columns = {"title": [column] if column else _TITLE_HEADERS}
    if is_table(path) or _has_columns(path, columns):
        return _table_titles(path, columns)
    return (Reference(f"title {n}", line) for n, line in enumerate(iter_lines(path), start=1))


def _has_columns(path: Path, columns: Columns) -> bool:
    """A spreadsheet saved as text, if read as plain lines, would match no title at all."""
    start = list(islice(iter_lines(path), 10))
    wanted = Wanted(path, columns, _OPTIONAL)
    tabbed = sum("\t" in line for line in start) > len(start) / 2
    return tabbed or any(wanted.is_header(line.split(mark)) for line in start[:1] for mark in ",;")


def _table_titles(path: Path, columns: Columns) -> Iterator[Reference]:
    for number, row in enumerate(iter_rows(path, columns, _OPTIONAL), start=1):
        title = with_subtitle(row["title"], row.get("subtitle"))
        authors, year = _authors(row.get("authors", "")), year_in(row.get("year", ""))
        yield Reference(row.get("id") or f"title {number}", title, authors, year)


def _authors(cell: str) -> tuple[str, ...]:
    if not cell or "{" in cell:  # objects, whose shape differs from exporter to exporter
        return ()
    listed = as_list(cell)
    return split_names(cell if listed is None else ";".join(map(str, filter(None, listed))) + ";")
