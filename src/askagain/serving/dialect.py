"""What one endpoint will not take, learnt from its refusals."""

import re
from typing import Any

from askagain.serving.calls import PassingError, Refused

# What we can do without, in the order in which it is given up.
_OPTIONAL = ("seed", "top_p", "top_logprobs", "logprobs", "temperature")
ABOUT_THINKING = re.compile(r"reason|think|effort", re.I)
_FEW_ALTERNATIVES = 5  # the most that some services list
_UNKNOWN_FIELD = re.compile(
    r"max_completion_tokens|unsupported|not supported|unknown|unrecogni[sz]ed|not permitted", re.I
)
_ABOUT_N = re.compile(r"(?<![\w\\])n(_cmpl)?(?!\w)|\bchoices?\b|candidate", re.I)

Fields = dict[str, Any]


class Dialect:
    """Threads may share one: each call learns from the refusal of what it sent itself."""

    def __init__(self) -> None:
        self.most_choices = 128  # OpenAI's own limit
        self.gave_choices = False
        self._dropped: set[str] = set()
        self._renames_limit = self._lists_few = False
        self.no_thinking: Fields = {"reasoning_effort": "none"}  # empty once it has been refused

    def changes(self, body: Fields) -> dict[str, Fields]:
        """For each field of `body` that would be refused, what to send in its place."""
        changes: dict[str, Fields] = {name: {} for name in _OPTIONAL if name in self._dropped}
        if self._renames_limit and "max_tokens" in body:
            limit = body.get("max_completion_tokens", body["max_tokens"])
            changes["max_tokens"] = {"max_completion_tokens": limit}
        if self._lists_few and body.get("top_logprobs", 0) > _FEW_ALTERNATIVES:
            changes.setdefault("top_logprobs", {"top_logprobs": _FEW_ALTERNATIVES})
        return {name: instead for name, instead in changes.items() if name in body}

    def learn(self, sent: Fields, added: Fields, failure: Refused | PassingError) -> bool:
        """Whether the failure has shown how to send the same request in a better way."""
        choices = sent.get("n", 1)
        said = failure.message + failure.param if isinstance(failure, Refused) else str(failure)
        if added and failure.status in (400, 422, 500) and _names_thinking(said, sent):
            self.no_thinking = {}
            return True
        if isinstance(failure, PassingError):
            # llama.cpp's refusal of `n` was once a 500.
            named = failure.status == 500 and _ABOUT_N.search(str(failure))
            return bool(named) and self._draw_fewer(choices, _fewer(choices))
        if failure.status not in (400, 422):
            return False
        named_fields = {name for name in sent if _names(failure, name)}
        if "max_tokens" in named_fields and _UNKNOWN_FIELD.search(failure.message + failure.code):
            self._renames_limit = True
        elif "top_logprobs" in named_fields and sent["top_logprobs"] > _FEW_ALTERNATIVES:
            self._lists_few = True
        elif name := next(filter(named_fields.__contains__, _OPTIONAL), None):
            self._dropped |= {"logprobs", "top_logprobs"} if "logprobs" in name else {name}
        else:
            about_n = failure.param == "n" or _ABOUT_N.search(failure.message)
            if not self._draw_fewer(choices, _fewer(choices) if about_n else 1):
                self.no_thinking = {}  # all that is left to blame
                return bool(added)
        return True

    def count_choices(self, asked: int, given: int) -> None:
        """Some servers ignore `n` without a word."""
        self.gave_choices |= given > 1
        if given < asked:
            self._draw_fewer(asked, given)

    def _draw_fewer(self, asked: int, fewer: int) -> bool:
        if asked > 1:
            self.most_choices = min(self.most_choices, fewer)
        return asked > 1


def adapted(body: Fields, changes: dict[str, Fields]) -> Fields:
    kept = {name: value for name, value in body.items() if name not in changes}
    instead = [fields for name, fields in changes.items() if name in body]
    return kept | {name: value for fields in instead for name, value in fields.items()}


def _names(refusal: Refused, field: str) -> bool:
    # Where the two may not go together, the temperature is the one to keep.
    if refusal.param and (refusal.param, field) != ("temperature", "top_p"):
        return refusal.param == field
    spelt = field.replace("_", "_?")  # Gemini writes topP
    return bool(re.search(rf"(?<!\w){spelt}(?!\w)", refusal.message, re.I))


def _names_thinking(said: str, sent: Fields) -> bool:
    """And no other field, as in "a reasoning model takes no temperature"."""
    others = any(name in said for name in (*_OPTIONAL, "max_tokens") if name in sent)
    return bool(ABOUT_THINKING.search(said)) and not others


def _fewer(choices: int) -> int:
    """The next power of two below, which is what limits tend to be."""
    return 2 ** max((choices - 1).bit_length() - 1, 0)
