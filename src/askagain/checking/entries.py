"""Scoring a log's entries alike: with one number of samples, and by one method."""

import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

from askagain.checking.assess import assess, with_verdicts
from askagain.checking.assessment import Assessment
from askagain.checking.formula import LOGPROB, P_TRUE, SIGNALS, signals_of, with_signals
from askagain.comparing.judges import Judge
from askagain.errors import UserError
from askagain.filtering.score_filter import ScoreFilter, UnlikeFilter
from askagain.inputs.logs import Log, LogEntry, read_log
from askagain.notes import Note
from askagain.storage.spool import Spool

UNLIKE_FILTER = "unlike_filter"
_MOST_WORDS_OF_A_SHORT_ANSWER = 10


@dataclass(frozen=True)
class Choices:
    """What a user may say about how answers are scored."""

    samples: int | None = None
    judge: str | Judge | None = None
    support_only: bool = False

    def __post_init__(self) -> None:
        if (count := self.samples) is not None and (type(count) is not int or count < 1):
            raise UserError(f"`samples` must be a whole number from 1, such as 5, not {count!r}.")


@dataclass
class Survey:
    """A whole log, read and found sound before any of it is scored or asked about."""

    _entries: Spool[LogEntry] | list[LogEntry]
    columns: dict[str, None] = field(default_factory=dict)
    sample_counts: Counter[int] = field(default_factory=Counter)
    n_answered: int = 0
    n_short: int = 0
    n_with_sentence_labels: int = 0
    n_with_signal: Counter[str] = field(default_factory=Counter)

    def add(self, entry: LogEntry) -> None:
        self._entries.append(entry)
        self.columns |= dict.fromkeys(entry.row)
        self.sample_counts[len(entry.samples)] += 1
        self.n_with_sentence_labels += entry.sentence_labels is not None
        self.n_with_signal.update(name for name in SIGNALS if getattr(entry, name) is not None)
        if entry.answer is not None:
            self.n_answered += 1
            self.n_short += len(entry.answer.split()) <= _MOST_WORDS_OF_A_SHORT_ANSWER

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[LogEntry]:
        """A signal that most entries have is NaN where one lacks it, and any other is None."""
        offered = self._offered
        for entry in self._entries:
            logprob, p_true = (
                (math.nan if value is None else value) if name in offered else None
                for name, value in ((LOGPROB, entry.logprob), (P_TRUE, entry.p_true))
            )
            changed = (logprob, p_true) != (entry.logprob, entry.p_true)
            yield replace(entry, logprob=logprob, p_true=p_true) if changed else entry

    @property
    def usual_samples(self) -> int:
        """The commonest number of samples among the entries that have any."""
        counts = {n: rows for n, rows in self.sample_counts.items() if n}
        return max(sorted(counts), key=counts.__getitem__, default=0)

    @property
    def signals(self) -> tuple[str, ...]:
        """Those worth using. The probability of a wordy answer says little but its length."""
        wordy = 2 * self.n_short < self.n_answered and self.usual_samples
        usable = LOGPROB in self._offered and not wordy and not self.n_with_sentence_labels
        return self._offered if usable else ()

    @property
    def _offered(self) -> tuple[str, ...]:
        return tuple(name for name in SIGNALS if 2 * self.n_with_signal[name] > self.n_answered)


@contextmanager
def surveyed(source: Log, columns: Mapping[str, str] | None, *, labels: bool) -> Iterator[Survey]:
    with Spool[LogEntry]() as spool:
        survey = Survey(spool if isinstance(source, str | os.PathLike) else [])
        for entry in read_log(source, columns=columns, labels=labels):
            survey.add(entry)
        yield survey


@dataclass(frozen=True)
class EntryScorer:
    n_samples: int | None  # only the first so many are used
    signals: tuple[str, ...]  # used beside the samples, where an entry has them
    judge: str | Judge | None
    filter: ScoreFilter | None

    @classmethod
    def chosen(
        cls,
        choices: Choices,
        filter: ScoreFilter | None,
        usual_samples: int | None,
        signals: tuple[str, ...],
    ) -> Self:
        """As the filter was fitted, else as the user says, else as the source offers."""
        if filter is None:
            used = () if choices.support_only else signals
            return cls(choices.samples or usual_samples, used, choices.judge, None)
        if choices.samples:
            filter.check(replace(filter.method, n_samples=choices.samples))
        return cls(filter.method.n_samples, signals_of(filter.method), choices.judge, filter)

    def needs_a_model(self, entry: LogEntry) -> bool:
        lacking = entry.answer is None or len(entry.samples) < (self.n_samples or 0)
        return lacking and bool(entry.question)

    def __call__(self, entry: LogEntry) -> Assessment:
        logprob = entry.logprob if LOGPROB in self.signals else None
        found = assess(
            entry.question,
            entry.answer or "",
            entry.samples[: self.n_samples],
            sentences=entry.sentences,
            filter=self.filter if logprob is None else None,
            judge=self.judge,
        )
        if logprob is not None:
            found = with_signals(found, logprob, entry.p_true if P_TRUE in self.signals else None)
            found = with_verdicts(found, self.filter) if self.filter else found
        return replace(found, notes=(*found.notes, *entry.notes)) if entry.notes else found

    def leniently(self, entry: LogEntry) -> Assessment:
        """An entry that is unlike the filter's is scored but not kept, and stops no others."""
        try:
            return self(entry)
        except UnlikeFilter as mismatch:
            plain = replace(self, filter=None)(entry)
            note = Note(UNLIKE_FILTER, str(mismatch))
            return replace(plain, keep=False, notes=(*plain.notes, note))
