"""Laying a page of blocks out on a worksheet, with page breaks that keep things together."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from clustersheet.document.blocks import (
    Block,
    Chart,
    Code,
    Figure,
    Heading,
    Matrix,
    Notice,
    Page,
    Paragraph,
    Table,
)
from clustersheet.document.text import Piece, Span, Text, as_text, join, say
from clustersheet.render import metrics
from clustersheet.render.excel import tables
from clustersheet.render.excel.book import Book, Style, Worksheet
from clustersheet.render.excel.charts import ROWS_FOR_AN_AXIS, ChartWriter
from clustersheet.render.excel.listing import HEADER
from clustersheet.render.excel.tables import INDENT, Layout, TableCell
from clustersheet.render.palette import ACCENT, MUTED, TONES
from clustersheet.saved.marks import matrix_row

# Pixels. The page's proportions are US Letter's, the shorter of the two usual papers.
HEIGHT_PER_WIDTH = 1.3
TALLEST_ROW = 540  # Excel's limit is 409 points
GAP, NOTE_GAP, CHART_ROW, LABEL_ROW = 12, 4, 20, 16
CHART_HEIGHT, SMALL_CHART_HEIGHT = 300, 280

_PROSE: Style = {"text_wrap": True}
_ASIDE: Style = _PROSE | {"font_color": MUTED, "font_size": 10}
# The text format keeps a line such as =x from becoming a formula when its cell is edited.
_CODE: Style = {"font_name": "Courier New", "font_size": 10, "num_format": "@"}
_HEADINGS: dict[int, Style] = {
    level: _PROSE | {"bold": True, "font_color": ACCENT, "font_size": size}
    for level, size in {1: 16, 2: 13, 3: 11}.items()
}


@dataclass(frozen=True)
class Line:
    """One row of the sheet."""

    height: int
    cells: Sequence[TableCell] = ()
    charts: Sequence[tuple[Chart, int, int]] = field(default=())  # each with a width and height


Stretch = list[Line]  # lines that no page break may part


def write_page(book: Book, page: Page, name: str) -> None:
    layout = Layout.for_tables([b for b in (*page.blocks, *page.unprinted) if isinstance(b, Table)])
    sheet = book.add_sheet(name)
    sheet.hide_gridlines(2)
    sheet.set_column_pixels(0, 0, layout.stub_width)
    n_columns = max(layout.n_columns, len(page.annex.labels) if page.annex else 0)
    sheet.set_column_pixels(1, n_columns, layout.column_width)
    charts = ChartWriter(book, sheet, max(layout.n_columns + 12, n_columns + 2))
    titles = {id(c): b.title for b in page.blocks if isinstance(b, Figure) for c in b.charts}

    def write(stretch: Stretch, top: int) -> int:
        for row, line in enumerate(stretch, top):
            sheet.set_row_pixels(row, line.height)
            column = 0
            for cell in line.cells:
                book.write(sheet, row, column, cell.content, cell.style, cell.span)
                column += cell.span
            for place, (chart, width, height) in enumerate(line.charts):
                title = titles[id(chart)]
                if chart.row_labels:  # beside its labels, to the pixel
                    built = charts.build(chart, title, width, height)
                    sheet.insert_chart(row, column, built, {"description": title})
                else:
                    built = charts.build(chart, title, width - 4, height - 2)
                    sheet.insert_chart(
                        row, 0, built, {"x_offset": place * width, "description": title}
                    )
        return top + len(stretch)

    page_height, typesetter = layout.page_width * HEIGHT_PER_WIDTH, _Typesetter(layout)
    breaks, row, filled = [], 0, 0.0
    for stretch in typesetter.stretches(page.blocks):
        height = sum(line.height for line in stretch)
        if filled and filled + height > page_height and height < page_height:
            breaks.append(row)
            filled = 0
        filled += height
        row = write(stretch, row)
    sheet.print_area(0, 0, row - 1, layout.n_columns)
    if page.unprinted:
        sheet.fit_to_pages(1, 1)
    else:
        sheet.set_h_pagebreaks(breaks)
    for stretch in typesetter.stretches(page.unprinted):
        row = write(stretch, row)
    if page.annex:
        _write_matrix(book, sheet, row + 1, page.annex)


def _write_matrix(book: Book, sheet: Worksheet, top: int, matrix: Matrix) -> None:
    book.write(sheet, top, 0, matrix.title, _HEADINGS[3] | {"text_wrap": False})
    book.write(sheet, top + 1, 0, "Case", HEADER)
    look = book.format({"num_format": matrix.style.excel_format})
    for place, (label, values) in enumerate(zip(matrix.labels, matrix.values, strict=True), 1):
        book.write(sheet, top + 1, place, label, HEADER | {"align": "right"})
        book.write(sheet, top + 1 + place, 0, label, HEADER)
        for column, value in enumerate(values, 1):
            sheet.write_number(top + 1 + place, column, value, look)
        book.written[sheet.name].matrix.append(matrix_row(label, values))


class _Typesetter:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def stretches(self, blocks: Sequence[Block]) -> Iterator[Stretch]:
        headings: Stretch = []
        for block in blocks:
            if isinstance(block, Heading):
                headings += self._text(block.text, _HEADINGS[block.level], padding=4)
                continue
            for stretch in self._block(block):
                yield headings + stretch
                headings = []

    def _block(self, block: Paragraph | Notice | Table | Figure | Code) -> list[Stretch]:
        match block:
            case Paragraph():
                lines = self._text(block.text, _ASIDE if block.style == "aside" else _PROSE, 6)
                return [[line] for line in lines]
            case Notice():
                look = _PROSE | {"bg_color": TONES[block.tone], "valign": "vcenter", "indent": 1}
                stretches = [self._text(block.text, look, padding=12)]
            case Table():
                stretches = self._table(block)
            case Figure():
                stretches = self._figure(block)
            case Code():
                # Excel copies a cell of several lines in quotes, and a merged one with tabs.
                stretches = [[self._line([TableCell(line, _CODE)], 0)] for line in block.lines]
                stretches[0][:0] = self._text(block.title, _HEADINGS[3])
        stretches[-1].append(Line(GAP))
        return stretches

    def _line(self, cells: Sequence[TableCell], padding: int = 2) -> Line:
        height, first = 0, 0
        for cell in cells:
            width = self.layout.width(first, cell.span) - INDENT * cell.style.get("indent", 0)
            text = str(cell.content) if cell.style.get("text_wrap") else ""
            size, bold = cell.style.get("font_size", 11), cell.style.get("bold", False)
            height = max(height, metrics.height_of(text, width, size, bold=bold))
            first += cell.span
        return Line(min(height + padding, TALLEST_ROW), cells)

    def _text(self, piece: Piece, style: Style, padding: int = 2) -> list[Line]:
        """Text across the page, in several rows if one would be taller than Excel allows."""
        text, size = as_text(piece), style.get("font_size", 11)
        starts = metrics.line_starts(str(text), self.layout.page_width - INDENT, size)
        per_row = (TALLEST_ROW - padding) // metrics.line_height(size) - 1
        cuts = [*starts[::per_row], len(str(text))]
        return [
            self._line([TableCell(_slice(text, *ends), style, self.layout.n_columns + 1)], padding)
            for ends in pairwise(cuts)
            if text
        ]

    def _table(self, table: Table) -> list[Stretch]:
        if table.number is None:
            opening, note = self._text(table.title, _HEADINGS[3]), self._text(table.note, _ASIDE)
        else:
            opening = [
                Line(GAP),
                *self._text(f"Table {table.number}", _PROSE | {"bold": True}),
                *self._text(table.title, _PROSE | {"italic": True}, padding=6),
            ]
            noted = join([say("*Note.*"), table.note]) if table.note else ""
            note = self._text(noted, _PROSE | {"font_size": 10})
        most = 0.8 * self.layout.page_width * HEIGHT_PER_WIDTH
        stretches: list[Stretch] = []
        for panel in tables.panels(table, self.layout):
            header = [self._line(cells, 4) for cells in tables.header_lines(panel, self.layout)]
            for place, row in enumerate(panel.rows):
                line = self._line(tables.body_line(panel, row, self.layout))
                if not place or sum(each.height for each in stretches[-1]) + line.height > most:
                    stretches.append([*([Line(GAP)] if stretches else opening), *header])
                stretches[-1].append(line)
        stretches[-1] += [Line(NOTE_GAP), *note] if note else []
        whole = [line for stretch in stretches for line in stretch]
        return [whole] if sum(line.height for line in whole) <= most else stretches

    def _figure(self, figure: Figure) -> list[Stretch]:
        if figure.charts[0].row_labels:
            return [self._beside_its_labels(figure)]
        across = 1 if len(figure.charts) == 1 else 2
        extra = CHART_ROW * math.ceil(
            _room_below(figure.charts[0], self.layout.page_width) / CHART_ROW
        )
        width = self.layout.page_width // across
        if figure.charts[0].y.hangs or any(each.captions for each in figure.charts[0].series):
            extra += 6 * CHART_ROW  # a tree has much fine detail
        height = CHART_HEIGHT + extra if across == 1 else SMALL_CHART_HEIGHT
        lines = self._text(figure.title, _HEADINGS[3]) + self._text(figure.key or "", _ASIDE)
        for first in range(0, len(figure.charts), across):
            placed = [(chart, width, height) for chart in figure.charts[first : first + across]]
            lines += [
                Line(CHART_ROW, charts=placed),
                *[Line(CHART_ROW)] * (height // CHART_ROW - 1),
            ]
        return [lines + self._text(figure.note, _ASIDE)]

    def _beside_its_labels(self, figure: Figure) -> Stretch:
        """The labels stand in cells, since Excel would wrap or cut long ones inside a chart."""
        (chart,), layout = figure.charts, self.layout
        needed = (
            max(metrics.width_of(label, 9) for label in chart.row_labels) + metrics.CELL_PADDING
        )
        most = 2 * layout.n_columns // 3
        span = next((n for n in range(1, most) if layout.width(0, n) >= needed), most)
        look: Style = {"font_size": 9, "align": "right", "valign": "vcenter", "shrink": True}
        lines = [Line(LABEL_ROW, [TableCell(label, look, span)]) for label in chart.row_labels]
        lines += [Line(LABEL_ROW)] * ROWS_FOR_AN_AXIS
        placed = chart, layout.page_width - layout.width(0, span), LABEL_ROW * len(lines)
        lines[0] = replace(lines[0], charts=[placed])
        opening = self._text(figure.title, _HEADINGS[3]) + self._text(figure.key or "", _ASIDE)
        return opening + lines + self._text(figure.note, _ASIDE)


def _room_below(chart: Chart, width: int) -> float:
    """The height that a long legend and upright labels would otherwise take from the plot."""
    entries = [metrics.width_of(each.name, 10) + 50 for each in chart.series if each.in_legend]
    across = max(int(0.9 * width // max(entries, default=1)), 1)
    labels = [
        text for each in chart.series if not each.is_captioned_above for text in each.captions
    ]
    if max(map(metrics.longest_word, chart.categories), default=0) * len(chart.categories) > width:
        labels += chart.categories
    upright = max((metrics.width_of(label, 9) for label in labels), default=0)
    return CHART_ROW * max(math.ceil(len(entries) / across) - 1, 0) + min(upright, 200)


def _slice(text: Text, start: int, stop: int) -> Text:
    spans: list[Span] = []
    for span in text.spans():
        spans.append(replace(span, text=span.text[max(start, 0) : max(stop, 0)]))
        start, stop = start - len(span.text), stop - len(span.text)
    return Text(tuple(spans))
