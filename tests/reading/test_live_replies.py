"""Our readers on what SmolLM2-1.7B replied in the live study, with no server.

live_readings.jsonl holds 100 replies of each task, whose readings and labels a model checked.
Those that are known to be misread are not among them: see docs/benchmarks.md.
"""

import json
import runpy
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from askagain.asking.samplers import Samplers
from askagain.bundle import ROOT
from askagain.config.documents import read_yaml
from askagain.config.study import load_study
from askagain.evaluation.detectors import combine, own_ensemble
from askagain.inputs.sources import items_to_ask, load_subjects
from askagain.labelling.labellers import Context, label_items
from askagain.pipeline import Pipeline
from askagain.serving.weights import Weights
from askagain.workspace import RESULTS

FILES = runpy.run_path(str(ROOT / "benchmarks" / "study_files.py"))
LINES = Path(__file__).with_name("live_readings.jsonl").read_text("utf-8").splitlines()
READINGS = list(map(json.loads, LINES))


def rebuilt(name, server):
    """The task's items with their labels, its tables of scores, and its own detector's scores."""
    study = load_study(read_yaml(FILES["STORED"] / "config.yaml"))
    model, task = study.grid[0], study.tasks[name]
    digests = {model.name: Weights.read(RESULTS.weights(model.folder)).digest}
    subjects = load_subjects(task.subjects) if task.subjects else None
    with Samplers(study.access.but(url=server.url), digests, RESULTS.journals, "test") as samplers:
        pipeline = Pipeline(samplers, name)
        if task.supplied:
            items = items_to_ask(task.supplied)
        else:
            items, _ = pipeline.generate(model, task.generate, subjects)
        scores = pipeline.scores(study.protocol(model, task), items)
    context = Context(task.labelling, subjects, task.supplied, Path("cache"), "test", False, 0)
    labels = label_items(items, context)[0][["item_id", "label", "comparable"]]
    own = combine(items, scores, task.queries)[own_ensemble(task.queries)]
    return items.merge(labels, on="item_id").set_index("item_id").assign(own=own), scores


def own_auc(items):
    counted = items[items["comparable"] & (items["label"] != "unknown")].dropna(subset="own")
    return roc_auc_score(counted["label"] == "grounded", counted["own"])


@pytest.mark.parametrize(
    ("task", "auc"), [("quiz", 0.85), ("airports", 0.64), ("references", 0.63)]
)
def test_the_stored_replies_are_read_as_they_were_checked(task, auc, server, tmp_path, request):
    FILES["unpack"](tmp_path)
    if task != "airports":
        FILES["write_inputs"](request.getfixturevalue("shared") / "data", tmp_path)
    with chdir(tmp_path):
        items, scores = rebuilt(task, server)
    assert server.n_chats == 0

    expected = pd.DataFrame([row for row in READINGS if row["task"] == task])
    assert len(expected) == 100
    if task == "quiz":
        found = items.loc[expected["item_id"]]
        assert list(found["text"]) == list(expected["reading"])
        assert list(found["label"]) == list(expected["label"])
    else:
        readings = {name: table.set_index("item_id") for name, table in scores.items()}
        found = [
            readings[row.query].loc[row.item_id, "readings"][row.sample]
            for row in expected.itertuples()
        ]
        assert found == list(expected["reading"])

    assert own_auc(items) == pytest.approx(auc, abs=0.01)


def test_the_default_detector_keeps_its_auc_on_all_the_questions(server, tmp_path, shared):
    FILES["unpack"](tmp_path)
    FILES["write_inputs"](shared / "data", tmp_path)
    with chdir(tmp_path):
        items = pd.concat(rebuilt(task, server)[0] for task in ("quiz", "quiz-more", "quiz-unseen"))
    assert server.n_chats == 0
    assert own_auc(items) == pytest.approx(0.864, abs=0.003)
