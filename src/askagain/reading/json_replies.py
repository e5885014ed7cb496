"""Replies in JSON, whole or cut off."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

_START = re.compile(r'\{\s*"|\[\s*["{]')
_PYTHON_QUOTE = re.compile(r"(?<=[{\[])'|(?<=[,:] )'|'(?=[}\],:])")
ANSWER_KEYS = ("final_answer", "answer", "verdict", "response", "result", "output", "value")
ASIDE = re.compile(
    "reason|rational|justif|explan|think|thought|question|clue|note|confiden|reject|comment", re.I
)


def find_json(text: str, *, keep_cut_string: bool = True) -> dict | list | None:
    """The object or array that the text holds after any preamble, as far as it was written."""
    if text.startswith(("{'", "['")):  # As Python prints it.
        text = _PYTHON_QUOTE.sub('"', text)
    start = _START.search(text)
    if not start:
        return None
    text = text[start.start() :]
    if text[0] == "{" and "}\n{" in text:  # One object a line.
        text = "[" + text.replace("}\n{", "},{")
    try:
        return from_json(text, allow_partial="trailing-strings" if keep_cut_string else True)
    except ValueError:
        return None


def field_of(data: dict, keys: Sequence[str] = ()) -> Any:
    """The value under the first of `keys` or a usual answer key, else the first but for asides."""
    by_key = {key.lower().replace(" ", "_"): value for key, value in data.items()}
    for key in (*keys, *ANSWER_KEYS):
        if key in by_key:
            return by_key[key]
    return next((value for key, value in by_key.items() if not ASIDE.search(key)), None)


def answer_text(text: str, keys: Sequence[str] = ()) -> str:
    """The answer in a JSON reply, as text. Any other reply comes back as it is."""
    data = find_json(text)
    return text if data is None else _as_text(data, keys).strip()


def _as_text(value: Any, keys: Sequence[str]) -> str:
    if isinstance(value, dict):
        return _as_text(field_of(value, keys), keys)
    if isinstance(value, list):
        return ", ".join(_as_text(entry, keys) for entry in value)
    return "" if value is None else str(value)


def entries_of(data: Any, keys: Sequence[str]) -> list[str]:
    """The strings that a JSON list holds, however it is wrapped; `keys` pick from its objects."""
    if isinstance(data, list):
        return [text for entry in data for text in entries_of(entry, keys)]
    if isinstance(data, dict):
        if all(key.rstrip(".").isdecimal() for key in data):
            return entries_of(list(data.values()), keys)
        named = any(key.lower() in keys for key in data)
        lists = [value for value in data.values() if isinstance(value, list)]
        return entries_of(lists if lists and not named else field_of(data, keys), keys)
    return [] if data is None or isinstance(data, bool) else [str(data)]
