"""The AUC table: one row per detector, with its intervals and warnings."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from askagain.evaluation import audit
from askagain.evaluation.adjusted import adjusted_table
from askagain.evaluation.calibration import Probabilities, brier
from askagain.evaluation.comparisons import Aucs, beats_baselines
from askagain.evaluation.detectors import Detector
from askagain.evaluation.ece import ece
from askagain.evaluation.intervals import auc_interval, delong_interval
from askagain.evaluation.lineup import LEARNED, Lineup
from askagain.evaluation.rate import without_labels
from askagain.evaluation.rejection import rejection_measures
from askagain.notes import Note, note_columns

_FIGURES = ("auc", "ci_low", "ci_high", "delong_low", "delong_high")


def auc_table(
    lineup: Lineup,
    aucs: Aucs,
    probabilities: Probabilities,
    labels: pd.DataFrame,
    warnings: list[Note],
) -> pd.DataFrame:
    """`warnings` concern the items or labels, and so every row."""
    table = pd.DataFrame([_row(each, lineup, aucs, labels, warnings) for each in lineup.detectors])
    names, contenders = table["detector"], lineup.names("query", "ensemble")
    table["own"] = names == lineup.own
    # A detector that skips the hard items is not better for it.
    covers = table["coverage"] >= audit.LOW_COVERAGE
    table["best"] = names == _best(table[names.isin(contenders) & ~names.isin(LEARNED) & covers])
    verdicts = beats_baselines(aucs, contenders, lineup.names("baseline"))
    table["beats_baselines"] = pd.array([verdicts.get(name) for name in names], dtype="str")
    table = table.join(adjusted_table(aucs, contenders), on="detector")
    table["same_as"] = names.map(_same_as(lineup.scores, contenders)).astype("str")
    table = table.join(pd.DataFrame([_measures(name, aucs, probabilities) for name in names]))
    for column in ("note", "notes"):
        table[column] = table.pop(column)
    return table


def _row(
    detector: Detector, lineup: Lineup, aucs: Aucs, labels: pd.DataFrame, warnings: list[Note]
) -> dict[str, object]:
    name = detector.name
    score, grounded = aucs.scored(name)
    # A question that was declined has no answer to score.
    coverage = float(lineup.scores[name][~labels["declined"]].notna().mean())
    figures = [np.nan] * len(_FIGURES)
    if estimate := aucs.of(name):
        auc = float(roc_auc_score(grounded, score))
        low, high = auc_interval(estimate)
        figures = [auc, min(low, auc), max(high, auc), *delong_interval(score, grounded)]
        notes = [audit.leak(score, grounded), audit.small_class(grounded), audit.constant(score)]
        notes += lineup.notes[name]
    elif coverage == 0 and len(np.unique(aucs.grounded)) == 2:
        reason = "; ".join(note.text for note in lineup.notes[name]) or "no item has this score"
        notes = [Note("no_auc", f"no AUC: {reason}")]
    else:
        reason = without_labels(labels) or _one_class(grounded if coverage else aucs.grounded)
        notes = [Note("no_auc", f"no AUC: {reason}"), *lineup.notes[name]]
        # The reason for a missing class may be that its items could not be labelled.
        notes += audit.label_notes(labels) if labels["counted"].any() else []
    return {
        "detector": name,
        "kind": detector.kind,
        **dict(zip(_FIGURES, figures, strict=True)),
        "n_grounded": int(grounded.sum()),
        "n_hallucinated": int((~grounded).sum()),
        "n_unknown": int((labels["label"] == "unknown").sum()),
        "coverage": coverage,
        "resampled": aucs.bootstrap.resampled,
        "tokens": lineup.tokens[name],
        **note_columns([*notes, audit.low_coverage(coverage), *warnings]),
    }


def _measures(name: str, aucs: Aucs, probabilities: Probabilities) -> dict[str, float]:
    aurc, prr = rejection_measures(aucs.scores[name], aucs.grounded, aucs.bootstrap)
    columns = aurc.columns("aurc") | prr.columns("prr")
    for prefix, calibrated in (("", False), ("calibrated_", True)):
        probability = probabilities.get((name, calibrated), np.empty(0))
        given = probability, aucs.grounded, aucs.bootstrap, calibrated
        columns |= ece(*given).columns(f"{prefix}ece") | brier(*given).columns(f"{prefix}brier")
    return columns


def _one_class(grounded: NDArray) -> str:
    if not len(grounded):
        return "no labelled item has this score"
    size, found = len(grounded), "grounded" if grounded[0] else "hallucinated"
    return f"one class only (all {size} usable items are {found}, so add subjects or labels)"


def _best(candidates: pd.DataFrame) -> str | None:
    """The highest AUC. A tie goes to the method's own ensemble, then to the earlier row."""
    auc = candidates.sort_values("own", ascending=False, kind="stable").set_index("detector")["auc"]
    return auc.round(12).idxmax() if auc.notna().any() else None


def _same_as(scores: pd.DataFrame, names: list[str]) -> dict[str, str]:
    """For each of `names` that scores every item as an earlier one does, the first such."""
    twins = {}
    for place, name in enumerate(names):
        same = (other for other in names[:place] if scores[other].equals(scores[name]))
        if scores[name].notna().any() and (original := next(same, None)):
            twins[name] = original
    return twins
