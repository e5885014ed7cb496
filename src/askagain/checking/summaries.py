"""What `askagain check` and `askagain fit` say in the terminal."""

import textwrap
from dataclasses import replace
from typing import TYPE_CHECKING

from askagain.checking.gate import fault_of
from askagain.checking.marked import for_terminal, is_marked_whole, marked_pieces
from askagain.checking.outcome import Outcome
from askagain.notes import Note, counted, distinct
from askagain.scoring.assessment import Assessment

if TYPE_CHECKING:
    from askagain.filtering.confidence import Target
    from askagain.filtering.fitted import Fitted

_WIDTH = 100


def check_summary(outcome: Outcome, show: int, colour: bool) -> str:
    shown, parts = outcome.worst[:show], []
    for found in shown:
        own = outcome.own_notes(found)
        if not is_marked_whole(marked_pieces(found)):  # whose reason says it
            own = [Note("score", _in_all(found)), *own]
        parts.append(for_terminal(replace(found, notes=tuple(own)), colour, _WIDTH))
    lines = [outcome.finding, *outcome.remarks]
    if shown and len(shown) < outcome.n_answers:
        lines[0] += f" Above: the lowest {len(shown)}."
    return "\n\n".join([*parts, "\n".join(textwrap.fill(line, _WIDTH) for line in lines)])


def fit_summary(filter: "Fitted") -> str:
    method = filter.basis.method
    samples = f" on {counted(method.n_samples, 'sample')}" if method.n_samples else ""
    n_right = filter.n_correct
    right = "" if n_right is None else f", {n_right / filter.n_labels:.0%} of them right"
    lines = [
        f"Fitted on {counted(filter.n_labels, f'labelled {method.unit}')}{right}. "
        f"The score is `{method.name}`{samples}."
    ]
    if filter.targets:
        lines += [
            f"\nWhat each target would keep {filter.terms(filter.notes)}:",
            f"  {'FDR':<7}{'Threshold':>9}{'Kept':>7}{'Wrong among them':>18}",
            *(_row(target, filter) for target in filter.targets),
        ]
    notes = distinct([filter.staleness, *filter.notes])
    return "\n".join([*lines, *(f"\n{textwrap.fill(note.text, _WIDTH)}" for note in notes)])


def _in_all(found: Assessment) -> str:
    likely = "" if found.probability is None else f", {found.probability:.0%} likely right"
    # The marks of an answer that fails have given its reasons.
    reason = " as a whole" if fault_of(found) or found.sentences[1:] else f": {found.evidence}"
    return f"score {found.score:.2f}{likely}{reason}"


def _row(target: "Target", filter: "Fitted") -> str:
    start = f"{'*' if target == filter.rule else ' '} {target.fdr:<7g}"
    if target.threshold is not None:
        return f"{start}{target.threshold:>9.3f}{target.kept:>7.0%}{target.wrong:>18.1%}"
    more = target.labels_in_reach(filter.n_labels)
    why = f"it takes about {counted(more, 'more label')}" if more else "it takes better scores"
    return f"{start}{'none':>9}{0:>7.0%}  {why}"
