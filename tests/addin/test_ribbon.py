"""The buttons, pressed in the built add-in's VBA."""

import io
import sys

import openpyxl
import pytest

import clustersheet
import clustersheet_templates
from clustersheet_excel.formulas import FORMULAS
from clustersheet_excel.ribbon import commands
from helpers import QUICK, planted, run_tool
from rig.excel import CSV, XLS

RESULTS = ["Summary", "Segments", "Cases", "Choose k", "Profiles", "Tree", "Checks", "APA", "Score"]
FRAME = planted(sizes=(14, 10))[0]
FRAME.insert(0, "name", [f"p{case}" for case in range(24)])
FRAME["group"] = ["a", "b", "b"] * 8
ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]  # name, v0, v1, v2, group
MANUAL = -4135


@pytest.fixture
def survey(excel):
    excel.new(ROWS)
    excel.select("B1:D25")
    return excel


def last_delivery(excel):
    return openpyxl.load_workbook(io.BytesIO(excel.delivered[-1]))


def record(excel, sheet="Summary"):
    rows = last_delivery(excel)[sheet].iter_rows(values_only=True)
    return {row[0]: row[1] for row in rows}


def clusters(excel):
    """Each source row's cluster, from the Cases sheet."""
    heads, *rows = last_delivery(excel)["Cases"].iter_rows(values_only=True)
    return {row[0]: row[heads.index("Cluster")] for row in rows if row[heads.index("Cluster")]}


def expected(cases, variables=("v0", "v1", "v2"), first_row=2):
    found = clustersheet.analyze(FRAME.iloc[list(cases)], variables, **QUICK).cases.cluster
    return {case + first_row: number for case, number in found.items()}


def test_analyze_from_setup_gives_the_command_lines_sheets(excel, example_workbook):
    excel.open(clustersheet_templates.EXAMPLE)
    assert excel.press("Analyze") == ""
    assert excel.sheets == ["Start", "Data", "Setup", *RESULTS]
    assert excel.app.ActiveSheet.Name == "Summary"
    assert not excel.grouped
    assert excel.books == [clustersheet_templates.EXAMPLE.name]
    ours, theirs = last_delivery(excel), openpyxl.load_workbook(example_workbook)
    for name in RESULTS:
        # The first row of Summary and Score has the hidden time of writing.
        assert list(ours[name].values)[1:] == list(theirs[name].values)[1:]
        assert len(ours[name]._charts) == len(theirs[name]._charts)


def test_a_second_run_overwrites_nothing(survey):
    survey.app.ActiveWorkbook.Worksheets.Add().Name = "apa"
    survey.select("Sheet1!B1:D25")
    survey.press("Analyze")
    assert survey.sheets == ["apa", "Sheet1", *(f"{name} 2" for name in RESULTS)]
    assert survey.read("Sheet1!A1:E25") == ROWS


@pytest.mark.parametrize(
    ("selected", "variables", "cases"),
    [
        ("B1:D25", "v0 v1 v2", range(24)),
        ("B2:D25", "v0 v1 v2", range(24)),
        ("B:D", "v0 v1 v2", range(24)),
        ("B1:D500", "v0 v1 v2", range(24)),
        ("D:D,B2:B25", "v0 v2", range(24)),
        ("C7", "v0 v1 v2", range(24)),
        ("H40", "v0 v1 v2", range(24)),
        ("1:25", "v0 v1 v2", range(24)),
        ("B6:C20", "v0 v1", range(4, 19)),
        ("B2:C8,B15:C25", "v0 v1", [*range(7), *range(13, 24)]),
    ],
)
def test_a_selection_means_what_the_user_means(survey, selected, variables, cases):
    survey.select(selected)
    survey.press("Analyze")
    assert not survey.failed
    assert clusters(survey) == expected(cases, variables.split())
    assert record(survey)["Clustering variables"].replace(",", "").split()[::2] == variables.split()


def test_text_columns_become_the_id_or_are_passed_over_aloud(survey):
    survey.select("A:E")
    assert survey.press("Analyze") == 'Not clustered, for lack of numbers: "group".'
    assert record(survey)["Case id"] == "name (A)"


def test_case_numbers_are_asked_about_only_when_they_are_singled_out(survey):
    survey.type([["student"], *zip(range(1, 25))], "A1")
    survey.select("A1:C25")
    assert "Is it an id?" in survey.press("Analyze")
    assert survey.sheets == ["Sheet1"]
    survey.select("B2")
    survey.press("Analyze")
    assert record(survey)["Case id"] == "student (A)"


@pytest.mark.parametrize("selected", ["D9", "C:E", "C5:E29"])
def test_an_excel_table_is_taken_without_its_totals_or_its_neighbors(excel, selected):
    excel.new(ROWS, "B4")
    excel.type([["Wave 1", None, None, 5]], "B1")
    excel.type([["other", 1, 2]] * 40, "H2")
    sheet = excel.app.ActiveSheet
    sheet.ListObjects.Add(1, sheet.Range("B4:F28"), None, 1).ShowTotals = True
    excel.select(selected)
    excel.press("Analyze")
    assert not excel.failed, excel.message
    assert clusters(excel) == expected(range(24), first_row=5)
    assert record(excel)["Data"].endswith("sheet Sheet1, rows 5 to 28")


def test_a_filtered_list_uses_the_rows_that_show_and_says_so(survey):
    survey.type([["junk"]], "B2")
    survey.cells("A1:E25").AutoFilter(5, "b")
    survey.press("Analyze")
    assert clusters(survey) == expected(case for case in range(24) if case % 3)
    assert record(survey)["Data"].endswith("rows 3 to 25 (7 hidden or not chosen)")
    notice = next(text for text in record(survey) if str(text).startswith("Only 16 of"))
    assert notice.endswith("rows: 2, 5, 8, 11, 14, 17, 20, 23.")
    assert any("a selection from a list of 24 cases" in str(text) for text in record(survey, "APA"))
    rows = list(last_delivery(survey)["Cases"].values)
    assert [row[0] for row in rows[1:]] == list(range(2, 26))
    assert rows[1][-2] == "Hidden, filtered out or not chosen"


def test_a_filter_does_not_hide_a_row_of_totals_from_the_screening(survey):
    survey.type([[f"=SUM({letter}2:{letter}25)" for letter in "BCD"]], "B27")
    survey.cells("A1:E25").AutoFilter(5, "b")
    survey.select("B:D")
    assert "row 27 looks like a summary" in survey.press("Analyze")


def test_a_lone_formula_under_another_column_is_no_case(survey):
    survey.type([[*[None] * 4, "=CLUSTER_BESTK(B1:D25)"]], "A27")
    survey.select("B:D")
    assert survey.press("Analyze") == ""
    assert last_delivery(survey)["Cases"].max_row == 25


@pytest.mark.parametrize("row", [["Spread", "=VAR(B2:B25)", 1, 2], [None, "=MAX(B$2:B$25)"]])
def test_a_formula_over_the_cases_is_never_taken_for_one(survey, row, tmp_path):
    survey.type([row], "A27")
    survey.select("B:D")
    assert "row 27 looks like a summary" in survey.press("Analyze")
    with pytest.raises(clustersheet.DataError, match="row 27 looks like a summary"):
        clustersheet.analyze(survey.vba.save(tmp_path / "saved.xlsx"), "v0:v2")


def test_our_own_results_beside_the_data_are_not_clustered(survey):
    survey.enter("=CLUSTER_LABELS(B1:D25, 2)", "F1")
    survey.select("B5")
    assert 'being results: "Cluster"' in survey.press("Analyze")
    assert record(survey)["Clustering variables"] == "v0 (B), v1 (C), v2 (D)"


def test_numbers_for_headers_are_known_in_a_table_and_asked_about_elsewhere(survey):
    survey.type([[6, 12, 18]], "B1")
    assert "could be the header or the first case" in survey.press("Analyze")
    sheet = survey.app.ActiveSheet
    sheet.ListObjects.Add(1, sheet.Range("A1:E25"), None, 1)
    survey.press("Analyze")
    assert record(survey)["Clustering variables"] == "6 (B), 12 (C), 18 (D)"


def test_a_partial_selection_finds_its_own_tables_header(survey):
    survey.type([["absent"] * 3], "B5")
    survey.type([["country", 2019, 2020], *(row[:3] for row in ROWS[1:])], "A28")
    for cells, variables in ("B8:C25", "v0 (B), v1 (C)"), ("B28:C52", "2019 (B), 2020 (C)"):
        survey.select(f"Sheet1!{cells}")
        survey.press("Dendrogram")
        name = survey.app.ActiveSheet.Name
        assert record(survey, name)["Clustering variables"] == variables
    assert record(survey, name)["Data"].endswith("rows 29 to 52")


def test_a_longer_list_beside_the_data_adds_no_cases(survey):
    survey.type([["code", "meaning"], *([number, "text"] for number in range(40))], "H1")
    survey.press("Set up")
    survey.press("Analyze")
    assert record(survey)["Data"].endswith("rows 2 to 25")
    assert not any(str(text).startswith("Only") for text in record(survey))


def test_a_users_sheet_may_have_a_name_of_ours(excel):
    excel.press("Open example")
    excel.app.ActiveWorkbook.Worksheets.Add().Name = "Profiles"
    excel.type(ROWS, "A1")
    excel.select("B1:D25")
    excel.press("Dendrogram")
    assert record(excel, "Dendrogram")["Data"].endswith("sheet Profiles, rows 2 to 25")


def test_results_are_not_analyzed_by_a_second_click(survey):
    survey.press("Analyze")
    for sheet in ("Summary", "Cases"):
        survey.select(f"{sheet}!B2")
        assert survey.press("Analyze").startswith("Go to the sheet with the data")


def test_a_hidden_column_inside_the_selection_is_left_out(survey):
    survey.cells("C:C").Hidden = True
    survey.press("Analyze")
    assert record(survey)["Clustering variables"] == "v0 (B), v2 (D)"


@pytest.mark.parametrize(
    ("typed", "selected", "cause"),
    [
        ({"C9": "tall"}, "B:D", 'Cell Sheet1!C9 in column "v1" holds "tall"'),
        ({"C9": -99}, "B:D", "click Set up"),
        ({}, "B1:B25,D1:D20", "Cell Sheet1!D21"),
        ({}, "K1:L9", "The selection is empty"),
        ({}, "E1:E25", "no column of numbers"),
        ({}, "B1:D2", "Too few cases"),
        ({}, "B1:D1", "Too few cases"),
    ],
)
@pytest.mark.parametrize("button", ["Analyze", "Z-scores"])
def test_an_error_is_plain_and_changes_nothing(survey, button, typed, selected, cause):
    for address, value in typed.items():
        survey.type([[value]], address)
    survey.select(selected)
    before = survey.state
    assert cause in survey.press(button)
    assert (survey.failed, survey.sheets, survey.state) == (True, ["Sheet1"], before)


@pytest.mark.parametrize("fault", ["none", "python", "engine", "library"])
def test_excels_settings_are_restored_whatever_happens(survey, monkeypatch, fault):
    def wreck(*given):
        survey.app.Calculation, survey.app.ScreenUpdating = -4105, True
        raise ZeroDivisionError("planted")

    survey.app.Calculation, survey.app.ScreenUpdating = MANUAL, False
    if fault == "python":
        monkeypatch.setattr(commands, "run_recipe", wreck)
    elif fault == "engine":
        survey.outside.connect = lambda *given: wreck
    survey.outside.library_loads = fault != "library"
    message = survey.press("Analyze")
    assert survey.state == (False, True, MANUAL, False)
    assert survey.failed == (fault != "none")
    assert "Traceback" not in message
    assert survey.run("ClustersheetHost", "1", "opening", "", "", "") == "?"


def test_progress_shows_and_escape_stops_the_run(survey, monkeypatch):
    shown = []

    def key_state(key):
        shown.append(survey.app.StatusBar)
        return 0x8000 * ("Esc" in shown[-1])

    monkeypatch.setattr(sys.modules["win32api"].GetAsyncKeyState, "side_effect", key_state)
    assert survey.press("Analyze") == "Stopped. Nothing was added."
    assert "clustersheet: Reading the data" in shown
    assert (survey.sheets, survey.app.StatusBar) == (["Sheet1"], False)


@pytest.mark.parametrize("obstacle", ["protected", "xls", "csv", "copy fails midway"])
def test_where_sheets_cannot_be_added_they_open_as_a_new_workbook(survey, obstacle):
    book = survey.app.ActiveWorkbook
    if obstacle == "protected":
        book.Protect("secret", True)
        book.ActiveSheet.Protect("secret")
    elif obstacle == "copy fails midway":
        survey.copy_fails_after = 3
    else:
        survey.set_format({"xls": XLS, "csv": CSV}[obstacle])
    assert "workbook of their own" in survey.press("Analyze")
    assert [sheet.Name for sheet in book.Sheets] == ["Sheet1"]
    assert survey.sheets == RESULTS


def test_a_onedrive_workbook_with_a_hidden_last_sheet(survey):
    survey.model.active_book.path = "https://example.invalid/personal/Documents"
    sheets = survey.app.ActiveWorkbook.Worksheets
    sheets.Add(None, sheets(1)).Visible = 0
    survey.select("Sheet1!B:D")
    assert survey.press("Analyze") == ""
    assert survey.app.ActiveSheet.Name == "Summary"


def test_with_no_workbook_open_each_button_works_or_says_so(excel):
    opening = dict.fromkeys(["New from template", "Open example", "Open SPSS example"], "Start")
    opening["Help"] = "Help"
    for label in excel.buttons.keys() - {"Self-test", "Restart engine", "Plan"}:
        message = excel.press(label)
        if label in opening:
            assert (message, excel.app.ActiveSheet.Name) == ("", opening[label])
            assert excel.app.ActiveWorkbook.Path == ""
            excel.app.ActiveWorkbook.Close(False)
        else:
            assert message.startswith("Open a workbook first")
        assert excel.books == []


def test_the_empty_template_takes_a_selection_until_roles_are_given(excel):
    excel.press("New from template")
    assert "Too few cases" in excel.press("Analyze")
    excel.type(ROWS, "Data!A1")
    excel.select("Setup!A1")
    assert "Choose the columns to cluster" in excel.press("Analyze")
    excel.select("Data!B:C")
    excel.press("Analyze")
    assert clusters(excel) == expected(range(24), ["v0", "v1"])
    excel.type([["Cluster"], ["Cluster"]], "Setup!B8")
    excel.press("Analyze")
    assert record(excel, "Summary 2")["Clustering variables"] == "v1 (C), v2 (D)"


@pytest.mark.parametrize(("selected", "cases"), [("B:D", range(24)), ("B6:D20", range(4, 19))])
def test_set_up_records_the_selection_for_analyze_and_the_command_line(
    survey, tmp_path, selected, cases
):
    survey.app.ActiveSheet.Name = "Zoë's data"
    survey.app.ActiveWorkbook.Worksheets.Add().Name = "Setup"  # someone else's
    survey.select(f"Zoë's data!{selected}")
    assert survey.press("Set up") == ""
    setup = last_delivery(survey)["Setup 2"]
    roles = [[cell.value for cell in row] for row in setup["A6:B10"]]
    assert roles == [[name, "Cluster" if name[0] == "v" else None] for name in FRAME]
    assert any("Outcome" in rule.formula1 for rule in setup.data_validations.dataValidation)
    assert not any(cell.data_type == "f" for row in setup for cell in row)
    assert "Setup sheet already" in survey.press("Set up")

    survey.type([["Outcome"]], "Setup 2!B10")
    saved = clustersheet.analyze(survey.vba.save(tmp_path / "saved.xlsx"), **QUICK).cases
    survey.press("Analyze")
    assert clusters(survey) == expected(cases) == dict(zip(saved.row, saved.cluster, strict=True))
    assert record(survey)["Outcomes"] == "group (E)"


def test_set_up_in_a_csv_file_copies_the_data_into_the_template(survey):
    survey.set_format(CSV)
    survey.cells("3:3").Hidden = True
    assert "copy of the data" in survey.press("Set up")
    assert survey.sheets == ["Start", "Data", "Setup"]
    survey.press("Analyze")
    assert clusters(survey) == expected(case for case in range(24) if case != 1)


def test_quick_steps_each_add_one_sheet(survey, tmp_path):
    for label in ("Z-scores", "Compare k", "Dendrogram", "Z-scores"):
        survey.select("Sheet1!B1:D25")
        assert survey.press(label) == ""
        (tmp_path / "step.xlsx").write_bytes(survey.delivered[-1])
        assert '"ok": true' in run_tool("ooxml-validator", tmp_path / "step.xlsx")
        if label != "Z-scores":
            assert record(survey, label)["Data"].endswith("rows 2 to 25")
    assert survey.sheets == ["Sheet1", "Z-scores", "Compare k", "Dendrogram", "Z-scores 2"]
    z = clustersheet.analyze(FRAME, "v0:v2", **QUICK).cases.filter(like="z_").to_numpy()
    assert survey.read("Z-scores!B2:D25") == pytest.approx(z, rel=1e-15)


def test_compare_linkages_follows_the_spss_examples_setup(excel):
    excel.press("Open SPSS example")
    assert excel.press("Compare linkages") == ""
    assert len(last_delivery(excel)["Compare linkages"]._charts) == 4
    assert record(excel, "Compare linkages")["Distance"] == "sqeuclidean"


def test_a_quick_step_prefers_selected_cells_to_setup(excel):
    excel.press("Open example")
    excel.press("Dendrogram")
    assert "amotivation" in record(excel, "Dendrogram")["Clustering variables"]
    excel.select("Data!B:B,E:E")
    excel.press("Dendrogram")
    assert record(excel, "Dendrogram 2")["Clustering variables"] == "intrinsic (B), study_hours (E)"


def test_help_lists_every_button_and_formula(excel):
    excel.press("Help")
    assert {*excel.buttons, *FORMULAS} <= set(record(excel, "Help"))


def test_restart_stops_the_server_that_was_started(survey):
    survey.press("Z-scores")
    assert "stopped" in survey.press("Restart engine")
    (started, first), (stopped, last) = survey.outside.commands
    assert (stopped, first, last) == (started, 1, -1)
