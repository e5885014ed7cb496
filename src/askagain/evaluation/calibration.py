"""Probabilities fitted out of fold, the Brier score and the reliability diagram."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.evaluation.comparisons import Aucs
from askagain.evaluation.ece import bins_of
from askagain.evaluation.features import folds
from askagain.evaluation.intervals import Measured, auc_interval, measured_share, with_unseen
from askagain.evaluation.learned import enough_labels
from askagain.evaluation.probability import probability_curve
from askagain.evaluation.resampling import Bootstrap
from askagain.storage.tables import typed_table

_COLUMNS = {"detector": "str", "calibrated": "bool", "n_items": "int64"} | dict.fromkeys(
    ("probability", "right", "right_low", "right_high"), "float"
)

# By detector, and whether it was calibrated out of fold. NaN for an item that has none.
Probabilities = Mapping[tuple[str, bool], NDArray]


def out_of_fold(score: NDArray, grounded: NDArray, subjects: NDArray, seed: int) -> NDArray:
    """Each item's probability by a filter's curve, fitted on the other folds."""
    probability, rows = np.full(len(score), np.nan), np.flatnonzero(~np.isnan(score))
    if enough_labels(grounded[rows]):
        for fold in folds(subjects[rows], np.random.default_rng(seed)):
            fitted, held_out = rows[~fold], rows[fold]
            curve = probability_curve(score[fitted], grounded[fitted], len(fitted))
            probability[held_out] = np.interp(score[held_out], *np.transpose(curve))
    return probability


def brier(probability: NDArray, grounded: NDArray, bootstrap: Bootstrap) -> Measured:
    if not len(rows := np.flatnonzero(~np.isnan(probability))):
        return Measured()
    found = bootstrap.share(rows, (grounded[rows] - probability[rows]) ** 2)
    low, high = auc_interval(found)
    return Measured(found.value, low, max(high, with_unseen(found.value, len(rows))))


def reliability_table(probabilities: Probabilities, aucs: Aucs) -> pd.DataFrame:
    """A row for each bin that holds an item: its mean probability, and the share that is right."""
    rows = []
    for (detector, calibrated), probability in probabilities.items():
        bins = np.where(np.isnan(probability), -1, bins_of(probability))
        for inside in (bins == each for each in np.unique(bins[bins >= 0])):
            row = {"detector": detector, "calibrated": calibrated, "n_items": inside.sum()}
            right = measured_share(aucs.bootstrap, inside, aucs.grounded).columns("right")
            rows.append(row | {"probability": probability[inside].mean()} | right)
    return typed_table(rows, _COLUMNS)
