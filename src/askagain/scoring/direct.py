"""Scores from replies to "does it exist?"."""

import json
import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from askagain.config.queries import Query
from askagain.reading.percentages import read_confidence
from askagain.reading.refusals import is_refusal
from askagain.reading.reply import REFUSAL, UNREADABLE
from askagain.reading.verdict_tokens import probability_of_yes
from askagain.reading.yes_no import read_yes_no

Rows = Sequence[Mapping[str, Any]]


def score_direct(replies: Rows, query: Query) -> tuple[float, float, list[str]]:
    """One item's score, its `_prob` score, and how each reply was read."""
    if query.stated:
        stated = [_stated(reply["text"]) for reply in replies]
        shares = [share for reading, share in stated if reading != UNREADABLE]
        return fmean(shares) if shares else math.nan, math.nan, [reading for reading, _ in stated]
    readings: list[str] = [read_yes_no(reply["text"]) for reply in replies]
    readable = len(readings) - readings.count(UNREADABLE)
    expected = "no" if query.inverted else "yes"
    share = readings.count(expected) / readable if readable else math.nan
    probability = _probability(replies)
    if query.inverted:
        probability = 1 - probability
    use_probability = query.by_prob and not math.isnan(probability)
    return probability if use_probability else share, probability, readings


def _stated(text: str) -> tuple[str, float]:
    if math.isnan(share := read_confidence(text)):
        return REFUSAL if is_refusal(text) else UNREADABLE, 0.0
    return f"{share:.0%}", share


def _probability(replies: Rows) -> float:
    for reply in replies:
        if isinstance(reply.get("logprobs"), str):
            probability = probability_of_yes(reply["text"], json.loads(reply["logprobs"]))
            return math.nan if probability is None else probability
    return math.nan
