from contextlib import nullcontext

import pandas as pd
import pytest
from samplers import items_of, resolved, sampler_on

from askagain import UserError, assess
from askagain.asking.chat_judge import ChatJudge
from askagain.asking.generate import generate_items
from askagain.asking.judging import judge_items
from askagain.asking.queries import ask_query
from askagain.labelling.labellers import label_sentences
from askagain.scoring.scores import score_query

TASK = {"base": "passages", "subjects": ["Mira Voss", "Nobody"]}


def writer(prompt, seed):
    if "Nobody" in prompt[-1]:
        return "I don't know who that is. You could check Wikipedia."
    return (
        f"<think>Hmm.</think>Sure! Mira Voss was a Dutch painter. She was born in {seed % 999}.\n"
        "I hope this helps!"
    )


def test_a_study_scores_sentences_as_assess_does(server, tmp_path):
    server.script = writer
    task = resolved(TASK, indirect_max_tokens=8)
    query = task.query("iq_sentences")
    with sampler_on(server, tmp_path) as sampler:
        items, rounds = generate_items(sampler, TASK["subjects"], task.generate)
        replies = ask_query(sampler, items, query)
    assert list(rounds["outcome"]) == ["answered", "refusal"]
    assert [text[:12] for text in items["text"]] == ["Mira Voss wa", "She was born"]
    assert server.n_chats == 2 + query.samples

    scores = score_query(items, replies, query)["iq_sentences"]
    samples = replies[replies["item_id"] == items["item_id"][0]]
    direct = assess(samples["question"].iloc[0], "", samples["text"], sentences=items["text"])
    assert list(scores["score"]) == [sentence.score for sentence in direct.sentences]
    assert scores["score"][0] == 1 and scores["score"][1] < 0.2
    assert scores["tokens"].sum() == samples[["prompt_tokens", "reply_tokens"]].to_numpy().sum()


def test_samples_may_not_be_shown_the_sentence():
    with pytest.raises(UserError, match="item"):
        resolved(TASK | {"indirect": {"iq_sentences": {"prompt": "{subject}: {item}"}}})


def test_a_judge_labels_each_sentence_against_its_subjects_reference(server, tmp_path):
    said = {"painter": "Yes.", "born": "No, it does not.", "sang": "Bananas."}
    server.script = lambda prompt, _: next(
        verdict for word, verdict in said.items() if word in prompt[-1].rpartition("Sentence")[2]
    )
    items = items_of("She was a painter.", "She was born in 1876.", "She sang.", subject="Voss")
    items = pd.concat([items, items_of("He sang.", subject="Nobody")], ignore_index=True)
    subjects = pd.DataFrame({"subject": ["Voss"], "answers": [["Voss painted {ships}."]]})
    with sampler_on(server, tmp_path) as sampler:
        judge = ChatJudge("tiny", lambda: nullcontext(sampler))
        judgements = judge_items(judge, "reference", items, subjects)
    assert all("Voss painted {ships}." in prompt for prompt in server.prompts())
    labels = label_sentences(items, judgements.assign(own=False))
    assert list(labels["label"]) == ["grounded", "hallucinated", "unknown", "unknown"]
    assert list(labels["evidence"][2:]) == ["no verdict", "no reference"]


@pytest.mark.parametrize(
    ("labeller", "fix"), [("reference", "grader"), ("answer_key", "reference")]
)
def test_labels_that_cannot_be_had_are_refused(labeller, fix):
    with pytest.raises(UserError, match=fix):
        resolved(TASK | {"labeller": labeller})
