"""An Ollama that we start, which a run's jobs use in turn and which cannot outlive the run.

It lives in a temporary folder, its home. Whoever first needs the server starts it and leaves its
address there. The home's owner holds a pipe open; however the owner ends, SIGKILL included, the
pipe closes and a shell that waits on it kills the server's whole process group.
"""

import atexit
import fcntl
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import psutil

from askagain.errors import UserError
from askagain.identity import fingerprint
from askagain.serving.addresses import list_models
from askagain.serving.install import ollama_program

_SHARED_HOMES = "ASKAGAIN_SERVER_HOMES"
_SECONDS_TO_START = 120
# Ollama parses the model's vocabulary anew for each request, and spends a third of that time on
# collecting garbage. The limit is soft, and keeps an import's large buffers from piling up.
_FEWER_COLLECTIONS = {"GOGC": "400", "GOMEMLIMIT": "1GiB"}
_TETHERED = 'exec 3<&0; (read _ <&3; rm -rf "$1"; kill -s KILL 0) & exec "$0" serve </dev/null 3<&-'


@dataclass(frozen=True)
class _Running:
    url: str
    pid: int
    born: float
    slots: int
    sized_for: str = ""

    def is_alive(self) -> bool:
        try:
            process = psutil.Process(self.pid)
            return process.create_time() == self.born and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def kill(self) -> None:
        """End the server and its runners. While its shell waits, no other group has its number."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        while self.is_alive():
            time.sleep(0.01)


class _Home:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="askagain-server-"))
        os.mkfifo(self.path / "tether")
        self._tether = os.open(self.path / "tether", os.O_RDWR)

    def close(self) -> None:
        _end_server(self.path)
        os.close(self._tether)
        shutil.rmtree(self.path, ignore_errors=True)


def share_servers(count: int) -> None:
    """Have this process and its jobs take turns on `count` servers, each started when needed."""
    homes = [_Home() for _ in range(count)]
    for home in homes:
        atexit.register(home.close)
    os.environ[_SHARED_HOMES] = os.pathsep.join(str(home.path) for home in homes)


def first_time_in_run(event: str) -> bool:
    """False if another job of a local run has already asked this."""
    try:
        for home in _shared_homes()[:1]:
            (home / fingerprint(event)).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


class OwnServer:
    """One of the run's servers if any is free, else one of this object's own."""

    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._home: Path | None = None
        self._held = ExitStack()
        self._running: _Running | None = None
        self._child: subprocess.Popen[bytes] | None = None

    def url(self) -> str:
        """The server is started, or started again, as needed."""
        if not self._running or not self._running.is_alive():
            self._running = self._find_or_start(self._take_home())
        return self._running.url

    def resize(self, purpose: str, slots_that_fit: Callable[[int], int]) -> int:
        """Give the server as many slots as fit, unless it is already sized for `purpose`.

        `slots_that_fit` is told how many servers share the memory.
        """
        home = self._take_home()
        running = self._find_or_start(home)
        if running.sized_for != purpose:
            if running.sized_for:
                _end_server(home)  # so that the last model's memory counts as free
            self._slots = slots_that_fit(len(_shared_homes()) or 1)
            if self._slots != running.slots:
                _end_server(home)
            running = replace(self._find_or_start(home), sized_for=purpose)
            _write_running(running, home)
        self._running, self._slots = running, running.slots
        return running.slots

    def stop(self) -> None:
        """A server of the run is left to the next job."""
        self._held.close()
        if self._child:
            self._child.poll()
        self._home = self._running = None

    def _take_home(self) -> Path:
        if not self._home:
            self._home = next(filter(self._hold, _shared_homes()), None)
        if not self._home:
            self._home = self._held.enter_context(closing(_Home())).path
        return self._home

    def _hold(self, home: Path) -> bool:
        lock = self._held.enter_context((home / "lock").open("w"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _find_or_start(self, home: Path) -> _Running:
        if (running := _read_running(home)) and running.is_alive():
            return running
        _end_server(home)
        program = ollama_program()
        # Another job on the node may take the port between our choosing it and Ollama's binding.
        for _ in range(3):
            if running := self._launch(program, home):
                _write_running(running, home)
                return running
        last_words = " ".join((home / "log").read_text(errors="replace").split())[-300:]
        raise UserError(
            f"{program} did not start ({last_words}). Try `ollama serve` by hand, or name a "
            "running server in `server.url`."
        )

    def _launch(self, program: str, home: Path) -> _Running | None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{probe.getsockname()[1]}"
        settings = {
            "OLLAMA_HOST": url,
            "OLLAMA_NO_CLOUD": "1",
            # From 0.30 it may otherwise prefer the file's Jinja template, under the same digest.
            "OLLAMA_GO_TEMPLATE": "1",
            "OLLAMA_NUM_PARALLEL": str(self._slots),
            "OLLAMA_MAX_LOADED_MODELS": "1",
            # Long enough for any gap between jobs, yet hours of look-ups do not hold the GPU.
            "OLLAMA_KEEP_ALIVE": "10m",
            # Pruning at start would delete what another server is still downloading.
            "OLLAMA_NOPRUNE": "1",
        }
        # Opened thus, a pipe whose owner has already gone reads as closed instead of blocking.
        tether = os.open(home / "tether", os.O_RDONLY | os.O_NONBLOCK)
        os.set_blocking(tether, True)
        with os.fdopen(tether), (home / "log").open("wb") as output:
            child = self._child = subprocess.Popen(
                ["/bin/sh", "-c", _TETHERED, program, home],
                env=_FEWER_COLLECTIONS | dict(os.environ) | settings,
                stdin=tether,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        running = _Running(url, child.pid, psutil.Process(child.pid).create_time(), self._slots)
        deadline = time.monotonic() + _SECONDS_TO_START
        while running.is_alive() and time.monotonic() < deadline:
            if list_models(url) is not None and running.is_alive():
                return running
            time.sleep(0.05)
        running.kill()
        return None


def _shared_homes() -> list[Path]:
    named = os.environ.get(_SHARED_HOMES, "").split(os.pathsep)
    return [Path(home) for home in named if home and Path(home).is_dir()]


def _end_server(home: Path) -> None:
    if running := _read_running(home):
        (home / "running.json").unlink()
        running.kill()


def _read_running(home: Path) -> _Running | None:
    try:
        return _Running(**json.loads((home / "running.json").read_text()))
    except (OSError, ValueError):
        return None


def _write_running(running: _Running, home: Path) -> None:
    (home / "running.json").write_text(json.dumps(asdict(running)))
