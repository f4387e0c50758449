"""Word tables in APA style, fitted to the page."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from clustersheet.document.blocks import Row, Table
from clustersheet.document.text import Piece
from clustersheet.render import metrics
from clustersheet.render.excel import tables
from clustersheet.render.word.word_parts import TWIPS_PER_INCH, WordElement, element, paragraph

FONT_SIZE = 10
STYLE = "TableText"

# Twips, which are twentieths of a point.
CELL_MARGIN, INDENT = 70, 180
WIDEST_HEADING, WIDEST_STUB = 3000, 6500


@dataclass(frozen=True)
class _Needs:
    """A column's widths."""

    least: int  # at which nothing wraps but a very long name or heading
    numbers: int


def _width(text: str) -> int:
    """A text's width in Times, which has wider capitals than the font that was measured."""
    slack = 1.12 if any(map(str.isalpha, text)) else 1.0
    return round(slack * metrics.width_of(text, FONT_SIZE) * TWIPS_PER_INCH / 96)


def _heading_width(text: Piece) -> int:
    return min(_width(str(text)), WIDEST_HEADING)


def _needs(table: Table) -> list[_Needs]:
    rows, margins = [row for row in table.rows if len(row.cells) > 1], 2 * CELL_MARGIN
    names = [table.columns[0].heading, *(row.cells[0] for row in rows)]
    n_indents = 1 if len(rows) < len(table.rows) else 0
    needs = [
        _Needs(
            min(
                max(_width(str(name)) for name in names) + INDENT * n_indents + margins, WIDEST_STUB
            ),
            0,
        )
    ]
    for spanner, places in _spanned(table)[1:]:
        share = _heading_width(spanner) // len(places)
        for place in places:
            numbers = max(map(_width, {str(row.cells[place]) for row in rows}))
            least = max(numbers, _heading_width(table.columns[place].heading), share) + margins
            needs.append(_Needs(least, numbers))
    return needs


def _spanned(table: Table) -> list[tuple[Piece, list[int]]]:
    """Each spanner with its columns, after the rows' names."""
    runs = groupby(range(1, len(table.columns)), lambda at: table.columns[at].spanner)
    return [("", [0]), *((spanner, list(places)) for spanner, places in runs)]


def fits(table: Table, width: int) -> bool:
    return sum(each.least for each in _needs(table)) <= width


def word_panels(table: Table, width: int) -> list[Table]:
    """The table in as many pieces as it takes for each to fit."""
    stub, *others = (each.least for each in _needs(table))
    if stub + sum(others) <= width:
        return [table]
    at_once = max(
        n
        for n in range(1, min(len(others), width // (2 * CELL_MARGIN)) + 1)
        if n == 1 or all(stub + sum(others[at : at + n]) <= width for at in range(len(others)))
    )
    pieces = tables.panels(table, tables.Layout(stub, max(others), at_once))
    evenly = math.ceil(len(others) / len(pieces))
    for n in range(evenly, at_once):  # so that the last is not a column or two
        if len(even := tables.panels(table, tables.Layout(stub, max(others), n))) == len(pieces):
            return even
    return pieces


def _shared_out(needs: Sequence[_Needs], width: int) -> list[int]:
    """The widths with the spare room, which spreads the numbers."""
    extra = max(width - sum(each.least for each in needs), 0) // len(needs)
    return [each.least + extra for each in needs]


def word_table(table: Table, width: int) -> WordElement:
    needs = _needs(table)
    widths = _shared_out(needs, width)
    margins = (element(side, w=CELL_MARGIN, type="dxa") for side in ("left", "right"))
    settings = element(
        "tblPr",
        element("tblW", w=sum(widths), type="dxa"),
        element("tblBorders", _rule("top"), _rule("bottom")),
        element("tblLayout", type="fixed"),
        element("tblCellMar", *margins),
    )
    grid = element("tblGrid", *(element("gridCol", w=each) for each in widths))
    # Numbers line up on the right, but stand in the middle of their column.
    insets = [
        max((room - each.numbers) // 2 - CELL_MARGIN, 0)
        for room, each in zip(widths, needs, strict=True)
    ]
    rows, is_in_section = list(_header(table, widths)), False
    for row in table.rows:
        is_in_section |= len(row.cells) == 1
        cells = _body_cells(row, widths, insets, is_in_section, is_last=row is table.rows[-1])
        rows.append(element("tr", element("trPr", element("cantSplit")), *cells))
    return element("tbl", settings, grid, *rows)


def _rule(side: str) -> WordElement:
    return element(side, val="single", sz=6, space=0, color="000000")


def _cell(content: WordElement, widths: Sequence[int], *settings: WordElement) -> WordElement:
    span = [element("gridSpan", val=len(widths))] if len(widths) > 1 else []
    size = element("tcW", w=sum(widths), type="dxa")
    return element("tc", element("tcPr", size, *span, *settings), content)


def _header(table: Table, widths: Sequence[int]) -> Iterator[WordElement]:
    lines = [[(column.heading, [at]) for at, column in enumerate(table.columns)]]
    if any(column.spanner for column in table.columns):
        lines.insert(0, _spanned(table))
    for line in lines:
        cells = []
        for text, places in line:
            side = element("jc", val="center" if places[0] else "left")
            if line is lines[-1]:
                content, rule = paragraph(text, STYLE, element("keepNext"), side), [_rule("bottom")]
            else:  # a paragraph's rule stops short of its neighbor's, which a cell's would join
                under = [element("pBdr", _rule("bottom"))] if text else []
                content, rule = paragraph(text, STYLE, element("keepNext"), *under, side), []
            settings = element("tcBorders", *rule), element("vAlign", val="bottom")
            cells.append(_cell(content, [widths[at] for at in places], *settings))
        yield element("tr", element("trPr", element("cantSplit"), element("tblHeader")), *cells)


def _body_cells(
    row: Row, widths: Sequence[int], insets: Sequence[int], is_in_section: bool, *, is_last: bool
) -> Iterator[WordElement]:
    name, *numbers = row.cells
    if not numbers:
        yield _cell(paragraph(name, STYLE, element("keepNext")), widths)
        return
    indent = element("ind", left=INDENT * (1 + is_in_section), hanging=INDENT)
    with_note = [element("keepNext")] if is_last else []
    yield _cell(paragraph(name, STYLE, *with_note, indent, bold=row.highlight), widths[:1])
    for number, width, inset in zip(numbers, widths[1:], insets[1:], strict=True):
        settings = element("ind", right=inset), element("jc", val="right")
        yield _cell(paragraph(number, STYLE, *settings, bold=row.highlight), [width])
