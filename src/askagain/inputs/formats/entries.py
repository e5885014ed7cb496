"""What each format makes of its rows, and how those about one request become one row of a log."""

import logging
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from askagain.errors import UserError
from askagain.inputs.replies import GREEDY
from askagain.storage.spool import Spool

Rows = Iterator[tuple[str, Mapping[str, Any]]]  # each with its place

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    place: str
    request: Hashable
    part: Hashable  # tells the entries of one request apart
    columns: dict[str, Any]
    replies: dict[tuple[int, int], str] = field(default_factory=dict)  # the first is the answer
    scores: dict[str, Any] = field(default_factory=dict)  # of its first reply
    greedy: bool | None = False  # None: only if no request of the log got two different replies


def gathered(name: str, entries: Iterable[Entry]) -> Rows:
    """One row for each request, in bounded memory."""
    places: dict[Hashable, dict[Hashable, int]] = {}
    no_labels, varied, n_greedy = set[str](), False, 0
    with Spool[Entry]() as spool:
        for entry in entries:
            if entry.part in (parts := places.setdefault(entry.request, {})):
                raise UserError(
                    f"{name}, {entry.place}: has the same id as an entry above, so their replies "
                    "cannot be told apart. Keep one, or check each run by itself."
                )
            parts[entry.part] = len(spool)
            spool.append(entry)
            # A 1 on a scale from 1 to 5 must not pass for "correct".
            no_labels |= {key for key, value in entry.scores.items() if value not in (0, 1, None)}
            varied |= len(set(entry.replies.values())) > 1
        for parts in places.values():
            group = list(spool.in_order(parts.values()))
            replies = {number: text for one in group for number, text in one.replies.items()}
            texts = [replies[number] for number in sorted(replies)]
            answering = [one for one in group if not replies or min(replies) in one.replies]
            row = {key: value for one in answering for key, value in one.columns.items()}
            if len(texts) > 1 and any(e.greedy or (e.greedy is None and not varied) for e in group):
                texts, n_greedy = texts[:1], n_greedy + 1
            if texts:
                row |= {"answer": texts[0], "samples": texts[1:]}
            if scores := {key: value for one in answering for key, value in one.scores.items()}:
                labels = {value for key, value in scores.items() if key not in no_labels} - {None}
                row |= {"scores": scores, "correct": 1 in labels if len(labels) == 1 else None}
            yield answering[0].place, row
    if n_greedy:
        log.warning(GREEDY, name, n_greedy)
