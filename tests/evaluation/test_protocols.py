import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from askagain.config.queries import Query
from askagain.config.study import load_study
from askagain.evaluation import protocols
from askagain.evaluation.detectors import combine, own_ensemble
from askagain.evaluation.protocols import protocol_table
from askagain.scoring.scores import score_query

N = 240
QUERIES = [Query(name=name, form="direct") for name in ("dq1", "dq2")]
ITEMS = pd.DataFrame(
    {"item_id": [f"i{n:03}" for n in range(N)], "subject": np.arange(N) // 4, "text": "a title"}
)
GROUNDED = np.arange(N) % 2 == 0


def replies_of(texts):
    samples = texts.shape[1]
    columns = {"item_id": ITEMS["item_id"].repeat(samples), "sample": np.tile(range(samples), N)}
    return pd.DataFrame(columns).assign(text=texts.ravel(), prompt_tokens=9.0, reply_tokens=1.0)


def table_for(grounded=GROUNDED, **yes):
    """`yes` holds each query's verdicts, items down and samples across."""
    replies = {name: replies_of(np.where(said, "Yes", "No")) for name, said in yes.items()}
    return protocol_table(
        items=ITEMS[::-1],
        labels=ITEMS[["item_id"]].assign(label=np.where(grounded, "grounded", "hallucinated")),
        scores={q.name: score_query(ITEMS, replies[q.name], q)[q.name] for q in QUERIES},
        queries=QUERIES,
        replies=replies,
        judgements={},
        seed=0,
    )


def verdicts(seed, accuracy, samples=3):
    return (np.random.default_rng(seed).random((N, samples)) < accuracy) == GROUNDED[:, None]


def test_each_protocol_is_scored_on_its_first_samples_alone():
    first, second = verdicts(1, 0.8), verdicts(2, 0.6)
    table = table_for(dq1=first, dq2=second).set_index(["queries", "direct_samples"])
    assert len(table) == 6
    for key, score, calls in [
        (("dq1", 1), first[:, 0], 1),
        (("dq1, dq2", 1), first[:, 0] * 1 + second[:, 0], 2),
        (("dq1, dq2", 3), first.sum(axis=1) + second.sum(axis=1), 6),
    ]:
        expected = [roc_auc_score(GROUNDED, score), calls, 10 * calls]
        assert table.loc[key, ["auc", "calls", "tokens"]].tolist() == pytest.approx(expected)


def test_the_config_lines_set_the_protocol_that_was_chosen():
    table = table_for(dq1=verdicts(1, 0.9, 1).repeat(3, axis=1), dq2=verdicts(2, 0.5))
    (chosen,) = table[table["chosen"]].itertuples()
    assert (chosen.queries, chosen.calls) == ("dq1", 1)
    assert chosen.loss_low <= chosen.loss <= chosen.loss_high
    entry = {
        "name": "mine",
        "items": ["a title"],
        "labeller": "none",
        "direct": {query.name: {"prompt": "Does {item} exist?"} for query in QUERIES},
    }
    for key, value in yaml.safe_load(chosen.config).items():
        entry[key] = entry.get(key, {}) | value
    queries = load_study({"models": ["m:1b"], "tasks": [entry]}, "").tasks["mine"].queries
    assert [(query.name, query.samples) for query in queries] == [("dq1", 1)]


def test_a_choice_that_holds_only_where_it_was_made_is_found_out(monkeypatch):
    monkeypatch.setattr(protocols, "shuffled_groups", lambda subjects, _: subjects)
    chosen_on = ITEMS["subject"].to_numpy()[:, None] % 2 == 0
    lucky = np.where(chosen_on, verdicts(1, 1.0), verdicts(2, 0.5))
    table = table_for(dq1=lucky, dq2=verdicts(3, 0.85))
    (chosen,) = table[table["chosen"]].itertuples()
    assert chosen.queries == "dq1"
    assert chosen.loss_low > 0.1


def test_nothing_is_chosen_at_chance_and_nothing_drawn_with_one_class():
    noise = {"dq1": verdicts(1, 0.5), "dq2": verdicts(2, 0.5)}
    assert not table_for(**noise)["chosen"].any()
    assert table_for(np.ones(N, bool), **noise).empty


def test_the_default_formula_keeps_its_free_signal_with_and_without_samples():
    task = {"name": "quiz", "subjects": "quiz.csv"}
    queries = load_study({"models": ["m:1b"], "tasks": [task]}, "").tasks["quiz"].queries
    items = ITEMS.assign(subject="Capital of Norway " + ITEMS["item_id"] + "?", text="Oslo")
    said = {
        "iq_answer": np.where(verdicts(1, 0.7), "Oslo", "Bergen"),
        "dq_own": np.where(verdicts(2, 0.7, 1), "Yes", "No"),
    }
    replies = {name: replies_of(texts) for name, texts in said.items()}
    scores = {"logprob": items[["item_id"]].assign(score=0.3 + 0.2 * GROUNDED, tokens=0.0)}
    for query in queries:
        scores |= score_query(items, replies[query.name], query)
    table = protocol_table(
        items=items,
        labels=items[["item_id"]].assign(label=np.where(GROUNDED, "grounded", "hallucinated")),
        scores=scores,
        queries=queries,
        replies=replies,
        judgements={},
        seed=0,
    )
    assert table.loc[0, ["queries", "calls"]].tolist() == ["dq_own", 1]
    assert table.loc[0, "config"] == "samples: {direct: 1, indirect: 0}"
    for row in table.itertuples():
        config = {"models": ["m:1b"], "tasks": [task | yaml.safe_load(row.config)]}
        asked = load_study(config, "").tasks["quiz"].queries
        found = {"logprob": scores["logprob"]}
        for query in asked:
            first = replies[query.name].query(f"sample < {query.samples}")
            found |= score_query(items, first, query)
        assert own_ensemble(asked) == "default"
        assert row.auc == pytest.approx(
            roc_auc_score(GROUNDED, combine(items, found, asked)["default"])
        )
