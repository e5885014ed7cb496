"""Which weights a model's entry stood for, as a run recorded it."""

from dataclasses import dataclass, fields
from typing import Self

from askagain.storage.files import PathLike, damaged, read_json


@dataclass(frozen=True)
class Weights:
    digest: str
    tag: str | None = None
    quantisation: str | None = None
    parameters: str | None = None
    bytes: int | None = None
    runs_jinja: bool = False  # the server used the template in the GGUF file

    @classmethod
    def read(cls, record: PathLike) -> Self:
        stored = read_json(record)
        if not isinstance(stored, dict) or not isinstance(stored.get("digest"), str):
            raise damaged(record)
        return cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})
