"""Which criterion favors which number of clusters, and how cases flow from each to the next."""

import math
from collections.abc import Iterator
from itertools import groupby, pairwise

from clustersheet.analysis import Results
from clustersheet.document.blocks import Block, Column, Field, Row, Table
from clustersheet.document.numbers import Number, bounded, count, statistic
from clustersheet.document.references import cite
from clustersheet.document.text import Piece, Text, capitalized, counted, join, say, series, spelled
from clustersheet.report.charts.fit_charts import elbow
from clustersheet.report.charts.maps import splitting_chart
from clustersheet.report.contribution import Abridged, Contribution, Passage, Section
from clustersheet.report.judgement import height
from clustersheet.report.names import WHOLE, is_listed_in_full
from clustersheet.stats.agreement import crosstab

# Each criterion's name in a sentence, the work that it comes from, and what it looks for.
CRITERIA = {
    "bic": ("the BIC", "", "The best fit, less a charge for each parameter"),
    "silhouette": ("the silhouette", "", "Cases nearer to their own cluster than to the next"),
    "jump": ("the tree", "", "The largest jump in merge heights, inside the range or not"),
    "calinski_harabasz": (
        "the Caliński–Harabasz index",
        "calinski",
        "The most variance between clusters for each unit within",
    ),
    "davies_bouldin": (
        "the Davies–Bouldin index",
        "davies",
        "The least spread, beside the distance to the likest cluster",
    ),
    "gap": (
        "the gap statistic",
        "tibshirani",
        "The first number that the next does not beat by a standard error, against uniform data. "
        "It can favor one",
    ),
}
MOST_STEPS = 8  # in the table of flows


def _method_sentence(results: Results) -> Text:
    names = [join([CRITERIA[key][0], cite(CRITERIA[key][1])]) for key in results.criteria.favored]
    return say("We also consulted {names}.", names=series(names)) if names else Text()


def opinions(votes: dict[str, int], verb: str) -> Text:
    """What the criteria favor, as in: the tree favored three, and the BIC favored one."""
    ordered = sorted(votes, key=lambda key: [*votes.values()].index(votes[key]))
    clauses = []
    for k, keys in groupby(ordered, votes.get):
        names = [CRITERIA[key][0] for key in keys]
        agreeing = verb + ("s" if verb == "favor" and len(names) == 1 else "")
        clauses.append(join([series(names), agreeing, spelled(k or 0)]))
    return join(clauses, "; " if len(clauses) > 2 else ", and ")


def other_criteria(results: Results) -> Text:
    favored = results.criteria.favored
    return (
        say("Of the other criteria, {each}.", each=opinions(favored, "favored"))
        if favored
        else Text()
    )


def _blocks(results: Results) -> list[Block]:
    if results.k == 1:
        return []
    has_elbow = results.has_sums_of_squares and not results.family.is_model
    return [
        *_votes(results),
        *_values(results),
        *splitting_chart(results),
        *_flows(results),
        *([elbow(results)] if has_elbow else []),
    ]


def _votes(results: Results) -> list[Table]:
    rows = [
        Row(
            [capitalized(CRITERIA[key][0].removeprefix("the ")), count(k), CRITERIA[key][2]],
            highlight=k == results.k,
        )
        for key, k in results.favored_ks.items()
    ]
    columns = [Column("Criterion"), Column("Favors"), Column("What it looks for", holds="prose")]
    note: Piece = (
        "Those in bold favor the number that is reported. Criteria often disagree, and none proves "
        "that there are groups."
    )
    if jump := results.jump:
        low, high = height(results, jump.low), height(results, jump.high)
        note = join([note, say("The tree’s jump is from {low} to {high}.", low=low, high=high)])
    return [Table("Which criterion favors which number", columns, rows, note)] if rows else []


def _values(results: Results) -> list[Table]:
    criteria = results.criteria
    if not criteria.calinski_harabasz:
        return []
    headings: list[Piece] = ["Solution", "Silhouette", "CH", "DB"]
    headings += ["Gap", say("*SE*")] if criteria.gaps else []
    rows = []
    for k in sorted({*criteria.gaps, *results.ks}):
        gap, candidate = criteria.gaps.get(k), results.candidates.get(k)
        cells: list[Piece] = [
            counted(k, "cluster", words=False),
            bounded(candidate.silhouette if candidate else math.nan),
            *(
                statistic(each.get(k, math.nan))
                for each in (criteria.calinski_harabasz, criteria.davies_bouldin)
            ),
            *(
                Number(value, "decimal", 3)
                for value in ((gap.value, gap.se) if gap else [math.nan] * 2)
            ),
        ]
        rows.append(Row(cells[: len(headings)], highlight=k == results.k))
    note = "CH = Caliński–Harabasz; DB = Davies–Bouldin, which alone is better when lower."
    return [Table("The criteria’s values", [*map(Column, headings)], rows, note)]


def _flows(results: Results) -> list[Table]:
    steps = sorted(pairwise(results.ks), key=lambda step: abs(sum(step) / 2 - results.k))
    rows = []
    for fewer, more in sorted(steps[:MOST_STEPS]):
        labels = results.clustering.labels
        counts = crosstab(labels(fewer), labels(more), (fewer, more))
        moves = []
        for number, went in enumerate(counts.tolist(), 1):
            ends = sorted(((n, to) for to, n in enumerate(went, 1) if n), key=lambda end: -end[0])
            parts = [say("{to} ({n})", to=count(to), n=count(n)) for n, to in ends]
            moves.append(say("{old} → {new}", old=count(number), new=join(parts, ", ")))
        rows.append(Row([f"From {fewer} to {more} clusters", join(moves, ";   ")]))
    note = (
        "Each cluster is followed by those that its cases go to, with their counts. Clusters are "
        "numbered by size within each solution. A cluster that only splits is easier to trust than "
        "one whose cases scatter."
    )
    columns = [Column("Step"), Column("Where the cases go", holds="prose")]
    return (
        [Table("How cases flow from each number to the next", columns, rows, note)] if rows else []
    )


def _case_columns(results: Results) -> Iterator[Field]:
    for k in results.ks if results.ks != [results.k] and is_listed_in_full(results) else ():
        labels = results.dataset.by_row(results.clustering.labels(k) + 1)
        yield Field(f"Of {k} clusters", labels, WHOLE)


CONTRIBUTION = Contribution(
    needs_clusters=False,
    text={Passage.HOW_CLUSTERED: _method_sentence},
    abridged={Passage.HOW_CLUSTERED: lambda results: Abridged("", _method_sentence(results))},
    sheets={Section.CHOICE: _blocks},
    case_columns=_case_columns,
)
