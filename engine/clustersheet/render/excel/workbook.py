"""The results as worksheets, alone or added to the workbook that they came from."""

import io
from collections.abc import Collection
from itertools import count

from clustersheet.analysis import Results
from clustersheet.document.blocks import Listing, Page
from clustersheet.reading.formats.package import Package
from clustersheet.reading.source import DATA_SHEET, RESULT_SHEETS, Source
from clustersheet.render.excel.book import new_book
from clustersheet.render.excel.data_sheet import write_data
from clustersheet.render.excel.listing import write_listing
from clustersheet.render.excel.page import write_page
from clustersheet.render.excel.result_sheets import render_results
from clustersheet.render.excel.template import filled_template
from clustersheet.render.ooxml.append import append_sheets
from clustersheet.report import Report


def render_sheets(report: Report, suffix: str = "") -> bytes:
    """An .xlsx of sheets that each stand alone, so that they can be copied anywhere."""
    stream = io.BytesIO()
    with new_book(stream) as book:
        for sheet in report.sheets:
            if isinstance(sheet, Page):
                write_page(book, sheet, sheet.name + suffix)
            else:
                write_listing(book, sheet, sheet.name + suffix)
    return stream.getvalue()


def free_suffix(taken: Collection[str], wanted: Collection[str] = RESULT_SHEETS) -> str:
    """What all the wanted sheets' names must end in for none of them to be taken."""
    names = {name.casefold() for name in taken}
    suffixes = (f" {number}" if number > 1 else "" for number in count(1))
    return next(s for s in suffixes if all((n + s).casefold() not in names for n in wanted))


def results_workbook(source: Source, results: Results, *, open_at_results: bool = False) -> bytes:
    """The source's workbook, or the template filled with its data, followed by the results."""
    package, copied_to = source.workbook.package if source.workbook else None, None
    if package is None:
        package = Package(filled_template(source.table, source.options, results))
        copied_to, open_at_results = DATA_SHEET, True
    sheets = render_results(
        source, results, free_suffix(package.sheet_parts()), data_sheet=copied_to
    )
    return append_sheets(package, Package(sheets), activate=open_at_results)


def listing_workbook(source: Source, listing: Listing) -> bytes:
    """The source's workbook, or else a copy of its data, with the listing added."""
    if source.workbook and (package := source.workbook.package):
        suffix = free_suffix(package.sheet_parts(), [listing.name])
        return append_sheets(package, Package(render_sheets(Report([listing]), suffix)))
    stream = io.BytesIO()
    with new_book(stream) as book:
        write_listing(book, listing, listing.name)
        write_data(book, book.add_sheet(DATA_SHEET), source.table, None)
    return stream.getvalue()


def with_page(package: Package | None, page: Page) -> bytes:
    """A workbook with a page added, or the page alone if the workbook is no .xlsx."""
    if package is None:
        return render_sheets(Report([page]))
    suffix = free_suffix(package.sheet_parts(), [page.name])
    return append_sheets(package, Package(render_sheets(Report([page]), suffix)), activate=True)
