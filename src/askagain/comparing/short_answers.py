"""Grading a reply that is a short answer and little else."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from askagain.comparing.dates import as_date
from askagain.comparing.grades import Grade, certain, in_doubt
from askagain.comparing.identifiers import IDENTIFIER, identifier_key, identifiers, placeholders
from askagain.comparing.match import Verdict, match
from askagain.comparing.mentions import mentions
from askagain.comparing.near_misses import differ_in_a_middle_name, is_most_of, is_near_miss, opens
from askagain.comparing.phrases import gives
from askagain.comparing.quantities import as_quantity, is_rounding
from askagain.comparing.sources import Source
from askagain.comparing.terms import english_words, stem, stems, terms
from askagain.comparing.values import MAX_VALUE, as_letter, gives_date, same_value, stated_value
from askagain.reading.people import has_given_name
from askagain.reading.sentences import split_sentences
from askagain.reading.text import in_title_case, word_set, words

SHORT = 6  # Words.
_ASKS_FOR_SEVERAL = re.compile(
    r"\b(?:are|were|list|include|all|(?:the|which) (?:[2-9]|three|four|five))\b", re.I
)
_ASKS_FOR_A_SYMBOL = re.compile(r"\b(?:symbol|formula)\b")
_COMPOUND = re.compile("[BCFHIKNOPSUVWY]{2}")
_GUESSES, _PART = "several guesses", "the key is only part of a name"
_MAX_ANSWER = 400
_SENTENCE = re.compile(
    r"\b(?:is|was|are|were|has|have|not|it|[a-z]{3,}ed)\b|n['’]t|[a-z] [a-z]+ .*\.$"
)
_KNOWN_BY_ONE_NAME = word_set("dante elvis galileo michelangelo napoleon oprah rembrandt tycho")
_BETWEEN_GUESSES = re.compile(r",? (?:or|and) |[,;] |\n")
_TWO_NUMBERS = re.compile(r"\d+ and \d+")
_PREPOSITION = re.compile(r"\b(?:in|on|at|near|from|by|to|with|as|for|during|after|before) ")


def is_all_that_is_said(answer: str, text: str, question: str) -> bool:
    """Whether the reply is this short answer, with at most a remark after it."""
    said, parts = words(answer), split_sentences(text)
    restates = len(said) > 3 and len(set(terms(answer)) & set(terms(question))) > 1
    if (restates and not answer.isupper()) or "不是" in text or re.search(r"=.*=", text, re.S):
        return False
    if len(words(text)) - len(said) <= 3:
        return len(said) <= SHORT or is_name(answer) or is_list(answer)
    is_bare = is_name(answer) or (len(said) <= 2 and not answer.islower())
    opening = re.split(r" \(| because ", parts[0])[0]
    leads = words(text)[: len(said)] == said and len(words(opening)) <= len(said) + 3
    return is_bare and leads and not opening.endswith(" No.") and not is_list(text)


@lru_cache(maxsize=1024)
def is_short(claims: tuple[str, ...]) -> bool:
    """Whether they are one bare answer, and no sentence."""
    if len(claims) != 1 or claims[0].count(" ") >= SHORT or _SENTENCE.search(claims[0]):
        return False
    return " " not in claims[0] or not identifiers(claims[0])


@lru_cache(maxsize=16384)
def match_answers(a: str, b: str, question: str = "") -> Verdict:
    """Two short answers are the same if either would do for the other as a key."""
    a, b = a[:_MAX_ANSWER].removesuffix("."), b[:_MAX_ANSWER].removesuffix(".")
    if placeholders(a, question) or placeholders(b, question):
        return "absent"
    if a == b or (a.lower() == b.lower() and len(a) > len("Co")):
        return "same"
    if (same := same_value(a, b)) is not None:
        return "same" if same else "contradicted"
    if terms(a) == terms(b) and (a + b).replace(" ", "").isalpha():
        return "same"
    if not a.isascii() and mentions(a).keys() == mentions(b).keys():
        return "same"  # but for the endings of its language
    if not _may_agree(a, b):
        return "absent"
    grades = [
        grade_short_answer(answer, {key: gives_key(answer, key, question)}, question)
        for answer, key in ((a, b), (b, a))
    ]
    labels = {grade.label for grade in grades if grade}
    reasons = {grade.reason for grade in grades if grade}
    if _GUESSES in reasons:
        return "contradicted"
    if "correct" in labels and _PART not in reasons:
        return "same"
    return "cannot tell" if "unknown" in labels else "contradicted" if labels else "absent"


def _may_agree(a: str, b: str) -> bool:
    """Saves time: but for abbreviations, two spellings have a word that begins alike."""
    first, second = terms(a), terms(b)
    if not {term[:2] for term in first}.isdisjoint(term[:2] for term in second):
        return True
    is_abbreviated = (a.isupper() or b.isupper()) and a[:1] in b + b.title()
    return is_abbreviated or not (a + b).isascii()


def grade_short_answer(answer: str, keys: Mapping[str, bool | None], question: str) -> Grade | None:
    """`keys` says of each whether the answer gives it."""
    if hedges(re.sub(r"\(.*\)", "", answer), list(keys), question):
        return certain(False, _GUESSES)
    if given := [key for key in keys if keys[key]]:
        if all(is_near_miss(answer, key, question) for key in given):
            return in_doubt(False, _PART)
        if all(_may_name_another(answer, key, question) for key in given):
            return in_doubt(True, _PART)
        return certain(True, "by its short answer")
    if any(opens(answer, key, question) for key in keys) and not has_given_name(answer):
        return in_doubt(answer.lower() in _KNOWN_BY_ONE_NAME, "the first word of the key")
    if begun := [key for key in keys if opens(key, answer, question)]:
        is_person = has_given_name(begun[0]) or begun[0].lower() in _KNOWN_BY_ONE_NAME
        return in_doubt(is_person or "who" in words(question), "begins with the key")
    # Fusion will do for nuclear fusion, but bears will not for teddy bears.
    said = stems(answer) - stems(question)
    described = (stems(key) for key in keys if key.islower() and keys[key] is None)
    if len(terms(answer)) == len(said) == 1 and any(said < wanted for wanted in described):
        return in_doubt(False, "one word of the key")
    if None in keys.values():
        return None
    if any(is_most_of(answer, key) and gives_key(key, answer, question) for key in keys):
        return in_doubt(True, "most of the key")
    return certain(False, "by its short answer")


@lru_cache(maxsize=4096)
def gives_key(answer: str, key: str, question: str) -> bool | None:
    if answer != key and answer.upper() == key.upper() and _ASKS_FOR_A_SYMBOL.search(question):
        return not _COMPOUND.fullmatch(key.upper()) or answer.islower()  # CO is not Co.
    if (same := same_value(answer, key)) is not None:
        return same
    if len(answer) + len(key) <= MAX_VALUE:
        if (date := as_date(answer)) and (due := as_date(key)):
            return gives_date(date, due, question) is not False
        if (amount := as_quantity(answer)) and (exact := as_quantity(key)):
            return is_rounding(amount, exact) or None
    if _are_identifiers(answer, key):
        return identifier_key(answer).replace("_", "-") == identifier_key(key).replace("_", "-")
    if _has_another_value(answer, key):
        return False
    if as_letter(key) and as_letter(answer):
        return as_letter(key) == as_letter(answer)
    stated = stated_value(answer, key, question)
    if stated in ("same", "other"):
        return stated == "same"
    return gives(split_compounds(answer, [key], question), key, question)


def _may_name_another(answer: str, key: str, question: str) -> bool:
    """Apollo will not do for Apollo 11, so Apollo 11 is not plainly Apollo."""
    adds_a_name = answer[0].isupper() and not {*terms(answer)} <= {*terms(f"{key} {question}")}
    is_one_way = adds_a_name and is_name(answer) and gives_key(key, answer, question) is False
    return (is_one_way and not is_most_of(key, answer)) or differ_in_a_middle_name(answer, key)


def _are_identifiers(a: str, b: str) -> bool:
    """A misspelt word is the word, but a misspelt package is another package."""
    if " " in a + b or not (a + b).isascii() or not (a.islower() and b.islower()):
        return bool(IDENTIFIER.fullmatch(a) and IDENTIFIER.fullmatch(b))
    if IDENTIFIER.fullmatch(a) or IDENTIFIER.fullmatch(b):
        return True
    begin_alike = (a + b).isalpha() and a[:2] == b[:2]
    return begin_alike and a not in english_words() and b not in english_words()


def _has_another_value(answer: str, key: str) -> bool:
    """As $49 a month has for $49 a year."""
    if not any(map(str.isdigit, answer)) or not any(map(str.isdigit, key)):
        return False
    found = match(key, Source([answer]))
    return found.verdict == "contradicted" and any(m.kind == "number" for m in found.missing)


def is_name(answer: str) -> bool:
    return len(words(answer)) <= 2 * SHORT and (in_title_case(answer) or answer.isupper())


def split_compounds(text: str, keys: Sequence[str], question: str) -> str:
    """Split a compound of a word of the question and the key: "honeybees", if asked of honey."""
    asked = {word for word in words(question) if len(word) > 3}
    heads = {stem(term) for key in keys for term in terms(key)[-1:] if len(term) > 2}

    def split(found: re.Match[str]) -> str:
        word = found[0].lower()
        cuts = (at for at in range(4, len(word) - 2) if word[:at] in asked)
        at = next((at for at in cuts if stem(word[at:]) in heads), None)
        return f"{word[:at]} {word[at:]}" if at and stem(word) not in heads else found[0]

    return re.sub(r"[A-Za-z]{7,30}", split, text)


def is_list(text: str) -> bool:
    entries = _BETWEEN_GUESSES.split(text)
    listed = entries[1:] if entries[0].endswith(":") else entries
    if len(listed) < 4 or any(len(words(entry)) > 4 for entry in listed):
        return False
    # "Salzburg, Austria, on May 2, 1756" adds details, unlike "in May, in June, in July, ...".
    details = sum(bool(_PREPOSITION.search(entry)) for entry in listed[1:])
    return len(listed) - details > 3 or len({entry.partition(" ")[0] for entry in listed[1:]}) == 1


def hedges(text: str, keys: Sequence[str], question: str) -> bool:
    """Whether a key is one guess among others: "Oslo or Bergen" is right only if both are."""
    is_several = is_list(text) or _TWO_NUMBERS.fullmatch(text)
    if not (" or " in text or (is_several and not _ASKS_FOR_SEVERAL.search(question))):
        return False
    guesses = [guess for guess in _BETWEEN_GUESSES.split(text)[:20] if words(guess)]
    right = [any(gives_key(guess, key, question) for key in keys) for guess in guesses]
    whole_key = any(_BETWEEN_GUESSES.search(key) and gives_key(text, key, question) for key in keys)
    return any(right) and not all(right) and not whole_key
