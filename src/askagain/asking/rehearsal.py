"""A sampler that makes a few of the calls that the journal lacks, and only counts the rest."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from askagain.asking.model_sampler import ModelSampler
from askagain.asking.samplers import Samplers
from askagain.config.models import Model
from askagain.serving.calls import Request
from askagain.serving.connection import Connection
from askagain.storage.journal import AnyJournal

_TIMED_CALLS = 6

Kind = tuple[int, int | None]


class Cost(NamedTuple):
    calls: int
    tokens: float
    seconds: float


class Rehearsal(ModelSampler):
    """A counted call gets the reply of a timed one of its kind, which is never stored."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._timed: dict[Kind, list[dict[str, Any]]] = defaultdict(list)
        self._counted: Counter[Kind] = Counter()
        self._spans: list[tuple[float, float]] = []

    def cost(self) -> Cost:
        """What the counted calls would cost."""
        tokens = seconds = 0.0
        for kind, count in self._counted.items():
            timed = self._timed[kind]
            tokens += count * fmean(
                (r["prompt_tokens"] or 0) + (r["reply_tokens"] or 0) for r in timed
            )
            seconds += count * fmean(record["seconds"] for record in timed)
        return Cost(self._counted.total(), tokens, seconds / self._concurrency())

    def _call(self, key: str, request: Request) -> dict[str, Any]:
        kind = request.sampling.max_tokens, request.top_logprobs
        with self._guard:
            timed = self._timed[kind]
            if len(timed) >= _TIMED_CALLS:
                self._counted[kind] += 1
                return timed[self._counted[kind] % len(timed)]
            if not self.connection.is_open:
                # Loading the model must not pass for the time of a call.
                self.connection.chat(replace(request, sampling=request.sampling.but(max_tokens=1)))
        started = time.monotonic()
        record = super()._call(key, request)
        with self._guard:
            timed.append(record)
            self._spans.append((started, time.monotonic()))
        return record

    def _concurrency(self) -> float:
        """How many timed calls were in flight on average, while any was."""
        busy = reached = 0.0
        for start, end in sorted(self._spans):
            busy += max(end - max(start, reached), 0)
            reached = max(reached, end)
        return sum(end - start for start, end in self._spans) / busy if busy else 1.0


class Rehearsals(Samplers):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.costs: list[tuple[str, str, Cost]] = []  # of each step, with its model and task

    @contextmanager
    def open(self, model: Model, task: str, step: str) -> Iterator[ModelSampler]:
        with super().open(model, task, step) as sampler:
            yield sampler
        assert isinstance(sampler, Rehearsal)
        self.costs.append((model.name, task, sampler.cost()))

    def _sampler(self, connection: Connection, journal: AnyJournal, model: Model) -> Rehearsal:
        return Rehearsal(connection, journal, model.sampling)
