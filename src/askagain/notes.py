"""A remark on a result: a code for programs, and a sentence for people."""

import json
from collections.abc import Iterable
from typing import NamedTuple

FEW_LABELS, WEAK_SCORES = NOTHING_KEPT = ("few_labels", "weak_scores")
NO_PROMISE, _, SHIFTED = WITHDRAWN = ("no_promise", "one_label", "shifted")
GRADED, UNLIKE_FILTER = "graded", "unlike_filter"
CAVEATS = (*WITHDRAWN, *NOTHING_KEPT, GRADED)  # the notes that belong beside each verdict


class Note(NamedTuple):
    code: str
    text: str


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * int(number != 1)}"


def distinct(notes: Iterable[Note | None]) -> list[Note]:
    """The notes that there are, with nothing said twice."""
    return list({note.text: note for note in notes if note}.values())


def note_columns(notes: Iterable[Note | None]) -> dict[str, str]:
    """A table row's `note`, to be read, and its `notes`, for `read_notes`."""
    kept = distinct(notes)
    return {
        "note": "; ".join(note.text for note in kept),
        "notes": json.dumps([note._asdict() for note in kept], ensure_ascii=False),
    }


def read_notes(cell: str) -> list[Note]:
    return [Note(**note) for note in json.loads(cell)]
