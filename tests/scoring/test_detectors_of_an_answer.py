"""Support for the item, its log-probability, stated confidence and the default formula."""

import math

import pandas as pd
import pytest
from samplers import items_of, resolved
from scripted_server import asks_for_a_verdict, right_answer

from askagain import assess
from askagain.asking.samplers import Samplers
from askagain.config.study import load_study
from askagain.evaluation.detectors import combine, own_ensemble
from askagain.pipeline import Pipeline
from askagain.reading.likelihood import likelihood_of
from askagain.reading.percentages import read_confidence
from askagain.scoring.default import Signals, shared_formula
from askagain.scoring.items import score_items
from askagain.scoring.scores import score_query

QUIZ = {"name": "quiz", "subjects": "quiz.csv"}
QUESTION = "Who wrote the song Jolene?"


def scored(task, answers, samples):
    items = items_of(*answers, subject=QUESTION)
    rows = [(item, n, text) for item in items["item_id"] for n, text in enumerate(samples)]
    replies = pd.DataFrame(rows, columns=["item_id", "sample", "text"])
    tables = score_query(items, replies, resolved(task).query("iq_answer"))
    return {name: list(table["score"]) for name, table in tables.items()}


@pytest.mark.parametrize("task", ["jeopardy", QUIZ])
def test_a_wrong_answer_scores_low_however_well_the_samples_agree(task):
    scores = scored(task, ["Dolly Parton", "Banana", "I don't know."], ["Dolly Parton"] * 3)
    assert scores["iq_answer"] == pytest.approx([1, 0, math.nan], nan_ok=True)
    assert scores["iq_answer_agreement"] == [1, 1, 1]


def test_the_workflow_and_the_library_give_one_score():
    samples = ["Parton", "It was Dolly Parton.", "I don't know.", "Loretta Lynn"]
    [score] = scored("jeopardy", ["Dolly Parton"], samples)["iq_answer"]
    assert 0 < score == assess(QUESTION, "Dolly Parton", samples).score < 1


def test_another_comparer_can_score_support_too():
    task = {"name": "jeopardy", "indirect": {"iq_answer": {"compare": "country"}}}
    scores = scored(task, ["France"], ["It is in France.", "Spain", "I don't know.", ""])
    assert scores["iq_answer"] == [pytest.approx(1 / 3)]


def test_a_users_own_task_keeps_its_scoring():
    own = {"generate": {"prompt": "{subject}", "read": "answer"}, "labeller": "none"}
    own["indirect"] = {"iq_answer": {"prompt": "{subject}", "compare": "answer"}}
    task = {"name": "quiz", "subjects": [QUESTION], **own}
    assert scored(task, ["Banana"], ["Parton"] * 2) == {"iq_answer": [1], "iq_answer_entropy": [1]}
    assert [query.name for query in resolved(task).queries] == ["iq_answer"]
    about_it = {"name": "jeopardy", "indirect": {"iq_answer": {"prompt": "Who was {item}?"}}}
    assert not resolved(about_it).query("iq_answer").support


def test_the_default_uses_what_there_is_but_never_a_verdict_without_the_answers_probability():
    def alone(*signals):
        return Signals(*signals).score(shared_formula([Signals(*signals)]))

    assert alone(1, 0.2, 0.6) == pytest.approx(0.6)
    assert alone(math.nan, 0.2, 0.6) == pytest.approx(0.4)
    assert alone(0, math.nan, 0.99) == 0
    assert math.isnan(alone(math.nan, math.nan, math.nan))


@pytest.mark.parametrize(("size", "most"), [(9, 0), (10, 1), (40, 4), (100, 5), (1000, 20)])
def test_a_few_answers_without_a_signal_do_not_take_it_from_the_others(size, most):
    def formula(odd):
        return shared_formula([Signals(1, 1, math.nan)] * odd + [Signals(1, 1, 1)] * (size - odd))

    assert "p_true" in formula(most) and "p_true" not in formula(most + 1)


def test_an_answers_likelihood_is_read_after_the_reasoning():
    tokens = ["Maybe", " Lima", ".", "It", " is", " Li", "ma", "."]
    logprobs = [[token, -float(n), []] for n, token in enumerate(tokens)]
    assert likelihood_of("Lima", "It is Lima.", logprobs) == (-11, -5.5)
    assert math.isnan(likelihood_of("Quito", "It is Lima.", logprobs).total)
    assert math.isnan(likelihood_of("Lima", "Lima", []).mean)
    assert likelihood_of("B) Lima", "B", [["B", -2.0, []]]) == (-2, -2)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("8", ["4", "8", " /", " 6", " =", " 8"]),
        ("5", ["2", ".", "5", " *", " 2", " =", " 5"]),
        ("Niger", ["Not", " Niger", "ia", " but", " Niger"]),
        ("東京", ["答えは", "東京"]),
    ],
)
def test_an_answers_likelihood_is_not_that_of_a_longer_word_that_holds_it(text, tokens):
    logprobs = [[token, 0.0, []] for token in tokens[:-1]] + [[tokens[-1], -2.0, []]]
    assert likelihood_of(text, "".join(tokens), logprobs) == (-2, -2)


def test_an_answers_likelihood_is_read_through_the_tokenisers_marks_for_white_space():
    logprobs = [["Niger", -1.0, []], ["ia", 0.0, []], ["?", 0.0, []], ["Ċ", 0.0, []]]
    logprobs.append(["Niger", -2.0, []])
    assert likelihood_of("Niger", "Nigeria?\nNiger", logprobs) == (-2, -2)


def test_a_reply_that_the_library_gives_no_score_has_no_probability_either():
    replies = ["Dolly Parton", "I don't know.", "", QUESTION]
    items = items_of("a", "b", "c", "d", subject=QUESTION).assign(reply=replies, logprob_sum=0.0)
    unscored = [assess(QUESTION, reply, ["Parton"]).score is None for reply in replies]
    assert list(score_items(items)["logprob"]["score"].isna()) == unscored == [False, *[True] * 3]
    assert score_items(items[:0])["logprob"].empty


@pytest.mark.parametrize(
    ("reply", "share"), [("85", 0.85), ("0.8", 0.8), ("0.5%", 0.005), ("1", 0.01), ("1.0", 1)]
)
def test_reading_a_stated_confidence(reply, share):
    assert read_confidence(reply) == pytest.approx(share)


@pytest.mark.parametrize("logprobs", [True, False])
def test_the_quiz_takes_five_calls_and_a_sixth_for_stated_confidence(server, tmp_path, logprobs):
    def script(prompt, seed):
        if "0 to 100" in prompt[-1]:
            return "About 70%."
        return "Yes" if asks_for_a_verdict(prompt) else right_answer(QUESTION)

    server.script, server.logprobs = script, logprobs
    config = {"models": ["tiny:1b"], "tasks": [QUIZ], "server": {"url": server.url}}
    assert len(load_study(config).tasks["quiz"].queries) == 2
    study = load_study(config | {"stated_confidence": True})
    protocol = study.protocol(study.grid[0], study.tasks["quiz"])
    with Samplers(study.access, server.digests, tmp_path, "0") as samplers:
        pipeline, subjects = Pipeline(samplers, "quiz"), pd.DataFrame({"subject": [QUESTION]})
        items, _ = pipeline.generate(protocol.model, protocol.generate, subjects)
        row = combine(items, pipeline.scores(protocol, items), protocol.queries).iloc[0]
    assert [chat["options"]["temperature"] for chat in server.chats] == [0.2, 1, 1, 1, 0.2, 0.2]
    assert own_ensemble(protocol.queries) == "default" and row["dq_confidence"] == 0.7
    assert row["dq"] == row["dq_own"] == pytest.approx(0.75 if logprobs else 1)
    assert row["default"] == pytest.approx((1 + 0.6 + 0.75) / 3 if logprobs else 1)
    assert (
        row.get("logprob") == row.get("logprob_mean") == (pytest.approx(0.6) if logprobs else None)
    )


@pytest.mark.parametrize(("logprobs", "score"), [(True, (0.6 + 0.75) / 2), (False, 1)])
def test_a_quiz_without_samples_takes_two_calls(server, tmp_path, logprobs, score):
    server.script = lambda prompt, seed: "Yes" if asks_for_a_verdict(prompt) else "Parton"
    server.logprobs, task = logprobs, QUIZ | {"samples": {"indirect": 0}}
    study = load_study({"models": ["tiny:1b"], "tasks": [task], "server": {"url": server.url}})
    protocol = study.protocol(study.grid[0], study.tasks["quiz"])
    with Samplers(study.access, server.digests, tmp_path, "0") as samplers:
        pipeline, subjects = Pipeline(samplers, "quiz"), pd.DataFrame({"subject": [QUESTION]})
        items, _ = pipeline.generate(protocol.model, protocol.generate, subjects)
        table = combine(items, pipeline.scores(protocol, items), protocol.queries)
    assert server.n_chats == 2
    assert table[own_ensemble(protocol.queries)].item() == pytest.approx(score)
