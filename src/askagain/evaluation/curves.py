"""ROC and FDR curves with pointwise 95% bands. An item is kept if its score ≥ the threshold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.evaluation.comparisons import Aucs
from askagain.evaluation.detectors import Detector
from askagain.evaluation.intervals import wilson
from askagain.evaluation.resampling import FEW_RESAMPLES, Bootstrap, ratio, spread

ROUND_THRESHOLDS = np.arange(1, 11) / 10
_COLUMNS = dict.fromkeys(("detector", "kind", "curve"), "str") | dict.fromkeys(
    ("threshold", "x", "y", "y_low", "y_high"), "float"
)


def curve_table(aucs: Aucs, detectors: Sequence[Detector]) -> pd.DataFrame:
    """Both curves of every detector that has an AUC, each by falling threshold."""
    parts = [pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)]
    for detector in detectors:
        if aucs.of(detector.name):
            sweep = _Sweep(aucs.scores[detector.name], aucs.grounded, aucs.bootstrap)
            for curve, points in (("roc", sweep.roc()), ("fdr", sweep.fdr())):
                names = {"detector": detector.name, "kind": detector.kind, "curve": curve}
                parts.append(pd.DataFrame(names | points))
    return pd.concat(parts, ignore_index=True)


class _Sweep:
    """How many items of each class are kept as the threshold falls through the observed scores."""

    def __init__(self, score: NDArray, grounded: NDArray, bootstrap: Bootstrap) -> None:
        rows = np.flatnonzero(~np.isnan(score))
        negated, step = np.unique(-score[rows], return_inverse=True)
        self.thresholds, is_good = -negated, grounded[rows]
        self.good, self.good_draws = self._kept(bootstrap, rows[is_good], step[is_good])
        self.bad, self.bad_draws = self._kept(bootstrap, rows[~is_good], step[~is_good])
        self.freedom = bootstrap.freedom(rows)
        self.rarer_units = min(bootstrap.n_units(rows[is_good]), bootstrap.n_units(rows[~is_good]))
        first_step = pd.Series(step).groupby(bootstrap.unit[rows]).min()
        self.kept_units = np.bincount(first_step, minlength=len(negated)).cumsum()

    def _kept(self, bootstrap: Bootstrap, rows: NDArray, step: NDArray) -> tuple[NDArray, NDArray]:
        size = len(self.thresholds)
        draws = bootstrap.counts(rows, step, size, FEW_RESAMPLES)
        return np.bincount(step, minlength=size).cumsum(), draws.cumsum(axis=0)

    def roc(self) -> dict[str, NDArray]:
        """The band is vertical: for the true positive rate at a fixed false positive rate."""
        x, y = _rates(self.bad), _rates(self.good)
        resampled = zip(_rates(self.bad_draws).T, _rates(self.good_draws).T, strict=True)
        draws = [np.interp(x, fpr, tpr) for fpr, tpr in resampled if not np.isnan(fpr[0] + tpr[0])]
        # Where the curve rises straight up, the whole rise shares the band of its top.
        top = np.interp(x, x, y)
        variance, rarer = spread(np.array(draws).T), min(self.good[-1], self.bad[-1])
        low, high = wilson(top, variance, rarer, self.rarer_units, self.freedom)
        low[-1] = 1
        points = {"x": x, "y": y, "y_low": np.minimum(low, y), "y_high": high}
        return {"threshold": np.concatenate([[np.inf], self.thresholds])} | points

    def fdr(self) -> dict[str, NDArray]:
        """The band is for the FDR at a fixed threshold. One that keeps nothing has no point."""
        kept = self.good + self.bad
        fdr = self.bad / kept
        draws = ratio(self.bad_draws, self.good_draws + self.bad_draws)
        variance = np.maximum(spread(draws), fdr * (1 - fdr) / kept)
        low, high = wilson(fdr, variance, kept, self.kept_units, self.freedom)
        reached = ROUND_THRESHOLDS[self.thresholds[0] >= ROUND_THRESHOLDS]
        thresholds = np.union1d(self.thresholds, reached)[::-1]
        step = np.searchsorted(-self.thresholds, -thresholds, "right") - 1
        points = {"x": kept / kept[-1], "y": fdr, "y_low": low, "y_high": high}
        return {"threshold": thresholds} | {name: values[step] for name, values in points.items()}


def _rates(kept: NDArray) -> NDArray:
    """Running counts as shares of their total, after a first point at which nothing is kept."""
    return ratio(np.concatenate([np.zeros_like(kept[:1]), kept]), kept[-1])
