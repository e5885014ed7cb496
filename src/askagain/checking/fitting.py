"""From a labelled log to a filter."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from askagain.checking.entries import Choices, EntryScorer, Survey, surveyed
from askagain.errors import UserError
from askagain.filtering.promise import check_share
from askagain.filtering.score_filter import ScoreFilter
from askagain.identity import fingerprint
from askagain.inputs.logs import Log, LogEntry, log_name
from askagain.inputs.text import folded
from askagain.notes import Note
from askagain.progress import Progress
from askagain.scoring.method import Method

GRADED = "graded"

log = logging.getLogger(__name__)


class _Label(NamedTuple):
    score: float | None
    method: Method
    correct: bool
    graded: bool
    # What it may be wrong together with, from coarse to fine:
    subject: str | None
    question: str | None
    passage: str


def fit_log(
    source: Log, fdr: float, confidence: float, choices: Choices, columns: Mapping[str, str] | None
) -> ScoreFilter:
    check_share("fdr", fdr, example=0.1)
    check_share("confidence", confidence, example=0.9)
    name = log_name(source)
    with surveyed(source, columns, labels=True) as survey:
        scorer = EntryScorer.chosen(choices, None, survey.usual_samples, survey.signals)
        _refuse_if_unscorable(name, survey, scorer)
        labels, n_samples = list(_labels(survey, scorer)), scorer.n_samples
    if not labels:
        raise UserError(
            f"{name}: no answer has a label. Add a column `correct` (true or false), `gold` (the "
            "right answer) or `sentence_labels`."
        )
    methods = Counter(label.method for label in labels if label.score is not None)
    usable = [method for method, _ in methods.most_common() if method.n_samples == n_samples]
    if not usable:
        raise UserError(
            f"{name}: no labelled answer could be scored on {n_samples} samples. "
            "`askagain check` gives the reason for each."
        )
    alike = [label for label in labels if label.method == usable[0]]
    fitted = ScoreFilter.fit(
        np.array([label.score for label in alike], dtype=float),
        np.array([label.correct for label in alike]),
        _groupings(alike),
        method=usable[0],
        fdr=float(fdr),
        confidence=float(confidence),
    )
    for note in (warnings := (*fitted.notes, *_warnings(alike, len(labels)))):
        log.warning("Warning: %s: %s", name, note.text)
    return fitted.model_copy(update={"notes": (*warnings, *_graded(alike))})


def _refuse_if_unscorable(name: str, survey: Survey, scorer: EntryScorer) -> None:
    if not survey.n_answered or not (survey.usual_samples or scorer.signals):
        lacking = "samples" if survey.n_answered else "answers"
        raise UserError(
            f"{name}: holds no {lacking}. Add a column of them, or have a model give them with "
            "`askagain check --model`, and fit on what that writes."
        )


def _labels(survey: Survey, scorer: EntryScorer) -> Iterator[_Label]:
    progress = Progress(len(survey), "answers")
    for entry in survey:
        if entry.sentence_labels:
            yield from _sentence_labels(entry, scorer)
        elif entry.correct is not None or entry.gold:
            found = scorer(entry)
            graded = entry.correct is None
            correct = _by_key(entry) if graded else bool(entry.correct)
            # Rows with no question but the same samples are the sentences of one passage.
            passage = entry.place if entry.question else fingerprint(entry.samples)
            groups = entry.subject, entry.question, passage
            yield _Label(found.score, found.method, correct, graded, *groups)
        progress.advance()


def _sentence_labels(entry: LogEntry, scorer: EntryScorer) -> Iterator[_Label]:
    for found, correct in zip(scorer(entry).sentences, entry.sentence_labels or (), strict=True):
        if correct is not None:
            groups = entry.subject, entry.question, entry.place
            yield _Label(found.score, found.method, correct, False, *groups)


def _by_key(entry: LogEntry) -> bool:
    """The best guess even where the grader is in doubt: leaving those out would bias the rest."""
    from askagain.comparing.grading import is_correct  # slow to import

    return is_correct(entry.answer or "", entry.gold, entry.question or "")


def _groupings(labels: list[_Label]) -> dict[str, np.ndarray]:
    """A label with no group of one kind is in that of the next finer kind."""
    names = [label.passage for label in labels]
    groupings = {"passage": names}
    for kind in ("question", "subject"):
        own = [folded(getattr(label, kind) or "") for label in labels]
        # One prompt for all, such as "Summarise the text", does not tell what they are about.
        if any(own) and (kind == "subject" or len(set(own)) > 1):
            names = [name or finer for name, finer in zip(own, names, strict=True)]
            groupings = {kind: names} | groupings
    return {kind: pd.Series(names).factorize()[0] for kind, names in groupings.items()}


def _warnings(labels: list[_Label], n_labelled: int) -> Iterator[Note]:
    method = labels[0].method
    if len(labels) < n_labelled:
        yield Note(
            "left_out",
            f"{n_labelled - len(labels):,} of {n_labelled:,} labels are left out, since they have "
            f"fewer than {method.n_samples} samples, or another score than `{method.name}`.",
        )
    scored = pd.DataFrame(labels).dropna(subset="score")
    means = scored.groupby("correct")["score"].mean()
    if len(means) == 1:
        yield Note(
            "one_label",
            f"Every scored {method.unit} is labelled {'right' if means.index[0] else 'wrong'}. "
            "Label a random sample: on a chosen one, the probability and the bound mean nothing.",
        )
    elif means[True] < means[False]:
        yield Note(
            "reversed_labels",
            f"The {method.unit}s labelled wrong score higher than those labelled right. If 1 marks "
            "a wrong one in your labels, name their column `hallucinated`.",
        )


def _graded(labels: list[_Label]) -> Iterator[Note]:
    if n_graded := sum(label.graded for label in labels):
        yield Note(
            GRADED,
            f"{n_graded:,} labels were made by grading the answer against `gold`. The probability "
            "and the bound take them as true.",
        )
