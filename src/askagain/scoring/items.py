"""Scores that come with an item, and cost no further call."""

import numpy as np
import pandas as pd

from askagain.config.queries import ITEM_SCORES
from askagain.reading.refusals import is_refusal

_COLUMNS = dict(zip(ITEM_SCORES, ("logprob_sum", "logprob", "p_true"), strict=True))


def score_items(items: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A table for each of ITEM_SCORES, as probabilities. A confident refusal gets none."""
    values = items.reindex(columns=list(_COLUMNS.values())).astype(float)
    logprobs = ["logprob_sum", "logprob"]
    values[logprobs] = np.exp(values[logprobs].clip(upper=0))
    values.loc[[is_refusal(text) for text in items["text"]]] = np.nan
    return {
        name: items[["item_id"]].assign(score=values[column], tokens=0.0)
        for name, column in _COLUMNS.items()
    }
