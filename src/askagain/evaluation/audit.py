"""Warnings about results that look better, or mean less, than they are."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.evaluation.resampling import ENOUGH_SUBJECTS
from askagain.labelling.labels import flag
from askagain.notes import Note

FEW_OF_A_CLASS = 10
LEAK_MIN_ITEMS = 50
LEAK_MAX_ERRORS = 0.02
LOW_COVERAGE = 0.9
MANY = 0.2


def leak(score: NDArray, grounded: NDArray) -> Note | None:
    """Warn if one threshold, in either direction, all but reproduces the labels."""
    rarer = min(grounded.sum(), (~grounded).sum())
    if len(score) < LEAK_MIN_ITEMS or rarer < FEW_OF_A_CLASS:
        return None
    _, level = np.unique(score, return_inverse=True)
    # Errors of "grounded if above this level", for each level.
    errors = (~grounded).sum() + np.bincount(level, np.where(grounded, 1, -1)).cumsum()
    fewest = int(min(errors.min(), len(score) - errors.max()))
    # With a rare class, ignoring the score makes few errors too, so most of those must be gone.
    if fewest > LEAK_MAX_ERRORS * len(score) or 3 * fewest > rarer:
        return None
    return Note(
        "leak",
        f"suspected leak: one threshold on this score gives {len(score) - fewest} of "
        f"{len(score)} labels, so check that neither was made from the other",
    )


def small_class(grounded: NDArray) -> Note | None:
    counts = {"grounded": grounded.sum(), "hallucinated": (~grounded).sum()}
    few = [f"{count} {name}" for name, count in counts.items() if count < FEW_OF_A_CLASS]
    text = f"fewer than {FEW_OF_A_CLASS} items of a class ({', '.join(few)})"
    return Note("small_class", text) if few else None


def few_subjects(count: int) -> Note | None:
    remedy = "(add more, or set `whole_population: true` if there are no others)"
    if count == 1:
        return Note("one_subject", f"one subject, which says nothing of others {remedy}")
    text = f"only {count} subjects, so the intervals are wide {remedy}"
    return Note("few_subjects", text) if count < ENOUGH_SUBJECTS else None


def constant(score: NDArray) -> Note | None:
    return Note("constant", "constant scores, which rank nothing") if np.ptp(score) == 0 else None


def identical_samples(scores: pd.DataFrame) -> Note | None:
    """Warn if asking again gave the same text for nearly every item."""
    if "identical" not in scores:
        return None
    repeated = scores[scores["n_replies"] > 1] if "n_replies" in scores else scores
    # A server is not exactly repeatable even at temperature 0, so allow a few exceptions.
    if repeated.empty or repeated["identical"].eq(True).fillna(False).mean() < 0.98:
        return None
    text = "identical samples throughout, so a second sample adds nothing (raise the temperature)"
    return Note("identical_samples", text)


def low_coverage(coverage: float) -> Note | None:
    if not 0 < coverage < LOW_COVERAGE:
        return None
    return Note("low_coverage", f"low coverage: {_percent(coverage)} of items have a score")


def missing_members(members: pd.DataFrame) -> Note | None:
    """Warn if an ensemble is often the mean of only some of its members."""
    present = members.notna()
    partial = (present.any(axis=1) & ~present.all(axis=1)).mean()
    if not partial > 1 - LOW_COVERAGE:
        return None
    return Note("missing_members", f"{_percent(partial)} of items lack a member of this ensemble")


def duplicates(n_duplicates: int, n_items: int) -> Note | None:
    total = n_duplicates + n_items
    text = f"many duplicates: {n_duplicates} of {total} generated items, each counted once"
    return Note("duplicates", text) if n_duplicates > MANY * total else None


def self_graded(labels: pd.DataFrame) -> Note | None:
    count = flag(labels, "self_graded").sum()
    text = f"the model graded {count} of its own answers (name another model as `grader`)"
    return Note("self_graded", text) if count else None


def swayed(labels: pd.DataFrame) -> Note | None:
    count = flag(labels, "swayed").sum()
    text = f"you changed {count} of the labels with their scores in sight, which may flatter an AUC"
    return Note("swayed", text) if count else None


def unknown_labels(labels: pd.DataFrame) -> list[Note]:
    """Warn if many items stay out of the AUCs, with the labeller's reasons and remedies."""
    unused = labels[~labels["counted"]]
    if len(unused) <= MANY * len(labels):
        return []
    warning = f"many unknown labels: {len(unused)} of {len(labels)} items are left out"
    return [Note("unknown_labels", warning), *label_notes(labels)]


def label_notes(labels: pd.DataFrame) -> list[Note]:
    """The commonest reasons why items have no usable label."""
    notes = labels.loc[~labels["counted"], "note"]
    counts = notes[notes != ""].value_counts().sort_index()
    return [Note("labeller", note.rstrip(".")) for note in counts.nlargest(3).index]


def _percent(share: float) -> str:
    return "under 1%" if share < 0.01 else f"{share:.0%}"
