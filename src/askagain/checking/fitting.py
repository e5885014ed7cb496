"""From a labelled log to a filter."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from askagain.case import Case, Origin
from askagain.checking.log_labels import STAMP, fit_command, labelled_in_page
from askagain.checking.scorer import Checked, Scorer, refuse_if_unscorable, usual_samples
from askagain.checking.verdicts import Unit, batch_of, groupings, instructions_id
from askagain.errors import UserError
from askagain.filtering.basis import Basis, scoring_now
from askagain.filtering.fitted import Fitted
from askagain.filtering.notes import too_few_subjects
from askagain.identity import fingerprint
from askagain.inputs.logs import Log, LogRow, is_file, log_name, read_log
from askagain.notes import GRADED, Note, counted
from askagain.scoring.method import Method
from askagain.storage.files import PathLike

_FEW = 10  # With more models or system prompts, these are a row's data, and not its setting.

log = logging.getLogger(__name__)


class _Label(NamedTuple):
    unit: Unit
    method: Method
    correct: bool
    graded: bool
    case: Case


def fit_log(
    source: Log,
    fdr: float,
    confidence: float,
    scorer: Scorer,
    columns: Mapping[str, str],
    from_page: PathLike | None = None,
) -> Fitted:
    for key, value, example in (("fdr", fdr, 0.1), ("confidence", confidence, 0.9)):
        if not isinstance(value, float | np.floating) or not 0 < value < 1:
            raise UserError(f"`{key}` must lie between 0 and 1, such as {example}, not {value!r}.")
    name, rows = log_name(source), list(read_log(source, columns=columns, labels=not from_page))
    refit = _refit_command(
        source, scorer, columns, labels=from_page, fdr=fdr, confidence=confidence
    )
    if STAMP in rows[0].values:
        raise UserError(f"{name}: holds a page's labels. Name their log, and add --labels {name}.")
    refuse_if_unscorable(rows, name)
    rows, of_the_page = labelled_in_page(rows, name, from_page) if from_page else (rows, [])
    rows = [row for row in rows if row.sentence_labels or row.correct is not None or row.gold]
    if not rows:
        raise UserError(
            f"{name}: no answer has a label. Label some in the page of `askagain check --output "
            "page.html`, or add a column `correct` (true or false), `gold` (the right answer) or "
            "`sentence_labels`."
        )
    distinct = list({_repeat_id(row): row for row in rows}.values())
    count = usual_samples(distinct) if scorer.samples is None else scorer.samples
    scorer = replace(scorer, samples=count or scorer.samples)
    labels = [label for one in scorer.check(distinct, f"{name}: ") for label in _labels(one)]
    methods = Counter(
        label.method
        for label in labels
        if label.method.n_samples == count and not label.unit.signals.lacking(label.method.signals)
    )
    if not methods:
        raise UserError(
            f"{name}: no labelled answer could be scored on {counted(count, 'sample')}. "
            "`askagain check` gives the reason for each."
        )
    [(method, _)] = methods.most_common(1)
    alike = [label for label in labels if label.method == method]
    units, n_graded = [label.unit for label in alike], sum(label.graded for label in alike)
    subjects, withdrawn = np.arange(len(units)), None
    for noun, grouping in groupings(units).items():
        if not (too_few := too_few_subjects(grouping, confidence, noun)):
            subjects = grouping
            break
        # A finer grouping still gives a threshold, for more labels of these same groups.
        withdrawn = withdrawn or too_few
    whose = ["your labels"] * (n_graded < len(alike)) + ["our grader's labels"] * bool(n_graded)
    origin = Origin.of_all(label.case.origin for label in alike)
    instructions = {instructions_id(label.case) for label in alike}
    basis = Basis(
        method=method,
        scoring=scoring_now(),
        labels=" and ".join(whose),
        refit=refit,
        origin=origin if len(origin.models) <= _FEW else origin._replace(models=()),
        instructions=tuple(sorted(instructions - {""})) if len(instructions) <= _FEW else (),
    )
    counts = len(rows) - len(distinct), len(labels) - len(alike), n_graded
    fitted = Fitted.fit(
        basis,
        batch_of(units, method.signals, subjects),
        np.array([label.correct for label in alike]),
        fdr=float(fdr),
        confidence=float(confidence),
        notes=[withdrawn, *of_the_page, *_notes(method, *counts)],
    )
    for note in fitted.notes:
        log.warning("Warning: %s: %s", name, note.text)
    return fitted


def _repeat_id(row: LogRow) -> str:
    return fingerprint(row.identity, sorted(row.case.samples), row.correct, row.sentence_labels)


def _labels(checked: Checked) -> Iterator[_Label]:
    from askagain.comparing.grading import grade  # slow to import

    row, case, found = checked
    units = Unit.all_of(row, case, found, by_sentence=bool(row.sentence_labels))
    if row.sentence_labels:
        for unit, one, correct in zip(units, found.sentences, row.sentence_labels, strict=True):
            if correct is not None:
                yield _Label(unit, one.method, correct, False, case)
    elif row.correct is None:
        # The best guess even where the grader is in doubt: leaving those out would bias the rest.
        correct = grade(found.answer, row.gold, case.question or "").is_likely
        yield _Label(units[0], found.method, correct, True, case)
    else:
        yield _Label(units[0], found.method, row.correct, False, case)


def _notes(method: Method, n_repeats: int, n_left_out: int, n_graded: int) -> Iterator[Note]:
    if n_repeats:
        yield Note("repeats", f"Repeats count once, which leaves out {counted(n_repeats, 'row')}.")
    if n_left_out:
        yield Note(
            "left_out",
            f"Left out: {counted(n_left_out, 'label')} of answers with fewer than "
            f"{counted(method.n_samples, 'sample')}, or another score than `{method.name}`.",
        )
    if n_graded:
        yield Note(
            GRADED,
            f"{n_graded:,} of the filter's labels are our grader's, from `gold`, and no person's. "
            "The probability and the bound take them as true.",
        )


def _refit_command(
    source: Log, scorer: Scorer, columns: Mapping[str, str], **options: object
) -> str:
    if judge := scorer.judge:
        options["judge"] = f"nli:{judge.model}" if judge.kind == "nli" else judge.model
    file = log_name(source) if is_file(source) else "LOG"
    return f"`{fit_command(file, columns, scorer.support_only, **options, samples=scorer.samples)}`"
