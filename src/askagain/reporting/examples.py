"""A wrong item that asking again caught, and one that it missed."""

from collections.abc import Sequence
from dataclasses import dataclass

from askagain.reporting.cells import Cell
from askagain.reporting.findings import Finding, clarity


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
    typical = items.loc[items["label"] == "grounded", name].median()
    lowest, highest = wrong[0], wrong[-1]
    if lowest[name] >= typical:
        return []
    chosen = {"Caught": lowest}
    if highest is not lowest:
        trusted = highest[name] >= items.loc[items["label"] == "grounded", name].min()
        chosen["Missed" if trusted else "Nearly missed"] = highest
    about = ("item_id", "subject", "text", "evidence", name)
    return [Example(key, finding.cell, *(row[c] for c in about)) for key, row in chosen.items()]
