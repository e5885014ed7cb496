"""A run's jobs as its display sees them, each with a rough measure of its work.

The unit is one call for a verdict. Only the ratios matter, since the display times the jobs.
"""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from askagain.config.study import Study
from askagain.config.tasks import Task
from askagain.running.display import Step
from askagain.running.job import job_name
from askagain.running.resources import expected_calls
from askagain.workspace import RESULTS

_READING_A_PROMPT = 2
_SHORT_ANSWER = 2
_LISTED_ITEM = 4
_USUAL_SUBJECTS = 200


def step_of(study: Study, log: str, wildcards: Mapping[str, str], params: Mapping) -> Step:
    if "model" not in params or "task" not in wildcards:
        return Step(job_name(log), log)
    task = study.tasks[wildcards["task"]]
    subjects = RESULTS.task(task.name, "subjects.parquet")
    each: float
    if "model" not in wildcards:
        tables, each = [subjects], _READING_A_PROMPT + _SHORT_ANSWER
    elif "query" not in wildcards and task.generate:
        tables, each = [subjects], _READING_A_PROMPT + _LISTED_ITEM * task.generate.count
    else:
        query = task.query(wildcards["query"])
        tables = [RESULTS.cell(wildcards["model"], task.name, "items.parquet"), subjects]
        samples = 1 if query.by_prob else query.samples
        each = _READING_A_PROMPT + samples * (1 if query.form == "direct" else _SHORT_ANSWER)
        if study.settings.shards > 1 and "query" in params:
            # After its shards, a query's own job asks nothing.
            each = each / study.settings.shards if "shard" in wildcards else 0
    return Step(job_name(log), log, params["model"].name, partial(_work, task, tables, each))


def _work(task: Task, tables: list[str], each: float) -> float:
    """Until the items are made, go by their subjects, and until those are read, by the config."""
    if len(tables) > 1 and (items := _rows(tables[0])):
        return items * each
    inputs = task.inputs[-1]
    listed = len(inputs.source) if isinstance(inputs.source, list) else None
    rows = _rows(tables[-1]) or inputs.limit or listed or _USUAL_SUBJECTS
    return rows * each * (task.generate.count if task.generate and len(tables) > 1 else 1)


_ROWS: dict[tuple[str, int], int] = {}


def _rows(table: str) -> int:
    try:
        version = table, Path(table).stat().st_mtime_ns
    except OSError:
        return 0
    if version not in _ROWS:
        _ROWS[version] = expected_calls(table, 1)
    return _ROWS[version]
