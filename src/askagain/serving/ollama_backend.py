"""Chat with Ollama.

This speaks HTTP itself, because the `ollama` client cannot send `truncate`, without which an
overlong prompt is cut in silence.
"""

import json
import logging
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from askagain.chat import Chat, said, with_tool_calls
from askagain.config.access import Access
from askagain.config.sampling import Sampling
from askagain.errors import UserError
from askagain.inputs.network import is_loopback
from askagain.serving.addresses import UNANSWERED, ask_ollama, full_tag, list_models
from askagain.serving.calls import PassingError, Reply, Request
from askagain.serving.hardware import describe_hardware
from askagain.serving.replies import content_of, token_count, token_logprobs
from askagain.serving.server import Server, allowed_threads
from askagain.serving.transport import Transport

_OPTIONS = ("temperature", "seed", "top_k", "top_p", "min_p", "repeat_penalty", "num_ctx")
_OF_A_CHAT = ("stop", "frequency_penalty", "presence_penalty")

log = logging.getLogger(__name__)


def ollama_options(sampling: Sampling) -> dict[str, Any]:
    options = {name: getattr(sampling, name) for name in _OPTIONS}
    # A model's own Modelfile may set these two.
    penalties = {"presence_penalty": 0, "frequency_penalty": 0}
    return options | penalties | {"num_predict": sampling.max_tokens}


def in_ollamas_form(chat: Chat) -> dict[str, Any]:
    """Raises for what Ollama would pass over in silence."""
    body: dict[str, Any] = {"messages": list(map(_turn, chat.messages))}
    if chat.fields.get("tool_choice", "auto") not in ("auto", "none"):
        raise UserError("Ollama cannot be made to call a tool (`tool_choice`). Use an endpoint.")
    if "tools" in chat.fields and chat.fields.get("tool_choice") != "none":
        body["tools"] = chat.fields["tools"]
    if (shape := chat.fields.get("response_format", {})).get("type", "text") != "text":
        body["format"] = shape.get("json_schema", {}).get("schema") or "json"
    return body


def _own(fields: dict[str, Any]) -> dict[str, Any]:
    """The options that a chat request sets, as Ollama's `/v1` reads them."""
    own = {name: value for name, value in fields.items() if name in _OF_A_CHAT}
    return own | {"stop": [own["stop"]]} if isinstance(own.get("stop"), str) else own


def _turn(given: dict[str, Any]) -> dict[str, Any]:
    turn = given | {"content": said(given | {"tool_calls": None})}
    if given["role"] == "developer":
        turn["role"] = "system"
    if isinstance(parts := given.get("content"), list) and any("text" not in p for p in parts):
        raise UserError("Only text is passed on to Ollama. Name its `/v1` address as an endpoint.")
    if calls := given.get("tool_calls"):
        turn["tool_calls"] = json.loads(json.dumps(calls), object_hook=_with_parsed_arguments)
    return turn


def _with_parsed_arguments(part: dict[str, Any]) -> dict[str, Any]:
    with suppress(KeyError, TypeError, ValueError):
        return part | {"arguments": json.loads(part["arguments"])}
    return part


class OllamaBackend:
    def __init__(self, server: Server, tag: str, access: Access) -> None:
        self._server, self._tag, self._timeout = server, tag, access.timeout
        self._threads = {"num_thread": threads} if (threads := allowed_threads(access)) else {}
        self.url = server.url()
        self._transport = Transport(self.url, access.timeout)
        version = "of unknown version"
        with suppress(*UNANSWERED):
            version = ask_ollama(self.url, "version")["version"]
        machine = describe_hardware() if is_loopback(self.url) else "another machine"
        if host := server.models().get(full_tag(tag), {}).get("remote_host"):
            machine = f"its cloud at {self._transport.shown(host)}"
        jinja = " with the file's Jinja template" if server.card(tag).runs_jinja else ""
        self.description = f"Ollama {self._transport.shown(version)}{jinja} on {machine}"
        if access.loaded_models == 1 and not server.is_ours:
            self._unload(access.tags)

    def chat(self, request: Request) -> list[Reply]:
        body: dict[str, Any] = {
            "model": self._tag,
            **in_ollamas_form(Chat(request.messages, request.fields)),
            "options": ollama_options(request.sampling) | self._threads | _own(request.fields),
            "think": request.sampling.think,
            "stream": False,
            "truncate": False,
            "shift": False,
        }
        if request.schema:
            body["format"] = request.schema
        if request.top_logprobs is not None:
            body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
        self.url = self._server.url()
        answer = self._transport.post(f"{self.url}/api/chat", body)
        try:
            if not answer.get("done"):
                raise PassingError("an unfinished reply (done: false)")
            text, reasoned = content_of(answer["message"]["content"])
            reply = Reply(
                text=with_tool_calls(text, answer["message"].get("tool_calls")),
                finish="length" if answer.get("done_reason") == "length" else "stop",
                prompt_tokens=token_count(answer.get("prompt_eval_count")),
                reply_tokens=token_count(answer.get("eval_count")),
                logprobs=token_logprobs(answer.get("logprobs")),
                reasoned=reasoned or bool(answer["message"].get("thinking")),
            )
        except (AttributeError, KeyError, TypeError):
            raise PassingError("an answer that is not a chat reply") from None
        # The context, not the token limit, ended this reply; or a server too old to know
        # `truncate` has cut the prompt to fill it.
        context, prompt_tokens = request.sampling.num_ctx, reply.prompt_tokens or 0
        filled = reply.finish == "length" and prompt_tokens + (reply.reply_tokens or 0) >= context
        if filled or prompt_tokens >= context:
            raise UserError(
                f"A prompt with its reply does not fit the context of {context} tokens. Raise "
                "`sampling.num_ctx`, which repeats no call, or shorten the prompt."
            )
        return [reply]

    def _unload(self, tags: Collection[str]) -> None:
        """Free the memory that this study's other models hold. Anyone else's are left alone."""
        others = {full_tag(tag) for tag in tags} - {full_tag(self._tag)}
        if not others:
            return
        with suppress(*UNANSWERED):
            for tag, loaded in (list_models(self.url, loaded=True) or {}).items():
                if tag in others:
                    log.info("Unloading %s", loaded["name"])
                    body = {"model": loaded["name"], "keep_alive": 0}
                    ask_ollama(self.url, "generate", body, self._timeout)

    def close(self) -> None:
        self._transport.close()
