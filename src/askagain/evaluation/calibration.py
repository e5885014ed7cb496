"""Probabilities fitted out of fold, the Brier score and the reliability diagram."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.stats import binom

from askagain.evaluation.comparisons import Aucs
from askagain.evaluation.ece import bins_of
from askagain.evaluation.features import folds
from askagain.evaluation.intervals import TAIL, Measured, auc_interval, measured_share, with_unseen
from askagain.evaluation.learned import MIN_PER_LABEL, enough_labels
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


def brier(
    probability: NDArray, grounded: NDArray, bootstrap: Bootstrap, out_of_fold: bool = False
) -> Measured:
    if not len(rows := np.flatnonzero(~np.isnan(probability))):
        return Measured()
    found = bootstrap.share(rows, (grounded[rows] - probability[rows]) ** 2)
    low, high = auc_interval(found)
    if out_of_fold:
        rarer = min(grounded[rows].sum(), (~grounded[rows]).sum())
        low *= _lowest_share(rarer, len(rows), MIN_PER_LABEL) / _lowest_share(rarer, len(rows), 0)
    return Measured(found.value, low, max(high, with_unseen(found.value, len(rows))))


def _lowest_share(count: int, n: int, fewest: int) -> float:
    """A share's lower end, if counts under `fewest` get no curve: those that do were lucky."""

    def tail(share: float) -> float:
        return binom.sf(count - 1, n, share) / binom.sf(fewest - 1, n, share) - TAIL

    least = 0.01 / n
    return brentq(tail, least, 1) if tail(least) < 0 else least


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
