"""The whole sample's means, SDs and correlations, for the variables that are numbers."""

from clustersheet.analysis import Results
from clustersheet.document.blocks import Column, Row, Table
from clustersheet.document.numbers import bounded, count, measured
from clustersheet.document.text import Piece, capitalized, join, say
from clustersheet.report.contribution import Contribution, Exhibit, has_variables
from clustersheet.report.names import SD, M, N, dash_note


def _tables(results: Results) -> list[Exhibit[Table]]:
    described = zip(results.features, results.overall, strict=True)
    pairs = [(feature.label, whole) for feature, whole in described if not feature.is_share]
    pairs += [(each.variable.label, each.overall) for each in results.numeric_outcomes]
    if not pairs:
        return []
    labels, groups = zip(*pairs, strict=True)
    uneven = any(group.n < results.n for group in groups)
    columns = [Column("Variable"), *([Column(N)] if uneven else []), Column(M), Column(SD)]
    columns += [Column(str(number)) for number in range(1, len(labels))]
    lines: list[list[Piece]] = [
        [
            f"{place + 1}. {capitalized(label)}",
            *([count(group.n)] if uneven else []),
            measured(group.mean, group.sd),
            measured(group.sd, group.sd),
            *map(bounded, results.correlations[place, :place]),
            *[""] * (len(labels) - 1 - place),
        ]
        for place, (label, group) in enumerate(zip(labels, groups, strict=True))
    ]
    several = len(labels) > 1
    note = join(
        [
            say("*N* = {n}.", n=count(results.n)),
            say("Correlations are Pearson’s *r*.") if several else "",
            say("All but *n* are weighted.") if results.sample.weights is not None else "",
            "Each uses the clustered cases that have both values." if uneven else "",
            dash_note(lines),
        ]
    )
    title = "Descriptive Statistics" + (" and Correlations" if several else "")
    table = Table(title, columns, [Row(line) for line in lines], note)
    return [Exhibit(table, "gives descriptive statistics for the whole sample")]


CONTRIBUTION = Contribution(applies=has_variables, needs_clusters=False, tables=_tables)
