"""What every clustering method takes and gives.

Checks rerun a method on halves and on reference data through this interface alone, and
tests/test_conformance.py holds every method to it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.data.canonical import Points
from clustersheet.methods.tree import Tree


@dataclass(frozen=True)
class Procedure:
    """The steps that a method takes, from which the report describes it."""

    linkage: str
    kmeans: bool


@dataclass(frozen=True)
class Solution:
    """Exactly k clusters, labeled from 0 with the largest first."""

    labels: Ints  # for each point
    place: Callable[[Floats], Ints]  # the labels for new cases, on the same scale as the points
    branches: Ints | None = None  # the tree's cut, each branch labeled as the cluster it became


@dataclass(frozen=True)
class Fit:
    solutions: dict[int, Solution]  # by k
    tree: Tree | None = None

    def partitions(self) -> Ints:
        return np.array([solution.labels for solution in self.solutions.values()])


class Method(Protocol):
    @property
    def procedure(self) -> Procedure: ...

    def fit(self, points: Points, ks: Sequence[int], random: np.random.Generator) -> Fit:
        """A solution for each k. The ks ascend, and none exceeds the number of points.

        Whatever is random must be drawn from `random`. Several threads may call this at once.
        """


def size_ranks(labels: Ints, weights: Ints) -> Ints:
    """Each label's place by size. Of two equal clusters, the one with the earlier point leads."""
    sizes = np.bincount(labels, weights)
    first_point = np.full(len(sizes), len(labels))
    np.minimum.at(first_point, labels, np.arange(len(labels)))
    return np.argsort(np.lexsort((first_point, -sizes)))
