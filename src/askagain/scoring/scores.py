"""A query's table of replies, turned into its tables of scores."""

import math
from typing import Any

import pandas as pd

from askagain.config.queries import Query
from askagain.scoring.comparers import find_comparer
from askagain.scoring.direct import Rows, score_direct
from askagain.scoring.indirect import score_indirect
from askagain.scoring.items import by_item, scored_together, supports
from askagain.scoring.judged import stored_judge
from askagain.serving.calls import FILTERED
from askagain.storage.tables import typed_table

_SECOND = {"item_id": "str", "score": "float64", "tokens": "float64"}
_FIRST = _SECOND | {
    "readings": "object",
    "n_replies": "int64",
    "n_refused": "int64",
    "n_unreadable": "int64",
    "n_cut_off": "int64",
    "n_filtered": "int64",
    "identical": "bool",
}


def score_query(
    items: pd.DataFrame,
    replies: pd.DataFrame,
    query: Query,
    judgements: pd.DataFrame | None = None,
) -> dict[str, pd.DataFrame]:
    """The query's tables by name, each with a row for every item."""
    if not replies["item_id"].isin(items["item_id"]).all():
        raise ValueError(f"{query.name} has replies about items that are not in the table")
    judged = {} if judgements is None else by_item(judgements)
    judge = stored_judge(query, judgements)
    first, second, agreements = [], [], []
    for group, rows in scored_together(items, replies, query):
        verdicts = judged.get(group[0]["item_id"], [])
        tokens = other_tokens = _tokens([*rows, *verdicts]) / len(group)
        majority, other = None, math.nan
        if query.form == "direct":
            score, other, readings = score_direct(rows, query)
            other_tokens = _tokens(rows[:1])
        elif query.compare != "sentences":
            pairs = {(row["first"], row["second"]): row["value"] for row in verdicts}
            score, other, readings, majority = score_indirect(
                rows, find_comparer(str(query.compare)), pairs if query.judge_prompt else None
            )
            agreements.append({"item_id": group[0]["item_id"], "score": score, "tokens": tokens})
        by_support = query.support or query.compare == "sentences"
        results = supports(group, rows, query, judge) if by_support else [(score, readings)]
        for item, (value, read) in zip(group, results, strict=True):
            scores = {"item_id": item["item_id"], "score": value, "tokens": tokens}
            first.append(scores | {"majority": majority} | _counts(rows, read))
            second.append(scores | {"score": other, "tokens": other_tokens})
    columns = _FIRST if query.form == "direct" else _FIRST | {"majority": "str"}
    tables = {query.name: typed_table(first, columns)}
    tables[query.second_score] = typed_table(second, _SECOND)
    if query.support:
        tables[query.agreement_score] = typed_table(agreements, _SECOND)
    return tables


def _tokens(rows: Rows) -> float:
    kinds = ("prompt_tokens", "reply_tokens")
    return sum(row.get(kind, math.nan) for row in rows for kind in kinds) if rows else math.nan


def _counts(replies: Rows, readings: list[str]) -> dict[str, Any]:
    # One that a content filter withheld has no text, so it was read as unreadable and left out.
    withheld = {at for at, reply in enumerate(replies) if reply.get("finish") == FILTERED}
    readings = [FILTERED if at in withheld else each for at, each in enumerate(readings)]
    return {
        "readings": readings,
        "n_replies": len(replies),
        "n_refused": readings.count("refusal"),
        "n_unreadable": readings.count("unreadable"),
        "n_cut_off": sum(reply.get("finish") == "length" for reply in replies),
        "n_filtered": len(withheld),
        "identical": len(replies) > 1 and not withheld and len({r["text"] for r in replies}) == 1,
    }
