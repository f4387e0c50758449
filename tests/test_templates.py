import io
import shutil

import openpyxl
import pytest

import clustersheet
import clustersheet_templates
from clustersheet import DataError, OptionError
from clustersheet.options import DECLARED
from clustersheet.options.kinds import Choice
from clustersheet_templates.build import build
from helpers import QUICK, analyze, libreoffice, planted


def content(file):
    """All that a user sees, but not the bytes, which vary with XlsxWriter's version."""
    return {
        sheet.title: (
            [(c.value, c.number_format, repr((c.font, c.fill))) for row in sheet for c in row],
            [(str(rule.sqref), rule.formula1) for rule in sheet.data_validations.dataValidation],
            {letter: round(column.width) for letter, column in sheet.column_dimensions.items()},
        )
        for sheet in openpyxl.load_workbook(file)
    }


def test_the_templates_are_current():
    for path, built in build().items():
        is_current = content(path) == content(io.BytesIO(built))
        assert is_current, "Run: python -m clustersheet_templates.build"


def beside(sheet, label):
    return next(cell for row in sheet for cell in row if cell.value == label).offset(column=1)


def test_setup_has_help_for_each_option_and_a_dropdown_for_each_choice():
    sheet = openpyxl.load_workbook(clustersheet_templates.BLANK)["Setup"]
    lists = {str(rule.sqref): rule.formula1 for rule in sheet.data_validations.dataValidation}
    assert (
        lists["B6:B105"]
        == '"Cluster,Cluster as ranks,Cluster as categories,Item,Reversed item,Outcome,'
        "Category outcome,Outcome item,Reversed outcome item,Predictor,Outcome and predictor,"
        'Category predictor,Weight,ID,Ignore"'
    )
    for option in (each for each in DECLARED.values() if each.place == "row"):
        cell = beside(sheet, option.label)
        assert cell.offset(column=1).value == option.help
        if isinstance(option.kind, Choice):
            assert lists[cell.coordinate] == f'"{",".join(option.kind.choices)}"'


def test_the_example_says_that_it_is_simulated(example):
    start = openpyxl.load_workbook(clustersheet_templates.EXAMPLE)["Start"]
    assert any("simulated" in str(cell.value) for row in start for cell in row)
    assert "simulated" in example.results.source_name


@pytest.fixture
def filled(tmp_path):
    """The blank template as a user fills it in, and a function that saves and runs it."""
    path = shutil.copy(clustersheet_templates.BLANK, tmp_path / "study.xlsx")
    book = openpyxl.load_workbook(path)
    for row in [["v0", "v1", "v2"], *planted()[0].to_numpy().tolist()]:
        book["Data"].append(row)
    book["Setup"]["B6"] = book["Setup"]["B8"] = "cluster "

    def run(resave=lambda path: path, **options):
        book.save(path)
        return clustersheet.analyze(resave(path), **QUICK, **options)

    return book, run


def test_a_filled_template_needs_no_options_and_keywords_override_it(filled):
    book, run = filled
    beside(book["Setup"], "Number of clusters").value = 4
    book["Setup"]["C6"] = "warmth"
    assert run().cases.equals(analyze(planted()[0], variables="v0,v2", k=4).cases)
    assert "two variables: warmth and v2" in run().text
    assert run(k=2, variables="v1").to_dict()["variables"] == ["v1"]


def test_setup_lists_the_headers_once_recalculated(filled):
    _, run = filled
    analysis = run(lambda path: libreoffice(path, "xlsx") / path.name)
    setup = openpyxl.load_workbook(analysis.source.path, data_only=True)["Setup"]
    assert [setup.cell(row, 1).value or "" for row in range(6, 10)] == ["v0", "v1", "v2", ""]
    assert analysis.to_dict()["variables"] == ["v0", "v2"]


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ("B7", "Clutser", r"Setup!B7.*not a role"),
        ("A6", None, "Setup!B6 gives a role"),
        ("F7", "kmaens", r"Setup!F7 \(Method\)"),
        ("G1", "clustersheet Setup, format 3", "newer clustersheet"),
    ],
)
def test_mistakes_in_setup_name_their_cell(filled, cell, value, message):
    book, run = filled
    book["Setup"][cell] = value
    with pytest.raises(OptionError, match=message):
        run()


def test_roles_never_carry_over_to_another_sheet_by_position(filled):
    book, run = filled
    book.copy_worksheet(book["Data"]).title = "Wave 2"
    with pytest.raises(DataError, match='lists the columns of "Data"'):
        run(sheet="Wave 2")


def test_an_untouched_template_says_what_is_missing():
    with pytest.raises(DataError, match='"Data" has 0 data rows'):
        clustersheet.analyze(clustersheet_templates.BLANK)
