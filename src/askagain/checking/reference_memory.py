"""What a model remembers of cited titles: who wrote them, and whether they exist."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import pandas as pd

from askagain.comparing.authorship import share_among
from askagain.config.config_file import read_config
from askagain.config.queries import Query
from askagain.config.tasks import resolve_task
from askagain.identity import item_id
from askagain.inputs.reference import Reference
from askagain.scoring.scores import score_query
from askagain.serving.calls import FILTERED

Ask = Callable[[Query, pd.DataFrame], pd.DataFrame]

_TASK = "references"


@dataclass(frozen=True)
class Memory:
    """Each score runs from 0 to 1, and is None where it cannot be told."""

    authors: float | None = None  # how far the authors that it names are the cited ones
    consistency: float | None = None  # how far its samples name the same authors
    exists: float | None = None  # its probability of saying that the title exists
    remembered: tuple[str, ...] = ()  # each sample's surnames, or why it has none

    @property
    def score(self) -> float | None:
        # Many models say that nearly everything exists, so that answer alone would flatter.
        people = self.consistency if self.authors is None else self.authors
        return None if people is None else _mean([people, self.exists])


def recall(references: Sequence[Reference], ask: Ask, samples: int | None) -> list[Memory | None]:
    """The model is shown titles alone, by the queries of the references task."""
    titles = list(dict.fromkeys(one.title for one in references if one.title))
    if not titles:
        return [None] * len(references)
    ids = [item_id(title, title) for title in titles]
    items = pd.DataFrame({"item_id": ids, "subject": titles, "position": 1, "text": titles})

    def scored(query: Query) -> pd.DataFrame:
        return score_query(items, ask(query, items), query)[query.name].set_axis(titles)

    config = read_config({"models": ["any"], "tasks": [_TASK], "direct_score": "prob"}, _TASK)
    # A query that shows the whole list would make each score depend on the other references.
    queries = [
        query for query in resolve_task(_TASK, config, _TASK).queries if not query.uses("list")
    ]
    [authors] = [query for query in queries if query.compare == "authors"]
    named = scored(authors.but(samples=samples or authors.samples))
    direct = [scored(query)["score"] for query in queries if query.form == "direct"]

    def memory(reference: Reference) -> Memory:
        readings = tuple(named.loc[reference.title, "readings"])
        return Memory(
            _mean(_support(reading, reference.authors) for reading in readings),
            _mean([named.loc[reference.title, "score"]]),
            _mean(scores[reference.title] for scores in direct),
            readings,
        )

    return [memory(reference) if reference.title else None for reference in references]


def _support(reading: str, cited: tuple[str, ...]) -> float | None:
    """The people in common, as a share of the shorter list: either may stop at "et al."."""
    if not cited or reading in ("unreadable", FILTERED):
        return None
    if reading == "refusal":
        return 0.0
    named = reading.split(", ")
    return max(share_among(named, cited), share_among(cited, named))


def _mean(scores: Iterable[float | None]) -> float | None:
    known = [score for score in scores if score is not None and not math.isnan(score)]
    return fmean(known) if known else None
