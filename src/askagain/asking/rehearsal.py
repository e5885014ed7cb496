"""A sampler that makes a few of the calls that the journal lacks, and only counts the rest."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from askagain.asking.queries import OPENING_TOKENS
from askagain.asking.sampler import Draw, Sampler, one_request
from askagain.asking.samplers import Samplers
from askagain.config.models import Model
from askagain.errors import BudgetSpent
from askagain.progress import concurrency
from askagain.serving.budget import guessed_tokens, tokens_of
from askagain.serving.calls import Reply, Request
from askagain.serving.connection import Connection
from askagain.storage.journal import MemoryJournal

_TIMED_CALLS = 6
_VERDICT = [["Yes", -0.7, [["Yes", -0.7], ["No", -0.7]]]]

Kind = tuple[int, int]  # a call's token limit, and its room to think


class Cost(NamedTuple):
    calls: int
    tokens: float
    seconds: float  # NaN if no call was timed
    money: float
    guessed: bool  # some of it rests on no reply at all


class Rehearsal(Sampler):
    """A counted call gets real replies of its kind, or made-up ones, which are never stored."""

    def __init__(
        self,
        connection: Connection,
        journal: MemoryJournal,
        model: Model,
        may_call: bool,
        answers: bool,
    ) -> None:
        super().__init__(connection, journal, model)
        self._may_call, self._answers, self._fans_out = may_call, answers, False
        self._examples: dict[Kind, dict[str, tuple[Request, Reply]]] = defaultdict(dict)
        self._pretended: dict[str, Reply] = {}
        self._timed: dict[Kind, list[float]] = defaultdict(list)  # a reply's seconds, by call
        self._counted: list[tuple[Kind, Request]] = []
        self._spans: list[tuple[float, float]] = []
        self._draws_together = False

    @property
    def takes_prompts_whole(self) -> bool:
        return True

    def cost(self) -> Cost:
        """What the counted calls would cost."""
        read = written = seconds = 0.0
        rates = {kind: self._rates(kind) for kind in {kind for kind, _ in self._counted}}
        for kind, request in self._counted:
            per_guessed_token, reply_tokens, reply_seconds = rates[kind]
            read += guessed_tokens(request.messages) * per_guessed_token
            written += request.n * reply_tokens
            seconds += request.n * reply_seconds
        money = self._price.of(read, written) if self._price else 0.0
        guessed = not all(self._examples[kind] for kind in rates)
        seconds /= concurrency(self._spans)
        return Cost(len(self._counted), read + written, seconds, money, guessed)

    def _stored(self, draw: Draw) -> Reply | None:
        if draw.key in self._pretended:
            return self._pretended[draw.key]
        if reply := super()._stored(draw):
            with self._guard:
                self._draws_together |= reply.one_of > 1
                examples = self._examples[_kind(draw)]
                if len(examples) < 100:
                    examples[draw.key] = one_request([draw]), reply
        return reply

    def _call(self, draws: list[Draw]) -> None:
        kind = _kind(draws[0])
        with self._guard:
            timing = self._may_call and len(self._timed[kind]) < _TIMED_CALLS
        try:
            if timing:
                self._time(draws)
                return
        except BudgetSpent:
            self._may_call = False
        with self._guard:
            self._keeps_readings = False  # from here on, replies may be made up
            draws = draws if self._draws_together else draws[:1]
            self._counted.append((kind, one_request(draws)))
            real = [reply for _, reply in self._examples[kind].values()]
            real = [reply for reply in real if kind[1] or not reply.cut_off_by_thinking]
            for draw in draws:
                examples = real or [_made_up(draw, self._answers)]
                reply = examples[len(self._pretended) % len(examples)]
                logprobs = reply.logprobs or next((r.logprobs for r in real if r.logprobs), [])
                self._pretended[draw.key] = replace(
                    reply, logprobs=logprobs, room=draw.room, one_of=len(draws)
                )

    def _time(self, draws: list[Draw]) -> None:
        with self._guard:
            if self.connection.source.in_ollama and not self.connection.is_open:
                # Loading the model must not pass for the time of a call.
                request = one_request(draws[:1])
                short = replace(request, sampling=request.sampling.but(max_tokens=1))
                self.connection.chat(short, self._price)
        started = time.monotonic()
        super()._call(draws)
        first, *_ = filter(None, map(self._stored, draws))
        with self._guard:
            self._timed[_kind(draws[0])].append(first.seconds)
            self._spans.append((started, time.monotonic()))

    def _rates(self, kind: Kind) -> tuple[float, float, float]:
        """A prompt's tokens for each one guessed, and a reply's tokens and seconds."""
        examples = self._examples[kind].values()
        if not examples:
            return 1.0, sum(kind), math.nan
        read = sum(tokens_of(request, reply)[0] * reply.one_of for request, reply in examples)
        return (
            read / sum(guessed_tokens(request.messages) for request, _ in examples),
            fmean(tokens_of(*example)[1] for example in examples),
            fmean(self._timed[kind] or [math.nan]),
        )


class Rehearsals(Samplers):
    def __init__(
        self, *arguments: Any, may_call: bool = True, may_pay: bool = False, answers: bool = False
    ) -> None:
        super().__init__(*arguments)
        self._may_call, self._may_pay, self._answers = may_call, may_pay, answers
        self.costs: list[tuple[str, str, Cost]] = []  # of each step, with its model and task

    @contextmanager
    def open(self, model: Model, task: str, step: str) -> Iterator[Sampler]:
        with super().open(model, task, step) as sampler:
            yield sampler
        assert isinstance(sampler, Rehearsal)
        self.costs.append((model.name, task, sampler.cost()))

    def _sampler(self, connection: Connection, journal: MemoryJournal, model: Model) -> Rehearsal:
        may_call = self._may_call and (self._may_pay or not model.costs_money)
        return Rehearsal(connection, journal, model, may_call, self._answers)


def _kind(draw: Draw) -> Kind:
    return draw.request.sampling.max_tokens, draw.room


def _made_up(draw: Draw, answers: bool) -> Reply:
    """One that leads to the usual further calls: no second round, and a judge for its names."""
    if str(draw.number).startswith("generate"):
        text = "Ada" if answers else "I don't know."
        return Reply(text, "stop", None, None, [[text, -0.7, []]])
    if draw.request.top_logprobs or draw.request.sampling.max_tokens <= OPENING_TOKENS:
        return Reply("Yes", "stop", None, None, _VERDICT)
    return Reply("Ada Lovelace, Alan Turing", "stop", None, None)
