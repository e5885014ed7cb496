"""What passes between the code that asks and any kind of server."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import httpx

from askagain.config.sampling import Sampling
from askagain.errors import UserError


@dataclass(frozen=True)
class Request:
    messages: list[dict[str, str]]
    sampling: Sampling  # with this call's own seed and max_tokens
    schema: dict[str, Any] | None = None
    top_logprobs: int | None = None  # 0: the chosen tokens' log-probabilities alone


@dataclass(frozen=True)
class Reply:
    text: str
    finish: str  # `stop`; `length` if cut off; `verdict` if we stopped it after its verdict
    prompt_tokens: int | None
    reply_tokens: int | None
    # For each token: [token, log-probability, [[alternative, log-probability], ...]].
    logprobs: list[list[Any]] = field(default_factory=list)
    seconds: float = 0.0
    served_by: str = ""
    # Of the journal's record. The items in a reply of version 1 keep the names that they had.
    version: int = 2


class PassingError(Exception):
    """A failed call that may work when tried again."""

    def __init__(self, reason: str, retry_after: float = 0.0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Backend(Protocol):
    url: str
    description: str

    def chat(self, request: Request) -> Reply: ...

    def digest(self) -> str | None:
        """What the model's name stands for right now; None if that cannot be told."""

    def close(self) -> None: ...


def post(http: httpx.Client, path: str, body: dict[str, Any], secret: str = "") -> Any:
    """The JSON that answers `body`. Raises PassingError or UserError, never with `secret` in it."""

    def shown(text: str) -> str:
        return " ".join((text.replace(secret, "[key]") if secret else text).split())[:300]

    try:
        response = http.post(path, json=body)
    except httpx.TimeoutException:
        raise PassingError(f"no answer within {http.timeout.read:g} s") from None
    except httpx.HTTPError as error:
        raise PassingError(f"the connection failed ({shown(str(error))})") from None
    status = response.status_code
    if status == 200:
        try:
            return response.json()
        except ValueError:
            raise PassingError(f"an answer that is not JSON ({shown(response.text)})") from None
    reason = f"HTTP {status}: {shown(response.text)}"
    if "context length" in response.text:
        fix = "A prompt does not fit the context: raise `sampling.num_ctx`, or shorten the prompt."
    elif "insufficient_quota" in response.text:
        fix = "The account's quota is spent: top it up, then run the same command again."
    elif status >= 500 or status in (408, 429):
        wait = response.headers.get("Retry-After", "")
        raise PassingError(reason, float(wait) if wait.isdecimal() else 0.0)
    elif status in (401, 403):
        fix = "Check the key in the variable that `key_env` names."
    else:
        fix = "Check the model's entry and the server's address."
    raise UserError(f"{response.url} answered {reason}. {fix}")


def token_logprobs(tokens: list[dict[str, Any]] | None) -> list[list[Any]]:
    return [
        [
            token["token"],
            token["logprob"],
            [[other["token"], other["logprob"]] for other in token.get("top_logprobs") or []],
        ]
        for token in tokens or []
    ]


def well_formed(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no table can store."""
    return text.encode(errors="replace").decode()
