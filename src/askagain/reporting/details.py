"""Rows for the report's smaller tables: the facts that were checked, and the filter's notes."""

from collections import defaultdict
from dataclasses import dataclass

from askagain.reporting.cells import Cell
from askagain.reporting.wording import one_line


@dataclass(frozen=True)
class Fact:
    name: str
    share: float
    checked: int


def checked_facts(cell: Cell) -> list[Fact]:
    facts, table = [], cell.optional("facts")
    for column in map(str, table.columns):
        if column == "on_continent":
            name = "Lies on the continent asked for"
        elif column.endswith("_right"):
            name = f"Majority answer for {column.removesuffix('_right')} is right"
        else:
            continue
        checked = table[column].dropna().astype(float)
        facts.append(Fact(name, checked.mean(), len(checked)))
    return facts


def trial_notes(cell: Cell) -> dict[str, list[float]]:
    """The filter's distinct notes, each with the targets that it is about; none means all."""
    targets = defaultdict(list)
    for row in cell.trials:
        if note := one_line(row.get("note")):
            targets[note].append(row["target"])
    return {note: some if len(some) < len(cell.trials) else [] for note, some in targets.items()}
