"""A quiz with a judge, through the workflow."""

import re

import pandas as pd
from studies import Study

REPLIES = {
    "Who lost at Waterloo?": ("Napoleon Bonaparte", "Napoleon Bonaparte's nephew"),
    "Which river runs through Rome?": ("Tiber", "Rome has two. The larger one is the Tiber."),
    "Which city hosted the games of 1952?": ("Helsinki", "Stockholm"),
    "Who built the first lighthouse?": ("Sostratus", "I don't know."),
    "Is a bat a bird?": ("no", "No, it is a mammal."),
}
NO_QUERIES = {"base": "quiz", "indirect": None}


def scripted(server, replies):
    def script(turns, _):
        prompt = turns[-1]
        if "Key: " in prompt or "\nIs it " in prompt:
            return "Yes."
        return next(reply for question, reply in replies.items() if question in prompt)

    server.script = script


def test_a_judge_sees_only_doubts_and_a_refusal_stays_out_of_the_rate(server, tmp_path):
    scripted(server, {question: reply for question, (_, reply) in REPLIES.items()})
    task = NO_QUERIES | {"name": "own", "subjects": "quiz.csv"}
    study = Study(tmp_path, server, tasks=[task], grader="tiny:1b")
    quiz = {"question": list(REPLIES), "answer": [key for key, _ in REPLIES.values()]}
    pd.DataFrame(quiz).to_csv(tmp_path / "quiz.csv", index=False)
    assert "grades its own answers" in study.run("results/tiny-1b/own/rate.parquet")

    [judged] = [prompt for prompt in server.prompts() if "Key: " in prompt]
    assert "Waterloo" in judged
    assert not any("I don't know" in prompt for prompt in server.prompts())
    rate = study.table("tiny-1b/own/rate").iloc[0]
    assert (rate["rate"], rate["bound_low"], rate["bound_high"]) == (0.25, 0.25, 0.25)
    assert (rate["n_not_attempted"], rate["not_attempted"], rate["n_unknown"]) == (1, 0.2, 0)
    assert "self_graded" in rate["notes"]


def test_the_plan_counts_the_judge(server, tmp_path):
    task = NO_QUERIES | {"name": "own", "subjects": "quiz.csv"}
    study = Study(tmp_path, server, tasks=[task], grader={"name": "judge", "ollama": "tiny:1b"})
    study.write_quiz(300)
    server.script = lambda turns, _: "Nelson" if turns[-1].startswith("Clue") else "Yes."
    calls = re.search(r"judge +own +(\d+)", study.run("plan"))
    assert int(calls[1]) + sum("Key: " in prompt for prompt in server.prompts()) >= 10
