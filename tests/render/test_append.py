"""Adding results must leave the user's workbook whole."""

import io
import json
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

import clustersheet
from clustersheet.reading.formats.package import Package
from clustersheet.render.excel.workbook import free_suffix, render_sheets
from clustersheet.render.ooxml.append import append_sheets
from clustersheet.report import build_report
from helpers import QUICK, SHARED, libreoffice, needs_shared, planted, run_tool

LISTS = {"[Content_Types].xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"}


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, edit):
    edited = edit(parts(path))
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in edited.items():
            archive.writestr(name, content)


def users_workbook(path):
    with xlsxwriter.Workbook(path) as book:
        money = book.add_format({"num_format": '"$"0.000', "font_color": "red"})
        sheet = book.add_worksheet("Survey")
        columns = [{"header": name} for name in "abc"]
        sheet.add_table(0, 0, 95, 2, {"data": planted()[0].to_numpy().tolist(), "columns": columns})
        sheet.write_comment("A2", "checked")
        sheet.conditional_format(
            "A2:A9", {"type": "cell", "criteria": ">", "value": 1, "format": money}
        )
        sheet.print_area("A1:C20")
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Survey!$A$2:$A$9"})
        book.add_chartsheet("Plot").set_chart(chart)
        book.add_worksheet("summary").write_formula("A1", "=SUM(Survey!A:A)", money, 12.5)
        book.define_name("Scores", "=Survey!$A$2:$A$96")
        if path.suffix == ".xlsm":
            book.add_vba_project(io.BytesIO(b"stands in for macros"), is_stream=True)
    return path


def add_results(source, name="out.xlsx"):
    clustersheet.analyze(source, "a,b,c", **QUICK).to_excel(source.with_name(name))
    return source.with_name(name)


@pytest.mark.parametrize("suffix", [".xlsx", ".xlsm"])
def test_only_the_lists_of_sheets_and_styles_change(tmp_path, suffix):
    source = users_workbook(tmp_path / f"in{suffix}")
    before, after = parts(source), parts(add_results(source, f"out{suffix}"))
    assert {name for name in before if after[name] != before[name]} == LISTS
    assert parts(source) == before


def test_a_macro_workbook_cannot_lose_its_extension(tmp_path):
    with pytest.raises(clustersheet.FileError, match=r"\.xlsm"):
        add_results(users_workbook(tmp_path / "in.xlsm"))


def test_names_styles_and_selection_end_up_on_the_right_sheets(tmp_path):
    book = openpyxl.load_workbook(add_results(users_workbook(tmp_path / "in.xlsx")))
    assert book.sheetnames[2:5] == ["summary", "Summary 2", "Segments 2"]
    assert book["summary"]["A1"].number_format == '"$"0.000'
    assert book["Cases 2"]["D2"].number_format == '#.00;"−"#.00'
    assert book["Summary 2"]["A1"].font.b
    assert book["Survey"].print_area == "'Survey'!$A$1:$C$20"
    assert book["Cases 2"].print_title_rows == "$1:$1"
    assert [sheet.title for sheet in book.worksheets if sheet.sheet_view.tabSelected] == ["Survey"]


def test_a_second_run_adds_sheets_but_no_styles(tmp_path):
    once = add_results(users_workbook(tmp_path / "in.xlsx"))
    twice = add_results(once, "twice.xlsx")
    assert openpyxl.load_workbook(twice).sheetnames[-1] == "Score 3"
    assert parts(twice)["xl/styles.xml"] == parts(once)["xl/styles.xml"]


def with_prefixes(content):
    for name in ("xl/workbook.xml", "xl/styles.xml"):
        prefixed = re.sub(rb"<(/?)(?=\w+[ />])", rb"<\1x:", content[name])
        content[name] = prefixed.replace(b"xmlns=", b"xmlns:x=", 1)
    return content


def without_styles(content):
    for name in ("xl/_rels/workbook.xml.rels", "[Content_Types].xml"):
        content[name] = re.sub(rb"<[^<]*styles\.xml[^>]*>", b"", content[name])
    del content["xl/styles.xml"]
    return content


@pytest.mark.parametrize("edit", [dict, with_prefixes, without_styles])
def test_no_new_validator_errors(tmp_path, edit):
    source = users_workbook(tmp_path / "in.xlsx")
    if edit is without_styles:
        planted()[0].set_axis([*"abc"], axis=1).to_excel(source, index=False)
    rewrite(source, edit)
    before, after = (
        json.loads(run_tool("ooxml-validator", each)) for each in (source, add_results(source))
    )
    assert after["errors"] == before["errors"]


@needs_shared
@pytest.mark.parametrize(
    "source", sorted(SHARED.glob("workbooks/*.xls[xm]")), ids=lambda path: path.name
)
def test_any_workbook_stays_whole(tmp_path, example, source):
    package, target = Package(source.read_bytes()), tmp_path / source.name
    sheets = render_sheets(build_report(example.results), free_suffix(package.sheet_parts()))
    target.write_bytes(append_sheets(package, Package(sheets)))
    before, after = parts(source), parts(target)
    assert {name for name in before if after[name] != before[name]} <= LISTS
    old, new = (json.loads(run_tool("ooxml-validator", each)) for each in (source, target))
    assert [error for error in new["errors"] if error not in old["errors"]] == []


def test_charts_look_the_same_in_a_workbook_that_another_program_wrote(tmp_path):
    pictures = []
    for engine in ("xlsxwriter", "openpyxl"):
        source = tmp_path / f"{engine}.xlsx"
        planted()[0].set_axis([*"abc"], axis=1).to_excel(source, index=False, engine=engine)
        results = add_results(source, f"{engine}_results.xlsx")
        # Saving again writes down what LibreOffice took each chart to mean.
        resaved = parts(libreoffice(results, "xlsx") / results.name)
        charts = b"".join(resaved[name] for name in sorted(resaved) if "charts/chart" in name)
        settings = rb"<c:(?:smooth|dispBlanksAs|delete|minorTickMark|varyColors|show\w+Name) [^>]*>"
        pictures.append(re.findall(settings, charts))
    assert pictures[0] == pictures[1]
    assert b'<c:smooth val="0"/>' in pictures[1]
    assert b'<c:smooth val="1"/>' not in pictures[1]


def test_results_run_again_after_libreoffice_has_saved_them(example, example_workbook):
    resaved = libreoffice(example_workbook, "xlsx") / example_workbook.name
    assert clustersheet.analyze(resaved).to_dict() == example.to_dict()
