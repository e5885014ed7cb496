"""The entries of `models`."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PlainSerializer, SerializationInfo

from askagain.comparing.judges import is_nli
from askagain.config.fields import (
    ADDRESS,
    Count,
    File,
    Json,
    Natural,
    Positive,
    Settings,
    Text,
    Variable,
    must_be,
    suggestion,
)
from askagain.config.sampling import NotNegative, Sampling
from askagain.config.secrets import hidden
from askagain.errors import UserError

_SOURCES = ("ollama", "huggingface", "path", "openai", "nli", "recording")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:/+@-]*")
# Everything else that lives directly in the workspace.
_RESERVED = re.compile(
    r"cache|downloads|figures|journal|logs|models|replay|tasks"
    r"|.*\.(parquet|csv|html|json|md|tex|txt|yaml)"
)

_Quantisation = Literal["q8_0", "q4_K_M", "q4_K_S"]
_SPELT = {name.lower(): name for name in get_args(_Quantisation)}
Quantisation = Annotated[_Quantisation, BeforeValidator(lambda q: _SPELT.get(str(q).lower(), q))]

# Azure's version is the one thing that may follow a question mark.
_ENDPOINT_URL = rf"^https?://{ADDRESS.removesuffix('$')}(\?api-version=[\w.-]{{1,24}})?$"


class Price(Settings):
    """Per million tokens, in any one currency."""

    input: NotNegative
    output: NotNegative

    def of(self, prompt_tokens: float, reply_tokens: float) -> float:
        return (prompt_tokens * self.input + reply_tokens * self.output) / 1e6


# The context of a dump that is only hashed. What looks like a key may also choose an adapter.
WITH_SECRETS = "with secrets"


def _dumped(body: dict[Any, Any], info: SerializationInfo) -> Any:
    return body if info.context == WITH_SECRETS else hidden(body)


class Endpoint(Settings):
    url: Annotated[
        str,
        Field(strict=True, pattern=_ENDPOINT_URL),
        must_be("a whole address with no key in it, such as http://127.0.0.1:8000/v1"),
    ]
    model: Text
    key_env: Variable | None = None
    requests_per_minute: Positive | None = None
    # It may hold a key, which no dump and no repr gives away.
    extra_body: Annotated[Json, PlainSerializer(_dumped)] = Field(default_factory=dict, repr=False)


class Source(Settings):
    """Where weights come from: one of the first five."""

    ollama: Text | None = None
    huggingface: Text | None = None
    path: File | None = None
    openai: Endpoint | None = None
    nli: Text | None = None  # a classifier that runs in our own process, and can only judge
    revision: Text | None = None
    quantize: Quantisation | None = None

    @property
    def in_ollama(self) -> bool:
        return bool(self.ollama or self.huggingface or self.path)


class Resources(Settings):
    gpus: Natural | None = None
    mem_mb: Count | None = None
    minutes: Count | None = None


class Model(Source):
    name: Text
    recording: File | None = None  # a log of its answers, in the place of a source
    sampling: Sampling = Sampling.model_construct()
    items_from: Text | None = None
    # Left out of dumps, and so of what a result is made from.
    resources: Resources = Field(Resources.model_construct(), exclude=True)
    price: Price | None = Field(None, exclude=True)

    @property
    def costs_money(self) -> bool:
        return bool(self.price and self.price.of(1, 1))

    @property
    def folder(self) -> str:
        return re.sub(r"[:/]", "-", self.name)

    @property
    def source(self) -> Source:
        return Source.model_construct(**{key: getattr(self, key) for key in Source.model_fields})

    def sampled_with(self, changes: Sampling) -> Self:
        return self.but(sampling=self.sampling.overlaid(changes))


def _named(entry: Any) -> Any:
    if is_nli(entry):
        return {"name": entry, "nli": entry}
    return {"name": entry} if isinstance(entry, str) and entry else entry


ModelEntry = Annotated[
    Model,
    BeforeValidator(_named, json_schema_input_type=str | Model),
    must_be("an Ollama tag, or a mapping with `name` and a source"),
]


def resolve_model(entry: Model, sampling: Sampling, origin: str) -> Model:
    """`entry` with its one source, and its own sampling laid over the study's."""
    where = f"{origin}: model `{entry.name}`"
    sources = [key for key in _SOURCES if getattr(entry, key)]
    if len(sources) > 1:
        raise UserError(f"{where} has several sources ({', '.join(sources)}). Keep one.")
    if entry.revision and not (entry.huggingface or entry.openai):
        raise UserError(f"{where}: `revision` goes with `huggingface` or `openai`. Remove it.")
    if entry.quantize and not (entry.huggingface or entry.path):
        raise UserError(
            f"{where}: `quantize` goes with `huggingface` or `path`. Remove it; an Ollama tag "
            "names its own quantisation."
        )
    if not _NAME.fullmatch(entry.name) or _RESERVED.fullmatch(entry.folder.lower()):
        raise UserError(
            f"{where}: that cannot name a folder of results. Write an entry such as "
            "{name: mine, ollama: TAG} or {name: mine, path: FILE}, with a plain name."
        )
    if entry.recording and entry.items_from:
        raise UserError(f"{where}: a recording cannot be asked about other items. Remove one key.")
    tag = entry.ollama if sources else entry.name
    return entry.but(ollama=tag, sampling=sampling.overlaid(entry.sampling))


def check_models(models: list[Model], grid: list[Model], origin: str) -> None:
    """Refuse folders or journals that collide, and an `items_from` that leads nowhere."""
    folders: dict[str, Model] = {}
    for model in models:
        # macOS does not tell upper case from lower in a folder's name.
        earlier = folders.setdefault(model.folder.lower(), model)
        if earlier is not model:
            raise UserError(
                f"{origin}: models `{earlier.name}` and `{model.name}` would share the folder "
                f"results/{model.folder}. Give one another `name`."
            )
    _check_revisions(models, origin)
    owners = [model.name for model in grid if not model.items_from]
    for model in grid:
        if model.nli:
            raise UserError(f"{origin}: `{model.name}` can only be a `judge` or a `grader`.")
        if model.items_from and model.items_from not in owners:
            raise UserError(
                f"{origin}: model `{model.name}` takes items from `{model.items_from}`, which is "
                f"not an entry that makes its own. {suggestion(model.items_from, owners)}"
            )


def check_prices(models: list[Model], origin: str) -> None:
    """A cap on money would not hold for a service whose price is unknown."""
    unpriced = [model for model in models if not model.price]
    unknown = [m for m in unpriced if m.openai] or (unpriced if unpriced == models else [])
    if unknown:
        raise UserError(
            f"{origin}: `budget` caps money, but model `{unknown[0].name}` has no price. Add "
            "`price: {input: 0.5, output: 2}`, per million tokens and 0 if it is free, or cap "
            "the calls with `budget: {calls: 10000}`."
        )


def _check_revisions(models: list[Model], origin: str) -> None:
    """A revision stands in for the address, so two addresses under one would share a journal."""
    first: dict[tuple[str, str], tuple[str, str]] = {}
    for model in models:
        if model.openai and model.revision:
            url = model.openai.url.rstrip("/")
            name, other = first.setdefault((model.openai.model, model.revision), (model.name, url))
            if other != url:
                raise UserError(
                    f"{origin}: models `{name}` and `{model.name}` have different URLs but one "
                    "`model` and `revision`, so one would get the other's replies. Give one "
                    "another `revision`."
                )
