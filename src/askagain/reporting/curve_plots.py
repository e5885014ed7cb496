"""One model's ROC and FDR curves on one task, each the width of a paper's column."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from askagain.reporting.column import frame, reason_figure
from askagain.reporting.detectors import full_name
from askagain.reporting.notes import why_no_auc
from askagain.reporting.style import FAINT, Look, detector_looks, line_handle, main_detectors
from askagain.reporting.wording import Row, is_set

MOST_CURVES = 6
_NO_CURVE = "No AUC, so no curve:"


def roc_figure(curves: pd.DataFrame, auc: pd.DataFrame, *, ensembles: bool) -> Figure:
    kinds = ["ensemble"] if ensembles else ["query", "probe"]
    title = "ROC, ensembles" if ensembles else "ROC, single queries"
    rows = main_detectors(auc, [*kinds, "baseline"], MOST_CURVES)
    if all(row["kind"] == "baseline" for row in rows):
        return reason_figure(auc, title, _NO_CURVE, why_no_auc(auc[auc["kind"].isin(kinds)]))

    looks = detector_looks(auc)
    legend = {f"{r['auc']:.2f} {full_name(r)}": line_handle(looks[r["detector"]]) for r in rows}
    figure, axes = frame(auc, title, legend)
    axes.plot([0, 1], [0, 1], color=FAINT, linewidth=0.7, zorder=1)
    # Several bands would hide each other.
    banded = max(rows, key=lambda r: (is_set(r.get("own")), r["kind"] == kinds[0], r["auc"]))
    for row in rows:
        _draw(axes, _points(curves, row, "roc"), looks[row["detector"]], row, banded=row is banded)
    axes.set(
        xlim=(-0.01, 1.01),
        ylim=(-0.01, 1.01),
        xlabel="False positive rate (hallucinated items kept)",
        ylabel="True positive rate (grounded items kept)",
    )
    return figure


def fdr_figure(curves: pd.DataFrame, auc: pd.DataFrame) -> Figure:
    """What a filter could be built on. A probe cannot be one."""
    title = "False discovery rate"
    looks = detector_looks(auc)
    rows = main_detectors(auc, ["ensemble", "query", "baseline"], MOST_CURVES - 1)
    if not rows:
        return reason_figure(auc, title, _NO_CURVE, why_no_auc(auc))

    shown = [looks[row["detector"]] for row in rows]
    legend = {full_name(row): line_handle(looks[row["detector"]]) for row in rows}
    figure, axes = frame(auc, title, legend)
    highest = 0.0
    for row, look in zip(rows, shown, strict=True):
        banded = is_set(row.get("own"))
        points = _points(curves, row, "fdr")
        _draw(axes, through_ties(points), look, row, banded=banded)
        highest = max(highest, points["y"].max())
        # A coarse score has only a few thresholds: mark where they lie.
        if points["x"].nunique() <= 15:
            axes.plot(points["x"], points["y"], "o", color=look.colour, markersize=2.2, zorder=4)
    top = min(1.2 * highest + 0.02, 1.01)
    axes.set(
        xlim=(-0.01, 1.01),
        ylim=(-0.01 * top, top),
        xlabel="Share of items kept",
        ylabel="Hallucinated among those kept",
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if top > 0.2 else 1))
    return figure


def through_ties(points: pd.DataFrame) -> pd.DataFrame:
    """An FDR curve between its thresholds, where tied items are kept at random.

    It is the number of hallucinated items that grows in a straight line there. Joining the rates
    themselves would draw a coarse score well below anything that it can achieve.
    """
    points = points[points["x"] > 0]
    known = points["x"].to_numpy(float)
    x = np.union1d(known, np.arange(known[0], known[-1], 0.005))
    rates = points.filter(["y", "y_low", "y_high"]).astype(float)
    between = {name: np.interp(x, known, known * rate) / x for name, rate in rates.items()}
    return pd.DataFrame({"x": x, **between})


def _points(curves: pd.DataFrame, row: Row, curve: str) -> pd.DataFrame:
    chosen = curves[(curves["detector"] == row["detector"]) & (curves["curve"] == curve)]
    return chosen.dropna(subset=["x", "y"]).sort_values(["x", "y"])


def _draw(axes: Axes, points: pd.DataFrame, look: Look, row: Row, *, banded: bool) -> None:
    # Thin lines lie over wide ones, so that both show where two detectors have the same curve.
    wide = row["kind"] == "ensemble" and not look.derived
    axes.plot(
        points["x"].to_numpy(float),
        points["y"].to_numpy(float),
        color=look.colour,
        linestyle=look.dashes,
        linewidth=1.6 if wide else 0.95,
        zorder=3.5 if is_set(row.get("own")) else 3 if wide else 4,
    )
    if banded and "y_low" in points:
        band = points[["x", "y_low", "y_high"]].dropna().to_numpy(float).T
        axes.fill_between(*band, color=look.colour, alpha=0.13, linewidth=0, zorder=2)
