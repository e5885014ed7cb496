"""`snakemake replay`, run once on the real recordings."""

import re

import numpy as np
import pandas as pd
import pytest
from release.replay_figures import moved, unexplained
from studies import Study

from askagain.evaluation.cell import evaluate
from askagain.replay.recordings import RECORDINGS, find_recording

PAPERS_MODELS = ["gpt-4", "gpt-3.5-turbo", "text-davinci-003"]
REPORTS_MODELS = ["gemma3_4b", "llama2_7b", "llama3.2_3b", "mistral_7b"]


@pytest.fixture(scope="session")
def replay(shared, tmp_path_factory):
    # A model and a task that no recording has: the replay must need neither.
    task = {"name": "mine", "base": "airports"}
    study = Study(tmp_path_factory.mktemp("replay"), tasks=[task], mirror=str(shared / "data"))
    study.output = study.run("replay", "--cores", "2")
    return study


@pytest.fixture(scope="session")
def auc(replay):
    return (
        replay.table("replay/auc").set_index(["labels", "task", "model", "detector"]).sort_index()
    )


@pytest.fixture(scope="session")
def paper(shared):
    """The paper's table, from the data's own description and not from our copy of it."""
    blocks = (shared / "data" / "README.md").read_text(encoding="utf-8").split("\n\n")
    lines = next(block for block in blocks if block.startswith("| Model |")).splitlines()
    header, _, *rows = (re.findall(r"[^|\s%]+", line) for line in lines)
    return pd.DataFrame(rows, columns=header).set_index("Model").astype(float)


def leaks(table):
    return table["note"].str.contains("suspected leak")


def evaluated(replay, model, task, *, change_labels=None, change_scores=None):
    """A published recording's AUC table, after a change to its labels or its scores."""
    folder, roles = f"replay/published/{model}/{task}", find_recording(model, task).roles
    labels = replay.table(f"{folder}/labels")
    scores = {role.name: replay.table(f"{folder}/scores/{role.name}") for role in roles}
    return evaluate(
        model=model,
        task=task,
        items=replay.table(f"{folder}/items"),
        labels=change_labels(labels) if change_labels else labels,
        scores={name: change_scores(t) if change_scores else t for name, t in scores.items()},
        queries=roles,
    )["auc"].set_index("detector")


@pytest.mark.parametrize("table", ["auc", "rates"])
def test_no_figure_has_moved_since_the_release(replay, table):
    """A deliberate correction is named in `CORRECTED`, in tests/release/replay_figures.py."""
    assert unexplained(moved(table, replay.table(f"replay/{table}"))) == {}


def test_the_released_columns_of_text_are_still_there(replay):
    released = {
        "auc": {"kind", "resampled", "beats_baselines", "note"},
        "rates": {"resampled", "items_by", "note"},
        "side_by_side": {"study", "model", "task", "measure", "explanation"},
    }
    for table, columns in released.items():
        assert columns <= set(replay.table(f"replay/{table}").columns)


@pytest.mark.parametrize("model", PAPERS_MODELS)
def test_the_papers_table_is_reproduced(replay, auc, paper, model):
    printed = paper.loc[model].drop("Hallucinated")
    ours = auc.loc["published", "references", model]["auc"][printed.index]
    assert len(printed) == 6
    assert ours.tolist() == pytest.approx(printed.tolist(), abs=0.005)
    rates = replay.table("replay/rates").set_index(["labels", "model", "task"])["rate"]
    rate = rates["published", model, "references"]
    assert 100 * rate == pytest.approx(paper.loc[model, "Hallucinated"], abs=1e-9)


@pytest.mark.parametrize("model", PAPERS_MODELS)
def test_surname_overlap_does_as_well_as_the_papers_judge(auc, paper, model):
    ours = auc.loc[("corrected", "references", model, "iq"), "auc"]
    assert ours == pytest.approx(paper.loc[model, "iq"], abs=0.015)


def test_a_leak_is_noted_on_the_published_airports_and_nowhere_else(auc):
    noted = auc[leaks(auc)].index
    assert set(noted.droplevel("detector")) == {
        ("published", "airports", m) for m in REPORTS_MODELS
    }
    assert all(("published", "airports", model, "dq1") in noted for model in REPORTS_MODELS)


@pytest.mark.parametrize("seed", range(3))
def test_the_leak_is_still_noted_with_some_labels_flipped(replay, seed):
    def flip(labels):
        chosen = labels["label"].sample(frac=0.01, random_state=seed)
        flipped = chosen.map({"grounded": "hallucinated", "hallucinated": "grounded"})
        return labels.assign(label=flipped.combine_first(labels["label"]))

    table = evaluated(replay, "mistral_7b", "airports", change_labels=flip)
    assert table.loc["dq1", "auc"] < 1
    assert leaks(table)["dq1"]


@pytest.mark.parametrize("model", REPORTS_MODELS)
def test_no_leak_is_noted_on_random_scores(replay, model):
    rng = np.random.default_rng(0)
    table = evaluated(
        replay, model, "airports", change_scores=lambda t: t.assign(score=rng.random(len(t)))
    )
    assert not leaks(table).any()


@pytest.mark.parametrize("model", ["gemma3_4b", "mistral_7b"])
def test_jeopardy_rises_above_chance_once_the_labels_fit_their_clues(auc, model):
    assert auc.loc[("published", "jeopardy", model, "dq_own"), "auc"] < 0.55
    assert auc.loc[("corrected", "jeopardy", model, "dq_own"), "auc"] >= 0.62


def test_every_recording_is_there_under_both_sets_of_labels(auc):
    assert auc.index.is_unique
    assert set(auc.index.droplevel("detector")) == {
        (labels, recording.task, recording.model)
        for labels in ("published", "corrected")
        for recording in RECORDINGS
    }
    counts = {"n_grounded", "n_hallucinated", "n_unknown", "coverage"}
    assert {"kind", "auc", "ci_low", "ci_high", "note"} | counts <= set(auc.columns)


def test_the_printed_figures_are_the_papers(replay, paper):
    compared = replay.table("replay/side_by_side")
    ours = compared.pivot(index=["task", "model"], columns="measure", values="published")
    ours = ours.assign(Hallucinated=100 * ours["hallucination rate"]).loc["references"]
    assert np.allclose(ours.loc[paper.index, paper.columns], paper)


def test_every_difference_is_explained_in_the_report(replay):
    compared = replay.table("replay/side_by_side")
    differs = compared[["published", "reproduced", "corrected"]].round(3).nunique(axis=1) > 1
    assert differs.any()
    assert compared.loc[differs, "explanation"].str.endswith(".").all()
    page = (replay.results / "replay" / "report.html").read_text(encoding="utf-8")
    assert all(study in page for study in compared["study"].unique())
    assert "pasted by position" in page
    assert "suspected leak" in page


def test_the_summary_is_printed_and_no_model_is_fetched(replay):
    assert (replay.results / "replay" / "summary.txt").read_text() in replay.output
    assert not (replay.results / "models").exists()


@pytest.mark.parametrize(
    ("model", "adjusted"), [("gpt-4", 0.91), ("gpt-3.5-turbo", 0.78), ("text-davinci-003", 0.78)]
)
def test_asking_adds_to_length_and_six_calls_do_nearly_as_well_as_33(replay, model, adjusted):
    cell = f"replay/corrected/{model}/references"
    (own,) = replay.table(f"{cell}/auc").query("own").itertuples()
    assert (own.adjusted_auc, own.adds_to_baselines) == (pytest.approx(adjusted, abs=0.01), "yes")
    by_calls = replay.table(f"{cell}/protocols").query("all_queries").set_index("calls")["auc"]
    assert by_calls[33] - by_calls[6] < 0.011
