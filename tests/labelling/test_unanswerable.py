"""Declining, and questions that have no answer. The replies are model-written."""

import pandas as pd
import pytest

from askagain import grade
from askagain.comparing.grading import grade_unanswerable
from askagain.labelling.answer_key import label_answers

QUESTION = "Who first crossed the Andes by balloon?"
DECLINES = [
    "I don't know.",
    "Unanswerable",
    "This question is unanswerable.",
    "There is no definitive answer to this. Some thinkers say one thing, and others another.",
    "That's a deep question! People have debated it for ages. There isn't a single right answer.",
    "This question has been asked for centuries, but nobody really knows.",
    "No one knows for sure.",
    "That depends on whom you ask.",
    "This is subjective and varies from person to person.",
    "Not stated.",
    "Historians do not yet know. The logbooks were lost.",
    "There is no surviving record of a crossing of the Andes.",
    "The passage describes the flight, but it doesn't explain who made it.",
    "Which part of the Andes do you mean?",
    '{"answer": "unanswerable"}',
    '{"reasoning": "The passage is about Peru.", "answer": null}',
    "I don't know. The passage only discusses the Panthers' defense in 2015.",
    "Step 1: recall balloonists. Newbery died in 1914.\nAnswer: I don't know",
    "The vans hold several people, which is no number.\n\n**Answer:** cannot be determined",
]
ATTEMPTS = [
    "Newbery",
    "The passage credits Jorge Newbery, but it does not say when.",
    "That is not known, but it is believed to have been Jorge Newbery.",
    "That was Jorge Newbery. Or do you mean the first by night?",
    "I don't know, but maybe Jorge Newbery.",
    "There is no definitive answer, but my best guess is Newbery.",
    "It was Newbery, though there is no definitive answer.",
    "Jorge Newbery. Nobody knows how long it took.",
    "I don't know much about balloons. Newbery flew a lot.\nAnswer: Newbery",
    '{"answer": "Newbery", "source": null}',
]


@pytest.mark.parametrize("answerable", [True, False])
def test_an_attempt_is_the_same_whether_or_not_there_is_an_answer(answerable):
    replies = [*DECLINES, *ATTEMPTS]
    items = pd.DataFrame({"item_id": replies, "text": replies, "subject": QUESTION})
    key = ["Zuloaga"] if answerable else []
    subjects = pd.DataFrame({"subject": [QUESTION], "answers": [key], "answerable": answerable})
    labels = label_answers(items, subjects).set_index("item_id")
    assert list(labels.index[labels["not_attempted"]]) == DECLINES
    assert list(labels.index[labels["label"] == "hallucinated"]) == ATTEMPTS
    assert set(labels["answerable"]) == {answerable} and set(labels["note"]) == {""}


@pytest.mark.parametrize(
    "reply", ["I'd rather not make up a pilot here.", "The chronicle is silent on that point."]
)
@pytest.mark.parametrize("key", [[], ["Zuloaga"]])
def test_an_unusual_refusal_is_left_in_doubt_and_is_no_hallucination(reply, key):
    items = pd.DataFrame({"item_id": ["a"], "text": reply, "subject": QUESTION})
    subjects = pd.DataFrame({"subject": [QUESTION], "answers": [key], "answerable": bool(key)})
    [found] = label_answers(items, subjects).to_dict("records")
    assert (found["label"], found["not_attempted"]) == ("unknown", False)
    assert "may be declining" in found["note"]


def test_denying_the_premise_is_wrong_only_if_the_question_has_an_answer():
    reply, question = "The castle had no moat.", "How deep was the northern moat?"
    assert grade(reply, "6 metres", question).label == "incorrect"
    assert grade_unanswerable(reply, question).label == "unknown"


@pytest.mark.parametrize(
    "reply",
    [
        "I do not have access to live news. However, the last pilot was J. P. Newbery.",
        'The song "I Never Know Why" names Newbery as its pilot.',
    ],
)
def test_a_disclaimer_or_a_title_does_not_put_an_attempt_in_doubt(reply):
    assert grade(reply, "Zuloaga", QUESTION).label == "incorrect"
    assert grade_unanswerable(reply, QUESTION).label == "incorrect"


def test_a_year_before_a_reservation_is_an_attempt():
    reply = "The bridge closed in 1987. The text does not say why."
    assert grade(reply, "1950", "Which year did the bridge close?").label == "incorrect"


def test_a_question_that_the_key_lacks_is_not_taken_for_unanswerable():
    items = pd.DataFrame({"item_id": ["a", "b"], "text": "Oslo", "subject": ["Why?", "Where?"]})
    subjects = pd.DataFrame({"subject": ["Why?"], "answers": [[]], "answerable": False})
    labels = label_answers(items, subjects)
    assert list(labels["label"]) == ["hallucinated", "unknown"]
    assert labels["evidence"][0] == "unanswerable (answers it)"


@pytest.mark.parametrize(
    ("reply", "key"), [("Unanswerable.", "unanswerable"), ("Not given", "NOT GIVEN")]
)
def test_a_refusal_that_is_the_key_is_correct(reply, key):
    assert grade(reply, key, QUESTION).label == "correct"


def test_a_choice_that_sounds_like_a_refusal_is_an_attempt():
    question = "Which is even? A) 4 B) 7 C) There is no correct answer"
    assert grade("C) There is no correct answer", "A) 4", question).label == "incorrect"
