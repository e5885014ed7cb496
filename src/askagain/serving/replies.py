"""Checking the parts of a reply, as it comes from a server and as it comes from a journal."""

import math
from typing import Any

from askagain.serving.calls import Reply

_ROUNDING = 1e-3  # how far above 0 a certain token's log-probability may come out
_LEAST = -9999.0
_ALWAYS_STORED = ("text", "finish", "prompt_tokens", "reply_tokens", "seconds", "served_by")
_USUAL = vars(Reply("", "", None, None))


def well_formed(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no table can store."""
    return text.encode(errors="replace").decode()


def token_count(value: object) -> int | None:
    number = _number(value)
    return int(number) if 0 <= number < 2**53 else None


def content_of(content: object) -> tuple[str, bool]:
    """A message's text, and whether any of its chunks was reasoning."""
    if content is None or isinstance(content, str):
        return well_formed(content or ""), False
    if not isinstance(content, list):
        raise TypeError("not a message's content")
    chunks = [{"text": chunk} if isinstance(chunk, str) else chunk for chunk in content]
    thoughts = [chunk for chunk in chunks if _is_reasoning(chunk)]
    said = [c.get("text") or c.get("refusal") or "" for c in chunks if c not in thoughts]
    return well_formed("".join(said)), bool(thoughts)


def token_logprobs(tokens: object) -> list[list[Any]]:
    """A server's list of tokens, as a Reply holds it."""

    def entries(listed: object) -> list[dict[str, Any]]:
        return [e if isinstance(e, dict) else {} for e in listed] if type(listed) is list else []

    def rivals(token: dict[str, Any]) -> list[Any]:
        return [(e.get("token"), e.get("logprob")) for e in entries(token.get("top_logprobs"))]

    return [_step(e.get("token"), e.get("logprob"), rivals(e)) for e in entries(tokens)]


def as_record(reply: Reply) -> dict[str, Any]:
    steps = [[token, None if math.isnan(own) else own, rest] for token, own, rest in reply.logprobs]
    kept = {k: v for k, v in vars(reply).items() if k in _ALWAYS_STORED or v != _USUAL[k]}
    return kept | {"logprobs": steps, "version": 2}  # of the record's format


def from_record(record: dict[str, Any]) -> Reply:
    known = {name: value for name, value in record.items() if name in _USUAL}
    for count in ("prompt_tokens", "reply_tokens"):
        known[count] = token_count(known[count])
    known["logprobs"] = [_step(*step) for step in record["logprobs"]]
    return Reply(**known)


def _is_reasoning(chunk: dict[str, Any]) -> bool:
    kind = str(chunk.get("type"))
    return "think" in kind or "reason" in kind or bool(chunk.get("thought"))


def _step(token: object, logprob: object, others: list[Any]) -> list[Any]:
    # Null is how JSON writes the logarithm of 0, so such a rival is as one that is not listed.
    rivals = [(_token(other), _logprob(value)) for other, value in others if value is not None]
    # Without one of them, the rest would look more certain than they are.
    sound = not any(math.isnan(value) for _, value in rivals)
    return [_token(token), _logprob(logprob), list(map(list, rivals)) if sound else []]


def _token(token: object) -> str:
    if not isinstance(token, str):
        return ""
    return token if token.isascii() else well_formed(token)


def _logprob(value: object) -> float:
    number = _number(value)
    return max(min(number, 0.0), _LEAST) if number <= _ROUNDING else math.nan


def _number(value: Any) -> float:
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
