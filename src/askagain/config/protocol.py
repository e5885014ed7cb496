"""All that decides an item's scores."""

from collections.abc import Mapping
from typing import Self

from pydantic import Field

from askagain.bundle import PACKAGE
from askagain.config.fields import Settings
from askagain.config.models import Model
from askagain.config.queries import Query
from askagain.config.task_file import Generate
from askagain.identity import checksum
from askagain.source_code import code_hash, imported_files, users_files, with_data

BUILT_IN = "askagain"
# From a reply to a filter's features. Of what these import, only the code in `_READERS` counts.
_STAGES = ("asking/generate.py", "scoring/scores.py", "scoring/items.py", "evaluation/features.py")
_READERS = ("reading", "comparing", "scoring")


class Protocol(Settings):
    model: Model
    judge: Model | None = None
    generate: Generate | None = None  # None: the items are supplied, or are another model's
    queries: tuple[Query, ...]
    digests: dict[str, str] = Field(default_factory=dict)  # of the weights, by model's name
    versions: dict[str, str] = Field(default_factory=dict)  # of the code that reads and compares

    @property
    def models(self) -> list[Model]:
        return [model for model in (self.model, self.judge) if model and not model.recording]

    @property
    def fingerprint(self) -> str:
        return checksum(self.model_dump(mode="json"))

    def without_probes(self) -> Self:
        return self.but(queries=tuple(query for query in self.queries if not query.probe))

    def pinned(self, digests: Mapping[str, str]) -> Self:
        """Held to these weights, and to the code as it is now."""
        own = {model.name: digests[model.name] for model in self.models}
        return self.but(digests=own, versions=self.current_versions())

    def current_versions(self) -> dict[str, str]:
        stages = [PACKAGE / stage for stage in _STAGES]
        imported = {file for stage in stages for file in imported_files(stage, PACKAGE.parent)}
        readers = [file for file in imported if file.parent.name in _READERS]
        own = {query.own_comparer for query in self.queries if query.own_comparer}
        versions = {name: code_hash(users_files(name)) for name in sorted(own)}
        return {BUILT_IN: code_hash(with_data(readers)), **versions}
