"""A task that shows the model a context."""

import json
import re

import pandas as pd
import pytest
from samplers import resolved, sampler_on
from scripted_server import asks_for_a_verdict
from studies import Study

from askagain import Filter, UserError, assess
from askagain.asking.generate import generate_items
from askagain.asking.keys import probe_values
from askagain.asking.queries import item_asks
from askagain.config.sampling import Sampling
from askagain.inputs.sources import load_subjects

KEEPER = "Who keeps the lighthouse?"
ROWS = [
    {"question": KEEPER, "context": "Ada Brandt keeps the lighthouse.", "answer": "Ada Brandt"},
    {"question": KEEPER, "context": ["It is tall.", "Omar Diaz keeps it."], "answer": "Omar Diaz"},
    {"question": KEEPER, "context": "The keeper is a secret.", "answer": "Nobody"},
]


@pytest.fixture
def quiz(server, tmp_path):
    def script(prompt, seed):
        silent = "I don't know." if "secret" in prompt[-1] else "Ada Brandt"
        return "Yes" if asks_for_a_verdict(prompt) else silent

    server.script = script
    (tmp_path / "quiz.json").write_text(json.dumps(ROWS))
    return {"name": "open", "base": "quiz", "subjects": str(tmp_path / "quiz.json")}


def test_one_question_with_other_contexts_gives_other_items(server, tmp_path, quiz):
    study = Study(tmp_path, server, tasks=[quiz])
    study.run("results/tiny-1b/open/auc.parquet")
    items = study.table("tiny-1b/open/detectors").set_index("context")
    right, strayed, refused = (
        items.loc[text]
        for text in (ROWS[0]["context"], "\n\n".join(ROWS[1]["context"]), ROWS[2]["context"])
    )
    assert items["item_id"].is_unique
    assert [one["label"] for one in (right, strayed)] == ["grounded", "hallucinated"]
    assert pd.isna(refused["default"]) and pd.isna(refused["grounding"])
    assert strayed["default"] < right["default"] and strayed["iq_answer"] == right["iq_answer"]
    assert strayed["grounding"] == assess(KEEPER, "Ada Brandt", context=strayed.name).score
    auc = study.table("tiny-1b/open/auc").set_index("detector")
    assert auc.loc[["grounding", "default"], "auc"].tolist() == [1, 1]
    assert sum(prompt.startswith(f"{right.name}\n\n") for prompt in server.prompts()) == 5
    assert all(prompt.startswith(tuple(items.index)) for prompt in server.prompts())
    rows = [row | {"context": f"{row['context']} {n}"} for row in ROWS[:1] for n in range(30)]
    (tmp_path / "quiz.json").write_text(json.dumps(rows))
    planned = re.search(r"total +(\d+)", study.run("plan"))
    assert int(planned[1]) + server.n_chats >= 30 * 5


def test_a_studys_filter_asks_new_subjects_with_their_contexts(server, tmp_path, quiz):
    rows = [ROWS[n % 2] | {"question": f"Who keeps lighthouse {n}?"} for n in range(60)]
    (tmp_path / "quiz.json").write_text(json.dumps(rows))
    study = Study(tmp_path, server, tasks=[quiz], fdr=0.3)
    study.run(saved := "results/tiny-1b/open/filter.json")
    fitted = Filter.load(tmp_path / saved)
    found = fitted.run(ROWS[:2], server=server.url, kept_only=False)
    assert found["context"][0] == ROWS[0]["context"] and found["score"][0] > found["score"][1]
    with pytest.raises(UserError, match="Add a `context` column"):
        fitted.run([KEEPER], server=server.url)


def test_a_context_can_be_left_out_or_be_given_a_place(server, tmp_path, quiz):
    assert list(load_subjects(resolved(quiz | {"show_context": False}).subjects)) == [
        "subject",
        "answers",
    ]
    prompt = "Q: {subject}\nText: {context}"
    probe = {"dq_gold": {"prompt": "{subject} {key}?"}}
    task = resolved(quiz | {"generate": {"prompt": prompt}, "direct": probe, "limit": 2})
    subjects = load_subjects(task.subjects)
    with sampler_on(server, tmp_path) as sampler:
        asked = list(subjects["subject"]), task.generate, list(subjects["context"])
        items, _ = generate_items(sampler, *asked)
    assert f"Q: {KEEPER}\nText: {ROWS[0]['context']}" in server.prompts()
    asks = item_asks(items, task.query("dq_gold"), Sampling(), probe_values(subjects))
    assert [ask.chat.question.split(KEEPER) for ask in asks.values()] == [
        ["Ada Brandt keeps the lighthouse.\n\n", " Ada Brandt?"],
        ["It is tall.\n\nOmar Diaz keeps it.\n\n", " Omar Diaz?"],
    ]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"columns": {"context": "passage"}}, "no column named .passage"),
        (
            {"generate": {"prompt": "{context} {subject}"}, "show_context": False},
            "only from a file",
        ),
    ],
)
def test_a_context_that_cannot_be_shown_is_an_error(quiz, changes, said):
    with pytest.raises(UserError, match=said):
        load_subjects(resolved(quiz | changes).subjects)
