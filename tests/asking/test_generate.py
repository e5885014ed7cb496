import math

import pytest
from samplers import resolved, sampler_on

from askagain.asking.generate import generate_items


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
