"""The requests that each web catalogue takes and the replies that it sends."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import tee
from typing import Any

from askagain.comparing.same_title import Title, is_english, parse_title
from askagain.labelling.catalogues.records import with_subtitle

# Lower-case words alone: punctuation and a capital AND, OR or NOT are query syntax.
_QUERY_WORD = re.compile(r"[^\W_]+(?:['’.-][^\W_]+)*")
_MOST_QUERY_WORDS = 40
_FEWEST_WORDS_WITHOUT_TYPO = 2


class PartialReply(Exception):
    """The service says, or shows, that it did not finish the search."""


class Service:
    name: str
    url: str
    path: str
    comprehensive: bool
    key_env: str | None = None
    key_header = "Authorization"
    requests_per_second = 1
    requests_per_second_with_contact = 3

    def queries(self, title: Title) -> list[str]:
        """What to search for, in order, until the title is found.

        A search that needs every word misses a record that has no subtitle, and any title with
        a typo. The looser searches cost a request each, so they come only after a miss.
        """
        words = _query_words(title)
        main = _only(words, title.parts[0])
        spelt = [word for word in words if not _may_be_typo(word)]
        enough = sum(len(word) > 3 for word in spelt) >= _FEWEST_WORDS_WITHOUT_TYPO
        searches = [words, main, spelt if enough else []]
        return list(dict.fromkeys(" ".join(search) for search in searches if search))

    def parameters(self, query: str, mailto: str | None) -> dict[str, str]:
        raise NotImplementedError

    def read(self, reply: Any) -> Iterator[tuple[str, str]]:
        """Each record's id and title. A reply of any other shape raises."""
        raise NotImplementedError


class OpenAlex(Service):
    name = "OpenAlex"
    url = "https://api.openalex.org"
    path = "/works"
    comprehensive = True
    key_env = "OPENALEX_API_KEY"
    requests_per_second = requests_per_second_with_contact = 100

    def parameters(self, query: str, mailto: str | None) -> dict[str, str]:
        return {"filter": f"title.search:{query}", "select": "id,display_name", "per_page": "50"}

    def read(self, reply: Any) -> Iterator[tuple[str, str]]:
        if reply["meta"].get("timed_out"):
            raise PartialReply
        for work in _listed(reply["results"], reply["meta"].get("count")):
            yield work["id"], work.get("display_name") or work.get("title") or ""


class Crossref(Service):
    name = "Crossref"
    url = "https://api.crossref.org"
    path = "/works"
    comprehensive = True
    key_header = "Crossref-Plus-API-Token"

    def queries(self, title: Title) -> list[str]:
        # Crossref ranks records by shared words and needs no particular one.
        return [" ".join(_query_words(title))]

    def parameters(self, query: str, mailto: str | None) -> dict[str, str]:
        contact = {"mailto": mailto} if mailto else {}
        return {
            "query.bibliographic": query,
            "select": "DOI,title,subtitle",
            "rows": "20",
        } | contact

    def read(self, reply: Any) -> Iterator[tuple[str, str]]:
        if reply["status"] != "ok":
            raise PartialReply
        for work in _listed(reply["message"]["items"], reply["message"].get("total-results")):
            subtitles = _listed(work.get("subtitle") or [""])
            for title in _listed(work.get("title") or []):
                yield work["DOI"], with_subtitle(title, subtitles[0])


class OpenLibrary(Service):
    name = "Open Library"
    url = "https://openlibrary.org"
    path = "/search.json"
    comprehensive = False  # it holds books, so its silence says nothing about a paper

    def parameters(self, query: str, mailto: str | None) -> dict[str, str]:
        return {"title": query, "fields": "key,title,subtitle", "limit": "20"}

    def read(self, reply: Any) -> Iterator[tuple[str, str]]:
        if reply.get("error"):
            raise PartialReply
        for book in _listed(reply["docs"], reply.get("numFound")):
            yield book["key"], with_subtitle(book.get("title") or "", book.get("subtitle"))


SERVICES: dict[str, Service] = {
    "openalex": OpenAlex(),
    "crossref": Crossref(),
    "openlibrary": OpenLibrary(),
}


def _query_words(title: Title) -> list[str]:
    # The words as written, since a search engine keeps "Moore's" and "2.0" in one piece.
    written = _QUERY_WORD.findall(unicodedata.normalize("NFC", title.text).lower())
    return (_only(written, title.whole) or written)[:_MOST_QUERY_WORDS]


def _may_be_typo(word: str) -> bool:
    return any(not is_english(piece) for piece in parse_title(word).everything if piece.isalpha())


def _only(written: list[str], wanted: list[str]) -> list[str]:
    """Those written words that, in order, make up the folded words `wanted`."""
    rest = iter([word.rstrip("+#") for word in wanted])
    kept = []
    for word in written:
        pieces = parse_title(word).everything
        rest, ahead = tee(rest)
        if all(piece in ahead for piece in pieces):
            kept.append(word)
            rest = ahead
    return kept


def _listed(found: Any, count: int | None = None) -> list[Any]:
    if not isinstance(found, list):
        raise TypeError
    if count and not found:
        raise PartialReply
    return found
