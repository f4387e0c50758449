"""Native Excel charts. Their numbers stand on the same sheet, to the right of what is printed."""

from collections.abc import Sequence
from typing import Any

from clustersheet.document.blocks import Axis, Chart, Series
from clustersheet.reading.grid import is_blank
from clustersheet.render.excel.book import FONT, Book, Worksheet
from clustersheet.render.palette import GRAY, INK, MUTED, RULE, color_of, shape_of
from clustersheet.saved.chart_marks import JOINER, ChartMarks, PlottedCells, mark_of_all

Settings = dict[str, Any]

ROWS_FOR_AN_AXIS = 3  # under a chart that stands beside its rows' labels
_ABOVE_THE_NUMBERS = "The numbers behind the charts (not printed)"
_FONT: Settings = {"name": FONT, "size": 10, "color": INK, "bold": False}
_LINES: dict[str | None, Settings] = {
    "solid": {"width": 2},
    "dashed": {"width": 1.25, "dash_type": "dash"},
    "dotted": {"width": 1.25, "dash_type": "square_dot"},
}
_FILLED: dict[str | None, Settings] = {"bar": {"gap": 0, "overlap": 100}, "column": {"gap": 80}}
_MARKER_SIZES = {"dot": 4, "point": 7, "highlight": 13}
_NUMBER_FORMATS = {"general": 'General;"−"General', "bounded": '#.00;"−"#.00', "percent": "0%"}


class ChartWriter:
    def __init__(self, book: Book, sheet: Worksheet, first_column: int) -> None:
        self._book, self._sheet, self._first_column = book, sheet, first_column
        self._written = book.written[sheet.name]
        self._columns: dict[tuple[str, tuple[float | str | None, ...]], PlottedCells] = {}

    def build(self, chart: Chart, title: str, width: int, height: int) -> Any:
        add = self._book.workbook.add_chart
        bars = any(series.mark in _FILLED for series in chart.series)
        kind = "column" if bars else "line" if chart.categories else "scatter"
        main = add({"type": kind, "subtype": "straight"} if kind == "scatter" else {"type": kind})
        overlay = add({"type": "line"}) if bars else main
        sources: list[PlottedCells] = []
        # A file has the columns' series before the lines'.
        for series in sorted(chart.series, key=lambda each: each.mark not in _FILLED):
            settings = self._series(chart, series, sources)
            (main if series.mark in _FILLED else overlay).add_series(settings)
        if bars and overlay.series:
            main.combine(overlay)

        hidden = [place for place, series in enumerate(chart.series) if not series.in_legend]
        if len(hidden) == len(chart.series):
            main.set_legend({"none": True})
        else:
            main.set_legend({"position": "bottom", "font": _FONT, "delete_series": hidden})
        across = self._axis(chart.x) | {"major_gridlines": {"visible": False}}
        captions = [text for series in chart.series for text in series.captions if text]
        axes = mark_of_all(sorted([chart.x.title, chart.y.title]))
        self._written.charts.append(ChartMarks(title, sources, axes, mark_of_all(captions)))
        if chart.row_labels:
            share = len(chart.row_labels) / (len(chart.row_labels) + ROWS_FOR_AN_AXIS)
            main.set_plotarea({"layout": {"x": 0.015, "y": 1e-6, "width": 0.955, "height": share}})
        elif captions and not any(series.is_captioned_above for series in chart.series):
            # Blank tick labels of the captions' size keep the axis title clear of them.
            blank = "\u2007" * (max(map(len, captions)) + 1)
            font = _caption_font(captions)
            across |= {"label_position": "low", "num_format": f'"{blank}"', "num_font": font}
        if chart.y.hangs:
            upright = _caption_font(chart.categories[::2]) | {"rotation": -90}
            across |= {"interval_unit": 2, "num_font": upright}
        main.set_x_axis(across)
        up = self._axis(chart.y)
        if chart.y.numbers == "none":
            up |= {"major_gridlines": {"visible": False}, "line": {"none": True}}
        main.set_y_axis(up)
        main.set_title({"none": True})
        main.set_chartarea({"border": {"none": True}})
        main.show_hidden_data()  # so that users may hide the numbers
        main.set_size({"width": width, "height": height})
        return main

    def _series(self, chart: Chart, series: Series, sources: list[PlottedCells]) -> Settings:
        """A series' settings. The cells that it is drawn from are added to `sources`."""
        color, values = color_of(series.color), self._store(series.name, series.y)
        sources.append(PlottedCells(values.column, 1, 1, mark_of_all([series.name])))
        settings: Settings = {
            "name": [self._sheet.name, 1, values.column],
            "values": self._reference(values),
            "line": _LINES[series.line] | {"color": color} if series.line else {"none": True},
        }
        if series.x is not None or chart.categories:
            sources.append(self._store("x", series.x or chart.categories))
            settings["categories"] = self._reference(sources[-1])
        sources.append(values)
        if series.mark in _FILLED:
            return settings | {"fill": {"color": color}} | _FILLED[series.mark]
        settings["marker"] = _marker(series, color)
        if series.captions:
            is_above = series.is_captioned_above
            font = _FONT | {"size": 8} if is_above else _caption_font(series.captions)
            settings["data_labels"] = {
                "value": True,
                "position": "above" if is_above else "below",
                "font": font,
                "custom": [
                    {"value": _literal(each), "font": font} if each else {"delete": True}
                    for each in series.captions
                ],
            }
        return settings

    def _axis(self, axis: Axis) -> Settings:
        settings: Settings = {
            "name": _literal(axis.title) or None,
            "name_font": _FONT,
            "num_font": _FONT,
            "min": axis.low,
            "max": axis.high,
            "major_unit": axis.step,
            "reverse": axis.hangs,
            "label_position": "low",
            "major_tick_mark": "none",
            "line": {"color": GRAY},
            "major_gridlines": {"visible": True, "line": {"color": RULE, "width": 0.5}},
        }
        if axis.numbers == "none":
            return settings | {"label_position": "none"}
        return settings | {"num_format": _NUMBER_FORMATS[axis.numbers]}

    def _reference(self, source: PlottedCells) -> list[str | int]:
        return [self._sheet.name, source.top, source.column, source.bottom, source.column]

    def _store(self, heading: str, values: Sequence[float | str | None]) -> PlottedCells:
        """Put values in a column of their own, unless the sheet has them already."""
        key = (heading, tuple(values))
        if key not in self._columns:
            column = self._first_column + len(self._columns)
            self._columns[key] = PlottedCells(column, 2, len(values) + 1, mark_of_all(values))
            title = None if column > self._first_column else _ABOVE_THE_NUMBERS
            sheet, quiet = self._sheet, self._book.format({"font_color": MUTED, "font_size": 9})
            for row, value in enumerate((title, heading, *values)):
                if value is not None:
                    write = sheet.write_string if isinstance(value, str) else sheet.write_number
                    write(row, column, value, quiet)
                    if not is_blank(value):
                        self._written.cells[row, column] = value
        return self._columns[key]


def _marker(series: Series, color: str) -> Settings:
    if series.mark is None:
        return {"type": "none"}
    shape = shape_of(series.color)
    return {
        "type": shape,
        "size": _MARKER_SIZES[series.mark],
        "fill": {"none": True} if shape == "x" else {"color": color},
        "border": {"color": color},
    }


def _caption_font(captions: Sequence[str]) -> Settings:
    is_crowded = len(captions) > 40
    rotation = -90 if is_crowded or max(map(len, captions)) > 3 else 0
    return _FONT | {"size": 6 if len(captions) > 70 else 8, "rotation": rotation}


def _literal(text: str) -> str:
    """A text with an invisible joiner, so that XlsxWriter takes no "Wow!A1" for a reference."""
    return text.replace("!", f"!{JOINER}")
