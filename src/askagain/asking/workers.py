"""Keeping several calls in flight."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from askagain.progress import Progress

Unit = TypeVar("Unit")
Result = TypeVar("Result")


class Caller(Protocol):
    fresh_calls: int

    @property
    def parallel(self) -> int: ...


def all_at_once(work: Callable[[Unit], None], units: Sequence[Unit]) -> None:
    """`work` on each unit, in a thread of its own. The first failure is raised once all end."""
    failures: list[Exception] = []

    def attempt(unit: Unit) -> None:
        try:
            work(unit)
        except Exception as failure:
            failures.append(failure)

    others = [threading.Thread(target=attempt, args=[unit], daemon=True) for unit in units[1:]]
    for thread in others:
        thread.start()
    for unit in units[:1]:
        attempt(unit)
    for thread in others:
        thread.join()
    if failures:
        raise failures[0]


def map_calls(
    sampler: Caller,
    work: Callable[[Unit], Result],
    units: Iterable[Unit],
    progress: Progress,
    steps: Callable[[Unit], float] = lambda unit: 1,
) -> list[Result]:
    """`work` on each unit, in order. After a failure no new unit starts, and it is raised.

    A unit is taken from `units` only when a thread is free for it.
    """
    waiting = enumerate(units)
    results: dict[int, Result] = {}
    failures: list[BaseException] = []
    workers: list[threading.Thread] = []
    guard = threading.Lock()

    def hire() -> None:
        # One at a time, each by the one before, so that they reach the server in order.
        if len(workers) < sampler.parallel:
            # Unlike an executor's threads, daemons let Ctrl-C end the job without waiting.
            worker = threading.Thread(target=keep_working, daemon=True)
            worker.start()
            workers.append(worker)

    def keep_working() -> None:
        try:
            while not failures:
                with guard:
                    if (turn := next(waiting, None)) is None:
                        return
                    hire()
                calls_before = sampler.fresh_calls
                results[turn[0]] = work(turn[1])
                progress.advance(steps(turn[1]), cached=sampler.fresh_calls == calls_before)
        except Exception as failure:
            failures.append(failure)

    try:
        with guard:
            hire()
        for worker in workers:  # which grows meanwhile
            worker.join()
    except KeyboardInterrupt as interrupt:
        # In a notebook the threads would go on asking.
        failures.append(interrupt)
        raise
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(results))]
