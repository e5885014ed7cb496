"""What a learned detector sees of each item, and how labelled items are split."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.config.queries import ITEM_SCORES, Query
from askagain.evaluation.detectors import Scores, combine, fixed_detectors
from askagain.evaluation.joining import aligned, item_index
from askagain.evaluation.resampling import ENOUGH_SUBJECTS, clusters
from askagain.labelling.labels import flag

# Only of its own items is it known where the model put them, and how likely it found them.
ONLY_OF_OWN_ITEMS = ("position", "logprob")
_FOLDS = 5


def query_features(items: pd.DataFrame, scores: Scores, queries: Sequence[Query]) -> pd.DataFrame:
    """Every score of every query that is no probe, in the order of item_id."""
    fair = without_probes(queries)
    found = {each.name for each in fixed_detectors(scores, fair) if each.kind == "query"}
    names = found - set(ITEM_SCORES)
    return combine(items, scores, fair)[sorted(names)].sort_index()


def free_signals(
    items: pd.DataFrame, scores: Scores, withheld: Collection[str] = ()
) -> pd.DataFrame:
    """What is known of an item without asking the model again, in the order of item_id.

    The `withheld` columns of `items` count as empty.
    """
    known = by_item_id(items).drop(columns=list(withheld), errors="ignore")
    table = known.reindex(columns=["text", "position", "logprob"])
    texts = table["text"].fillna("").astype(str).tolist()
    signals = {
        "log(words)": np.log1p([len(text.split()) for text in texts]),
        "log(characters)": np.log1p([len(text) for text in texts]),
        "log(position)": np.log(table["position"].astype(float).clip(lower=1)),
        "mean(logprob)": table["logprob"].astype(float),
    }
    if "context" in known and "grounding" in scores:
        signals["grounding"] = aligned(scores["grounding"], table.index, "grounding")["score"]
    return pd.DataFrame(signals, index=table.index).replace([np.inf, -np.inf], np.nan)


def without_probes(queries: Sequence[Query]) -> list[Query]:
    return [query for query in queries if not query.probe]


def by_item_id(items: pd.DataFrame) -> pd.DataFrame:
    """Sorting first makes every seeded choice independent of the order of the rows."""
    return items.drop(columns="item_id").set_axis(item_index(items, "items")).sort_index()


def label_flags(labels: pd.DataFrame, ids: pd.Index) -> pd.DataFrame:
    """Per item: `grounded`, `labelled` (not unknown) and `usable` (labelled and comparable)."""
    table = aligned(labels, ids, "labels")
    grounded, labelled = table["label"] == "grounded", table["label"] != "unknown"
    usable = labelled & flag(table, "comparable", True)
    return pd.DataFrame({"grounded": grounded, "labelled": labelled, "usable": usable})


def subject_codes(items: pd.DataFrame) -> NDArray[np.intp]:
    """Each item's subject as a number, in the order of item_id."""
    return clusters(by_item_id(items))


def splits_by_subject(subjects: NDArray[np.intp]) -> bool:
    return len(np.unique(subjects)) >= ENOUGH_SUBJECTS


def shuffled_groups(subjects: NDArray[np.intp], rng: np.random.Generator) -> NDArray[np.intp]:
    """Number the subjects (or the items, if subjects are few) from 0, in a random order.

    Splits made from these numbers never look at a label, so they cannot leak one.
    """
    if not splits_by_subject(subjects):
        return rng.permutation(len(subjects))
    distinct, codes = np.unique(subjects, return_inverse=True)
    return rng.permutation(len(distinct))[codes]


def folds(subjects: NDArray[np.intp], rng: np.random.Generator) -> list[NDArray[np.bool_]]:
    """Masks that hold out each item once."""
    fold = shuffled_groups(subjects, rng) % _FOLDS
    return [fold == number for number in np.unique(fold)]
