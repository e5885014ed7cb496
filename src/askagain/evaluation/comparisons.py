"""Paired differences, with intervals that hold for a whole family of them at once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, stdtrit

from askagain.evaluation.intervals import TAIL, Z
from askagain.evaluation.resampling import Bootstrap, Estimate, spread

Pair = tuple[Estimate, Estimate]
UNDECIDED = "cannot tell"
_COLUMNS = {"difference": float, "ci_low": float, "ci_high": float, "verdict": "str"}


class Aucs:
    """The AUCs of named scores on the same labelled items, under the same resamples."""

    def __init__(self, scores: Mapping[str, NDArray], grounded: NDArray, bootstrap: Bootstrap):
        self.scores, self.grounded, self.bootstrap = scores, grounded, bootstrap
        self._known: dict[tuple[str, bytes], Estimate | None] = {}

    def of(self, name: str) -> Estimate | None:
        return self._without(name, np.isnan(self.scores[name]))

    def scored(self, name: str) -> tuple[NDArray, NDArray]:
        """The scores and classes of the items that enter a detector's AUC."""
        present = ~np.isnan(self.scores[name])
        return self.scores[name][present], self.grounded[present]

    def pair(self, first: str, second: str) -> Pair | None:
        """Both AUCs on the items that both score, so that skipping hard items wins nothing."""
        unscored = np.isnan(self.scores[first]) | np.isnan(self.scores[second])
        one, other = self._without(first, unscored), self._without(second, unscored)
        return (one, other) if one and other else None

    def _without(self, name: str, unscored: NDArray) -> Estimate | None:
        key = name, np.packbits(unscored).tobytes()
        if key not in self._known:
            score = np.where(unscored, np.nan, self.scores[name])
            self._known[key] = self.bootstrap.auc(score, self.grounded)
        return self._known[key]


def simultaneous(pairs: Sequence[Pair]) -> pd.DataFrame:
    """First minus second for each pair. All the intervals hold together with 95% confidence.

    The verdict names the larger of the two.
    """
    if not pairs:
        return pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
    difference = np.array([one.value - other.value for one, other in pairs])
    noise = np.array([one.draws - other.draws for one, other in pairs]) - difference[:, None]
    variance = spread(noise)
    freedom = np.array([min(one.freedom, other.freedom) for one, other in pairs])
    fewest = np.array([min(one.n_items, other.n_items) for one, other in pairs])
    # A few items can show no variance at all; the last term stands for the unseen exception.
    error = np.sqrt(variance * (1 + 1 / freedom) + 0.5 / fewest**2)
    reach = stdtrit(freedom, ndtr(_critical_value(noise, variance))) * error
    low, high = np.maximum(difference - reach, -1), np.minimum(difference + reach, 1)
    verdict = np.select([low > 0, high < 0], ["first", "second"], UNDECIDED)
    return pd.DataFrame(dict(zip(_COLUMNS, (difference, low, high, verdict), strict=True)))


def detector_differences(aucs: Aucs, names: Sequence[str]) -> pd.DataFrame:
    """Every pair of `names` that can be compared, as one family."""
    pairs = {both: pair for both in combinations(names, 2) if (pair := aucs.pair(*both))}
    named = pd.DataFrame(list(pairs), columns=["first", "second"], dtype="str")
    return named.join(simultaneous(list(pairs.values())))


def beats_baselines(aucs: Aucs, names: Sequence[str], baselines: Sequence[str]) -> dict[str, str]:
    """`yes` for a detector above every baseline in both directions, `no` if below one.

    All these comparisons are one family, so the verdict holds for a detector picked afterwards,
    and for whichever direction of a baseline turned out better.
    """
    owners, pairs = [], []
    for name, baseline in product(names, baselines):
        if pair := aucs.pair(name, baseline):
            own, plain = pair
            flipped = replace(plain, value=1 - plain.value, draws=1 - plain.draws)
            owners += [name, name]
            pairs += [(own, plain), (own, flipped)]
    verdicts = simultaneous(pairs)["verdict"].groupby(np.array(owners))
    return {
        name: "yes" if set(found) == {"first"} else "no" if "second" in set(found) else UNDECIDED
        for name, found in verdicts
    }


def _critical_value(noise: NDArray, variance: NDArray) -> float:
    """The 95th percentile of the largest standardised error in a resample.

    Alike detectors make this smaller than Bonferroni's value, which is its ceiling.
    """
    varies = variance > 1e-18
    standard = np.nan_to_num(np.abs(noise[varies]) / np.sqrt(variance[varies, None]))
    largest = np.quantile(standard.max(axis=0, initial=0), 1 - 2 * TAIL)
    return float(np.clip(largest, Z, -ndtri(TAIL / len(noise))))
