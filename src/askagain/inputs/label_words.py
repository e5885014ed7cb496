"""The ways in which people spell a label."""

import re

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
_GOOD = "ground|real|correct|valid|support|faith|fact|true|found|exist|accura"
_NEGATED = rf"\b(?:is)?(?:(?:not?|non) ?|un|in)(?:{_BAD}|{_GOOD})"


def named_label(cell: str) -> str | None:
    """The label that a word names outright, whatever the column is called."""
    return _LABELS.get(folded(cell).rstrip("."))


def truth_value(cell: str) -> bool | None:
    """A yes or a no, whose meaning depends on the column's name."""
    return _TRUTH.get(folded(cell).rstrip("."))


def says_the_opposite(header: str) -> bool:
    """Whether a yes under this header means that the item is wrong."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", header).lower()
    return bool(re.search(_BAD, words)) != bool(re.search(_NEGATED, words))
