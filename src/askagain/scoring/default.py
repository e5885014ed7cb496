"""The default detector: a fixed formula that needs no labels."""

import math
from statistics import fmean
from typing import NamedTuple

VERSION = 2
# A saved filter holds for the formula that it was fitted on, so the first one stays.
FIRST_VERSION = 1
# No signal may veto an answer: three samples can miss a right one, and a model can be sure of "no".
_LEAST_SUPPORT, _LEAST_P_TRUE = 0.25, 0.05


class Signals(NamedTuple):
    """What is known of one answer. NaN is not known."""

    support: float = math.nan
    logprob: float = math.nan  # the sum over its tokens
    mean_logprob: float = math.nan
    p_true: float = math.nan

    @property
    def probability(self) -> float:
        """exp(logprob ÷ √tokens). The sum alone would sink every wordy answer, right or wrong."""
        total = min(self.logprob, 0)
        if math.isnan(self.mean_logprob) or math.isinf(total):
            return math.exp(total)
        return math.exp(-math.sqrt(total * min(self.mean_logprob, 0)))


def default_score(signals: Signals, version: int = VERSION) -> float:
    """The geometric mean of what is known of the support, the answer's probability and P(True).

    In such a mean, a model that doubts all its answers loses none of the weight of its P(True).
    Without the answer's probability it is the support alone. That is so for every answer that the
    model did not give itself, where a model that says yes to anything must not lift a wrong one.
    """
    support, logprob, _, p_true = signals
    if math.isnan(logprob):
        return round(support, 12)
    if version == FIRST_VERSION:
        return round(fmean(_known(support, math.exp(min(logprob, 0)), p_true)), 12)
    factors = _known(
        _raised(support, _LEAST_SUPPORT), signals.probability, _raised(p_true, _LEAST_P_TRUE)
    )
    return round(math.pow(math.prod(factors), 1 / len(factors)), 12)


def _raised(share: float, least: float) -> float:
    return least + (1 - least) * share


def _known(*values: float) -> list[float]:
    return [value for value in values if not math.isnan(value)]
