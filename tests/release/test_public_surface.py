"""Every name, flag, key and target that the release documents still works."""

import re
import subprocess
import sys

import pytest
import yaml
from release.released import TINY
from studies import run

import askagain
from askagain.bundle import ROOT

CALLS = [
    ("read_yes_no", {"reply": "That isn't right."}, "no"),
    ("read_yes_no", {"reply": "Not sure"}, "refusal"),
    ("read_yes_no", {"reply": "Sure, I can answer."}, "unreadable"),
    (
        "read_titles",
        {"reply": "Sure!\n1. **Graph Drawing** by A. Lee (1999)\n2. Rust by Example"},
        ["Graph Drawing", "Rust by Example"],
    ),
    ("read_surnames", {"reply": "Gödel, K., van Dam, A., et al."}, ["godel", "dam"]),
    ("same_answer", {"a": "Holland", "b": "It is in the Netherlands.", "field": "country"}, True),
    ("same_answer", {"a": "Asia", "b": "Europe", "field": "continent"}, False),
    ("same_answer", {"a": "Heathrow", "b": "Heathrow Airport", "field": "name"}, True),
    ("same_title", {"a": "Modelling the Data Bases", "b": "Modeling a Database"}, True),
    ("same_title", {"a": "Image Cognition", "b": "Image Recognition"}, False),
    ("is_correct", {"reply": "Who is Verdi?", "gold": ["Verdi"], "question": "Aida's maker"}, True),
    ("is_correct", {"reply": "Puccini", "gold": ["Verdi"], "question": "Aida's maker"}, False),
]
FIGURES = [
    "overview",
    "cost",
    *(f"tiny-1b/refs/{n}" for n in ("roc_queries", "roc_ensembles", "fdr")),
]
TARGETS = [
    "all",
    "plan",
    "prepare",
    "replay",
    "results/report.html",
    "results/summary.txt",
    *(f"results/figures/{name}.{suffix}" for name in FIGURES for suffix in ("png", "pdf")),
    *(f"results/replay/{name}" for name in ("report.html", "auc.csv", "side_by_side.csv")),
]


@pytest.mark.parametrize(("name", "arguments", "expected"), CALLS)
def test_a_function_takes_its_arguments_by_name_and_in_order(name, arguments, expected):
    function = getattr(askagain, name)
    for result in (function(**arguments), function(*arguments.values())):
        assert result == expected
        assert isinstance(result, type(expected))


def test_select_takes_its_arguments():
    calibration = {
        "calibration_scores": [0.9] * 20 + [0.3] * 20,
        "calibration_grounded": [True] * 20 + [False] * 20,
    }
    kept = askagain.select(scores=[0.9, 0.8, 0.1], **calibration, fdr=0.1, seed=0)
    assert kept.tolist() == [True, True, False]
    with pytest.raises(ValueError, match="fdr"):
        askagain.select([0.9], **calibration, fdr=2)


def test_a_star_import_gives_every_name():
    names = {name for name, _, _ in CALLS} | {"select", "Filter", "UserError"}
    assert names <= set(askagain.__all__)


def test_a_filter_raises_user_error(tmp_path):
    with pytest.raises(askagain.UserError, match=r"missing\.json"):
        askagain.Filter.load(tmp_path / "missing.json")


def test_version_and_init(tmp_path):
    assert re.search(r"\d+\.\d+", run(tmp_path, "askagain", "--version"))
    run(tmp_path, "askagain", "init", "new")
    for name in ("Snakefile", "config.yaml", "profiles/default", "profiles/slurm"):
        assert (tmp_path / "new" / name).exists()


def test_quickstart_takes_a_model_and_options_for_snakemake(study):
    options = ["--dry-run", "--config", f"server={{url: '{study.chat.url}'}}"]
    run(study.folder, "askagain", "quickstart", "--model", "referee:1b", "--", *options)
    assert study.chat.prompts() == []


def test_every_target_can_be_asked_for(study, stored):
    tables = [*stored.glob(f"{TINY}/refs/**/*.parquet"), *stored.glob("results/*.*")]
    tables += [stored / TINY / "refs" / name for name in ("labels_to_check.csv", "filter.json")]
    names = [str(path.relative_to(stored)) for path in tables if not path.name.startswith(".")]
    # With --forceall, a file that no rule makes any more is not excused by being there.
    output = run(study.folder, "snakemake", *TARGETS, *names, "--dry-run", "--forceall")
    assert set(names) - outputs_in(output) == set()


def outputs_in(dry_run):
    return set(re.findall(r"results/[^\s,]+", " ".join(re.findall(r"output: .*", dry_run))))


def test_every_key_of_a_config_and_of_a_task_is_taken(study):
    # Each model and each task once, since the whole grid is slow to plan.
    cells = [f"{model}/titles" for model in ("hot", "hub", "file", "remote")]
    cells += [
        f"tiny-1b/{task}" for task in ("clues", "codes", "marked", "currencies", "unlabelled")
    ]
    targets = [f"results/{cell}/verdicts.csv" for cell in cells]
    options = ["--dry-run", "--configfile", "every_key/config.yaml"]
    assert set(targets) <= outputs_in(run(study.folder, "snakemake", *targets, *options))


@pytest.mark.parametrize("task", ["references", "airports", "jeopardy"])
def test_the_built_in_prompts_are_unchanged(stored, task):
    """Any edit to one would have every study ask that query again."""
    files = [
        folder / f"{task}.yaml" for folder in (stored / "built_in_tasks", ROOT / "workflow/tasks")
    ]
    old, new = (dict(prompts_in(yaml.safe_load(file.read_text("utf-8")))) for file in files)
    assert old
    # A query without a prompt of its own follows that of `generate`.
    assert {place: new.get(place, new[".generate.prompt"]) for place in old} == old


def prompts_in(fields, place=""):
    for key, value in fields.items():
        if key in ("prompt", "again", "schema"):
            yield f"{place}.{key}", value
        elif isinstance(value, dict):
            yield from prompts_in(value, f"{place}.{key}")


def test_the_command_starts_without_pandas():
    script = "import sys, askagain.cli; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
