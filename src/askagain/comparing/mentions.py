"""The names, numbers and other words that a text mentions, in a form that can be matched."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from askagain.comparing.number_words import SIGN_IN_WORDS, with_digits
from askagain.comparing.terms import FILLERS, same_term, stem, terms
from askagain.reading.text import word_set

Kind = Literal["name", "number", "word"]

# `terms` keeps an "a" only where it is a letter, as in "vitamin A".
_EMPTY_WORDS = FILLERS - {"a"} | word_set(
    """has have had having been being do does did will would can could may might must should shall
    i you we me my our him them who whom whose which what when where why how there here also but so
    if then than such both either very most more some any all other into over under after before
    during while between including however although though because known called named answer
    correct probably perhaps likely possibly maybe actually indeed currently im thats theres в на"""
)
# These make one term with the next word: West Virginia is not Virginia.
_QUALIFIERS = word_set("north south east west new")
_DENIAL = re.compile(
    r"(?:\b(?:not(?! only)|never|cannot|neither|nor|[Uu]nlike|instead of|no(?= [a-z])"
    r"|than(?! \W?\d))|^(?:Not|Neither|Although)|n['’]t"
    r"|(?i:many|some|most) (?:people )?(?:think|believe|assume))\b(?= )"
    r"((?:(?! but | and | until | because | who | which )[^,;:.()—]){1,80})"
)
# A dash after a number makes a range.
_SIGN = re.compile(rf"(?:{SIGN_IN_WORDS}|(?<![\w)%])(?<!\d )[−–])(?=\d)")
_SIGNS = ("inus ", "egative ", "−", "–")
_CAPITALISED = re.compile(r"\b(?:[A-Z]\. ?)+[A-Z]\.|\b[^\W\d_a-z][\w'’]*")
_SPACED = re.compile(r"\d+(?:[.,/]\d+)+|(?:[A-Z]\. ?)+[A-Z]\.|[^\W\d]+(?:-[^\W\d]+)+|\w+")
_HAN = "\u3400-\u9fff\uf900-\ufaff"
_UNSPACED = f"{_HAN}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7a3"
# Scripts without spaces between words, and those whose vowel signs `\w` does not match.
_OTHER_SCRIPTS = re.compile(
    rf"([{_UNSPACED}]+)|([\u30a1-\u30fa\u30fc]+|[\u0900-\u0963\u0970-\u0dff]+)|[\u3041-\u309f]+"
)
_PARTICLES = re.compile("[的是了在和于為为年月日]|(?:입니다|이다|은|는)$|^答案")
_CASE_ENDING = re.compile(r"(?<=[а-яα-ω]{3})(?:[аеиоуыэюяьαεηιουω]{1,2}[мвхσν]?)$")
_WORD_WEIGHT = 0.3
_SHORTEST_MISSPELT = 5


class Mention(NamedTuple):
    term: str
    kind: Kind
    denied: bool  # as Sydney is in "not Sydney"

    @property
    def weight(self) -> float:
        """Other words are paraphrased freely, so they say less than a name or a number."""
        return _WORD_WEIGHT if self.kind == "word" else 1.0


@lru_cache(maxsize=4096)
def mentions(text: str) -> dict[str, Mention]:
    """By a key that ignores endings, in the order of the text. Callers must not change it."""
    if text.istitle() and not _DENIAL.match(text):
        names, pieces = None, [text]  # As most short answers are, and twice as fast.
    else:
        capitalised = (word for word in _CAPITALISED.findall(text) if word[0].isupper())
        names, pieces = (
            {term for word in capitalised for term in _of_word(word)},
            _DENIAL.split(text),
        )
    found: dict[str, Mention] = {}
    for place, piece in enumerate(map(_with_plain_signs, pieces)):
        for term in _with_qualifiers(iter(terms(piece)) if piece.isascii() else _terms(piece)):
            if term not in _EMPTY_WORDS:
                is_name = names is None or term.rpartition(" ")[2] in names
                found.setdefault(*_keyed(term, is_name, place % 2 == 1))
    # "It" and "The Who" are all fillers.
    return found or dict(_keyed(term, True, False) for term in terms(text) or text.split())


@lru_cache(maxsize=65536)
def _keyed(term: str, is_name: bool, denied: bool) -> tuple[str, Mention]:
    kind: Kind = "number" if term.lstrip("-")[:1].isdigit() else "name" if is_name else "word"
    key = stem(term) if term.isascii() else _CASE_ENDING.sub("", term)
    return "¬" * denied + key, Mention(term, kind, denied)


@lru_cache(maxsize=65536)
def _of_word(word: str) -> tuple[str, ...]:
    """Words recur far more often than whole texts, which would push them out of a shared cache."""
    return terms(word)


def _with_plain_signs(text: str) -> str:
    """Else "minus 40" would mention 40."""
    if not any(sign in text for sign in _SIGNS):
        return text
    return _SIGN.sub("-", with_digits(text.lower()))


def _with_qualifiers(found: Iterator[str]) -> Iterator[str]:
    for term in found:
        yield f"{term} {next(found, '')}".strip() if term in _QUALIFIERS else term


def _terms(text: str) -> Iterator[str]:
    start = 0
    for run in _OTHER_SCRIPTS.finditer(text):
        yield from terms(text[start : run.start()])
        start = run.end()
        if run[1]:
            for part in _PARTICLES.split(run[1]):
                yield from (part[i : i + 2] for i in range(max(len(part) - 1, bool(part))))
        elif run[2]:
            yield run[2]
    yield from terms(text[start:])


class Mentions:
    """All that some clauses mention."""

    def __init__(self, clauses: Iterable[str]) -> None:
        self.by_key: dict[str, Mention] = {}
        for clause in clauses:
            for key, mention in mentions(clause).items():
                self.by_key.setdefault(key, mention)

    def find(self, key: str, wanted: Mention) -> str | None:
        """The key of the same thing here, in this spelling or another."""
        if key in self.by_key:
            return key
        if wanted.kind != "name" or len(key) < _SHORTEST_MISSPELT:
            return None
        for other, mention in self.by_key.items():
            alike = mention.term[0] == wanted.term[0] and mention.denied == wanted.denied
            if alike and same_term(wanted.term, mention.term, names=True):
                return other
        return None


def opposite(key: str) -> str:
    return key[1:] if key.startswith("¬") else "¬" + key


def as_written(mention: Mention, text: str) -> str:
    """The word as the text has it, for people to read."""
    spaced = _SPACED.findall(text)
    word = " ".join(
        next((word for word in spaced if term.isascii() and term in terms(word)), term)
        for term in mention.term.split()
    )
    return f"not {word}" if mention.denied else word
