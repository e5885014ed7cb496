"""What a bibliography, a citation or a catalogue file says of one publication."""

import re
from typing import NamedTuple
from urllib.parse import unquote

ARXIV = "10.48550/arxiv."
NOT_CATALOGUED = "catalogues seldom hold web pages, news, manuals, reports or theses"
TANGLED = "it seems to be cut, or mixed with other text. Number the entries, or give the PDF itself"
MANUAL = re.compile(
    r"(?<!laboratory )(?<!statistical )\b(?:manual|documentation|user(?:.?s)? guide|version \d)",
    re.I,
)
UNCATALOGUED = re.compile(
    rf"{MANUAL.pattern}|\b(?:thes[ie]s|thèse|diss(?:ertation)?|tech(?:nical|\.)? ?rep(?:ort)?"
    r"|report|memo|manuscript|unpublished|submitted|in prep\w*|(?:working|white) paper"
    r"|(?:personal|private) comm\w*|blog|web ?site|wikipedia|github|patent|rfc|dvd"
    r"|motion picture|podcast|lecture notes(?! in| of| on)|\w+ (?:software|program|set)(?=\]))\b",
    re.I,
)
_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)")
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"”{}?]+")
_ARXIV_ID = re.compile(
    r"(?:arxiv(?:\.org/\w+/| (?:preprint|e-prints?)[ ,:]+|[ .:]+)|\babs/|\[|^)"
    r"(\d\d[01]\d\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?!\d)"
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
    found = _ARXIV_ID.search(text)
    return ARXIV + re.sub(r"\.[a-z]+/", "/", found[1]) if found else ""


def doubt_of_kind(kind: str, venue: str, doi: str) -> str:
    """For an entry's type in BibTeX or RIS. Exporters call a blog's post an article, too."""
    is_listed = not kind or _CATALOGUED_KIND.match(kind.lower())
    return "" if doi or (is_listed and not UNCATALOGUED.search(venue)) else NOT_CATALOGUED
