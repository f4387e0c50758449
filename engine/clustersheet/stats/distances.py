"""The distances between cases, each defined once for matrices and for kernels that store none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustersheet.arrays import Flags, Floats, Ints, evenly_spaced
from clustersheet.compiled import coordinates, inlined, kernel, squared_distances, unsigned
from clustersheet.errors import DataError
from clustersheet.storable import storable

SQUARED, EUCLIDEAN, ANGLE, MATCHING, JACCARD, DICE, RUSSELL_RAO, CITYBLOCK, CHEBYSHEV, GOWER = (
    range(10)
)
GIVEN_ROWS = 10  # each case is its row of a square table, with the lowest value in its own cell
_FORMULAS = {
    "given": GIVEN_ROWS,
    "euclidean": EUCLIDEAN,
    "sqeuclidean": SQUARED,
    "cityblock": CITYBLOCK,
    "chebyshev": CHEBYSHEV,
    "cosine": ANGLE,
    "correlation": ANGLE,
    "gower": GOWER,
    "matching": MATCHING,
    "jaccard": JACCARD,
    "dice": DICE,
    "russell-rao": RUSSELL_RAO,
}
NEGLIGIBLE = 1e-10  # as a share of the largest value, or as an angle: no more than rounding error


class Space(NamedTuple):
    """Cases made ready for `fill_distances`."""

    formula: int
    at: Floats  # their coordinates
    ones: Floats  # each case's sum, which for binary data counts its 1s; or its own cell's place
    nominal: Flags  # for each variable
    present: Floats  # 1 where a coordinate was answered; empty unless some case has a gap
    unknown: float  # what stands for the distance of two cases without an answer in common
    scratch: Floats


@storable("metric")
@dataclass(frozen=True)
class Metric:
    """A distance. The binary ones take 0s and 1s.

    Gower's takes columns already divided by their range, and category codes in those that are
    flagged `nominal`.
    """

    name: str
    nominal: Sequence[bool] = ()

    @property
    def has_means(self) -> bool:
        """Whether the cases' values are amounts, so that clusters have sums of squares."""
        return not any(self.nominal) and _FORMULAS[self.name] != GIVEN_ROWS

    def between(self, cases: Floats, others: Floats, unknown: float = np.inf) -> Floats:
        """A row for each of `cases` and a column for each of `others`."""
        has_gaps = bool(np.isnan(cases).any() or np.isnan(others).any())
        spaces = (self._space(each, has_gaps, unknown) for each in (cases, others))
        matrix = np.empty((len(cases), len(others)))
        _fill_rows(next(spaces), next(spaces), False, matrix.reshape(-1))
        return matrix

    def typical(self, cases: Floats) -> float:
        """The mean distance among some of the cases, of those that have answers in common."""
        some = cases[evenly_spaced(len(cases), min(len(cases), 100))]
        distances = self.between(some, some)[np.triu_indices(len(some), 1)]
        return (
            float(distances[np.isfinite(distances)].mean()) if np.isfinite(distances).any() else 0
        )

    def condensed(self, cases: Floats) -> Floats:
        """The distance of each case to every later one, in the order of scipy's `pdist`."""
        space, matrix = self.space(cases), np.empty(len(cases) * (len(cases) - 1) // 2)
        _fill_rows(space, space, True, matrix)
        return matrix

    def to_twin(self, cases: Floats) -> Floats:
        """Each case's distance to another just like it. Russell and Rao's alone is not 0."""
        if self.name != "russell-rao":
            return np.zeros(len(cases))
        shares: Floats = (cases == 0).sum(axis=1) / (~np.isnan(cases)).sum(axis=1)
        return shares

    def undefined_for(self, cases: Floats) -> Flags:
        """The cases that have no direction: all 0 under cosine, constant under correlation."""
        if _FORMULAS[self.name] != ANGLE:
            return np.zeros(len(cases), np.bool_)
        # A z-score that should be 0 is all rounding error, so a row cannot be its own yardstick.
        noise = NEGLIGIBLE * np.abs(cases).max(initial=0)
        undefined: Flags = np.abs(self._directions(cases)).max(axis=1) <= noise
        return undefined

    def lacks_direction(self, given: Floats, scaled: Floats, known: Floats) -> Flags:
        """The cases for which a cosine or correlation is undefined, or would be an artifact.

        Standardizing gives answers of 3, 3, 3 a shape, but it is only that of the sample's means.
        `known` are the scaled cases or centers by whose size rounding error is judged.
        """
        if _FORMULAS[self.name] != ANGLE:
            return np.zeros(len(scaled), np.bool_)
        undefined = self.undefined_for(np.vstack([np.nan_to_num(scaled), known]))[: len(scaled)]
        return np.asarray(undefined | ((np.ptp(given, axis=1) == 0) & (self.name == "correlation")))

    def reordered(self, columns: Ints) -> Metric:
        """The same distance for variables in another order."""
        return Metric(self.name, [self.nominal[at] for at in columns] if self.nominal else ())

    def space(self, cases: Floats, order: Ints | slice = slice(None)) -> Space:
        """The cases in some order, ready for their distances to each other."""
        has_gaps = bool(np.isnan(cases).any())
        return self._space(cases[order], has_gaps, self.typical(cases) if has_gaps else np.inf)

    def _space(self, cases: Floats, has_gaps: bool, unknown: float) -> Space:
        formula = _FORMULAS[self.name]
        if formula == ANGLE:
            if self.undefined_for(cases).any():
                raise DataError(f"The {self.name} distance is undefined for some of the cases.")
            directions = self._directions(cases)
            cases = directions / np.sqrt(_row_sums(directions**2))[:, None]
        nominal = np.zeros(cases.shape[1], np.bool_)
        nominal[np.flatnonzero(self.nominal)] = True
        present, scratch = np.empty((0, 0)), np.empty((2, len(cases) if has_gaps else 0))
        if has_gaps:
            present, cases = coordinates(~np.isnan(cases) * 1.0), np.nan_to_num(cases)
        at, ones = coordinates(cases), _row_sums(cases)
        if formula == GIVEN_ROWS:
            ones = cases.argmin(axis=1).astype(np.float64)
        return Space(formula, at, ones, nominal, present, float(unknown), scratch)

    def _directions(self, cases: Floats) -> Floats:
        if self.name == "cosine":
            return cases
        centered: Floats = cases - _row_sums(cases)[:, None] / cases.shape[1]
        return centered


def row_offsets(n_cases: int) -> Ints:
    """The rows' offsets in a condensed matrix, where i to a later j is at `offsets[i] + j`."""
    rows = np.arange(n_cases)
    offsets: Ints = rows * (2 * n_cases - rows - 3) // 2 - 1
    return offsets


def _row_sums(cases: Floats) -> Floats:
    """Each row's sum from left to right, since numpy's order varies with the layout in memory."""
    sums = np.zeros(len(cases))
    for column in cases.T:
        sums += column
    return sums


@kernel
def _fill_rows(sources: Space, targets: Space, later_only: bool, matrix: Floats) -> None:
    filled, stop = 0, len(targets.ones)
    for source in range(len(sources.ones)):
        start = source + 1 if later_only else 0
        fill_distances(sources, source, targets, start, stop, matrix[filled:])
        filled += stop - start


@inlined
def fill_distances(
    sources: Space, source: int, targets: Space, start: int, stop: int, out: Floats
) -> None:
    """Fill the front of `out` with the distances to targets `start` to `stop`."""
    if len(targets.present):
        _fill_from_answers(sources, source, targets, start, stop, out)
    else:
        _fill_from_all(sources, source, targets, start, stop, out)


@kernel
def _fill_from_answers(
    sources: Space, source: int, targets: Space, start: int, stop: int, out: Floats
) -> None:
    """Fill in the distances over the variables that both cases answered, scaled up to all."""
    formula, at, _, nominal, present, unknown, scratch = targets
    first, count, n_variables = unsigned(start), unsigned(stop - start), len(nominal)
    shared, both_yes = scratch[0], scratch[1]
    for offset in range(count):
        out[offset] = shared[offset] = both_yes[offset] = 0
    for variable in range(unsigned(n_variables)):
        own, is_code = sources.at[variable, source], nominal[variable]
        if not sources.present[variable, source]:
            continue
        if formula in (SQUARED, EUCLIDEAN):
            for offset in range(count):
                answered = present[variable, first + offset]
                out[offset] += answered * (at[variable, first + offset] - own) ** 2
                shared[offset] += answered
            continue
        for offset in range(count):
            answered, other = present[variable, first + offset], at[variable, first + offset]
            gap = answered * (1.0 if is_code & (other != own) else abs(other - own))
            out[offset] = max(out[offset], gap) if formula == CHEBYSHEV else out[offset] + gap
            shared[offset] += answered
            both_yes[offset] += own * other
    if formula in (JACCARD, DICE):
        for offset in range(count):
            out[offset] /= max(out[offset] + both_yes[offset] * (2 if formula == DICE else 1), 1.0)
    elif formula == RUSSELL_RAO:
        for offset in range(count):
            out[offset] = 1 - both_yes[offset] / shared[offset]
    elif formula != CHEBYSHEV:
        whole = 1 if formula in (MATCHING, GOWER) else n_variables
        for offset in range(count):
            out[offset] *= whole / shared[offset]
    for offset in range(count):
        distance = np.sqrt(out[offset]) if formula == EUCLIDEAN else out[offset]
        out[offset] = distance if shared[offset] else unknown


@inlined
def _fill_from_all(
    sources: Space, source: int, targets: Space, start: int, stop: int, out: Floats
) -> None:
    formula, at, ones, nominal = targets[:4]
    first, count, n_variables = unsigned(start), unsigned(stop - start), len(nominal)
    if formula == GIVEN_ROWS:
        for offset in range(count):
            out[offset] = max(sources.at[int(ones[first + offset]), source], 0.0)
    elif formula in (CITYBLOCK, CHEBYSHEV, GOWER):
        for offset in range(count):
            out[offset] = 0
        for variable in range(unsigned(n_variables)):
            own, is_code = sources.at[variable, source], nominal[variable]
            for offset in range(count):
                gap = abs(at[variable, first + offset] - own)
                gap = 1.0 if is_code & (gap > 0) else gap
                out[offset] = max(out[offset], gap) if formula == CHEBYSHEV else out[offset] + gap
    else:
        # Between binary cases this counts the mismatches.
        squared_distances(sources.at, source, at, start, stop, out)

    own_ones = sources.ones[source]
    if formula == EUCLIDEAN:
        for offset in range(count):
            out[offset] = np.sqrt(out[offset])
    elif formula == ANGLE:
        # Half the squared chord is 1 − cos, and loses no digits when the angle is small.
        for offset in range(count):
            out[offset] = min(out[offset] / 2, 2.0) if out[offset] > NEGLIGIBLE**2 else 0.0
    elif formula in (MATCHING, GOWER):
        for offset in range(count):
            out[offset] /= n_variables
    elif formula in (JACCARD, DICE, RUSSELL_RAO):
        for offset in range(count):
            mismatches = out[offset]
            shared = (own_ones + ones[first + offset] - mismatches) / 2
            if formula == RUSSELL_RAO:
                out[offset] = (n_variables - shared) / n_variables
            else:
                counted = mismatches + (2 * shared if formula == DICE else shared)
                out[offset] = mismatches / max(counted, 1.0)
