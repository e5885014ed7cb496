"""What asking adds: each detector's AUC over all items, and within strata of the baselines."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from askagain.reporting.column import frame, reason_figure
from askagain.reporting.detectors import full_name
from askagain.reporting.notes import why_no_auc
from askagain.reporting.style import FAINT, GREY, INK, detector_looks, main_detectors
from askagain.reporting.wording import known, shorten

_TITLE = "What asking adds"
_MOST_ROWS, _ROW_HEIGHT = 8, 0.33


def adjusted_figure(auc: pd.DataFrame) -> Figure:
    rows = main_detectors(auc, ["ensemble", "query", "baseline"], _MOST_ROWS)
    if not any(known(row.get("adjusted_auc")) for row in rows):
        unmatched = "no right and wrong item are equal in length and list position"
        return reason_figure(auc, _TITLE, "Not measured:", unmatched if rows else why_no_auc(auc))

    legend = {
        "Among items of equal length and position": Line2D(
            [], [], color=INK, marker="o", markersize=4, linewidth=1
        ),
        "Among all items": Line2D([], [], color=GREY, marker="o", markersize=5.5, mfc="none", lw=0),
    }
    figure, axes = frame(auc, _TITLE, legend, height=_ROW_HEIGHT * len(rows) + 0.1, left=0.2)
    looks, lowest = detector_looks(auc), 0.45
    for place, row in enumerate(rows):
        colour, label = looks[row["detector"]].colour, shorten(full_name(row), 54)
        axes.plot(row["auc"], place, "o", color=GREY, markersize=5.5, mfc="none", clip_on=False)
        lowest = min(lowest, row["auc"])
        if known(row["adjusted_auc"]):
            ends = [row["adjusted_low"], row["adjusted_high"]]
            axes.plot(ends, [place, place], color=colour, linewidth=1.1)
            axes.plot(row["adjusted_auc"], place, "o", color=colour, markersize=4, clip_on=False)
            lowest, label = min(lowest, ends[0]), f"{row['adjusted_auc']:.2f} {label}"
        behind = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
        across = axes.get_yaxis_transform()
        axes.text(0, place - 0.27, label, transform=across, size=7, bbox=behind)
    axes.axvline(0.5, color=FAINT, linewidth=0.9, zorder=1)
    axes.set(xlim=(lowest - 0.02, 1.005), ylim=(len(rows) - 0.6, -0.7), yticks=[])
    axes.set_xlabel("AUC with 95% interval (0.5 adds nothing)")
    axes.spines["left"].set_visible(False)
    return figure
