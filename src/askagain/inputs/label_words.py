"""The ways in which people spell a label."""

import re
from functools import lru_cache

from askagain.inputs.text import folded

# How a labelled item was chosen, as the pages write it under `chosen`.
AT_RANDOM, BROWSED = "at random", "while browsing"

_WORDS = {
    "grounded": "grounded g real exists existing genuine found",
    "hallucinated": "hallucinated hallucination h invented fake fabricated made-up nonexistent",
    "unknown": "unknown unsure unclear ? n/a na",
}
_LABELS = {word: label for label, words in _WORDS.items() for word in words.split()}
_LABELS |= {"made up": "hallucinated", "not found": "hallucinated", "not sure": "unknown"}
_TRUTH = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False),
}
_BAD = "halluc|fake|invent|fabricat|wrong|error|false|made ?up"
# `ground_truth` and `y_true` name any label, and not the good one.
_GOOD = "ground(?! ?truth)|real|correct|right|valid|support|faith|fact|is ?true|found|exist|accura"
_NEGATED = rf"\b(?:is)?(?:(?:not?|non) ?|un|in)(?:{_BAD}|{_GOOD}|true)"


def named_label(cell: str) -> str | None:
    """The label that a word names outright, whatever the column is called."""
    return _LABELS.get(folded(cell).rstrip("."))


def truth_value(cell: str) -> bool | None:
    """A yes or a no, whose meaning depends on the column's name."""
    return _TRUTH.get(folded(cell).rstrip("."))


@lru_cache
def yes_means_right(header: str) -> bool | None:
    """None if the header does not say. Under `label`, public sets use 1 for either."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", header).lower()
    is_bad, is_good, is_negated = (bool(re.search(one, words)) for one in (_BAD, _GOOD, _NEGATED))
    return is_bad == is_negated if is_bad or is_good or is_negated else None
