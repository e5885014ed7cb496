"""What each query cost, how many of its replies were of no use, and whether they were true."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from askagain.comparing.agreement import same_answer
from askagain.comparing.authorship import share_among
from askagain.config.queries import Query
from askagain.evaluation.detectors import Scores
from askagain.evaluation.joining import aligned
from askagain.reading.facts import read_fact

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
    table = pd.DataFrame(rows, columns=["query", "n_replies", *_FAULTS, "tokens"])
    # Last, so that the released columns keep their places.
    table["filtered"] = table.pop("filtered")
    return table.astype({"n_replies": "Int64"})


def fact_table(labels: pd.DataFrame, scores: Scores, queries: Sequence[Query]) -> pd.DataFrame:
    """`labels` is indexed by item_id. A check is null without a truth or a majority answer."""
    facts = pd.DataFrame(index=labels.index)
    if "on_continent" in labels:
        facts["on_continent"] = labels["on_continent"].astype("boolean")
    for query in queries:
        name, field = query.name, query.check
        if not field or f"truth_{field}" not in labels or "majority" not in scores[name]:
            continue
        majority = aligned(scores[name], labels.index, f"scores/{name}")["majority"]
        pairs = zip(majority, labels[f"truth_{field}"], strict=True)
        right = [_is_right(said, truth, field) for said, truth in pairs]
        # A second query about the same field goes by its own name.
        column = f"{name}_right" if f"{field}_right" in facts else f"{field}_right"
        facts[column] = pd.array(right, dtype="boolean")
    return facts.reset_index()


def mean_tokens(scores: Scores, sources: Sequence[str]) -> float:
    """Tokens per item, summed over the score tables named; NaN if one does not record them."""
    return float(sum(_column(scores[name], "tokens").mean() for name in sources))


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    return table[name].astype(float) if name in table else pd.Series(dtype=float)


def _is_right(said: str | None, truth: str | None, field: str) -> bool | None:
    if field == "authors" and isinstance(said, str) and isinstance(truth, str):
        works = (authors.split("; ") for authors in truth.split(" | "))
        return any(share_among(said.split(", "), authors) > 0.5 for authors in works)
    # A truth that the reader cannot read agrees with nothing, which is not the model's fault.
    if not isinstance(said, str) or not isinstance(truth, str) or read_fact(truth, field) is None:
        return None
    return same_answer(said, truth, field)
