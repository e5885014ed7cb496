"""A quiz's key as people store it: a text, a list, an object, a worked solution, or a yes or no."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from askagain.errors import UserError
from askagain.inputs.cells import as_list, as_printed_object
from askagain.inputs.headers import PlacedCells, header_key
from askagain.inputs.label_words import truth_value
from askagain.inputs.text import folded, one_line, quoted
from askagain.reading.answers import worked_result

FLAG_HEADERS = {
    "answerable": ("answerable", "is answerable", "has answer"),
    "unanswerable": ("unanswerable", "is unanswerable", "is impossible"),
}

_NUMBERS_IN_BRACKETS = re.compile(r"\[(?=.*,)[-+\d.,\s\[\]]+\]")
# Not in "9/11" or "1/2".
_SLASH = re.compile(r"(?<!\d)/|/(?!\d)|(?<=\d{3})/(?=\d{3})")
# Where TriviaQA and SQuAD keep the texts of a key, the main one first.
_KEY_FIELDS = ("value", "text", "aliases", "human answers")
_NESTED = re.compile(r'\[?\{"[^"]*": |\[\["')
_WITHHELD = ["<unk>"]  # as in the test split of a benchmark that has a leaderboard
_CLOSED_QUESTION = re.compile(
    r"(?:is|are|was|were|do|does|did|can|could|has|have|had|will|would|should)\b"
    r"|.*\b(?:true or false|yes or no)\b",
    re.I,
)

log = logging.getLogger(__name__)


def read_keys(name: str, records: Sequence[PlacedCells], path: str | None) -> list[list[str]]:
    """Each row's accepted answers: none, only where the row says that it is unanswerable.

    `path` is the user's name for their column, which may go on to one of its fields.
    """
    cells = [row["answer"] for _, row in records]
    fields = [path.rpartition(".")[2]] if path and "." in path else _KEY_FIELDS
    slashed = all(row.get("slashed") == row["answer"] for _, row in records)
    # A blank may be an oversight, and `[]` among plain keys the answer itself.
    are_lists = all(cell.startswith(("[", "{")) for cell in cells)
    keys = []
    for (place, row), plain in zip(records, _plain_keys(name, cells, slashed), strict=True):
        where, nested = f"{name}, {place}", nested_key(row["answer"], fields)
        key = plain if nested is None else nested
        if _is_unanswerable(where, row):
            key = []
        elif nested is None and _NESTED.match(row["answer"]):
            raise UserError(
                f"{where}: the answer is a nested object, {quoted(row['answer'])}. Name the field "
                "with its text or texts. In the task, that is:\n  columns: {answer: COLUMN.FIELD}"
            )
        elif key == _WITHHELD:
            raise UserError(f"{where}: this split has no answers. Take the validation split.")
        elif not key and (not are_lists or any(map(row.get, FLAG_HEADERS))):
            raise UserError(
                f"{where}: {quoted(one_line(row['subject']))} has no answer. Fill it in or delete "
                "the row. If it is unanswerable, write false in a column named `answerable`."
            )
        keys.append(key)
    if keys and not any(keys) and not any(_is_unanswerable(name, row) for _, row in records):
        raise UserError(f"{name}: every list of answers is empty. Take a split that has them.")
    return keys


def _plain_keys(name: str, cells: Sequence[str], slashed: bool) -> list[list[str]]:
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


def _is_unanswerable(where: str, row: Mapping[str, str]) -> bool:
    flags = {role: truth_value(row[role]) for role in FLAG_HEADERS if row.get(role)}
    if None in flags.values():
        raise UserError(f"{where}: whether it is answerable must be true or false. Mend the cell.")
    return flags.get("answerable") is False or bool(flags.get("unanswerable"))


def nested_key(cell: object, fields: Collection[str] = _KEY_FIELDS) -> list[str] | None:
    """The texts under those fields of an object or of a list of them; None if it has no such."""
    is_plain = isinstance(cell, str) and "{" not in cell[:2]
    objects = [] if is_plain else as_list(cell) or [as_printed_object(cell)]
    values = [value for one in objects if isinstance(one, Mapping) for value in _under(one, fields)]
    listed = [entry for one in values for entry in _entries(one)]
    if not values or any(isinstance(entry, list | dict) for entry in listed):
        return None
    return list(dict.fromkeys(filter(None, texts_of(listed))))


def _entries(value: object) -> list[object]:
    entries = None if isinstance(value, str) else as_list(value)
    return [value] if entries is None else entries


def _under(found: Mapping[str, object], fields: Collection[str]) -> Iterator[object]:
    by_key = {header_key(str(name)): value for name, value in found.items()}
    if fields is _KEY_FIELDS and "aliases" not in by_key:
        by_key.pop("value", None)  # which may mean nothing without a `unit` beside it
    return (by_key[key] for key in map(header_key, fields) if key in by_key)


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
