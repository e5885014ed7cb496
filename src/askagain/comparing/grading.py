"""Grading a reply against a key: as a value if it is one, and else by its words."""

import re
from collections.abc import Sequence

from askagain.comparing import wordy
from askagain.comparing.grades import (
    DECLINES,
    DOUBT,
    MAY_DECLINE,
    Grade,
    Label,
    certain,
    in_doubt,
    no_answer,
)
from askagain.comparing.keys import key_forms, keys_of, without_codes
from askagain.comparing.phrases import Fit
from askagain.comparing.quantities import as_quantity
from askagain.comparing.reservations import reconsidered
from askagain.comparing.short_answers import SHORT, fit, hedges, is_list, is_short, split_compounds
from askagain.comparing.sources import verdict_on
from askagain.comparing.structure import match_data
from askagain.comparing.terms import KINDS, stems, terms
from askagain.comparing.tolerance import is_within_range
from askagain.comparing.values import as_verdict, stated_value
from askagain.logistic import Measures
from askagain.reading.answers import after_working, asks_yes_or_no, final_answer, own_turn
from askagain.reading.choices import ALTERNATIVES, choices_in, picked
from askagain.reading.denials import asserted, denies
from askagain.reading.first_answer import short_answer
from askagain.reading.json_replies import answer_text
from askagain.reading.refusals import declines
from askagain.reading.reply import read, read_answer
from askagain.reading.sentences import split_sentences
from askagain.reading.talk import read_statement
from askagain.reading.text import fold, in_title_case, visible, words
from askagain.reading.withholding import stance_of
from askagain.reading.yes_no import read_yes_no

_MAX_QUESTION = 8_000
_FEW_ALIASES = 10
# A chat page's text loses the brackets of its footnotes, and the spaces around its links.
_FOOTNOTE = re.compile(r"\[\^?\d\d?\^?\]|(?<=\b(?:1[5-9]\d|20[0-2])\d)[1-5]{1,3}(?=\.( |$))")
_GLUED = re.compile(r"\b([a-z]{2,12})(?=[A-Z][a-z]|\d)|([a-z]{3})(?=\d\d?\b)|(\d{4})(?=[a-z]{2})")
_GUESS = re.compile(
    r"\b(?:(?:it )?(?:could|might|may) (?:also )?(?:be|have been)|maybe|perhaps|possibl\w+|probably"
    r"|either|guess\w*|candidates|options|one of (?:these|the following))\b",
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
    if found.reason.startswith("picks "):
        return found
    stance = stance_of(reply, question or "") if found.probability < DOUBT[0] else "answers"
    if stance == "declines":
        return DECLINES
    if stance == "may decline" and found.label == "incorrect":
        return MAY_DECLINE
    if found.label not in ("correct", "incorrect"):
        return found
    return reconsidered(reply, keys_of(gold), question or "", found.label == "correct") or found


def grade_unanswerable(reply: str, question: str) -> Grade:
    """Any answer is wrong."""
    stance, reading = stance_of(reply, question), read_answer(reply, question)
    if stance == "declines" or not reading.answers:
        return DECLINES if stance == "declines" or reading.refused else no_answer(reply)
    return Grade("incorrect", 0.01, "answers it") if stance == "answers" else MAY_DECLINE


def examine(reply: str, gold: str | Sequence[str], question: str) -> Grade | Measures:
    """A grade where a rule can tell, and else the measures that the fitted model takes."""
    keys = keys_of(gold)
    question = (question or "")[:_MAX_QUESTION]
    if not keys:
        return Grade("unknown", 0.5, "no key")
    if found := _grade_record(reply, keys):
        return found
    text = answer_text(visible(own_turn(reply), window=2_000, tail=2_000))
    # A key such as "Sorry!" or "What Is Love" would otherwise be read as the model's own talk.
    bare = text.removesuffix(".").strip('`*"')
    is_talk = declines(text) or (bare.endswith("!") and not read_statement(text).claims)
    said = {fold(bare), fold(bare).rstrip("!")} if is_talk else set()
    if {text, bare}.intersection(keys) or said.intersection(map(fold, keys)):
        return certain(True, "the key itself")
    if text and not words(text + "".join(keys)):
        return certain(False, "other symbols")
    answer, final = short_answer(reply, question), final_answer(reply)
    if any(map(as_quantity, keys)):
        final = (after_working(reply, question) or "").partition("\n")[0]
    found = _grade_choice(final, text, keys, question) or _grade_yes_or_no(text, keys, question)
    if found:
        return found
    if any(is_within_range(answer or asserted(text), key, question) for key in keys):
        return certain(True, "within the key's range")
    forms = [form for key in without_codes(keys, text) for form in key_forms(key)]
    if _picks_the_other(text, forms, question):
        return certain(False, "picks another of the question's alternatives")
    if answer and text.count("\n") > 1 and is_short((text,)):  # a list of single words
        answer = ", ".join(split_sentences(text))
    if answer and _is_all_that_is_said(answer, answer if final else text, question):
        if hedges(answer.partition("(")[0].strip(), forms, question):
            return _of_guesses(answer)
        best = max(fit(answer, form, question) for form in forms)
        if best == Fit.SAME and _only_echoes(answer, forms, question):
            return in_doubt(False, "gives only what the question holds")
        if best in (Fit.SAME, Fit.OTHER):
            return certain(best == Fit.SAME, "by its short answer")
        if best != Fit.OPEN:
            return in_doubt(best == Fit.LIKELY, "one is only part of the other")
        forms = [form for form in forms if fit(answer, form, question) == Fit.OPEN]
        if _is_a_fragment(answer, forms, question):
            chance = wordy.probability(wordy.measure(answer, forms, question))
            return in_doubt(chance > 0.5, "one is only part of the other")
        if not final and len(words(text)) > len(words(answer)) + 3:
            text = answer
    return _as_wordy(final if final and answer else text, answer, forms, question)


def _grade_record(reply: str, keys: list[str]) -> Grade | None:
    """Against keys that are JSON objects, field by field."""
    records = [read(key) for key in keys if key[0] + key[-1] == "{}"]
    if not (records and all(key.fields for key in records) and (ours := read(reply)).fields):
        return None
    if any(key.data == ours.data for key in records):
        return certain(True, "the key itself")
    found = [match_data(key.data, ours.data) for key in records]
    if "same" in found or "cannot tell" not in found:
        return certain("same" in found, "by its fields")
    return in_doubt(False, "has other or further fields")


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
    meant = {letter for letter in choices if fit(answer, choices[letter], "") > Fit.UNLIKELY}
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
    opening = next(iter(read_statement(text).claims), "")
    if (says := verdict_on(question, opening)) is not None:
        return certain(says == expected, "restates the question")
    return in_doubt(False, "says neither yes nor no") if asks_yes_or_no(question) else None


def _is_all_that_is_said(answer: str, text: str, question: str) -> bool:
    """Whether the reply is this short answer, with at most a remark after it."""
    said = words(answer)
    restates = len(said) > 3 and len(set(terms(answer)) & set(terms(question))) > 1
    if (restates and not answer.isupper()) or "不是" in text or text.count("=") > 1:
        return False
    is_name = len(said) <= 2 * SHORT and (in_title_case(answer) or answer.isupper())
    if len(words(text)) - len(said) <= 3:
        return len(said) <= SHORT or is_name or is_list(answer)
    opening = split_sentences(text)[0].partition(" (")[0].partition(" because ")[0]
    leads = words(text)[: len(said)] == said and len(words(opening)) <= len(said) + 3
    is_bare = is_name or (len(said) <= 2 and not answer.islower())
    return is_bare and leads and not is_list(text)


def _is_a_fragment(answer: str, keys: Sequence[str], question: str) -> bool:
    """Death, for Death of a Salesman. The fitted model has seen few such, and would pass it."""
    said = stems(answer) - stems(question)
    holding = [stems(key) - stems(question) - KINDS for key in keys if said and said <= stems(key)]
    return bool(holding) and all(2 * len(said) <= len(due) for due in holding)


def _only_echoes(answer: str, keys: Sequence[str], question: str) -> bool:
    """Tinker, for whom Tinker Air Force Base is named after, unless the question offers names."""
    asked = stems(question)
    if not answer.replace(" ", "").isalpha() or {"or", "between", "which"} & set(words(question)):
        return False
    return (
        bool(stems(answer)) and stems(answer) <= asked and not any(stems(k) <= asked for k in keys)
    )


def _picks_the_other(text: str, keys: Sequence[str], question: str) -> bool:
    """Whether a reply to "Bach or Mozart?" opens by saying that the one that is no key is it."""
    offered = ALTERNATIVES.search(question)
    sides = offered.groups() if offered else ()
    wrong = [side for side in sides if all(fit(side, key, "") <= Fit.OPEN for key in keys)]
    return len(wrong) == 1 and bool(re.match(rf"{wrong[0]} (?:is|was|has|came)\b", asserted(text)))


def _as_wordy(
    text: str, answer: str | None, keys: Sequence[str], question: str
) -> Grade | Measures:
    spaced = text if any(map(_GLUED.search, keys)) else _GLUED.sub(r"\g<0> ", text)
    spaced = split_compounds(_FOOTNOTE.sub("", spaced), keys, question)
    quoted = (key for key in keys if " ".join(words(key)) in " ".join(words(text)))
    claims = asserted(spaced, question, " ".join(quoted))
    measures = wordy.measure(claims, keys, question)
    if not _holds_key(measures):
        was_named = claims != spaced and _holds_key(wordy.measure(spaced, keys, question))
        if was_named and not declines(text):
            return certain(False, "names the key only to deny it")
        about_it = (line for line in claims.split("\n") if "answer" not in line.lower())
        new = stems(" ".join(about_it)) - stems(question)
        # A word that a refusal leaves behind is no attempt.
        is_empty = len(new) <= (declines(text) and not any(map(str.isdigit, new)))
        if not answer and is_empty and not measures["picked from the question"]:
            is_denial = denies(spaced) and not read_statement(text).declined
            return certain(False, "only denies") if is_denial else no_answer(text)
    if measures["other value"] and all(stated_value(claims, key, question) for key in keys):
        return certain(False, "another value")
    if _is_only_a_guess(claims, keys, question):
        return _of_guesses(claims)
    if measures["rival"]:
        return in_doubt(False, "a rival of the key")
    # Among dozens of aliases, a word of one will stand somewhere in any long reply.
    is_plain = measures["whole key as written"] or measures["whole key in the first sentence"]
    is_one_word = measures["whole key"] and not measures["whole key, by its length"]
    if is_one_word and not is_plain and len(keys) > _FEW_ALIASES:
        return in_doubt(False, "has only a stray word of an alias")
    # A list of aliases may hold the name that the question starts from: "Who was Il Duce?".
    is_asked = measures["whole key, which the question holds"] and " or " not in question
    if is_asked and any(stems(key) and stems(question).isdisjoint(stems(key)) for key in keys):
        return in_doubt(wordy.probability(measures) > 0.5, "only a key that the question holds")
    if measures["near miss"] and wordy.probability(measures) > 0.5:
        return in_doubt(True, "a near miss of the key")
    return measures


def _of_guesses(text: str) -> Grade:
    """Two plain words may be two names for one thing: "a solidus or slash"."""
    may_be_one = re.search(r"[a-z] or [a-z]", text) and text.count(" or ") == 1
    is_sure = _GUESS.search(text) or not may_be_one
    return (certain if is_sure else in_doubt)(False, "several guesses")


def _is_only_a_guess(claims: str, keys: Sequence[str], question: str) -> bool:
    """Whether the key stands among several guesses, and nowhere else."""
    is_asked = (found := _GUESS.search(claims)) and found[0].lower() in question.lower()
    rest, *guesses = [claims] if is_asked else _GUESS.split(claims)
    listed = " or ".join(guess.partition("\n")[0].strip(" .,:") for guess in guesses)
    rest += "".join(guess.partition("\n")[2] for guess in guesses)
    listed, rest = (claims, "") if is_list(claims) else (listed, rest)
    return hedges(listed, keys, question) and not wordy.measure(rest, keys, question)["whole key"]


def _holds_key(measures: Measures) -> bool:
    return bool(measures["whole key"]) and not measures["whole key, which the question holds"]
