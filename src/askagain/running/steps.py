"""A run's jobs as its display sees them, each with a rough measure of its work.

The unit is one call for a verdict. Only the ratios matter, since the display times the jobs.
"""

from collections.abc import Mapping
from functools import partial

from askagain.config.study import Study
from askagain.config.tasks import Task
from askagain.running.cluster import n_rows
from askagain.running.display import Step
from askagain.running.job import job_name
from askagain.workspace import RESULTS

_READING_A_PROMPT = 2
_SHORT_ANSWER = 2
_LISTED_ITEM = 4
_USUAL_SUBJECTS = 200


def step_of(
    study: Study, rule: str, log: str, wildcards: Mapping[str, str], params: Mapping
) -> Step:
    if "model" not in params or "task" not in wildcards:
        return Step(job_name(log), log)
    task = study.tasks[wildcards["task"]]
    rows = partial(_subjects, task)
    each: float = _READING_A_PROMPT + _SHORT_ANSWER
    if rule == "generate" and task.generate:
        each = _READING_A_PROMPT + _LISTED_ITEM * task.generate.count
    elif "model" in wildcards:
        rows = partial(_items, task, wildcards["model"])
    if rule in ("ask", "ask_shard"):
        query = task.query(wildcards["query"])
        samples = 1 if query.by_prob else query.samples
        each = _READING_A_PROMPT + samples * (1 if query.form == "direct" else _SHORT_ANSWER)
        if study.settings.shards > 1:
            # After its shards, a query's own job asks nothing.
            each = each / study.settings.shards if rule == "ask_shard" else 0
    return Step(job_name(log), log, params["model"].name, lambda: rows() * each)


def _items(task: Task, model: str) -> int:
    """Until the items are made, go by their subjects."""
    made = n_rows(RESULTS.cell(model, task.name, "items.parquet"))
    return made or _subjects(task) * (task.generate.count if task.generate else 1)


def _subjects(task: Task) -> int:
    """Until they are read, go by the config."""
    guesses = [n_rows(RESULTS.task(task.name, "subjects.parquet"))]
    for inputs in task.inputs:
        guesses += [inputs.limit or 0, len(inputs.source) if not inputs.files else 0]
    return next(filter(None, guesses), _USUAL_SUBJECTS)
