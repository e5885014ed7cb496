"""Where replies and files come from. None of this changes a result."""

import os
from typing import Annotated

from pydantic import BeforeValidator

from askagain.config.fields import OR_WHOLE_FLOAT, Count, Natural, Positive, Settings, Url, must_be


class ServerSettings(Settings):
    url: Url | None = None
    parallel: Count | None = None
    threads: Count | None = None
    loaded_models: Count = 1
    timeout: Positive = 600
    retries: Annotated[Natural, OR_WHOLE_FLOAT] = 5
    backoff: Positive = 1


class Caps(Settings):
    money: Positive | None = None  # in the currency of the models' `price`
    calls: Annotated[Count, OR_WHOLE_FLOAT] | None = None


CapsEntry = Annotated[
    Caps,
    BeforeValidator(
        lambda given: {"money": given} if isinstance(given, int | float) else given,
        json_schema_input_type=float | Caps,
    ),
    must_be("an amount of money, or a mapping with `money` or `calls`"),
]


class Access(ServerSettings):
    most_money: float | None = None
    most_calls: int | None = None
    online: bool = False
    mirror: str | None = None
    tags: tuple[str, ...] = ()  # the study's models in Ollama, which may be unloaded to make room

    @property
    def has_budget(self) -> bool:
        return bool(self.most_money or self.most_calls)


def may_go_online() -> bool:
    return os.environ.get("ASKAGAIN_ONLINE", "").strip().lower() not in ("0", "false", "no", "off")
