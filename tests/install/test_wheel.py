"""The wheel, installed into an environment that cannot see the checkout."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import pandas as pd
import pytest
import yaml
from logged import logged
from studies import environment, one_query

CHECKOUT = Path(__file__).resolve().parents[2]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=environment(PYTHONPATH=""), capture_output=True)
    output = (done.stdout + done.stderr).decode()
    assert done.returncode == 0, output
    return output


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the environment in env/ and a new study in study/."""
    far = tmp_path_factory.mktemp("far")
    # By way of the source archive, as an index would have it.
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", far, cwd=CHECKOUT)
    pip, alone = [sys.executable, "-m", "pip"], ["--no-deps", "--no-index", "--no-cache-dir"]
    run(*pip, "wheel", *alone, "--no-build-isolation", *far.glob("*.tar.gz"), cwd=far)
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=far)
    run(*pip, "--python", "env/bin/python", "install", *alone, *far.glob("*.whl"), cwd=far)
    # This lends our dependencies, but not the .pth file among them that leads to the checkout.
    packages = next(far.glob("env/lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(far / "env/bin/askagain", "init", "study", cwd=far)
    return far


def python(installed, *arguments):
    return run(installed / "env/bin/python", *arguments, cwd=installed / "study")


def files_in(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {file for file in files if file.suffix != ".pyc" and not file.name.startswith(".")}


def test_the_package_and_its_workflow_come_from_the_wheel(installed):
    root = python(installed, "-c", "from askagain.bundle import ROOT; print(ROOT)").strip()
    assert Path(root).is_relative_to(installed.resolve() / "env")
    for name in ("Snakefile", "config.yaml", "profiles/default", "profiles/slurm"):
        assert (installed / "study" / name).exists()
    assert files_in(CHECKOUT / "src/askagain") <= files_in(Path(root).parent)
    for folder in ("data", "envs", "profiles", "scripts", "workflow"):
        assert files_in(CHECKOUT / folder) == files_in(Path(root, folder))


def test_the_full_grid_and_the_replay_can_be_planned(installed):
    grid = python(installed, "-m", "snakemake", "-n", "--profile", "profiles/slurm")
    assert "results/mistral-7b/jeopardy/auc.parquet" in grid and str(CHECKOUT) not in grid
    assert "results/replay/report.html" in python(installed, "-m", "snakemake", "replay", "-n")


def test_a_small_target_is_made(installed, server):
    config = {"models": ["tiny:1b"], "tasks": [one_query()], "server": {"url": server.url}}
    (installed / "study/small.yaml").write_text(yaml.safe_dump(config))
    items = "results/tiny-1b/airports/items.parquet"
    python(installed, "-m", "snakemake", items, "--configfile", "small.yaml")
    assert len(pd.read_parquet(installed / "study" / items)) == 20


def test_a_log_is_checked_with_no_server_and_bare_questions_with_one(installed, server):
    program, folder = installed / "env/bin/askagain", installed / "study"
    pd.DataFrame(logged(8)).to_csv(folder / "log.csv", index=False)
    assert "Checked 8 answers" in run(
        program, "check", "log.csv", "--output", "page.html", cwd=folder
    )
    (folder / "questions.txt").write_text("Who founded Lima?\nWho founded Quito?\n")
    run(program, "check", "questions.txt", "--model", "tiny:1b", "--server", server.url, cwd=folder)
    assert pd.read_csv(folder / "checked.csv")["score"].between(0, 1).tolist() == [True, True]
