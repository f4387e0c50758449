"""Quick, rough fits of normal blobs that share one covariance matrix.

They only show where to look for a valley, so a few turns of EM will do. The cases are sphered
first. The covariance within the blobs is then the identity less that between them, and Woodbury's
identity inverts it at the cost of a k × k matrix, however many the variables are.
"""

import math
from typing import NamedTuple

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.compiled import kernel
from clustersheet.methods.trees.ward import ward_tree
from clustersheet.prepare.points import Points
from clustersheet.stats.gaps import invert

KS, FINE_K, FEWEST_FOR_FINE = range(2, 7), 10, 200
LEAST_RIDGE = 0.001
NOTHING = 1e-9  # the size of an empty blob
NEGLIGIBLE = 1e-4  # a probability


class Sphering(NamedTuple):
    """The map that gives cases a mean of 0 and, but for a ridge, uncorrelated unit variances."""

    origin: Floats
    axes: Floats
    units: Floats  # of each axis

    @classmethod
    def of(cls, cases: Floats, weights: Floats, ridge: float = 1) -> Sphering:
        """`ridge`, times the variables per case, is added to each z score's variance."""
        n, p = cases.shape
        origin = weights @ cases / weights.sum()
        deviations = cases - origin
        variances, axes = np.linalg.eigh(deviations.T * weights @ deviations / weights.sum())
        return cls(origin, axes, np.sqrt(variances + ridge * p / n + LEAST_RIDGE))

    def apply(self, cases: Floats) -> Floats:
        return np.asarray((cases - self.origin) @ (self.axes / self.units))


class Blobs(NamedTuple):
    sizes: Floats
    centers: Floats  # a row for each blob
    pulls: Floats  # the centers, times the inverse of the covariance within the blobs
    products: Floats  # of each two centers, in that metric
    loglik: float  # but for a constant

    def likeliest(self, sphered: Floats) -> Ints:
        """Each case's most probable blob."""
        offsets = np.log(self.sizes) - self.products.diagonal() / 2
        return np.asarray((sphered @ self.pulls.T + offsets).argmax(axis=1))

    def penalized(self, per_parameter: float) -> float:
        return float(self.loglik - per_parameter * (self.centers.size + len(self.sizes)))


def rough_blobs(cases: Floats, sphered: Floats, weights: Floats, turns: int) -> list[Blobs]:
    """Blobs from each cut of Ward's tree, and last from the best split along any one axis.

    That split finds groups which idle variables, or a stronger dimension, hide from the tree.
    """
    ks = [k for k in KS if k < len(cases)] + ([FINE_K] if len(cases) >= FEWEST_FOR_FINE else [])
    cuts = ward_tree(Points(cases, np.ones(len(cases), np.int64), weights)).cut(ks)
    axes = np.vstack([cases.T, sphered.T])
    axis, border = _best_split(np.sort(axes))
    starts = [*zip(ks, cuts, strict=True), (2, (axes[axis] > border).astype(np.int64))]
    return [fit_blobs(sphered, weights, labels, k, turns) for k, labels in starts]


@kernel
def _best_split(ascending: Floats) -> tuple[int, float]:
    """The row, and the value in it, at which two groups of a tenth or more are tightest."""
    n, best, found = ascending.shape[1], np.inf, (0, 0.0)
    for row in range(len(ascending)):
        values, mean = ascending[row], ascending[row].mean()
        total = below = 0.0
        for value in values:
            total += (value - mean) ** 2
        for count in range(1, n if total > NOTHING else 0):
            below += values[count - 1] - mean
            share = count / n
            within = 1 - below**2 / (n * share * (1 - share) * total)
            # Dividing by the balance keeps even splits of a single peak from winning.
            looseness = within / math.sqrt(4 * share * (1 - share))
            if 0.1 <= share <= 0.9 and looseness < best:
                best, found = looseness, (row, (values[count - 1] + values[count]) / 2)
    return found


@kernel
def fit_blobs(sphered: Floats, weights: Floats, labels: Ints, k: int, turns: int) -> Blobs:
    """The blobs of these labels, after so many turns of EM."""
    chances = np.zeros((k, len(labels)))
    for case in range(len(labels)):
        chances[labels[case], case] = 1
    at = np.ascontiguousarray(sphered.T)
    while True:
        sizes, centers = sizes_and_centers(sphered, weights, chances)
        blobs = expect(at, weights, sizes, centers, sizes, chances)
        if (turns := turns - 1) < 0:
            return blobs


@kernel
def sizes_and_centers(sphered: Floats, weights: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """EM's M step. `chances` has a row for each blob and a column for each case."""
    k, p = len(chances), sphered.shape[1]
    sizes, centers = np.zeros(k), np.zeros((k, p))
    for blob in range(k):
        for case in range(len(sphered)):
            if chances[blob, case] > NEGLIGIBLE:
                part = weights[case] * chances[blob, case]
                sizes[blob] += part
                for axis in range(p):
                    centers[blob, axis] += part * sphered[case, axis]
        sizes[blob] += NOTHING
        for axis in range(p):
            centers[blob, axis] /= sizes[blob]
    return sizes, centers


@kernel
def expect(
    at: Floats, weights: Floats, sizes: Floats, centers: Floats, priors: Floats, chances: Floats
) -> Blobs:
    """EM's E step, which fills `chances`. `at` has a row for each axis of the sphered cases.

    `sizes` are those of the last M step, and `priors` what the model makes of them.
    """
    pulls, products, spread = _metric(sizes, centers)
    k, n = chances.shape
    for blob in range(k):
        chances[blob] = math.log(priors[blob] / priors.sum()) - products[blob, blob] / 2
        for axis in range(len(at)):
            pull = pulls[blob, axis]
            for case in range(n):
                chances[blob, case] += pull * at[axis, case]
    loglik = -sizes.sum() * spread / 2
    for case in range(n):
        highest, total = -np.inf, 0.0
        for blob in range(k):
            highest = max(highest, chances[blob, case])
        for blob in range(k):
            below = chances[blob, case] - highest
            chances[blob, case] = math.exp(below) if below > math.log(NEGLIGIBLE) else 0.0
            total += chances[blob, case]
        for blob in range(k):
            chances[blob, case] /= total
        loglik += weights[case] * (highest + math.log(total))
    return Blobs(sizes, centers, pulls, products, loglik)


@kernel
def _metric(sizes: Floats, centers: Floats) -> tuple[Floats, Floats, float]:
    """The pulls and products, and the part of a case's deviance that the covariance decides."""
    (k, p), total = centers.shape, sizes.sum()
    inner, pulls, products = np.zeros((k, k)), np.zeros((k, p)), np.zeros((k, k))
    for one, other in np.ndindex(k, k):
        inner[one, other] = total / sizes[one] if one == other else 0.0
        for axis in range(p):
            inner[one, other] -= centers[one, axis] * centers[other, axis]
    spread = invert(inner, k)
    for one in range(k):
        share = sizes[one] / total
        for other, axis in np.ndindex(k, p):
            pulls[one, axis] += inner[one, other] * centers[other, axis] / share
        for other, axis in np.ndindex(k, p):
            products[one, other] += pulls[one, axis] * centers[other, axis]
        spread += math.log(share) + share * products[one, one]
    return pulls, products, spread
