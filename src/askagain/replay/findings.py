"""What the replay shows, in a few sentences. Every figure in them is computed."""

import pandas as pd

from askagain.replay.printed import RATE
from askagain.replay.recordings import PAPER, REPORT
from askagain.reporting.wording import decimal, listed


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
