"""A list on disk, so that a log of any size can be checked and sorted in little memory."""

import pickle
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Generic, TypeVar

from askagain.storage.files import cannot_write

T = TypeVar("T")

_MOST_IN_MEMORY = 1 << 22


class Spool(AbstractContextManager["Spool[T]"], Generic[T]):
    """Its file has no name and ends with it, so only what we pickled is ever unpickled."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115
        self._starts = array("q", [0])

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __iter__(self) -> Iterator[T]:
        return self.in_order(range(len(self)))

    def append(self, value: T) -> None:
        stored = pickle.dumps(value)
        try:
            self._file.seek(self._starts[-1])
            self._file.write(stored)
            self._file.flush()
        except OSError as error:
            raise cannot_write(tempfile.gettempdir(), error) from error
        self._starts.append(self._starts[-1] + len(stored))

    def in_order(self, places: Iterable[int]) -> Iterator[T]:
        for place in places:
            self._file.seek(self._starts[place])
            yield pickle.loads(self._file.read(self._starts[place + 1] - self._starts[place]))
