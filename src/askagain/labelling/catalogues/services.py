"""The requests that each web catalogue takes and the replies that it sends."""

import math
from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from askagain.comparing.authorship import surname_of
from askagain.identity import fingerprint
from askagain.inputs.reference import doi_in
from askagain.labelling.catalogues.query_words import words_of
from askagain.labelling.catalogues.records import Lookup, Record, with_subtitle
from askagain.serving.replies import well_formed

PAGE = 100  # the most works in a reply of OpenAlex
_MOST_AUTHORS = 100
_PARTIAL = "a partial reply"  # the service says, or shows, that it did not finish the search


class SearchFailed(Exception):
    """One request got no usable answer. The message never holds text from the service."""


class Search(NamedTuple):
    words: str
    author: str = ""
    is_phrase: bool = False
    doi: str = ""  # in place of the others
    page: int = 0  # counted from 1 in a batch, the only search that is read past its first

    @property
    def is_narrowed(self) -> bool:
        return bool(self.author) or self.is_phrase


class Page(NamedTuple):
    records: list[Record]
    total: float  # of the works that match; infinite if the service does not say

    @property
    def is_whole(self) -> bool:
        return self.total <= len(self.records)


class Service:
    name: str
    url: str
    path: str
    comprehensive: bool
    doi_path = ""  # what comes between `path` and a DOI, for a service that looks them up
    keyed_as: Mapping[str, str] = {}  # stored answers depend on these, whatever is sent now
    key_env: str | None = None
    key_header = "Authorization"
    needs_every_word = True
    longest_url = 0  # in bytes, for a service that takes many searches in one request
    per_day: tuple[int, int] | None = None  # requests, without a key and with a free one
    per_second = 1  # requests
    per_second_with_contact = 3

    def searches(
        self, lookup: Lookup, queries: list[str], overflows: Callable[[Search], bool]
    ) -> Iterator[Search]:
        """What to search for next, in the light of what `lookup` has been shown so far."""
        authors = lookup.reading.authors
        for query in queries[: 1 if lookup.exact else None]:
            yield Search(query)
            # A common title has more records than a reply holds. Its author picks out the one,
            # or else the order of its words.
            is_missed = query == queries[0] and not (lookup.exact or lookup.matches())
            may_be_hidden = is_missed and overflows(Search(query))
            if authors and (may_be_hidden or lookup.matches()) and not lookup.settled():
                yield Search(query, " ".join(words_of(surname_of(authors[0]))))
            if may_be_hidden and not lookup.matches():  # the author may be the false part
                yield Search(query, is_phrase=True)
            if lookup.proofs():
                return

    def parameters(self, search: Search, mailto: str | None) -> dict[str, str]:
        raise NotImplementedError

    def cache_key(self, search: Search) -> str:
        return fingerprint(search.doi or {**self.parameters(search, None), **self.keyed_as})

    def count(self, reply: Any) -> float:
        return math.inf

    def read(self, reply: Any) -> Iterator[Record]:
        """A reply of any other shape than the service's raises."""
        raise NotImplementedError

    def read_work(self, reply: Any) -> Iterator[Record]:
        """The reply to a DOI."""
        raise NotImplementedError

    def _record(
        self,
        id_: Any,
        title: str,
        authors: list[Any],
        years: list[Any],
        doi: str = "",
        venue: str = "",
    ) -> Record:
        # A list that may have been cut short would make strangers of its last authors.
        names = [well_formed(name) for name in authors if name and len(authors) < _MOST_AUTHORS]
        known = sorted({year for year in years if isinstance(year, int)})
        details = tuple(names), tuple(known), doi_in(doi), well_formed(venue)
        return Record(self.name, str(id_), well_formed(title), *details)


class OpenAlex(Service):
    name = "OpenAlex"
    url = "https://api.openalex.org"
    path = "/works"
    comprehensive = True
    key_env = "OPENALEX_API_KEY"
    per_second = per_second_with_contact = 100
    longest_url = 8190
    per_day = 100, 1000
    doi_path = "/doi:"
    keyed_as = MappingProxyType(
        {"per_page": "50", "select": "id,display_name,authorships,publication_year"}
    )

    def parameters(self, search: Search, mailto: str | None) -> dict[str, str]:
        author = f",raw_author_name.search:{search.author}" if search.author else ""
        words = f'"{search.words}"' if search.is_phrase else search.words
        return {
            "filter": f"title.search:{words}{author}",
            "select": "id,display_name,authorships,publication_year,doi,primary_location",
            "per_page": str(PAGE),
            "include_xpac": "true",  # or some 40% of its works are left out
        } | ({"page": str(search.page)} if search.page else {})

    def count(self, reply: Any) -> float:
        return float(reply["meta"].get("count", math.inf))

    def read(self, reply: Any) -> Iterator[Record]:
        if reply["meta"].get("timed_out"):
            raise SearchFailed(_PARTIAL)
        for work in _listed(reply["results"], reply["meta"].get("count")):
            yield from self.read_work(work)

    def read_work(self, reply: Any) -> Iterator[Record]:
        # The name on the work itself comes first, since profiles get merged wrongly.
        authors = [
            one.get("raw_author_name") or (one.get("author") or {}).get("display_name")
            for one in reply.get("authorships") or []
        ]
        title = reply.get("display_name") or reply.get("title") or ""
        source = (reply.get("primary_location") or {}).get("source") or {}
        # A repository or a publisher's platform is not where the work appeared.
        is_venue = source.get("type", "journal") in ("journal", "conference")
        details = reply.get("doi") or "", (source.get("display_name") or "") if is_venue else ""
        yield self._record(reply["id"], title, authors, [reply.get("publication_year")], *details)


class Crossref(Service):
    name = "Crossref"
    url = "https://api.crossref.org"
    path = "/works"
    comprehensive = True
    key_header = "Crossref-Plus-API-Token"
    needs_every_word = False  # it ranks records by shared words
    doi_path = "/"
    keyed_as = MappingProxyType({"select": "DOI,title,subtitle,author,issued,published-print"})

    def parameters(self, search: Search, mailto: str | None) -> dict[str, str]:
        optional = {"query.author": search.author, "mailto": mailto}
        return {
            "query.bibliographic": search.words,
            "select": "DOI,title,subtitle,author,issued,published-print,container-title",
            "rows": "20",
        } | {name: value for name, value in optional.items() if value}

    def read(self, reply: Any) -> Iterator[Record]:
        if reply["status"] != "ok":
            raise SearchFailed(_PARTIAL)
        for work in _listed(reply["message"]["items"], reply["message"].get("total-results")):
            yield from self.read_work({"message": work})

    def read_work(self, reply: Any) -> Iterator[Record]:
        work = reply["message"]
        subtitles = _listed(work.get("subtitle") or [""])
        authors = [
            ", ".join(filter(None, [one.get("family") or one.get("name"), one.get("given")]))
            for one in work.get("author") or []
        ]
        dates = [work.get(name) or {} for name in ("issued", "published-print")]
        years = [parts[0] for date in dates for parts in date.get("date-parts") or [] if parts]
        details = authors, years, work["DOI"], "".join(work.get("container-title", [])[-1:])
        for title in _listed(work.get("title") or []):
            yield self._record(work["DOI"], with_subtitle(title, subtitles[0]), *details)


class OpenLibrary(Service):
    name = "Open Library"
    url = "https://openlibrary.org"
    path = "/search.json"
    comprehensive = False  # it holds books, so its silence says nothing about a paper

    def parameters(self, search: Search, mailto: str | None) -> dict[str, str]:
        fields = "key,title,subtitle,author_name,publish_year"
        author = {"author": search.author} if search.author else {}
        return {"title": search.words, "fields": fields, "limit": "20"} | author

    def read(self, reply: Any) -> Iterator[Record]:
        if reply.get("error"):
            raise SearchFailed(_PARTIAL)
        for book in _listed(reply["docs"], reply.get("numFound")):
            title = with_subtitle(book.get("title") or "", book.get("subtitle"))
            authors, years = book.get("author_name") or [], book.get("publish_year") or []
            yield self._record(book["key"], title, authors, years)


SERVICES = {"openalex": OpenAlex(), "crossref": Crossref(), "openlibrary": OpenLibrary()}


def _listed(found: Any, count: int | None = None) -> list[Any]:
    if not isinstance(found, list):
        raise TypeError
    if count and not found:
        raise SearchFailed(_PARTIAL)
    return found
