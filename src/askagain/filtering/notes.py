"""Why a filter keeps nothing, and about how many labels would change that."""

import math

from askagain.filtering.calibration import FIT_SHARE, MIN_LABELS_TO_SPLIT
from askagain.filtering.confidence import clean_items_needed


def fewest_labels(fdr: float, confidence: float | None, share_kept: float = 1.0) -> int:
    """The labels that it takes to keep `share_kept` of a batch, if no invented item ranks there."""
    if confidence is None:
        needed = 1 / (fdr * share_kept) - 1
    else:
        needed = clean_items_needed(fdr, confidence, share_kept) / share_kept
    if needed >= MIN_LABELS_TO_SPLIT:
        needed /= 1 - FIT_SHARE
    return max(1, math.ceil(round(needed, 9)))


def why_nothing_is_kept(n_labels: int, fdr: float, confidence: float | None) -> str:
    target = f"an FDR of {fdr:g}" + (f" with confidence {confidence:g}" if confidence else "")
    half, tenth = (fewest_labels(fdr, confidence, share) for share in (0.5, 0.1))
    if n_labels >= tenth:
        return (
            f"Nothing is kept: {n_labels} labels show no group of items to be within {target}. "
            "Raise `fdr`, add a query that separates better, or label more items."
        )
    return (
        f"Nothing is kept: {n_labels} usable labels are too few for {target} with these scores. "
        f"Even a perfect detector needs about {half} labels to keep half of the items, and "
        f"{tenth} to keep only the best tenth. Label more items, or raise `fdr`."
    )
