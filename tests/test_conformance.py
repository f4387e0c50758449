"""What every method must do."""

import numpy as np
import pytest

from clustersheet.data.canonical import collapse
from clustersheet.methods import method_for
from clustersheet.options import DECLARED, Options
from helpers import analyze, frame_of, planted, ratings, same_partition

pytestmark = pytest.mark.parametrize("method", DECLARED["method"].kind.choices)


def fit(method, cases, ks):
    points, point_of_case = collapse(np.asarray(cases, float))
    solutions = (
        method_for(Options(method=method)).fit(points, ks, np.random.default_rng(0)).solutions
    )
    return solutions, point_of_case


def test_recovers_planted_groups(method):
    frame, groups = planted()
    assert analyze(frame, method=method).cases.cluster.tolist() == (groups + 1).tolist()


@pytest.mark.parametrize("seed", range(25))
def test_gives_exactly_k_clusters_largest_first(method, seed):
    cases = np.random.default_rng(seed).integers(0, 3, (30, 2 + seed % 2))
    ks = range(2, len(np.unique(cases, axis=0)) + 1)
    solutions, point_of_case = fit(method, cases, ks)
    for k in ks:
        sizes = np.bincount(solutions[k].labels[point_of_case])
        assert len(sizes) == k
        assert sizes.min() > 0
        assert (np.diff(sizes) <= 0).all()


def test_a_solution_does_not_depend_on_the_other_ks(method):
    cases = ratings().to_numpy()
    alone, among = fit(method, cases, [4])[0], fit(method, cases, range(2, 7))[0]
    assert (alone[4].labels == among[4].labels).all()


def test_places_new_cases(method):
    (old, _), (new, groups) = planted(seed=1), planted(seed=2)
    assert (fit(method, old, [3])[0][3].place(new.to_numpy()) == groups).all()


def order_free(analysis, frame):
    """The results, keyed by what a case or variable is and not by where it stands."""
    results = analysis.to_dict()
    cases = analysis.cases.drop(columns="row").loc[sorted(frame.index)]
    for positional in ("cases", "schedule", "variables", "text"):
        del results[positional]
    return results, cases.to_dict(), analysis.schedule.height.tolist()


def rank_data(seed):
    random = np.random.default_rng(seed)
    return frame_of(np.column_stack([random.permutation(np.arange(60) % 5) for _ in range(4)]))


def symmetric_data(_):
    return frame_of([(x, y, z) for x in range(3) for y in range(3) for z in range(3)] * 2)


@pytest.mark.parametrize(
    "make", [ratings, rank_data, symmetric_data, lambda seed: planted(seed, gap=1)[0]]
)
@pytest.mark.parametrize("seed", range(3))
def test_order_and_threads_change_nothing_to_the_last_bit(method, make, seed):
    frame, random = make(seed), np.random.default_rng(seed)
    frame["y"] = random.normal(size=len(frame))
    frame["kind"] = random.choice(["a", "b", "c"], len(frame))
    mixed = frame.iloc[random.permutation(len(frame)), random.permutation(frame.shape[1])]
    options = {"method": method, "outcomes": ["y", "kind"], "null_sets": 4, "resamples": 4}
    one, other = analyze(frame, threads=1, **options), analyze(mixed, threads=3, **options)
    assert order_free(one, frame) == order_free(other, frame)


@pytest.mark.parametrize("make", [ratings, rank_data])
def test_column_names_change_nothing(method, make):
    frame = make(0)
    renamed = frame.set_axis(frame.columns[::-1], axis=1)
    assert analyze(frame, method=method).cases.cluster.equals(
        analyze(renamed, method=method).cases.cluster
    )


def test_units_do_not_change_standardized_clusters(method):
    frame = planted(gap=1.5)[0]
    converted = frame * [1000, -0.001, 2.54] + [5e4, 0, 7]
    one, other = analyze(frame, method=method), analyze(converted, method=method)
    assert same_partition(one.cases.cluster, other.cases.cluster)


def test_the_seed_changes_the_checks_but_not_the_clusters(method):
    one, other = (analyze(ratings(), method=method, null_sets=3, seed=seed) for seed in (1, 2))
    assert one.cases.equals(other.cases)
    assert not one.baselines.equals(other.baselines)
