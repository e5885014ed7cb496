"""The default detector: a fixed formula that needs no labels."""

import math
from statistics import fmean

VERSION = 1


def default_score(
    support: float | None, logprob: float | None = None, p_true: float | None = None
) -> float | None:
    """The mean of what is known of the support, the answer's probability and P(True).

    Without the answer's probability it is the support alone. That is so for every answer that the
    model did not give itself, where a model that says yes to anything must not lift a wrong one.
    """
    if logprob is None or math.isnan(logprob):
        signals = [support]
    else:
        signals = [support, math.exp(min(logprob, 0)), p_true]
    known = [signal for signal in signals if signal is not None and not math.isnan(signal)]
    return round(fmean(known), 12) if known else None
