"""What a run found, in words that need no manual. The report and the terminal both open with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askagain.notes import Note, counted
from askagain.reporting import wording
from askagain.reporting.cells import Cell
from askagain.reporting.notes import warnings_and_remarks, why_no_auc
from askagain.reporting.verdicts import Verdicts, verdicts_of
from askagain.reporting.wording import Row, count, declining, known, percent, share_of

# With more findings than this, a table comes before the sentences.
MOST_SENTENCES = 4


@dataclass(frozen=True)
class Kept:
    """What filtering would leave. Without a `target`, the better-scoring half is kept."""

    share: float
    wrong: float
    target: float | None = None
    caveat: str = ""

    @property
    def clause(self) -> str:
        if self.target is None:
            return f"of the best-scoring half, {percent(self.wrong, 0)} are wrong"
        kept = percent(self.share, 0) if self.share else "nothing"
        caveat = self.caveat if self.share else ""
        return f"a filter set to {wording.target(self.target)} wrong would keep {kept}{caveat}"


@dataclass(frozen=True)
class Finding:
    cell: Cell
    verdicts: Verdicts
    kept: Kept | None
    warnings: list[Note]
    remarks: list[Note]

    @property
    def own(self) -> Row:
        return self.verdicts.own

    @property
    def cautions(self) -> list[str]:
        """What a row of a table must not be read without."""
        reason = [] if self.own else [f"no AUC: {why_no_auc(self.cell.auc)}"]
        rate = self.cell.rate
        beside = [declining(rate)] if declining(rate) else []
        if known(rate.get("checked_rate")):
            beside.append(f"by your checks, {share_of(rate, 'checked_rate', 0)} are wrong")
        if rate.get("items_by", self.cell.model) != self.cell.model:
            beside.append(f"the items are by {rate['items_by']}")
        if self.own and (shown := self.verdicts.shown_by) is not self.own:
            own = f"`{self.own['detector']}` has {self.own['auc']:.2f}"
            whose = "token probability" if shown is self.verdicts.free else "the queries"
            beside.append(f"the AUC is that of {whose}; {own}" if shown else own)
        if not self.cell.promised:
            beside.append("the filter cannot promise its target")
        return reason + beside + [warning.text for warning in self.warnings]

    @property
    def sentence(self) -> str:
        """What follows the cell's name."""
        rate = self.cell.rate
        if not known(rate.get("rate")):
            skipped = declining(rate) and f"; {declining(rate)}"
            return f"no result, as {why_no_auc(self.cell.auc)}{skipped}."
        unmeasured = f"{self.verdicts.knows.clause}: {why_no_auc(self.cell.auc)}"
        verdicts = self.verdicts.clauses if self.own else [unmeasured]
        clauses = [_how_often_wrong(self.cell), *verdicts, self.kept.clause if self.kept else ""]
        return "; ".join(filter(None, [*clauses, declining(rate)])) + "."


def findings_of(cells: Sequence[Cell]) -> list[Finding]:
    """Task by task. Tasks with a result come first, and the clearest of those before the rest."""
    tasks = by_task(list(map(_finding, cells)))
    ordered = sorted(tasks.values(), key=lambda task: min(map(clarity, task)))
    return [finding for task in ordered for finding in task]


def clarity(finding: Finding) -> tuple[int, bool]:
    """Sorts the findings that say most first."""
    return finding.verdicts.knows.rank, not known(finding.cell.rate.get("rate"))


def shared_cautions(findings: Sequence[Finding]) -> dict[str, list[str]]:
    """Each distinct caution of one task's findings, with the models that it is about."""
    models: dict[str, list[str]] = {}
    for finding in findings:
        for text in finding.cautions:
            models.setdefault(text, []).append(finding.cell.model)
    return models


def by_task(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    tasks: dict[str, list[Finding]] = {}
    for finding in findings:
        tasks.setdefault(finding.cell.task, []).append(finding)
    return tasks


def key_to(findings: Sequence[Finding]) -> str:
    checked = any(known(finding.cell.rate.get("checked_rate")) for finding in findings)
    return (
        "AUC is how often a right item outscores a wrong one; 0.5 is chance. Brackets hold 95% "
        f"intervals, which take the labels as true{', except by your checks' if checked else ''}."
    )


def _finding(cell: Cell) -> Finding:
    verdicts = verdicts_of(cell.auc.to_dict("records"), cell.rate)
    own = verdicts.own
    kept = _kept_by_filter(cell) or (_better_half(cell, own["detector"]) if own else None)
    return Finding(cell, verdicts, kept, *warnings_and_remarks(cell.auc, cell.rate))


def _how_often_wrong(cell: Cell) -> str:
    rate = cell.rate
    author = rate.get("items_by", cell.model)
    items = counted(wording.n_counted(rate), "item") + f" by {author}" * (author != cell.model)
    said = f"{share_of(rate, 'rate', 0)} of {items} are wrong"
    if known(rate.get("checked_rate")):
        checked = share_of(rate, "checked_rate", 0)
        said += f", or {checked} by your {count(rate['n_checked'])} checks"
    return said


def _kept_by_filter(cell: Cell) -> Kept | None:
    trial = next((row for row in cell.trials if row["target"] == cell.fdr), {})
    if not known(trial.get("kept")):
        return None
    caveat = f", going by {cell.labels}" if cell.promised else ", but cannot promise that"
    return Kept(trial["kept"], trial["fdr"], cell.fdr, caveat)


def _better_half(cell: Cell, detector: str) -> Kept | None:
    """A share fixed beforehand, since a threshold picked on these items would flatter it."""
    curves = cell.optional("curves")
    if curves.empty:
        return None
    points = curves[(curves["detector"] == detector) & (curves["curve"] == "fdr")].sort_values("x")
    kept, wrong = np.append(0, points["x"]), np.append(0, points["x"] * points["y"])
    # Where the half ends among tied items, they are kept at random.
    return Kept(0.5, float(np.interp(0.5, kept, wrong)) / 0.5)
