"""The unimodal reference data, and when a silhouette beats them."""

import numpy as np
import pytest
from scipy import optimize, stats

from clustersheet.checks.baselines import Baseline, run_baselines
from clustersheet.checks.evidence import Evidence
from clustersheet.checks.unimodal import Shape, unimodal_cloud
from clustersheet.methods import method_for
from clustersheet.options import Options
from clustersheet.prepare.points import collapse, column_order
from clustersheet.prepare.steps.standardize import Standardize, standardized
from clustersheet.runner import Runner

KS = range(2, 7)
DEFAULT = method_for(Options())


@pytest.fixture
def random():
    return np.random.default_rng(7)


def cloud(random, n, p=3, r=0.5):
    return r**0.5 * random.normal(size=(n, 1)) + (1 - r) ** 0.5 * random.normal(size=(n, p))


def ratings(random, n, p=3):
    return 1.0 + np.digitize(cloud(random, n, p), [0, 0.6, 1.2, 1.8])


def scaled(cases, standardize="z"):
    return standardized(cases, standardize)


def points_of(cases):
    names = [str(place) for place in range(cases.shape[1])]
    cases = cases[:, column_order(cases, names)]
    return collapse(Standardize.of(collapse(cases)[0].cases(), "z").apply(cases))[0]


def baselines_of(cases, null_sets=19, numeric=True):
    options = Options(null_sets=null_sets)
    return run_baselines(points_of(cases), DEFAULT, KS, options, Runner(1, 1), numeric=numeric)


def test_a_shape_is_the_most_likely_with_one_peak(random):
    column = np.concatenate([random.normal(size=40), random.normal(5, size=30)])
    shape = Shape.fit(column)
    widths = np.diff(shape.edges[2:-2])
    fitted = np.diff(shape.shares_below[2:-2]) * len(column) / widths

    def slope(cells, rising):
        own = widths[cells]
        return optimize.isotonic_regression(1 / own, weights=own, increasing=rising).x

    rivals = [
        np.concatenate([slope(slice(peak), True), slope(slice(peak, None), False)])
        for peak in range(1, len(widths))
    ]
    np.testing.assert_allclose(fitted, max(rivals, key=lambda each: np.log(each).sum()))


def test_the_valley_between_groups_is_filled_even_where_no_case_lies(random):
    cases = np.repeat([1.0, 2, 3, 7, 8, 9], [500, 3000, 500, 400, 2000, 400])[:, None]
    values, counts = np.unique(unimodal_cloud(cases, "none")(random), return_counts=True)
    assert values.tolist() == list(range(1, 10))
    assert stats.chisquare(counts[2:-1]).pvalue > 0.01


def test_piles_at_a_floor_and_a_ceiling_are_kept(random):
    cases = cloud(random, 4000).clip(-0.8, 1.2)
    drawn = unimodal_cloud(cases, "none")(random)
    for end in -0.8, 1.2:
        np.testing.assert_allclose((drawn == end).mean(0), (cases == end).mean(0), atol=0.025)


@pytest.mark.parametrize("make", [ratings, lambda *design: np.exp(cloud(*design))])
def test_shapes_support_and_rank_correlations_are_kept(random, make):
    cases = make(random, 3000) * [1, -1, 3]
    drawn = unimodal_cloud(cases, "none")(random)
    assert drawn.shape == cases.shape
    assert (drawn.min(axis=0) >= cases.min(axis=0)).all()
    assert (drawn.max(axis=0) <= cases.max(axis=0)).all()
    assert (stats.ks_2samp(drawn, cases, method="asymp").statistic < 0.05).all()
    np.testing.assert_allclose(stats.spearmanr(drawn)[0], stats.spearmanr(cases)[0], atol=0.05)


@pytest.mark.parametrize("standardize", ["z", "range", "none"])
def test_draws_stay_discrete_and_are_scaled_as_the_cases_were(random, standardize):
    cases = scaled(ratings(random, 500), standardize)
    drawn = unimodal_cloud(cases, standardize)(random)
    np.testing.assert_allclose(drawn, scaled(drawn, standardize), atol=1e-12)
    for column in drawn.T:
        steps = np.diff(np.unique(column))
        np.testing.assert_allclose(steps, np.full(4, steps[0]))


def test_a_stray_case_is_in_every_draw(random):
    cases = np.vstack([cloud(random, 80), [9, -9, 9]])
    draw = unimodal_cloud(cases, "none")
    assert all([9, -9, 9] in draw(random).tolist() for _ in range(5))


@pytest.mark.parametrize(
    "cases",
    [
        [[1], [2], [4]],
        [[1, 5, 2, 7, 1], [2, 3, 2, 1, 0], [4, 4, 9, 2, 0]],
        [[0]] * 30 + [[1], [5]],
        [[0, 0]] * 30 + [[1, 3], [5, 1]],
        [[at, 2 * at, at == 9] for at in range(20)],
        [[value] for value in (0, 0.3, 0.1 + 0.2, np.nextafter(0.1 + 0.2, 1), 0.7, 1, 2)],
    ],
)
def test_awkward_cases_give_finite_draws(random, cases):
    draw = unimodal_cloud(scaled(np.array(cases, float)), "z")
    assert all(np.isfinite(draw(random)).all() for _ in range(20))


def test_the_order_of_rows_and_columns_changes_nothing(random):
    cases = ratings(random, 80, 4)
    one, other = baselines_of(cases), baselines_of(random.permutation(cases)[:, ::-1])
    assert one["unimodal"].best_by_set.tolist() == other["unimodal"].best_by_set.tolist()


def test_only_numbers_with_more_than_two_values_get_the_baseline(random):
    cases = cloud(random, 40)
    assert list(baselines_of(cases, 1)) == ["shuffled", "normal", "unimodal"]
    assert list(baselines_of(cases[:, :1], 1)) == ["normal", "unimodal"]
    assert list(baselines_of(np.sign(cases), 1)) == ["shuffled"]
    assert list(baselines_of(cases, 1, numeric=False)) == ["shuffled"]


def baselines(**best_by_set):
    usual = {"shuffled": [0.3] * 50, "normal": [0.3] * 50, "unimodal": [0.3] * 50}
    return {
        kind: Baseline(int(np.isfinite(best).sum()), {}, {}, {}, np.array(best))
        for kind, best in (usual | best_by_set).items()
        if best
    }


@pytest.mark.parametrize(
    ("best_by_set", "expected"),
    [
        ({}, True),
        ({"shuffled": [0.9] * 50}, True),
        ({"shuffled": None}, True),
        ({"unimodal": [0.3] * 49 + [0.4]}, True),
        ({"unimodal": [0.3] * 48 + [0.4] * 2}, False),
        ({"normal": [0.3] * 48 + [0.4] * 2}, False),
        ({"normal": [0.399] * 50}, True),
        ({"unimodal": [0.3] * 19 + [np.nan] * 31}, True),
        ({"unimodal": [0.3] * 18 + [np.nan] * 32}, False),
        ({"normal": [0.9] * 18}, False),
        ({"unimodal": None}, False),
        ({"normal": None}, False),
    ],
)
def test_the_rule(best_by_set, expected):
    assert Evidence(0.4, baselines(**best_by_set)).is_clearer is expected


def test_an_items_shunned_midpoint_is_kept_but_not_an_empty_one(random):
    for middle, expected in (600, 600), (0, 250):
        cases = np.repeat([1.0, 2, 3, 4, 5], [300, 1000, middle, 1000, 300])[:, None]
        shares = np.diff(Shape.fit(cases[:, 0]).shares_below)
        assert shares[3] * len(cases) == pytest.approx(expected, rel=0.1)
