"""The data in a reply that is JSON or calls tools, and its leaves by path."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from askagain.reading.asides import TOOL_CALL
from askagain.reading.json_replies import find_json

Path = tuple[str | int, ...]

CALLS = "tool_calls"
_START = re.compile(r"""\{\s*["']|\[\s*[{"']|\A\{\s*\}\Z|\A\[\s*\]\Z""")
_DEEPEST = 50


def tool_calls(reply: str) -> list[dict[str, Any]]:
    """Each call as its name and arguments. Its id is another every time, so it is left out."""
    blocks = (find_json(block[0]) for block in TOOL_CALL.finditer(reply))
    calls = (call for block in blocks for call in (block if isinstance(block, list) else [block]))
    return [_call(call) for call in calls if isinstance(call, dict) and call]


def _call(call: dict[str, Any]) -> dict[str, Any]:
    call = call["function"] if isinstance(call.get("function"), dict) else call
    if "name" not in call:
        return {key: value for key, value in call.items() if key != "id"}
    given = next((call[key] for key in ("arguments", "parameters", "input") if key in call), None)
    parsed = split_data(given)[0] if isinstance(given, str) else None
    return {"name": call["name"], "arguments": (given or {}) if parsed is None else parsed}


def split_data(text: str) -> tuple[Any, str]:
    """The JSON in a visible text, or None, and the prose around it. Several objects are a list."""
    found, prose, at = [], [], 0
    while (start := _START.search(text, at)) and (parsed := _parsed(text, start.start())):
        prose.append(text[at : start.start()])
        data, at = parsed
        found.append(data)
    if not found:
        return None, text
    return found if found[1:] else found[0], "\n".join([*prose, text[at:]])


def _parsed(text: str, start: int) -> tuple[Any, int] | None:
    """The value that starts here and where it ends: whole, as Python prints it, or cut off."""
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder(strict=False).raw_decode(text, start)
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        end = text.rindex("}" if text[start] == "{" else "]", start) + 1
        return json.loads(json.dumps(ast.literal_eval(text[start:end]))), end
    with suppress(ValueError):
        if data := from_json(text[start:], allow_partial="trailing-strings"):
            return data, len(text)
    return None  # Read as prose, all of it still counts.


def leaves(data: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Null is a leaf, as an empty list or object is."""
    if isinstance(data, dict | list) and data and len(path) < _DEEPEST:
        for step, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(value, (*path, step))
    else:
        yield path, data


def path_name(path: Path) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return "".join(steps).removeprefix(".")


def leaf_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
