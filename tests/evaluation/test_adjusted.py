import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from askagain.evaluation.adjusted import adjusted_auc, adjusted_table, baseline_strata
from askagain.evaluation.comparisons import Aucs
from askagain.evaluation.resampling import Bootstrap


def alone(n):
    return Bootstrap(pd.DataFrame({"item_id": range(n), "subject": range(n)}), 0)


def titles(seed, n=300):
    """Long titles are likelier invented."""
    rng = np.random.default_rng(seed)
    words = 1 + rng.poisson(6, n)
    grounded = rng.normal(size=n) < 0.4 * (7 - words)
    return rng, words, grounded, baseline_strata(words, np.ones(n))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 0.5, 1, np.nan]), st.booleans(), st.integers(0, 2)),
        min_size=1,
        max_size=25,
    )
)
def test_it_is_the_share_of_pairs_within_strata_that_are_ranked_rightly(rows):
    pairs = [
        (np.sign(one - other) + 1) / 2
        for one, good, here in rows
        for other, also_good, there in rows
        if good and not also_good and here == there and not np.isnan(one + other)
    ]
    score, grounded, strata = map(np.array, zip(*rows, strict=True))
    found = adjusted_auc(score.astype(float), grounded, strata, alone(len(rows)))
    if pairs:
        assert found.value == pytest.approx(np.mean(pairs))
        assert 0 <= found.low <= found.value <= found.high <= 1
    else:
        assert found is None


def test_length_in_disguise_gets_no_credit():
    rng, words, grounded, strata = titles(0)
    for score, verdicts in [
        (np.exp(-words), ["no"]),
        (rng.normal(size=len(words)) - words, ["no", "cannot tell"]),
    ]:
        assert roc_auc_score(grounded, score) > 0.75
        assert adjusted_auc(score, grounded, strata, alone(len(words))).adds in verdicts


def test_the_interval_covers_the_truth():
    bootstrap, covered = alone(300), []
    for seed in range(400):
        rng, words, grounded, strata = titles(seed)
        score = rng.normal(size=300) + grounded - words
        found = adjusted_auc(score, grounded, strata, bootstrap)
        covered.append(found.low <= 0.7602 <= found.high)  # Φ(1 / √2)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_one_pair_gives_no_verdict():
    for score in ([1.0, 0.0], [1.0, 1.0]):
        found = adjusted_auc(np.array(score), np.array([True, False]), np.zeros(2), alone(2))
        assert found.adds == "cannot tell"


def test_one_long_list_still_has_pairs():
    strata = baseline_strata(np.ones(200), np.arange(200.0))
    assert np.bincount(strata).tolist() == [20] * 10


def test_an_echo_of_the_token_probability_is_seldom_said_to_add_and_news_mostly_is():
    bootstrap, said = alone(200), []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        logit = 2 * rng.normal(size=200)
        probability, grounded = expit(logit), rng.random(200) < expit(1.5 * logit)
        support = rng.binomial(3, probability) / 3
        queries = {
            "copy": probability**2,
            "samples": support,
            "default": support + probability,
            "news": logit + 2 * (rng.normal(size=200) + grounded),
        }
        free = {
            "logprob": probability,
            "length": rng.integers(3, size=200),
            "position": np.ones(200),
        }
        table = adjusted_table(Aucs(queries | free, grounded, bootstrap), list(queries))
        assert (table["beyond_length"] == "yes").all()
        said.append(table["adds_to_baselines"] == "yes")
    shares = pd.DataFrame(said).mean()
    assert shares["copy"] == 0
    assert shares[["samples", "default"]].max() <= 0.05
    assert shares["news"] >= 0.8
