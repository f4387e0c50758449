"""Comparing numbers of clusters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustersheet.arrays import Ints
from clustersheet.checks.silhouette import Silhouettes, silhouettes
from clustersheet.errors import DataError
from clustersheet.methods import Fit
from clustersheet.methods.lloyd import within_ss
from clustersheet.methods.trees.tree import Tree
from clustersheet.options import Options
from clustersheet.prepare.points import Points
from clustersheet.stats.distances import Metric

TIE = 1e-12  # scores closer than this differ by rounding alone


@dataclass(frozen=True)
class Candidate:
    """One row of the k-comparison table.

    One cluster has no silhouette, and categories have no sums of squares. Those are NaN.
    """

    k: int
    silhouette: float
    within_ss: float
    share_between: float
    smallest_n: int


@dataclass(frozen=True)
class Comparison:
    candidates: dict[int, Candidate]  # by k
    silhouettes: Silhouettes  # a row for each candidate
    total_ss: float

    @property
    def best_k(self) -> int:
        """The k with the highest average silhouette; the smallest of any that tie."""
        widths = {k: row.silhouette for k, row in self.candidates.items() if k > 1}
        return next((k for k in widths if widths[k] >= max(widths.values()) - TIE), 1)


@dataclass(frozen=True)
class Jump:
    """The largest step from one merge height to the next, anywhere in the tree."""

    k: int  # the number of clusters left below it
    low: float
    high: float


def ks_to_compare(options: Options, points: Points) -> Sequence[int]:
    """The range asked for, widened to hold a fixed k and cut to what the cases allow."""
    low, high = options.k_range
    needed = options.k or low
    if needed > len(points):
        raise DataError(
            f"There are only {len(points)} distinct cases, so they cannot form {needed} clusters. "
            f"Ask for at most {len(points)} (--k or --k-range), or add a clustering variable."
        )
    if needed >= points.n_cases:
        raise DataError(
            f"With {points.n_cases} cases in {needed} clusters, each case would be alone. Ask for "
            f"at most {points.n_cases - 1} (--k or --k-range)."
        )
    return range(min(low, needed), min(max(high, needed), len(points), points.n_cases - 1) + 1)


def compare(points: Points, fit: Fit, metric: Metric) -> Comparison:
    def squares(labels: Ints) -> float:
        return within_ss(points, labels) if metric.has_means else math.nan

    widths = silhouettes(points, fit.partitions(), metric)
    total = squares(np.zeros(len(points), np.int64))
    candidates = {}
    for (k, solution), average in zip(fit.solutions.items(), widths.averages, strict=True):
        within = squares(solution.labels)
        smallest = int(np.bincount(solution.labels, points.counts).min())
        candidates[k] = Candidate(k, float(average), within, 1 - within / total, smallest)
    return Comparison(candidates, widths, total)


def largest_jump(tree: Tree, n_cases: int) -> Jump | None:
    """The tree's largest jump; None if no merge is higher than the one before it."""
    twins = [tree.height_into(tree.n_leaves)] if n_cases > tree.n_leaves else []
    heights = np.concatenate([twins, tree.heights])[::-1]
    jumps = heights[:-1] - heights[1:]
    if jumps.max() <= TIE * heights[0]:
        return None
    place = int(np.argmax(jumps >= jumps.max() - TIE * heights[0]))
    return Jump(place + 2, float(heights[place + 1]), float(heights[place]))
