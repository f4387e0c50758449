"""The line from one blob's center to another's, and the three windows in which cases are counted.

A log-concave population stays so when it is cut to a convex region and projected on a line. A
window in the middle is then at least as dense as the thinner of two on either side of it. Where
it is less dense than both, there is a valley.
"""

import math
from itertools import product

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.checks.valleys.blobs import Blobs
from clustersheet.compiled import kernel

# Places on a line run from 0 at one center to 1 at the other. Bins cover −½ to 1½.
FIRST, MIDWAY, SECOND, BINS = 10, 20, 30, 40  # as edges of the bins
# The start and end of a window at the first center, one between, and one at the second center.
WINDOWS = np.array(
    [
        (FIRST - side, FIRST + side, middle - half, middle + half, SECOND - side, SECOND + side)
        for side, middle, half in product(range(2, 7), range(15, 26), range(2, 8))
        if abs(middle - MIDWAY) + half + side <= MIDWAY - FIRST
    ]
)
WIDTHS = WINDOWS[:, 1::2] - WINDOWS[:, ::2]
ASIDE = 2.0  # SDs from the line, beyond which a third blob's cases are left out
NEAR = 2.5  # a neighbor's squared distance, over that of the longest step on the best way round


@kernel
def squared_apart(products: Floats, one: int, other: int) -> float:
    """The squared distance between two centers, in SDs within the blobs."""
    return float(products[one, one] + products[other, other] - 2 * products[one, other])


@kernel
def places_on_line(products: Floats, scores: Floats, first: int, second: int) -> Floats:
    """Each case's place, or NaN if it lies nearer to a blob beside the line than to the line.

    `scores` are the cases' products with each center.
    """
    length = squared_apart(products, first, second)

    def toward(point: Floats, blob: int) -> float:
        return float(point[blob] - point[first] - products[first, blob] + products[first, first])

    places = np.empty(len(scores))
    for case in range(len(scores)):
        places[case] = toward(scores[case], second) / length
    for blob in range(len(products)):
        along = toward(products[blob], second)
        aside = squared_apart(products, first, blob) - along**2 / length
        for case in range(len(scores) if aside > ASIDE**2 else 0):
            if toward(scores[case], blob) - along * places[case] > aside / 2:
                places[case] = np.nan
    return places


@kernel
def weight_below(places: Floats, weights: Floats) -> Floats:
    """The weight of the cases in the bins below each edge."""
    below = np.zeros(BINS + 1)
    for case in range(len(places)):
        edge = FIRST + places[case] * (SECOND - FIRST)
        if 0 <= edge < BINS:
            below[int(edge) + 1] += weights[case]
    for at in range(BINS):
        below[at + 1] += below[at]
    return below


@kernel
def best_windows(sizes: tuple[float, float], sds: tuple[float, float]) -> tuple[int, float]:
    """The windows that would best show a valley between two normal groups, and the z to expect."""
    below = np.zeros(BINS + 1)
    for edge, center in np.ndindex(BINS + 1, 2):
        z = ((edge - FIRST) / (SECOND - FIRST) - center) / sds[center]
        below[edge] += sizes[center] * math.erf(z / math.sqrt(2)) / 2
    chosen, best = 0, -np.inf
    for row in range(len(WINDOWS)):
        z = z_in_windows(below, row)
        if z > best:
            chosen, best = row, z
    return chosen, best


@kernel
def z_in_windows(below: Floats, row: int) -> float:
    """How much scarcer the middle is than the thinner side, shrunk where the cases are few."""
    edges, share = WINDOWS[row], WIDTHS[row, 1] / (WIDTHS[row, 0] + WIDTHS[row, 1])
    middle = below[edges[3]] - below[edges[2]]
    both = middle + min(below[edges[1]] - below[edges[0]], below[edges[5]] - below[edges[4]])
    return float((both * share - middle) / math.sqrt((both + 4) * share * (1 - share)))


@kernel
def spanning_lines(blobs: Blobs, scores: Floats, weights: Floats) -> tuple[Ints, Floats]:
    """The lines that join all the blobs through the shallowest valleys, and their z, ascending.

    A line is its smaller blob, its larger one and its row of `WINDOWS`. The gap between the ends
    of a horseshoe is not among them, since there is a better way round.
    """
    k = len(blobs.sizes)
    gaps = np.empty((k, k))
    for one, other in np.ndindex(k, k):
        gaps[one, other] = squared_apart(blobs.products, one, other)
    longest_step = gaps.copy()
    for by, one, other in np.ndindex(k, k, k):
        round_about = max(longest_step[one, by], longest_step[by, other])
        longest_step[one, other] = min(longest_step[one, other], round_about)
    rows, zs = np.zeros((k, k), np.int64), np.full((k, k), np.inf)
    for first, second in np.ndindex(k, k):
        is_smaller = (blobs.sizes[first], first) < (blobs.sizes[second], second)
        if is_smaller and 1e-9 < gaps[first, second] <= NEAR * longest_step[first, second]:
            sd = 1 / math.sqrt(gaps[first, second])
            sizes = float(blobs.sizes[first]), float(blobs.sizes[second])
            row, expected = best_windows(sizes, (sd, sd))
            below = weight_below(places_on_line(blobs.products, scores, first, second), weights)
            rows[first, second], zs[first, second] = row, (expected + z_in_windows(below, row)) / 2
    lines, found, joined, n_lines = np.empty((k, 3), np.int64), np.empty(k), np.arange(k), 0
    while zs.min() < np.inf:  # Kruskal's algorithm
        first, second = divmod(zs.argmin(), k)
        old = joined[first]
        if old != joined[second]:
            for blob in range(k):
                joined[blob] = joined[second] if joined[blob] == old else joined[blob]
            lines[n_lines, 0], lines[n_lines, 1] = first, second
            lines[n_lines, 2], found[n_lines] = rows[first, second], zs[first, second]
            n_lines += 1
        zs[first, second] = np.inf
    return lines[:n_lines], found[:n_lines]
