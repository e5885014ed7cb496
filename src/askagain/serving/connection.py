"""One model on whichever server has it: opened on first use, and patient with passing faults."""

import logging
import random
import threading
import time
from dataclasses import replace
from typing import Any

from askagain.chat import said
from askagain.config.access import Access
from askagain.config.models import Price, Source
from askagain.config.sampling import Sampling
from askagain.errors import UserError
from askagain.serving.addresses import list_models, listed_digest
from askagain.serving.budget import Budget
from askagain.serving.calls import Adapted, Backend, PassingError, Reply, Request
from askagain.serving.dialect import Dialect
from askagain.serving.in_flight import Gate, Pace
from askagain.serving.ollama_backend import OllamaBackend, ollama_options
from askagain.serving.openai_backend import OpenAIBackend, openai_options
from askagain.serving.provide import identify
from askagain.serving.server import DEFAULT_PARALLEL, Server
from askagain.serving.sources import ollama_tag

_LONGEST_BACKOFF, _LONGEST_WAIT = 120, 900
_SECONDS_UNTOLD = 10
_FAILURES_WITH_ONE_SEED = 4

log = logging.getLogger(__name__)


class Connection:
    def __init__(
        self, source: Source, digest: str, access: Access, budget: Budget | None = None
    ) -> None:
        self.digest = digest
        self.source, self._access, self._budget = source, access, budget
        self._server = Server(access) if source.in_ollama else None
        self._tag = ollama_tag(source) if source.in_ollama else ""
        # A user's Ollama serves one request at a time unless it was told otherwise.
        self.slots_known = bool(access.parallel or (self._server and self._server.is_ours))
        self._gate = Gate(Pace(DEFAULT_PARALLEL, access.timeout))
        if self.slots_known:
            self._gate.slots = access.parallel or DEFAULT_PARALLEL
        self._dialect = Dialect()
        # With `n` of its own, even null, an entry asks for one reply at a time.
        if not source.openai or "n" in source.openai.extra_body:
            self._dialect.most_choices = 1
        self._backend: Backend | None = None
        self._gave_up: tuple[float, str] | None = None  # when the server last proved stuck
        self._context = 0  # the largest that room was made for
        self._guard, self._first_reply = threading.Lock(), threading.Lock()

    @property
    def is_open(self) -> bool:
        return self._backend is not None

    @property
    def parallel(self) -> int:
        """How many threads should ask at once. It may grow as they do."""
        return self._gate.limit

    @property
    def most_choices(self) -> int:
        """How many replies one request can bring, for all that is known so far."""
        return self._dialect.most_choices

    @property
    def choices_untried(self) -> bool:
        return self.most_choices > 1 and not self._dialect.gave_choices

    def expect(self, calls: int) -> None:
        """Let so many leave together, unless the server is known to take fewer."""
        self._gate.widen(calls)

    def options(self, sampling: Sampling) -> dict[str, Any]:
        """What the config asks of the server for `sampling`, keys and all."""
        if self.source.openai:
            return openai_options(sampling, self.source.openai)
        return ollama_options(sampling) | {"think": sampling.think}

    def chat(self, request: Request, price: Price | None = None) -> list[Reply]:
        """At least one reply, and at most `request.n`."""
        backend = self._open(request.sampling.num_ctx, price)
        failures, answered, began = 0, self._gate.answered, time.monotonic()
        while True:
            try:
                with self._gate.call(again=failures > 0):
                    # Each of a long queue would otherwise wait out its own time-outs.
                    if self._gave_up and self._gave_up[0] > began:
                        raise UserError(self._gave_up[1])
                    return self._try(backend, request, price)
            except Adapted:
                continue
            except PassingError as failure:
                # A server that turns this call away while it answers others is full, not broken.
                full = failure.busy and failure.status and answered < self._gate.answered
                failures, answered = 0 if full else failures + 1, self._gate.answered
                self._pause(backend, request, failure, failures)
                # Ollama abandons a reply that loops on one token, and would do so every time.
                if failures >= _FAILURES_WITH_ONE_SEED and not failure.busy:
                    seed = (request.sampling.seed + 1) % 2**31
                    request = replace(request, sampling=request.sampling.but(seed=seed))

    def check_weights(self) -> None:
        """Raise if the tag has moved to other weights since the run began."""
        if self._server and self._backend:
            self._check_digest(listed_digest(list_models(self._backend.url), self._tag))

    def close(self) -> None:
        if self._backend:
            self._backend.close()
        if self._server:
            self._server.stop()

    def _try(self, backend: Backend, request: Request, price: Price | None) -> list[Reply]:
        def send(request: Request) -> list[Reply]:
            started = time.monotonic()
            replies = backend.chat(request)
            seconds = round((time.monotonic() - started) / len(replies), 4)
            return [replace(one, seconds=seconds, served_by=backend.description) for one in replies]

        replies = self._budget.spend(price, request, send) if self._budget else send(request)
        if self._server and self._first_reply.acquire(blocking=False):
            self._server.check_gpu(self._tag)
        return replies

    def _open(self, num_ctx: int, price: Price | None) -> Backend:
        with self._guard:
            if not self._backend:
                if self._budget:
                    self._budget.check(price)  # before a model is loaded for nothing
                self._backend = self._connect(num_ctx)
            elif num_ctx > self._context:
                self._make_room(num_ctx)
            return self._backend

    def _connect(self, num_ctx: int) -> Backend:
        access = self._access
        if self.source.openai:
            return OpenAIBackend(self.source.openai, access.timeout, self._dialect)
        if not self._server:
            raise UserError("A recording or an NLI judge cannot be asked. Name a chat model.")
        self._check_digest(identify(self.source, self._server, access.online).digest)
        self._make_room(num_ctx)
        return OllamaBackend(self._server, self._tag, access)

    def _make_room(self, num_ctx: int) -> None:
        self._context = num_ctx
        if self._server:
            self._gate.slots = self._server.make_room(self._tag, num_ctx)

    def _check_digest(self, digest: str | None) -> None:
        if digest and digest != self.digest:
            raise UserError(
                f"The model's tag now stands for other weights ({digest[:12]}, not "
                f"{self.digest[:12]}), and replies of the two are never mixed. Run the same "
                "command again to ask the new weights, or restore the old ones."
            )

    def _pause(
        self, backend: Backend, request: Request, failure: PassingError, failures: int
    ) -> None:
        if failure.retry_after > _LONGEST_WAIT:
            raise UserError(
                f"{backend.url} asks for a pause of {failure.retry_after / 60:,.0f} minutes "
                f"({failure}). Run the same command again after it; finished calls are kept."
            ) from None
        if failures > self._access.retries:
            message = (
                f"{backend.url} failed {failures} times in a row, last with {failure}, on the "
                f"prompt {said(request.messages[-1])[:120]!r}. Check the server, then run "
                "the same command again; finished calls are kept."
            )
            if failure.busy:
                self._gave_up = time.monotonic(), message
            raise UserError(message) from None
        backoff = self._access.backoff * 2 ** max(failures - 1, 0) * random.uniform(0.8, 1.2)
        wait = max(min(backoff, _LONGEST_BACKOFF), failure.retry_after)
        # Finding a server's limit means running into it, a hundred calls at a time.
        routine = failure.busy and failure.status and failures < 2 and wait < _SECONDS_UNTOLD
        level = logging.DEBUG if routine else logging.WARNING
        log.log(level, "%s: %s; trying again in %.1f s", backend.url, failure, wait)
        time.sleep(wait)
