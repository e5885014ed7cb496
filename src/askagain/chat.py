"""Requests and replies in the form of OpenAI's chat API."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Number
from typing import Any, Self

from askagain.errors import UserError
from askagain.plain_data import as_data, as_sent

CHAT_FIELDS = ("tools", "tool_choice", "response_format")


@dataclass(frozen=True)
class Chat:
    messages: list[dict[str, Any]]
    fields: dict[str, Any] = field(default_factory=dict)  # such as those of `CHAT_FIELDS`
    sampling: dict[str, Any] = field(default_factory=dict)  # what it sets of a `Sampling`

    @classmethod
    def of(cls, messages: object, request: Mapping[str, Any]) -> Self | None:
        """None unless these are chat messages. Lists and numbers may be of any table's types."""
        try:
            turns, fields = as_sent([messages, {name: request.get(name) for name in CHAT_FIELDS}])
        except (TypeError, ValueError):
            return None
        if type(turns) is not list or not turns or not all(map(_is_turn, turns)):
            return None
        # A Parquet file gives each turn every key that any has.
        turns = [{k: v for k, v in t.items() if v is not None or k == "content"} for t in turns]
        return cls(turns, {name: value for name, value in fields.items() if value})

    @classmethod
    def asking(cls, *texts: str | None) -> Self:
        return cls([{"role": "user", "content": "\n\n".join(filter(None, texts))}])

    @classmethod
    def stored(cls, cell: object) -> Self | None:
        return cls(**json.loads(cell)) if isinstance(cell, str) else None

    @property
    def question(self) -> str | None:
        asked = (said(turn).strip() for turn in reversed(self.messages) if turn["role"] == "user")
        return next(asked, None) or None

    @property
    def instructions(self) -> list[str]:
        return [said(turn) for turn in self.messages if turn["role"] in ("system", "developer")]

    @property
    def transcript(self) -> str:
        return "\n".join(f"{turn['role']}: {said(turn)}" for turn in self.messages)


def _is_turn(turn: Any) -> bool:
    has_role = isinstance(turn, dict) and isinstance(turn.get("role"), str)
    return has_role and not {"content", "tool_calls", "refusal"}.isdisjoint(turn)


def said(message: Mapping[str, Any]) -> str:
    """A message's text."""
    content = message.get("content") or message.get("refusal") or ""
    calls = message.get("tool_calls")
    if isinstance(content, list):
        parts = [part if isinstance(part, Mapping) else {"text": part} for part in content]
        calls = calls or [part for part in parts if part.get("type") == "tool_use"]
        content = "\n".join(str(part["text"]) for part in parts if part.get("text"))
    return with_tool_calls(str(content), calls)


def reply_text(reply: object) -> str | None:
    """The text of an assistant's message or a chat completion, as a dict or an object."""
    if isinstance(reply, str):
        return None
    data: Any = json.loads(json.dumps(reply, default=as_data, skipkeys=True))
    if isinstance(data, dict) and isinstance(data.get("choices"), list) and data["choices"]:
        data = data["choices"][0]
    if isinstance(data, dict) and "role" not in data:
        data = data.get("message")
    is_message = isinstance(data, dict) and data.get("role") == "assistant"
    return said(data) if is_message and data.keys() & {"content", "tool_calls"} else None


def with_tool_calls(text: str, calls: object) -> str:
    """Calls of tools are kept after the text, as many models write them."""
    if not calls:
        return text
    return f"{text}<tool_call>{json.dumps(calls, ensure_ascii=False, default=str)}</tool_call>"


def is_null(value: Any) -> bool:
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"  # pandas is slow to import


def as_text(value: Any, name: str) -> str:
    """A table's cell may hold a number, or nothing."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):  # a message that was stored as JSON
            if '"assistant"' in value and (text := reply_text(json.loads(value))) is not None:
                return text
        return str(value)
    if (text := reply_text(value)) is not None:
        return text
    if is_null(value):
        return ""
    if isinstance(value, Number):
        return str(value)
    raise UserError(
        f"`{name}` must be a string, an assistant's message or a chat completion, not "
        f"{type(value).__name__}."
    )
