"""Chat with an OpenAI-compatible endpoint: vLLM, llama.cpp or a hosted API."""

import os
import threading
import time
from typing import Any

import httpx

from askagain.config.models import Endpoint
from askagain.config.sampling import Sampling
from askagain.errors import UserError
from askagain.serving.addresses import http_client
from askagain.serving.calls import PassingError, Reply, Request, post, token_logprobs, well_formed

_OPTIONS = ("temperature", "top_p", "seed", "max_tokens")


def openai_options(sampling: Sampling, endpoint: Endpoint) -> dict[str, Any]:
    """Only what every such server knows. `extra_body` adds a field, or drops one with null."""
    options = {name: getattr(sampling, name) for name in _OPTIONS}
    return options | endpoint.extra_body


class OpenAIBackend:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self.url = endpoint.url.rstrip("/")
        self.description = f"the OpenAI-compatible endpoint {self.url}"
        variable = endpoint.key_env
        self._key = os.environ.get(variable, "").strip() if variable else ""
        if variable and not (self._key and self._key.isascii() and self._key.isprintable()):
            raise UserError(f"{variable} holds no usable key for {self.url}. Export it.")
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else None
        self._http = http_client(self.url, timeout, headers)
        self._gap = 60 / (endpoint.requests_per_minute or float("inf"))
        self._next_turn = 0.0
        self._turns = threading.Lock()

    def check(self) -> None:
        try:
            status = self._http.get("/models", timeout=10).status_code
        except httpx.HTTPError:
            raise UserError(f"Nothing answers at {self.url}. Start it, or mend `url`.") from None
        if status == 401:
            raise UserError(f"{self.url} wants a valid key. Name its variable in `key_env`.")

    def chat(self, request: Request) -> Reply:
        body: dict[str, Any] = {"model": self._endpoint.model, "messages": request.messages}
        if request.schema:
            schema = request.schema
            # OpenAI's own API takes only an object at the top.
            if schema.get("type") != "object":
                schema = {"type": "object", "properties": {"items": schema}, "required": ["items"]}
            shape = {"name": "reply", "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        if request.top_logprobs is not None:
            # llama.cpp gives none at all when asked for no alternatives.
            body |= {"logprobs": True, "top_logprobs": max(request.top_logprobs, 1)}
        body |= openai_options(request.sampling, self._endpoint)
        self._wait_for_turn()
        sent = {name: value for name, value in body.items() if value is not None}
        answer = post(self._http, "/chat/completions", sent, secret=self._key)
        try:
            choice, usage = answer["choices"][0], answer.get("usage") or {}
            if choice.get("finish_reason") in (None, "error", "abort"):
                raise PassingError("an unfinished reply")
            message = choice["message"]
            return Reply(
                text=well_formed(message.get("content") or message.get("refusal") or ""),
                finish="length" if choice["finish_reason"] == "length" else "stop",
                prompt_tokens=usage.get("prompt_tokens"),
                reply_tokens=usage.get("completion_tokens"),
                logprobs=token_logprobs((choice.get("logprobs") or {}).get("content")),
            )
        except (AttributeError, IndexError, KeyError, TypeError):
            raise PassingError("an answer that is not a chat reply") from None

    def digest(self) -> None:
        return None

    def close(self) -> None:
        self._http.close()

    def _wait_for_turn(self) -> None:
        with self._turns:
            time.sleep(max(self._next_turn - time.monotonic(), 0))
            self._next_turn = time.monotonic() + self._gap
