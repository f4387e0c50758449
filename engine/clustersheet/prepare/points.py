"""An order for rows and columns that depends only on what they hold.

Rating scales are full of tied distances, and any clustering breaks ties by position. Computing
everything from this order makes the result the same however the user sorted the sheet.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.stats.gaps import filled
from clustersheet.stats.moments import column_means


@dataclass(frozen=True)
class Points:
    """The distinct cases in canonical order, as every method and check takes them."""

    values: Floats  # a row for each point
    counts: Ints  # how many identical cases each point stands for
    mass: Floats  # their total weight in means, trees and likelihoods
    case_mass: Floats | None = None  # each case's sampling weight, in canonical order

    @classmethod
    def unweighted(cls, values: Floats, counts: Ints) -> Points:
        return cls(values, counts, counts.astype(np.float64))

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, places: Ints | Flags) -> Points:
        return Points(self.values[places], self.counts[places], self.mass[places])

    @property
    def n_cases(self) -> int:
        return int(self.counts.sum())

    def point_of_each_case(self) -> Ints:
        return np.repeat(np.arange(len(self)), self.counts)

    def cases(self) -> Floats:
        """A row for each case, in canonical order."""
        return np.repeat(self.values, self.counts, axis=0)

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.values).any())

    @property
    def squared_mass(self) -> Floats:
        """The sum of the squared weights of each point's cases."""
        if self.case_mass is None:
            return self.mass**2 / self.counts
        return np.asarray(np.bincount(self.point_of_each_case(), self.case_mass**2), np.float64)

    def take(self, cases: Ints) -> Points:
        """The sample of some cases, given by their places in canonical order."""
        cases = cases if self.case_mass is None else np.sort(cases)
        weights = None if self.case_mass is None else scaled_to_n(self.case_mass[cases])
        return _gathered(self.values, self.point_of_each_case()[cases], weights)

    def like(self, cases: Floats) -> Points:
        """As many other cases, each with the gaps and the weight of the one in its place."""
        if self.has_gaps:
            cases = np.where(np.isnan(self.cases()), np.nan, cases)
        return collapse(cases, self.case_mass)[0]

    def filled(self) -> Points:
        """The points with each gap filled by a regression on the other answers."""
        return replace(self, values=filled(self.values, self.mass)) if self.has_gaps else self

    def filled_by_means(self) -> Points:
        if not self.has_gaps:
            return self
        means = np.nan_to_num(column_means(self.values, self.mass))
        return replace(self, values=np.where(np.isnan(self.values), means, self.values))


def scaled_to_n(weights: Floats) -> Floats:
    """Weights with a mean of 1. Rounding takes out the last trace of their former scale."""
    return (weights * (len(weights) / math.fsum(weights.tolist()))).round(12).clip(1e-12)


def _gathered(values: Floats, point_of_case: Ints, weights: Floats | None) -> Points:
    """The rows that some cases stand at. Any weights are in canonical order, as those cases are."""
    counts = np.bincount(point_of_case, minlength=len(values))
    mass = counts if weights is None else np.bincount(point_of_case, weights, len(values))
    used = counts > 0
    return Points(values[used], counts[used], mass[used].astype(np.float64), weights)


def collapse(cases: Floats, weights: Floats | None = None) -> tuple[Points, Ints]:
    """The distinct rows in ascending order, with gaps last, and the point that each row became."""
    point_of_case = _rank_rows(sortable(cases))
    values = np.empty((point_of_case.max() + 1, cases.shape[1]))
    values[point_of_case] = cases
    if weights is None:
        return Points.unweighted(values, np.bincount(point_of_case)), point_of_case
    order = np.lexsort((weights, point_of_case))
    return _gathered(values, point_of_case[order], weights[order]), point_of_case


def sortable(cases: Floats) -> Floats:
    """The cases with infinity for each gap, which unlike NaN equals itself."""
    return np.where(gaps, np.inf, cases) if (gaps := np.isnan(cases)).any() else cases


def column_order(cases: Floats, names: Sequence[str]) -> Ints:
    """The columns in canonical order.

    Columns are ranked by their sorted values. Those that hold the same values (ranks, say) are
    told apart by the rows in which each value occurs, as in color refinement of a graph. Only
    where that too finds them interchangeable does a name decide, since nothing else is left.
    """
    cases = sortable(cases)
    ranks = _rank_rows(np.sort(cases, axis=0).T)
    while (counts := np.bincount(ranks)).max() > 1:
        refined = _rank_by_company(cases, ranks)
        if refined.max() == ranks.max():
            tied = np.flatnonzero(ranks == np.argmax(counts > 1))
            first = min(tied.tolist(), key=names.__getitem__)
            refined = _rank_rows(np.column_stack([ranks, np.arange(len(ranks)) != first]))
        ranks = refined
    return np.argsort(ranks)


def category_orders(cases: Floats, n_codes: dict[int, int]) -> dict[int, Ints]:
    """The codes of some columns in canonical order, found by refinement as the columns' is."""
    codes = {place: cases[:, place].astype(np.int64) for place in n_codes}
    ranks = {place: np.zeros(count, np.int64) for place, count in n_codes.items()}
    points, point_of_case = collapse(cases)
    seen, n_told_apart, twins = cases.copy(), 0, points.counts[point_of_case]
    while (now := sum(int(each.max()) + 1 for each in ranks.values())) > n_told_apart:
        n_told_apart = now
        for place in ranks:
            seen[:, place] = ranks[place][codes[place]]
        kind_of_row = _rank_rows(np.column_stack([twins, np.sort(seen, axis=1)]))
        for place, old in ranks.items():
            members = (sorted(kind_of_row[codes[place] == code]) for code in range(len(old)))
            marks = [(rank, -len(rows), *rows) for rank, rows in zip(old, members, strict=True)]
            rank_of = {mark: rank for rank, mark in enumerate(sorted(set(marks)))}
            ranks[place] = np.array([rank_of[mark] for mark in marks])
    return {place: np.argsort(each, kind="stable") for place, each in ranks.items()}


def _rank_by_company(cases: Floats, ranks: Ints) -> Ints:
    """Rank columns again, by which of their values fall in which kind of row."""
    blocks = [np.sort(cases[:, ranks == rank], axis=1) for rank in range(ranks.max() + 1)]
    kind_of_row = _rank_rows(np.hstack(blocks))
    arranged = [column[np.lexsort((column, kind_of_row))] for column in cases.T]
    return _rank_rows(np.column_stack([ranks, arranged]))


def _rank_rows(rows: Floats) -> Ints:
    """Each row's place among the distinct rows in dictionary order."""
    order = np.argsort(rows[:, 0])
    leading = rows[order, 0]
    differs = leading[1:] != leading[:-1]
    if not differs.all():
        order = np.lexsort(rows.T[::-1])
        ordered = rows[order]
        differs = (ordered[1:] != ordered[:-1]).any(axis=1)
    ranks = np.zeros(len(rows), np.int64)
    ranks[order[1:]] = np.cumsum(differs)
    return ranks
