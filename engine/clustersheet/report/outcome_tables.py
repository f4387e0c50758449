"""The tables of the outcomes."""

import math

from clustersheet.analysis import Results
from clustersheet.checks.outcome_tests import CategoricalOutcome
from clustersheet.document.blocks import Column, Row, Table
from clustersheet.document.numbers import (
    Number,
    bounded,
    count,
    measured,
    p_value,
    percent,
    plain_number,
    statistic,
)
from clustersheet.document.text import (
    Piece,
    Text,
    capitalized,
    counted,
    join,
    mention,
    p_is,
    say,
    title_case,
)
from clustersheet.report.judgement import cluster_title
from clustersheet.report.names import SD, M, N, dash_note, f_test
from clustersheet.stats.anova import FTest

UNDEFINED = bounded(math.nan)


def chi_square_test(outcome: CategoricalOutcome) -> Text:
    if outcome.test is None:
        return Text()
    if adjusted := outcome.test.design_based:
        v = bounded(outcome.test.cramers_v)
        return say("{test}, Cramér’s *V* = {v}", test=f_test(adjusted), v=v)
    return say(
        "χ²({df}, *N* = {n}) = {chi2}, {p}, Cramér’s *V* = {v}",
        df=plain_number(outcome.test.df),
        n=count(outcome.n),
        chi2=statistic(outcome.test.chi2),
        p=p_is(outcome.test.p),
        v=bounded(outcome.test.cramers_v),
    )


def cluster_checks(results: Results) -> Table:
    columns = [Column("Cluster"), Column("Average silhouette")]
    lines: list[list[Piece]] = [[cluster_title(c), bounded(c.silhouette)] for c in results.clusters]
    lines.append(["All cases", bounded(results.chosen.silhouette)])
    effects = []
    for outcome in results.numeric_outcomes:
        label, spread = outcome.variable.label, outcome.overall.sd
        first = 0 if outcome.n < results.n else 1  # n is shown only where it is not the cluster's
        columns += [Column(heading, capitalized(label)) for heading in (N, M, SD)[first:]]
        for line, group in zip(lines, (*outcome.groups, outcome.overall), strict=True):
            cells = count(group.n), measured(group.mean, spread), measured(group.sd, spread)
            line += cells[first:]
        if not math.isnan(outcome.eta2):
            eta2 = bounded(outcome.eta2)
            effects.append(say("For {label}, η² = {eta2}.", label=mention(label), eta2=eta2))
    note = join(
        [
            "A cluster’s average silhouette width shows how much closer its cases are to one "
            "another than to the next nearest cluster.",
            "Means are for variables that were not used in the clustering."
            if len(results.numeric_outcomes) > 1
            else "Means are for a variable that was not used in the clustering."
            if results.numeric_outcomes
            else "",
            *effects,
            dash_note(lines),
        ]
    )
    title = f"Checking the {title_case(str(counted(results.k, 'cluster')))}"
    return Table(title, columns, [Row(line) for line in lines], note)


def category_title(outcome: CategoricalOutcome) -> str:
    return f"{title_case(outcome.variable.label)} by Cluster"


def category_table(results: Results, outcome: CategoricalOutcome) -> Table:
    label, is_weighted = outcome.variable.label, results.sample.weights is not None
    columns = [Column(capitalized(label))]
    for cluster in results.clusters:
        columns += [Column(heading, f"Cluster {cluster.number}") for heading in (N, "Share")]
    lines: list[list[Piece]] = [[level] for level in outcome.levels]
    for line, counts, shares in zip(lines, outcome.counts.T, outcome.shares.T, strict=True):
        for number, share in zip(counts, shares, strict=True):
            line += count(number), percent(share)
    note = join(
        [
            "Shares are of each cluster’s cases"
            + (" that have a value." if outcome.n < results.n else "."),
            say("They are weighted, and *n* is not.") if is_weighted else "",
            say("{test}.", test=chi_square_test(outcome)) if outcome.test else "",
            dash_note(lines),
        ]
    )
    return Table(category_title(outcome), columns, [Row(line) for line in lines], note)


def pairwise_table(results: Results) -> list[Table]:
    rows = [
        Row(
            [
                say(
                    "{x}: {a} and {b}",
                    x=capitalized(each.variable.label),
                    a=count(pair.first + 1),
                    b=count(pair.second + 1),
                ),
                measured(pair.difference, each.overall.sd),
                statistic(pair.t),
                plain_number(pair.df),
                p_value(pair.p),
                statistic(pair.d),
            ]
        )
        for each in results.numeric_outcomes
        for pair in each.pairs
    ]
    headings = "Outcome and clusters", "Difference", "*t*", "*df*", "*p*", "*d*"
    note = say(
        "{kind} tests, which allow for unequal variances and for the number of pairs within "
        "each outcome. The difference is the first cluster’s mean less the second’s, and *d* is "
        "that in their pooled *SD*s.",
        kind="Games–Howell" if results.sample.weights is None else "Design-based",
    )
    columns = [Column(say(heading)) for heading in headings]
    return [Table("Each two clusters compared", columns, rows, note)] if rows else []


def anova_tables(results: Results) -> list[Table]:
    outcomes = results.numeric_outcomes
    if not outcomes:
        return []
    tests, predictions = [], []
    for each in outcomes:
        label, eta2 = capitalized(each.variable.label), each.eta2
        interval = each.eta2_interval or (math.nan, math.nan)
        tests += [
            Row([say("{x}: ANOVA", x=label), *_f(each.anova), *map(bounded, (eta2, *interval))]),
            Row([say("{x}: Welch’s test", x=label), *_f(each.welch), "", "", ""]),
        ]
        if results.sample.weights is not None:
            tests[-2:] = [Row([say("{x}: Wald test", x=label), *_f(each.anova), bounded(eta2)])]
        fit = each.prediction
        r2 = (eta2, fit.r2_scales, fit.r2_both) if fit else (eta2, math.nan, math.nan)
        predictions.append(Row([label, *map(bounded, r2), *_f(fit.added if fit else None)]))
    limits = ("Lower", "Upper") if results.sample.weights is None else ()
    f_headings: list[Piece] = [say(symbol) for symbol in ("*F*", "*df*₁", "*df*₂", "*p*")]
    return [
        Table(
            "Differences in means",
            [
                *map(Column, ["Outcome and test", *f_headings, "η²"]),
                *(Column(limit, "95% CI of η²") for limit in limits),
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
