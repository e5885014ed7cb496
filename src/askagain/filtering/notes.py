"""Why a filter keeps or promises nothing, and what would change that."""

import math

import numpy as np
from numpy.typing import NDArray

from askagain.filtering.basis import Basis
from askagain.filtering.calibration import FIT_SHARE, LABELS_TO_LEARN
from askagain.filtering.confidence import Candidates, clean_items_needed, effective_subjects
from askagain.notes import FEW_LABELS, NO_PROMISE, WEAK_SCORES, Note, counted
from askagain.scoring.default import GROUNDING

# Where each bound began to hold in benchmarks/filters/. Only the second allows for subjects.
_SUBJECTS_FOR_CONFORMAL, _SUBJECTS_FOR_CONFIDENCE = 100, 40
_NEARLY_ALONE = 1.5  # items to a subject
_PLENTY = 10  # samples, beyond which more add little


def fewest_labels(fdr: float, confidence: float | None, share_kept: float = 1.0) -> int:
    """The labels that it takes to keep `share_kept` of a batch, if no invented item ranks there."""
    if confidence is None:
        needed = 1 / (fdr * share_kept) - 1
    else:
        needed = clean_items_needed(fdr, confidence, share_kept) / share_kept
    if needed >= LABELS_TO_LEARN:
        needed /= 1 - FIT_SHARE
    return max(1, math.ceil(round(needed, 9)))


def why_nothing_is_kept(
    n_labels: int,
    fdr: float,
    confidence: float | None,
    basis: Basis,
    found: Candidates | None = None,
) -> Note:
    """With a `confidence`, the labels in `found` show how far each remedy would go."""
    target = f"an FDR of {fdr:g}" + (f" with confidence {confidence:g}" if confidence else "")
    half, tenth = (fewest_labels(fdr, confidence, share) for share in (0.5, 0.1))
    more = laxer = None
    if found and confidence:
        more = found.target(fdr, confidence).labels_in_reach(n_labels)
        laxer = found.laxer(fdr, confidence)
    # Once there are enough to estimate from, the estimate says whether more would help.
    are_few = bool(more) or n_labels < (3 * half if found else tenth)
    remedies = [
        f"a laxer target ({laxer.fdr:g} would keep {laxer.kept:.0%})" if laxer else "a laxer `fdr`",
        f"better scores ({_for_better_scores(basis)})",
    ]
    text = f"Nothing is kept: {n_labels:,} labels show no group of items to be within {target}."
    if are_few:
        usable = counted(n_labels, "usable label") + (" is" if n_labels == 1 else " are")
        text = f"Nothing is kept: {usable} too few for {target}."
        remedies.insert(
            0, f"about {counted(more, 'more label')} like these" if more else "more labels"
        )
    if n_labels < (half if found else tenth):
        text += (
            f" Even a perfect detector needs about {half} labels to keep half of the items, and "
            f"{tenth} to keep only the best tenth."
        )
    text += f" What would help: {'; '.join(remedies[:-1])}; or {remedies[-1]}."
    return Note(FEW_LABELS if are_few else WEAK_SCORES, text)


def _for_better_scores(basis: Basis) -> str:
    if basis.protocol:
        return "draw more samples, or add a query that separates better"
    method = basis.method
    lacking = {
        f"draw {_PLENTY} samples with `askagain check --model`": method.n_samples < _PLENTY,
        "give each answer its `context`": GROUNDING not in method.name,
        "name a `--judge`": method.n_samples and ":" not in method.base,
    }
    return ", or ".join(way for way, lacks in lacking.items() if lacks) or "try a stronger judge"


def too_few_subjects(
    subjects: NDArray[np.intp], confidence: float | None, noun: str = "subject"
) -> Note | None:
    """`subjects` has the subject of each calibration item.

    Nothing can be promised if the labels come from a few large subjects: the calibration may then
    hold no bad subject at all, and nothing in it shows that.
    """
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
