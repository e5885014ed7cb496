"""How many calls to keep in flight: as many as the server rewards."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from askagain.serving.calls import PassingError

MOST = 256
_FIRST_STEP, _USUAL_STEP, _STEP_AFTER_A_REFUSAL = 4.0, 2.0, 1.25
_WORTHWHILE = 0.2  # twice the calls must give 2 ** 0.2 times the replies a second
_PROMISING = 0.6  # below this the server is nearly full, and the next step can wait
_BACK_OFF = 0.875
_FULL = 0.7  # a round with fewer of its places taken says nothing about the server
_LONGEST_REST = 32
_MEMORY = 0.7
_BURST, _LONGEST_GAP = 8, 0.05


class Pace:
    """Finds the limit by climbing. A round lasts as many replies as the limit allows calls.

    Each round's replies a second are held against those of the limit below. The times are given,
    and it holds no lock, so that it can run on any clock.
    """

    def __init__(self, limit: int, timeout: float) -> None:
        self.limit = limit
        # Calls that leave at once arrive in any order, which spoils a server's prompt cache.
        self.gap = 0.0
        self._timeout = timeout
        self._below: list[tuple[int, float]] = []  # each limit on the way up, with its rate
        self._rate: float | None = None
        self._step = _FIRST_STEP
        self._rest, self._next_rest = 0, 1  # rounds to wait before the next step up
        self._in_flight = self._replies = 0
        self._now = self._backed_off = -math.inf
        self._seconds = self._call_seconds = 0.0

    def start(self, now: float) -> None:
        self._pass_time(now)
        self._in_flight += 1

    def end(self, now: float, started: float, *, answered: bool, busy: bool = False) -> None:
        self._pass_time(now)
        self._in_flight -= 1
        # The calls that were already under way were sent at the old limit.
        if busy and started >= self._backed_off:
            self._backed_off, self._step = now, _STEP_AFTER_A_REFUSAL
            self._below.clear()
            self._retreat(int(min(self.limit, self._in_flight + 1) * _BACK_OFF) or 1, None)
        elif answered:
            self._replies += 1
            if self._replies >= self.limit:
                self._end_round()

    def widen(self, limit: int) -> None:
        """For so many calls with one prompt, whose order does not matter."""
        self.gap = 0.0
        if self.limit < limit <= MOST and self._backed_off == -math.inf:
            self._move(limit, None)

    def _pass_time(self, now: float) -> None:
        if self._in_flight:
            self._seconds += now - self._now
            self._call_seconds += (now - self._now) * self._in_flight
        self._now = now

    def _end_round(self) -> None:
        seconds, full = self._seconds, self._call_seconds > _FULL * self.limit * self._seconds
        self._move(self.limit, self._rate)
        if not full:
            return
        rate = self.limit / seconds
        self.gap = min(1 / (_BURST * rate), _LONGEST_GAP)
        stepped_up = self._rate is None and self._below
        rate = self._rate = _MEMORY * (self._rate or rate) + (1 - _MEMORY) * rate
        lower, lower_rate = self._below[-1] if self._below else (self.limit, 0.0)
        if rate < lower_rate * (self.limit / lower) ** _WORTHWHILE:
            self._step = min(self._step, _USUAL_STEP)
            self._retreat(*self._below.pop())
        elif stepped_up and rate < lower_rate * (self.limit / lower) ** _PROMISING:
            self._step = min(self._step, _USUAL_STEP)
            self._retreat(self.limit, rate)
        elif self._rest:
            self._rest -= 1
        else:
            self._next_rest = 1 if stepped_up else self._next_rest
            self._step_up(rate)

    def _step_up(self, rate: float) -> None:
        step = min(self._step, _USUAL_STEP) if self.limit >= MOST / _FIRST_STEP else self._step
        # If the new calls only wait in the server's queue, they must still be far from timing out.
        higher = min(math.ceil(self.limit * step), MOST, int(rate * self._timeout / 4))
        if higher > self.limit:
            self._below.append((self.limit, rate))
            self._move(higher, None)

    def _retreat(self, limit: int, rate: float | None) -> None:
        self._rest, self._next_rest = self._next_rest, min(2 * self._next_rest, _LONGEST_REST)
        self._move(limit, rate)

    def _move(self, limit: int, rate: float | None) -> None:
        self.limit, self._rate = limit, rate
        self._replies, self._seconds, self._call_seconds = 0, 0.0, 0.0


class Gate:
    """Lets calls through in the order in which they came, up to the limit."""

    def __init__(self, pace: Pace) -> None:
        self.slots: int | None = None  # set it to fix the limit
        self.answered = 0
        self._pace = pace
        self._guard = threading.Lock()
        self._waiting: deque[threading.Event] = deque()
        self._departures: dict[threading.Event, float] = {}  # of the calls let through
        self._next_departure = 0.0

    @property
    def limit(self) -> int:
        return self.slots or self._pace.limit

    def widen(self, calls: int) -> None:
        with self._guard:
            self._pace.widen(calls)

    @contextmanager
    def call(self, again: bool = False) -> Iterator[None]:
        """One that is tried `again` goes first, so that a lasting fault comes to light soon."""
        turn, answered, busy = threading.Event(), False, False
        try:
            with self._guard:
                self._waiting.insert(0 if again else len(self._waiting), turn)
                self._admit()
            turn.wait()
            started = self._departures[turn]
            if (early := started - time.monotonic()) > 0:
                time.sleep(early)
            yield
            answered = True
        except PassingError as failure:
            busy = failure.busy
            raise
        finally:
            with self._guard:
                if turn.is_set():
                    del self._departures[turn]
                    self.answered += answered
                    now = time.monotonic()
                    self._pace.end(now, started if busy else now, answered=answered, busy=busy)
                else:
                    self._waiting.remove(turn)
                self._admit()

    def _admit(self) -> None:
        while self._waiting and len(self._departures) < self.limit:
            turn, now = self._waiting.popleft(), time.monotonic()
            self._departures[turn] = max(now, self._next_departure)
            self._next_departure = self._departures[turn] + (0 if self.slots else self._pace.gap)
            self._pace.start(now)
            turn.set()
