"""Copying data that did not come in an .xlsx onto the Data sheet, each cell at its own address."""

import datetime
import math
import numbers
import re
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from xlsxwriter.utility import _datetime_to_excel_datetime

from clustersheet.analysis import Results
from clustersheet.errors import DataError
from clustersheet.prepare.dataset import Dataset
from clustersheet.reading.grid import UNCALCULATED, Cell, cell_text, column_letter, is_blank
from clustersheet.reading.limits import check_extent
from clustersheet.reading.table import DataColumn, DataTable
from clustersheet.reading.values.categories import Categories
from clustersheet.reading.values.column_reader import ColumnReader
from clustersheet.render import metrics
from clustersheet.render.excel.book import LONGEST_TEXT, Book, Worksheet
from clustersheet.render.excel.bulk import Bulk, BulkColumn, Value
from clustersheet.render.excel.listing import HEADER, keep_print_legible

NARROWEST_COLUMN, WIDEST_COLUMN = 80, 200  # pixels

# Text that loses nothing as a number: no leading zero, unit, grouping, or digits beyond Excel's.
_SAFE_AS_NUMBER = re.compile(r"\s*-?(0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]\d+)?\s*")


def write_data(book: Book, sheet: Worksheet, table: DataTable, results: Results | None) -> None:
    check_extent("The table", len(table.grid.rows), table.columns[-1].index + 1)
    rows = [list(cells) for cells in table.grid.rows]
    # Without its formulas, a row that was skipped for them would pass for a case of zeros.
    for row in {row for row, _ in table.grid.formulas}.intersection(table.skipped):
        rows[row] = []
    if results and not table.grid.sheet:  # a workbook's cells have their types already
        reader = ColumnReader(table, results.options)
        for column in table.columns:
            for case, number in _numbers(reader, results, column):
                rows[table.rows[case]][column.index] = number
    if results:
        _keep_cases_apart_from_spacers(rows, table, results.dataset)

    top = 0 if table.header_row is None else table.header_row + 1
    plain = book.format({"valign": "bottom"})
    for row, cells in enumerate(rows[:top]):
        for at, cell in enumerate(cells):
            value, shown = _stored(cell, row, at)
            if row == table.header_row and isinstance(value, str):
                book.write(sheet, row, at, value, HEADER | {"align": "center"})
            elif isinstance(value, str):
                sheet.write_string(row, at, value)
            elif value is not None:
                sheet.write(row, at, value, book.format({"num_format": shown}) if shown else plain)
    columns = []
    for at, cells_down in enumerate(zip_longest(*rows[top:]) if len(rows) > top else ()):
        values: list[Any] = list(cells_down)
        dates = {}
        for place, cell in enumerate(values):
            if type(cell) is not float or not math.isfinite(cell):
                values[place], shown = _stored(cell, top + place, at)
                if shown:
                    dates[place] = book.format({"num_format": shown})
        columns.append(BulkColumn(at, values, plain, dates))
    if columns:
        book.add_rows(sheet, Bulk(top, columns, table.grid.excluded | table.grid.hidden))
    # Merges down a column were filled in. Those along a row mark titles.
    sheet.merge += [list(area) for area in table.grid.merged if area.top == area.bottom]
    total_width = 0
    for column in table.columns:
        first_cells = (table.grid.cell(row, column.index) for row in table.rows[:20])
        sample = [column.header, *map(cell_text, first_cells)]
        needed = max(metrics.width_of(text, bold=True) for text in sample) + metrics.CELL_PADDING
        width = min(max(round(needed), NARROWEST_COLUMN), WIDEST_COLUMN)
        sheet.set_column_pixels(column.index, column.index, width)
        total_width += width
    keep_print_legible(sheet, total_width)
    if table.header_row is not None:
        sheet.freeze_panes(table.header_row + 1, 0)
        sheet.repeat_rows(table.header_row)


def _keep_cases_apart_from_spacers(
    rows: list[list[Cell]], table: DataTable, dataset: Dataset
) -> None:
    """Mark the cases that have no answers.

    On a sheet, a blank line looks like a case with no answers, and a last such case is lost. Empty
    rows are spacers once some column is filled for every case, so N/A fills one if need be. In a
    tick box a blank is an answer, so those get a new column instead.
    """
    cases = table.unfiltered().rows

    def gaps(column: DataColumn) -> list[int]:
        return [row for row in cases if is_blank(table.grid.cell(row, column.index))]

    if not any(all(map(is_blank, cells)) for cells in rows[cases[0] : cases[-1] + 1]):
        return
    if not all(map(gaps, table.columns)):
        return
    if fillable := [each.column for each in dataset.inputs if not each.is_tick_box]:
        column = min(fillable, key=lambda each: len(gaps(each)))
        at, filling = column.index, dict.fromkeys(gaps(column), "N/A")
    else:
        at, filling = table.columns[-1].index + 1, dict.fromkeys(cases, "case")
    for row, text in filling.items():
        rows[row] += [None] * (at + 1 - len(rows[row]))
        rows[row][at] = text


def _numbers(reader: ColumnReader, results: Results, column: DataColumn) -> list[tuple[int, Cell]]:
    """The cases whose text should be stored as a number, with that number."""
    table, dataset = reader.table, results.dataset
    if column == dataset.id_column or _holds_names(reader, results, column):
        return [
            (case, name) for case, name in enumerate(table.labels(column)) if isinstance(name, int)
        ]
    analyzed = column in dataset.analyzed_columns

    def is_safe(text: str) -> bool:
        """Whether a text is surely a number. Outside a file with semicolons, "1,3" may be a
        list."""
        return bool(_SAFE_AS_NUMBER.fullmatch(text)) and (
            "," not in text or table.grid.separator == ";"
        )

    def is_converted(cell: Cell) -> bool:
        if analyzed:
            return isinstance(cell, str | datetime.time | datetime.timedelta)
        return isinstance(cell, str) and is_safe(cell)

    with suppress(DataError):  # a column that was not needed, and can be read in two ways
        values = reader.written_numbers(column).tolist()
        return [
            (case, value)
            for case, (cell, value) in enumerate(zip(table.cells(column), values, strict=True))
            if not math.isnan(value) and is_converted(cell)
        ]
    return []


def _holds_names(reader: ColumnReader, results: Results, column: DataColumn) -> bool:
    """Whether a column holds categories, among which "1,1" and "1,10" must stay apart."""
    for outcome in (*results.dataset.outcomes, *results.dataset.predictors):
        if outcome.column == column:
            listed = column in reader.table.find_all(results.options.categorical)
            has_times = reader.table.readings(column).has_times
            are_slots = has_times and isinstance(outcome.values, Categories)
            return listed or are_slots or not reader.is_numeric(column)
    if any(each.column == column for each in results.dataset.worded_columns):
        return True
    return any(each.column == column and not each.is_number for each in results.dataset.inputs)


def _time_format(cell: Cell) -> str:
    """A number format; empty for what is no date or time that a sheet would keep whole."""
    if getattr(cell, "tzinfo", None) or getattr(cell, "microsecond", 0):
        return ""
    if isinstance(cell, datetime.date):
        is_in_range = (1900, 3) <= (cell.year, cell.month) < (9999, 12)
        shown = "yyyy-mm-dd hh:mm:ss" if isinstance(cell, datetime.datetime) else "yyyy-mm-dd"
        return shown if is_in_range else ""
    if isinstance(cell, datetime.timedelta):
        return "[h]:mm:ss" if cell.days >= 0 and not cell.microseconds else ""
    return "hh:mm:ss" if isinstance(cell, datetime.time) else ""


def _stored(cell: Cell, row: int, column: int) -> tuple[Value, str]:
    """A cell as a sheet holds it, and its number format if it is a date or time."""
    if cell is None or cell is UNCALCULATED or isinstance(cell, bool):
        return cell if isinstance(cell, bool) else None, ""
    if not isinstance(cell, str):
        is_long = isinstance(cell, numbers.Integral) and abs(int(cell)) >= 10**15
        if isinstance(cell, numbers.Real) and math.isfinite(cell) and not is_long:
            return float(cell), ""
        if shown := _time_format(cell):
            return _datetime_to_excel_datetime(cell, False, True), shown
    if len(text := str(cell)) > LONGEST_TEXT:
        raise DataError(
            f"Cell {column_letter(column)}{row + 1} holds {len(text):,} characters, and Excel "
            f"keeps only {LONGEST_TEXT:,}. Shorten it, or remove its column."
        )
    return text or None, ""
