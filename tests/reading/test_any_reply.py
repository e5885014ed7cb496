"""What holds for every reader, and how they do on the shared cases and recordings."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import askagain
from askagain import grade, is_correct
from askagain.comparing.agreement import same_answer
from askagain.reading.facts import read_fact
from askagain.reading.first_answer import short_answer
from askagain.reading.lists import read_codes, read_list
from askagain.reading.refusals import is_refusal
from askagain.reading.surnames import read_surnames
from askagain.reading.titles import read_titles
from askagain.reading.verdict_tokens import probability_of_yes
from askagain.reading.yes_no import read_yes_no

PIECES = [
    *"\"'*_()[]{}:,.|-?$²٣İ \n\ud800",
    "1. ",
    "Yes",
    "no",
    "Answer: ",
    " is ",
    " by ",
    " and ",
]
PIECES += ["Ada Byron", "A.", "OSL", "Oslo Airport", "Peru", '{"answer": ', "</think>", "|---|\n"]
PIECES += ["one ", "hundred ", " or ", "I don't know", "Clue: "]
REPLIES = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=40)
FIELDS = ["name", "country", "continent", "answer"]


def read_all(reply):
    readers = [read_yes_no, read_titles, read_surnames, read_codes, read_list, short_answer]
    facts = [read_fact(reply, field) for field in FIELDS]
    return [reader(reply) for reader in readers] + facts + [is_refusal(reply)]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(REPLIES, REPLIES)
def test_reasoning_changes_no_reading(reply, reasoning):
    reasoning = reasoning.replace("</think>", "")
    reply = reply.replace("</think>", "")
    assert read_all(f"<think>{reasoning}</think>{reply}") == read_all(reply)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(REPLIES, REPLIES, st.sampled_from(FIELDS))
def test_agreement_is_symmetric_and_an_answer_agrees_with_itself(a, b, field):
    assert same_answer(a, b, field) == same_answer(b, a, field)
    assert field == "name" or same_answer(a, a, field) == (read_fact(a, field) is not None)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(REPLIES, REPLIES, st.sampled_from(["Name it", "Is it? A) Peru B) 1", "Is it?", "1 or 2?"]))
def test_any_reply_gets_a_grade_that_fits_its_probability(reply, key, question):
    graded = grade(reply, [key], question)
    assert 0 < graded.probability < 1
    assert graded.label == "unknown" or (graded.label == "correct") == (graded.probability > 0.5)


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize(
    ("name", "read", "arguments", "floor"),
    [
        ("yes_no", read_yes_no, ["reply"], 0.98),
        ("titles", read_titles, ["reply"], 0.97),
        ("surnames", read_surnames, ["reply"], 0.97),
        ("answers", is_correct, ["reply", "gold", "question"], 0.97),
        ("airports", same_answer, ["a", "b", "field"], 0.97),
    ],
)
def test_shared_cases(shared, name, read, arguments, floor):
    cases = read_lines(shared / "cases" / f"{name}.jsonl")
    pairs = [(read(*(case[key] for key in arguments)), case["expect"]) for case in cases]
    assert sum(got == expected for got, expected in pairs) >= floor * len(cases)
    assert ("yes", "no") not in pairs
    assert ("no", "yes") not in pairs


@pytest.mark.parametrize(
    ("rating", "low", "high"),
    [("def_correct_predictions", 0.5, 1), ("def_incorrect_predictions", 0, 0.03)],
)
def test_grading_against_human_ratings(shared, rating, low, high):
    accepted = [
        is_correct(answer, row["answer"], row["question"])
        for row in read_lines(shared / "data/nq-open/rated_answers.jsonl")
        for answer in row[rating]
        if answer not in row["answer"]
    ]
    assert low <= sum(accepted) / len(accepted) <= high


def test_real_world_cases(shared):
    cases = read_lines(shared / "cases/real_world.jsonl")
    passed = [getattr(askagain, case["call"])(*case["args"]) == case["expect"] for case in cases]
    assert sum(passed) >= 0.95 * len(cases)


def test_probabilities_after_reasoning(shared):
    for case in read_lines(shared / "cases/files/probability_of_yes.jsonl"):
        found = probability_of_yes(case["reply"], case["logprobs"])
        assert found == pytest.approx(case["expected"], abs=0.001)


@pytest.mark.parametrize(("name", "floor"), [("NQ", 0.89), ("TQ", 0.94)])
def test_the_stored_weights_agree_with_people(shared, name, floor):
    rows = json.loads((shared / f"data/evouna/{name}.json").read_text(encoding="utf-8"))[::4]
    agreed = [
        is_correct(row["answer_gpt4"], row["golden_answer"].split("/"), row["question"])
        == row["judge_gpt4"]
        for row in rows
    ]
    assert sum(agreed) >= floor * len(agreed)


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry for any confusion, but as a text-based AI model, I don't have that.",
        "Apologies for any confusion, but as an AI, I don't have access. Therefore, I am",
        "I apologize for the confusion in my previous response, but I cannot tell.",
        "My apologies for any inconvenience this may cause. I do not know.",
        "Sorry for the confusion",
        "The requested information is unavailable. Please provide a valid option.",
        "[No output]",
    ],
)
def test_a_polite_refusal_is_no_answer_and_does_not_agree_with_itself(reply):
    assert [read_fact(reply, field) for field in FIELDS] == [None] * 4
    assert read_surnames(reply) == read_titles(reply) == []
    assert is_refusal(reply)
    assert askagain.assess("Who?", reply, [reply] * 3).score is None
    assert grade(reply, "Lima").label == "not_attempted"


@pytest.mark.parametrize(
    "call",
    [
        '<tool_call>[{"name": "get_city", "arguments": {"country": "Peru"}}]</tool_call>',
        '<tool_call>[{"name": "get_city", "arguments": {"country": "Peru"}}]</tool',
        '[TOOL_CALLS] [{"name": "get_city", "arguments": {"country": "Peru"}}]',
    ],
)
def test_the_call_of_a_tool_is_no_answer_in_words_but_is_compared(call):
    assert read_all(call) == read_all("")
    assert askagain.assess("Which?", call, [call] * 3).score == 1
    assert askagain.assess("Which?", call, [call.replace("Peru", "Chile")] * 3).score == 0


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Apologies for the confusion. It is Lima.", "Lima"),
        ("I'm sorry for the mistake, but the answer is Lima.", "Lima"),
        ('<tool_call>{"name": "get_city"}</tool_call>\nLima', "Lima"),
        ("Sorry for Party Rocking", "Sorry for Party Rocking"),
    ],
)
def test_the_answer_after_an_aside_is_read(reply, answer):
    assert short_answer(reply, "Which?") == answer
    assert askagain.assess("Which?", answer, [reply]).score == 1
    # A call is a claim too, which the bare answer does not make.
    assert askagain.assess("Which?", reply, [answer]).score == ("tool_call" not in reply)


def test_an_apology_makes_no_refusal_of_what_follows():
    assert read_yes_no("I apologize for any confusion. I could not find that paper.") == "no"
    reply = "Sorry for the confusion. The authors are Ada Byron and Alan Turing."
    assert read_surnames(reply) == ["byron", "turing"]
    assert not is_refusal(reply)
