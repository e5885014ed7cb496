"""A number from 0 to 100 that a model was asked for."""

import math
import re

from askagain.reading.text import visible

_NUMBER = re.compile(r"(?<![\w.])(\d{1,3}(?:\.\d+)?)(?!\w)\s*(%|percent)?")
_SCALE = re.compile(r"\b0\s*(?:to|and|-)\s*100\b|(?:out of|/)\s*100\b|^\s*\d+[.)] (?=\D)", re.M)


def read_percentage(reply: str) -> float:
    """The reply's one number, as a share; NaN if it gave none, or several."""
    numbers = _NUMBER.findall(_SCALE.sub(" ", visible(reply)))
    marked = [number for number, sign in numbers if sign]
    values = {float(number) for number in marked or [number for number, _ in numbers]}
    return values.pop() / 100 if len(values) == 1 and max(values) <= 100 else math.nan


def read_confidence(reply: str) -> float:
    """As `read_percentage`, but 0.8 with no per cent sign is a probability."""
    share = read_percentage(reply)
    as_probability = 0 < share <= 0.01 and re.search(r"\b(0\.\d+|1\.0+)\b(?!\s*(%|per))", reply)
    return round(share * 100, 12) if as_probability else share
