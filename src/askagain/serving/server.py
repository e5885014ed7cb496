"""The Ollama server of one job: the user's, or one that we start and that cannot outlive us."""

import os
import socket
import subprocess
import tempfile
import threading
import time
from typing import Self

from askagain.config.access import ServerSettings
from askagain.errors import UserError
from askagain.serving.addresses import list_models, users_server
from askagain.serving.install import ollama_program

DEFAULT_PARALLEL = 4
_SECONDS_TO_START = 120
# The shell waits on a pipe from us. However we end, SIGKILL included, the pipe closes and the
# server's whole process group is killed.
_TETHERED = 'exec 3<&0; (read _ <&3; kill -s KILL 0) & exec "$0" serve </dev/null 3<&-'


class Server:
    def __init__(self, settings: ServerSettings) -> None:
        self._users_url = users_server(settings.url)
        self.is_ours = self._users_url is None
        self._parallel = settings.parallel or DEFAULT_PARALLEL
        self._process: subprocess.Popen[bytes] | None = None
        self._own_url = ""
        self._guard = threading.Lock()

    def url(self) -> str:
        """Where to send requests. Our own server is started, or started again, as needed."""
        if self._users_url:
            return self._users_url
        with self._guard:
            if not self._process or self._process.poll() is not None:
                self._start()
            return self._own_url

    def models(self) -> dict[str, dict]:
        # A hiccup must not fail a job, but a server that is off should be named within seconds.
        for pause in (0, 0.3, 1):
            time.sleep(pause)
            if (models := list_models(self.url())) is not None:
                return models
        raise UserError(
            f"No Ollama server answers at {self.url()}. Start it (`ollama serve`), mend "
            "`server.url`, or remove that key to have a server started for you."
        )

    def stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
            self._process.wait()
        self._process = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _start(self) -> None:
        program = ollama_program()
        # Another job on the node may take the port between our choosing it and Ollama's binding.
        for _ in range(3):
            self.stop()
            with tempfile.TemporaryFile() as output:
                if self._launch(program, output.fileno()):
                    return
                output.seek(0)
                last_words = " ".join(output.read().decode(errors="replace").split())[-300:]
        self.stop()
        raise UserError(
            f"{program} did not start ({last_words}). Try `ollama serve` by hand, or name a "
            "running server in `server.url`."
        )

    def _launch(self, program: str, output: int) -> bool:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._own_url = f"http://127.0.0.1:{probe.getsockname()[1]}"
        settings = {
            "OLLAMA_HOST": self._own_url,
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_NUM_PARALLEL": str(self._parallel),
            "OLLAMA_MAX_LOADED_MODELS": "1",
            "OLLAMA_KEEP_ALIVE": "-1",
            # Pruning at start would delete what another server is still downloading.
            "OLLAMA_NOPRUNE": "1",
        }
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _TETHERED, program],
            env=os.environ | settings,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        deadline = time.monotonic() + _SECONDS_TO_START
        while self._process.poll() is None and time.monotonic() < deadline:
            if list_models(self._own_url) is not None:
                return self._process.poll() is None
            time.sleep(0.05)
        return False
