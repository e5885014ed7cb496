"""What became of a quiz's questions, in SimpleQA's terms. docs/statistics.md defines each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.evaluation.intervals import Measured, auc_interval, measured_share
from askagain.evaluation.resampling import Bootstrap, Estimate, ratio
from askagain.labelling.labels import flag


@dataclass(frozen=True)
class Outcomes:
    """A flag for each item."""

    correct: NDArray
    incorrect: NDArray
    declined: NDArray
    answerable: NDArray

    @classmethod
    def of(cls, labels: pd.DataFrame) -> Self:
        label, comparable = labels["label"], flag(labels, "comparable", True)
        flags = (
            (label == "grounded") & comparable,
            (label == "hallucinated") & comparable,
            (label == "unknown") & flag(labels, "not_attempted"),
            # A log that calls an answer right says that its question has one.
            (label == "grounded") | flag(labels, "answerable", True),
        )
        return cls(*(each.to_numpy(bool) for each in flags))

    @property
    def graded(self) -> NDArray:
        return self.correct | self.incorrect

    def f_score(self, bootstrap: Bootstrap, among: NDArray) -> Estimate | None:
        """None if no question has an answer, or if none of the attempts at those is graded."""
        tried = self.answerable & ~self.declined
        parts = np.array(
            [self.correct, tried & self.graded, tried, ~self.declined, self.answerable]
        )
        kinds, rows = np.nonzero(parts & among)
        if np.isnan(value := float(_f_score(*(parts & among).sum(axis=1)))):
            return None
        draws = _f_score(*bootstrap.counts(rows, kinds, len(parts)).astype(float))
        rows = np.flatnonzero(among & (self.graded | self.declined & self.answerable))
        return Estimate(value, draws, len(rows), bootstrap.n_units(rows), bootstrap.freedom(rows))


def _f_score(
    correct: NDArray, graded: NDArray, tried: NDArray, attempts: NDArray, answerable: NDArray
) -> NDArray:
    # To count an ungraded reply as wrong, or to leave it out beside the declined, would lower it.
    right = np.where(tried > 0, ratio(correct * tried, graded), 0)
    return np.where(answerable > 0, ratio(2 * right, attempts + answerable), np.nan)


def outcome_columns(found: Outcomes, bootstrap: Bootstrap) -> dict[str, float]:
    """Those of every question, and `bootstrap` resamples them all."""
    declined, answerable, every = found.declined, found.answerable, np.ones_like(found.declined)
    shares = {
        "correct": (every, found.correct),
        "incorrect": (every, found.incorrect),
        "not_attempted": (every, declined & answerable),
        "rightly_declined": (every, declined & ~answerable),
        "ungraded": (every, ~declined & ~found.graded),
        "declined_unanswerable": (~answerable, declined),
        "declined_answerable": (answerable, declined),
    }
    measured = {name: measured_share(bootstrap, *both) for name, both in shares.items()}
    f_score = found.f_score(bootstrap, every)
    measured["f_score"] = Measured(f_score.value, *auc_interval(f_score)) if f_score else Measured()
    return {
        "n_questions": len(every) or np.nan,
        "n_unanswerable": int((~answerable).sum()),
        "n_not_attempted": int((declined & answerable).sum()),
        **{key: end for name in measured for key, end in measured[name].columns(name).items()},
    }
