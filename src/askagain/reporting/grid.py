"""The AUC table as people read it: one block per task, detectors down and models across."""

from dataclasses import dataclass

import pandas as pd

from askagain.reporting.detectors import USES_FREE_SIGNALS, ids_of, readable_name, without_twins
from askagain.reporting.notes import Footnotes, footnotes, numbers_at
from askagain.reporting.verdicts import Verdicts, verdicts_of
from askagain.reporting.wording import Row, is_set

GROUPS = {
    "query": "Single queries",
    "ensemble": "Ensembles",
    "free": "Uses free signals: not self-knowledge",
    "baseline": "Baselines: cost no further call",
    "probe": "Probes: read the answer key",
}


@dataclass(frozen=True)
class Line:
    name: str
    ids: str
    own: bool
    notes: list[int]  # those that every entry has, which the entries then leave out
    entries: dict[str, Row]  # by model: its AUC row, with its other notes as `marks`


@dataclass(frozen=True)
class Block:
    task: str
    models: dict[str, list[int]]  # each with the numbers of the notes on its whole column
    rates: dict[str, Row]
    verdicts: dict[str, Verdicts]
    groups: dict[str, list[Line]]  # empty if no detector has an AUC
    notes: Footnotes


def group_of(row: Row) -> str:
    return "free" if row["detector"] == USES_FREE_SIGNALS else str(row["kind"])


def task_blocks(auc: pd.DataFrame, rates: pd.DataFrame) -> list[Block]:
    """Tasks with an AUC come first."""
    blocks = [
        _block(str(task), rows, rates[rates["task"] == task])
        for task, rows in without_twins(auc).groupby("task", sort=False)
    ]
    return sorted(blocks, key=lambda block: not block.groups)


def _block(task: str, auc: pd.DataFrame, rates: pd.DataFrame) -> Block:
    if not (scored := auc["auc"].notna().any()) and "own" in auc and auc["own"].any():
        auc = auc[auc["own"]]
    notes = footnotes(auc, rates)
    groups: dict[str, list[Line]] = {heading: [] for heading in GROUPS.values()}
    for detector, same in auc.groupby("detector", sort=False):
        rows = same.to_dict("records")
        numbers = [numbers_at(notes, (row["model"], task, str(detector))) for row in rows]
        shared = [n for n in numbers[0] if all(n in others for others in numbers)]
        for row, its_own in zip(rows, numbers, strict=True):
            row["marks"] = [n for n in its_own if n not in shared]
        entries: dict[str, Row] = {row["model"]: row for row in rows}
        own = all(is_set(row.get("own")) for row in rows)
        line = Line(readable_name(str(detector)), ids_of(rows[0]), own, shared, entries)
        groups[GROUPS[group_of(rows[0])]].append(line)
    models = {model: numbers_at(notes, (model, task, None)) for model in auc["model"].unique()}
    rate_of = {rate["model"]: rate for rate in rates.to_dict("records")}
    filled = {heading: lines for heading, lines in groups.items() if lines and scored}
    rate_of = {model: rate_of.get(model, {}) for model in models}
    verdicts = {
        model: verdicts_of(auc[auc["model"] == model].to_dict("records"), rate)
        for model, rate in rate_of.items()
    }
    return Block(task, models, rate_of, verdicts, filled, notes)
