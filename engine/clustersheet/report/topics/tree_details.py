"""The tree of a hierarchical analysis, with all that SPSS shows of it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clustersheet.analysis import Results
from clustersheet.analysis.schedule import Stage, schedule
from clustersheet.document.blocks import (
    Axis,
    Block,
    Chart,
    Column,
    Field,
    Figure,
    Heading,
    Matrix,
    Paragraph,
    Row,
    Series,
    Table,
)
from clustersheet.document.numbers import Number, count, measured, percent, plain_number
from clustersheet.document.text import Piece, Text, counted, join, say, spelled
from clustersheet.methods.trees.tree import Tree
from clustersheet.report.charts.axes import TAGS_NOTE, for_paper, reported_point, round_axis
from clustersheet.report.charts.dendrogram import MOST_LABELED, icicle, labeled_dendrogram
from clustersheet.report.contribution import Caution, Contribution, Exhibit, Passage, Section
from clustersheet.report.judgement import height
from clustersheet.report.names import LINKAGE_NAMES, WHOLE, distance_name, is_listed_in_full

MOST_ON_A_PAGE = 55  # cases, whose labels can be read down the side of a manuscript's page
MERGES_SHOWN = 10
MOST_STAGES, LAST_STAGES = 300, 100  # all of a schedule up to the first, or else the last so many
SCREE_STAGES = 30
MOST_IN_MATRIX = 200  # cases

# What a merge's height is, and what SPSS's coefficient is.
_BETWEEN = "the {} distance between the cases of the two clusters"
_MEANINGS = {
    "ward": (
        "the square root of twice the rise in the within-cluster sum of squares that it causes",
        "the within-cluster sum of squares so far",
    ),
    "single": (_BETWEEN.format("least"), "the merge’s height"),
    "complete": (_BETWEEN.format("greatest"), "the merge’s height"),
    "average": (_BETWEEN.format("mean"), "the merge’s height"),
    "within": ("the mean distance between all cases in the merged cluster", "the merge’s height"),
    "centroid": ("the Euclidean distance between the two clusters’ means", "the height squared"),
    "median": ("the Euclidean distance between the two clusters’ midpoints", "the height squared"),
}


def tree_overview(results: Results) -> list[Block]:
    tree, linkage = results.fit.tree, results.family.linkage
    if tree is None or linkage is None:
        return []
    return [
        Heading(
            "Ward’s tree" if linkage == "ward" else f"The tree from {LINKAGE_NAMES[linkage]}", 1
        ),
        Paragraph(join([jump_sentence(results), inversions(results)])),
        labeled_dendrogram(results),
        _last_merges(results, tree, _MEANINGS[linkage][0]),
    ]


def _blocks(results: Results) -> list[Block | Matrix]:
    stages, linkage = schedule(results.clustering), results.family.linkage
    if stages is None or linkage is None:
        return []
    scaled = [stage["coefficient"] for stage in stages]
    left_out = [
        f"The {what} is left out above {most} cases{instead}."
        for what, most, instead in (
            ("icicle plot", MOST_LABELED, ""),
            ("proximity matrix", MOST_IN_MATRIX, "; the formula CLUSTER_DISTANCES takes more"),
        )
        if results.n > most
    ]
    below = "The proximity matrix is below, outside the printed area."
    return [
        *tree_overview(results),
        _scree(results, scaled),
        *([icicle(results)] if results.n <= MOST_LABELED else []),
        _case_processing(results),
        _schedule(results, stages, max(scaled), _MEANINGS[linkage][1]),
        Paragraph(
            join(
                [
                    "Each case’s cluster for every number tried is in the list of cases."
                    if is_listed_in_full(results)
                    else "",
                    *left_out,
                    below if results.n <= MOST_IN_MATRIX else "",
                ]
            ),
            "aside",
        ),
        *([_proximity_matrix(results)] if results.n <= MOST_IN_MATRIX else []),
    ]


def _last_merges(results: Results, tree: Tree, meaning: str) -> Table:
    most = min(max(MERGES_SHOWN, results.k + 1), results.n - 1)
    rows = []
    for k in range(2, most + 1):
        made, coming = tree.height_into(k), tree.height_into(k - 1)
        heights = (height(results, each) for each in (made, coming, coming - made))
        rows.append(Row([f"{k} clusters", *heights], highlight=k == results.k))
    headings = "Cut into", "Last merge made", "Next merge", "Jump in height"
    note = (
        f"A merge’s height is {meaning}. A large jump means that the next merge joins unlike "
        "groups. The cut that is reported is in bold."
    )
    return Table("Heights of the last merges", [*map(Column, headings)], rows, note)


def _scree(results: Results, by_stage: list[float]) -> Figure:
    shown = by_stage[::-1][: max(SCREE_STAGES, results.k)]
    left = list(range(1, len(shown) + 1))
    series = [
        Series("Coefficient", shown, left, "ink", "solid", "dot", in_legend=False),
        reported_point(results.k, shown[results.k - 1]),
    ]
    step = 1 if len(left) <= 15 else 2
    chart = Chart(
        series,
        Axis("Clusters left after the stage", 0, left[-1] + 1, step),
        round_axis("Coefficient", 0, max(shown) * 1.05),
    )
    note = (
        "Read from the right: stop merging before the coefficient climbs steeply. The large dot "
        "marks the last stage of the solution that is reported."
    )
    return Figure("Scree plot of the coefficients", [chart], note)


def _case_processing(results: Results) -> Table:
    total = results.dataset.n_all
    tallies = {"Valid": results.n, "Missing": results.dataset.n_incomplete}
    tallies |= {"Outliers": results.dataset.n_outliers} if results.dataset.outliers else {}
    if weightless := int(results.dataset.times[results.dataset.has_zero_weight].sum()):
        tallies["Weight of 0"] = weightless
    tallies["Total"] = total
    rows = [Row([name, count(n), percent(n / total)]) for name, n in tallies.items()]
    return Table(
        "Case processing summary", [Column("Cases"), Column(say("*N*")), Column("Percent")], rows
    )


def _fine(value: float, largest: float) -> Number:
    """A number with SPSS's three decimals, or more where the values are small."""
    number = measured(value, largest / 100)
    return (
        Number(value, "decimal", 3) if (number.kind, number.decimals) == ("decimal", 2) else number
    )


def _schedule(results: Results, stages: list[Stage], largest: float, meaning: str) -> Table:
    shown = stages if len(stages) <= MOST_STAGES else stages[-LAST_STAGES:]
    columns = [
        Column("Stage"),
        *(Column(f"Cluster {side}", "Cluster combined (case number)") for side in (1, 2)),
        Column("Coefficient"),
        *(Column(f"Cluster {side}", "Stage cluster first appears") for side in (1, 2)),
        Column("Next stage"),
    ]
    rows = []
    for stage in shown:
        keys = ("stage", "cluster1", "cluster2", "first1", "first2", "next")
        cells: list[Piece] = [plain_number(stage[key]) for key in keys]
        cells.insert(3, _fine(stage["coefficient"], largest))
        rows.append(Row(cells, highlight=stage["stage"] == len(stages) + 1 - results.k))
    note = join(
        [
            f"The coefficient is {meaning}. The last stage before the cut is in bold. A cluster "
            "is named by its lowest case number.",
            case_numbering(results),
            f"The tree was built from {len(stages) + 1:,} of the cases, and this is theirs alone."
            if len(stages) + 1 < results.n
            else "",
            f"These are the last {len(shown)} stages; the formula CLUSTER_SCHEDULE gives them all."
            if len(shown) < len(stages)
            else "",
        ]
    )
    return Table("Agglomeration schedule", columns, rows, note)


def _proximity_matrix(results: Results) -> Matrix:
    sample, dataset = results.sample, results.dataset
    distances = sample.distances()
    cases = zip(dataset.case_numbers.tolist(), sample.rows.tolist(), strict=True)
    labels = [join([str(number), dataset.case_id(row)], ": ") for number, row in cases]
    title = say(
        "Proximity matrix: {distances}, by case number (case 1 is row {row})",
        distances=distance_name(results),
        row=plain_number(results.row_number(0)),
    )
    return Matrix(
        title, [*map(str, labels)], distances.tolist(), _fine(1, float(np.max(distances)))
    )


def jump_sentence(results: Results) -> Text:
    jump = results.jump
    if jump is None:
        return Text()
    return say(
        "The largest jump in the tree’s merge heights, from {low} to {high}, pointed to "
        "{k}{instead}.",
        low=height(results, jump.low),
        high=height(results, jump.high),
        k=counted(jump.k, "cluster"),
        instead=", the number reported here"
        if jump.k == results.k
        else say(" rather than the {k} reported here", k=spelled(results.k)),
    )


def inversions(results: Results) -> Text:
    if not (results.fit.tree and results.fit.tree.n_inversions):
        return Text()
    return say(
        "The tree had {some}, where a merge was lower than the one before it, so it was cut by the "
        "order of its merges.",
        some=counted(results.fit.tree.n_inversions, "height inversion"),
    )


def tied_cut(results: Results) -> Text:
    tied = "The cut fell between merges of equal height, so the tree allowed other solutions too."
    return say(tied) if results.cut_is_tied else Text()


def _lists_case_numbers(results: Results) -> bool:
    """Whether a tree's case numbers cannot be had from the row numbers by one subtraction."""
    rows = results.dataset.table.rows
    is_uneven = rows[-1] - rows[0] >= len(rows) or (results.dataset.times != 1).any()
    return results.fit.tree is not None and bool(is_uneven)


def case_numbering(results: Results) -> str:
    """How to get from a case number, as SPSS counts them, to a row."""
    opening = f"Case numbers are not row numbers: case 1 is row {results.row_number(0)}"
    if _lists_case_numbers(results):
        return f"{opening}, and the list of cases gives both for each."
    if results.row_number(0) == 1:
        return "Here each case’s number is also its row number."
    return f"{opening}, case 2 is row {results.row_number(1)}, and so on."


def _case_columns(results: Results) -> Iterator[Field]:
    if _lists_case_numbers(results):
        first_cases = np.cumsum(times := results.dataset.times) - times + 1
        yield Field("Case number", first_cases.tolist(), WHOLE)


def _figures(results: Results) -> Iterator[Exhibit[Figure]]:
    if linkage := results.family.linkage:
        figure = replace(
            labeled_dendrogram(results, MOST_ON_A_PAGE),
            title=f"Dendrogram from {LINKAGE_NAMES[linkage]}",
        )
        yield Exhibit(for_paper(figure, results, TAGS_NOTE), "the dendrogram")


def _cautions(results: Results) -> Iterator[Caution]:
    if (tree := results.fit.tree) and tree.n_inversions:
        yield Caution(
            "inversions",
            f"The tree has a height inversion at {tree.n_inversions:,} of its merges: a merge is "
            f"lower than the one before it, as {results.family.linkage} linkage allows. The "
            "clusters come from the order of the merges, and not from a cut at one height.",
            inversions(results),
        )
    if results.cut_is_tied:
        yield Caution(
            "tied-cut",
            "The tree is cut between merges of the same height, so other clusters would fit it "
            "equally well. Try another number of clusters, or another method.",
            tied_cut(results),
        )


CONTRIBUTION = Contribution(
    cautions=_cautions,
    figures={Passage.CHOICE: _figures},
    sheets={Section.TREE: _blocks},
    case_columns=_case_columns,
)
