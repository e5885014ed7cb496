"""The learned detector: a logistic regression whose few coefficients can be read and stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.config.queries import Query
from askagain.evaluation.detectors import Scores
from askagain.evaluation.features import (
    folds,
    free_signals,
    label_flags,
    query_features,
    splits_by_subject,
    subject_codes,
)
from askagain.evaluation.resampling import ENOUGH_SUBJECTS

Columns = Mapping[str, NDArray[np.float64]]

_MIN_LABELS = 50
MIN_PER_LABEL = 10
_MIN_PER_LABEL_TO_FIT = 5
_INVERSE_PENALTY = 0.1  # strong shrinkage, since a filter may fit on only 30 items


@dataclass(frozen=True)
class Term:
    """Adds weight × (value − mean) ÷ scale to the log-odds. A null value adds nothing."""

    feature: str
    is_null: bool  # the value is then 1 where the feature is null and 0 elsewhere
    mean: float
    scale: float
    weight: float = 1.0

    def contribution(self, columns: Columns) -> NDArray[np.float64]:
        values = _values(columns[self.feature], self.is_null)
        return np.where(np.isnan(values), 0, self.weight * (values - self.mean) / self.scale)


@dataclass(frozen=True)
class LinearDetector:
    intercept: float
    terms: tuple[Term, ...]

    @classmethod
    def fit(cls, columns: Columns, grounded: NDArray[np.bool_]) -> Self:
        # Applying a saved filter must not pay for this import.
        from sklearn.linear_model import LogisticRegression

        terms = _varying_terms(columns)
        if not terms:
            return cls(0.0, ())
        # Unbalanced, the intercept follows the fitted items' rate, which is high just when the
        # held-out rate is low. Pooled over folds, that drags a chance AUC below 0.5.
        model = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced")
        model.fit(np.column_stack([term.contribution(columns) for term in terms]), grounded)
        weighed = zip(terms, map(float, model.coef_[0]), strict=True)
        return cls(float(model.intercept_[0]), tuple(replace(t, weight=w) for t, w in weighed))

    def score(self, columns: Columns, answered: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Scores in 0..1; null for an item that no query `answered`."""
        # Summed term by term: a matrix product may round equal rows differently and undo a tie.
        log_odds = np.full(len(answered), self.intercept)
        for term in self.terms:
            log_odds += term.contribution(columns)
        return np.where(answered, np.round((1 + np.tanh(log_odds / 2)) / 2, 12), np.nan)


def can_fit(grounded: NDArray[np.bool_]) -> bool:
    return bool(min(grounded.sum(), (~grounded).sum()) >= _MIN_PER_LABEL_TO_FIT)


def enough_labels(grounded: NDArray[np.bool_]) -> bool:
    """To judge a fit out of fold."""
    rarer = min(grounded.sum(), (~grounded).sum())
    return bool(len(grounded) >= _MIN_LABELS and rarer >= MIN_PER_LABEL)


def as_columns(table: pd.DataFrame) -> Columns:
    return {name: table[name].to_numpy(dtype=float) for name in table}


def take(columns: Columns, rows: NDArray[np.bool_]) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def learned_scores(
    items: pd.DataFrame,
    labels: pd.DataFrame,
    scores: Scores,
    queries: Sequence[Query],
    seed: int = 0,
) -> tuple[pd.DataFrame, str]:
    """Out-of-fold scores with the free signals (`learned`) and without (`learned_queries`).

    Items without a usable label were fitted on by no fold, and get the mean over the folds.
    The note says why there are no columns, or that the folds are not grouped by subject.
    """
    asked = query_features(items, scores, queries)
    flags = label_flags(labels, asked.index)
    answered = asked.notna().any(axis=1).to_numpy(dtype=bool)
    grounded, usable = flags["grounded"].to_numpy(), flags["usable"].to_numpy()
    subjects = subject_codes(items)[usable]
    held_out = []
    for fold in folds(subjects, np.random.default_rng(seed)):
        held_out.append(usable.copy())
        held_out[-1][usable] = fold
    fitted_on = [usable & answered & ~fold for fold in held_out]

    table = pd.DataFrame(index=asked.index)
    note = _too_few(grounded[usable & answered], [grounded[rows] for rows in fitted_on])
    if not note:
        both = asked.join(free_signals(items, scores))
        for name, features in (("learned", both), ("learned_queries", asked)):
            columns = as_columns(features)
            by_fold = np.array(
                [
                    LinearDetector.fit(take(columns, rows), grounded[rows]).score(columns, answered)
                    for rows in fitted_on
                ]
            )
            table[name] = np.select(held_out, list(by_fold), default=by_fold.mean(axis=0))
        if not splits_by_subject(subjects):
            note = f"Folds split items, since fewer than {ENOUGH_SUBJECTS} subjects have labels."
    return table.reindex(pd.Index(items["item_id"], name="item_id", dtype="str")), note


def _too_few(grounded: NDArray[np.bool_], by_fold: Sequence[NDArray[np.bool_]]) -> str:
    n_grounded, n_hallucinated = int(grounded.sum()), int((~grounded).sum())
    if not enough_labels(grounded):
        return (
            f"Too few labels to learn from: {n_grounded} grounded and {n_hallucinated} "
            f"hallucinated items have a score. It takes {_MIN_LABELS}, with {MIN_PER_LABEL} "
            "of each."
        )
    if not all(map(can_fit, by_fold)):
        return (
            "Too few labels to learn from: nearly all items with the rarer label fall in one "
            "fold. Label items of more subjects."
        )
    return ""


def _varying_terms(columns: Columns) -> list[Term]:
    terms = []
    for feature, column in columns.items():
        for is_null in (False, True):
            values = _values(column, is_null)
            known = values[~np.isnan(values)]
            if len(known) and np.ptp(known) > 1e-12:
                terms.append(Term(feature, is_null, float(known.mean()), float(known.std())))
    return terms


def _values(column: NDArray[np.float64], is_null: bool) -> NDArray[np.float64]:
    return np.isnan(column).astype(float) if is_null else column
