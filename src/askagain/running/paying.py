"""A command's work with the models that it names: their locks, and first what they will cost."""

import os
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TypeVar

from askagain.checking.asker import Asker, Entry
from askagain.checking.checker import Askers
from askagain.comparing.judges import Judge, is_nli
from askagain.config.documents import read_yaml
from askagain.identity import fingerprint
from askagain.notes import counted
from askagain.running.lock import hold_run_lock
from askagain.running.quickstart import model_entry
from askagain.serving.budget import Budget, money
from askagain.serving.openai_backend import OpenAIBackend

T = TypeVar("T")


def paid_for(work: Callable[[Asker | None, Judge | None], T], arguments: Namespace) -> T:
    """`work`, after a rehearsal that says what it will cost, if it costs money."""
    server = _settings(arguments.server) or arguments.server
    askers, rehearsal = (
        Askers(server, arguments.journal, arguments.budget, r) for r in (False, True)
    )
    model, judged_by = named = [_entry(getattr(arguments, r, None)) for r in ("model", "judge")]

    def done_by(these: Askers) -> T:
        with closing(these):
            return work(these.of(model) if model else None, these.judge(judged_by))

    models = [askers.of(entry) for entry in named if entry and not is_nli(entry)]
    with ExitStack() as held:
        for name in sorted({fingerprint(asker.model.source.model_dump()) for asker in models}):
            lock = hold_run_lock(Path(arguments.journal, f".{name[:16]}.lock"), wait=True)
            held.callback(os.close, lock)
        for judge in models[1:]:  # whose turn would come after the model's calls are paid for
            if judge.origin and judge.model.openai:
                OpenAIBackend(judge.model.openai, timeout=10).close()
        if any(asker.model.costs_money for asker in models):
            done_by(rehearsal)
            print(_cost(rehearsal, arguments.journal), flush=True)
        return done_by(askers)


def _cost(rehearsed: Askers, journal: str) -> str:
    askers = list(rehearsed.opened.values())
    costs = [cost for asker in askers for cost in asker.rehearsed]
    calls, price = sum(cost.calls for cost in costs), sum(cost.money for cost in costs)
    said = f"Still to ask: about {counted(calls, 'call')}, for about {money(price)}"
    said += " if each reply fills its token limit." if any(c.guessed for c in costs) else "."
    if askers[0].access.has_budget:
        return f"{said} Spent so far: {Budget(askers[0].access, journal).statement()}."
    return f"{said} To set a cap, add --budget."


def _entry(word: str | None) -> Entry | None:
    return word if not word or is_nli(word) else _settings(word) or model_entry(word)


def _settings(word: str | None) -> Entry | None:
    return read_yaml(Path(word)) if word and word.endswith((".yaml", ".yml")) else None
