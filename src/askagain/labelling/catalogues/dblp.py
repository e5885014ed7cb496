"""Streaming the publications out of the DBLP XML snapshot."""

import gzip
import zlib
from collections.abc import Iterator
from html.entities import name2codepoint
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
    reader = _Reader()
    try:
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            stream = gzip.GzipFile(fileobj=file) if zipped else file
            while chunk := stream.read(_CHUNK_BYTES):
                reader.parser.Parse(chunk)
                yield from reader.found
                reader.found.clear()
        reader.parser.Parse(b"", True)
        reader.close_record()
        yield from reader.found
    except (expat.ExpatError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(
            f"{path}: not a whole DBLP XML snapshot ({error}). Download it again."
        ) from error


class _Reader:
    """Python is called as seldom as it can be: the snapshot has some 100 million elements."""

    def __init__(self) -> None:
        self.found: list[Reference] = []
        self._key: str | None = None
        self._fields: dict[str, list[str]] = {}
        self._pieces: list[str] = []
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
        self.parser.UseForeignDTD(True)
        self.parser.ExternalEntityRefHandler = self._supply_entities
        self.parser.StartElementHandler = self._start

    def _supply_entities(self, context: str | None, *_: str | None) -> int:
        # Nothing that the file points to is ever opened.
        if context is None:
            self.parser.ExternalEntityParserCreate(None).Parse(_ENTITIES, True)
        return 1

    def close_record(self) -> None:
        fields, self._fields = self._fields, {}
        if self._key and "title" in fields:
            # Namesakes are numbered: "Wei Wang 0001".
            authors = tuple(name.rstrip("0123456789 ") for name in fields.get("author", ()))
            year = year_in(fields["year"][0]) if "year" in fields else None
            self.found.append(Reference(self._key, fields["title"][0], authors, year))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if "key" in attributes:
            self.close_record()
            self._key = None if name in _PEOPLE else attributes["key"]
        elif name in _FIELDS and self._key:
            self.parser.CharacterDataHandler = self._pieces.append
            self.parser.EndElementHandler = self._end

    def _end(self, name: str) -> None:
        if name in _FIELDS:
            self._fields.setdefault(name, []).append(" ".join("".join(self._pieces).split()))
            self._pieces.clear()
            self.parser.CharacterDataHandler = self.parser.EndElementHandler = None
