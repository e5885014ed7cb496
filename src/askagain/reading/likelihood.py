"""How likely the model found its own answer, from token log-probabilities."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from askagain.reading.reasoning import answer_tokens, spellings


class Likelihood(NamedTuple):
    total: float = math.nan  # the log-probability of the whole text
    mean: float = math.nan  # per token


def likelihood_of(text: str, reply: str, logprobs: Sequence[Sequence[Any]]) -> Likelihood:
    """Over the tokens that spell `text` where it first stands, after any reasoning."""
    steps = answer_tokens(reply, logprobs)
    tokens = spellings(steps)
    spelt = "".join(tokens)
    # The 8 of "48 / 6 = 8" is the last: the one in 48 was copied, and so is nearly certain.
    alone = re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(text)}(?!\w|[.,]\d)", spelt)
    start = alone.start() if alone else spelt.find(text)
    end = start + len(text)
    if start < 0:
        # "B" does not spell the choice that it stands for, nor do tokens that split a character.
        # In a reply that is about as short as the text, all tokens are the answer's.
        if "\n" in spelt.strip() or len(spelt) > (1 if text.isascii() else 5) * len(text) + 2:
            return Likelihood()
        start, end = 0, len(spelt)
    values, offset = [], 0
    for token, step in zip(tokens, steps, strict=True):
        if offset < end and offset + max(len(token), 1) > start:
            values.append(step[1])
        offset += len(token)
    return Likelihood(sum(values), sum(values) / len(values)) if values else Likelihood()
