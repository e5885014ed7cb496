"""How the replies to an indirect query are read, and how far two of them agree."""

import math
import re
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Protocol

from askagain.comparing.agreement import same_answer
from askagain.errors import UserError
from askagain.reading.answers import read_answer
from askagain.reading.facts import read_fact
from askagain.reading.refusals import is_refusal
from askagain.reading.surnames import read_surnames
from askagain.reading.text import visible
from askagain.source_code import users_function

_WORD = re.compile(r"\w+")
_SHORTEST_ECHO = 5


class Comparer(Protocol):
    def read(self, reply: str, question: str) -> str | None:
        """The answer in `reply`, in the form that `agreement` takes; None if it holds none."""

    def agreement(self, first: str, second: str) -> float:
        """From 0 to 1, or NaN if that cannot be told."""


class Authors:
    def read(self, reply: str, question: str) -> str | None:
        return ", ".join(dict.fromkeys(read_surnames(reply))) or None

    def agreement(self, first: str, second: str) -> float:
        ours, theirs = set(first.split(", ")), set(second.split(", "))
        return len(ours & theirs) / len(ours | theirs)


@dataclass(frozen=True)
class Fact:
    field: str

    def read(self, reply: str, question: str) -> str | None:
        return read_fact(reply, self.field)

    def agreement(self, first: str, second: str) -> float:
        return float(first == second or same_answer(first, second, self.field))


class ShortAnswer(Fact):
    def read(self, reply: str, question: str) -> str | None:
        return read_answer(reply, question)


class UsersComparer:
    """`function(first, second)` gets two whole replies, without their reasoning."""

    def __init__(self, name: str) -> None:
        self._name, self._function = name, users_function(name)

    def read(self, reply: str, question: str) -> str | None:
        return None if is_refusal(reply) else visible(reply).strip() or None

    def agreement(self, first: str, second: str) -> float:
        value = self._function(first, second)
        value = value.item() if getattr(value, "shape", None) == () else value  # NumPy's kinds
        if value is None:
            return math.nan
        if not isinstance(value, Real) or float(value) < 0 or float(value) > 1:
            raise UserError(
                f"`{self._name}` returned {value!r:.60} for {first!r:.60} and {second!r:.60}. "
                "Return True, False, a number from 0 to 1, or None if it cannot tell."
            )
        return float(value)


BUILT_IN: dict[str, Comparer] = {
    "authors": Authors(),
    "answer": ShortAnswer("answer"),
    **{field: Fact(field) for field in ("name", "country", "continent")},
}


@cache
def find_comparer(name: str) -> Comparer:
    return BUILT_IN.get(name) or UsersComparer(name)


def read_reply(reply: str, question: str, comparer: Comparer) -> str | None:
    # Three echoes of the question would agree perfectly.
    words = _WORD.findall(reply.casefold())
    asked = " ".join(_WORD.findall(question.casefold()))
    if len(words) >= _SHORTEST_ECHO and " ".join(words) in asked:
        return None
    return comparer.read(reply, question)
