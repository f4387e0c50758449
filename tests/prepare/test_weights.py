"""Counts give the expanded file's results, and sampling weights those of R's survey package."""

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from scipy.spatial.distance import cdist

import clustersheet
from clustersheet import DataError, OptionError
from clustersheet.cli import main
from clustersheet.options.families import FAMILIES
from helpers import (
    QUICK,
    SHARED,
    analyze,
    formula,
    needs_shared,
    planted,
    repeated_in_r,
    run_r,
    same_partition,
)
from saved_helpers import on_the_score_sheet, scored

RANDOM = np.random.default_rng(0)
CASES, GROUPS = planted(gap=3.5, sizes=(30, 25, 20))
FRAME = CASES.assign(
    y=(GROUPS + RANDOM.normal(size=75)).round(3),
    kind=RANDOM.choice(["a", "b", "c"], 75),
    w=np.exp(0.6 * RANDOM.normal(size=75) + 0.2 * CASES.v0).round(4),
    times=RANDOM.integers(0, 4, 75),
)
FRAME.loc[[3, 40], "y"] = FRAME.loc[[5, 50], "kind"] = None
CHECKED = {"outcomes": "y,kind", "null_sets": 2, "resamples": 3, "starts": 3, "k_range": (2, 4)}


def figures(analysis, *more):
    found = analysis.to_dict()
    return {
        k: v for k, v in found.items() if k not in ("cases", "text", "weights", "cautions", *more)
    }


@pytest.mark.parametrize("method", FAMILIES)
def test_counts_give_exactly_the_expanded_files_results(method):
    frame = FRAME.assign(v1=FRAME.v1.mask(FRAME.index % 9 == 0))
    expanded = frame.loc[frame.index.repeat(frame.times)]
    options = CHECKED | {"method": method, "split": "odd-even"}
    counted = analyze(frame, weight="times", weights_are="counts", **options)
    whole = analyze(expanded, **options)
    assert figures(counted, "medoids") == figures(whole, "medoids")
    assert counted.cases.cluster.loc[expanded.index].equals(whole.cases.cluster)


@pytest.mark.parametrize("method", ["ward-kmeans", "within", "pam", "lpa"])
def test_sampling_weights_depend_on_neither_their_scale_nor_the_order_of_rows(method):
    other = FRAME.assign(w=FRAME.w * 1234.5).sample(frac=1, random_state=0)
    one, two = (analyze(each, weight="w", method=method, **CHECKED) for each in (FRAME, other))
    assert figures(one, "schedule", "medoids") == figures(two, "schedule", "medoids")


@pytest.mark.parametrize("method", [each for each in FAMILIES if each != "within"])
def test_whole_sampling_weights_give_the_partition_of_repeated_rows(method):
    options = {"method": method, "k": 3, "standardize": "none", "lpa_model": "EEI"}
    frame = FRAME.assign(w=FRAME.times + 1)
    repeated = analyze(frame.loc[frame.index.repeat(frame.w)], **options).cases.cluster
    weighted = analyze(frame, weight="w", **options).cases.cluster
    assert same_partition(weighted.loc[repeated.index], repeated)


def test_within_linkage_takes_the_weighted_mean_over_pairs():
    found = analyze(FRAME[:12], weight="w", method="within", standardize="none")
    pairs = np.outer(FRAME.w[:12], FRAME.w[:12]) * (1 - np.eye(12))
    expected = np.average(cdist(CASES[:12], CASES[:12]), weights=pairs)
    assert found.schedule.height.iloc[-1] == pytest.approx(expected)


SURVEY = """
suppressMessages(library(survey))
d <- read.csv('d.csv', na.strings = ''); s <- svydesign(~1, weights = ~w, data = d)
wald <- function(f) with(regTermTest(svyglm(f, s), ~factor(cluster)), c(Ftest, df, ddf, p))
table <- svychisq(~cluster + kind, subset(s, !is.na(kind)))
cat(format(digits = 15, c(
  wald(y ~ factor(cluster)), wald(y ~ v0 + v1 + v2 + factor(cluster)),
  table$statistic, table$parameter, table$p.value,
  coef(svyby(~y, ~cluster, s, svymean, na.rm = TRUE)), coef(svymean(~factor(cluster), s)),
  sqrt(coef(svyby(~v0, ~cluster, s, svyvar))))))
"""


def assert_equals_survey(frame, found, folder):
    frame.assign(cluster=found["cases"]["cluster"]).dropna(subset="cluster").to_csv(
        folder / "d.csv"
    )
    y, kind, tested = found["outcomes"]["y"], found["outcomes"]["kind"], ("f", "df1", "df2", "p")
    ours = [y[p + key] for p in ("", "added_") for key in tested] + [kind[key] for key in tested]
    ours += [*y["means"], *found["weights"]["shares"], *(c["sd"]["v0"] for c in found["clusters"])]
    assert ours == pytest.approx([*map(float, run_r(SURVEY, folder).split())], rel=1e-7)


@pytest.mark.parametrize("k", [2, 3, 5])
def test_tests_means_and_shares_equal_the_survey_packages(k, tmp_path):
    assert_equals_survey(
        FRAME, analyze(FRAME, weight="w", outcomes="y,kind", k=k).to_dict(), tmp_path
    )


@needs_shared
def test_a_real_weighted_survey(tmp_path):
    names = {"weight": "w", "Q2_1": "v0", "Q2_2": "v1", "Q2_3": "v2", "Q2_4": "y"}
    path, codes = SHARED / "data/nonvoters_weighted.csv", {"missing_codes": "-1", "k": 3}
    found = clustersheet.analyze(path, "Q2_1:Q2_10", weight="weight", **codes, **QUICK).to_dict()
    assert (found["n_used"], round(found["weights"]["effective_n"], 1)) == (5645, 5037.5)
    frame = pd.read_csv(path, na_values=-1).rename(columns=names | {"voter_category": "kind"})
    assert_equals_survey(
        frame, analyze(frame, weight="w", outcomes="y,kind", k=3).to_dict(), tmp_path
    )


@pytest.mark.parametrize("method", ["ward-kmeans", "average", "centroid", "kmeans", "pam", "lpa"])
@pytest.mark.parametrize("has_gaps", [False, True])
def test_the_r_script_finds_the_same_clusters(method, has_gaps, tmp_path):
    frame = FRAME.assign(v1=FRAME.v1.mask(has_gaps & (FRAME.index % 5 == 0)))
    model = "EEE" if has_gaps else "VVI"
    options = {"method": method, "k": 3, "k_range": (3, 3), "weight": "w", "lpa_model": model}
    results, printed = repeated_in_r(frame, tmp_path, **options)
    assert printed["Sizes"] == [each.size for each in results.clusters]
    assert printed["Average silhouette"] == pytest.approx([results.chosen.silhouette], abs=1e-4)
    if results.solution.model:
        assert printed["Log-likelihood"] == pytest.approx([results.solution.model.loglik], abs=0.01)


def test_the_r_script_expands_counts(tmp_path):
    results, printed = repeated_in_r(FRAME, tmp_path, weight="times", weights_are="counts", k=3)
    assert printed["Sizes"] == [each.size for each in results.clusters]


@pytest.mark.parametrize(
    ("value", "kind", "fault"),
    [(-1, None, "negative"), (None, None, "missing"), (1.5, "counts", "no whole number")],
)
def test_a_bad_weight_stops_the_run_at_its_cell(value, kind, fault):
    frame = FRAME.assign(w=1.0)
    frame.loc[6, "w"] = value
    with pytest.raises(DataError, match=f"Cell F8 .* {fault}"):
        analyze(frame, weight="w", weights_are=kind)


def test_a_weight_has_no_other_role_and_no_missing_codes():
    with pytest.raises(OptionError, match="is the weight"):
        analyze(FRAME, weight="v0")
    assert (
        analyze(FRAME, weight="times", weights_are="counts", missing_codes="3").results.n
        == FRAME.times.sum()
    )


@pytest.mark.parametrize("kind", ["sampling", "counts"])
def test_weights_reach_every_output_and_zero_weights_are_listed(kind, tmp_path, capsys):
    FRAME.to_csv(data := tmp_path / "data.csv", index=False)
    found = clustersheet.analyze(data, "v0:v2", weight="times", weights_are=kind, **CHECKED)
    found.to_excel(out := tmp_path / "out.xlsx")
    found.to_word(tmp_path / "out.docx")
    zeros = FRAME.times == 0
    assert found.cases.cluster.isna().tolist() == zeros.tolist()
    assert any(f"weight is 0: {zeros.idxmax() + 2}" in each for each in found.cautions)
    assert (
        ("design-based Wald" in found.text) == (kind == "sampling") == ("effective n" in found.text)
    )
    assert figures(clustersheet.analyze(out)) == figures(found)  # from the Setup sheet
    assert main(["verify", str(out)]) == 0
    own = found.cases.cluster[~zeros].tolist()
    assert scored(out, CASES[~zeros], capsys) == on_the_score_sheet(out, CASES[~zeros]) == own
    book = openpyxl.load_workbook(out)
    book["Data"].cell(int(FRAME.times.argmax()) + 2, 7, 7)
    book.save(out)
    assert main(["verify", str(out)]) == 1


def weighted_sav(frame, folder):
    """An SPSS file whose first column is switched on as the weight."""
    pyreadstat.write_sav(frame, path := folder / "study.sav")
    content = bytearray(path.read_bytes())
    content[76:80] = (1).to_bytes(4, "little")
    path.write_bytes(content)
    return path


def test_an_spss_files_weight_is_applied_and_whole_numbers_are_asked_about(tmp_path):
    def weights(column, **options):
        path = weighted_sav(FRAME[[column, "v0", "v1"]], tmp_path)
        return clustersheet.analyze(path, "v0,v1", **QUICK, **options).to_dict()["weights"]

    assert (weights("w")["kind"], weights("w", weight="none")) == ("sampling", None)
    assert weights("times", weights_are="counts")["effective_n"] == FRAME.times.sum()
    with pytest.raises(DataError, match="--weights-are counts"):
        weights("times")


@pytest.mark.parametrize("kind", ["sampling", "counts"])
def test_formulas_take_weights(kind):
    options = [["weight", "times"], ["weights_are", kind]]
    found = analyze(FRAME, k=3, outcomes="y", **dict(options))
    labels = formula("CLUSTER_LABELS", FRAME[[*CASES, "times"]], [[3.0]], None, options)
    assert [row[0] for row in labels[1:]] == found.to_dict()["cases"]["cluster"]
    tests = formula("CLUSTER_OUTCOME", labels, FRAME[["y"]], options, FRAME[["times"]])
    assert tests[6][1] == pytest.approx(found.outcomes.f["y"])


def test_a_weight_that_dwarfs_the_others_gets_a_caution():
    heavy = analyze(FRAME.assign(w=FRAME.w.mask(FRAME.index == 3, 500)), weight="w", k=3)
    assert any("effective n under 10" in each for each in heavy.cautions)
    assert "too few to trust means or tests" in heavy.text
    assert "heavy weights" not in analyze(FRAME, weight="w", k=3).text
