"""The look of the figures: one colour and line for each detector, wherever it is drawn."""

import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from askagain.reporting.detectors import USES_FREE_SIGNALS, without_twins
from askagain.reporting.wording import Row, is_set
from askagain.storage.files import PathLike, replacing

INK, GREY, FAINT = "#1a1a1a", "#666666", "#bbbbbb"

# Okabe and Ito's palette, extended by Paul Tol's: both are made for colour-blind readers.
_METHOD_COLOURS = {
    "iq": "#0072B2",
    "dq": "#D55E00",
    "iq+dq": INK,
    "default": "#5D3A9B",
    "dq1": "#E69F00",
    "dq2": "#009E73",
    "dq3": "#CC79A7",
    "learned": "#882255",
}
_SPARE_COLOURS = ["#56B4E9", "#332288", "#44AA99", "#AA4499", "#117733", "#CC6677"]
_MODEL_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", INK, "#882255"]
_PROBE_COLOURS = ["#DDCC77", "#8C510A", "#999933"]
_BASELINE_LOOKS = {
    "length": ("#555555", "v"),
    "position": ("#999999", "d"),
    "grounding": ("#117733", "P"),
}
_PROBABILITY_LOOK = ("#8C6D31", "p")

_SOLID, _DASHED, _DOTTED = "-", (0, (4, 1.5)), (0, (1, 1.3))
_DASH_DOT, _DASH_DOT_DOT = (0, (5, 1.3, 1, 1.3)), (0, (3, 1.2, 1, 1.2, 1, 1.2))
# A second reading of the same replies, or one query paired with `iq`, keeps that query's colour.
_DERIVED = re.compile(r"(.+)_(?:prob|entropy|queries|mean)|iq\+(.+)")

_DPI = 220

_SETTINGS: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.labelsize": 8,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    **{f"{axis}tick.major.{key}": n for axis in "xy" for key, n in (("size", 3), ("width", 0.7))},
    "xtick.minor.size": 1.5,
    "xtick.minor.width": 0.5,
    "axes.grid": True,
    "grid.color": "#ececec",
    "grid.linewidth": 0.6,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "text.usetex": False,
    "figure.autolayout": False,  # which a user's matplotlibrc may set
    "figure.constrained_layout.use": False,
}


@dataclass(frozen=True)
class Look:
    colour: str
    dashes: Any
    marker: str
    derived: bool = False

    def line(self) -> Line2D:
        return Line2D([], [], color=self.colour, linestyle=self.dashes, linewidth=1.3)

    def mark(self) -> Line2D:
        return Line2D([], [], color=self.colour, marker=self.marker, markersize=4, linestyle="")


def detector_looks(auc: pd.DataFrame) -> dict[str, Look]:
    """Looks for one task's detectors. They depend on names alone, never on order or results."""
    kinds = dict(zip(auc["detector"], auc["kind"], strict=True))
    parents = {name: _parent(name, kinds) for name in kinds}
    spare, probe = itertools.cycle(_SPARE_COLOURS), itertools.cycle(_PROBE_COLOURS)
    # Other direct queries take the colours of those that the task lacks, and so stay apart from
    # the blues of the indirect ones.
    direct = (_METHOD_COLOURS[name] for name in ("dq1", "dq2", "dq3") if name not in kinds)

    looks = {}
    # Queries choose first, as an ensemble across models is there for some models only.
    for name in sorted(kinds, key=lambda name: (kinds[name] != "query", name)):
        kind = kinds[name]
        if parents[name]:
            continue
        if kind == "baseline":
            colour, marker = _BASELINE_LOOKS.get(name, _PROBABILITY_LOOK)
            looks[name] = Look(colour, _DOTTED, marker)
        elif kind == "probe":
            looks[name] = Look(next(probe), _DASH_DOT, "X")
        else:
            marker = "P" if name == USES_FREE_SIGNALS else "s" if kind == "ensemble" else "o"
            palette = itertools.chain(direct, spare) if name.startswith("dq") else spare
            looks[name] = Look(_METHOD_COLOURS.get(name) or next(palette), _SOLID, marker)

    for name in sorted(kinds, key=len):
        if parent := parents[name]:
            paired = name == f"iq+{parent}"
            looks[name] = replace(
                looks[parent],
                dashes=_DASH_DOT_DOT if kinds[name] == "probe" else _DASHED,
                marker="D" if paired else "^",
                derived=True,
            )
    return looks


def model_looks(models: Sequence[str]) -> dict[str, Look]:
    styles = itertools.cycle(itertools.product((_SOLID, _DASHED, _DOTTED), _MODEL_COLOURS))
    return {
        model: Look(colour, dashes, "o")
        for model, (dashes, colour) in zip(models, styles, strict=False)
    }


def main_detectors(auc: pd.DataFrame, kinds: Sequence[str], most: int) -> list[Row]:
    """Those of one cell that are worth a mark in a figure. Earlier `kinds` are preferred.

    Of the baselines, only the one furthest from chance is drawn.
    """
    looks = detector_looks(auc)
    rows = without_twins(auc[auc["kind"].isin(kinds) & auc["auc"].notna()]).to_dict("records")
    baselines = [row for row in rows if row["kind"] == "baseline"]
    baseline = sorted(baselines, key=lambda row: abs(row["auc"] - 0.5))[-1:]
    asking = [row for row in rows if row["kind"] != "baseline"]

    def preference(row: Row) -> tuple[int, ...]:
        flags = (not is_set(row.get("own")), not is_set(row.get("best")), row["kind"] == "probe")
        return *flags, looks[row["detector"]].derived, kinds.index(row["kind"])

    chosen = {row["detector"] for row in sorted(asking, key=preference)[: most - len(baseline)]}
    return [*(row for row in asking if row["detector"] in chosen), *baseline]


def _parent(name: str, kinds: dict[str, str]) -> str | None:
    match = None if name in _METHOD_COLOURS else _DERIVED.fullmatch(name)
    parent = match and (match[1] or match[2])
    return parent if parent in kinds else None


@contextmanager
def paper_style() -> Iterator[None]:
    with sns.axes_style("ticks"), sns.plotting_context("paper"), mpl.rc_context(_SETTINGS):
        yield


def count_axis(axes: Axes, low: float, high: float) -> None:
    """A logarithmic x axis with plain numbers."""
    axes.set(xscale="log", xlim=(low, high))
    subs = (1, 2, 5) if high / low < 80 else (1, 3) if high / low < 300 else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=subs))
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda value, _: f"{value / 1000:g}k" if value >= 1000 else f"{value:g}")
    )
    axes.xaxis.set_minor_formatter(NullFormatter())


def state_reason(axes: Axes, heading: str, reason: str, *, width: int, lines: int) -> None:
    """Put words where there is nothing to plot: empty axes would look like a result."""
    axes.set_axis_off()
    wrapped = textwrap.fill(reason, width, max_lines=lines, placeholder=" ...")
    axes.text(
        0.5,
        0.5,
        f"{heading}\n{wrapped}",
        transform=axes.transAxes,
        ha="center",
        va="center",
        color=GREY,
        fontsize=7,
        linespacing=1.4,
        in_layout=False,
    )


def save(figure: Figure, paths: Sequence[PathLike]) -> None:
    figure.set_dpi(_DPI)
    # Left in place, the layout would cost each file a further pass of drawing.
    if layout := figure.get_layout_engine():
        layout.execute(figure)
        figure.set_layout_engine(None)
    for path in paths:
        kind = Path(path).suffix.removeprefix(".")
        # Without a date in it, the same results give the same file.
        metadata = {"CreationDate": None} if kind == "pdf" else None
        with replacing(path) as draft:
            figure.savefig(draft, format=kind, dpi=_DPI, metadata=metadata)
