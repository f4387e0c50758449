"""Comparing latent classes on an outcome, allowing for the cases that were assigned wrongly.

This is the method of Bolck, Croon and Hagenaars (2004), as Vermunt (2010) modified it. Each case
counts toward every class by a weight that undoes the errors on average, and that may be negative.
Standard errors are sandwich estimates, which take the error rates as known.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from clustersheet.arrays import Flags, Floats, Ints

Z_95 = float(special.ndtri(0.975))
NEGLIGIBLE = 1e-10  # a variance, beside the largest that the outcome could give a mean
WORST_CONDITION = 1e6  # of error rates that can still be undone


@dataclass(frozen=True)
class Wald:
    chi2: float
    df: int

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

    @property
    def is_out_of_bounds(self) -> bool:
        """Whether some share is below zero by enough to print."""
        return bool((self.means < -0.0005).any())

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
    parts = np.linalg.inv(rates)[labels].T * (1 if weights is None else weights)
    known = np.flatnonzero((np.bincount(labels, minlength=k) > 1) & (parts.sum(axis=1) > 0))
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

    def test(contrasts: Floats, among: Floats) -> Wald | None:
        matrix = np.kron(contrasts, among)
        variances, axes = np.linalg.eigh(matrix @ covariances @ matrix.T)
        has_spread = variances > NEGLIGIBLE / len(z)
        lengths = (matrix @ means.ravel() @ axes)[has_spread]
        chi2 = float((lengths**2 / variances[has_spread]).sum())
        return Wald(chi2, len(lengths)) if len(lengths) else None

    def free_columns(is_among: Flags) -> Floats:
        """Those that vary among some cases, less one if they are shares that add up to 1."""
        varying = np.eye(width)[np.ptp(columns[is_among], axis=0) > 0]
        return np.asarray(varying[1:] if width > 1 else varying)

    pick, tests = np.eye(len(known)), {}
    for one, other in combinations(range(len(known)), 2):
        among = free_columns(np.isin(labels, known[[one, other]]))
        if wald := test(pick[[one]] - pick[[other]], among):
            tests[int(known[one]), int(known[other])] = wald
    adjusted = holm([each.p for each in tests.values()])
    pairs = tuple(ClassPair(*at, tests[at], p) for at, p in zip(tests, adjusted, strict=True))
    found, ses = np.full((2, k, width), np.nan)
    found[known], ses[known] = (
        origin + means * unit,
        np.sqrt(covariances.diagonal()).reshape(-1, width) * unit,
    )
    return Corrected(
        found, ses, test(pick[1:] - pick[0], free_columns(np.isin(labels, known))), pairs
    )


def holm(p_values: list[float]) -> list[float]:
    """Holm's (1979) step-down adjustment."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [*map(float, adjusted.clip(max=1))]
