"""Comparing the clusters on variables that played no part in forming them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from clustersheet.arrays import Floats, Ints
from clustersheet.prepare.dataset import Outcome
from clustersheet.prepare.steps.standardize import standardized
from clustersheet.reading.values.categories import Categories
from clustersheet.stats import anova
from clustersheet.stats.agreement import crosstab
from clustersheet.stats.anova import FTest, Group
from clustersheet.stats.bch import Corrected, bch
from clustersheet.stats.pairwise import Pair, compare_pairs, games_howell
from clustersheet.stats.regression import EXACT, least_squares
from clustersheet.stats.survey import rao_scott, variance_of_mean, wald_test


@dataclass(frozen=True)
class Prediction:
    """Whether clusters predict an outcome beyond a straight-line fit to their own variables."""

    r2_scales: float
    r2_both: float
    added: FTest | None  # None where the clusters cannot add anything, or nothing is left over


@dataclass(frozen=True)
class NumericOutcome:
    variable: Outcome
    overall: Group
    groups: tuple[Group, ...]
    anova: FTest | None = None  # under sampling weights, the design-based Wald test
    eta2: float = math.nan
    eta2_interval: tuple[float, float] | None = None
    welch: FTest | None = None
    prediction: Prediction | None = None
    pairs: tuple[Pair, ...] = ()
    corrected: Corrected | None = None  # for a model's errors of assignment

    @property
    def n(self) -> int:
        return self.overall.n


@dataclass(frozen=True)
class ChiSquare:
    chi2: float
    df: int
    cramers_v: float
    n_sparse: int  # cells in which fewer than 5 cases are expected
    n_cells: int
    design_based: FTest | None = None  # under sampling weights, Rao and Scott's

    @property
    def p(self) -> float:
        if self.design_based:
            return self.design_based.p
        return float(special.chdtrc(self.df, self.chi2))

    @property
    def is_doubtful(self) -> bool:
        """Whether the p value cannot be relied on, by Cochran's rule of thumb."""
        return self.n_sparse > self.n_cells / 5


@dataclass(frozen=True)
class CategoricalOutcome:
    variable: Outcome
    levels: tuple[str, ...]
    counts: Ints  # cluster × level
    shares: Floats  # of each cluster's cases, by any weights; NaN for a cluster without values
    test: ChiSquare | None
    corrected: Corrected | None = None

    @property
    def n(self) -> int:
        return int(self.counts.sum())


OutcomeResult = NumericOutcome | CategoricalOutcome


def check_outcome(
    outcome: Outcome,
    rows: Ints,
    cases: Floats,
    labels: Ints,
    weights: Floats | None = None,
    rates: Floats | None = None,
) -> OutcomeResult:
    """Compare the clusters on an outcome.

    `rows` gives each case's data row, and `rates` any model's rates of assignment.
    """
    k, n_sampled, values = int(labels.max()) + 1, len(rows), outcome.numbers[rows]
    categories = outcome.values if isinstance(outcome.values, Categories) else None
    # Identical cases can differ on the outcome, so it joins in fixing the order of every sum.
    order = np.lexsort((*([] if weights is None else [weights]), values, *cases.T))
    order = order[~np.isnan(values[order])]
    values, cases, labels = values[order], cases[order], labels[order]
    weights = None if weights is None else weights[order]
    columns = values[:, None] == np.unique(values) if categories else values[:, None]
    corrected = None if rates is None else bch(columns * 1.0, labels, rates, weights)
    if categories:
        codes, shape = values.astype(np.int64), (k, len(categories.levels))
        counts = crosstab(labels, codes, shape)
        seen = np.flatnonzero(counts.any(axis=0))
        mass = np.bincount(labels * shape[1] + codes, weights, counts.size).reshape(shape) * 1.0
        shares = mass / np.where(counts.any(axis=1), mass.sum(axis=1), np.nan)[:, None]
        test = chi_square(
            counts if weights is None else mass * len(codes) / max(mass.sum(), 1e-300)
        )
        if test and weights is not None:
            used = (np.unique(each, return_inverse=True)[1] for each in (labels, codes))
            test = replace(
                test, design_based=rao_scott(test.chi2, next(used), next(used), weights, n_sampled)
            )
        names = tuple(categories.levels[level] for level in seen)
        return CategoricalOutcome(outcome, names, counts[:, seen], shares[:, seen], test, corrected)
    groups = anova.describe_groups(values, labels, k, weights)
    found = NumericOutcome(outcome, anova.describe(values, weights), groups, corrected=corrected)
    if not found.overall.sd > 0:
        return found
    shifted = anova.without_leading_digits(values)
    precise = anova.describe_groups(shifted, labels, k, weights)
    if cases.shape[1]:
        found = replace(found, prediction=predict(shifted, cases, labels, weights, n_sampled))
    if weights is not None:
        return _with_design_based_tests(found, precise, shifted, labels, weights, n_sampled)
    if f_test := anova.one_way(precise):
        found = replace(
            found, anova=f_test, eta2=f_test.eta2, eta2_interval=anova.eta2_interval(f_test)
        )
    return replace(found, welch=anova.welch(precise), pairs=games_howell(precise))


def without_tests(found: OutcomeResult) -> OutcomeResult:
    """What is left to say of a whole population."""
    if isinstance(found, NumericOutcome):
        return NumericOutcome(found.variable, found.overall, found.groups, eta2=found.eta2)
    return replace(found, test=None, corrected=None)


def _with_design_based_tests(
    found: NumericOutcome,
    groups: Sequence[Group],
    values: Floats,
    labels: Ints,
    weights: Floats,
    n_sampled: int,
) -> NumericOutcome:
    memberships = _memberships(labels)
    test = wald_test(values, memberships[:, :0], memberships, weights, n_sampled)
    if test is None:
        return found
    variances = {
        label: variance_of_mean(values[labels == label], weights[labels == label], n_sampled)
        for label, group in enumerate(groups)
        if group.n > 1
    }
    eta2 = 1 - least_squares(values, memberships, weights).unexplained
    return replace(found, anova=test, eta2=eta2, pairs=compare_pairs(groups, variances, test.df2))


def _memberships(labels: Ints) -> Floats:
    return np.asarray(labels[:, None] == np.unique(labels)[1:], np.float64)


def predict(
    values: Floats, cases: Floats, labels: Ints, weights: Floats | None = None, n_sampled: int = 0
) -> Prediction | None:
    """The two regressions; None with so few cases that the variables would fit any outcome."""
    memberships = _memberships(labels)
    left_by_scales, rank_scales, _ = least_squares(values, cases, weights)
    left_by_both, rank_both, _ = least_squares(values, np.hstack([cases, memberships]), weights)
    if len(values) - 1 - rank_scales < 1:
        return None
    df1, df2 = rank_both - rank_scales, len(values) - 1 - rank_both
    added = None
    if df1 > 0 and df2 > 0 and left_by_both > EXACT:
        added = FTest(max(left_by_scales - left_by_both, 0) / df1 / (left_by_both / df2), df1, df2)
        if weights is not None:
            added = wald_test(values, standardized(cases, "z"), memberships, weights, n_sampled)
    return Prediction(1 - left_by_scales, 1 - left_by_both, added)


def chi_square(counts: Ints | Floats) -> ChiSquare | None:
    """Pearson's test, with no continuity correction, over the rows and columns that have cases."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return None
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    chi2 = float(((counts - expected) ** 2 / expected).sum())
    return ChiSquare(
        chi2,
        (counts.shape[0] - 1) * (counts.shape[1] - 1),
        min(math.sqrt(chi2 / counts.sum() / (min(counts.shape) - 1)), 1),
        int((expected < 5).sum()),
        counts.size,
    )
