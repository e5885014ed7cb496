"""Items done and time left, as plain lines that read well in a terminal and in a log."""

import logging
import threading
import time
from collections.abc import Callable, Collection

_SECONDS_BETWEEN_LINES = 15
_SECONDS_BETWEEN_REPORTS = 0.5

# Each is told the count in words, the share that is done, and the share that took work.
watchers: list[Callable[[str, float, float], None]] = []

log = logging.getLogger(__name__)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def concurrency(spans: Collection[tuple[float, float]]) -> float:
    """How many of these stretches of time were under way on average, while any was."""
    busy = reached = 0.0
    for start, end in sorted(spans):
        busy += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return sum(end - start for start, end in spans) / busy if busy else 1.0


class Progress:
    def __init__(self, total: int, unit: str = "items") -> None:
        self._total, self._unit = total, unit
        self._steps = self._worked = 0.0
        self._started = self._shown = self._reported = time.monotonic()
        self._guard = threading.Lock()

    def advance(self, count: float = 1, *, cached: bool = False) -> None:
        """Count finished steps. What came from a cache says nothing about the time left."""
        with self._guard:
            self._steps += count
            self._worked += 0 if cached else count
            now = time.monotonic()
            if now - self._reported >= _SECONDS_BETWEEN_REPORTS:
                self._reported = now
                self._report()
            if self._worked and now - self._shown >= _SECONDS_BETWEEN_LINES:
                self._shown = now
                to_do = max(self._total - self._steps, 0)
                left = (now - self._started) / self._worked * to_do
                log.info("%s, %s left", self._done(), duration(left))

    def finish(self) -> None:
        self._report()
        log.info("%s in %s", self._done(), duration(time.monotonic() - self._started))

    def _report(self) -> None:
        steps = max(self._total, self._steps, 1)
        for watcher in watchers:
            watcher(self._done(), self._steps / steps, self._worked / steps)

    def _done(self) -> str:
        return f"{int(round(self._steps, 6))}/{self._total} {self._unit}"
