"""A task as it is written: a base file, with an entry of `tasks` laid over it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from askagain.bundle import ROOT
from askagain.config.documents import Document, merged, read_yaml
from askagain.config.fields import Count, Flag, Json, Settings, Text, must_be, only_if, suggestion
from askagain.config.labelling import Labelling
from askagain.config.prompts import Prompt
from askagain.config.queries import DirectEntry, IndirectEntry
from askagain.config.sampling import Sampling, SamplingChanges
from askagain.errors import UserError
from askagain.workspace import RESULTS

_BUILT_IN = ROOT / "workflow" / "tasks"
_DATA = ROOT / "data"

KeyIs = Literal["letter", "text", "index_from_0", "index_from_1"]
OwnDetector = Literal["queries", "default"]


class Samples(Settings):
    direct: Count = 5
    indirect: Annotated[
        int,
        Field(strict=True, ge=0),
        only_if(lambda count: count != 1),
        must_be("2 or more, since replies are compared in pairs, or 0 for no indirect query"),
    ] = 3


class Columns(Settings):
    subject: Text | None = None
    context: Text | None = None
    answer: Text | None = None
    wrong: Text | None = None
    choices: Text | None = None
    text: Text | None = None
    label: Text | None = None

    def named(self, *roles: str) -> dict[str, str]:
        return {role: getattr(self, role) for role in roles if getattr(self, role)}


class Generate(Settings):
    prompt: Prompt
    read: Literal["titles", "codes", "list", "answer", "sentences"]
    again: Prompt | None = None
    shape: Json | None = Field(None, alias="schema")
    count: Count = 1
    per_round: Count | None = None
    patience: Count = 3
    distinct: Literal["subject", "task"] = "subject"
    max_tokens: Count = 400
    sampling: SamplingChanges = Sampling.model_construct()


class WrongAnswers(Settings):
    prompt: Prompt


class Bundled(Settings):
    download: Text | None = None
    starter: Text | None = None


def _input(given: Any) -> Any:
    """The file's path, or the texts."""
    if isinstance(given, Mapping) and len(given) == 1 and all(given.values()):
        ours = Bundled.model_validate(given)
        return RESULTS.download(ours.download) if ours.download else str(_DATA / str(ours.starter))
    texts = given if isinstance(given, list) else [given]
    if not texts or not all(isinstance(text, str) and text for text in texts):
        raise ValueError("neither a file nor texts")
    return given


Input = Annotated[
    str | list[str],
    BeforeValidator(_input, json_schema_input_type=str | list[str] | Bundled),
    must_be("a file, or a list of one text or more (put a number or yes/no in quotes)"),
]


def _matching(pattern: str) -> object:
    return only_if(re.compile(pattern).fullmatch)


TaskName = Annotated[
    Text, _matching(r"[A-Za-z0-9][A-Za-z0-9_-]*"), must_be("letters, digits, `_` and `-`")
]
DirectName = Annotated[
    Text,
    _matching(r"dq(?!_all$)[A-Za-z0-9_]+(?<!_prob)"),
    must_be("named like dq1: `dq`, then letters, digits or `_`; not dq_all, nor ending in _prob"),
]
IndirectName = Annotated[
    Text,
    _matching(r"iq[A-Za-z0-9_]+(?<!_entropy)"),
    must_be("named like iq_authors: `iq`, then letters, digits or `_`, not ending in _entropy"),
]


class TaskFile(Labelling):
    name: TaskName = "task"
    subjects: Input | None = None
    items: Input | None = None
    whole_population: Flag = False
    columns: Columns = Columns.model_construct()
    key_is: KeyIs | None = None
    show_choices: Flag = True
    show_context: Flag = True
    draw: Count | None = None
    limit: Count | None = None
    samples: Samples = Samples.model_construct()
    generate: Generate | None = None
    wrong_answers: WrongAnswers | None = None
    indirect: dict[IndirectName, IndirectEntry] = Field(default_factory=dict)
    direct: dict[DirectName, DirectEntry] = Field(default_factory=dict)
    confidence_prompt: Prompt | None = None
    detector: OwnDetector = "queries"
    judged: Flag = False


def read_task(entry: str | Document, of_study: Document, origin: str) -> tuple[TaskFile, str]:
    """The task, and how to name it in a message."""
    own = {"base": entry} if isinstance(entry, str) else dict(entry)
    if "name" in own and own["name"] in (None, ""):
        raise UserError(f"{origin}: a task's `name` is empty. Fill it in, or remove the key.")
    is_whole = "base" not in own and "labeller" in own and any(map(own.get, ("direct", "indirect")))
    base = own.pop("base", None) or own.get("name")
    built_in = {path.stem: path for path in _BUILT_IN.glob("*.yaml")}
    if not isinstance(base, str):
        raise UserError(f"{origin}: a task has no `name`. Write {{name: mine, base: jeopardy}}.")
    if base.endswith((".yaml", ".yml")):
        below, file = read_yaml(Path(base)), f"{origin} and {base}" if own else base
    # A built-in task without subjects is only a pattern, so a whole task may take its name.
    elif base in built_in and not (is_whole and "subjects" not in read_yaml(built_in[base])):
        below, file = read_yaml(built_in[base]), origin
    elif "labeller" in own:
        below, file = {}, origin
    else:
        raise UserError(
            f"{origin}: unknown task `{base}`. {suggestion(base, built_in)} "
            "A task of your own needs a `base`, or a .yaml file."
        )
    fields = merged({"name": Path(base).stem}, below, of_study, own)
    if not fields["name"]:
        raise UserError(f"{file}: the task's `name` is empty. Fill it in, or remove the key.")
    if "subjects" in own:
        fields["subjects"] = own["subjects"]
    # What a base says of its own subjects does not hold for others.
    if own.keys() & {"subjects", "items"}:
        fields["whole_population"] = own.get("whole_population")
    _drop_inherited_support(fields, own)
    # `dq2: null` takes a query out of the base, and `schema: null` the shape of its lists.
    for part in ("direct", "indirect", "generate"):
        if isinstance(fields.get(part), dict):
            fields[part] = _without_nulls(fields[part])
    where = f"{file}, task `{fields['name']}`"
    return TaskFile.checked(_without_nulls(fields), where), where


def _drop_inherited_support(fields: Document, own: Document) -> None:
    """A prompt that names the item no longer asks for it again, so it cannot support it."""
    queries = own.get("indirect")
    for name, query in queries.items() if isinstance(queries, dict) else ():
        inherits = isinstance(query, dict) and "score" not in query
        if inherits and re.search(r"\{(item|list)\}", str(query.get("prompt"))):
            fields["indirect"][name].pop("score", None)


def _without_nulls(fields: Document) -> Document:
    return {key: value for key, value in fields.items() if value is not None}
