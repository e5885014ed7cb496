"""What grading a reply gives."""

from dataclasses import dataclass
from typing import Literal

from askagain.reading.refusals import declines

Label = Literal["correct", "incorrect", "not_attempted", "unknown"]
# A probability between these leaves a reply in doubt.
DOUBT = (0.4, 0.6)


@dataclass(frozen=True)
class Grade:
    label: Label
    probability: float  # That a person would call the reply correct.
    reason: str

    @property
    def is_likely(self) -> bool:
        return self.probability > 0.5

    @property
    def in_doubt(self) -> bool:
        """Whether the reply has an answer that could be right or wrong, for a judge to settle."""
        return self.label == "unknown" and DOUBT[0] < self.probability < DOUBT[1]


DECLINES = Grade("not_attempted", 0.01, "declines to answer")
MAY_DECLINE = Grade("unknown", 0.05, "may be declining")


def certain(right: bool, reason: str) -> Grade:
    # Keys are sometimes stale or incomplete, so people accept a few answers that differ.
    return Grade("correct", 0.99, reason) if right else Grade("incorrect", 0.05, reason)


def in_doubt(likely: bool, reason: str) -> Grade:
    return Grade("unknown", 0.55 if likely else 0.45, reason)


def no_answer(text: str) -> Grade:
    return DECLINES if declines(text) else Grade("unknown", 0.05, "no answer could be read")
