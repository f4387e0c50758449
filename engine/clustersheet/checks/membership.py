"""Predicting which cluster a case is in, from variables that played no part in forming them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from scipy import special

from clustersheet.arrays import Floats, Ints
from clustersheet.prepare.dataset import Outcome
from clustersheet.reading.values.categories import UNTICKED, Categories
from clustersheet.stats.bch import Z_95
from clustersheet.stats.multinomial import multinomial

MOST_SLOPES = 600
FEWEST_IN_REFERENCE = 5
STEEPEST = math.log(1e6)  # an odds ratio beyond this is separation in all but name
REDUNDANT = 1e-9  # the share of a predictor's variation that the earlier ones leave


@dataclass(frozen=True)
class Effect:
    """A predictor's effect on the odds of one cluster against the first. NaN if it is infinite."""

    cluster: int  # from 1
    b: float
    se: float
    step: float = 1  # the change in the predictor that the report gives the odds ratio for

    @property
    def per_step(self) -> Effect:
        return Effect(self.cluster, self.b * self.step, self.se * self.step)

    @property
    def odds_ratio(self) -> float:
        return _exp(self.b)

    @property
    def interval(self) -> tuple[float, float]:
        return _exp(self.b - Z_95 * self.se), _exp(self.b + Z_95 * self.se)

    @property
    def p(self) -> float:
        return float(2 * special.ndtr(-abs(self.b / self.se))) if self.se else math.nan


def _exp(exponent: float) -> float:
    return math.exp(exponent) if exponent < 700 else math.nan


@dataclass(frozen=True)
class Predictor:
    """A number, or one category against the first."""

    variable: Outcome
    level: str | None = None
    reference: str | None = None

    @property
    def name(self) -> str:
        return self.variable.name + ("" if self.level is None else f": {self.level}")


@dataclass(frozen=True)
class Membership:
    """The regression, on the cases that have every predictor."""

    n: int
    effects: dict[Predictor, tuple[Effect, ...]]  # empty if there is a `problem`
    redundant: tuple[Predictor, ...] = ()  # left out, since they are constant or follow from others
    separating: tuple[Predictor, ...] = ()  # that send some effects to infinity
    problem: str | None = None  # why nothing could be fitted


def predict_membership(
    variables: Sequence[Outcome],
    rows: Ints,
    labels: Ints,
    rates: Floats | None,
    weights: Floats | None,
) -> Membership:
    """`rows` gives each case's data row, and `rates` any model's rates of assignment."""
    k, values = int(labels.max()) + 1, np.column_stack([each.numbers[rows] for each in variables])
    # An order that the file's does not change, for the sake of every sum's last digit.
    order = np.lexsort((*([] if weights is None else [weights]), *values.T, labels))
    order = order[~np.isnan(values[order]).any(axis=1)]
    n, labels, weights = len(order), labels[order], None if weights is None else weights[order]
    if not (sizes := np.bincount(labels, minlength=k)).all():
        return Membership(
            n, {}, problem=f"no case in Cluster {sizes.argmin() + 1} had every predictor"
        )
    n_slopes = (k - 1) * sum(
        len(np.unique(own)) - 1 if isinstance(each.values, Categories) else 1
        for each, own in zip(variables, values[order].T, strict=True)
    )
    if n_slopes > MOST_SLOPES or n_slopes + k > n:
        limit = (
            f"the limit is {MOST_SLOPES}" if n_slopes > MOST_SLOPES else f"there were {n:,} cases"
        )
        return Membership(n, {}, problem=f"it would have had {n_slopes:,} slopes, and {limit}")
    columns = dict(
        pair
        for both in zip(variables, values[order].T, strict=True)
        for pair in _columns(*both, labels)
    )
    kept = _independent(columns)
    redundant = tuple(each for each in columns if each not in kept)
    if not kept:
        return Membership(n, {}, problem="no predictor varied")
    matrix = np.column_stack([columns[each] for each in kept])
    slopes = multinomial(matrix, labels, np.eye(k) if rates is None else rates, weights)
    steps = np.array([*map(_step, matrix.T)])
    is_steep = abs(slopes.b) * steps > STEEPEST
    bs, ses = np.where(is_steep, np.nan, [slopes.b, slopes.se]).transpose(0, 2, 1).tolist()
    effects = {
        each: tuple(map(Effect, range(2, k + 1), b, se, repeat(step)))
        for each, b, se, step in zip(kept, bs, ses, steps.tolist(), strict=True)
    }
    culprits = sorted({*slopes.culprits, *np.flatnonzero(is_steep.any(axis=0)).tolist()})
    return Membership(n, effects, redundant, tuple(kept[at] for at in culprits))


def _step(values: Floats) -> float:
    """One unit, or a power of ten near the SD if the values span much less."""
    if np.ptp(values) >= 1 and len(np.unique(values)) == 2:
        return 1
    return min(1, 10.0 ** round(math.log10(values.std())))


def _columns(variable: Outcome, values: Floats, labels: Ints) -> Iterator[tuple[Predictor, Floats]]:
    codes = np.unique(values).tolist()
    if len(codes) < 2 or not isinstance(variable.values, Categories):
        yield Predictor(variable), values
        return
    levels, k = variable.values.levels, labels.max() + 1

    def unfitness(code: float) -> tuple[bool, bool]:
        """A reference that some cluster lacks would make every other category's odds infinite."""
        sizes = np.bincount(labels[values == code], minlength=k)
        is_too_rare = len(codes) > 2 and (not sizes.all() or sizes.sum() < FEWEST_IN_REFERENCE)
        return bool(is_too_rare), levels[int(code)] != UNTICKED

    first = min(codes, key=unfitness)
    for code in codes:
        if code != first:
            yield Predictor(variable, levels[int(code)], levels[int(first)]), (values == code) * 1.0


def _independent(columns: dict[Predictor, Floats]) -> list[Predictor]:
    """The predictors that vary in some way that those before them do not."""
    kept, directions = list[Predictor](), list[Floats]()
    for predictor, values in columns.items():
        if not np.ptp(values):
            continue
        left = (values - values.mean()) / values.std()
        for direction in directions:
            left -= (left @ direction) * direction
        if (left**2).mean() > REDUNDANT:
            kept.append(predictor)
            directions.append(left / np.linalg.norm(left))
    return kept
