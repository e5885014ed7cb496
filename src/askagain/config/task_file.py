"""The keys of a task, as it is written."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from askagain.bundle import ROOT
from askagain.config.fields import Count, Flag, Json, Settings, Text, must_be, only_if
from askagain.config.labelling import Labelling
from askagain.config.prompts import Prompt
from askagain.config.queries import DirectEntry, IndirectEntry
from askagain.config.sampling import Sampling, SamplingChanges
from askagain.workspace import RESULTS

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
    answerable: Text | None = None
    wrong: Text | None = None
    choices: Text | None = None
    text: Text | None = None
    label: Text | None = None

    def named(self, *roles: str) -> dict[str, str]:
        return {role: getattr(self, role) for role in roles if getattr(self, role)}


class Generate(Settings):
    prompt: Prompt
    read: Literal["titles", "codes", "list", "answer", "final_answer", "sentences"]
    again: Prompt | None = None
    shape: Json | None = Field(None, alias="schema")
    count: Count = 1
    per_round: Count | None = None
    patience: Count = 3
    distinct: Literal["subject", "task"] = "subject"
    max_tokens: Count = 400
    sampling: SamplingChanges = Sampling.model_construct()

    @property
    def gives_answers(self) -> bool:
        return self.read in ("answer", "final_answer")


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


class Intake(Settings):
    """How a task's file is read, and which of its rows are taken."""

    columns: Columns = Columns.model_construct()
    key_is: KeyIs | None = None
    show_choices: Flag = True
    wrong_context: Annotated[float, Field(strict=True, ge=0, le=1), must_be("from 0 to 1")] = 0
    shuffle: Flag | None = None  # None: if the file has a benchmark's layout
    draw: Count | None = None
    limit: Count | None = None


class TaskFile(Intake, Labelling):
    name: TaskName = "task"
    subjects: Input | None = None
    items: Input | None = None
    whole_population: Flag = False
    show_context: Flag = True
    samples: Samples = Samples.model_construct()
    generate: Generate | None = None
    reasoning: Flag = False
    reasoning_prompt: Prompt | None = None
    wrong_answers: WrongAnswers | None = None
    indirect: dict[IndirectName, IndirectEntry] = Field(default_factory=dict)
    direct: dict[DirectName, DirectEntry] = Field(default_factory=dict)
    confidence_prompt: Prompt | None = None
    detector: OwnDetector = "queries"
    judged: Flag = False
