"""The lines that CLUSTER_OUTCOME gives."""

from collections.abc import Iterator
from dataclasses import astuple
from typing import Any

import numpy as np

from clustersheet.checks.outcome_tests import CategoricalOutcome, NumericOutcome, OutcomeResult
from clustersheet.errors import DataError
from clustersheet.reading.grid import cell_text
from clustersheet.stats.anova import FTest


def means_and_tests(
    names: list[Any], result: NumericOutcome, is_weighted: bool
) -> Iterator[list[Any]]:
    def line(name: str, test: FTest | None) -> list[Any]:
        return [name, *((test.f, test.df1, test.df2, test.p) if test else [None] * 4)]

    yield ["Cluster", "n", "M", "SD"]
    for name, group in zip([*names, "All"], [*result.groups, result.overall], strict=True):
        yield [name, *astuple(group)]
    yield ["Test", "F", "df1", "df2", "p"]
    yield line("Design-based" if is_weighted else "ANOVA", result.anova)
    yield line("Welch", result.welch)
    yield ["Effect size", "Estimate", "95% CI low", "95% CI high"]
    yield ["η²", result.eta2, *(result.eta2_interval or (None, None))]
    yield ["Pairs" if is_weighted else "Games–Howell", "Difference", "t", "df", "p", "d"]
    for pair in result.pairs:
        versus = f"{cell_text(names[pair.first])} vs {cell_text(names[pair.second])}"
        yield [versus, pair.difference, pair.t, pair.df, pair.p, pair.d]


def counts_and_test(names: list[Any], result: CategoricalOutcome) -> Iterator[list[Any]]:
    yield ["Cluster", *result.levels]
    for name, counts in zip(names, result.counts.tolist(), strict=True):
        yield [name, *counts]
    test = result.test
    if test and (adjusted := test.design_based):
        yield ["Test", "F", "df1", "df2", "p", "Cramér's V"]
        yield ["Rao–Scott", adjusted.f, adjusted.df1, adjusted.df2, adjusted.p, test.cramers_v]
        return
    yield ["Test", "χ²", "df", "p", "Cramér's V", "Cells expecting under 5"]
    found = (test.chi2, test.df, test.p, test.cramers_v, test.n_sparse) if test else [None] * 5
    yield ["Pearson", *found]


def corrected_tests(names: list[Any], result: OutcomeResult) -> Iterator[list[Any]]:
    if not (found := result.corrected):
        raise DataError("Fewer than two clusters have values that vary on this outcome.")
    if isinstance(result, NumericOutcome):
        yield ["Cluster", "BCH mean", "SE"]
        lines = np.hstack([found.means, found.ses])
    else:
        yield ["BCH shares" + (", bounded at 0" if found.is_out_of_bounds else ""), *result.levels]
        lines = found.shares
    yield from ([name, *line] for name, line in zip(names, lines.tolist(), strict=True))
    yield ["Test", "χ²", "df", "p"]
    yield ["Wald", *((wald.chi2, wald.df, wald.p) if (wald := found.wald) else [None] * 3)]
    for pair in found.pairs:
        yield [
            f"{pair.first + 1} vs {pair.second + 1} (Holm)",
            pair.wald.chi2,
            pair.wald.df,
            pair.p,
        ]
