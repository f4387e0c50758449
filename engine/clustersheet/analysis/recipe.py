"""The steps of an analysis, in order."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
from threadpoolctl import ThreadpoolController

from clustersheet.analysis import identity
from clustersheet.analysis.naming import name_profiles
from clustersheet.analysis.results import Cases, Cluster, Results
from clustersheet.arrays import Floats, Ints
from clustersheet.checks.anova import Group, describe, describe_groups
from clustersheet.checks.baselines import run_baselines
from clustersheet.checks.choose_k import compare, ks_to_compare, largest_jump
from clustersheet.checks.outcomes import check_outcome
from clustersheet.checks.replication import replicate
from clustersheet.checks.runner import Progress, Runner
from clustersheet.data.canonical import collapse, column_order
from clustersheet.data.dataset import Dataset, select
from clustersheet.data.scaling import Scaling
from clustersheet.data.source import Source
from clustersheet.methods import method_for

_libraries = cache(ThreadpoolController)


def run_recipe(source: Source, progress: Progress | None = None) -> Results:
    # Linear algebra on several threads would add up in an order that depends on their number.
    with _libraries().limit(limits=1, user_api="blas"):
        return _run(source, Runner(source.options.seed, source.options.threads, progress))


def _run(source: Source, runner: Runner) -> Results:
    options, method = source.options, method_for(source.options)
    dataset = select(source.table, options)
    rows = np.flatnonzero(dataset.used)
    order = column_order(dataset.values[rows], [each.name for each in dataset.variables])
    column_ranks = np.argsort(order)
    raw = dataset.values[rows][:, order]
    raw_points, raw_point_of_case = collapse(raw)
    raw_cases, canonical_order = raw_points.cases(), np.argsort(raw_point_of_case)
    scaled = Scaling.fit(raw_cases, options.standardize).apply(raw)
    points, point_of_case = collapse(scaled)

    runner.announce("Clustering the cases")
    ks = ks_to_compare(options, points)
    fit = method.fit(points, ks, runner.random("fit"))
    comparison = compare(points, fit)
    k = options.k or comparison.best_k
    cases = Cases(
        rows,
        point_of_case,
        Scaling.fit(raw_cases, "z").apply(raw)[:, column_ranks],
        fit.solutions[k].labels[point_of_case],
        comparison.silhouettes.widths[ks.index(k), point_of_case],
        comparison.silhouettes.neighbors[ks.index(k), point_of_case],
    )
    # Before the slow checks, so that an outcome that cannot be used is refused promptly.
    outcomes = tuple(check_outcome(each, rows, scaled, cases.labels) for each in dataset.outcomes)
    overall = tuple(map(describe, dataset.values[rows].T))
    codes = identity.cluster_codes(raw_points, cases.labels[canonical_order])
    typed = {identity.plain_code(code): name for code, name in options.names}
    return Results(
        source_name=source.name,
        options=options,
        procedure=method.procedure,
        dataset=dataset,
        fingerprint=identity.fingerprint(dataset, raw_points, raw_point_of_case),
        column_ranks=column_ranks,
        points=points,
        fit=fit,
        comparison=comparison,
        k=k,
        jump=largest_jump(fit.tree, len(rows)) if fit.tree else None,
        cases=cases,
        clusters=tuple(
            replace(cluster, typed_name=typed.get(identity.plain_code(cluster.code)))
            for cluster in _clusters(dataset, cases, overall, codes, column_ranks)
        ),
        overall=overall,
        correlations=_correlations(dataset, rows[canonical_order]),
        baselines=run_baselines(points, method, ks, options, runner),
        replication=replicate(points, point_of_case, method, k, options, runner),
        outcomes=outcomes,
    )


def _clusters(
    dataset: Dataset, cases: Cases, overall: tuple[Group, ...], codes: list[str], column_ranks: Ints
) -> list[Cluster]:
    k = len(codes)
    by_variable = [describe_groups(each, cases.labels, k) for each in dataset.values[cases.rows].T]
    scores = list(zip(*by_variable, strict=True))
    z = np.array(
        [
            [
                (group.mean - whole.mean) / whole.sd
                for group, whole in zip(row, overall, strict=True)
            ]
            for row in scores
        ]
    )
    names = name_profiles(z, [each.label for each in dataset.variables], column_ranks)
    widths = describe_groups(cases.silhouettes, cases.labels, k)
    negative = np.bincount(cases.labels[cases.silhouettes < 0], minlength=k)
    return [
        Cluster(at + 1, codes[at], names[at], None, scores[at], z[at], widths[at].mean, int(count))
        for at, count in enumerate(negative)
    ]


def _correlations(dataset: Dataset, rows: Ints) -> Floats:
    """Pearson's r over the cases that have both values; NaN where either does not vary."""
    outcomes = [each.values for each in dataset.outcomes if isinstance(each.values, np.ndarray)]
    columns = np.column_stack([dataset.values, *outcomes])[rows]
    n_variables = len(dataset.variables)
    matrix = np.full((columns.shape[1], columns.shape[1]), np.nan)
    matrix[:n_variables, :n_variables] = np.corrcoef(columns[:, :n_variables], rowvar=False)
    for one, other in combinations(range(len(matrix)), 2):
        if other >= n_variables:
            pair = columns[:, [one, other]]
            pair = pair[~np.isnan(pair).any(axis=1)]
            if len(pair) > 2 and np.ptp(pair, axis=0).all():
                matrix[one, other] = matrix[other, one] = np.corrcoef(pair, rowvar=False)[0, 1]
    return matrix
