"""The trees that are built from a matrix of distances.

The height of a merge is, by linkage:

- single, complete, average: the least, greatest and mean distance from one cluster to the other;
- within: the mean distance over all pairs of cases inside the merged cluster, as in SPSS;
- centroid: the Euclidean distance between the clusters' means;
- median: the same, but a merged cluster's center lies midway between those of its parts.

The last two can merge lower than they did a step before. Such inversions are kept.
"""

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.methods.trees import agglomeration
from clustersheet.methods.trees.agglomeration import agglomerate
from clustersheet.methods.trees.tree import Tree
from clustersheet.options.families import GIVEN
from clustersheet.prepare.points import Points
from clustersheet.stats.distances import Metric

_RULES = {
    "single": agglomeration.SINGLE,
    "complete": agglomeration.COMPLETE,
    "average": agglomeration.AVERAGE,
    "within": agglomeration.WITHIN,
    "centroid": agglomeration.CENTROID,
    "median": agglomeration.MEDIAN,
}


def linkage_tree(points: Points, metric: Metric, linkage: str) -> Tree:
    """The tree over the points. For centroid and median the metric must be a Euclidean one."""
    rule = _RULES[linkage]
    if linkage in ("centroid", "median"):
        if metric.name == GIVEN:
            matrix = metric.condensed(points.values) ** 2
        else:
            matrix = Metric("sqeuclidean").condensed(points.filled().values)
        pairs, squares = agglomerate(matrix, points.mass, points.squared_mass, rule)
        return Tree(pairs, np.sqrt(squares))
    to_twin = metric.to_twin(points.values)
    twins_are_apart = to_twin[points.counts > 1].any()
    if twins_are_apart and linkage == "within":
        # A tight cluster can take in identical cases one by one, so no weight can stand for them.
        matrix = metric.condensed(points.cases())
        mass = np.ones(points.n_cases) if points.case_mass is None else points.case_mass
        of_cases = Tree(*agglomerate(matrix, mass, mass**2, rule))
        return _following_first_cases(of_cases, points)
    tree = Tree(
        *agglomerate(metric.condensed(points.values), points.mass, points.squared_mass, rule)
    )
    return _with_twins_at(to_twin, tree, points) if twins_are_apart else tree


def ward_tree_of_distances(points: Points, metric: Metric) -> Tree:
    """Ward's tree over single cases that have no coordinates."""
    from scipy.cluster.hierarchy import linkage  # slow to load, and seldom needed

    merges, leaf_in = linkage(metric.condensed(points.values), "ward"), [*range(len(points))]
    for one in merges[:, 0].tolist():
        leaf_in.append(leaf_in[int(one)])
    return Tree(np.array(leaf_in)[merges[:, :2].astype(np.int64)], merges[:, 2].astype(np.float64))


def _with_twins_at(to_twin: Floats, tree: Tree, points: Points) -> Tree:
    """Add the tree of cases, in which twins merge ahead of any other merge at their height.

    No case is nearer to another than to its twin, so each merge is still a cheapest one.
    """
    point_of_case = points.point_of_each_case()
    pairs = tree.over_cases(point_of_case).pairs
    twin_heights = np.repeat(to_twin, points.counts - 1)
    heights = np.concatenate([twin_heights, tree.heights])
    # A mean can round to a hair below the twins' distance that it equals.
    leads = np.concatenate([twin_heights * (1 - agglomeration.ROUNDING), tree.heights])
    order = np.argsort(leads, kind="stable")
    of_cases = Tree(pairs[order], np.maximum.accumulate(heights[order]))
    return Tree(tree.pairs, tree.heights, of_cases)


def _following_first_cases(of_cases: Tree, points: Points) -> Tree:
    """The tree over the points in which each goes wherever the first of its cases does."""
    first_cases = (np.cumsum(points.counts) - points.counts).tolist()
    point_inside = {case: point for point, case in enumerate(first_cases)}
    pairs, merges = [], []
    for merge, (kept, gone) in enumerate(of_cases.pairs.tolist()):
        if gone in point_inside and kept in point_inside:
            pairs.append((point_inside[kept], point_inside[gone]))
            merges.append(merge)
        elif gone in point_inside:
            point_inside[kept] = point_inside[gone]
    return Tree(np.array(pairs, np.int64).reshape(-1, 2), of_cases.heights[merges], of_cases)
