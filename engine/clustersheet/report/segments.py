"""The Segments sheet: the one table that a client is shown, and a portrait of each cluster."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustersheet.analysis import Cluster, Results
from clustersheet.analysis.naming import SLIGHT, marked_variables, without_echoes
from clustersheet.arrays import Floats
from clustersheet.checks.column_tests import higher_pairs
from clustersheet.checks.outcome_tests import NumericOutcome
from clustersheet.document.blocks import Block, Column, Heading, Paragraph, Row, Table
from clustersheet.document.numbers import Number, count, measured, percent, plain_number
from clustersheet.document.text import Span, Text, capitalized, join, mention, say, series
from clustersheet.reading.grid import column_letter
from clustersheet.report.judgement import cluster_title
from clustersheet.report.names import ROW_NUMBER, case_labels
from clustersheet.stats.anova import Group, describe

MOST_LISTED = 200  # cases, for the lists of members
MOST_TRAITS = 3
NOTABLE = 0.2  # SDs from the total, for an outcome to be in a portrait


@dataclass(frozen=True)
class Measure:
    """A row of the table: a mean, or the share of the cases in a category."""

    label: str
    is_share: bool
    total: Group
    values: Floats  # for each cluster
    has_zero: bool  # whether it counts up from nothing, so that an index means something
    higher: Sequence[tuple[int, int]] | None = None  # the pairs that differ, if they were tested

    @cached_property
    def z(self) -> Floats:
        """From the figures shown, which a transform's z scores could contradict."""
        return np.nan_to_num((self.values - self.total.mean) / (self.total.sd or math.nan))

    def shown(self, value: float) -> Number:
        return percent(value, 0) if self.is_share else measured(value, self.total.sd)

    def beside_total(self, label: int) -> Text:
        return say(
            "{name} ({value} against {total})",
            name=mention(self.label),
            value=self.shown(self.values[label]),
            total=self.shown(self.total.mean),
        )


def segment_blocks(results: Results) -> Iterator[Block]:
    clustered, outcomes = [*_clustered(results)], [*_outcomes(results)]
    if clustered or outcomes:
        yield _table(results, clustered, outcomes)
        rows = [
            Row(
                [cluster_title(each), _portrait(results, each, clustered, outcomes)],
                cluster=each.number,
            )
            for each in results.clusters
        ]
        yield Table(
            "", [Column("Cluster"), Column("Portrait, against the total", holds="prose")], rows
        )
    if results.options.show_ids and results.n <= MOST_LISTED:
        yield Heading("Members, the most typical first")
        yield from map(Paragraph, _members(results))


def _clustered(results: Results) -> Iterator[Measure]:
    for at, (feature, total) in enumerate(zip(results.features, results.overall, strict=True)):
        values = np.array([each.scores[at].mean for each in results.clusters])
        has_zero = bool(np.nanmin(results.sample.described[:, at]) >= 0)
        yield Measure(feature.label, feature.is_share, total, values, has_zero)


def _outcomes(results: Results) -> Iterator[Measure]:
    rows, weights, is_tested = (
        results.cases.rows,
        results.sample.weights,
        not results.options.describe,
    )
    rates = results.clustering.assignment_rates(results.k) if is_tested else None
    for outcome in results.outcomes:
        label, given, corrected = (
            outcome.variable.label,
            outcome.variable.numbers[rows],
            outcome.corrected,
        )
        if isinstance(outcome, NumericOutcome):
            labels, columns = [label], [given]
            values = corrected.means if corrected else np.array([[g.mean] for g in outcome.groups])
        else:
            labels = [f"{label}: {level}" for level in outcome.levels]
            codes = np.unique(given[~np.isnan(given)])
            columns = [np.where(np.isnan(given), np.nan, given == code) for code in codes]
            values = corrected.shares if corrected else outcome.shares
        tests = (
            higher_pairs(outcome, rows, results.cases.labels, weights, rates) if is_tested else None
        )
        for at, (name, column) in enumerate(zip(labels, columns, strict=True)):
            total = describe(column, weights)
            is_share, has_zero = not isinstance(outcome, NumericOutcome), not (column < 0).any()
            yield Measure(
                name, is_share, total, values[:, at], has_zero, tests[at] if tests else None
            )


def _table(results: Results, clustered: list[Measure], outcomes: list[Measure]) -> Table:
    clusters, blank = results.clusters, [""] * results.k
    has_letters = any(each.higher is not None for each in outcomes)
    rows = [
        Row(
            [say("Base (*n*)"), count(results.n), *(count(each.size) for each in clusters), *blank]
        ),
        Row(
            [
                "Share of the cases",
                percent(1, 0),
                *(percent(each.share, 0) for each in clusters),
                *blank,
            ]
        ),
    ]
    for heading, measures in ("What they were clustered on", clustered), ("Outcomes", outcomes):
        rows += [Row([heading], highlight=True)] if measures else []
        for measure in measures:
            rows += _rows(measure, results)
    columns = [Column(""), Column("Total")]
    columns += [
        Column(
            f"{each.number} ({column_letter(each.number - 1)})"
            if has_letters
            else str(each.number),
            "Cluster",
        )
        for each in clusters
    ]
    columns += [Column(str(each.number), "Index (total = 100)") for each in clusters]
    note = join(
        [
            "Figures are means, or percentages of each column’s cases that have a value. Orange is "
            "above the total and blue below, the deeper the farther.",
            "All but the base are weighted." if results.sample.weights is not None else "",
            "Outcomes allow for errors of assignment."
            if any(each.corrected for each in results.outcomes)
            else "",
            "They are from before transforming or centering." if results.sample.is_reshaped else "",
            "There is no index for what can be below zero."
            if not all(each.has_zero for each in (*clustered, *outcomes))
            else "",
            say(
                "Letters name the clusters that the figure above is significantly higher than (*p* "
                "< .05, allowing for the number of pairs). Only outcomes are tested."
            )
            if has_letters
            else "",
        ]
    )
    return Table("", columns, rows, note)


def _rows(measure: Measure, results: Results) -> Iterator[Row]:
    k, total = results.k, measure.total
    has_index = measure.has_zero and total.mean > 0
    indices = [
        plain_number(round(100 * v / total.mean)) if has_index and not math.isnan(v) else ""
        for v in measure.values
    ]
    name = say(
        "{label} (*n* = {n})" if total.n < results.n else "{label}",
        label=capitalized(measure.label),
        n=count(total.n),
    )
    shades = [0, *measure.z.clip(-1, 1).tolist()]
    yield Row(
        [name, measure.shown(total.mean), *map(measure.shown, measure.values), *indices],
        shades=shades,
    )
    if measure.higher:
        letters = [
            " ".join(column_letter(low) for high, low in sorted(measure.higher) if high == at)
            for at in range(k)
        ]
        yield Row(["    higher than", "", *letters, *[""] * k])


def _portrait(
    results: Results, cluster: Cluster, clustered: list[Measure], outcomes: list[Measure]
) -> Text:
    if cluster.strays:
        return say("These are stray cases, and no group.")
    at = cluster.number - 1
    telling = without_echoes(np.array([each.z[at] for each in clustered]), results.features)
    traits = [
        clustered[each] for each in marked_variables(telling, results.sample.feature_ranks, SLIGHT)
    ]
    apart = (
        _sides(traits[:MOST_TRAITS], at) or say("Near the total throughout.")
        if clustered
        else Text()
    )

    def is_notable(measure: Measure) -> bool:
        """Of categories only the commoner ones, and only what any tests bear out."""
        is_high = measure.z[at] > 0
        is_borne_out = measure.higher is None or any(
            pair[not is_high] == at for pair in measure.higher
        )
        return abs(measure.z[at]) >= NOTABLE and (is_high or not measure.is_share) and is_borne_out

    who = sorted(filter(is_notable, outcomes), key=lambda measure: -abs(measure.z[at]))[
        :MOST_TRAITS
    ]
    return join(
        [apart, say("Who is in it: {sides}", sides=_sides(who, at, capital=False)) if who else ""]
    )


def _sides(measures: list[Measure], label: int, *, capital: bool = True) -> Text:
    """Such as: Higher on a (…); more often b (…)."""
    words = {
        (False, True): "higher on",
        (False, False): "lower on",
        (True, True): "more often",
        (True, False): "less often",
    }
    by_side: dict[str, list[Text]] = {}
    for each in measures:
        by_side.setdefault(words[each.is_share, bool(each.z[label] > 0)], []).append(
            each.beside_total(label)
        )
    clauses = [
        join([side.capitalize() if capital and not place else side, series(own)])
        for place, (side, own) in enumerate(by_side.items())
    ]
    return say("{clauses}.", clauses=join(clauses, "; ")) if clauses else Text()


def _members(results: Results) -> list[Text]:
    """Each cluster's cases, from the one that is nearest to the others on average."""
    distances, labels = results.sample.distances(), results.cases.labels
    if results.options.distance == "euclidean":  # which orders them by their distance to the center
        distances **= 2
    (names, kind), lists = case_labels(results), []
    for label in range(results.k):
        own = np.flatnonzero(labels == label)
        weights = None if results.sample.weights is None else results.sample.weights[own]
        apart = np.average(distances[np.ix_(own, own)], axis=1, weights=weights)
        own = own[np.argsort(apart, kind="stable")]
        in_order = dict(zip(results.cases.rows[own].tolist(), own, strict=True))  # each row once
        lists.append(
            say(
                "{title}{by}: {names}.",
                title=Text((Span(cluster_title(results.clusters[label]), bold=True),)),
                by=", by row" if kind == ROW_NUMBER else "",
                names=join((names[case] for case in in_order.values()), "; "),
            )
        )
    return lists
