"""Scores of the items themselves: those that come with them, and their replies' support."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from askagain.case import Case
from askagain.comparing.judges import Judge
from askagain.config.queries import ITEM_SCORES, Query
from askagain.reading.reply import UNREADABLE
from askagain.scoring.cases import assess_case
from askagain.scoring.comparers import find_comparer
from askagain.scoring.default import probabilities
from askagain.scoring.direct import Rows
from askagain.scoring.evidence import known_mean
from askagain.scoring.indirect import read_replies
from askagain.scoring.sentence_support import score_sentences
from askagain.scoring.support import score_support
from askagain.storage.tables import subject_keys


def case_of(item: Mapping[Any, Any]) -> Case:
    """A row of an items table, without its samples."""
    known = {name: value for name, value in item.items() if not pd.isna(value)}
    # An item that was supplied without a subject is its own.
    question = known.get("question", item["subject"] if item["subject"] != item["text"] else None)
    return Case(
        question,
        known.get("reply", item["text"]),
        context=known.get("context"),
        logprob=known.get("logprob_sum"),
        mean_logprob=known.get("logprob"),
        p_true=known.get("p_true"),
    )


def score_items(items: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A table for each of ITEM_SCORES, which cost no further call."""
    rows = [
        (*probabilities(case), _grounding(case)) for case in map(case_of, items.to_dict("records"))
    ]
    values = pd.DataFrame(rows, items.index, list(ITEM_SCORES), dtype=float)
    return {name: items[["item_id"]].assign(score=values[name], tokens=0.0) for name in values}


def _grounding(case: Case) -> float:
    return assess_case(case).signals.grounding if case.context else math.nan


def by_item(table: pd.DataFrame, column: str = "item_id") -> dict[str, list[Any]]:
    rows = defaultdict(list)
    for row in table.to_dict("records"):
        rows[row[column]].append(row)
    return rows


def scored_together(
    items: pd.DataFrame, replies: pd.DataFrame, query: Query
) -> Iterator[tuple[Rows, list[Any]]]:
    """Each item with its replies. The sentences of a passage have theirs in common."""
    replies_to = by_item(replies.sort_values("sample", kind="stable"))
    groups = subject_keys(items) if query.compare == "sentences" else items["item_id"]
    for group in by_item(items.assign(group=groups), "group").values():
        yield group, replies_to[group[0]["item_id"]]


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
        comparer = find_comparer(str(query.compare))
        ours = comparer.read(case.answer or "", case.question or "")
        answers, readings = read_replies(replies, comparer)
        theirs = [one for one in answers.values() if one != UNREADABLE]
        each = [comparer.agreement(ours, one) if one else 0.0 for one in theirs] if ours else []
        return [(known_mean(each), readings)]
    return [
        (math.nan if score is None else score, [sample.reading for sample in evidence.samples])
        for score, evidence in results
    ]
