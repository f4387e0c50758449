"""The steps of an analysis, in order."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from clustersheet.analysis import identity
from clustersheet.analysis.checked_cases import MOST_CHECKED_WHOLE, draw_subsample, everyone
from clustersheet.analysis.circularity import possible_copies, refuse_circular
from clustersheet.analysis.clustering import Clustering, cluster
from clustersheet.analysis.comparing import MOST_FOR_A_SLOW_RIVAL, rival_options
from clustersheet.analysis.naming import name_strays
from clustersheet.analysis.reruns import (
    DecidingTail,
    find_deciding_tail,
    rerun_on_complete_cases,
    rerun_without_outliers,
    seek_in_second_sample,
)
from clustersheet.analysis.results import Cases, Cluster, Linkage, Results
from clustersheet.analysis.stray_cases import find_strays
from clustersheet.arrays import Floats, Ints
from clustersheet.checks.baselines import FEWEST_SETS_TO_JUDGE, run_baselines
from clustersheet.checks.choose_k import ks_to_compare, largest_jump
from clustersheet.checks.cophenetic import cophenetic_correlation
from clustersheet.checks.indices import gap_statistic, indices
from clustersheet.checks.membership import predict_membership
from clustersheet.checks.outcome_tests import OutcomeResult, check_outcome, without_tests
from clustersheet.checks.replication import replicate
from clustersheet.checks.resampling import bootstrap, break_ties_otherwise
from clustersheet.checks.short_form import find_short_form
from clustersheet.checks.valleys.seeking import FEWEST_CASES, Searched
from clustersheet.checks.valleys.vouching import seek_groups
from clustersheet.errors import DataError
from clustersheet.methods import Method
from clustersheet.options import EUCLIDEAN, Options
from clustersheet.options.families import MOST_FOR_A_MATRIX
from clustersheet.prepare.points import sortable
from clustersheet.prepare.sample import Sample, prepare
from clustersheet.reading.source import Source
from clustersheet.reading.table import DataTable
from clustersheet.runner import Progress, Runner, repeatable_sums
from clustersheet.stats.anova import describe, describe_groups
from clustersheet.stats.moments import correlation, median

COMPARED_LINKAGES = ("single", "complete", "average", "ward")


def run_recipe(
    source: Source, progress: Progress | None = None, *, stability: bool = True
) -> Results:
    """Cluster and check. Without `stability`, only the checks that bear on k are run."""
    options = source.options
    sample = prepare(source.table, options)
    refuse_circular(sample)
    if progress:
        progress("Clustering the cases", 0, 1)
    clustering = cluster(sample, ks_to_compare(options, sample.points), options)
    return run_checks(
        clustering, options, source.name, progress, source.second, stability=stability
    )


@repeatable_sums()
def run_checks(
    clustering: Clustering,
    options: Options,
    source_name: str,
    progress: Progress | None = None,
    second: DataTable | None = None,
    *,
    stability: bool = True,
) -> Results:
    sample, fit, k = clustering.sample, clustering.fit, clustering.chosen_k(options)
    dataset, rows = sample.dataset, sample.rows
    method = clustering.method.held_at(fit.solutions[k])
    runner = Runner(options.seed, options.threads, progress)
    if method.family.needs_matrix:  # each thread holds one
        runner = runner.at_most(2 * MOST_FOR_A_MATRIX**2 // min(len(rows), MOST_CHECKED_WHOLE) ** 2)
    cases = Cases(
        rows, sample.point_of_case, sample.z, clustering.labels(k), *clustering.silhouettes(k)
    )
    canonical_order = np.argsort(sample.raw_point_of_case)
    codes = identity.cluster_codes(sample.raw_points, cases.labels[canonical_order])
    rates = None if options.describe else clustering.assignment_rates(k)
    options = replace(options, names=_by_code(options.names, codes))
    results = Results(
        source_name=source_name,
        options=options,
        clustering=clustering,
        fingerprint=identity.fingerprint(dataset, sample.raw_points, sample.raw_point_of_case),
        k=k,
        jump=largest_jump(fit.tree, len(clustering.in_tree[0])) if fit.tree else None,
        cases=cases,
        clusters=_clusters(clustering, cases, codes, options),
        correlations=_correlations(sample),
        outcomes=_outcomes(sample, cases.labels, rates),
        membership=predict_membership(dataset.predictors, rows, cases.labels, rates, sample.weights)
        if dataset.predictors and k > 1
        else None,
        possible_copies=dict(possible_copies(sample)),
        likelihood_ratios=method.likelihood_ratios(sample.points, fit, k, runner)
        if len(rows) <= MOST_CHECKED_WHOLE and not options.describe
        else {},
        linkages=_linkages(sample, options, max(k, 2), runner) if options.compare_linkages else {},
    )
    if k == 1:
        return results
    if options.short_form:
        results = replace(
            results, short_form=find_short_form(sample, cases.labels, options.short_form, runner)
        )
    if options.compare_methods:
        results = replace(results, rivals=_rivals(results, runner))
    if options.describe:
        criteria = indices(results.points, method, fit, results.comparison)
        return replace(results, criteria=criteria, tail=_tail(results))
    if second:  # first, so that one that cannot be used is refused promptly
        sought = seek_in_second_sample(second, clustering, method, k, options, runner)
        results = replace(results, second=sought)
    results = _with_references(results, method, runner)
    return _with_stability(results, method, runner) if stability else results


def _with_references(results: Results, method: Method, runner: Runner) -> Results:
    """The checks against data that have no groups."""
    clustering, options, k = results.clustering, results.options, results.k
    subsample = draw_subsample(clustering, method, k, runner)
    part, resamples = subsample or everyone(clustering), options.resamples
    points, ks = part.points, [each for each in clustering.ks if each > 1]
    numeric = not any(method.metric.nominal)
    baselines = run_baselines(points, method, ks, options, runner, numeric=numeric)
    results = replace(results, subsample=subsample, baselines=baselines)
    is_testable = not (options.matrix or results.stray_clusters) and results.n >= FEWEST_CASES
    if is_testable and options.null_sets >= FEWEST_SETS_TO_JUDGE:
        runner.announce("Searching for valleys")
        labels, evidence = results.solution.labels[part.members], results.evidence
        random = runner.random("valleys")
        data = Searched.of(points, method, labels, k, random)
        search = seek_groups(data, random, lambda: evidence.is_clearer)
        results = replace(results, search=search)
    criteria = indices(results.points, method, results.fit, results.comparison)
    # A method with a criterion of its own can already answer one.
    if criteria.calinski_harabasz and resamples > 1 and results.fit.preferred_k is None:
        gaps = gap_statistic(points, method, part.comparison, resamples, runner)
        criteria = replace(criteria, gaps=gaps)
    return replace(results, criteria=criteria)


def _with_stability(results: Results, method: Method, runner: Runner) -> Results:
    clustering, options, k = results.clustering, results.options, results.k
    part, resamples = results.subsample or everyone(clustering), options.resamples
    points = part.points
    replication = replicate(points, part.place_of_case, method, k, options, runner)
    boot = bootstrap(points, results.solution.labels[part.members], k, method, resamples, runner)
    if boot:
        stays = np.full(len(results.points), np.nan)
        stays[part.members] = boot.stays
        boot = replace(boot, stays=stays)
    own_labels = part.fit.solutions[k].labels
    wants_rerun = resamples and not options.drop_outliers
    return replace(
        results,
        replication=replication,
        bootstrap=boot,
        tie_breaks=break_ties_otherwise(points, own_labels, method, resamples, runner),
        complete_only=rerun_on_complete_cases(clustering, k, options),
        tail=_tail(results),
        without_outliers=rerun_without_outliers(clustering, k, options) if wants_rerun else None,
    )


def _tail(results: Results) -> DecidingTail | None:
    return (
        None
        if results.stray_clusters
        else find_deciding_tail(results.clustering, results.k, results.options)
    )


def _by_code(names: Sequence[tuple[str, str]], codes: list[str]) -> tuple[tuple[str, str], ...]:
    """The typed names, with any that were given by a cluster's number put under its code."""
    code_of = {str(number): code for number, code in enumerate(codes, 1)}
    return tuple({code_of.get(key, key): name for key, name in names}.items())


def _rivals(results: Results, runner: Runner) -> dict[str, Results | str]:
    """The other main methods' results with as many clusters, or why there are none."""
    found: dict[str, Results | str] = {}
    others = rival_options(results)
    for done, own in enumerate(others):
        runner.announce("Comparing methods", done, len(others))
        if own.family.needs_matrix and results.n > MOST_FOR_A_SLOW_RIVAL:
            found[own.method] = f"It would take long with over {MOST_FOR_A_SLOW_RIVAL:,} cases."
            continue
        try:
            sample = prepare(results.dataset.table, own, screen=False)
            found[own.method] = run_checks(
                cluster(sample, [results.k], own), own, results.source_name
            )
        except DataError as error:
            found[own.method] = str(error)
    return found


def _outcomes(sample: Sample, labels: Ints, rates: Floats | None) -> tuple[OutcomeResult, ...]:
    found = (
        check_outcome(
            each,
            sample.rows,
            sample.predictors if isinstance(each.values, np.ndarray) else sortable(sample.scaled),
            labels,
            sample.weights,
            rates,
        )
        for each in sample.dataset.outcomes
    )
    return tuple(map(without_tests, found) if sample.dataset.reader.options.describe else found)


def _linkages(sample: Sample, options: Options, k: int, runner: Runner) -> dict[str, Linkage]:
    """The usual linkages' results, without Ward's where it cannot take the distance."""
    names = COMPARED_LINKAGES if options.distance in EUCLIDEAN else COMPARED_LINKAGES[:-1]
    alone = replace(sample, dataset=replace(sample.dataset, outcomes=(), predictors=()))
    span = max(options.k_range[0], 2), max(options.k_range[1], 2)
    plain = Options(
        k=k,
        k_range=span,
        distance=options.distance,
        standardize=options.standardize,
        matrix=options.matrix,
    )
    linkages = {}
    for done, name in enumerate(names):
        runner.announce("Comparing linkages", done, len(names))
        own = replace(plain, method=name, null_sets=0, resamples=0)
        results = run_checks(
            cluster(alone, ks_to_compare(own, alone.points), own), own, "", stability=False
        )
        if tree := results.fit.tree:
            if (name, options.distance) == ("ward", "sqeuclidean"):  # on the others' scale
                tree = replace(tree, heights=tree.heights**2)
            cophenetic = cophenetic_correlation(sample.points, sample.metric, tree)
            linkages[name] = Linkage(results, cophenetic)
    return linkages


def _clusters(
    clustering: Clustering, cases: Cases, codes: list[str], options: Options
) -> tuple[Cluster, ...]:
    k = len(codes)
    typed = {identity.plain_code(code): name for code, name in options.names}
    sample, weights = clustering.sample, clustering.sample.weights
    widths = describe_groups(cases.silhouettes, cases.labels, k, weights)
    members = [cases.labels == label for label in range(k)]
    own_weights = [None if weights is None else weights[own] for own in members]
    shares = [describe(own * 1.0, weights).mean for own in members]
    negative = np.bincount(cases.labels[cases.silhouettes < 0], minlength=k)
    strays = find_strays(clustering.sample.dataset, cases.rows, cases.labels)
    stray_names = dict(zip(strays, name_strays([widths[at].n for at in strays]), strict=True))
    return tuple(
        Cluster(
            number=at + 1,
            code=codes[at],
            automatic_name=stray_names.get(at, profile.name),
            typed_name=typed.get(identity.plain_code(codes[at])),
            size=profile.size,
            share=shares[at],
            medians={
                f: median(sample.described[members[at], f], own_weights[at]) for f in sample.skewed
            },
            scores=profile.scores,
            z=profile.z,
            silhouette=widths[at].mean,
            n_negative=int(negative[at]),
            strays=strays.get(at, ()),
        )
        for at, profile in enumerate(clustering.profiles(k))
    )


def _correlations(sample: Sample) -> Floats:
    """Pearson's r over the cases that have both values; NaN where either does not vary."""
    dataset, order = (
        sample.dataset,
        np.lexsort((np.argsort(sample.canonical_order), sample.raw_point_of_case)),
    )
    outcomes = [each.values for each in dataset.outcomes if isinstance(each.values, np.ndarray)]
    numbers = dataset.values[:, [variable.is_number for variable in dataset.variables]]
    columns = np.column_stack([numbers, *outcomes])[sample.rows[order]]
    weights = None if sample.weights is None else sample.weights[order]
    matrix = np.full((columns.shape[1], columns.shape[1]), np.nan)
    n_whole = 0 if sample.raw_points.has_gaps else numbers.shape[1]
    if n_whole:
        products = np.atleast_2d(np.cov(columns[:, :n_whole], rowvar=False, aweights=weights))
        sds = np.sqrt(products.diagonal())
        matrix[:n_whole, :n_whole] = (products / sds[:, None] / sds).clip(-1, 1)
    for one, other in combinations(range(len(matrix)), 2):
        if other >= n_whole:
            matrix[one, other] = matrix[other, one] = correlation(
                columns[:, one], columns[:, other], weights
            )
    return matrix
