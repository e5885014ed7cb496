"""What a run found, in words that need no manual. The report and the terminal both open with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from askagain.evaluation.adjusted import NEGLIGIBLE
from askagain.evaluation.detectors import DEFAULT
from askagain.notes import Note
from askagain.reporting import wording
from askagain.reporting.cells import Cell
from askagain.reporting.notes import LEAK, leaks, warnings_and_remarks, why_no_auc
from askagain.reporting.wording import Row, checked_rate, count, known, not_attempted, percent

# With more findings than this, a table comes before the sentences.
MOST_SENTENCES = 4
_GOOD_AUC, _PROMISING_AUC = 0.8, 0.65


class Verdict(Enum):
    """Whether asking again tells right from wrong: in short and in full, the clearest first."""

    WELL = "tells well", "asking again tells right from wrong well, beyond what length shows"
    PARTLY = (
        "tells in part",
        "asking again tells right from wrong in part, beyond what length shows",
    )
    UNPROVEN = (
        "may only be length",
        "asking again tells right from wrong, but may add nothing to length and list position",
    )
    ADDS_NOTHING = (
        "only length",
        "asking again tells no more than length and list position do",
    )
    PERHAPS = "too few to be sure", "asking again may tell, but the items are too few to be sure"
    MISLEADS = "misleads", "asking again misleads, as wrong items score higher"
    NO_SIGN = "no sign", "there is no sign that asking again tells"
    SUSPECT = LEAK, "the labels may have been made from the score, so trust neither"
    UNMEASURED = "not measured", "whether asking again tells was not measured"

    def __init__(self, short: str, clause: str) -> None:
        self.short, self.clause = short, clause

    @property
    def tells(self) -> bool:
        return self in (Verdict.WELL, Verdict.PARTLY, Verdict.UNPROVEN)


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
    own: Row  # the AUC row of the detector that was fixed beforehand; empty if it has no AUC
    verdict: Verdict
    kept: Kept | None
    warnings: list[Note]
    remarks: list[Note]

    @property
    def cautions(self) -> list[str]:
        """What a row of a table must not be read without."""
        reason = [] if self.own else [f"no AUC: {why_no_auc(self.cell.auc)}"]
        rate, beside = self.cell.rate, []
        if skipped := not_attempted(rate):
            beside.append(f"{skipped} of the questions were not attempted")
        if known(rate.get("checked_rate")):
            beside.append(f"by your checks, {checked_rate(rate, 0)} are wrong")
        if rate.get("items_by", self.cell.model) != self.cell.model:
            beside.append(f"the items are by {rate['items_by']}")
        if not self.cell.promised:
            beside.append("the filter cannot promise its target")
        return reason + beside + [warning.text for warning in self.warnings]

    @property
    def sentence(self) -> str:
        """What follows the cell's name."""
        rate = self.cell.rate
        if not known(rate.get("rate")):
            skipped = not_attempted(rate) and f"; {not_attempted(rate)} were not attempted"
            return f"no result, as {why_no_auc(self.cell.auc)}{skipped}."
        if self.own:
            # Such an AUC is not all to the credit of asking again.
            helped = self.own["detector"] == DEFAULT and "logprob" in set(self.cell.auc["detector"])
            auc = wording.auc_with_interval(self.own, 2) + ", with token probabilities" * helped
            asking = f"{self.verdict.clause} (AUC {auc})"
        else:
            asking = f"{self.verdict.clause}: {why_no_auc(self.cell.auc)}"
        clauses = [_how_often_wrong(self.cell), asking, self.kept.clause if self.kept else ""]
        return "; ".join(filter(None, clauses)) + "."


def findings_of(cells: Sequence[Cell]) -> list[Finding]:
    """Task by task. Tasks with a result come first, and the clearest of those before the rest."""
    tasks = by_task(list(map(_finding, cells)))
    ordered = sorted(tasks.values(), key=lambda task: min(map(clarity, task)))
    return [finding for task in ordered for finding in task]


def clarity(finding: Finding) -> tuple[int, bool]:
    """Sorts the findings that say most first."""
    return list(Verdict).index(finding.verdict), not known(finding.cell.rate.get("rate"))


def verdict_on(row: Row) -> Verdict:
    if not known(row.get("auc")):
        return Verdict.UNMEASURED
    if leaks(row):
        return Verdict.SUSPECT
    if row["ci_high"] < 0.5:
        return Verdict.MISLEADS
    if row["ci_low"] <= 0.5:
        return Verdict.PERHAPS if row["auc"] >= _PROMISING_AUC else Verdict.NO_SIGN
    adds = row.get("adds_to_baselines")
    if adds == "yes":
        return Verdict.WELL if row["auc"] >= _GOOD_AUC else Verdict.PARTLY
    if row["auc"] < NEGLIGIBLE:
        return Verdict.NO_SIGN
    return Verdict.ADDS_NOTHING if adds == "no" else Verdict.UNPROVEN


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
    own = cell.flagged("own") or {}
    own = own if known(own.get("auc")) else {}
    verdict = Verdict.SUSPECT if own and leaks(cell.rate) else verdict_on(own)
    kept = _kept_by_filter(cell) or (_better_half(cell, own["detector"]) if own else None)
    return Finding(cell, own, verdict, kept, *warnings_and_remarks(cell.auc, cell.rate))


def _how_often_wrong(cell: Cell) -> str:
    rate = cell.rate
    author = rate.get("items_by", cell.model)
    items = f"{count(wording.n_counted(rate))} items" + (
        "" if author == cell.model else f" by {author}"
    )
    said = f"{wording.rate_with_interval(rate, 0)} of {items} are wrong"
    if known(rate.get("checked_rate")):
        said += f", or {checked_rate(rate, 0)} by your {count(rate['n_checked'])} checks"
    if skipped := not_attempted(rate):
        said += f", and {skipped} of the questions were not attempted"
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
