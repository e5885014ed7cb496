"""One model and task: a verdict for every item, the held-out trials, and the filter to save."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from askagain.config.queries import Query
from askagain.evaluation.detectors import Scores
from askagain.evaluation.features import folds, label_flags, splits_by_subject
from askagain.evaluation.resampling import ENOUGH_SUBJECTS
from askagain.filtering.calibration import Batch, calibrate
from askagain.filtering.fitted import FittedFilter
from askagain.filtering.notes import why_nothing_is_kept
from askagain.filtering.trials import held_out_trials

log = logging.getLogger(__name__)

_TARGETS = (0.05, 0.1, 0.2, 0.3)
_N_SPLITS = 200
_PARTLY_FOUND = (
    "Look-ups are incomplete. The target holds for all items with this note together, "
    "not for the unlabelled ones among them alone."
)


def filter_cell(
    *,
    model: str,
    task: str,
    items: pd.DataFrame,
    labels: pd.DataFrame,
    scores: Scores,
    queries: Sequence[Query],
    fdr: float,
    confidence: float | None = None,
    seed: int = 0,
    own_items: bool = True,
) -> tuple[pd.DataFrame, pd.DataFrame, FittedFilter | None]:
    """The verdicts, the trials, and the filter (None if it would keep nothing of any batch)."""
    fitted = FittedFilter.fit(
        items,
        labels,
        scores,
        queries,
        fdr=fdr,
        confidence=confidence,
        seed=seed,
        own_items=own_items,
    )
    batch = Batch.of(items, scores, queries, own_items)
    flags = label_flags(labels, batch.ids)
    usable, labelled = flags["usable"].to_numpy(), flags["labelled"].to_numpy()
    known, grounded = batch[usable], flags["grounded"].to_numpy()[usable]

    rest = _by_filter(fitted, batch[~usable])
    if (labelled & ~usable).any():
        # Only all the rest is like the calibration items: without the titles that a catalogue
        # happened to find, it is richer in invented ones.
        rest["note"] = rest["note"].where(rest["note"] != "", _PARTLY_FOUND)
    judged = [rest]
    judged += _cross_fitted(fitted, known, grounded)
    verdicts = (
        items[["item_id", "subject", "text"]]
        .astype({"item_id": "str"})
        .reset_index(drop=True)
        .join(pd.concat(judged).join(flags["labelled"]), on="item_id", validate="one_to_one")
    )[["item_id", "text", "score", "keep", "labelled", "note", "subject"]]
    unlabelled = verdicts[~verdicts["labelled"]]
    if fitted.note or (len(unlabelled) and not unlabelled["keep"].any()):
        reason = why_nothing_is_kept(fitted.n_labels, fdr, confidence)
        log.warning("%s, %s: %s", model, task, reason)

    trials = held_out_trials(
        known,
        grounded,
        targets=sorted({*_TARGETS, fdr}),
        confidence=confidence,
        n_splits=_N_SPLITS,
        seed=seed,
    )
    trials["note"] = [
        _trial_note(known, target, kept, confidence)
        for target, kept in zip(trials["target"], trials["kept"], strict=True)
    ]
    trials["promised"] = fitted.no_promise is None
    if fitted.no_promise:
        log.warning("%s, %s: %s", model, task, fitted.no_promise.text)
        for table in (verdicts, trials):
            table["note"] = (table["note"].astype("str") + " " + fitted.no_promise.text).str.strip()
    trials.insert(0, "task", task)
    trials.insert(0, "model", model)
    return verdicts, trials, None if fitted.note else fitted


def _by_filter(fitted: FittedFilter, batch: Batch) -> pd.DataFrame:
    scores = batch.scored_by(fitted.detector)
    keep = fitted.rule.keeps(scores, fitted.seed)
    reason = why_nothing_is_kept(fitted.n_labels, fitted.fdr, fitted.confidence)
    return _verdicts(batch, scores, keep, reason)


def _cross_fitted(
    fitted: FittedFilter, known: Batch, grounded: NDArray[np.bool_]
) -> list[pd.DataFrame]:
    """Each fold as a batch of its own, judged by a filter that saw only the other folds."""
    judged = []
    for fold in folds(known.subjects, np.random.default_rng([fitted.seed, 3])):
        calibration = calibrate(known[~fold], grounded[~fold], fitted.seed)
        scores = known[fold].scored_by(calibration.detector)
        keep = calibration.rule(fitted.fdr, fitted.confidence).keeps(scores, fitted.seed)
        reason = why_nothing_is_kept(int((~fold).sum()), fitted.fdr, fitted.confidence)
        reason = fitted.note or f"In this fold, judged by the other folds' labels: {reason}"
        judged.append(_verdicts(known[fold], scores, keep, reason))
    return judged


def _verdicts(
    batch: Batch, scores: NDArray[np.float64], keep: NDArray[np.bool_], if_none_kept: str
) -> pd.DataFrame:
    note = np.where(np.isnan(scores), "No query gave this item a score.", "")
    table = pd.DataFrame({"score": scores, "keep": keep, "note": note}, index=batch.ids)
    return table if keep.any() else table.assign(note=if_none_kept)


def _trial_note(known: Batch, target: float, kept: float, confidence: float | None) -> str:
    if len(known) < 2:
        return why_nothing_is_kept(len(known), target, confidence)
    notes = []
    if not kept:
        notes.append(f"Each trial uses half of the {len(known)} labels.")
        notes.append(why_nothing_is_kept(len(known) // 2, target, confidence))
    elif confidence is not None:
        notes.append(f"Thresholds are chosen with confidence {confidence:g}.")
    if not splits_by_subject(known.subjects):
        notes.append(f"Items are split, since fewer than {ENOUGH_SUBJECTS} subjects have labels.")
    return " ".join(notes)
