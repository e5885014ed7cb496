"""Where a result's notes are shown: beside the finding, folded away, or under a table."""

from collections import defaultdict

import pandas as pd

from askagain.notes import Note, distinct, read_notes
from askagain.reporting.wording import Row, is_set, one_line

# Model, task and detector. The detector is None where a note is about the whole cell.
Place = tuple[str, str, str | None]
Footnotes = dict[str, tuple[Place, ...]]  # by text, in the order of their numbers

LEAK = "suspected leak"
_REASONS = {"no_auc": "no AUC: ", "no_rate": "no rate: "}
# These leave a finding's meaning as it is, or the finding's own sentence already says them.
_MINOR = {
    *_REASONS,
    "duplicates",
    "few_subjects",
    "missing_members",
    "labeller",
    "not_own_items",
    "peers",
    "learned",
    "too_few_checks",
    "adapted",
    "thinking",
}


def notes_of(row: Row) -> list[Note]:
    stored = row.get("notes")
    notes = read_notes(stored) if isinstance(stored, str) else []
    return [Note(code, one_line(text)) for code, text in notes]


def leaks(row: Row) -> bool:
    return any(note.code == "leak" for note in notes_of(row))


def any_leak(auc: pd.DataFrame) -> bool:
    return any(map(leaks, auc.to_dict("records")))


def leak_caveat(auc: pd.DataFrame, separator: str) -> str:
    """For a figure's title, since a figure travels without the table's notes."""
    return f"{separator}({LEAK})" if any_leak(auc) else ""


def why_no_auc(auc: pd.DataFrame) -> str:
    """The commonest reason among the rows that have no AUC."""
    reasons = [
        _reason(note)
        for row in auc[auc["auc"].isna()].to_dict("records")
        for note in notes_of(row)
        if note.code == "no_auc"
    ]
    return max(reasons, key=reasons.count, default="nothing was scored")


def warnings_and_remarks(auc: pd.DataFrame, rate: Row) -> tuple[list[Note], list[Note]]:
    """One cell's notes: those that change how its finding reads, gravest first, and the rest."""
    rows = auc.to_dict("records")
    bearing = notes_of(rate) + [n for row in rows if is_set(row.get("own")) for n in notes_of(row)]
    if not leaks(rate):
        bearing += [note for row in rows for note in notes_of(row) if note.code == "leak"]
    warnings: dict[str, Note] = {}
    for note in sorted(bearing, key=lambda note: note.code != "leak"):
        if note.code not in _MINOR:
            warnings.setdefault(note.code, note)
    whole_cell = [note for note in distinct(bearing) if note.code not in _REASONS]
    return list(warnings.values()), [note for note in whole_cell if note not in warnings.values()]


def footnotes(auc: pd.DataFrame, rates: pd.DataFrame) -> Footnotes:
    """Each distinct note of a table once, with the rows that it is about."""
    places: dict[str, list[Place]] = defaultdict(list)
    rate_of = {(rate["model"], rate["task"]): rate for rate in rates.to_dict("records")}
    for (model, task), cell in auc.groupby(["model", "task"], sort=False):
        detectors: dict[Note, list[str]] = defaultdict(list)
        for row in cell.to_dict("records"):
            for note in notes_of(row):
                detectors[note].append(row["detector"])
        said = set(map(_reason, detectors))
        for note, named in detectors.items():
            scope = [None] if len(named) == len(cell) else named
            places[note.text] += [(str(model), str(task), detector) for detector in scope]
        for note in notes_of(rate_of.get((model, task), {})):
            if _reason(note) not in said:
                places[note.text].append((str(model), str(task), None))

    together: dict[tuple[Place, ...], list[str]] = defaultdict(list)
    for text, where in places.items():
        together[tuple(where)].append(text)
    return {"; ".join(texts): where for where, texts in together.items()}


def numbers_at(notes: Footnotes, place: Place) -> list[int]:
    return [number for number, where in enumerate(notes.values(), 1) if place in where]


def _reason(note: Note) -> str:
    return note.text.removeprefix(_REASONS.get(note.code, ""))
