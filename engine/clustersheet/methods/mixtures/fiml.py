"""The EM step for jointly normal cases with gaps, by full-information maximum likelihood.

Each case counts by the density of its own answers. The step fills each gap with its expectation
under each profile, and adds the spread that this leaves out (Ghahramani & Jordan, 1994). A
profile's moments are its size, its sums, and all its sums of products.
"""

import math
from typing import NamedTuple

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.compiled import kernel
from clustersheet.methods.mixtures.emissions import LEAST_VARIANCE
from clustersheet.stats.gaps import condition, invert, list_gaps


class Gapped(NamedTuple):
    cases: Floats  # with NaN for a gap
    mass: Floats


def moments_of(sizes: Floats, means: Floats, covariances: Floats) -> Floats:
    squares = covariances + means[:, :, None] * means[:, None, :]
    return (
        np.column_stack([np.ones(len(sizes)), means, squares.reshape(len(sizes), -1)])
        * sizes[:, None]
    )


@kernel
def parameters_of(moments: Floats, p: int, band: int, varying: bool) -> tuple[Floats, Floats]:
    k = len(moments)
    means, covariances = np.empty((k, p)), np.zeros((k, p, p))
    for profile in range(k):
        means[profile] = moments[profile, 1 : p + 1] / moments[profile, 0]
    for row in range(p):
        for column in range(max(0, row - band), row + 1):
            own = moments[:, 1 + p + row * p + column] - moments[:, 1 + row] * means[:, column]
            found = own / moments[:, 0] if varying else np.full(k, own.sum() / moments[:, 0].sum())
            covariances[:, row, column] = covariances[:, column, row] = found
    return means, covariances


@kernel
def step_with_gaps(
    gapped: Gapped, band: int, varying: bool, moments: Floats, following: Floats
) -> float:
    """One EM step. Returns the log-likelihood before it, or NaN if a variance has collapsed."""
    cases, mass = gapped
    k, p = len(moments), cases.shape[1]
    means, precisions = parameters_of(moments, p, band, varying)
    offsets, scores = np.empty(k), np.empty(k)
    for profile in range(k):
        floored = precisions[profile] - LEAST_VARIANCE * np.eye(p)
        if not moments[profile, 0] > 0 or math.isnan(invert(floored, band)):
            return np.nan
        offsets[profile] = (
            math.log(moments[profile, 0] / mass.sum()) - invert(precisions[profile], band) / 2
        )
    lacking, pull = np.empty(p, np.int64), np.empty(p)
    deviations, spreads = np.empty((k, p)), np.empty((k, p, p))
    following[:], loglik = 0, 0.0
    for case in range(len(cases)):
        m = list_gaps(cases[case], lacking)
        for profile in range(k):
            square, log_determinant = condition(
                cases[case],
                lacking[:m],
                means[profile],
                precisions[profile],
                band,
                deviations[profile],
                pull,
                spreads[profile],
            )
            scores[profile] = offsets[profile] - (square + log_determinant) / 2
        highest, total = scores.max(), 0.0
        for profile in range(k):
            scores[profile] = math.exp(scores[profile] - highest)
            total += scores[profile]
        loglik += mass[case] * (highest + math.log(total) - (p - m) * math.log(2 * math.pi) / 2)
        for profile in range(k):
            share = mass[case] * scores[profile] / total
            following[profile, 0] += share
            for row in range(p):
                pull[row] = means[profile, row] + deviations[profile, row]
                following[profile, 1 + row] += share * pull[row]
                for column in range(max(0, row - band), row + 1):
                    following[profile, 1 + p + row * p + column] += share * pull[row] * pull[column]
            for one in range(m):
                for other in range(max(0, one - band), one + 1):
                    at = 1 + p + lacking[one] * p + lacking[other]
                    following[profile, at] += share * spreads[profile, one, other]
    return loglik
