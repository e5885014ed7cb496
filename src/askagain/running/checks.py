"""The commands `check`, `fit` and `filter`."""

import logging
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TypeVar

from askagain.checking.asker import Entry
from askagain.checking.check_log import Outcome, check_format, check_log
from askagain.checking.checker import Askers
from askagain.checking.filter import Filter, for_answers
from askagain.checking.reference_output import reference_summary, write_references
from askagain.checking.references import (
    CheckedList,
    check_references,
    is_reference_list,
    named_catalogue,
)
from askagain.checking.scorer import Scorer
from askagain.checking.summaries import check_summary
from askagain.comparing.judges import is_nli
from askagain.config.documents import read_yaml
from askagain.errors import UserError
from askagain.identity import fingerprint
from askagain.inputs.bibliography import is_bibliography
from askagain.inputs.logs import LogRow, read_log
from askagain.running.lock import hold_run_lock
from askagain.running.quickstart import model_entry
from askagain.serving.budget import Budget, money
from askagain.serving.openai_backend import OpenAIBackend
from askagain.storage.files import keeping_the_earlier
from askagain.storage.spool import Spool
from askagain.storage.tables import write_csv

T = TypeVar("T")


def check(arguments: Namespace) -> None:
    check_format(arguments.output)
    inputs = arguments.file, arguments.filter, *map(Path, arguments.catalogue)
    with _output(arguments.output, *inputs) as output:
        is_log = not (arguments.catalogue or is_reference_list(arguments.file))
        print((_check_log if is_log else _check_references)(arguments, output))


def fit(arguments: Namespace) -> None:
    logging.getLogger("askagain.checking.fitting").setLevel(logging.ERROR)  # the summary has them
    options = {
        name: getattr(arguments, name) for name in ("fdr", "confidence", "samples", "support_only")
    }
    with _output(arguments.output, arguments.file) as output:
        if arguments.output.exists() and b"askagain_filter" not in arguments.output.read_bytes():
            raise UserError(f"{arguments.output}: is no filter. Name another with --output.")

        def work(askers: Askers) -> Filter:
            judge = askers.judge(_entry(arguments.judge))
            return Filter.fit(
                arguments.file, judge=judge, columns=dict(arguments.column), **options
            )

        fitted = _paid_for(work, arguments)
        fitted.save(output)
        print(fitted)


def filter_new(arguments: Namespace) -> None:
    with _output(arguments.output, arguments.inputs, arguments.filter) as output:
        where = {"server": arguments.server, "journal": arguments.journal}
        saved = Filter.load(arguments.filter)
        write_csv(saved.run(arguments.inputs, kept_only=not arguments.all, **where), output)


def _check_references(arguments: Namespace, output: Path) -> str:
    for option in ("filter", "judge", "column"):
        if getattr(arguments, option):
            raise UserError(f"--{option} is for logs, and this is a reference list. Leave it out.")
    by_default = not arguments.model and is_bibliography(arguments.file)
    names = arguments.catalogue or ["openalex"] * by_default
    catalogues = [named_catalogue(name, arguments.complete) for name in names]

    def work(askers: Askers) -> CheckedList:
        ask = askers.of(model).ask_about if (model := _entry(arguments.model)) else None
        return check_references(arguments.file, catalogues, ask, arguments.model, arguments.samples)

    write_references(checked := _paid_for(work, arguments), output)
    return reference_summary(checked, arguments.show)


def _check_log(arguments: Namespace, output: Path) -> str:
    fitted = for_answers(Filter.load(arguments.filter) if arguments.filter else None)

    def work(askers: Askers) -> Outcome:
        asker = askers.of(model) if (model := _entry(arguments.model)) else None
        judge = askers.judge(_entry(arguments.judge))
        scorer = Scorer(
            arguments.samples, judge, arguments.support_only, fitted, asker, arguments.long
        )
        return check_log(rows, str(arguments.file), output, scorer)

    with Spool[LogRow]() as rows:
        for row in read_log(arguments.file, columns=dict(arguments.column), labels=False):
            rows.append(row)
        outcome = _paid_for(work, arguments)
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return check_summary(outcome, fitted, arguments.show, colour)


def _paid_for(work: Callable[[Askers], T], arguments: Namespace) -> T:
    """`work`, after a rehearsal that says what it will cost, if it costs money."""
    server = _settings(arguments.server) or arguments.server
    askers, rehearsal = (
        Askers(server, arguments.journal, arguments.budget, r) for r in (False, True)
    )
    named = (_entry(getattr(arguments, role, None)) for role in ("model", "judge"))
    models = [askers.of(entry) for entry in named if entry and not is_nli(entry)]
    with ExitStack() as held:
        for name in sorted({fingerprint(asker.model.source.model_dump()) for asker in models}):
            lock = hold_run_lock(Path(arguments.journal, f".{name[:16]}.lock"), wait=True)
            held.callback(os.close, lock)
        for judge in models[1:]:  # whose turn would come after the model's calls are paid for
            if judge.origin and judge.model.openai:
                OpenAIBackend(judge.model.openai, timeout=10).close()
        if any(asker.model.costs_money for asker in models):
            with closing(rehearsal):
                work(rehearsal)
            print(_cost(rehearsal, arguments.journal), flush=True)
        with closing(askers):
            return work(askers)


def _cost(rehearsed: Askers, journal: str) -> str:
    askers = list(rehearsed.opened.values())
    costs = [cost for asker in askers for cost in asker.rehearsed]
    calls, price = sum(cost.calls for cost in costs), sum(cost.money for cost in costs)
    said = f"Still to ask: about {calls:,} calls, for about {money(price)}"
    said += " if each reply fills its token limit." if any(c.guessed for c in costs) else "."
    if askers[0].access.has_budget:
        return f"{said} Spent so far: {Budget(askers[0].access, journal).statement()}."
    return f"{said} To set a cap, add --budget."


def _entry(word: str | None) -> Entry | None:
    return word if not word or is_nli(word) else _settings(word) or model_entry(word)


def _settings(word: str | None) -> Entry | None:
    return read_yaml(Path(word)) if word and word.endswith((".yaml", ".yml")) else None


@contextmanager
def _output(path: Path, *inputs: Path | None) -> Iterator[Path]:
    if path.is_dir():
        raise UserError(f"{path}: is a folder. Name a file with --output.")
    if any(one and one.exists() and path.exists() and path.samefile(one) for one in inputs):
        raise UserError(f"{path}: is an input, and would be lost. Name another with --output.")
    with keeping_the_earlier(path) as draft:
        yield draft
    print(f"Wrote {path}")
