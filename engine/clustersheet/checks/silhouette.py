"""Exact silhouette widths (Rousseeuw, 1987) for several partitions in one pass over the pairs.

A case's width is (b − a) / max(a, b), where a is its mean distance to the rest of its cluster and
b its mean distance to the nearest other cluster, its *neighbor*. All that needs is each point's
total distance to each cluster, so no distance is stored.

Points that share a cluster in every partition form a *cell*. With the points sorted by cell, a
distance is computed once, summed over a cell, and only that sum is handed out to the partitions.
Comparing five values of k then costs little more than one.
"""

from dataclasses import dataclass

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.data.canonical import Points
from clustersheet.methods.compiled import (
    coordinates,
    kernel,
    squared_distances,
    summing_kernel,
    unsigned,
)

STRIP = 512  # points compared at a time, so that they stay in the fastest cache


@dataclass(frozen=True)
class Silhouettes:
    """A row for each partition, a column for each point."""

    widths: Floats
    neighbors: Ints
    averages: Floats  # over cases


def silhouettes(points: Points, partitions: Ints) -> Silhouettes:
    """Euclidean silhouettes for each row of labels. A case alone in its cluster gets 0."""
    order = np.lexsort(partitions[::-1].astype(np.uint16))
    ks = partitions.max(axis=1) + 1
    # The clusters of all partitions are numbered in one series, to share one table of totals.
    first_cluster = np.concatenate([[0], np.cumsum(ks)])
    clusters = np.ascontiguousarray(partitions.T[order] + first_cluster[:-1])
    changes = np.flatnonzero((clusters[1:] != clusters[:-1]).any(axis=1)) + 1
    cell_edges = np.concatenate([[0], changes, [len(points)]])
    at, weights = coordinates(points.values[order]), points.weights[order].astype(np.float64)

    totals = np.zeros((len(points), first_cluster[-1]))
    # A call for each strip lets Ctrl-C through on large data.
    for start in range(0, len(points), STRIP):
        stop = min(start + STRIP, len(points))
        _add_strip(at, weights, cell_edges, clusters, start, stop, totals)
    widths, neighbors = _widths(totals, weights, clusters, first_cluster, order)
    return Silhouettes(widths, neighbors, (widths * points.weights).sum(axis=1) / points.n_cases)


@summing_kernel
def _add_strip(
    at: Floats,
    weights: Floats,
    cell_edges: Ints,
    clusters: Ints,
    start: int,
    stop: int,
    totals: Floats,
) -> None:
    """Add to `totals` every pair whose later point lies from `start` to `stop`, both ways."""
    squares, from_cell = np.empty(STRIP), np.zeros(STRIP)
    first_cell = 0
    while cell_edges[first_cell + 1] <= start:
        first_cell += 1
    cell = 0
    while cell_edges[cell] < stop:
        for point in range(cell_edges[cell], min(cell_edges[cell + 1], stop)):
            later = max(start, point + 1)
            squared_distances(at, point, at, later, stop, squares)
            weight, other = weights[point], max(cell, first_cell)
            while cell_edges[other] < stop:
                begin, end = max(cell_edges[other], later), min(cell_edges[other + 1], stop)
                source, target, place = (
                    unsigned(begin - later),
                    unsigned(begin),
                    unsigned(begin - start),
                )
                to_other = 0.0
                for offset in range(unsigned(end - begin)):
                    distance = np.sqrt(squares[source + offset])
                    to_other += distance * weights[target + offset]
                    from_cell[place + offset] += distance * weight
                for partition in range(clusters.shape[1]):
                    totals[point, unsigned(clusters[cell_edges[other], partition])] += to_other
                other += 1
        for point in range(max(start, cell_edges[cell]), stop):
            for partition in range(clusters.shape[1]):
                cluster = unsigned(clusters[cell_edges[cell], partition])
                totals[point, cluster] += from_cell[point - start]
            from_cell[point - start] = 0.0
        cell += 1


@kernel
def _widths(
    totals: Floats, weights: Floats, clusters: Ints, first_cluster: Ints, order: Ints
) -> tuple[Floats, Ints]:
    """Widths and neighbors from the total distances, with the points back in their order."""
    n_points, n_partitions = clusters.shape
    sizes = np.zeros(totals.shape[1])
    for point in range(n_points):
        for partition in range(n_partitions):
            sizes[clusters[point, partition]] += weights[point]
    widths = np.zeros((n_partitions, n_points))
    neighbors = np.empty((n_partitions, n_points), np.int64)
    for point in range(n_points):
        for partition in range(n_partitions):
            own, neighbor, outside = clusters[point, partition], -1, np.inf
            for cluster in range(first_cluster[partition], first_cluster[partition + 1]):
                mean = totals[point, cluster] / sizes[cluster]
                if cluster != own and mean < outside:
                    neighbor, outside = cluster, mean
            neighbors[partition, order[point]] = neighbor - first_cluster[partition]
            inside = totals[point, own] / (sizes[own] - 1)
            if sizes[own] > 1 and inside != outside:
                widths[partition, order[point]] = (outside - inside) / max(inside, outside)
    return widths, neighbors
