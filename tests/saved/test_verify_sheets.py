"""`verify` checks all that a reader sees: formulas, charts, the distance matrix and the scripts."""

import re

import openpyxl
import pytest

from clustersheet.cli import main
from clustersheet.reading.grid import Grid, column_index, column_letter
from clustersheet.saved.formula_marks import edited_formulas, formula_marks
from helpers import analyze, libreoffice, planted
from saved_helpers import rewrite_xml

FRAME = planted(sizes=(14, 10, 8))[0].assign(who=[f"case!{at}" for at in range(32)])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheets") / "study.xlsx"
    analyze(FRAME, id="who", missing_codes="-99, 500 to highest").to_excel(path)
    return path


@pytest.fixture(scope="module")
def book(original):
    return openpyxl.load_workbook(original)


@pytest.fixture
def after(original, tmp_path, capsys):
    """The status and message once a pattern is replaced in a sheet's XML, or in the charts'."""

    def verify(pattern, replacement, sheet=None, count=1, path=original):
        def edit(text):
            return re.sub(pattern, replacement, text, count=count)

        status = main(["verify", str(rewrite_xml(path, tmp_path / "edited.xlsx", edit, sheet))])
        return status, capsys.readouterr().out

    return verify


def cell_with(sheet, text):
    return next(cell for row in sheet.iter_rows() for cell in row if text in str(cell.value))


def number_in(address):
    return rf'(<c r="{address}"[^>]*><v>)[^<]*'


@pytest.mark.parametrize(
    ("pattern", "replacement", "cell"),
    [
        (r"=3,4-SUMPRODUCT", "=3,5-SUMPRODUCT", "A14"),
        (r"\(\$E20-\$E\$7\)", "($F20-$E$7)", "H20"),
        (r"\(\$E20-\$E\$7\)", "($E21-$E$7)", "H20"),
        (r"\(\$E20-\$E\$7\)", "($E20-$F$7)", "H20"),
        (r"\(\$E212&gt;=500\)", "($E212&gt;=50)", "H212"),
        (r'(<c r="A14"[^>]*>)<f>[^<]*</f>', r"\1", "A14"),
        (r'(<c r="K90"[^>]*>)<f>[^<]*</f>', r"\1", "K90"),
    ],
)
def test_an_edited_formula_is_named(pattern, replacement, cell, after):
    status, message = after(pattern, replacement, "Score")
    assert (status, f"The formula in Score!{cell} has been" in message) == (1, True), message


@pytest.mark.parametrize(("pattern", "replacement"), [("SQRT", "ABS"), ("<f>[^<]*</f>", "")])
def test_the_same_edit_in_every_row_is_a_change(pattern, replacement, after):
    assert after(pattern, replacement, "Score", count=0)[0] == 1


def test_excels_spelling_of_the_formulas_is_no_change(after):
    def respelled(cell):
        """Small numbers are written out, and a column shares the formula of its first row."""
        column, row, formula = cell[2], cell[3], cell[4].replace("1E-09", "0.000000001")
        shared = f'<f t="shared" si="{column_index(column)}"'
        first = f'{shared} ref="{column}14:{column}213">{formula}</f>'
        return cell[1] + (first if row == "14" else f"{shared}/>")

    status, message = after(r'(<c r="([A-Z]+)(\d+)"[^>]*>)<f>([^<]*)</f>', respelled, "Score", 0)
    assert status == 0, message


def test_formulas_are_followed_when_rows_and_columns_are_inserted():
    cells = {(0, 1): 2.5, (1, 0): "Result", (1, 1): "Input"}
    marks = formula_marks(cells, 1, {0: "=SUM($B3:$B3)/$B$1"})
    rows = [[], [None, None, 2.5], [], ["Result", "Mine", "Input"], []]
    moved = Grid(rows, "Score", formulas={(4, 0): "=SUM(@$C5)/$C$2"})
    assert edited_formulas(moved, marks) == []
    stale = Grid(rows, "Score", formulas={(4, 0): "=SUM($B5)/$C$2"})
    assert "Score!A5" in edited_formulas(stale, marks)[0]


@pytest.mark.parametrize("sheet", ["Choose k", "Profiles", "Tree", "Checks"])
def test_an_edited_number_behind_a_chart_is_named(sheet, book, after):
    address = cell_with(book[sheet], "behind the charts").offset(3).coordinate
    status, message = after(number_in(address), r"\g<1>0.123", sheet)
    assert (status, f"{sheet}!{address} has been changed" in message) == (1, True), message


@pytest.mark.parametrize(
    ("pattern", "replacement", "chart"),
    [
        (r"(Profiles!\$)([A-Z]+)\$3:\$\2", r"\1A$3:$A", "Cluster profiles"),
        (r"(Checks!\$[A-Z]+\$3:\$[A-Z]+\$)\d+", r"\g<1>9", "Silhouette plot"),
        (r"Checks!", "Tree!", "Silhouette plot"),
        (r"(<c:numCache>.*?<c:v>)[^<]+", r"\g<1>0.123", "Elbow plot"),
        (r"<c:ser>.*?</c:ser>", "", "Dendrogram"),
        (r"<a:t>case", "<a:t>other", "Map of the cases"),
        (r"Merge height", "Height in cm", "Dendrogram"),
    ],
)
def test_a_chart_that_shows_something_else_is_named(pattern, replacement, chart, after):
    status, message = after(pattern, replacement)
    assert (status, f'the chart "{chart}"' in message) == (1, True), message


def test_charts_may_be_restyled_or_deleted(original, after, tmp_path, capsys):
    assert after(r'srgbClr val="\w+"', 'srgbClr val="000000"', count=0)[0] == 0
    book = openpyxl.load_workbook(original)
    del book["Tree"]._charts[1]
    book.save(tmp_path / "fewer.xlsx")
    assert main(["verify", str(tmp_path / "fewer.xlsx")]) == 0
    assert 'not checked: the chart "Scree plot' in capsys.readouterr().out


def test_an_edited_distance_is_named_by_its_row(book, after):
    cell = cell_with(book["Tree"], "Proximity matrix:").offset(6, 30)
    status, message = after(number_in(cell.coordinate), rf"\g<1>{cell.value + 0.001}", "Tree")
    assert (status, "The distance matrix" in message) == (1, True)
    assert book["Tree"].cell(cell.row, 1).value in message


def test_an_edited_script_is_named(book, after):
    status, message = after(r"ward\.D2", "complete", "APA")
    address = cell_with(book["APA"], "ward.D2").coordinate
    assert (status, f"APA!{address} has been changed" in message) == (1, True)


def test_edits_are_still_found_after_libreoffice_has_saved_the_file(original, book, after):
    saved = libreoffice(original, "xlsx") / original.name
    column = column_letter(cell_with(book["Checks"], "behind the charts").column - 1)
    assert after("^", "", path=saved) == (0, after("^", "")[1])
    assert after("SQRT", "ABS", "Score", path=saved)[0] == 1
    assert after(rf"(Checks!\${column}\$)3:", r"\g<1>5:", path=saved)[0] == 1
