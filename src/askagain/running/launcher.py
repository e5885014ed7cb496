"""Starting each job by forking a process that has already imported what the job needs.

A new Python takes one to three seconds to import pandas, scikit-learn or seaborn, which is longer
than most jobs work. A forked job is still a process of its own, with its own memory and exit.
"""

import ast
import gc
import logging
import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

# What Snakemake sets for a job of one thread. It also keeps thread pools out of what is forked.
_ONE_THREAD = dict.fromkeys(
    (f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")), "1"
)
_LONGEST_PATH = 4096


def can_fork() -> bool:
    # On macOS, system libraries crash in a forked process.
    return sys.platform == "linux" and os.environ.get("ASKAGAIN_FORK") != "0"


class Launcher:
    """Threads may share one. Its process ends with this one."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._guard = threading.Lock()

    def run(self, script: str) -> int:
        """Run a Python file to its end, and give its exit status."""
        ours, jobs = socket.socketpair()
        with ours:
            with jobs, self._guard:
                if not self._process or self._process.poll() is not None:
                    self._start()
                socket.send_fds(self._requests, [os.fsencode(script)], [jobs.fileno()])
            status = ours.recv(1)
        return status[0] if status else -signal.SIGKILL

    def close(self) -> None:
        if self._process:
            self._requests.close()
            self._process.wait()

    def _start(self) -> None:
        self.close()
        self._requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=os.environ | _ONE_THREAD,
            )


def _serve(requests: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, _reap)
    while True:
        script, answers, _, _ = socket.recv_fds(requests, _LONGEST_PATH, 1)
        if not script:
            return
        with socket.socket(fileno=answers[0]) as answer:
            answer.set_inheritable(False)
            _import_for(Path(os.fsdecode(script)))
            # Otherwise each job's garbage collector would walk, and so copy, all that is imported.
            gc.freeze()
            if os.fork() == 0:
                requests.close()
                _be_job(os.fsdecode(script), answer)


def _reap(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _import_for(script: Path) -> None:
    # Whatever fails here fails again in the job, which reports it.
    with suppress(Exception):
        for statement in ast.parse(script.read_bytes()).body:
            if isinstance(statement, ast.ImportFrom) and statement.module:
                import_module(statement.module)
            elif isinstance(statement, ast.Import):
                for alias in statement.names:
                    import_module(alias.name)


def _be_job(script: str, answer: socket.socket) -> NoReturn:
    status = 1
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        runpy.run_path(script, run_name="__main__")
        status = 0
    except SystemExit as ending:
        if isinstance(ending.code, int | None):
            status = (ending.code or 0) % 256
        else:
            print(ending.code, file=sys.stderr)
    except Exception:
        traceback.print_exc()
    finally:
        with suppress(BaseException):
            logging.shutdown()
            sys.stdout.flush()
            sys.stderr.flush()
        with suppress(OSError):
            answer.send(bytes([status]))
        os._exit(status)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
