"""P(yes) from token log-probabilities."""

import math
from collections.abc import Sequence
from typing import Any

from askagain.reading.reasoning import answer_tokens
from askagain.reading.yes_no import read_yes_no

# The share of all probability that yes and no must hold together. More is asked of a first token
# that was not itself the verdict, since the model may have been about to say something else.
_MASS_AT_THE_VERDICT = 0.1
_MASS_ELSEWHERE = 0.5
_WRAPPING = " \t\r\n*_\"'`.,:!([Ġ▁"


def token_verdict(token: str) -> str | None:
    word = token.strip(_WRAPPING).lower()
    return word if word in ("yes", "no") else None


def probability_of_yes(reply: str, logprobs: Sequence[Sequence[Any]]) -> float | None:
    """P(yes) ÷ (P(yes) + P(no)) at the token that gives the verdict; None if no token does."""
    logprobs = answer_tokens(reply, logprobs)
    tokens, verdict = [token for token, _, _ in logprobs], read_yes_no(reply)
    # The verdict's token is the first yes or no from which on the reply reads as in the end.
    candidates = [at for at, token in enumerate(tokens) if token_verdict(token) == verdict]
    for position in candidates[:5]:
        before, through = "".join(tokens[:position]), "".join(tokens[: position + 3])
        # Once the words before have given the verdict, its token is a foregone conclusion.
        if read_yes_no(before) != verdict and read_yes_no(through) == verdict:
            return _ratio(logprobs[position], _MASS_AT_THE_VERDICT)
    # The "No" of "No idea" is no verdict, however likely it was.
    if tokens and not token_verdict(tokens[0]):
        return _ratio(logprobs[0], _MASS_ELSEWHERE)
    return None


def _ratio(step: Sequence[Any], least_mass: float) -> float | None:
    chosen, chosen_logprob, others = step
    listed = any(token == chosen for token, _ in others)
    # Without alternatives the chosen token would look certain.
    if len(others) < 2:
        return None
    mass = {"yes": 0.0, "no": 0.0}
    for token, logprob in others if listed else [*others, (chosen, chosen_logprob)]:
        if verdict := token_verdict(token):
            mass[verdict] += math.exp(logprob)
    total = mass["yes"] + mass["no"]
    return mass["yes"] / total if total >= least_mass else None
