"""Why a filter keeps nothing, and about how many labels would change that."""

import math

from askagain.filtering.calibration import FIT_SHARE, LABELS_TO_LEARN
from askagain.filtering.confidence import clean_items_needed
from askagain.notes import Note

FEW_LABELS, WEAK_SCORES = NOTHING_KEPT = ("few_labels", "weak_scores")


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
    n_labels: int, fdr: float, confidence: float | None, more_labels: int | None = None
) -> Note:
    target = f"an FDR of {fdr:g}" + (f" with confidence {confidence:g}" if confidence else "")
    half, tenth = (fewest_labels(fdr, confidence, share) for share in (0.5, 0.1))
    few = f"Nothing is kept: {n_labels:,} usable labels are too few for {target} with these scores."
    if more_labels:
        few += f" If further ones look like these, it takes about {more_labels:,} more labels."
    if n_labels < (half if more_labels else tenth):
        few += (
            f" Even a perfect detector needs about {half} labels to keep half of the items, and "
            f"{tenth} to keep only the best tenth. Label more items, or raise `fdr`."
        )
    if more_labels or n_labels < tenth:
        return Note(FEW_LABELS, few)
    return Note(
        WEAK_SCORES,
        f"Nothing is kept: {n_labels:,} labels show no group of items to be within {target}. "
        "Raise `fdr`, draw more samples, or add a query that separates better.",
    )
