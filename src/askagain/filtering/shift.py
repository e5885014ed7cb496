"""Whether a batch is like the items that a filter was calibrated on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import rel_entr

from askagain.filtering.calibration import Batch
from askagain.filtering.confidence import correlation_within, effective_subjects, score_steps
from askagain.notes import SHIFTED, Note

# Of one share's log likelihood ratio. Chance passes it once in 5,000, and we test at most 42.
_CLEAR = 7


@dataclass(frozen=True)
class Reference:
    reached: tuple[tuple[float, float], ...] = ()  # scores, each with the share that is as high
    n: float = 0  # as many independent items would say as much
    copied: float | None = None  # the share whose samples are all copies of the answer
    together: float = 0  # how far the scores of one subject's items go together

    @classmethod
    def of(cls, batch: Batch, scores: NDArray[np.float64]) -> Self:
        batch, scores = batch[~np.isnan(scores)], scores[~np.isnan(scores)]
        if not len(batch):
            return cls()
        steps = np.unique(score_steps(scores)).tolist()
        reached = tuple((step, float(np.mean(scores >= step))) for step in steps)
        together = correlation_within(scores, batch.subjects)
        return cls(reached, _worth(batch, together), float(batch.copied.mean()), together)

    def shift(self, batch: Batch, scores: NDArray[np.float64]) -> Note | None:
        batch, scores = batch[~np.isnan(scores)], scores[~np.isnan(scores)]
        if not len(batch):
            return None
        copied, n = float(batch.copied.mean()), _worth(batch, self.together)
        shares = [(then, float(np.mean(scores >= step))) for step, then in self.reached]
        shares += [] if self.copied is None else [(self.copied, copied)]
        if not any(_evidence(then, self.n, now, n) > _CLEAR for then, now in shares):
            return None
        cause = "Has the model, its prompt or the kind of question changed? Label some of these."
        if copied > (0.5 if self.copied is None else self.copied) + 0.1:
            cause = (
                f"In {copied:.0%} of them every sample is a copy of the answer, as at temperature "
                "0 or from a cache. Draw the samples at a temperature near 1."
            )
        return Note(
            SHIFTED,
            "The FDR is not promised: these answers score unlike those that the filter was "
            f"fitted on. {cause}",
        )


def _worth(batch: Batch, together: float) -> float:
    """The answers to one question count as one, and those on one subject by Kish's formula."""
    by_subject = len(batch) / (1 + together * (len(batch) / effective_subjects(batch.subjects) - 1))
    return min(effective_subjects(batch.questions), by_subject)


def _evidence(first: float, n_first: float, second: float, n_second: float) -> float:
    """The log likelihood ratio of two shares against one."""
    both = np.clip((first * n_first + second * n_second) / (n_first + n_second), 1e-12, 1 - 1e-12)
    return sum(
        n * (rel_entr(share, both) + rel_entr(1 - share, 1 - both))
        for share, n in ((first, n_first), (second, n_second))
    )
