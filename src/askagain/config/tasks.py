"""A task, split by who may see what: each part is the settings of one stage."""

from collections.abc import Sequence
from typing import Self

from askagain.config.config_file import ConfigFile
from askagain.config.documents import Document
from askagain.config.fields import File, Settings, suggestion
from askagain.config.labelling import SERVICES, Labelling, looks_like_a_service
from askagain.config.models import Model
from askagain.config.prompts import check_placeholders, placeholders
from askagain.config.queries import Query
from askagain.config.task_file import Columns, Generate, Intake, TaskFile, WrongAnswers
from askagain.config.task_layers import read_task
from askagain.config.task_queries import resolve_queries
from askagain.errors import UserError
from askagain.workspace import RESULTS

THE_USER = "the user"
_OPTIONS_OF = {
    "catalogues": "catalogues",
    "airport_table": "airports",
    "on_continent": "airports",
    "truth": "table",
}


class Inputs(Intake):
    """Where a task's subjects, or the items that a user supplies, are read from."""

    source: File | list[str]  # a file, or the texts themselves
    citations: bool = False  # of items alone: they are titles, so may come as citations
    # Of subjects alone:
    quiz: bool = False  # they come with a key
    questions: bool = False  # with or without one
    show_context: bool = False
    needs_context: bool = False  # a prompt has a place for it
    seed: int = 0

    @property
    def files(self) -> list[str]:
        return [self.source] if isinstance(self.source, str) else []

    @property
    def download(self) -> str | None:
        return RESULTS.downloaded(self.source) if isinstance(self.source, str) else None


class Task(Settings):
    name: str
    subjects: Inputs | None
    supplied: Inputs | None  # where items are not generated
    generate: Generate | None
    wrong_answers: WrongAnswers | None  # None where the subjects' file has them, or none is needed
    queries: tuple[Query, ...]
    labelling: Labelling
    limit: int | None = None
    whole_population: bool = False  # no other subjects could have been drawn
    log_columns: Columns = Columns.model_construct()  # a recording's headers
    recorded_by: Model | None = None  # the entry whose log has the items and their key

    def query(self, name: str) -> Query:
        return next(query for query in self.queries if query.name == name)

    def items_by(self, model: Model) -> str | None:
        """Who made the items that `model` is examined on, if it did not."""
        return THE_USER if self.supplied else model.items_from

    def from_log(self, owner: Model, replies_too: bool) -> Self:
        """The task on the answers that `owner` recorded, and perhaps on its samples alone."""
        task = self.but(recorded_by=owner, subjects=None, generate=None, wrong_answers=None)
        if not replies_too:
            return task.but(queries=tuple(query for query in self.queries if not query.probe))
        query = next(query for query in self.queries if query.support and not query.probe)
        return task.but(queries=(query.but(prompt=query.prompt[-1:], for_default=True),))

    @property
    def inputs(self) -> list[Inputs]:
        return [part for part in (self.subjects, self.supplied) if part]

    @property
    def is_judged(self) -> bool:
        return any(query.is_judged for query in self.queries)


def resolve_task(entry: str | Document, config: ConfigFile, origin: str) -> Task:
    task, where = read_task(entry, config.for_each_task, origin)
    _check_prompts(task, where)
    queries = resolve_queries(task, config, where)
    _check_labeller(task, queries, config, where)
    writes_wrong = any(query.uses("wrong") for query in queries) and not task.columns.wrong
    asks_for_items = any(not (entry.recording or entry.items_from) for entry in config.models)
    needs = {
        "subjects": (task.has_key or not task.items) and asks_for_items,
        "generate": not task.items,
        "wrong_answers": writes_wrong,
        "truth": task.labeller == "table",
        "catalogues": task.labeller == "catalogues",
    }
    for key in (key for key, needed in needs.items() if needed and not getattr(task, key)):
        raise UserError(f"{where}: `{key}` is missing or empty. Add it.")

    limit = min(filter(None, (config.limit, task.limit)), default=None)
    subjects = supplied = None
    if task.items:
        citations = needs["catalogues"]
        supplied = Inputs(source=task.items, columns=task.columns, limit=limit, citations=citations)
    shows_context, needs_context = _use_of_contexts(task, queries, asks_for_items, where)
    if task.subjects and needs["subjects"]:
        subjects = Inputs(
            **{key: getattr(task, key) for key in Intake.model_fields},
            source=task.subjects,
            quiz=task.has_key,
            questions=bool(task.generate and task.generate.gives_answers),
            show_context=shows_context,
            needs_context=needs_context,
            seed=config.analysis_seed,
        ).but(limit=None if supplied else limit)
    # `draw` and `limit` take a part, unless a list shows that it is no longer than they allow.
    source = task.items or task.subjects
    cut = any(not isinstance(source, list) or n < len(source) for n in (task.draw, limit) if n)
    return Task(
        name=task.name,
        subjects=subjects,
        supplied=supplied,
        generate=None if supplied else task.generate,
        wrong_answers=task.wrong_answers if writes_wrong else None,
        queries=queries,
        labelling=_labelling(task, where),
        limit=limit,
        whole_population=task.whole_population and not cut,
        # Where there is a file of subjects, the headers are that file's.
        log_columns=Columns() if subjects else task.columns,
    )


def _check_prompts(task: TaskFile, where: str) -> None:
    prompts = {
        "generate.prompt": (task.generate and task.generate.prompt, {"count"}),
        "generate.again": (task.generate and task.generate.again, {"count", "seen"}),
        "wrong_answers.prompt": (task.wrong_answers and task.wrong_answers.prompt, {"key"}),
    }
    for key, (prompt, allowed) in prompts.items():
        if prompt:
            check_placeholders(prompt, {"subject", *allowed}, {"subject"}, f"{where}: `{key}`")


def _check_labeller(
    task: TaskFile, queries: Sequence[Query], config: ConfigFile, where: str
) -> None:
    if task.labeller == "reference" and not config.grader:
        raise UserError(
            f"{where}: `labeller: reference` needs a model to read the references. Name one as "
            "`grader`."
        )
    if task.labeller == "answer_key" and task.generate and task.generate.read == "sentences":
        raise UserError(f"{where}: a sentence has no answer key. Write `labeller: reference`.")
    if any(query.probe for query in queries) and task.labeller != "answer_key":
        raise UserError(f"{where}: {{key}} and {{wrong}} need `labeller: answer_key`. Remove them.")


def _use_of_contexts(
    task: TaskFile, queries: Sequence[Query], asks: bool, where: str
) -> tuple[bool, bool]:
    """Whether the subjects' contexts are shown, and whether the prompts cannot do without."""
    shows = task.show_context and isinstance(task.subjects, str) and not task.items
    prompts = [step.prompt for step in (*queries, task.generate, task.wrong_answers) if step]
    prompts.append((task.generate and task.generate.again) or [])
    needs = any("context" in placeholders(prompt) for prompt in prompts)
    if (needs or task.columns.context) and asks and not shows:
        raise UserError(
            f"{where}: a context is shown only from a file of `subjects`, without `items` or "
            "`show_context: false`. Mend that, or take it out of the prompts and `columns`."
        )
    if task.wrong_context and not (shows and task.labeller == "answer_key"):
        raise UserError(
            f"{where}: `wrong_context` goes with a quiz that shows contexts. Remove it."
        )
    return shows, needs


def _labelling(task: TaskFile, where: str) -> Labelling:
    # These two take the place of a base's labeller, without its options having to be undone.
    if task.labeller == "none" or task.own_labeller:
        return Labelling(labeller=task.labeller, corrections=task.corrections)
    for key, owner in _OPTIONS_OF.items():
        if key in task.model_fields_set and task.labeller != owner:
            raise UserError(
                f"{where}: `{key}` goes with `labeller: {owner}`, not `{task.labeller}`. "
                f"Remove it, or write `{key}: null` if it comes from the base."
            )
    for name in (entry.file for entry in task.local_catalogues if looks_like_a_service(entry)):
        raise UserError(f"{where}: unknown catalogue `{name}`. {suggestion(name, SERVICES)}")
    return Labelling(**{key: getattr(task, key) for key in Labelling.model_fields})
