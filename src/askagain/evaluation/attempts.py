"""The questions that a model did not attempt, which are neither right nor hallucinated."""

import pandas as pd

from askagain.notes import Note


def attempted(labels: pd.DataFrame) -> pd.DataFrame:
    return labels[~labels["not_attempted"]] if "not_attempted" in labels else labels


def attempt_columns(labels: pd.DataFrame) -> dict[str, float]:
    """The share is null for a labeller that cannot tell."""
    count = len(labels) - len(attempted(labels))
    known = "not_attempted" in labels and len(labels)
    return {
        "n_not_attempted": count,
        "not_attempted": count / len(labels) if known else float("nan"),
    }


def self_graded(labels: pd.DataFrame) -> Note | None:
    count = int(labels["self_graded"].sum()) if "self_graded" in labels else 0
    text = f"the model graded {count} of its own answers (name another model as `grader`)"
    return Note("self_graded", text) if count else None
