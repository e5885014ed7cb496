"""Whether what the model says about an item is true. This needs both a reply and a label."""

from collections.abc import Sequence

import pandas as pd

from askagain.comparing.agreement import same_answer
from askagain.comparing.authorship import share_among
from askagain.config.queries import Query
from askagain.evaluation.detectors import Scores
from askagain.evaluation.joining import aligned
from askagain.reading.facts import read_fact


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


def _is_right(said: str | None, truth: str | None, field: str) -> bool | None:
    if field == "authors" and isinstance(said, str) and isinstance(truth, str):
        works = (authors.split("; ") for authors in truth.split(" | "))
        return any(share_among(said.split(", "), authors) > 0.5 for authors in works)
    # A truth that the reader cannot read agrees with nothing, which is not the model's fault.
    if not isinstance(said, str) or not isinstance(truth, str) or read_fact(truth, field) is None:
        return None
    return same_answer(said, truth, field)
