"""Chat with an OpenAI-compatible endpoint: vLLM, llama.cpp or a hosted API."""

import os
import re
import threading
import time
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any
from urllib.parse import urlsplit

import httpx

from askagain.chat import CHAT_FIELDS, with_tool_calls
from askagain.config.models import Endpoint
from askagain.config.sampling import Sampling
from askagain.config.secrets import secrets_in
from askagain.errors import UserError
from askagain.inputs.network import http_client
from askagain.serving.calls import FILTERED, Adapted, PassingError, Refused, Reply, Request
from askagain.serving.dialect import ABOUT_THINKING, Dialect, adapted
from askagain.serving.replies import content_of, token_count, token_logprobs
from askagain.serving.transport import Transport

_OPTIONS = ("temperature", "top_p", "seed", "max_tokens")
_REASONING = ("reasoning", "reasoning_content", "reasoning_details", "thinking")
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt|data_inspection|safety", re.I)
# OpenAI refuses, with these words, a limit that ends before the thinking does.
_LIMIT_REACHED = "output limit was reached"


def openai_options(sampling: Sampling, endpoint: Endpoint) -> dict[str, Any]:
    """Only what every such server knows. `extra_body` adds a field, or drops one with null."""
    options = {name: getattr(sampling, name) for name in _OPTIONS}
    if isinstance(sampling.think, str):
        options["reasoning_effort"] = sampling.think
    return options | endpoint.extra_body


class OpenAIBackend:
    def __init__(self, endpoint: Endpoint, timeout: float, dialect: Dialect | None = None) -> None:
        self._endpoint, self._dialect = endpoint, dialect or Dialect()
        address, mark, query = endpoint.url.partition("?")
        self.url = address.rstrip("/").removesuffix("/chat/completions")
        self._query = mark + query
        self.description = f"the OpenAI-compatible endpoint {self.url}"
        variable = endpoint.key_env
        key = os.environ.get(variable, "").strip() if variable else ""
        if variable and not (key and key.isascii() and key.isprintable()):
            raise UserError(f"{variable} holds no usable key for {self.url}. Export it.")
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        if key and (query or ".azure." in (urlsplit(address).hostname or "")):
            self._headers["api-key"] = key
        self._transport = Transport(self.url, timeout, self._headers)
        self._transport.hide(key, *secrets_in(endpoint.extra_body).values())
        self._sets_thinking = bool(ABOUT_THINKING.search(str(endpoint.extra_body)))
        self._gap = 60 / (endpoint.requests_per_minute or float("inf"))
        self._next_turn = 0.0
        self._turns = threading.Lock()

    def check(self) -> None:
        try:
            with http_client(self.url, 10, self._headers) as http:
                status = http.get(f"{self.url}/models{self._query}").status_code
        except httpx.HTTPError as error:
            raise UserError(
                f"Nothing answers at {self.url} ({self._transport.shown(error)}). Start it, mend "
                "`url`, or check your proxy."
            ) from None
        # A key in the body goes with a chat alone.
        if status == 401 and not secrets_in(self._endpoint.extra_body):
            raise UserError(f"{self.url} wants a valid key. Name its variable in `key_env`.")

    def chat(self, request: Request) -> list[Reply]:
        wanted = min(request.n, self._dialect.most_choices)
        body = self._body(request, wanted)
        changes = self._dialect.changes(body)
        may_think = request.sampling.think or request.known_to_think or self._sets_thinking
        own = {name: value for name, value in request.fields.items() if name not in CHAT_FIELDS}
        self._transport.hide(*secrets_in(own).values())  # a call's own `extra_body`
        added = {} if may_think or ABOUT_THINKING.search(str(own)) else self._dialect.no_thinking
        sent = adapted(body, changes) | added
        with self._turns:
            time.sleep(max(self._next_turn - time.monotonic(), 0))
            self._next_turn = time.monotonic() + self._gap
        try:
            answer = self._transport.post(f"{self.url}/chat/completions{self._query}", sent)
        except (Refused, PassingError) as failure:
            if isinstance(failure, Refused) and (outcome := _outcome(failure, wanted)):
                return [replace(outcome, adapted=changes, added=added)] * wanted
            if self._dialect.learn(sent, added, failure):
                raise Adapted from None
            raise
        try:
            replies = self._replies(answer, wanted)
        except (AttributeError, KeyError, TypeError):
            raise PassingError("an answer that is not a chat reply") from None
        model = self._transport.shown(answer.get("model") or "")
        return [replace(reply, adapted=changes, added=added, model=model) for reply in replies]

    def close(self) -> None:
        self._transport.close()

    def _body(self, request: Request, wanted: int) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._endpoint.model, "messages": request.messages}
        if schema := request.schema:
            # OpenAI's own API takes only an object at the top.
            if schema.get("type") != "object":
                schema = {"type": "object", "properties": {"items": schema}, "required": ["items"]}
            shape = {"name": "reply", "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        if request.top_logprobs is not None:
            # llama.cpp gives none at all when asked for no alternatives.
            body |= {"logprobs": True, "top_logprobs": max(request.top_logprobs, 1)}
        body |= request.fields | openai_options(request.sampling, self._endpoint)
        body["n"] = wanted if wanted > 1 else None
        return {name: value for name, value in body.items() if value is not None}

    def _replies(self, answer: dict[str, Any], wanted: int) -> list[Reply]:
        choices, usage = answer["choices"][:wanted], answer.get("usage")
        finished = [c for c in choices if c.get("finish_reason") not in (None, "error", "abort")]
        if not finished:
            error = next((choice["error"] for choice in choices if choice.get("error")), None)
            why = f" ({self._transport.shown(error)})" if error else ""
            raise PassingError(f"an unfinished reply{why}")
        self._dialect.count_choices(wanted, len(choices))
        return _sharing(list(map(_reply, finished)), usage if isinstance(usage, dict) else {})


def _outcome(refusal: Refused, wanted: int) -> Reply | None:
    """The reply that a refusal amounts to, if it is about the prompt and not about our request."""
    if _FILTERED.search(refusal.code) or (refusal.status == 403 and "flagged" in refusal.message):
        return Reply("", FILTERED, 0, 0, one_of=wanted)
    if _LIMIT_REACHED in refusal.message:
        return Reply("", "length", None, None, reasoned=True, one_of=wanted)
    return None


def _reply(choice: dict[str, Any]) -> Reply:
    finish = str(choice["finish_reason"])
    if _FILTERED.search(finish):
        return Reply("", FILTERED, None, None)
    message, logprobs = choice["message"], choice.get("logprobs")
    text, reasoned = content_of(message.get("content") or message.get("refusal"))
    return Reply(
        text=with_tool_calls(text, message.get("tool_calls")),
        finish="length" if finish.lower() in ("length", "model_length", "max_tokens") else "stop",
        prompt_tokens=None,
        reply_tokens=None,
        logprobs=token_logprobs(logprobs.get("content") if isinstance(logprobs, dict) else None),
        reasoned=reasoned or any(str(message.get(name) or "").strip() for name in _REASONING),
    )


def _sharing(replies: list[Reply], usage: dict[str, Any]) -> list[Reply]:
    """Each reply with its part of the request's tokens: the prompt's evenly, the rest by length."""
    prompt, written, total = (
        token_count(usage.get(f"{kind}_tokens")) for kind in ("prompt", "completion", "total")
    )
    details = usage.get("completion_tokens_details")
    reasoned = isinstance(details, dict) and bool(token_count(details.get("reasoning_tokens")))
    if prompt is not None and total and total > prompt + (written or 0):
        # Gemini and Grok count the thinking in the total alone.
        reasoned, written = reasoned or written is not None, total - prompt
    counted = all(reply.logprobs for reply in replies)
    lengths = [len(reply.logprobs if counted else reply.text) or 1 for reply in replies]
    if all(reply.finish == "length" for reply in replies):
        lengths = [1] * len(replies)
    least = sum(len(reply.logprobs) or len(reply.text.split()) for reply in replies)
    if written and written < least:
        # llama.cpp counts the first choice alone.
        written = round(written * sum(lengths) / lengths[0])
    parts = zip(replies, _split(prompt, [1] * len(replies)), _split(written, lengths), strict=True)
    return [
        replace(
            reply,
            prompt_tokens=of_prompt,
            reply_tokens=of_replies,
            reasoned=reply.reasoned or reasoned,
            one_of=len(replies),
        )
        for reply, of_prompt, of_replies in parts
    ]


def _split(total: int | None, weights: list[int]) -> list[int | None]:
    if total is None:
        return [None] * len(weights)
    marks = [round(total * reached / sum(weights)) for reached in accumulate(weights, initial=0)]
    return [after - before for before, after in pairwise(marks)]
