"""Work on each case of a batch, spread over the cores once that is worth their start."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

from askagain.case import Case

T = TypeVar("T")

_SECONDS_TO_TELL = 0.5  # of work here, from which the rest is estimated
_SECONDS_FOR_A_WORKER = 2.0  # several times its start
# What each worker is given at a time, which bounds the memory.
_CASES, _CHARACTERS = 1000, 4_000_000


def on_every_core(
    work: Callable[[Case], T], cases: Iterator[Case], total: int
) -> Iterator[tuple[Case, T]]:
    """Each case with its result, in their order. `total` is how many may be spread."""
    spent = 0.0
    for done, case in enumerate(cases):
        start = time.thread_time()
        result = work(case)
        spent += (time.thread_time() - start) * bool(done)  # the first loads word lists
        yield case, result
        if done and spent >= _SECONDS_TO_TELL:
            worth = int(spent / done * (total - done - 1) / _SECONDS_FOR_A_WORKER)
            if worth > 1:
                yield from _spread(work, cases, worth)


def _spread(
    work: Callable[[Case], T], cases: Iterator[Case], most: int
) -> Iterator[tuple[Case, T]]:
    # Its workers are new processes, which never run the user's script, as `spawn` would.
    from joblib import Parallel, cpu_count, delayed

    workers = min(most, cpu_count())
    start = {"initializer": _serve, "initargs": (os.getpid(),)}
    with Parallel(workers, "loky", "generator", batch_size=32, **start) as pool:
        while window := list(_window(cases, workers)):
            yield from zip(window, pool(map(delayed(work), window)), strict=True)


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and would outlive one that is killed."""

    def end_with_it() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_it, daemon=True).start()


def _window(cases: Iterator[Case], workers: int) -> Iterator[Case]:
    room = _CHARACTERS * workers
    for case in islice(cases, _CASES * workers):
        yield case
        turns = case.chat.transcript if case.chat else case.question
        texts = turns, case.context, case.answer, *case.samples
        if (room := room - sum(map(len, filter(None, texts)))) < 0:
            return
