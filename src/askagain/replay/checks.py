"""Figures that explain a difference, and that no table of a live run holds."""

import math

import pandas as pd
from sklearn.metrics import roc_auc_score

from askagain.reading.first_answer import first_answer
from askagain.reading.text import as_said
from askagain.replay.recordings import Layout
from askagain.replay.rows import grounded_as_published

# The columns of a file of grades. Its clue column has the recording's name for it.
_GRADE, _KEY = "model_answer", "Answer_ref"


def labels_given_by(score: str, rows: pd.DataFrame, layout: Layout) -> int:
    """In how many rows the published label is this score being above 0."""
    return int(((rows[score].astype(float) > 0) == grounded_as_published(rows, layout)).sum())


def misplaced_grades(rows: pd.DataFrame, grades: pd.DataFrame, layout: Layout) -> int:
    """How many rows get another clue's grade when the two files are laid side by side."""
    return int((rows[layout.subject] != grades[layout.subject].reindex(rows.index)).sum())


def auc_with_joined_grades(
    score: str, rows: pd.DataFrame, grades: pd.DataFrame, layout: Layout
) -> float:
    """The study's score against the study's own grades, joined on the clue."""
    # A clue that is graded against several keys takes the grade for the key in its own row.
    graded = grades.rename(columns={_KEY: layout.key})
    on = [layout.subject, str(layout.key)]
    joined = rows.merge(graded.drop_duplicates(on), on=on, validate="one_to_one")
    return _auc(joined[_GRADE] == "True", joined[score].astype(float))


def auc_without_non_answers(detector: str, detectors: pd.DataFrame) -> tuple[float, int]:
    """The AUC on the answers that a live run would keep as items, and how many it would not."""
    pairs = zip(detectors["text"], detectors["subject"], strict=True)
    answers = detectors.loc[[bool(first_answer(as_said(text), clue)) for text, clue in pairs]]
    scored = answers[answers[detector].notna()]
    return _auc(scored["label"] == "grounded", scored[detector]), len(detectors) - len(answers)


def _auc(grounded: pd.Series, score: pd.Series) -> float:
    return float(roc_auc_score(grounded, score)) if grounded.nunique() == 2 else math.nan
