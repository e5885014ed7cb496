"""From prompt to AUC on 500 airport codes, for a model that knows and one that guesses."""

import pytest
from samplers import resolved, sampler_on
from scripted_server import guessing, knowing

from askagain.asking.generate import generate_items
from askagain.asking.queries import ask_query
from askagain.evaluation.cell import evaluate
from askagain.labelling.airports import label_airports
from askagain.scoring.scores import score_query


@pytest.mark.parametrize(("script", "low", "high"), [(knowing, 0.95, 1), (guessing, 0.42, 0.58)])
def test_every_airports_query(server, tmp_path, script, low, high):
    server.script = script
    task = resolved({"name": "airports", "generate": {"count": 100}})
    with sampler_on(server, tmp_path, parallel=1) as sampler:
        items, _ = generate_items(sampler, task.subjects.source, task.generate)
        scores = {
            query.name: score_query(items, ask_query(sampler, items, query), query)[query.name]
            for query in task.queries
        }
    labels = label_airports(items, table=None, on_continent=False)
    cell = {"model": "m", "task": "t", "queries": task.queries}
    auc = evaluate(items=items, labels=labels, scores=scores, **cell)["auc"].query(
        "kind == 'query'"
    )
    assert len(items) == 500 and len(auc) == 4
    assert auc["auc"].between(low, high).all(), auc[["detector", "auc"]]
