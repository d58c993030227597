"""Charts as SVG and PNG."""

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from marlwire.data import Array
from marlwire_services.report.exhibits import Chart, Panel, Series

PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#8c564b")
MARKERS = "osD^vPX"
DASHES = ("-", "--", "-.")
STYLE: Any = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "marlwire",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titley": 1.0,
    "grid.color": "#e8e8e8",
}
# In inches. A fixed layout draws several times faster than a fitted one.
WIDTH, LEFT, RIGHT, ABOVE, BELOW, LEGEND_LINE = 11, 0.8, 0.25, 0.15, 0.55, 0.2
LEGEND_CHARACTERS = 140
FAR_APART = 30


def draw(chart: Chart, formats: Sequence[str]) -> dict[str, bytes]:
    with matplotlib.rc_context(matplotlib.rcParamsDefault | STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A browser has fonts for it.
        figure, files = _figure(chart), {}
        for kind in formats:
            file = io.BytesIO()
            figure.savefig(file, format=kind, dpi=150, metadata={"Date": None, "Creator": None})
            files[kind] = file.getvalue()
    return files


def _figure(chart: Chart) -> Figure:
    keys: dict[tuple[str, int | None], Series] = {}
    for panel in chart.panels:
        for series in panel.series:
            keys.setdefault((series.label, series.colour), series)
    labels = [textwrap.fill(_printable(label), LEGEND_CHARACTERS) for label, _ in keys]
    across = max(1, LEGEND_CHARACTERS // (max(map(len, labels), default=0) + 8))
    lines = math.ceil(sum(label.count("\n") + 1 for label in labels) / across)
    width, height = WIDTH / chart.columns, {1: 4.2, 2: 3.1}.get(chart.columns, 2.4)
    total = math.ceil(len(chart.panels) / chart.columns) * height + lines * LEGEND_LINE + 0.15
    figure = Figure((WIDTH, total))
    for index, panel in enumerate(chart.panels):
        row, column = divmod(index, chart.columns)
        corner = ((column * width + LEFT) / WIDTH, (total - (row + 1) * height + BELOW) / total)
        size = ((width - LEFT - RIGHT) / WIDTH, (height - ABOVE - BELOW) / total)
        _panel(figure.add_axes((*corner, *size)), panel)
    if keys:
        handles = [Line2D([], [], **_look(series)) for series in keys.values()]
        figure.legend(
            handles, labels, loc="lower left", bbox_to_anchor=(0.05, 0), ncols=across, frameon=False
        )
    return figure


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _look(series: Series) -> dict[str, Any]:
    lap, place = divmod(series.colour or 0, len(PALETTE))
    colour = "#555555" if series.colour is None else PALETTE[place]
    point = {"linestyle": "", "marker": MARKERS[(series.colour or 0) % len(MARKERS)], "markersize": 8}
    looks: dict[str, dict[str, Any]] = {
        "line": {
            "linestyle": DASHES[lap % len(DASHES)],
            "marker": "o" * (len(series.x) < 16),
            "markersize": 3,
        },
        "dotted": {"linestyle": ":", "linewidth": 1.2, "marker": "." * (len(series.x) < 2)},
        "level": {"linestyle": "--", "linewidth": 1.2},
        "goal": {"linestyle": "-", "linewidth": 0.7},
        "swap": {"linestyle": (0, (2, 2)), "linewidth": 1},
        "point": point,
        "bound": point | {"markerfacecolor": "none"},
    }
    return {"color": colour} | looks[series.style]


def _panel(axes: Axes, panel: Panel) -> None:
    # Fixed places for the labels spare measuring every tick.
    width, height = np.divide(axes.bbox.size, axes.figure.dpi)
    for axis, label, place in (
        (axes.xaxis, panel.x, (0.5, -0.28 / height)),
        (axes.yaxis, panel.y, (-0.55 / width, 0.5)),
    ):
        axis.set_label_text(_printable(label))
        axis.set_label_coords(*place)
        whole = label in ("round", "epoch") or panel.shares is not None
        axis.set_major_locator(
            ticker.MaxNLocator(7, integer=whole, steps=[1, 2, 5, 10], min_n_ticks=1 + (not whole))
        )
    for name in panel.wide:
        _scale(axes, name, np.concatenate([[], *(getattr(series, name) for series in panel.series)]))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(lambda value, _: _short(value))
        axis.set_minor_locator(ticker.NullLocator())
    if panel.shares is not None:
        axes.imshow(
            panel.shares, cmap="Blues", vmin=0, vmax=1, origin="lower", aspect="auto", interpolation="none"
        )
        axes.grid(False)
    for series in panel.series:
        _series(axes, series)
    if panel.wide == "xy":
        axes.margins(0.15)
    for name in panel.from_zero:
        if getattr(axes, f"get_{name}scale")() == "linear":
            axes.set(**{f"{name}lim": (0, None)})


def _scale(axes: Axes, name: str, values: Array) -> None:
    """Where a cost is 0, the axis is linear up to the first power of ten that it needs."""
    axis, positive = getattr(axes, f"{name}axis"), values[values > 0]
    if len(positive) and positive.max() > FAR_APART * positive.min():
        if (values <= 0).any():
            powers = 10 ** np.arange(np.floor(np.log10(positive.min())), np.log10(positive.max()) + 1)
            getattr(axes, f"set_{name}scale")("symlog", linthresh=powers[0])
            axis.set_major_locator(ticker.FixedLocator([0, *powers]))
        else:
            getattr(axes, f"set_{name}scale")("log")
        axis.set_label_text(f"{axis.get_label_text()} (log scale)")


def _short(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.4g}{suffix}"
    return f"{value:.4g}"


def _series(axes: Axes, series: Series) -> None:
    look, x, y = _look(series), series.x, series.y
    if series.style in ("level", "goal"):
        axes.axhline(y[0], **look)
    elif series.style == "swap":
        axes.axvline(x[0], **look)
    elif series.style in ("point", "bound"):
        # An interval that reaches below 0 is cut short, so that a logarithmic axis can show it.
        dx, dy = ([np.minimum(d, 0.9 * v), d] for d, v in ((series.x_interval, x), (series.y_interval, y)))
        axes.errorbar(x, y, dy, dx, elinewidth=1, **look)
        if series.style == "bound":
            arrow = {"arrowstyle": "<-", "color": look["color"], "shrinkB": 5}
            axes.annotate("", (x[0], y[0]), (18, 18), textcoords="offset points", arrowprops=arrow)
    else:
        axes.plot(x, y, **look)
        if np.isfinite(series.y_interval).any():
            low, high = y - series.y_interval, y + series.y_interval
            # A wide band of few seeds must not flatten the curves, so it does not set the limits.
            limits = axes.dataLim.frozen()
            axes.fill_between(x, low, high, color=look["color"], alpha=0.18, linewidth=0)
            if np.nanmax(series.y_interval) > np.nanmax(y) - np.nanmin(y):
                axes.dataLim.set(limits)
