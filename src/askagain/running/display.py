"""One line for the whole run: how far it is, what is at work, and the time left.

Jobs may run on other machines, so each leaves its state in a file beside its log.
"""

import json
import logging
import os
import shutil
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TextIO

from askagain.errors import PlainFormatter
from askagain.progress import concurrency, duration, watchers

_SECONDS_BETWEEN_LINES = 30
_BAR_WIDTH = 12
_ASKING = 0.9  # the part of the bar that stands for asking; the rest counts jobs
_ADVICE = ("Warning: ", "Note: ")


@dataclass(frozen=True)
class JobState:
    started: float
    seconds: float = 0.0
    text: str = ""
    done: float = 0.0  # the share of its work
    worked: float = 0.0  # the share that was not found in a cache
    ended: bool = False
    advice: Sequence[str] = ()  # what it has logged that the user should not learn hours later


@dataclass(frozen=True)
class Step:
    """A job of the run."""

    name: str
    log: str
    model: str | None = None  # the one that it asks
    work: Callable[[], float] = lambda: 0.0  # in any unit that all steps share
    on_a_node: bool = False  # from where nothing that it prints reaches the terminal


def state_file(log: str) -> Path:
    return Path(log).with_name(f".{Path(log).stem}.state")


class _Adviser(logging.Handler):
    def __init__(self, tell: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        if (text := PlainFormatter().format(record)).startswith(_ADVICE):
            self._tell(text)


@contextmanager
def leaving_state(log: str) -> Iterator[None]:
    """Around a job: keep its state's file up to date."""
    state, guard = JobState(started=time.time()), threading.Lock()

    def leave(**changes: Any) -> None:
        nonlocal state
        with guard, suppress(OSError):
            state = replace(state, seconds=time.time() - state.started, **changes)
            state_file(log).write_text(json.dumps(asdict(state)))

    def watch(text: str, done: float, worked: float) -> None:
        leave(text=text, done=done, worked=worked)

    adviser = _Adviser(lambda text: leave(advice=[*state.advice, text]))
    leave()
    watchers.append(watch)
    logging.getLogger("askagain").addHandler(adviser)
    try:
        yield
    finally:
        logging.getLogger("askagain").removeHandler(adviser)
        watchers.clear()
        leave(ended=True)


def clear_line(stream: TextIO) -> str:
    """What takes the display off a terminal's last line. Empty for any other stream."""
    return "\r\x1b[K" if stream.isatty() and os.environ.get("TERM") != "dumb" else ""


def outlook(steps: Sequence[Step], states: Mapping[str, JobState]) -> tuple[float, float | None]:
    """The share of the run that is done, and the seconds left, once any work has been timed."""
    seconds: dict[str | None, float] = defaultdict(float)
    worked, to_do = seconds.copy(), seconds.copy()
    total = slowest_job = 0.0
    spans = []
    for step in steps:
        work, state = step.work(), states.get(step.log, JobState(0))
        total += work
        to_do[step.model] += 0 if state.ended else work * (1 - state.done)
        if state.worked and work:
            seconds[step.model] += state.seconds
            worked[step.model] += work * state.worked
            spans.append((state.started, state.started + state.seconds))
        elif state.worked and not state.ended:
            slowest_job = max(slowest_job, state.seconds / state.worked * (1 - state.done))
    share = sum(state.ended for state in states.values()) / len(steps)
    if total:
        share = _ASKING * (1 - sum(to_do.values()) / total) + (1 - _ASKING) * share
    if not spans or not any(to_do.values()):
        return share, slowest_job or None
    # A model that has not been asked yet is taken to be as fast as the others.
    usual = sum(seconds.values()) / sum(worked.values())
    left = sum(work * (seconds[m] / worked[m] if worked[m] else usual) for m, work in to_do.items())
    return share, max(left / concurrency(spans), slowest_job)


class Display:
    """Redraws one line on a terminal. Anywhere else it adds a plain line now and then."""

    def __init__(self, stream: TextIO = sys.stderr) -> None:
        self._stream = stream
        self._steps: Sequence[Step] = []
        self._states: dict[str, JobState] = {}
        self._passed_on: set[str] = set()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._keep_showing, daemon=True)

    def start(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        for step in steps:
            state_file(step.log).unlink(missing_ok=True)
        if steps:
            self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()
        self._read_states()
        self.make_room()

    def make_room(self) -> None:
        print(clear_line(self._stream), end="", file=self._stream, flush=True)

    def line(self) -> tuple[float, str]:
        self._read_states()
        share, left = outlook(self._steps, self._states)
        ended = sum(state.ended for state in self._states.values())
        parts = [f"{int(share * 100)}%", f"{ended}/{len(self._steps)} jobs"]
        if left is not None:
            parts.append(f"about {duration(left)} left")
        states = [(step, self._states.get(step.log)) for step in self._steps]
        running = [(step, state) for step, state in states if state and not state.ended]
        if running:
            step, state = max(running, key=lambda job: bool(job[1].text))
            parts.append(f"{step.name} {state.text}".strip())
        return share, ", ".join(parts)

    def _read_states(self) -> None:
        for step in self._steps:
            # A job that failed may be tried again, so no state is final. One that is being
            # written is read next time.
            with suppress(OSError, ValueError, TypeError):
                self._states[step.log] = JobState(**json.loads(state_file(step.log).read_text()))
            advice = self._states.get(step.log, JobState(0)).advice if step.on_a_node else ()
            for text in advice:
                if text not in self._passed_on:
                    self._passed_on.add(text)
                    self.make_room()
                    print(f"[{step.name}] {text}", file=self._stream, flush=True)

    def _keep_showing(self) -> None:
        clear = clear_line(self._stream)
        due = time.monotonic() + _SECONDS_BETWEEN_LINES / 2
        while not self._stopped.wait(1):
            if clear:
                share, text = self.line()
                bar = ("#" * int(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
                fitted = f"[{bar}] {text}"[: shutil.get_terminal_size().columns - 1]
                print(clear + fitted, end="", file=self._stream, flush=True)
            elif time.monotonic() >= due:
                due = time.monotonic() + _SECONDS_BETWEEN_LINES
                print(self.line()[1], file=self._stream, flush=True)
