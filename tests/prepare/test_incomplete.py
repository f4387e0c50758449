"""Cases with gaps are kept, by their answers. The data are simulated, but for one file."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.metrics.pairwise import nan_euclidean_distances

import clustersheet
from clustersheet import OptionError
from clustersheet.checks.baselines import reference_draws
from clustersheet.cli import main
from clustersheet.options.families import FAMILIES
from clustersheet.report.scripts import r_script
from helpers import (
    QUICK,
    SHARED,
    analyze,
    formula,
    frame_of,
    needs_shared,
    planted,
    repeated_in_r,
    run_r,
)
from saved_helpers import on_the_score_sheet, scored


def groups_with_gaps(seed=0, n=120, p=6, share=0.15, apart=1.6):
    random = np.random.default_rng(seed)
    groups = np.arange(n) % 3
    values = apart * random.normal(size=(3, p))[groups] + random.normal(size=(n, p))
    return frame_of(np.where(random.random((n, p)) < share, np.nan, values.round(6))), groups


FRAME, GROUPS = groups_with_gaps()
FRAME.iloc[7, 1:] = np.nan
ENOUGH = FRAME.notna().sum(axis=1) >= 3


@pytest.mark.parametrize(("n_incomplete", "rule"), [(5, "drop"), (6, "keep")])
def test_auto_keeps_them_where_dropping_would_lose_over_five_percent(n_incomplete, rule):
    frame = groups_with_gaps(n=100, share=0)[0]
    frame.iloc[:n_incomplete, 0] = np.nan
    found = analyze(frame).to_dict()
    assert (found["incomplete"]["rule"], found["n_used"]) == (rule, 100 if rule == "keep" else 95)


def test_the_text_says_how_many_were_kept_and_what_the_complete_cases_give():
    found, alone = (
        analyze(FRAME, k=3),
        analyze(FRAME, k=3, incomplete="drop").cases.cluster.dropna(),
    )
    kept = FRAME[ENOUGH].isna().sum(axis=1)
    assert found.cases.cluster.notna().tolist() == ENOUGH.tolist()
    assert found.to_dict()["incomplete"] == {
        "rule": "keep",
        "n_kept": (kept > 0).sum(),
        "n_cells_missing": kept.sum(),
        "complete_only": {
            "n": len(alone),
            "ari": pytest.approx(adjusted_rand_score(alone, found.cases.cluster[alone.index])),
        },
    }
    for phrase in (
        f"We kept {(kept > 0).sum()} cases",
        "three of the six",
        "complete cases alone gave",
    ):
        assert phrase in found.text
    assert "listwise" not in found.text
    assert analyze(FRAME, min_answered=0.8).results.n == (FRAME.notna().sum(axis=1) >= 5).sum()


def test_centers_distances_and_silhouettes_go_by_the_answers():
    found, frame = analyze(FRAME, k=3), FRAME[ENOUGH]
    labels, z = found.cases.cluster[ENOUGH].to_numpy(int), (frame - frame.mean()) / frame.std()
    assert found.centers["mean"].to_numpy() == pytest.approx(
        frame.groupby(labels).mean().to_numpy()
    )
    squares = nan_euclidean_distances(z, z.groupby(labels).mean(), squared=True)
    assert (squares.argmin(axis=1) + 1).tolist() == labels.tolist()
    assert found.k_table.within_ss[3] == pytest.approx(squares.min(axis=1).sum())
    distances = nan_euclidean_distances(z)
    distances[np.isnan(distances)] = np.nanmean(distances)
    expected = silhouette_score(distances, labels, metric="precomputed")
    assert found.k_table.silhouette[3] == pytest.approx(expected, abs=1e-4)


def test_recovery_is_no_worse_than_after_scikit_learns_imputers():
    scores = []
    for seed in range(8):
        random, groups = np.random.default_rng(seed), np.arange(600) % 3
        values = 1.4 * (np.arange(12) % 3 == groups[:, None]) + random.normal(size=(600, 12))
        frame = frame_of(np.where(random.random(values.shape) < 0.2, np.nan, values))
        imputers = SimpleImputer(), KNNImputer(), IterativeImputer(max_iter=3, tol=1)
        frames = [frame, *(frame_of(each.fit_transform(frame)) for each in imputers)]
        labels = (analyze(f, k=3, k_range=(3, 3), min_answered=0.1).cases.cluster for f in frames)
        scores.append([adjusted_rand_score(groups, each) for each in labels])
    ours, *imputed = np.transpose(scores)
    for theirs in imputed:
        assert stats.ttest_rel(ours, theirs, alternative="less").pvalue > 0.1


@pytest.mark.parametrize("model", ["EEI", "VVI", "EEE", "VVV"])
def test_a_mixtures_likelihood_is_that_of_the_answers_and_is_at_a_maximum(model):
    found = analyze(FRAME, method="lpa", lpa_model=model, k=2, k_range=(2, 2), starts=8).results
    fit, cases = found.solution.model, found.points.values

    def loglik(means, covariances):
        total = 0
        for case, has in zip(cases, ~np.isnan(cases), strict=True):
            normals = (
                stats.multivariate_normal(m[has], c[has][:, has])
                for m, c in zip(means, covariances, strict=True)
            )
            total += np.log(fit.proportions @ [each.pdf(case[has]) for each in normals])
        return total

    assert loglik(fit.means, fit.covariances) == pytest.approx(fit.loglik, abs=1e-6)
    for step in (-0.02, 0.02):
        assert loglik(fit.means + step, fit.covariances) < fit.loglik
        assert loglik(fit.means, fit.covariances * (1 + step)) < fit.loglik


def test_reference_data_get_the_same_gaps():
    points = analyze(FRAME).results.points
    for draw in reference_draws(points, "z", numeric=True).values():
        assert (np.isnan(draw(np.random.default_rng(0))) == np.isnan(points.cases())).all()


def test_the_verdict_finds_groups_and_invents_none():
    def verdict(apart, seed):
        return analyze(groups_with_gaps(seed, apart=apart)[0], null_sets=19).results.verdict

    assert [verdict(0, seed) for seed in range(4)] + [verdict(2.5, 0)] == [False] * 4 + [True]


ROUTES = [
    {},
    {"method": "kmeans", "standardize": "range", "drop_outliers": True},
    {"method": "pam", "distance": "cityblock"},
    {"method": "pam", "distance": "gower"},
    {"method": "pam", "distance": "chebyshev"},
    {"method": "lpa", "lpa_model": "VVI", "starts": 3},
    {"items": "v0:v2=mood", "reversed": "v1", "item_range": "-9 to 9", "missing_codes": "99"},
    {"transform": "v0=rank"},
    {"center_cases": True},
]


@pytest.mark.parametrize("options", ROUTES, ids=str)
def test_scoring_the_score_sheet_verify_and_r_all_agree_with_the_run(options, tmp_path, capsys):
    results, printed = repeated_in_r(FRAME, tmp_path, k=3, **options)
    assert printed["Sizes"] == [each.size for each in results.clusters]
    found = clustersheet.analyze(
        tmp_path / "data.csv", [*FRAME], k=3, null_sets=1, resamples=2, **options
    )
    found.to_excel(out := tmp_path / "out.xlsx")
    assert main(["verify", str(out)]) == 0
    own = found.to_dict()["cases"]["cluster"]
    for placed in scored(out, FRAME, capsys), on_the_score_sheet(out, FRAME):
        far = found.results.dataset.outliers
        assert [None if row in far else each for row, each in enumerate(placed)] == own


@pytest.mark.parametrize("method", FAMILIES)
def test_every_method_gets_every_output_whatever_the_order_of_rows_and_columns(method, tmp_path):
    frame = FRAME.assign(y=GROUPS + np.sin(FRAME.index), kind=["a", "b"] * 60)
    options = {"method": method, "outcomes": "y,kind", "null_sets": 2, "resamples": 2, "starts": 2}
    options |= {"k_range": (2, 3), "compare_linkages": method == "ward"}
    one, other = (
        analyze(f, **options) for f in (frame, frame.sample(frac=1, random_state=0).iloc[:, ::-1])
    )
    for key in ("k_table", "baselines", "bootstrap", "outcomes", "incomplete", "fingerprint"):
        assert one.to_dict()[key] == other.to_dict()[key]
    one.to_excel(tmp_path / "out.xlsx")
    assert main(["verify", str(tmp_path / "out.xlsx")]) == 0
    assert "nan" not in one.to_json().lower().replace("dominan", "")


@pytest.mark.parametrize("distance", ["matching", "jaccard", "dice", "russell-rao", "gower"])
def test_yes_or_no_and_categories_with_gaps_have_rs_distances(distance, tmp_path):
    frame = FRAME.map(lambda v: v if np.isnan(v) else "yes" if v > 0 else "no")
    options = {"method": "average", "distance": distance, "k": 3, "min_answered": 0.6}
    results, _ = repeated_in_r(frame, tmp_path, **options)
    script = r_script(results) + "cat('\\nD:', d[1:40])"
    theirs = run_r(script, tmp_path).split("D:")[1].split()
    assert results.sample.distances()[0, 1:41] == pytest.approx([*map(float, theirs)], abs=1e-6)


def test_a_scale_is_the_mean_of_its_answered_items():
    scores = analyze(FRAME, items="v0:v3=mood", incomplete="keep").cases.scale_mood
    items = FRAME.iloc[:, :4]
    expected = items.mean(axis=1).where(items.notna().sum(axis=1) >= 2)
    assert scores.dropna().to_numpy() == pytest.approx(expected[scores.notna()].to_numpy())
    assert scores[expected.isna()].isna().all()


def test_distances_that_need_whole_cases_drop_the_others_and_refuse_keep():
    options = {"method": "average", "distance": "cosine"}
    assert analyze(FRAME, **options).results.n == len(FRAME.dropna())
    with pytest.raises(OptionError, match="needs complete cases"):
        analyze(FRAME, incomplete="keep", **options)


def test_formulas_drop_them_unless_told_otherwise():
    for given, rule in (None, "drop"), ([["incomplete", "keep"]], "keep"):
        expected = analyze(FRAME, k=3, incomplete=rule).to_dict()["cases"]["cluster"]
        for name, ranges in ("CLUSTER_LABELS", [FRAME]), ("CLUSTER_ASSIGN", [FRAME, FRAME]):
            assert [row[0] for row in formula(name, *ranges, [[3.0]], None, given)[1:]] == expected


@needs_shared
def test_a_real_survey_with_missing_scales():
    path = SHARED / "data/pisaUSA15.csv"
    n_answered = pd.read_csv(path).notna().sum(axis=1)
    found = clustersheet.analyze(path, "A:D", k=3, **QUICK).to_dict()
    assert found["n_used"] == (n_answered >= 2).sum()
    assert found["incomplete"]["complete_only"]["n"] == (n_answered == 4).sum()


def test_centering_makes_no_cluster_of_those_who_skipped_the_popular_items():
    frame = frame_of(np.random.default_rng(1).normal([1.5, 1.5, 4.5, 4.5], 0.6, (300, 4)))
    frame.loc[:44, ["v2", "v3"]] = np.nan
    labels = analyze(frame, k=2, center_cases=True).cases.cluster
    assert labels.notna().all()
    assert abs(adjusted_rand_score(frame.v2.isna(), labels)) < 0.05
    with pytest.raises(OptionError, match="lpa needs complete cases"):
        analyze(frame, center_cases=True, incomplete="keep", method="lpa")


def test_centering_needs_two_answers_and_one_scale():
    pair = FRAME[["v0", "v1"]]
    assert analyze(pair, center_cases=True).results.n == len(pair.dropna())
    with pytest.raises(clustersheet.DataError, match="on one scale"):
        analyze(FRAME.assign(v0=FRAME.v0 * 1000), center_cases=True)


def test_a_question_that_a_cluster_skipped_gets_no_z_score_and_a_caution(tmp_path):
    frame, groups = planted(n_variables=4, gap=12)
    found = analyze(frame.assign(v3=frame.v3.mask(groups == 1)), k=3)
    assert found.to_dict()["clusters"][1]["z"]["v3"] is None
    assert "Few cases had a value on v3 in Cluster 2 (0 of 30)" in found.text
    found.to_excel(tmp_path / "out.xlsx")
    found.to_word(tmp_path / "out.docx")
    assert main(["verify", str(tmp_path / "out.xlsx")]) == 0


def test_the_score_sheet_takes_no_unknown_text_for_a_gap(tmp_path):
    words = np.array(["Never", "Rarely", "Sometimes", "Often", "Always"])
    frame = FRAME.assign(v0=words[GROUPS * 2 - (FRAME.index % 4 == 0) * (GROUPS > 0)])
    found = analyze(frame, k=3, items="v2:v3=mood")
    found.to_excel(out := tmp_path / "out.xlsx")
    new = frame.dropna().iloc[[0] * 5].astype(object).reset_index(drop=True)
    new.loc[1, "v0"], new.loc[2, "v1"], new.loc[3, "v2"], new.loc[4, "v1"] = "Oftn", "5", "x", "NA"
    assert [each is None for each in on_the_score_sheet(out, new)] == [
        False,
        True,
        True,
        True,
        False,
    ]
