"""The expected calibration error, and its interval. docs/statistics.md has the method."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.stats.qmc import MultivariateNormalQMC

from askagain.evaluation.intervals import TAIL, Measured, design_effect, with_unseen
from askagain.evaluation.resampling import ENOUGH_SUBJECTS, Bootstrap

BINS = 10
_NORMAL = MultivariateNormalQMC(np.zeros(BINS), seed=0).random(1024).T.copy()
_ANOTHER_DRAW = np.random.default_rng(0).permutation(_NORMAL.shape[1])
_MULTIPLES = np.linspace(0, 3, 61)  # of the measured gaps
_TINY = 1e-12  # for a bin without any error


def bins_of(probability: NDArray) -> NDArray:
    """Of equal width. An edge belongs to the lower bin, as in scikit-learn."""
    return np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], probability)


def ece(
    probability: NDArray, grounded: NDArray, bootstrap: Bootstrap, out_of_fold: bool = False
) -> Measured:
    """Noise only adds to a gap where there is none, so resamples of the ECE would never reach 0."""
    if not len(rows := np.flatnonzero(~np.isnan(probability))):
        return Measured()
    claimed, freedom = probability[rows], bootstrap.freedom(rows)
    gaps_in = partial(_Gaps, claimed, grounded[rows], bootstrap.unit[rows], freedom)
    binned = gaps_in(bins_of(claimed))
    value = binned.total
    if out_of_fold:
        low, high = np.quantile(binned.on_new_items(), [TAIL, 1 - TAIL]).tolist()
        # With few subjects the noise is a cautious guess, which must not raise the lower end.
        low = low if freedom + 1 >= ENOUGH_SUBJECTS else 0.0
        return Measured(value, min(low, value), min(max(high, value), 1.0))
    # To pool bins can only lower the ECE, and shows small gaps of one sign that ten bins hide.
    low = max(binned.lowest(), gaps_in(np.zeros_like(rows)).lowest())
    high = max(binned.highest(), with_unseen(value, freedom + 1))
    return Measured(value, min(low, value), high)


class _Gaps:
    """Each bin's summed errors ÷ all items, and the true totals that could give them by chance."""

    def __init__(
        self, claimed: NDArray, grounded: NDArray, units: NDArray, freedom: float, bins: NDArray
    ) -> None:
        used, bins = np.unique(bins, return_inverse=True)
        errors, n = grounded - claimed, len(claimed)
        self.weights, self.gaps, self.squares = (
            np.bincount(bins, each) / n for each in (None, errors, errors**2)
        )
        self.total = float(np.abs(self.gaps).sum())
        # error² = p(1 − p) + error × (1 − 2p), so another gap implies another variance.
        self.slopes = np.bincount(bins, 1 - 2 * claimed) / np.bincount(bins)

        sums = np.outer(np.bincount(units), -self.gaps)
        np.add.at(sums, (units, bins), errors)
        covariance = sums.T @ sums + _TINY * np.eye(len(used))
        independent = n * (self.squares - self.gaps**2).sum() + _TINY
        size = n / design_effect(covariance.trace() / independent, n, freedom)
        # Each bin's noise has the correlations that were seen, and is yet to get its variance.
        deviations = np.sqrt(covariance.diagonal())
        values, vectors = np.linalg.eigh(covariance / np.outer(deviations, deviations))
        self.noise = vectors * np.sqrt(values.clip(0) / size) @ vectors.T @ _NORMAL[: len(used)]

    def lowest(self) -> float:
        """A total is put into the surest gaps alone, since noise adds most where a bin has none."""
        without_gap = np.maximum(self.squares - self.gaps * self.slopes, _TINY)
        surest = np.argsort(-(self.gaps**2) / without_gap)
        sizes = np.abs(self.gaps)
        before = (sizes[surest].cumsum() - sizes[surest])[np.argsort(surest)]

        def shown(total: float) -> float:
            gaps = np.copysign(np.clip(total - before, 0, sizes), self.gaps)
            return _quantile(self._totals(gaps, without_gap + gaps * self.slopes), 1 - TAIL)

        return self._truth(shown, 0.0, self.total)

    def highest(self) -> float:
        return self._truth(lambda total: _quantile(self._raised(total), TAIL), self.total, 1.0)

    def on_new_items(self) -> NDArray:
        """Draws of a fitted curve's true total: the gaps that it left, and the noise it took up.

        With its level and slope, the curve follows the part of the noise that a line would.
        """
        # A bin that happens to hold no error has at least the variance that it claims.
        variances = self.squares - np.minimum(self.gaps**2, self.gaps * self.slopes)
        variances = np.maximum(variances, _TINY)
        noise, shapes = np.sqrt(variances)[:, None] * self.noise, np.vander(self.slopes, 2)
        weighted = variances[:, None] * shapes
        taken_up = weighted @ np.linalg.pinv(shapes.T @ weighted) @ shapes.T @ noise
        # For each draw of the noise, the real gaps are as large as the measured total allows.
        fits = np.abs(_MULTIPLES[:, None, None] * self.gaps[:, None] + noise).sum(1) <= self.total
        left = np.outer(self.gaps, (_MULTIPLES[:, None] * fits).max(0))
        return np.abs(left + taken_up[:, _ANOTHER_DRAW]).sum(0)

    def _raised(self, total: float) -> NDArray:
        """What this true total has above the measured one is spread over all items."""
        more = (total - self.total) * self.weights
        gaps = self.gaps + np.copysign(more, self.gaps)
        return self._totals(gaps, self.squares + more * np.abs(self.slopes))

    def _totals(self, gaps: NDArray, squares: NDArray) -> NDArray:
        """Those that would be measured, with these true gaps and mean squared errors."""
        deviations = np.sqrt(np.maximum(squares - gaps**2, 0))
        return np.abs(gaps[:, None] + deviations[:, None] * self.noise).sum(axis=0)

    def _truth(self, shown: Callable[[float], float], low: float, high: float) -> float:
        """The true total, within these ends, at which `shown` rises to the measured one."""
        if shown(low) >= self.total:
            return low
        if shown(high) <= self.total:
            return high
        return brentq(lambda total: shown(total) - self.total, low, high, xtol=1e-5)


def _quantile(totals: NDArray, share: float) -> float:
    return float(np.sort(totals)[int(share * len(totals))])
