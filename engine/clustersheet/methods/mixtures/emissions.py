"""The emissions: how each kind of indicator is distributed within a cluster.

Every log-density here is linear in a case's *terms*, and every cluster is held as *moments*, the
sums of those terms over its share of the cases. An emission gives its terms, and turns moments
into *slopes*: what each term adds to the log-density. The loop in em.py knows no more of it.

    joint normal    1, the values, and their products. Where the clusters share a covariance
                    matrix the products favor none of them, and are left out
    categorical     1 for each category but the first
    single normal   the value and its square

The last two are independent of all else within a cluster. They have a further term that is 1 for
an answer, so that a gap simply adds nothing. Numbers must be standardized, which bounds the
rounding in moments and sets the floors' scale.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.compiled import inlined, kernel
from clustersheet.prepare.points import Points
from clustersheet.stats.gaps import invert

BLOCK = 128  # points scored at a time, so that their shares stay in the fastest cache
TERMS_PER_PASS = 4
LEAST_VARIANCE = 1e-6  # in any direction, as a share of the data's
LEAST_PROBABILITY = 1e-12  # of a category, below which there is only rounding
LEAST_LEFT = 0.02  # of a category's mass, after a leap toward zero


class Design(NamedTuple):
    """The data and the model, as the kernels take them."""

    terms: Floats  # block × term × point, filled up with zeros
    weights: Floats  # block × point
    n_cases: float  # their total mass
    products: Floats  # the mean product of each two jointly normal variables
    band: int  # how far from the diagonal their covariances may be other than zero
    varying: bool  # whether each cluster has its own covariance matrix
    # A row for each independent indicator: the term that marks an answer, its first own term, and
    # its number of categories, which is 0 for a normal one.
    independent: Ints


def joint_design(points: Points, correlated: bool, varying: bool) -> Design:
    """The design for complete cases that are jointly normal."""
    columns, n_cases = points.values.T, float(points.mass.sum())
    band = len(columns) - 1 if correlated else 0
    terms = [np.ones(len(points)), *columns]
    if varying:
        for row, column in enumerate(columns):
            terms.extend(column * columns[max(0, row - band) : row + 1])
    products = np.einsum("in,jn->ij", columns * points.mass, columns, order="C") / n_cases
    blocks = _in_blocks(terms, points.mass)
    return Design(*blocks, n_cases, products, band, varying, np.empty((0, 3), np.int64))


def independent_design(points: Points, n_categories: Sequence[int]) -> Design:
    """The design for independent indicators. Categories are coded from 0."""
    terms, rows = [np.ones(len(points))], []
    for column, count in zip(points.values.T, n_categories, strict=True):
        is_answer, answered_at = ~np.isnan(column), 0
        if not is_answer.all():
            answered_at, column = len(terms), np.nan_to_num(column)
            terms.append(is_answer * 1.0)
        rows.append((answered_at, len(terms), count))
        terms += (
            [(column == code) * 1.0 for code in range(1, count)] if count else [column, column**2]
        )
    blocks, n_cases = _in_blocks(terms, points.mass), float(points.mass.sum())
    return Design(*blocks, n_cases, np.empty((0, 0)), 0, False, np.array(rows, np.int64))


def _in_blocks(terms: list[Floats], mass: Floats) -> tuple[Floats, Floats]:
    padded = np.zeros((len(terms) + -len(terms) % TERMS_PER_PASS, len(mass) + -len(mass) % BLOCK))
    padded[: len(terms), : len(mass)] = terms
    weights = np.zeros(padded.shape[1])
    weights[: len(mass)] = mass
    blocks = padded.reshape(len(padded), -1, BLOCK).transpose(1, 0, 2)
    return np.ascontiguousarray(blocks), weights.reshape(-1, BLOCK)


@kernel
def fill_slopes(design: Design, varying: bool, moments: Floats, slopes: Floats) -> float:
    """Give the part of the log-likelihood that no term carries; NaN if a variance has collapsed."""
    slopes[:] = 0
    for cluster in range(len(moments)):
        if not moments[cluster, 0] > 0:
            return np.nan
        slopes[cluster, 0] = math.log(moments[cluster, 0] / design.n_cases)
        for at in range(len(design.independent)):
            answered, first, count = design.independent[at]
            if count:
                _categorical(moments[cluster], answered, first, count, slopes[cluster])
            elif not _single_normal(moments[cluster], answered, first, slopes[cluster]):
                return np.nan
    return _joint_normal(design, varying, moments, slopes) if len(design.products) else 0.0


@inlined
def _categorical(moments: Floats, answered: int, first: int, count: int, slopes: Floats) -> None:
    floor = LEAST_PROBABILITY * moments[0]
    left, total = moments[answered], 0.0
    for term in range(first, first + count - 1):
        left, total = left - moments[term], total + max(moments[term], floor)
    left = max(left, floor)
    slopes[answered] += math.log(left / (total + left))
    for term in range(first, first + count - 1):
        slopes[term] = math.log(max(moments[term], floor) / left)


@inlined
def _single_normal(moments: Floats, answered: int, first: int, slopes: Floats) -> bool:
    """Whether its variance is sound. Chance alone puts a few cases close together."""
    size = moments[answered]
    mean = moments[first] / size
    variance = moments[first + 1] / size - mean**2
    if not variance > LEAST_VARIANCE + 0.5 ** (size - 1):
        return False
    slopes[answered] -= (math.log(math.tau * variance) + mean**2 / variance) / 2
    slopes[first], slopes[first + 1] = mean / variance, -0.5 / variance
    return True


@kernel
def _joint_normal(design: Design, varying: bool, moments: Floats, slopes: Floats) -> float:
    k, p, band = len(moments), len(design.products), design.band
    means, covariances = joint_parameters(design, varying, moments)
    pooled, margin = covariances[k], np.empty((p, p))
    common = log_determinant = 0.0  # common: what the products add when they are not terms
    for profile in range(k):
        size, matrix = moments[profile, 0], covariances[profile if varying else 0]
        if varying or profile == 0:
            # Any band + 1 cases lie on a flat, and chance puts a few more close to one.
            share = 0.5 ** (size - band - 1) if varying else 0.0
            for row in range(p):
                for column in range(max(0, row - band), min(p, row + band + 1)):
                    margin[row, column] = matrix[row, column] - share * pooled[row, column]
                margin[row, row] -= LEAST_VARIANCE
            if math.isnan(invert(margin, band)):  # so in some direction it is under the floor
                return np.nan
            log_determinant = invert(matrix, band)
        slopes[profile, 0] -= log_determinant / 2
        term = p + 1
        for row in range(p):
            for column in range(max(0, row - band), min(p, row + band + 1)):
                slopes[profile, 1 + row] += matrix[row, column] * means[profile, column]
                if varying and column <= row:
                    slopes[profile, term] = -matrix[row, column] / (2 if column == row else 1)
                    term += 1
                elif not varying and profile == 0:
                    common += matrix[row, column] * design.products[row, column]
            slopes[profile, 0] -= slopes[profile, 1 + row] * means[profile, row] / 2
    return -design.n_cases * (common + p * math.log(2 * math.pi)) / 2


@kernel
def joint_parameters(design: Design, varying: bool, moments: Floats) -> tuple[Floats, Floats]:
    """Each profile's means and covariance matrix. One more matrix follows: the pooled one."""
    k, p = len(moments), len(design.products)
    means, covariances = np.empty((k, p)), np.zeros((k + 1, p, p))
    term = p + 1
    for row in range(p):
        for profile in range(k):
            means[profile, row] = moments[profile, 1 + row] / moments[profile, 0]
        for column in range(max(0, row - design.band), row + 1):
            pooled = design.products[row, column]
            for profile in range(k):
                pooled -= moments[profile, 1 + row] * means[profile, column] / design.n_cases
            for profile in range(k + 1):
                value = pooled
                if varying and profile < k:
                    value = moments[profile, term] / moments[profile, 0]
                    value -= means[profile, row] * means[profile, column]
                covariances[profile, row, column] = covariances[profile, column, row] = value
            term += 1
    return means, covariances


@kernel
def keep_possible(design: Design, before: Floats, landing: Floats) -> None:
    """Stop each category of a leap short of zero, or one such would forfeit the whole leap."""
    for cluster in range(len(landing)):
        old, new = before[cluster], landing[cluster]
        for at in range(len(design.independent)):
            answered, first, count = design.independent[at]
            old_left, left, total = old[answered], new[answered], 0.0
            for term in range(first, first + count - 1):
                old_left, left = old_left - old[term], left - new[term]
                new[term] = max(new[term], LEAST_LEFT * old[term])
                total += new[term]
            total += max(left, LEAST_LEFT * old_left)
            for term in range(first, first + count - 1):
                new[term] *= new[answered] / total if total > 0 else 0.0
