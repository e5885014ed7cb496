"""Posting JSON within a time limit, and telling what a failure means."""

import json
import math
import re
import socket
import threading
import time
from contextlib import suppress
from typing import Any

import httpx

from askagain.errors import printable
from askagain.inputs.network import Unreachable, http_client, redirection, retry_after
from askagain.serving.calls import PassingError, Refused

_TOO_LONG = re.compile(r"context.length|exceeds the (available )?context", re.I)
_BUSY = (429, 503, 529)
_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)


class Transport:
    """Threads may share one."""

    def __init__(self, url: str, timeout: float, headers: dict[str, str] | None = None) -> None:
        self._url, self._timeout, self._headers = url, timeout, headers
        self._secrets: set[str] = set()
        # One client with many connections looks each of them over for every request.
        self._idle: list[_Line] = []

    def hide(self, *secrets: object) -> None:
        """No error that it raises from now on holds any of them."""
        for text in filter(None, map(str, secrets)):
            self._secrets.update((text, json.dumps(text)[1:-1], repr(text)[1:-1]))

    def post(self, url: str, body: dict[str, Any]) -> Any:
        """The JSON that answers `body`. Raises PassingError or Refused."""
        response = self._exchange(url, body)
        try:
            answer = json.loads(response.text)
        except (ValueError, RecursionError):
            if response.status_code != 200:
                raise self._failure(response, {"message": response.text}) from None
            raise PassingError(
                f"an answer that is not JSON ({self.shown(response.text)})"
            ) from None
        # Gemini puts its error in a list.
        told = answer[0] if isinstance(answer, list) and answer else answer
        error = told.get("error") if isinstance(told, dict) else None
        if response.status_code != 200 or (error and not told.get("choices")):
            error = error or told
            raise self._failure(response, error if isinstance(error, dict) else {"message": error})
        return answer

    def shown(self, said: object) -> str:
        """What a server said, fit for one line of a message."""
        text = str(said)
        for secret in sorted(self._secrets, key=len, reverse=True):
            text = text.replace(secret, "[key]")
        return printable(" ".join(text.split()))[:300]

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _exchange(self, url: str, body: dict[str, Any]) -> httpx.Response:
        try:
            line = self._idle.pop()
        except IndexError:
            line = _Line(http_client(self._url, self._timeout, self._headers), self._timeout)
        try:
            return line.post(url, body)
        except Unreachable as error:
            raise Refused(str(error), 0) from None
        except httpx.HTTPError as error:
            late = isinstance(error, httpx.TimeoutException)
            reason = f"the connection failed ({self.shown(error)})"
            raise PassingError(
                f"no answer within {self._timeout:g} s" if late else reason,
                busy=late,
                sent=not isinstance(error, _UNSENT),
            ) from None
        finally:
            self._idle.append(line)

    def _failure(self, response: httpx.Response, error: dict[str, Any]) -> Exception:
        status, message, code = response.status_code, _message(error), error.get("code")
        reason = f"HTTP {status}: {self.shown(message)}"
        if status == 200:
            # A router passes on the status that it was given.
            status = int(str(code)) if re.fullmatch(r"[45]\d\d", str(code)) else 502
            reason = f"an error: {self.shown(message)}"
        if _TOO_LONG.search(message):
            status = 413
            fix = (
                "A prompt does not fit the context: raise `sampling.num_ctx` or the server's own, "
                "or shorten the prompt. If the model thinks, lower `sampling.thinking_tokens`."
            )
        elif "insufficient_quota" in response.text or status == 402:
            fix = "The account's quota is spent: top it up, then run the same command again."
        elif status >= 500 or status in (408, 429):
            wait = retry_after(response) or 0
            return PassingError(reason, wait, busy=status in _BUSY, status=status)
        elif moved := redirection(response):
            reason, fix = f"HTTP {status}", self.shown(moved)
        elif status in (401, 403):
            fix = "Check the key in the variable that `key_env` names."
        else:
            fix = "Check the model's entry and the server's address."
        advice = f"{response.url} answered {reason.rstrip('.')}. {fix}"
        return Refused(advice, status, message, str(error.get("param") or ""), str(code or ""))


class _Line:
    """One connection, for one call at a time.

    httpx limits each read, which a server that trickles never exceeds. So a watcher hangs up.
    """

    def __init__(self, http: httpx.Client, timeout: float) -> None:
        self._http, self._timeout = http, timeout
        self._socket: socket.socket | None = None
        self._deadline = math.inf
        self._late, self._closed = False, threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def post(self, url: str, body: dict[str, Any]) -> httpx.Response:
        self._late, self._deadline = False, time.monotonic() + self._timeout
        try:
            response = self._http.post(url, json=body, extensions={"trace": self._note_socket})
        except httpx.HTTPError:
            if not self._late:
                raise
        finally:
            self._deadline = math.inf
        if self._late:
            raise httpx.ReadTimeout("late")
        return response

    def close(self) -> None:
        self._closed.set()
        self._http.close()

    def _note_socket(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")

    def _watch(self) -> None:
        while not self._closed.wait(min(self._deadline - time.monotonic(), self._timeout, 3600)):
            if time.monotonic() >= self._deadline:
                self._late, self._deadline = True, math.inf
                if self._socket:
                    with suppress(OSError):
                        # Below TLS, whose own shutdown would disturb the thread that is reading.
                        socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


def _message(error: dict[str, Any]) -> str:
    said = error.get("message") or error.get("detail") or error
    if isinstance(said, dict) and "detail" in said:
        said = said["detail"]
    if isinstance(said, list):
        # A validator's list of faults, each of which repeats the whole request.
        said = [
            {k: v for k, v in f.items() if k != "input"} if type(f) is dict else f for f in said
        ]
    message = said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)
    # What the service behind a router said.
    behind = error["metadata"].get("raw") if isinstance(error.get("metadata"), dict) else None
    return f"{message} ({behind})" if behind else message
