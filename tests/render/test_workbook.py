"""The result sheets, read back by openpyxl, the Open XML validator and LibreOffice."""

import json
import re
import zipfile
from itertools import pairwise

import numpy as np
import openpyxl
import pandas as pd
import pytest
from lxml import etree

import clustersheet
from clustersheet.cli import main
from clustersheet.document.blocks import Figure, Page
from clustersheet.reading.formats.files import Workbook
from clustersheet.render.palette import color_of
from clustersheet.report import build_report
from clustersheet.report.charts.dendrogram import dendrogram
from helpers import QUICK, analyze, frame_of, libreoffice, planted, ratings, run_tool

RESULT_SHEETS = ["Summary", "Segments", "Cases", "Choose k", "Profiles", "Tree", "Checks", "APA"]
HOSTILE = [
    "=1+1",
    "@SUM(A1)",
    "Wow!A1",
    "<r>a & b</r>",
    "_x000D_",
    "bell\x07",
    "{0} *x* [red]",
    "007",
]


@pytest.fixture(scope="module")
def book(example_workbook):
    return openpyxl.load_workbook(example_workbook, rich_text=True)


def awkward_analysis():
    frame, _ = planted(sizes=(12, 10, 8), n_variables=len(HOSTILE))
    frame = frame.set_axis(HOSTILE, axis=1)
    frame["=id"] = [f"{HOSTILE[n % 8]}" for n in range(30)]
    frame["+kind"], frame["-y"] = frame["=id"][::-1].to_numpy(), np.arange(30.0) ** 9
    frame.iloc[4, 0] = np.nan
    return clustersheet.analyze(frame, HOSTILE, id="=id", outcomes=["+kind", "-y"], null_sets=2)


ANALYSES = {
    "awkward text": awkward_analysis,
    "tiny": lambda: analyze(frame_of([1, 2, 4]), null_sets=3),
    "wide": lambda: analyze(planted(sizes=[12] * 11, n_variables=30)[0], k=11, null_sets=1),
    "large and tied": lambda: analyze(ratings(n=3000, n_variables=2), null_sets=1),
}


@pytest.fixture(scope="module", params=["example", *ANALYSES])
def any_workbook(request, example_workbook, tmp_path_factory):
    if request.param == "example":
        return example_workbook
    path = tmp_path_factory.mktemp("workbook") / "results.xlsx"
    ANALYSES[request.param]().to_excel(path)
    return path


def cells(sheet):
    return [cell for row in sheet.iter_rows() for cell in row if cell.value is not None]


def table(sheet, title, first_stub, n_rows, n_columns):
    top = next(cell.row for cell in cells(sheet) if str(cell.value) == title)
    row = next(cell.row for cell in cells(sheet) if cell.row > top and cell.value == first_stub)
    return list(sheet.iter_rows(row, row + n_rows - 1, 2, n_columns + 1))


def values(rows):
    return np.array([[cell.value for cell in row] for row in rows], float)


def figures(analysis):
    pages = [sheet for sheet in build_report(analysis.results).sheets if isinstance(sheet, Page)]
    return {b.title: b for page in pages for b in page.blocks if isinstance(b, Figure)}


def test_sheets_and_their_charts(book):
    assert book.sheetnames == ["Start", "Data", "Setup", *RESULT_SHEETS, "Score"]
    assert [len(book[name]._charts) for name in RESULT_SHEETS] == [0, 0, 0, 3, 5, 2, 4, 0]


def test_cases(book, example, example_workbook):
    sheet, shown = book["Cases"], pd.read_excel(example_workbook, "Cases", engine="openpyxl")
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", "A1:Q251")
    ours = example.cases[["row", "cluster", "silhouette", "neighbor", "z_intrinsic"]].astype(float)
    np.testing.assert_allclose(
        shown[["Row", "Cluster", "Silhouette", "Neighbor", "z intrinsic"]], ours
    )
    assert shown.student.tolist() == list(range(1, 251))


def test_cases_line_up_with_the_source_and_say_why_a_row_was_left_out(tmp_path):
    (tmp_path / "data.csv").write_text("id,x,y\n007,1,2\n8,#N/A,\n\n9,2,2\n10,8,9\n11,9,9\n")
    clustersheet.analyze(tmp_path / "data.csv", "x,y", id="id", **QUICK).to_excel(
        tmp_path / "out.xlsx"
    )
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx")["Cases"].values)[1:]
    assert [row[:3] for row in rows] == [
        *[(2, "007", 1), (3, 8, None), (4, None, None), (5, 9, 1), (6, 10, 2), (7, 11, 2)]
    ]
    assert rows[1][-2] == "Missing x (B3: #N/A), y (C3: empty)"


def test_apa_tables_hold_unrounded_numbers_in_apa_formats(book, example):
    first = "1. " + example.clusters.name[1]
    centers = table(book["APA"], "Table 1", first, 3, 7)
    expected = np.column_stack([example.clusters.n, example.centers["mean"], example.centers["z"]])
    np.testing.assert_allclose(values(centers), expected)
    by_k = table(book["APA"], "Table 2", "2 clusters", 5, 6)
    medians = example.baselines.pivot(index="k", columns="baseline", values="median")
    np.testing.assert_allclose(values(by_k), example.k_table.join(medians[["shuffled", "normal"]]))
    hours = example.outcomes.loc["study_hours"]
    checks = values(table(book["APA"], "Table 3", first, 3, 3))
    np.testing.assert_allclose(checks.T, [example.clusters.silhouette, hours.means, hours.sds])
    assert by_k[0][0].number_format == '#.00;"−"#.00'
    assert centers[0][1].number_format == '#,##0.00;"−"#,##0.00'


def test_apa_text_is_on_the_sheet_with_italic_symbols(book, example):
    sheet = cells(book["APA"])
    assert set(example.text.split("\n\n")) <= {str(cell.value) for cell in sheet}
    runs = [run for cell in sheet if isinstance(cell.value, list) for run in cell.value]
    italic = {run.text for run in runs if not isinstance(run, str) and run.font.i}
    assert {"M", "SD", "n", "N", "F", "p", "z", "k", "R", "Note."} <= italic
    assert not any("η" in text for text in italic)


def test_summary_records_the_run_and_fits_a_screen(book, example):
    sheet = book["Summary"]
    record = {
        row[0]: row[1] for row in sheet.iter_rows(values_only=True) if isinstance(row[0], str)
    }
    assert record["Fingerprint of the data"] == example.to_dict()["fingerprint"]
    assert (record["Random seed"], record["Method"]) == ("2027", "ward-kmeans")
    assert clustersheet.__version__ in record["Software"]
    end = next(cell.row for cell in cells(sheet) if cell.value == "Record of this analysis")
    assert sum(sheet.row_dimensions[row].height or 15 for row in range(1, end)) < 380  # points


def test_a_cluster_has_one_number_name_and_color_in_every_chart(example, example_workbook):
    expected = {f"{n}. {name}": color_of(n)[1:] for n, name in example.clusters.name.items()}
    seen = []
    with zipfile.ZipFile(example_workbook) as archive:
        for part in (name for name in archive.namelist() if name.startswith("xl/charts/")):
            for series in etree.fromstring(archive.read(part)).iterfind(".//{*}ser"):
                if re.match(r"\d", name := series.findtext("{*}tx//{*}v")):
                    assert {each.get("val") for each in series.iterfind(".//{*}srgbClr")} == {
                        expected[name]
                    }
                    seen.append(name)
    assert len(seen) == 3 * 9


@pytest.mark.parametrize("sizes", [(5, 4, 3), (400, 300, 200)])
def test_the_dendrogram_cut_crosses_each_cluster_once(sizes):
    analysis = analyze(planted(sizes=sizes)[0])
    *branches, above, cut, leaves = dendrogram(analysis.results).charts[0].series
    for series, crossings in [*((each, 1) for each in branches), (above, 0)]:
        assert sum(min(ends) < cut.y[0] < max(ends) for ends in pairwise(series.y)) == crossings
        corners = pairwise(zip(series.x, series.y, strict=True))
        assert all(x1 == x2 or y1 == y2 for (x1, y1), (x2, y2) in corners)
    drawn = {y for series in (*branches, above) for y in series.y}
    assert drawn == {0, *analysis.schedule.height.tail(39)}
    if sum(sizes) > 40:
        assert (len(leaves.captions), sum(map(int, leaves.captions))) == (40, sum(sizes))


def test_up_to_200_cases_the_dendrogram_lies_on_its_side_with_whole_labels():
    ids = [f"The United Provinces of Somewhere {at}" for at in range(200)]
    analysis = analyze(planted(sizes=(120, 80))[0].assign(who=ids), id="who")
    (chart,) = figures(analysis)["Dendrogram"].charts
    assert sorted(chart.row_labels) == sorted(ids)
    assert {*analysis.schedule.height} < {x for series in chart.series for x in series.x}


def test_charts_plot_the_results(example):
    charts = {title: figure.charts[0].series for title, figure in figures(example).items()}
    assert [each.y for each in charts["Cluster profiles"]] == example.centers[
        "z"
    ].to_numpy().tolist()
    assert charts["Elbow plot"][0].y[1:] == example.k_table.within_ss.tolist()
    assert charts["Silhouette by number of clusters"][0].y == example.k_table.silhouette.tolist()
    raw = example.results.dataset.values
    for number, bars, dots in zip(
        (1, 2, 3), charts["Silhouette plot"], charts["Variables in pairs"], strict=False
    ):
        members = (example.cases.cluster == number).to_numpy(bool)
        assert [y for y in bars.y if y is not None] == sorted(example.cases.silhouette[members])[
            ::-1
        ]
        assert sorted(zip(dots.x, dots.y, strict=True)) == sorted(map(tuple, raw[members, :2]))


def test_result_sheets_stand_alone_and_hold_no_formula(any_workbook):
    book = openpyxl.load_workbook(any_workbook)
    for sheet in (book[name] for name in ["Data", *RESULT_SHEETS]):
        assert not [cell for cell in cells(sheet) if cell.data_type == "f"]
        assert all((row.height or 0) <= 409 for row in sheet.row_dimensions.values())
        for chart in sheet._charts:
            references = etree.tostring(chart._write(), encoding="unicode")
            assert set(re.findall(r"<f>'?(.*?)'?!", references)) == {sheet.title}


def test_users_text_stays_as_typed(tmp_path):
    awkward_analysis().to_excel(tmp_path / "out.xlsx")
    rows = Workbook("out.xlsx", (tmp_path / "out.xlsx").read_bytes()).grid("Cases").rows
    assert [row[1] for row in rows[:9]] == ["=id", *HOSTILE]


def test_it_verifies(any_workbook, capsys):
    assert main(["verify", str(any_workbook)]) == 0, capsys.readouterr().out


def test_the_open_xml_validator_finds_nothing(any_workbook):
    assert json.loads(run_tool("ooxml-validator", any_workbook))["errors"] == []


def test_every_sheet_prints_with_no_number_cut_off(any_workbook):
    printed = run_tool("pdftotext", libreoffice(any_workbook, "pdf") / "results.pdf", "-")
    assert "Cluster Sizes and Centers" in printed
    assert "###" not in printed
    assert "behind the charts" not in printed
