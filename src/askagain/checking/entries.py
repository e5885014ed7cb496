"""Scoring a log's entries alike: with one number of samples, and by one method."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

from askagain.checking.assess import assess
from askagain.checking.assessment import Assessment
from askagain.comparing.judges import Judge
from askagain.errors import UserError
from askagain.filtering.score_filter import ScoreFilter, UnlikeFilter
from askagain.inputs.logs import LogEntry
from askagain.notes import Note
from askagain.storage.spool import Spool

DEFAULT_SAMPLES = 5
UNLIKE_FILTER = "unlike_filter"


@dataclass
class Survey:
    """A whole log, read and found sound before any of it is scored or asked about."""

    entries: Spool[LogEntry]
    columns: dict[str, None] = field(default_factory=dict)
    sample_counts: Counter[int] = field(default_factory=Counter)
    n_answered: int = 0
    n_with_sentence_labels: int = 0

    @property
    def usual_samples(self) -> int:
        """The commonest number of samples among the entries that have any."""
        counts = {n: rows for n, rows in self.sample_counts.items() if n}
        return max(sorted(counts), key=counts.__getitem__, default=0)


@contextmanager
def surveyed(entries: Iterator[LogEntry]) -> Iterator[Survey]:
    with Spool[LogEntry]() as spool:
        survey = Survey(spool)
        for entry in entries:
            spool.append(entry)
            survey.columns |= dict.fromkeys(entry.row)
            survey.sample_counts[len(entry.samples)] += 1
            survey.n_answered += entry.answer is not None
            survey.n_with_sentence_labels += entry.sentence_labels is not None
        yield survey


@dataclass(frozen=True)
class EntryScorer:
    n_samples: int | None = None  # only the first so many are used
    filter: ScoreFilter | None = None
    judge: str | Judge | None = None

    @classmethod
    def chosen(
        cls,
        filter: ScoreFilter | None,
        samples: int | None,
        judge: str | Judge | None,
        usual_samples: int | None,
    ) -> Self:
        """As the user says, else as the filter was fitted."""
        if filter and samples:
            filter.check(replace(filter.method, n_samples=samples))
        return cls(filter.method.n_samples if filter else samples or usual_samples, filter, judge)

    def needs_a_model(self, entry: LogEntry) -> bool:
        lacking = entry.answer is None or len(entry.samples) < (self.n_samples or 0)
        return lacking and bool(entry.question)

    def __call__(self, entry: LogEntry) -> Assessment:
        found = self._assess(entry, self.filter)
        return replace(found, notes=(*found.notes, *entry.notes))

    def leniently(self, entry: LogEntry) -> Assessment:
        """An entry that is unlike the filter's is scored but not kept, and stops no others."""
        try:
            return self(entry)
        except UnlikeFilter as mismatch:
            plain = replace(self, filter=None)(entry)
            note = Note(UNLIKE_FILTER, str(mismatch))
            return replace(plain, keep=False, notes=(*plain.notes, note))

    def _assess(self, entry: LogEntry, filter: ScoreFilter | None) -> Assessment:
        return assess(
            entry.question,
            entry.answer or "",
            entry.samples[: self.n_samples],
            sentences=entry.sentences,
            filter=filter,
            judge=self.judge,
        )


def check_count(samples: object) -> None:
    if samples is not None and (type(samples) is not int or samples < 1):
        raise UserError(f"`samples` must be a whole number from 1, such as 5, not {samples!r}.")
