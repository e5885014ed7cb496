"""A filter's verdicts on one batch of answers, and whether its promise holds for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.case import Case
from askagain.comparing.judges import Judge
from askagain.filtering.calibration import Batch
from askagain.filtering.fitted import Fitted
from askagain.identity import fingerprint
from askagain.inputs.logs import LogRow
from askagain.inputs.text import folded
from askagain.notes import NO_PROMISE, UNLIKE_FILTER, Note, counted
from askagain.scoring.assessment import Assessment, Sentence
from askagain.scoring.cases import by_formula, lacks, method_of
from askagain.scoring.default import GROUNDING, LOGPROB, P_TRUE, SUPPORT, Formula, Signals

Scored = TypeVar("Scored", Assessment, Sentence)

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
        question = fingerprint(folded(case.question), case.context) if case.question else ""
        passage = row.place if question else fingerprint(case.samples)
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


def batch_of(units: Sequence[Unit], formula: Formula, subjects: NDArray | None = None) -> Batch:
    groups, copied = groupings(units), np.array([unit.copied for unit in units])
    subjects = next(iter(groups.values())) if subjects is None else subjects
    questions = groups.get("question", groups["passage"])
    return Batch.of_signals([unit.signals for unit in units], formula, subjects, questions, copied)


def instructions_id(case: Case) -> str:
    return fingerprint(case.chat.instructions) if case.chat else ""


def why_unlike(
    filter: Fitted | None, case: Case, judge: Judge | None, signals: bool = True
) -> str | None:
    """Why the case's score would mean something else than the fitted ones did."""
    if filter is None:
        return None
    fitted = filter.basis.method
    ours = method_of(case, judge, fitted.unit)
    if SUPPORT in fitted.signals and ours.base != fitted.base:
        return (
            f"The filter was fitted on the score `{fitted.base}`, and this is `{ours.base}`. Fit "
            "a filter on logs that are scored alike."
        )
    if SUPPORT in fitted.signals and ours.n_samples != fitted.n_samples:
        return (
            f"The filter was fitted on answers with {counted(fitted.n_samples, 'sample')} each, "
            f"not {ours.n_samples}. Draw more with --model, or fit a filter for {ours.n_samples}."
        )
    if GROUNDING in fitted.signals and not case.context:
        return "The filter was fitted on answers with a context. Give this one its `context`."
    lacking = [name for name in (LOGPROB, P_TRUE) if getattr(case, name) is None]
    lacking = [name for name in lacking if name in fitted.signals]
    if signals and lacking:
        return f"{lacks(lacking)} For such answers, fit a filter with `support_only`."
    return filter.basis.why_not_from(case.origin)


@dataclass
class Verdicts:
    """`add` each answer of the batch, and then take them again, in that order, by `next`."""

    filter: Fitted
    judge: Judge | None
    _units: list[Unit] = field(default_factory=list)

    def add(self, row: LogRow, case: Case, found: Assessment) -> None:
        if not why_unlike(self.filter, case, self.judge, signals=False):
            self._units += Unit.all_of(row, case, found, self.filter.basis.method.unit != "answer")

    def next(self, case: Case, found: Assessment) -> Assessment:
        basis, method = self.filter.basis, self.filter.basis.method
        if unlike := why_unlike(self.filter, case, self.judge, signals=False):
            found = by_formula(found, method.signals, found.signals.score(method.signals))
            return replace(found, keep=False, notes=(*found.notes, Note(UNLIKE_FILTER, unlike)))
        verdicts, notes = self._applied
        if basis.instructions and instructions_id(case) not in basis.instructions:
            notes = [*notes, _OTHER_INSTRUCTIONS]
        if method.unit == "answer":
            verdict = next(verdicts)
            found = by_formula(found, method.signals, verdict.score, method.learned)
            found = _judged(found, verdict)
            sentences = [
                _judged(s, verdict) if s.method == found.method else s for s in found.sentences
            ]
        else:
            sentences = [_judged(sentence, next(verdicts)) for sentence in found.sentences]
            kept = [sentence.keep for sentence in sentences if sentence.score is not None]
            found = replace(found, keep=bool(kept) and all(kept))
        return replace(found, sentences=tuple(sentences), notes=(*found.notes, *notes))

    @cached_property
    def _applied(self) -> tuple[Iterator[Any], list[Note]]:
        table, caveats = self.filter.apply(batch_of(self._units, self.filter.basis.method.signals))
        return table.itertuples(), caveats


def _judged(scored: Scored, verdict: Any) -> Scored:
    probability = None if scored.score is None else verdict.probability
    return replace(scored, probability=probability, keep=verdict.keep)
