"""The template workbook: Start, Data and Setup."""

import io
from dataclasses import replace

from clustersheet.analysis import Results
from clustersheet.document.blocks import Block, Column, Heading, Notice, Page, Paragraph, Row, Table
from clustersheet.options import Options
from clustersheet.reading.source import DATA_SHEET, START_SHEET
from clustersheet.reading.table import DataTable
from clustersheet.render.excel.book import new_book
from clustersheet.render.excel.data_sheet import write_data
from clustersheet.render.excel.page import write_page
from clustersheet.render.excel.setup_sheet import write_setup

_STEPS = {
    "1. Enter the data": "On the Data sheet, put the headers in row 1 and one row for each case "
    "below. Leave missing values empty.",
    "2. Choose the columns": "On the Setup sheet, give each column that you need a role.",
    "3. Run": "Click Analyze on the Cluster tab, and the results arrive as new sheets. Without the "
    "add-in, save the workbook and type clustersheet run and its file name in a terminal; the "
    "results then arrive in a copy beside it.",
    "4. Name the clusters": "To replace an automatic name, enter the cluster’s code from the "
    "Summary sheet and your own name on the Setup sheet, and run again.",
}
_SHEETS = {
    "Summary": "What was found, and how far to trust it. Read this first.",
    "Segments": "The table and the portraits to show a client.",
    "Cases": "Each row’s cluster, silhouette and z scores.",
    "Choose k": "The numbers of clusters side by side.",
    "Profiles": "What each cluster looks like.",
    "Tree": "The dendrogram and where it was cut, the schedule and the distances.",
    "Checks": "The test for distinct groups, stability, the assumptions and the outcomes.",
    "APA": "Method and results text, tables and references for a manuscript.",
    "Score": "Paste in new cases, and formulas give each its cluster.",
}


def blank_template() -> bytes:
    return _template(None, Options(), None, "")


def filled_template(
    table: DataTable, options: Options, results: Results | None = None, about_the_data: str = ""
) -> bytes:
    """The template with a table and its options, and its clusters' codes if there are any yet."""
    return _template(table, replace(options, sheet=None), results, about_the_data)


def setup_alone(table: DataTable, options: Options, name: str) -> bytes:
    """A Setup sheet to be copied into the workbook that holds the table."""
    stream = io.BytesIO()
    with new_book(stream) as book:
        write_setup(book, table, replace(options, sheet=table.grid.sheet), (), name)
    return stream.getvalue()


def _template(
    table: DataTable | None, options: Options, results: Results | None, about_the_data: str
) -> bytes:
    stream = io.BytesIO()
    with new_book(stream) as book:
        write_page(book, _start_page(about_the_data), START_SHEET)
        sheet = book.add_sheet(DATA_SHEET)
        if table:
            write_data(book, sheet, table, results)
        write_setup(book, table, options, results.clusters if results else ())
    return stream.getvalue()


def _start_page(about_the_data: str) -> Page:
    def table(first: str, second: str, rows: dict[str, str]) -> Table:
        return Table("", [Column(first), Column(second, holds="prose")], [*map(Row, rows.items())])

    blocks: list[Block] = [
        Heading("Cluster analysis with clustersheet", 1),
        Paragraph(
            "Sorts cases into groups with similar scores, checks how far the groups can be "
            "trusted, and writes them up in APA style. Your data stay on your computer."
        ),
    ]
    if about_the_data:
        blocks.append(Notice(about_the_data, "caution"))
    blocks += [table("Step", "What to do", _STEPS), table("Result sheet", "What it holds", _SHEETS)]
    return Page(START_SHEET, blocks)
