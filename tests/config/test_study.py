import pickle

import pytest
import yaml

from askagain.bundle import ROOT
from askagain.config.documents import read_yaml
from askagain.config.protocol import Protocol
from askagain.config.study import load_study
from askagain.errors import UserError
from askagain.evaluation.detectors import own_ensemble
from askagain.running.quickstart import model_entry
from askagain.storage.files import write_text
from askagain.workspace import RESULTS


def study(text=""):
    return load_study({"models": ["a:1b"], "tasks": ["airports"]} | (yaml.safe_load(text) or {}))


def test_the_default_grid_is_the_reports():
    grid = load_study(yaml.safe_load((ROOT / "config.yaml").read_text()))
    assert list(grid.models) == ["gemma3-4b", "llama2-7b", "llama3.2-3b", "mistral-7b"]
    assert (grid.grid[0].sampling.temperature, grid.grid[0].sampling.max_tokens) == (0.2, 200)
    samples = {
        name: {query.name: query.samples for query in task.queries}
        for name, task in grid.tasks.items()
    }
    assert samples == {
        "references": {"iq_authors": 3, "dq1": 10, "dq2": 10, "dq3": 10},
        "airports": {"iq_country": 3, "iq_name": 3, "iq_continent": 3, "dq1": 5},
        "jeopardy": {"iq_answer": 3, "dq_own": 5, "dq_gold": 5, "dq_wrong": 5},
    }
    probes = [q.name for task in grid.tasks.values() for q in task.queries if q.probe]
    assert probes == ["dq_gold", "dq_wrong"]


def test_an_entry_beats_the_config_which_beats_a_preset():
    resolved = study("""
        preset: [paper, fast]
        sampling: {top_p: 0.5}
        models: [a:1b, {name: cold, ollama: "a:1b", sampling: {temperature: 0}}]
        samples: {direct: 7, indirect: 4}
        tasks: [{name: references, samples: {direct: 2}, direct: {dq2: null}}]
    """)
    sampling = [(m.sampling.temperature, m.sampling.top_p) for m in resolved.grid]
    assert sampling == [(1, 0.5), (0, 0.5)]
    queries = {query.name: query for query in resolved.tasks["references"].queries}
    samples = {name: query.samples for name, query in queries.items()}
    assert samples == {"iq_authors": 4, "dq1": 2, "dq3": 2}
    assert queries["iq_authors"].judge_prompt and queries["dq1"].by_prob and not resolved.judge


def test_the_recommended_preset_warms_indirect_samples_alone_and_makes_jeopardy_a_quiz():
    resolved = study("""
        preset: recommended
        tasks:
          - references
          - {name: airports, indirect: {iq_name: {sampling: {temperature: 0.7}}}}
          - jeopardy
          - {name: as_reported, base: jeopardy, detector: queries}
    """)
    model, tasks = resolved.grid[0], resolved.tasks
    temperatures = {
        query.name: model.sampled_with(query.sampling).sampling.temperature
        for name in ("references", "airports")
        for query in tasks[name].queries
    }
    warm = dict.fromkeys(["iq_authors", "iq_country", "iq_continent"], 1)
    assert temperatures == warm | {"iq_name": 0.7} | dict.fromkeys(["dq1", "dq2", "dq3"], 0.2)
    assert model.sampling.temperature == 0.2
    own = [own_ensemble(task.queries) for task in tasks.values()]
    assert own == ["iq+dq", "iq+dq", "default", "iq+dq"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("indirect_temperature: -1", "`indirect_temperature` must be a number, 0 or more"),
        ("detector: best", "`detector` must be one of queries or default"),
        ("modles: [x]", "unknown key `modles`. Did you mean `models`?"),
        ("sampling: {temprature: 1}", "`sampling.temprature`. Did you mean `temperature`?"),
        ("models: [{nmae: x}]", "`models[0].nmae`. Did you mean `name`?"),
        ("models: []", "`models` must be a list of one model or more"),
        ("models: {a: b}", "`models` must be a list"),
        ("limit: 5.5", "`limit` must be a whole number"),
        ("fdr: .nan", "`fdr` must be a number between 0 and 1"),
        ("sampling: {temperature: .nan}", "`sampling.temperature` must be a number, 0 or more"),
        ("sampling: {temperature: .inf}", "`sampling.temperature` must be a number, 0 or more"),
        ("sampling: {temperature: true}", "`sampling.temperature` must be a number, 0 or more"),
        ("sampling: hot", "`sampling` must be a mapping"),
        ("direct_score: both", "`direct_score` must be one of share or prob"),
        ("models: [{name: }]", "`models[0].name` must be text"),
        ("models: ['']", "`models[0]` must be an Ollama tag"),
        ("tasks: [{name: , base: airports}]", "`name` is empty"),
        ("tasks: [{name: airports, generate: {schema: {const: 2024-01-01}}}]", "date in quotes"),
        ("tasks: [{name: airports, subjects: [Asia, 1984]}]", "`subjects` must be a file, or"),
        ("tasks: [{name: airports, subjects: {dowload: x}}]", "Did you mean `download`?"),
        ("tasks: [{name: references, catalogues: [{file: x, colum: y}]}]", "mean `column`?"),
        ("tasks: [{name: references, catalogues: [{service: x}]}]", "one of openalex"),
        ("tasks: [{name: airports, labeller: mine}]", "or your own module:function"),
        ("tasks: [{name: airports, direct: {dq1: {prompt: [{usr: x}]}}}]", "`assistant` turns"),
        (
            "tasks: [{name: jeopardy, indirect: {iq_answer_agreement: {prompt: '{item}', "
            "compare: answer}}}]",
            "the name of a score of `iq_answer`",
        ),
        ("limit: 0", "`limit` must be a whole number, 1 or more"),
        ("fdr: 10", "`fdr` must be a number between 0 and 1"),
        ("confidence: 0.9", "needs a target"),
        ("samples: {indirect: 1}", "compared in pairs"),
        ("online: maybe", "`online` must be true, false or never"),
        ("preset: fats", "Did you mean `fast`?"),
        ("models: ['a:b', a/b]", "would share the folder results/a-b"),
        ("models: [../x]", "cannot name a folder"),
        ("models: [figures]", "cannot name a folder"),
        ("models: [{name: x, ollama: y, path: z}]", "several sources"),
        ("models: [{name: x, items_from: x}]", "not an entry that makes its own"),
        ("tasks: [airport]", "unknown task `airport`. Did you mean `airports`?"),
        ("tasks: [airports, airports]", "two tasks are named"),
        ("tasks: [nowhere.yaml]", "nowhere.yaml: cannot be read"),
        ("tasks: [{name: ../x, base: airports}]", "`name` must be letters"),
        ("tasks: [{name: airports, subject: x}]", "Did you mean `subjects`?"),
        ("tasks: [{name: airports, subjects: []}]", "`subjects` must be a file, or a list"),
        ("tasks: [{name: airports, catalogues: [openalex]}]", "goes with `labeller: catalogues`"),
        ("tasks: [{name: references, catalogues: [openalx]}]", "Did you mean `openalex`?"),
        ("tasks: [{name: airports, direct: {dq1: {prompt: 'Is {itme}?'}}}]", "mean `item`?"),
        ("tasks: [{name: airports, direct: {dq1: {prompt: 'Is it?'}}}]", "the same every time"),
        ("tasks: [{name: airports, direct: {dq1: {prompt: 'Is {key}?'}}}]", "labeller: answer_key"),
        ("tasks: [{name: airports, direct: {dq: {prompt: 'Is {item}?'}}}]", "named like dq1"),
    ],
)
def test_a_mistake_gets_one_clear_line(text, message):
    with pytest.raises(UserError) as raised:
        study(text)
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    "endpoint",
    ["{url: 'http://me:sk-secret@host', model: m}", "{url: host, model: m, key_env: sk-secret}"],
)
def test_a_key_in_the_config_is_refused_and_not_shown(endpoint):
    with pytest.raises(UserError) as raised:
        study(f"models: [{{name: x, openai: {endpoint}}}]")
    assert "secret" not in str(raised.value)


def test_a_model_added_in_front_does_not_take_over_the_wrong_answers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert study("models: [new, old]").wrong_answers_by.name == "new"
    write_text("", f"{RESULTS.journals}/0123/quiz/wrong_answers.old.jsonl")
    assert study("models: [new, old]").wrong_answers_by.name == "old"
    assert study("{models: [new, old], wrong_answers_by: new}").wrong_answers_by.name == "new"


@pytest.mark.parametrize(("name", "inherits"), [("quiz", False), ("references", True)])
def test_a_whole_task_stands_alone_unless_it_names_a_complete_built_in_one(name, inherits):
    own = "items: [x], labeller: catalogues, catalogues: [openalex]"
    own += ", direct: {dqa: {prompt: '{item}'}}"
    queries = study(f"tasks: [{{name: {name}, {own}}}]").tasks[name].queries
    assert ([query.name for query in queries] != ["dqa"]) == inherits


def test_the_environment_can_only_take_a_run_offline(monkeypatch):
    assert not study("online: true").access.online
    monkeypatch.setenv("ASKAGAIN_ONLINE", "1")
    assert study().access.online
    assert not study("online: 'false'").access.online


def test_the_quick_start_tells_the_kinds_of_model_apart():
    assert model_entry("llama3.2:3b") == "llama3.2:3b"
    assert model_entry("Org/Model")["huggingface"] == "Org/Model"
    assert model_entry("weights/my model.gguf")["path"] == "weights/my model.gguf"


@pytest.mark.parametrize("task", sorted(file.stem for file in (ROOT / "workflow/tasks").iterdir()))
def test_every_built_in_task_can_ask_for_a_confidence(task):
    resolved = study(f"{{stated_confidence: true, tasks: [{{name: {task}, subjects: a.csv}}]}}")
    assert resolved.tasks[task].query("dq_confidence").stated


def test_two_addresses_under_one_revision_are_refused():
    entry = "{name: %s, revision: r, openai: {url: 'http://127.0.0.1:%s', model: m}}"
    assert len(study(f"models: [{entry % ('a', '1')}, {entry % ('b', '1/')}]").grid) == 2
    with pytest.raises(UserError, match="`a` and `b` have different URLs"):
        study(f"models: [{entry % ('a', '1')}, {entry % ('b', '2')}]")


def test_what_a_task_leaves_unsaid_of_the_sampling_stays_the_models():
    resolved = study("""
        sampling: {top_p: 0.5, max_tokens: 50.0}
        tasks: [{name: airports, generate: {sampling: {temperature: 1}}}]
    """)
    protocol = resolved.protocol(resolved.grid[0], resolved.tasks["airports"])
    stored = Protocol.checked(protocol.model_dump(mode="json"), "test")
    sampling = stored.model.sampling.overlaid(stored.generate.sampling)
    assert (sampling.temperature, sampling.top_p, sampling.max_tokens) == (1, 0.5, 50)
    assert stored.model_dump() == protocol.model_dump()


def test_what_the_first_release_took_keeps_its_meaning(tmp_path):
    (tmp_path / "config.yaml").write_text("""
        preset: default
        models:
          - {name: a, huggingface: o/m, revision: 1234e56, resources: {mem_mb: 1.6e+4}}
          - {name: b, huggingface: o/m, revision: 0123489}
        judge: {name: self, ollama: "b:1b"}
        fdr: 1e-1
        limit: 09
        tasks:
          - {name: passages, items: [x], labeller: none, direct: {dq1: {prompt: "{item}?"}}}
          - {name: jeopardy, generate: {patience: 2.0}, indirect: {iq_answer: {prompt: "{list}"}}}
    """)
    resolved = pickle.loads(pickle.dumps(load_study(read_yaml(tmp_path / "config.yaml"))))
    assert [model.revision for model in resolved.grid] == ["1234e56", "0123489"]
    assert (resolved.settings.fdr, resolved.settings.limit) == (0.1, 9)
    assert resolved.grid[0].resources.mem_mb == 16000 and resolved.judge.ollama == "b:1b"
    assert [query.name for query in resolved.tasks["passages"].queries] == ["dq1"]
    assert not resolved.tasks["jeopardy"].query("iq_answer").support


@pytest.mark.parametrize(
    ("keys", "whole"),
    [
        ({}, True),
        ({"limit": 5}, True),
        ({"limit": 2}, False),
        ({"draw": 4}, False),
        ({"subjects": ["Peru", "Chad"]}, False),
        ({"items": ["LAX", "QQQ"]}, False),
        ({"subjects": ["Peru", "Chad"], "whole_population": True}, True),
        ({"whole_population": False}, False),
    ],
)
def test_subjects_are_the_whole_population_only_while_all_of_them_are_asked(keys, whole):
    resolved = load_study({"models": ["a:1b"], "tasks": [{"name": "airports"} | keys]})
    assert resolved.tasks["airports"].whole_population is whole
