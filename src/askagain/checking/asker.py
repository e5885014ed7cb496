"""One model outside a study: connected at its first call, and shared by threads."""

import os
import re
import threading
import uuid
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from askagain.asking.queries import room_for
from askagain.asking.rehearsal import Cost, Rehearsals
from askagain.asking.sampler import Sampler
from askagain.asking.samplers import Samplers
from askagain.case import Case, Origin
from askagain.chat import Chat
from askagain.comparing.judges import Judge
from askagain.config.access import study_budget
from askagain.config.config_file import read_config
from askagain.config.models import Model, check_prices, resolve_model
from askagain.config.protocol import Protocol
from askagain.config.queries import Query
from askagain.config.tasks import resolve_task
from askagain.errors import UserError
from askagain.notes import Note
from askagain.pipeline import AS_A_JUDGE, Pipeline, as_judge, chat_to_put
from askagain.progress import Progress
from askagain.serving.budget import guessed_tokens
from askagain.serving.ollama_backend import in_ollamas_form
from askagain.serving.provide import identify
from askagain.serving.server import Server
from askagain.serving.sources import ollama_tags
from askagain.storage.files import PathLike

Entry = str | Mapping[str, Any]

# The task needs subjects to be whole, but they are never read.
_TASK = {"name": "quiz", "subjects": ["unused"]}
_OPENING = re.compile(r"(?![\[{]).{0,50}|")  # of a text; data may have been shown in any form
_WHERE = "Your settings"
_REQUEST_GUESSED = Note(
    "request_guessed",
    "The model was shown the context and then the question. To ask just as your application "
    "does, log its `messages`.",
)
_CONTEXT_UNSEEN = Note(
    "request_guessed", "The context is in none of the messages, so the model was not shown it."
)


@dataclass
class _Held:
    """What one process has open. Two that shared a connection would get each other's replies."""

    stack: ExitStack = field(default_factory=ExitStack)
    state: threading.Condition = field(default_factory=threading.Condition)
    samplers: Samplers | None = None
    steps: dict[str, Sampler] = field(default_factory=dict)
    busy: int = 0


class Asker:
    """With `rehearse` it makes no call, and has their cost in `rehearsed` once it is closed."""

    def __init__(
        self,
        model: Entry,
        server: Entry | None = None,
        journal: PathLike | None = None,
        budget: float | Mapping[str, Any] | None = None,
        rehearse: bool = False,
    ) -> None:
        caps = study_budget(journal, budget)
        given = {"url": server} if isinstance(server, str) else server or {}
        document = {"models": [model], "tasks": [_TASK], "server": given, "budget": caps or None}
        config = read_config(document, _WHERE)
        self.model = resolve_model(config.models[0], config.sampling, _WHERE)
        if config.budget and config.budget.money and self.model.openai:
            check_prices([self.model], _WHERE)
        task = resolve_task(_TASK, config, _WHERE)
        self.quiz = Protocol(model=self.model, generate=task.generate, queries=task.queries)
        self.access = config.access.but(tags=ollama_tags([self.model]))
        self._journal, self._rehearse, self._closed = journal, rehearse, False
        self._origin: Origin | None = None
        self._context = self.model.sampling.num_ctx
        # What a forked child inherits stays its parent's: never used there, and never closed.
        self._by_process: dict[int, _Held] = {}
        weakref.finalize(self, _close_own, self._by_process)

    @property
    def usual_samples(self) -> int:
        return next(query.samples for query in self.quiz.queries if query.support)

    @property
    def samplers(self) -> Samplers:
        with (held := self._held).state:
            if not held.samplers:
                # Files of its own, so that a web app's workers do not wait for each other.
                where = self.access, {self.model.name: self.origin.weights[0]}, self._journal
                samplers = (
                    Rehearsals(*where, "plan", answers=True)
                    if self._rehearse
                    else Samplers(*where, uuid.uuid4().hex[:12])
                )
                held.samplers = held.stack.enter_context(samplers)
            return held.samplers

    @property
    def origin(self) -> Origin:
        with self._held.state:
            if not self._origin:
                with Server(self.access) as server:
                    weights = identify(self.model.source, server, self.access.online)
                self._origin = self.quiz.origin(weights.digest)
            return self._origin

    @property
    def rehearsed(self) -> list[Cost]:
        samplers = self._held.samplers
        return [cost for *_, cost in samplers.costs] if isinstance(samplers, Rehearsals) else []

    def to_be_asked(self, case: Case, long: bool) -> Case:
        """The case with the origin that it will have. Raises if it cannot be put to this model."""
        notes, chat = case.notes, chat_to_put(case, long)
        if chat and self.model.in_ollama:
            in_ollamas_form(chat)
        if "num_ctx" not in self.model.sampling.model_fields_set:
            asked = chat or Chat.asking(case.question)
            needed = 1.5 * guessed_tokens([*asked.messages, {"content": str(asked.fields)}])
            # It only grows, and by doubling, since each change reloads the model.
            while self._context < needed + room_for(case.answer, self.model.sampling, asked):
                self._context *= 2
        if chat and case.context and not case.chat:
            notes += (_REQUEST_GUESSED,)
        elif chat and _OPENING.findall(case.context or "")[0] not in chat.transcript:
            notes += (_CONTEXT_UNSEEN,)
        known = case.origin
        if not known.weights:
            authors = () if case.answer is None else (*known.models, *known.served)
            known = Origin(answered_by=authors)
        return replace(case, origin=Origin.of_all([self.origin, known]), notes=notes)

    def complete(
        self, cases: Sequence[Case], samples: int, p_true: bool, long: bool, progress: Progress
    ) -> list[Case]:
        queries = (q.but(samples=samples) if q.support else q for q in self.quiz.queries)
        quiz = self.quiz.but(queries=tuple(q for q in queries if q.support or p_true))
        with self.working():
            return Pipeline(self, "check").complete(quiz, cases, long, progress)

    def ask_about(self, query: Query, items: pd.DataFrame) -> pd.DataFrame:
        return Pipeline(self, "check").ask(self.model, query, items)

    def as_judge(self) -> Judge:
        model = self.model.sampled_with(AS_A_JUDGE)
        return as_judge(model, lambda: self.open(model, "check", "judge"))

    @contextmanager
    def open(self, model: Model, task: str, step: str) -> Iterator[Sampler]:
        """A step stays open until `close`. It is named as a study's, whose journal serves too."""
        with self.working() as held:
            with held.state:
                if step not in held.steps:
                    opening = self.samplers.open(model, task, step)
                    held.steps[step] = held.stack.enter_context(opening)
                sampler = held.steps[step]
                sampler.sampling = sampler.sampling.but(num_ctx=self._context)
            sampler.catch_up()  # with what other checkers have paid for meanwhile
            yield sampler
            sampler.forget_usage()

    def close(self) -> None:
        """Wait for the work under way, then end the connection and any server of its own."""
        with (held := self._held).state:
            held.state.wait_for(lambda: not held.busy)
            self._closed = True
            held.stack.close()

    @property
    def _held(self) -> _Held:
        return self._by_process.setdefault(os.getpid(), _Held())

    @contextmanager
    def working(self) -> Iterator[_Held]:
        with (held := self._held).state:
            if self._closed:
                raise UserError("This Checker is closed. Make a new one.")
            held.busy += 1
        try:
            yield held
        finally:
            with held.state:
                held.busy -= 1
                held.state.notify_all()


def _close_own(by_process: Mapping[int, _Held]) -> None:
    if held := by_process.get(os.getpid()):
        held.stack.close()
