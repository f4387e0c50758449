"""Whether two indicators are still related within the classes, against the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, repeat

import numpy as np
from scipy import special

from clustersheet.arrays import Floats, Ints
from clustersheet.prepare.points import Points

LEVEL = 0.05  # for all the pairs together


@dataclass(frozen=True)
class Residual:
    """A bivariate residual: Pearson's χ² of two indicators' table against the model's, per df."""

    places: tuple[int, int]
    value: float
    is_flagged: bool

    def among(self, order: Ints) -> Residual:
        """The same residual, by the places that its indicators had before they were ordered."""
        first, second = sorted(order[[*self.places]].tolist())
        return replace(self, places=(first, second))


def bivariate_residuals(
    points: Points, probabilities: Floats, are_categories: Sequence[bool]
) -> list[Residual]:
    """Every two indicators' residual. A continuous indicator is cut into thirds.

    A pair is flagged if G² is significant too, since rare answers inflate Pearson's χ². Both are
    smaller than a χ² variable when the model holds, so the flag errs toward silence.
    """
    codes = [*map(_coded, points.values.T, are_categories, repeat(points.counts))]
    shares = probabilities.T * points.mass
    rates = [_answer_rates(own, shares) for own in codes]
    pairs = [*combinations(range(len(codes)), 2)]
    deflation = points.mass.sum() / points.squared_mass.sum() if points.case_mass is not None else 1
    found = []
    for one, other in pairs:
        both = (codes[one] >= 0) & (codes[other] >= 0)
        expected = rates[one].T * (shares @ both) @ rates[other]
        cells = (codes[one] * expected.shape[1] + codes[other])[both]
        observed = np.bincount(cells, points.mass[both], expected.size).reshape(expected.shape)
        if not (both.any() and (df := (len(expected) - 1) * (expected.shape[1] - 1))):
            continue
        # With gaps the margins can differ too, which is no relation between the two.
        expected = _with_margins_of(observed, expected.clip(1e-300))
        chi2 = deflation * ((observed - expected) ** 2 / expected).sum()
        g2 = deflation * 2 * special.rel_entr(observed, expected).sum()
        is_flagged = special.chdtrc(df, min(chi2, g2)) < LEVEL / len(pairs)
        found.append(Residual((one, other), float(chi2 / df), bool(is_flagged)))
    return found


def _coded(column: Floats, is_category: bool, counts: Ints) -> Ints:
    """Codes from 0, and −1 for a gap."""
    given = ~np.isnan(column)
    values, codes = column[given], np.full(len(column), -1)
    if not is_category:
        cuts = np.quantile(values.repeat(counts[given]), [1 / 3, 2 / 3])
        values = np.searchsorted(cuts, values).astype(np.float64)
    codes[given] = np.unique(values, return_inverse=True)[1]
    return codes


def _answer_rates(codes: Ints, shares: Floats) -> Floats:
    """A row for each class, with the share of it that gives each answer."""
    table = np.array([np.bincount(codes + 1, own)[1:] for own in shares])
    return np.asarray(table / table.sum(axis=1, keepdims=True).clip(1e-300))


def _with_margins_of(observed: Floats, expected: Floats) -> Floats:
    """The expected table, scaled by rows and columns in turn, which keeps its odds ratios."""
    for axis in (0, 1) * 5:
        totals = observed.sum(axis, keepdims=True) / expected.sum(axis, keepdims=True)
        expected = (expected * totals).clip(1e-300)
    return expected
