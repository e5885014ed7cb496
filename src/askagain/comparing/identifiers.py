"""Identifiers, which are equal or not, and placeholders, which agree with nothing."""

import re
from functools import lru_cache

from askagain.reading.people import STOCK_NAME

# Code, links, addresses, flags, names with digits or marks.
IDENTIFIER = re.compile(
    r"`[^`\s]{1,200}`|(?:(?<=pip install )|(?<=npm install ))[\w@][\w@/.-]*\w"
    r"|(?<![\w@./+-])(?:\w++://[^\s<>\"')\]]*[\w/]|--?[a-z][\w-]*"
    r"|\+?\d{1,4}(?:-\d{2,4}){2,4}|v?\d+(?:\.\d+){2,}|(?=\S{4})[@/~]?(?:"
    r"[a-z][a-z\d]*+(?:[-_./@:]+[a-z\d]++)+(?<![.][a-z])|[a-z]{2,}+(?:[A-Z][a-z\d]+)+"
    r"|[A-Za-z]\w*+(?:[_.@]\w{2,}+)+(?<![.][A-Z][a-z])|[A-Z]{1,6}+-?\d++[-\w]*+|[@/]\w[\w/.-]*\w))"
    r"(?![\w@])",
    re.A,
)
_PLACEHOLDER = re.compile(
    rf"(?<![\w\]])(?:\[[A-Za-z][A-Za-z _']{{2,30}}\](?!\()|<[A-Z_ ]{{3,30}}>|\{{\{{ ?\w+ ?\}}\}})"
    rf"|{STOCK_NAME}"
)
_FEW_WORDS = 6
_MARK = re.compile(r"[-_./@:`\d]\w|[a-z][A-Z]|install")  # saves time: each identifier has one


def identifiers(text: str) -> list[re.Match[str]]:
    return list(IDENTIFIER.finditer(text)) if _MARK.search(text) else []


def identifier_key(name: str) -> str:
    """A link is the same without its scheme. Only a flag's case counts."""
    key = name.strip("`").rpartition("://")[2].removeprefix("www.").removesuffix("()").rstrip("/")
    return key if key.startswith("-") else key.lower()


@lru_cache(maxsize=1024)
def placeholders(text: str, question: str = "") -> tuple[str, ...]:
    """What stands in for an answer: "[IATA]", or a stock name that was not asked about."""
    is_short = text.count(" ") < _FEW_WORDS  # In a longer text, [sic] and [key] are words.
    found = [one for one in _PLACEHOLDER.findall(text) if is_short or not one.islower()]
    # In a sentence that says more of him, John Smith may be somebody.
    found += ["John Smith"] * (text.rstrip(".").endswith("John Smith") and is_short)
    return tuple(one for one in found if one not in question)
