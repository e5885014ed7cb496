"""A judge: a further model that sees contradiction and paraphrase, which words alone do not."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Pair(NamedTuple):
    sample: str
    claim: str
    question: str | None = None


def is_nli(judge: object) -> bool:
    return isinstance(judge, str) and judge.partition(":")[0] == "nli"


class Judge(Protocol):
    """Each method gives a number from 0 to 1 for each pair, or None where it cannot tell."""

    @property
    def name(self) -> str:
        """Part of a score's method, so that a filter is not used with another judge."""

    @property
    def context(self) -> int:
        """How many of a sample's sentences it is shown: those nearest to the claim."""

    def same_answers(self, pairs: Sequence[Pair]) -> Sequence[float | None]:
        """Whether the sample gives the claim's answer to the question."""

    def bears_out(self, pairs: Sequence[Pair]) -> Sequence[float | None]:
        """Whether these sentences of a sample bear out the claim, which is a sentence."""
