"""Learn then Test (Angelopoulos et al.): a threshold whose FDR is within the target, probably.

Each candidate threshold is tested against "its FDR is above the target" with the exact binomial
test. The tests run from strict to lax by the fallback procedure (Wiens 2003): a few starting
points share the allowed error, a passed test hands its share on, and a failed one loses it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

_PERCENTS_KEPT = np.arange(1, 101)
# The strictest thresholds keep too few items to pass a test, so one start would not do.
STARTS = (5, 10, 20, 40)


@dataclass(frozen=True)
class Candidates:
    """Thresholds from high to low, with what each keeps of the calibration items."""

    thresholds: NDArray[np.float64]
    places: NDArray[np.intp]  # of the threshold that keeps 1%, 2% and so on
    n_kept: NDArray[np.float64]
    n_wrong: NDArray[np.float64]
    inflation: NDArray[np.float64]

    @classmethod
    def of(
        cls,
        scores: NDArray[np.float64],
        grounded: NDArray[np.bool_],
        groups: NDArray[np.intp],
        reference_scores: NDArray[np.float64],
    ) -> Self:
        """The candidates are percentiles of `reference_scores`, so no label chooses them.

        Items with the same number in `groups` may be hallucinated together.
        """
        thresholds, places = _percentiles(reference_scores)
        keeps = (scores[:, None] >= thresholds).astype(float)
        wrong = (~grounded).astype(float)
        inflation = _design_effect(keeps, wrong, scores, groups)
        return cls(thresholds, places, keeps.sum(axis=0), wrong @ keeps, inflation)

    def lowest_certified(
        self, fdr: float, confidence: float, starts: Sequence[int] = STARTS, times: float = 1
    ) -> int | None:
        """The place of the lowest threshold that passes, if there were `times` as many labels."""
        wrong, kept = self.n_wrong * times, self.n_kept * times
        # Taking the larger leaves the test exact for independent items, whatever was estimated.
        p_values = np.maximum(
            _binomial_tail(wrong, kept, fdr),
            _binomial_tail(wrong / self.inflation, kept / self.inflation, fdr),
        )
        shares = np.bincount(self.places[np.array(starts) - 1], minlength=len(kept)) / len(starts)
        tests = np.column_stack([shares, p_values, (1 - fdr) ** kept]).tolist()
        lowest, level = None, 0.0
        for place, (share, p_value, least_p_value) in enumerate(tests):
            level += share * (1 - confidence)
            if level > 0 and p_value <= level:
                lowest = place
            # A test that no labels could pass is not made, and so costs nothing (Tarone 1990).
            elif least_p_value <= level:
                level = 0.0
        return lowest


def certified_threshold(
    scores: NDArray[np.float64],
    grounded: NDArray[np.bool_],
    groups: NDArray[np.intp],
    *,
    reference_scores: NDArray[np.float64],
    fdr: float,
    confidence: float,
) -> float | None:
    """The lowest threshold shown to be within `fdr` on these calibration items, if any."""
    candidates = Candidates.of(scores, grounded, groups, reference_scores)
    place = candidates.lowest_certified(fdr, confidence)
    return None if place is None else float(candidates.thresholds[place])


def clean_items_needed(fdr: float, confidence: float, share_kept: float = 1.0) -> int:
    """How many calibration items, none hallucinated, must reach a threshold for it to pass."""
    started = sum(start <= 100 * share_kept for start in STARTS) / len(STARTS)
    return math.ceil(math.log(started * (1 - confidence)) / math.log1p(-fdr))


def _percentiles(reference: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    reference = reference[~np.isnan(reference)]
    if not len(reference):
        reference = np.arange(101) / 100
    percentiles = np.percentile(reference, 100 - _PERCENTS_KEPT, method="nearest")
    thresholds, places = np.unique(percentiles, return_inverse=True)
    return thresholds[::-1], len(thresholds) - 1 - places


def _design_effect(
    keeps: NDArray[np.float64],
    wrong: NDArray[np.float64],
    scores: NDArray[np.float64],
    groups: NDArray[np.intp],
) -> NDArray[np.float64]:
    """Kish's variance inflation for each threshold (a column of `keeps`)."""
    n_kept = np.maximum(keeps.sum(axis=0), 1)
    residuals = (wrong[:, None] - wrong @ keeps / n_kept) * keeps
    among_kept = _correlation(residuals, keeps, groups)
    # A strict threshold keeps too few errors to show whether they come together. All items
    # can show it, once the part that the score explains is taken out.
    scored = ~np.isnan(scores)
    unexplained = np.zeros(len(scores))
    unexplained[scored] = _unexplained(wrong[scored], scores[scored])
    overall = _correlation(unexplained[:, None], scored[:, None].astype(float), groups)
    # With no error in sight, nothing shows that errors come singly.
    correlation = np.clip(np.fmax(among_kept, np.nan_to_num(overall, nan=1)), 0, 1)
    return 1 + correlation * _pair_sums(keeps, groups) / n_kept


def _unexplained(wrong: NDArray[np.float64], scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each item's error less the mean error in its tenth of the scores."""
    ranks = np.searchsorted(np.sort(scores), scores)
    tenth = np.unique(10 * ranks // max(len(scores), 1), return_inverse=True)[1]
    return wrong - (np.bincount(tenth, wrong) / np.bincount(tenth))[tenth]


def _correlation(
    residuals: NDArray[np.float64], present: NDArray[np.float64], groups: NDArray[np.intp]
) -> NDArray[np.float64]:
    """By column, the correlation between two items of one group; NaN where nothing shows it."""
    with np.errstate(invalid="ignore", divide="ignore"):
        variance = (residuals**2).sum(axis=0) / present.sum(axis=0)
        return _pair_sums(residuals, groups) / _pair_sums(present, groups) / variance


def _pair_sums(values: NDArray[np.float64], groups: NDArray[np.intp]) -> NDArray[np.float64]:
    """By column, the sum of products over ordered pairs of items in one group."""
    order = np.argsort(groups)
    first_of_group = np.unique(groups[order], return_index=True)[1]
    totals = np.add.reduceat(values[order], first_of_group)
    return (totals**2 - np.add.reduceat(values[order] ** 2, first_of_group)).sum(axis=0)


def _binomial_tail(
    wrong: NDArray[np.float64], kept: NDArray[np.float64], fdr: float
) -> NDArray[np.float64]:
    """P(at most `wrong` of `kept`) at the rate `fdr`, for fractional counts too."""
    right = kept - wrong
    return np.where(right > 0, betainc(np.where(right > 0, right, 1), wrong + 1, 1 - fdr), 1.0)
