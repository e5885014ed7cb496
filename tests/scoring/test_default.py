import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samplers import items_of, resolved

from askagain.checking.entries import EntryScorer
from askagain.checking.formula import SIGNALS
from askagain.evaluation.detectors import combine
from askagain.inputs.logs import read_log
from askagain.scoring.default import Signals, default_score
from askagain.scoring.items import score_items

SHARES = st.floats(0, 1)
TOTALS = st.floats(-200, 0)
TOKENS = st.integers(1, 500)


def test_the_worked_example_of_the_manual():
    assert default_score(Signals(1 / 3, -2, -0.5, 0.8)) == pytest.approx(0.53, abs=0.005)


def test_it_uses_what_there_is_but_never_a_verdict_without_the_answers_probability():
    assert default_score(Signals(1, math.log(0.25))) == pytest.approx(0.5)
    assert default_score(Signals(logprob=math.log(0.2), p_true=0)) == pytest.approx(0.1)
    assert default_score(Signals(0, p_true=0.99)) == 0
    assert math.isnan(default_score(Signals(p_true=0.99)))


def test_a_long_sure_answer_beats_a_short_guess_of_the_same_probability():
    assert Signals(logprob=-4, mean_logprob=-0.25).probability == pytest.approx(math.exp(-1))
    assert Signals(logprob=-4, mean_logprob=-4).probability == pytest.approx(math.exp(-4))
    assert Signals(logprob=-4).probability == pytest.approx(math.exp(-4))


def test_no_signal_vetoes_an_answer():
    assert default_score(Signals(0, -0.1, -0.1, 0)) > default_score(Signals(0, -3, -3, 0)) > 0


@pytest.mark.parametrize("mean", [math.nan, 0, -1, -math.inf])
def test_an_impossible_answer_scores_0(mean):
    assert default_score(Signals(1, -math.inf, mean, 1)) == 0


@given(SHARES, TOTALS, TOKENS, SHARES, SHARES)
def test_it_is_a_share_that_no_better_signal_lowers(support, total, tokens, p_true, step):
    signals = Signals(support, total, total / tokens, p_true)
    better = [
        signals._replace(support=min(support + step, 1)),
        signals._replace(p_true=min(p_true + step, 1)),
        signals._replace(logprob=total * step, mean_logprob=total * step / tokens),
    ]
    assert all(0 <= default_score(signals) <= default_score(each) <= 1 for each in better)


@pytest.mark.parametrize("mean", [-0.5, None])
def test_a_study_and_a_log_give_one_score(mean):
    row = {"question": "Capital of Peru?", "answer": "Lima", "samples": ["Lima", "Quito"]}
    [entry] = read_log([row | {"logprob": -2, "mean_logprob": mean, "p_true": 0.8}])
    items = items_of("Lima").assign(logprob_sum=-2, logprob=mean, p_true=0.8)
    scores = score_items(items) | {"iq_answer": pd.DataFrame(items["item_id"]).assign(score=0.5)}
    query = resolved({"name": "quiz", "subjects": "quiz.csv"}).query("iq_answer")
    [in_study] = combine(items, scores, [query])["default"]
    assert in_study == pytest.approx(EntryScorer(None, SIGNALS, None, None)(entry).score)
