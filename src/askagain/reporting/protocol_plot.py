"""What each call buys: the AUC against calls and tokens, as samples and queries are dropped."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from askagain.evaluation.protocols import TOLERANCE
from askagain.reporting.column import frame, reason_figure
from askagain.reporting.notes import why_no_auc
from askagain.reporting.savings import calls
from askagain.reporting.style import FAINT, INK, count_axis

_TITLE = "What each call buys"
_MARKS: dict[str, dict[str, Any]] = {
    "fewer_queries": {"marker": "o", "markersize": 2.6, "color": "#a0a8b0"},
    "all_queries": {"marker": "o", "markersize": 3.8, "color": "#0072B2"},
    "full": {"marker": "s", "markersize": 4.6, "color": INK},
    "chosen": {"marker": "*", "markersize": 9, "color": "#D55E00"},
}
_PANEL, _GAP = 1.5, 0.5  # inches


def protocol_figure(protocols: pd.DataFrame, auc: pd.DataFrame) -> Figure:
    if protocols.empty:
        reason = "no replies were stored" if auc["auc"].notna().any() else why_no_auc(auc)
        return reason_figure(auc, _TITLE, "Not measured:", reason)

    groups = {name: protocols[protocols[name]] for name in ("all_queries", "full", "chosen")}
    groups["all_queries"] = protocols[protocols["all_queries"] & ~protocols["full"]]
    groups = {"fewer_queries": protocols[~protocols["all_queries"]], **groups}
    groups = {name: rows for name, rows in groups.items() if len(rows)}
    legend = {
        _label(name, rows): Line2D([], [], lw=0, **_MARKS[name]) for name, rows in groups.items()
    }
    legend[f"The full AUC less {TOLERANCE}"] = Line2D([], [], color=FAINT, linewidth=0.9)

    costs = ["calls", "tokens"] if (protocols["tokens"] > 0).all() else ["calls"]
    height = 2.2 if len(costs) == 1 else 2 * _PANEL + _GAP
    figure, space = frame(auc, _TITLE, legend, height=height)
    panels = [space]
    if len(costs) == 2:
        left, bottom, width, tall = space.get_position().bounds
        each = tall * _PANEL / height
        space.set_position((left, bottom + tall - each, width, each))
        panels.append(figure.add_axes((left, bottom, width, each)))
    for axes, cost in zip(panels, costs, strict=True):
        axes.axhline(groups["full"]["auc"].item() - TOLERANCE, color=FAINT, linewidth=0.9, zorder=1)
        for name, rows in groups.items():
            axes.plot(rows[cost], rows["auc"], linewidth=0, markeredgewidth=0, **_MARKS[name])
        count_axis(axes, protocols[cost].min() / 1.3, protocols[cost].max() * 1.3)
        axes.margins(y=0.08)
        # Ticks such as 0.8575 would push the label out of the figure.
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.set(xlabel=f"{cost.capitalize()} per item", ylabel="AUC")
    return figure


def _label(group: str, rows: pd.DataFrame) -> str:
    if group in ("fewer_queries", "all_queries"):
        return "Some queries dropped" if group == "fewer_queries" else "All queries, fewer samples"
    (row,) = rows.to_dict("records")
    name = "The full protocol" if group == "full" else "Chosen on half of the subjects"
    return f"{name}: {calls(row)}, {row['auc']:.3f}"
