"""What is handed over: the segment table, short text and names, on simulated data."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats
from sklearn.decomposition import PCA

import clustersheet
from clustersheet import OptionError
from clustersheet.report.charts.maps import case_map
from helpers import analyze, class_answers, planted, run_r

GROUPS, TRUE = planted(sizes=(60, 50, 40))
RANDOM = np.random.default_rng(4)
FRAME = GROUPS.assign(
    spend=(20 + 2.0 * (TRUE == 0) + RANDOM.normal(0, 2, 150)).round(2),
    owns=np.where(RANDOM.random(150) < np.array([0.8, 0.55, 0.3])[TRUE], "yes", "no"),
    w=RANDOM.lognormal(0, 0.7, 150).round(3),
    who=[f"case {at}" for at in range(150)],
)
PAIRS = (0, 1), (0, 2), (1, 2)


def sheets(found, folder):
    """Each sheet's rows, without their empty cells at either end."""
    found.to_excel(folder / "out.xlsx", overwrite=True)
    return {
        sheet.title: [[*row] for row in sheet.values if any(each is not None for each in row)]
        for sheet in openpyxl.load_workbook(folder / "out.xlsx")
    }


def figures_and_letters(rows, label):
    rows = [[str(c) if not isinstance(c, int | float | None) else c for c in r] for r in rows]
    at = next(at for at, row in enumerate(rows) if label in row)
    columns = [place for place, c in enumerate(rows[at]) if isinstance(c, int | float)]
    has_letters = any("higher than" in str(c) for c in rows[at + 1])
    letters = [rows[at + 1][c] or "" for c in columns[1:4] if has_letters]
    return [rows[at][c] for c in columns], {
        (high, "ABC".index(low)) for high, own in enumerate(letters) for low in own.split()
    }


def by_holm(p_values):
    order = np.argsort(p_values)
    passed = np.cumprod(np.sort(p_values) * [3, 2, 1] < 0.05)
    return {PAIRS[at] for at in order[passed == 1]}


@pytest.mark.parametrize("weight", [None, "w"])
def test_segments_has_means_shares_and_indices(weight, tmp_path):
    rows = sheets(analyze(FRAME, outcomes="spend,owns", k=3, weight=weight), tmp_path)["Segments"]
    mass = FRAME.w if weight else np.ones(150)
    for label, values in (("Spend", FRAME.spend), ("Owns: yes", FRAME.owns == "yes")):
        total = np.average(values, weights=mass)
        order = np.argsort(-np.bincount(TRUE, mass))
        means = [np.average(values[at == TRUE], weights=mass[at == TRUE]) for at in order]
        indices = [round(100 * each / total) for each in means]
        assert figures_and_letters(rows, label)[0] == pytest.approx([total, *means, *indices])
    assert not figures_and_letters(rows, "V0")[1]


def test_letters_follow_tests_that_allow_for_the_pairs(tmp_path):
    rows = sheets(analyze(FRAME, outcomes="spend,owns", k=3), tmp_path)["Segments"]
    table = pd.crosstab(TRUE, FRAME.owns).to_numpy()
    p = [stats.chi2_contingency(table[[*pair]], correction=False).pvalue for pair in PAIRS]
    assert figures_and_letters(rows, "Owns: yes")[1] == by_holm(p) != set()
    p = stats.tukey_hsd(*(FRAME.spend[at == TRUE] for at in range(3)), equal_var=False).pvalue
    assert figures_and_letters(rows, "Spend")[1] == {pair for pair in PAIRS if p[pair] < 0.05}


def test_weighted_letters_follow_the_survey_package(tmp_path):
    found = analyze(FRAME, outcomes="owns", k=3, weight="w")
    FRAME.assign(c=found.cases.cluster - 1).to_csv(tmp_path / "d.csv")
    script = """suppressMessages(library(survey))
    all <- svydesign(~1, weights=~w, data=read.csv("d.csv"))
    for (out in 2:0) cat(svychisq(~c+owns, subset(all, c != out))$p.value, "")"""
    p = [*map(float, run_r(script, tmp_path).split())]
    letters = figures_and_letters(sheets(found, tmp_path)["Segments"], "Owns: yes")[1]
    assert {tuple(sorted(pair)) for pair in letters} == by_holm(p) != set()


def test_members_are_listed_only_on_request_and_from_the_most_typical(tmp_path):
    assert "case 1" not in str(sheets(analyze(FRAME, id="who", k=3), tmp_path)["Segments"])
    rows = sheets(analyze(FRAME, id="who", k=3, show_ids=True), tmp_path)["Segments"]
    z = stats.zscore(GROUPS)[:60]
    expected = np.argsort(np.linalg.norm(z - z.mean(axis=0), axis=1))
    assert [*map(int, re.findall(r"case (\d+)", str(rows)))][:60] == expected.tolist()


def test_the_map_is_of_the_principal_components():
    (figure,) = case_map(analyze(FRAME, k=3).results)
    ours = np.sort(np.abs([x for each in figure.charts[0].series for x in each.x]))
    theirs = PCA(1).fit_transform(stats.zscore(GROUPS, ddof=1))[:, 0]
    assert ours == pytest.approx(np.sort(abs(theirs)))


@pytest.mark.parametrize("gap", [0, 3, 8])
def test_the_default_text_is_short_and_the_rest_is_in_the_supplement(gap):
    found = clustersheet.analyze(planted(gap=gap)[0], "v0:v2", resamples=10)
    assert len(found.text.split()) <= 550
    assert "Davies–Bouldin" in found.supplement
    assert "Davies–Bouldin" not in found.text


def test_a_population_gets_no_tests_and_no_talk_of_samples(tmp_path):
    found = clustersheet.analyze(FRAME, "v0:v2", outcomes="spend,owns", describe=True)
    book = sheets(found, tmp_path)
    shown = [c for name in book.keys() - {"Setup", "Start"} for row in book[name] for c in row[:12]]
    words = " ".join(c for c in shown if isinstance(c, str) and not c.startswith("{"))
    assert "whole population" in words
    assert not re.search(r"\b(re)?sampl|significan|p [<=] \.", words)
    assert found.to_dict()["outcomes"]["spend"]["p"] is None
    assert found.to_dict()["verdict"]["clusters"] is None


def test_names_drop_units_and_a_number_is_stored_as_its_code(tmp_path):
    frame = GROUPS.set_axis(["depth_mm", "mass (kg)", "length_mm"], axis=1)
    found = clustersheet.analyze(
        frame, [*frame], k=3, names={"1": "Loyalists"}, null_sets=0, resamples=0
    )
    first, *others = found.clusters.name
    assert first == "Loyalists"
    assert not re.search("mm|kg", " ".join(others))
    assert any(
        {found.clusters.code[1], "Loyalists"} <= {*row} for row in sheets(found, tmp_path)["Setup"]
    )
    with pytest.raises(OptionError, match="only if the number of clusters is set"):
        analyze(GROUPS, names={"1": "Loyalists"})


def test_setup_folds_away_all_but_a_few_options_and_any_that_were_changed(tmp_path):
    analyze(GROUPS, seed=7).to_excel(tmp_path / "out.xlsx")
    setup = openpyxl.load_workbook(tmp_path / "out.xlsx")["Setup"]
    shown = [cell.value for cell in setup["E"]]
    assert shown.index("Cluster code") - shown.index("Option") < 12
    assert 7 in [cell.value for cell in setup["F"]]
    assert setup.column_dimensions["I"].hidden


def test_a_piece_of_a_small_group_is_not_called_stray():
    assert not analyze(planted(sizes=(14, 12, 10))[0], k=4).results.stray_clusters


def test_a_portrait_agrees_with_its_figures_under_a_transform(tmp_path):
    skewed = GROUPS.assign(v0=np.random.default_rng(2).lognormal(2, 2, 150))
    rows = sheets(analyze(skewed, k=4, transform="v0=rank"), tmp_path)["Segments"]
    claims = re.findall(r"(?i)(higher|lower) on ([^;']*)", str(rows).replace("−", "-"))
    assert len(claims) > 3
    for side, traits in claims:
        for own, total in re.findall(r"\((-?[\d.]+) against (-?[\d.]+)\)", traits):
            assert (float(own) > float(total)) == (side.lower() == "higher")


def test_a_populations_classes_are_neither_tested_nor_said_to_be_corrected(tmp_path):
    items, true = class_answers()
    found = analyze(
        items.assign(y=true), outcomes="y", method="lca", k=3, k_range=(3, 3), describe=True
    )
    assert "signific" not in found.text
    assert "errors of assignment" not in str(sheets(found, tmp_path)["Segments"])
