"""No output passes for current when what it was made from has changed."""

import json
import os
import shutil

import pytest
from studies import Study, one_query

from askagain.bundle import ROOT
from askagain.config.study import load_study
from askagain.running.stamps import Recipe

CELL = "tiny-1b/airports"
SUBJECTS = "results/tasks/quiz/subjects.parquet"


def put_older(text, path):
    path.write_text(text)
    os.utime(path, (1e9, 1e9))


def test_a_copy_without_snakemakes_folder_is_rebuilt_when_its_config_changes(server, tmp_path):
    study = Study(tmp_path, server, tasks=[one_query()], limit=1)
    study.run("results/provenance.json")
    shutil.rmtree(tmp_path / ".snakemake")
    assert "Nothing to be done" in study.run("results/provenance.json", "-n")

    server.chats.clear()
    reworded = {"dq1": {"prompt": "IATA code {item}: real? Say yes or no."}}
    study.configure(sampling={"temperature": 1}, tasks=[one_query(direct=reworded)])
    study.run("results/provenance.json")
    assert {chat["options"]["temperature"] for chat in server.chats} == {1}
    assert study.table(f"{CELL}/replies/dq1")["question"].str.contains("real?").all()
    model = json.loads((study.results / "provenance.json").read_text())["models"]["tiny:1b"]
    assert {sent["temperature"] for sent in model["options"]} == {1}


def test_an_older_file_in_the_place_of_an_input_is_noticed(tmp_path):
    refs = {"name": "refs", "base": "references", "items": ["Tides", "Dunes"]}
    refs |= {"catalogues": [{"file": "titles.txt", "complete": True}], "corrections": "fix.csv"}
    study = Study(tmp_path, tasks=[refs, {"name": "quiz", "subjects": "quiz{1}.csv"}])
    files = {
        "quiz{1}.csv": "question,answer\nWho?,{}",
        "titles.txt": "{}",
        "fix.csv": "text,correction\n{},unknown",
    }
    labels = "results/tiny-1b/refs/labels.parquet"
    for name, text in files.items():
        (tmp_path / name).write_text(text.format("Tides"))
    study.run(SUBJECTS, labels)
    assert list(study.table("tiny-1b/refs/labels")["label"]) == ["unknown", "hallucinated"]

    for name in ("quiz{1}.csv", "fix.csv"):
        put_older(files[name].format("Dunes"), tmp_path / name)
    checks = study.results / "tiny-1b/refs/labels_to_check.csv"
    checks.write_text("an evening's work")
    study.run(SUBJECTS, labels)
    assert list(study.table("tasks/quiz/subjects")["answers"][0]) == ["Dunes"]
    assert list(study.table("tiny-1b/refs/labels")["label"]) == ["grounded", "unknown"]
    [kept] = study.results.glob("_set_aside/*/tiny-1b/refs/labels_to_check.csv")
    assert kept.read_text() == "an evening's work"

    put_older("Dunes", tmp_path / "titles.txt")
    study.run(labels)
    assert list(study.table("tiny-1b/refs/labels")["label"]) == ["hallucinated", "unknown"]


def test_a_setting_that_is_hidden_like_a_key_still_counts(tmp_path, monkeypatch):
    def recipe(commit):
        endpoint = {"url": "http://127.0.0.1:1", "model": "m", "extra_body": {"adapter": commit}}
        study = load_study({"models": [{"name": "m", "openai": endpoint}], "tasks": ["airports"]})
        assert commit not in study.grid[0].model_dump_json()
        return Recipe([], ["results/m/airports/items.parquet"], {"model": study.grid[0]})

    monkeypatch.chdir(tmp_path)
    first, second = "a1" * 20, "b2" * 20
    recipe(first).finish({}, None)
    assert not recipe(first).is_stale() and recipe(second).is_stale()
    assert first not in next(tmp_path.rglob("*.json")).read_text()


def test_a_pinned_download_counts_by_its_content(tmp_path, shared):
    study = Study(tmp_path, tasks=["references"], mirror=str(shared / "data"))
    download = study.results / "downloads/agrawal2024/acm_ccs_200.titles"
    download.parent.mkdir(parents=True)
    put_older("Another topic", download)
    study.run("results/tasks/references/subjects.parquet")
    assert len(study.table("tasks/references/subjects")) == 200

    study.configure(mirror=None)
    study.run("results/tasks/references/subjects.parquet", "--forceall")


def test_what_the_config_no_longer_makes_is_set_aside(server, tmp_path):
    study = Study(tmp_path, server, tasks=[one_query()], limit=1)
    cell = study.results / CELL
    (cell / "scores").mkdir(parents=True)
    old = ["verdicts.csv", "filter.json", "filter_trials.parquet", "scores/iq_name.parquet"]
    for name in [*old, "my_notes.csv"]:
        (cell / name).write_text(name)
    study.configure(fdr=0.1)
    study.run("results/tasks/airports/subjects.parquet")
    assert (cell / "verdicts.csv").exists()

    study.configure(fdr=None, limit=2)
    assert "Set aside in results/_set_aside" in study.run("results/tasks/airports/subjects.parquet")
    for name in old:
        assert not (cell / name).exists()
        assert next(study.results.glob(f"_set_aside/*/{CELL}/{name}")).read_text() == name
    assert (cell / "my_notes.csv").exists()


def test_a_damaged_record_is_made_anew_and_a_damaged_table_is_named(server, tmp_path):
    study = Study(tmp_path, server, tasks=[one_query()], limit=1)
    study.run(f"results/{CELL}/items.parquet")
    (study.results / "models/tiny-1b.json").write_text("")
    study.run(f"results/{CELL}/items.parquet")
    assert "digest" in (study.results / "models/tiny-1b.json").read_text()

    items = study.results / CELL / "items.parquet"
    content = items.read_bytes()
    items.write_bytes(content[:40] + b"\xff" * 200 + content[240:])
    output = study.run(f"results/{CELL}/labels.parquet", succeeds=False)
    assert "items.parquet: the file is damaged. Delete it" in output
    assert output.count("items.parquet: not as this config made it") == 1


def test_the_config_is_read_as_it_was_meant(tmp_path):
    study = Study(tmp_path)
    study.write_quiz()
    text = "models: [a]\ntasks: [{name: quiz, subjects: quiz.csv}]\nfdr: 1e-1\nlimit: 010\n"
    (tmp_path / "config.yaml").write_text(text)
    study.run(SUBJECTS)
    assert len(study.table("tasks/quiz/subjects")) == 10
    (tmp_path / "config.yaml").write_text(text + "limit: 3\n")
    last_line = study.run("-n", succeeds=False).splitlines()[-1]
    assert last_line.startswith("config.yaml, line 5: `limit` is written twice")


@pytest.mark.parametrize("folder", [".", "results"])
def test_a_read_only_folder_gets_one_line(tmp_path, folder):
    study = Study(tmp_path)
    study.results.mkdir()
    (tmp_path / folder).chmod(0o555)
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root may write anywhere, and there is no setpriv to take that away")
        study.prefix = ["setpriv", "--bounding-set=-dac_override"]
    output = study.run("results/tasks/airports/subjects.parquet", succeeds=False)
    assert "cannot write" in output.splitlines()[-1]


def test_the_tutorials_own_functions_run_and_editing_one_reruns_what_it_touches(server, tmp_path):
    blocks = (ROOT / "docs/own-tasks.md").read_text().split("```")
    code = tmp_path / "my_checks.py"
    code.write_text(next(b for b in blocks if "def same_function" in b).removeprefix("python"))
    task = {"name": "modules", "items": ["json", "jsonify"], "labeller": "my_checks:is_standard"}
    task["indirect"] = {"iq_f": {"prompt": "{item}", "compare": "my_checks:same_function"}}
    names = iter(["json.loads()", "`loads`", "Loads", "a", "b", "c"])
    server.script = lambda *_: next(names)
    study = Study(tmp_path, server, tasks=[task])
    study.configure(server=study.config["server"] | {"parallel": 1})
    targets = [f"results/tiny-1b/modules/{name}.parquet" for name in ("labels", "scores/iq_f")]
    study.run(*targets)
    assert list(study.table("tiny-1b/modules/labels")["label"]) == ["grounded", "hallucinated"]
    assert list(study.table("tiny-1b/modules/scores/iq_f")["score"]) == [1, 0]

    before = study.modified()
    (tmp_path / "helper.py").write_text("VALUE = 0.5")
    edited = code.read_text() + "\nfrom helper import VALUE\nsame_function = lambda *_: VALUE\n"
    put_older(edited, code)
    study.run(*targets)
    put_older("VALUE = 0.2", tmp_path / "helper.py")
    study.run(targets[1])
    assert list(study.table("tiny-1b/modules/scores/iq_f")["score"]) == [0.2, 0.2]
    assert "tiny-1b/modules/replies/iq_f" not in study.rebuilt_since(before)
