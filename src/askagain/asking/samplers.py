"""Opening a sampler for each step of a task, on the right journal and a shared connection."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Protocol

from askagain.asking.sampler import Sampler
from askagain.asking.usage import Usage
from askagain.config.access import Access
from askagain.config.models import Model
from askagain.serving.budget import Budget
from askagain.serving.connection import Connection
from askagain.storage.files import PathLike
from askagain.storage.journal import Journal, MemoryJournal


class Opener(Protocol):
    def open(self, model: Model, task: str, step: str) -> AbstractContextManager[Sampler]: ...


class Samplers(ExitStack):
    """Use it in a `with`. `digests` is by model's name, and `writer` names this process's files."""

    def __init__(
        self, access: Access, digests: Mapping[str, str], journals: PathLike | None, writer: str
    ) -> None:
        super().__init__()
        self._access, self._digests = access, digests
        self._journals, self._writer = journals, writer
        self._budget = Budget(access, journals) if access.has_budget and journals else None
        self._connection: Connection | None = None
        self.usages: list[Usage] = []  # of each step that has ended

    @contextmanager
    def open(self, model: Model, task: str, step: str) -> Iterator[Sampler]:
        """Journals are filed by digest, so entries with the same weights share theirs.

        A step also reads what it was told under other tasks, so that a renamed or relabelled
        task asks nothing again.
        """
        connection = self._connect(model)
        with self._journal(connection.digest, task, step) as journal:
            sampler = self._sampler(connection, journal, model)
            try:
                yield sampler
            finally:
                sampler.check_weights()
        self.usages.append(sampler.usage(model.name, task, step))

    def _journal(self, digest: str, task: str, step: str) -> AbstractContextManager[MemoryJournal]:
        if self._journals is None:
            return nullcontext(MemoryJournal())
        folder = Path(self._journals, digest[:16], task)
        elsewhere = sorted(f for f in folder.parent.glob(f"*/{step}.*.jsonl") if f.parent != folder)
        return Journal(folder, f"{step}.{self._writer}", f"{step}.", elsewhere)

    def _sampler(self, connection: Connection, journal: MemoryJournal, model: Model) -> Sampler:
        return Sampler(connection, journal, model)

    def _connect(self, model: Model) -> Connection:
        """One at a time, so that two models never fill the memory together."""
        if not self._connection or self._connection.source != model.source:
            self.close()
            digest = self._digests[model.name]
            self._connection = Connection(model.source, digest, self._access, self._budget)
            self.callback(self._connection.close)
        return self._connection
