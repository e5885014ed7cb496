"""Each change that hooks.smk makes to Snakemake takes effect, or stops the run."""

import os
import shutil
import sys

import pytest
from studies import Study, one_query

from askagain.running.launcher import can_fork

SUBJECTS = "results/tasks/airports/subjects.parquet"
ITEMS = "results/tiny-1b/airports/items.parquet"
LABELS = "results/tiny-1b/t/labels.parquet"
ON_SLURM = ["--profile", "profiles/slurm", "--slurm-no-account", "--slurm-status-command", "sacct"]

# Runs no job. Each is reported in the next of the states, and as FAILED if it is asked for again.
SLURM = """\
import sys
from pathlib import Path

calls, program = Path("slurm_calls"), Path(sys.argv[0]).name
earlier = calls.read_text().splitlines()
job = earlier.count("submitted")
if program == "sbatch":
    print(job + 1)
    calls.write_text("\\n".join([*earlier, "submitted"]))
elif program == "sacct" and "--format=JobIdRaw,State" in sys.argv:
    state = Path("states").read_text().splitlines()[job - 1]
    state = state if earlier[-1] == "submitted" else "FAILED"
    print(f"{job}|{state}")
    calls.write_text("\\n".join([*earlier, state]))
elif program == "squeue" and "--me" in sys.argv:
    print(Path("queue").read_text())
"""
# The executor sleeps for 40 seconds at first and for 10 more after a failure, whatever its flags.
WITHOUT_WAITING = """\
import asyncio
import snakemake_executor_plugin_slurm as slurm
slurm.common_settings.init_seconds_before_status_checks = 0
slurm.Executor.sleep = lambda _: asyncio.sleep(0.05)
"""


def edit_snakefile(study, before="", after=""):
    snakefile = study.folder / "Snakefile"
    snakefile.write_text(f"{before}\n{snakefile.read_text()}\n{after}\n")


def labelled_by(expression, folder):
    """A study whose `label` job evaluates `expression`."""
    (folder / "checks.py").write_text(f"label = lambda *_: {expression}")
    task = {"name": "t", "items": ["a"], "labeller": "checks:label"}
    return Study(folder, tasks=[task | {"direct": {"dq1": {"prompt": "Is {item} real?"}}}])


def stand_in_for_slurm(study, states, queue=""):
    (programs := study.folder / "bin").mkdir()
    for name in ("sbatch", "sacct", "sacctmgr", "scancel", "scontrol", "sinfo", "squeue", "srun"):
        (programs / name).write_text(f"#!{sys.executable} -IS\n{SLURM}")
        (programs / name).chmod(0o755)
    study.env["PATH"] = f"{programs}{os.pathsep}{study.env['PATH']}"
    (study.folder / "states").write_text("\n".join(states))
    (study.folder / "queue").write_text(queue)
    (calls := study.folder / "slurm_calls").touch()
    edit_snakefile(study, before=WITHOUT_WAITING)
    return calls


def test_a_changed_setting_is_noticed_without_snakemakes_folder(tmp_path):
    study = Study(tmp_path, limit=1)
    study.run(SUBJECTS)
    shutil.rmtree(tmp_path / ".snakemake")
    study.configure(limit=2)
    study.run(SUBJECTS)
    assert len(study.table("tasks/airports/subjects")) == 2


@pytest.mark.skipif(not can_fork(), reason="jobs are forked on Linux only")
def test_our_jobs_are_forked_and_the_users_are_not(tmp_path):
    tell = "open({!r}, 'w').write(' '.join(__import__('psutil').Process().cmdline()))"
    (tmp_path / "mine.py").write_text(tell.format("users_job"))
    study = labelled_by(f"bool({tell.format('our_job')})", tmp_path)
    edit_snakefile(study, after="rule mine:\n    output: 'users_job'\n    script: 'mine.py'")
    study.run(LABELS, "users_job")
    assert not (tmp_path / "our_job").read_text().endswith("label.py")
    assert (tmp_path / "users_job").read_text().endswith("mine.py")


def test_a_job_that_slurm_stops_is_submitted_again_at_once(server, tmp_path):
    study = Study(tmp_path, server, tasks=[one_query()], limit=1)
    states = ["PREEMPTED", "CANCELLED by 1000", "TIMEOUT"]
    calls = stand_in_for_slurm(study, states)
    study.run(ITEMS, *ON_SLURM, "--retries", str(len(states) - 1), succeeds=False)
    assert calls.read_text().splitlines() == [x for state in states for x in ("submitted", state)]


def test_no_job_is_submitted_beside_those_of_a_killed_run(tmp_path):
    study = Study(tmp_path)
    queue = [f"7|{tmp_path}|rule_ask", f"8|{tmp_path}|(null)", f"9|{tmp_path}/other|rule_ask"]
    calls = stand_in_for_slurm(study, [], "\n".join(queue))
    assert "scancel 7\n" in study.run(SUBJECTS, *ON_SLURM, succeeds=False)
    assert not calls.read_text()


def test_a_job_that_the_budget_stopped_is_not_retried_and_any_other_is(server, tmp_path):
    endpoint = {"url": f"{server.url}/v1", "model": "tiny:1b"}
    model = {"name": "paid", "openai": endpoint, "price": {"input": 1, "output": 1}}
    study = Study(tmp_path, server, models=[model], tasks=[one_query()], budget={"calls": 1})
    edit_snakefile(study, after="rule mine:\n    output: 'never'\n    shell: 'false'")
    items = "results/paid/airports/items.parquet"
    shown = study.run(items, "never", "--retries", "2", succeeds=False)
    assert "Stopped at the budget" in shown and "Error in rule generate" not in shown
    [log] = tmp_path.glob(".snakemake/log/*")
    assert log.read_text().count("localrule generate:") == 1
    assert log.read_text().count("localrule mine:") == 3


def test_routine_lines_stay_in_snakemakes_log(tmp_path):
    study = Study(tmp_path)
    shown = study.run(SUBJECTS).splitlines()
    assert [line.split()[:2] for line in shown] == [["Using", "workflow"], ["Complete", "log(s):"]]
    [log] = tmp_path.glob(".snakemake/log/*")
    assert "localrule subjects:" in log.read_text()
    assert "Nothing to be done" in study.run(SUBJECTS)


@pytest.mark.parametrize("fork", ["0", "1"])
def test_a_job_that_says_why_it_failed_gets_no_block_from_snakemake(tmp_path, fork):
    study = labelled_by("1 / 0", tmp_path)
    study.env["ASKAGAIN_FORK"] = fork
    shown = study.run(LABELS, succeeds=False).splitlines()
    assert [line.split()[0] for line in shown] == [
        "Using",
        "[tiny-1b/t/label]",
        "Failed:",
        "Complete",
    ]
    [log] = tmp_path.glob(".snakemake/log/*")
    assert "Error in rule label:" in log.read_text()


def test_a_crash_and_the_users_own_rules_are_still_shown(tmp_path):
    study = labelled_by("__import__('os')._exit(3)", tmp_path)
    edit_snakefile(study, after="rule mine:\n    output: touch('mine')")
    shown = study.run(LABELS, "mine", succeeds=False)
    assert "rule mine:" in shown and "Error in rule label:" in shown and "RuleException" in shown


REMOVALS = {
    "DAG.update_needrun": "from snakemake.dag import DAG; del DAG.update_needrun",
    "slurm.query_job_status": "del slurm.query_job_status",
    "DefaultStreamHandler": "logger.handlers[0].name = 'renamed'",
}


@pytest.mark.parametrize("part", REMOVALS)
def test_a_snakemake_that_lacks_what_we_change_stops_before_any_job(tmp_path, part):
    study = Study(tmp_path)
    edit_snakefile(study, before=REMOVALS[part])
    stand_in_for_slurm(study, [])
    shown = study.run(SUBJECTS, *ON_SLURM, succeeds=False)
    assert f"{part}, which this Snakemake lacks" in shown and not (tmp_path / SUBJECTS).exists()
