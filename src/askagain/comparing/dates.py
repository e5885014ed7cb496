"""Dates, which may lack their day, month or year."""

import re
from functools import lru_cache
from typing import NamedTuple

from askagain.comparing.quantities import plain_numbers
from askagain.comparing.terms import MONTHS

_MONTHS = [month[:3] for month in MONTHS]
_MONTH = rf"(?:{'|'.join([*MONTHS, 'sept', *_MONTHS])})\b"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?!\d)"
_DATE = re.compile(
    rf"(?<![\da-z.,/])(?:(?P<iso>\d{{4}}(?:[-/.]|年)\d\d?(?:[-/.]|月)\d\d?)日?"
    r"|(?P<digits>\d\d?[-/.]\d\d?[-/.]\d{4})"
    rf"|(?:(?P<before>{_DAY})(?:st|nd|rd|th)?(?: of)?[ -])?(?P<month>{_MONTH})\.?"
    rf"(?: (?:the )?(?P<after>{_DAY})(?:st|nd|rd|th)?)?(?:(?: ?, ?| of |[ -])(?P<year>\d{{3,4}}))?"
    r"|(?P<alone>1\d{3}|20\d\d))(?![\da-z]|[.,]\d)"
)
_BEFORE_A_DATE = re.compile(
    r"^(?:(?:on|in|the|since|from|(?:mon|tues|wednes|thurs|fri|satur|sun)day),? )+"
)
_IN_DIGITS = re.compile(r"\d(?<![\w/.-]\d)(?:\d{3}-\d\d-\d\d|\d?[/.]\d\d?[/.]\d{4})(?![\w/-])")
_CLOCK = re.compile(r"(\d(?<![\w:.]\d)\d?)(?::([0-5]\d|0))?(?: ?([apAP])\.?[mM]\b\.?)?(?![\w:])")
_NAMED_HOUR = re.compile(
    r"\b(?:(?:12(?::00)?|twelve) (?i:noon|midnight)\b"
    r"|(?<!the )(?:noon|midnight)\b|^(?:Noon|Midnight)(?=\W*$))"
)


class Date(NamedTuple):
    year: int | None
    month: int | None = None
    day: int | None = None
    either_way: bool = False  # 03/04/1921 does not say which is the month.


@lru_cache(maxsize=8192)
def as_date(text: str) -> Date | None:
    """The date that the whole of a short text is."""
    found = _DATE.fullmatch(_BEFORE_A_DATE.sub("", plain_numbers(text)))
    return _date(found) if found else None


@lru_cache(maxsize=1024)
def dates_in(text: str) -> tuple[Date, ...]:
    found = (_date(one) for one in _DATE.finditer(plain_numbers(text)))
    return tuple(date for date in found if date)


def with_plain_hours(text: str) -> str:
    """But for those of a title, or of the midnight sun."""
    if "oon" not in text and "idnight" not in text:
        return text
    return _NAMED_HOUR.sub(lambda hour: "12 pm" if hour[0].endswith("oon") else "12 am", text)


def with_plain_dates(text: str) -> str:
    """1921-03-04 as "March 4, 1921", so that its parts can be matched, and noon as "12 pm"."""
    return _IN_DIGITS.sub(_plain_date, with_plain_hours(text))


def with_plain_times(text: str) -> str:
    """Also 19:00 as "7 pm". This finds like passages; whether 19:00 is a time is for `Quantity`."""
    return _CLOCK.sub(_plain_time, with_plain_dates(text))


def _plain_date(found: re.Match[str]) -> str:
    date = as_date(found[0])
    if not date or date.either_way or not date.month or date.month > 12:
        return found[0]
    return f"{MONTHS[date.month - 1].title()} {date.day}, {date.year}"


def _plain_time(found: re.Match[str]) -> str:
    """As one quantity: its hour and minutes mean nothing apart."""
    hour, minutes = int(found[1]), int(found[2] or 0)
    if hour > 23 or not (found[2] or found[3]):
        return found[0]
    said = found[3] or ("p" if hour > 12 else "a" if found[1][0] == "0" else "")
    half = f" {said.lower()}m" * bool(said)
    return f"{hour % 12 or 12}{f'.{minutes:02}' * bool(minutes)}{half}"


def same_date(a: Date, b: Date) -> bool | None:
    """None if they agree as far as they go, but one says more than the other."""
    if a.either_way != b.either_way and (a.month, a.day) == (b.day, b.month):
        return a.year == b.year
    shared = [(x, y) for x, y in zip(a[:3], b[:3], strict=True) if x and y]
    if not shared or any(x != y for x, y in shared):
        return False
    return True if a[:3] == b[:3] else None


def _date(found: re.Match[str]) -> Date | None:
    if found["alone"]:
        return Date(int(found["alone"]))
    if found["iso"]:
        year, month, day = map(int, re.findall(r"\d+", found["iso"]))
        return Date(year, month, day)
    if found["digits"]:
        month, day, year = map(int, re.findall(r"\d+", found["digits"]))
        return Date(year, day, month) if month > 12 else Date(year, month, day, day <= 12)
    written = found["before"] or found["after"]
    if not written and not found["year"]:
        return None
    month = _MONTHS.index(found["month"][:3]) + 1
    return Date(int(found["year"] or 0) or None, month, int(written or 0) or None)
