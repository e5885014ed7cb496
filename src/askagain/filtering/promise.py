"""What can be promised of the FDR.

Nothing can if the labels come from a few large subjects: the calibration may then hold no bad
subject at all, and nothing in it shows that.
"""

import numpy as np
from numpy.typing import NDArray

from askagain.notes import Note

NO_PROMISE = "no_promise"

# Where each bound began to hold in benchmarks/filter.py. Only the second allows for subjects.
_SUBJECTS_FOR_CONFORMAL, _SUBJECTS_FOR_CONFIDENCE = 100, 40
_NEARLY_ALONE = 1.5  # items to a subject


def effective_subjects(subjects: NDArray[np.intp]) -> float:
    """As many subjects of one size as would say as much as these (Kish)."""
    sizes = np.unique(subjects, return_counts=True)[1]
    return float(sizes.sum() ** 2 / max((sizes**2).sum(), 1))


def too_few_subjects(
    subjects: NDArray[np.intp], confidence: float | None, noun: str = "subject"
) -> Note | None:
    """`subjects` has the subject of each calibration item."""
    needed = _SUBJECTS_FOR_CONFORMAL if confidence is None else _SUBJECTS_FOR_CONFIDENCE
    effective, counted = effective_subjects(subjects), len(np.unique(subjects))
    if effective >= needed or len(subjects) <= _NEARLY_ALONE * effective:
        return None
    uneven = f", so uneven that they count as {effective:.0f}" if counted >= needed else ""
    return Note(
        NO_PROMISE,
        f"The FDR is not promised for new {noun}s: the filter was calibrated on only {counted} "
        f"{noun}{'s' * (counted > 1)}{uneven}, and it takes {needed}. Label more {noun}s, not "
        "more of each.",
    )
