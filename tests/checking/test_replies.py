"""Whatever takes a reply takes a message or a completion too."""

import json
from types import SimpleNamespace

import pytest

from askagain import (
    UserError,
    grade,
    is_correct,
    read_surnames,
    read_titles,
    read_yes_no,
    same_answer,
)


def message(text):
    return {"role": "assistant", "content": text}


FORMS = [
    message,
    lambda text: SimpleNamespace(**message(text)),
    lambda text: {"choices": [{"message": message(text)}]},
    lambda text: json.dumps({"choices": [{"message": message(text)}]}),
    lambda text: message([{"type": "text", "text": text}]),
]


@pytest.mark.parametrize("form", FORMS)
def test_a_reply_is_read_in_any_form(form):
    question = [{"role": "user", "content": "Which one hoots? A) Lark B) Owl"}]
    assert grade(form("Owl"), "B", question).label == "correct"
    assert not is_correct(form("Lark"), "B", question)
    assert same_answer(form("Holland"), form("The Netherlands"), "country")
    assert read_yes_no(form("No.")) == "no"
    assert read_titles(form("1. Graph Drawing")) == ["Graph Drawing"]
    assert read_surnames(form("Kurt Gödel")) == ["godel"]


def test_what_is_no_reply_is_named():
    with pytest.raises(UserError, match="`reply` must be a string, an assistant's message"):
        grade(["Owl"], "Owl")
