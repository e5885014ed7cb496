"""Which differences hold, between detectors and between models, put into words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from askagain.reporting.cells import Cell
from askagain.reporting.detectors import USES_FREE_SIGNALS, full_name, ids_of, without_twins
from askagain.reporting.notes import LEAK, leaks
from askagain.reporting.wording import Row, listed

_DECIDED = ("first", "second")


@dataclass(frozen=True)
class Comparison:
    claim: str
    decided: bool
    row: Row


def detector_comparisons(cell: Cell) -> list[Comparison]:
    names = {row["detector"]: _warned(full_name(row), row) for row in cell.detectors}
    return [
        _comparison(row, names[row["first"]], names[row["second"]], "beats") for row in _pairs(cell)
    ]


def wins(cell: Cell) -> list[str]:
    """One sentence for each detector that beats any other, the most successful first."""
    rows = {row["detector"]: row for row in cell.detectors}
    beaten = defaultdict(list)
    for pair in _pairs(cell):
        if pair["verdict"] in _DECIDED:
            loser = rows[pair["second" if pair["verdict"] == "first" else "first"]]
            beaten[pair[pair["verdict"]]].append(_warned(ids_of(loser), loser))
    # Winners with a caveat go last: the first line should be about the model.
    ranked = sorted(beaten, key=lambda name: (_has_caveat(rows[name]), -len(beaten[name])))
    return [
        f"{_warned(full_name(rows[name]), rows[name])} beats {listed(beaten[name])}."
        for name in ranked
    ]


def model_comparisons(
    differences: pd.DataFrame | None, cells: Sequence[Cell]
) -> dict[str, dict[str, list[Comparison]]]:
    """Comparisons by task, then by the heading of their measure."""
    if differences is None or differences.empty:
        return {}
    auc = without_twins(pd.concat([cell.auc for cell in cells]))
    figures = {(row["task"], row["model"], row["detector"]): row for row in auc.to_dict("records")}
    figures |= {(cell.task, cell.model, "rate"): cell.rate for cell in cells}
    tasks: dict[str, dict[str, list[Comparison]]] = {}
    for row in differences.to_dict("records"):
        sides = [figures.get((row["task"], row[side], row["measure"])) for side in _DECIDED]
        if not (sides[0] and sides[1]):
            continue
        if row["measure"] == "rate":
            heading, verb = "Hallucination rate", "hallucinates more than"
        else:
            heading, verb = f"AUC of {full_name(sides[0])}", "has a higher AUC than"
        names = _warned(row["first"], sides[0]), _warned(row["second"], sides[1])
        measures = tasks.setdefault(row["task"], {})
        measures.setdefault(heading, []).append(_comparison(row, *names, verb))
    return tasks


def _pairs(cell: Cell) -> list[Row]:
    shown = {row["detector"] for row in cell.detectors}
    return [row for row in cell.rows("differences") if {row["first"], row["second"]} <= shown]


def _warned(name: str, row: Row) -> str:
    return f"{name} [{LEAK}]" if leaks(row) else name


def _has_caveat(row: Row) -> bool:
    return leaks(row) or row["kind"] == "baseline" or row["detector"] == USES_FREE_SIGNALS


def _comparison(row: Row, first: str, second: str, verb: str) -> Comparison:
    if row["verdict"] not in _DECIDED:
        return Comparison(f"{first} or {second}: cannot tell", False, row)
    # The sign decides who is named first, so that the claim is about the larger figure.
    if row["difference"] < 0:
        flipped = {**row, "difference": -row["difference"]}
        flipped["ci_low"], flipped["ci_high"] = -row["ci_high"], -row["ci_low"]
        return Comparison(f"{second} {verb} {first}", True, flipped)
    return Comparison(f"{first} {verb} {second}", True, row)
