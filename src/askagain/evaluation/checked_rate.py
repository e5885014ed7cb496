"""The hallucination rate by a person's labels, from a checked sample and all automatic labels.

This is PPI++ (Angelopoulos, Duchi and Zrnic, 2023). docs/statistics.md has the formulas.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from askagain.evaluation.intervals import TAIL

FEWEST_CHECKS = 10
# A sample may by luck hold none of the labeller's errors. The variance allows for this many more.
_UNSEEN_ERRORS = 0.5


@dataclass(frozen=True)
class CheckedRate:
    rate: float
    low: float
    high: float


def checked_rate(
    predicted: NDArray, checks: NDArray, subject_variance: float = 0.0
) -> CheckedRate | None:
    """None with fewer than `FEWEST_CHECKS`.

    `predicted` is the labeller's belief, from 0 to 1, that each item is hallucinated. `checks` is
    1 or 0 for a random sample of the items, and NaN for the rest. `subject_variance` is the
    variance of a rate over all the items, where items of one subject share their fate.
    """
    sampled = ~np.isnan(checks)
    truth, guess = checks[sampled], predicted[sampled]
    n, total = len(truth), len(checks)
    if n < FEWEST_CHECKS:
        return None
    # The weight that makes the variance least: 0 for a useless labeller, 1 for a good one.
    scatter = float(np.var(guess))
    covariance = float(np.mean((guess - guess.mean()) * (truth - truth.mean())))
    weight = float(np.clip(covariance / scatter, 0, 1)) if scatter > 1e-12 else 0.0
    errors = truth - weight * guess
    rate = float(np.clip(weight * predicted.mean() + errors.mean(), 0, 1))

    # The share of the labels' variance that the labeller leaves unexplained.
    unexplained = (n * np.var(errors) + _UNSEEN_ERRORS) / (n * np.var(truth) + _UNSEEN_ERRORS)
    unexplained = min(unexplained * (n - 1) / (n - 2), 1.0)
    chance = max(1 / total, subject_variance / max(rate * (1 - rate), 1 / total))
    size = 1 / (unexplained * (1 / n - 1 / total) + chance)
    k = stdtrit(n - 2, 1 - TAIL) ** 2 / size
    centre, reach = (rate + k / 2) / (1 + k), np.sqrt(k * rate * (1 - rate) + k * k / 4) / (1 + k)
    return CheckedRate(rate, max(float(centre - reach), 0.0), min(float(centre + reach), 1.0))
