"""The top of the tree as a chart of straight lines."""

from dataclasses import dataclass, replace

import numpy as np

from clustersheet.analysis import Results
from clustersheet.arrays import Ints
from clustersheet.data.grid import cell_text
from clustersheet.methods.tree import Tree
from clustersheet.report.blocks import Axis, Chart, Color, Figure, Series
from clustersheet.report.figures import round_axis
from clustersheet.report.judgement import cluster_title
from clustersheet.report.numbers import count
from clustersheet.report.text import counted, join, say

MOST_LEAVES = 40
LONGEST_CAPTION = 10

Path = tuple[list[float], list[float]]


def dendrogram(results: Results, whole: Tree, branches: Ints) -> Figure:
    """`branches` gives the cluster that each point's branch became."""
    k, points = results.k, results.cases.points
    if results.n <= MOST_LEAVES:
        tree, color_of_leaf = whole.over_cases(points), branches[points]
        captions, x_title = _case_captions(results)
        condensed = ""
    else:
        leaf_of_point, tree = whole.top(min(MOST_LEAVES, whole.n_leaves))
        color_of_leaf = np.empty(tree.n_leaves, np.int64)
        color_of_leaf[leaf_of_point] = branches
        captions = [str(count(size)) for size in np.bincount(leaf_of_point[points])]
        x_title = "Cases in each branch"
        condensed = f"Only the top of the tree is drawn, down to {tree.n_leaves} branches."

    order, paths = _draw(tree, color_of_leaf, k)
    cut = (tree.height_into(k) + tree.height_into(k - 1)) / 2
    width, top = tree.n_leaves + 1, float(tree.heights[-1])
    series = [
        Series(cluster_title(each), *paths[each.number], each.number, "solid")
        for each in results.clusters
    ]
    series += [
        Series("Merges above the cut", *paths["gray"], "gray", "solid", in_legend=False),
        Series(f"Cut at {k} clusters", [cut, cut], [0, width], line="dashed"),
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
        replace(round_axis("Merge height", 0, top), high=1.05 * top),
    )
    moved = say(
        "Each branch has the color of the cluster that grew from it; *k*-means then moved "
        "{cases} to another cluster.",
        cases=counted(results.n_moved, "case", words=False),
    )
    note = join(
        [
            "Read only the heights: long vertical lines mean well-separated groups, and the order "
            "from left to right means nothing.",
            condensed,
            moved if results.n_moved else "",
        ]
    )
    return Figure("Dendrogram", [chart], note)


def _case_captions(results: Results) -> tuple[list[str], str]:
    table, id_column = results.dataset.table, results.dataset.id_column
    if id_column is None:
        return [str(table.rows[row] + 1) for row in results.cases.rows], "Row"
    ids = [cell_text(cell) or "?" for cell in table.cells(id_column)]
    short = [i if len(i) <= LONGEST_CAPTION else "…" + i[1 - LONGEST_CAPTION :] for i in ids]
    return [short[row] for row in results.cases.rows], id_column.name


@dataclass(frozen=True)
class _Node:
    leaves: list[int]  # from left to right
    color: Color
    height: float = 0.0
    children: tuple["_Node", ...] = ()


def _draw(tree: Tree, color_of_leaf: Ints, k: int) -> tuple[list[int], dict[Color, Path]]:
    """The leaves from left to right, and the y and x of one line for each color.

    A line runs down each branch and back up it, and so needs no gaps, which programs draw in
    different ways.
    """
    nodes = {leaf: _Node([leaf], int(color) + 1) for leaf, color in enumerate(color_of_leaf)}
    merges = zip(tree.lowest_leaves().tolist(), tree.heights.tolist(), strict=True)
    for stage, ((one, other), height) in enumerate(merges):
        left, right = sorted((nodes[one], nodes[other]), key=lambda n: color_of_leaf[n.leaves[0]])
        color: Color = "gray" if stage >= tree.n_leaves - k else left.color
        nodes[one] = _Node(left.leaves + right.leaves, color, height, (left, right))
    root, lines = nodes[0], {}

    def x_of(node: _Node) -> float:
        if not node.children:
            return root.leaves.index(node.leaves[0]) + 1
        return sum(map(x_of, node.children)) / 2

    def tour(node: _Node) -> list[tuple[float, float]]:
        """From the middle of a node's bar, round all below it that has its color, and back."""
        middle = (x_of(node), node.height)
        corners = [middle]
        for child in node.children:
            top = (x_of(child), node.height)
            if child.color == node.color:
                corners += [top, *tour(child), top]
            else:
                corners.append(top)
                lines[child.color] = [top, *tour(child)]
        return [*corners, middle] if node.children else corners

    lines[root.color] = tour(root)
    paths = {color: ([y for _, y in line], [x for x, _ in line]) for color, line in lines.items()}
    return root.leaves, paths
