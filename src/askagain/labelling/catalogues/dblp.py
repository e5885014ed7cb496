"""Streaming the publications out of the DBLP XML snapshot."""

import gzip
import zlib
from collections.abc import Iterator
from html.entities import name2codepoint
from io import BufferedIOBase
from pathlib import Path
from xml.parsers import expat

from askagain.errors import UserError
from askagain.inputs.reference import Reference, year_in

_CHUNK_BYTES = 1 << 20
_FIELDS = frozenset({"title", "author", "year"})
_PEOPLE = frozenset({"www", "person"})
# dblp.dtd is a separate download, and all that it adds is HTML's names for accented letters.
_ENTITIES = "".join(
    f'<!ENTITY {name} "&#{code};">'
    for name, code in name2codepoint.items()
    if name not in ("amp", "lt", "gt", "quot")
)


def iter_dblp(path: Path) -> Iterator[Reference]:
    """Each publication in the XML file or its gzip."""
    try:
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            for key, fields in _entries(gzip.GzipFile(fileobj=file) if zipped else file):
                if key and "title" in fields:
                    # Namesakes are numbered: "Wei Wang 0001".
                    authors = tuple(name.rstrip("0123456789 ") for name in fields.get("author", ()))
                    year = year_in(fields["year"][0]) if "year" in fields else None
                    yield Reference(key, fields["title"][0], authors, year)
    except (expat.ExpatError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(
            f"{path}: not a whole DBLP XML snapshot ({error}). Download it again."
        ) from error


def _entries(stream: BufferedIOBase) -> Iterator[tuple[str, dict[str, list[str]]]]:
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
            entries.append(("" if name in _PEOPLE else attributes["key"], {}))
        elif name in _FIELDS and entries[-1][0]:
            parser.CharacterDataHandler, parser.EndElementHandler = pieces.append, end

    def end(name: str) -> None:
        if name in _FIELDS:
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
