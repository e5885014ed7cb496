"""A case: all that a model was asked, what it answered, and what it said when asked again."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from askagain.identity import fingerprint
from askagain.notes import Note


@dataclass(frozen=True)
class Chat:
    """A request in the form of OpenAI's chat API."""

    messages: list[dict[str, Any]]
    fields: dict[str, Any] = field(default_factory=dict)  # `tools`, `response_format` and the like

    @property
    def transcript(self) -> str:
        return "\n".join(f"{turn['role']}: {said(turn)}" for turn in self.messages)


class Origin(NamedTuple):
    """Where replies came from. What is not known is empty."""

    model: str = ""  # the name that was asked for, or that a log gives
    served: str = ""  # the names that an endpoint's replies gave, which may move under the former
    weights: str = ""
    prompts: str = ""  # a fingerprint of our prompts and sampling


@dataclass(frozen=True, slots=True)
class Case:
    question: str | None  # of a chat, the user's last turn
    answer: str | None = None  # None: it was never asked for; an empty one is what the model said
    samples: tuple[str, ...] = ()
    chat: Chat | None = None  # None for a bare question
    context: str | None = None
    sentences: tuple[str, ...] | None = None
    logprob: float | None = None  # summed over the answer's tokens
    mean_logprob: float | None = None
    p_true: float | None = None
    own: bool = False  # we drew the answer, so its probabilities are of the short answer in it
    origin: Origin = Origin()  # noqa: RUF009
    notes: tuple[Note, ...] = ()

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
        return Chat([{"role": "user", "content": f"{self.context}\n\n{self.question}"}])


def said(message: Mapping[str, Any]) -> str:
    """A message's text."""
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, Mapping) else part for part in content)
        content = "\n".join(str(part) for part in parts if part)
    return with_tool_calls(str(content), message.get("tool_calls"))


def with_tool_calls(text: str, calls: object) -> str:
    """Calls of tools are kept after the text, as many models write them."""
    if not calls:
        return text
    return f"{text}<tool_call>{json.dumps(calls, ensure_ascii=False, default=str)}</tool_call>"
