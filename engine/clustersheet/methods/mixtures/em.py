"""EM for mixtures (Dempster et al., 1977), hastened by SQUAREM (Varadhan & Roland, 2008).

One pass over the cases' terms (see emissions.py) scores the cases and adds up the next moments,
whatever the model. Only jointly normal cases with gaps need a step of their own, in fiml.py.
"""

import math
from typing import NamedTuple

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.compiled import inlined, kernel, summing_kernel
from clustersheet.methods.mixtures.emissions import (
    BLOCK,
    TERMS_PER_PASS,
    Design,
    fill_slopes,
    keep_possible,
)
from clustersheet.methods.mixtures.fiml import Gapped, step_with_gaps

LEAP_GROWTH = 4.0
WORK_PER_CALL = 2e8  # terms × clusters × cycles: a fraction of a second, so that Ctrl-C acts
SAME_LOGLIK = 1e-3


class Runs(NamedTuple):
    """Where each start has got to."""

    moments: Floats  # start × cluster × term
    logliks: Floats  # NaN once collapsed
    gains: Floats  # in the last cycle, per case
    cycles: Ints
    longest_leaps: Floats

    @classmethod
    def starting_at(cls, moments: Floats) -> Runs:
        ones = np.ones(len(moments))
        return cls(moments, -np.inf * ones, np.inf * ones, np.zeros(len(ones), np.int64), ones)

    def n_reaching(self, start: int) -> int:
        """How many starts have got as high as this one."""
        return int((abs(self.logliks - self.logliks[start]) <= SAME_LOGLIK).sum())


def begin(design: Design, partitions: Ints, k: int) -> Runs:
    """A run from each row of labels."""
    return Runs.starting_at(_first_moments(design, partitions, k))


def climb(
    design: Design,
    runs: Runs,
    starts: Ints,
    tolerance: float,
    most_cycles: int,
    gapped: Gapped | None = None,
) -> None:
    """Continue these starts until each collapses, gains too little, or has had its cycles.

    The tolerance is a gain in log-likelihood per case, in a cycle of three steps.
    """
    allowance = math.ceil(WORK_PER_CALL / design.terms.size / runs.moments.shape[1])
    while not _climb(design, gapped, runs, starts, tolerance, most_cycles, allowance):
        pass


@kernel
def _first_moments(design: Design, partitions: Ints, k: int) -> Floats:
    """The moments after a step with pooled covariances, as a part may be too small for its own."""
    moments, shares = np.zeros((len(partitions), k, design.terms.shape[1])), np.empty((k, BLOCK))
    for start, labels in enumerate(partitions):
        of_parts = np.zeros_like(moments[start])
        for block in range(len(design.terms)):
            shares[:] = 0
            for offset, label in enumerate(labels[block * BLOCK : (block + 1) * BLOCK]):
                shares[label, offset] = design.weights[block, offset]
            _tally(design.terms[block], shares, of_parts)
        _step(
            design, None, False, of_parts, moments[start]
        )  # a collapse leaves zeros, which collapse
    return moments


@kernel
def _climb(
    design: Design,
    gapped: Gapped | None,
    runs: Runs,
    starts: Ints,
    tolerance: float,
    most_cycles: int,
    allowance: int,
) -> bool:
    """Whether the work was finished within the allowance. Pausing changes no result."""
    _, logliks, gains, cycles, leaps = runs
    once, twice = np.empty_like(runs.moments[0]), np.empty_like(runs.moments[0])
    for start in starts:
        moments, resuming = runs.moments[start], cycles[start] > 0
        while gains[start] > tolerance and cycles[start] < most_cycles:
            if allowance == 0:
                return False
            if resuming:
                _step(design, gapped, design.varying, moments, once)
            if cycles[start]:
                leaps[start] = _leap(design, gapped, moments, once, twice, leaps[start])
            loglik = _step(design, gapped, design.varying, moments, once)
            logliks[start], gains[start] = loglik, (loglik - logliks[start]) / design.n_cases
            cycles[start], allowance, resuming = cycles[start] + 1, allowance - 1, False
    return True


@kernel
def _leap(
    design: Design,
    gapped: Gapped | None,
    moments: Floats,
    once: Floats,
    twice: Floats,
    longest: float,
) -> float:
    """Go on along the curve of two EM steps, if that beats them. Returns the next `longest`."""
    to_beat = _step(design, gapped, design.varying, once, twice)
    if math.isnan(to_beat):
        moments[:] = 0
        return longest
    change, turn = once - moments, twice - 2 * once + moments
    speed, bend = (change * change).sum(), (turn * turn).sum()
    length = min(max(math.sqrt(speed / bend), 1.0), longest) if bend else 1.0
    landing = moments + length * (2 * change + length * turn)
    keep_possible(design, twice, landing)
    if _step(design, gapped, design.varying, landing, moments) >= to_beat:
        return longest * LEAP_GROWTH if length == longest else longest
    for cell in np.ndindex(moments.shape):
        moments[cell] = twice[cell]
    return max(length / LEAP_GROWTH, 1.0)


@kernel
def _step(
    design: Design, gapped: Gapped | None, varying: bool, moments: Floats, following: Floats
) -> float:
    """One EM step. Returns the log-likelihood before it, or NaN if a variance has collapsed."""
    if gapped is not None:
        return step_with_gaps(gapped, design.band, varying, moments, following)
    slopes = np.empty_like(moments)
    constant = fill_slopes(design, varying, moments, slopes)
    if math.isnan(constant):
        return np.nan
    return _expect(design.terms, design.weights, slopes, following) + constant


@summing_kernel
def _expect(terms: Floats, weights: Floats, slopes: Floats, moments: Floats) -> float:
    """Share the cases out, add up the moments, and return the log-likelihood that terms carry."""
    shares, highest, totals = np.empty((len(slopes), BLOCK)), np.empty(BLOCK), np.empty(BLOCK)
    moments[:] = 0
    loglik = 0.0
    for block in range(len(terms)):
        at, weight = terms[block], weights[block]
        for i in range(BLOCK):
            highest[i], totals[i] = -np.inf, 0
        for cluster in range(len(slopes)):
            own = shares[cluster]
            for term in range(0, len(at), TERMS_PER_PASS):
                a, b = slopes[cluster, term], slopes[cluster, term + 1]
                c, d = slopes[cluster, term + 2], slopes[cluster, term + 3]
                w, x, y, z = at[term], at[term + 1], at[term + 2], at[term + 3]
                for i in range(BLOCK):
                    own[i] = (own[i] if term else 0.0) + a * w[i] + b * x[i] + c * y[i] + d * z[i]
            for i in range(BLOCK):
                highest[i] = max(own[i], highest[i])
        for cluster in range(len(slopes)):
            own = shares[cluster]
            for i in range(BLOCK):
                own[i] = _exp(own[i] - highest[i])
                totals[i] += own[i]
        for i in range(BLOCK):
            loglik += weight[i] * (highest[i] + _log(totals[i]))
            totals[i] = weight[i] / totals[i]
        for cluster in range(len(slopes)):
            own = shares[cluster]
            for i in range(BLOCK):
                own[i] *= totals[i]
        _tally(at, shares, moments)
    return loglik


@summing_kernel
def _tally(at: Floats, shares: Floats, moments: Floats) -> None:
    for cluster in range(len(shares)):
        for term in range(0, len(at), TERMS_PER_PASS):
            a = b = c = d = 0.0
            for i in range(BLOCK):
                share = shares[cluster, i]
                a, b = a + share * at[term, i], b + share * at[term + 1, i]
                c, d = c + share * at[term + 2, i], d + share * at[term + 3, i]
            for offset, total in enumerate((a, b, c, d)):
                moments[cluster, term + offset] += total


@inlined
def _exp(exponent: float) -> float:
    """The exponential, to 1e-14 for exponents up to 0. Unlike the library's, it vectorizes."""
    x = max(exponent, -48.0) / 64  # the series is short for small x, and squaring undoes this
    tail = 1 / 120 + x * (1 / 720 + x * (1 / 5040 + x * (1 / 40320)))
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * tail))))
    for _ in range(6):
        power *= power
    return power


@inlined
def _log(value: float) -> float:
    """The logarithm, from the nearest power of two in the bits, and a series for the rest."""
    twos = (np.float64(value * math.sqrt(2)).view(np.int64) >> 52) - 1023
    near_one = np.int64(np.float64(value).view(np.int64) - (twos << 52)).view(np.float64)
    z = (near_one - 1) / (near_one + 1)
    s = z * z
    tail = 1 / 9 + s * (1 / 11 + s * (1 / 13 + s * (1 / 15 + s * (1 / 17))))
    return twos * math.log(2) + 2 * z * (1 + s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * tail))))
