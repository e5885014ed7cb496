"""The default detector: one formula for a whole batch, which needs no labels."""

import math
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from askagain.case import Case
from askagain.notes import Note
from askagain.reading.reply import read_answer

SUPPORT, LOGPROB, P_TRUE = SIGNALS = ("support", "logprob", "p_true")
Formula = tuple[str, ...]  # the signals that it is the mean of

NEARLY_ALL = 0.98  # so that one odd row does not take a signal from a thousand
_MOST_WORDS_OF_A_SHORT_ANSWER = 10


class Signals(NamedTuple):
    """Each runs from 0 to 1, and is NaN where an answer lacks it."""

    support: float
    logprob: float  # as a probability
    p_true: float
    wordy: bool = False

    def lacking(self, formula: Formula) -> list[str]:
        return [name for name in formula if math.isnan(getattr(self, name))]

    def score(self, formula: Formula) -> float:
        """NaN if one is lacking: the mean of the rest would be on another scale."""
        return round(fmean(getattr(self, name) for name in formula), 12)


def probabilities(case: Case) -> tuple[float, float, float]:
    """The answer's, the same per token, and P(True). A refusal has none, however sure it is."""
    given = case.logprob, case.mean_logprob, case.p_true
    total, mean, p_true = (math.nan if value is None else value for value in given)
    if given != (None, None, None) and not read_answer(case.answer or "", case.question).answers:
        return math.nan, math.nan, math.nan
    return math.exp(min(total, 0)), math.exp(min(mean, 0)), p_true


def is_wordy(case: Case) -> bool:
    """The probability of such an answer says little but its length."""
    return not case.own and len((case.answer or "").split()) > _MOST_WORDS_OF_A_SHORT_ANSWER


def signals_of(case: Case, support: float | None) -> Signals:
    probability, _, p_true = probabilities(case)
    return Signals(math.nan if support is None else support, probability, p_true, is_wordy(case))


def shared_formula(batch: Iterable[Signals]) -> Formula:
    """The signals that nearly all of the batch's answers have.

    P(True) goes only with the answer's probability: of an answer that it did not give itself, a
    model that says yes to anything must not lift a wrong one.
    """
    rows = _answers(batch)
    # Support is what a score mostly rests on, so it is not given up for a minority without it.
    least = dict.fromkeys(SIGNALS, NEARLY_ALL) | {SUPPORT: 0.5}
    shared = tuple(name for name in SIGNALS if _share_with(name, rows) >= least[name])
    if LOGPROB not in shared or (SUPPORT in shared and fmean(row.wordy for row in rows) > 0.5):
        return (SUPPORT,)
    return shared


def left_out(batch: Iterable[Signals], formula: Formula) -> Note | None:
    """Says which signal is unused only because some answers lack it."""
    rows = _answers(batch)
    for name in SIGNALS:
        if name not in formula and 0 < (share := _share_with(name, rows)) < NEARLY_ALL:
            text = f"No score uses `{name}`, since only {int(100 * share)}% of the answers have it."
            return Note("partial_signal", text)
    return None


def _answers(batch: Iterable[Signals]) -> list[Signals]:
    return [row for row in batch if not (math.isnan(row.support) and math.isnan(row.logprob))]


def _share_with(signal: str, rows: list[Signals]) -> float:
    return sum(not math.isnan(getattr(row, signal)) for row in rows) / max(len(rows), 1)
