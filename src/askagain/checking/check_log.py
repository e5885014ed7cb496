"""`askagain check` on a log: every answer scored, the least trustworthy first."""

import heapq
import math
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from askagain.checking.exports import WRITERS, write_rows
from askagain.checking.marked import as_html
from askagain.checking.results import ResultRows
from askagain.checking.scorer import Rows, Scorer, refuse_if_unscorable
from askagain.checking.verdicts import UNLIKE_FILTER
from askagain.errors import UserError
from askagain.filtering.fitted import CAVEATS
from askagain.inputs.logs import Log, log_name, read_log
from askagain.notes import Note
from askagain.scoring.assessment import Assessment
from askagain.storage.files import write_text
from askagain.storage.spool import Spool

OF_THE_BATCH = (*CAVEATS, "partial_signal", "request_guessed")  # notes that are said once

_PAGE = ".html"
_MOST_TO_SHOW = 1000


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
    _worst: list[tuple[float, int, Assessment]] = field(default_factory=list)

    def add(self, found: Assessment) -> None:
        self.n_answers += 1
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


def checked_table(source: Log, scorer: Scorer) -> tuple[pd.DataFrame, str]:
    """The log with its verdicts, in its own order, and the name of their column."""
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
    return f"{path.name}: the {shown:,} with the lowest score, of {outcome.n_answers:,} answers"
