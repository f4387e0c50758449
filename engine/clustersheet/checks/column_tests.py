"""Which clusters are significantly higher than which on an outcome, for a table's letters."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.checks.outcome_tests import ChiSquare, NumericOutcome, OutcomeResult, chi_square
from clustersheet.stats.bch import Corrected, bch, holm
from clustersheet.stats.survey import rao_scott

LEVEL = 0.05
FEWEST_TO_COMPARE = 10  # cases with a value in a cluster, for its shares


def higher_pairs(
    outcome: OutcomeResult, rows: Ints, labels: Ints, weights: Floats | None, rates: Floats | None
) -> list[list[tuple[int, int]]]:
    """For a number, or for each category: the pairs that differ, with the higher cluster first.

    Each list allows for its own number of pairs. `rates` are any model's rates of assignment.
    """
    if isinstance(outcome, NumericOutcome):
        if rates is not None:
            return [_corrected_pairs(outcome.corrected)]
        means = [group.mean for group in outcome.groups]
        return [_higher_first(((p.first, p.second) for p in outcome.pairs if p.p < LEVEL), means)]
    values = outcome.variable.numbers[rows]
    has, found = ~np.isnan(values), []
    values, labels, weights = values[has], labels[has], None if weights is None else weights[has]
    enough = np.flatnonzero(outcome.counts.sum(axis=1) >= FEWEST_TO_COMPARE).tolist()
    for at, code in enumerate(np.unique(values)):
        if rates is not None:
            pairs = _corrected_pairs(bch((values == code)[:, None] * 1.0, labels, rates, weights))
            found.append([pair for pair in pairs if {*pair} <= {*enough}])
            continue
        tests: dict[tuple[int, int], float] = {}
        for pair in combinations(enough, 2):
            if weights is None:
                counts = outcome.counts[[*pair]]
                test = chi_square(
                    np.column_stack([counts[:, at], counts.sum(axis=1) - counts[:, at]])
                )
            else:
                own = np.isin(labels, pair)
                test = _by_design(
                    labels[own] == pair[1], values[own] == code, weights[own], len(rows)
                )
            tests |= {pair: test.p} if test else {}
        differing = (
            pair for pair, p in zip(tests, holm([*tests.values()]), strict=True) if p < LEVEL
        )
        found.append(_higher_first(differing, outcome.shares[:, at].tolist()))
    return found


def _by_design(is_second: Flags, is_in: Flags, weights: Floats, n_sampled: int) -> ChiSquare | None:
    """Rao and Scott's test of two clusters' shares."""
    sides, answers = is_second.astype(np.int64), is_in.astype(np.int64)
    mass = np.bincount(2 * sides + answers, weights, 4).reshape(2, 2)
    test = chi_square(mass * len(weights) / mass.sum())
    return test and replace(
        test, design_based=rao_scott(test.chi2, sides, answers, weights, n_sampled)
    )


def _corrected_pairs(found: Corrected | None) -> list[tuple[int, int]]:
    if not found:
        return []
    differing = ((each.first, each.second) for each in found.pairs if each.p < LEVEL)
    return _higher_first(differing, found.means[:, 0].tolist())


def _higher_first(
    pairs: Iterable[tuple[int, int]], means: Sequence[float]
) -> list[tuple[int, int]]:
    return [(one, other) if means[one] > means[other] else (other, one) for one, other in pairs]
