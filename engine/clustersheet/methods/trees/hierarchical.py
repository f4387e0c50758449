"""Methods that build one tree, cut it at each k, and may refine each cut by k-means."""

from collections.abc import Sequence

import numpy as np

from clustersheet.methods.interface import Fit, Method, Solution
from clustersheet.methods.lloyd import centers_of, lloyd
from clustersheet.methods.placing import NearestCases, NearestCenter, Placer
from clustersheet.methods.trees.matrix_linkages import linkage_tree, ward_tree_of_distances
from clustersheet.methods.trees.ward import ward_tree
from clustersheet.options import EUCLIDEAN
from clustersheet.prepare.points import Points


class Hierarchical(Method):
    def fit(self, points: Points, ks: Sequence[int], random: np.random.Generator) -> Fit:
        linkage = str(self.family.linkage)
        if linkage != "ward":
            tree = linkage_tree(points, self.metric, linkage)
        elif self.options.matrix:
            tree = ward_tree_of_distances(points, self.metric)
        else:
            # Regression makes a better tree, but a worse start where variables correlate in groups.
            tree = ward_tree(points.filled_by_means() if self.ends_with_kmeans else points)
        cuts = tree.cut(ks)
        refined = lloyd(points, cuts) if self.ends_with_kmeans else cuts
        solutions = {
            k: Solution(labels, branches=cut).by_size(points)
            for k, cut, labels in zip(ks, cuts, refined, strict=True)
        }
        return Fit(solutions, tree)

    def placer(self, points: Points, solution: Solution) -> Placer:
        # The clusters of single linkage may wind around their own centers.
        if self.family.linkage == "single" and not self.ends_with_kmeans:
            return NearestCases(self.metric, points, solution.labels, on_average=False)
        if self.metric.name not in EUCLIDEAN:
            return NearestCases(self.metric, points, solution.labels, on_average=True)
        return NearestCenter(self.metric, centers_of(points, solution.labels))
