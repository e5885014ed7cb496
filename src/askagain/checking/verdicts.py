"""A filter's verdicts on one batch of answers, and whether its promise holds for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.case import Case
from askagain.comparing.judges import Judge
from askagain.filtering.calibration import Batch
from askagain.filtering.fitted import Fitted
from askagain.filtering.promise import NO_PROMISE
from askagain.identity import fingerprint
from askagain.inputs.logs import LogRow
from askagain.inputs.text import folded
from askagain.notes import Note
from askagain.scoring.assessment import Assessment, Sentence
from askagain.scoring.cases import by_formula, lacks, method_of
from askagain.scoring.default import SUPPORT, Signals

Scored = TypeVar("Scored", Assessment, Sentence)

UNLIKE_FILTER = "unlike_filter"

_OTHER_INSTRUCTIONS = Note(
    NO_PROMISE,
    "The FDR is not promised: the filter was fitted on answers under another system prompt.",
)


class Unit(NamedTuple):
    """An answer or a sentence, with what it may be wrong together with."""

    signals: Signals
    copied: bool
    subject: str
    question: str
    passage: str

    @classmethod
    def all_of(cls, row: LogRow, case: Case, found: Assessment, by_sentence: bool) -> list[Self]:
        # Rows with no question but the same samples are the sentences of one passage.
        question, passage = (
            (case.request_id, row.place) if case.question else ("", fingerprint(case.samples))
        )
        rest = case.samples_are_copies, folded(row.subject or ""), question, passage
        if not by_sentence:
            return [cls(found.signals, *rest)]
        scores = (np.nan if one.score is None else one.score for one in found.sentences)
        return [cls(Signals(score, np.nan, np.nan), *rest) for score in scores]


def groupings(units: Sequence[Unit]) -> dict[str, NDArray[np.intp]]:
    """From coarse to fine. A unit with no group of one kind is in that of the next finer kind."""
    names = [unit.passage for unit in units]
    found = {"passage": names}
    for kind in ("question", "subject"):
        own = [getattr(unit, kind) for unit in units]
        # One prompt for all, such as "Summarise the text", does not tell what they are about.
        if any(own) and (kind == "subject" or len(set(own)) > 1):
            names = [name or finer for name, finer in zip(own, names, strict=True)]
            found = {kind: names} | found
    return {kind: pd.factorize(np.array(names, object))[0] for kind, names in found.items()}


def instructions_id(case: Case) -> str | None:
    return fingerprint(case.chat.instructions) if case.chat else None


def why_unlike(
    filter: Fitted | None, case: Case, judge: Judge | None, signals: bool = True
) -> str | None:
    """Why the case's score would mean something else than the fitted ones did."""
    if filter is None:
        return None
    fitted = filter.basis.method
    if (ours := method_of(case, judge, fitted.unit)).base != fitted.base:
        return (
            f"The filter was fitted on the score `{fitted.base}`, and this is `{ours.base}`. Fit "
            "a filter on logs that are scored alike."
        )
    if SUPPORT in fitted.signals and ours.n_samples != fitted.n_samples:
        return (
            f"The filter was fitted on answers with {fitted.n_samples} samples each, not "
            f"{ours.n_samples}. Draw more with --model, or fit a filter for {ours.n_samples}."
        )
    lacking = [name for name in fitted.signals if name != SUPPORT and getattr(case, name) is None]
    if signals and lacking:
        return f"{lacks(lacking)} For such answers, fit a filter with `support_only`."
    return filter.basis.why_not_from(case.origin)


@dataclass
class Verdicts:
    """`add` each answer of the batch, and then take them again, in that order, by `next`."""

    filter: Fitted
    judge: Judge | None
    _units: list[Unit] = field(default_factory=list)
    _alike: list[bool] = field(default_factory=list)

    def add(self, row: LogRow, case: Case, found: Assessment) -> None:
        units = Unit.all_of(row, case, found, self.filter.basis.method.unit == "sentence")
        self._units += units
        self._alike += [not why_unlike(self.filter, case, self.judge)] * len(units)

    def next(self, case: Case, found: Assessment) -> Assessment:
        method, (scores, notes) = self.filter.basis.method, self._batch
        unlike = why_unlike(self.filter, case, self.judge, signals=False)
        if method.unit == "sentence":
            for _ in found.sentences:
                next(scores)
        else:
            found = by_formula(found, method.signals, next(scores), method.learned)
        if unlike:
            return replace(found, keep=False, notes=(*found.notes, Note(UNLIKE_FILTER, unlike)))
        if (fitted := self.filter.basis.instructions) and fitted != instructions_id(case):
            notes = (*notes, _OTHER_INSTRUCTIONS)
        judged = (self._judged(s) if s.method.unit == method.unit else s for s in found.sentences)
        found = replace(found, sentences=tuple(judged), notes=(*found.notes, *notes))
        if method.unit == "answer":
            return self._judged(found)
        verdicts = [sentence.keep for sentence in found.sentences if sentence.score is not None]
        return replace(found, keep=bool(verdicts) and all(verdicts))

    @cached_property
    def _batch(self) -> tuple[Iterator[float], tuple[Note, ...]]:
        units, alike = self._units, np.array(self._alike, dtype=bool)
        coarsest = next(iter(groupings(units).values()))
        batch = Batch.of_signals(
            [u.signals for u in units], self.filter.basis.method.signals, coarsest
        )
        scores, copied = batch.scored_by(self.filter.detector), np.array([u.copied for u in units])
        shift = self.filter.reference.shift(scores[alike], coarsest[alike], copied[alike])
        return iter(scores.tolist()), (*self.filter.caveats, *([shift] if shift else []))

    def _judged(self, scored: Scored) -> Scored:
        if scored.score is None:
            return replace(scored, keep=False)
        keep = bool(self.filter.rule.keeps(np.array([scored.score]), self.filter.seed)[0])
        return replace(scored, probability=self.filter.probability(scored.score), keep=keep)
