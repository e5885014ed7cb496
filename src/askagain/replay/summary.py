"""What the replay shows, in a few sentences and a table. Every figure in them is computed."""

import textwrap

import pandas as pd

from askagain.evaluation.detectors import own_ensemble
from askagain.replay.recordings import PAPER, RATE, REPORT, Recording, find_recording
from askagain.replay.side_by_side import FIGURES
from askagain.reporting.notes import LEAK
from askagain.reporting.terminal import WIDTH
from askagain.reporting.wording import decimal, listed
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


def replay_findings(compared: pd.DataFrame, auc: pd.DataFrame) -> list[str]:
    """One paragraph for each study."""
    paper, report = (compared[compared["study"] == study] for study in (PAPER, REPORT))
    return [_about_the_paper(paper, auc), _about_the_report(report)]


def _about_the_paper(compared: pd.DataFrame, auc: pd.DataFrame) -> str:
    printed = compared[compared["published"].notna() & (compared["measure"] != RATE)]
    gap = (printed["published"] - printed["reproduced"]).abs().max()
    own = auc[auc["own"] & (auc["labels"] == "corrected") & auc["model"].isin(compared["model"])]
    adjusted = [f"{decimal(row.adjusted_auc, 2)} on {row.model}" for row in own.itertuples()]
    return (
        f"The 2024 paper's {len(printed)} AUCs reproduce within {gap:.4f}. Among titles of equal "
        f"length and list position, asking again still has an AUC of {listed(adjusted)}."
    )


def _about_the_report(compared: pd.DataFrame) -> str:
    airports, jeopardy = (
        compared[(compared["task"] == task) & (compared["measure"] == measure)]
        for task, measure in (("airports", "dq1"), ("jeopardy", "dq_own"))
    )
    return (
        f"The 2025 report's AUC of {_span(airports['published'])} on airports came from labels "
        f"that were made from the score; corrected, it is {_span(airports['corrected'])}. Its "
        f"Jeopardy grades were pasted beside the wrong clues; corrected, "
        f"{_span(jeopardy['reproduced'])} becomes {_span(jeopardy['corrected'])}."
    )


def _span(values: pd.Series) -> str:
    return " to ".join(dict.fromkeys(decimal(end, 2) for end in (values.min(), values.max())))
