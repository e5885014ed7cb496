"""A web catalogue behind its cache."""

import logging
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from askagain.config.labelling import ServiceCatalogue
from askagain.identity import fingerprint
from askagain.labelling.catalogues.client import Client
from askagain.labelling.catalogues.records import Gap, Lookup, Record
from askagain.labelling.catalogues.services import SERVICES, Search, SearchFailed
from askagain.migrations import cached_answers
from askagain.progress import Progress
from askagain.storage.journal import Journal, read_journal

_ATTEMPTS_PER_TITLE = 4
_FORMAT = 2  # of a cached answer, whose records have authors and years

log = logging.getLogger(__name__)


class RemoteCatalogue:
    def __init__(self, entry: ServiceCatalogue, *, cache: Path, writer: str, online: bool) -> None:
        self._service = SERVICES[entry.service]
        self._client = Client(self._service, entry)
        self.name, self.comprehensive = self._service.name, self._service.comprehensive
        self._may_ask = online or self._client.on_loopback
        self._folder = cache / f"{entry.service}-{fingerprint(self._client.url)[:8]}"
        self._writer, stored = writer, read_journal(self._folder)
        self._answers = cached_answers(stored, entry.service, lambda q: self._key(Search(q)))

    def recall(self, lookup: Lookup) -> bool:
        """Use the cached answers. True if they leave nothing to ask."""
        return self._next_search(lookup) is None

    def consult(self, lookups: Sequence[Lookup]) -> None:
        if not (waiting := [lookup for lookup in lookups if not self.recall(lookup)]):
            return
        if self._may_ask:
            log.info("%s: looking up %d titles", self.name, len(waiting))
            with Journal(self._folder, self._writer) as journal, self._client.connect():
                self._work_through(waiting, journal)
            if not (gap := self._client.stopped):
                return
        else:
            gap = Gap(
                f"{self.name} was not asked because the run is offline",
                "unset ASKAGAIN_ONLINE (in a study, also set `online: true`), or name only local "
                "catalogues, one of them marked complete",
                pending=False,
            )
        for lookup in waiting:
            if not self.recall(lookup):
                lookup.gaps.append(gap)

    def _work_through(self, waiting: list[Lookup], journal: Journal) -> None:
        """Take titles off the front of `waiting` until it is empty or the service stops."""
        progress = Progress(len(waiting), "titles")
        attempts: Counter[int] = Counter()
        chance = random.Random(0)
        failed = False
        while waiting and not self._client.stopped:
            # After a failure some other title goes next. Otherwise a few titles that the service
            # chokes on would look like an outage, and block the rest on every run.
            place = chance.randrange(1, len(waiting)) if failed and len(waiting) > 1 else 0
            lookup = waiting[place]
            try:
                self._ask(lookup, journal)
                failed = False
            except SearchFailed as failure:
                failed = True
                attempts[id(lookup)] += 1
                if attempts[id(lookup)] < _ATTEMPTS_PER_TITLE or self._client.stopped:
                    continue
                reason = f"{self.name} failed on some titles ({failure})"
                lookup.gaps.append(Gap(reason, "run the same command again", cut_short=False))
            del waiting[place]
            progress.advance()
        progress.finish()

    def _ask(self, lookup: Lookup, journal: Journal) -> None:
        while (search := self._next_search(lookup)) is not None:
            records = [record[1:] for record in self._client.search(search)]
            answer = {"format": _FORMAT, "query": search.words, "records": records}
            journal.add(self._key(search), answer)
            self._answers[self._key(search)] = answer

    def _next_search(self, lookup: Lookup) -> Search | None:
        """An answer that lacks something is searched for again only if that is what is wanted."""
        for words in self._service.queries(lookup.title):
            if "lacks" in (answer := self._answers.get(self._key(Search(words)), {})):
                lookup.consider(self._records(answer))
        for search in self._service.searches(lookup):
            answer = self._answers.get(self._key(search), {})
            wanted = (lookup.reading.authors and "authors") if lookup.matches() else "works"
            if (not answer or wanted in answer.get("lacks", ())) and not lookup.settled():
                return search
            lookup.consider(self._records(answer))
        lookup.answered.add(self.name)
        return None

    def _records(self, answer: Mapping[str, Any]) -> Iterator[Record]:
        for id_, title, *details in answer.get("records", []):
            yield Record(self.name, id_, title, *map(tuple, details))

    def _key(self, search: Search) -> str:
        return fingerprint(self._service.parameters(search, mailto=None))
