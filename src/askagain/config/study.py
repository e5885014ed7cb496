"""A whole config, checked and resolved."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from askagain.config.access import Access
from askagain.config.config_file import ConfigFile, presets, read_config
from askagain.config.fields import Settings
from askagain.config.models import Model, check_models, check_prices, resolve_model
from askagain.config.protocol import Protocol
from askagain.config.tasks import Task, resolve_task
from askagain.errors import UserError
from askagain.workspace import RESULTS


class Study(Settings):
    settings: ConfigFile
    models: dict[str, Model]  # by folder: the grid's, and any that only judges or writes
    grid: tuple[Model, ...]
    tasks: dict[str, Task]
    judge: Model | None  # None: each model judges its own replies, if any is judged
    grader: Model | None = None  # None: no model grades, or with `grader: self` each its own
    wrong_answers_by: Model

    @property
    def access(self) -> Access:
        return self.settings.access

    @property
    def models_in_use(self) -> list[Model]:
        tasks = self.tasks.values()
        helpers = [
            self.judge if any(task.is_judged for task in tasks) else None,
            self.grader if any(task.labelling.has_key for task in tasks) else None,
            self.wrong_answers_by if any(task.wrong_answers for task in tasks) else None,
        ]
        used = (*self.grid, *helpers)
        return [model for model in self.models.values() if model in used and not model.recording]

    @property
    def cells(self) -> list[tuple[Model, Task]]:
        return [(model, self.task(model, name)) for model in self.grid for name in self.tasks]

    def with_preset(self, name: str) -> Self:
        """Its tasks as they would be if a preset filled in the keys that are not set."""
        [preset], given = presets(name, "preset"), self.settings.model_fields_set
        settings = self.settings.but(**{key: preset[key] for key in preset.keys() - given})
        tasks = [resolve_task(entry, settings, "preset") for entry in settings.tasks]
        return self.but(tasks={task.name: task for task in tasks})

    def task(self, model: Model, name: str) -> Task:
        """The task as `model` takes it."""
        task, owner = self.tasks[name], self.owner(model)
        return task.from_log(owner, replies_too=model == owner) if owner.recording else task

    def owner(self, model: Model) -> Model:
        """The entry whose items `model` is examined on."""
        return next(m for m in self.grid if m.name == (model.items_from or model.name))

    def peers(self, model: Model) -> list[Model]:
        """The others on the same items. An owner has none, so that a borrower never reruns it."""
        if not model.items_from:
            return []
        others = [m for m in self.grid if m != model and not m.recording]
        return [m for m in others if self.owner(m) == self.owner(model)]

    def judge_of(self, model: Model) -> Model:
        return self.judge or model

    def grader_of(self, model: Model, task: Task) -> Model | None:
        """The model that settles the doubtful grades of this cell's answers, if any does."""
        if not self.settings.grader or not task.labelling.has_key:
            return None
        grader = self.grader or self.owner(model)
        return None if grader.recording else grader

    def grades_itself(self, model: Model, task: Task) -> bool:
        grader = self.grader_of(model, task)
        return bool(grader and task.generate and grader.source == self.owner(model).source)

    def protocol(self, model: Model, task: Task) -> Protocol:
        return Protocol(
            model=model,
            judge=self.judge_of(model) if task.is_judged else None,
            generate=None if model.items_from else task.generate,
            queries=task.queries,
        )

    def priority(self, model: Model) -> int:
        """One model's jobs all come before the next one's, so that no server swaps between them."""
        last, first = (self.judge, self.grader), self.wrong_answers_by
        order = list(self.models.values())
        order.sort(key=lambda m: (m in last, m != first, bool(m.items_from)))
        return len(order) - order.index(model)


def load_study(config: Mapping[str, Any], origin: str = "config") -> Study:
    """Resolve `config`. `origin` names the files that it came from, for messages."""
    settings = read_config(config, origin)
    grid = [resolve_model(entry, settings.sampling, origin) for entry in settings.models]
    models = list(grid)

    def helper(entry: Model) -> Model:
        """The model of that name, or with those settings, else a new one outside the grid."""
        if entry.recording or entry.name in (model.name for model in grid if model.recording):
            raise UserError(f"{origin}: `{entry.name}` is a recording, which cannot be asked.")
        model = resolve_model(entry, settings.sampling, origin)
        only_named = entry.model_fields_set == {"name"}
        for known in models:
            if known == model or (only_named and known.name == entry.name):
                return known
        models.append(model)
        return model

    judge, grader = (
        helper(entry) if entry and not _means_each_model(entry) else None
        for entry in (settings.judge, settings.grader)
    )
    writer = helper(settings.wrong_answers_by) if settings.wrong_answers_by else _usual_writer(grid)
    check_models(models, grid, origin)
    if settings.budget and settings.budget.money:
        check_prices(models, origin)

    tasks: dict[str, Task] = {}
    for entry in settings.tasks:
        task = resolve_task(entry, settings, origin)
        if task.name.lower() in map(str.lower, tasks):
            raise UserError(f"{origin}: two tasks are named `{task.name}`. Rename one.")
        tasks[task.name] = task
    if recording := next((model for model in grid if model.recording), None):
        _check_fit_for_a_recording(list(tasks.values()), f"{origin}: model `{recording.name}`")
    return Study(
        settings=settings,
        models={model.folder: model for model in models},
        grid=tuple(grid),
        tasks=tasks,
        judge=judge,
        grader=grader,
        wrong_answers_by=writer,
    )


def _means_each_model(entry: Model) -> bool:
    return entry.name == "self" and entry.model_fields_set == {"name"}


def _check_fit_for_a_recording(tasks: list[Task], where: str) -> None:
    task = tasks[0]
    resamples = any(query.support and not query.probe for query in task.queries)
    if len(tasks) > 1 or task.supplied or not resamples or task.labelling.labeller != "answer_key":
        raise UserError(
            f"{where} is a recording of answers to questions, and goes with one task that asks "
            "such questions. Write `tasks: [quiz]`, and run other tasks in a study of their own."
        )


def _usual_writer(grid: list[Model]) -> Model:
    """The model that wrote last, or else the first: a new one would redo every probe."""
    journals = Path(RESULTS.journals).glob("*/*/wrong_answers.*.jsonl")
    writers = [file.stem.partition(".")[2] for file in sorted(journals, key=os.path.getmtime)]
    live = {model.folder: model for model in grid if not model.recording}
    return next((live[name] for name in [*writers[::-1], *live] if name in live), grid[0])
