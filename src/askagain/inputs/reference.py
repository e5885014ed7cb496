"""What a bibliography, a citation or a catalogue file says of one publication."""

import re
from typing import NamedTuple
from urllib.parse import unquote

ARXIV = "10.48550/arxiv."
NOT_CATALOGUED = "catalogues seldom hold web pages, manuals, reports or theses"
_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)")
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"”{}?]+")
_ARXIV_ID = re.compile(
    r"(?:arxiv(?:\.org/\w+/|[ .:]+)|\babs/)(\d{4}\.\d{4,5}|[a-z-]+/\d{7})(?!\d)", re.I
)
_CATALOGUED_KIND = re.compile(r"article|.*(?:book|proceedings|collection)|jour|conf|chap|cpaper")


class Reference(NamedTuple):
    id: str  # its key, or its place in the file
    title: str  # empty if none could be read
    authors: tuple[str, ...] = ()  # each as "Ada Byron" or "Byron, Ada"
    year: int | None = None
    written: str = ""  # a citation's whole text
    doi: str = ""  # in lower case; an arXiv id is given as arXiv's DOI for it
    venue: str = ""  # of a citation, all that follows the title
    abridged: bool = False  # it says that there are more authors
    doubt: str = ""  # why the catalogues' silence would prove nothing


def year_in(text: str) -> int | None:
    found = _YEAR.search(text)
    return int(found[0]) if found else None


def doi_in(text: str) -> str:
    text = unquote(text).replace("\\", "").lower()
    if (found := _DOI.search(text)) and not found[0].startswith(ARXIV):
        doi = re.sub(r"(?:/full|/abstract|\.pdf)?[.,;:>\]]*$", "", found[0])
        return doi.removesuffix(")") if doi.count(")") > doi.count("(") else doi
    return ARXIV + found[1] if (found := _ARXIV_ID.search(text)) else ""


def doubt_of_kind(kind: str, doi: str) -> str:
    """For an entry's type in BibTeX or RIS."""
    return "" if doi or not kind or _CATALOGUED_KIND.match(kind.lower()) else NOT_CATALOGUED
