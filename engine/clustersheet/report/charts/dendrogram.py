"""The top of the tree as a chart of straight lines."""

from dataclasses import dataclass, replace

import numpy as np

from clustersheet.analysis import Results
from clustersheet.analysis.naming import short_labels
from clustersheet.arrays import Ints
from clustersheet.document.blocks import Axis, Chart, Color, Figure, Series
from clustersheet.document.numbers import count
from clustersheet.document.text import Text, counted, join, say
from clustersheet.methods.trees.tree import Tree
from clustersheet.report.charts.axes import round_axis
from clustersheet.report.charts.cluster_charts import color_key
from clustersheet.report.judgement import cluster_title
from clustersheet.report.names import ROW_NUMBER, case_labels

MOST_LABELED = 100  # cases, for each to have a leaf of its own
MOST_ON_THEIR_OWN_ROWS = 200
TOP_BRANCHES = 40
LONGEST_CAPTION = 20

Path = tuple[list[float], list[float]]


def dendrogram(results: Results, most_labeled: int = 0) -> Figure:
    """The upright tree. Each case has a leaf up to `most_labeled`, or up to the usual number."""
    k, (_, points) = results.k, results.clustering.in_tree
    whole, branches = _tree_and_branches(results)
    if results.n <= (most_labeled or MOST_LABELED):
        tree, color_of_leaf = whole.over_cases(points), branches[points]
        captions, x_title = case_labels(results) if most_labeled else _case_captions(results)
        condensed = ""
    else:
        leaf_of_point, tree = whole.top(min(TOP_BRANCHES, whole.n_leaves))
        color_of_leaf = np.empty(tree.n_leaves, np.int64)
        color_of_leaf[leaf_of_point] = branches
        captions = [str(count(size)) for size in np.bincount(leaf_of_point[points]).tolist()]
        x_title = "Cases in each branch"
        condensed = f"Only the top of the tree is drawn, down to {tree.n_leaves} branches."
        condensed += (
            f" It was built from {len(points):,} of the cases." if len(points) < results.n else ""
        )

    root = _grow(tree, color_of_leaf)
    order, paths = root.leaves, _draw(root)
    made, coming = tree.heights[: tree.n_leaves - k], tree.heights[tree.n_leaves - k :]
    below, above = float(made.max(initial=0)), float(coming.min())
    width, top = tree.n_leaves + 1, float(tree.heights.max())
    # After an inversion, no one height parts the merges that were made from the rest.
    is_level = below <= above and whole.of_cases is None
    cut = Series(f"Cut at {k} clusters", [(below + above) / 2] * 2, [0, width], line="dashed")
    series = [
        Series(cluster_title(each), *paths[each.number], each.number, "solid")
        for each in results.clusters
    ]
    series += [
        Series("Merges above the cut", *paths["gray"], "gray", "solid", in_legend=False),
        *([cut] if is_level else []),
        Series(
            "Leaves",
            [0] * len(order),
            list(range(1, width)),
            in_legend=False,
            captions=[captions[leaf] for leaf in order],
        ),
    ]
    chart = Chart(
        series,
        Axis(x_title, 0, width, numbers="none"),
        replace(round_axis("Merge height", 0, top), high=1.05 * top or 1),
    )
    return Figure(
        "Dendrogram", [chart], _note(results, "vertical", "from left to right", condensed)
    )


def labeled_dendrogram(results: Results, most: int = MOST_ON_THEIR_OWN_ROWS) -> Figure:
    """The tree on its side with each case's whole label, unless there are over `most` cases."""
    if results.n > most:
        return dendrogram(results)
    upright = dendrogram(results, most)
    (chart,) = upright.charts
    *lines, leaves = chart.series
    top = len(leaves.captions) + 1
    series = [
        replace(
            each,
            x=each.y,
            y=[min(max(top - (x or 0), 0.5), top - 0.5) for x in each.x or ()],
            in_legend=False,
        )
        for each in lines
    ]
    on_its_side = Chart(
        series, chart.y, Axis("", 0.5, top - 0.5, numbers="none"), row_labels=leaves.captions
    )
    note = join(
        [
            "Cases are labeled by "
            f"{'their row in the data' if chart.x.title == ROW_NUMBER else chart.x.title}.",
            _note(results, "horizontal", "from top to bottom", ""),
            "The dashed line is the cut." if any(each.line == "dashed" for each in lines) else "",
        ]
    )
    return Figure(upright.title, [on_its_side], note, color_key(results))


def _note(results: Results, lines: str, order: str, condensed: str) -> Text:
    moved = say(
        "Each branch has the color of the cluster that grew from it; *k*-means then moved "
        "{cases} to another cluster.",
        cases=counted(results.n_moved, "case", words=False),
    )
    reading = (
        f"Read only the heights: long {lines} lines mean well-separated groups, and the order "
        f"{order} means nothing."
    )
    return join([reading, condensed, moved if results.n_moved else ""])


def icicle(results: Results) -> Figure:
    """SPSS's icicle plot: a column for each case, and between two, one while they are together."""
    whole, branches = _tree_and_branches(results)
    points, n = results.cases.points, results.n
    root = _grow(whole.over_cases(points), branches[points])
    captions, x_title = _case_captions(results)

    def columns(node: _Node) -> list[tuple[Color, int, str]]:
        if not node.children:
            return [(node.color, n - 1, captions[node.leaves[0]])]
        left, right = map(columns, node.children)
        return [*left, (node.color, n - node.stage, " "), *right]

    drawn = columns(root)
    names: dict[Color, str] = {each.number: cluster_title(each) for each in results.clusters}
    names["gray"] = "Merges above the cut"
    series = [
        Series(
            name,
            [length if own == color else None for own, length, _ in drawn],
            color=color,
            mark="bar",
            in_legend=color != "gray",
        )
        for color, name in names.items()
    ]
    y = replace(round_axis("Number of clusters", 0, n - 1), high=n - 1, hangs=True)
    chart = Chart(
        series, Axis(x_title), replace(y, step=max(y.step or 1, 1)), [c for *_, c in drawn]
    )
    note = (
        "Read across at any number of clusters: cases are in one cluster where the columns between "
        "them reach down that far, and a white gap parts two clusters."
    )
    return Figure("Icicle plot", [chart], note)


def _tree_and_branches(results: Results) -> tuple[Tree, Ints]:
    """The branches give the cluster that each point's branch became."""
    tree, branches = results.fit.tree, results.solution.branches
    if tree is None or branches is None:
        raise ValueError("Only a hierarchical method has a tree.")
    return tree, branches


def _case_captions(results: Results) -> tuple[list[str], str]:
    labels, kind = case_labels(results)
    return short_labels(labels, LONGEST_CAPTION), kind


@dataclass(frozen=True)
class _Node:
    leaves: list[int]  # from left to right
    color: Color
    height: float = 0.0
    stage: int = 0
    children: tuple[_Node, ...] = ()


def _grow(tree: Tree, color_of_leaf: Ints) -> _Node:
    """The tree as nodes. A merge of two of the solution's clusters is gray, as are all above it."""
    nodes = {leaf: _Node([leaf], int(color) + 1) for leaf, color in enumerate(color_of_leaf)}
    merges = zip(tree.lowest_leaves().tolist(), tree.heights.tolist(), strict=True)
    for stage, ((one, other), height) in enumerate(merges, 1):
        left, right = sorted((nodes[one], nodes[other]), key=lambda n: color_of_leaf[n.leaves[0]])
        color = left.color if left.color == right.color else "gray"
        nodes[one] = _Node(left.leaves + right.leaves, color, height, stage, (left, right))
    return nodes[0]


def _draw(root: _Node) -> dict[Color, Path]:
    """The y and x of one line for each color.

    A line runs down each branch and back up it, and so needs no gaps, which programs draw in
    different ways.
    """
    lines: dict[Color, list[tuple[float, float]]] = {}

    def x_of(node: _Node) -> float:
        if not node.children:
            return root.leaves.index(node.leaves[0]) + 1
        return sum(map(x_of, node.children)) / 2

    def tour(node: _Node) -> list[tuple[float, float]]:
        """The path from a node's bar, round all below it that has its color, and back."""
        middle = (x_of(node), node.height)
        corners = [middle]
        for child in node.children:
            top = (x_of(child), node.height)
            # Under Russell and Rao's distance, identical cases can leave a cluster in pieces.
            if child.color == node.color or child.color in lines:
                corners += [top, *tour(child), top]
            else:
                corners.append(top)
                lines[child.color] = [top, *tour(child)]
        return [*corners, middle] if node.children else corners

    lines[root.color] = tour(root)
    return {color: ([y for _, y in line], [x for x, _ in line]) for color, line in lines.items()}
