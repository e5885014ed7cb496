"""How often a model hallucinates, with an interval for chance and bounds for missing labels."""

import numpy as np
import pandas as pd

from askagain.evaluation import audit
from askagain.evaluation.checked_rate import checked_columns
from askagain.evaluation.intervals import share_interval
from askagain.evaluation.resampling import Bootstrap, spread

# Null where the items were not generated here.
GENERATION_COUNTS = ("n_duplicates", "n_refused", "n_unanswered", "n_filtered")


def rate_row(
    labels: pd.DataFrame, generation: pd.DataFrame | None, bootstrap: Bootstrap
) -> dict[str, object]:
    """`labels` holds every item, with its subject; `bootstrap` resamples the counted ones."""
    label = labels["label"]
    hallucinated = (label[labels["counted"]] == "hallucinated").to_numpy(bool)
    rate = low = high = np.nan
    clustering = 1.0
    if len(hallucinated):
        estimate = bootstrap.share(np.arange(len(hallucinated)), hallucinated)
        rate, (low, high) = estimate.value, share_interval(estimate)
        if bootstrap.resampled == "subjects" and 0 < rate < 1:
            clustering = float(spread(estimate.draws)) * len(hallucinated) / (rate * (1 - rate))
    n_refused, n_filtered, n_unanswered = _subjects_without_items(labels, generation)
    return {
        "n_items": len(labels),
        "n_grounded": int((~hallucinated).sum()),
        "n_hallucinated": int(hallucinated.sum()),
        "n_unknown": int((label == "unknown").sum()),
        "n_not_comparable": int(((label != "unknown") & ~labels["counted"]).sum()),
        "rate": rate,
        "ci_low": low,
        "ci_high": high,
        "bound_low": float((label == "hallucinated").mean()),
        "bound_high": float((label != "grounded").mean()),
        "resampled": bootstrap.resampled,
        "n_duplicates": None if generation is None else count_duplicates(generation),
        "n_refused": n_refused,
        "n_unanswered": n_unanswered,
        "n_filtered": n_filtered,
        **checked_columns(labels, clustering),
    }


def count_duplicates(generation: pd.DataFrame | None) -> int:
    return 0 if generation is None or generation.empty else int(generation["n_duplicates"].sum())


def without_labels(labels: pd.DataFrame) -> str:
    """Why there is neither a rate nor an AUC; "" if some item has a usable label."""
    if labels.empty:
        return "there are no items (read the generating replies, or try another model or prompt)"
    if labels["counted"].any():
        return ""
    remedies = [note.text for note in audit.label_notes(labels)]
    remedy = "; ".join(remedies) or "label some items in a `corrections` file"
    return f"no item has a usable label ({remedy})"


def _subjects_without_items(
    labels: pd.DataFrame, generation: pd.DataFrame | None
) -> tuple[int | None, ...]:
    """How many subjects gave no item: those refused, those filtered, and the rest."""
    if generation is not None and generation.empty:
        return 0, 0, 0
    # A published recording has no `finish`, and keeps only the replies that gave an item.
    if generation is None or ("finish" in generation and generation["finish"].isna().all()):
        return None, None, None
    barren = generation[~generation["subject"].isin(labels["subject"])]
    refused = set(barren.loc[barren["outcome"] == "refusal", "subject"])
    filtered = set(barren.loc[barren["outcome"] == "filtered", "subject"]) - refused
    return len(refused), len(filtered), barren["subject"].nunique() - len(refused | filtered)
