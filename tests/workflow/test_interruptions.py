import os
import signal
import threading

import psutil
import pytest
from scripted_server import ScriptedServer
from studies import Study, is_alive, one_query, wait_until

REPLIES = "results/tiny-1b/airports/replies/dq1.parquet"
IN_FLIGHT = 4


def with_four_in_flight(server, folder):
    study = Study(folder, tasks=[one_query()])
    study.configure(server={"url": server.url, "parallel": IN_FLIGHT})
    return study


def stall_after(server, calls):
    """Leave every later call unanswered until the event that this returns is set."""
    release = threading.Event()
    server.fault = lambda *_: server.n_chats > calls and not release.wait(120)
    return release


@pytest.mark.parametrize("stop", ["SIGKILL to Snakemake", "Ctrl-C"])
def test_the_same_command_resumes_and_repeats_only_the_calls_in_flight(server, tmp_path, stop):
    study = with_four_in_flight(server, tmp_path)
    release = stall_after(server, 50)
    run = study.start(REPLIES)
    wait_until(lambda: server.n_chats >= 50 + IN_FLIGHT)
    jobs = psutil.Process(run.pid).children(recursive=True)
    if stop == "Ctrl-C":
        os.killpg(run.pid, signal.SIGINT)
    else:
        assert "Another run is already working" in study.run(REPLIES, succeeds=False)
        run.kill()
    output, _ = run.communicate(timeout=60)
    assert "Traceback" not in output
    wait_until(lambda: not any(map(is_alive, jobs)))

    release.set()
    study.run(REPLIES)
    assert len(study.table("tiny-1b/airports/replies/dq1")) == 100
    assert server.n_chats == 5 + 100 + IN_FLIGHT


def test_one_models_lasting_failure_is_named_and_the_other_model_goes_on(tmp_path):
    with ScriptedServer(models=["broken:1b", "tiny:1b"]) as server:
        server.fault = lambda handler, body: (
            body["model"] == "broken:1b" and not handler.send({"error": "out of memory"}, 500)
        )
        study = Study(tmp_path, server, models=["broken:1b", "tiny:1b"], tasks=[one_query()])
        output = study.run(REPLIES, REPLIES.replace("tiny", "broken"), succeeds=False)
    failed = [line for line in output.splitlines() if line.startswith("Failed: ")]
    assert len(failed) == 1 and "out of memory" in failed[0] and "broken-1b" in failed[0]
    assert len(study.table("tiny-1b/airports/replies/dq1")) == 100
    assert not list(study.results.glob("broken-1b/**/*.parquet"))


def test_a_run_that_cannot_write_its_journal_says_so_and_resumes(server, tmp_path):
    study = with_four_in_flight(server, tmp_path)
    release = stall_after(server, 50)
    run = study.start(REPLIES)
    wait_until(lambda: server.n_chats >= 50 + IN_FLIGHT)
    # A limit on the size of files fails a write as a full disk does, and needs no root.
    size = next(study.results.glob("journal/*/*/dq1.*")).stat().st_size + 100
    for job in psutil.Process(run.pid).children(recursive=True):
        if not hasattr(job, "rlimit"):
            run.kill()
            pytest.skip("needs Linux, to limit a running process")
        job.rlimit(psutil.RLIMIT_FSIZE, (size, size))
    release.set()
    output, _ = run.communicate(timeout=60)
    assert run.returncode and "cannot write" in output and "Traceback" not in output

    study.run(REPLIES)
    assert server.n_chats == 5 + 100 + IN_FLIGHT
