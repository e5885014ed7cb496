"""A config as it is written, laid over its presets."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from askagain.bundle import ROOT
from askagain.config.access import Access, CapsEntry, ServerSettings, may_go_online
from askagain.config.documents import Document, merged, read_yaml
from askagain.config.fields import Count, Flag, Seed, Settings, Share, must_be, only_if, suggestion
from askagain.config.models import ModelEntry
from askagain.config.sampling import NotNegative, Sampling
from askagain.config.task_file import OwnDetector, Samples
from askagain.errors import UserError

_PRESETS = ROOT / "workflow" / "presets"

TaskEntry = Annotated[
    str | dict[Any, Any],
    only_if(lambda entry: isinstance(entry, str | Mapping), BeforeValidator),
    must_be("a task's name, a YAML file, or a mapping with `name`"),
]
_Tasks = Annotated[tuple[TaskEntry, ...], only_if(len), must_be("a list of one task or more")]


class ConfigFile(Settings):
    """The defaults are the 2025 report's protocol."""

    models: Annotated[tuple[ModelEntry, ...], only_if(len), must_be("a list of one model or more")]
    tasks: _Tasks = Field(repr=False)
    preset: Annotated[str | list[str], must_be("a preset's name, or a list of them")] | None = None
    sampling: Sampling = Sampling.model_construct()
    samples: Samples = Samples.model_construct()
    indirect_max_tokens: Count | None = None
    indirect_temperature: NotNegative | None = None
    stop_early: Flag = True
    direct_score: Literal["share", "prob"] = "share"
    detector: OwnDetector | None = None
    structured: Flag = False
    stated_confidence: Flag = False
    judge: ModelEntry | None = None
    grader: ModelEntry | None = None
    wrong_answers_by: ModelEntry | None = None
    server: ServerSettings = ServerSettings.model_construct()
    limit: Count | None = None
    analysis_seed: Seed = 0
    fdr: Share | None = None
    confidence: Share | None = None
    shards: Count = 1
    mirror: Annotated[str, Field(strict=True), must_be("a folder")] | None = None
    online: Annotated[Flag | Literal["never"], must_be("true, false or never")] = True
    budget: CapsEntry | None = None
    plan_may_pay: Flag = False

    @property
    def access(self) -> Access:
        online = self.online is True and may_go_online()
        return Access(**dict(self.server), online=online, mirror=self.mirror).capped(self.budget)

    @property
    def for_each_task(self) -> Document:
        """The keys that beat a task's file, and give way to its entry."""
        given = self.model_dump(include={"samples", "detector"}, exclude_unset=True)
        return {key: value for key, value in given.items() if value}


def read_config(config: Mapping[str, Any], origin: str) -> ConfigFile:
    # `--config online=false` arrives as text.
    given = {k: v == "true" if v in ("true", "false") else v for k, v in config.items()}
    settings = ConfigFile.checked(merged({}, *presets(given.get("preset"), origin), given), origin)
    if settings.confidence and not settings.fdr:
        raise UserError(f"{origin}: `confidence` needs a target. Add one, such as `fdr: 0.1`.")
    return settings


def presets(names: object, origin: str) -> list[Document]:
    known = {path.stem: path for path in _PRESETS.glob("*.yaml")}
    chosen = names if isinstance(names, list) else [] if names is None else [names]
    chosen = [name for name in chosen if name != "default"]  # which sets nothing
    for name in map(str, chosen):
        if name not in known:
            raise UserError(f"{origin}: unknown preset `{name}`. {suggestion(name, known)}")
    return [read_yaml(known[str(name)]) for name in chosen]
