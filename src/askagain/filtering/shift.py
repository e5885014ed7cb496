"""Whether a batch is like the items that a filter was calibrated on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import rel_entr

from askagain.filtering.confidence import score_steps
from askagain.filtering.promise import effective_subjects
from askagain.notes import Note

SHIFTED = "shifted"

# Of one share's log likelihood ratio. Chance passes it once in 5,000, and we test at most 42.
_CLEAR = 7
_MOSTLY = 0.8


@dataclass(frozen=True)
class Reference:
    """Items of one subject count as one, so that they raise no false alarm."""

    reached: tuple[tuple[float, float], ...] = ()  # scores, each with the share that is as high
    n: float = 0
    copied: float | None = None  # the share whose samples are all copies of the answer

    @classmethod
    def of(cls, scores: NDArray, subjects: NDArray[np.intp], copied: NDArray | None) -> Self:
        if not (scored := ~np.isnan(scores)).any():
            return cls()
        steps = np.unique(score_steps(scores)).tolist()
        reached = tuple((step, float(np.mean(scores[scored] >= step))) for step in steps)
        share = None if copied is None else float(copied[scored].mean())
        return cls(reached, effective_subjects(subjects[scored]), share)

    def shift(
        self, scores: NDArray, subjects: NDArray[np.intp], copied: NDArray | None
    ) -> Note | None:
        if not (batch := self.of(scores, subjects, copied)).n:
            return None
        scores = scores[~np.isnan(scores)]
        tests = [(then, np.mean(scores >= step), batch.n) for step, then in self.reached]
        copies = (batch.copied or 0) >= max(_MOSTLY, self.copied or 0)
        if copies and self.copied is not None:
            # Copies have a common cause that no subject explains, so each row counts for more.
            tests.append((self.copied, batch.copied, np.sqrt(batch.n * len(scores))))
        if not any(_evidence(then, self.n, now, n) > _CLEAR for then, now, n in tests):
            return None
        cause = "Has the model, its prompt or the kind of question changed? Label some of these."
        if copies:
            cause = (
                f"In {batch.copied:.0%} of them every sample is a copy of the answer, as at "
                "temperature 0 or from a cache. Draw the samples at a temperature near 1."
            )
        return Note(
            SHIFTED,
            "The FDR is not promised: these answers score unlike those that the filter was "
            f"fitted on. {cause}",
        )


def _evidence(first: float, n_first: float, second: float, n_second: float) -> float:
    """The log likelihood ratio of two shares against one."""
    both = (first * n_first + second * n_second) / (n_first + n_second)
    both = min(max(both, 1e-12), 1 - 1e-12)
    return sum(
        n * (rel_entr(share, both) + rel_entr(1 - share, 1 - both))
        for share, n in ((first, n_first), (second, n_second))
    )
