"""What `askagain check` and `askagain fit` say in the terminal."""

import textwrap
from dataclasses import replace
from typing import TYPE_CHECKING

from askagain.checking.check_log import OF_THE_BATCH, Outcome
from askagain.checking.marked import for_terminal
from askagain.notes import Note, distinct
from askagain.scoring.assessment import Assessment

if TYPE_CHECKING:
    from askagain.filtering.confidence import Target
    from askagain.filtering.fitted import Fitted

_WIDTH = 100


def check_summary(outcome: Outcome, filter: "Fitted | None", show: int, colour: bool) -> str:
    shown = outcome.worst[:show]
    parts = []
    for found in shown:
        own = tuple(note for note in found.notes if note.code not in OF_THE_BATCH)
        if len(found.sentences) != 1 or not found.sentences[0].doubtful:  # else its mark says it
            own = (Note("score", _in_all(found)), *own)
        parts.append(for_terminal(replace(found, notes=own), colour, _WIDTH))
    scores = " and ".join(f"`{name}`" for name, _ in outcome.methods.most_common())
    lines = [f"Checked {_count(outcome.n_answers, 'answer')}, by the score {scores}."]
    if shown and len(shown) < outcome.n_answers:
        lines[0] += f" Above: the lowest {len(shown)}."
    lines += [f"No score for {n:,}: {reason}" for reason, n in outcome.unscored.most_common()]
    if filter is not None:
        kept = f"{outcome.n_kept:,}"
        if filter.basis.method.unit == "sentence":
            kept = f"{outcome.n_sentences_kept:,} of {_count(outcome.n_sentences, 'sentence')}"
        lines.append(f"The filter keeps {kept}, {filter.promise([*outcome.notes])}.")
    if outcome.n_unlike_filter:
        lines.append(
            f"No verdict for {outcome.n_unlike_filter:,}, which are unlike those that the filter "
            "was fitted on. Their notes say how."
        )
    lines += [note.text for note in outcome.notes]
    return "\n\n".join([*parts, "\n".join(textwrap.fill(line, _WIDTH) for line in lines)])


def fit_summary(filter: "Fitted") -> str:
    method = filter.basis.method
    samples = f" on {_count(method.n_samples, 'sample')}" if method.n_samples else ""
    n_right = filter.n_correct
    right = "" if n_right is None else f", {n_right / filter.n_labels:.0%} of them right"
    lines = [
        f"Fitted on {_count(filter.n_labels, f'labelled {method.unit}')}{right}. "
        f"The score is `{method.name}`{samples}."
    ]
    if filter.targets:
        lines += [
            f"\nWhat each target would keep {filter.terms(filter.notes)}:",
            f"  {'FDR':<7}{'Threshold':>9}{'Kept':>7}{'Wrong among them':>18}",
            *(f"{'*' if t == filter.rule else ' '} {t.fdr:<7g}{_row(t)}" for t in filter.targets),
        ]
    notes = distinct([filter.staleness, *filter.notes])
    return "\n".join([*lines, *(f"\n{textwrap.fill(note.text, _WIDTH)}" for note in notes)])


def _in_all(found: Assessment) -> str:
    likely = "" if found.probability is None else f", {found.probability:.0%} likely right"
    reason = f": {found.evidence}" if len(found.sentences) < 2 else " as a whole"
    return f"score {found.score:.2f}{likely}{reason}"


def _row(target: "Target") -> str:
    if target.threshold is not None:
        return f"{target.threshold:>9.3f}{target.kept:>7.0%}{target.wrong:>18.1%}"
    if target.more_labels is None:
        why = "even the best scores are wrong too often"
    else:
        why = f"it takes about {target.more_labels:,} more labels"
    return f"{'none':>9}{0:>7.0%}  {why}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
