"""The default detector: one formula for a whole batch, which needs no labels."""

import math
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from askagain.case import Case
from askagain.notes import Note
from askagain.reading.reply import read_answer

SUPPORT, LOGPROB, P_TRUE, GROUNDING = SIGNALS = ("support", "logprob", "p_true", "grounding")
Formula = tuple[str, ...]  # the signals that it is made of

DOUBTFUL = 0.7  # of grounding. A false alarm costs a glance, so three in ten is worth a mark.
NEARLY_ALL = 0.98  # so that one odd row does not take a signal from a thousand
_FEW_ODD_ROWS = (
    5  # nor may a few take P(True) from a small batch, unless they are over a tenth of it
)
_MOST_WORDS_OF_A_SHORT_ANSWER = 10


class Signals(NamedTuple):
    """Each runs from 0 to 1, and is NaN where an answer lacks it."""

    support: float
    logprob: float  # as a probability
    p_true: float
    wordy: bool = False
    grounding: float = math.nan

    def lacking(self, formula: Formula) -> list[str]:
        return [name for name in formula if math.isnan(getattr(self, name))]

    def score(self, formula: Formula) -> float:
        """NaN if one is lacking: the mean of the rest would be on another scale.

        A model may be sure of what its documents deny, so either side can sink the score. Even a
        formula without grounding does not pass over a doubt of theirs.
        """
        sure = [getattr(self, name) for name in formula if name != GROUNDING]
        sides = [fmean(sure)] if sure else []
        if GROUNDING in formula or self.grounding < min(DOUBTFUL, sides[0]):
            sides.append(self.grounding)
        return round(math.prod(sides) ** (1 / len(sides)), 12)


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


def signals_of(case: Case, support: float | None, grounding: float = math.nan) -> Signals:
    probability, _, p_true = probabilities(case)
    support = math.nan if support is None else support
    return Signals(support, probability, p_true, is_wordy(case), grounding)


def least_share(signal: str, n_rows: int) -> float:
    """Of a batch's answers, that must have the signal for it to count."""
    if signal != P_TRUE:
        return NEARLY_ALL
    return min(NEARLY_ALL, max((n_rows - _FEW_ODD_ROWS) / max(n_rows, 1), 0.9))


def shared_formula(batch: Iterable[Signals]) -> Formula:
    """The signals that nearly all of the batch's answers have.

    P(True) goes only with the answer's probability: of an answer that it did not give itself, a
    model that says yes to anything must not lift a wrong one.
    """
    rows = _answers(batch)
    # A score mostly rests on these two, so they are not given up for a minority without them.
    least = {name: least_share(name, len(rows)) for name in SIGNALS}
    least |= {SUPPORT: 0.5, GROUNDING: 0.5}
    shared = tuple(name for name in SIGNALS if _share_with(name, rows) >= least[name])
    by_words = tuple(name for name in shared if name in (SUPPORT, GROUNDING))
    if LOGPROB not in shared or (by_words and fmean(row.wordy for row in rows) > 0.5):
        return by_words or (SUPPORT,)
    return shared


def left_out(batch: Iterable[Signals], formula: Formula) -> Note | None:
    """Says which signal is unused only because some answers lack it."""
    rows = _answers(batch)
    for name in SIGNALS:
        share = _share_with(name, rows)
        if name not in formula and 0 < share < least_share(name, len(rows)):
            use = (
                "`grounding` can only lower a score"
                if name == GROUNDING
                else f"No score uses `{name}`"
            )
            text = f"{use}, since only {int(100 * share)}% of the answers have it."
            return Note("partial_signal", text)
    return None


def _answers(batch: Iterable[Signals]) -> list[Signals]:
    return [row for row in batch if len(row.lacking((SUPPORT, LOGPROB, GROUNDING))) < 3]


def _share_with(signal: str, rows: list[Signals]) -> float:
    return sum(not math.isnan(getattr(row, signal)) for row in rows) / max(len(rows), 1)
