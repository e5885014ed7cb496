"""Which of a log's columns is the question, the answer, the samples and so on."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from askagain.errors import UserError
from askagain.inputs.headers import Columns, Wanted, header_key, unnamed
from askagain.inputs.text import quoted

_REPLY_HEADERS = (
    "model answer", "generated answer", "predicted answer", "response", "prediction", "completion",
    "generation", "reply", "actual output", "output",
)  # fmt: skip
_HEADERS: Columns = {
    "question": ("question", "prompt", "query", "clue", "user input", "input", "questions"),
    "messages": ("messages", "request", "conversation", "history", "chat history"),
    "system": ("system prompt", "system message"),
    # Beside what was retrieved, DeepEval's `context` is what should have been.
    "context": ("retrieved contexts", "retrieval context", "context", "contexts", "documents"),
    "model": ("model", "model name"),
    "answer": ("answer", *_REPLY_HEADERS, "passage", "text"),
    "samples": (
        "askagain samples", "samples", "sampled responses", "sampled answers", "sampled passages",
        "resamples", "sampled outputs", "other answers",
    ),
    "subject": ("subject", "topic", "passage id"),
    "sentences": ("sentences",),
    "token_logprobs": ("token logprobs", "logprobs", "log probs"),
    "logprob": ("logprob", "sequence logprob", "sum logprob", "cumulative logprob"),
    "mean_logprob": ("mean logprob", "avg logprob", "average logprob"),
    "p_true": ("p true", "p(true)"),
    "gold": (
        "gold", "gold answer", "gold answers", "golden answer", "correct answer", "ground truth",
        "ground truths", "reference answer", "expected answer", "expected output", "expected",
        "reference", "answer key", "target", "answers",
    ),
    "correct": ("correct", "is correct", "accurate", "grounded", "label"),
    "hallucinated": ("hallucinated", "is hallucinated", "hallucination", "incorrect", "is wrong"),
    "sentence_labels": ("sentence labels", "sentences correct", "labels"),
}  # fmt: skip
ROLES = tuple(_HEADERS)
ASKED_ANSWER = "askagain_answer"  # where `check` writes the answers that a log lacked
ASKED_OF = "askagain_asked"  # and where it says whom it asked
LABEL_ROLES = ("gold", "correct", "hallucinated", "sentence_labels")
_NUMBERED_SAMPLE = re.compile(r"(?:(?:re)?samples?|sampled(?:response|answer|output)s?)#?(\d+)")

log = logging.getLogger(__name__)


def accepted_headers(named: Mapping[str, str]) -> Columns:
    """The headers of each role. One that the user names serves no other role."""
    if unknown := [role for role in named if role not in _HEADERS]:
        raise UserError(f"{quoted(unknown[0])} is not a column of a log. Use {', '.join(ROLES)}.")
    own = {role: [header] for role, header in named.items()}
    return unnamed(_HEADERS, own) | own


@dataclass(frozen=True)
class LogColumns:
    headers: Mapping[str, str]  # by role
    numbered_samples: tuple[str, ...]
    spare_context: str | None = None  # for the rows whose first is empty

    @classmethod
    def find(cls, source: str, headers: Sequence[str], named: Mapping[str, str]) -> Self:
        accepted = accepted_headers(named)
        found = Wanted(source, {}, accepted).named(headers)
        absent = {role: accepted[role] for role in named if role not in found}
        if not {"question", "messages", "answer", "sentences"} & found.keys():
            absent = absent or {role: accepted[role] for role in ("answer", "question")}
        if absent:
            raise Wanted(source, absent, {}, whole=True).missing(headers)
        if "answer" not in named:
            found |= _beside_a_reply(source, headers, found)
        free = [header for header in headers if header not in found.values()]
        spare = Wanted(source, {}, {"context": accepted["context"]}).named(free).get("context")
        return cls(found, _numbered_samples(headers, found), spare)

    def with_late(self, source: str, headers: Sequence[str], named: Mapping[str, str]) -> Self:
        """Headers that first occur further down take the roles that are still free."""
        found = Wanted(source, {}, accepted_headers(named)).named(headers) | dict(self.headers)
        numbered = _numbered_samples([*self.numbered_samples, *headers], found)
        return replace(self, headers=found, numbered_samples=numbered)


def _numbered_samples(headers: Sequence[str], found: Mapping[str, str]) -> tuple[str, ...]:
    numbers = {
        header: int(match[1])
        for header in headers
        if "samples" not in found and (match := _NUMBERED_SAMPLE.fullmatch(header_key(header)))
    }
    return tuple(sorted(numbers, key=numbers.__getitem__))


def _beside_a_reply(
    source: str, headers: Sequence[str], found: Mapping[str, str]
) -> dict[str, str]:
    """In a benchmark's file `answer` is the key, and the model's answer has another name."""
    free = [header for header in headers if header not in found.values()]
    at = Wanted(source, {}, {"reply": _REPLY_HEADERS}).find(free).get("reply")
    if at is None or header_key(found.get("answer", "")) != "answer":
        return {}
    answer, other = (found["answer"], free[at]) if "gold" in found else (free[at], found["answer"])
    log.warning(
        "%s: %s is taken as the model's answer, not %s. If that is wrong, add --column answer=%s",
        *(source, quoted(answer), quoted(other), quoted(other)),
    )
    return {"answer": answer, "gold": found.get("gold", other)}
