"""How the replies to an indirect query are read, and how far two of them agree."""

import math
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Protocol

from askagain.comparing.agreement import is_placeholder, same_answer
from askagain.comparing.authors import author_overlap
from askagain.comparing.short_answers import match_answers
from askagain.errors import UserError
from askagain.reading.answers import short_answer
from askagain.reading.echoes import echoes_code, echoes_question, echoes_title
from askagain.reading.facts import read_fact
from askagain.reading.refusals import is_refusal
from askagain.reading.surnames import names_a_placeholder, read_surnames
from askagain.reading.text import visible
from askagain.source_code import users_function

# The readings of a reply that only gives back the item, and of one that names "Jane Doe".
# Like a refusal, each agrees with nothing.
ECHO, PLACEHOLDER = HOLLOW = ("(echo)", "(placeholder)")


class Comparer(Protocol):
    def read(self, reply: str, question: str) -> str | None:
        """The answer in `reply`, in the form that `agreement` takes; None if it holds none."""

    def agreement(self, first: str, second: str) -> float:
        """From 0 to 1, or NaN if that cannot be told."""


class Authors:
    def read(self, reply: str, question: str) -> str | None:
        surnames = read_surnames(reply)
        if names_a_placeholder(surnames, reply):
            return PLACEHOLDER
        named = [name for name in surnames if not echoes_title(name, reply, question)]
        return ", ".join(dict.fromkeys(named)) or (ECHO if surnames else None)

    def agreement(self, first: str, second: str) -> float:
        if first in HOLLOW or second in HOLLOW:
            return 0.0
        return author_overlap(first.split(", "), second.split(", "))


@dataclass(frozen=True)
class Fact:
    field: str

    def read(self, reply: str, question: str) -> str | None:
        return _unless_placeholder(reply, read_fact(reply, self.field))

    def agreement(self, first: str, second: str) -> float:
        is_hollow = first in HOLLOW or second in HOLLOW
        return float(not is_hollow and (first == second or same_answer(first, second, self.field)))


class AirportName(Fact):
    def read(self, reply: str, question: str) -> str | None:
        name = super().read(reply, question)
        return ECHO if name and echoes_code(name, question) else name


class ShortAnswer(Fact):
    def read(self, reply: str, question: str) -> str | None:
        return _unless_placeholder(reply, short_answer(reply, question))

    def agreement(self, first: str, second: str) -> float:
        return float(first not in HOLLOW and match_answers(first, second) == "same")


def _unless_placeholder(reply: str, answer: str | None) -> str | None:
    return PLACEHOLDER if answer and is_placeholder(reply, answer) else answer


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
    "name": AirportName("name"),
    **{field: Fact(field) for field in ("country", "continent")},
}


@cache
def find_comparer(name: str) -> Comparer:
    return BUILT_IN.get(name) or UsersComparer(name)


def read_for_comparing(reply: str, question: str, comparer: Comparer) -> str | None:
    # Three echoes of the question would agree perfectly.
    return None if echoes_question(reply, question) else comparer.read(reply, question)
