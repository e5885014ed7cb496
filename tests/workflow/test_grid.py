"""One small grid on a scripted server, with every task, and what a user finds afterwards."""

import json
import re

import pandas as pd
import pytest
from scripted_server import ScriptedServer
from sklearn.metrics import roc_auc_score
from studies import Study

from askagain import Filter, UserError

TOPICS = [f"Topic {number}" for number in range(30)]
NEW_TOPICS = [f"New topic {number}" for number in range(10)]
QUERIES = {
    "references": ["iq_authors", "dq1", "dq2", "dq3"],
    "airports": ["iq_country", "iq_name", "iq_continent", "dq1"],
    "quiz": ["iq_answer", "dq_own", "dq_gold", "dq_wrong"],
}


@pytest.fixture(scope="module")
def server():
    with ScriptedServer() as scripted:
        yield scripted


@pytest.fixture(scope="module")
def study(tmp_path_factory, server):
    library = {"file": "titles.txt", "complete": True}
    tasks = [
        {"name": "references", "subjects": TOPICS, "catalogues": [library]},
        {"name": "airports", "generate": {"count": 20}},
        {"name": "quiz", "base": "jeopardy", "subjects": "quiz.csv"},
    ]
    folder = tmp_path_factory.mktemp("a study")
    study = Study(folder, server, tasks=tasks, preset="paper", fdr=0.2, samples={"direct": 4})
    study.write_titles(TOPICS)
    study.write_quiz()
    study.output = study.run()
    return study


def test_the_contracted_outputs_exist_with_their_columns(study):
    for task, queries in QUERIES.items():
        columns = {"items": {"subject", "position", "text"}, "labels": {"label", "evidence"}}
        columns |= {f"replies/{query}": {"sample", "text"} for query in queries}
        columns |= {f"scores/{query}": {"score"} for query in queries}
        for name, expected in columns.items():
            assert {"item_id", *expected} <= set(study.table(f"tiny-1b/{task}/{name}")), name
        verdicts = pd.read_csv(study.results / f"tiny-1b/{task}/verdicts.csv")
        assert {"item_id", "text", "score", "keep"} <= set(verdicts)
        assert len(list((study.results / "figures/tiny-1b" / task).glob("*.p??"))) == 12
    columns = "model task detector kind auc ci_low ci_high n_grounded n_hallucinated n_unknown"
    assert {*columns.split(), "coverage", "note"} <= set(pd.read_csv(study.results / "auc.csv"))
    assert "asking again" in study.output.lower() and "results/report.html" in study.output


def test_aucs_equal_scikit_learns_on_the_stored_scores_and_labels(study):
    rows = study.table("auc").query("kind in ('query', 'probe') and detector != 'dq_all'")
    rows = rows.dropna(subset="auc")
    assert len(rows) >= 20
    for row in rows.itertuples():
        cell = f"tiny-1b/{row.task}"
        both = study.table(f"{cell}/scores/{row.detector}").merge(study.table(f"{cell}/labels"))
        both = both[both["score"].notna() & (both["label"] != "unknown")]
        assert row.auc == pytest.approx(roc_auc_score(both["label"] == "grounded", both["score"]))


def test_a_model_that_knows_is_found_to_know_on_every_task(study):
    auc = study.table("auc").set_index(["task", "detector"])
    assert (auc.xs("iq+dq", level="detector")["auc"] > 0.9).tolist() == [True] * 3
    assert auc.loc[("quiz", "dq_gold"), "kind"] == "probe"


def test_the_paper_preset_samples_at_1_and_has_a_judge(study, server):
    judged = [chat for chat in server.chats if "two lists" in chat["messages"][-1]["content"]]
    direct = [chat for chat in server.chats if "yes or no" in chat["messages"][-1]["content"]]
    assert judged and {chat["options"]["temperature"] for chat in direct} == {1}
    scores = study.table("tiny-1b/references/scores/iq_authors")["score"]
    assert {0.1, 1.0} <= set(scores)


def test_provenance_accounts_for_the_model_and_its_calls(study, server):
    provenance = json.loads((study.results / "provenance.json").read_text())
    model = provenance["models"]["tiny:1b"]
    assert (model["digest"], model["quantisation"]) == (server.digests["tiny:1b"], "Q4_K_M")
    assert model["served_by"][0].startswith("Ollama 0.0-scripted on ")
    calls = {(row["task"], row["query"]): row for row in provenance["calls"]}
    replies = study.table("tiny-1b/airports/replies/dq1")
    # Each has 3 tokens, but for the first reply to a quarter of the prompts, which is heard out.
    assert (replies["reply_tokens"] > 3).sum() == 25
    assert (calls["airports", "dq1"]["calls"], calls["airports", "dq1"]["reply_tokens"]) == (
        400,
        1404,
    )
    assert "IATA code {item}" in json.dumps(provenance["tasks"]["airports"])


def test_progress_is_logged(study):
    assert "100/100 items in" in (study.results / "logs/tiny-1b/airports/dq1.log").read_text()


def test_a_second_run_does_nothing_and_the_plan_agrees(study, server):
    calls, before = server.n_chats, study.modified()
    assert "Nothing to be done" in study.run()
    assert re.search(r"total +0 +0 +0.00", study.run("plan"))
    assert (server.n_chats, study.modified()) == (calls, before)


def test_snakemakes_own_report_has_captions(study):
    study.run("--report", "snakemake.html")
    assert "ROC curves of the ensembles for" in (study.folder / "snakemake.html").read_text()


def test_a_saved_filter_keeps_the_real_titles_of_new_topics(study, server):
    saved = study.results / "tiny-1b/references/filter.json"
    kept = Filter.load(saved).run(NEW_TOPICS, server=server.url)
    assert len(kept) >= 15 and kept["text"].str.endswith("Handbook").mean() >= 0.6
    (study.folder / "new.txt").write_text("\n".join(NEW_TOPICS))
    study.run("filter", saved, "new.txt", "--server", server.url, program="askagain")
    assert list(pd.read_csv(study.folder / "kept.csv")["text"]) == list(kept["text"])


def test_a_saved_filter_refuses_other_weights_and_other_prompts(study, tmp_path):
    saved = study.results / "tiny-1b/references/filter.json"
    with ScriptedServer() as other, pytest.raises(UserError, match="fitted on the weights"):
        other.digests["tiny:1b"] = "f" * 64
        Filter.load(saved).run(NEW_TOPICS, server=other.url)
    assert other.n_chats == 0
    edited = tmp_path / "edited.json"
    edited.write_text(saved.read_text().replace("Answer yes or no", "Say yes"))
    with pytest.raises(UserError, match="its values were changed"):
        Filter.load(edited)
    edited.write_text("[]")
    with pytest.raises(UserError, match="not a saved filter"):
        Filter.load(edited)
