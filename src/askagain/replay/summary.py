"""What the replay prints when it ends."""

import textwrap

import pandas as pd

from askagain.evaluation.detectors import own_ensemble
from askagain.replay.findings import replay_findings
from askagain.replay.recordings import Recording, find_recording
from askagain.replay.side_by_side import FIGURES
from askagain.reporting.notes import LEAK
from askagain.reporting.terminal import WIDTH
from askagain.reporting.wording import decimal
from askagain.workspace import RESULTS


def replay_summary(compared: pd.DataFrame, auc: pd.DataFrame) -> str:
    """The findings, then each recording's headline AUC in three versions."""
    lines = [textwrap.fill(finding, WIDTH) + "\n" for finding in replay_findings(compared, auc)]
    lines.append(_line("task", "model", "AUC of", *FIGURES))
    for (model, task), rows in compared.groupby(["model", "task"], sort=False):
        measure = _headline(find_recording(str(model), str(task)))
        row = rows[rows["measure"] == measure].iloc[0]
        warning = " *" if row["leak"] else ""
        lines.append(_line(task, model, measure, *map(decimal, row[FIGURES])) + warning)
    if compared["leak"].any():
        lines.append(f"* {LEAK} in the published labels")
    lines += [
        "",
        "iq+dq: indirect and direct questions together. dq1, dq_own: one direct question.",
        f"Report: {RESULTS.replay('report.html')}",
    ]
    return "\n".join(lines) + "\n"


def _headline(recording: Recording) -> str:
    """A task's one direct query, or with several, the method's own ensemble."""
    direct = [q.name for q in recording.layout.queries if not q.compare and not q.probe]
    return direct[0] if len(direct) == 1 else own_ensemble(recording.roles)


def _line(task: object, model: object, measure: str, *figures: str) -> str:
    return f"{task:<12}{model:<18}{measure:<7}" + "".join(f"{each:>12}" for each in figures)
