"""One model on whichever server has it: opened on first use, and patient with passing faults."""

import logging
import random
import threading
import time
from dataclasses import replace
from typing import Any, Self

from askagain.config.access import Access
from askagain.config.models import Source
from askagain.config.sampling import Sampling
from askagain.errors import UserError
from askagain.serving.calls import Backend, PassingError, Reply, Request
from askagain.serving.ollama_backend import OllamaBackend, ollama_options
from askagain.serving.openai_backend import OpenAIBackend, openai_options
from askagain.serving.provide import identify
from askagain.serving.server import DEFAULT_PARALLEL, Server
from askagain.serving.sources import ollama_tag

_LONGEST_WAIT = 120
_FAILURES_WITH_ONE_SEED = 4

log = logging.getLogger(__name__)


class Connection:
    def __init__(self, source: Source, digest: str, access: Access) -> None:
        self.digest = digest
        self.source, self._access = source, access
        self._server = Server(access) if source.in_ollama else None
        self.parallel: int = access.parallel or DEFAULT_PARALLEL
        # A user's Ollama serves one request at a time unless it was told otherwise.
        self.slots_known = bool(access.parallel or (self._server and self._server.is_ours))
        self._backend: Backend | None = None
        self._guard, self._first_reply = threading.Lock(), threading.Lock()

    @property
    def is_open(self) -> bool:
        return self._backend is not None

    def options(self, sampling: Sampling) -> dict[str, Any]:
        """What the server is told for `sampling`."""
        if self.source.openai:
            return openai_options(sampling, self.source.openai)
        return ollama_options(sampling) | {"think": sampling.think}

    def chat(self, request: Request) -> Reply:
        backend = self._open(request.sampling.num_ctx)
        failures = 0
        while True:
            started = time.monotonic()
            try:
                reply = backend.chat(request)
            except PassingError as failure:
                failures += 1
                self._pause(backend, request, failure, failures)
                # Ollama abandons a reply that loops on one token, and would do so every time.
                if failures >= _FAILURES_WITH_ONE_SEED:
                    seed = (request.sampling.seed + 1) % 2**31
                    request = replace(request, sampling=request.sampling.but(seed=seed))
            else:
                seconds = round(time.monotonic() - started, 4)
                if self._server and self._first_reply.acquire(blocking=False):
                    self._server.check_gpu(ollama_tag(self.source))
                return replace(reply, seconds=seconds, served_by=backend.description)

    def check_weights(self) -> None:
        """Raise if the tag has moved to other weights since the run began."""
        self._expect(self._backend.digest() if self._backend else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._backend:
            self._backend.close()
        if self._server:
            self._server.stop()

    def _open(self, num_ctx: int) -> Backend:
        with self._guard:
            if not self._backend:
                self._backend = self._connect(num_ctx)
            return self._backend

    def _connect(self, num_ctx: int) -> Backend:
        access = self._access
        if self.source.openai:
            return OpenAIBackend(self.source.openai, access.timeout)
        assert self._server
        found = identify(self.source, self._server, access.online)
        self._expect(found.digest)
        self._server.make_room(ollama_tag(self.source), num_ctx)
        backend = OllamaBackend(
            self._server, ollama_tag(self.source), access.timeout, access.threads
        )
        if access.loaded_models == 1 and not self._server.is_ours:
            backend.unload(access.tags)
        return backend

    def _expect(self, digest: str | None) -> None:
        if digest and digest != self.digest:
            raise UserError(
                f"The model's tag now stands for other weights ({digest[:12]}, not "
                f"{self.digest[:12]}), and replies of the two are never mixed. Run the same "
                "command again to ask the new weights, or restore the old ones."
            )

    def _pause(
        self, backend: Backend, request: Request, failure: PassingError, failures: int
    ) -> None:
        if failures > self._access.retries:
            raise UserError(
                f"{backend.url} failed {failures} times in a row, last with {failure}, on the "
                f"prompt {request.messages[-1]['content'][:120]!r}. Check the server, then run "
                "the same command again; finished calls are kept."
            ) from None
        backoff = self._access.backoff * 2 ** (failures - 1) * random.uniform(0.8, 1.2)
        wait = min(max(backoff, failure.retry_after), _LONGEST_WAIT)
        log.warning("%s: %s; trying again in %.1f s", backend.url, failure, wait)
        time.sleep(wait)
