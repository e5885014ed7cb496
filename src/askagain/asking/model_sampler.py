"""Asking one model through its journal, so that no call is ever made twice."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from askagain.asking.sampler import Number
from askagain.asking.usage import Usage
from askagain.asking.verdicts import is_verdict
from askagain.config.prompts import Messages
from askagain.config.sampling import Sampling
from askagain.errors import UserError
from askagain.identity import fingerprint
from askagain.serving.calls import Reply, Request
from askagain.serving.connection import Connection
from askagain.storage.journal import AnyJournal

_SECONDS_BETWEEN_WEIGHT_CHECKS = 10


class ModelSampler:
    """The journal's replies, and the server's for the rest. Threads may share one."""

    def __init__(self, connection: Connection, journal: AnyJournal, sampling: Sampling) -> None:
        self.connection = connection
        self.sampling = sampling
        self._journal = journal
        self._guard = threading.Lock()
        self._in_flight: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._used: dict[str, dict[str, Any]] = {}
        self._options: dict[str, dict[str, Any]] = {}
        self._unchecked: list[str] = []
        self._checked = time.monotonic()
        self.fresh_calls = 0

    @property
    def parallel(self) -> int:
        return self.connection.parallel

    @property
    def slots_known(self) -> bool:
        return self.connection.slots_known

    def sample(
        self,
        messages: Messages,
        numbers: Sequence[Number],
        *,
        sampling: Sampling | None = None,
        schema: dict[str, Any] | None = None,
        top_logprobs: int | None = None,
    ) -> list[Reply]:
        request = Request(messages, sampling or self.sampling, schema, top_logprobs)
        return [self._reply(request, number) for number in numbers]

    def is_stored(self, messages: Messages, number: Number, *, sampling: Sampling) -> bool:
        return self._journal.get(self._key(Request(messages, sampling), number)) is not None

    def _reply(self, request: Request, sample: Number) -> Reply:
        messages, sampling = request.messages, request.sampling
        # One seed for all samples would make them agree falsely.
        seed = int(fingerprint(sampling.seed, messages, sample), 16) % 2**31
        request = replace(request, sampling=sampling.but(seed=seed))
        options = _whole_as_int(self.connection.options(sampling))
        key = self._key(replace(request, sampling=sampling), sample)
        with self._guard:
            turn = self._in_flight[key]
        with turn:
            record = self._journal.get(key) or self._call(key, request)
        with self._guard:
            self._in_flight.pop(key, None)
            self._used[key] = record
            self._options.setdefault(str(options), options)
        return replace(Reply(**record), version=record.get("version", 1))

    def _key(self, request: Request, sample: Number) -> str:
        options = _whole_as_int(self.connection.options(request.sampling))
        # Stored journals depend on this key: changing it would ask everything again.
        # The context's size is no part of it, since a call that does not fit is never stored.
        shaping = {name: value for name, value in options.items() if name != "num_ctx"}
        asked = (request.messages, shaping, request.schema, request.top_logprobs, sample)
        return fingerprint(self.connection.digest, *asked)

    def usage(self, model: str, task: str, step: str) -> Usage:
        """What the replies given out so far cost."""
        records = self._used.values()
        return Usage(
            model=model,
            task=task,
            query=step,
            calls=len(records),
            prompt_tokens=sum(record["prompt_tokens"] or 0 for record in records),
            reply_tokens=sum(record["reply_tokens"] or 0 for record in records),
            seconds=round(sum(record["seconds"] for record in records), 2),
            served_by=dict(Counter(record["served_by"] for record in records)),
            options=[self._options[name] for name in sorted(self._options)],
        )

    def forget_usage(self) -> None:
        """For a sampler that lives as long as a service does."""
        with self._guard:
            self._used = {}

    def check_weights(self) -> None:
        """Withdraw the replies that may have come from other weights, and raise if any may."""
        with self._guard:
            if not self._unchecked:
                return
            keys, self._unchecked = self._unchecked, []
            try:
                self.connection.check_weights()
            except UserError:
                for key in keys:
                    self._journal.withdraw(key)
                raise
            self._checked = time.monotonic()

    def _call(self, key: str, request: Request) -> dict[str, Any]:
        reply = self.connection.chat(request)
        record = vars(replace(reply, logprobs=_trimmed(reply.logprobs)))
        self._journal.add(key, record)
        with self._guard:
            self._unchecked.append(key)
            self.fresh_calls += 1
        if time.monotonic() - self._checked > _SECONDS_BETWEEN_WEIGHT_CHECKS:
            self.check_weights()
        return record


def _whole_as_int(options: dict[str, Any]) -> dict[str, Any]:
    """So that `temperature: 1` and `temperature: 1.0` share their replies."""
    return {k: int(v) if isinstance(v, float) and v.is_integer() else v for k, v in options.items()}


def _trimmed(logprobs: list[list[Any]]) -> list[list[Any]]:
    """Alternatives are most of a journal's bytes: keep them only where a verdict may stand."""
    return [
        [token, logprob, others if position == 0 or is_verdict(token) else []]
        for position, (token, logprob, others) in enumerate(logprobs)
    ]
