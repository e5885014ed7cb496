"""Comparing two short answers: as values if they are, and else as phrases."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from askagain.comparing.identifiers import IDENTIFIER, identifier_key, identifiers, placeholders
from askagain.comparing.phrases import AND, Fit, phrase_fit
from askagain.comparing.terms import stem, stems, terms
from askagain.comparing.values import gives_value, same_value
from askagain.reading.choices import without_options
from askagain.reading.text import english_words, word_set, words

Verdict = Literal["same", "contradicted", "absent", "cannot tell"]

SHORT = 6  # Words.
_MAX_ANSWER = 400
_SENTENCE = re.compile(
    r"\b(?:is|was|are|were|has|have|not|except|it|[a-z]{3,}ed)\b|n['’]t|[a-z] [a-z]+ .*\.$"
)
_ASKS_FOR_SEVERAL = re.compile(
    r"\b(?:(?:what|which|who|where|these)(?: \S+){0,4} (?:are|were)|list|include|all"
    r"|(?:the|which) (?:[2-9]|three|four|five))\b",
    re.I,
)
_ASKS_FOR = r"(?i:\b(?:which|what|name)(?: (?!do|did)\S+){0,4} |^\S*?)"  # or a field is named
# What may be asked for, and the shape of an answer that is then an identifier.
_BARE_IDENTIFIERS = {
    re.compile(rf"{_ASKS_FOR}(?i:package|librar|module|dependenc)"): re.compile("[a-z]+"),
    re.compile(rf"{_ASKS_FOR}(?i:version)"): re.compile(r"\d+\.\d*[1-9]0*"),
}
_BETWEEN_GUESSES = re.compile(r",? (?:or|and) |[,;] |\n|\b[Ee]ither ")
_PREPOSITIONS = word_set("in on at near from by to with as for during after before")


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
    if are_other_identifiers(a, b, question):
        return "contradicted"
    if (same := same_value(a, b)) is not None:
        return "same" if same else "contradicted"
    if not _may_agree(a, b):
        return "absent"
    if hedges(a, [b], question) or hedges(b, [a], question):
        return "contradicted"
    worst, best = sorted((fit(a, b, question), fit(b, a, question)))
    if best > Fit.OPEN:
        return "same" if best == Fit.SAME and worst != Fit.OTHER else "cannot tell"
    return "absent" if best == Fit.OPEN else "contradicted"


def _may_agree(a: str, b: str) -> bool:
    """Saves time: but for abbreviations, two spellings have a word that begins alike."""
    if not {term[:2] for term in terms(a)}.isdisjoint(term[:2] for term in terms(b)):
        return True
    is_abbreviated = (a.isupper() or b.isupper()) and a[:1] in b + b.title()
    return is_abbreviated or not (a + b).isascii()


@lru_cache(maxsize=4096)
def fit(answer: str, key: str, question: str) -> Fit:
    """How well the answer gives the key."""
    is_symbol = len(key) == 2 and {"symbol", "formula"}.intersection(words(question))
    if is_symbol and answer != key and answer.upper() == key.upper():  # CO is not Co, but NA is Na.
        is_compound = set(key.upper()) <= set("BCFHIKNOPSUVWY") and not answer.islower()
        return Fit.OTHER if is_compound else Fit.SAME
    same = not are_other_identifiers(answer, key, question) and gives_value(answer, key, question)
    if same is None and _are_identifiers(answer, key):
        same = identifier_key(answer).replace("_", "-") == identifier_key(key).replace("_", "-")
    if same is not None:
        return Fit.SAME if same else Fit.OTHER
    if ", " in key and not AND.search(key) and _ASKS_FOR_SEVERAL.search(question):
        key = " and ".join(key.rsplit(", ", 1))
    return phrase_fit(split_compounds(answer, [key], question), key, question)


def are_other_identifiers(a: str, b: str, asked: str) -> bool:
    """Only what is asked for shows that "request" is not "requests", nor 3.1 the same as 3.10."""
    if a == b or not (a.startswith(b) or b.startswith(a)):
        return False
    shapes = (shape for asks, shape in _BARE_IDENTIFIERS.items() if asks.search(asked))
    return any(shape.fullmatch(a) and shape.fullmatch(b) for shape in shapes)


def _are_identifiers(a: str, b: str) -> bool:
    """A misspelt word is the word, but a misspelt package is another package."""
    if " " in a + b or not (a + b).isascii() or not (a.islower() and b.islower()):
        return bool(IDENTIFIER.fullmatch(a) and IDENTIFIER.fullmatch(b))
    if IDENTIFIER.fullmatch(a) or IDENTIFIER.fullmatch(b):
        return True
    begin_alike = (a + b).isalpha() and a[:2] == b[:2]
    return begin_alike and a not in english_words() and b not in english_words()


def split_compounds(text: str, keys: Sequence[str], question: str) -> str:
    """Split a compound of a word of the question and the key: "honeybees", if asked of honey."""
    heads = {stem(term) for key in keys for term in terms(key)[-1:] if len(term) > 2}
    for word in (word for word in terms(text) if len(word) > 6 and stem(word) not in heads):
        for at in range(4, len(word) - 2):
            if word[:at] in terms(question) and stem(word[at:]) in heads:
                text = re.sub(word, f"{word[:at]} {word[at:]}", text, flags=re.I)
    return text


def is_list(text: str) -> bool:
    entries = _BETWEEN_GUESSES.split(text)
    listed = [words(entry) for entry in entries[entries[0].endswith(":") :]]
    if len(listed) < 4 or not all(0 < len(entry) < 5 for entry in listed):
        return False
    # "Salzburg, Austria, on May 2, 1756" adds details, unlike "in May, in June, in July, ...".
    details = sum(not _PREPOSITIONS.isdisjoint(entry) for entry in listed[1:])
    return len(listed) - details > 3 or len({entry[0] for entry in listed[1:]}) == 1


def hedges(text: str, keys: Sequence[str], question: str) -> bool:
    """Whether a key is one guess among others: "Oslo or Bergen" is right only if both are."""
    is_several = is_list(text) or (" and " in text and text.replace(" and ", "").isdigit())
    if not (" or " in text or (is_several and not _ASKS_FOR_SEVERAL.search(question))):
        return False

    def gives(guess: str, key: str) -> bool:
        return fit(guess, key, question) > Fit.UNLIKELY

    guesses = [guess for guess in _BETWEEN_GUESSES.split(text)[:20] if words(guess)]
    right = [any(gives(guess, key) for key in keys) for guess in guesses]
    # What the question lists is no guess, unless it is offered as an answer.
    given = stems(without_options(question)) if " or " not in text else frozenset()
    right = [one for one, guess in zip(right, guesses, strict=True) if one or stems(guess) - given]
    whole_key = any(_BETWEEN_GUESSES.search(key) and gives(text, key) for key in keys)
    return any(right) and not all(right) and not whole_key
