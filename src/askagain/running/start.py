"""What the Snakefile does before its first job and after its last."""

import logging
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from askagain.asking.generate import read_reply
from askagain.config.study import Study
from askagain.errors import PlainFormatter, UserError
from askagain.migrations import journal_readings
from askagain.running.leftovers import set_aside
from askagain.running.lock import hold_run_lock
from askagain.running.preflight import file_problems, service_problems
from askagain.running.stamps import Recipe
from askagain.running.work import Work, pending_work
from askagain.workspace import RESULTS


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with a UserError's message, where Snakemake would add a traceback."""
    try:
        yield
    except UserError as error:
        sys.exit(str(error))


def check_files(study: Study, dry_run: bool) -> None:
    """Stop if a file is unusable, and then tell of whatever else is missing too."""
    _check_writable([".snakemake/log"])
    problems = file_problems(study)
    if problems and not dry_run:
        inputs = [inputs for task in study.tasks.values() for inputs in task.inputs]
        missing = {i.download for i in inputs if i.download and not Path(i.files[0]).exists()}
        problems += service_problems(study, study.models_in_use, sorted(missing))
    _refuse(problems)


def start_run(study: Study, recipes: Sequence[Recipe], in_use: Collection[str]) -> Work:
    """Take the lock, check what the jobs with these `recipes` need, and clear their way."""
    show_log()
    hold_run_lock(Path(RESULTS.lock))
    _check_writable([RESULTS.log("any"), *(file for recipe in recipes for file in recipe.outputs)])
    edited = [file for recipe in recipes if recipe.outputs for file in recipe.edited_outputs()]
    journal_readings(study, read_reply)
    set_aside(study, edited, in_use)
    return pending_work(study, recipes)


def check_services(study: Study, work: Work) -> None:
    _refuse(service_problems(study, work.to_fetch, work.downloads))
    # The journal may hold all that these are asked, as after a change to a reader. A server of
    # our own needs no check, since it has served them before.
    known = [model for model in work.asked if study.settings.server.url or model.openai]
    for problem in service_problems(study, known, []) if known else []:
        print(f"Warning: {problem} Only replies in the journal can be used.", file=sys.stderr)


def show_log() -> None:
    log = logging.getLogger("askagain")
    log.setLevel(logging.INFO)
    log.propagate = False
    log.handlers = [logging.StreamHandler()]
    log.handlers[0].setFormatter(PlainFormatter())


def _check_writable(outputs: Iterable[str]) -> None:
    for folder in sorted({Path(file).parent for file in outputs}):
        nearest = next(place for place in (folder, *folder.parents) if place.exists())
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise UserError(
                f"{nearest.resolve()}: cannot write there. Mend the permissions, or copy the study."
            )


def _refuse(problems: list[str]) -> None:
    distinct = list(dict.fromkeys(problems))
    if len(distinct) > 1:
        lines = "".join(f"\n- {problem}" for problem in distinct)
        raise UserError(f"{len(distinct)} things to mend before this can run:{lines}")
    if distinct:
        raise UserError(distinct[0])
