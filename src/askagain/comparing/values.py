"""Comparing two short answers as values: verdicts, letters, dates, quantities and formulas."""

import re
from functools import lru_cache

from askagain.comparing.dates import as_date, as_time, same_date
from askagain.comparing.formulas import as_formula, has_operator, same_formula
from askagain.comparing.number_words import has_number_word
from askagain.comparing.quantities import as_quantity, same_quantity
from askagain.reading.answers import opening_word

MAX_VALUE = 120
_VALUES_IN_WORDS = ("option", "choice", "midnight", "at ", "sqrt", "sin", "cos", "tan", "log")
_LETTER = re.compile(
    r"(?i:(?:option|choice) )?(?:[(\[]?([A-Ja-j])[)\].]?|\(?([A-J])[).:] (?![A-Z]\.).+)"
)
_WRAPPED = re.compile(r"\$([^$]+)\$|\\\((.+)\\\)|\\\[(.+)\\\]|\(([^(),]+)\)|\*+([^*]+)\*+")
# "x = 8" and "24 - 5 = 19" state what follows the last equals sign.
_WORKING = re.compile(r"(?:[A-Za-z] ?[=≈]|[-+*/×÷x\d.,$() ]+=)+ ?(?=[^=]+$)")


@lru_cache(maxsize=16384)
def same_value(a: str, b: str) -> bool | None:
    """Whether two short answers are one value. Order, signs and operators count.

    None if either is no value, or if one may be the other rounded or cut short.
    """
    if len(a) > MAX_VALUE or len(b) > MAX_VALUE:
        return None
    a, b = bare_value(a), bare_value(b)
    if _is_only_words(a) or _is_only_words(b):
        return None
    if (says := as_verdict(a)) is not None and (other := as_verdict(b)) is not None:
        return says == other
    if (letter := as_letter(a)) and (other_letter := as_letter(b)):
        # With words after both, the letters may be initials.
        return None if all(". " in text for text in (a, b)) else letter == other_letter
    if (date := as_date(a)) and (other_date := as_date(b)):
        return same_date(date, other_date)
    if (time := as_time(a)) and (other_time := as_time(b)):
        gap = time[0] - other_time[0]
        return gap == 0 or (gap % 720 == 0 and not (time[1] and other_time[1]))
    if (amount := as_quantity(a)) and (other_amount := as_quantity(b)):
        return same_quantity(amount, other_amount)
    formula, other_formula = as_formula(a), as_formula(b)
    if formula and other_formula and (has_operator(formula) or has_operator(other_formula)):
        return same_formula(*sorted((formula, other_formula)))
    return None


def _is_only_words(text: str) -> bool:
    """Saves time: most short answers are names."""
    is_words = len(text) > len("false") and text.isascii() and text.replace(" ", "").isalpha()
    lower = text.lower()
    return is_words and not has_number_word(lower) and not lower.startswith(_VALUES_IN_WORDS)


@lru_cache(maxsize=8192)
def bare_value(text: str) -> str:
    """Without the full stop, brackets or working around it."""
    text = text.strip().removesuffix(".")
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[wrapped.lastindex or 0].strip()
    working = _WORKING.match(text)
    return text[working.end() :] if working else text


def as_verdict(text: str) -> bool | None:
    word = opening_word(text)
    return word.lower() in ("yes", "true") if word else None


def as_letter(text: str) -> str | None:
    """The letter of a choice, alone or before the choice's text."""
    found = _LETTER.fullmatch(text)
    return (found[1] or found[2]).upper() if found else None
