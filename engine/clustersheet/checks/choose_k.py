"""Comparing numbers of clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustersheet.checks.silhouette import Silhouettes, silhouettes
from clustersheet.data.canonical import Points
from clustersheet.errors import DataError
from clustersheet.methods import Fit
from clustersheet.methods.kmeans import within_ss
from clustersheet.methods.tree import Tree
from clustersheet.options import Options

TIE = 1e-12  # scores closer than this differ by rounding alone


@dataclass(frozen=True)
class Candidate:
    """One row of the k-comparison table."""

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
        highest = max(row.silhouette for row in self.candidates.values())
        return next(k for k, row in self.candidates.items() if row.silhouette >= highest - TIE)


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


def compare(points: Points, fit: Fit) -> Comparison:
    widths = silhouettes(points, fit.partitions())
    total = within_ss(points, np.zeros(len(points), np.int64))
    candidates = {}
    for (k, solution), average in zip(fit.solutions.items(), widths.averages, strict=True):
        within = within_ss(points, solution.labels)
        smallest = int(np.bincount(solution.labels, points.weights)[-1])
        candidates[k] = Candidate(k, float(average), within, 1 - within / total, smallest)
    return Comparison(candidates, widths, total)


def largest_jump(tree: Tree, n_cases: int) -> Jump:
    heights = np.concatenate([np.zeros(min(n_cases - tree.n_leaves, 1)), tree.heights])[::-1]
    jumps = heights[:-1] - heights[1:]
    place = int(np.argmax(jumps >= jumps.max() - TIE * heights[0]))
    return Jump(place + 2, float(heights[place + 1]), float(heights[place]))
