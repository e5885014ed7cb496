"""The Slurm profile on real Slurm. Each job starts its own `ollama`, which here is a relay."""

import json
import os
import re
import shutil
import subprocess
import threading

import pandas as pd
import psutil
import pytest
from scripted_server import ScriptedServer
from studies import Study, wait_until

pytestmark = [
    pytest.mark.slurm,
    pytest.mark.skipif(
        "TEST_CLUSTER" not in os.environ, reason="needs the cluster of `make test-slurm`"
    ),
]

# The test cluster has no accounting database, and the tests no patience.
PROFILE = ["--profile", "profiles/slurm", "--slurm-status-command", "squeue"]
PROFILE += ["--slurm-init-seconds-before-status-checks", "1"]
PROFILE += ["--seconds-between-status-checks", "1"]
REPLIES = "results/tiny-1b/airports/replies/dq1.parquet"
IN_FLIGHT = 4


def slurm(*command):
    return subprocess.check_output(command, text=True).strip()


def jobs_of(study):
    """What Slurm knows of the study's jobs, oldest first."""
    lines = slurm("scontrol", "--oneliner", "show", "jobs").splitlines()
    jobs = [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines]
    mine = [job for job in jobs if job.get("WorkDir") == str(study.folder)]
    return sorted(mine, key=lambda job: int(job["JobId"]))


def fill_in_profile(study):
    profile = study.folder / "profiles/slurm/config.yaml"
    profile.write_text(profile.read_text().replace("# slurm_", "slurm_"))
    return study


@pytest.fixture
def cluster_study(relayed_study):
    return lambda folder, **config: fill_in_profile(relayed_study(folder, **config))


def servers_of(study):
    return [json.loads(line) for line in (study.folder / "servers.jsonl").read_text().splitlines()]


def tables_in(results):
    return {
        path.relative_to(results): pd.read_parquet(path).drop(columns="seconds", errors="ignore")
        for path in results.rglob("*.parquet")
    }


def assert_same_tables(first, second):
    assert first.keys() == second.keys()
    for name, table in first.items():
        pd.testing.assert_frame_equal(table, second[name], obj=str(name))


def test_jobs_request_what_the_model_needs_and_keep_to_it(cluster_study, server, tmp_path):
    server.digests["big:70b"] = "b" * 64
    big = {"name": "big:70b", "resources": {"gpus": 2, "mem_mb": 50000, "minutes": 200}}
    study = cluster_study(tmp_path, models=["tiny:1b", big])
    items = [f"results/{model}/airports/items.parquet" for model in ("tiny-1b", "big-70b")]
    with ScriptedServer(models=["tiny:1b", "big:70b"]) as running:
        study.env["OLLAMA_HOST"] = running.url
        study.run(*items, *PROFILE)

    jobs = jobs_of(study)
    shown = ("Partition", "TresPerJob", "NumCPUs", "MinMemoryNode", "TimeLimit")
    assert sorted(tuple(job[key] for key in shown) for job in jobs) == [
        ("gpu", "gres:gpu:1", "4", "13000M", "00:16:00"),
        ("gpu", "gres:gpu:2", "4", "50000M", "03:20:00"),
    ]
    assert {job["NumNodes"] for job in jobs} == {"1"}
    assert {chat["options"]["num_thread"] for chat in server.chats} == {4}
    # Each job had a server of its own, and stopped it.
    servers = servers_of(study)
    assert sorted(s["job"] for s in servers if s["job"]) == sorted(job["JobId"] for job in jobs)
    assert running.n_chats == 0 and not any(psutil.pid_exists(s["pid"]) for s in servers)


STOPS = {
    "CANCELLED": lambda job: slurm("scancel", job),
    "PREEMPTED": lambda _: slurm("srun", "--partition=urgent", "--exclusive", "--chdir=/", "true"),
    "TIMEOUT": lambda job: slurm("scontrol", "update", f"JobId={job}", "EndTime=now+2"),
}


def test_a_job_that_is_cancelled_preempted_or_out_of_time_resumes(cluster_study, server, tmp_path):
    study = cluster_study(tmp_path)
    # The server holds back its replies at each of these counts of calls, until the job has ended.
    stalls = {calls: threading.Event() for calls in (25, 50, 75)}

    def stall(*_):
        for calls, release in stalls.items():
            if server.n_chats > calls:
                release.wait(300)

    server.fault = stall
    run = study.start(REPLIES, *PROFILE)
    for (calls, release), (state, stop) in zip(stalls.items(), STOPS.items(), strict=True):
        wait_until(lambda calls=calls: server.n_chats > calls or run.poll() is not None, 200)
        assert run.poll() is None, run.stdout.read()
        stop(jobs_of(study)[-1]["JobId"])
        wait_until(lambda state=state: state in [job["JobState"] for job in jobs_of(study)], 200)
        release.set()
    output, _ = run.communicate(timeout=300)
    assert run.returncode == 0, output

    assert [job["JobState"] for job in jobs_of(study)] == ["COMPLETED", *STOPS, "COMPLETED"]
    assert len(study.table("tiny-1b/airports/replies/dq1")) == 100
    assert len({json.dumps(chat) for chat in server.chats}) == 5 + 100
    assert server.n_chats <= 5 + 100 + IN_FLIGHT * len(STOPS)
    assert not any(psutil.pid_exists(s["pid"]) for s in servers_of(study))


def test_one_shard_and_three_give_equal_tables_and_a_change_repeats_no_call(
    cluster_study, server, tmp_path
):
    auc = "results/tiny-1b/airports/auc.parquet"
    one, three = (cluster_study(tmp_path / f"{n}", shards=n) for n in (1, 3))
    one.run(auc, *PROFILE)
    calls = server.n_chats
    three.run(auc, *PROFILE)
    assert (len(jobs_of(one)), len(jobs_of(three)), server.n_chats) == (2, 4, 2 * calls)
    assert_same_tables(tables_in(one.results), tables_in(three.results))
    shards = jobs_of(three)[1:]
    assert shards[1]["StartTime"] < shards[0]["EndTime"], "the shards ran one after another"

    three.configure(shards=2)
    three.run(auc, *PROFILE)
    assert (len(jobs_of(three)), server.n_chats) == (6, 2 * calls)
    assert_same_tables(tables_in(one.results), tables_in(three.results))
    assert "Nothing to be done" in three.run(auc, *PROFILE)


@pytest.mark.skipif("PREPARED_STUDY" not in os.environ, reason="REAL_MODEL=0 left the model out")
def test_quick_start_on_the_cluster(tmp_path):
    """The model is asked once: the local run builds its tables from the cluster's journal."""
    study, local = Study(tmp_path / "cluster"), Study(tmp_path / "local")
    shutil.copytree(os.environ["PREPARED_STUDY"], study.folder, dirs_exist_ok=True)
    fill_in_profile(study)
    study.run("quickstart", "--", *PROFILE, program="askagain")
    assert {job["JobState"] for job in jobs_of(study)} == {"COMPLETED"}
    assert study.table("auc")["auc"].notna().any() and (study.results / "report.html").exists()

    shutil.copytree(study.results / "journal", local.results / "journal")
    local.run("quickstart", program="askagain")
    assert not jobs_of(local)
    assert_same_tables(tables_in(study.results), tables_in(local.results))
