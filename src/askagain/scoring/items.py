"""Scores that come with an item, and cost no further call."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from askagain.config.queries import ITEM_SCORES
from askagain.reading.refusals import is_refusal
from askagain.scoring.samples import read_answer_first

_COLUMNS = dict(zip(ITEM_SCORES, ("logprob_sum", "logprob", "p_true"), strict=True))


def score_items(items: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A table for each of ITEM_SCORES, as probabilities. A confident refusal gets none."""
    values = items.reindex(columns=list(_COLUMNS.values())).astype(float)
    logprobs = ["logprob_sum", "logprob"]
    values[logprobs] = np.exp(values[logprobs].clip(upper=0))
    known = items[values.notna().any(axis=1)]
    values.loc[known.index[[_is_no_answer(item) for item in known.to_dict("records")]]] = np.nan
    return {
        name: items[["item_id"]].assign(score=values[column], tokens=0.0)
        for name, column in _COLUMNS.items()
    }


def _is_no_answer(item: Mapping[Any, Any]) -> bool:
    if isinstance(item.get("reply"), str):
        return bool(read_answer_first(item["reply"], item["subject"]).why_unscored)
    return is_refusal(item["text"])
