"""A checked log as rows: the user's columns, and ours after them."""

import re
from typing import Any

from askagain.checking.scorer import Checked, Rows
from askagain.inputs.headers import header_key
from askagain.inputs.log_columns import ASKED_ANSWER, ASKED_OF
from askagain.inputs.requests import asked_cell
from askagain.scoring.assessment import Assessment

_DRAWN = ("answer", "samples", "logprob", "p_true")
_RESULTS = ("score", "probability", "keep", "reason", "sentence_checks", "field_checks", "note")
_OUR_REASON = re.compile(
    r"\d+ of \d+ samples agree| is in \d+ of \d+|token probability \d|^It is a refusal\.$"
)


class ResultRows:
    def __init__(self, rows: Rows, with_samples: bool = False) -> None:
        self._with_samples = with_samples
        given = list({name: None for row in rows for name in row.values})
        self.outdated = _earlier_results(given, rows)
        self._users = [name for name in given if name not in self.outdated]
        taken = set(map(header_key, self._users))
        # A column of the user's is never overwritten.
        self.names = {
            n: f"askagain_{n}" if header_key(n) in taken else n for n in _DRAWN + _RESULTS
        }
        if any(row.case.answer is not None for row in rows):
            # Under any header: beside `response`, `answer` would pass for the key.
            self.names["answer"] = ASKED_ANSWER
        self.names["asked"] = ASKED_OF
        self._filled: set[str] = set()

    @property
    def columns(self) -> list[str]:
        """Of the rows made so far."""
        ours = (column for name, column in self.names.items() if name in self._filled)
        return list(dict.fromkeys([*self._users, *ours]))

    def row(self, checked: Checked) -> dict[str, Any]:
        """What the model added is written too, so that the result is a log to fit on."""
        given, case, ours = checked.row.case, checked.case, dict[str, Any]()
        if given.answer is None and case.answer is not None:
            ours = {name: getattr(case, name) for name in _DRAWN if getattr(case, name) is not None}
        if len(case.samples) > len(given.samples) or ours:
            ours["asked"] = asked_cell(case)
        if self._with_samples and case.samples:
            ours["samples"] = list(case.samples)
        ours |= _verdict(checked.found)
        self._filled |= ours.keys()
        kept = {
            name: cell for name, cell in checked.row.values.items() if name not in self.outdated
        }
        return kept | {self.names[name]: value for name, value in ours.items()}


def _earlier_results(columns: list[str], rows: Rows) -> list[str]:
    """Those that a check wrote before, which are told from a user's by their names and wording."""
    ours = [f"askagain_{name}" for name in _RESULTS if f"askagain_{name}" in columns]
    plain = [name for name in _RESULTS if name in columns and f"askagain_{name}" not in ours]
    worded = (_OUR_REASON.search(str(row.values.get("reason"))) for row in rows)
    has_verdict = {"probability", "keep"} <= {*plain}
    if not (ours or ("score" in plain and has_verdict) or ("reason" in plain and any(worded))):
        return []
    return ours + [name for name in plain if has_verdict or name not in ("probability", "keep")]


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
    if found.fields:
        ours["field_checks"] = [
            {"path": path, "text": one.text, "score": one.score, "reason": str(one.evidence)}
            for path, one in found.fields.items()
        ]
    return ours | {"note": " ".join(note.text for note in found.notes if note.code != "no_score")}
