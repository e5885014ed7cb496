"""Replies and messages, as clients log them."""

import json
import re
from collections.abc import Mapping
from typing import Any

from askagain.chat import reply_text
from askagain.inputs.cells import (
    BadCell,
    as_object,
    as_objects,
    as_text,
    is_blank,
    parsed,
    required_list,
)
from askagain.inputs.text import clean

GREEDY = (
    "%s: the further replies to %d of its requests were drawn greedily, and would agree with any "
    "answer. They are not used. Draw samples at a temperature near 1, or with --model"
)

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant"}
_PARTS = ("text", "reasoning", "tool_call", "tool_call_response")
_OF_A_TURN = {"text", "content", "tool_calls", "thinking"}
_OF_A_FAILURE = {"error", "type", "request_id", "user_id"}
_OF_A_CLIENT = re.compile(
    r"id|index|role|type|model|done|usage|tokens|token_ids|additional_kwargs"
    r"|\w*(?:logprobs?|metadata)|(?:finish|stop|done)_reason"
)


def as_answer(value: Any) -> str | None:
    if is_blank(value) and not isinstance(value, str):
        return None
    if isinstance(value, list) and value and isinstance(value[0], str):
        raise BadCell("holds a list. If these are the right answers, add --column gold=NAME")
    return _reply(value)


def choice_text(choice: Mapping[str, Any]) -> str:
    if message := as_object(choice.get("message")):
        return _reply({"content": None, **message, "role": "assistant"})
    return as_text(choice.get("text"))


def _reply(value: Any) -> str:
    """A text, an assistant's message, or a response."""
    if isinstance(value, str) and parsed(value) is value:
        return clean(value)
    if choices := choices_in(value):
        return choice_text(choices[0])
    if (text := reply_text(as_object(value) or value)) is not None:
        return clean(text)
    is_data = isinstance(value, Mapping) and not _wraps_a_text(value)
    if isinstance(value, list) and (records := as_objects(value)):
        is_data = all(_OF_A_TURN.isdisjoint(record) for record in records)
    return json.dumps(value, default=str, ensure_ascii=False) if is_data else as_text(value)


def _wraps_a_text(value: Mapping[str, Any]) -> bool:
    """Whether an object is one text with a client's records of it, and so no answer in JSON."""
    own = {key for key in value if not _OF_A_CLIENT.fullmatch(str(key))}
    is_message = value.get("type", "text") in ("text", "message", "ai")
    return is_message and own in ({"text"}, {"content"}, {"message"})


def as_samples(value: Any) -> tuple[str, ...]:
    """A null is a call that failed, whereas an empty text is what the model said."""
    entries = required_list(value)
    given = (one for one in entries if isinstance(one, str) or not is_blank(one))
    return tuple(_reply(one) for one in given if choices_in(one) != [])


def choices_in(cell: Any) -> list[Mapping[str, Any]] | None:
    """Each with a `message` or a `text`. Empty for a failed call, and None for any other cell."""
    if isinstance(cell, str) and parsed(cell) is cell:
        return None
    value = cell.model_dump() if hasattr(cell, "model_dump") else parsed(cell)
    body = {key: part for key, part in as_object(value).items() if part is not None}
    if body.get("object") == "response":  # of the Responses API
        items = as_objects(body.get("output"))
        parts = [p for i in items if i.get("type") == "message" for p in _content(i)]
        texts = [part.get("text") or part.get("refusal") for part in parts]
        calls = [tool_call(item) for item in items if item.get("type") == "function_call"]
        message = {"role": "assistant", "content": texts, "tool_calls": calls}
        return [] if body.get("error") else [{"message": message}]
    error = as_object(body.get("error")).keys()
    if body.keys() <= _OF_A_FAILURE and "message" in error and error & {"type", "code"}:
        return []
    listed = as_objects(body.get("choices") if body else value)
    if any(one.get("object") == "chat.completion.chunk" for one in (body, *listed)):
        raise BadCell("holds the chunks of a stream. Give their joined text")
    if listed and all("parts" in one and "role" in one for one in listed):  # OpenTelemetry's
        return [{"message": turn} for turn in as_turns(listed)]
    are_choices = all(map(_is_choice, listed))
    return listed if are_choices and (listed or body.get("object") == "chat.completion") else None


def as_turns(messages: Any) -> Any:
    """Chat messages in OpenAI's form. Anything else is returned as it is."""
    return list(map(_turn, as_objects(messages))) or messages


def _is_choice(given: Mapping[str, Any]) -> bool:
    message = as_object(given.get("message"))
    is_message = bool(message.keys() & {"content", "tool_calls", "refusal"})
    return is_message or given.keys() >= {"text", "finish_reason"}


def _turn(given: Mapping[str, Any]) -> Mapping[str, Any]:
    if "role" not in given and given.get("type") in (*_ROLES, "system"):  # ragas and LangChain
        return {"role": _ROLES.get(given["type"], "system"), "content": given.get("content")}
    parts = as_objects(given.get("parts"))
    # With an image left out, it would be another request.
    if parts and all(part.get("type") in _PARTS or "text" in part for part in parts):
        turn = {"role": _ROLES.get(str(given.get("role")), given.get("role"))}
        spoken = (part for part in parts if part.get("type") != "reasoning")
        texts = (p.get("content") or p.get("text") or p.get("response") for p in spoken)
        turn["content"] = "\n".join(map(str, filter(None, texts)))
        if "response" in parts[0]:
            turn["tool_call_id"] = parts[0].get("id")
        calls = [tool_call(part) for part in parts if part.get("type") == "tool_call"]
        return turn | ({"tool_calls": calls} if calls else {})
    parts = _content(given)
    if parts and all(part.get("type") in ("input_text", "output_text") for part in parts):
        return {"role": given.get("role"), "content": "\n".join(str(p.get("text")) for p in parts)}
    return given


def _content(message: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [] if isinstance(content := message.get("content"), str) else as_objects(content)


def tool_call(given: Mapping[str, Any]) -> dict[str, Any]:
    """In the form of OpenAI's chat API."""
    if not isinstance(arguments := given.get("arguments"), str):
        arguments = json.dumps(arguments, default=float, ensure_ascii=False)
    function = {"name": given.get("name") or given.get("function"), "arguments": arguments}
    return {"id": given.get("call_id") or given.get("id"), "type": "function", "function": function}
