import os
import signal
import subprocess
import sys

import psutil
import pytest
import stand_in_ollama
from studies import wait_until

from askagain.config.access import ServerSettings
from askagain.errors import UserError
from askagain.serving import hardware
from askagain.serving import server as server_module
from askagain.serving.own_server import OwnServer, share_servers
from askagain.serving.server import Server

GB = 2**30
# Llama 3.1 8B: 128 KiB a token, so 0.25 GiB a slot of 2,048.
SHAPE = {"block_count": 32, "embedding_length": 4096}
SHAPE |= {"attention.head_count": 32, "attention.head_count_kv": 8}
INFO = {"general.architecture": "llama"} | {f"llama.{key}": n for key, n in SHAPE.items()}
RUN = """
import subprocess, sys
from askagain.serving.own_server import share_servers
share_servers(1)
job = '''from askagain.serving.own_server import OwnServer
server = OwnServer(2)
print(server.url())
server.stop()'''
for _ in range(2):
    subprocess.run([sys.executable, "-c", job])
print("ready", flush=True)
sys.stdin.read()
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    environment = stand_in_ollama.install(tmp_path) | {"TMPDIR": str(tmp_path)}
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return environment


def is_gone(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("ending", ["by itself", "SIGKILL"])
def test_a_runs_jobs_share_servers_which_ends_with_the_run(program, tmp_path, ending):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", RUN], **pipes) as run:
        first, second, ready = (run.stdout.readline() for _ in range(3))
        [(pid, _)] = stand_in_ollama.starts(program)
        assert first == second and ready == "ready\n" and not is_gone(pid)
        if ending == "SIGKILL":
            run.kill()
    wait_until(lambda: is_gone(pid) and not list(tmp_path.glob("askagain-server-*")))


def test_jobs_at_the_same_time_never_share_a_server(program, monkeypatch):
    closers = []
    monkeypatch.setattr("atexit.register", closers.append)
    monkeypatch.setenv("ASKAGAIN_SERVER_HOMES", "")
    share_servers(2)
    first, second, later = (OwnServer(4) for _ in range(3))
    urls = [first.url(), second.url()]
    second.stop()
    assert urls[0] != urls[1] == later.url()
    assert later.resize("model", lambda servers: 8 // servers) == 4
    for close in (first.stop, later.stop, *closers):
        close()
    assert [is_gone(pid) for pid, _ in stand_in_ollama.starts(program)] == [True, True]


def test_a_server_is_started_anew_only_if_it_died_or_needs_other_slots(program):
    server = OwnServer(4)
    assert [server.resize("small", lambda _: 4), server.resize("small", lambda _: 1)] == [4, 4]
    assert server.resize("large", lambda _: 2) == 2
    pid = stand_in_ollama.starts(program)[-1][0]
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: is_gone(pid))
    server.url()
    server.stop()
    started = stand_in_ollama.starts(program)
    assert [slots for _, slots in started] == [4, 2, 2]
    assert all(is_gone(pid) for pid, _ in started)


def test_a_program_that_does_not_start_is_quoted(tmp_path, monkeypatch):
    (tmp_path / "ollama").write_text("#!/bin/sh\necho no such library >&2")
    (tmp_path / "ollama").chmod(0o755)
    monkeypatch.setenv("ASKAGAIN_OLLAMA", str(tmp_path / "ollama"))
    with Server(ServerSettings()) as server, pytest.raises(UserError, match="no such library"):
        server.url()


@pytest.mark.parametrize(
    ("gpu", "memory", "num_ctx", "expected"),
    [
        (None, 64, 2048, 4),
        (None, 7.8, 2048, 2),
        (None, 4, 2048, 1),
        (80, 4, 2048, 16),
        (10, 64, 2048, 10),
        (24, 64, 32768, 3),
    ],
)
def test_slots_are_as_many_as_fit(monkeypatch, gpu, memory, num_ctx, expected):
    monkeypatch.setattr(server_module, "free_gpu_memory", lambda: gpu and gpu * GB)
    monkeypatch.setattr(server_module, "free_memory", lambda: memory * GB)
    assert server_module.slots_that_fit(5 * GB, INFO, num_ctx) == expected
    assert server_module.slots_that_fit(5 * GB, {}, num_ctx) == 4


@pytest.mark.parametrize(("visible", "free"), [(None, 30), ("1", 20), ("GPU-a", 10), ("", None)])
def test_only_the_gpus_that_a_job_may_use_count(monkeypatch, visible, free):
    monkeypatch.setattr(hardware, "_output", lambda *_: "0, GPU-a1, 10\n1, GPU-b2, 20")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert hardware.free_gpu_memory() == (free and free * 2**20)


@pytest.mark.parametrize(
    ("has_gpu", "on_gpu", "warning"),
    [(True, 0, "runs on the CPU"), (True, 60, "only 60%"), (True, 100, None), (False, 0, None)],
)
def test_an_idle_gpu_is_a_warning(server, monkeypatch, caplog, has_gpu, on_gpu, warning):
    monkeypatch.setattr(server_module, "has_gpu", lambda: has_gpu)
    server.loaded.add("tiny:1b")
    server.placement = {"size": 100, "size_vram": on_gpu}
    Server(ServerSettings(url=server.url)).check_gpu("tiny:1b")
    assert warning in caplog.text if warning else not caplog.text
