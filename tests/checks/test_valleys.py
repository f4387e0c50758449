"""The parts of the search for groups, against outside references."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.mixture import GaussianMixture

from clustersheet.checks.valleys import blobs, traits
from clustersheet.checks.valleys.held_out import DEPTH, Fold, Located, tally
from clustersheet.checks.valleys.lines import WIDTHS, WINDOWS, spanning_lines
from clustersheet.checks.valleys.smoothing import Amounts
from clustersheet.prepare.points import collapse
from helpers import class_answers, planted


@pytest.fixture
def exact(monkeypatch):
    monkeypatch.setattr(blobs, "LEAST_RIDGE", 0)


def fitted(cases, labels, turns=0, weights=None):
    weights = np.ones(len(cases)) if weights is None else weights
    sphering = blobs.Sphering.of(cases, weights, 0)
    return sphering, blobs.fit_blobs(
        sphering.apply(cases), weights, labels, labels.max() + 1, turns
    )


def test_blobs_reach_scikit_learns_likelihood(exact):
    frame, groups = planted(gap=3)
    cases = frame.to_numpy() @ [[1, 0.5, 0], [0, 2, 1], [0, 0, 0.3]]
    sphering, ours = fitted(cases, groups, 200)
    means = [cases[groups == each].mean(axis=0) for each in range(3)]
    theirs = GaussianMixture(3, covariance_type="tied", means_init=means, tol=1e-9, random_state=0)
    constant = 3 / 2 * np.log(2 * np.pi * np.e) + np.log(sphering.units).sum()
    assert ours.loglik / len(cases) - constant == pytest.approx(
        theirs.fit(cases).score(cases), abs=1e-3
    )


def test_a_weight_counts_as_so_many_copies(exact):
    frame, groups = planted(gap=3)
    times = np.random.default_rng(0).integers(1, 4, len(groups))
    weighted = fitted(frame.to_numpy(), groups, 3, times * 1.0)[1]
    copied = fitted(frame.to_numpy().repeat(times, axis=0), groups.repeat(times), 3)[1]
    np.testing.assert_allclose(weighted.products, copied.products, atol=1e-3)


def test_places_on_a_line_are_fishers_discriminant(exact):
    frame, groups = planted(sizes=(60, 40), gap=3)
    cases = frame.to_numpy()
    (places,) = Located(*fitted(cases, groups), np.array([[0, 1, 0]])).places(cases)
    scores = LinearDiscriminantAnalysis().fit(cases, groups).transform(cases)[:, 0]
    low, high = (scores[groups == each].mean() for each in (0, 1))
    np.testing.assert_allclose(places, (scores - low) / (high - low), atol=1e-6)


def test_the_tally_is_a_binomial_count_in_the_windows():
    frame, groups = planted(sizes=(300, 200), gap=3)
    cases, row = frame.to_numpy(), 50
    located = Located(*fitted(cases, groups), np.array([[0, 1, row]]))
    left, middle, right = np.histogram(located.places(cases)[0], WINDOWS[row] / 20 - 0.5)[0][::2]
    share = DEPTH * WIDTHS[row, 1] / (DEPTH * WIDTHS[row, 1] + WIDTHS[row, 0])
    expected = stats.binom(middle + np.array([left, right]), share)
    shortfall, variance, *_ = tally(Fold(located, cases, np.ones(500)), None)[0]
    np.testing.assert_allclose([shortfall, variance], [expected.mean() - middle, expected.var()])


def test_the_gap_between_the_ends_of_a_horseshoe_is_no_line():
    random = np.random.default_rng(0)
    angles = np.sort(random.uniform(0, 1.7 * np.pi, 600))
    cases = np.column_stack([np.cos(angles), np.sin(angles)]) + 0.1 * random.normal(size=(600, 2))
    sphering, found = fitted(cases, np.arange(600) // 100)
    lines, _ = spanning_lines(found, sphering.apply(cases) @ found.pulls.T, np.ones(600))
    assert sorted(map(sorted, lines[:, :2].tolist())) == [[at, at + 1] for at in range(5)]


def test_steps_are_those_of_the_scale_or_of_the_heaps():
    random = np.random.default_rng(0)
    values = 50 + 15 * random.normal(size=1000)
    heaped = np.where(random.random(1000) < 0.5, values.round(-1), values.round())
    cases = np.column_stack([values, values.round(), heaped])
    steps = Amounts.of(cases, np.ones(1000), random).steps * cases.std(axis=0, ddof=1)
    np.testing.assert_allclose(steps, [0, 1, 10])


def test_one_trait_fits_at_least_as_well_as_the_model_that_drew_the_answers():
    random, thresholds = np.random.default_rng(0), np.linspace(-1, 1, 8)
    answers = 1.0 * (
        random.logistic(size=(1500, 8)) < 2 * random.normal(size=(1500, 1)) - thresholds
    )
    nodes, weights = np.polynomial.hermite_e.hermegauss(41)
    rates = special.expit(2 * nodes[:, None] - thresholds)
    chances = stats.bernoulli.pmf(answers[:, None], rates).prod(axis=2) @ weights / weights.sum()
    classes = traits.compare_with_traits(answers, np.ones(1500), random).classes
    found = traits._fit_traits(collapse(answers)[0], classes, traits.ONE_TRAIT)
    assert 0 < found - np.log(chances).sum() < stats.chi2.ppf(0.999, 20) / 2


def test_renaming_the_answers_changes_no_finding():
    answers = class_answers()[0].to_numpy()
    one, other = (
        traits.compare_with_traits(each, np.ones(400), np.random.default_rng(0))
        for each in (answers, 7 - 3 * answers)
    )
    assert (one.k, one.passes) == (other.k, other.passes) == (3, True)
    assert one.over_one == pytest.approx(other.over_one, abs=0.5)
