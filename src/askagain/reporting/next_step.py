"""The one thing to do next, given what was found."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from askagain.reporting.findings import Finding, clarity
from askagain.reporting.invocation import Invocation
from askagain.reporting.wording import known


@dataclass(frozen=True)
class Step:
    purpose: str
    command: str


def next_step(findings: Sequence[Finding], run: Invocation) -> Step:
    telling = sorted((each for each in findings if each.verdict.tells), key=clarity)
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
