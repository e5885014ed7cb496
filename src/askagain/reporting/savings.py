"""The cheapest protocol that keeps the AUC, put into words."""

from dataclasses import dataclass

from askagain.evaluation.protocols import TOLERANCE
from askagain.reporting import wording
from askagain.reporting.cells import Cell
from askagain.reporting.wording import Row


@dataclass(frozen=True)
class Saving:
    sentence: str
    config: str = ""  # keys for the task's entry in `tasks`


def saving(cell: Cell) -> Saving | None:
    rows = cell.rows("protocols")
    if len(rows) < 2:
        return None
    full = next(row for row in rows if row["full"])
    chosen = next((row for row in rows if row["chosen"]), None)
    if chosen is None:
        return Saving("No protocol is named: that takes more labels, and an AUC above chance.")
    if chosen is full:
        return Saving(f"No cheaper protocol comes within {TOLERANCE} of the full one's AUC.")
    loss = chosen["loss"]
    change = f"loses {loss:.3f}" if loss >= 0 else f"gains {-loss:.3f}"
    ends = sorted(chosen[end] * (1 if loss >= 0 else -1) for end in ("loss_low", "loss_high"))
    verdict = "" if loss <= TOLERANCE else f", which is more than {TOLERANCE}"
    return Saving(
        f"On half of the subjects, {calls(chosen)} an item in place of {full['calls']:.3g} came "
        f"within {TOLERANCE} of the full AUC. On the other half, that protocol {change} "
        f"{wording.interval(*ends)}{verdict}.",
        chosen["config"],
    )


def calls(row: Row) -> str:
    number = f"{row['calls']:.3g}"
    return f"{number} call" + ("" if number == "1" else "s")
