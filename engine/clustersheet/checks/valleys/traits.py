"""Whether answers to categorical items come from classes, or from degrees of continuous traits.

Answers have no valleys to count, since they lie on a lattice. Latent classes are therefore set
against two item response models (Bock's, 1972, for nominal answers): one trait that is spread in
any way with one peak, and normal traits in as many dimensions as the classes span.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.checks.unimodal import one_peak
from clustersheet.checks.valleys.blobs import KS, NOTHING, Sphering
from clustersheet.methods.mixtures.classes import ROUGH_STAGES, Classes, CodedCases
from clustersheet.prepare.points import Points, collapse
from clustersheet.stats.distances import Metric
from clustersheet.stats.survey import effective_n

MOST_CASES, MOST_ANSWERS, STARTS = 2000, 12, 8
NEEDED, NEEDED_PER_CASE = 3.0, 0.005  # of log-likelihood; no model of traits is exactly right
ONE_TRAIT = np.linspace(-3, 3, 21)[:, None]
NODES, MOST_CYCLES, SETTLED = 200, 80, 0.02


@dataclass(frozen=True)
class TraitTest:
    """By how much log-likelihood the best classes beat the traits, after paying for parameters."""

    n: int
    k: int  # of classes; 1 if there is no better number, and the gains are then NaN
    over_one: float
    over_several: float  # NaN unless there are three classes or more, and they beat one trait
    classes: Classes | None

    @property
    def needed(self) -> float:
        return round(NEEDED + NEEDED_PER_CASE * self.n, 2)

    @property
    def beats_one(self) -> bool:
        return self.over_one >= self.needed

    @property
    def passes(self) -> bool:
        return self.beats_one and not self.over_several < self.needed


def as_answers(cases: Floats, are_categories: Flags) -> Floats:
    """The cases with each amount cut into quarters, and the rarest of very many answers merged."""
    answers = cases.copy()
    for column, is_category in zip(answers.T, are_categories, strict=True):
        given = ~np.isnan(column)
        values, codes, counts = np.unique(column[given], return_inverse=True, return_counts=True)
        if is_category:
            ranks = np.argsort(np.argsort(-counts, kind="stable"))
            column[given] = ranks.clip(max=MOST_ANSWERS - 1)[codes]
        elif len(values) > 4:
            column[given] = np.searchsorted(
                np.quantile(column[given], [0.25, 0.5, 0.75]), column[given]
            )
    return answers


def indicators(answers: Floats) -> tuple[Floats, Ints]:
    """A column of 1s and 0s for each answer, and the item to which each belongs."""
    columns = [column[:, None] == np.unique(column[~np.isnan(column)]) for column in answers.T]
    columns = [each for each in columns if each.size]
    return np.hstack(columns) * 1.0, np.arange(len(columns)).repeat([c.shape[1] for c in columns])


def compare_with_traits(
    answers: Floats, weights: Floats, random: np.random.Generator, most_classes: int = KS[-1]
) -> TraitTest:
    some = random.permutation(len(answers))[:MOST_CASES]
    points = collapse(
        answers[some], weights[some] * effective_n(weights[some]) / weights[some].sum()
    )[0]
    metric, seed = Metric("gower", (True,) * answers.shape[1]), int(random.integers(2**63))
    cases, best = replace(CodedCases.of(points, metric), stages=ROUGH_STAGES), None
    for k in range(1, most_classes + 1):
        found = cases.fit(k, seed, (STARTS, STARTS))
        if not isinstance(found, Classes) or (best and found.bic >= best.bic):
            break
        best = found
    if best is None or best.k == 1:
        return TraitTest(len(some), 1, math.nan, math.nan, None)
    per_class = (best.n_parameters + 1) / best.k
    one = _fit_traits(points, best, ONE_TRAIT) + (best.k - 2) * per_class
    test = TraitTest(len(some), best.k, round(best.loglik - one, 2), math.nan, best)
    if best.k == 2 or not test.beats_one:
        return test
    half = np.random.default_rng(0).standard_normal((NODES // 2, best.k - 1))
    nodes = np.vstack([half, -half])
    nodes = Sphering.of(nodes, np.ones(NODES), 0).apply(nodes)
    # The classes have their shares to fit, and the traits lose parameters to rotation.
    several = _fit_traits(points, best, nodes) + math.comb(best.k, 2)
    return replace(test, over_several=round(best.loglik - several, 2))


def _fit_traits(points: Points, classes: Classes, nodes: Floats) -> float:
    """The log-likelihood of traits that take the values in `nodes`, by EM from the classes."""
    given, item = indicators(points.values)
    firsts, basis = np.flatnonzero(np.diff(item, prepend=-1)), np.insert(nodes, 0, 1, axis=1)
    outer = (basis[:, :, None] * basis[:, None]).reshape(len(basis), -1)
    is_one, size = nodes.shape[1] == 1, basis.shape[1]

    def by_item(values: Floats) -> Floats:
        return np.add.reduceat(values, firsts, axis=1)[:, item]

    counts = classes.rule.probabilities(points.values).T * points.mass @ given + 1
    logits = np.log(counts / by_item(counts))
    mean = classes.proportions @ logits
    _, sds, axes = np.linalg.svd((logits - mean) * classes.proportions[:, None] ** 0.5, False)
    slopes = np.zeros((len(mean), size - 1))
    slopes[:, : len(sds)] = (axes.T * sds)[:, : size - 1]
    coefficients, loglik = np.column_stack([mean, slopes]), -math.inf
    priors = np.exp(-(nodes[:, 0] ** 2) / 2) if is_one else np.ones(len(nodes))
    for _ in range(MOST_CYCLES):
        odds = np.exp((basis @ coefficients.T).clip(-30, 30))
        rates = odds / by_item(odds)
        joint = given @ np.log(rates).T + np.log(priors / priors.sum())
        highest = joint.max(axis=1, keepdims=True)
        chances = np.exp(joint - highest)
        totals = chances.sum(axis=1, keepdims=True)
        before, loglik = loglik, float(points.mass @ (highest + np.log(totals))[:, 0])
        if abs(loglik - before) < SETTLED:
            break
        chances *= points.mass[:, None] / totals
        observed = chances.T @ given
        expected = by_item(observed) * rates
        # One step of Newton's method for each answer's coefficients.
        curvature = (expected.T @ outer).reshape(-1, size, size) + 0.01 * np.eye(size)
        step = np.linalg.solve(curvature, ((observed - expected).T @ basis)[..., None])
        coefficients += step[..., 0].clip(-1, 1)
        if is_one:
            priors = one_peak(chances.sum(axis=0), np.ones(len(nodes))) + NOTHING
    return loglik
