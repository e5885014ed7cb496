"""Grading replies to multiple-choice and yes/no questions."""

from askagain.comparing.grades import Grade, certain, in_doubt, no_answer
from askagain.comparing.short_answers import SHORT, gives_key
from askagain.comparing.sources import bare_keys
from askagain.comparing.values import as_verdict
from askagain.reading.answers import asks_yes_or_no, short_answer
from askagain.reading.choices import choices_in, picked
from askagain.reading.denials import denies
from askagain.reading.talk import read_statement
from askagain.reading.text import words
from askagain.reading.yes_no import read_yes_no


def grade_choice(final: str | None, text: str, keys: list[str], question: str) -> Grade | None:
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


def grade_yes_or_no(text: str, keys: list[str], question: str) -> Grade | None:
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
