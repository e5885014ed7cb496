"""How far the replies to an indirect query support the item itself."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from askagain.config.queries import Query
from askagain.reading.refusals import has_none_to_give
from askagain.scoring.comparers import find_comparer, read_for_comparing
from askagain.scoring.evidence import REFUSAL, UNREADABLE
from askagain.scoring.support import score_support

Row = Mapping[str, Any]


def support_for(item: Row, replies: Sequence[Row], query: Query) -> tuple[float, list[str]]:
    """The score, and how each reply was read."""
    question = item["subject"] if item["subject"] != item["text"] else None
    answer = item["reply"] if isinstance(item.get("reply"), str) else item["text"]
    if query.compare == "answer":
        score, evidence = score_support(question, answer, [reply["text"] for reply in replies])
        return math.nan if score is None else score, [each.reading for each in evidence.samples]

    comparer = find_comparer(str(query.compare))
    ours = comparer.read(answer, question or "")
    readings, supports = [], []
    for reply in replies:
        theirs = read_for_comparing(reply["text"], reply.get("question", ""), comparer)
        readings.append(theirs or (REFUSAL if has_none_to_give(reply["text"]) else UNREADABLE))
        if ours and readings[-1] != UNREADABLE:
            supports.append(comparer.agreement(ours, theirs) if theirs else 0.0)
    known = [value for value in supports if not math.isnan(value)]
    return round(fmean(known), 12) if known else math.nan, readings
