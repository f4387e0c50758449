"""Whether separate blobs fit better than one continuum that follows the same path.

The continuum is a curve with as many free points as there are blobs, and with the same normal
scatter around it. Cases may be spread along it in any way that has one peak, so it is the blobs
with their valleys filled in.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from clustersheet.arrays import Floats, Ints
from clustersheet.checks.unimodal import one_peak
from clustersheet.checks.valleys.blobs import (
    NOTHING,
    Blobs,
    Sphering,
    expect,
    rough_blobs,
    sizes_and_centers,
)
from clustersheet.checks.valleys.smoothing import Amounts
from clustersheet.stats.survey import effective_n

MOST_CASES = 1000
BLOB_TURNS, CURVE_TURNS = 10, 25
RIDGE = 0.05  # little, since it would count against the thinner scatter around a curve
PER_BEND = 4.0  # of log-likelihood that a further free point must pay, beside 1 for each variable
PER_STEP = 0.5  # and likewise for each step in its density
# What chance adds to the gain of two blobs, of three, of each further one, and of each variable.
FOR_TWO, FOR_THREE, FOR_EACH_MORE, PER_VARIABLE = 1.9, 0.3, 5.0, 0.35
NODES = 16  # the points of the curve at which cases can stand
OVERHANG = 0.5  # how far the curve starts out beyond the last blobs, as a share of the last step


class Gain(NamedTuple):
    loglik: float  # as printed
    smallest_share: float  # of the cases, in any of the blobs


def gain_over_continuum(amounts: Amounts, random: np.random.Generator) -> Gain:
    """The log-likelihood of the blobs with the best BIC, less their continuum's and chance."""
    some = random.permutation(len(amounts))[:MOST_CASES]
    cases, weights = amounts.smoothed(random)[some], amounts.weights[some]
    weights = weights * (effective_n(weights) / weights.sum())
    sphering = Sphering.of(cases, weights, RIDGE)
    sphered = sphering.apply(cases)
    found = rough_blobs(cases, sphered, weights, BLOB_TURNS)
    blobs = max(found, key=lambda each: each.penalized(math.log(len(cases)) / 2))
    (k, p), fit, gain = blobs.centers.shape, blobs.loglik - _by_chance(blobs), math.inf
    # The BIC is slow to grant a bend, so curves through more blobs get their turn too.
    finer = [each for each in found if len(each.sizes) > k]
    for path in blobs, *finer[:2], *finer[2:][-1:]:
        extra = (len(path.sizes) - k) * (PER_BEND + p)
        gain = min(gain, fit - _fit_curve(sphered, weights, path, sphering.units) + extra)
        if gain <= 0:
            break
    return Gain(round(float(gain), 2), float(blobs.sizes.min() / blobs.sizes.sum()))


def _by_chance(blobs: Blobs) -> float:
    """What such blobs may gain on cases that are spread evenly, as found by simulation."""
    k, p = blobs.centers.shape
    if k == 2:  # an even spread is seldom split into a small part and a large one
        balance = special.entr(blobs.sizes / blobs.sizes.sum()).sum() / math.log(2)
        return float(balance * (FOR_TWO + PER_VARIABLE * p))
    return float(FOR_THREE + PER_VARIABLE * p + FOR_EACH_MORE * (k - min(3, p + 1)))


def _fit_curve(sphered: Floats, weights: Floats, blobs: Blobs, units: Floats) -> float:
    """The continuum's penalized log-likelihood. `units` turn sphered lengths back into z scores."""
    basis = np.polynomial.legendre.legvander(np.linspace(-1, 1, NODES), len(blobs.sizes) - 1)
    nodes = _polyline(blobs.centers[_short_path(blobs.centers * units)] * units)
    nearest = (sphered * units @ nodes.T - (nodes**2).sum(axis=1) / 2).argmax(axis=1)
    chances, at = np.eye(NODES)[:, nearest].copy(), np.ascontiguousarray(sphered.T)
    for _ in range(CURVE_TURNS):
        sizes, means = sizes_and_centers(sphered, weights, chances)
        weighted = basis.T * (sizes + 1e-6)
        nodes = basis @ np.linalg.solve(weighted @ basis, weighted @ means)
        lengths = np.linalg.norm(np.gradient(nodes * units, axis=0), axis=1) + NOTHING
        priors = one_peak(sizes, lengths) + NOTHING
        loglik = expect(at, weights, sizes, nodes, priors, chances).loglik
    density = priors / lengths
    return loglik - PER_STEP * int((abs(np.diff(density)) > 1e-6 * density.max()).sum())


def _short_path(centers: Floats) -> Ints:
    """The shortest of the orders that always step on to the nearest center that is left."""
    apart = np.linalg.norm(centers[:, None] - centers, axis=2)
    paths = [[start] for start in range(len(centers))]
    for path in paths:
        while left := [at for at in range(len(centers)) if at not in path]:
            path.append(left[apart[path[-1], left].argmin()])
    return np.array(min(paths, key=lambda path: apart[path[:-1], path[1:]].sum()))


def _polyline(corners: Floats) -> Floats:
    """Nodes at even steps along the straight lines from corner to corner, and a little beyond."""
    ends = corners[[0, -1]] + OVERHANG * (corners[[0, -1]] - corners[[1, -2]])
    corners = np.vstack([ends[0], corners, ends[1]])
    along = np.cumsum([0, *np.linalg.norm(np.diff(corners, axis=0), axis=1)])
    places = np.linspace(0, along[-1], NODES)
    return np.column_stack([np.interp(places, along, axis) for axis in corners.T])
