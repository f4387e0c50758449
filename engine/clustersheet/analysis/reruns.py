"""The same procedure on other cases or scores, to see what the clusters depend on."""

from dataclasses import dataclass, replace

import numpy as np

from clustersheet.analysis.classifier import can_place
from clustersheet.analysis.clustering import Clustering, cluster, most_cases
from clustersheet.analysis.stray_cases import SMALL_CLUSTER
from clustersheet.arrays import Floats, Ints, evenly_spaced
from clustersheet.checks.choose_k import ks_to_compare
from clustersheet.checks.replication import solve, transfer
from clustersheet.errors import DataError, quoted
from clustersheet.methods import Method
from clustersheet.options import Options
from clustersheet.prepare.dataset import MOST_CASES, Dataset
from clustersheet.prepare.new_cases import read_new_cases
from clustersheet.prepare.pipeline import Setting
from clustersheet.prepare.points import collapse
from clustersheet.prepare.sample import Sample, prepare_dataset
from clustersheet.prepare.steps.transforms import chosen_transforms, suited_transform
from clustersheet.prepare.weights import read_weights, times_each_row, weighted_cases
from clustersheet.reading.table import DataTable
from clustersheet.reading.values.variables import Variable
from clustersheet.runner import Runner
from clustersheet.stats.agreement import Agreement, crosstab, matching
from clustersheet.stats.anova import describe_groups
from clustersheet.stats.moments import skewness

MOST_RERUN = 5_000  # cases, in a rerun that only decides on a caution
TAIL_SKEWNESS, TAIL_SHARE, TAIL_SDS, OTHER_CLUSTERS = 2, 0.25, 1.5, 0.65  # the last is a Rand index

MOST_NEW_ANSWERS = 0.2  # the share of a second sample that may have answers unknown to the first


@dataclass(frozen=True)
class WithoutOutliers:
    agreement: Agreement  # on the remaining cases
    largest_shift: float  # of any cluster's mean on any variable, in the sample's SDs
    chosen_k: int  # afresh; the figures above are for the reported number


@dataclass(frozen=True)
class SecondSample:
    n_dropped: int
    sizes: Ints  # of the first sample's clusters, as its solution places these cases
    shares: Floats  # likewise, by any weights
    agreement: Agreement  # of that with their own clustering


@dataclass(frozen=True)
class CompleteOnly:
    n: int
    ari: float | None  # of their own clusters with the reported ones; None if they have none


@dataclass(frozen=True)
class DecidingTail:
    """Skewed variables whose few high values make a cluster that a transform would not."""

    transforms: dict[Variable, str]
    ari: float  # of the clusters under those transforms with the reported ones


def _clustered_again(
    clustering: Clustering, dataset: Dataset, k: int, options: Options, most: int = MOST_CASES
) -> float | None:
    """The adjusted Rand index with the solution for up to `most` of another dataset's cases."""
    try:
        dataset.refuse_constants()
        other = prepare_dataset(dataset, options)
    except DataError:
        return None
    places = evenly_spaced(len(other.rows), min(len(other.rows), most))
    points, cases = other.points.take(places), other.canonical_order[places]
    method = clustering.method.held_at(clustering.fit.solutions[k])
    if not (found := solve(method, points, k, Runner(options.seed).random("fit"))):
        return None
    before = clustering.labels(k)[np.searchsorted(clustering.sample.rows, other.rows[cases])]
    return Agreement.between(before, found.labels.repeat(points.counts)).ari


def rerun_on_complete_cases(
    clustering: Clustering, k: int, options: Options
) -> CompleteOnly | None:
    """What the complete cases alone give; None if no others were kept."""
    dataset = clustering.sample.dataset
    if not (is_incomplete := dataset.gaps_per_case > 0).any():
        return None
    n = int((~is_incomplete).sum())
    if n < SMALL_CLUSTER * k / 2:
        return CompleteOnly(n, None)
    left_out = (*dataset.outliers, *np.unique(dataset.rows[is_incomplete]).tolist())
    return CompleteOnly(
        n, _clustered_again(clustering, replace(dataset, outliers=left_out), k, options)
    )


def find_deciding_tail(clustering: Clustering, k: int, options: Options) -> DecidingTail | None:
    """The variables on which a small cluster is far out in a tail, if drawing it in undoes that."""
    sample, labels = clustering.sample, clustering.labels(k)
    setting = Setting(sample.dataset.reader, sample.dataset.variables, options)
    tails, transformed = {}, chosen_transforms(setting)
    for at in sample.skewed if not options.center_cases else ():
        feature, values = sample.features[at], sample.described[:, at]
        groups = describe_groups(sample.z[:, feature.place], labels, k, sample.weights)
        is_in_tail = any(g.n < TAIL_SHARE * len(labels) and g.mean > TAIL_SDS for g in groups)
        if is_in_tail and feature.place not in transformed and skewness(values) > TAIL_SKEWNESS:
            tails[feature.variable] = suited_transform(values)
    if not tails:
        return None
    more = ((variable.name, name) for variable, name in tails.items())
    drawn_in = replace(options, transform=(*options.transform, *more))
    ari = _clustered_again(clustering, sample.dataset, k, drawn_in, MOST_RERUN)
    return DecidingTail(tails, ari) if ari is not None and ari < OTHER_CLUSTERS else None


def rerun_without_outliers(
    clustering: Clustering, k: int, options: Options
) -> WithoutOutliers | None:
    """What changes without the outliers; None if there are none, or that cannot be told."""
    sample = clustering.sample
    if not sample.is_outlier.any():
        return None
    try:
        rest = sample.without_outliers(options)
        if len(rest.points) < k:
            return None
        again = cluster(rest, [k] if options.k else ks_to_compare(options, rest.points), options)
        if k not in again.fit.solutions:
            return None
        new, chosen_k = again.labels(k), again.chosen_k(options)
    except DataError:
        return None
    old, kept = clustering.labels(k), ~sample.is_outlier
    counts = crosstab(old[kept], new, (k, k))
    before, after = (
        np.array([profile.z for profile in each])
        for each in (clustering.profiles(k), clustering.describe(new, k, kept))
    )
    rows, columns = matching(counts)
    shift = float(np.nan_to_num(abs(before[rows] - after[columns])).max())
    return WithoutOutliers(Agreement.of(counts), shift, chosen_k)


def _refuse_other_answers(sample: Sample, values: Floats, scaled: Floats) -> None:
    """Stop where so many answers are new that the second sample must be coded otherwise."""
    is_new = np.isinf(scaled)[:, sample.column_ranks]
    for variable, own, flags in zip(sample.dataset.variables, values.T, is_new.T, strict=True):
        if flags.sum() > MOST_NEW_ANSWERS * (~np.isnan(own)).sum():
            raise DataError(
                f"In the second sample, {flags.sum():,} cases have a value of "
                f"{quoted(variable.name)} that the first sample's coding does not allow. Code it "
                "as it is there."
            )


def seek_in_second_sample(
    table: DataTable,
    clustering: Clustering,
    method: Method,
    k: int,
    options: Options,
    runner: Runner,
) -> SecondSample:
    """How far a second sample, put on the first one's scale, has the same clusters."""
    sample = clustering.sample
    most = most_cases(method.family)
    if len(table.rows) > most:
        raise DataError(f"The second sample has {len(table.rows):,} rows; the limit is {most:,}.")
    try:
        values = sample.dataset.scoring.apply(read_new_cases(table, sample.dataset, options))
    except DataError as error:
        raise DataError(f"In the second sample: {error}") from None
    placer = method.placer(sample.points, clustering.fit.solutions[k])
    scaled = sample.scale(values)
    _refuse_other_answers(sample, values, scaled)
    usable = can_place(values, scaled, placer, sample.dataset.min_answered)
    weights = None
    if first := sample.dataset.weights:
        if not (columns := table.headed(first.column.name)):
            raise DataError(f"The second sample lacks the weight, {first.column}. Add it there.")
        weights = read_weights(table, columns[0], options, usable)
    rows, case_weights = weighted_cases(weights, usable)
    complete, n_all = scaled[rows], int(times_each_row(weights, len(values)).sum())
    points = collapse(complete, case_weights)[0] if len(complete) else None
    if points and options.drop_outliers and (far := sample.mahalanobis_of(points)):
        points = points[~far.flags]
    own = solve(method, points, k, runner.random("second")) if points else None
    if points is None or own is None:
        raise DataError(
            f"The second sample cannot be given {k} clusters: it has {len(complete):,} complete "
            "cases, which are too few or too alike."
        )
    placed = placer.place(points.values)
    sizes, mass = (np.bincount(placed, each, k) for each in (points.counts, points.mass))
    agreement = transfer(placer, points, own)
    return SecondSample(
        n_all - points.n_cases, sizes.astype(np.int64), mass / mass.sum(), agreement
    )
