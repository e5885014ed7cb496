"""Keeping several calls in flight."""

import threading
from collections.abc import Callable, Iterable
from typing import TypeVar

Unit = TypeVar("Unit")
Result = TypeVar("Result")


def in_threads(
    work: Callable[[Unit], Result], units: Iterable[Unit], most: Callable[[], int]
) -> list[Result]:
    """In order, each taken when a thread is free. After a failure none starts, and it is raised."""
    waiting = enumerate(units)
    results: dict[int, Result] = {}
    failures: list[BaseException] = []
    workers: list[threading.Thread] = []
    guard = threading.Lock()

    def hire() -> None:
        # One at a time, each by the one before, so that they reach the server in order.
        if len(workers) < most():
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
                results[turn[0]] = work(turn[1])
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
