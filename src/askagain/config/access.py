"""Where replies and files come from. None of this changes a result."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator

from askagain.config.documents import Document, merged, read_yaml
from askagain.config.fields import Count, Natural, Positive, Settings, Url, must_be
from askagain.errors import UserError
from askagain.storage.files import PathLike
from askagain.workspace import RESULTS

NEVER_ONLINE = "the network is forbidden (`online: never`, or ASKAGAIN_ONLINE=never)"


class ServerSettings(Settings):
    url: Url | None = None
    parallel: Count | None = None
    threads: Count | None = None
    loaded_models: Count = 1
    timeout: Positive = 600
    retries: Natural = 5
    backoff: Positive = 1


class Caps(Settings):
    money: Positive | None = None  # in the currency of the models' `price`
    calls: Count | None = None


CapsEntry = Annotated[
    Caps,
    BeforeValidator(
        lambda given: {"money": given} if isinstance(given, int | float) else given,
        json_schema_input_type=float | Caps,
    ),
    must_be("an amount of money above 0, or a mapping with `money` or `calls`"),
]


class Access(ServerSettings):
    most_money: float | None = None
    most_calls: int | None = None
    online: bool = False
    mirror: str | None = None
    tags: tuple[str, ...] = ()  # the study's models in Ollama, which may be unloaded to make room

    def capped(self, caps: Caps | None) -> Self:
        return self.but(most_money=caps.money, most_calls=caps.calls) if caps else self

    @property
    def has_budget(self) -> bool:
        return bool(self.most_money or self.most_calls)


def study_budget(journal: PathLike | None, own: object = None) -> Document:
    """The caps of the study whose journal this is, if it is a study's, and over them `own`."""
    if own is not None and journal is None:
        raise UserError("A `budget` is counted in a journal. Name a folder as `journal`.")
    given = [own]
    if journal and (folder := Path(journal).absolute()).match(RESULTS.journals):
        config = folder.parents[1] / "config.yaml"
        with suppress(UserError):  # It may be another program's, or not be there.
            given.insert(0, read_yaml(config).get("budget"))
    return merged({}, *(c if isinstance(c, dict) else {"money": c} for c in given if c is not None))


def may_go_online() -> bool:
    return _online() not in ("0", "false", "no", "off", "never")


def is_never_online() -> bool:
    """It is kept in the environment, since it binds installers, libraries and every job."""
    return _online() == "never"


def never_go_online() -> None:
    os.environ["ASKAGAIN_ONLINE"] = "never"
    bind_the_hub()


def bind_the_hub() -> None:
    """Hold Hugging Face's client to `online: never`. It reads its own variable when imported."""
    if is_never_online():
        os.environ["HF_HUB_OFFLINE"] = "1"
        if constants := sys.modules.get("huggingface_hub.constants"):
            vars(constants)["HF_HUB_OFFLINE"] = True


def _online() -> str:
    return os.environ.get("ASKAGAIN_ONLINE", "").strip().lower()
