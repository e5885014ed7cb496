"""Moving out of the way what would pass for a current result, or would be overwritten."""

import logging
import shutil
import time
from collections.abc import Collection, Iterable
from pathlib import Path

from askagain.config.models import Model
from askagain.config.study import Study
from askagain.config.tasks import Task
from askagain.running import paths
from askagain.storage.files import cannot_write
from askagain.workspace import RESULTS

_FILTER = ["verdicts.csv", "filter.json", "filter_trials.parquet"]
_TABLES = ("generation", "replies/*", "scores/*", "judgements/*", "judged_answers")

log = logging.getLogger(__name__)


def set_aside(study: Study, edited: Iterable[str], in_use: Collection[str]) -> None:
    """Move what this config no longer makes, and copy the `edited` files that it will make anew."""
    folder = Path(RESULTS.set_aside, time.strftime("%Y-%m-%d_%H-%M-%S"))
    unmade = [file for cell in study.cells for file in _unmade(study, *cell) if file not in in_use]
    for files, keep, why in (
        (unmade, shutil.move, "no longer made by this config"),
        (list(edited), shutil.copy2, "about to be made anew, and may hold your edits"),
    ):
        for file in files:
            destination = folder / Path(file).relative_to(RESULTS.root)
            try:
                destination.parent.mkdir(parents=True, exist_ok=True)
                keep(file, destination)
            except OSError as error:
                raise cannot_write(error.filename or destination, error) from error
        if files:
            more = f" and {len(files) - 1} more" if len(files) > 1 else ""
            log.warning("Set aside in %s: %s%s (%s).", folder, files[0], more, why)


def warn_of_replaced(edited: Iterable[str]) -> None:
    """Making these anew could cost calls, if they came from elsewhere without their journal."""
    if tables := sorted(file for file in edited if file.endswith(".parquet")):
        more = f" and {len(tables) - 1} more" if len(tables) > 1 else ""
        log.warning(
            "Warning: %s%s: not as this config made it, so results from it may not match "
            "provenance.json. Delete it to have it made anew.",
            *(tables[0], more),
        )


def _unmade(study: Study, model: Model, task: Task) -> list[str]:
    """Those of a cell's tables that another config has made, and this one does not."""
    patterns = [f"{name}.parquet" for name in _TABLES] + ([] if study.settings.fdr else _FILTER)
    cell = Path(paths.in_cell(model, task))
    found = {file.as_posix() for pattern in patterns for file in cell.glob(pattern)}
    made = [paths.in_cell(model, task, f"scores/{q.second_score}.parquet") for q in task.queries]
    made += paths.generation(model, task) + paths.replies(model, task) + paths.scores([model], task)
    made += paths.judgements(model, task, *task.queries) + paths.judged_answers(study, model, task)
    return sorted(found.difference(made))
