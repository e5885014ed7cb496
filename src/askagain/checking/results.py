"""A checked log as rows: the user's columns, and ours after them."""

from collections.abc import Iterable
from typing import Any

from askagain.checking.assessment import Assessment
from askagain.checking.formula import SIGNALS
from askagain.inputs.headers import header_key
from askagain.inputs.log_columns import ASKED_ANSWER
from askagain.inputs.logs import LogEntry

_OURS = (
    "answer",
    "samples",
    *SIGNALS,
    "score",
    "probability",
    "keep",
    "reason",
    "sentence_checks",
    "note",
)


class ResultRows:
    def __init__(self, users_columns: Iterable[str], with_samples: bool, has_answers: bool) -> None:
        self._users, self._with_samples = list(users_columns), with_samples
        taken = set(map(header_key, self._users))
        # A column of the user's is never overwritten.
        self.names = {n: f"askagain_{n}" if header_key(n) in taken else n for n in _OURS}
        if has_answers:  # under any header: beside `response`, `answer` would pass for the key
            self.names["answer"] = ASKED_ANSWER
        self._filled: set[str] = set()

    @property
    def columns(self) -> list[str]:
        """Of the rows made so far."""
        ours = (self.names[name] for name in _OURS if name in self._filled)
        return list(dict.fromkeys([*self._users, *ours]))

    def row(self, given: LogEntry, completed: LogEntry, found: Assessment) -> dict[str, Any]:
        """What the model added is written too, so that the result is a log to fit on."""
        ours: dict[str, Any] = {}
        if given.answer is None and completed.answer is not None:
            ours["answer"] = completed.answer
            signals = {name: getattr(completed, name) for name in SIGNALS}
            ours |= {name: value for name, value in signals.items() if value is not None}
        if self._with_samples and completed.samples:
            ours["samples"] = list(completed.samples)
        ours |= _verdict(found)
        self._filled |= ours.keys()
        return {**given.row, **{self.names[name]: value for name, value in ours.items()}}


def _verdict(found: Assessment) -> dict[str, Any]:
    ours: dict[str, Any] = {"score": found.score}
    if found.keep is not None:
        ours |= {"probability": found.probability, "keep": found.keep}
    ours["reason"] = str(found.evidence)
    if any(sentence.method != found.method for sentence in found.sentences):
        if doubtful := sum(one.doubtful for one in found.sentences):
            ours["reason"] += f"; doubtful sentences: {doubtful} of {len(found.sentences)}"
        ours["sentence_checks"] = [
            {"text": one.text, "score": one.score}
            | ({} if one.keep is None else {"probability": one.probability, "keep": one.keep})
            | {"reason": str(one.evidence)}
            for one in found.sentences
        ]
    return ours | {"note": " ".join(note.text for note in found.notes if note.code != "no_score")}
