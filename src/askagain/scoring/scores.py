"""A query's table of replies, turned into its tables of scores."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from askagain.config.queries import Query
from askagain.scoring.comparers import find_comparer
from askagain.scoring.direct import score_direct
from askagain.scoring.indirect import score_indirect
from askagain.scoring.item_support import support_for
from askagain.scoring.passages import score_passages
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

Rows = Sequence[Mapping[str, Any]]


def score_query(
    items: pd.DataFrame,
    replies: pd.DataFrame,
    query: Query,
    judgements: pd.DataFrame | None = None,
) -> dict[str, pd.DataFrame]:
    """The query's tables by name, each with a row for every item."""
    if not replies["item_id"].isin(items["item_id"]).all():
        raise ValueError(f"{query.name} has replies about items that are not in the table")
    replies_to = _by_item(replies.sort_values("sample", kind="stable"))
    judged = None if judgements is None else _by_item(judgements)
    sentences = score_passages(items, replies_to) if query.compare == "sentences" else {}
    first, second, agreements = [], [], []
    for about in items.to_dict("records"):
        item = about["item_id"]
        rows = replies_to[item]
        verdicts = [] if judged is None else judged[item]
        tokens = _tokens([*rows, *verdicts])
        if query.form == "direct":
            score, other, readings = score_direct(rows, query)
            majority, other_tokens = None, _tokens(rows[:1])
        elif query.compare == "sentences":
            score, readings, share = sentences[item]
            majority, other, other_tokens, tokens = None, math.nan, math.nan, tokens * share
        else:
            pairs = {(row["first"], row["second"]): row["text"] for row in verdicts}
            scored = score_indirect(
                rows, find_comparer(str(query.compare)), None if judged is None else pairs
            )
            score, other, readings, majority = scored
            other_tokens = tokens
            agreements.append({"item_id": item, "score": score, "tokens": tokens})
            if query.support:
                score, readings = support_for(about, rows, query)
        scores = {"item_id": item, "score": score, "tokens": tokens, "majority": majority}
        first.append(scores | _counts(rows, readings))
        second.append({"item_id": item, "score": other, "tokens": other_tokens})
    columns = _FIRST if query.form == "direct" else _FIRST | {"majority": "str"}
    tables = {query.name: typed_table(first, columns)}
    tables[query.second_score] = typed_table(second, _SECOND)
    if query.support:
        tables[query.agreement_score] = typed_table(agreements, _SECOND)
    return tables


def _by_item(table: pd.DataFrame) -> dict[str, list[Any]]:
    rows = defaultdict(list)
    for row in table.to_dict("records"):
        rows[row["item_id"]].append(row)
    return rows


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
