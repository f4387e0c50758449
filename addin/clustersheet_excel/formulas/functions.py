"""The formulas. Each computes only what it returns."""

from dataclasses import replace
from typing import Any

import numpy as np

from clustersheet.analysis.classifier import UNPLACED
from clustersheet.analysis.export import k_table
from clustersheet.analysis.schedule import schedule
from clustersheet.arrays import Floats, Ints
from clustersheet.checks.outcome_tests import NumericOutcome, check_outcome
from clustersheet.checks.silhouette import silhouettes
from clustersheet.errors import DataError, OptionError
from clustersheet.methods.mixtures.by_likelihood import model_in
from clustersheet.options import Options
from clustersheet.options.families import methods_where
from clustersheet.prepare.dataset import Outcome
from clustersheet.prepare.points import collapse
from clustersheet.prepare.sample import Sample
from clustersheet.prepare.selecting import read_outcome, screen_values
from clustersheet.prepare.weights import Weights, read_weights, weighted_cases
from clustersheet.reading.grid import cell_text
from clustersheet.reading.values.categories import Categories
from clustersheet.reading.values.column_reader import ColumnReader
from clustersheet.stats.agreement import Agreement
from clustersheet.stats.bch import assignment_rates
from clustersheet_excel.formulas.arguments import Block, read_options
from clustersheet_excel.formulas.columns import (
    Side,
    beside_cases,
    groups_in,
    new_cases,
    probabilities_in,
)
from clustersheet_excel.formulas.declaration import formula
from clustersheet_excel.formulas.fits import clustering_of, manuscript_of, sample_of
from clustersheet_excel.formulas.origins import (
    refuse_column_of_call,
    refuse_made_from_sample,
    remember_origin,
)
from clustersheet_excel.formulas.outcome_lines import (
    corrected_tests,
    counts_and_test,
    means_and_tests,
)
from clustersheet_excel.formulas.output import Cells, beside, ragged

Optional = Block | None

MOST_DISTANCES = 1_000  # cases; their square is the number of cells that Excel must take

_CASE_NUMBERS = "Case numbers are not row numbers: case 1 is the first row of data."
_SCALES = "Data!B1:D251"
_GROUPS = f"CLUSTER_LABELS({_SCALES}, 3)"


def _per_case(sample: Sample, headings: list[Any], results: Floats | Ints) -> Cells:
    lines = results.reshape(len(sample.rows), -1).astype(np.float64).tolist()
    return beside(sample.dataset.table, headings, sample.rows.tolist(), lines)


@formula("Each case's z scores, from the cases with no missing value.", _SCALES, "like data")
def cluster_zscores(data: Block, options: Optional = None) -> Cells:
    sample = sample_of(data, read_options(options, clusters=False))
    return _per_case(sample, [f"z {each.name}" for each in sample.dataset.variables], sample.z)


@formula("Each case's cluster, numbered from the largest.", f"{_SCALES}, 3", "column")
def cluster_labels(
    data: Block, k: Optional = None, method: Optional = None, options: Optional = None
) -> Cells:
    chosen = read_options(options, k=k, method=method)
    found = clustering_of(data, chosen)
    labels = found.labels(found.chosen_k(chosen)) + 1
    remember_origin(labels[np.unique(found.sample.rows, return_index=True)[1]], found.sample)
    return _per_case(found.sample, ["Cluster"], labels)


@formula(
    "Each case's probability of being in each cluster, under the method lpa or lca.",
    f'{_SCALES}, 3, "lpa"',
    "column",
)
def cluster_probabilities(
    data: Block, k: Optional = None, method: Optional = None, options: Optional = None
) -> Cells:
    chosen = read_options(options, k=k, method=method)
    if not chosen.family.is_model:
        models = methods_where(lambda family: family.is_model)
        raise OptionError(f"Only the method {models} gives probabilities. Name it after k.")
    found = clustering_of(data, chosen)
    model, sample = model_in(found.fit.solutions[number := found.chosen_k(chosen)]), found.sample
    labels = found.labels(number) + 1
    remember_origin(labels[np.unique(sample.rows, return_index=True)[1]], sample)
    headings = [f"Probability of {each + 1}" for each in range(number)]
    return _per_case(sample, headings, model.placer.probabilities(sample.scaled))


@formula("Each case's silhouette width, from -1 to 1.", f"{_SCALES}, 3", "column")
def cluster_silhouette(
    data: Block, k_or_labels: Optional = None, method: Optional = None, options: Optional = None
) -> Cells:
    if k_or_labels and k_or_labels.height > 1:
        return _silhouettes_of_labels(
            data, k_or_labels, read_options(options, clusters=False, method=method)
        )
    chosen = read_options(options, k=k_or_labels, method=method)
    found = clustering_of(data, chosen)
    widths, _ = found.silhouettes(found.chosen_k(chosen))
    return _per_case(found.sample, ["Silhouette"], widths)


def _silhouettes_of_labels(data: Block, labels: Block, options: Options) -> Cells:
    sample = sample_of(data, options)
    table = sample.dataset.table
    own = Side.of_column(labels, Options(header=options.header and None))
    codes = groups_in(beside_cases(Side.of_table(data, table), own)).codes[sample.rows]
    present, groups = np.unique(codes[codes >= 0], return_inverse=True)
    if len(present) < 2:
        raise DataError("The cases with no missing value must have at least two different labels.")
    weights = None if sample.weights is None else sample.weights[codes >= 0]
    # Identical cases may have been given different labels, and are then different points.
    labeled, point_of_case = collapse(np.column_stack([sample.scaled[codes >= 0], groups]), weights)
    points = replace(labeled, values=labeled.values[:, :-1])
    widths = silhouettes(points, labeled.values[None, :, -1].astype(np.int64), sample.metric).widths
    lines = widths[0, point_of_case, None].tolist()
    return beside(table, ["Silhouette"], sample.rows[codes >= 0].tolist(), lines)


@formula("Each cluster's size and its means, raw and as z scores.", f"{_SCALES}, 3")
def cluster_centers(
    data: Block, k: Optional = None, method: Optional = None, options: Optional = None
) -> Cells:
    chosen = read_options(options, k=k, method=method)
    found = clustering_of(data, chosen)
    names = [feature.name for feature in found.sample.features]
    return [
        ["Cluster", "n", *names, *(f"z {name}" for name in names)],
        *(
            [number, each.size, *(group.mean for group in each.scores), *each.z]
            for number, each in enumerate(found.profiles(found.chosen_k(chosen)), 1)
        ),
    ]


@formula("The method and results in APA style, in one cell. This runs all checks.", f"{_SCALES}, 3")
def cluster_apa(
    data: Block, k: Optional = None, method: Optional = None, options: Optional = None
) -> Cells:
    return [[manuscript_of(data, read_options(options, k=k, method=method))]]


@formula("The numbers of clusters side by side.", f"{_SCALES}, 8")
def cluster_compare(
    data: Block, max_k: Optional = None, method: Optional = None, options: Optional = None
) -> Cells:
    found = clustering_of(data, read_options(options, max_k=max_k, method=method))
    headings = {
        "k": "k",
        "silhouette": "Average silhouette",
        "within_ss": "Within-cluster SS",
        "share_between": "Share between clusters",
        "smallest_n": "Smallest n",
        "model": "Model",
        "loglik": "Log-likelihood",
        "bic": "BIC",
        "entropy": "Entropy",
    }
    rows = k_table(found)
    return [[headings[key] for key in rows[0]], *(list(row.values()) for row in rows)]


@formula(
    "The number of clusters with the highest average silhouette, or for lpa and lca the lowest "
    "BIC.",
    _SCALES,
)
def cluster_bestk(
    data: Block, max_k: Optional = None, method: Optional = None, options: Optional = None
) -> Cells:
    found = clustering_of(data, read_options(options, max_k=max_k, method=method))
    return [[found.chosen_k(Options())]]


@formula(
    "The cluster of each new case, which is put on the scale of the original data.",
    f"Data!B2:D11, {_SCALES}, 3",
    "column",
)
def cluster_assign(
    new_data: Block,
    data: Block,
    k: Optional = None,
    method: Optional = None,
    options: Optional = None,
) -> Cells:
    chosen = read_options(options, k=k, method=method)
    found = clustering_of(data, chosen)
    table, read = new_cases(new_data, found.sample, chosen)
    labels = found.classifier(found.chosen_k(chosen)).place(read).labels
    placed = np.flatnonzero(labels != UNPLACED)
    return beside(table, ["Cluster"], placed.tolist(), (labels[placed, None] + 1).tolist())


@formula(
    "An outcome's means by cluster, with ANOVA and Welch's test. For categories, counts and a "
    "chi-square test. With CLUSTER_PROBABILITIES for labels, BCH tests.",
    f"{_GROUPS}, Data!E1:E251",
)
def cluster_outcome(
    labels: Block, outcome: Block, options: Optional = None, weights: Optional = None
) -> Cells:
    chosen = read_options(options, clusters=False)
    probabilities = None
    if labels.width > 1:
        labeled, probabilities = probabilities_in(labels)
        numbers = tuple(str(each + 1) for each in range(labels.width))
        groups = Categories(numbers, probabilities.argmax(axis=1))
    else:
        labeled = Side.of_column(labels, chosen)
        groups = groups_in(labeled.column(labeled.cases))
    table = beside_cases(labeled, Side.of_column(outcome, chosen))
    column = table.columns[0]
    reader = ColumnReader(table, chosen)
    tested = Outcome(column, column.name, read_outcome(reader, column, bool(chosen.categorical)))
    screen_values(reader, [], np.empty((len(table.rows), 0)), [tested])
    refuse_column_of_call(labels, table)
    refuse_made_from_sample(groups, tested)
    rows, case_weights = weighted_cases(_weights(labeled, weights, chosen), groups.codes >= 0)
    no_variables = np.empty((len(rows), 0))
    codes = groups.codes[rows]
    rates = (
        None
        if probabilities is None
        else assignment_rates(probabilities[rows], codes, case_weights)
    )
    result = check_outcome(tested, rows, no_variables, codes, case_weights, rates)
    names = [float(level) if level.isdecimal() else level for level in groups.levels]
    if rates is not None:
        return ragged(list(corrected_tests(names, result)))
    if isinstance(result, NumericOutcome):
        return ragged(list(means_and_tests(names, result, case_weights is not None)))
    return ragged(list(counts_and_test(names, result)))


def _weights(labeled: Side, block: Optional, options: Options) -> Weights | None:
    if block is None:
        if options.weight_column:
            raise OptionError("CLUSTER_OUTCOME takes the column of weights as its last argument.")
        return None
    table = beside_cases(labeled, Side.of_column(block, options))
    return read_weights(table, table.columns[0], options, np.ones(len(table.rows), bool))


@formula(
    "How far two groupings agree, with their groups matched: the share, kappa and adjusted Rand.",
    f"{_GROUPS}, CLUSTER_LABELS({_SCALES}, 4)",
)
def cluster_agreement(labels: Block, other_labels: Block) -> Cells:
    lead, rival = (Side.of_column(block, Options()) for block in (labels, other_labels))
    other, one = groups_in(beside_cases(lead, rival)), groups_in(lead.column(lead.cases))
    both = (one.codes >= 0) & (other.codes >= 0)
    if not both.any():
        raise DataError("No case has a label in both columns.")
    found = Agreement.between(one.codes[both], other.codes[both])
    return [
        ["Agreement", found.share],
        ["κ", found.kappa],
        ["Adjusted Rand", found.ari],
        ["n", found.n],
    ]


@formula(
    "The agglomeration schedule, in the columns of SPSS. A cluster is named by its first case. "
    + _CASE_NUMBERS,
    "Data!B1:D21",
)
def cluster_schedule(data: Block, method: Optional = None, options: Optional = None) -> Cells:
    stages = schedule(clustering_of(data, read_options(options, method=method)))
    if stages is None:
        raise DataError("Only the hierarchical methods have an agglomeration schedule.")
    headings = {
        "stage": "Stage",
        "cluster1": "Cluster 1",
        "cluster2": "Cluster 2",
        "coefficient": "Coefficient",
        "first1": "Cluster 1 first appears",
        "first2": "Cluster 2 first appears",
        "next": "Next stage",
        "height": "Height",
    }
    return [[*headings.values()], *([stage[key] for key in headings] for stage in stages)]


@formula(
    f"The distance between every two cases, for up to {MOST_DISTANCES:,} of them. {_CASE_NUMBERS}",
    "Data!B1:D21",
    "column",
)
def cluster_distances(data: Block, distance: Optional = None, options: Optional = None) -> Cells:
    sample = sample_of(data, read_options(options, clusters=False, distance=distance))
    table, id_column = sample.dataset.table, sample.dataset.id_column
    if (n_cases := max(len(table.rows), len(sample.rows))) > MOST_DISTANCES:
        raise DataError(
            f"There are {n_cases:,} cases, and CLUSTER_DISTANCES takes up to "
            f"{MOST_DISTANCES:,}. Choose fewer rows."
        )
    matrix = np.full((len(sample.rows), len(table.rows)), np.nan)
    matrix[:, sample.rows] = sample.distances()
    ids = id_column and [*map(cell_text, table.cells(id_column))]
    return _per_case(sample, ids or [*range(1, len(table.rows) + 1)], matrix)
