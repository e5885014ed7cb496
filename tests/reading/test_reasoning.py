import math

import pytest

from askagain.reading.reasoning import without_reasoning
from askagain.reading.text import visible
from askagain.reading.verdict_tokens import probability_of_yes

FORMS = [
    ("<think>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("<seed:think>", "</seed:think>"),
    ("◁think▷", "◁/think▷"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>\n<|begin_of_solution|>"),
    ("Thinking...\n", "\n...done thinking.\n\n"),
]


@pytest.mark.parametrize(("opens", "closes"), FORMS)
def test_reasoning_is_removed_whole_opened_by_the_template_or_cut_off(opens, closes):
    assert visible(f"{opens}Maybe Bergen.{closes}Oslo") == "Oslo"
    assert visible(f"Maybe Bergen.{closes}Oslo") == "Oslo"
    assert visible(f"{opens}Maybe Bergen.") == ""


def test_the_word_analysis_is_no_marker():
    assert without_reasoning("analysis of variance") == "analysis of variance"


def step(token, yes=None):
    others = [["Yes", math.log(yes)], ["No", math.log(1 - yes)]] if yes else []
    return [token, -0.1, others]


THOUGHT = [step("Yes", 0.3), step(","), step(" maybe"), step(".")]


@pytest.mark.parametrize(
    ("reply", "before"),
    [
        ("Yes.", [step("<think>"), *THOUGHT, step("</think>"), step("\n\n")]),
        ("Yes.", THOUGHT),  # Ollama lists the thinking tokens without their tags.
        ("Yes, maybe.</think>Yes.", [*THOUGHT, step("</think>")]),
    ],
)
def test_the_probability_is_read_from_the_answer(reply, before):
    logprobs = [*before, step("Yes", 0.9), step(".")]
    assert probability_of_yes(reply, logprobs) == pytest.approx(0.9)


def test_reasoning_that_gave_no_answer_has_no_probability():
    assert probability_of_yes("", THOUGHT) is None
    assert probability_of_yes("<think>Yes, maybe.", [step("<think>"), *THOUGHT]) is None
