"""What every clustering method takes and gives.

Checks rerun a method on halves and on reference data through this interface alone, and
tests/methods/test_conformance.py holds every method to it.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import ClassVar

import numpy as np

from clustersheet.arrays import Ints
from clustersheet.methods.models import Failure, FittedModel, LikelihoodRatio
from clustersheet.methods.numbering import size_ranks
from clustersheet.methods.placing import Placer
from clustersheet.methods.trees.tree import Tree
from clustersheet.options import Options
from clustersheet.options.families import Family
from clustersheet.prepare.points import Points
from clustersheet.prepare.sample import Sample
from clustersheet.runner import Runner
from clustersheet.stats.distances import Metric


@dataclass(frozen=True)
class Solution:
    """Exactly k clusters, labeled from 0 with the largest first."""

    labels: Ints  # for each point
    branches: Ints | None = None  # the tree's cut, each branch labeled as the cluster it became
    n_reaching: int | None = None  # the random starts that ended as well as the best
    medoids: Ints | None = None  # each cluster's point
    model: FittedModel | None = None

    def by_size(self, points: Points) -> Solution:
        """The same clusters, numbered from the largest. A model numbers its own."""
        if self.model:
            return self
        rank = size_ranks(self.labels, points.counts, int(self.labels.max()) + 1)
        return Solution(
            rank[self.labels],
            None if self.branches is None else rank[self.branches],
            self.n_reaching,
            None if self.medoids is None else self.medoids[np.argsort(rank)],
        )


@dataclass(frozen=True)
class Fit:
    """A method's solutions for several k."""

    solutions: dict[int, Solution]  # by k, ascending
    tree: Tree | None = None
    preferred_k: int | None = None  # by the method's own criterion, if it has one
    attempts: tuple[FittedModel | Failure, ...] = ()  # every model with every k
    sample: Ints | None = None  # the canonical cases that the tree or starts saw, if not all

    def partitions(self) -> Ints:
        return np.array([solution.labels for solution in self.solutions.values()])


@dataclass(frozen=True)
class Method(ABC):
    """A family with its options filled in."""

    options: Options
    metric: Metric
    has_baselines: ClassVar[bool] = True  # whether it is rerun on reference data

    @property
    def family(self) -> Family:
        return self.options.family

    @property
    def ends_with_kmeans(self) -> bool:
        return self.family.kmeans == "always" or self.options.refine

    @property
    def n_starts(self) -> int:
        """The number of random starts, which is 0 for a method that draws none."""
        return (self.options.starts or self.family.starts) if self.family.starts else 0

    @property
    def most_starts(self) -> int:
        """How many it may come to, if it adds starts until its best fit is reached again."""
        return self.n_starts

    @abstractmethod
    def fit(self, points: Points, ks: Sequence[int], random: np.random.Generator) -> Fit:
        """A solution for each k, unless its model fails. The ks ascend, and none exceeds the
        number of points.

        A solution does not depend on the other ks. Whatever is random must be drawn from
        `random`. Several threads may call this at once.
        """

    @abstractmethod
    def placer(self, points: Points, solution: Solution) -> Placer:
        """The rule that gives new cases to the clusters of a solution for these points."""

    def held_at(self, solution: Solution) -> Method:
        """The method for reruns, which keep any model that was chosen for this solution."""
        return self

    def objection_to(self, sample: Sample, ks: Sequence[int]) -> str | None:
        """Why the method would give nonsense on these data, if it would."""
        return None

    def why_none(self, fit: Fit, ks: Sequence[int]) -> str:
        """What a user is told when there is no solution for any of these k."""
        return f"The method {self.family.name} found no solution with {ks[-1]} clusters."

    def likelihood_ratios(
        self, points: Points, fit: Fit, k: int, runner: Runner
    ) -> dict[int, LikelihoodRatio]:
        """Tests of each number of clusters against one fewer, if the method has any."""
        return {}


def method_for(options: Options, nominal: Sequence[bool] = ()) -> Method:
    """The method that the options choose. `nominal` flags the variables that hold categories."""
    method: type[Method] = resolve_name(options.family.fitted_by)
    return method(options, Metric(options.distance, nominal))
