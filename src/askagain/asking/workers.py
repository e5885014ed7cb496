"""Keeping several calls in flight."""

import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from askagain.asking.sampler import Sampler
from askagain.progress import Progress

Unit = TypeVar("Unit")
Result = TypeVar("Result")


def map_calls(
    sampler: Sampler, work: Callable[[Unit], Result], units: Sequence[Unit], progress: Progress
) -> list[Result]:
    """`work` on each unit, in order. After a failure no new unit starts, and it is raised."""
    waiting = iter(enumerate(units))
    results: dict[int, Result] = {}
    failures: list[Exception] = []
    guard = threading.Lock()

    def keep_working() -> None:
        while not failures:
            with guard:
                turn = next(waiting, None)
            if turn is None:
                return
            calls_before = sampler.fresh_calls
            try:
                results[turn[0]] = work(turn[1])
            except Exception as failure:
                failures.append(failure)
            else:
                progress.advance(cached=sampler.fresh_calls == calls_before)

    # Unlike an executor's threads, daemons let Ctrl-C end the job without waiting for a reply.
    workers = [threading.Thread(target=keep_working, daemon=True) for _ in range(sampler.parallel)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(units))]
