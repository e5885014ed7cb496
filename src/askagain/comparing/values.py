"""Comparing values, alone or in a wordy reply: verdicts, letters, dates, quantities, formulas."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from askagain.comparing.dates import Date, as_date, dates_in, same_date, with_plain_hours
from askagain.comparing.formulas import as_formula, has_operator, same_formula
from askagain.comparing.quantities import CLOCK, as_quantity, quantities_in, same_quantity
from askagain.reading.answers import opening_word

Stated = Literal["same", "near", "other", "none"]

_MAX_VALUE = 120
_LETTER = re.compile(
    r"(?i:(?:option|choice) )?(?:[(\[]?([A-Ja-j])[)\].]?|\(?([A-J])[).:] (?![A-Z]\.).+)"
)
_WRAPPED = re.compile(r"\$([^$]+)\$|\\\((.+)\\\)|\\\[(.+)\\\]|\(([^(),]+)\)|\*+([^*]+)\*+")
# "x = 8" and "24 - 5 = 19" state what follows the last equals sign.
_WORKING = re.compile(r"(?:[A-Za-z] ?[=≈]|[-+*/×÷x\d.,$() ]+=)+ ?(?=[^=]+$)")
_MAX_FORMULAS = 6
_SYMBOL = (
    r"(?![A-Za-z][a-z]{2,}\b(?<!log)(?<!sin)(?<!cos)(?<!sqrt)|[A-Za-z][a-z]\b(?<!pi)(?<!ln))\S+"
)
_FORMULA = re.compile(rf"\$[^$]+\$|\\\(.+?\\\)|(?<!\S){_SYMBOL}(?: {_SYMBOL})*")
_RANGE = re.compile(r"\d+[-–:]\d+")


@lru_cache(maxsize=16384)
def same_value(a: str, b: str) -> bool | None:
    """Whether two short answers are one value. Order, signs and operators count.

    None if either is no value, or if one may be the other rounded or cut short.
    """
    if len(a) > _MAX_VALUE or len(b) > _MAX_VALUE:
        return None
    a, b = _bare_value(a), _bare_value(b)
    if (says := as_verdict(a)) is not None and (other := as_verdict(b)) is not None:
        return says == other
    if (letter := _as_letter(a)) and (other_letter := _as_letter(b)):
        # With words after both, the letters may be initials.
        return None if all(". " in text for text in (a, b)) else letter == other_letter
    if (date := as_date(a)) and (other_date := as_date(b)):
        return same_date(date, other_date)
    if (amount := as_quantity(a)) and (other_amount := as_quantity(b)):
        return same_quantity(amount, other_amount)
    if (first := as_formula(a)) and (second := as_formula(b)) and has_operator(first, second):
        return same_formula(*sorted((first, second)))
    return None


@lru_cache(maxsize=8192)
def _bare_value(text: str) -> str:
    """Without the full stop, brackets or working around it."""
    text = with_plain_hours(text.strip().removesuffix("."))
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[wrapped.lastindex or 0].strip()
    working = _WORKING.match(text)
    return text[working.end() :] if working else text


def as_verdict(text: str) -> bool | None:
    word = opening_word(text)
    return word.lower() in ("yes", "yep", "true") if word else None


def _as_letter(text: str) -> str | None:
    """The letter of a choice, alone or before the choice's text."""
    found = _LETTER.fullmatch(text)
    return (found[1] or found[2]).upper() if found else None


def gives_value(answer: str, key: str, question: str) -> bool | None:
    """As `same_value`, but an answer may have words around its value, or be less exact."""
    same = same_value(answer, key)
    if same is not None or len(answer) + len(key) > _MAX_VALUE:
        return same
    if (date := as_date(answer)) and (due := as_date(key)):
        return _gives_date(date, due, question) is not False
    if (amount := as_quantity(answer)) and (exact := as_quantity(key)):
        step = max(amount.step, exact.step)  # 0.33 will do for 1/3.
        is_rounded = 100 * step <= 1 and abs(amount.amount - exact.amount) <= step / 2
        return (is_rounded and amount.unit == exact.unit) or None
    if (stated := stated_value(answer, key, question)) in ("same", "other"):
        return stated == "same"
    given, wanted = quantities_in(answer), quantities_in(key)  # $49 a month, or a year
    is_other = len(given) == len(wanted) == 1 and same_quantity(*given, *wanted) is False
    return False if is_other and given[0].rivals(wanted[0]) else None


def stated_value(text: str, key: str, question: str) -> Stated | None:
    """`other` if the text states only other values of the key's kind; None if the key is no value.

    `near` may be the key, rounded or cut short.
    """
    if len(key) > _MAX_VALUE:
        return None
    key = _bare_value(key)
    if (date := as_date(key)) and (date.month or not as_quantity(key) or dates_in(text)):
        new = [one for one in dates_in(text) if one == date or one not in dates_in(question)]
        return _best(_gives_date(one, date, question) for one in new)
    if (quantity := as_quantity(key)) and quantity.measure in CLOCK:
        times = (one for one in quantities_in(with_plain_hours(text)) if one.measure in CLOCK)
        return _best(same_quantity(time, quantity) for time in times)
    if quantity:
        asked = {one.amount for one in quantities_in(question)} - {quantity.amount}
        given = (one for one in quantities_in(text) if one.amount not in asked)
        return _best(same_quantity(one, quantity) for one in given)
    formula = as_formula(key)
    if formula and has_operator(formula):
        spans = [span.strip('.,;:"*') for span in _FORMULA.findall(text)][-_MAX_FORMULAS:]
        if _RANGE.fullmatch(formula):  # "From 5 to 7" gives 5-7, so only a rival range is another.
            ranges = _RANGE.findall(text)
            return _best(same_value(span, key) for span in ranges) if ranges else None
        sides = (side for span in spans for side in (span, span.rpartition("=")[2].strip(" $")))
        return _best(same_value(side, key) for side in sides if any(map(str.isalnum, side)))
    return None


def _gives_date(date: Date, key: Date, question: str) -> bool | None:
    """More than the key's date will do. Its year alone answers "when", but not "on what date"."""
    same = same_date(date, key)
    if same is not None:
        return same
    if all(ours or not theirs for ours, theirs in zip(date[:3], key[:3], strict=True)):
        return True
    return False if not date.month and re.search(r"\b(?:date|day|month)\b", question) else None


def _best(verdicts: Iterable[bool | None]) -> Stated:
    found = set(verdicts)
    return "same" if True in found else "near" if None in found else "other" if found else "none"
