"""Where replies and files come from. None of this changes a result."""

import os
from typing import Annotated

from askagain.config.fields import OR_WHOLE_FLOAT, Count, Natural, Positive, Settings, Url


class ServerSettings(Settings):
    url: Url | None = None
    parallel: Count | None = None
    threads: Count | None = None
    loaded_models: Count = 1
    timeout: Positive = 600
    retries: Annotated[Natural, OR_WHOLE_FLOAT] = 5
    backoff: Positive = 1


class Access(ServerSettings):
    online: bool = False
    mirror: str | None = None
    tags: tuple[str, ...] = ()  # the study's models in Ollama, which may be unloaded to make room


def may_go_online() -> bool:
    return os.environ.get("ASKAGAIN_ONLINE", "").strip().lower() not in ("0", "false", "no", "off")
