"""What passes between the code that asks and any kind of server."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from askagain.config.sampling import Sampling
from askagain.errors import UserError
from askagain.reading.reasoning import without_reasoning

FILTERED = "filtered"
_STRAY_TOKENS = 32  # special tokens, and the error in one reply's part of a shared count


@dataclass(frozen=True)
class Request:
    messages: list[dict[str, Any]]
    sampling: Sampling  # with this call's own seed and max_tokens
    schema: dict[str, Any] | None = None
    top_logprobs: int | None = None  # 0: the chosen tokens' log-probabilities alone
    n: int = 1  # the replies wanted; a server may give fewer
    fields: dict[str, Any] = field(default_factory=dict)  # a chat's `tools` and the like
    known_to_think: bool = False  # its earlier replies did, so it is not told to stop now


@dataclass(frozen=True)
class Reply:
    text: str
    # `stop`; `length` if cut off; `verdict` if we stopped it after its verdict; `filtered`, with
    # no text, if the service withheld it.
    finish: str
    prompt_tokens: int | None
    reply_tokens: int | None
    # For each token: [token, log-probability or NaN, [[alternative, log-probability], ...]].
    logprobs: list[list[Any]] = field(default_factory=list)
    seconds: float = 0.0
    served_by: str = ""
    model: str = ""  # as an endpoint's reply names it
    reasoned: bool = False  # the server told of reasoning that is not in the text
    room: int = 0  # the tokens that were added to its limit, to think in
    one_of: int = 1  # the replies that came from its request, and share the cost
    # Each field that the server refused, and what was sent in its place.
    adapted: dict[str, dict[str, Any]] = field(default_factory=dict)
    added: dict[str, Any] = field(default_factory=dict)  # sent too, but not in the journal's key

    @property
    def thought(self) -> bool:
        """Some servers hide reasoning without a word, but still count its tokens."""
        hides = (self.reply_tokens or 0) - len(self.text.encode()) > _STRAY_TOKENS
        return self.reasoned or hides or without_reasoning(self.text) != self.text

    @property
    def cut_off_by_thinking(self) -> bool:
        return self.finish == "length" and (not self.text or self.thought)


class PassingError(Exception):
    """A failed call that may work when tried again."""

    def __init__(
        self,
        reason: str,
        retry_after: float = 0.0,
        *,
        busy: bool = False,
        status: int = 0,
        sent: bool = True,
    ) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.busy = busy  # fewer calls at once may help
        self.status = status  # of the server's refusal; 0 if there was none
        self.may_be_billed = sent and not status


class Refused(UserError):
    """A request that the server will never take as it stands."""

    def __init__(
        self, advice: str, status: int, message: str = "", param: str = "", code: str = ""
    ) -> None:
        super().__init__(advice)
        self.status, self.message, self.param, self.code = status, message, param, code


class Adapted(Exception):
    """The server refused a field, and the backend now knows what to send in its place."""


class Backend(Protocol):
    url: str
    description: str

    def chat(self, request: Request) -> list[Reply]:
        """The replies to one request: at least one, and at most `request.n`."""

    def close(self) -> None: ...
