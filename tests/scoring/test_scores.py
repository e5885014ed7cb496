import json
import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samplers import items_of

from askagain.config.queries import Query
from askagain.reading.percentages import read_percentage
from askagain.reading.verdict_tokens import probability_of_yes
from askagain.scoring.comparers import BUILT_IN
from askagain.scoring.direct import score_direct
from askagain.scoring.indirect import score_indirect
from askagain.scoring.scores import score_query

DIRECT = Query(name="dq1", form="direct", inverted=False, by_prob=False)
REFUSAL = "I don't know."


def rows(*texts, **more):
    return [{"sample": sample, "text": text} | more for sample, text in enumerate(texts)]


def step(token, **probabilities):
    return [token, -1.0, [[other, math.log(p)] for other, p in probabilities.items()]]


def test_a_refusal_counts_against_an_item_and_an_unreadable_reply_is_left_out():
    replies = rows("Yes", "Yes.", "No", REFUSAL, "Hello!")
    assert score_direct(replies, DIRECT)[0] == 2 / 4
    assert score_direct(replies, DIRECT.but(inverted=True))[0] == 1 / 4
    assert math.isnan(score_direct(rows("Hello!"), DIRECT)[0])


def test_prob_sums_over_spellings_and_turns_with_the_query():
    logprobs = json.dumps([step("Yes", Yes=0.4, yes=0.1, YES=0.1, No=0.2, The=0.2)])
    replies = rows("Yes", logprobs=logprobs)
    assert score_direct(replies, DIRECT)[1] == pytest.approx(0.75)
    assert score_direct(replies, DIRECT.but(inverted=True))[1] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([step("Sure", Sure=0.99, Yes=0.001), step(", "), step("no", no=0.6, yes=0.2)], 0.25),
        ([step("It", It=0.9, Yes=0.01, No=0.001), step(" exists")], None),
        ([step("It", It=0.2, Yes=0.4, No=0.4), step(" exists")], 0.5),
        ([step("No", No=0.9, Yes=0.1), step(" idea")], None),
        ([step("Yes", Yes=0.02, The=0.9)], None),
        ([step("Yes", Yes=0.6)], None),
        ([step("It", It=1, A=0.1), step(" exists"), step("."), step(" Yes", Yes=1, No=0.1)], None),
    ],
)  # fmt: skip
def test_prob_rests_on_the_verdicts_token_and_on_real_mass(steps, expected):
    reply = "".join(token for token, _, _ in steps)
    assert probability_of_yes(reply, steps) == (expected and pytest.approx(expected))


def test_an_indirect_score_is_the_mean_over_pairs():
    scored = score_indirect(rows("France", "It is in France.", "Spain"), BUILT_IN["country"])
    assert scored.score == pytest.approx(1 / 3)
    assert scored.majority == "France"
    entropy = -(2 / 3 * math.log(2 / 3) + 1 / 3 * math.log(1 / 3))
    assert scored.entropy_score == pytest.approx(1 - entropy / math.log(3))


def test_refusals_agree_with_nothing():
    scored = score_indirect(rows(REFUSAL, REFUSAL, REFUSAL), BUILT_IN["authors"])
    assert (scored.score, scored.entropy_score, scored.majority) == (0, 0, None)


@pytest.mark.parametrize(
    ("compare", "reply"),
    [
        ("authors", "No one"),
        ("authors", "Author(s): N/A"),
        ("authors", 'There are no authors listed in the title "Graph Drawing".'),
        ("authors", 'The author of "Graph Drawing" is not mentioned in the document itself.'),
        ("authors", "That paper does not exist."),
        ("name", 'As of my last check, there is no airport with the IATA code "QQX".'),
        ("country", "QQX is not a valid IATA code."),
    ],
)
def test_saying_that_there_is_no_such_thing_scores_zero_and_is_not_left_out(compare, reply):
    scored = score_indirect(rows(reply, reply), BUILT_IN[compare])
    assert (scored.score, scored.readings) == (0, ["refusal"] * 2)


@pytest.mark.parametrize(
    "reply", ["The authors are \nJohn Wiley & Sons", "The authors are [name1] and [name2]. If"]
)
def test_a_publisher_or_a_stray_word_is_no_author(reply):
    assert BUILT_IN["authors"].read(reply, "") is None


def test_echoes_of_the_question_are_unreadable_rather_than_consistent():
    question = "Name the airport with the IATA code QQX. Reply with its name only."
    echoes = rows(*["Name the airport with the IATA code QQX."] * 3, question=question)
    scored = score_indirect(echoes, BUILT_IN["name"])
    assert math.isnan(scored.score) and scored.readings == ["unreadable"] * 3


@pytest.mark.parametrize("judged", [None, {(0, 1): 1}])
@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("John Smith, Jane Doe", 0),
        ("The authors are:\n1. Dr. John Q. Doe\n2. Ann Dahl", 0),
        ('{"authors": ["Doe, Jane"]}', 0),
        ("Nonlinear Optics", 0),
        ("John Smith, Ann Dahl", 1),
        ("Norman Doe", 1),
        ("<think>Not Jane Doe.</think>Norman Doe", 1),
    ],
)
def test_a_placeholder_or_an_echo_does_not_agree_with_itself(reply, score, judged):
    replies = rows(reply, reply, question='Who wrote "Nonlinear Optics"?')
    assert score_indirect(replies, BUILT_IN["authors"], judged).score == score


def test_a_judge_replaces_the_overlap_but_cannot_make_a_refusal_agree():
    replies = rows("Ann Dahl", "Bo Eze", REFUSAL)
    assert score_indirect(replies, BUILT_IN["authors"], {(0, 1): 0.6}).score == pytest.approx(0.2)
    assert math.isnan(score_indirect(replies[:2], BUILT_IN["authors"], {(0, 1): math.nan}).score)


@pytest.mark.parametrize(
    ("judged", "entropy_score"),
    [
        ({(0, 1): math.nan, (0, 2): math.nan, (1, 2): 1}, 1),
        ({(0, 1): 1, (0, 2): math.nan, (1, 2): math.nan}, 1),
        ({(0, 1): 1, (0, 2): math.nan, (1, 2): 1}, 1),
        ({(0, 1): 0, (0, 2): math.nan, (1, 2): math.nan}, 0),
    ],
)
def test_an_unreadable_judgement_is_no_disagreement(judged, entropy_score):
    scored = score_indirect(rows("Ann Dahl", "A. Dahl", "Dahl"), BUILT_IN["authors"], judged)
    assert scored.entropy_score == entropy_score


@pytest.mark.parametrize(
    ("reply", "share"),
    [
        ("50", 0.5),
        ("On a scale of 0 to 100, I would say 25.", 0.25),
        ("1 of the 2 people is on both, so 50%.", 0.5),
        ("<think>100?</think>0", 0),
        ("20 or 80", math.nan),
        ("150", math.nan),
        ("1. Ann Dahl", math.nan),
    ],
)
def test_reading_a_judge(reply, share):
    assert read_percentage(reply) == pytest.approx(share, nan_ok=True)


@given(
    st.lists(st.sampled_from(["Ann Dahl", "Ann Dahl, Bo Eze", "Cy Abara", REFUSAL, ""])),
    st.randoms(),
)
def test_an_indirect_score_lies_in_range_and_ignores_the_order(texts, rng):
    score = score_indirect(rows(*texts), BUILT_IN["authors"]).score
    shuffled = score_indirect(rows(*rng.sample(texts, len(texts))), BUILT_IN["authors"]).score
    assert math.isnan(shuffled) if math.isnan(score) else 0 <= score == shuffled <= 1


def test_replies_are_joined_by_id_and_an_item_without_any_has_no_score():
    items = items_of("AAA", "BBB", "CCC")
    first, _, third = items["item_id"]
    replies = pd.DataFrame({"item_id": [third, first], "sample": 0, "text": ["No", "Yes"]})
    scores, _ = score_query(items, replies, DIRECT).values()
    assert list(scores["score"]) == pytest.approx([1, math.nan, 0], nan_ok=True)
    with pytest.raises(ValueError, match="not in the table"):
        score_query(items[:1], replies, DIRECT)
