"""A case: all that a model was asked, what it answered, and what it said when asked again."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from io import IOBase
from os import PathLike
from typing import Any, NamedTuple, Self

from askagain.errors import UserError
from askagain.identity import fingerprint
from askagain.notes import Note

CHAT_FIELDS = ("tools", "tool_choice", "response_format")


@dataclass(frozen=True)
class Chat:
    """A request in the form of OpenAI's chat API."""

    messages: list[dict[str, Any]]
    fields: dict[str, Any] = field(default_factory=dict)  # such as those of `CHAT_FIELDS`
    sampling: dict[str, Any] = field(default_factory=dict)  # what it sets of a `Sampling`

    @classmethod
    def of(cls, messages: object, request: Mapping[str, Any]) -> Self | None:
        """None unless these are chat messages. Lists and numbers may be of any table's types."""
        try:
            given = [messages, {name: request.get(name) for name in CHAT_FIELDS}]
            text = json.dumps(given, default=_plain, ensure_ascii=False)
            turns, fields = json.loads(text.encode(errors="replace"))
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


class Origin(NamedTuple):
    """Where replies came from, as far as that is known."""

    models: tuple[str, ...] = ()  # the names that were asked for, or that a log gives
    served: tuple[str, ...] = ()  # those that an endpoint's replies gave
    weights: tuple[str, ...] = ()
    prompts: tuple[str, ...] = ()  # fingerprints of our prompts and sampling
    answered_by: tuple[str, ...] = ()  # a log's models, where we drew only the samples

    @classmethod
    def of_all(cls, origins: Iterable["Origin"]) -> "Origin":
        parts = zip(*set(origins), strict=True)
        return cls(*(tuple(sorted(set().union(*part) - {""})) for part in parts))


@dataclass(frozen=True)  # With slots, it would be several times as slow to unpickle.
class Case:
    question: str | None  # of a chat, the user's last turn
    answer: str | None = None  # None: it was never asked for; an empty one is what the model said
    samples: tuple[str, ...] = ()
    n_drawn: int = 0  # by us so far, though some may have been taken out since
    n_failed: int = 0  # of the samples, which are empty, since their calls failed
    chat: Chat | None = None  # None for a bare question
    context: str | None = None
    sentences: tuple[str, ...] | None = None
    logprob: float | None = None  # summed over the answer's tokens
    mean_logprob: float | None = None
    p_true: float | None = None
    own: bool = False  # we asked for a short answer, and the probabilities are of that alone
    origin: Origin = Origin()  # noqa: RUF009
    notes: tuple[Note, ...] = ()

    @property
    def n_samples(self) -> int:
        return len(self.samples) - self.n_failed

    @property
    def lacks_verdict(self) -> bool:
        """P(True) is asked only of an answer that its probability shows to be the model's own."""
        return self.logprob is not None and self.p_true is None

    @property
    def next_draw(self) -> int:
        """The number of a sample that cannot be one of those at hand."""
        return max(self.n_drawn, len(self.samples))

    @property
    def request_id(self) -> str:
        """Equal for two cases only if the model was asked the same, with the same context."""
        asked = vars(self.chat) if self.chat else " ".join((self.question or "").split())
        return fingerprint(asked, self.context)

    @property
    def to_ask(self) -> Chat | None:
        """The request to repeat. None for a bare question, which a task's prompt has to put."""
        if self.chat or not (self.context and self.question):
            return self.chat
        return Chat.asking(self.context, self.question)

    @property
    def samples_are_copies(self) -> bool:
        texts = (self.answer or "", *self.samples)
        return bool(self.samples) and len({text.casefold().strip(" .!\n") for text in texts}) == 1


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
    return list(map(_as_context, value)) if is_listed else _as_context(_as_data(value))


def as_client_sends(value: Any) -> Any:
    """One of the `openai` client's objects as data."""
    unsent = getattr(value, "__api_exclude__", None)
    return value.model_dump(mode="json", exclude_unset=True, exclude=unsent, warnings=False)


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return as_client_sends(value)
    return value.tolist() if hasattr(value, "tolist") else float(value)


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
    data: Any = json.loads(json.dumps(reply, default=_as_data, skipkeys=True))
    if isinstance(data, dict) and isinstance(data.get("choices"), list) and data["choices"]:
        data = data["choices"][0]
    if isinstance(data, dict) and "role" not in data:
        data = data.get("message")
    is_message = isinstance(data, dict) and data.get("role") == "assistant"
    return said(data) if is_message and data.keys() & {"content", "tool_calls"} else None


def _as_data(value: Any) -> Any:
    for method in ("model_dump", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    return dict(value) if isinstance(value, Mapping) else getattr(value, "__dict__", str(value))


def with_tool_calls(text: str, calls: object) -> str:
    """Calls of tools are kept after the text, as many models write them."""
    if not calls:
        return text
    return f"{text}<tool_call>{json.dumps(calls, ensure_ascii=False, default=str)}</tool_call>"
