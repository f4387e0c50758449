"""Reference data that resemble the cases in every way that takes no groups to explain.

Each variable's values come from its `Shape`, and the `Dependence` says which of them share a case.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from clustersheet.arrays import Floats, Ints
from clustersheet.compiled import kernel
from clustersheet.prepare.steps.standardize import standardized

STEP_TOLERANCE = 0.05  # means of three items, typed to two decimals, are .33 or .34 apart
MOST_STEPS = 1000  # a finer scale is as good as continuous
MOST_POINTS_OF_AN_ITEM = 7
SHUNNED = 0.5  # an item's answer, such as its midpoint, may get this share of what one peak gives
NEGLIGIBLE = 1e-12  # as a share of the whole: no more than rounding error

TRIAL_CASES = 4000  # on which the dependence is tried out and corrected
CORRECTIONS = 8
DOMINANT = 2  # a first component with this many times the second's variance may be a continuum
# For skew, tails and flatness: the correction per unit of mismatch, and the limits.
GAINS = np.array([0.6, 1.5, 2])
LOWEST, HIGHEST = np.array([-0.8, 0, 0]), np.array([0.8, 0.5, 1])


def unimodal_cloud(cases: Floats, standardize: str) -> Callable[[np.random.Generator], Floats]:
    """Draws from one population that is fitted to the cases, scaled as they were.

    The few cases farthest from the mean are in every draw as they are. A stray case or two earn a
    high silhouette as a cluster of their own, and no fitted distribution would repeat them.
    """
    outward = np.argsort(((cases - cases.mean(axis=0)) ** 2).sum(axis=1), kind="stable")
    body, remote = np.split(cases[outward], [len(cases) - round(math.sqrt(len(cases)) / 2)])
    shapes, dependence = [Shape.fit(column) for column in body.T], Copula.fit(body)

    def draw(random: np.random.Generator) -> Floats:
        shares = np.sort(random.random(body.T.shape))
        ascending = np.column_stack([*map(Shape.quantiles, shapes, shares, strict=True)])
        noise = random.standard_normal((len(body), len(shapes) + 1))
        return standardized(np.vstack([dependence.arrange(ascending, noise), remote]), standardize)

    return draw


@dataclass(frozen=True)
class Shape:
    """One variable's distribution, as cells that each spread their share of the cases evenly."""

    edges: Floats
    shares_below: Floats  # at each edge
    scale: Floats | None  # the values that a discrete variable can take

    @classmethod
    def fit(cls, column: Floats) -> Shape:
        """The most likely density with one peak: Grenander's estimator on either side of it.

        Ties at the lowest and highest value keep their shares, in cells without width. A floor or
        ceiling piles up the cases beyond it, and that pile is no group.
        """
        values, counts = np.unique(column, return_counts=True)
        if len(values) == 1:
            return cls(values.repeat(2), np.array([0.0, 1]), values)
        scale = _scale(values, counts)
        if scale is not None:
            counts = np.bincount(np.searchsorted(scale, values), counts).astype(np.int64)
            values = scale
        edges = np.concatenate([values[[0, 0]], _midpoints(values), values[[-1, -1]]])
        inner = one_peak(counts[1:-1].astype(np.float64), np.diff(edges[2:-2]))
        if len(values) <= MOST_POINTS_OF_AN_ITEM and scale is not None:
            inner = np.maximum(counts[1:-1], SHUNNED * inner)
        below = np.cumsum(np.concatenate([[0, counts[0] - 1, 1], inner, [1, counts[-1] - 1]]))
        return cls(edges, below / below[-1], scale)

    def quantiles(self, shares: Floats) -> Floats:
        values: Floats = np.interp(shares, self.shares_below, self.edges)
        if self.scale is None:
            return values
        return self.scale[np.searchsorted(_midpoints(self.scale), values)]


@dataclass(frozen=True)
class Copula:
    """How the variables' ranks go together: as in a normal cloud, bent in three ways.

    Its first component may be skewed, or as flat as a uniform distribution, and cases may be
    extreme on many variables at once. Each raises silhouettes without making groups.
    """

    correlations: Floats
    axis: Floats  # of the first principal component
    bends: Floats  # skew, tails and flatness

    @classmethod
    def fit(cls, cases: Floats) -> Copula:
        """A copula that is corrected until trial data have the rank correlations and bends of the
        cases.

        The observed correlations would not do as they are, since ties weaken them once more.
        """
        ranks = standardized(np.column_stack([_midranks(column) for column in cases.T]), "z")
        wanted = _correlations(ranks)
        variances, axes = np.linalg.eigh(wanted)
        fitted = cls(wanted, axes[:, -1], np.zeros(3))
        if len(variances) == 1:
            return fitted
        # Three groups also have a flat first component, but then the second is about as large.
        gains = GAINS * [1, 1, variances[-1] > DOMINANT * variances[-2]]
        wanted_bends = _measure_bends(ranks, fitted.axis)
        ascending = np.sort(ranks, axis=0)[np.arange(TRIAL_CASES) * len(cases) // TRIAL_CASES]
        noise = np.random.default_rng(0).standard_normal((TRIAL_CASES, len(variances) + 1))
        for _ in range(CORRECTIONS):
            trial = fitted.arrange(ascending, noise)
            bends = fitted.bends + gains * (wanted_bends - _measure_bends(trial, fitted.axis))
            fitted = replace(
                fitted,
                correlations=(fitted.correlations + wanted - _correlations(trial)).clip(-1, 1),
                bends=bends.clip(LOWEST, HIGHEST),
            )
        return fitted

    def arrange(self, ascending: Floats, noise: Floats) -> Floats:
        """Sorted columns as cases. `noise` is standard normal, and has one more column."""
        skew, tails, flatness = self.bends
        cloud, reach = noise[:, :-1], np.exp(math.sqrt(tails) * noise[:, -1:])
        normal = cloud @ self.axis
        bent = normal + flatness * (math.sqrt(12) * (special.ndtr(normal) - 0.5) - normal)
        bent *= special.exprel(skew * bent)  # lognormal, and unchanged at a skew of 0
        cloud = (cloud + np.outer((bent - bent.mean()) / bent.std() - normal, self.axis)) * reach
        cloud -= cloud.mean(axis=0)
        # The fitted correlations hold sampling error already, so the draw's own is taken out.
        cloud = cloud @ (_power(cloud.T @ cloud, -0.5) @ _power(self.correlations, 0.5))
        cases = np.empty_like(ascending)
        np.put_along_axis(cases, np.argsort(cloud, axis=0), ascending, axis=0)
        return cases


def _measure_bends(ranks: Floats, axis: Floats) -> Floats:
    """A moment of standardized ranks that rises with each of skew, tails and flatness."""
    first = standardized(ranks @ axis[:, None], "z")[:, 0]
    squares = ranks**2
    together = (squares.T @ squares / len(ranks))[np.triu_indices(len(axis), 1)].mean()
    return np.array([(first**2 * first).mean(), together, -((first**2) ** 2).mean()])


def _midranks(column: Floats) -> Floats:
    _, value_of_case, counts = np.unique(column, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[value_of_case])


def _correlations(cases: Floats) -> Floats:
    """A variable that does not vary is uncorrelated with the others."""
    scores = standardized(cases - cases[0], "z")
    matrix = scores.T @ scores / (len(cases) - 1)
    np.fill_diagonal(matrix, 1)
    return matrix


def _power(matrix: Floats, exponent: float) -> Floats:
    """A power of a symmetric matrix, leaving out the directions without variance."""
    variances, axes = np.linalg.eigh(matrix)
    kept = variances > NEGLIGIBLE * variances[-1]
    return np.asarray((axes[:, kept] * variances[kept] ** exponent) @ axes[:, kept].T)


def _midpoints(values: Floats) -> Floats:
    return (values[:-1] + values[1:]) / 2


def _scale(values: Floats, counts: Ints) -> Floats | None:
    """Even steps with any that no case took, or else the values if they mostly repeat."""
    gaps = np.diff(values)
    if gaps.sum() <= MOST_STEPS * gaps.min():
        steps = np.rint(gaps / gaps.min())
        if (abs(gaps / gaps.min() / steps - 1) <= STEP_TOLERANCE).all():
            places = np.concatenate([[0], np.cumsum(steps)])
            return np.asarray(np.interp(np.arange(places[-1] + 1), places, values))
    return values if counts[1:-1].mean() >= 2 else None


def one_peak(counts: Floats, widths: Floats) -> Floats:
    """The most likely expected counts whose density first rises and then falls."""
    widths = np.maximum(widths, NEGLIGIBLE * widths.sum())  # values may differ by rounding alone
    # Copies, since numba would compile the kernel again for views that run backwards.
    back_counts, back_widths = counts[::-1].copy(), widths[::-1].copy()
    peak = int(np.argmax(_pool(counts, widths)[0] + _pool(back_counts, back_widths)[0][::-1]))
    before = _pool(counts[:peak], widths[:peak])[1]
    after = _pool(back_counts[: len(counts) - peak], back_widths[: len(counts) - peak])[1]
    return np.asarray(np.concatenate([before, after[::-1]]) * widths)


@kernel
def _pool(counts: Floats, widths: Floats) -> tuple[Floats, Floats]:
    """Pool neighboring cells until the density never falls.

    The results are the log-likelihood of the first 0, 1, 2, ... cells, and each cell's density.
    """
    likelihoods, densities = np.zeros(len(counts) + 1), np.empty(len(counts))
    pools = [(0, 0.0, 0.0)][:0]  # first cell, count and width; empty, but with a type for numba
    for cell in range(len(counts)):
        first, count, width = cell, counts[cell], widths[cell]
        while pools and pools[-1][1] * width >= count * pools[-1][2]:
            first, more, wider = pools.pop()
            count, width = count + more, width + wider
        own = count * math.log(count / width) if count else 0.0
        likelihoods[cell + 1] = own + likelihoods[first]
        pools.append((first, count, width))
    stop = len(counts)
    while pools:
        first, count, width = pools.pop()
        densities[first:stop], stop = count / width, first
    return likelihoods, densities
