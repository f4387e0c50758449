"""Methods that build one tree, cut it at each k, and may refine each cut by k-means."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.data.canonical import Points
from clustersheet.methods.interface import Fit, Procedure, Solution, size_ranks
from clustersheet.methods.kmeans import centers_of, lloyd, nearest_center
from clustersheet.methods.tree import Tree


@dataclass(frozen=True)
class Hierarchical:
    procedure: Procedure
    build_tree: Callable[[Points], Tree]

    def fit(self, points: Points, ks: Sequence[int], random: np.random.Generator) -> Fit:
        tree = self.build_tree(points)
        cuts = tree.cut(ks)
        refined = lloyd(points, cuts) if self.procedure.kmeans else cuts
        solutions = {}
        for k, cut, labels in zip(ks, cuts, refined, strict=True):
            rank = size_ranks(labels, points.weights, k)
            ranked = rank[labels]
            solutions[k] = Solution(ranked, partial(_place, points, ranked), rank[cut])
        return Fit(solutions, tree)


def _place(points: Points, labels: Ints, cases: Floats) -> Ints:
    return nearest_center(centers_of(points, labels), cases)
