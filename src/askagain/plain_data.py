"""A caller's Python objects as the data that JSON can hold."""

import json
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from io import IOBase
from os import PathLike
from typing import Any

from askagain.errors import UserError


def as_sent(value: Any) -> Any:
    """As the `openai` client would send it. Raises a TypeError that says what it could not."""
    text = json.dumps(value, default=_sent, ensure_ascii=False)
    return json.loads(text.encode(errors="replace"))


def _sent(part: Any) -> Any:
    if isinstance(part, type) and hasattr(part, "model_json_schema"):  # as `parse` takes it
        shape = {"name": part.__name__, "schema": part.model_json_schema()}
        return {"type": "json_schema", "json_schema": shape}
    if hasattr(part, "model_dump"):
        unsent = getattr(part, "__api_exclude__", None)
        return part.model_dump(mode="json", exclude_unset=True, exclude=unsent, warnings=False)
    if isinstance(part, Mapping) or hasattr(part, "tolist"):
        return as_data(part)
    if isinstance(part, Decimal | Fraction):
        return float(part)
    raise TypeError(f"holds a {type(part).__name__}")


def as_data(value: Any) -> Any:
    """One level of any object, with all that it holds."""
    for method in ("model_dump", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    return dict(value) if isinstance(value, Mapping) else getattr(value, "__dict__", str(value))


def context_text(context: Any) -> str | None:
    """Passages are joined by blank lines, and data is kept as JSON."""
    data = _as_context(context)
    if isinstance(data, list) and all(isinstance(part, str | None) for part in data):
        data = "\n\n".join(filter(None, data))
    if not isinstance(data, str):
        data = json.dumps(data, ensure_ascii=False)
    return None if data.strip("[]{}, \t\r\n") in ("", "null") else data


def _as_context(value: Any) -> Any:
    if isinstance(value, bytes | PathLike | IOBase):
        raise UserError(f"`context` holds a {type(value).__name__}. Give its text instead.")
    if isinstance(value, str | int | float | None) or type(value).__name__ == "NAType":
        return None if str(value) in ("nan", "<NA>") else value
    if isinstance(value, Decimal):  # as a file's numbers are read
        return float(value)
    if hasattr(value, "columns"):
        value = value.to_dict("records")
    if isinstance(value, Mapping):
        return {str(key): _as_context(inner) for key, inner in value.items()}
    is_listed = isinstance(value, Iterable) and not hasattr(value, "model_dump")
    return list(map(_as_context, value)) if is_listed else _as_context(as_data(value))
