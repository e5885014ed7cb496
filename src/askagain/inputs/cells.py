"""The values of a log's cells: texts, lists, labels and numbers, however they were stored."""

import ast
import json
import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from askagain.inputs.label_words import named_label, truth_value
from askagain.inputs.limits import MAX_LIST_ENTRIES
from askagain.inputs.text import clean, folded, quoted

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_ENTRY = re.compile(rf"{_STRING}|{_NUMBER}(?![\d.])|True|False|None|nan", re.DOTALL)
_PRINTED_LIST = re.compile(rf"\[\s*(?:(?:{_ENTRY.pattern})[\s,]*)*+\]", re.DOTALL)
_PRINTED_ARRAY = re.compile(r"array\((\[.*?\])(?:,\s*dtype=\w+)?\)", re.DOTALL)
_GAPS = ("na", "n/a", "#n/a", "nan", "null", "none")
_AS_TYPED = str.maketrans(",−", ".-")
_RIGHT = ("correct", "right", "accurate", "supported", "factual")
_WRONG = re.compile(r"incorrect|wrong|(minor |major )?inaccurate|(un|not |non)(supported|factual)")


class BadCell(ValueError):
    """Says what is wrong with a value. Whoever catches it adds the place."""


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    is_gap = value is None or type(value).__name__ == "NAType"  # pandas is slow to import
    return is_gap or (isinstance(value, float) and math.isnan(value))


def is_empty(value: Any) -> bool:
    return is_blank(value) or as_list(value) == []


def as_text(value: Any) -> str:
    """A text, a number, a chat message, or the last of several messages."""
    if isinstance(value, str):
        return clean(value)
    if is_blank(value):
        return ""
    if isinstance(value, bytes):
        return clean(value.decode(errors="replace"))
    if isinstance(value, Mapping):
        for key in ("content", "text", "message"):
            if key in value:
                return as_text(value[key])
        keys = ", ".join(map(str, list(value)[:8]))
        raise BadCell(
            f"holds an object with no `content` or `text`. Make it a text, or name one of its keys "
            f"({keys}) by a path, as in --column question=COLUMN.KEY"
        )
    if (entries := as_list(value)) is not None:
        if not entries or not all(isinstance(entry, Mapping) for entry in entries):
            raise BadCell("holds a list where one text is expected. Make it a text")
        if "role" in entries[-1]:
            return as_text(entries[-1])
        return "\n".join(as_text(part) for part in entries if "text" in part)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def as_list(value: Any) -> list[Any] | None:
    """A list, or one as JSON, Python or NumPy writes it into a cell. None for anything else."""
    if isinstance(value, list | tuple):
        return list(value)
    if not isinstance(value, str):
        return value.tolist() if getattr(value, "ndim", 0) else None
    cell = value.strip()
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    try:
        return json.loads(cell, parse_float=Decimal, strict=False)
    except (ValueError, RecursionError):
        # NumPy leaves the commas out, and Python would join such strings into one.
        if _PRINTED_LIST.fullmatch(cell):
            return [_literal(entry) for entry in _ENTRY.findall(cell)]
    try:
        listed = ast.literal_eval(cell)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
    return listed if isinstance(listed, list) and ... not in listed else None


def parsed(value: Any) -> Any:
    """The value, or the list or object that its text spells. None if it is blank."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        found = as_list(f"[{value}]") or []
        return found[0] if len(found) == 1 else value
    return None if is_blank(value) else value


def as_object(value: Any) -> Mapping[str, Any]:
    return found if isinstance(found := parsed(value), Mapping) else {}


def as_printed_object(value: Any) -> Mapping[str, Any]:
    """Also one with arrays in it, as pandas writes a Hugging Face table into a CSV file."""
    return as_object(_PRINTED_ARRAY.sub(r"\1", value) if isinstance(value, str) else value)


def as_objects(value: Any) -> list[Mapping[str, Any]]:
    """The entries of a list of objects. Empty for anything else."""
    entries = as_list(value) or []
    return entries if all(isinstance(entry, Mapping) for entry in entries) else []


def required_list(value: Any) -> list[Any]:
    if _is_gap(value):
        return []
    if (entries := as_list(value)) is None:
        raise BadCell(f'{quoted(str(value))} is not a list. Write it as JSON, like ["a", "b"]')
    # A long reply has a log-probability for each token, and those cost next to nothing.
    if len(entries) > MAX_LIST_ENTRIES and not all(map(_is_logprob, entries)):
        raise BadCell(f"holds over {MAX_LIST_ENTRIES:,} entries, the limit for a list. Keep fewer")
    return entries


def as_correct(value: Any, *, yes_is_right: bool = True) -> bool | None:
    """Whether a label calls the answer right; None if there is no label."""
    cell = as_text(value)
    if (truth := truth_value(cell)) is not None:
        return truth == yes_is_right
    word, named = folded(cell).replace("_", " ").rstrip("."), named_label(cell)
    if named == "grounded" or word in _RIGHT:
        return True
    if named == "hallucinated" or _WRONG.fullmatch(word):
        return False
    if named == "unknown" or word == "not attempted" or _is_gap(cell):
        return None
    raise BadCell(f"{quoted(cell)} is not a label. Write true or false, or leave it empty")


def numeric(value: Any) -> Any:
    """The number that a text spells, and any other value as it is."""
    return Decimal(value) if isinstance(value, str) and re.fullmatch(_NUMBER, value) else value


def as_number(value: Any, low: float, high: float, what: str) -> float | None:
    if _is_gap(value):
        return None
    try:
        number = float(folded(value).translate(_AS_TYPED) if isinstance(value, str) else value)
    except (TypeError, ValueError):
        number = math.nan
    if not low <= number <= high:
        raise BadCell(f"{quoted(str(value))} is not {what}. Mend it, or leave it empty")
    return number


def _is_logprob(entry: Any) -> bool:
    number = entry.get("logprob", "") if isinstance(entry, Mapping) else entry
    return number is None or (isinstance(number, int | float | Decimal) and number < 1)


def _is_gap(value: Any) -> bool:
    """Where a number or a list is expected. As a text, "NA" may be the answer."""
    return is_blank(value) or (isinstance(value, str) and value.strip().lower() in _GAPS)


def _literal(entry: str) -> Any:
    if entry == "nan":
        return None
    if re.fullmatch(_NUMBER, entry):
        return Decimal(entry)
    try:
        return ast.literal_eval(entry)
    except (SyntaxError, ValueError):
        return entry[1:-1]
