"""`Checker`: how far to trust an answer, by asking the model again."""

import asyncio
import os
import threading
import uuid
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Self, cast

import pandas as pd

from askagain.asking.chat_judge import ChatJudge
from askagain.asking.model_sampler import ModelSampler
from askagain.asking.queries import ask_query
from askagain.asking.samplers import Samplers
from askagain.checking.assessment import Assessment
from askagain.checking.completion import SAMPLES_QUERY, Completer
from askagain.checking.entries import Choices, EntryScorer
from askagain.checking.filter import Filter
from askagain.checking.formula import SIGNALS
from askagain.comparing.judges import Judge, is_nli
from askagain.config.access import Access, may_go_online
from askagain.config.config_file import read_config
from askagain.config.models import resolve_model
from askagain.config.queries import Query
from askagain.config.tasks import resolve_task
from askagain.errors import UserError
from askagain.inputs.logs import LogEntry, read_log
from askagain.inputs.text import quoted
from askagain.progress import Progress
from askagain.serving.provide import identify
from askagain.serving.server import Server
from askagain.serving.sources import ollama_tags
from askagain.storage.files import PathLike

# The task needs subjects to be whole, but they are never read.
_TASK = {"name": "quiz", "subjects": ["unused"]}


class Checker:
    """Holds one connection to `model`, from its first call until `close`. Threads may share it.

    `model` is as an entry of `models`, and `server` as that key of a config, or just its URL.
    `journal` is a folder that keeps the replies, so that nothing is asked twice. `samples` is the
    number to draw. With `long`, the model answers in its own words, and not in a few.
    """

    def __init__(
        self,
        model: str | Mapping[str, Any],
        *,
        server: str | Mapping[str, Any] | None = None,
        filter: Filter | None = None,
        journal: PathLike | None = None,
        samples: int | None = None,
        long: bool = False,
        judge: str | Mapping[str, Any] | Judge | None = None,
    ) -> None:
        if not isinstance(filter, Filter | None):
            raise UserError("`filter` must be a Filter. Open a saved one with Filter.load(path).")
        settings = {"url": server} if isinstance(server, str) else server or {}
        config = read_config({"models": [model], "tasks": [_TASK], "server": settings}, "Checker")
        self._model = resolve_model(config.models[0], config.sampling, "Checker")
        self._task = resolve_task(_TASK, config, "Checker")
        tags = ollama_tags([self._model])
        self._access = Access(online=may_go_online(), tags=tags).but(**dict(config.server))
        self._journal = journal
        self._held = ExitStack()
        if judge == model:
            judge = self.as_judge()
        elif isinstance(judge, Mapping) or (isinstance(judge, str) and not is_nli(judge)):
            other = Checker(judge, server=server, journal=journal)
            judge = self._held.enter_context(other).as_judge()
        choices = Choices(samples, cast("str | Judge | None", judge))
        fitted = filter.on_scores if filter else None
        self._scorer = EntryScorer.chosen(choices, fitted, self.usual_samples, SIGNALS)
        self._long = long

        self._samplers: Samplers | None = None
        self._open_steps: dict[str, ModelSampler] = {}
        self._state = threading.Condition()
        self._busy, self._closed = 0, False
        weakref.finalize(self, self._held.close)

    def check(self, question: str, answer: str | None = None) -> Assessment:
        """Score `answer`, or else the answer that the model gives."""
        [entry] = _entries([(question, answer)])
        with self._working():
            return self._scorer(self._completer(self._scorer).one(entry))

    def check_many(self, questions: Any) -> list[Assessment]:
        """Several at once, in their order: questions, pairs with the answer, or a log."""
        entries = _entries(questions)
        completed = self.complete(entries, self._scorer, Progress(len(entries), "answers"))
        return list(map(self._scorer, completed))

    async def acheck(self, question: str, answer: str | None = None) -> Assessment:
        return await asyncio.to_thread(self.check, question, answer)

    async def acheck_many(self, questions: Any) -> list[Assessment]:
        return await asyncio.to_thread(self.check_many, questions)

    def as_judge(self) -> Judge:
        """This model as the `judge` of `assess` or `Filter.fit`, for as long as it is open."""
        return ChatJudge(self._model.name, self._lent)

    def ask_about(self, query: Query, items: pd.DataFrame) -> pd.DataFrame:
        """The replies to one of a task's queries."""
        with self._lent(query) as sampler:
            return ask_query(sampler, items, query)

    def close(self) -> None:
        """Wait for the checks under way, then end the connection and any server of its own."""
        with self._state:
            self._closed = True
            self._state.wait_for(lambda: not self._busy)
            self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    @property
    def usual_samples(self) -> int:
        return self._task.query(SAMPLES_QUERY).samples

    def complete(
        self, entries: Sequence[LogEntry], scorer: EntryScorer, progress: Progress
    ) -> list[LogEntry]:
        """The entries, with what `scorer` needs and they lack."""
        with self._working():
            if not any(map(scorer.needs_a_model, entries)):
                progress.advance(len(entries), cached=True)
                return list(entries)
            return self._completer(scorer).many(entries, progress)

    def _completer(self, scorer: EntryScorer) -> Completer:
        return Completer(self._sampler_for, self._task, scorer, self._long)

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._state:
            if self._closed:
                raise UserError("This Checker is closed. Make a new one.")
            self._busy += 1
        try:
            yield
        finally:
            with self._state:
                self._busy -= 1
                self._state.notify_all()
                for sampler in self._open_steps.values():
                    sampler.forget_usage()

    @contextmanager
    def _lent(self, query: Query) -> Iterator[ModelSampler]:
        with self._working():
            yield self._sampler_for(query)

    def _sampler_for(self, query: Query | None) -> ModelSampler:
        """The steps are named as a study's are, so that its journal serves here too."""
        step, model = query.name if query else "generate", self._model
        with self._state:
            if step not in self._open_steps:
                if query:
                    model = model.sampled_with(query.sampling)
                opening = self._connected().open(model, "check", step)
                self._open_steps[step] = self._held.enter_context(opening)
            return self._open_steps[step]

    def _connected(self) -> Samplers:
        if not self._samplers:
            with Server(self._access) as server:
                weights = identify(self._model.source, server, self._access.online)
            # Files of its own, so that a web app's workers do not wait for each other.
            digests, writer = {self._model.name: weights.digest}, uuid.uuid4().hex[:12]
            samplers = Samplers(self._access, digests, self._journal, writer)
            self._samplers = self._held.enter_context(samplers)
        return self._samplers


def _entries(questions: Any) -> list[LogEntry]:
    if isinstance(questions, str) and not os.path.isfile(questions):  # noqa: PTH113
        raise UserError(f"{quoted(questions)} is no file. Give a list, or use `check` for one.")
    if isinstance(questions, Iterable) and not isinstance(questions, str | pd.DataFrame | Mapping):
        questions = list(map(_as_row, questions))
    if isinstance(questions, list | pd.DataFrame) and not len(questions):
        return []
    entries = list(read_log(questions, labels=False))
    for entry in entries:
        if not entry.question and not entry.samples:
            where = f"{entry.place}: the" if len(entries) > 1 else "The"
            raise UserError(f"{where} question is empty, so there is nothing to ask the model.")
    return entries


def _as_row(given: Any) -> Any:
    if isinstance(given, tuple | list) and len(given) == 2:
        return {"question": given[0], "answer": given[1]}
    return {"question": given} if isinstance(given, str) else given
