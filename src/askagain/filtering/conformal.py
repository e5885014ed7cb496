"""Conformal selection (Jin and Candès 2023): keep items with a bound on the expected FDR."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def select(
    scores: ArrayLike,
    *,
    calibration_scores: ArrayLike,
    calibration_grounded: ArrayLike,
    fdr: float,
    seed: int = 0,
) -> NDArray[np.bool_]:
    """Which items to keep, so that the expected share hallucinated among them is at most `fdr`.

    Each item gets p = (1 + hallucinated calibration items that score at least as high) /
    (1 + all calibration items), with ties broken by `seed`; Benjamini–Hochberg does the rest.
    The calibration items must be like the scored ones, and the detector not fitted on them.
    An item whose score is NaN is never kept.
    """
    batch = _numbers(scores, "scores")
    calibration = _numbers(calibration_scores, "calibration_scores")
    grounded = _truth_values(calibration_grounded)
    if len(calibration) != len(grounded):
        raise ValueError(
            f"calibration_scores has {len(calibration)} values but calibration_grounded has "
            f"{len(grounded)}: give one label for each score."
        )
    if isinstance(fdr, bool) or not isinstance(fdr, Real) or not 0 <= fdr <= 1:
        raise ValueError(f"fdr must be a share from 0 to 1, such as 0.1, not {fdr!r}.")
    if not len(calibration):
        return np.zeros(len(batch), dtype=bool)
    return _benjamini_hochberg(_p_values(batch, calibration, grounded, seed), float(fdr))


def _p_values(batch: Floats, calibration: Floats, grounded: NDArray[np.bool_], seed: int) -> Floats:
    # An unscored calibration item outranks nothing, just as an unscored item is never kept.
    rivals = calibration[~grounded & ~np.isnan(calibration)]
    pooled = np.concatenate([batch, rivals])
    # One random order for both sets keeps them exchangeable, which the guarantee needs.
    tie_breaks = np.random.default_rng(seed).permutation(len(pooled))
    best_first = np.lexsort((tie_breaks, -pooled))
    rivals_ahead = np.empty(len(pooled))
    rivals_ahead[best_first] = np.cumsum(best_first >= len(batch))
    p_values = (1 + rivals_ahead[: len(batch)]) / (1 + len(calibration))
    return np.where(np.isnan(batch), np.inf, p_values)


def _benjamini_hochberg(p_values: Floats, fdr: float) -> NDArray[np.bool_]:
    ascending = np.sort(p_values)
    limits = fdr * np.arange(1, len(p_values) + 1) / len(p_values)
    # Both sides are ratios of small integers, so equality is common and must survive rounding.
    passing = ascending[ascending <= limits * (1 + 1e-12)]
    return p_values <= passing.max(initial=0)


def _numbers(values: ArrayLike, name: str) -> Floats:
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers, with NaN for a missing score.") from error
    if numbers.ndim != 1:
        raise ValueError(f"{name} must be a flat list or array, with one score for each item.")
    return numbers


def _truth_values(values: ArrayLike) -> NDArray[np.bool_]:
    labels = np.asarray(values)
    # A cast alone would read "hallucinated" and NaN as true.
    are_truths = (isinstance(one, Real | np.bool_) and one in (0, 1) for one in labels.flat)
    if labels.ndim == 1 and (labels.dtype == bool or all(are_truths)):
        return labels.astype(bool)
    raise ValueError(
        "calibration_grounded must be a flat list of True and False, such as "
        '`label == "grounded"`. Leave out the items whose label is unknown.'
    )
