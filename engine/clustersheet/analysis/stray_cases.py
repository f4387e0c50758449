"""Clusters that are a handful of stray cases and no group, and what likely made them so.

A typo, a missing code or a row of totals lies so far out that it takes a cluster for itself. It
also inflates the sample's SDs, so each small cluster is measured against the large ones alone.
docs/methods.md gives the rules and their error rates.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.prepare.dataset import Dataset
from clustersheet.reading.values.variables import Variable
from clustersheet.stats.moments import median

SMALL_CLUSTER = 20  # cases; Dalmaijer et al. (2022) advise 20 to 30 in each expected group
FEWEST_IN_A_GROUP, HANDFUL = 5, 10  # cases; a handful is fewer
FEWEST_TO_JUDGE_BY = 5  # ordinary cases
FAR_LEVEL = 1e-4  # one-sided, so about 4 SDs, and more where few cases give the SD
NEAR, WILD, ABSURD = 4, 20, 200  # SDs
# Inches and centimeters, pounds and kilograms, months and years, minutes and hours.
UNIT_RATIOS = (2.54, 2.2046, 12, 60)

Cause = Literal["zeros", "flat", "code", "total", "tail", "units", "typo", "unusual"]


@dataclass(frozen=True)
class OddValue:
    """The cell that sets a case apart."""

    variable: Variable
    value: float
    usual: tuple[float, float]  # what the middle nine tenths of the ordinary cases run between


@dataclass(frozen=True)
class Stray:
    case: int  # its place among the data rows
    cause: Cause
    reading: OddValue | None  # None where no one value stands out


@dataclass(frozen=True)
class _Ordinary:
    """The cases of the large clusters. Each field but `n` has a number for each variable."""

    n: int
    median: Floats
    sd: Floats
    low: Floats
    high: Floats
    usual_low: Floats
    usual_high: Floats
    step: Floats  # between neighboring values, as on a rating scale
    largest: Floats  # unlike `high`, with any wild values
    total: Floats

    @classmethod
    def of(cls, values: Floats, fallback_sds: Floats) -> _Ordinary:
        described = [*map(_describe, values.T, fallback_sds, strict=True)]
        return cls(len(values), *np.array(described).T)

    @property
    def is_skewed(self) -> Flags:
        """Which variables are like amounts, whose largest true values lie far beyond the rest."""
        is_lopsided = self.usual_high - self.median > 2 * (self.median - self.usual_low)
        return is_lopsided & (self.low >= 0) & (self.usual_high > 3 * self.usual_low)


def _describe(column: Floats, fallback_sd: float) -> tuple[float, ...]:
    """A column's figures for `_Ordinary`, with any slips kept out of its SD and range."""
    column = np.sort(column)
    trimmed = len(column) // 20 + 1
    median, inner_span = float(np.median(column)), column[-1 - trimmed] - column[trimmed]
    kept = column[abs(column - median) <= 5 * inner_span] if inner_span else column
    steps = np.diff(np.unique(kept))
    sd = float(kept.std(ddof=1)) if len(steps) else fallback_sd
    step = float(np.median(steps)) if len(steps) else np.inf
    usual = column[trimmed - 1], column[-trimmed]
    return median, sd, kept[0], kept[-1], *usual, step, column[-1], column.sum()


def find_strays(dataset: Dataset, rows: Ints, labels: Ints) -> dict[int, tuple[Stray, ...]]:
    """The stray cases of each cluster that is no group, by its label.

    `rows` are the clustered cases' places among the data rows. Labels count from the largest.
    """
    sizes, n = np.bincount(labels), len(labels)
    with_all_smaller = np.cumsum(sizes[::-1])[::-1]
    is_few = (sizes < max(SMALL_CLUSTER, n / 100)) & (sizes <= n / 4)
    is_small = is_few & (with_all_smaller < n / 2)
    is_ordinary = ~is_small[labels]
    if dataset.is_matrix or not is_small.any() or is_ordinary.sum() < FEWEST_TO_JUDGE_BY:
        return {}
    read = dataset.read[rows]
    if (gaps := np.isnan(read)).any():  # which are nothing remote
        read = np.where(gaps, np.nan_to_num([*map(median, read.T)]), read)
    places = [at for at, each in enumerate(dataset.inputs) if _is_measure(each, read[:, at])]
    values, variables = read[:, places], [dataset.inputs[at] for at in places]
    ordinary = _Ordinary.of(values[is_ordinary], values.std(axis=0)) if places else None
    found, remote, groups = {}, {}, []
    for label in np.flatnonzero(is_small).tolist():
        cases = rows[labels == label].tolist()
        small = ordinary and _SmallCluster(values[labels == label], ordinary)
        strays = small.strays(cases, variables) if small else []
        if len(cases) < min(FEWEST_IN_A_GROUP, n / len(sizes) / 5):  # however near they lie
            explained = {each.case: each for each in strays}
            found[label] = tuple(explained.get(at) or _unexplained(dataset, at) for at in cases)
        elif small and small.is_no_group(n):
            remote[label] = tuple(strays)
        elif len(cases) >= FEWEST_IN_A_GROUP:
            groups.append(values[labels == label])
    for label, own in remote.items():
        if not any(_lies_within(values[labels == label], group) for group in groups):
            found[label] = own
    return dict(sorted(found.items()))


def _lies_within(cases: Floats, group: Floats) -> bool:
    """Whether cases are only a piece of a small group, as when too many clusters are asked for."""
    return bool((abs(cases - group.mean(axis=0)) <= NEAR * group.std(axis=0, ddof=1)).all())


def _unexplained(dataset: Dataset, case: int) -> Stray:
    """A stray with no remote value. It may have ticked none of the boxes."""
    are_boxes = all(each.kind == "binary" for each in dataset.inputs)
    return Stray(case, "zeros" if are_boxes and not dataset.read[case].any() else "unusual", None)


def _is_measure(variable: Variable, values: Floats) -> bool:
    """Whether a variable can have remote values, which a category or a yes or no cannot."""
    return variable.is_number and bool(((values > values.min()) & (values < values.max())).any())


class _SmallCluster:
    """One small cluster's cells, case × variable, set against the ordinary cases."""

    def __init__(self, values: Floats, ordinary: _Ordinary) -> None:
        self.values, self.ordinary = values, ordinary
        self.z = (values - ordinary.median) / ordinary.sd
        self.beyond = np.maximum(ordinary.low - values, values - ordinary.high).clip(0)
        limit = special.stdtrit(ordinary.n - 1, 1 - FAR_LEVEL)
        self.is_far = (self.beyond > 0) & (abs(self.z) >= limit)
        self.is_in_tail = ordinary.is_skewed & (self.z > 0) & (values < 5 * ordinary.largest)
        self.is_coded = self._coded_cells()
        self.is_flat = self._flat_rows()
        self.is_remote = (self.is_far | self.is_coded).any(axis=1) | self.is_flat

    def _coded_cells(self) -> Flags:
        """The cells that look like codes: one repeated value, apart from the real ones."""
        values, is_apart = self.values, self.beyond >= 2 * self.ordinary.step
        is_repeated = np.zeros(values.shape, bool)
        for at, column in enumerate(values.T):
            outside = column[self.beyond[:, at] > 0]
            is_repeated[:, at] = len(outside) > 1 and np.ptp(outside) == 0
        is_repeated &= is_apart
        is_one_code = len(set(values[is_repeated])) == 1 or not np.ptp(values, axis=0).any()
        is_negative = (values < 0) & (values == values.round()) & (self.ordinary.low >= 0)
        are_few = len(set(values[is_negative])) <= 2
        return np.asarray((is_repeated & is_one_code) | (is_negative & are_few))

    def _flat_rows(self) -> Flags:
        """Rows with one value throughout, where that is unlikely to be a true set of scores."""
        n_variables = self.values.shape[1]
        is_flat = (np.ptp(self.values, axis=1) == 0) & (n_variables > 1)
        is_outside = (self.beyond > 0).mean(axis=1) >= 0.5
        if is_flat.all():
            return np.asarray(is_outside | (n_variables >= 5))
        # A real group at the end of a rating scale has some flat rows among its others.
        return np.asarray(is_flat & is_outside & (self.values[:, 0] == 0))

    def is_no_group(self, n: int) -> bool:
        """The more cases it has, and the more they hold together, the more it takes."""
        size, remote = len(self.values), self.is_remote
        if 2 * remote.sum() < size:  # ordinary cases may have been drawn to a wild one
            return bool((self.is_far & ~self.is_in_tail & (abs(self.z) >= WILD)).any())
        if size <= 2 or self.are_subtotals or size < min(FEWEST_IN_A_GROUP, n / 10 + 1):
            return True
        is_unexplained = self.is_far & ~self.is_coded & ~self.is_flat[:, None]
        if 2 * is_unexplained.any(axis=1).sum() < remote.sum():
            return True  # codes and flat rows account for it
        if 2 * (self.is_far & ~self.is_in_tail).any(axis=1).sum() < size:
            return False  # heavy users, say
        distance = np.median(abs(self.z[remote]).max(axis=1))
        n_far = self.is_far.sum(axis=0)
        if np.median(self.is_far[remote].sum(axis=1)) <= 1:  # one cell in each, and no profile
            # Among so many ratios, one would too often fit a larger or nearer group by chance.
            ratios = UNIT_RATIOS if size < HANDFUL and distance >= 7 else ()
            return bool(distance >= WILD) or self._is_in_other_units(int(n_far.argmax()), ratios)
        in_other_units = [*map(self._is_in_other_units, np.flatnonzero(n_far).tolist())]
        if size < HANDFUL and np.mean(in_other_units) > 0.5:
            return True
        spread = np.sqrt(self.z[:, n_far > 0].var(axis=0, ddof=1).mean())
        # Amounts spread in proportion to their size, as wholesale customers' orders do.
        far, medians = self.values[:, n_far > 0], self.ordinary.median[n_far > 0]
        if (far > 0).all() and (medians > 0).all():
            spread /= max(float(np.mean(np.median(far, axis=0) / medians)), 1)
        return bool(spread > 2 and distance >= (WILD if size < HANDFUL else ABSURD))

    @property
    def are_subtotals(self) -> bool:
        """Whether its cases add up to the ordinary ones, or with a grand total to twice those."""
        sums, total = self.values.sum(axis=0), self.ordinary.total
        matches = np.isclose(sums, total, rtol=0.005) | np.isclose(sums, 2 * total, rtol=0.005)
        return bool((matches & (self.ordinary.low >= 0)).sum() >= min(2, len(total)))

    def _is_in_other_units(self, at: int, ratios: tuple[float, ...] = ()) -> bool:
        """Whether converting a variable's far values gives the ordinary level and spread."""
        values, sd = self.values[self.is_far[:, at], at], self.ordinary.sd[at]
        return len(values) > 1 and any(
            abs(converted.mean() - self.ordinary.median[at]) < 3 * sd / np.sqrt(len(values))
            and sd / 4 < converted.std(ddof=1) < 2 * sd
            for converted in self._conversions(values, at, ratios)
        )

    def _conversions(self, values: Floats, at: int, ratios: tuple[float, ...] = ()) -> list[Floats]:
        """The values in each other unit that brings them all among the ordinary ones."""
        low, high, sd = self.ordinary.low[at], self.ordinary.high[at], self.ordinary.sd[at]
        factors = [*(10.0**power for power in range(1, 7)), *ratios] if low > 0 else []
        tried = [each for factor in factors for each in (values * factor, values / factor)]
        least, most = max(low - sd, low / 2), high + sd
        return [each for each in tried if least <= each.min() and each.max() <= most]

    def strays(self, cases: list[int], variables: list[Variable]) -> list[Stray]:
        ordinary, found = self.ordinary, []
        for row in np.flatnonzero(self.is_remote).tolist():
            stands_out = self.is_far[row] | self.is_coded[row] | self.is_flat[row]
            at = int(np.argmax(abs(self.z[row]) * stands_out))
            usual = float(ordinary.usual_low[at]), float(ordinary.usual_high[at])
            reading = OddValue(variables[at], float(self.values[row, at]), usual)
            found.append(Stray(cases[row], self._cause(row, at), reading))
        return found

    def _cause(self, row: int, at: int) -> Cause:
        values, ordinary = self.values[row], self.ordinary
        value = values[at]
        if self.is_flat[row]:
            return "flat" if value else "zeros"
        is_above = self.is_far[row] & (self.z[row] > 0)
        is_sum = is_above & (abs(values - ordinary.total) < 0.25 * ordinary.total)
        if is_sum.sum() >= min(2, len(values)) or self.are_subtotals:
            return "total"
        if self.is_coded[row, at] or value == 0 or _repeats_a_digit(value):
            return "code"
        if self.is_in_tail[row, at]:
            return "tail"
        if is_above.sum() > max(1, len(values) / 2):
            return "total"
        return "units" if self._conversions(values[[at]], at) else "typo"


def _repeats_a_digit(value: float) -> bool:
    """Whether a value is like 555 or 9999."""
    digits = f"{abs(value):.0f}"
    return value.is_integer() and len(digits) > 2 and len(set(digits)) == 1
