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


def one_sample(cell: Cell) -> str:
    """The saving that needs no choosing: every query kept, and each direct one asked once."""
    rows = [row for row in cell.rows("protocols") if row["all_queries"]]
    full = next((row for row in rows if row["full"]), {})
    for row in rows:
        same_indirect = row["indirect_samples"] == full["indirect_samples"]
        if row["direct_samples"] == 1 and same_indirect and row is not full:
            return (
                f"One sample of each direct query takes {calls(row)} an item in place of "
                f"{full['calls']:.3g}, for an AUC of {row['auc']:.3f} against {full['auc']:.3f}."
            )
    return ""


def saving(cell: Cell) -> Saving | None:
    rows = cell.rows("protocols")
    if len(rows) < 2:
        return None
    full = next(row for row in rows if row["full"])
    chosen = next((row for row in rows if row["chosen"]), None)
    if chosen is None:
        return Saving("Choosing a cheaper protocol takes an AUC above chance, and more labels.")
    if chosen is full:
        return Saving(f"No cheaper protocol comes within {TOLERANCE} of the full one's AUC.")
    loss = chosen["loss"]
    change = f"loses {loss:.3f}" if loss >= 0 else f"gains {-loss:.3f}"
    ends = sorted(chosen[end] * (1 if loss >= 0 else -1) for end in ("loss_low", "loss_high"))
    verdict = "" if loss <= TOLERANCE else f", which is more than {TOLERANCE}"
    return Saving(
        f"On half of the subjects, the cheapest protocol within {TOLERANCE} of the full AUC takes "
        f"{calls(chosen)}. On the other half it {change} {wording.interval(*ends)}{verdict}.",
        chosen["config"],
    )


def calls(row: Row) -> str:
    number = f"{row['calls']:.3g}"
    return f"{number} call" + ("" if number == "1" else "s")
