"""The methods from a table to the report: what an SPSS or R user would check."""

import json
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics
from sklearn.mixture import GaussianMixture

import clustersheet
import clustersheet_templates
from clustersheet import DataError, OptionError
from clustersheet.document.blocks import Figure, Table
from clustersheet.methods.models import FAILURES
from clustersheet.options import BINARY
from clustersheet.options.families import LINKAGES
from clustersheet.report import build_report
from clustersheet.report.summary import headline
from helpers import (
    QUICK,
    SHARED,
    analyze,
    frame_of,
    needs_shared,
    planted,
    ratings,
    run_tool,
    same_partition,
    with_supplement,
)

R = json.loads((Path(__file__).parents[1] / "reference/toolbox.json").read_text())
BY_METRIC = {each["metric"]: each for each in R["data_sets"]}
GRADES = ["poor", "fair", "good", "top"]


def blocks(analysis, sheet, kind):
    page = next(each for each in build_report(analysis.results).sheets if each.name == sheet)
    return {str(block.title): block for block in page.blocks if isinstance(block, kind)}


def mixed_frame():
    """R's mixed data as a user would have them: numbers, ordered words and categories."""
    coded = np.array(BY_METRIC["gower"]["x"])
    grades = (coded[:, 2] * 3).round().astype(int) - 1
    return pd.DataFrame(
        {
            "v0": 50 + 7 * coded[:, 0],
            "v1": coded[:, 1],
            "v2": np.array(GRADES)[grades],
            "v3": np.array(["north", "south", "east"])[coded[:, 3].astype(int) - 1],
        }
    )


@pytest.mark.parametrize(
    ("distance", "method"),
    [(each["metric"], name) for each in R["data_sets"][:-1] for name in each["trees"]],
)
def test_trees_equal_rs_through_the_whole_program(distance, method):
    r = BY_METRIC[distance]
    found = analyze(frame_of(r["x"]), method=method, distance=distance, standardize="none")
    assert found.schedule.height.tolist() == pytest.approx(r["trees"][method]["heights"], abs=1e-9)
    for k, cut in zip(R["ks"], r["trees"][method]["cuts"], strict=True):
        assert same_partition(found.cases[f"cluster_of_{k}"], cut)


@pytest.mark.parametrize("form", ["words", "categorical", "codes"])
def test_gower_equals_daisy_however_ranks_and_categories_are_given(form):
    frame, options = mixed_frame(), {"levels": "no < yes; Poor < fair < good < top"}
    if form == "categorical":
        frame["v2"], options = pd.Categorical(frame.v2, GRADES, ordered=True), {}
    elif form == "codes":
        frame["v2"] = frame.v2.map(dict(zip(GRADES, [1, 2, 10, 50], strict=True)))
        frame["v3"] = frame.v3.map({"north": 1, "south": 2, "east": 5})
        options = {"ordinal": "v2", "nominal": "v3"}
    found = analyze(frame, method="average", distance="gower", **options)
    expected = BY_METRIC["gower"]["trees"]["average"]["heights"]
    assert found.schedule.height.tolist() == pytest.approx(expected, abs=1e-9)
    assert "v2 as ordinal" in found.text
    assert "v3 as nominal" in found.text


def test_categories_are_described_by_percentages_and_setup_keeps_their_roles(tmp_path):
    frame = mixed_frame().assign(v4=[1, 2, 3, 3] * 9, y=np.arange(36.0) % 7)
    options = {"nominal": "v4", "levels": [GRADES], "outcomes": "y", "null_sets": 19}
    found = analyze(frame, method="pam", distance="gower", k=3, **options)
    shares = pd.crosstab(found.cases.cluster, frame.v3, normalize="index")
    table = blocks(found, "Profiles", Table)["Cases in each category"]
    row = next(row for row in table.rows if row.cells[0] == "V3: north")
    assert [cell.value for cell in row.cells[2::2]] == pytest.approx(shares.north.tolist())
    assert {cell.kind for cell in row.cells[2::2]} == {"percent"}
    exported = found.to_dict()
    assert (exported["k_table"][0]["within_ss"], exported["baselines"]["normal"]) == (None, None)
    assert "of the variation" not in found.text.split("The mean of y")[0]

    design = pd.get_dummies(frame.drop(columns="y").astype({"v4": str}), drop_first=True)
    design = design.assign(one=1).to_numpy(float)
    residuals = frame.y - design @ np.linalg.lstsq(design, frame.y)[0]
    r2 = 1 - residuals.var() / frame.y.var()
    assert exported["outcomes"]["y"]["r2_scales"] == pytest.approx(r2)

    found.to_excel(tmp_path / "out.xlsx")
    assert clustersheet.analyze(tmp_path / "out.xlsx").text == found.text


@pytest.mark.parametrize("distance", BINARY)
def test_binary_distances_read_words_and_are_not_standardized(distance):
    ones = np.random.default_rng(3).random((40, 9)) < 0.45
    words = frame_of(ones).replace({1.0: "Yes", 0.0: "no"}).assign(v0=ones[:, 0])
    found = analyze(words, method="complete", distance=distance)
    assert found.cases.equals(analyze(frame_of(ones), method="complete", distance=distance).cases)
    name = {"matching": "hamming", "russell-rao": "russellrao"}.get(distance, distance)
    matrix = squareform(pdist(ones, name))
    widths = metrics.silhouette_samples(matrix, found.cases.cluster, metric="precomputed")
    assert found.cases.silhouette.tolist() == pytest.approx(widths)
    assert "z scores" not in found.text


def spss_schedule(cases, method):
    """By the definitions, over every pair of clusters at every stage."""
    squares = squareform(pdist(cases, "sqeuclidean"))
    members, middles = {at + 1: [at] for at in range(len(cases))}, dict(enumerate(cases, 1))

    def spread(own):
        return ((cases[own] - cases[own].mean(axis=0)) ** 2).sum()

    def cost(pair):
        one, other = (members[name] for name in pair)
        between, inside = squares[np.ix_(one, other)], squares[np.ix_(one + other, one + other)]
        return {
            "single": between.min(),
            "complete": between.max(),
            "average": between.mean(),
            "within": inside.sum() / (inside.size - len(inside)),
            "centroid": ((cases[one].mean(axis=0) - cases[other].mean(axis=0)) ** 2).sum(),
            "median": ((middles[pair[0]] - middles[pair[1]]) ** 2).sum(),
            "ward": sum(map(spread, members.values()))
            + spread(one + other)
            - spread(one)
            - spread(other),
        }[method]

    stages = []
    while len(members) > 1:
        one, other = min(combinations(sorted(members), 2), key=cost)
        stages.append([one, other, cost((one, other))])
        members[one] += members.pop(other)
        middles[one] = (middles[one] + middles[other]) / 2
    return stages


@pytest.mark.parametrize("method", LINKAGES)
def test_the_schedule_is_on_spsss_scale(method):
    frame = planted(sizes=(6, 5, 3), gap=2)[0]
    found = analyze(frame, method=method, distance="sqeuclidean", standardize="none").schedule
    expected = np.array(spss_schedule(frame.to_numpy(), method))
    assert found[["cluster1", "cluster2", "coefficient"]].to_numpy() == pytest.approx(expected)


@needs_shared
def test_spsss_own_schedule_is_reproduced_in_every_column():
    folder = SHARED / "data"
    options = {"method": "average", "distance": "sqeuclidean", "standardize": "none", **QUICK}
    found = clustersheet.analyze(folder / "spss30_cases.csv", "x,z", **options).schedule
    expected = pd.read_csv(folder / "spss30_average_schedule.csv")
    ours = found.drop(columns="height").iloc[expected.stage - 1].to_numpy()
    assert ours == pytest.approx(expected.to_numpy(), abs=1e-9, rel=0)


@pytest.fixture(scope="module")
def bilinguals():
    return clustersheet.analyze(clustersheet_templates.BILINGUALS)


def test_the_tree_sheet_has_what_spss_shows(bilinguals, tmp_path):
    frame = pd.read_excel(clustersheet_templates.BILINGUALS, "Data", index_col=0, engine="openpyxl")
    z = stats.zscore(frame.to_numpy(), ddof=1)
    bilinguals.to_excel(path := tmp_path / "out.xlsx")
    assert '"ok": true' in run_tool("ooxml-validator", path)
    book = openpyxl.load_workbook(path)
    assert "simulated" in " ".join(str(row[0]) for row in book["Start"].values)
    rows = list(book["Tree"].values)
    top = next(at for at, row in enumerate(rows) if str(row[0]).startswith("Proximity matrix: "))
    assert rows[top + 1][1] == rows[top + 2][0] == "1: P01"
    matrix = np.array([row[1:68] for row in rows[top + 2 : top + 69]])
    assert matrix == pytest.approx(squareform(pdist(z, "sqeuclidean")))

    tables, figures = (blocks(bilinguals, "Tree", kind) for kind in (Table, Figure))
    assert len(tables["Agglomeration schedule"].rows) == 66
    assert [row.cells[1].value for row in tables["Case processing summary"].rows] == [67, 0, 67]
    assert sorted(figures["Dendrogram"].charts[0].row_labels) == list(frame.index)
    scree = figures["Scree plot of the coefficients"].charts[0].series[0].y
    assert scree == bilinguals.schedule.coefficient.tolist()[:-31:-1]

    # Reading across the icicle at k clusters gives the tree's cut.
    icicle = figures["Icicle plot"].charts[0]
    lengths = np.nansum(np.array([each.y for each in icicle.series], float), axis=0)
    members = bilinguals.cases.set_index("id").loc[icicle.categories[::2]]
    for k in range(2, 7):
        assert same_partition(np.cumsum([0, *(lengths[1::2] < k)]), members[f"cluster_of_{k}"])


def test_large_trees_say_what_they_leave_out():
    found = analyze(planted(sizes=(200, 150))[0], method="average")
    page = next(each for each in build_report(found.results).sheets if each.name == "Tree")
    assert page.annex is None
    assert "Icicle plot" not in blocks(found, "Tree", Figure)
    assert re.search("icicle plot is left out above 100.* above 200", str(page.blocks[-1].text))
    assert "last 100 stages" in str(blocks(found, "Tree", Table)["Agglomeration schedule"].note)


def test_compared_linkages_equal_scipys():
    frame = planted(gap=3)[0]
    z = stats.zscore(frame.to_numpy(), ddof=1)
    found = analyze(frame, k=3, compare_linkages=True).to_dict()["linkages"]
    trees = {name: hierarchy.linkage(z, name) for name in ("single", "complete", "average", "ward")}
    cuts = {name: hierarchy.fcluster(tree, 3, "maxclust") for name, tree in trees.items()}
    assert list(found) == list(trees)
    for name, each in found.items():
        assert each["sizes"] == sorted(np.bincount(cuts[name])[1:], reverse=True)
        assert each["silhouette"] == pytest.approx(metrics.silhouette_score(z, cuts[name]))
        assert each["cophenetic"] == pytest.approx(hierarchy.cophenet(trees[name], pdist(z))[0])
        for other, pair in each["agreement"].items():
            assert pair["ari"] == pytest.approx(
                metrics.adjusted_rand_score(cuts[name], cuts[other])
            )


def test_the_reading_tells_chaining_from_outliers_and_from_agreement():
    def reading(frame, **options):
        return analyze(frame, k=3, compare_linkages=True, **options).text.split("\n\n")[-1]

    assert "Single linkage showed chaining" in reading(planted(gap=3)[0])
    assert "the same solution. No linkage spent a cluster" in reading(planted(gap=12)[0])
    far = pd.concat([planted(sizes=(40, 30), gap=12)[0], frame_of([[5.5, 5.5, 40]])])
    assert reading(far, standardize="none").count("of only one case, which points to outliers") == 4
    assert "chaining" not in reading(far, standardize="none")
    assert "Ward" not in reading(planted()[0], method="average", distance="cityblock")


def test_medoids_are_named_and_are_the_most_central_cases():
    frame, groups = planted()
    frame["who"] = [f"p{case}" for case in range(len(frame))]
    found = analyze(frame, method="pam", distance="cityblock", standardize="none", id="who")
    matrix = squareform(pdist(frame.iloc[:, :3], "cityblock"))
    best = [
        int(np.where(groups == group, matrix[groups == group].sum(axis=0), np.inf).argmin())
        for group in range(3)
    ]
    assert found.to_dict()["medoids"] == [{"row": at + 2, "id": f"p{at}"} for at in best]
    assert "the cases p{}, p{}, and p{}.".format(*best) in found.text


def test_kmeans_says_how_often_its_best_was_reached():
    assert "from 30 of the 30 starts." in with_supplement(
        analyze(planted()[0], method="kmeans", starts=30)
    )
    hard = analyze(planted(gap=0, n_variables=12)[0], method="kmeans", k=6, starts=20)
    assert hard.to_dict()["starts"] == {"n": 20, "n_reaching": 1}
    assert "a better solution may exist" in hard.text


def test_latent_profiles_equal_scikit_learns():
    frame = planted(gap=4)[0] * [1, 10, 100]
    z = stats.zscore(frame.to_numpy(), ddof=1)
    found = analyze(frame, method="lpa", lpa_model="eee", resamples=20)
    theirs = GaussianMixture(
        3, covariance_type="tied", reg_covar=0, tol=1e-13, n_init=3, max_iter=999, random_state=0
    ).fit(z)
    order = np.argsort(-np.bincount(theirs.predict(z)))
    exported, chances = found.to_dict()["lpa"], theirs.predict_proba(z)[:, order]
    assert (found.k, found.k_table.index.tolist()) == (3, [1, 2, 3, 4, 5, 6])
    assert found.k_table.bic[3] == pytest.approx(theirs.bic(z))
    assert found.cases.filter(like="probability").to_numpy() == pytest.approx(chances, abs=1e-5)
    average = pd.DataFrame(chances).groupby(chances.argmax(axis=1)).mean().to_numpy()
    assert np.array(exported["average_probabilities"]) == pytest.approx(average, abs=1e-5)
    means = theirs.means_[order, 2] * frame.v2.std() + frame.v2.mean()
    assert exported["means"]["v2"] == pytest.approx(means, abs=1e-2)
    assert "three profiles fit significantly better than two" in found.text
    assert "four profiles did not fit significantly better than three" in found.text


def test_one_profile_is_a_possible_answer(tmp_path):
    frame = planted(sizes=(250,))[0].assign(y=np.arange(250.0) % 9)
    found = analyze(frame, method="lpa", outcomes="y", null_sets=19, resamples=20)
    exported = json.loads(found.to_json())
    assert (exported["k"], exported["sizes"], exported["verdict"]) == (1, [250], {"clusters": None})
    assert set(exported["cases"]["silhouette"]) == {None}
    assert str(headline(found.results).text).startswith("One profile fits best.")
    assert not re.search("silhouette|reference|split|ANOVA", found.text)
    found.to_excel(tmp_path / "out.xlsx")
    sheets = openpyxl.load_workbook(tmp_path / "out.xlsx").sheetnames[3:]
    assert sheets == ["Summary", "Cases", "Choose k", "APA"]


def test_a_collapsed_fit_is_reported_as_failed_and_never_chosen():
    frame = frame_of(np.repeat([1, 2, 3], [30, 40, 30]))
    found = analyze(frame, method="lpa", lpa_model="VVI")
    fits = found.to_dict()["lpa"]["fits"]
    assert (found.k, [fit["failed"] for fit in fits]) == (1, [None, "collapsed", "collapsed"])
    assert found.to_dict()["k_table"][1]["bic"] is None
    assert "Of the three fits, two failed" in found.text
    with pytest.raises(DataError, match=r"No model with 3 profiles .* a variance collapsed"):
        analyze(frame, method="lpa", lpa_model="VVI", k=3)


def test_an_uncalibrated_method_gets_no_verdict_but_owns_up_to_a_baseline():
    noise = planted(sizes=(120,), n_variables=4)[0]
    found = analyze(noise, method="single", null_sets=19)
    assert found.to_dict()["verdict"] == {"clusters": None}
    assert "Data without groups thus did as well" in with_supplement(found)
    assert headline(found.results).tone == "caution"


@pytest.mark.parametrize(
    ("options", "choices"),
    [
        (
            {"method": "centroid", "distance": "gower"},
            "single, complete, average, within, pam or lca",
        ),
        ({"method": "lpa", "distance": "jaccard"}, "needs euclidean or sqeuclidean"),
        ({"method": "average", "distance": "cosine", "refine": True}, "k-means needs euclidean"),
        ({"method": "pam", "refine": True}, "It follows ward, single"),
        ({"k": 1}, "Only the method lpa"),
        ({"nominal": "v0"}, "need the distance gower"),
        ({"method": "pam", "distance": "gower", "levels": "a < a"}, "different levels"),
    ],
)
def test_a_combination_that_is_not_valid_is_refused_with_the_valid_choices(options, choices):
    with pytest.raises(OptionError, match=choices):
        analyze(ratings(), **options)


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (ratings() % 2 + 1, {"distance": "dice"}, '"1" and "2". Which means yes'),
        (ratings(n_variables=2), {"distance": "correlation"}, "at least 3 clustering variables"),
        (mixed_frame(), {"distance": "gower", "ordinal": "v2"}, "order of .* is not known"),
        (mixed_frame(), {"distance": "gower", "levels": [GRADES[:3]]}, 'holds "top", which its'),
        (
            mixed_frame().drop(columns="v2"),
            {"distance": "cityblock"},
            "gower or a binary distance also",
        ),
    ],
)
def test_data_that_do_not_suit_the_distance_are_refused(frame, options, cause):
    with pytest.raises(DataError, match=cause):
        analyze(frame, method="average", **options)


@pytest.mark.parametrize(
    "options", [{"method": "pam"}, {"method": "median"}, {"compare_linkages": True}]
)
def test_too_many_cases_for_a_matrix_are_refused_with_the_methods_that_scale(options):
    with pytest.raises(
        DataError, match=r"up to 20,000 cases.* Use ward-kmeans, ward, kmeans, lpa or lca"
    ):
        analyze(planted(sizes=(20_001,), n_variables=1)[0], **options)


def test_a_sizable_minority_is_no_outlier_and_a_lone_case_no_chain():
    minority = analyze(planted(sizes=(460, 40), gap=15)[0], compare_linkages=True).text
    assert "No linkage spent a cluster on a few stray cases" in minority
    frame = planted(sizes=(50, 50), n_variables=2, gap=9)[0]
    frame.loc[100] = 25
    lone = analyze(frame, k=2, standardize="none", compare_linkages=True).text
    assert "chaining" not in lone
    assert lone.count("points to outliers") == 3


def test_the_method_text_gives_every_rule_by_which_a_profile_model_fails():
    text = clustersheet.analyze(clustersheet_templates.BILINGUALS, method="lpa", **QUICK).text
    rules = (
        "collapsed",
        "did not converge",
        "no case’s most probable",
        "too few cases",
        "special case",
    )
    assert len(rules) == len(FAILURES.keys() - {"unidentified"})
    assert all(rule in text.split("counted as failed")[1].split(".")[0] for rule in rules)
