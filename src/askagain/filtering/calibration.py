"""From labelled items to a rule for keeping others: fit on one part, calibrate on the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.config.queries import Query
from askagain.evaluation.detectors import Scores, combine, own_ensemble
from askagain.evaluation.features import (
    ONLY_OF_OWN_ITEMS,
    free_signals,
    query_features,
    shuffled_groups,
    subject_codes,
    without_probes,
)
from askagain.evaluation.learned import Columns, LinearDetector, as_columns, can_fit, take
from askagain.filtering.confidence import certified_threshold
from askagain.filtering.conformal import select

MIN_LABELS_TO_SPLIT = 100
FIT_SHARE = 0.3  # a handful of coefficients needs fewer labels than a small p-value does


@dataclass(frozen=True)
class Batch:
    """All that a filter may know of some items, in the order of item_id. It holds no label."""

    ids: pd.Index
    subjects: NDArray[np.intp]
    features: Columns
    ensemble: NDArray[np.float64]

    @classmethod
    def of(
        cls, items: pd.DataFrame, scores: Scores, queries: Sequence[Query], own_items: bool = True
    ) -> Self:
        fair = without_probes(queries)
        name = own_ensemble(fair)
        free = free_signals(items, () if own_items else ONLY_OF_OWN_ITEMS)
        features = query_features(items, scores, fair).join(free)
        ensemble = combine(items, scores, fair)[name].reindex(features.index).to_numpy(dtype=float)
        return cls(features.index, subject_codes(items), as_columns(features), ensemble)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Batch":
        return Batch(
            self.ids[rows], self.subjects[rows], take(self.features, rows), self.ensemble[rows]
        )

    @property
    def answered(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.ensemble)

    def scored_by(self, detector: LinearDetector | None) -> NDArray[np.float64]:
        """With no learned detector, the score is the method's own ensemble."""
        return self.ensemble if detector is None else detector.score(self.features, self.answered)


@dataclass(frozen=True)
class ConformalRule:
    fdr: float
    scores: NDArray[np.float64]
    grounded: NDArray[np.bool_]

    def keeps(self, scores: NDArray[np.float64], seed: int) -> NDArray[np.bool_]:
        return select(
            scores,
            calibration_scores=self.scores,
            calibration_grounded=self.grounded,
            fdr=self.fdr,
            seed=seed,
        )


@dataclass(frozen=True)
class ThresholdRule:
    threshold: float | None  # None: no threshold passed its test

    def keeps(self, scores: NDArray[np.float64], seed: int) -> NDArray[np.bool_]:
        return scores >= (np.inf if self.threshold is None else self.threshold)


Rule = ConformalRule | ThresholdRule


@dataclass(frozen=True)
class Calibration:
    """A detector, and its scores on labelled items that it was not fitted on."""

    detector: LinearDetector | None
    scores: NDArray[np.float64]
    grounded: NDArray[np.bool_]
    groups: NDArray[np.intp]
    fitted_scores: NDArray[np.float64]
    subjects: NDArray[np.intp]

    def rule(self, fdr: float, confidence: float | None) -> Rule:
        if confidence is None:
            return ConformalRule(fdr, self.scores, self.grounded)
        return ThresholdRule(
            certified_threshold(
                self.scores,
                self.grounded,
                self.groups,
                reference_scores=self.fitted_scores,
                fdr=fdr,
                confidence=confidence,
            )
        )


def calibrate(labelled: Batch, grounded: NDArray[np.bool_], seed: int) -> Calibration:
    groups = shuffled_groups(labelled.subjects, np.random.default_rng([seed, 1]))
    fit_share = FIT_SHARE if len(labelled) >= MIN_LABELS_TO_SPLIT else 0
    set_aside = groups < round(fit_share * len(np.unique(groups)))
    fit_on = set_aside & labelled.answered
    # Where the part set aside proves too one-sided to learn from, it still stays out of the
    # calibration: letting it in because of its labels would bias the p-values.
    detector = None
    if can_fit(grounded[fit_on]):
        detector = LinearDetector.fit(take(labelled.features, fit_on), grounded[fit_on])
    scores = labelled.scored_by(detector)
    rest = ~set_aside
    return Calibration(
        detector,
        scores[rest],
        grounded[rest],
        groups[rest],
        scores[set_aside],
        labelled.subjects[rest],
    )
