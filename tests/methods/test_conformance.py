"""What every method must do."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from clustersheet.methods import method_for
from clustersheet.methods.models import Failure
from clustersheet.options import from_keywords, parse_options
from clustersheet.options.families import FAMILIES, LINKAGES
from clustersheet.prepare.points import Points, collapse
from helpers import analyze, frame_of, planted, ratings, same_partition

REFINED = [f"{name} refined" for name in LINKAGES[1:]]
OTHER_DISTANCES = [
    f"{name} {distance}" for name in ("average", "pam") for distance in ("cityblock", "gower")
]
pytestmark = pytest.mark.parametrize("method", [*FAMILIES, *REFINED, *OTHER_DISTANCES])


def options_of(method):
    name, _, more = method.partition(" ")
    return {"method": name} | (
        {"refine": True} if more == "refined" else {"distance": more or None}
    )


def run(frame, method, **options):
    return analyze(frame, **options_of(method), **options)


def method_of(method):
    return method_for(parse_options(from_keywords(options_of(method))))


def fit(method, cases, ks):
    points, point_of_case = collapse(np.asarray(cases, float))
    return method_of(method).fit(points, ks, np.random.default_rng(0)), point_of_case


def test_recovers_planted_groups(method):
    frame, groups = planted(gap=12)
    assert run(frame, method).cases.cluster.tolist() == (groups + 1).tolist()


@pytest.mark.parametrize("seed", range(8))
def test_gives_exactly_k_clusters_largest_first_or_says_that_it_failed(method, seed):
    cases = np.random.default_rng(seed).integers(0, 3, (30, 2 + seed % 2))
    ks = range(2, len(np.unique(cases, axis=0)) + 1)
    found, point_of_case = fit(method, cases, ks)
    assert (
        2 in found.solutions or method_of(method).family.is_model
    )  # which may not just slice a rating
    for k in ks:
        if k not in found.solutions:
            assert {type(each) for each in found.attempts if each.k == k} == {Failure}
            continue
        sizes = np.bincount(found.solutions[k].labels[point_of_case])
        assert len(sizes) == k
        assert sizes.min() > 0
        assert (np.diff(sizes) <= 0).all()


def test_a_solution_does_not_depend_on_the_other_ks(method):
    cases = planted(gap=2)[0].round(1)
    alone, among = (fit(method, cases, ks)[0].solutions for ks in ([4], range(2, 7)))
    assert (alone[4].labels == among[4].labels).all()


def test_places_new_cases(method):
    (old, _), (new, groups) = planted(seed=1, gap=12), planted(seed=2, gap=12)
    placer = method_of(method).placer(
        collapse(old.to_numpy())[0], fit(method, old, [3])[0].solutions[3]
    )
    assert (placer.place(new.to_numpy()) == groups).all()


def test_gets_every_check_and_its_own_text(method):
    frame, groups = planted(gap=12)
    frame["y"] = groups + np.random.default_rng(0).normal(size=len(frame))
    analysis = run(frame, method, outcomes="y", null_sets=2, resamples=2)
    found = analysis.to_dict()
    kinds = ("shuffled", "normal") if method_of(method).has_baselines else ()
    assert all(found["baselines"][kind][1]["max"] < 0.8 for kind in kinds)
    assert (found["split_half"]["ari"], found["further_splits"]["ari_min"]) == (1, 1)
    assert found["outcomes"]["y"]["f"] == pytest.approx(
        stats.f_oneway(*(frame.y[groups == group] for group in range(3))).statistic
    )
    named = {
        "Ward’s (1963)": method.startswith("ward"),
        "k-means (Lloyd": "kmeans" in method or "refined" in method,
        "k-medoids": method.startswith("pam"),
        "latent profile": method == "lpa",
        "hierarchical tree": method.split()[0] not in ("kmeans", "pam", "lpa", "lca"),
        "latent class": method == "lca",
        "single linkage": method.startswith("single"),
        "within groups": method.startswith("within"),
        "city-block": "cityblock" in method,
    }
    assert {words: words in analysis.text for words in named} == named


def order_free(analysis, frame):
    """The results, keyed by what a case or variable is and not by where it stands."""
    results = analysis.to_dict()
    cases = analysis.cases.drop(columns="row").loc[sorted(frame.index)]
    for positional in ("cases", "schedule", "variables", "text", "supplement", "medoids"):
        del results[positional]
    results["cautions"] = [each["kind"] for each in results["cautions"]]  # some name rows
    return results, cases.map(repr).to_dict(), list(analysis.schedule.get("height", ()))


def rank_data(seed):
    random = np.random.default_rng(seed)
    return frame_of(np.column_stack([random.permutation(np.arange(60) % 5) for _ in range(4)]))


def symmetric_data(_):
    return frame_of([(x, y, z) for x in range(3) for y in range(3) for z in range(3)] * 2)


@pytest.mark.parametrize(
    "make", [ratings, rank_data, symmetric_data, lambda seed: planted(seed, gap=1)[0]]
)
@pytest.mark.parametrize("seed", range(2))
def test_order_and_threads_change_nothing_to_the_last_bit(method, make, seed):
    frame, random = make(seed), np.random.default_rng(seed)
    frame["y"] = random.normal(size=len(frame))
    frame["kind"] = random.choice(["a", "b", "c"], len(frame))
    mixed = frame.iloc[random.permutation(len(frame)), random.permutation(frame.shape[1])]
    options = {**options_of(method), "outcomes": ["y", "kind"], "null_sets": 4, "resamples": 4}
    one, other = analyze(frame, threads=1, **options), analyze(mixed, threads=3, **options)
    assert order_free(one, frame) == order_free(other, frame)


@pytest.mark.parametrize("make", [ratings, rank_data])
def test_column_names_change_nothing(method, make):
    frame = make(0)
    renamed = frame.set_axis(frame.columns[::-1], axis=1)
    assert run(frame, method).cases.cluster.equals(run(renamed, method).cases.cluster)


def test_units_do_not_change_standardized_clusters(method):
    frame = planted(gap=4 if method_of(method).n_starts else 1.5)[0]
    converted = frame * [1000, -0.001, 2.54] + [5e4, 0, 7]
    one, other = run(frame, method), run(converted, method)
    assert same_partition(one.cases.cluster, other.cases.cluster)


def test_the_seed_changes_the_checks_and_only_random_starts_the_clusters(method):
    frame = planted(gap=3)[0]
    one, again, other = (run(frame, method, k=3, null_sets=3, seed=seed) for seed in (1, 1, 2))
    assert one.to_dict() == again.to_dict()
    assert one.baselines.equals(other.baselines) != method_of(method).has_baselines
    assert one.cases.equals(other.cases) or method_of(method).n_starts


def test_a_points_mass_counts_as_that_many_cases(method):
    if method_of(method).options.method == "within":
        pytest.skip("repeated cases add pairs inside a cluster, and one heavy case adds none")
    values = collapse(planted(gap=3)[0].to_numpy())[0].values
    counts = np.random.default_rng(0).integers(1, 5, len(values))
    repeated, weighted = (
        Points.unweighted(values, counts),
        Points(values, counts * 0 + 1, counts * 1.0),
    )
    # A choice between models would depend on the number of cases.
    held = method_for(replace(method_of(method).options, lpa_model="EEI"))
    fits = (held.fit(p, [3], np.random.default_rng(0)) for p in (repeated, weighted))
    assert same_partition(*(each.solutions[3].labels for each in fits))
