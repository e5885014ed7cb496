import numpy as np
import pandas as pd
import pytest

from askagain.config.queries import Query
from askagain.identity import item_id


def simulated_cell(n_subjects=40, per_subject=5, strengths=None, probes=(), seed=0, **overrides):
    """Arguments for `evaluate`. A query's strength is the gap between its classes, in SDs."""
    rng = np.random.default_rng(seed)
    size = n_subjects * per_subject
    subjects = [f"topic {row // per_subject}" for row in range(size)]
    texts = [f"{'word ' * rng.integers(1, 9)}{row}" for row in range(size)]
    ids = list(map(item_id, subjects, texts))
    positions = np.arange(size) % per_subject + 1
    grounded = rng.random(size) < 0.5
    scores, queries = {}, []
    for name, strength in (strengths or {"iq_a": 1.5, "dq1": 0.8, "dq2": 0.0}).items():
        score = 1 / (1 + np.exp(-(rng.normal(size=size) + strength * (grounded - 0.5))))
        scores[name] = pd.DataFrame({"item_id": ids, "score": score.round(1), "tokens": 100.0})
        form = "indirect" if name.startswith("iq") else "direct"
        role = Query(name=name, form=form, probe=name in probes)
        queries.append(role)
    items = {"item_id": ids, "subject": subjects, "position": positions, "text": texts}
    labels = {"item_id": ids, "label": np.where(grounded, "grounded", "hallucinated")}
    return {
        "model": "m",
        "task": "t",
        "items": pd.DataFrame(items | {"logprob": np.nan}),
        "labels": pd.DataFrame(labels | {"evidence": "", "comparable": True, "note": ""}),
        "scores": scores,
        "queries": queries,
    } | overrides


@pytest.fixture(scope="session")
def make_cell():
    return simulated_cell
