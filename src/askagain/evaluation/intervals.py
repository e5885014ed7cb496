"""95% intervals for one figure from 0 to 1. docs/statistics.md has the formulas."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq
from scipy.special import betainc, ndtri, stdtrit

from askagain.evaluation.resampling import Bootstrap, Estimate, spread

TAIL = 0.025
Z = float(-ndtri(TAIL))
_UNSEEN = 0.1  # of an item


class Measured(NamedTuple):
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def auc_interval(auc: Estimate) -> tuple[float, float]:
    """Also for any other figure that is no plain share of the items."""
    low, high = wilson(auc.value, spread(auc.draws), auc.n_items, auc.n_units, auc.freedom)
    return float(low), float(high)


def share_interval(share: Estimate) -> tuple[float, float]:
    """Wilson's, at the number of independent items that these are worth."""
    p, pad = share.value, _UNSEEN / share.n_items
    measured = share.n_items * (spread(share.draws) + pad / share.n_units) / (p * (1 - p) + pad)
    size = share.n_items / design_effect(float(measured), share.n_items, share.freedom)
    low, high = wilson_at(p, size, np.inf)
    # After one or two hits, Wilson's near end alone would miss up to 16% of the time.
    return min(float(low), _mid_p_bound(p, size)), max(float(high), 1 - _mid_p_bound(1 - p, size))


def design_effect(measured: float, n_items: int, freedom: float) -> float:
    """How many items count as one, given the `measured` ratio of variances and its own error."""
    if freedom + 1 >= n_items:  # each is its own unit
        return 1.0
    # Subjects that happen to look alike must not make items seem better than independent.
    measured = max(measured, 1)
    doubt = (1 + 1 / freedom) * float(stdtrit(freedom, 1 - TAIL) / Z) ** 2
    # Doubt ends where all of a subject's items are copies.
    return min(measured * doubt, max(measured, n_items / freedom))


def _mid_p_bound(p: float, size: float) -> float:
    """A binomial share's one-sided 95% lower bound. The count seen has half of its chance."""
    hits, misses = p * size, (1 - p) * size

    def tail(share: float) -> float:
        more = betainc(hits + 1, misses, share) if misses else 0
        return (betainc(hits, misses + 1, share) + more) / 2 - 2 * TAIL

    return brentq(tail, 0, 1) if p else 0.0


def measured_share(bootstrap: Bootstrap, among: NDArray, hit: NDArray) -> Measured:
    """Both are a flag for each of the bootstrap's items."""
    if not among.any():
        return Measured()
    share = bootstrap.share(np.flatnonzero(among), hit[among])
    return Measured(share.value, *share_interval(share))


def wilson(
    value: ArrayLike, variance: ArrayLike, n_items: ArrayLike, n_units: ArrayLike, freedom: float
) -> tuple[NDArray, NDArray]:
    """Wilson's score interval, at the sample size that the bootstrap variance implies.

    At 0 and 1 every resample agrees and a percentile interval is a point. The tenth of an item
    added to both sides of the ratio makes the size fall back there on the number of units.
    """
    p, units = np.asarray(value, float), np.asarray(n_units, float)
    pad = _UNSEEN / np.asarray(n_items, float)
    size = (p * (1 - p) + pad) / (np.asarray(variance, float) * (1 + 1 / freedom) + pad / units)
    return wilson_at(p, size, freedom)


def wilson_at(p: NDArray | float, size: NDArray | float, freedom: float) -> tuple[NDArray, NDArray]:
    k = stdtrit(freedom, 1 - TAIL) ** 2 / size
    centre, reach = (p + k / 2) / (1 + k), np.sqrt(k * p * (1 - p) + k * k / 4) / (1 + k)
    return np.clip(centre - reach, 0, p), np.clip(centre + reach, p, 1)


def with_unseen(loss: float, n_drawn: float) -> float:
    """A mean loss, if as many sure items are wrong as could be without one being drawn."""
    return loss + (1 - loss) * Z**2 / (n_drawn + Z**2)


def delong_interval(score: NDArray, grounded: NDArray) -> tuple[float, float]:
    """DeLong's interval, which takes items as independent; NaN with under two of a class."""
    good, bad = score[grounded], score[~grounded]
    if min(len(good), len(bad)) < 2:
        return np.nan, np.nan
    beats, beaten_by = _placements(good, bad), 1 - _placements(bad, good)
    reach = Z * np.sqrt(beats.var(ddof=1) / len(good) + beaten_by.var(ddof=1) / len(bad))
    return max(float(beats.mean() - reach), 0.0), min(float(beats.mean() + reach), 1.0)


def _placements(scores: NDArray, others: NDArray) -> NDArray:
    """The share of `others` below each score, with ties as halves."""
    ordered = np.sort(others)
    twice = ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")
    return twice / (2 * len(others))
