"""How often the recipe finds groups that were planted, by simulation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.checks.baselines import Draw, is_seldom, reference_draws, score_set
from clustersheet.checks.choose_k import TIE, Comparison, compare
from clustersheet.checks.evidence import DECIDING
from clustersheet.checks.valleys.seeking import Searched
from clustersheet.methods import Fit, Method, method_for
from clustersheet.options import Options
from clustersheet.prepare.points import Points, collapse
from clustersheet.prepare.steps.standardize import standardized
from clustersheet.stats.agreement import Agreement


@dataclass(frozen=True)
class Study:
    """Round normal groups, whose nearest centers are `separation` SDs apart."""

    groups: int
    separation: float
    variables: int
    shares: Sequence[float] = ()  # the groups' relative sizes; equal if there are none

    def sizes(self, per_group: int) -> Ints:
        """Each group's cases when they have so many on average. None is left empty."""
        below = np.cumsum([0, *(self.shares or [1] * self.groups)])
        sizes = (
            np.diff(np.rint(below / below[-1] * per_group * self.groups)).astype(np.int64).clip(1)
        )
        sizes[sizes.argmax()] -= sizes.sum() - per_group * self.groups
        return np.asarray(sizes)

    @property
    def is_unequal(self) -> bool:
        return len({*self.shares}) > 1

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
    options, truth = Options(), np.repeat(np.arange(design.groups), design.sizes(per_group))
    cases = design.centers(random)[truth] + random.standard_normal((len(truth), design.variables))
    points, point_of_case = collapse(standardized(cases, options.standardize))
    method = method_for(options)
    fit = method.fit(points, design.ks, random)
    comparison = compare(points, fit, method.metric)
    placed = Agreement.between(truth, fit.solutions[design.groups].labels[point_of_case]).share
    detected = finds_groups(points, method, fit, comparison, random)
    return np.array([detected, comparison.best_k == design.groups, placed])


def finds_groups(
    points: Points, method: Method, fit: Fit, comparison: Comparison, random: np.random.Generator
) -> bool:
    """An analysis's verdict, for which reference data are clustered only while they matter."""
    options, ks, k = method.options, [*fit.solutions], fit.preferred_k or comparison.best_k

    def is_clearer() -> bool:
        draws = reference_draws(points, options.standardize, numeric=True)
        return method.has_baselines and all(is_beaten(draws[kind]) for kind in DECIDING)

    def is_beaten(draw: Draw) -> bool:
        n_reaching = 0
        for _ in range(options.null_sets):
            widths = score_set(draw, method, ks, random, points.case_mass)[:, 0]
            n_reaching += bool((widths >= comparison.candidates[k].silhouette - TIE).any())
            if not is_seldom(n_reaching, options.null_sets):
                return False
        return True

    data = Searched.of(points, method, fit.solutions[k].labels, k, random)
    return data.search(random, is_clearer).finds_groups
