"""What every reader does first: drop the model's reasoning and the markup around its reply."""

import html
import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache

from askagain.reading.asides import without_asides
from askagain.reading.reasoning import without_reasoning

# No reader looks at more than a fixed window, so a runaway reply costs one pass over it.
ANSWER_WINDOW = 4_000
LIST_WINDOW = 64_000
_MAX_INDENT = 8
_EVERYDAY = 25_000  # which some 2,700 words of the dictionary reach

# A base model runs on into a question of its own, in whatever language its examples were.
NEXT_QUESTION = re.compile(
    r"\n\W{0,4}(?i:q|question|clue|category|user|human|(?:iata )?code)\W{0,2}\d{0,2}:"
    r"| (?<=[\w.] )(?:Q|Question|Clue):|\n\n[^\W\d]{1,12} ?[:：][^\n]{1,400}[?？]\n"
)
_BREAK = re.compile(r"<br ?/?>|</?(?:p|ul|ol|div)>|</li>|\r\n?", re.I)
_TAG = re.compile(
    r"</?(?:answer|output|response|result|b|i|u|em|strong|code|span|sub|sup|s|h\d)>"
    r"|<\|\w{1,20}\|>|<end_of_turn>|\[/?INST\]|```(?:[a-z]{2,10}(?=\n)|json)?",
)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[\da-fA-F]{1,5});")
_BOXED = re.compile(r"(?:\$\\|\\)boxed\{(?:\\text\{)?([^{}]{1,200})\}\}?\$?")
_ODD_SPACE = re.compile(r"[^\S\n ]")
_INVISIBLE = re.compile(r"[\x00-\x08\u200b-\u200d\u2060\ufeff\ud800-\udfff]")
_LONG_GAP = re.compile(r"  {8,}|\n\n\n+")
# Accents, and the vowel points that Hebrew and Arabic are mostly written without.
_OPTIONAL_MARK = re.compile(
    r"(?!(?<=и)\u0306)[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670]"
)
# The scripts of South and Southeast Asia write vowels as marks, which `\w` leaves out.
LETTER = r"(?:[^\W\d_]|[\u0900-\u0963\u0971-\u0e4e\u0e81-\u0ecd\u0f71-\u103e\u1780-\u17d3])"
WORD = rf"(?:[^\W_]++|{LETTER})++"
_WORD = re.compile(WORD)
_DIGIT = re.compile(r"\d")
_NATIVE_DIGIT = re.compile(r"(?![0-9])\d")
# Letters that Unicode does not split into a base letter and an accent.
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"}
    | dict.fromkeys("’‘ʼʻ", "'")
    | dict.fromkeys("‐‑", "-")
)
_SPACED_WORD = re.compile(r"[^\W_][^\s]*")


def visible(reply: str, window: int = ANSWER_WINDOW, tail: int = 0) -> str:
    """The reply without reasoning, asides and markup: its start, and `tail` of its end."""
    return without_markup(without_asides(without_reasoning(reply)), window, tail)


def as_said(reply: str, window: int = ANSWER_WINDOW, tail: int = 0) -> str:
    """As `visible`, with the asides. Stored prompts were made from this, so it must not change."""
    return without_markup(without_reasoning(reply), window, tail)


@lru_cache(maxsize=16)
def without_markup(text: str, window: int, tail: int = 0) -> str:
    text = text.rstrip()
    text = text[max(0, len(text) - len(text.lstrip()) - _MAX_INDENT) :]
    if len(text) > window + tail:
        text = text[:window] + "\n" + text[len(text) - tail :]
    text = unicodedata.normalize("NFC", text)
    text = _BREAK.sub("\n", text.replace("<li>", "\n- "))
    text = _BOXED.sub(r"\1", _TAG.sub("", text))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))
    return _unindent(_LONG_GAP.sub(lambda gap: gap[0][:2], text))


def _unindent(text: str) -> str:
    """Strip the text. Later lines move left with the first, or they would seem to be under it."""
    start = len(text) - len(text.lstrip())
    indent = len(text[:start].rpartition("\n")[2])
    return re.sub(rf"(?m)^ {{0,{indent}}}", "", text).strip() if indent else text.strip()


def fold(text: str) -> str:
    """Lower case, with the digits 0 to 9, and without accents or curly apostrophes."""
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFKD", text).casefold())
    return ascii_digits(unicodedata.normalize("NFC", bare).translate(_LETTERS))


def has_digit(text: str) -> bool:
    return bool(_DIGIT.search(text))


def ascii_digits(text: str) -> str:
    return _NATIVE_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text).replace("'", ""))


@cache
def english_words() -> Mapping[str, int]:
    """With how often each was counted."""
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary


def is_everyday(word: str) -> bool:
    return english_words().get(word, 0) > _EVERYDAY


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


_LITTLE_WORDS = word_set("a an and as at by for from in of on or the to with")
FILLERS = word_set(
    """a an the of in on at to for by from with as and or is are was were be it its this that these
    those his her their he she they s about around approximately since through each thy your"""
)


def in_title_case(text: str) -> bool:
    """Whether every word but the little ones is capitalised, as in a title and never in talk."""
    found = (word[0] for word in _SPACED_WORD.finditer(text) if word[0] not in _LITTLE_WORDS)
    first = next(found, "a")
    return not (first[0].islower() or any(word[0].islower() for word in found) or text.isupper())
