"""The bootstrap. A resample is a column of weights, so that all of them are computed at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

RESAMPLES = 1000
FEW_RESAMPLES = 250  # enough for a variance, where each costs much
ENOUGH_SUBJECTS = 10
_BATCH = 100  # resamples drawn at a time
# One unit says nothing of how units differ. At this freedom an interval spans all that can be.
_LEAST_FREEDOM = 0.1

Measures = Callable[[NDArray, NDArray], Sequence[NDArray]]


@dataclass(frozen=True)
class Estimate:
    """A share, an AUC or their like, with what its intervals need."""

    value: float
    draws: NDArray  # its value in each resample; NaN where it does not exist
    n_items: int  # the items that it rests on; for an AUC, those of the rarer class
    n_units: int  # the same, counted in the units that were resampled
    freedom: float  # degrees of freedom of the variance of the draws


class Bootstrap:
    """Resamples of whole subjects, or of items where no other subjects could have been drawn.

    Items are named by their row number in `items`. Two rows with one item_id (the same item
    under two models) are always drawn together.
    """

    def __init__(self, items: pd.DataFrame, seed: int, whole_population: bool = False) -> None:
        subjects = clusters(items)
        by_subject = not whole_population and len(set(subjects)) < items["item_id"].nunique()
        self.resampled = "subjects" if by_subject else "items"
        self.unit = subjects if by_subject else _codes(items["item_id"])
        rng, size = np.random.default_rng(seed), len(set(self.unit))
        # Single precision halves the memory, and holds counts up to 16 million exactly.
        self._weights = np.empty((size, RESAMPLES), np.float32)
        for start in range(0, RESAMPLES if size else 0, _BATCH):
            cells = rng.integers(size, size=(size, _BATCH)) * _BATCH + np.arange(_BATCH)
            drawn = np.bincount(cells.ravel(), minlength=size * _BATCH)
            self._weights[:, start : start + _BATCH] = drawn.reshape(size, _BATCH)

    def counts(
        self, rows: NDArray, bins: NDArray, n_bins: int, resamples: int = RESAMPLES
    ) -> NDArray:
        """How many of `rows` fall in each bin: bins × resamples."""
        each, shape = np.ones(len(rows), np.float32), (n_bins, len(self._weights))
        return csr_array((each, (bins, self.unit[rows])), shape) @ self._weights[:, :resamples]

    def n_units(self, rows: NDArray) -> int:
        return len(np.unique(self.unit[rows]))

    def freedom(self, rows: NDArray, weights: NDArray | None = None) -> float:
        """Kish's effective number of units, less one: a few large subjects count as few."""
        return max(_effective_number(self.unit[rows], weights) - 1, _LEAST_FREEDOM)

    def share(self, rows: NDArray, hit: NDArray) -> Estimate:
        """The share of `rows` (not empty) for which `hit`, one flag or part for each, holds."""
        sums = [np.bincount(self.unit[rows], each, len(self._weights)) for each in (hit, None)]
        draws = ratio(*np.array(sums, np.float32) @ self._weights).astype(float)
        return Estimate(float(hit.mean()), draws, len(rows), self.n_units(rows), self.freedom(rows))

    def auc(self, score: NDArray, grounded: NDArray) -> Estimate | None:
        """The AUC over the items whose score is not NaN; None unless they hold both classes."""
        found = self.of_ranking(_area, score, grounded)
        return found[0] if found else None

    def of_ranking(
        self, measures: Measures, score: NDArray, grounded: NDArray, resamples: int = RESAMPLES
    ) -> list[Estimate]:
        """The same for any `measures` of the counts of each class by rising score (axis 0)."""
        scored = ~np.isnan(score)
        good, bad = np.flatnonzero(scored & grounded), np.flatnonzero(scored & ~grounded)
        if not len(good) or not len(bad):
            return []
        good_bin, bad_bin, n_bins = _merged_ranks(score[good], score[bad])
        values = measures(np.bincount(good_bin, None, n_bins), np.bincount(bad_bin, None, n_bins))
        classes = (good, good_bin), (bad, bad_bin)
        draws = measures(*(self.counts(*each, n_bins, resamples) for each in classes))
        n_items, n_units = min(len(good), len(bad)), min(self.n_units(good), self.n_units(bad))
        freedom = self.freedom(np.flatnonzero(scored))
        return [
            Estimate(float(value), drawn, n_items, n_units, freedom)
            for value, drawn in zip(values, draws, strict=True)
        ]


def clusters(items: pd.DataFrame) -> NDArray:
    """Each item's subject as a number. Subjects that share a context are one."""
    subjects, size = _codes(items["subject"]), len(items)
    if "context" not in items or not (given := items["context"].fillna("").ne("")).any():
        return subjects
    contexts = np.where(given, size + _codes(items["context"]), subjects)
    if not subjects.any():  # one request, such as "Summarise this", for all documents
        return _codes(contexts)
    links = csr_array((np.ones(size), (subjects, contexts)), (2 * size, 2 * size))
    joined = _codes(connected_components(links, directed=False)[1][subjects])
    # A few documents, such as one manual, are what the study is about, and no sample of others.
    return joined if _effective_number(joined) >= ENOUGH_SUBJECTS else subjects


def _codes(names: pd.Series | NDArray) -> NDArray:
    return pd.factorize(names, sort=True, use_na_sentinel=False)[0]


def _effective_number(units: NDArray, weights: NDArray | None = None) -> float:
    sizes = np.bincount(units, weights)
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def ratio(top: NDArray, bottom: NDArray) -> NDArray:
    """top ÷ bottom; NaN, without a warning, for 0 ÷ 0."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return top / bottom


def spread(draws: NDArray) -> NDArray:
    """The variance along the last axis, over the resamples in which the statistic exists."""
    count = np.maximum((~np.isnan(draws)).sum(axis=-1), 1)
    mean = np.nansum(draws, axis=-1) / count
    return np.nansum((draws - mean[..., None]) ** 2, axis=-1) / count


def _merged_ranks(good: NDArray, bad: NDArray) -> tuple[NDArray, NDArray, int]:
    """Ranks in which a run of scores of one class is one bin, which changes no measure."""
    levels, rank = np.unique(np.concatenate([good, bad]), return_inverse=True)
    has_good = np.bincount(rank[: len(good)], minlength=len(levels)) > 0
    has_bad = np.bincount(rank[len(good) :], minlength=len(levels)) > 0
    continues = (has_good[1:] & has_good[:-1] & ~has_bad[1:] & ~has_bad[:-1]) | (
        ~has_good[1:] & ~has_good[:-1]
    )
    merged = np.concatenate([[0], np.cumsum(~continues)])
    return merged[rank[: len(good)]], merged[rank[len(good) :]], int(merged[-1]) + 1


def _area(good: NDArray, bad: NDArray) -> list[NDArray]:
    """A tie counts half."""
    beaten = np.cumsum(bad, axis=0) - bad / 2
    pairs = good.sum(axis=0, dtype=float) * bad.sum(axis=0, dtype=float)
    return [ratio((good * beaten).sum(axis=0, dtype=float), pairs)]
