import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr
from scipy.stats import binom, binomtest
from sklearn.metrics import roc_auc_score

from askagain.evaluation.intervals import auc_interval, delong_interval, share_interval
from askagain.evaluation.resampling import Bootstrap

scored_items = st.lists(
    st.tuples(st.integers(0, 8), st.booleans(), st.integers(0, 14)), min_size=2, max_size=60
).filter(lambda rows: len({grounded for _, grounded, _ in rows}) == 2)


def bootstrap_of(subjects, seed=0):
    return Bootstrap(pd.DataFrame({"item_id": range(len(subjects)), "subject": subjects}), seed)


@given(scored_items)
def test_the_auc_and_its_resamples_equal_scikit_learns(rows):
    score, grounded, subjects = map(np.array, zip(*rows, strict=True))
    bootstrap = bootstrap_of(subjects)
    auc = bootstrap.auc(score / 8, grounded)
    assert auc.value == pytest.approx(roc_auc_score(grounded, score))
    every = np.arange(len(rows))
    first = np.flatnonzero(~np.isnan(auc.draws))[0]
    weights = bootstrap.counts(every, every, len(rows))[:, first].astype(int)
    resampled = roc_auc_score(grounded.repeat(weights), score.repeat(weights))
    assert auc.draws[first] == pytest.approx(resampled)
    low, high = auc_interval(auc)
    assert 0 <= low <= auc.value <= high <= 1
    assert low < high


@pytest.mark.parametrize(
    ("n_subjects", "per_subject", "unit"),
    [(10, 5, "subjects"), (5, 200, "subjects"), (1, 20, "subjects"), (50, 1, "items")],
)
def test_subjects_are_resampled_however_few_they_are(n_subjects, per_subject, unit):
    assert bootstrap_of(np.arange(n_subjects).repeat(per_subject)).resampled == unit


def test_intervals_hold_under_clustering_that_defeats_resampling_items():
    subjects, truth = np.arange(40).repeat(10), ndtr(1 / np.sqrt(2))
    held = []
    for seed in range(500):
        rng = np.random.default_rng(seed)
        own, common = rng.normal(size=(2, 400)), rng.normal(size=(2, 40))[:, subjects]
        chance, noise = np.sqrt(0.2) * own + np.sqrt(0.8) * common
        grounded, bootstrap = chance > 0, bootstrap_of(subjects, seed)
        auc = auc_interval(bootstrap.auc(noise + grounded, grounded))
        rate = share_interval(bootstrap.share(np.arange(400), ~grounded))
        naive = delong_interval(noise + grounded, grounded)
        held.append([a <= t <= b for t, (a, b) in ((truth, auc), (0.5, rate), (truth, naive))])
    for_auc, for_rate, if_independent = np.mean(held, axis=0)
    assert if_independent < 0.85
    assert 0.92 <= for_auc <= 0.98
    assert 0.92 <= for_rate <= 0.98


@pytest.mark.parametrize("sizes", [[200] * 5, [50] * 2, [30] * 3, [10, 20, 40, 80, 160]], ids=str)
def test_intervals_hold_with_few_subjects(sizes):
    subjects, truth = np.arange(len(sizes)).repeat(sizes), ndtr(1 / np.sqrt(2))
    rng, rows, held = np.random.default_rng(0), np.arange(len(subjects)), []
    bootstrap = bootstrap_of(subjects)
    for _ in range(300):
        own, common = rng.normal(size=(3, len(rows))), rng.normal(size=(3, len(sizes)))
        chance, if_good, if_bad = np.sqrt(0.9) * own + np.sqrt(0.1) * common[:, subjects]
        grounded = chance > 0
        auc = auc_interval(bootstrap.auc(np.where(grounded, if_good + 1, if_bad), grounded))
        rate = share_interval(bootstrap.share(rows, ~grounded))
        held.append([auc[0] <= truth <= auc[1], rate[0] <= 0.5 <= rate[1]])
    assert np.mean(held, axis=0).min() >= 0.92


def test_a_perfect_auc_is_less_sure_on_fewer_items():
    lows = []
    for size in (6, 40, 400):
        grounded = np.arange(size) % 2 == 0
        lows.append(auc_interval(bootstrap_of(range(size)).auc(grounded * 1.0, grounded))[0])
    assert lows[0] < 0.5 < lows[1] < 0.9 < lows[2] < 1


@pytest.mark.parametrize("hits", [0, 10, 100, 200])
def test_the_rate_of_independent_items_has_wilsons_interval(hits):
    rows = np.arange(200)
    expected = binomtest(hits, 200).proportion_ci(method="wilson")
    found = share_interval(bootstrap_of(rows).share(rows, rows < hits))
    assert found == pytest.approx(tuple(expected))


@pytest.mark.parametrize("n", [40, 200])
def test_a_share_near_an_end_is_covered_too(n):
    rows, truths = np.arange(n), np.linspace(0.0002, 0.9998, 2000)
    bootstrap, hits = bootstrap_of(rows), np.arange(n + 1)[:, None]
    ends = np.array([share_interval(bootstrap.share(rows, rows < each)) for each in hits])
    held = (ends[:, :1] <= truths) & (truths <= ends[:, 1:])
    coverage = (binom.pmf(hits, n, truths) * held).sum(axis=0)
    assert coverage.min() > 0.91 and coverage.mean() == pytest.approx(0.952, abs=0.003)


@pytest.mark.parametrize(
    ("subjects", "contexts", "units"),
    [
        (range(60), np.arange(60) // 5, np.arange(60) // 5),
        (np.arange(60) // 3, range(60), np.arange(60) // 3),
        (np.arange(60) // 2, np.arange(60) // 3, np.arange(60) // 6),
        ([0] * 60, np.arange(60) // 2, np.arange(60) // 2),
        (range(60), [0] * 60, range(60)),
        (range(60), [None, ""] * 29 + [0, 0], [*range(59), 58]),
    ],
    ids=["passages", "questions", "both", "one request", "one manual", "mostly none"],
)
def test_subjects_that_share_a_context_are_drawn_together(subjects, contexts, units):
    items = pd.DataFrame({"item_id": range(60), "subject": subjects, "context": contexts})
    items = items.astype({"context": "str"})
    found = Bootstrap(items, 0).unit
    assert pd.factorize(found)[0].tolist() == list(units)
    assert Bootstrap(items[::-1], 0).unit.tolist() == found[::-1].tolist()
    assert Bootstrap(items, 0, whole_population=True).resampled == "items"


def test_delongs_interval_on_a_case_worked_by_hand():
    # Grounded items beat 1/4 or all of the others, which lose to 3/4 or 1/2 of them.
    score = np.repeat([0.2, 0.9, 0.2, 0.6], 50)
    grounded = np.repeat([True, True, False, False], 50)
    variance = (np.var([0.25, 1] * 50, ddof=1) + np.var([0.75, 0.5] * 50, ddof=1)) / 100
    reach = 1.959964 * np.sqrt(variance)
    assert delong_interval(score, grounded) == pytest.approx((0.625 - reach, 0.625 + reach))
    assert np.isnan(delong_interval(score[:101], grounded[:101])).all()
