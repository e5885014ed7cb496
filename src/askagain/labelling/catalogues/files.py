"""The publications in a catalogue file of any kind."""

import gzip
import re
import zlib
from collections.abc import Iterator
from html.entities import name2codepoint
from io import BufferedIOBase
from itertools import islice
from pathlib import Path
from xml.parsers import expat

from askagain.comparing.same_title import without_markup
from askagain.errors import UserError
from askagain.inputs.bibliography import is_bibliography, iter_titled_entries
from askagain.inputs.cells import as_list
from askagain.inputs.headers import Columns, Wanted
from askagain.inputs.names import OTHERS, split_names
from askagain.inputs.reference import Reference, doi_in, year_in
from askagain.inputs.tables import is_table, iter_lines, iter_records
from askagain.labelling.catalogues.records import with_subtitle

_TITLE_HEADERS = ("title", "article title", "document title", "display_name")
_OPTIONAL = {
    "id": ("id", "key", "isbn", "url"),
    "doi": ("doi",),
    "venue": ("venue", "journal", "booktitle", "publication title", "source title"),
    "subtitle": ("subtitle",),
    "authors": ("authors", "author", "author names", "creator"),
    "year": ("year", "publication year", "pub year", "publication date", "published"),
}
_CHUNK_BYTES = 1 << 20
_DBLP_FIELDS = frozenset({"title", "author", "year", "journal", "booktitle", "ee"})
_DBLP_PEOPLE = frozenset({"www", "person"})
# dblp.dtd is a separate download, and all that it adds is HTML's names for accented letters.
_ENTITIES = "".join(
    f'<!ENTITY {name} "&#{code};">'
    for name, code in name2codepoint.items()
    if name not in ("amp", "lt", "gt", "quot")
)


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
    for number, (_, row) in enumerate(iter_records(path, columns, _OPTIONAL), start=1):
        title = with_subtitle(row["title"], row.get("subtitle"))
        authors, year = _authors(row.get("authors", "")), year_in(row.get("year", ""))
        id_ = row.get("id") or row.get("doi") or f"title {number}"
        doi, venue = doi_in(f"{row.get('doi')} {id_}"), row.get("venue", "")
        abridged = bool(OTHERS.search(row.get("authors", "")))
        yield Reference(id_, title, authors, year, "", doi, venue, abridged)


def _authors(cell: str) -> tuple[str, ...]:
    if not cell or re.search(r"\{\s*[\"']", cell):  # objects, whose shape differs by exporter
        return ()
    if (listed := as_list(cell)) is None:
        return split_names(without_markup(cell, None))
    return tuple(map(str, filter(None, listed)))


def iter_dblp(path: Path) -> Iterator[Reference]:
    """Each publication in DBLP's XML snapshot or its gzip."""
    try:
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            for key, fields in _dblp_entries(gzip.GzipFile(fileobj=file) if zipped else file):
                if key and "title" in fields:
                    # Namesakes are numbered: "Wei Wang 0001".
                    authors = tuple(name.rstrip("0123456789 ") for name in fields.get("author", ()))
                    year = year_in(fields["year"][0]) if "year" in fields else None
                    doi = doi_in(" ".join(fields.get("ee", ())))
                    venue = " ".join(fields.get("journal") or fields.get("booktitle", ()))
                    yield Reference(key, fields["title"][0], authors, year, "", doi, venue)
    except (expat.ExpatError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(
            f"{path}: not a whole DBLP XML snapshot ({error}). Download it again."
        ) from error


def _dblp_entries(stream: BufferedIOBase) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """Python is called as seldom as it can be: the snapshot has some 100 million elements."""
    entries: list[tuple[str, dict[str, list[str]]]] = [("", {})]  # the last is still being read
    pieces: list[str] = []

    def supply_entities(context: str | None, *_: str | None) -> int:
        # Nothing that the file points to is ever opened.
        if context is None:
            parser.ExternalEntityParserCreate(None).Parse(_ENTITIES, True)
        return 1

    def start(name: str, attributes: dict[str, str]) -> None:
        if "key" in attributes:
            entries.append(("" if name in _DBLP_PEOPLE else attributes["key"], {}))
        elif name in _DBLP_FIELDS and entries[-1][0]:
            parser.CharacterDataHandler, parser.EndElementHandler = pieces.append, end

    def end(name: str) -> None:
        if name in _DBLP_FIELDS:
            entries[-1][1].setdefault(name, []).append(" ".join("".join(pieces).split()))
            pieces.clear()
            parser.CharacterDataHandler = parser.EndElementHandler = None

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
    parser.UseForeignDTD(True)
    parser.ExternalEntityRefHandler, parser.StartElementHandler = supply_entities, start
    while chunk := stream.read(_CHUNK_BYTES):
        parser.Parse(chunk)
        yield from entries[:-1]
        del entries[:-1]
    parser.Parse(b"", True)
    yield from entries
