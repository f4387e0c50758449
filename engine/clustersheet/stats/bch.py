"""Comparing latent classes on an outcome, allowing for the cases that were assigned wrongly.

This is the method of Bolck, Croon and Hagenaars (2004), as Vermunt (2010) modified it. Each case
counts toward every class by a weight that undoes the errors on average, and that may be negative.
Standard errors are sandwich estimates, which take the error rates as known.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import linalg, special

from clustersheet.arrays import Flags, Floats, Ints

Z_95 = float(special.ndtri(0.975))
CLEAR = 3  # times the noise that wrong assignments put into a class's number of values
SLIGHT = 1e-3  # in SDs
WORST_CONDITION = 1e6  # of error rates that can still be undone


@dataclass(frozen=True)
class Wald:
    chi2: float
    df: int
    is_floored: bool = False  # whether it rests on a difference between classes without spread

    @property
    def p(self) -> float:
        return float(special.chdtrc(self.df, self.chi2))


@dataclass(frozen=True)
class ClassPair:
    first: int  # the classes' labels
    second: int
    wald: Wald
    p: float  # allowing for all the pairs, by Holm's method


@dataclass(frozen=True)
class Corrected:
    """Rows are classes, with NaN for one that has too few values."""

    means: Floats  # a column for a number, or one for each category
    ses: Floats
    wald: Wald | None  # of the hypothesis that all classes are alike
    pairs: tuple[ClassPair, ...]
    is_out_of_bounds: bool  # whether some estimate is beyond the values, by enough to print

    @property
    def shares(self) -> Floats:
        """The means of categories, with none below zero and each class's adding up to 1."""
        bounded = self.means.clip(0)
        return np.asarray(bounded / bounded.sum(axis=1, keepdims=True))


def assignment_rates(probabilities: Floats, labels: Ints, weights: Floats | None = None) -> Floats:
    """A row for each true class, with the shares of it that are assigned to each."""
    k = probabilities.shape[1]
    mass = probabilities.T * (1 if weights is None else weights)
    table = np.array([np.bincount(labels, row, k) for row in mass])
    return np.asarray(table / table.sum(axis=1, keepdims=True))


def bch(
    columns: Floats, labels: Ints, rates: Floats, weights: Floats | None = None
) -> Corrected | None:
    """The classes' means on some columns; None unless two classes have values that vary."""
    k = len(rates)
    if (
        not len(columns)
        or not np.ptp(columns, axis=0).any()
        or np.linalg.cond(rates) > WORST_CONDITION
    ):
        return None
    shares = np.linalg.inv(rates)[labels].T
    mass = np.ones(len(labels)) if weights is None else weights
    parts, noise = shares * mass, np.sqrt(((shares**2 - shares) @ mass**2).clip(0))
    has_values = parts.sum(axis=1) > CLEAR * noise
    known = np.flatnonzero(has_values & (np.bincount(labels, minlength=k) > 1))
    if len(known) < 2:
        return None
    parts = parts[known] / parts[known].sum(axis=1, keepdims=True)
    origin, unit = columns.mean(axis=0), columns.std(axis=0).max()
    z = (columns - origin) / unit
    means = parts @ z
    # Each case's influence on each class's means, whose sums of products are their covariances.
    influences = np.hstack(
        [part[:, None] * (z - mean) for part, mean in zip(parts, means, strict=True)]
    )
    covariances, width = influences.T @ influences, columns.shape[1]

    def test(contrasts: Floats, is_among: Flags) -> Wald | None:
        # The columns that vary among these cases, less one if they are shares that add up to 1.
        free = np.eye(width)[np.ptp(columns[is_among], axis=0) > 0][int(width > 1) :]
        if not len(free):
            return None
        matrix, differences = np.kron(contrasts, free), contrasts @ parts
        if_alike = np.kron(differences @ differences.T, np.cov(free @ z[is_among].T, ddof=0))
        variances, axes = linalg.eigh(matrix @ covariances @ matrix.T, if_alike)
        # A class with one answer throughout has no variance, though its share is not certain.
        floor = 1 / is_among.sum()
        terms = (matrix @ means.ravel() @ axes) ** 2 / variances.clip(floor)
        return Wald(float(terms.sum()), len(terms), bool(terms[variances < floor].sum() > 1))

    pick, tests = np.eye(len(known)), {}
    for one, other in combinations(range(len(known)), 2):
        if wald := test(pick[[one]] - pick[[other]], np.isin(labels, known[[one, other]])):
            tests[int(known[one]), int(known[other])] = wald
    adjusted = holm([each.p for each in tests.values()])
    pairs = tuple(ClassPair(*at, tests[at], p) for at, p in zip(tests, adjusted, strict=True))
    found, ses = np.full((2, k, width), np.nan)
    found[known], ses[known] = (
        origin + means * unit,
        np.sqrt(covariances.diagonal()).reshape(-1, width) * unit,
    )
    margin = SLIGHT * unit
    is_beyond = (found < columns.min(axis=0) - margin) | (found > columns.max(axis=0) + margin)
    overall = test(pick[1:] - pick[0], np.isin(labels, known))
    return Corrected(found, ses, overall, pairs, bool(is_beyond.any()))


def holm(p_values: list[float]) -> list[float]:
    """Holm's (1979) step-down adjustment."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [*map(float, adjusted.clip(max=1))]
