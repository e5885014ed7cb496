"""`askagain check` on a log: its rows with our columns added, the least trustworthy first."""

import heapq
import math
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from askagain.checking.exports import WRITERS, write_rows
from askagain.checking.gate import Tally, fault_of
from askagain.checking.marked import as_html
from askagain.checking.scorer import Checked, Rows, Scorer, refuse_if_unscorable
from askagain.errors import UserError
from askagain.inputs.headers import header_key
from askagain.inputs.log_columns import ASKED_ANSWER, ASKED_OF
from askagain.inputs.logs import Log, log_name, read_log
from askagain.inputs.requests import asked_cell
from askagain.notes import CAVEATS, UNLIKE_FILTER, Note
from askagain.scoring.assessment import Assessment
from askagain.storage.files import write_text
from askagain.storage.spool import Spool

if TYPE_CHECKING:
    import pandas as pd

OF_THE_BATCH = (*CAVEATS, "partial_signal", "request_guessed", "no_logprobs")  # said once

_IN_THE_REASON = ("no_score", "ungrounded", "unsure")
_PAGE = ".html"
_MOST_TO_SHOW = 1000
_DRAWN = ("answer", "samples", "logprob", "p_true")
_RESULTS = ("score", "probability", "keep", "reason", "sentence_checks", "field_checks", "note")
_OUR_REASON = re.compile(
    r"\d+ of \d+ samples agree| is in \d+ of \d+|token probability \d|^It is a refusal\.$"
    r"|^the documents (?:bear|say|do not|use)"
)


@dataclass
class Outcome:
    """What there is to say of a checked log, however long it is."""

    n_answers: int = 0
    n_kept: int = 0
    n_sentences: int = 0
    n_sentences_kept: int = 0
    unscored: Counter[str] = field(default_factory=Counter)  # by reason
    methods: Counter[str] = field(default_factory=Counter)
    n_unlike_filter: int = 0
    notes: dict[Note, None] = field(default_factory=dict)
    tally: Tally = field(default_factory=lambda: Tally("answers"))
    _worst: list[tuple[float, int, Assessment]] = field(default_factory=list)

    def add(self, found: Assessment) -> None:
        self.n_answers += 1
        self.tally.add(fault_of(found))
        self.methods[found.method.name] += 1
        self.n_kept += bool(found.keep)
        self.n_sentences += len(found.sentences)
        self.n_sentences_kept += sum(bool(sentence.keep) for sentence in found.sentences)
        self.n_unlike_filter += any(note.code == UNLIKE_FILTER for note in found.notes)
        self.notes |= dict.fromkeys(note for note in found.notes if note.code in OF_THE_BATCH)
        if found.score is None:
            self.unscored[str(found.evidence)] += 1
        else:
            push = heapq.heappush if len(self._worst) < _MOST_TO_SHOW else heapq.heappushpop
            push(self._worst, (-found.score, -self.n_answers, found))

    @property
    def worst(self) -> list[Assessment]:
        """The lowest scores, from the lowest."""
        return [found for _, _, found in sorted(self._worst, reverse=True)]


def check_format(output: Path) -> None:
    if output.suffix.lower() not in (suffixes := (*WRITERS, _PAGE)):
        raise UserError(f"{output}: end the name of --output with one of {', '.join(suffixes)}.")


def check_log(rows: Rows, name: str, output: Path, scorer: Scorer) -> Outcome:
    results, outcome, scores = ResultRows(rows, scorer.draws_samples(rows)), Outcome(), []
    is_page = output.suffix.lower() == _PAGE
    if not scorer.asker:
        refuse_if_unscorable(rows, name)
    elif not is_page:  # What the format cannot hold is told before the calls are paid for.
        write_rows(results.columns, lambda: (row.values for row in rows), output)
    with Spool[dict[str, Any]]() as written:
        for checked in scorer.check(rows, f"{name}: "):
            written.append(results.row(checked))
            scores.append(-math.inf if checked.found.score is None else checked.found.score)
            outcome.add(checked.found)
        if is_page:
            write_text(as_html(outcome.worst, _title(Path(name), outcome)), output)
        else:
            order = sorted(range(len(scores)), key=scores.__getitem__)
            write_rows(results.columns, lambda: written.in_order(order), output)
    return outcome


def checked_table(source: Log, scorer: Scorer) -> tuple["pd.DataFrame", str]:
    """The log with its verdicts, in its own order, and the name of their column."""
    import pandas as pd  # slow to import

    name, rows = log_name(source), list(read_log(source, labels=False))
    refuse_if_unscorable(rows, name)
    results = ResultRows(rows)
    written = list(map(results.row, scorer.check(rows, f"{name}: ")))
    table = pd.DataFrame(written, columns=results.columns)
    if isinstance(source, pd.DataFrame):  # whose index, types and headers stay
        ours = {name: table[name].array for name in results.names.values() if name in table}
        table = source.drop(columns=results.outdated).assign(**ours)
    return table, results.names["keep"]


def _title(path: Path, outcome: Outcome) -> str:
    if (shown := len(outcome.worst)) == outcome.n_answers:
        return path.name
    which = "the lowest" if shown + outcome.unscored.total() < outcome.n_answers else "a"
    return f"{path.name}: the {shown:,} with {which} score, of {outcome.n_answers:,} answers"


class ResultRows:
    """A checked log as rows: the user's columns, and ours after them."""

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
        elif given.p_true is None and case.p_true is not None:
            ours = {"p_true": case.p_true}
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
    return ours | {
        "note": " ".join(note.text for note in found.notes if note.code not in _IN_THE_REASON)
    }
