"""The references in a BibTeX or RIS file."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from askagain.errors import UserError
from askagain.inputs.bibtex import bibtex_references
from askagain.inputs.reference import Reference
from askagain.inputs.ris import ris_references
from askagain.inputs.text import clean, one_line, quoted, raw_lines
from askagain.storage.files import PathLike

_MARKUP = re.compile(r"</?(?:i|b|em|sub|sup|scp|span)\b[^<>]*>")
_MOST_NAMED = 20

log = logging.getLogger(__name__)


def is_bibliography(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (".bib", ".bibtex", ".ris")


def iter_entries(path: PathLike) -> Iterator[Reference]:
    """Every entry in plain text, with or without a title."""
    lines = enumerate((clean(line) + "\n" for line in raw_lines(path)), 1)
    ris = Path(path).suffix.lower() == ".ris"
    found = False
    for entry in ris_references(lines) if ris else bibtex_references(path, lines):
        title = one_line(_MARKUP.sub("", entry.title))
        found = found or bool(title)
        yield Reference(one_line(entry.id), title, tuple(map(one_line, entry.authors)), entry.year)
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
        log.warning(
            "%s: left out %s%s, where no title can be read. Add one, or check the braces.",
            *(path, names, more),
        )
