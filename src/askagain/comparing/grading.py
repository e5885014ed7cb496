"""Grading a reply against a key: as a value if it is one, and else by its words."""

import re
from collections.abc import Sequence

from askagain.comparing import wordy
from askagain.comparing.grades import DOUBT, Grade, Label, certain, in_doubt, no_answer
from askagain.comparing.keys import key_forms
from askagain.comparing.phrases import gives, is_telling
from askagain.comparing.quantities import as_quantity
from askagain.comparing.reservations import reconsidered
from askagain.comparing.short_answers import (
    SHORT,
    gives_key,
    grade_short_answer,
    hedges,
    is_all_that_is_said,
    is_list,
    split_compounds,
)
from askagain.comparing.sources import bare_keys
from askagain.comparing.terms import stems, terms
from askagain.comparing.values import as_verdict, stated_value
from askagain.reading.answers import (
    after_working,
    asks_yes_or_no,
    final_answer,
    own_turn,
    short_answer,
    worked_result,
)
from askagain.reading.choices import choices_in, picked
from askagain.reading.denials import asserted, denies
from askagain.reading.json_replies import answer_text
from askagain.reading.refusals import declines
from askagain.reading.talk import read_statement
from askagain.reading.text import visible, words
from askagain.reading.yes_no import read_yes_no

_MAX_KEY, _MAX_KEYS, _MAX_QUESTION = 400, 200, 8_000
_GLUED = re.compile(r"\b([a-z]{2,12})(?=[A-Z][a-z]|\d)|([a-z]{3})(?=\d\d?\b)|(\d{4})(?=[a-z]{2})")
# The mark of a footnote, which a chat page's text has lost the brackets of: "in 19962."
_FOOTNOTE = re.compile(
    r"\[\^?\d\d?\^?\]|(?:(?<=\b1[5-9]\d\d)|(?<=\b20[0-2]\d))[1-5]{1,3}(?=\.( |$))"
)
_ALTERNATIVES = re.compile(r"(\w+),? or (?:an? |the )?(\w+)\W*$")
_GUESS = re.compile(r"(?:(?:or )?it (?:could|might|may)(?: also)? be|(?:or )?maybe|perhaps) ", re.I)
_ANOTHER_GUESS = re.compile(rf"\.?\n{_GUESS.pattern}", re.I)
_GUESSES = re.compile(
    r"\b(?:(?:could|might|may) (?:also )?(?:be|have been)|maybe|perhaps|possibl\w+|probably|either"
    r"|guess\w*|candidates|options|one of (?:these|the following))\b(.*(?:\bor\b|,.*,).*)",
    re.I,
)


def grade(reply: str, gold: str | Sequence[str], question: str = "") -> Grade:
    """Whether a reply gives any of the answers in `gold`."""
    found = examine(reply, gold, question)
    if not isinstance(found, Grade):
        probability = wordy.probability(found)
        is_close = DOUBT[0] < probability < DOUBT[1]
        label: Label = "unknown" if is_close else "correct" if probability > 0.5 else "incorrect"
        found = Grade(label, probability, "by its words")
    if found.label not in ("correct", "incorrect") or found.reason.startswith("picks "):
        return found
    return reconsidered(reply, _keys(gold), question or "", found.label == "correct") or found


def is_correct(reply: str, gold: str | Sequence[str], question: str = "") -> bool:
    """The best guess, also where `grade` is in doubt."""
    return grade(reply, gold, question).probability > 0.5


def examine(reply: str, gold: str | Sequence[str], question: str) -> Grade | wordy.Measures:
    """A grade where a rule can tell, and else the measures that the fitted model takes."""
    keys = _keys(gold)
    question = (question or "")[:_MAX_QUESTION]
    if not keys:
        return Grade("unknown", 0.5, "no key")
    text = answer_text(visible(own_turn(reply), window=2_000, tail=2_000))
    # A key such as "Sorry!" or "What Is Love" would otherwise be read as the model's own talk.
    if {text, text.removesuffix(".").strip('`*"')}.intersection(keys):
        return certain(True, "the key itself")
    if text and not words(text + "".join(keys)):
        return certain(False, "other symbols")
    answer, final = short_answer(reply, question), final_answer(reply)
    if any(map(as_quantity, keys)):
        final = final or (after_working(reply, question) or "").partition("\n")[0]
    found = _grade_choice(final, text, keys, question) or _grade_yes_or_no(text, keys, question)
    if found:
        return found
    forms = [form for key in keys for form in _forms_for(key, text, question)]
    if not answer and _repeats_a_key(text, forms, question):
        return certain(True, "by its short answer")
    if _picks_the_other(text, forms, question):
        return certain(False, "picks another of the question's alternatives")
    if answer and is_all_that_is_said(answer, answer if final else text, question):
        verdicts = {form: gives_key(answer, form, question) for form in forms}
        if found := grade_short_answer(answer, verdicts, question):
            return found
        forms = [form for form in forms if verdicts[form] is None]
        if not final and len(words(text)) > len(words(answer)) + 3:
            text = answer
    return _as_wordy(final if final and answer else text, answer, forms, question)


def _keys(gold: str | Sequence[str]) -> list[str]:
    listed = [gold] if isinstance(gold, str | int | float) else list(gold)[:_MAX_KEYS]
    return [key for key in (worked_result(str(key)).strip()[:_MAX_KEY] for key in listed) if key]


def _grade_choice(final: str | None, text: str, keys: list[str], question: str) -> Grade | None:
    choices = choices_in(question)
    right = {letter for key in keys for letter in picked(key, choices)} if choices else set()
    if not right:
        return None
    letters = (final and picked(final, choices)) or picked(text, choices)
    if len(letters) > 1 and letters & right and len(words(text)) > 4 * len(letters) + SHORT:
        return in_doubt(False, "names several choices")
    if letters:
        return certain(letters <= right, "picks " + ", ".join(sorted(letters)))
    answer = short_answer(text, question)
    if not answer:
        return no_answer(text)
    meant = {letter for letter in choices if gives_key(answer, choices[letter], question="")}
    return certain(bool(meant) and meant <= right, "by the choices' words")


def _grade_yes_or_no(text: str, keys: list[str], question: str) -> Grade | None:
    expected = as_verdict(keys[0])
    if expected is None or (len(words(keys[0])) > 1 and not asks_yes_or_no(question)):
        return None
    reading = read_yes_no(text)
    if reading in ("yes", "no"):
        return certain((reading == "yes") == expected, f"says {reading}")
    if reading == "refusal" or not text or asks_yes_or_no(text):
        return no_answer(text)
    # "A whale is not a fish" answers by restating the question.
    claim = bare_keys(question)
    opening = next(iter(read_statement(text).claims), "")
    if any(claim <= bare_keys(clause) for clause in opening.replace(";", ",").split(", ")):
        return certain(denies(opening) != expected, "restates the question")
    return in_doubt(False, "says neither yes nor no") if asks_yes_or_no(question) else None


def _forms_for(key: str, text: str, question: str) -> Sequence[str]:
    """A key's optional part may be left out, not replaced: Pierre Curie for "(Marie) Curie"."""
    optional = re.match(r"(?:the )?\([A-Z][^()]{0,60}\) ([A-Z]\w+)", key)
    instead = optional and re.search(rf"\b(?!The\b)([A-Z]\w+) {re.escape(optional[1])}", text)
    if instead and all(is_telling(term, stems(f"{question} {key}")) for term in terms(instead[1])):
        return key_forms(key)[:1]
    return key_forms(key)


def _repeats_a_key(text: str, keys: Sequence[str], question: str) -> bool:
    """Whether what looks like an echo is a key that the question holds: "the state of Ohio"."""
    is_plain = len(words(text)) <= SHORT and asserted(text) == text
    return is_plain and any(gives_key(text, key, question) for key in keys)


def _picks_the_other(text: str, keys: Sequence[str], question: str) -> bool:
    """Whether a reply to "Bach or Mozart?" opens by saying that the one that is no key is it."""
    offered = _ALTERNATIVES.search(question)
    sides = offered.groups() if offered else ()
    wrong = [side for side in sides if not any(gives(side, key, "") for key in keys)]
    return len(wrong) == 1 and bool(re.match(rf"{wrong[0]} (?:is|was|has|came)\b", asserted(text)))


def _as_wordy(
    text: str, answer: str | None, keys: Sequence[str], question: str
) -> Grade | wordy.Measures:
    spaced = text if any(map(_GLUED.search, keys)) else _GLUED.sub(r"\g<0> ", text)
    spaced = split_compounds(_FOOTNOTE.sub("", spaced), keys, question)
    claims = asserted(spaced, question, " ".join(k for k in keys if _is_quoted(k, text)))
    measures = wordy.measure(claims, keys, question)
    if not _holds_key(measures):
        was_named = claims != spaced and _holds_key(wordy.measure(spaced, keys, question))
        if was_named and not declines(text):
            return certain(False, "names the key only to deny it")
        about_it = (line for line in claims.split("\n") if "answer" not in line.lower())
        new = stems(" ".join(about_it)) - stems(question)
        # A word that a refusal leaves behind is no attempt.
        if not answer and len(new) <= declines(text) and not measures["picked from the question"]:
            is_denial = denies(spaced) and not declines(text)
            return certain(False, "only denies") if is_denial else no_answer(text)
    if measures["other value"] and all(stated_value(claims, key, question) for key in keys):
        return certain(False, "another value")
    if _is_only_a_guess(claims, keys, question):
        return certain(False, "several guesses")
    if measures["rival"]:
        return certain(False, "a rival of the key")
    if measures["whole key, which the question holds"] and _asks_for_another(keys, question):
        return in_doubt(wordy.probability(measures) > 0.5, "only a key that the question holds")
    return measures


def _is_quoted(key: str, text: str) -> bool:
    return " ".join(words(key)) in " ".join(words(text))


def _asks_for_another(keys: Sequence[str], question: str) -> bool:
    """A list of aliases may hold the name that the question starts from: "Who was Il Duce?"."""
    asked = stems(question)
    is_new = any(terms(key) and asked.isdisjoint(stems(key)) for key in keys)
    return is_new and " or " not in question


def _is_only_a_guess(claims: str, keys: Sequence[str], question: str) -> bool:
    """Whether the key stands among several guesses, and nowhere else."""
    claims = _ANOTHER_GUESS.sub(" or ", claims) if _GUESS.match(claims) else claims
    guesses = _GUESSES.search(claims)
    listed = claims if is_list(claims) else guesses[1] if guesses else ""
    rest = claims.replace(listed, "")
    return hedges(listed, keys, question) and not wordy.measure(rest, keys, question)["whole key"]


def _holds_key(measures: wordy.Measures) -> bool:
    return bool(measures["whole key"]) and not measures["whole key, which the question holds"]
