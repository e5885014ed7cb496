"""Whether one reply to a direct query can stand for all of its samples.

This decides which calls are made, so it shares nothing with the readers of verdicts: a change to
them must never need a server. It may be loosened, but a stricter test would ask more of
finished studies.
"""

import math
import re

from askagain.reading.reasoning import answer_tokens
from askagain.serving.calls import Reply

_WRAPPING = " \t\r\n*_\"'`.,:!([Ġ▁"
_MASS_AT_A_VERDICT, _MASS_AT_THE_START = 0.1, 0.5
_NO_VERDICT_AFTER_NO = re.compile(r" (idea|clue|information|knowledge|problem)\b", re.I)


def is_verdict(token: str) -> bool:
    return token.strip(_WRAPPING).lower() in ("yes", "no")


def weighs_yes_against_no(reply: Reply) -> bool:
    """Whether yes and no hold a fair share of the probability where a verdict may stand."""
    answer = answer_tokens(reply.text, reply.logprobs) if reply.thought else reply.logprobs
    for position, (token, logprob, others) in enumerate(answer):
        if len(others) < 2:
            continue
        after = "".join(later[0] for later in answer[position + 1 : position + 4])
        if is_verdict(token) and _NO_VERDICT_AFTER_NO.match(after):
            continue
        steps = others if token in dict(others) else [*others, (token, logprob)]
        mass = sum(math.exp(value) for other, value in steps if is_verdict(other))
        if mass >= (_MASS_AT_A_VERDICT if is_verdict(token) else _MASS_AT_THE_START):
            return True
    return False
