"""A quiz's key as people store it: a text, a list, a worked solution, or a yes or no."""

import logging
import re
from collections.abc import Iterable, Sequence

from askagain.inputs.cells import as_list
from askagain.inputs.label_words import truth_value
from askagain.inputs.text import folded, one_line, quoted
from askagain.reading.answers import worked_result

_NUMBERS_IN_BRACKETS = re.compile(r"\[(?=.*,)[-+\d.,\s\[\]]+\]")
# Not in "9/11" or "1/2".
_SLASH = re.compile(r"(?<!\d)/|/(?!\d)|(?<=\d{3})/(?=\d{3})")
_CLOSED_QUESTION = re.compile(
    r"(?:is|are|was|were|do|does|did|can|could|has|have|had|will|would|should)\b"
    r"|.*\b(?:true or false|yes or no)\b",
    re.I,
)

log = logging.getLogger(__name__)


def read_keys(name: str, cells: Sequence[str], *, slashed: bool) -> list[list[str]]:
    """The accepted answers in each cell. With `slashed`, a slash parts them, as in EVOUNA."""
    # `[2, 5]` is an interval or a vector, unless the column's other keys show it to hold lists.
    doubtful = [cell for cell in cells if _NUMBERS_IN_BRACKETS.fullmatch(cell)]
    others = set(cells) - {"", *doubtful} if doubtful else set()
    whole = set() if others and all(as_list(cell) for cell in others) else set(doubtful)
    if whole:
        log.warning(
            '%s: %s is read as one answer. For a list of accepted answers, write ["2", "5"].',
            *(name, quoted(doubtful[0])),
        )
    return [[one_line(cell)] if cell in whole else _accepted(cell, slashed) for cell in cells]


def as_yes_and_no(questions: Sequence[str], keys: Sequence[list[str]]) -> list[list[str]]:
    """Keys that are all T and F, Y and N, or 1 and 0 to closed questions, as words."""
    used = {folded(answer) for answers in keys for answer in answers}
    closed = used == {"0", "1"} and (
        sum(bool(_CLOSED_QUESTION.match(question)) for question in questions) > len(questions) / 2
    )
    if not closed and used not in ({"t", "f"}, {"y", "n"}):
        return list(keys)
    words = ("false", "true") if "t" in used else ("no", "yes")
    return [[words[bool(truth_value(answer))] for answer in answers] for answers in keys]


def texts_of(values: Iterable[object]) -> list[str]:
    return [one_line(str(value)) for value in values if value is not None]


def _accepted(cell: str, slashed: bool) -> list[str]:
    listed = as_list(cell)
    if listed is None:
        listed = _SLASH.split(cell) if slashed else [cell]
    finals = (worked_result(value) if isinstance(value, str) else value for value in listed)
    return list(dict.fromkeys(filter(None, texts_of(finals))))
