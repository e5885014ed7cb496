"""The frame of one cell's figures, each the width of a paper's column."""

import textwrap
from collections.abc import Mapping

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from askagain.reporting.notes import leak_caveat
from askagain.reporting.style import state_reason
from askagain.reporting.wording import shorten

_WIDTH, _LEGEND_LINE, _TITLE, _AXIS = 3.6, 0.145, 0.4, 0.45  # inches
_LEGEND_LETTERS = 56


def frame(
    auc: pd.DataFrame,
    title: str,
    legend: Mapping[str, Artist],
    *,
    height: float = 2.7,
    left: float = 0.6,
) -> tuple[Figure, Axes]:
    """Axes of a fixed size with the legend below them, where it cannot cover a curve."""
    labels = [textwrap.fill(shorten(label, 100), _LEGEND_LETTERS) for label in legend]
    legend_height = sum(1 + label.count("\n") for label in labels) * _LEGEND_LINE + 0.1
    total = _TITLE + height + _AXIS + legend_height

    figure = Figure(figsize=(_WIDTH, total))
    width = _WIDTH - left - 0.2
    axes = figure.add_axes(
        (left / _WIDTH, (legend_height + _AXIS) / total, width / _WIDTH, height / total)
    )
    figure.suptitle(_title(auc, title), y=1 - 0.06 / total, size=8.5)
    figure.legend(
        list(legend.values()),
        labels,
        loc="upper center",
        bbox_to_anchor=(0.5, legend_height / total),
        borderaxespad=0,
        labelspacing=0.4,
        handlelength=2.3,
        handletextpad=0.5,
    )
    return figure, axes


def reason_figure(auc: pd.DataFrame, title: str, heading: str, reason: str) -> Figure:
    figure = Figure(figsize=(_WIDTH, 2.2))
    axes = figure.add_axes((0.03, 0.03, 0.94, 0.76))
    axes.set_title(_title(auc, title))
    state_reason(axes, heading, reason, width=58, lines=10)
    return figure


def _title(auc: pd.DataFrame, title: str) -> str:
    if auc.empty:
        return title
    model, task = auc["model"].iloc[0], auc["task"].iloc[0]
    return f"{shorten(f'{model}, {task}', 52)}\n{title}{leak_caveat(auc, ' ')}"
