"""How far the replies to an indirect query support the items themselves."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import pandas as pd

from askagain.comparing.judges import Judge
from askagain.config.queries import Query
from askagain.reading.refusals import has_none_to_give
from askagain.reading.reply import REFUSAL, UNREADABLE
from askagain.scoring.comparers import find_comparer, read_for_comparing
from askagain.scoring.items import case_of
from askagain.scoring.sentence_support import score_sentences
from askagain.scoring.support import score_support

Rows = Sequence[Mapping[str, Any]]


def by_item(table: pd.DataFrame, column: str = "item_id") -> dict[str, list[Any]]:
    rows = defaultdict(list)
    for row in table.to_dict("records"):
        rows[row[column]].append(row)
    return rows


def scored_together(items: pd.DataFrame, query: Query) -> list[list[Any]]:
    """Each item alone, but for the sentences of a passage, which have their samples in common."""
    return list(by_item(items, "subject" if query.compare == "sentences" else "item_id").values())


def supports(
    items: Rows, replies: Rows, query: Query, judge: Judge | None = None
) -> list[tuple[float, list[str]]]:
    """For each of the items that are scored together: its score, and how each reply was read."""
    case, samples = case_of(items[0]), [reply["text"] for reply in replies]
    if query.compare == "sentences":
        prompt = replies[0].get("question") if replies else None
        results = score_sentences(prompt, [item["text"] for item in items], samples, judge)
    elif query.compare == "answer":
        results = [score_support(case.question, case.answer or "", samples, judge)]
    else:
        return [_by_comparer(case.question or "", case.answer or "", replies, query)]
    return [
        (math.nan if score is None else score, [each.reading for each in evidence.samples])
        for score, evidence in results
    ]


def _by_comparer(
    question: str, answer: str, replies: Rows, query: Query
) -> tuple[float, list[str]]:
    comparer = find_comparer(str(query.compare))
    ours = comparer.read(answer, question)
    readings, agreements = [], []
    for reply in replies:
        theirs = read_for_comparing(reply["text"], reply.get("question", ""), comparer)
        readings.append(theirs or (REFUSAL if has_none_to_give(reply["text"]) else UNREADABLE))
        if ours and readings[-1] != UNREADABLE:
            agreements.append(comparer.agreement(ours, theirs) if theirs else 0.0)
    known = [value for value in agreements if not math.isnan(value)]
    return round(fmean(known), 12) if known else math.nan, readings
