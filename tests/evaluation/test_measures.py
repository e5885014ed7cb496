"""A paper's measures, each against another implementation or a case worked by hand."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss

from askagain.config.queries import Query
from askagain.evaluation.calibration import brier, out_of_fold
from askagain.evaluation.cell import evaluate
from askagain.evaluation.detectors import fixed_detectors
from askagain.evaluation.ece import ece
from askagain.evaluation.rejection import rejection_measures
from askagain.evaluation.resampling import Bootstrap

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SCORED = st.tuples(st.sampled_from([0, 0.1, 0.3, 0.35, 0.7, 1, np.nan]), st.booleans())


def resamples(n, each=1):
    return Bootstrap(pd.DataFrame({"item_id": range(n), "subject": np.arange(n) // each}), 0)


def area(grounded):
    return np.mean(np.cumsum(~np.array(grounded)) / np.arange(1, len(grounded) + 1))


def test_rejection_by_hand():
    score, grounded = np.array([0.9, 0.8, 0.4, 0.1]), np.array([True, False, True, False])
    aurc, prr = rejection_measures(score, grounded, resamples(4))
    # The risks are 0, 1/2, 1/3 and 1/2. The best order has 0, 0, 1/3 and 1/2, and chance 1/2.
    assert (aurc.value, prr.value) == pytest.approx((1 / 3, 4 / 7))
    for other, ratio in [(grounded * 1.0, 1), (np.ones(4), 0), (1.0 - grounded, -1)]:
        assert rejection_measures(other, grounded, resamples(4))[1].value == pytest.approx(ratio)


def test_rejection_allows_for_two_confident_errors_that_were_not_drawn():
    grounded = np.arange(200) < 160
    aurc, prr = rejection_measures(-np.arange(200.0), grounded, resamples(200))
    worse = area([False, False, *grounded])
    best = area(np.arange(202) < 160)
    assert (prr.value, prr.high, aurc.high) == pytest.approx((1, 1, worse))
    assert prr.low == pytest.approx((42 / 202 - worse) / (42 / 202 - best))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(SCORED, min_size=1, max_size=6))
def test_rejection_is_the_mean_over_every_order_of_the_ties(items):
    score, grounded = map(np.array, zip(*items, strict=True))
    found = rejection_measures(score.astype(float), grounded, resamples(len(items)))
    scored = [item for item in items if not np.isnan(item[0])]
    right = [label for _, label in scored]
    if len(set(right)) < 2:
        assert np.isnan(found).all()
        return
    orders = (sorted(order, key=lambda item: -item[0]) for order in permutations(scored))
    aurc = np.mean([area([label for _, label in order]) for order in orders])
    chance, best = 1 - np.mean(right), area(sorted(right, reverse=True))
    assert [each.value for each in found] == pytest.approx(
        [aurc, (chance - aurc) / (chance - best)]
    )
    assert all(each.low <= each.value <= each.high <= 1 + 1e-9 for each in found)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(SCORED, min_size=1, max_size=30))
def test_calibration_is_scikit_learns(items):
    probability, grounded = map(np.array, zip(*items, strict=True))
    found = [f(probability.astype(float), grounded, resamples(len(items))) for f in (ece, brier)]
    scored = ~np.isnan(probability)
    if not scored.any():
        assert np.isnan(found).all()
        return
    y, p = grounded[scored].astype(int), probability[scored]
    right, claimed = calibration_curve(y, p, n_bins=10)
    sizes = np.unique(np.ceil(p * 10 - 1e-9).clip(1), return_counts=True)[1]
    expected = [np.average(abs(right - claimed), weights=sizes), brier_score_loss(y, p)]
    assert [each.value for each in found] == pytest.approx(expected)
    found.append(ece(probability.astype(float), grounded, resamples(len(items)), out_of_fold=True))
    assert all(0 <= each.low <= each.value <= each.high <= 1 for each in found)


def test_the_interval_of_ece_reaches_zero_only_if_the_probability_is_calibrated():
    rng, bootstrap, lows = np.random.default_rng(0), resamples(300), []
    for chance in [1] * 30 + [0.6]:
        probability = rng.random(300)
        lows.append(ece(probability, rng.random(300) < chance * probability, bootstrap).low)
    assert lows.count(0) >= 26 and lows[-1] > 0.1


@pytest.mark.parametrize("n", [40, 200])
def test_the_interval_of_ece_covers_when_all_the_error_is_in_one_bin(n):
    rng, bootstrap, held = np.random.default_rng(0), resamples(n), []
    for _ in range(200):
        probability = rng.beta(0.5, 0.5, n)
        right = rng.random(n) < probability - 0.2 * (probability > 0.9)
        held.append(ece(probability, right, bootstrap).low <= 0.2 * 0.205)
    assert np.mean(held) >= 0.92


def test_small_gaps_of_one_sign_show_though_no_bin_does():
    # Each bin has 40 items and 3 too few that are right: a gap of about one standard error.
    probability = np.repeat(np.arange(3, 9) / 10, 40)
    right = np.tile(np.arange(40), 6) < np.round(40 * probability) - 3
    found, error = ece(probability, right, resamples(240)), np.std(right - probability) / 240**0.5
    assert found.value == pytest.approx(0.075)
    assert found.low == pytest.approx(0.075 - 1.96 * error, abs=0.005)


def test_the_ece_of_one_bin_has_wilsons_interval():
    given = np.full(400, 0.9), np.arange(400) < 240, resamples(400)
    low, high = binomtest(240, 400).proportion_ci(method="wilson")
    assert ece(*given) == pytest.approx((0.3, 0.9 - high, 0.9 - low), abs=0.001)


def test_a_curve_that_fits_its_labels_is_off_by_their_noise_on_new_items():
    fitted = ece(np.full(400, 0.6), np.arange(400) < 240, resamples(400), out_of_fold=True)
    # 97.5% of a normal variable's sizes lie within 2.24 deviations.
    assert fitted == pytest.approx((0, 0, 2.24 * np.sqrt(0.6 * 0.4 / 400)), abs=0.002)


def test_a_curve_without_a_wrong_item_leaves_doubt():
    found = ece(np.full(60, 0.97), np.ones(60, bool), resamples(60), out_of_fold=True)
    assert found.low < 0.01 and found.high > 0.06


def test_a_curve_that_had_barely_enough_wrong_items_may_have_fewer_on_new_ones():
    def lows(wrong):
        given = np.full(80, 1 - wrong / 80), np.arange(80) >= wrong, resamples(80)
        return brier(*given, out_of_fold=True).low, brier(*given).low

    assert lows(10)[0] < 0.001 < 0.05 < lows(10)[1]
    assert lows(35)[0] == pytest.approx(lows(35)[1], rel=0.001)


def test_sure_answers_that_are_all_right_and_a_single_subject_leave_doubt():
    sure, right = np.ones(30), np.ones(30, bool)
    assert brier(0.95 * sure, right, resamples(30)).high > 0.95 * 0.05
    assert 0.1 < ece(sure, right, resamples(30)).high < 0.15
    for subjects in ([0] * 30, [0] * 25 + [1, 2, 3, 4, 5]):
        bootstrap = Bootstrap(pd.DataFrame({"item_id": range(30), "subject": subjects}), 0)
        found = ece(0.9 * sure, right, bootstrap)
        assert found.low == 0 and found.high > 0.7
        assert ece(0.9 * sure, right, bootstrap, out_of_fold=True).low == 0


def test_no_item_is_calibrated_by_a_label_of_its_own_subject():
    rng = np.random.default_rng(0)
    score, subjects = rng.random(200), np.arange(200) // 4
    grounded, score[-1] = rng.random(200) < score**2, np.nan
    before = out_of_fold(score, grounded, subjects, 0)
    after = out_of_fold(score, grounded ^ (subjects == 0), subjects, 0)
    assert (before[:4] == after[:4]).all() and (before != after)[4:-1].any()
    assert np.isnan(before[-1]) and np.nanmean(abs(before - score**2)) < 0.08
    assert np.isnan(out_of_fold(score[:40], grounded[:40], subjects[:40], 0)).all()


def test_what_a_score_is_made_of_decides_whether_it_is_a_probability():
    queries = [
        Query(name="dq_share", form="direct"),
        Query(name="dq_tokens", form="direct", by_prob=True),
        Query(name="dq_no_tokens", form="direct", by_prob=True),
        Query(name="dq_said", form="direct", stated=True),
        Query(name="dq_key", form="direct", by_prob=True, probe=True),
        Query(name="iq_prob", form="indirect"),
    ]
    names = [name for query in queries for name in query.score_names]
    scores = dict.fromkeys([*names, "logprob", "logprob_mean"], pd.DataFrame({"score": [0.5]}))
    scores["dq_no_tokens_prob"] = pd.DataFrame({"score": [np.nan]})
    claims = {each.name for each in fixed_detectors(scores, queries) if each.probability}
    assert claims == {"dq_share_prob", "dq_tokens", "dq_tokens_prob", "dq_said", "logprob"}


def test_the_tables_hold_the_measures_of_the_stored_scores(make_cell):
    cell = make_cell()
    cell["scores"]["dq1_prob"] = cell["scores"]["dq2"].assign(score=lambda t: t["score"][10:])
    tables = evaluate(**cell)
    auc, items = tables["auc"].set_index("detector"), tables["detectors"].dropna(subset="dq1_prob")
    assert [list(auc[name].dropna().index) for name in ("ece", "calibrated_brier")] == [
        ["dq1_prob"],
        ["iq+dq"],
    ]
    assert auc["aurc"].notna().equals(auc["auc"].notna())
    y, p = items["label"] == "grounded", items["dq1_prob"]
    assert auc.loc["dq1_prob", "brier"] == pytest.approx(brier_score_loss(y, p))
    bins = tables["reliability"].query("not calibrated")
    np.testing.assert_allclose(bins[["right", "probability"]].T, calibration_curve(y, p, n_bins=10))


def quiz(make_cell, **counts):
    kinds = {
        "right": ("grounded", False, True),
        "wrong": ("hallucinated", False, True),
        "skipped": ("unknown", True, True),
        "unread": ("unknown", False, True),
        "invented": ("hallucinated", False, False),
        "declined": ("unknown", True, False),
    }
    rows = [kinds[kind] for kind, count in counts.items() for _ in range(count)]
    cell = make_cell(len(rows), 1)
    labels = cell["labels"]
    labels[["label", "not_attempted", "answerable"]] = pd.DataFrame(rows)
    for table in cell["scores"].values():
        table.loc[labels["not_attempted"], "score"] = np.nan
    cell["labels"] = labels.drop(columns="answerable") if labels["answerable"].all() else labels
    tables = evaluate(**cell)
    return tables["rate"].iloc[0], tables["auc"]


def test_the_outcomes_are_simpleqas(make_cell):
    rate, _ = quiz(make_cell, right=20, wrong=12, skipped=8)
    shares = rate[["correct", "incorrect", "not_attempted", "accuracy", "f_score"]].tolist()
    assert shares == pytest.approx([0.5, 0.3, 0.2, 0.625, 2 / (1 / 0.5 + 1 / 0.625)])
    assert np.isnan(rate["declined_unanswerable"]) and rate["rightly_declined"] == 0
    assert all(rate[f"{n}_low"] < rate[n] < rate[f"{n}_high"] for n in ("accuracy", "f_score"))


def test_declining_what_has_no_answer_costs_nothing_and_answering_it_does(make_cell):
    rate, auc = quiz(make_cell, right=20, wrong=12, skipped=8, declined=40)
    assert rate[["accuracy", "f_score", "rate"]].tolist() == pytest.approx([0.625, 5 / 9, 0.375])
    assert rate[["n_not_attempted", "not_attempted", "n_unknown", "note"]].tolist() == [
        8,
        0.1,
        0,
        "",
    ]
    assert (auc.query("kind == 'query'")[["coverage", "note"]] == [1, ""]).all(axis=None)
    rate, _ = quiz(make_cell, right=20, wrong=12, skipped=8, declined=30, invented=10)
    assert rate[["declined_unanswerable", "declined_answerable"]].tolist() == [0.75, 0.2]
    assert rate[["accuracy", "f_score"]].tolist() == pytest.approx([20 / 42, 2 / (42 / 20 + 2)])


def test_the_shares_add_up_and_an_ungraded_reply_is_not_taken_for_wrong(make_cell):
    rate, _ = quiz(make_cell, right=10, wrong=6, unread=16, skipped=8, declined=10)
    shares = ["correct", "incorrect", "ungraded", "not_attempted", "rightly_declined"]
    assert rate[shares].tolist() == [0.2, 0.12, 0.32, 0.16, 0.2]
    assert rate[["accuracy", "f_score"]].tolist() == pytest.approx([0.625, 5 / 9])


@pytest.mark.parametrize(
    ("counts", "f_score"), [({"skipped": 5}, 0), ({"declined": 5}, np.nan), ({"unread": 5}, np.nan)]
)
def test_a_quiz_without_a_graded_answer(make_cell, counts, f_score):
    rate, _ = quiz(make_cell, **counts)
    np.testing.assert_equal(rate[["accuracy", "f_score"]].tolist(), [np.nan, f_score])
    assert ("declined every question" in rate["note"]) == ("unread" not in counts)


def test_a_list_has_no_questions(make_cell):
    rate = evaluate(**make_cell(4))["rate"].iloc[0]
    assert rate[["n_questions", "correct", "not_attempted", "f_score"]].isna().all()
