"""Which of OpenAlex's title searches go into one request, and what its reply proves of each."""

import heapq
import logging
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote_plus

from askagain.comparing.same_title import Title, parse_title, relate
from askagain.labelling.catalogues.clauses import Clause, any_of, clause_of, may_bring, own_records
from askagain.labelling.catalogues.client import Client
from askagain.labelling.catalogues.records import PROOF, Record
from askagain.labelling.catalogues.services import PAGE, Page, Search

_PLAIN = re.compile(r"[A-Za-z0-9]+(?:(?:[,:]? |-)[A-Za-z0-9]+)*")
_SHORTEST_URL = 400
_SAFE_URL = 4094  # once the documented limit, and the most that is tried again after a failure
_MOST_PAGES = 50  # a batch that the budget cuts short is lost, so it must fit a day without a key
_MOST_IN_A_WAVE, _MOST_KNOWN = 2000, 50
_FEWEST_OF_A_CROWD = 12  # works on a page
_SINGLES_AFTER_A_CROWD = 2

log = logging.getLogger(__name__)

Claims = Mapping[Search, list[Title]]


class Batch(NamedTuple):
    searches: list[Search]
    query: Search
    witnesses: Sequence[Record] = ()


class Batches:
    """Each opens and closes with a witness: the title of a work that the service is known to have.

    Any page proves the titles that are on it. Only a reply that was read to its end, and holds both
    witnesses, proves a miss.
    """

    def __init__(self, client: Client, known: Iterable[Record]) -> None:
        self._client, self._room = client, float(client.service.longest_url)
        self._known: list[Record] = []
        self._may_lack_witnesses = True  # once, to find some
        self._wave: list[Search] = []
        self._alone: set[Search] = set()
        self._proved: set[Search] = set()
        # By a search's length: how many in a row must fit a page alone before any is joined again.
        self._on_trial: Counter[int] = Counter()
        self._remember(known)

    def choose(self, wanted: Sequence[Search]) -> Batch:
        """The first search alone, or else all that fit the address.

        Short searches bring the same works, which come only once if they are in one batch. So
        the shortest go first, and those that arise meanwhile wait for the next wave.
        """
        first = Batch([wanted[0]], wanted[0])
        if len(wanted) == 1 or not self._can_join(wanted[0]):
            return first
        joinable = dict.fromkeys(filter(self._can_join, wanted))
        self._wave = [search for search in self._wave if search in joinable]
        self._wave = self._wave or sorted(list(joinable)[:_MOST_IN_A_WAVE], key=_length)
        witnesses = self._witnesses()
        if not (witnesses or self._may_lack_witnesses):
            return first
        ends = [clause_of(one.title) for one in witnesses]
        spare = self._room - self._client.url_bytes(Search(any_of(ends), page=_MOST_PAGES))
        searches: list[Search] = []
        clauses: list[Clause] = []
        for search in self._wave:
            clause = clause_of(search.words)
            is_covered = any(map(set(clause).issuperset, clauses))
            size = 0 if is_covered else len(quote_plus(f" OR {any_of([clause])}"))
            # A witness shows nothing if another part of the batch could have brought it.
            if size <= spare and not any(may_bring(search.words, one) for one in witnesses):
                searches.append(search)
                clauses += [] if is_covered else [clause]
                spare -= size
        if len(searches) < 2:
            return Batch(searches, searches[0]) if searches else first
        return Batch(searches, Search(any_of([*ends[:1], *clauses, *ends[1:]]), page=1), witnesses)

    def answers(self, batch: Batch, claims: Claims) -> Iterator[tuple[Search, Page]]:
        """Each search's part of the reply. One that gets no whole part may be made again."""
        page = self._client.search(batch.query)
        self._remember(page.records)
        if not batch.query.page:
            [search] = batch.searches
            if self._on_trial[n := _length(search)] and self._is_plain(search):
                left = self._on_trial[n] - 1
                self._on_trial[n] = left if page.is_whole else _SINGLES_AFTER_A_CROWD
            yield search, page
            return
        self._may_lack_witnesses &= bool(batch.witnesses)
        if not (page.is_whole and batch.witnesses):
            hits = {s: own for s, own in self._parts(claims, page) if _proves(own, claims[s])}
            yield from ((search, Page(own, math.inf)) for search, own in hits.items())
            if not (batch.witnesses and self._is_worth_reading(batch, page, set(hits))):
                return
            page = self._to_its_end(batch.query, page)
        if page.is_whole and {one.id for one in batch.witnesses} <= {r.id for r in page.records}:
            self._room = max(self._room, min(self._room * 1.5, _SAFE_URL))
            yield from ((s, Page(own, len(own))) for s, own in self._parts(claims, page))
        else:
            self.failed(batch)

    def failed(self, batch: Batch) -> None:
        """The address may have been too long, or a witness withdrawn or too common."""
        self._known = [one for one in self._known if one not in batch.witnesses]
        self._room /= 2.5
        if self._room < _SHORTEST_URL:
            log.warning("Searches for many titles do not work, so each is searched for alone.")

    def _is_plain(self, search: Search) -> bool:
        return bool(_length(search)) and not search.is_narrowed and search not in self._alone

    def _can_join(self, search: Search) -> bool:
        is_trusted = self._room >= _SHORTEST_URL and not self._on_trial[_length(search)]
        return is_trusted and self._is_plain(search)

    def _remember(self, records: Iterable[Record]) -> None:
        """A long, plain title makes the best witness, since it brings its own work and no other."""
        plain = {one.title: one for one in (*self._known, *records) if _PLAIN.fullmatch(one.title)}
        longest = heapq.nlargest(_MOST_KNOWN, plain, key=lambda title: len(clause_of(title)))
        self._known = [plain[title] for title in longest if clause_of(title)]

    def _witnesses(self) -> list[Record]:
        def drawbacks(one: Record) -> tuple[int, int]:
            return -len(clause_of(one.title)), sum(may_bring(s.words, one) for s in self._wave)

        ranked = sorted(self._known, key=drawbacks)
        for other in ranked[1:]:
            if not (may_bring(other.title, ranked[0]) or may_bring(ranked[0].title, other)):
                return [ranked[0], other]
        return []

    def _parts(self, claims: Claims, page: Page) -> Iterator[tuple[Search, list[Record]]]:
        for search, titles in claims.items():
            if (own := own_records(search.words, titles, page.records)) is None:
                self._alone.add(search)
            else:
                yield search, own

    def _is_worth_reading(self, batch: Batch, page: Page, hits: set[Search]) -> bool:
        """If not, the batch is made again without the hits, or without what crowds it."""
        hits, self._proved = hits - self._proved, self._proved | hits
        shown = {s: {r for r in page.records if may_bring(s.words, r)} for s in batch.searches}
        rest = {search: works for search, works in shown.items() if search not in hits}
        explained, needed = set().union(*shown.values()), set().union(*rest.values())
        pages = page.total / PAGE - 1
        if len(explained) < len(page.records) / 2:  # these are not the works that were asked for
            self.failed(batch)
        elif rest and not len(explained - needed) * pages > PAGE:
            if pages <= min(len(rest) / 2, _MOST_PAGES - 1):
                return True
            fewest = min(_FEWEST_OF_A_CROWD, max(map(len, rest.values())))
            self._alone |= {search for search, works in rest.items() if len(works) >= fewest}
            self._on_trial[min(map(_length, rest))] = _SINGLES_AFTER_A_CROWD
        return False

    def _to_its_end(self, query: Search, page: Page) -> Page:
        """Not whole if the works shift between its pages."""
        works = {one.id: one for one in page.records}
        while len(works) == query.page * PAGE < page.total:
            query = query._replace(page=query.page + 1)
            more = self._client.search(query, attempts=3)
            if more.total != page.total:
                break
            works |= {one.id: one for one in more.records}
        return Page(list(works.values()), page.total)


def _length(search: Search) -> int:
    return len(clause_of(search.words))


def _proves(records: list[Record], claims: list[Title]) -> bool:
    return any(relate(title, parse_title(r.title)) in PROOF for r in records for title in claims)
