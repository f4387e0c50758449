"""A handful of remote rows is named first and is no group, while a real small group is found."""

import io
import json

import docx
import numpy as np
import openpyxl
import pytest

from clustersheet.analysis.export import export_findings
from clustersheet.document.blocks import Notice
from clustersheet.options.families import FAMILIES
from clustersheet.render.word.paper import word_document
from clustersheet.report import assembly, summary
from helpers import analyze, frame_of, planted, same_partition


def clean(n=120, seed=0):
    """Two groups, with scores near 17 and 23."""
    return (planted(seed, (n // 2, n - n // 2), gap=6)[0] + 17).round(2)


def spoiled(fault, n_rows, n=120):
    frame = clean(n)
    frame.iloc[:n_rows] = fault(frame.to_numpy()[:n_rows], frame.to_numpy()[n_rows:])
    return frame


def with_last(value):
    return lambda rows, _: np.column_stack([rows[:, :2], np.full(len(rows), value)])


def subtotals(rows, rest):
    return [part.sum(axis=0) for part in np.array_split(rest, len(rows))]


FAULTS = {
    "a lost decimal mark": (lambda rows, _: rows * [1, 1, 100], "misplaced decimal mark"),
    "meters for centimeters": (lambda rows, _: rows / [1, 1, 100], "other units"),
    "pounds for kilograms": (lambda rows, _: rows * [1, 1, 2.2046], "other units"),
    "cents throughout": (lambda rows, _: rows * 100 + 0.5, "other units"),
    "a high code": (with_last(555), "code for a missing value"),
    "a negative code": (with_last(-44), "code for a missing value"),
    "zero as a code": (with_last(0), "code for a missing value"),
    "totals": (subtotals, "a total or an aggregate"),
    "zeros": (lambda rows, _: rows * 0, "filled with zeros"),
    "a test respondent": (lambda rows, _: rows * 0 + 1, "a test response"),
}


def strays_of(analysis):
    return sorted(each.case for cluster in analysis.results.clusters for each in cluster.strays)


@pytest.mark.parametrize(("n_rows", "n"), [(1, 24), (3, 120), (6, 120)])
@pytest.mark.parametrize("fault", FAULTS)
def test_each_kind_of_slip_is_named_with_its_cause(fault, n_rows, n):
    spoil, cause = FAULTS[fault]
    # In mid-table and with codes waved through, so that the reader does not stop at them first.
    frame = frame_of(np.roll(spoiled(spoil, n_rows, n), 8, axis=0))
    analysis = analyze(frame, k=3, missing_codes="none")
    assert strays_of(analysis) == list(range(8, 8 + n_rows))
    rows = ", ".join(str(row) for row in range(10, 10 + n_rows))
    assert f"Look at row{'s' if n_rows > 1 else ''} {rows}" in analysis.cautions[0]
    assert cause in analysis.cautions[0]


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("method", [each for each in FAMILIES if each != "lca"])
def test_under_every_method(method, k):
    frame = clean()
    frame.loc[[4, 70], "v2"] = 1750, 1810
    analysis = analyze(frame, method=method, k=k, starts=3, lpa_model="EEI")
    assert "1810 in cell C72" in analysis.cautions[0]
    assert "not a group" in analysis.clusters.name[analysis.cases.cluster[70]]


def test_under_lca_where_they_cannot_take_a_class_they_are_outliers():
    frame = clean()
    frame.loc[[4, 70], "v2"] = 1750, 1810
    found = analyze(frame, method="lca")
    assert found.cases.outlier[[4, 70]].all()
    assert "were outliers" in found.text


def test_a_dozen_slips_in_a_large_file():
    frame = clean(12_000)
    frame.loc[:11, "v2"] *= 1000
    assert strays_of(analyze(frame)) == list(range(12))


def test_the_world_among_countries():
    random = np.random.default_rng(0)
    values = np.exp(random.normal(3, 1, (80, 1)) + random.normal(0, 0.5, (80, 3)))
    analysis = analyze(frame_of(np.vstack([values, values.sum(axis=0)])[np.r_[:30, 80, 30:80]]))
    assert strays_of(analysis) == [30]
    assert "a total or an aggregate" in analysis.cautions[0]


def test_a_slip_that_stays_in_a_large_cluster_hides_no_other():
    frame = clean()[["v2"]]
    frame.loc[:5, "v2"] *= 1000
    frame.loc[50, "v2"] *= 100
    assert strays_of(analyze(frame, k=2)) == list(range(6))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("n", "size", "shift", "spread"),
    [
        (100, 10, [6, 6, 0], 1),
        (100, 10, [9, 0, 0], 1),
        (1000, 15, [7, -7, 7], 1),
        (60, 5, [5, 5, -5], 0.3),
        (60, 8, [30, 30, 30], 1),
    ],
)
def test_a_real_small_group_keeps_its_name(n, size, shift, spread, seed):
    values = np.random.default_rng(seed).normal(size=(n, 3))
    values[:size] = values[:size] * spread + shift
    analysis = analyze(frame_of((values + 10).round(2)))
    assert size in analysis.clusters.n.tolist()
    assert not strays_of(analysis)
    assert "high" in analysis.clusters.name.iloc[-1].lower()


def test_a_rare_yes_and_the_top_of_a_rating_scale_are_no_slips():
    random = np.random.default_rng(0)
    answers = np.vstack([random.normal(6.5, 0.5, (8, 6)), random.normal(3, 0.8, (92, 6))])
    flagged = clean().assign(v2=[1] * 6 + [0] * 114)
    for frame, size in (frame_of(answers.round().clip(1, 7)), 8), (flagged, 6):
        analysis = analyze(frame)
        assert size in analysis.clusters.n.tolist()
        assert not strays_of(analysis)


@pytest.fixture(scope="module")
def typo():
    frame = clean().assign(who=[f"secret{case}" for case in range(120)])
    frame.loc[7, "v2"] = 1750.25
    return analyze(frame, id="who", null_sets=19, resamples=2, compare_linkages=True)


def test_the_notice_comes_first_everywhere(typo, tmp_path):
    found = typo.to_dict()
    notice = found["cautions"][0]["message"]
    assert found["cautions"][0]["kind"] == "stray-rows"
    assert "row 9 (secret7): v2 is 1750.25 in cell C9" in notice
    assert repr(typo) == f"<Analysis of 120 cases. {notice}>"
    steps = assembly.compare_report, assembly.dendrogram_report, assembly.linkages_report
    pages = [step(typo.results).sheets[0].blocks for step in steps]
    for blocks in summary.findings(typo.results), *pages:
        assert blocks[1] == Notice(notice, "caution")
        assert blocks.count(blocks[1]) == 1

    opening = f"Cluster {typo.k} was not a group, but arose from one stray case. In Row 9 "
    assert typo.text.startswith(opening + "(secret7) of the data, where v2 was 1,750.25")
    document = docx.Document(io.BytesIO(word_document(typo.results)))
    assert document.paragraphs[0].text.startswith(opening + "of the data")
    typo.to_excel(tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert book["Summary"]["A2"].value == notice
    assert book["APA"]["A2"].value.startswith(opening)
    shown = " ".join(str(cell) for sheet in book for row in sheet.values for cell in row if cell)
    assert "Very high" not in shown
    assert "Are they well separated?" not in shown


def test_the_cluster_has_no_profile_and_the_record_no_id(typo):
    assert typo.clusters.name.iloc[-1] == "Stray case, not a group"
    assert f"Cluster {typo.k} (“" not in typo.text
    assert "strong structure" not in typo.text
    stored = {key: each for key, each in export_findings(typo.results).items() if key != "cautions"}
    assert "secret" not in json.dumps(stored)


def test_rows_of_zeros_earn_no_verdict():
    frame = (planted(sizes=(100,), gap=0)[0] + 17).round(2)
    frame.iloc[:8] = 0
    analysis = analyze(frame, null_sets=19)
    assert analysis.results.evidence.is_clearer  # the silhouette alone is fooled
    assert analysis.to_dict()["verdict"] == {"clusters": None}
    assert "thus evidence" not in analysis.text


def test_strays_in_several_clusters_have_different_names_in_any_order_of_rows():
    frame = clean()
    frame.loc[3, "v0"], frame.loc[90, "v2"] = 1900, -44.5
    analysis, turned = (analyze(each, k=3) for each in (frame, frame[::-1]))
    assert analysis.clusters.name.tolist()[1:] == [f"Stray case {c}, not a group" for c in "AB"]
    assert analysis.clusters.equals(turned.clusters)
    assert analysis.cautions[0].startswith("Clusters 2 and 3 are not groups")


def test_the_remedy_for_a_code_gives_the_clean_result_and_spares_other_columns():
    frame = spoiled(with_last(0), 4).rename(columns={"v2": "cost, net"})
    frame["v0"] = (frame.v0 - frame.v0[50]).round(2)  # a true zero
    options = {"variables": [*frame], "k": 3}
    notice = analyze(frame, **options).cautions[0]
    codes = notice.partition("If so, add ")[2].partition(" to Missing codes")[0]
    mended = analyze(frame, missing_codes=codes, **options)
    assert mended.results.n == 116
    assert same_partition(mended.cases.cluster[4:], analyze(frame[4:], **options).cases.cluster)


def test_a_slip_in_a_scale_is_traced_to_its_item():
    frame = clean().assign(v3=clean(seed=1).v2)
    frame.loc[10, "v3"] *= 100
    assert "in cell D12" in analyze(frame, items="v2:v3=both").cautions[0]


def test_wholesale_customers_are_a_group_and_subtotals_are_none():
    random = np.random.default_rng(0)
    retail = random.lognormal([3.8, 1.5, 3], 0.2, (300, 3)).round(1)
    wholesale = (retail[:8] * [40, 7, 22]).round(1)
    sums = np.array([part.sum(axis=0) for part in np.array_split(retail, 8)]) * [1, 1, 0.03]
    for rows, n_strays in (wholesale, 0), (sums, 8):
        assert len(strays_of(analyze(frame_of(np.insert(retail, 99, rows, axis=0))))) == n_strays
