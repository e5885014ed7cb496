"""Starting each job by forking a process that has already imported what the job needs.

A new Python takes one to three seconds to import pandas, scikit-learn or seaborn, which is longer
than most jobs work. A forked job is still a process of its own, with its own memory and exit.
"""

import ast
import gc
import os
import pickle
import runpy
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from threadpoolctl import threadpool_limits

# What Snakemake sets for a job of one thread. It also keeps thread pools out of what is forked.
_ONE_THREAD = dict.fromkeys(
    (f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")), "1"
)
# What a library imports only when it is first used, and so would import anew in every job.
_IMPORTED_LATE = {
    "httpx": ["httpcore"],
    "pyarrow.parquet": ["pyarrow.pandas_compat", "pandas.core.arrays.arrow.extension_types"],
    "matplotlib": ["matplotlib.backends.backend_pdf", "fontTools.subset"],
}


def can_fork() -> bool:
    # On macOS, system libraries crash in a forked process.
    return sys.platform == "linux" and os.environ.get("ASKAGAIN_FORK") != "0"


class Launcher:
    """Threads may share one. Its process ends with this one.

    That process is itself a fork, so that it need not import again what this one has. So make it
    before there is any thread, lock or module of the user's, which every job would inherit.
    """

    def __init__(self) -> None:
        self._requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            if (pid := os.fork()) == 0:
                self._requests.close()
                _serve(theirs)
        self._pid = pid

    def run(self, script: str) -> int:
        """Run a Python file to its end, in this folder and environment, and give its status."""
        environment = os.environ | _ONE_THREAD
        ours, jobs = socket.socketpair()
        with ours:
            try:
                with jobs:
                    socket.send_fds(self._requests, [b"."], [jobs.fileno()])
                ours.sendall(pickle.dumps((script, Path.cwd(), environment)))
                status = ours.recv(1)
            except ConnectionError:  # the process was killed, and it is too late to fork another
                return subprocess.call([sys.executable, script], env=environment)
        return status[0] if status else -signal.SIGKILL

    def close(self) -> None:
        self._requests.close()
        os.waitpid(self._pid, 0)


def _serve(requests: socket.socket) -> NoReturn:
    try:
        # The thread of a `--logger` may have held the locks of the inherited ones at the fork.
        sys.stdout, sys.stderr = (
            os.fdopen(number, "w", 1, errors="backslashreplace", closefd=False) for number in (1, 2)
        )
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, _reap)
        # Snakemake has put the study there, where a statistics.py would hide Python's own.
        sys.path[:] = [place for place in sys.path if Path(place).resolve() != Path.cwd()]
        threadpool_limits(1)
        while answers := socket.recv_fds(requests, 1, 1)[1]:
            with socket.socket(fileno=answers[0]) as answer, answer.makefile("rb") as request:
                answer.set_inheritable(False)
                script, folder, environment = pickle.load(request)
                os.chdir(folder)
                os.environ.clear()
                os.environ.update(environment)
                import_for(Path(script))
                # Otherwise each job's garbage collector would walk, and so copy, what is imported.
                gc.freeze()
                if os.fork() == 0:
                    requests.close()
                    _be_job(script, answer)
    finally:
        os._exit(0)


def _reap(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def import_for(script: Path) -> None:
    # Whatever fails here fails again in the job, which reports it.
    with suppress(Exception):
        for statement in ast.parse(script.read_bytes()).body:
            if isinstance(statement, ast.ImportFrom) and statement.module:
                import_module(statement.module)
            elif isinstance(statement, ast.Import):
                for alias in statement.names:
                    import_module(alias.name)
        for library, late in _IMPORTED_LATE.items():
            for module in late if library in sys.modules else ():
                import_module(module)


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
            sys.stdout.flush()
            sys.stderr.flush()
        with suppress(OSError):
            answer.send(bytes([status]))
        os._exit(status)
