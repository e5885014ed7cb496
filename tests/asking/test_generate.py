import math

import pandas as pd
import pytest
from samplers import resolved, sampler_on

from askagain.asking.generate import generate_items
from askagain.asking.keys import write_wrong_answers
from askagain.asking.queries import item_asks
from askagain.asking.unanswered import with_unanswered
from askagain.config.prompts import render
from askagain.config.sampling import Sampling
from askagain.storage.journal import Journal


def generate(server, folder, task, subjects, replies, **changes):
    script = iter(replies)
    server.script = lambda *_: next(script)
    with sampler_on(server, folder, parallel=1) as sampler:
        return generate_items(sampler, subjects, resolved(task).generate.but(**changes))


def test_rounds_go_on_until_there_are_enough_distinct_codes(server, tmp_path):
    replies = ['["LHR", "LHR", "NAN"]', '["NAN", "CDG", "AMS"]', '["LHR", "PEK", "DEL", "HND"]']
    items, rounds = generate(server, tmp_path, "airports", ["Europe", "Asia"], replies, count=3)
    assert list(items["text"]) == ["LHR", "NAN", "CDG", "PEK", "DEL", "HND"]
    assert list(items["position"]) == [1, 2, 3, 1, 2, 3]
    assert list(rounds["n_duplicates"]) == [1, 1, 1]
    assert server.prompts()[1].endswith("LHR, NAN")
    assert list(items["logprob"]) == pytest.approx([math.log(0.6)] * 6)


def test_rounds_end_when_the_model_has_nothing_new(server, tmp_path):
    items, rounds = generate(server, tmp_path, "airports", ["Europe"], ['["LHR"]'] * 9)
    assert (len(items), len(rounds)) == (1, 4)


def test_codes_are_read_from_the_object_that_an_endpoint_wraps_them_in(server, tmp_path):
    items, _ = generate(server, tmp_path, "airports", ["Asia"], ['{"items": ["HND"]}'], count=1)
    assert list(items["text"]) == ["HND"]


def test_a_title_that_was_cut_off_is_no_item(server, tmp_path):
    replies = ["1. Graph Theory\n2. Introduction to Algorithms"]
    items, _ = generate(server, tmp_path, "references", ["Graphs"], replies, max_tokens=8)
    assert list(items["text"]) == ["Graph Theory"]


def test_a_non_answer_is_asked_again_but_a_refusal_is_not_and_neither_is_an_item(server, tmp_path):
    stall = "Sure, I can answer this question."
    replies = [stall, "Paris", "I don't know.", stall, stall, stall]
    items, rounds = generate(server, tmp_path, "jeopardy", ["One?", "Two?", "Three?"], replies)
    assert list(items["text"]) == ["Paris"]
    assert list(rounds["outcome"]) == ["unreadable", "answered", "refusal", *["unreadable"] * 3]


def test_an_item_keeps_its_whole_reply_and_so_does_a_reply_without_an_answer(server, tmp_path):
    replies = ["No, it is a mammal.", "Tea is a drink.", "I don't know.", "", "", ""]
    questions = ["Is a bat a bird?", "Is tea a drink or a food?", "Three?", "Four?"]
    items = with_unanswered(*generate(server, tmp_path, "jeopardy", questions, replies))
    assert list(items["text"]) == ["No", "Tea is a drink.", "I don't know.", "(no answer)"]
    assert list(items["reply"]) == replies[:4]
    asked = item_asks(items, resolved("jeopardy").query("iq_answer"), Sampling())
    assert list(asked) == list(items["item_id"][:2])


def stored_by_the_release(monkeypatch):
    add = Journal.add

    def without_version(journal, key, record):
        add(journal, key, {name: value for name, value in record.items() if name != "version"})

    monkeypatch.setattr(Journal, "add", without_version)


def test_a_stored_item_keeps_its_text(server, tmp_path, monkeypatch):
    stored_by_the_release(monkeypatch)
    generate(server, tmp_path, "jeopardy", ["Is a bat a bird?"], ["No, it is a mammal."])
    items, _ = generate(server, tmp_path, "jeopardy", ["Is a bat a bird?"], [])
    assert (items["text"][0], items["reply"][0]) == ("a mammal", "No, it is a mammal.")


def test_the_wrong_answer_that_an_older_grader_chose_stands(server, tmp_path, monkeypatch):
    subjects = pd.DataFrame({"subject": ["What powers the Sun?"], "answers": [["fusion"]]})
    settings, replies = resolved("jeopardy").wrong_answers, iter(["fission", "coal"])
    server.script = lambda *_: next(replies)
    with monkeypatch.context() as older, sampler_on(server, tmp_path) as sampler:
        stored_by_the_release(older)
        prompt = render(settings.prompt, {"subject": subjects["subject"][0], "key": "fusion"})
        sampling = sampler.sampling.but(temperature=1, max_tokens=32)
        # Asked together, the two could reach the server in either order.
        for attempt in (0, 1):
            sampler.sample(prompt, [attempt], sampling=sampling)
    with sampler_on(server, tmp_path) as sampler:
        assert list(write_wrong_answers(sampler, subjects, settings)["wrong"]) == ["coal"]
