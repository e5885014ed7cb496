"""What asking adds to the baselines: the AUC among items that they cannot tell apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import SplineTransformer

from askagain.evaluation.comparisons import UNDECIDED, Aucs
from askagain.evaluation.detectors import PROBABILITIES
from askagain.evaluation.intervals import wilson
from askagain.evaluation.resampling import Bootstrap
from askagain.scoring.default import GROUNDING

# An AUC this close to chance is of no practical use.
NEGLIGIBLE = 0.55
_POSITION_BANDS = 10
_INVERSE_PENALTY = 10  # weak, since whatever the fit leaves is credited to asking
_COLUMNS = dict.fromkeys(("adjusted_auc", "adjusted_low", "adjusted_high"), "float")
_COLUMNS |= dict.fromkeys(("adds_to_baselines", "beyond_length"), "str")


class AdjustedAuc(NamedTuple):
    value: float
    low: float
    high: float
    adds: str


class Balance:
    """Weights under which both classes are alike in the baselines, and what those leave of a score.

    No two items share a probability, and within a band of them it still ranks. Either of these two
    fits would take that away if it were exact; together they need only be close.
    """

    def __init__(self, baselines: NDArray, grounded: NDArray) -> None:
        ranks = rankdata(baselines, axis=0, nan_policy="omit") / len(grounded)
        known = np.nan_to_num(ranks, nan=0.5)
        spline = SplineTransformer(n_knots=round(len(grounded) ** 0.2) + 1, degree=2)
        self._features = np.column_stack([4 * known, spline.fit_transform(known), np.isnan(ranks)])
        fit = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky")
        chance = fit.fit(self._features, grounded).predict_proba(self._features)[:, 1]
        self.weights = np.abs(grounded - chance)
        root = np.sqrt(chance * (1 - chance))
        self._least_squares = np.linalg.pinv(root[:, None] * self._features, 1e-9) * root
        leverage = (self._features * self._least_squares.T).sum(axis=1)
        # The share of a score's noise that fitting takes away with the baselines.
        self.overfit = min(float(np.average(leverage, weights=self.weights**2)), 0.99)

    def rest(self, score: NDArray) -> NDArray:
        rank = rankdata(score) / len(score)
        return (rank - self._features @ (self._least_squares @ rank)).round(6)


def adjusted_table(aucs: Aucs, names: Sequence[str]) -> pd.DataFrame:
    """Columns for the AUC table, for `names` and the answer's own probabilities."""
    scores, grounded, bootstrap = aucs.scores, aucs.grounded, aucs.bootstrap
    strata = baseline_strata(scores["length"], scores["position"])
    free = [name for name in (*PROBABILITIES, GROUNDING) if name in scores]
    baselines = np.column_stack([scores[name] for name in (*free, "length", "position")])
    rows, fits = {}, {}
    for name in (*names, *free):
        plain = found = adjusted_auc(scores[name], grounded, strata, bootstrap)
        if plain and free and name not in free:
            scored = ~np.isnan(scores[name])
            if (key := scored.tobytes()) not in fits:
                fits[key] = Balance(baselines[scored], grounded[scored])
            found = adjusted_auc(scores[name], grounded, strata, bootstrap, fits[key])
        if plain and found:
            rows[name] = (*([None] * 4 if name in free else found), plain.adds)
    index = pd.Index(list(rows), dtype="str")
    return pd.DataFrame(list(rows.values()), index, list(_COLUMNS)).astype(_COLUMNS)


def baseline_strata(length: NDArray, position: NDArray) -> NDArray:
    """A number for each item, shared by the items of equal length and position."""
    # In a long list hardly two items share a position, so neighbours count as equal.
    if len(np.unique(position)) > _POSITION_BANDS:
        position = np.ceil(pd.Series(position).rank(pct=True).to_numpy() * _POSITION_BANDS)
    pairs = np.nan_to_num(np.column_stack([length, position]), nan=-1)
    return np.unique(pairs, axis=0, return_inverse=True)[1].ravel()


def adjusted_auc(
    score: NDArray,
    grounded: NDArray,
    strata: NDArray,
    bootstrap: Bootstrap,
    balance: Balance | None = None,
) -> AdjustedAuc | None:
    """The AUC over the pairs within a stratum; None unless some stratum holds both classes."""
    rows = np.flatnonzero(~np.isnan(score))
    is_good, score, weight, overfit = grounded[rows], score[rows], np.ones(len(rows)), 0.0
    if balance:
        score, weight, overfit = balance.rest(score), balance.weights, balance.overfit
    wins, ties, losses = _outcomes(score, is_good, strata[rows], weight)
    pairs = wins + ties + losses
    n_pairs = pairs[is_good].sum()
    if not n_pairs:
        return None
    value = min((wins + ties / 2)[is_good].sum() / n_pairs, 1)

    # Resampling would count the noise of a single pair three times, which matters in small
    # strata. The units' residuals count it twice, once for each item, and one is taken off.
    residuals = np.bincount(bootstrap.unit[rows], wins + ties / 2 - value * pairs)
    squared = _outcomes(score, is_good, strata[rows], weight**2)
    by_pair = (np.array([1, 0.5, 0]) - value) ** 2 @ squared
    # A large unit draws the AUC towards its own, which hides a part of its residual.
    others = np.maximum(len(rows) - np.bincount(bootstrap.unit[rows]), 1)
    by_unit = (residuals**2 * others.mean() / others).sum()
    variance = max(by_unit - by_pair[is_good].sum(), by_unit / 2) / n_pairs**2 / (1 - overfit)

    classes = [(pairs > 0) & side for side in (is_good, ~is_good)]
    n_items = min(weight[each].sum() ** 2 / (weight[each] ** 2).sum() for each in classes)
    n_units = min(n_items, *(bootstrap.n_units(rows[each]) for each in classes))
    # A few ties show no variance at all; the added term stands for the unseen exception.
    variance += value * (1 - value) / n_items**2
    freedom = bootstrap.freedom(rows[pairs > 0], weight[pairs > 0])
    low, high = wilson(value, variance, n_items, n_units, freedom)
    adds = "yes" if low > 0.5 else "no" if high < NEGLIGIBLE else UNDECIDED
    return AdjustedAuc(float(value), float(low), float(high), adds)


def _outcomes(score: NDArray, is_good: NDArray, strata: NDArray, weight: NDArray) -> NDArray:
    """For each item, the weight of its pairs that are ranked rightly, tied and wrongly: 3 × n."""
    first = strata.astype(np.int64) * len(score)
    # One sorted list holds every stratum, each in a range of its own.
    place = first + np.unique(score, return_inverse=True)[1]
    outcomes = np.empty((3, len(score)))
    for side, order in ((is_good, 1), (~is_good, -1)):
        others = np.flatnonzero(~side)[np.argsort(place[~side])]
        below = np.append(0, weight[others].cumsum())
        edges = [first[side], place[side], place[side] + 1, first[side] + len(score)]
        outcomes[:, side] = np.diff(below[place[others].searchsorted(edges)], axis=0)[::order]
    return outcomes * weight
