"""What each query cost, and how many of its replies were of no use."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from askagain.config.queries import Query
from askagain.evaluation.detectors import Scores

_FAULTS = ("refused", "unreadable", "cut_off", "filtered")


def query_table(scores: Scores, queries: Sequence[Query], replies: Scores) -> pd.DataFrame:
    """One row per query. A figure that was not recorded is null."""
    rows = []
    for query in queries:
        table = scores[query.name]
        if query.name in replies and replies[query.name]["finish"].isna().all():
            table = table.drop(columns="n_cut_off", errors="ignore")
        total = _column(table, "n_replies").sum(min_count=1)
        faults = [_column(table, f"n_{fault}").sum(min_count=1) for fault in _FAULTS]
        shares = [count / total if total else np.nan for count in faults]
        rows.append([query.name, total, *shares, mean_tokens(scores, [query.name])])
    columns = ["query", "n_replies", *_FAULTS, "tokens"]
    table = pd.DataFrame(rows, columns=columns).astype({"n_replies": "Int64"})
    # Last, so that the released columns keep their places.
    table["filtered"] = table.pop("filtered")
    return table


def mean_tokens(scores: Scores, sources: Sequence[str]) -> float:
    """Tokens per item, summed over the score tables named; NaN if one does not record them."""
    return float(sum(_column(scores[name], "tokens").mean() for name in sources))


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    return table[name].astype(float) if name in table else pd.Series(dtype=float)
