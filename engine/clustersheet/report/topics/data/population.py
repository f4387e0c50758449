"""What the report says when the cases are a whole population, and so nothing is tested."""

import math
from collections.abc import Iterator

from clustersheet.analysis import Results
from clustersheet.checks.outcome_tests import NumericOutcome, OutcomeResult
from clustersheet.document.blocks import Table
from clustersheet.document.numbers import measured, percent
from clustersheet.document.text import Text, join, mention, refer_to, say, series
from clustersheet.report.contribution import Contribution, Exhibit, Passage
from clustersheet.report.names import numbered_clusters
from clustersheet.report.outcome_tables import category_table, category_title, cluster_checks

WHOLE_POPULATION = "The cases are a whole population, so the clusters are only described."


def _outcome(results: Results, outcome: OutcomeResult) -> Text:
    label = mention(outcome.variable.label)
    if not isinstance(outcome, NumericOutcome):
        return say(
            "{table} gives {label} by cluster.",
            table=refer_to(category_title(outcome)),
            label=label,
        )
    present = [(number, group) for number, group in enumerate(outcome.groups, 1) if group.n]
    if math.isnan(outcome.eta2):
        return Text()
    return say(
        "The mean of {label} was {means} in {clusters}, respectively, and the clusters accounted "
        "for {share} of its variation.",
        label=label,
        means=series([measured(group.mean, outcome.overall.sd) for _, group in present]),
        clusters=numbered_clusters([number for number, _ in present]),
        share=percent(outcome.eta2, 0),
    )


def _tables(results: Results) -> Iterator[Exhibit[Table]]:
    yield Exhibit(cluster_checks(results), "gives further figures for each cluster")
    yield from (Exhibit(category_table(results, each)) for each in results.categorical_outcomes)


CONTRIBUTION = Contribution(
    applies=lambda results: results.options.describe,
    text={
        Passage.HOW_CHECKED: lambda results: WHOLE_POPULATION,
        Passage.FURTHER_RESULTS: lambda results: join(
            _outcome(results, each) for each in results.outcomes
        ),
    },
    tables=_tables,
)
