import numpy as np
import pytest

from askagain.filtering.confidence import Candidates, clean_items_needed


def threshold(scores, grounded, groups=None):
    groups = np.arange(len(scores)) if groups is None else groups
    candidates = Candidates.of(np.asarray(scores, dtype=float), np.asarray(grounded), groups)
    return candidates.target(fdr=0.1, confidence=0.9).threshold


def simulate(floor, slope, *, together=0.0, levels=100, tell_subjects=True, runs=250):
    """How often the true FDR is above 0.1, and the mean share kept.

    An item is hallucinated with probability floor + slope × (1 − score). In a share `together`
    of the subjects, all five items have the same score and the same label.
    """
    rng = np.random.default_rng(0)
    values = (np.arange(levels) + 0.5) / levels
    subjects = np.repeat(np.arange(150), 5)
    exceeded, kept = 0, 0
    for _ in range(runs):
        source = np.where((rng.random(150) < together)[subjects], subjects * 5, np.arange(750))
        scores, luck = rng.choice(values, 750)[source], rng.random(750)[source]
        grounded = luck > floor + slope * (1 - scores)
        found = threshold(scores, grounded, subjects if tell_subjects else None)
        if found is not None:
            exceeded += floor + slope * (1 - values[values >= found].mean()) > 0.1
            kept += (values >= found).mean()
    return exceeded / runs, kept / runs


@pytest.mark.parametrize(
    "scene",
    [
        {"floor": 0.102, "slope": 0},
        {"floor": 0.102, "slope": 0, "levels": 1},
        {"floor": 0.07, "slope": 0.2, "levels": 3},
        {"floor": 0.102, "slope": 0, "together": 0.5},
        {"floor": 0, "slope": 0.5, "together": 1},
    ],
)
def test_the_true_fdr_exceeds_the_target_in_at_most_a_tenth_of_calibrations(scene):
    assert simulate(**scene)[0] <= 0.1


def test_informative_scores_are_kept_within_the_bound():
    exceeded, kept = simulate(0, 0.3)
    assert exceeded <= 0.1
    assert kept > 0.4  # knowing the truth, one would keep two thirds


def test_ignoring_subjects_would_break_the_bound():
    assert simulate(0.102, 0, together=1, tell_subjects=False)[0] > 0.2


def test_the_stated_number_of_clean_items_is_just_enough():
    needed = clean_items_needed(0.1, 0.9)
    assert threshold([0.61] * needed, [True] * needed) == 0.61
    assert threshold([0.61] * (needed - 1), [True] * (needed - 1)) is None


def test_nothing_passes_without_scores():
    assert threshold([], np.array([], dtype=bool)) is None
    assert threshold([np.nan] * 100, [True] * 100) is None
