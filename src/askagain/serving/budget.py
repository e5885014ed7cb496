"""What a study has spent under its `budget`, counted in one file by all of its jobs."""

import fcntl
import json
import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import BinaryIO

from askagain.chat import said
from askagain.config.access import Access
from askagain.config.models import Price
from askagain.config.prompts import Messages
from askagain.errors import BudgetSpent, UserError
from askagain.serving.calls import Adapted, PassingError, Refused, Reply, Request
from askagain.storage.files import PathLike, cannot_write, damaged

FORMAT = 2  # 1 had no `pledged`
_WIDTH = 120  # each write covers the last, so a kill leaves the file whole
_LETTERS_A_TOKEN = 4
_TOKENS_A_TURN = 5


@dataclass
class Spending:
    calls: int = 0
    money: float = 0.0
    pledged: float = 0.0  # the most that all jobs' calls in flight can cost


class Budget:
    """A call is counted before it is sent, with a pledge that its price takes the place of.

    A job with calls in flight holds a shared lock. Pledges that nobody holds it for are those of
    a killed job, and count as spent.
    """

    def __init__(self, access: Access, journals: PathLike) -> None:
        self._most_calls, self._most_money = access.most_calls, access.most_money
        self.path = Path(journals, "spent.json")
        self._pledges: list[float] = []  # of this job's calls
        self._in_flight = ExitStack()
        self._guard = threading.Condition()

    def check(self, price: Price | None) -> None:
        """Raise if the budget is spent."""
        with self._ledger() as spent:
            self._money_left(spent, price)

    def spend(
        self, price: Price | None, request: Request, send: Callable[[Request], list[Reply]]
    ) -> list[Reply]:
        unseen = [Reply("", "length", None, None, one_of=request.n)] * request.n
        pledge, calls = _cost(price, request, unseen), 0
        cost = pledge  # the server may have written replies that never arrive whole
        self._admit(price, pledge)
        try:
            replies = send(request)
            cost = _cost(price, request, replies)
            return replies
        except (Adapted, Refused, PassingError) as failure:
            if not (isinstance(failure, PassingError) and failure.may_be_billed):
                calls, cost = -1, 0.0  # one that the server turned away has cost nothing
            raise
        finally:
            with self._guard:
                self._pledges.remove(pledge)
                self._guard.notify_all()
                with self._ledger() as spent:
                    spent.calls, spent.money = spent.calls + calls, spent.money + cost
                    spent.pledged = max(round(spent.pledged - pledge, 12), 0.0)
                    if not self._pledges:
                        self._in_flight.close()

    def statement(self) -> str:
        with self._ledger() as spent:
            parts = [f"{spent.calls:,} of {self._most_calls:,} calls"] if self._most_calls else []
            if self._most_money:
                parts.append(f"{money(spent.money)} of {money(self._most_money)} in money")
        return " and ".join(parts)

    def _admit(self, price: Price | None, pledge: float) -> None:
        """Wait while the calls in flight, of which there can be hundreds, could reach the cap."""
        with self._guard:
            while True:
                with self._ledger() as spent:
                    if sum(self._pledges) < self._money_left(spent, price):
                        if not self._pledges:
                            fcntl.flock(self._in_flight.enter_context(self._lock()), fcntl.LOCK_SH)
                        spent.calls += 1
                        spent.pledged = round(spent.pledged + pledge, 12)
                        break
                self._guard.wait()
            self._pledges.append(pledge)

    def _money_left(self, spent: Spending, price: Price | None) -> float:
        if self._most_calls and spent.calls >= self._most_calls:
            raise _spent("calls")
        if not (self._most_money and price and price.of(1, 1)):
            return math.inf
        if spent.money >= self._most_money:
            raise _spent("money")
        return self._most_money - spent.money

    @contextmanager
    def _ledger(self) -> Iterator[Spending]:
        # Opened anew each time, which is what makes NFS show another node's last write.
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with (
                self._guard,
                os.fdopen(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o666), "r+b") as file,
            ):
                fcntl.flock(file, fcntl.LOCK_EX)
                spent = self._read(content := file.read())
                if spent.pledged:
                    with self._lock() as lock, suppress(BlockingIOError):
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        spent.money, spent.pledged = spent.money + spent.pledged, 0.0
                yield spent
                line = json.dumps({"format": FORMAT, **asdict(spent)}).ljust(_WIDTH)
                os.pwrite(file.fileno(), f"{line}\n".ljust(len(content)).encode(), 0)
        except OSError as error:
            raise cannot_write(self.path, error) from error

    def _lock(self) -> BinaryIO:
        return self.path.with_suffix(".lock").open("a+b")

    def _read(self, content: bytes) -> Spending:
        if not content:
            return Spending()
        try:
            stored = json.loads(content)
            if stored["format"] > FORMAT:
                raise UserError(f"{self.path}: written by a newer askagain. Upgrade to read it.")
            pledged = float(stored.get("pledged", 0))
            return Spending(int(stored["calls"]), float(stored["money"]), pledged)
        except (ValueError, KeyError, TypeError) as error:
            raise damaged(self.path) from error


def _spent(cap: str) -> BudgetSpent:
    return BudgetSpent(
        f"{BudgetSpent.OPENING}. Raise `budget.{cap}`, or the command's --budget, and run it "
        "again; every finished call is kept."
    )


def _cost(price: Price | None, request: Request, replies: Sequence[Reply]) -> float:
    return sum(price.of(*tokens_of(request, reply)) for reply in replies) if price else 0.0


def tokens_of(request: Request, reply: Reply) -> tuple[float, float]:
    """Those of the prompt and of the reply. What the server did not count is not free."""
    read, written = reply.prompt_tokens, reply.reply_tokens
    return (
        guessed_tokens(request.messages) / reply.one_of if read is None else read,
        request.sampling.max_tokens if written is None else written,
    )


def guessed_tokens(messages: Messages) -> int:
    letters = sum(len(said(turn).encode(errors="replace")) for turn in messages)
    return letters // _LETTERS_A_TOKEN + _TOKENS_A_TURN * (len(messages) + 1)


def money(amount: float) -> str:
    return f"{amount:,.2f}" if amount >= 0.1 or not amount else f"{amount:.6f}".rstrip("0")
