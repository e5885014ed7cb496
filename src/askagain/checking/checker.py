"""`Checker`: how far to trust an answer, by asking the model again."""

import asyncio
import os
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any, Self

import pandas as pd

from askagain.checking.asker import Asker, Entry
from askagain.checking.assess import named_judge
from askagain.checking.client_calls import read_call
from askagain.checking.filter import Filter, for_answers
from askagain.checking.scorer import Scorer
from askagain.comparing.judges import Judge, is_nli
from askagain.errors import UserError
from askagain.inputs.logs import LogRow, read_log
from askagain.inputs.text import quoted
from askagain.scoring.assessment import Assessment
from askagain.storage.files import PathLike

Question = str | Sequence[object]


class Checker:
    """Holds one connection to `model` in each process, from its first call until `close`.

    `model` is as an entry of `models`, and `server` and `budget` as those keys of a config.
    `journal` is a folder that keeps the replies, so that nothing is asked twice. `samples` is the
    number to draw; with 0, an answer is scored by its probability and by the model's verdict on
    it. With `long`, the model answers in its own words, and not in a few.
    """

    def __init__(
        self,
        model: Entry,
        *,
        server: Entry | None = None,
        filter: Filter | None = None,
        journal: PathLike | None = None,
        samples: int | None = None,
        long: bool = False,
        judge: Entry | Judge | None = None,
        budget: float | Mapping[str, Any] | None = None,
    ) -> None:
        import_module("httpcore")  # or httpx would, while the first check waits
        fitted, self._askers = for_answers(filter), Askers(server, journal, budget)
        self._asker = self._askers.of(model)
        samples = samples if fitted or samples is not None else self._asker.usual_samples
        self._scorer = Scorer(samples, self._askers.judge(judge), False, fitted, self._asker, long)

    def check(
        self, question: Question, answer: object = None, *, context: object = None, **request: Any
    ) -> Assessment:
        """Score `answer`, or else the answer that the model gives, to a text or to messages.

        `answer` is a text, a message or a chat completion, and `request` the other keywords of the
        client's call. `context` is what the answer should keep to: a text, passages or JSON data.
        """
        return self._check([read_call(question, answer, context, request)])[0]

    def check_many(self, questions: Any) -> list[Assessment]:
        """Several at once, in their order: questions, pairs with the answer, or a log."""
        return self._check(_rows(questions))

    async def acheck(
        self, question: Question, answer: object = None, *, context: object = None, **request: Any
    ) -> Assessment:
        return await asyncio.to_thread(self.check, question, answer, context=context, **request)

    async def acheck_many(self, questions: Any) -> list[Assessment]:
        return await asyncio.to_thread(self.check_many, questions)

    def as_judge(self) -> Judge:
        """This model as the `judge` of `assess` or `Filter.fit`, for as long as it is open."""
        return self._asker.as_judge()

    def close(self) -> None:
        """Wait for the checks under way, then end the connection and any server of its own."""
        self._askers.close()

    def _check(self, rows: list[LogRow]) -> list[Assessment]:
        for row in rows:
            if not (row.case.question or row.case.chat or row.case.samples):
                where = f"{row.place}: the" if len(rows) > 1 else "The"
                raise UserError(f"{where} question is empty, so there is nothing to ask the model.")
        with self._asker.working():
            return [checked.found for checked in self._scorer.check(rows)] if rows else []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)


class Askers:
    """The model and the judge of one check, which may be the same. It takes `Asker`'s options."""

    def __init__(self, *options: Any) -> None:
        self._options, self.opened = options, dict[str, Asker]()

    def of(self, model: Entry) -> Asker:
        if (name := repr(model)) not in self.opened:
            self.opened[name] = Asker(model, *self._options)
        return self.opened[name]

    def judge(self, judge: Entry | Judge | None) -> Judge | None:
        if isinstance(judge, str | Mapping) and not is_nli(judge):
            return self.of(judge).as_judge()
        return named_judge(judge)

    def close(self) -> None:
        for asker in self.opened.values():
            asker.close()


def _rows(questions: Any) -> list[LogRow]:
    if isinstance(questions, str) and not os.path.isfile(questions):  # noqa: PTH113
        raise UserError(f"{quoted(questions)} is no file. Give a list, or use `check` for one.")
    if isinstance(questions, Iterable) and not isinstance(questions, str | pd.DataFrame | Mapping):
        questions = list(map(_as_row, questions))
    if isinstance(questions, list | pd.DataFrame) and not len(questions):
        return []
    return list(read_log(questions, labels=False))


def _as_row(given: Any) -> Any:
    if isinstance(given, tuple | list) and len(given) == 2 and not isinstance(given[0], Mapping):
        return {"question": given[0], "answer": given[1]}
    return {"question": given} if isinstance(given, str | list) else given
