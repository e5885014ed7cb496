"""Whether the values in a wordy reply include a key that is a value."""

import re
from collections.abc import Iterable
from typing import Literal

from askagain.comparing.dates import Date, as_date, as_time, dates_in, same_date
from askagain.comparing.formulas import as_formula, has_operator
from askagain.comparing.quantities import Quantity, as_quantity, quantities_in, same_quantity
from askagain.comparing.values import MAX_VALUE, bare_value, same_value

Stated = Literal["same", "near", "other", "none"]

_MAX_FORMULAS = 6
_SYMBOL = (
    r"(?![A-Za-z][a-z]{2,}\b(?<!log)(?<!sin)(?<!cos)(?<!sqrt)|[A-Za-z][a-z]\b(?<!pi)(?<!ln))\S+"
)
_FORMULA = re.compile(rf"\$[^$]+\$|\\\(.+?\\\)|(?<!\S){_SYMBOL}(?: {_SYMBOL})*")
_RANGE = re.compile(r"\d+[-–:]\d+")
_TIME = re.compile(r"\b\d\d?(?::\d\d)? ?[ap]\.?m\b|\b\d\d?:\d\d\b|\bnoon|\bmidnight", re.I)


def stated_value(text: str, key: str, question: str) -> Stated | None:
    """`other` if the text states only other values of the key's kind; None if the key is no value.

    `near` may be the key, rounded or cut short.
    """
    if len(key) > MAX_VALUE:
        return None
    key = bare_value(key)
    if (date := as_date(key)) and (date.month or not as_quantity(key) or dates_in(text)):
        new = [one for one in dates_in(text) if one == date or one not in dates_in(question)]
        return _best(gives_date(one, date, question) for one in new)
    if as_time(key):
        return _best(same_value(time, key) for time in _TIME.findall(text))
    if quantity := as_quantity(key):
        given = _given(text, question, quantity)
        return _best(same_quantity(one, quantity) for one in given)
    formula = as_formula(key)
    if formula and has_operator(formula):
        spans = [span.strip('.,;:"*') for span in _FORMULA.findall(text)][-_MAX_FORMULAS:]
        if _RANGE.fullmatch(formula):  # "From 5 to 7" gives 5-7, so only a rival range is another.
            return (
                _best(same_value(span, key) for span in _RANGE.findall(text))
                if _RANGE.search(text)
                else None
            )
        sides = (side for span in spans for side in (span, span.rpartition("=")[2].strip(" $")))
        return _best(same_value(side, key) for side in sides if any(map(str.isalnum, side)))
    return None


def gives_date(date: Date, key: Date, question: str) -> bool | None:
    """More than the key's date will do. Its year alone answers "when", but not "on what date"."""
    same = same_date(date, key)
    if same is not None:
        return same
    if all(ours or not theirs for ours, theirs in zip(date[:3], key[:3], strict=True)):
        return True
    return False if not date.month and re.search(r"\b(?:date|day|month)\b", question) else None


def _given(text: str, question: str, key: Quantity) -> list[Quantity]:
    asked = {one.amount for one in quantities_in(question)} - {key.amount}
    return [one for one in quantities_in(text) if one.amount not in asked]


def _best(verdicts: Iterable[bool | None]) -> Stated:
    found = set(verdicts)
    return "same" if True in found else "near" if None in found else "other" if found else "none"
