"""A figure as a picture for print: its size, labels, legend and description."""

import io
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.figure import Figure as Canvas

from clustersheet.analysis.naming import short_labels
from clustersheet.document.blocks import Chart
from clustersheet.reading.grid import column_letter
from clustersheet.render import metrics
from clustersheet.render.lettering import fonts_for, printable
from clustersheet.render.palette import INK
from clustersheet.render.pictures.plotting import MOST_TOGETHER, heat_map, plot

DPI = 300
FONT_SIZE = 9
LONGEST_NAME = 120  # letters, in a legend or on an axis
MOST_LEAVES, MOST_COLUMNS = 55, 16  # more need the long side of the page

# Inches.
PLOT_HEIGHT, CELL_HEIGHT, LINE = 3.6, 0.3, 0.155
AXIS_ROOM, SIDE_LABEL_ROOM, LEGEND_KEY_ROOM = 0.7, 2.4, 0.6

_STYLE: dict[str, Any] = {
    "font.size": FONT_SIZE,
    "axes.labelsize": FONT_SIZE + 1,
    "axes.titlesize": FONT_SIZE + 1,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.edgecolor": INK,
    "hatch.linewidth": 0.9,
    "legend.frameon": False,
    "text.parse_math": False,  # or a label with two dollar signs would be read as TeX
}


@dataclass(frozen=True)
class Picture:
    png: bytes
    width: float  # inches
    description: str  # for those who cannot see it
    key: str  # to any labels that no installed font could draw


def is_wide(chart: Chart) -> bool:
    if chart.categories:
        return len(chart.series) > MOST_COLUMNS
    return any(len(series.captions) > MOST_LEAVES for series in chart.series)


def _is_heat_map(chart: Chart) -> bool:
    return bool(chart.categories) and len(chart.series) > MOST_TOGETHER


def _without_long_legend(chart: Chart) -> Chart:
    """The chart with many clusters known by their numbers alone, since their colors repeat."""
    if sum(isinstance(each.color, int) for each in chart.series) <= MOST_TOGETHER:
        return chart
    series = [
        replace(each, name=f"Cluster {each.color}", in_legend=False)
        if isinstance(each.color, int)
        else each
        for each in chart.series
    ]
    return replace(chart, series=series)


def draw(chart: Chart, width: float, tallest: float) -> Picture:
    # The default style shuts out whatever the user has set for plots of their own.
    with style.context("default"):
        drawable, families, key = _with_drawable_labels(_without_long_legend(chart))
        with style.context(_STYLE | {"font.family": families}):
            canvas = Canvas((width, tallest), DPI, layout="constrained")
            height = (_grid if _is_heat_map(chart) else _graph)(canvas, drawable)
            canvas.set_figheight(min(height, tallest))
            stream = io.BytesIO()
            canvas.savefig(stream, format="png", metadata={"Software": None})
    return Picture(stream.getvalue(), width, _description(chart), key)


def _with_drawable_labels(chart: Chart) -> tuple[Chart, list[str], str]:
    """The chart with stand-ins for labels that would be empty boxes, its fonts, and the key."""
    labels = [chart.x.title, chart.y.title, *chart.categories, *chart.row_labels]
    labels += [text for each in chart.series for text in (each.name, *each.captions)]
    labels = [*map(printable, labels)]
    families, lacking = fonts_for([*labels, "−…%"])
    short = dict(zip(labels, short_labels(labels, LONGEST_NAME), strict=True))
    stand_ins: dict[str, str] = {}

    def drawable(label: str, stand_in: str = "") -> str:
        text = printable(label)
        if lacking.isdisjoint(text):
            return short[text]
        n_lettered = sum(each.startswith("[") for each in stand_ins.values())
        return stand_ins.setdefault(text, stand_in or f"[{column_letter(n_lettered)}]")

    chart = Chart(
        categories=[*map(drawable, chart.categories)],
        row_labels=[*map(drawable, chart.row_labels)],
        x=replace(chart.x, title=drawable(chart.x.title)),
        y=replace(chart.y, title=drawable(chart.y.title)),
        series=[
            replace(
                each,
                name=drawable(
                    each.name, f"Cluster {each.color}" if isinstance(each.color, int) else ""
                ),
                captions=[*map(drawable, each.captions)],
            )
            for each in chart.series
        ],
    )
    key = "; ".join(
        f"{mark} = {text.removeprefix(mark.removeprefix('Cluster ') + '. ')}"
        for text, mark in stand_ins.items()
    )
    return chart, families, key and key + "."


def _graph(canvas: Canvas, chart: Chart) -> float:
    """Draw a chart on axes, and give the height that it needs."""
    width, height = canvas.get_figwidth(), PLOT_HEIGHT
    room = (width - AXIS_ROOM) / max(len(chart.categories), 1) - 0.08
    sideways = any(_inches(word) > room for label in chart.categories for word in label.split())
    labels = [_wrapped(label, room) for label in chart.categories]
    if sideways:
        labels = _side_labels(canvas, chart.categories)
        columns = sum(each.mark == "column" for each in chart.series)
        height = AXIS_ROOM + len(labels) * max(LINE * _n_lines(labels) + 0.07, 0.12 * columns)
    height += max((_inches(text) for each in chart.series for text in each.captions), default=0)
    height = max(height, AXIS_ROOM + LINE * len(chart.row_labels))
    axes = canvas.add_subplot()
    entries = plot(axes, replace(chart, categories=labels), sideways=sideways)
    titles = _wrapped(chart.x.title, width - AXIS_ROOM), chart.y.title
    axes.set_xlabel(titles[sideways])
    axes.set_ylabel(titles[not sideways])
    needs_legend = len(entries) > 1 or any(isinstance(each.color, int) for each in chart.series)
    return max(height, PLOT_HEIGHT) + (_legend(canvas, entries) if entries and needs_legend else 0)


def _legend(canvas: Canvas, entries: Sequence[tuple[Artist, str]]) -> float:
    width, (handles, names) = canvas.get_figwidth(), zip(*entries, strict=True)
    fitting = int(width // (max(map(_inches, names)) + LEGEND_KEY_ROOM))
    n_rows = math.ceil(len(names) / max(fitting, 1))
    n_columns = math.ceil(len(names) / n_rows)
    room = width / n_columns - LEGEND_KEY_ROOM
    labels = [_wrapped(name, room) for name in names]
    canvas.legend(
        handles,
        labels,
        loc="outside lower center",
        ncols=n_columns,
        columnspacing=1,
        labelspacing=0.35,
    )
    return n_rows * (LINE * _n_lines(labels) + 0.04)


def _grid(canvas: Canvas, chart: Chart) -> float:
    """Draw a chart as a grid, and give the height that it needs."""
    labels = _side_labels(canvas, chart.categories)
    room = canvas.get_figwidth() - max(map(_inches, "\n".join(labels).splitlines()))
    heat_map(canvas.add_subplot(), replace(chart, categories=labels), 72 * room / len(chart.series))
    return AXIS_ROOM + len(labels) * max(CELL_HEIGHT, LINE * _n_lines(labels))


def _side_labels(canvas: Canvas, labels: Sequence[str]) -> list[str]:
    """The labels down the side, made wider where the page is too short for more lines."""
    most_lines = max(int((canvas.get_figheight() - 2 * AXIS_ROOM) / len(labels) / LINE), 1)
    needed = 1.1 * max(map(_inches, labels)) / most_lines
    room = min(max(SIDE_LABEL_ROOM, needed), 0.6 * canvas.get_figwidth())
    return [_wrapped(label, room) for label in labels]


def _inches(text: str) -> float:
    """A text's width in Arial, which is about a tenth wider than the font that was measured."""
    return 1.1 * metrics.width_of(text, FONT_SIZE) / 96


def _wrapped(text: str, room: float) -> str:
    if _inches(text) <= room:
        return text
    letters = max(int(len(text) * room / _inches(text)), 4)
    return textwrap.fill(text, letters)


def _n_lines(texts: Sequence[str]) -> int:
    return 1 + max(text.count("\n") for text in texts)


def _description(chart: Chart) -> str:
    marks = {each.mark for each in chart.series}
    is_tree = chart.row_labels or any(each.captions for each in chart.series)
    kind = "Tree diagram" if is_tree else "Bar chart" if marks & {"bar", "column"} else "Line chart"
    kind = "Heat map" if _is_heat_map(chart) else kind
    against = ", ".join(chart.categories) or chart.x.title
    names = "; ".join(each.name for each in chart.series if each.in_legend)
    return printable(f"{kind}. Values: {chart.y.title}. Set against: {against}. Shown: {names}.")
