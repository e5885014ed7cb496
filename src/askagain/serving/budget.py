"""What a study has spent under its `budget`, counted in one file by all of its jobs."""

import fcntl
import json
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from askagain.case import said
from askagain.config.access import Access
from askagain.config.models import Price
from askagain.config.prompts import Messages
from askagain.errors import BudgetSpent, UserError
from askagain.serving.calls import PassingError, Reply, Request
from askagain.storage.files import PathLike, cannot_write, damaged

FORMAT = 1
_WIDTH = 120  # each write covers the last, so a kill leaves the file whole
_LETTERS_A_TOKEN = 4
_TOKENS_A_TURN = 5


@dataclass
class Spending:
    calls: int = 0
    money: float = 0.0


class Budget:
    """A call is counted before it is sent, and its price is added when its reply has come."""

    def __init__(self, access: Access, journals: PathLike) -> None:
        self._most_calls, self._most_money = access.most_calls, access.most_money
        self.path = Path(journals, "spent.json")
        self._guard = threading.Lock()

    def check(self, price: Price | None, calls: int = 0) -> None:
        """Raise if the budget is spent, and otherwise count `calls`."""
        with self._ledger() as spent:
            costs_money = price and price.of(1, 1)
            if self._most_calls and spent.calls >= self._most_calls:
                raise _spent("calls")
            if self._most_money and costs_money and spent.money >= self._most_money:
                raise _spent("money")
            spent.calls += calls

    def pay(self, price: Price | None, request: Request, replies: Sequence[Reply]) -> None:
        if price:
            read, written = map(sum, zip(*(tokens_of(request, r) for r in replies), strict=True))
            with self._ledger() as spent:
                spent.money += price.of(read, written)

    def settle_failure(self, price: Price | None, request: Request, failure: Exception) -> None:
        if isinstance(failure, PassingError) and failure.may_be_billed:
            # The server may have written, and billed, replies that never arrived whole.
            lost = Reply("", "length", None, None, one_of=request.n)
            self.pay(price, request, [lost] * request.n)
        else:
            # A call that the server turned away has cost nothing.
            with self._ledger() as spent:
                spent.calls -= 1

    def statement(self) -> str:
        with self._ledger() as spent:
            parts = [f"{spent.calls:,} of {self._most_calls:,} calls"] if self._most_calls else []
            if self._most_money:
                parts.append(f"{money(spent.money)} of {money(self._most_money)} in money")
        return " and ".join(parts)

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
                yield spent
                line = json.dumps({"format": FORMAT, **asdict(spent)}).ljust(_WIDTH)
                os.pwrite(file.fileno(), f"{line}\n".ljust(len(content)).encode(), 0)
        except OSError as error:
            raise cannot_write(self.path, error) from error

    def _read(self, content: bytes) -> Spending:
        if not content:
            return Spending()
        try:
            stored = json.loads(content)
            if stored["format"] > FORMAT:
                raise UserError(f"{self.path}: written by a newer askagain. Upgrade to read it.")
            return Spending(int(stored["calls"]), float(stored["money"]))
        except (ValueError, KeyError, TypeError) as error:
            raise damaged(self.path) from error


def _spent(cap: str) -> BudgetSpent:
    return BudgetSpent(
        f"{BudgetSpent.OPENING}. Raise `budget.{cap}`, or the command's --budget, and run it "
        "again; every finished call is kept."
    )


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
