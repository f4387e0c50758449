"""Checksums of what a sheet's charts plot, and reading the charts back from an .xlsx."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from clustersheet.errors import quoted
from clustersheet.reading.formats.package import Element, Package, links_part, target_of
from clustersheet.reading.grid import Grid, column_index, is_blank
from clustersheet.saved.marks import mark_of

_RANGE = re.compile(r"(.+)!\$?([A-Z]+)\$?(\d+)(?::\$?\2\$?(\d+))?")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")  # how a file holds a control character
# A series' name, places and heights.
_PARTS = ("{*}tx", "{*}cat", "{*}xVal", "{*}val", "{*}yVal")
JOINER = "\u2060"  # an invisible character that a chart's texts may be given


class PlottedCells(NamedTuple):
    """The cells of one column that a series takes its name, places or heights from."""

    column: int
    top: int
    bottom: int
    mark: str  # of the values in them


class ChartMarks(NamedTuple):
    title: str
    sources: Sequence[PlottedCells]  # of one series after another
    axes: str  # the mark of its axes' titles, in alphabetical order
    captions: str  # and that of the texts under its points


def mark_of_all(values: Iterable[object]) -> str:
    return mark_of(",".join(mark_of(value) for value in values if not is_blank(value)))


def compare_charts(
    package: Package, grid: Grid, stored: Sequence[Any]
) -> tuple[list[str], list[str]]:
    """The changes, and the charts that are gone. Users may restyle charts, and add their own."""
    others, lacking = list(_charts_on(package, str(grid.sheet))), []
    sheets = package.sheet_parts()
    for chart in (ChartMarks(*each) for each in stored):
        if found := [each for each in others if _is_intact(each, chart, grid, sheets)]:
            others.remove(found[0])
        else:
            lacking.append(f"the chart {quoted(chart.title)} on sheet {quoted(grid.sheet)}")
    if not others:
        return [], lacking
    return [f"What {each} shows has been changed." for each in lacking], []


def _charts_on(package: Package, sheet: str) -> Iterator[Element]:
    part = package.sheet_parts()[sheet]
    drawing = links_part(part) in package and package.related(part, "drawing")
    if drawing and links_part(drawing) in package:
        for link in package.xml(links_part(drawing)):
            if link.get("Type", "").endswith("/chart"):
                yield package.xml(target_of(drawing, link))


def _is_intact(chart: Element, written: ChartMarks, grid: Grid, sheets: Container[str]) -> bool:
    parts = [part for series in chart.iter("{*}ser") for part in series.iterchildren(*_PARTS)]
    axes = [_text_in(title) for title in chart.iterfind(".//{*}plotArea/*/{*}title")]
    captions = [*filter(None, map(_text_in, chart.iter("{*}dLbl")))]
    return (
        mark_of_all(sorted(axes)) == written.axes
        # Some programs drop the captions, but none shows other ones.
        and (not captions or mark_of_all(captions) == written.captions)
        and len(parts) == len(written.sources)
        and all(
            _takes_from(part, PlottedCells(*source), grid, sheets)
            for part, source in zip(parts, written.sources, strict=True)
        )
    )


def _text_in(element: Element) -> str:
    text = "".join(run.text or "" for run in element.iter("{*}t")).replace(JOINER, "")
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text)


def _takes_from(part: Element, source: PlottedCells, grid: Grid, sheets: Container[str]) -> bool:
    """Whether a part of a series refers to the values that were written, wherever they now are."""
    reference = _RANGE.fullmatch(part.findtext(".//{*}f") or "")
    if not reference:
        return False
    # A library may rename a sheet and leave its old name here, but no other sheet's will do.
    sheet = reference[1].strip("'").replace("''", "'")
    if sheet != grid.sheet and sheet in sheets:
        return False
    # The file keeps a copy of the numbers, which a preview shows in place of the cells.
    copy = [float(each.text) for each in part.iterfind(".//{*}numCache//{*}v") if each.text]
    if copy and mark_of_all(copy) != source.mark:
        return False
    column, top = column_index(reference[2]), int(reference[3]) - 1
    bottom = int(reference[4] or reference[3]) - 1
    below = [grid.cell(row, column) for row in range(top, len(grid.rows))]
    if mark_of_all(below[: bottom + 1 - top]) == source.mark:
        return True
    # A library may insert a row without stretching the references over it.
    return (column, top, bottom) == source[:3] and mark_of_all(below) == source.mark
