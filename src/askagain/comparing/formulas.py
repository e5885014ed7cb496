"""Formulas, ratios, tuples and identifiers, in which order, signs and operators count."""

import logging
import re
import unicodedata
from functools import lru_cache

from askagain.comparing.terms import respelling

_NAMES = r"frac|sqrt|pi|log|ln|exp|sin|cos|tan|infty|theta|alpha|beta|cup|leq?|geq?|neq?|pm"
_respelt = respelling(
    (r"\\left|\\right|\\[()\[\],;! ]|\$", ""),
    (r"\\(?:text|mathrm|mathbf) ?\{([^{}]*)\}", r"\1"),
    (r"\\[dt]frac", r"\\frac"),
    (r"\\cdot|\\times|[×·]|(?<=\d) x (?=\d)", "*"),
    (r"\*\*", "^"),
    (r"(?<=\d) -- (?=\d)", "-"),
    (r"^(\d\d)(\d\d)-(\d\d)$", r"\1\2-\1\3"),  # 1951-52
    (r"(?<![\\a-z])(sqrt|pi|log|ln|exp|sin|cos|tan)(?![a-z])", r"\\\1 "),
    (r"\\sqrt ?(?:\(([^()]*)\)|([\d.]+|[a-z]))", r"\\sqrt{\1\2}"),
    (r"\^ ?(?:\(([^()]*)\)|(-?\d+|[a-z]))", r"^{\1\2}"),
    (r"_\{?(\d+)\}?|\^\{?(\d?)\}?([+-])\}?$", r"\1\2\3"),
    (r"(?<=[A-Z])-(?=[A-Z\d])|(?<=[A-Z\d]{2})[-/](?=[A-Z])", ""),  # W-2, R2-D2, AC/DC
)
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "⁄": "/", "÷": "/", "♯": "#", "♭": "b", "√": " sqrt ", "π": " pi "}
    | {"≤": "<=", "≥": ">=", "∞": r"\infty "}
)
SUPERSCRIPT = re.compile(r"[⁻⁰¹²³⁴-⁹]+")
_WORD = re.compile(
    r"(?<![\\A-Za-z])(?:[A-Za-z][a-z]{2}|[A-Z]{5})|[a-z]{2} +\w|[^\x00-\x7f]|['\"]|(?<!&)&(?!&)"
)
_LONG_WORD = re.compile(r"\b[A-Za-z][a-z]{4}")
_OPERATOR = re.compile(r"[-+*/^=<>:#\\|&]|\w\(|^[(\[{].*,.*[)\]}]$|\d!|^\d+[a-z]$(?<!s)")
_SEQUENCE = re.compile(r"\d+(?:[-:]\d+)+")
# Only short arithmetic on single letters goes to math-verify, since nothing can stop it once it
# runs. Large and nested powers, and factorials, would keep it for hours.
_ALGEBRA = re.compile(rf"(?:\\(?:{_NAMES})\b|[a-z]|[-+*/^=<>(){{}}\[\],. \d]){{1,80}}")
_COSTLY = re.compile(r"\^\{[^}]*(?:\^|\d{3}|[*{(])|[)}] ?\^(?!\{-?[2-4]\})|\^(?!\{)|\d{16}|\de\d")
_MOST_POWERS = 6


@lru_cache(maxsize=8192)
def as_formula(text: str) -> str | None:
    """The text in one spelling, if it holds symbols and no words."""
    if "\\" not in text and _LONG_WORD.search(text):
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", SUPERSCRIPT.sub(r"^\g<0>", text)).translate(_SIGNS)
    text = _respelt(text)
    return None if _WORD.search(re.sub(r"\\[a-z]+", "", text)) else text.strip() or None


def has_operator(*formulas: str) -> bool:
    return any(map(_OPERATOR.search, formulas))


@lru_cache(maxsize=4096)
def same_formula(a: str, b: str) -> bool:
    """Whether two results of `as_formula` are spelt alike, or are equal by algebra."""
    first, second = (re.sub(r"[\s*](?!\d)|\s", "", text).lower() for text in (a, b))
    if first == second:
        return True
    if _SEQUENCE.fullmatch(first) or _SEQUENCE.fullmatch(second):
        return False  # A score, a range or a ratio, and no sum to work out.
    return _is_algebra(a) and _is_algebra(b) and _equal_by_algebra(a, b)


def _is_algebra(formula: str) -> bool:
    cheap = not _COSTLY.search(formula) and formula.count("^") <= _MOST_POWERS
    return cheap and bool(_ALGEBRA.fullmatch(formula))


def _equal_by_algebra(a: str, b: str) -> bool:
    from math_verify import LatexExtractionConfig, parse, verify

    # It warns at each call without a time limit, but its limit works only in the main thread.
    logging.getLogger("math_verify").setLevel(logging.ERROR)
    # Its reader of plain expressions evaluates them as Python, so only LaTeX is read.
    first, second = (
        parse(f"${text}$", [LatexExtractionConfig()], "no_fallback", parsing_timeout=None)
        for text in (a, b)
    )
    return all(verify(x, y, timeout_seconds=None) for x, y in ((first, second), (second, first)))
