"""What asking adds to the baselines: the AUC among items of equal length and list position."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.evaluation.comparisons import UNDECIDED, Aucs
from askagain.evaluation.intervals import wilson
from askagain.evaluation.resampling import Bootstrap

# An AUC this close to chance is of no practical use.
NEGLIGIBLE = 0.55
_POSITION_BANDS = 10
_COLUMNS = ("adjusted_auc", "adjusted_low", "adjusted_high", "adds_to_baselines")


class AdjustedAuc(NamedTuple):
    value: float
    low: float
    high: float
    adds: str


def adjusted_table(aucs: Aucs, names: Sequence[str]) -> pd.DataFrame:
    """Columns for the AUC table, indexed by those of `names` that have an adjusted AUC."""
    strata = baseline_strata(aucs.scores["length"], aucs.scores["position"])
    found = {n: adjusted_auc(aucs.scores[n], aucs.grounded, strata, aucs.bootstrap) for n in names}
    rows = {name: row for name, row in found.items() if row}
    table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), dtype="str"), _COLUMNS)
    return table.astype(dict(zip(_COLUMNS, (float, float, float, "str"), strict=True)))


def baseline_strata(length: NDArray, position: NDArray) -> NDArray:
    """A number for each item, shared by the items that the baselines cannot tell apart."""
    # In a long list hardly two items share a position, so neighbours count as equal.
    if len(np.unique(position)) > _POSITION_BANDS:
        position = np.ceil(pd.Series(position).rank(pct=True).to_numpy() * _POSITION_BANDS)
    pairs = np.nan_to_num(np.column_stack([length, position]), nan=-1)
    return np.unique(pairs, axis=0, return_inverse=True)[1].ravel()


def adjusted_auc(
    score: NDArray, grounded: NDArray, strata: NDArray, bootstrap: Bootstrap
) -> AdjustedAuc | None:
    """The AUC over the pairs within a stratum; None unless some stratum holds both classes."""
    rows = np.flatnonzero(~np.isnan(score))
    is_good = grounded[rows]
    wins, ties, losses = _outcomes(score[rows], is_good, strata[rows])
    pairs = wins + ties + losses
    n_pairs = pairs[is_good].sum()
    if not n_pairs:
        return None
    value = (wins + ties / 2)[is_good].sum() / n_pairs

    # Resampling would count the noise of a single pair three times, which matters in small
    # strata. The units' residuals count it twice, once for each item, and one is taken off.
    residuals = np.bincount(bootstrap.unit[rows], wins + ties / 2 - value * pairs)
    by_pair = wins * (1 - value) ** 2 + ties * (0.5 - value) ** 2 + losses * value**2
    by_unit = (residuals**2).sum()
    variance = max(by_unit - by_pair[is_good].sum(), by_unit / 2) / n_pairs**2

    classes = [rows[(pairs > 0) & side] for side in (is_good, ~is_good)]
    n_items, n_units = min(map(len, classes)), min(map(bootstrap.n_units, classes))
    # A few ties show no variance at all; the added term stands for the unseen exception.
    variance += value * (1 - value) / n_items**2
    low, high = wilson(value, variance, n_items, n_units, bootstrap.freedom(rows[pairs > 0]))
    adds = "yes" if low > 0.5 else "no" if high < NEGLIGIBLE else UNDECIDED
    return AdjustedAuc(float(value), float(low), float(high), adds)


def _outcomes(score: NDArray, is_good: NDArray, strata: NDArray) -> NDArray:
    """For each item, its pairs that are ranked rightly, tied and ranked wrongly: 3 × items."""
    first = strata.astype(np.int64) * len(score)
    # One sorted list holds every stratum, each in a range of its own.
    place = first + np.unique(score, return_inverse=True)[1]
    outcomes = np.empty((3, len(score)))
    for side, order in ((is_good, 1), (~is_good, -1)):
        others = np.sort(place[~side])
        edges = [first[side], place[side], place[side] + 1, first[side] + len(score)]
        outcomes[:, side] = np.diff(others.searchsorted(edges), axis=0)[::order]
    return outcomes
