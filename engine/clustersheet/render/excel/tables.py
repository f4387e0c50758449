"""Fitting tables to a page's columns, and styling their cells."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from clustersheet.document.blocks import Column, Row, Table
from clustersheet.document.numbers import Number
from clustersheet.document.text import Piece
from clustersheet.render import metrics
from clustersheet.render.excel.book import Style
from clustersheet.render.palette import ACCENT, HEADER_FILL, RULE, color_of, heat_of

# In pixels. A page grows to keep a table in one piece, as far as it still prints legibly.
PAGE_WIDTH, WIDEST_PAGE = 860, 960
STUB_WIDTHS = (170, 250)
NARROWEST_COLUMN, WIDEST_FOR_A_WORD = 58, 130
FEWEST_COLUMNS = 6
INDENT = 9


@dataclass(frozen=True)
class Layout:
    """A page's columns: a wide one for the rows' names, then equal ones that all tables share."""

    stub_width: int
    column_width: int
    n_columns: int  # after the first

    @classmethod
    def for_tables(cls, tables: Sequence[Table]) -> Layout:
        stubs = [str(row.cells[0]) for table in tables for row in table.rows]
        wanted = max(
            (metrics.width_of(stub) + 2 * metrics.CELL_PADDING for stub in stubs), default=0
        )
        stub_width = round(min(max(wanted, STUB_WIDTHS[0]), STUB_WIDTHS[1]))
        needs = [width for table in tables for width in _least_widths(table)]
        narrowest = math.ceil(max([NARROWEST_COLUMN, *needs]))
        most_needed = max([FEWEST_COLUMNS, *(len(table.columns) - 1 for table in tables)])
        n_columns = max(min(most_needed, (WIDEST_PAGE - stub_width) // narrowest), 4)
        return cls(stub_width, max((PAGE_WIDTH - stub_width) // n_columns, narrowest), n_columns)

    def width(self, first: int, span: int) -> int:
        return span * self.column_width + (self.stub_width - self.column_width) * (first == 0)

    @property
    def page_width(self) -> int:
        return self.width(0, self.n_columns + 1)


def _least_widths(table: Table) -> Iterator[float]:
    """The widths at which no number shows as ####. Headings may wrap between words."""
    for place, column in enumerate(table.columns[1:], 1):
        if column.holds == "prose":
            continue
        word = metrics.longest_word(str(column.heading), bold=table.number is None)
        margin = metrics.CELL_PADDING + INDENT * (column.holds == "words")
        yield min(word + margin, WIDEST_FOR_A_WORD)
        for row in table.rows:
            for cell in row.cells[place : place + 1]:
                yield (metrics.width_of(str(cell), bold=row.highlight) + margin)


@dataclass(frozen=True)
class TableCell:
    content: Piece
    style: Style
    span: int = 1


def panels(table: Table, layout: Layout) -> list[Table]:
    """The table in pieces that fit the page, each with the rows' names, and spanners kept whole."""
    groups: list[list[int]] = []
    for spanner, run in groupby(range(1, len(table.columns)), lambda at: table.columns[at].spanner):
        places = list(run)
        keep_whole = spanner and len(places) <= layout.n_columns
        groups += [places] if keep_whole else [[place] for place in places]
    pieces: list[list[int]] = [[0]]
    for group in groups:
        if len(pieces[-1]) - 1 + len(group) > layout.n_columns:
            pieces.append([0])
        pieces[-1] += group
    first, *others = (_columns_of(table, places) for places in pieces)
    return [first, *(each for each in others if each.rows)]


def _columns_of(table: Table, places: list[int]) -> Table:
    rows = [
        replace(
            row,
            cells=[row.cells[place] for place in places],
            shades=[row.shades[place - 1] for place in places[1:] if place <= len(row.shades)],
        )
        if len(row.cells) > 1
        else row
        for row in table.rows
    ]
    filled = [row for row in rows if len(row.cells) == 1 or any(c != "" for c in row.cells[1:])]
    while filled and len(filled[-1].cells) == 1:  # a section with nothing left in it
        filled.pop()
    return replace(table, columns=[table.columns[place] for place in places], rows=filled)


def header_lines(table: Table, layout: Layout) -> list[list[TableCell]]:
    """The rows of a table's header.

    APA tables have horizontal rules only. The others have a shaded header.
    """
    look: Style = {"text_wrap": True, "valign": "bottom"}
    if table.number is None:
        look |= {"bold": True, "bg_color": HEADER_FILL, "font_color": ACCENT}
    rule = table.number is not None
    lines = []
    if any(column.spanner for column in table.columns):
        lines.append(
            [
                TableCell(
                    spanner,
                    look | {"align": "center", "bottom": int(bool(spanner)), "top": rule},
                    len(list(run)),
                )
                for spanner, run in groupby(column.spanner for column in table.columns)
            ]
        )
    edges: Style = {"bottom": rule, "top": rule and not lines}
    lines.append(
        [
            TableCell(column.heading, look | edges | _alignment(place, column), span)
            for place, (column, span) in enumerate(
                zip(table.columns, _spans(table, layout), strict=True)
            )
        ]
    )
    return lines


def body_line(table: Table, row: Row, layout: Layout) -> list[TableCell]:
    look: Style = {"text_wrap": True, "bold": row.highlight, "valign": "vcenter"}
    if table.number is None:
        look |= {"bottom": 1, "bottom_color": RULE}
    elif row is table.rows[-1]:
        look |= {"bottom": 1}
    spans = _spans(table, layout)
    if len(row.cells) == 1:
        return [TableCell(row.cells[0], look, sum(spans))]
    cells = [
        TableCell(
            content,
            look | _alignment(place, column) | {"text_wrap": not isinstance(content, Number)},
            span,
        )
        for place, (content, column, span) in enumerate(
            zip(row.cells, table.columns, spans, strict=True)
        )
    ]
    for place, shade in enumerate(row.shades, 1):
        cells[place] = replace(
            cells[place], style=cells[place].style | {"bg_color": heat_of(shade)}
        )
    stub: Style = {}
    if row.cluster:
        stub = {"left": 5, "left_color": color_of(row.cluster), "indent": 1}
    elif row is not table.rows[0] and any(len(other.cells) == 1 for other in table.rows[:2]):
        stub = {"indent": 1}
    return [replace(cells[0], style=cells[0].style | stub), *cells[1:]]


def _spans(table: Table, layout: Layout) -> list[int]:
    spare = layout.n_columns + 1 - len(table.columns)
    return [1 + spare * (column.holds == "prose") for column in table.columns]


def _alignment(place: int, column: Column) -> Style:
    if place and column.holds == "numbers":
        return {"align": "right"}
    return {"align": "left", "indent": int(column.holds == "words" or place > 1)}
