"""Identifiers, which are equal or not, and placeholders, which agree with nothing."""

import re
from functools import lru_cache

from askagain.comparing.number_words import with_digits
from askagain.reading.people import STOCK_NAME

# Code, links, addresses, flags, names with digits or marks.
IDENTIFIER = re.compile(
    r"`(?![1-9]\d*`)[^`\s]{1,200}`"
    r"|(?:(?<=pip install )|(?<=npm install ))[\w@][\w@/.-]*\w"
    r"|(?<![\w@./+-])(?:\w++://[^\s<>\"')\]]*[\w/]|--?[a-z][\w-]*"
    r"|\+?\d{1,4}(?:-\d{2,4}){2,4}|v?\d+(?:[.:]\d+){2,}|(?=\S{4})[@/~]?(?:"
    r"[a-z][a-z\d]*+(?:[-_./@:]+[a-z\d]++)+(?<![.][a-z])|[a-z]{2,}+(?:[A-Z][a-z\d]+)+"
    r"|[A-Za-z][A-Za-z\d]*+(?:[_.@]\w{2,}+)+(?<![.][A-Z][a-z])"
    r"|[A-Z]{1,6}+-?\d++(?:\.\d++)*+[-\w]*+|[@/]\w[\w/.-]*\w))"
    r"(?![\w@])",
    re.A,
)
COMMON_NAME = "John Smith"  # A stock name too, unless more is said of him.
_PLACEHOLDER = re.compile(
    rf"(?<![\w\]])(?:\[[A-Za-z][A-Za-z _']{{2,30}}\](?!\()|<[A-Z_ ]{{3,30}}>"
    rf"|<[a-z]+[ _](?:name|address|number|here)>|\{{\{{ ?\w+ ?\}}\}})"
    rf"|{STOCK_NAME}|{COMMON_NAME}(?=\.?$)"
)
_RATE = re.compile(r"[a-z]+/(?:second|minute|hour|day|week|month|year)")
_FEW_WORDS = 6
_MARK = re.compile(r"[-_./@:\d]\w|`|[a-z][A-Z]|install")  # saves time: each identifier has one


@lru_cache(maxsize=256)
def identifiers(text: str) -> list[re.Match[str]]:
    found = IDENTIFIER.finditer(text) if _MARK.search(text) else ()
    return [one for one in found if not (_is_spelt_number(one[0]) or _RATE.fullmatch(one[0]))]


def _is_spelt_number(name: str) -> bool:
    return name.replace("-", "").isalpha() and not any(map(str.isalpha, with_digits(name)))


def identifier_key(name: str) -> str:
    """A link is the same without its scheme. Only a flag's case counts."""
    key = name.strip("`").rpartition("://")[2].removeprefix("www.").removesuffix("()").rstrip("/")
    key = key[1:] if key[:1] == "v" and key[1:2].isdigit() else key
    return key if key.startswith("-") else key.lower()


@lru_cache(maxsize=1024)
def placeholders(text: str, question: str = "") -> tuple[str, ...]:
    """What stands in for an answer: "[IATA]", or a stock name that was not asked about."""
    is_short = text.count(" ") < _FEW_WORDS  # In a longer text, [sic] and [key] are words.
    found = (one for one in _PLACEHOLDER.findall(text) if one not in question)
    return tuple(one for one in found if is_short or not (one.islower() or one == COMMON_NAME))
