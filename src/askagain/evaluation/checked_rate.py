"""The hallucination rate by a person's labels, from a checked sample and all automatic labels.

This is PPI++ (Angelopoulos, Duchi and Zrnic, 2023). docs/statistics.md has the formulas.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.evaluation.intervals import wilson_at
from askagain.notes import Note

FEWEST_CHECKS = 10
# A sample may by luck hold none of the labeller's errors. The variance allows for this many more.
_UNSEEN_ERRORS = 0.5


@dataclass(frozen=True)
class CheckedRate:
    rate: float
    low: float
    high: float


def checked_columns(labels: pd.DataFrame, clustering: float) -> dict[str, float]:
    """The columns of the rate table that compare the automatic labels with the user's checks."""
    as_number = {"hallucinated": 1.0, "grounded": 0.0}
    automatic = labels.get("automatic_label", labels["label"]).map(as_number).astype(float)
    checks = labels["label"].map(as_number).astype(float).where(_is_checked(labels))
    predicted = automatic.fillna(0.5)
    if "probability" in labels:
        predicted = (1 - labels["probability"].astype(float)).fillna(predicted)
    found = checked_rate(predicted.to_numpy(), checks.to_numpy(), clustering)
    return {
        "automatic_rate": automatic[labels["counted"]].mean(),
        "n_checked": int(checks.count()),
        "agreement": (1 - (checks - automatic).abs()).mean() if found else np.nan,
        "checked_rate": found.rate if found else np.nan,
        "checked_ci_low": found.low if found else np.nan,
        "checked_ci_high": found.high if found else np.nan,
    }


def too_few_checks(labels: pd.DataFrame) -> Note | None:
    """For a user who gave corrections, and may think that the interval allows for them."""
    n_checked = int((_is_checked(labels) & (labels["label"] != "unknown")).sum())
    if "checked" not in labels or n_checked >= FEWEST_CHECKS:
        return None
    return Note(
        "too_few_checks",
        f"no checked rate: fill in at least the first {FEWEST_CHECKS} rows of labels_to_check.csv, "
        f"also where you agree ({n_checked} so far)",
    )


def _is_checked(labels: pd.DataFrame) -> pd.Series:
    return labels.get("checked", pd.Series(False, index=labels.index)).astype(bool)


def checked_rate(
    predicted: NDArray, checks: NDArray, clustering: float = 1.0
) -> CheckedRate | None:
    """None with fewer than `FEWEST_CHECKS`.

    `predicted` is the labeller's belief, from 0 to 1, that each item is hallucinated. `checks` is
    1 or 0 for a random sample of the items, and NaN for the rest. `clustering` is the factor
    by which a rate's variance grows because the items of one subject share their fate.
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
    size = 1 / (unexplained * (1 / n - 1 / total) + max(clustering, 1) / total)
    low, high = wilson_at(rate, size, n - 2)
    return CheckedRate(rate, float(low), float(high))
