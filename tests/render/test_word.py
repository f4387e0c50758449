import getpass
import io
import json
import re
import subprocess
import sys
import zipfile

import docx
import matplotlib
import numpy as np
import pytest
from docx.enum.section import WD_ORIENTATION
from docx.shared import Inches
from matplotlib.figure import Figure as Canvas
from PIL import Image

import clustersheet
from clustersheet.document.blocks import Axis, Chart, Series
from clustersheet.render import lettering
from clustersheet.render.pictures import drawing, plotting
from clustersheet.render.word.paper import word_document
from clustersheet.report.manuscript import write_manuscript
from helpers import QUICK, analyze, libreoffice, planted, run_tool

NO_FONT = "\U000e0fff"  # a code that is not assigned to any letter
LABELS = ["Cost $\\bad{$ <b>&", "bell\x07 \u202eend", "{ PAGE } Тревога 不安", f"rare {NO_FONT}"]


def awkward():
    frame = planted(1, (25, 20, 15), 4)[0].set_axis(LABELS, axis=1)
    frame["group"] = np.random.default_rng(1).choice(["=1+1", "b"], len(frame))
    return clustersheet.analyze(frame, "A:E", method="average", distance="gower", k=3, **QUICK)


def crowded():
    frame = planted(1, [8] * 26, 22)[0]
    return analyze(frame, k=26, k_range=(26, 26), method="kmeans", starts=3)


@pytest.fixture(scope="module")
def papers(example):
    one = analyze(planted(sizes=(60,))[0], method="lpa", lpa_model="EEI", k_range=(1, 2))
    analyses = {"example": example, "awkward": awkward(), "crowded": crowded(), "one": one}
    return {
        name: (write_manuscript(each.results, illustrated=True), word_document(each.results))
        for name, each in analyses.items()
    }


@pytest.fixture(params=["example", "awkward", "crowded", "one"])
def paper(request, papers):
    return papers[request.param]


def opened(content):
    return docx.Document(io.BytesIO(content))


def in_style(document, style):
    return [each for each in document.paragraphs if each.style.name == style]


def shown(piece):
    return lettering.printable(str(piece))


def test_the_open_xml_validator_finds_nothing(paper, tmp_path):
    (tmp_path / "paper.docx").write_bytes(paper[1])
    assert json.loads(run_tool("ooxml-validator", tmp_path / "paper.docx"))["errors"] == []


def test_the_text_and_its_italics_are_the_manuscripts(paper):
    manuscript, document = paper[0], opened(paper[1])
    written = in_style(document, "Body Text") + in_style(document, "Bibliography")
    texts = [manuscript.warning, *manuscript.method, *manuscript.results, *manuscript.supplement]
    texts = [*filter(None, texts), *manuscript.references]
    assert [[(run.text, bool(run.italic)) for run in each.runs] for each in written] == [
        [(shown(span), span.italic) for span in text.spans()] for text in texts
    ]


def test_every_number_of_every_table_is_under_its_own_heading(paper):
    manuscript, document = paper[0], opened(paper[1])
    written = []
    for table in document.tables:
        rows = [[cell.text for cell in row.cells] for row in table.rows]
        n_headers = len(table._tbl.xpath("w:tr/w:trPr/w:tblHeader"))
        spanners = rows[0] if n_headers == 2 else [""] * len(rows[0])
        for name, *cells in rows[n_headers:]:
            places = zip(spanners[1:], rows[n_headers - 1][1:], cells, strict=True)
            written += [(name, *each) for each in places if each[2] not in ("", name)]
    assert sorted(written) == sorted(
        tuple(map(shown, (row.cells[0], column.spanner, column.heading, cell)))
        for table in manuscript.tables
        for row in table.rows
        for column, cell in zip(table.columns[1:], row.cells[1:], strict=False)
        if cell != ""
    )


def test_figures_are_called_out_in_order_and_described(paper):
    manuscript, document = paper[0], opened(paper[1])
    called = re.findall(r"Figure \d+", manuscript.text)
    assert called == [f"Figure {number + 1}" for number in range(len(document.inline_shapes))]
    assert called == [p.text for p in in_style(document, "Caption") if "Figure" in p.text]
    for shape, figure in zip(document.inline_shapes, manuscript.figures, strict=True):
        assert figure.charts[0].y.title in shape._inline.docPr.get("descr")
        assert not re.search(r"\b(sheet|your?)\b", str(figure.note), re.IGNORECASE)
        part = document.part.related_parts[shape._inline.xpath(".//a:blip/@r:embed")[0]]
        image = Image.open(io.BytesIO(part.blob))
        assert image.width / shape.width.inches == pytest.approx(300)
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_each_method_has_the_figures_that_it_needs(papers, example):
    titles = {name: " ".join(f.title for f in each[0].figures) for name, each in papers.items()}
    assert re.search("Number of Clusters.*Dendrogram.*Silhouette Plot.*Profiles", titles["example"])
    assert "Categories" in titles["awkward"]
    assert not re.search("Dendrogram|Number of", titles["crowded"])
    assert [figure.charts[0].y.title for figure in papers["one"][0].figures] == ["BIC"]
    assert "Figure" not in example.text


def test_the_page_is_in_apa_style(papers):
    document = opened(papers["example"][1])
    headings = [each.text for each in in_style(document, "Heading 1")]
    assert headings == ["Method", "Results", "References", "Supplement"]
    layout = {style.name: style.paragraph_format for style in document.styles}
    assert layout["Normal"].line_spacing == 2
    assert layout["Body Text"].first_line_indent == Inches(0.5)
    assert layout["Bibliography"].first_line_indent == -Inches(0.5)
    rules = document.element.xpath("//w:tblBorders/* | //w:tcBorders/*")
    assert {rule.tag.partition("}")[2] for rule in rules} == {"top", "bottom"}


def test_wide_tables_turn_the_page_and_then_continue(papers):
    document = opened(papers["crowded"][1])
    assert WD_ORIENTATION.LANDSCAPE in [section.orientation for section in document.sections]
    assert any("(continued)" in each.text for each in in_style(document, "Caption"))
    assert max(sum(c.width for c in table.columns) for table in document.tables) <= Inches(9)


def test_no_number_is_broken_across_lines(papers, tmp_path):
    manuscript, content = papers["crowded"]
    (tmp_path / "paper.docx").write_bytes(content)
    printed = run_tool(
        "pdftotext", "-raw", libreoffice(tmp_path / "paper.docx", "pdf") / "paper.pdf", "-"
    )
    numbers = {str(c) for table in manuscript.tables for row in table.rows for c in row.cells[1:]}
    assert numbers - {""} <= set(printed.split())


def test_users_text_stays_text(papers):
    document = opened(papers["awkward"][1])
    text = "\n".join(each.text for each in document.paragraphs)
    assert all(label in text for label in (LABELS[0], "bell end", LABELS[2]))
    assert not document.element.xpath("//w:fldSimple | //w:instrText")


def test_a_label_that_no_font_has_is_given_in_the_note(papers):
    notes = [each.text for each in in_style(opened(papers["awkward"][1]), "Note")]
    assert any(re.search(rf"\[[AB]\] = Rare {NO_FONT}", note) for note in notes)


def test_the_file_names_no_user_machine_or_other_program(papers):
    package = zipfile.ZipFile(io.BytesIO(papers["example"][1]))
    assert [name for name in package.namelist() if "docProps" in name] == ["docProps/core.xml"]
    properties = opened(papers["example"][1]).core_properties
    assert (properties.author, properties.last_modified_by, properties.comments) == ("", "", "")
    assert getpass.getuser().encode() not in package.read("docProps/core.xml")
    assert b"atplotlib" not in package.read("word/media/image1.png")


def test_pictures_plot_the_charts_numbers_against_true_ticks(papers):
    by_k, *_, profiles = (figure.charts[0] for figure in papers["example"][0].figures)
    plotting.plot(axes := Canvas().add_subplot(), by_k)
    assert axes.lines[0].get_xydata().T.tolist() == [by_k.series[0].x, by_k.series[0].y]
    assert [label.get_text() for label in axes.get_xticklabels()] == [*"23456"]
    assert [float(each.get_text()) for each in axes.get_yticklabels()] == pytest.approx(
        axes.get_yticks()
    )

    plotting.plot(axes := Canvas().add_subplot(), profiles, sideways=True)
    assert [line.get_xdata().tolist() for line in axes.lines[:3]] == [s.y for s in profiles.series]
    assert [label.get_text() for label in axes.get_yticklabels()] == profiles.categories
    assert len({line.get_marker() for line in axes.lines[:3]}) == 3


def test_a_heat_map_has_each_clusters_numbers_in_its_own_column():
    series = [Series("", [number / 10, -number], color=number) for number in range(1, 7)]
    chart = Chart(series, Axis(""), Axis("Mean", -6, 6), ["a", "b"])
    plotting.heat_map(axes := Canvas().add_subplot(), chart, 40)
    cells = {text.get_position(): text.get_text() for text in axes.texts}
    assert (cells[2.5, 0.5], cells[5.5, 1.5]) == ("0.30", "−6.00")
    assert axes.get_xticklabels()[2].get_text() == "3"


def test_the_users_own_plot_settings_neither_count_nor_change(papers):
    chart = papers["one"][0].figures[0].charts[0]
    plain = drawing.draw(chart, 3, 2)
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "black"}):
        assert drawing.draw(chart, 3, 2) == plain
        assert matplotlib.rcParams["text.usetex"]


def test_only_a_word_document_loads_its_slow_libraries():
    probe = "import sys, clustersheet.cli; print({'matplotlib', 'docx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
