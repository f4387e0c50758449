"""A long table on a sheet of its own, with a filter and frozen headers."""

import math
from dataclasses import replace

from clustersheet.render import metrics
from clustersheet.render.cells import Book, Style, Worksheet
from clustersheet.render.palette import ACCENT, HEADER_FILL
from clustersheet.render.tables import INDENT
from clustersheet.report.blocks import Field, Listing

HEADER: Style = {
    "bold": True,
    "bg_color": HEADER_FILL,
    "font_color": ACCENT,
    "text_wrap": True,
    "valign": "bottom",
}
FILTER_BUTTON = 18  # pixels; it sits under the heading, so that it covers none of it
WIDEST_HEADING, WIDEST_TEXT = 150, 420
WIDEST_PORTRAIT, WIDEST_PAGE = 1050, 1600


def write_listing(book: Book, listing: Listing, name: str) -> None:
    widths = [_width(field) for field in listing.fields]
    sheet = book.add_sheet(name)
    header_height = 0
    for column, (field, width) in enumerate(zip(listing.fields, widths, strict=True)):
        sheet.set_column_pixels(column, column, width)
        side = {"align": "right"} if field.style else {"align": "left", "indent": 1}
        book.write(sheet, 0, column, field.heading, HEADER | side | {"valign": "top"})
        needed = metrics.height_of(str(field.heading), width - INDENT, bold=True)
        header_height = max(header_height, needed)
        _write_values(book, sheet, column, field, side)
    sheet.set_row_pixels(0, min(header_height, 200) + FILTER_BUTTON)
    sheet.autofilter(0, 0, len(listing.fields[0].values), len(listing.fields) - 1)
    sheet.freeze_panes(1, listing.n_frozen)
    sheet.repeat_rows(0)
    sheet.repeat_columns(0, listing.n_frozen - 1)
    keep_print_legible(sheet, sum(widths))


def keep_print_legible(sheet: Worksheet, width: int) -> None:
    """Turn a wide sheet sideways, and spread a very wide one over several pages."""
    if width > WIDEST_PORTRAIT:
        sheet.set_landscape()
        sheet.fit_to_pages(math.ceil(width / WIDEST_PAGE), 0)


def _width(field: Field) -> int:
    heading = min(metrics.width_of(str(field.heading), bold=True), WIDEST_HEADING)
    if field.style:
        longest = "−000.00"
    else:
        longest = max((str(value) for value in field.values if value), key=len, default="")
    content = min(metrics.width_of(longest), WIDEST_TEXT)
    return round(max(heading, content) + metrics.CELL_PADDING + INDENT)


def _write_values(book: Book, sheet: Worksheet, column: int, field: Field, side: Style) -> None:
    usual = tiny = book.format(side | {"num_format": "0"})
    least = 0.0
    if field.style:
        least = 0.5 * 10**-field.style.decimals
        usual, tiny = (
            book.format(side | {"num_format": replace(field.style, value=value).excel_format})
            for value in (1, -least / 2)
        )
    text = book.format(side)
    for row, value in enumerate(field.values, 1):
        if isinstance(value, str):
            sheet.write_string(row, column, value, text)
        elif value is not None:
            plain = field.style is None and value % 1
            sheet.write_number(
                row, column, value, text if plain else tiny if -least < value < 0 else usual
            )
