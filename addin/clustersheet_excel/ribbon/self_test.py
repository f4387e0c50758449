"""Trying the add-in inside the user's own Excel, on copies of the example."""

import io
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import xlsxwriter

import clustersheet_templates as templates
from clustersheet import analyze
from clustersheet.document.blocks import (
    Column,
    Heading,
    Notice,
    Page,
    Paragraph,
    Report,
    Row,
    Table,
)
from clustersheet.errors import ClustersheetError
from clustersheet.reading.formats.files import Workbook
from clustersheet.reading.grid import column_index
from clustersheet.render.excel.workbook import render_sheets
from clustersheet.version import VERSION
from clustersheet_excel.cells import Rows, cells_from
from clustersheet_excel.cells.area import Area
from clustersheet_excel.formulas import FORMULAS, answer
from clustersheet_excel.messages import explain
from clustersheet_excel.ribbon import commands, formula_tools
from clustersheet_excel.ribbon.host import Host, Selection, Stopped
from clustersheet_excel.ribbon.session import Button, Session
from clustersheet_excel.ribbon.workbook import LiveWorkbook

PASS, FAIL, NOT_RUN = "Pass", "FAIL", "Not run"
LABELS = "CLUSTER_LABELS(Data!B1:D251, 3)"
MANY_ROWS = 70_000  # old limits on arrays show only above 65,536


def self_test(session: Session, buttons: Sequence[Button]) -> None:
    host = session.host
    trials: dict[str, Callable[[Host, Any], None] | str] = {
        button.label: partial(_try_button, button) if button.run else "It would end this test."
        for button in buttons
    }
    trials["Analyze, from Setup"] = _try_setup
    trials[f"{MANY_ROWS:,} rows, to Excel and back"] = _try_many_rows
    on_formulas: dict[str, Callable[[Host, Any], None]] = {
        **{name: partial(_try_formula, f"{name}({f.example})") for name, f in FORMULAS.items()},
        "A formula that fails": _try_failure,
        f"{MANY_ROWS:,} rows, through a formula": _try_long_formula,
        "Freezing a formula": _try_freezing,
    }
    trials |= dict.fromkeys(on_formulas, "Formulas need Windows.") if host.on_mac else on_formulas

    rows = []
    for done, (name, trial) in enumerate(trials.items()):
        host.progress("Testing", done, len(trials))
        rows.append(
            Row([name, *((NOT_RUN, trial) if isinstance(trial, str) else _run(host, trial))])
        )
    failed, passed = (sum(row.cells[1] == state for row in rows) for state in (FAIL, PASS))
    verdict = f"{passed} passed, {failed} failed."
    columns = [Column("Test"), Column("Result", holds="words"), Column("Detail", holds="prose")]
    page = Page(
        "Self-test",
        [
            Heading("Self-test", 1),
            Paragraph(f"clustersheet {VERSION} in Excel {host.app.version}", "aside"),
            Notice(verdict, "bad" if failed else "good"),
            Table("", columns, rows),
        ],
    )
    session.open(render_sheets(Report([page])), "Self-test")
    session.remarks.append(f"Self-test: {verdict}")


def _run(host: Host, trial: Callable[[Host, Any], None]) -> tuple[str, str]:
    try:
        with _opened(host, templates.EXAMPLE.read_bytes()) as book:
            trial(host, book)
    except Stopped:
        raise
    except Exception as error:
        return FAIL, explain(error, "")
    return PASS, ""


@contextmanager
def _opened(host: Host, content: bytes) -> Iterator[Any]:
    """A new workbook, which is closed afterwards."""
    book = host.app.books[host.deliver(content, "Example").book]
    try:
        yield book
    finally:
        book.close()


def _session(host: Host, book: Any, sheet: str, cells: str) -> Session:
    host.ask("select", book.name, sheet, cells)
    selection = Selection.parse(host.ask("selection"))
    # Never go on in a workbook of the user's own, should one have come to the front.
    _expect(selection and selection.book, book.name, "The active workbook")
    return Session(host, selection)


def _expect(found: object, expected: object, what: str) -> None:
    if found != expected:
        raise ClustersheetError(f"{what} is {found!r:.120}, not {expected!r:.120}.")


def _try_button(button: Button, host: Host, book: Any) -> None:
    book.sheets["Setup"].name = "Unused"
    session = _session(host, book, "Data", "B1:D251")
    if button.rehearse:
        button.rehearse(session)
        session = Session(host, Selection.parse(host.ask("selection")))
        _expect(session.selection.book, book.name, "The active workbook")
    with tempfile.TemporaryDirectory() as folder:
        session.folder = Path(folder)
        button.press(session)
    ended = Selection.parse(host.ask("selection"))
    for opened in session.opened:
        host.app.books[opened].close()
    if button.shows:
        _expect("".join(session.remarks), "", "Its message")
        _expect(ended and ended.sheet, button.shows, "The sheet that it shows")
    else:
        _expect(any(session.remarks), True, "Whether it gave a message")


def _try_setup(host: Host, book: Any) -> None:
    commands.analyze(_session(host, book, "Setup", "A1"))
    expected = analyze(templates.EXAMPLE, null_sets=0, resamples=0).to_dict()["cases"]
    found = LiveWorkbook(host, book.name).values("Cases", Area.at(2, 3, 250, 1))
    _expect(
        [*map(list, found)], [[number] for number in expected["cluster"]], "The column of clusters"
    )


def _long_column() -> tuple[list[list[float]], bytes]:
    """Rows that differ from their neighbors, and a workbook whose Data sheet holds them."""
    rows = [[row % 37 / 4] for row in range(MANY_ROWS)]
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as workbook:
        workbook.add_worksheet("Data").write_column(0, 0, [value for (value,) in rows])
    return rows, stream.getvalue()


def _try_many_rows(host: Host, _: Any) -> None:
    rows, content = _long_column()
    with _opened(host, content) as book:
        _expect_rows(LiveWorkbook(host, book.name).grid("Data").rows, rows)


def _try_long_formula(host: Host, _: Any) -> None:
    rows, content = _long_column()
    _, expected = answer("CLUSTER_ZSCORES", [("", [(1, 1, 0, rows, rows)]), None])
    with _opened(host, content) as book:
        cells = _enter(book, f"CLUSTER_ZSCORES(A1:A{MANY_ROWS})", MANY_ROWS, 1)
        _expect_rows(_values(cells), expected)


def _expect_rows(found: Rows, expected: Rows) -> None:
    _expect(len(found), len(expected), "The number of rows")
    for number, (row, wanted) in enumerate(zip(found, expected, strict=True), 1):
        _expect(row, ["#N/A" if cell is None else cell for cell in wanted], f"Row {number:,}")


def _values(cells: Any) -> list[list[Any]]:
    values = cells.raw_value
    return [list(row) for row in cells_from(values, values)]


def _enter(book: Any, call: str, height: int, width: int) -> Any:
    """Enter a formula as an array formula, which every Excel has."""
    cells = book.sheets["Data"].range(str(Area.at(1, 8, height, width)))
    cells.formula_array = f"={call}"
    cells.api.Calculate()
    return cells


def _try_formula(call: str, host: Host, book: Any) -> None:
    expected = _without_excel(call)
    _expect_rows(_values(_enter(book, call, len(expected), len(expected[0]))), expected)


def _try_failure(host: Host, book: Any) -> None:
    _expect(_values(_enter(book, "CLUSTER_BESTK(Data!B1:D251, 99)", 1, 1)), [["#VALUE!"]], "It")
    session = _session(host, book, "Data", "H1")
    formula_tools.explain_error(session)
    _expect('"99" is not' in session.remarks[0], True, "Whether the cause is named")


def _try_freezing(host: Host, book: Any) -> None:
    cells = _enter(book, LABELS, 251, 1)
    formula_tools.freeze(_session(host, book, "Data", "A1"))
    _expect(_values(cells), _without_excel(LABELS), "The frozen column")
    _expect(book.sheets["Data"].range("H1").formula, "Cluster", "Cell H1")


@cache
def _example_rows() -> Rows:
    return Workbook(templates.EXAMPLE.name, templates.EXAMPLE.read_bytes()).grid("Data").rows


def _without_excel(call: str) -> list[list[Any]]:
    """What an example's formula gives when its cells are read from the file."""
    name, _, inside = call.removesuffix(")").partition("(")
    packed: list[Any] = [None] * len(FORMULAS[name].arguments)
    for place, text in enumerate(re.findall(r"\w+\(.*?\)|[^,\s]+", inside)):
        if cells := re.fullmatch(r"Data!([A-Z])(\d+):([A-Z])(\d+)", text):
            first, last = column_index(cells[1]), column_index(cells[3])
            rows = _example_rows()[int(cells[2]) - 1 : int(cells[4])]
            value: Any = [row[first : last + 1] for row in rows]
        elif "(" in text:
            value = _without_excel(text)
        else:
            value = float(text) if text.isdecimal() else text.strip('"')
        packed[place] = ("", [(1, 1, 0, value, value)])
    problem, result = answer(name, packed)
    _expect(problem, "", "The engine’s own problem")
    return result
