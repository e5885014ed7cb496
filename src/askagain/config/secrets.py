"""Keys in an endpoint's `extra_body`, which go to the server and nowhere else."""

import re
from collections.abc import Callable
from typing import Any

HIDDEN = "[hidden]"

_SECRET_NAME = re.compile(
    r"secret|passw|passphrase|credential|authori[sz]ation|cookie|signature|bearer"
    r"|(key|token)s?$|(^|_)(auth|pwd|pass|jwt|sig|sas|pat)($|_)|headers$"
)
_ORDINARY_NAME = re.compile(
    r"(^|_)(max|min|num|eos|bos|pad|stop|start|end|special|cache)_|n_tokens"
)
_SECRET_VALUE = re.compile(
    r"\b(sk|pk|gsk|xai|hf)[-_][\w-]{4}|\bBearer \S|\bAIza|://[^/\s]*@"
    r"|[?&][\w-]*(key|token|sig|secret)=|(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{24}"
)

Place = tuple[str | int, ...]


def secrets_in(body: Any) -> dict[Place, Any]:
    found: dict[Place, Any] = {}
    replaced(body, found.setdefault)
    return found


def hidden(body: Any) -> Any:
    return replaced(body, lambda place, secret: HIDDEN)


def replaced(body: Any, instead: Callable[[Place, Any], Any], place: Place = ()) -> Any:
    """`body` with each secret, at any depth, replaced. Its name or its look gives one away."""
    if isinstance(body, dict):
        return {key: replaced(value, instead, (*place, str(key))) for key, value in body.items()}
    if isinstance(body, list | tuple):
        return [replaced(value, instead, (*place, at)) for at, value in enumerate(body)]
    named = any(_is_secret_name(step) for step in place if isinstance(step, str))
    if isinstance(body, str):
        secret = bool(body) and (named or body == HIDDEN or bool(_SECRET_VALUE.search(body)))
    else:
        # A smaller number under such a name is a count of tokens.
        secret = named and isinstance(body, int) and body >= 10**6
    return instead(place, body) if secret else body


def _is_secret_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", name).lower()
    return bool(_SECRET_NAME.search(words)) and not _ORDINARY_NAME.search(words)
