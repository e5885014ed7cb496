"""The references in a BibTeX or RIS file, an entry at a time so that any size fits in memory."""

import html
import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from askagain.errors import UserError
from askagain.inputs.bibtex import bibtex_references
from askagain.inputs.reference import Reference, doi_in, doubt_of_kind, year_in
from askagain.inputs.text import clean, one_line, quoted, raw_lines
from askagain.storage.files import PathLike

_MARKUP = re.compile(r"</?(?:i|b|em|sub|sup|scp|span)\b[^<>]*>")
_MOST_NAMED = 20
_RIS_TAG = re.compile(r"\s*([A-Z][A-Z0-9]) {1,2}[-–](?:\s+|$)(.*)")

log = logging.getLogger(__name__)


def is_bibliography(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (".bib", ".bibtex", ".ris")


def iter_entries(path: PathLike) -> Iterator[Reference]:
    """Every entry in plain text, with or without a title."""
    lines = enumerate((clean(line) + "\n" for line in raw_lines(path)), 1)
    ris = Path(path).suffix.lower() == ".ris"
    found = False
    for entry in _ris_references(lines) if ris else bibtex_references(path, lines):
        title = one_line(_MARKUP.sub("", entry.title))
        found = found or bool(title or entry.doi)
        authors = tuple(one_line(html.unescape(name)) for name in entry.authors)
        venue = one_line(html.unescape(entry.venue))
        yield entry._replace(id=one_line(entry.id), title=title, authors=authors, venue=venue)
    if not found:
        raise UserError(
            f"{path}: holds no {'RIS' if ris else 'BibTeX'} entry with a title. Export it again."
        )


def iter_titled_entries(path: PathLike) -> Iterator[Reference]:
    """The entries that have a title. A warning names the others."""
    skipped = []
    for entry in iter_entries(path):
        if entry.title:
            yield entry
        else:
            skipped.append(entry.id)
    if skipped:
        names = ", ".join(map(quoted, skipped[:_MOST_NAMED]))
        more = f" and {len(skipped) - _MOST_NAMED} more" if len(skipped) > _MOST_NAMED else ""
        message = "%s: left out %s%s, where no title can be read. Add one, or check the braces."
        log.warning(message, path, names, more)


def _ris_references(lines: Iterable[tuple[int, str]]) -> Iterator[Reference]:
    for start, fields in _ris_entries(lines):
        # In a chapter's entry, BT names the book and not the chapter.
        other = "BT" if _first(fields, "TY") == "BOOK" else "CT"
        yield Reference(
            _first(fields, "ID", "DO") or f"line {start}",
            _first(fields, "TI", "T1", other),
            tuple(name for tag in ("AU", "A1") for name in fields.get(tag, []) if name),
            year_in(_first(fields, "PY", "Y1", "DA")),
            doi=(doi := doi_in(_first(fields, "DO", "UR"))),
            venue=(venue := _first(fields, "JF", "JO", "T2", "JA")),
            doubt=doubt_of_kind(_first(fields, "TY"), venue, doi),
        )


def _first(fields: dict[str, list[str]], *tags: str) -> str:
    return next((value for tag in tags for value in fields.get(tag, []) if value), "")


def _ris_entries(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, dict[str, list[str]]]]:
    fields: dict[str, list[str]] = {}
    start, tag = 0, ""
    for number, line in lines:
        if match := _RIS_TAG.match(line):
            tag, value = match.groups()
            # Some exporters put TY after other tags, or leave it out.
            if fields and (tag == "ER" or (tag == "TY" and "TY" in fields)):
                yield start, fields
                fields = {}
            if tag != "ER":
                start = start if fields else number
                fields.setdefault(tag, []).append(value.strip())
        elif tag in ("TI", "T1", "BT", "CT"):  # a long title runs over lines
            fields[tag][-1] += " " + line
    if fields:
        yield start, fields
