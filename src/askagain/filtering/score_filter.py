"""A filter on one fixed score: a calibrated probability, and a threshold certified on labels.

The score was fitted on nothing, so every label serves both.
"""

import math
from bisect import bisect_left
from collections.abc import Mapping
from functools import partial
from typing import Annotated, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from askagain.errors import UserError
from askagain.filtering.confidence import STARTS, Candidates, clean_items_needed
from askagain.filtering.promise import NO_PROMISE, effective_subjects, withdrawn_promise
from askagain.notes import Note
from askagain.scoring.method import Method, Unit

# Raise it with a new prompt for P(True), and keep the old one in checking/completion.py.
P_TRUE_WORDING = 2
CAVEATS = (NO_PROMISE, "few_labels", "weak_scores")
_TARGETS = (0.05, 0.1, 0.2, 0.3)
# With few labels, the strictest of the usual starts keep too few of them to pass a test.
_STARTS_FOR_FEW = (10, 22, 22, 22)
# Finer steps keep hardly more, and leave no margin for the estimated design effect.
_PERCENTILES = np.linspace(0, 100, 41)
_FEW = 15  # times the clean labels that one test needs
_MORE_LABELS = [1.1**power for power in range(1, 74)]  # up to a thousand times as many

Share = Annotated[float, Field(ge=0, le=1)]


class UnlikeFilter(UserError):
    """The score is not of the kind that the filter was fitted on."""


class Verdict(NamedTuple):
    probability: float | None
    keep: bool


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Target(_Frozen):
    """What the labels certify at one FDR."""

    fdr: Share
    threshold: float | None = None  # None: nothing is certified, so nothing is kept
    kept: Share = 0  # of the labelled answers
    wrong: Share | None = None  # among those kept
    more_labels: int | None = None  # to certify a threshold; None if more like these would not


class ScoreFilter(_Frozen):
    method: Method
    fdr: Share
    confidence: Share
    n_labels: int
    n_correct: int
    curve: tuple[tuple[float, Share], ...] = Field(min_length=1)
    targets: tuple[Target, ...]
    notes: tuple[Note, ...]
    p_true_wording: int = 1  # how a `Checker` asked for P(True) when this was fitted

    @model_validator(mode="after")
    def _has_its_target(self) -> Self:
        if self.fdr not in [target.fdr for target in self.targets]:
            raise ValueError("its `fdr` is not among its targets")
        return self

    @classmethod
    def fit(
        cls,
        scores: NDArray[np.float64],
        correct: NDArray[np.bool_],
        groupings: Mapping[str, NDArray[np.intp]],
        *,
        method: Method,
        fdr: float,
        confidence: float,
    ) -> Self:
        """A score may be NaN. Labels with the same number in a grouping may share their fate.

        `groupings` are named for their groups, such as "subject", and go from coarse to fine.
        """
        from askagain.filtering.probability import probability_curve  # only fitting pays for it

        scored = ~np.isnan(scores)
        groups, withdrawn = np.arange(len(scores)), None
        for noun, grouping in groupings.items():
            if not (too_few := withdrawn_promise(grouping[scored], confidence, noun)):
                groups = grouping
                break
            # A finer grouping still gives a threshold, for more labels of these same groups.
            withdrawn = withdrawn or too_few
        steps = np.nanpercentile(scores, _PERCENTILES, method="nearest")
        candidates = Candidates.of(scores, correct, groups, reference_scores=steps)
        targets = {
            target: _certify(candidates, groups, target, confidence)
            for target in sorted({*_TARGETS, fdr})
        }
        # A group is worth something between one label and all of its labels.
        n_independent = math.sqrt(scored.sum() * effective_subjects(groups[scored]))
        notes = (_nothing_kept(targets[fdr], len(scores), confidence), withdrawn)
        return cls(
            method=method,
            fdr=fdr,
            confidence=confidence,
            n_labels=len(scores),
            n_correct=int(correct.sum()),
            curve=tuple(probability_curve(scores[scored], correct[scored], n_independent)),
            targets=tuple(targets.values()),
            notes=tuple(filter(None, notes)),
            p_true_wording=P_TRUE_WORDING,
        )

    @property
    def threshold(self) -> float | None:
        return next(target.threshold for target in self.targets if target.fdr == self.fdr)

    @property
    def promised(self) -> bool:
        return all(note.code != NO_PROMISE for note in self.notes)

    @property
    def caveats(self) -> tuple[Note, ...]:
        """The notes that belong beside each verdict."""
        return tuple(note for note in self.notes if note.code in CAVEATS)

    @property
    def unit(self) -> Unit:
        return self.method.unit

    def verdict(self, score: float | None, method: Method) -> Verdict:
        self.check(method)
        if score is None:
            return Verdict(None, False)
        knots, probabilities = zip(*self.curve, strict=True)
        threshold = self.threshold
        keep = threshold is not None and bool(score >= threshold)
        return Verdict(float(np.interp(score, knots, probabilities)), keep)

    def check(self, method: Method) -> None:
        """Refuse a score that would mean something else than the fitted ones did."""
        own = self.method
        if (own.name, own.unit) != (method.name, method.unit):
            fix = "Fit a filter on logs that are scored alike."
            if "+logprob" in own.name and "+logprob" not in method.name:
                fix = "For answers without log-probabilities, fit one with `support_only`."
            raise UnlikeFilter(
                f"The filter was fitted on the score `{own.name}` of each {own.unit}, and this is "
                f"`{method.name}` of one {method.unit}. {fix}"
            )
        if own.version != method.version:
            raise UnlikeFilter(
                f"The filter was fitted on version {own.version} of the score `{own.name}`, and "
                f"this askagain has version {method.version}. Fit it again on the same labels."
            )
        if own.n_samples != method.n_samples:
            raise UnlikeFilter(
                f"The filter was fitted on answers with {own.n_samples} samples each, not "
                f"{method.n_samples}. Give {own.n_samples}, or fit a filter for {method.n_samples}."
            )


def _certify(found: Candidates, groups: NDArray[np.intp], fdr: float, confidence: float) -> Target:
    few = len(np.unique(groups)) < _FEW * clean_items_needed(fdr, confidence, share_kept=0.05)
    lowest = partial(found.lowest_certified, fdr, confidence, _STARTS_FOR_FEW if few else STARTS)
    if (place := lowest()) is not None:
        return Target(
            fdr=fdr,
            threshold=found.thresholds[place],
            kept=found.n_kept[place] / len(groups),
            wrong=found.n_wrong[place] / found.n_kept[place],
            more_labels=0,
        )
    first = bisect_left(_MORE_LABELS, True, key=lambda times: lowest(times) is not None)
    if first == len(_MORE_LABELS):
        return Target(fdr=fdr)
    return Target(fdr=fdr, more_labels=_two_figures(len(groups) * (_MORE_LABELS[first] - 1)))


def _two_figures(count: float) -> int:
    step = 10 ** max(len(str(int(count))) - 2, 0)
    return math.ceil(count / step) * step


def _nothing_kept(target: Target, n_labels: int, confidence: float) -> Note | None:
    if target.threshold is not None:
        return None
    aim = f"an FDR of {target.fdr:g} with confidence {confidence:g}"
    if target.more_labels is not None:
        return Note(
            "few_labels",
            f"Nothing is kept: {n_labels:,} labels are too few to certify {aim}. If further ones "
            f"look like these, it takes about {target.more_labels:,} more labels.",
        )
    fewest = 2 * clean_items_needed(target.fdr, confidence)
    advice = "Raise `fdr`, or draw more samples."
    if n_labels < fewest:
        advice = f"Even a perfect score needs about {fewest - n_labels} more labels to keep half."
    return Note(
        "weak_scores",
        f"Nothing is kept: among these {n_labels:,} labels even the best scores are wrong too "
        f"often for {aim}, and more labels like them would not change that. {advice}",
    )
