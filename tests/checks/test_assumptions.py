"""The four assumptions, and their remedies: scales and leaving out outliers."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import clustersheet
from clustersheet import ClustersheetError
from clustersheet.report.topics.assumptions import assumption_findings
from helpers import QUICK, analyze, frame_of, planted, with_supplement

R = json.loads((Path(__file__).parents[1] / "reference/checks.json").read_text())
ITEMS = pd.DataFrame(R["scale"]["items"], columns=["q1", "q2", "q3", "q4"])
ITEMS["other"] = np.random.default_rng(0).normal(size=80).round(6)
SCALE = {"variables": "other", "items": "q1:q4=worry", "reversed": "q2", **QUICK}


def doubted(analysis):
    return [each.name for each in assumption_findings(analysis.results) if each.doubts]


def with_far_cases(n=2, distance=40):
    frame = planted(sizes=(60, 50), n_variables=3, gap=6)[0]
    frame.iloc[:n, 2] += distance
    return frame


def test_clean_groups_raise_no_doubt():
    assert doubted(analyze(planted()[0], resamples=2)) == []


def test_near_duplicates_are_named_whatever_their_sign():
    frame = planted()[0]
    frame["v3"] = np.random.default_rng(1).normal(size=95) - frame.v0
    analysis = analyze(frame)
    assert analysis.to_dict()["assumptions"]["near_duplicates"] == [["v0", "v3"]]
    assert doubted(analysis) == ["Right variables"]


def test_a_scale_equals_psychs_and_survives_the_setup_sheet(tmp_path):
    analysis = clustersheet.analyze(ITEMS, **SCALE)
    found = analysis.to_dict()
    assert found["variables"] == ["other", "worry"]
    assert found["assumptions"]["alphas"]["worry"] == pytest.approx(R["scale"]["alpha"], abs=1e-12)
    expected = stats.zscore(R["scale"]["scores"], ddof=1)
    assert found["cases"]["z"]["worry"] == pytest.approx(expected)
    assert "the mean of four items, one of them reversed as 6 − x" in analysis.text
    analysis.to_excel(tmp_path / "out.xlsx")
    again = clustersheet.analyze(tmp_path / "out.xlsx").to_dict()
    assert [again[key] for key in ("clusters", "fingerprint")] == [
        found[key] for key in ("clusters", "fingerprint")
    ]


def test_a_forgotten_reverse_key_is_noticed():
    cautions = clustersheet.analyze(ITEMS, **SCALE | {"reversed": None}).cautions
    assert any("run against the others: q2." in each for each in cautions)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"item_range": (1, 4)}, "holds 5, outside the Answer range"),
        ({"reversed": "other"}, "is no scale's item"),
        ({"items": "q1:q3=worry,q4=wory"}, '"wory" needs two or more items'),
        ({"items": "q1:q4=other"}, "has a column's name"),
    ],
)
def test_a_scale_that_cannot_be_made_is_refused(change, cause):
    with pytest.raises(ClustersheetError, match=cause):
        clustersheet.analyze(ITEMS, **SCALE | change)


def test_each_raw_variables_share_of_the_distance():
    frame = planted()[0] * [1, 30, 3]
    analysis = analyze(frame, standardize="none")
    squares = ((frame.to_numpy()[:, None] - frame.to_numpy()) ** 2).sum(axis=(0, 1))
    shares = analysis.to_dict()["assumptions"]["distance_shares"]
    assert list(shares.values()) == pytest.approx(squares / squares.sum())
    assert "Comparable scales" in doubted(analysis)
    assert analyze(frame).to_dict()["assumptions"]["distance_shares"] is None


def test_small_and_unequally_spread_groups_are_doubted():
    assert "Compact, similar groups" in doubted(analyze(planted(sizes=(40, 30, 19))[0]))
    frame, groups = planted(sizes=(40, 40), n_variables=2, gap=0)
    frame[groups == 1] = frame[groups == 1] * 4 + 40
    assert "twice as spread out" in str(assumption_findings(analyze(frame).results)[2].found)


@pytest.mark.parametrize("r", R["data_sets"])
def test_mahalanobis_distances_equal_rs_even_beside_a_total(r):
    frame = frame_of(r["x"])
    for each in (frame, frame.assign(v3=frame.sum(axis=1))):
        cases = analyze(each).cases
        assert cases.mahalanobis.tolist() == pytest.approx(r["mahalanobis"], rel=1e-7)
        assert cases.outlier.tolist() == (stats.chi2.sf(r["mahalanobis"], 3) < 0.001).tolist()


@pytest.mark.parametrize(("distance", "k", "changes"), [(40, 3, True), (5, 2, False)])
def test_the_rerun_without_outliers_says_whether_the_profiles_change(distance, k, changes):
    analysis = analyze(with_far_cases(1, distance), k=k, resamples=1)
    assert analysis.to_dict()["assumptions"]["without_outliers"]["profiles_change"] is changes
    assert ("the profiles changed" in with_supplement(analysis)) is changes
    shift = analysis.results.without_outliers.largest_shift
    assert f"the largest move of a cluster’s mean was {shift:.2f}" in " ".join(
        with_supplement(analysis).split()
    )


def test_leaving_outliers_out_equals_deleting_their_rows():
    frame = with_far_cases()
    screened, deleted = analyze(frame, drop_outliers=True), analyze(frame[2:])
    assert screened.clusters.equals(deleted.clusters)
    assert screened.cases.cluster[:3].isna().tolist() == [True, True, False]
    assert screened.cases.outlier.sum() == 2
    assert "left out two cases" in screened.text
    assert "No case had to be left out for missing values" in screened.text


def test_a_sample_too_small_to_show_an_outlier_is_not_cleared():
    analysis = analyze(planted(sizes=(10, 10), n_variables=4)[0])
    assert "too few cases for Mahalanobis" in analysis.text
    assert "No extreme outliers" in doubted(analysis)


def test_an_outlier_that_decides_the_number_of_clusters_changes_the_profiles():
    analysis = analyze(with_far_cases(1, 60), resamples=1)
    assert analysis.k == 3
    assert "the number of clusters chosen was two" in analysis.text


def test_answers_that_may_not_fill_their_range_are_not_reversed_by_guess():
    with pytest.raises(ClustersheetError, match="run from 2 to 5"):
        clustersheet.analyze(ITEMS.clip(2), **SCALE)
    assert "as 6 − x" in clustersheet.analyze(ITEMS.clip(2), item_range=(1, 5), **SCALE).text
    with pytest.raises(ClustersheetError, match="holds 7, outside the Answer range"):
        clustersheet.analyze(
            ITEMS, second_sample=ITEMS.replace(5, 7), missing_codes="none", **SCALE
        )
