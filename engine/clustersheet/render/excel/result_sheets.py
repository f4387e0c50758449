"""A whole analysis as worksheets: the report, the Score sheet, and what is recorded in them."""

import io
from dataclasses import replace
from datetime import UTC, datetime

from clustersheet.analysis import Results
from clustersheet.analysis.export import export_findings
from clustersheet.arrays import Ints
from clustersheet.document.blocks import Field, Listing, Page
from clustersheet.reading.source import Source
from clustersheet.render.excel.book import Book, new_book
from clustersheet.render.excel.listing import write_listing
from clustersheet.render.excel.page import write_page
from clustersheet.render.excel.score_sheet import write_score
from clustersheet.render.excel.typing_sheet import TYPING_SHEET, write_typing_tool
from clustersheet.report import build_report
from clustersheet.saved import rows
from clustersheet.saved.marks import column_sums, marks_of
from clustersheet.saved.model import model_of
from clustersheet.saved.record import Details, Record
from clustersheet.saved.scoring import reading_of
from clustersheet.saved.sealing import seal
from clustersheet.saved.solution import solution_json
from clustersheet.saved.storage import StoredKind, to_cells
from clustersheet.saved.stored_options import stored_options
from clustersheet.storable import Json, stored
from clustersheet.version import VERSION

FIRST_HIDDEN = 26  # a column beyond any page


def render_results(
    source: Source, results: Results, suffix: str, *, data_sheet: str | None = None
) -> bytes:
    """The result sheets as a file. `data_sheet` is where any foreign data were copied."""
    table, options, written = source.table, results.options, datetime.now(UTC).isoformat()
    sample = results.sample
    codes = rows.row_codes(table, results.dataset.analyzed_columns, options)
    stream, sheets = io.BytesIO(), build_report(results).sheets
    listing = next(each for each in sheets if isinstance(each, Listing))
    cases = replace(listing, name=listing.name + suffix)
    with new_book(stream) as book:
        for sheet in sheets:
            if isinstance(sheet, Page):
                write_page(book, sheet, sheet.name + suffix)
            else:
                # The codes could give cases away, so they go when this sheet is deleted.
                by_row = dict(zip(table.rows, rows.code_texts(codes), strict=True))
                values = [by_row.get(int(number or 0) - 1) for number in cases.fields[0].values]
                write_listing(book, cases, cases.name, Field(rows.heading(written), values))
        names, reading = [each.name for each in results.clusters], reading_of(sample, options)
        model = model_of(sample, results.method, results.solution, names)
        if model and results.k > 1 and write_score(book, results, model, f"Score{suffix}"):
            content = {"written": written, "model": stored(model), **reading}
            _store(book, f"Score{suffix}", "model", content)
        if results.short_form:
            write_typing_tool(book, results, results.short_form, TYPING_SHEET + suffix)
        details = Details(
            findings=export_findings(results),
            case_sums=column_sums({str(f.heading): f.values for f in reversed(cases.fields)}),
            solution=solution_json(results.solution.labels, results.solution.medoids, model),
            reading=reading,
        )
        pages, key = [name for name in book.written if name != cases.name], rows.sealing_key(codes)
        record = Record(
            written=written,
            version=VERSION,
            **_of_the_data(source, results, codes, data_sheet),
            sheets=pages,
            cases_sheet=cases.name,
            details=seal(vars(details), key),
        )
        _store(book, pages[0], "record", vars(record))
        for name in pages:
            shown = vars(book.written[name]) | {"cells": marks_of(book.written[name].cells)}
            content = {"written": written, "sheet": name, "details": seal(shown, key)}
            _store(book, name, "marks", content)
    return stream.getvalue()


def _of_the_data(source: Source, results: Results, codes: Ints, data_sheet: str | None) -> Json:
    """The fields of the record by which the analyzed cases are found again."""
    table, dataset, options = source.table, results.dataset, results.options
    columns, second = dataset.analyzed_columns, source.second
    if second and source.is_second_inside and not data_sheet:
        digest = rows.second_digest(second, [each.name for each in dataset.inputs], options)
    else:
        digest, options = None, replace(options, second_sheet=None)
    sheet, has_header = data_sheet or table.grid.sheet, table.header_row is not None
    options = replace(options, sheet=sheet, header=has_header, encoding=None)
    return {
        "options": stored_options(options, table, [*columns, *filter(None, [dataset.id_column])]),
        "columns": [column.name for column in columns],
        "places": [column.index for column in columns],
        "header_row": table.header_row,
        "span": [table.rows[0], table.rows[-1] + 1],
        "n_unused": len(table.unused),
        "n_other_rows": len(set(rows.answered_rows(table, columns)).difference(table.rows)),
        "fingerprint": results.fingerprint,
        "content": rows.content_digest(codes),
        "order": rows.order_digest(codes),
        "second": digest,
    }


def _store(book: Book, name: str, kind: StoredKind, content: Json) -> None:
    sheet, cells = book.workbook.get_worksheet_by_name(name), to_cells(kind, content)
    first = max(FIRST_HIDDEN, sheet.dim_colmax + 2)
    for column, text in enumerate(cells, first):
        sheet.write_string(0, column, text, book.format({}))
    sheet.set_column(first, first + len(cells) - 1, 18, options={"hidden": True})
