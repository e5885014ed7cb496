"""What follows the findings: a wrong item that was caught, one that was missed, and what next."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from askagain.reporting.cells import Cell
from askagain.reporting.findings import Finding, clarity
from askagain.reporting.invocation import Invocation
from askagain.reporting.verdicts import Verdict, verdict_on
from askagain.reporting.wording import known


@dataclass(frozen=True)
class Example:
    outcome: str
    cell: Cell
    item_id: str
    subject: str
    text: str
    evidence: str
    score: float


def examples(findings: Sequence[Finding]) -> list[Example]:
    """From the clearest finding whose scores tell any of its items apart."""
    found = (_examples(finding) for finding in sorted(findings, key=clarity) if finding.own)
    return next(filter(None, found), [])


def _examples(finding: Finding) -> list[Example]:
    name = finding.own["detector"]
    items = finding.cell.required("detectors").dropna(subset=name).sort_values([name, "item_id"])
    items = items[items["comparable"]]
    wrong = items[items["label"] == "hallucinated"].to_dict("records")
    right = items.loc[items["label"] == "grounded", name]
    lowest, highest = wrong[0], wrong[-1]
    if lowest[name] >= right.median():
        return []
    chosen = {"Caught": lowest}
    if highest is not lowest:
        chosen["Missed" if highest[name] >= right.min() else "Nearly missed"] = highest
    about = ("item_id", "subject", "text", "evidence", name)
    return [Example(key, finding.cell, *(row[c] for c in about)) for key, row in chosen.items()]


@dataclass(frozen=True)
class Step:
    purpose: str
    command: str


def next_step(findings: Sequence[Finding], run: Invocation) -> Step:
    trusted = (each for each in findings if each.verdicts.knows is not Verdict.SUSPECT)
    telling = sorted((each for each in trusted if verdict_on(each.own).tells), key=clarity)
    for finding in telling:
        if finding.kept and finding.kept.target is None and not finding.cell.fdr:
            return Step("fit a filter", run.command(setting="fdr=0.1"))
        if finding.kept and finding.kept.target and finding.kept.share:
            verdicts = finding.cell.folder / "verdicts.csv"
            return Step("see what the filter keeps", shlex.join(["head", str(verdicts)]))
    rates = [finding.cell.rate for finding in findings]
    if any(rate["n_items"] for rate in rates) and not any(known(rate["rate"]) for rate in rates):
        return Step("name a catalogue or a `corrections` file, and label", run.command())
    return Step("add subjects or a stronger model, and see the cost", run.command("plan"))
