"""What must hold of any reply, on replies that are put together at random."""

import json
from functools import reduce
from operator import getitem

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from askagain import assess, grade, same_answer
from askagain.reading.fields import leaves

seeded = settings(max_examples=150, derandomize=True, deadline=None)

NAMES = st.sampled_from(
    ["Ulvik", "Tamsin", "Orrel", "Brandt", "Kessa", "Moravia", "Idris", "Quill"]
)
NUMBERS = st.integers(2, 5000).map(str)
FRAMES = st.sampled_from(
    [
        "{name} costs ${number} a month.",
        "Yes, {name} delivers within {number} days.",
        "The ferry to {name} takes {number} minutes.",
        "It was founded by {name} and has {number} members.",
        "We can't ship to {name} after {number} hours.",
        "Please call {name} on extension {number}.",
        "{name}",
        "{number}",
    ]
)
SENTENCES = st.lists(st.tuples(FRAMES, NAMES, NUMBERS), min_size=1, max_size=6)
QUESTIONS = st.sampled_from([None, "What should I know?", "Can I order today?"])
GREETINGS = st.sampled_from(["Hi!", "Hello there!", "Hi Maren,", "Sure!", "Thanks for asking!"])
LEAVES = st.none() | st.booleans() | st.integers(-99, 9999) | NAMES
KEYS = st.sampled_from(["city", "total", "sku", "items", "name", "paid"])
DATA = st.dictionaries(
    KEYS,
    st.recursive(
        LEAVES, lambda s: st.lists(s, max_size=3) | st.dictionaries(KEYS, s), max_leaves=6
    ),
    min_size=1,
)
SHORT_ANSWERS = st.sampled_from(
    [
        *("Ireland", "Northern Ireland", "Iceland", "lion", "sea lion", "lions", "Guinea"),
        *("Guinea-Bissau", "Verdi", "Giuseppe Verdi", "G. Verdi", "Apollo", "Apollo 11", "11"),
        *("eleven", "0.5", "1/2", "50%", "5 km", "5000 m", "5 miles", "$5 a month", "$5 a year"),
        *("yes", "No", "true", "USA", "United States", "left-pad", "left-trim", "Paris", "1921"),
        *("Paris, France", "Paris Hilton", "4 March 1921", "1921-03-04", "Oslo or Bergen"),
    ]
)


def written(sentences):
    return "\n".join(frame.format(name=name, number=number) for frame, name, number in sentences)


def score(question, answer, sample):
    return assess(question, answer, [sample] * 3).score


def reordered(data):
    if isinstance(data, dict):
        return {key: reordered(value) for key, value in reversed(data.items())}
    return list(map(reordered, data)) if isinstance(data, list) else data


@seeded
@given(QUESTIONS, SENTENCES.map(written) | DATA.map(json.dumps))
def test_a_reply_supports_itself(question, reply):
    assert score(question, reply, reply) == 1


@seeded
@given(QUESTIONS, SENTENCES, st.data())
def test_another_name_or_number_lowers_the_score(question, sentences, data):
    at = data.draw(st.integers(0, len(sentences) - 1))
    frame, name, number = sentences[at]
    other = data.draw(
        st.tuples(st.just(frame), NAMES, st.just(number))
        | st.tuples(st.just(frame), st.just(name), NUMBERS)
    )
    reply, changed = written(sentences), written([*sentences[:at], other, *sentences[at + 1 :]])
    # A name or a number by itself says no more than that it comes up.
    assume(written([other]) not in reply)
    assert score(question, changed, reply) < 1


@seeded
@given(DATA, LEAVES, st.data())
def test_another_leaf_sinks_the_score(reply, leaf, data):
    (*parents, last), old = data.draw(st.sampled_from(list(leaves(reply))))
    assume(json.dumps(old) != json.dumps(leaf))
    changed = json.loads(json.dumps(reply))
    reduce(getitem, parents, changed)[last] = leaf
    assert score("Fill it in.", json.dumps(changed), json.dumps(reply)) <= 0.3


@seeded
@given(DATA, DATA)
def test_the_order_of_keys_does_not_count(reply, other):
    samples = [json.dumps(reply), json.dumps(other)]
    as_given = assess("Fill it in.", json.dumps(reply), samples).score
    assert assess("Fill it in.", json.dumps(reordered(reply)), samples).score == as_given


@seeded
@given(QUESTIONS, GREETINGS, SENTENCES.map(written))
def test_a_greeting_does_not_count(question, greeting, reply):
    assert score(question, f"{greeting} {reply}", reply) == 1
    assert score(question, reply, f"{greeting} {reply}") == 1


@settings(seeded, max_examples=600)
@given(SHORT_ANSWERS, SHORT_ANSWERS)
def test_the_three_ways_to_compare_short_answers_never_contradict_each_other(a, b):
    assume(" or " not in b)  # As a key, that accepts either.
    same, label = same_answer(a, b, "answer"), grade(a, [b], "Which?").label
    support = score("Which?", a, b)
    assert same == same_answer(b, a, "answer")
    # A detail that only the answer has, as the France of "Paris, France", keeps it under 0.7.
    assert support > 0.3 if same else support < 0.7
    assert label != ("incorrect" if same else "correct")
