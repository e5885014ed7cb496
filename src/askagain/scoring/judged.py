"""Between a study's scores and its judge, which runs in a job of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import pandas as pd

from askagain.comparing.judges import JudgeKind, Matter, Pair, Verdict
from askagain.config.queries import Query
from askagain.identity import fingerprint
from askagain.reading.surnames import read_surnames
from askagain.scoring.items import scored_together, supports

_MATTERS: dict[str | None, Matter] = {"authors": "same_authors", "sentences": "bears_out"}


@dataclass
class StoredJudge:
    """Gives the verdicts that it knows, and notes the pairs that it is asked about."""

    kind: JudgeKind
    known: dict[str, float] = field(default_factory=dict)
    asked: list[Pair] = field(default_factory=list)
    model: str = "stored"

    def weigh(self, matter: Matter, pairs: Sequence[Pair]) -> list[Verdict]:
        self.asked += pairs
        return [Verdict(self.known.get(fingerprint(pair))) for pair in pairs]


def stored_judge(query: Query, judgements: pd.DataFrame | None) -> StoredJudge | None:
    if judgements is None or not query.weighed_by:
        return None
    return StoredJudge(query.weighed_by, judgements.set_index("pair")["value"].dropna().to_dict())


def pairs_to_judge(
    items: pd.DataFrame, replies: pd.DataFrame, query: Query
) -> tuple[Matter, list[tuple[dict[str, Any], Pair]]]:
    """Each pair with its item and the numbers of its samples."""
    return _MATTERS.get(query.compare, "same_answer"), [
        ({"item_id": item, "first": first, "second": second, "pair": fingerprint(pair)}, pair)
        for item, first, second, pair in _pairs(items, replies, query)
    ]


def _pairs(
    items: pd.DataFrame, replies: pd.DataFrame, query: Query
) -> Iterator[tuple[str, int, int, Pair]]:
    for group, rows in scored_together(items, replies, query):
        item = group[0]["item_id"]
        if not query.weighed_by:
            named = [row for row in rows if read_surnames(row["text"])]
            for one, other in combinations(named, 2):
                yield item, one["sample"], other["sample"], Pair(one["text"], other["text"])
            continue
        first_in: dict[Pair, int] = {}
        for row in rows:
            supports(group, [row], query, judge := StoredJudge(query.weighed_by))
            first_in = dict.fromkeys(judge.asked, row["sample"]) | first_in
        yield from ((item, sample, sample, pair) for pair, sample in first_in.items())
