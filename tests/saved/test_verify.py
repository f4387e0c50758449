"""Whether saved results still follow from their data."""

import datetime
import shutil
from dataclasses import replace
from functools import reduce
from operator import getitem

import numpy as np
import openpyxl
import pandas as pd
import pytest

import clustersheet
from clustersheet import DataError
from clustersheet.analysis import clustering
from clustersheet.analysis.export import export_findings
from clustersheet.cli import main
from clustersheet.methods.finishing import fit_any_number
from clustersheet.reading.layout.finding import find_table
from clustersheet.reading.screening import refusals
from clustersheet.reading.values.column_reader import ColumnReader
from clustersheet.render.excel import result_sheets as rendering
from clustersheet.saved import recovery
from helpers import QUICK, analyze, frame_of, libreoffice, planted, ratings
from saved_helpers import draw_otherwise

FRAME, GROUPS = planted(gap=4)
FRAME["y"] = GROUPS + np.random.default_rng(0).normal(size=95) / 3
FRAME["kind"] = ["low, or so", "high_x", "mid"] * 31 + ["mid", None]
FRAME["who"] = [f"p{case}" for case in range(95)]
FRAME.loc[3, "v1"] = None
FRAME.loc[7, ["v0", "v1", "v2", "y", "kind"]] = None
OPTIONS = {"outcomes": "y,kind", "id": "who", "null_sets": 3, "resamples": 3}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("verify") / "study.xlsx"
    analyze(FRAME, **OPTIONS).to_excel(path)
    return path


@pytest.fixture
def verify(original, tmp_path, capsys):
    def after(edit=None, path=original, *flags):
        if edit:
            book = openpyxl.load_workbook(path)
            edit(book)
            book.save(path := tmp_path / "edited.xlsx")
        status = main(["verify", str(path), *flags])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return after


def put(sheet, cell, value):
    return lambda book: book[sheet].__setitem__(cell, value)


def swap(sheet, one, other):
    def edit(book):
        cells = book[sheet]
        cells[one], cells[other] = cells[other].value, cells[one].value

    return edit


def reverse(name):
    def edit(book):
        rows = list(book[name].values)[1:]
        for cells, values in zip(book[name].iter_rows(min_row=2), reversed(rows), strict=True):
            for cell, value in zip(cells, values, strict=True):
                cell.value = value

    return edit


def without(*sheets):
    return lambda book: [book.remove(book[name]) for name in sheets]


def move_a_column(book):
    book["Data"].move_range("A1:A96", cols=6)


def add_a_cluster(book):
    book["Summary"].insert_rows(11)
    book["Summary"]["B11"], book["Summary"]["C11"] = 40, 0.4


HARMLESS = {
    "a column in the results": lambda book: book["Summary"].insert_cols(3),
    "nothing": None,
    "sorting the data": reverse("Data"),
    "sorting the cases": reverse("Cases"),
    "moving a column": move_a_column,
    "a title over the data": lambda book: book["Data"].insert_rows(1, 2),
    "another column": put("Data", "G1", "notes"),
    "a note": put("Summary", "A60", "Checked on Monday"),
    "a note beyond the record": put("Summary", "AZ1", "mine"),
    "a row in the results": lambda book: book["Checks"].insert_rows(9),
    "a copy of a column": put("Data", "H1", "v1"),
    "other options on Setup": lambda book: book["Setup"].delete_rows(5, 40),
    "renaming the data": lambda book: setattr(book["Data"], "title", "Wave 1"),
    "renaming the summary": lambda book: setattr(book["Summary"], "title", "Read me"),
    "renaming a sheet with charts": lambda book: setattr(book["Tree"], "title", "Ward's tree"),
    "deleting the ids from Cases": lambda book: book["Cases"].delete_cols(2),
    "a case to score": put("Score", "E30", 1.5),
    "deleting rows to score in": lambda book: book["Score"].delete_rows(100, 200),
    "deleting a sheet": lambda book: book.remove(book["Cases"]),
}


@pytest.mark.parametrize("edit", HARMLESS)
def test_what_changes_no_result_is_no_change(edit, verify):
    status, message = verify(HARMLESS[edit])
    assert (status, "still follow" in message) == (0, True), message
    assert ("have been sorted" in message) == (edit == "sorting the data")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (put("Data", "B12", 0.5), "analyzed in row 12 is no longer there"),
        (put("Data", "D20", 1), "row 20"),
        (put("Data", "E3", "mid"), "row 3"),
        (put("Data", "A30", "refused"), "row 30"),
        (lambda book: book["Data"].append([1, 2, 3, 4, "mid", "new"]), "new values in row 97"),
        (put("Data", "F97", "silent"), "number of incomplete rows"),
        (lambda book: book["Data"].delete_rows(40), "row 40"),
        (put("Data", "A1", "w0"), 'no column "v0"'),
        (swap("Data", "F2", "F60"), "rows 2, 60"),
        (swap("Summary", "B8", "B10"), "in Summary!B"),
        (put("Cases", "C2", 3), 'sheet "Cases", under "Cluster"'),
        (put("Summary", "B9", 999), "in Summary!B9 has been changed"),
        (lambda book: book["Summary"].move_range("B8:E8", cols=1), "C8 has left its column"),
        (add_a_cluster, "Row 11 was added to a table"),
        (lambda book: setattr(book["Summary"].row_dimensions[4], "hidden", True), "in row 4"),
        (put("Score", "E9", 0), "in Score!E9 has been changed"),
    ],
)
def test_a_change_is_named(edit, cause, verify):
    status, message = verify(edit)
    assert (status, cause in message) == (1, True), message


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (("sizes", 0), "sizes 1 was"),
        (("clusters", 1, "mean", "v0"), "clusters 2 mean v0 was"),
        (("clusters", 0, "silhouette"), "clusters 1 silhouette was"),
        (("k_table", 1, "within_ss"), "k_table 3 within_ss was"),
        (("outcomes", "y", "f"), "outcomes y f was"),
        (("outcomes", "kind", "counts", 0, 2), "outcomes kind counts mid 1 was"),
    ],
)
def test_a_recorded_figure_that_the_data_do_not_give_is_a_change(
    path, cause, verify, tmp_path, monkeypatch
):
    def with_a_fault(results):
        findings = export_findings(results)
        reduce(getitem, path[:-1], findings)[path[-1]] += 1
        return findings

    monkeypatch.setattr(rendering, "export_findings", with_a_fault)
    analyze(FRAME, outcomes="y,kind").to_excel(tmp_path / "faulty.xlsx")
    status, message = verify(None, tmp_path / "faulty.xlsx")
    assert (status, cause in message) == (1, True), message


@pytest.mark.parametrize("method", ["ward-kmeans", "average"])
def test_a_case_that_the_method_would_place_elsewhere_is_a_change(
    method, verify, tmp_path, monkeypatch
):
    def with_a_stray(method, points, ks, random):
        fit = fit_any_number(method, points, ks, random)
        fit.solutions[3].labels[0] = (fit.solutions[3].labels[0] + 1) % 3
        return fit

    monkeypatch.setattr(clustering, "fit_any_number", with_a_stray)
    monkeypatch.setattr(clustering, "with_ties_settled", lambda method, points, fit: fit)
    analyze(FRAME, method=method, k=3).to_excel(tmp_path / "faulty.xlsx")
    status, message = verify(None, tmp_path / "faulty.xlsx")
    assert (status, "would put these cases in another cluster: row" in message) == (1, True)


@pytest.mark.parametrize("method", ["kmeans", "lpa"])
def test_other_random_draws_and_starts_are_no_change(method, verify, tmp_path, monkeypatch):
    frame = frame_of(np.random.default_rng(0).random((90, 5)).round(6))
    options = {"method": method, "k": 5, "starts": 4, "null_sets": 2, "resamples": 2}
    options |= {"lpa_model": "EEI", "k_range": (5, 5)}
    then = analyze(frame, **options)
    then.to_excel(path := tmp_path / "then.xlsx")
    draw_otherwise(monkeypatch)
    assert analyze(frame, **options).clusters.code[1] != then.clusters.code[1]
    for gone in [], ["Cases", "Score"]:
        status, message = verify(without(*gone), path)
        assert status == 0, message
    assert verify(put("Data", "A2", 0.5), path)[0] == 1
    assert verify(put("Cases", "B2", 9), path)[0] == 1


@pytest.mark.parametrize("gone", [(), ("Cases",)])
def test_later_rules_about_rows_and_codes_are_no_change(gone, verify, monkeypatch):
    def with_fewer_cases(grid, options):
        table = find_table(grid, options)
        return replace(table, rows=[row for row in table.rows if row not in (4, 8)])

    def refuse(*_, **__):
        raise DataError("A new question.")

    monkeypatch.setattr(recovery, "find_table", with_fewer_cases)
    monkeypatch.setattr(refusals, "refuse_case_numbers", refuse)
    delete = without(*gone)
    status, message = verify(delete)
    assert status == 0, message
    assert verify(lambda book: [delete(book), book["Data"].append([1, 2, 3])])[0] == 1


def test_another_order_of_an_outcomes_levels_is_no_change(verify, monkeypatch):
    def backwards(reader, column):
        found = categories(reader, column)
        codes = np.where(found.codes < 0, -1, len(found.levels) - 1 - found.codes)
        return replace(found, levels=found.levels[::-1], codes=codes)

    categories = ColumnReader.categories
    monkeypatch.setattr(ColumnReader, "categories", backwards)
    status, message = verify()
    assert status == 0, message


def test_sorting_is_a_change_when_the_split_follows_the_rows(verify, tmp_path):
    analyze(FRAME, split="odd-even").to_excel(path := tmp_path / "split.xlsx")
    assert verify(None, path)[0] == 0
    assert "odd-even split follows it" in verify(reverse("Data"), path)[1]


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_it_works_after_libreoffice_has_saved_the_file(suffix, original, verify, tmp_path):
    copy = shutil.copy(original, tmp_path / "study.xlsx")
    status, message = verify(None, libreoffice(copy, suffix) / f"study.{suffix}")
    assert status == 0, message


@pytest.mark.parametrize(
    "options",
    [
        {"variables": "A:C", "rows": (10, 80), "drop_outliers": True, "compare_linkages": True},
        {"variables": "v1", "items": "A:A=s,v2=s", "reversed": "v2", "missing_codes": "v0:5"},
        {"variables": "v0:v3", "method": "lpa", "starts": 2, "k_range": (1, 1)},
        {"variables": "v0,v1,text", "method": "pam", "distance": "gower", "levels": "text=b<a<c"},
    ],
)
def test_every_kind_of_option_is_recorded(options, verify, tmp_path):
    ratings().assign(text=list("abc") * 40).to_csv(tmp_path / "in.csv", sep=";", index=False)
    found = clustersheet.analyze(tmp_path / "in.csv", null_sets=2, resamples=2, **options)
    found.to_excel(path := tmp_path / "out.xlsx")
    status, message = verify(None, path)
    assert status == 0, message


def test_values_of_seventeen_digits_survive_libreoffice(verify, tmp_path):
    values = np.random.default_rng(0).normal(size=(200, 3)) * [1, 1e8, 1e-4]
    analyze(frame_of(values)).to_excel(path := tmp_path / "long.xlsx")
    status, message = verify(None, libreoffice(path, "xlsx") / path.name)
    assert status == 0, message


@pytest.mark.parametrize(
    "ids",
    [
        [123456789012345678 + case for case in range(20)],
        [1e15 + case for case in range(20)],
        pd.date_range("2020-01-01", periods=20, freq="h", tz="UTC"),
        pd.date_range("1899-12-25", periods=20, freq="25h"),
        pd.date_range("2020-01-01", periods=20, freq="500ms"),
        [datetime.time(hour, 30) for hour in range(20)],
    ],
)
def test_ids_of_every_kind_stay_distinct_and_verify(ids, verify, tmp_path):
    analyze(planted(sizes=(10, 10))[0].assign(who=ids), id="who").to_excel(
        path := tmp_path / "a.xlsx"
    )
    book = openpyxl.load_workbook(path)
    assert (
        len({c.value for c in book["Data"]["D"]})
        == len({c.value for c in book["Cases"]["B"]})
        == 21
    )
    assert verify(None, path)[0] == 0


def test_a_renamed_heading_is_a_change_and_its_column_is_said_to_be_unchecked(verify):
    status, message = verify(put("Cases", "C1", "Group"))
    assert (status, 'not checked: the cases’ "Cluster"' in message) == (1, True)


def test_the_cases_are_checked_under_another_name(verify):
    def edit(book):
        book["Cases"]["C2"], book["Cases"].title = 3, "People"

    assert 'on sheet "People", under "Cluster"' in verify(edit)[1]


def test_a_second_sample_in_the_workbook_is_verified_too(verify, tmp_path):
    with pd.ExcelWriter(tmp_path / "waves.xlsx") as writer:
        for wave in (1, 2):
            planted(wave)[0].to_excel(writer, sheet_name=f"W{wave}", index=False)
    found = clustersheet.analyze(
        tmp_path / "waves.xlsx", "A:C", sheet="W2", second_sheet="W1", **QUICK
    )
    found.to_excel(path := tmp_path / "out.xlsx")
    assert verify(lambda book: setattr(book["W2"], "title", "Main"), path)[0] == 0
    assert verify(put("W1", "A2", 8.5), path)[0] == 1
    assert verify(lambda book: book.remove(book["W2"]), path)[0] == 2


def test_a_later_run_under_the_same_names_is_not_taken_for_edits(original, verify, tmp_path):
    book = openpyxl.load_workbook(original)
    book["Summary"].title = "First try"
    for name in book.sheetnames[4:]:
        del book[name]
    book.save(tmp_path / "kept.xlsx")
    clustersheet.analyze(tmp_path / "kept.xlsx", k=2).to_excel(both := tmp_path / "both.xlsx")
    assert verify(None, both, "--results", "First try")[0] == 0
    assert verify(None, both, "--results", "APA")[1].startswith('The results on "Summary"')


def test_the_newest_results_are_taken_unless_others_are_named(original, verify, tmp_path):
    book = openpyxl.load_workbook(original)
    book["Data"]["A2"] = 0.25
    book.save(tmp_path / "edited.xlsx")
    clustersheet.analyze(tmp_path / "edited.xlsx").to_excel(both := tmp_path / "both.xlsx")
    assert verify(None, both)[0] == verify(None, both, "--results", "2")[0] == 0
    assert verify(None, both, "--results", "Summary")[0] == 1
    assert verify(None, both, "--results", "Summary 3")[0] == 2


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda book: book.remove(book["Data"]), 'has no sheet "Data"'),
        (lambda book: book.remove(book["Summary"]), "Summary sheet, and is gone"),
        (put("Data", "A5", "=1+1"), "saved without their results"),
        (put("Summary", "AB1", "{}"), "was changed or cut short"),
        (put("Summary", "AA1", "clustersheet record, format 99, abc"), "a newer clustersheet"),
    ],
)
def test_results_that_cannot_be_checked_are_bad_input(edit, cause, verify):
    status, message = verify(edit)
    assert (status, cause in message) == (2, True), message
