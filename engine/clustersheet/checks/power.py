"""How often the recipe finds groups that were planted, by simulation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.checks.baselines import (
    Baseline,
    Draw,
    is_seldom,
    reference_draws,
    score_set,
    summarize,
)
from clustersheet.checks.choose_k import TIE, compare
from clustersheet.checks.evidence import DECIDING, Evidence
from clustersheet.methods import Method, method_for
from clustersheet.options import Options
from clustersheet.prepare.points import collapse
from clustersheet.prepare.steps.standardize import standardized
from clustersheet.stats.agreement import Agreement


@dataclass(frozen=True)
class Study:
    """Round normal groups of one size, whose nearest centers are `separation` SDs apart."""

    groups: int
    separation: float
    variables: int

    @property
    def is_equidistant(self) -> bool:
        return self.variables >= self.groups - 1

    @property
    def ks(self) -> range:
        """The default range, widened so that too many groups is a possible answer."""
        return range(2, max(Options.k_range[1], self.groups + 1) + 1)

    def centers(self, random: np.random.Generator) -> Floats:
        """A regular simplex if there is room, or else a grid, turned at random."""
        if self.is_equidistant:
            corners = np.linalg.svd(np.eye(self.groups) - 1 / self.groups)[0][:, :-1] / np.sqrt(2)
        else:
            side = next(n for n in range(2, self.groups + 1) if n**self.variables >= self.groups)
            places = np.unravel_index(range(self.groups), (side,) * self.variables)
            corners = np.column_stack(places).astype(np.float64)
        axes = np.linalg.qr(random.standard_normal((self.variables, corners.shape[1])))[0]
        return np.asarray(self.separation * corners @ axes.T)


def simulate(design: Study, per_group: int, random: np.random.Generator) -> Floats:
    """Whether one study finds evidence of groups and their number, and the share placed rightly."""
    options, truth = Options(), np.repeat(np.arange(design.groups), per_group)
    cases = design.centers(random)[truth] + random.standard_normal((len(truth), design.variables))
    points, point_of_case = collapse(standardized(cases, options.standardize))
    method = method_for(options)
    fit = method.fit(points, design.ks, random)
    comparison = compare(points, fit, method.metric)
    width = comparison.candidates[comparison.best_k].silhouette
    draws, beaten = reference_draws(points, options.standardize, numeric=True), {}
    for kind in DECIDING:
        baseline = beaten_baseline(draws[kind], method, design.ks, width, options.null_sets, random)
        if baseline is None:
            break
        beaten[kind] = baseline
    placed = Agreement.between(truth, fit.solutions[design.groups].labels[point_of_case]).share
    detected = bool(Evidence(width, beaten, method).verdict)
    return np.array([detected, comparison.best_k == design.groups, placed])


def beaten_baseline(
    draw: Draw,
    method: Method,
    ks: Sequence[int],
    silhouette: float,
    n_sets: int,
    random: np.random.Generator,
    weights: Floats | None = None,
) -> Baseline | None:
    """A baseline, or None as soon as too many sets did as well for it to be beaten."""
    scores, n_reaching = [], 0
    for _ in range(n_sets):
        scores.append(score_set(draw, method, ks, random, weights))
        n_reaching += bool((scores[-1][:, 0] >= silhouette - TIE).any())
        if not is_seldom(n_reaching, n_sets):
            return None
    return summarize(ks, scores)
