"""`askagain check` on a log: every answer scored, the least trustworthy first."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from askagain.checking.assessment import Assessment
from askagain.checking.entries import (
    UNLIKE_FILTER,
    Choices,
    EntryScorer,
    Survey,
    surveyed,
)
from askagain.checking.exports import WRITERS, write_rows
from askagain.checking.formula import SIGNALS
from askagain.checking.marked import as_html
from askagain.checking.results import ResultRows
from askagain.errors import UserError
from askagain.filtering.score_filter import ScoreFilter
from askagain.inputs.logs import Log, LogEntry, log_name
from askagain.progress import Progress
from askagain.storage.files import write_text
from askagain.storage.spool import Spool

_PAGE = ".html"
_MOST_TO_SHOW = 1000
_ASKED_AT_A_TIME = 500
_UNLIKE_IN_A_ROW = 100  # at the start of a log, which show that the filter is not meant for it


class Asker(Protocol):
    """What is needed of a `Checker`."""

    @property
    def usual_samples(self) -> int: ...

    def complete(
        self, entries: Sequence[LogEntry], scorer: EntryScorer, progress: Progress
    ) -> list[LogEntry]: ...


@dataclass
class Outcome:
    """What there is to say of a checked log, however long it is."""

    n_answers: int = 0
    n_kept: int = 0
    n_sentences: int = 0
    n_sentences_kept: int = 0
    unscored: Counter[str] = field(default_factory=Counter)  # by reason
    methods: Counter[str] = field(default_factory=Counter)
    n_unlike_filter: int = 0
    _worst: list[tuple[float, int, Assessment]] = field(default_factory=list)

    def add(self, found: Assessment) -> None:
        self.n_answers += 1
        self.methods[found.method.name] += 1
        self.n_kept += bool(found.keep)
        self.n_sentences += len(found.sentences)
        self.n_sentences_kept += sum(bool(sentence.keep) for sentence in found.sentences)
        self.n_unlike_filter += any(note.code == UNLIKE_FILTER for note in found.notes)
        if found.score is None:
            self.unscored[str(found.evidence)] += 1
        else:
            push = heapq.heappush if len(self._worst) < _MOST_TO_SHOW else heapq.heappushpop
            push(self._worst, (-found.score, -self.n_answers, found))

    @property
    def worst(self) -> list[Assessment]:
        """The lowest scores, from the lowest."""
        return [found for _, _, found in sorted(self._worst, reverse=True)]


def check_format(output: Path) -> None:
    if output.suffix.lower() not in (suffixes := (*WRITERS, _PAGE)):
        raise UserError(f"{output}: end the name of --output with one of {', '.join(suffixes)}.")


def check_log(
    path: Path,
    output: Path,
    choices: Choices,
    *,
    filter: ScoreFilter | None = None,
    asker: Asker | None = None,
    columns: Mapping[str, str] | None = None,
) -> Outcome:
    check_format(output)
    with (
        surveyed(path, columns, labels=False) as survey,
        Spool[dict[str, Any]]() as rows,
    ):
        usual = (survey.usual_samples or asker.usual_samples) if asker else None
        signals = survey.signals if survey.n_answered else SIGNALS
        scorer = EntryScorer.chosen(choices, filter, usual, signals)
        _refuse_if_unusable(str(path), survey, scorer, bool(asker), told=bool(choices.samples))
        drawing = bool(asker) and min(survey.sample_counts) < (scorer.n_samples or 0)
        results = ResultRows(survey.columns, drawing, has_answers=bool(survey.n_answered))
        outcome, scores = Outcome(), []
        for given, completed, found in _assessed(str(path), survey, scorer, asker):
            rows.append(results.row(given, completed, found))
            scores.append(-math.inf if found.score is None else found.score)
            outcome.add(found)
        if output.suffix.lower() == _PAGE:
            write_text(as_html(outcome.worst, _title(path, outcome)), output)
        else:
            order = sorted(range(len(scores)), key=scores.__getitem__)
            write_rows(results.columns, lambda: rows.in_order(order), output)
    return outcome


def checked_table(source: Log, filter: ScoreFilter) -> tuple[pd.DataFrame, str]:
    """The log with its verdicts, in its own order, and the name of their column."""
    name, scorer = log_name(source), EntryScorer.chosen(Choices(), filter, None, ())
    with surveyed(source, None, labels=False) as survey:
        _refuse_if_unusable(name, survey, scorer, can_ask=False, told=False)
        results = ResultRows(survey.columns, with_samples=False, has_answers=True)
        rows = [results.row(*assessed) for assessed in _assessed(name, survey, scorer, None)]
    table = pd.DataFrame(rows, columns=results.columns)
    if isinstance(source, pd.DataFrame):  # whose index, types and headers stay
        ours = [name for name in results.names.values() if name in table]
        table = source.assign(**{name: table[name].array for name in ours})
    return table, results.names["keep"]


def _refuse_if_unusable(
    name: str, survey: Survey, scorer: EntryScorer, can_ask: bool, told: bool
) -> None:
    if not can_ask and not (survey.n_answered and (survey.usual_samples or survey.signals)):
        lacking, role = ("samples", "samples") if survey.n_answered else ("answers", "answer")
        raise UserError(
            f"{name}: holds no {lacking}. Have a model give them with --model, or name their "
            f"column with --column {role}=HEADER."
        )
    offered, fitted = survey.usual_samples, scorer.n_samples or 0
    if offered < fitted and not (scorer.filter or can_ask):
        raise UserError(
            f"{name}: its answers have {offered} samples each, not {fitted}. Draw more with "
            "--model, or lower --samples."
        )
    if scorer.filter and ((offered > fitted and not told) or (offered < fitted and not can_ask)):
        fix = f"Add --samples {fitted}" if offered > fitted else "Draw more with --model"
        raise UserError(
            f"{name}: the filter was fitted on answers with {fitted} samples each, and these "
            f"have {offered}. {fix}, or fit a filter on answers with {offered}."
        )


def _assessed(
    name: str, survey: Survey, scorer: EntryScorer, asker: Asker | None
) -> Iterator[tuple[LogEntry, LogEntry, Assessment]]:
    """Each entry as it was given and as it was completed, with its assessment."""
    progress, entries = Progress(len(survey), "answers"), iter(survey)
    unlike_to_go, any_alike = min(len(survey), _UNLIKE_IN_A_ROW), False
    while batch := list(islice(entries, _ASKED_AT_A_TIME)):
        completed = asker.complete(batch, scorer, progress) if asker else batch
        for given, entry in zip(batch, completed, strict=True):
            found = scorer.leniently(entry)
            unlike = next((note for note in found.notes if note.code == UNLIKE_FILTER), None)
            unlike_to_go, any_alike = unlike_to_go - 1, any_alike or not unlike
            if unlike and not any_alike and not unlike_to_go:
                raise UserError(f"{name}: {unlike.text}")
            if not asker:
                progress.advance()
            yield given, entry, found


def _title(path: Path, outcome: Outcome) -> str:
    if (shown := len(outcome.worst)) == outcome.n_answers:
        return path.name
    return f"{path.name}: the {shown:,} with the lowest score, of {outcome.n_answers:,} answers"
