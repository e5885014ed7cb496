"""What declining the lowest-scoring items gains: the risk-coverage area and the rejection ratio."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from askagain.evaluation.intervals import Measured, auc_interval
from askagain.evaluation.resampling import FEW_RESAMPLES, Bootstrap, ratio


def rejection_measures(
    score: NDArray, grounded: NDArray, bootstrap: Bootstrap
) -> tuple[Measured, Measured]:
    """The AURC and the PRR, over the items whose score is not NaN. Null without both classes."""
    if not (found := bootstrap.of_ranking(_measures, score, grounded, FEW_RESAMPLES)):
        return Measured(), Measured()
    scored = np.flatnonzero(~np.isnan(score))
    # The rarer class is allowed for by the exceptions below.
    n_items, n_units = len(scored), bootstrap.n_units(scored)
    area, gain, worst = (replace(each, n_items=n_items, n_units=n_units) for each in found)
    # The ratio runs from that of the worst order, which may be far below -1, to 1.
    floor, span = worst.value, 1 - worst.value
    value = float(np.clip((gain.value - floor) / span, 0, 1))
    ends = auc_interval(replace(gain, value=value, draws=gain.draws / span))
    areas, gains, _ = _with_exceptions(score[scored], grounded[scored])
    return (
        _spanning(area.value, *auc_interval(area), *areas),
        _spanning(gain.value, *(floor + span * end for end in ends), *gains),
    )


def _spanning(*values: float) -> Measured:
    return Measured(values[0], float(min(values)), float(max(values)))


def _with_exceptions(score: NDArray, grounded: NDArray) -> list[NDArray]:
    """The measures with two more items, right or wrong, that rank first or last.

    A confident error weighs most, and if the sample happens to hold none, no resample does.
    """
    levels, rank = np.unique(score, return_inverse=True)
    counts = np.zeros((2, len(levels) + 2, 4), int)
    np.add.at(counts, (grounded.astype(int), rank + 1), 1)
    counts[[0, 0, 1, 1], [0, -1, 0, -1], range(4)] = 2
    return _measures(counts[1], counts[0])


def _measures(good: NDArray, bad: NDArray) -> list[NDArray]:
    """The area, its ratio, and the ratio of the worst order."""
    n_good, n_bad = good.sum(axis=0), bad.sum(axis=0)
    none, chance = np.zeros_like(n_good), ratio(n_bad.astype(float), n_good + n_bad)
    area = _mean_risk(good[::-1], bad[::-1])
    best = _mean_risk(np.array([n_good, none]), np.array([none, n_bad]))
    worst = _mean_risk(np.array([none, n_good]), np.array([n_bad, none]))
    room = np.where(n_good * n_bad > 0, chance - best, np.nan)
    return [area, (chance - area) / room, (chance - worst) / room]


def _mean_risk(good: NDArray, bad: NDArray) -> NDArray:
    """The mean, over k, of the share of wrong items among the first k. Ties come in random order.

    Within a bin the wrong items grow in a straight line, so its sum is one of harmonic numbers.
    """
    size = good + bad
    kept, wrong = size.cumsum(axis=0), bad.cumsum(axis=0)
    harmonic = np.append(0, np.cumsum(1 / np.arange(1, int(kept[-1].max()) + 1)))
    steps = np.diff(harmonic[kept.astype(np.intp)], axis=0, prepend=0)
    excess = wrong - kept * bad.astype(float) / np.maximum(size, 1)
    return ratio(wrong[-1] + (excess * steps).sum(axis=0), kept[-1])
