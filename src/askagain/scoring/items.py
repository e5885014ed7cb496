"""Scores that come with an item, and cost no further call."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from askagain.case import Case
from askagain.config.queries import ITEM_SCORES
from askagain.scoring.default import probabilities


def case_of(item: Mapping[Any, Any]) -> Case:
    """A row of an items table, without its samples."""
    known = {name: value for name, value in item.items() if not pd.isna(value)}
    # An item that was supplied without a subject is its own.
    question = known.get("question", item["subject"] if item["subject"] != item["text"] else None)
    return Case(
        question,
        known.get("reply", item["text"]),
        logprob=known.get("logprob_sum"),
        mean_logprob=known.get("logprob"),
        p_true=known.get("p_true"),
    )


def score_items(items: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A table for each of ITEM_SCORES."""
    rows = [probabilities(case_of(item)) for item in items.to_dict("records")]
    values = pd.DataFrame(rows, items.index, list(ITEM_SCORES), dtype=float)
    return {name: items[["item_id"]].assign(score=values[name], tokens=0.0) for name in values}
