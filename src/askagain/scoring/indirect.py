"""Scores from how well several replies to "who wrote it?" agree."""

import math
from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

from askagain.reading.refusals import has_none_to_give
from askagain.reading.reply import REFUSAL, UNREADABLE
from askagain.scoring.comparers import HOLLOW, Comparer, read_for_comparing
from askagain.scoring.direct import Rows
from askagain.scoring.evidence import known_mean

_SAME_CLUSTER = 0.5

Pair = tuple[int, int]


class Consistency(NamedTuple):
    score: float
    entropy_score: float
    readings: list[str]
    majority: str | None


def read_replies(replies: Rows, comparer: Comparer) -> tuple[dict[int, str | None], list[str]]:
    """The answers by sample number, and how each reply was read."""
    answers: dict[int, str | None] = {}  # None is a refusal; an unreadable reply is left out
    readings = []
    for reply in replies:
        answer = read_for_comparing(reply["text"], reply.get("question", ""), comparer)
        refused = answer is None and has_none_to_give(reply["text"])
        readings.append(answer or (REFUSAL if refused else UNREADABLE))
        if answer or refused:
            answers[reply["sample"]] = answer
    return answers, readings


def score_indirect(
    replies: Rows, comparer: Comparer, judged: Mapping[Pair, float] | None = None
) -> Consistency:
    """One item's scores. `judged` holds a judge's verdict on each pair of sample numbers."""
    answers, readings = read_replies(replies, comparer)

    def agree(pair: Pair) -> float:
        first, second = answers[pair[0]], answers[pair[1]]
        if first is None or second is None or first in HOLLOW or second in HOLLOW:
            return 0.0
        return comparer.agreement(first, second) if judged is None else judged.get(pair, math.nan)

    agreements = {pair: agree(pair) for pair in combinations(answers, 2)}
    known = {pair: value for pair, value in agreements.items() if not math.isnan(value)}
    if not known:
        return Consistency(math.nan, math.nan, readings, None)
    clusters = _clusters(list(answers), known)
    largest = max(clusters, key=len)
    majority = answers[largest[0]] if len(largest) > sum(map(len, clusters)) / 2 else None
    return Consistency(known_mean(known.values()), _entropy_score(clusters), readings, majority)


def _clusters(samples: list[int], known: Mapping[Pair, float]) -> list[list[int]]:
    """Each reply joins the first cluster whose founder it agrees with (Farquhar et al. 2024).

    Where the founder's pair could not be judged, the next member speaks for the cluster. A reply
    that may or may not belong to a cluster is left out: not knowing is no disagreement.
    """
    judged = {sample for pair in known for sample in pair}
    clusters: list[list[int]] = []
    for sample in filter(judged.__contains__, samples):
        verdicts = [
            next((known[m, sample] >= _SAME_CLUSTER for m in cluster if (m, sample) in known), None)
            for cluster in clusters
        ]
        if True in verdicts:
            clusters[verdicts.index(True)].append(sample)
        elif None not in verdicts:
            clusters.append([sample])
    return clusters


def _entropy_score(clusters: list[list[int]]) -> float:
    """1 - entropy ÷ its maximum, so that higher means likelier grounded, like every score."""
    total = sum(map(len, clusters))
    if total < 2:
        return math.nan
    entropy = -sum(len(c) / total * math.log(len(c) / total) for c in clusters)
    return abs(round(1 - entropy / math.log(total), 12))
