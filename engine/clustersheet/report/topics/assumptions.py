"""The four assumptions, each with what was found and its remedy."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustersheet.analysis import Results, diagnostics
from clustersheet.analysis.diagnostics import unequal_spreads
from clustersheet.analysis.stray_cases import SMALL_CLUSTER
from clustersheet.document.blocks import Block, Column, Heading, Row, Table
from clustersheet.document.numbers import bounded, count, measured, percent
from clustersheet.document.text import Piece, Text, capitalized, counted, join, mention, say, series
from clustersheet.options import BINARY, EUCLIDEAN
from clustersheet.options.families import MOST_EXACT, MOST_FOR_A_MATRIX
from clustersheet.report.contribution import (
    Answer,
    Caution,
    Contribution,
    Doubt,
    Section,
    has_variables,
)
from clustersheet.report.judgement import cluster_title
from clustersheet.report.topics.data.outliers import outlier_sentences
from clustersheet.report.topics.data.strays import stray_paragraph

MOST_NAMED = 3


class Finding(NamedTuple):
    name: str
    meaning: str
    doubts: list[Piece]  # none if it was met
    found: Piece
    remedy: str
    statement: Piece  # the doubts, for the manuscript


def assumption_findings(results: Results) -> list[Finding]:
    found = [_variables(results), _scales(results), _groups(results)]
    is_untested = results.options.describe and not (
        results.options.drop_outliers or results.stray_clusters
    )
    return found if is_untested else [*found, _outliers(results)]


def _variables(results: Results) -> Finding:
    def described(pair: tuple[str, str, float]) -> Text:
        return say(
            "{a} and {b} (*r* = {r})", a=mention(pair[0]), b=mention(pair[1]), r=bounded(pair[2])
        )

    pairs, near = diagnostics.correlated_pairs(results), diagnostics.near_duplicates(results)
    named: list[Piece] = [*map(described, near[:MOST_NAMED])]
    named += [counted(len(near) - MOST_NAMED, "other pair")] if len(near) > MOST_NAMED else []
    found: Piece = "There are no two numeric variables to correlate."
    if near:
        found = say("Near-duplicates: {pairs}.", pairs=join(named, "; "))
    elif pairs:
        found = say("The closest two are {pair}.", pair=described(pairs[0]))
    return Finding(
        "Right variables",
        "Several measures of one thing give it extra weight. Whether each variable belongs is for "
        "you to judge.",
        ["some variables nearly repeat each other"] if near else [],
        found,
        "Keep one of each pair"
        + (
            ", or average them with the role Item on Setup."
            if _can_be_averaged(results, near)
            else "."
        ),
        say(
            "Some variables nearly repeated each other, which gives extra weight to what they "
            "measure: {pairs}.",
            pairs=join(named, "; "),
        ),
    )


def _can_be_averaged(results: Results, pairs: list[tuple[str, str, float]]) -> bool:
    """Whether each pair runs the same way, and seems to be in the same units."""
    whole = dict(zip((each.label for each in results.features), results.overall, strict=True))
    return not results.dataset.scales and all(
        r > 0
        and max(abs(whole[a].mean - whole[b].mean), 2 * abs(whole[a].sd - whole[b].sd))
        < min(whole[a].sd, whole[b].sd)
        for a, b, r in pairs
    )


def _other_groups(results: Results) -> str:
    """What else these data allow."""
    options, ways = results.options, []
    if results.k > 2:
        ways.append("fewer clusters")
    has_many_values = all(len(np.unique(column)) > 7 for column in results.points.values.T)
    is_unmodeled = options.distance in EUCLIDEAN and not results.family.is_model
    if is_unmodeled and has_many_values and results.n <= MOST_EXACT:
        ways.append("the method lpa")
    return "Look at the map on Profiles" + (f", and try {' or '.join(ways)}." if ways else ".")


def _scales(results: Results) -> Finding:
    shares, labels = diagnostics.distance_shares(results), results.variable_labels
    doubts: list[Piece] = []
    if shares is not None and len(labels) > 1:
        most, least = int(shares.argmax()), int(shares.argmin())
        found: Piece = say(
            "Of the squared differences between cases, {most} makes up {high} and {least} {low}.",
            most=mention(labels[most]),
            high=percent(shares[most], 0),
            least=mention(labels[least]),
            low=percent(shares[least], 0),
        )
        if most == least:
            found = "The variables have equal spreads."
        doubts = (
            ["the variables count unequally"]
            if shares[most] > diagnostics.DOMINANT * shares[least]
            else []
        )
    elif len(labels) == 1:
        found = "There is only one variable."
    elif results.family.is_model:
        found = "The model estimates each variable’s spread itself."
    else:
        found = (
            "Each variable is yes or no."
            if results.options.distance in BINARY
            else "All were put on one scale."
        )
    return Finding(
        "Comparable scales",
        "A variable with a larger spread counts for more.",
        doubts,
        found,
        "Set Standardize to z, or say why these units are the right yardstick.",
        _unequal_weights(results),
    )


def _unequal_weights(results: Results) -> Text:
    labels, shares = unequal_spreads(results), diagnostics.distance_shares(results)
    if labels is None and shares is not None:
        names = results.variable_labels
        labels = names[int(shares.argmax())], names[int(shares.argmin())]
    if labels is None:
        return Text()
    return say(
        "As clustered, {most} had more than twice the spread of {least}, and so counted for much "
        "more.",
        most=mention(labels[0]),
        least=mention(labels[1]),
    )


def _groups(results: Results) -> Finding:
    groups, spreads = results.groups, diagnostics.cluster_spreads(results)
    if spreads is not None:
        spreads = spreads[[each.number - 1 for each in groups]]
    # A model with varying variances allows for unequal spreads.
    allowed = results.solution.model and results.solution.model.is_varying
    # Whether each holds, and its wording for the sheet and for the manuscript.
    possible = [
        (
            bool(diagnostics.small_groups(results)),
            f"a cluster has fewer than {SMALL_CLUSTER} cases",
            "",  # said beside the profiles
        ),
        (
            groups[0].size > diagnostics.UNEQUAL_SIZES * groups[-1].size,
            "the sizes are very unequal",
            "the sizes were very unequal",
        ),
        (
            spreads is not None
            and not allowed
            and spreads.max() > diagnostics.UNEQUAL_SPREADS * spreads.min(),
            "one cluster is over twice as spread out as another",
            "one cluster was over twice as spread out as another",
        ),
        (
            any(each.n_negative > diagnostics.MANY_NEGATIVE * each.size for each in groups),
            "over a tenth of a cluster lies nearer to another",
            "over a tenth of one cluster’s cases lay nearer to another",
        ),
    ]
    doubts: list[Piece] = [doubt for holds, doubt, _ in possible if holds]
    stated = [words for holds, _, words in possible if holds and words]
    clusters = results.clusters
    found = say(
        "Sizes run from {low} to {high}, and {negative} a negative silhouette.{doubts}",
        low=count(clusters[-1].size),
        high=count(clusters[0].size),
        negative=_cases_have(sum(each.n_negative for each in clusters)),
        doubts=say(" Note that {doubts}.", doubts=series(doubts)) if doubts else "",
    )
    return Finding(
        "Compact, similar groups",
        "Most methods, and the silhouette, favor round groups of like size and spread.",
        doubts,
        found,
        _other_groups(results),
        say(
            "The silhouette favors compact clusters of like size and spread, but {doubts}.",
            doubts=series(stated),
        )
        if stated
        else "",
    )


def _cases_have(n: int) -> Text:
    return join([counted(n, "case") if n else "no case", "have" if n > 1 else "has"])


def _outliers(results: Results) -> Finding:
    flagged, changes = int(results.is_flagged.sum()), diagnostics.profiles_change(results)
    doubts: list[Piece] = []
    found = statement = outlier_sentences(results)
    can_use_pam = results.options.method != "pam" and results.n <= MOST_FOR_A_MATRIX
    remedy = "Check the flagged cases against the records. Then choose Leave out outliers" + (
        ", or the method pam." if can_use_pam and not results.family.models_categories else "."
    )
    if results.stray_clusters:
        doubts, statement = ["stray cases took a cluster"], stray_paragraph(results)
        found = join(["Stray cases took a cluster here.", found])
        remedy = "Do as the first notice on Summary says."
    elif flagged and changes is not False:
        doubts = ["outliers shape the clusters" if changes else "there are outliers"]
    elif (far := results.sample.mahalanobis) and not far.can_flag:
        doubts, remedy = ["outliers could not be tested for"], "Look for far cases on Profiles."
    return Finding(
        "No extreme outliers",
        "A few far cases can drag a center, or take a cluster for themselves.",
        doubts,
        found or "No variable is a measurement, so none can be extreme.",
        remedy,
        statement,
    )


def _blocks(results: Results) -> list[Block]:
    rows = [
        Row(
            [
                each.name,
                "Check" if each.doubts else "No concern",
                join(
                    [
                        each.meaning,
                        each.found,
                        f"Remedy: {each.remedy}" if each.doubts else "",
                    ]
                ),
            ]
        )
        for each in assumption_findings(results)
    ]
    columns = [Column("Assumption"), Column("Finding", holds="words"), Column("Why", holds="prose")]
    return [
        Heading("Assumptions"),
        Table("", columns, rows),
        _by_cluster(results),
        *_by_variable(results),
    ]


def _by_cluster(results: Results) -> Table:
    spreads = diagnostics.cluster_spreads(results)
    headings: list[Piece] = ["Cluster", say("*n*"), "Average silhouette", "Cases below 0"]
    lines: list[list[Piece]] = [
        [cluster_title(each), count(each.size), bounded(each.silhouette), count(each.n_negative)]
        for each in results.clusters
    ]
    if spreads is not None:
        headings.append("Mean distance to center")
        for line, spread in zip(lines, spreads, strict=True):
            line.append(measured(spread, spreads.max()))
    rows = [Row(line, cluster=number) for number, line in enumerate(lines, 1)]
    return Table("Sizes, silhouettes and spreads", [*map(Column, headings)], rows)


def _by_variable(results: Results) -> list[Table]:
    tables, dataset = [], results.dataset
    if (shares := diagnostics.distance_shares(results)) is not None:
        rows = [
            Row([capitalized(label), percent(share)])
            for label, share in zip(results.variable_labels, shares, strict=True)
        ]
        columns = [Column("Variable"), Column("Share")]
        tables.append(Table("Shares of the squared differences between cases", columns, rows))
    if dataset.batteries:
        rows = [
            Row(
                [
                    capitalized(scale.name),
                    count(len(scale.places)),
                    count(sum(scale.is_reversed)),
                    bounded(found.alpha),
                ]
            )
            for (scale, _, _), found in zip(
                dataset.batteries, diagnostics.reliabilities(results).values(), strict=True
            )
        ]
        columns = [*map(Column, ("Scale", "Items", "Reversed", "Cronbach’s α"))]
        tables.append(Table("Scales", columns, rows))
    return tables


def _answer(results: Results) -> Answer:
    doubts = [doubt for finding in assumption_findings(results) for doubt in finding.doubts]
    if any(each.is_flagged for each in results.residuals):
        doubts.append("some indicators are related within the clusters")
    if not doubts:
        untested = " Outliers were not looked for." if results.options.describe else ""
        return (
            "Were the assumptions met?",
            "No concern",
            f"None of the checks found a problem.{untested}",
        )
    return (
        "Were the assumptions met?",
        "Check",
        capitalized(f"{series(doubts)}. Checks has remedies."),
    )


def _cautions(results: Results) -> Iterator[Caution]:
    if labels := unequal_spreads(results):
        yield Caution(
            "unequal-spreads",
            f"The scores are not standardized, so {labels[0]} counts for much more than "
            f"{labels[1]}: its standard deviation is more than twice as large.",
            _unequal_weights(results),
        )


def _doubts(results: Results) -> list[Doubt]:
    unmet = (each for each in assumption_findings(results) if each.doubts)
    return [Doubt("assumptions", brief="", statement=each.statement) for each in unmet]


CONTRIBUTION = Contribution(
    applies=has_variables,
    answers=lambda results: [_answer(results)],
    cautions=_cautions,
    doubts=_doubts,
    sheets={Section.FURTHER_CHECKS: _blocks},
)
