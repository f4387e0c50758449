"""The verdict on simulated data whose truth is known, and on public data."""

import numpy as np
import pandas as pd
import pytest

import clustersheet
from clustersheet.options.families import FAMILIES
from clustersheet.report.advice import next_step
from clustersheet.report.summary import headline
from helpers import SHARED, analyze, class_answers, formula, frame_of, needs_shared, planted, run_r

TESTED = {"null_sets": 19, "resamples": 0}


def judged(cases, **options):
    return analyze(
        cases if isinstance(cases, pd.DataFrame) else frame_of(cases), **TESTED | options
    )


def evidence(analysis):
    return analysis.to_dict()["evidence"]


def lead(analysis):
    return str(headline(analysis.results).text)


def curved(random, n=300):
    trait = random.normal(size=(n, 1))
    signal = np.where(np.arange(12) % 2, (trait**2 - 1) / 2**0.5, trait)
    return 0.6**0.5 * signal + 0.4**0.5 * random.normal(size=(n, 12))


def ring(random, n=1500):
    angles = random.uniform(0, 2 * np.pi, n)
    return np.column_stack([np.cos(angles), np.sin(angles)]) + 0.15 * random.normal(size=(n, 2))


def two_skewed_traits(random, n=600):
    return random.exponential(size=(n, 2)).repeat(4, axis=1) + 0.8 * random.normal(size=(n, 8))


def piled_at_both_ends(random, n=1500):
    scores = random.normal(size=(n, 1)) + 0.6 * random.normal(size=(n, 4))
    return np.digitize(scores, [-0.7, -0.2, 0.2, 0.7])


def with_a_binary_variable(random, n=300):
    return np.column_stack([random.normal(size=(n, 2)), random.integers(2, size=n)])


def one_trait(random, n=500):
    return 2 * random.normal(size=(n, 1)) + random.logistic(size=(n, 8)) > np.linspace(-1, 1, 8)


@pytest.mark.parametrize(
    "shape", [curved, ring, two_skewed_traits, piled_at_both_ends, with_a_binary_variable]
)
def test_one_population_gives_no_evidence_and_no_valley(shape):
    for seed in range(3):
        found = judged(shape(np.random.default_rng(seed)))
        assert found.results.verdict is False
        assert not any(pair["valley"] for pair in evidence(found)["pairs"])


def test_a_small_group_is_found():
    frames = (planted(seed, (90, 10), 4, 6 / 2**0.5)[0] for seed in range(12))
    assert sum(judged(each).results.verdict for each in frames) >= 7


@pytest.mark.parametrize(
    "options",
    [
        *({"method": name} for name in FAMILIES if name != "lca"),
        *({"method": "pam", "distance": name} for name in ("cityblock", "gower", "cosine")),
    ],
)
def test_every_method_is_judged_on_its_own_clusters(options):
    options = options | {"k": 3, "k_range": (2, 3), "starts": 3}
    found = judged(planted()[0], **options)
    assert found.to_dict()["verdict"] == {"clusters": True}
    assert evidence(found)["silhouette"] == pytest.approx(found.k_table.silhouette[3])
    assert [pair["valley"] for pair in evidence(found)["pairs"]] == [True] * 3
    assert judged(planted(gap=0)[0], **options).results.verdict is not True


def test_gaps_and_weights_leave_groups_to_be_found():
    frame, random = planted(sizes=(90, 70, 60), n_variables=6)[0], np.random.default_rng(0)
    frame = frame.mask(random.random(frame.shape) < 0.15).assign(w=random.lognormal(0, 0.5, 220))
    assert judged(frame, incomplete="keep", weight="w").results.verdict is True


def test_a_valley_that_only_the_sampling_made_is_none():
    random = np.random.default_rng(0)
    cases = random.normal(size=(2500, 2))
    chances = np.where(abs(cases[:, 0]) < 0.4, 0.15, 1)
    frame = frame_of(cases).assign(w=1 / chances)[random.random(2500) < chances]
    assert judged(frame).results.verdict is True
    assert judged(frame, weight="w").results.verdict is False


def test_slices_of_one_group_are_told_from_groups():
    frame, groups = planted(sizes=(240, 100), n_variables=2)
    found = judged(frame, k=3)
    group_of = pd.Series(groups).groupby(found.results.cases.labels + 1).median()
    for pair in evidence(found)["pairs"]:
        is_same = group_of[pair["first"]] == group_of[pair["second"]]
        assert (pair["valley"], pair["slices"]) == (not is_same, is_same)
    assert "are slices of one cloud" in lead(found)
    assert next_step(found.results, []).startswith("Run again with 2 clusters")


def test_groups_that_idle_variables_drown_are_named_and_the_clusters_are_not_vouched_for():
    random = np.random.default_rng(0)
    cases = random.normal(size=(300, 1)) + 0.7 * random.normal(size=(300, 8))
    cases[:, 5] = random.normal(size=300) + 6 * (np.arange(300) % 2)
    found = judged(cases, k=2)
    assert evidence(found)["missed_in"] == ["v5"]
    assert not any(pair["valley"] for pair in evidence(found)["pairs"])
    assert lead(found).startswith("There are groups, but these clusters miss them.")
    assert "groups in v5, but the reported clusters missed them" in found.text


def test_the_order_of_rows_and_columns_changes_nothing():
    frame = planted(gap=3.5)[0].round()
    assert evidence(judged(frame)) == evidence(judged(frame.iloc[::-1, ::-1], threads=1))


@pytest.mark.parametrize(
    "options",
    [{"method": "lca"}, {"method": "pam", "distance": "jaccard"}, {"method": "kmeans"}],
)
def test_classes_are_told_from_one_trait(options):
    options = options | {"k": 3, "k_range": (2, 3)}
    classes = judged(class_answers(n=600, clarity=0.9)[0], **options)
    assert classes.results.verdict is True
    assert all(pair["valley"] for pair in evidence(classes)["pairs"])
    trait = judged(one_trait(np.random.default_rng(0)), **options)
    assert trait.results.verdict is False
    assert all("cannot be told from one trait" in each for each in (trait.text, lead(trait)))


def test_two_traits_are_no_classes():
    random = np.random.default_rng(0)
    found = judged(np.hstack([one_trait(random)[:, 2:6] for _ in range(2)]), method="lca")
    assert found.results.verdict is False
    assert "cannot be told from several continuous traits" in found.text


def test_classes_that_differ_in_spread_are_not_called_nothing(tmp_path):
    run_r("write.csv(mclust::thyroid[-1], 'thyroid.csv', row.names = FALSE)", tmp_path)
    frame = frame_of(pd.read_csv(tmp_path / "thyroid.csv"))
    found = judged(frame, method="lpa", lpa_model="VVI", k_range=(1, 3), starts=5)
    assert lead(found).startswith("Overlapping classes, or one non-normal population.")
    assert "either overlapping classes or one population that is not normal" in found.text
    assert "no evidence" not in found.text.lower()


def test_the_formula_gives_the_verdict():
    assert "evidence of distinct groups" in formula("CLUSTER_APA", planted()[0])[0][0]


@needs_shared
@pytest.mark.parametrize("seed", range(3))
def test_the_penguins_summary_points_to_the_split_that_is_left(seed):
    variables = "bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g"
    found = clustersheet.analyze(SHARED / "data/penguins.csv", variables, seed=seed, **TESTED)
    assert evidence(found)["splits"] == [{"cluster": 1, "variables": ["bill_length_mm"]}]
    assert "cluster 1 seems to hold groups of its own" in lead(found)
    assert next_step(found.results, []).startswith("Run again with 3 clusters")


@pytest.mark.parametrize(
    "shape",
    [
        lambda noise, own: np.where(own, 0.5, 3) * noise + 8 * own,
        lambda noise, own: np.exp(0.4 * noise + 2 * own),
    ],
)
def test_groups_of_unequal_spread_are_found(shape):
    for seed in range(3):
        noise = np.random.default_rng(seed).normal(size=(240, 3))
        found = judged(shape(noise, np.arange(240)[:, None] >= 70))
        assert lead(found).startswith("Evidence of distinct groups")
        assert evidence(found)["pairs"][0]["valley"]


@pytest.mark.parametrize("gap", [0, 8])
def test_classes_in_a_few_categories_are_found_beside_any_numbers(gap):
    random, own = np.random.default_rng(0), np.arange(400)[:, None] % 2
    answers = random.random((400, 6)) < np.where(own, 0.88, 0.12)
    numbers = random.normal(size=(400, 7))
    numbers[:200, 0] += gap
    found = judged(np.hstack([answers, numbers]), method="pam", distance="gower", k=2)
    assert lead(found).startswith("Evidence of distinct groups")
    assert evidence(found)["pairs"][0]["valley"]


def test_a_no_names_the_categories_that_were_left_aside():
    found = judged(with_a_binary_variable(np.random.default_rng(0)))
    assert all("aside the categories of v2" in each for each in (lead(found), found.text))


def test_clusters_that_an_idle_category_multiplies_get_no_good_headline():
    frame = planted(sizes=(100, 100), n_variables=2)[0].assign(v2=["a", "b"] * 100)
    found = judged(frame, method="pam", distance="gower", nominal="v2", k=4)
    assert headline(found.results).tone != "good"


def test_a_class_that_holds_two_is_pointed_to():
    found = judged(class_answers(n=900, clarity=0.9)[0], method="lca", k=2, k_range=(2, 2))
    assert len(evidence(found)["splits"]) == 1
    assert next_step(found.results, []).startswith("Run again with 3")
