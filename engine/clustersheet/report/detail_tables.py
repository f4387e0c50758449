"""Tables that give the detail behind the manuscript."""

import math
from collections.abc import Callable

import numpy as np

from clustersheet.analysis import Results
from clustersheet.checks.anova import FTest
from clustersheet.checks.baselines import Baseline, Spread
from clustersheet.checks.choose_k import Candidate
from clustersheet.methods.tree import Tree
from clustersheet.report.apa_tables import SD, M, N, Z, baselines_note
from clustersheet.report.blocks import Column, Row, Table
from clustersheet.report.choice_text import height
from clustersheet.report.judgement import cluster_title
from clustersheet.report.numbers import (
    Number,
    bounded,
    count,
    measured,
    p_value,
    percent,
    plain_number,
    statistic,
)
from clustersheet.report.text import Piece, capitalized, say

MERGES_SHOWN = 10
UNDEFINED = bounded(math.nan)


def profile_table(results: Results) -> Table:
    columns = [Column("Variable")]
    for cluster in results.clusters:
        title = say(
            "{title} (*n*\u00a0=\u00a0{n})", title=cluster_title(cluster), n=count(cluster.size)
        )
        columns += [Column(heading, title) for heading in (M, SD, Z)]
    rows = []
    for variable, label in enumerate(results.variable_labels):
        cells: list[Piece] = [capitalized(label)]
        for cluster in results.clusters:
            scores, spread = cluster.scores[variable], results.overall[variable].sd
            cells += measured(scores.mean, spread), measured(scores.sd, spread)
            cells.append(statistic(cluster.z[variable]))
        rows.append(Row(cells))
    note = (
        "There are no tests here on purpose: the clusters were built to differ on these "
        "variables, so a significant difference would mean nothing."
    )
    return Table("Means and spreads", columns, rows, note)


def last_merges(results: Results, tree: Tree) -> Table:
    most = min(max(MERGES_SHOWN, results.k + 1), results.n - 1)
    rows = [
        Row(
            [
                f"{k} clusters",
                height(results, tree.height_into(k)),
                height(results, tree.height_into(k - 1)),
                height(results, tree.height_into(k - 1) - tree.height_into(k)),
            ],
            highlight=k == results.k,
        )
        for k in range(2, most + 1)
    ]
    headings = "Cut into", "Last merge made", "Next merge", "Jump in height"
    note = (
        "A merge’s height is the square root of twice the rise in the within-cluster sum of "
        "squares that it causes. A large jump means that the next merge joins unlike groups. The "
        "cut that is reported is in bold."
    )
    return Table("Heights of the last merges", [*map(Column, headings)], rows, note)


def baseline_tables(results: Results) -> list[Table]:
    def table(
        title: str,
        observed: Callable[[Candidate], float],
        reference: Callable[[Baseline], dict[int, Spread]],
        note: Piece,
    ) -> Table:
        columns = [Column("Solution"), Column("Your data")]
        for kind in results.baselines:
            columns += [Column(each, f"{kind.capitalize()} data") for each in ("Median", "Highest")]
        rows = []
        for k, row in results.comparison.candidates.items():
            spreads = [reference(each)[k] for each in results.baselines.values()]
            values = [observed(row), *(v for each in spreads for v in (each.median, each.max))]
            rows.append(Row([f"{k} clusters", *map(bounded, values)], highlight=k == results.k))
        return Table(title, columns, rows, note)

    return [
        table(
            "Average silhouette",
            lambda row: row.silhouette,
            lambda baseline: baseline.silhouette,
            baselines_note(results),
        ),
        table(
            "Share of the variation between clusters",
            lambda row: row.share_between,
            lambda baseline: baseline.share_between,
            "Clustering makes this share large in any data, so compare it with the baselines and "
            "not with zero.",
        ),
    ]


def fit_by_cluster(results: Results) -> Table:
    columns: list[Piece] = ["Cluster", N, "Average silhouette", "Cases below 0"]
    rows = [
        Row(
            [
                cluster_title(each),
                count(each.size),
                bounded(each.silhouette),
                count(each.n_negative),
            ],
            cluster=each.number,
        )
        for each in results.clusters
    ]
    return Table("Silhouettes by cluster", [*map(Column, columns)], rows)


def halves(results: Results) -> list[Table]:
    split = results.replication.split
    if split is None:
        return []
    headings = "Split", "Cases compared", "Placed alike", "Agreement", "Adjusted Rand index"
    cells = count(split.n), count(split.same), percent(split.agreement), bounded(split.ari)
    note = (
        "The halves’ clusters are matched one to one. The adjusted Rand index is 1 for full "
        "agreement and about 0 by chance. A new sample is a harder test than any split."
    )
    row = Row([results.options.split.capitalize(), *cells])
    return [Table("", [*map(Column, headings)], [row], note)]


def outcome_tests(results: Results) -> list[Table]:
    outcomes = results.numeric_outcomes
    if not outcomes:
        return []
    tests, predictions = [], []
    for each in outcomes:
        label, eta2 = capitalized(each.variable.label), each.anova.eta2 if each.anova else math.nan
        interval = each.eta2_interval or (math.nan, math.nan)
        tests += [
            Row([say("{x}: ANOVA", x=label), *_f(each.anova), *map(bounded, (eta2, *interval))]),
            Row([say("{x}: Welch’s test", x=label), *_f(each.welch), "", "", ""]),
        ]
        fit = each.prediction
        r2 = (eta2, fit.r2_scales, fit.r2_both) if fit else (eta2, math.nan, math.nan)
        predictions.append(Row([label, *map(bounded, r2), *_f(fit.added if fit else None)]))
    f_headings: list[Piece] = [say(symbol) for symbol in ("*F*", "*df*₁", "*df*₂", "*p*")]
    return [
        Table(
            "Differences in means",
            [
                *map(Column, ["Outcome and test", *f_headings, "η²"]),
                *(Column(limit, "95% CI of η²") for limit in ("Lower", "Upper")),
            ],
            tests,
            "η² is the share of the outcome’s variation that lies between the clusters.",
        ),
        Table(
            "Do the clusters predict more than the scores they came from?",
            [
                Column("Outcome"),
                *(Column(each, say("*R*² from")) for each in ("Clusters", "Scores", "Both")),
                *(Column(each, "Adding the clusters to the scores") for each in f_headings),
            ],
            predictions,
            "The scores enter as straight-line predictors, so the clusters can also add to them "
            "by following a curve.",
        ),
    ]


def _f(test: FTest | None) -> list[Number]:
    if test is None:
        return [UNDEFINED] * 4
    return [statistic(test.f), plain_number(test.df1), plain_number(test.df2), p_value(test.p)]


def missing_values(results: Results) -> Table:
    dataset = results.dataset
    gaps = np.isnan(dataset.values).sum(axis=0)
    tallies = [
        *zip(map(capitalized, results.variable_labels), gaps, strict=True),
        ("Any of them (rows left out)", dataset.n_dropped),
    ]
    rows = [Row([label, count(n), percent(n / len(dataset.values))]) for label, n in tallies if n]
    return Table(
        "",
        [Column("Clustering variable"), Column("Rows missing"), Column("Share of rows")],
        rows,
        "The list of cases says which cells are missing in each row.",
    )
