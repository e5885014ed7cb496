"""From labelled items to a rule for keeping others: fit on one part, calibrate on the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.config.queries import Query
from askagain.evaluation.detectors import DEFAULT, Scores, combine, own_ensemble, signals_of
from askagain.evaluation.features import (
    ONLY_OF_OWN_ITEMS,
    free_signals,
    query_features,
    shuffled_groups,
    subject_codes,
    without_probes,
)
from askagain.evaluation.learned import Columns, LinearDetector, as_columns, can_fit, take
from askagain.filtering.confidence import Candidates, Target, effective_subjects
from askagain.filtering.conformal import select
from askagain.scoring.default import NEARLY_ALL, SUPPORT, Formula, Signals, shared_formula

LABELS_TO_LEARN = 100
# The fixed formula is a good mix already, so to replace it pays only with more.
LABELS_TO_LEARN_WEIGHTS = 500
FIT_SHARE = 0.3  # a handful of coefficients needs fewer labels than a small p-value does


@dataclass(frozen=True)
class Batch:
    """All that a filter may know of some items. It holds no label."""

    ids: NDArray
    subjects: NDArray[np.intp]
    features: Columns
    unlearned: NDArray[np.float64]  # the score of a detector that needs no labels
    formula: Formula
    questions: NDArray[np.intp]  # as `subjects`, for the items that answer one question
    copied: NDArray[np.bool_]  # whether all of an item's samples are copies of it
    labels_to_learn: float = LABELS_TO_LEARN

    @classmethod
    def of_study(
        cls,
        items: pd.DataFrame,
        scores: Scores,
        queries: Sequence[Query],
        own_items: bool = True,
        formula: Formula | None = None,
    ) -> Self:
        """In the order of item_id. Without `own_items`, only what supplied items have is used."""
        fair = without_probes(queries)
        name, table = own_ensemble(fair), combine(items, scores, fair, formula)
        if name == DEFAULT and not formula:
            formula = shared_formula(signals_of(items, table, fair))
        free = free_signals(items, scores, () if own_items else ONLY_OF_OWN_ITEMS)
        features = query_features(items, scores, fair).join(free)
        own = table[name].reindex(features.index).to_numpy(dtype=float)
        ids, subjects = features.index.to_numpy(), subject_codes(items)
        same = [scores[q.name].set_index("item_id").get("identical") for q in fair if q.support]
        copied = np.prod([one[ids] for one in same if one is not None] or [ids == ""], axis=0) > 0
        columns, alone = as_columns(features), np.arange(len(ids))
        return cls(ids, subjects, columns, own, formula or (SUPPORT,), alone, copied)

    @classmethod
    def of_signals(
        cls,
        rows: Sequence[Signals],
        formula: Formula,
        subjects: NDArray,
        questions: NDArray | None = None,
        copied: NDArray | None = None,
    ) -> Self:
        ids = np.arange(len(rows))
        questions = ids if questions is None else questions
        copied = ids < 0 if copied is None else copied
        features = {name: np.array([getattr(row, name) for row in rows]) for name in formula}
        scores = np.array([row.score(formula) for row in rows])
        # With fewer subjects, those left to calibrate on might not bear a promise.
        can_learn = len(formula) > 1 and effective_subjects(subjects) >= LABELS_TO_LEARN
        needed = LABELS_TO_LEARN_WEIGHTS if can_learn else np.inf
        return cls(ids, subjects, features, scores, formula, questions, copied, needed)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: NDArray[np.bool_]) -> Self:
        arrays: Any = {n: part[rows] for n, part in vars(self).items() if type(part) is np.ndarray}
        return replace(self, **arrays, features=take(self.features, rows))

    def lacking(self, detector: LinearDetector | None) -> dict[str, NDArray[np.bool_]]:
        """Who is without each feature that nearly all of the fitted items had."""
        terms = detector.terms if detector else ()
        optional = {term.feature for term in terms if term.is_null and term.mean > 1 - NEARLY_ALL}
        needed = {term.feature for term in terms} - optional
        return {name: np.isnan(self.features[name]) for name in sorted(needed)}

    def scored_by(self, detector: LinearDetector | None) -> NDArray[np.float64]:
        if detector is None:
            return self.unlearned
        lacks = np.any([np.isnan(self.unlearned), *self.lacking(detector).values()], axis=0)
        return detector.score(self.features, ~lacks)


@dataclass(frozen=True)
class ConformalRule:
    fdr: float
    scores: tuple[float | None, ...]
    grounded: tuple[bool, ...]

    def keeps(self, scores: NDArray[np.float64], seed: int) -> NDArray[np.bool_]:
        return select(
            scores,
            calibration_scores=np.array(self.scores, dtype=float),
            calibration_grounded=np.array(self.grounded, dtype=bool),
            fdr=self.fdr,
            seed=seed,
        )


Rule = ConformalRule | Target


@dataclass(frozen=True)
class Calibration:
    """A detector, and its scores on labelled items that it was not fitted on."""

    detector: LinearDetector | None
    scores: NDArray[np.float64]
    grounded: NDArray[np.bool_]
    groups: NDArray[np.intp]
    items: Batch

    def rule(self, fdr: float, confidence: float | None) -> Rule:
        if confidence is not None:
            return self.candidates.target(fdr, confidence)
        scores = np.where(np.isnan(self.scores), None, self.scores)  # type: ignore[call-overload]
        return ConformalRule(fdr, tuple(scores), tuple(self.grounded.tolist()))

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates.of(self.scores, self.grounded, self.groups)


def calibrate(labelled: Batch, grounded: NDArray[np.bool_], seed: int) -> Calibration:
    groups = shuffled_groups(labelled.subjects, np.random.default_rng([seed, 1]))
    fit_share = FIT_SHARE if len(labelled) >= labelled.labels_to_learn else 0
    set_aside = groups < round(fit_share * len(np.unique(groups)))
    fit_on = set_aside & ~np.isnan(labelled.unlearned)
    # Where the part set aside proves too one-sided to learn from, it still stays out of the
    # calibration: letting it in because of its labels would bias the p-values.
    detector = None
    if can_fit(grounded[fit_on]):
        detector = LinearDetector.fit(take(labelled.features, fit_on), grounded[fit_on])
    scores, rest = labelled.scored_by(detector), ~set_aside
    return Calibration(detector, scores[rest], grounded[rest], groups[rest], labelled[rest])
