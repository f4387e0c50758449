"""What lies between each two neighboring clusters of the reported solution."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.checks.valleys.blobs import Sphering, fit_blobs
from clustersheet.checks.valleys.held_out import (
    CLOSE,
    MOST_REPEATS,
    USUAL_BAR,
    Fold,
    Located,
    Valley,
    folds,
    tally,
    valley_of,
)
from clustersheet.checks.valleys.lines import best_windows
from clustersheet.checks.valleys.smoothing import Amounts
from clustersheet.checks.valleys.traits import compare_with_traits
from clustersheet.stats.agreement import Agreement

ALL_COMPARED, NEAREST = 6, 2  # with more clusters, each is compared with so many of its nearest
NO_DIP = -0.5  # a z below which the middle is plainly no thinner
NEARLY_EMPTY = 0.35  # a valley's density, as a share of the thinner side's
FEWEST, SAME_SPLIT = 5, 0.8  # cases in a cluster, and the share that classes must place alike
BINS = np.linspace(-1, 2, 25)  # of the picture, in which the two centers are at 0 and 1

Kind = Literal["valley", "slices", "unclear"]


@dataclass(frozen=True)
class Border:
    first: int  # the clusters' labels, from 0
    second: int
    kind: Kind
    z: float  # NaN for categories
    density: float  # likewise
    counts: Floats  # in each of the BINS: the first cluster's cases, the second's, and all

    def merging(self, parts: list[int]) -> list[int]:
        """Each cluster's part, once the parts of these two clusters are one."""
        return [parts[self.first] if own == parts[self.second] else own for own in parts]


def _lines(cases: Floats, weights: Floats, labels: Ints, k: int, pairs: Ints) -> Located:
    sphering = Sphering.of(cases, weights)
    blobs = fit_blobs(sphering.apply(cases), weights, labels, k, 0)
    located = Located(sphering, blobs, np.column_stack([pairs, np.zeros(len(pairs), np.int64)]))
    for line, places in zip(located.lines, located.places(cases), strict=True):
        # Each cluster has its own spread here, since a valley lies nearer to the narrower one.
        one, other = (_spread(places[labels == line[end]] - end) for end in (0, 1))
        line[2] = best_windows((blobs.sizes[line[0]], blobs.sizes[line[1]]), (one, other))[0]
    return located


def _spread(offsets: Floats) -> float:
    """The root mean square of the offsets on a line, drawn a little toward a usual one."""
    known = offsets[np.isfinite(offsets)]
    return math.sqrt((known @ known + 0.25**2) / (len(known) + 1))


def _neighbors(amounts: Amounts, labels: Ints, k: int) -> Ints:
    """The pairs of clusters with no other's center in the sphere between theirs."""
    products = _lines(
        amounts.cases, amounts.weights, labels, k, np.empty((0, 2), int)
    ).blobs.products
    apart = products.diagonal()[:, None] + products.diagonal() - 2 * products
    is_near = np.argsort(np.argsort(apart)) <= (k if k <= ALL_COMPARED else NEAREST)
    return np.array(
        [
            (one, other)
            for one, other in combinations(range(k), 2)
            if (is_near[one, other] or is_near[other, one])
            and not (apart[one] + apart[other] < apart[one, other] - 1e-9).any()
        ]
    )


def _pictures(amounts: Amounts, labels: Ints, k: int, pairs: Ints, cases: Floats) -> list[Floats]:
    along = _lines(amounts.cases, amounts.weights, labels, k, pairs).places(cases)
    return [
        np.array(
            [
                np.histogram(places, BINS, weights=amounts.weights * is_counted)[0]
                for is_counted in (labels == first, labels == second, True)
            ]
        )
        for (first, second), places in zip(pairs, along, strict=True)
    ]


def borders_in_amounts(
    amounts: Amounts, labels: Ints, k: int, random: np.random.Generator
) -> list[Border]:
    pairs, weights = _neighbors(amounts, labels, k), amounts.weights

    def located_on(cases: Floats, at: Ints) -> Located:
        return _lines(cases, weights[at], labels[at], k, pairs)

    def valleys(repeats: list[list[Fold]], reference: Floats | None) -> list[Valley]:
        sums = np.array([sum(tally(fold, reference) for fold in own) for own in repeats])
        return [*map(valley_of, sums.swapaxes(0, 1))]

    repeats = [[*folds(amounts, random, located_on)]]
    if max(found := valleys(repeats, None)).z > USUAL_BAR - CLOSE:
        repeats += [[*folds(amounts, random, located_on)] for _ in range(MOST_REPEATS - 1)]
        found = valleys(repeats, amounts.reference)
    pictures = _pictures(amounts, labels, k, pairs, amounts.smoothed(random))
    sizes, borders = np.bincount(labels, minlength=k), []
    for (first, second), (z, density), picture in zip(pairs.tolist(), found, pictures, strict=True):
        kind: Kind = "unclear"
        if min(sizes[first], sizes[second]) >= FEWEST:
            kind = "valley" if z >= USUAL_BAR else "slices" if z < NO_DIP else kind
        borders.append(Border(first, second, kind, z, density, picture))
    return borders


def gap_score(borders: Sequence[Border], k: int) -> float:
    """The pooled z of the nearly empty valleys that have no way round; 0 if there are none."""
    part, zs = list(range(k)), []
    for each in sorted(borders, key=lambda border: border.z):
        if part[each.first] != part[each.second]:
            part = each.merging(part)
            zs += [each.z] if each.kind == "valley" and each.density <= NEARLY_EMPTY else []
    return round(
        max((np.cumsum(zs[::-1]) / np.sqrt(np.arange(len(zs)) + 1)).tolist(), default=0), 2
    )


def borders_in_answers(
    answers: Floats,
    coded: Amounts,
    labels: Ints,
    k: int,
    random: np.random.Generator,
    *,
    has_groups: bool,
) -> list[Border]:
    """Two clusters are apart if their cases alone hold two classes, which are those clusters.

    `coded` has a column for each answer, along which the cases are drawn.
    """
    pairs, found = _neighbors(coded, labels, k), []
    pictures = _pictures(coded, labels, k, pairs, coded.smoothed(random))
    for (first, second), picture in zip(pairs.tolist(), pictures, strict=True):
        own = np.isin(labels, (first, second))
        kind: Kind = "unclear"
        if has_groups and min((labels == first).sum(), (labels == second).sum()) >= FEWEST:
            test = compare_with_traits(answers[own], coded.weights[own], random, 2)
            if test.classes is None or test.over_one < -test.needed:
                kind = "slices"
            elif test.over_one > 0:
                classes = test.classes.rule.place(answers[own])
                if Agreement.between((labels[own] == first) * 1, classes).share >= SAME_SPLIT:
                    kind = "valley"
        found.append(Border(first, second, kind, math.nan, math.nan, picture))
    return found
