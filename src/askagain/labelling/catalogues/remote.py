"""A web catalogue behind its cache."""

import logging
import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from askagain.comparing.same_title import Title
from askagain.config.labelling import ServiceCatalogue
from askagain.identity import fingerprint
from askagain.labelling.catalogues.batches import Batches
from askagain.labelling.catalogues.client import Client
from askagain.labelling.catalogues.query_words import queries_for
from askagain.labelling.catalogues.records import Gap, Lookup, Record
from askagain.labelling.catalogues.services import PAGE, SERVICES, Page, Search, SearchFailed
from askagain.migrations import ANSWER_FORMAT, cached_answers
from askagain.notes import counted
from askagain.progress import Progress, duration
from askagain.storage.journal import Journal, read_journal

_ATTEMPTS_PER_TITLE = 4
# As docs/catalogues.md measures them, the second in a crowded catalogue.
_SEARCHES_A_TITLE, _BATCHED_A_TITLE = 1.3, 0.2
_RUN_AGAIN = "run the same command again"
_IN_PART = "-part"  # ends the key of what an overflowing batch showed, which proves no miss

log = logging.getLogger(__name__)


class RemoteCatalogue:
    def __init__(self, entry: ServiceCatalogue, *, cache: Path, writer: str, online: bool) -> None:
        self._service = SERVICES[entry.service]
        self._client = Client(self._service, entry)
        self.name, self.comprehensive = self._service.name, self._service.comprehensive
        self._key = self._service.cache_key
        self._may_ask = online or self._client.on_loopback
        self._folder = cache / f"{entry.service}-{fingerprint(self._client.url)[:8]}"
        crowded = f"{self.name} has more works with some titles' words than it shows"
        self._crowded = Gap(crowded, "look those up yourself", pending=False, cut_short=False)
        self._writer, stored = writer, read_journal(self._folder)
        self._answers = cached_answers(
            stored, entry.service, lambda words: self._key(Search(words)), self._folder
        )

    def recall(self, lookup: Lookup) -> bool:
        """Use the cached answers. True if they leave nothing to ask."""
        return self._next_search(lookup) is None

    def consult(self, lookups: Sequence[Lookup]) -> None:
        if not (waiting := [lookup for lookup in lookups if not self.recall(lookup)]):
            return
        if self._may_ask:
            log.info("%s: looking up %s", self.name, counted(len(waiting), "title"))
            with Journal(self._folder, self._writer) as journal, self._client.connect():
                self._work_through(waiting, journal)
        if gap := self._gap:
            for lookup in waiting:
                if not self.recall(lookup):
                    lookup.gaps.append(gap)

    @property
    def _gap(self) -> Gap | None:
        """Why nothing more can be asked."""
        offline = Gap(
            f"{self.name} was not asked because the run is offline",
            "unset ASKAGAIN_ONLINE (in a study, also set `online: true`), or name only local "
            "catalogues, one of them marked complete",
            pending=False,
        )
        return self._client.stopped if self._may_ask else offline

    def identify(self, lookups: Sequence[Lookup]) -> None:
        """A DOI that gets no answer is left unchecked, and its title is searched for."""
        failures = 0
        with ExitStack() as stack:
            journal = None
            for lookup in lookups if self._service.doi_path else ():
                key = self._key(search := Search("", doi=lookup.reading.doi))
                if key not in self._answers and not self._gap and failures < _ATTEMPTS_PER_TITLE:
                    if journal is None:
                        journal = stack.enter_context(Journal(self._folder, self._writer))
                        stack.enter_context(self._client.connect())
                    try:
                        self._store(key, search, self._client.search(search), journal)
                        failures = 0
                    except SearchFailed:
                        failures += 1
                if key in self._answers:
                    records = list(self._records(self._answers[key]))
                    lookup.identify(records, self.name, self.comprehensive)
                elif not lookup.reading.title:
                    failed = Gap(f"{self.name} failed on an identifier", _RUN_AGAIN)
                    lookup.gaps.append(self._gap or failed)

    def forecast(self, titles: int) -> str:
        """What it takes to look up so many titles that are not in the cache."""
        client, opening = self._client, f"{self.name}: up to {counted(titles, 'title')} to look up"
        if not titles:
            return f"{self.name}: no title is left to look up."
        singly = math.ceil(titles * _SEARCHES_A_TITLE)
        searches = math.ceil(titles * _BATCHED_A_TITLE) if self._service.longest_url else singly
        if per_day := self._service.per_day:
            without, with_key = (math.ceil(searches / most) for most in per_day)
            days = with_key if client.has_key else without
            took = "1 day" if days == 1 else f"{days} days (one run a day)"
            took += f" with the key in {client.key_env}." if client.has_key else " without a key."
            if not client.has_key:
                helps = f"A free one in {client.key_env} would make it {with_key}."
                took += f" {helps if with_key < without else 'A key would not help.'}"
        else:
            took = f"{duration(searches / client.per_second)}."
        offline = "" if self._may_ask else " None is made while the run is offline."
        return f"{opening}, in about {searches:,} searches and {took}{offline}"

    def _work_through(self, lookups: list[Lookup], journal: Journal) -> None:
        """What cannot go into a batch goes in order, so that an outage leaves a fair sample."""
        progress = Progress(len(lookups), "titles")
        known = (record for answer in self._answers.values() for record in self._records(answer))
        batches = Batches(self._client, known)
        wanted = {at: s for at, one in enumerate(lookups) if (s := self._next_search(one))}
        attempts: Counter[int] = Counter()
        chance = random.Random(0)
        failed = False
        while wanted and not self._client.stopped:
            # After a failure some other title goes next, and alone. Otherwise a few titles that the
            # service chokes on would look like an outage, and block the rest on every run.
            places = list(wanted)
            turn = [chance.choice(places[1:] or places)] if failed else places
            batch = batches.choose([wanted[at] for at in turn])
            claims: dict[Search, list[Title]] = {search: [] for search in batch.searches}
            asking = [at for at in places if wanted[at] in claims]
            for at in asking:
                claims[wanted[at]].append(lookups[at].title)
            try:
                for search, part in batches.answers(batch, claims):
                    in_part = _IN_PART if len(claims) > 1 and not part.is_whole else ""
                    self._store(self._key(search) + in_part, search, part, journal)
                failed = False
            except SearchFailed as failure:
                failed, place = True, asking[0]
                if len(claims) > 1:
                    batches.failed(batch)
                    continue
                attempts[place] += 1
                if attempts[place] >= _ATTEMPTS_PER_TITLE and not self._client.stopped:
                    reason = f"{self.name} failed on some titles ({failure})"
                    gap = Gap(reason, _RUN_AGAIN, cut_short=False)
                    lookups[place].gaps.append(gap)
                    del wanted[place]
            for at in () if failed else asking:
                if following := self._next_search(lookups[at]):
                    wanted[at] = following
                else:
                    del wanted[at]
            progress.advance(len(places) - len(wanted))
        progress.finish()

    def _store(self, key: str, search: Search, page: Page, journal: Journal) -> None:
        records = [record[1:] for record in page.records if record.title]
        answer = {"format": ANSWER_FORMAT, "query": search.words, "records": records}
        # A batch may have read more than a page. Its title is still treated as it would be alone.
        overflows = min(len(page.records), PAGE) < page.total < math.inf
        self._answers[key] = answer | {"overflows": overflows}
        journal.add(key, self._answers[key])

    def _next_search(self, lookup: Lookup) -> Search | None:
        """An answer that lacks something is searched for again only if that is what is wanted."""
        queries = queries_for(lookup.title, self._service.needs_every_word)
        for words in queries:
            if "lacks" in (answer := self._answers.get(self._key(Search(words)), {})):
                lookup.consider(self._records(answer))
        may_be_hidden = False
        for search in self._service.searches(lookup, queries, self._overflows):
            if not (answer := self._answers.get(key := self._key(search), {})):
                lookup.consider(self._records(self._answers.get(key + _IN_PART, {})))
            wanted = (lookup.reading.authors and "authors") if lookup.matches() else "works"
            if (not answer or wanted in answer.get("lacks", ())) and not lookup.settled():
                return search
            lookup.consider(self._records(answer))
            may_be_hidden |= search.is_narrowed and self._overflows(search)
        if may_be_hidden and not lookup.matches() and self._crowded not in lookup.gaps:
            lookup.gaps.append(self._crowded)
        lookup.answered.add(self.name)
        return None

    def _overflows(self, search: Search) -> bool:
        return bool(self._answers.get(self._key(search), {}).get("overflows"))

    def _records(self, answer: Mapping[str, Any]) -> Iterator[Record]:
        for id_, title, *details in answer.get("records", []):
            fields: list[Any] = [tuple(one) if isinstance(one, list) else one for one in details]
            yield Record(self.name, id_, title, *fields)
