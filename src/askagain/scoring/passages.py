"""The scores of a query with `compare: sentences`, whose items are the sentences of passages."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from askagain.scoring.sentence_support import score_sentences


class ScoredSentence(NamedTuple):
    score: float
    readings: list[str]  # each sample's nearest sentence
    share: float  # of the cost of the samples, which the passage's sentences have in common


def score_passages(
    items: pd.DataFrame, replies_to: Mapping[str, Sequence[Mapping[str, Any]]]
) -> dict[str, ScoredSentence]:
    """By item. A subject's items are one passage, and the query's prompt is the same for all."""
    scored = {}
    for _, passage in items.groupby("subject", sort=False):
        ids = list(passage["item_id"])
        rows = replies_to[ids[0]]
        question = rows[0].get("question") if rows else None
        results = score_sentences(question, list(passage["text"]), [row["text"] for row in rows])
        for item, (score, evidence) in zip(ids, results, strict=True):
            readings = [sample.reading for sample in evidence.samples]
            scored[item] = ScoredSentence(
                math.nan if score is None else score, readings, 1 / len(ids)
            )
    return scored
