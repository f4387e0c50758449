"""The buttons that plan, score, verify, export and test, pressed in the built add-in's VBA."""

import io
from pathlib import Path

import docx
import openpyxl
import pytest

import clustersheet
from clustersheet.document.text import say
from clustersheet.options import from_keywords
from clustersheet.render.excel import score_sheet
from clustersheet.report import manuscript
from clustersheet_excel.formulas import FORMULAS
from clustersheet_excel.ribbon import commands, self_test
from helpers import planted
from saved_helpers import draw_otherwise

OK, CANCEL = 1, 2  # as VBA numbers a dialog's buttons
FRAME = planted(sizes=(14, 10))[0]
ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]


def last_delivery(excel, sheet):
    return openpyxl.load_workbook(io.BytesIO(excel.delivered[-1]))[sheet]


@pytest.fixture
def analyzed(excel):
    """With rows 4 and 5 hidden."""
    excel.new(ROWS)
    excel.cells("4:5").Hidden = True
    excel.select("A1:C25")
    assert excel.press("Analyze") == ""
    return excel


def test_plan_works_with_no_workbook_and_then_follows_its_sheet(excel, monkeypatch):
    make_plan, quick = commands.make_plan, from_keywords({"per_group": 5, "studies": 20})
    monkeypatch.setattr(commands, "make_plan", lambda given, _: make_plan([*quick, *given]))
    assert excel.press("Plan") == ""
    cell = next(c for c in last_delivery(excel, "Plan")["A"] if c.value == "Expected groups")
    excel.type([[5]], f"B{cell.row}")
    assert excel.press("Plan") == ""
    assert ("5 per group", 25) in [row[:2] for row in last_delivery(excel, "Plan 2").values]


def test_verify_uses_the_recorded_filter_even_after_it_is_cleared_and_the_list_sorted(analyzed):
    assert "still follow" in analyzed.press("Verify")
    analyzed.cells("Sheet1!4:5").Hidden = False
    analyzed.type([[0.5]], "Sheet1!A4")
    assert "still follow" in analyzed.press("Verify")
    analyzed.type(ROWS[:0:-1], "Sheet1!A2")
    assert "have been sorted" in analyzed.press("Verify")
    analyzed.type([[0.5]], "Sheet1!A2")
    assert "no longer follow" in analyzed.press("Verify")


def test_compare_and_remove_results_touch_only_our_sheets(analyzed):
    def names():
        return [sheet.Name for sheet in analyzed.app.Workbooks(1).Sheets]

    first = names()
    assert "needs two sets of results" in analyzed.press("Compare")
    analyzed.select("Sheet1!A1:B25")
    assert analyzed.press("Analyze") == ""
    assert analyzed.press("Compare") == ""
    assert "From Summary to Summary 2" in str([*last_delivery(analyzed, "Compare").values])
    both = names()
    analyzed.select("Summary!A1")
    analyzed.press("Remove results", CANCEL)
    assert names() == both
    assert 'Removed "Summary"' in analyzed.press("Remove results", OK)
    assert names() == [name for name in both if name == "Sheet1" or name not in first]


def test_score_takes_the_results_from_the_other_open_workbook(analyzed):
    assert analyzed.press("Score").startswith("Go to the sheet with the new cases")
    analyzed.new([row[::-1] for row in (ROWS[0], ROWS[24], ROWS[1])])
    assert "Placed 2 of 2 rows" in analyzed.press("Score")
    assert [row[:2] for row in last_delivery(analyzed, "Scored").values][1:] == [(2, 2), (3, 1)]


def test_export_to_word_overwrites_nothing_and_refuses_stale_results(
    analyzed, tmp_path, monkeypatch
):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    for _ in range(2):
        assert analyzed.press("Export to Word").startswith(f"Wrote {tmp_path}")
    for path in sorted(tmp_path.glob("*.docx")):
        assert "We clustered 22 cases" in " ".join(p.text for p in docx.Document(path).paragraphs)
    analyzed.type([[0.5]], "Sheet1!A2")
    assert "Click Analyze" in analyzed.press("Export to Word")
    assert len(list(tmp_path.glob("*.docx"))) == 2


def test_score_gives_the_analyzed_sheet_its_own_clusters_and_leaves_hidden_rows_out(analyzed):
    own = [row[:2] for row in last_delivery(analyzed, "Cases").values][1:]
    analyzed.select("Sheet1!A1")
    assert analyzed.press("Score").endswith("Hidden, filtered out or not chosen: 2.")
    assert [row[:2] for row in last_delivery(analyzed, "Scored").values][1:] == own


@pytest.fixture
def opened(excel, tmp_path, monkeypatch):
    """Results with formulas, in a workbook whose sheet needs its reading options."""
    monkeypatch.setattr(score_sheet, "N_ROWS", 0)  # the fewest, since each is calculated here
    texts = (FRAME * 100 + 2000).round().map(lambda value: f"{value:,.0f}".replace(",", "."))
    texts.iloc[2, 0] = "-95"
    texts.to_excel(tmp_path / "in.xlsx", sheet_name="Wave", index=False)
    options = {"decimal": "comma", "missing_codes": "lowest to -1", "rows": (2, 24)}
    found = clustersheet.analyze(tmp_path / "in.xlsx", "A:C", null_sets=2, resamples=2, **options)
    found.to_excel(tmp_path / "out.xlsx")
    excel.open(tmp_path / "out.xlsx")
    excel.select("Wave!A1")
    return found


def test_score_reads_the_analyzed_sheet_as_the_run_did(excel, opened):
    assert excel.press("Score").startswith("Placed 22 of 23 rows")
    scored = [row[1] for row in last_delivery(excel, "Scored").values][1:]
    assert scored == [*opened.to_dict()["cases"]["cluster"], None]


def test_verify_checks_the_formulas_and_the_charts_numbers(excel, opened, tmp_path):
    assert "still follow" in excel.press("Verify")
    excel.cells("Score!A14").Formula = "=1"
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Checks"]
    number = next(c for c in sheet[1] if "behind the charts" in str(c.value)).offset(2).coordinate
    excel.type([[0.5]], f"Checks!{number}")
    message = excel.press("Verify")
    assert "The formula in Score!A14 has been changed" in message
    assert f"Checks!{number} has been changed" in message


def test_export_to_word_never_differs_from_the_sheets_in_silence(
    excel, opened, tmp_path, monkeypatch
):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    assert excel.press("Export to Word").endswith('from the results on "Summary".')
    monkeypatch.setattr(manuscript, "_software", lambda *_: say("Other words."))
    assert "its text differs from the APA sheet’s" in excel.press("Export to Word")
    draw_otherwise(monkeypatch)
    assert "still follow" in excel.press("Verify")
    assert "other figures than the sheets: baselines" in excel.press("Export to Word")
    assert len(list(tmp_path.glob("*.docx"))) == 2


@pytest.mark.parametrize(
    ("button", "advice"), [("Score", "Open the workbook with"), ("Verify", "Run the analysis")]
)
def test_without_results_they_say_what_to_do(excel, button, advice):
    excel.new(ROWS)
    assert advice in excel.press(button)


def test_the_self_test_passes_and_leaves_only_its_report(excel):
    excel.new(ROWS)
    assert excel.press("Self-test") == f"Self-test: {len(excel.buttons) + 16} passed, 0 failed."
    assert set(FORMULAS) < {row[0] for row in last_delivery(excel, "Self-test").values}
    assert len(excel.books) == 2
    assert [sheet.Name for sheet in excel.app.Workbooks(1).Sheets] == ["Sheet1"]


def test_the_self_test_can_fail(excel, monkeypatch):
    monkeypatch.setattr(self_test, "MANY_ROWS", 700)
    excel.copy_fails_after = 0
    assert excel.press("Self-test").endswith(" failed.")
    assert ("Analyze", "FAIL") in [row[:2] for row in last_delivery(excel, "Self-test").values]
