import pandas as pd
import pytest
from filtering.simulated import cell, fit

from askagain import Checker, Filter, UserError, assess
from askagain.case import Origin
from askagain.checking.new_items import with_secrets
from askagain.config.prompts import as_turns
from askagain.config.queries import Query
from askagain.config.study import load_study

QUERY = Query(name="dq1", form="direct", prompt=as_turns('{subject}: "{item}", yes or no?'))
PAIRS = [("Tides", "Tide Handbook"), ("Tides", "Tide Primer"), ("Moss", "Moss Handbook")]


@pytest.fixture
def path(server, tmp_path):
    server.script = lambda prompt, seed: "Yes" if "Handbook" in prompt[-1] else "No"
    known = {"origin": Origin(weights=(server.digests["tiny:1b"],)), "items_have_subjects": True}
    fit(*cell(12, 8), [QUERY], fdr=0.2, own_items=False, **known).write(tmp_path / "filter.json")
    return tmp_path / "filter.json"


@pytest.mark.parametrize(
    "inputs",
    [
        PAIRS,
        iter(PAIRS),
        [{"topic": subject, "title": text} for subject, text in PAIRS],
        pd.DataFrame(PAIRS, columns=["Question", "Answer"]).assign(seen=pd.NaT, n=[1, 2, None]),
    ],
)
def test_items_come_as_pairs_dicts_or_a_table(path, server, inputs):
    kept = Filter.load(path).run(inputs, server=server.url)
    assert list(zip(kept["subject"], kept["text"], strict=True)) == [PAIRS[0], PAIRS[2]]


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ([PAIRS[0], ("Tides", "")], "`inputs`, row 2: the item is empty"),
        ([("a", "b", "c")], "not a pair"),
        ({"text": "a"}, "one dict"),
        (["Tide Handbook"], "Give pairs"),
    ],
)
def test_other_inputs_are_explained(path, server, inputs, said):
    with pytest.raises(UserError, match=said):
        Filter.load(path).run(inputs, server=server.url)


def test_it_is_saved_as_it_was_loaded_and_tells_of_its_withdrawn_promise(path, caplog):
    loaded = Filter.load(path)
    loaded.save(path.with_name("copy.json"))
    assert path.with_name("copy.json").read_text() == path.read_text()
    assert [note.code for note in loaded.notes] == ["no_promise"]
    assert "not promised" in caplog.text


def test_it_gives_no_verdict_on_one_answer(path):
    loaded = Filter.load(path)
    with pytest.raises(UserError, match="fitted by the workflow"):
        assess("Who?", "Ada", ["Ada"], filter=loaded)
    with pytest.raises(UserError, match="fitted by the workflow"):
        Checker("tiny:1b", filter=loaded)


def test_a_filter_runs_no_installed_function(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    query = Query(name="iq1", form="indirect", prompt=QUERY.prompt, compare="yaml:safe_dump")
    items, labels, scores = cell(12, 8)
    fit(items, labels, {"iq1": scores["dq1"]}, [query], fdr=0.2).write("filter.json")
    with pytest.raises(UserError, match="`yaml:safe_dump`, whose file is not in"):
        Filter.load("filter.json").run(["Tides"], server=server.url)
    assert not server.n_chats


def test_a_filter_sends_a_key_only_where_a_config_of_yours_does(tmp_path, monkeypatch):
    hosted = {"url": "https://api.example.org/v1", "model": "m", "key_env": "MY_KEY"}
    config = {"models": [{"name": "m", "openai": hosted}], "tasks": ["airports"]}
    study = load_study(config)
    protocol = study.protocol(study.grid[0], study.tasks["airports"])
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match="would send the key in MY_KEY to") as refused:
        with_secrets(protocol, {}, "filter.json")
    entry = str(refused.value).partition("config.yaml: ")[2]
    (tmp_path / "config.yaml").write_text(f"models: [{entry}]")
    assert with_secrets(protocol, {}, "filter.json").model.openai.key_env == "MY_KEY"
