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
from clustersheet.methods.compiled import kernel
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


@kernel
def size_ranks(labels: Ints, weights: Ints, k: int) -> Ints:
    """Each label's place by size. Of two equal clusters, the one with the earlier point leads."""
    sizes, first_point, ranks = np.zeros(k, np.int64), np.zeros(k, np.int64), np.zeros(k, np.int64)
    for point in range(len(labels) - 1, -1, -1):
        sizes[labels[point]] += weights[point]
        first_point[labels[point]] = point
    for label in range(k):
        for rival in range(k):
            earlier = first_point[rival] < first_point[label]
            ranks[label] += sizes[rival] > sizes[label] or (
                sizes[rival] == sizes[label] and earlier
            )
    return ranks
