"""One chart on matplotlib's axes. Color is never the only thing that tells clusters apart."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.colors import to_rgb
from matplotlib.ticker import FuncFormatter

from clustersheet.arrays import Floats
from clustersheet.document.blocks import Axis, Chart, Series
from clustersheet.document.numbers import Number, percent
from clustersheet.render.palette import GRAY, INK, RULE, color_of, shape_of

_MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D", "x": "X"}
_MARKER_SIZES = {"dot": 3.5, "point": 5.5, "highlight": 11}
_DASHES = {"solid": "-", "dashed": "--", "dotted": ":", None: "none"}
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")
MOST_TOGETHER = len(_HATCHES)  # clusters that shapes or hatching can tell apart

_TAG: dict[str, Any] = {
    "ha": "center",
    "va": "center",
    "size": 8,
    "bbox": {"boxstyle": "square,pad=0.2", "fc": "white", "ec": INK, "lw": 0.5},
}


def plot(axes: Axes, chart: Chart, *, sideways: bool = False) -> list[tuple[Artist, str]]:
    """Draw a chart, and give its legend's entries. Sideways, categories run down the side."""
    columns = [each for each in chart.series if each.mark == "column"]
    entries = []
    for series in chart.series:
        y = np.array(series.y, np.float64)
        x = np.arange(len(y), dtype=float) if series.x is None else np.array(series.x, np.float64)
        if series.mark == "column":
            width = 0.8 / len(columns)
            x += width * (columns.index(series) + 0.5) - 0.4
            drawn = _columns(axes, series, x, y, width, sideways)
        elif series.mark == "bar":
            drawn = _bars(axes, series, y)
        else:
            drawn = _line(axes, series, *((y, x) if sideways else (x, y)))
        if series.in_legend and not np.isnan(y).all():
            entries.append((drawn, series.name))

    across, up = (axes.yaxis, axes.xaxis) if sideways else (axes.xaxis, axes.yaxis)
    limit_across, limit_up = (axes.set_ylim, axes.set_xlim)[:: 1 if sideways else -1]
    _scale(up, limit_up, chart.y, margin=0.0 if columns else 0.02)
    up.grid(color=RULE, linewidth=0.4)
    if (chart.y.low or 0) < 0:
        (axes.axvline if sideways else axes.axhline)(0, color=GRAY, linewidth=0.8, zorder=1)
    if chart.categories:
        across.set_ticks(range(len(chart.categories)), chart.categories)
        limit_across(*(-0.5, len(chart.categories) - 0.5)[:: -1 if sideways else 1])
    else:
        _scale(across, limit_across, chart.x, margin=0.04 * (chart.x.numbers != "none"))
    if chart.row_labels:
        size = min(
            8, 0.85 * 72 * (axes.figure.bbox.height / axes.figure.dpi - 1.2) / len(chart.row_labels)
        )
        axes.set_yticks(range(len(chart.row_labels), 0, -1), chart.row_labels, size=size)
        axes.tick_params("y", length=0)
        axes.set_ylim(0.5, len(chart.row_labels) + 0.5)
        axes.grid(False)
    for series in chart.series:
        if series.captions:
            _captions(axes, series)
    return entries


def heat_map(axes: Axes, chart: Chart, cell_width: float) -> None:
    """A column for each cluster. The cells hold their numbers, as shades have no sign in gray."""
    values = np.array([series.y for series in chart.series], np.float64).T
    is_share, reach = chart.y.numbers == "percent", 1.8 * (chart.y.high or 1)  # so, pale shades
    axes.pcolormesh(values, cmap="RdBu_r", vmin=-reach, vmax=reach, ec="white", lw=0.5)
    size, decimals = (8, 2) if cell_width > 22 else (min(cell_width / 2.6, 8), 1)
    for (row, column), value in np.ndenumerate(values):
        shown = percent(value, 0) if is_share else Number(float(value), "decimal", decimals)
        axes.text(column + 0.5, row + 0.5, str(shown), size=size, ha="center", va="center")
    axes.set_xticks(np.arange(len(chart.series)) + 0.5, [str(each.color) for each in chart.series])
    axes.set_yticks(np.arange(len(chart.categories)) + 0.5, chart.categories)
    axes.set(title=chart.y.title, xlabel="Cluster", frame_on=False, ylim=(len(values), 0))
    axes.tick_params(length=0)


def _line(axes: Axes, series: Series, x: Floats, y: Floats) -> Artist:
    color, cluster = color_of(series.color), series.color if isinstance(series.color, int) else 0
    red, green, blue = to_rgb(color)
    shade = min(0.65 / (0.3 * red + 0.59 * green + 0.11 * blue or 1), 1)  # or yellow would vanish
    (line,) = axes.plot(
        x,
        y,
        color=(shade * red, shade * green, shade * blue),
        linestyle=_DASHES[series.line],
        linewidth=1.4 if series.line == "solid" and series.mark else 1.1,
        marker=_MARKERS[shape_of(series.color)] if series.mark else "none",
        markersize=_MARKER_SIZES.get(series.mark or "", 0),
        markeredgecolor=INK if cluster else color,
        markeredgewidth=0.5,
    )
    if cluster and not series.mark and x[0] != x[1]:  # a branch that lies on its side
        axes.text((x[0] + x[1]) / 2, y[0], str(cluster), _TAG)
    elif cluster and not series.mark:  # a branch, whose first stretch is its stem
        along = 0.5 if y[1] else 0.3 + 0.2 * (x[0] % 3)  # lone leaves stand close together
        axes.text(x[0], y[1] + along * (y[0] - y[1]), str(cluster), _TAG)
    return line


def _bars(axes: Axes, series: Series, y: Floats) -> Artist:
    at = np.flatnonzero(~np.isnan(y))
    edges = np.append(at, at[-1] + 1) - 0.5
    tag_at = float(at.mean()), 1.0
    # Narrow neighbors' tags would hide each other on one line.
    lift = 6 + 12 * (isinstance(series.color, int) and series.color % 2 == 0 and len(at) < 8)
    axes.annotate(
        str(series.color), tag_at, (0, lift), ("data", "axes fraction"), "offset points", **_TAG
    )
    return axes.stairs(y[at], edges, fill=True, fc=color_of(series.color), ec=INK, lw=0.4)


def _columns(
    axes: Axes, series: Series, x: Floats, y: Floats, width: float, sideways: bool
) -> Artist:
    hatch = _HATCHES[series.color - 1] if isinstance(series.color, int) else ""
    look: dict[str, Any] = {
        "fc": color_of(series.color),
        "ec": INK,
        "lw": 0.5,
        "hatchcolor": "white",
    }
    return (axes.barh if sideways else axes.bar)(x, y, width, hatch=hatch, **look).patches[0]


def _captions(axes: Axes, series: Series) -> None:
    room = 0.88 * 72 * axes.figure.bbox.width / axes.figure.dpi / len(series.captions)  # points
    size = min(8, room)
    fits_flat = 0.6 * size * max(map(len, series.captions)) < room - 1
    places = np.array(series.x, np.float64)
    axes.set_xticks(places, series.captions, size=size, rotation=0 if fits_flat else 90)
    axes.tick_params("x", length=0)
    axes.set_ylim(bottom=0)


def _scale(
    drawn: DrawnAxis, set_limits: Callable[[float, float], object], axis: Axis, margin: float
) -> None:
    if axis.numbers == "none":
        drawn.set_ticks([])
    else:
        drawn.set_major_formatter(FuncFormatter(lambda value, _: _tick(value, axis)))
    if axis.low is None or axis.high is None:
        return
    if axis.step:  # and none in the margins, where it could name a k that was never tried
        n_steps = int((axis.high - axis.low) / axis.step + 1e-6)
        drawn.set_ticks(axis.low + axis.step * np.arange(n_steps + 1))
    room = margin * (axis.high - axis.low)
    set_limits(axis.low - room, axis.high + room)


def _tick(value: float, axis: Axis) -> str:
    if axis.numbers == "percent":
        return str(percent(value, 0))
    power = Decimal(f"{axis.step or 0.01:.1e}").adjusted()
    if axis.numbers == "bounded":
        return str(Number(value, "bounded", max(2, -power)))
    if value and not -6 <= power <= 9:
        return str(Number(value, "scientific", 2))
    return str(Number(value, "decimal", max(0, -power) if power >= -6 else 0))
