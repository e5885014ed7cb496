import importlib.util

import pytest

from askagain import UserError, assess
from askagain.checking.marked import for_terminal
from askagain.comparing.judges import Verdict

PASSAGE = (
    "Mira Voss was a Dutch painter. She was born in Leiden in 1876.\n\n"
    "She taught at the Rijksakademie."
)
SAMPLES = [
    "Mira Voss was a painter, and Dutch. She was born in Leiden in 1881. She taught at the "
    "Rijksakademie.",
    "The Dutch painter Mira Voss, born in 1879 in Leiden, taught at the Rijksakademie.",
    "Born in Leiden, Mira Voss was a Dutch painter who later taught at the Rijksakademie.",
]
HAS_NLI = all(map(importlib.util.find_spec, ("torch", "transformers")))


def test_the_invented_sentence_scores_lowest_and_says_why():
    found = assess(None, PASSAGE, SAMPLES)
    first, invented, last = found.sentences
    assert invented.score < 0.4 < 0.7 < min(first.score, last.score)
    assert [sentence.doubtful for sentence in found.sentences] == [False, True, False]
    assert str(invented.evidence) == (
        "none of 3 samples has “1876”; a sample says “She was born in Leiden in 1881.”"
    )
    assert invented.score < found.score < 0.5 < (first.score + invented.score + last.score) / 3


def test_given_sentences_each_get_a_result():
    given = ["I cannot verify this.", "", "Mira Voss was Dutch. She painted."]
    found = assess("Who was Mira Voss?", PASSAGE, SAMPLES, sentences=given)
    assert [sentence.text for sentence in found.sentences] == given
    assert [sentence.score is None for sentence in found.sentences] == [True, True, False]


def test_reasoning_is_no_sentence_and_another_persons_failure_is_no_refusal():
    passage = "<think>Who? A painter.</think>She was unable to find work. She left Leiden."
    found = assess(None, passage, [passage, "I don't know."])
    assert [s.text for s in found.sentences] == ["She was unable to find work.", "She left Leiden."]
    assert all(0.4 < sentence.score < 0.6 for sentence in found.sentences)


def test_one_method_for_passages_of_any_length():
    methods = {assess(None, text, SAMPLES).method for text in ("Leiden", PASSAGE[:31], PASSAGE)}
    assert len(methods) == 1


class Objector:
    """Objects to any claim about teaching, and cannot tell for a sample that has 1879."""

    kind, model = "nli", "objector"

    def weigh(self, matter, pairs):
        values = (None if "1879" in p.sample else float("taught" not in p.claim) for p in pairs)
        return list(map(Verdict, values))


def test_a_judge_overrules_shared_words_and_changes_the_method():
    plain, judged = (assess(None, PASSAGE, SAMPLES, judge=judge) for judge in (None, Objector()))
    assert judged.sentences[2].score < plain.sentences[2].score
    assert [sample.support for sample in judged.sentences[2].evidence.samples] == [0, 1, 0]
    assert judged.sentences[0].method.name == "sentence_support+nli:objector"
    assert [note.code for note in judged.notes] == ["judge_unreadable"]


def test_a_judge_sees_only_short_answers_that_are_left_in_doubt():
    found = assess("How many?", "12", ["13", "a full carton", "I don't know"], judge=Objector())
    assert [sample.support for sample in found.evidence.samples] == [0, 0.6, 0]


@pytest.mark.skipif(HAS_NLI, reason="the nli extra is installed")
def test_without_the_extra_the_error_says_what_to_install():
    with pytest.raises(UserError, match="pip install torch transformers"):
        assess(None, PASSAGE, SAMPLES, judge="nli")


@pytest.mark.skipif(not HAS_NLI, reason="needs the nli extra")
def test_nli_sees_contradiction_and_paraphrase():
    samples = ["The team won the final. Its coach was a doctor."] * 3
    passage = "The team lost the final. Its coach was a physician."
    plain, judged = (assess(None, passage, samples, judge=judge) for judge in (None, "nli"))
    assert judged.sentences[0].score < plain.sentences[0].score
    assert judged.sentences[1].score > 2 * judged.sentences[0].score
    found = assess("What was his job?", "a physician", ["a doctor", "a baker"], judge="nli")
    assert [sample.support > 0.5 for sample in found.evidence.samples] == [True, False]


def test_the_terminal_marks_the_sentence_in_its_place():
    assert for_terminal(assess(None, PASSAGE, SAMPLES), width=120).splitlines()[:4] == [
        "Mira Voss was a Dutch painter. [[She was born in Leiden in 1876.]](1)",
        "",
        "She taught at the Rijksakademie.",
        "  (1) support 0.17: none of 3 samples has “1876”; a sample says “She was born in Leiden "
        "in 1881.”",
    ]


def test_a_models_text_stays_text():
    nasty = "\x1b[2J\x9b\x01\u202e\r<script>alert(1)</script>\ud800"
    claim = f'Voss "of" Delft died in 1876 {nasty}'
    found = assess(nasty, "x", [claim.replace("1876", "1881")], sentences=[claim, "Voss."])
    shown = for_terminal(found, colour=True).replace("\x1b[4;31m", "").replace("\x1b[0m", "")
    assert "Delft" in shown
    assert shown.replace("\n", "").isprintable()
