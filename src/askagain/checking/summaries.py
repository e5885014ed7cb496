"""What `askagain check` and `askagain fit` say in the terminal."""

import textwrap
from dataclasses import replace

from askagain.checking.assessment import Assessment
from askagain.checking.check_log import Outcome
from askagain.checking.marked import for_terminal
from askagain.filtering.score_filter import CAVEATS, ScoreFilter, Target
from askagain.notes import Note

_WIDTH = 100


def check_summary(outcome: Outcome, filter: ScoreFilter | None, show: int, colour: bool) -> str:
    shown = outcome.worst[:show]
    parts = []
    for found in shown:
        own = tuple(note for note in found.notes if note.code not in CAVEATS)
        if len(found.sentences) != 1 or not found.sentences[0].doubtful:  # else its mark says it
            own = (Note("score", _in_all(found)), *own)
        parts.append(for_terminal(replace(found, notes=own), colour, _WIDTH))
    scores = " and ".join(f"`{name}`" for name, _ in outcome.methods.most_common())
    lines = [f"Checked {_count(outcome.n_answers, 'answer')}, by the score {scores}."]
    if shown and len(shown) < outcome.n_answers:
        lines[0] += f" Above: the lowest {len(shown)}."
    lines += [f"No score for {n:,}: {reason}" for reason, n in outcome.unscored.most_common()]
    if filter is not None:
        lines.append(f"The filter keeps {_kept(outcome, filter)}, {_promise(filter)}.")
    if outcome.n_unlike_filter:
        lines.append(
            f"No verdict for {outcome.n_unlike_filter:,}, which are unlike those that the filter "
            "was fitted on. Their notes say how."
        )
    return "\n\n".join([*parts, "\n".join(textwrap.fill(line, _WIDTH) for line in lines)])


def fit_summary(filter: ScoreFilter) -> str:
    method = filter.method
    samples = f" on {_count(method.n_samples, 'sample')}" if method.n_samples else ""
    lines = [
        f"Fitted on {_count(filter.n_labels, f'labelled {method.unit}')}, "
        f"{filter.n_correct / filter.n_labels:.0%} of them right. "
        f"The score is `{method.name}`{samples}.",
        "",
        f"What each target would keep, with confidence {filter.confidence:g}:",
        f"  {'FDR':<7}{'Threshold':>9}{'Kept':>7}{'Wrong among them':>18}",
        *(
            f"{'*' if target.fdr == filter.fdr else ' '} {target.fdr:<7g}{_row(target)}"
            for target in filter.targets
        ),
        *(f"\n{textwrap.fill(note.text, _WIDTH)}" for note in filter.notes),
    ]
    return "\n".join(lines)


def _in_all(found: Assessment) -> str:
    likely = "" if found.probability is None else f", {found.probability:.0%} likely right"
    reason = f": {found.evidence}" if len(found.sentences) < 2 else " as a whole"
    return f"score {found.score:.2f}{likely}{reason}"


def _row(target: Target) -> str:
    if target.threshold is not None:
        return f"{target.threshold:>9.3f}{target.kept:>7.0%}{target.wrong:>18.1%}"
    if target.more_labels is None:
        why = "even the best scores are wrong too often"
    else:
        why = f"it takes about {target.more_labels:,} more labels"
    return f"{'none':>9}{0:>7.0%}  {why}"


def _kept(outcome: Outcome, filter: ScoreFilter) -> str:
    if filter.unit == "answer":
        return f"{outcome.n_kept:,}"
    return f"{outcome.n_sentences_kept:,} of {_count(outcome.n_sentences, 'sentence')}"


def _promise(filter: ScoreFilter) -> str:
    if filter.threshold is None:
        return "since its labels certify no threshold"
    if not filter.promised:
        return "with no promise on the share of wrong ones"
    return f"for an FDR of at most {filter.fdr:g} with confidence {filter.confidence:g}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
