"""A simulated model and task, for the tests of the learned detector and the filter."""

import numpy as np
import pandas as pd

from askagain.config.models import Model
from askagain.config.protocol import Protocol
from askagain.config.queries import Query
from askagain.config.task_file import Generate
from askagain.evaluation.features import label_flags
from askagain.filtering.basis import Basis, scoring_now
from askagain.filtering.calibration import Batch
from askagain.filtering.fitted import Fitted
from askagain.identity import item_id
from askagain.scoring.method import Method

QUERIES = [
    Query(name="iq_authors", form="indirect", prompt="Who wrote {item}?"),
    Query(name="dq1", form="direct", prompt="Is {item} real?"),
    Query(name="dq_gold", form="direct", prompt="Is it {key}?", probe=True),
]


def cell(n_subjects=80, per_subject=5, *, signal=2.5, length_signal=0, rate=0.5, seed=0):
    """Items, labels and scores. The probe gives the label away."""
    rng = np.random.default_rng(seed)
    n = n_subjects * per_subject
    grounded = rng.random(n) >= rate
    words = rng.integers(2, 8, n) + length_signal * ~grounded
    subjects = [f"topic {number // per_subject}" for number in range(n)]
    texts = [f"{number:05}" + " word" * count for number, count in enumerate(words)]
    ids = pd.Series(list(map(item_id, subjects, texts)), dtype="str")
    items = pd.DataFrame(
        {
            "item_id": ids,
            "subject": subjects,
            "position": np.arange(n) % per_subject + 1,
            "text": texts,
            "logprob": np.nan,
        }
    )
    label = np.where(grounded, "grounded", "hallucinated")
    labels = pd.DataFrame({"item_id": ids, "label": label, "evidence": "", "comparable": True})

    def noisy():
        return np.round(1 / (1 + np.exp(rng.normal(signal * (0.5 - grounded)))), 1)

    columns = {"iq_authors": noisy(), "dq1": noisy(), "dq_gold": grounded.astype(float)}
    scores = {name: pd.DataFrame({"item_id": ids, "score": v}) for name, v in columns.items()}
    return items, labels, scores


def flipped(labels, rows):
    other = labels["label"].replace({"grounded": "hallucinated", "hallucinated": "grounded"})
    return labels.assign(label=labels["label"].mask(rows, other))


def hidden(labels, rows):
    return labels.assign(label=labels["label"].mask(rows, "unknown"))


def reordered(items, labels, scores):
    return (
        items.sample(frac=1, random_state=1),
        labels.sample(frac=1, random_state=2),
        {name: table.sample(frac=1, random_state=3) for name, table in scores.items()},
    )


def basis(queries=QUERIES, own_items=True, **more):
    generate = Generate(prompt="List books on {subject}.", read="titles") if own_items else None
    protocol = Protocol(model=Model(name="m", ollama="tiny:1b"), generate=generate, queries=queries)
    known = {"method": Method("iq+dq", 0), "labels": "your labels", "refit": "`snakemake`"}
    return Basis(scoring=scoring_now(), protocol=protocol, **known | more)


def fit(
    items, labels, scores, queries=QUERIES, *, fdr=0.1, confidence=None, own_items=True, **more
):
    batch = Batch.of_study(items, scores, queries, own_items)
    flags = label_flags(labels, pd.Index(batch.ids))
    usable, grounded = flags["usable"].to_numpy(), flags["grounded"].to_numpy()
    on = basis(queries, own_items, **more)
    return Fitted.fit(on, batch[usable], grounded[usable], fdr=fdr, confidence=confidence)


def apply(fitted, items, scores):
    queries, formula = fitted.basis.protocol.queries, fitted.basis.method.signals
    batch = Batch.of_study(items, scores, [q for q in queries if not q.probe], formula=formula)
    verdicts = fitted.apply(batch)[0].drop(columns="probability")
    return items[["item_id", "text"]].reset_index(drop=True).join(verdicts, on="item_id")
