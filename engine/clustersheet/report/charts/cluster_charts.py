"""The charts of what the clusters look like."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np

from clustersheet.analysis import Results
from clustersheet.analysis.naming import short_labels
from clustersheet.document.blocks import Axis, Chart, Figure, Series
from clustersheet.document.numbers import count
from clustersheet.document.text import Span, Text, capitalized, join, say
from clustersheet.report.charts.axes import members_in_order, round_axis
from clustersheet.report.judgement import cluster_title

# What keeps charts legible, and workbooks quick to open.
MOST_DOTS = 600
MOST_PROFILE_VARIABLES = 24
MOST_PAIRED_VARIABLES = 4
FEW_VALUES = 30  # a variable with no more piles its dots on top of each other


def color_key(results: Results) -> Text:
    return join(
        [
            Text((Span("■\u00a0", cluster=each.number), Span(cluster_title(each))))
            for each in results.clusters
        ],
        "     ",
    )


def _most_telling(results: Results, most: int, *, shares: bool = False) -> tuple[list[int], int]:
    """The features of one kind on which the clusters differ most, and how many there are."""
    between = sum(cluster.size * np.nan_to_num(cluster.z) ** 2 for cluster in results.clusters)
    ranked = np.lexsort((results.sample.feature_ranks, -np.asarray(between))).tolist()
    of_kind = [at for at in ranked if results.features[at].is_share == shares]
    return sorted(of_kind[:most]), len(of_kind)


def profile_charts(results: Results) -> list[Figure]:
    """One chart for the variables that are numbers, and one for the categories."""
    labels, figures = short_labels([each.label for each in results.features]), []
    for shares in (False, True):
        shown, available = _most_telling(results, MOST_PROFILE_VARIABLES, shares=shares)
        if not shown:
            continue
        heights = np.array(
            [[c.scores[at].mean if shares else c.z[at] for at in shown] for c in results.clusters]
        )
        lines = [[None if math.isnan(y) else y for y in row] for row in heights.tolist()]
        series = [
            Series(cluster_title(each), line, None, each.number, "solid", "point")
            for each, line in zip(results.clusters, lines, strict=True)
        ]
        if shares and results.family.is_model:
            y, title = Axis("Probability", 0, 1, 0.2, "bounded"), "Item-response probabilities"
            note = "The probability that a case in each cluster gives each answer."
        elif shares:
            series = [replace(each, line=None, mark="column") for each in series]
            y, title = Axis("Share of the cluster", 0, 1, 0.2, "percent"), "Categories by cluster"
            note = "The share of each cluster’s cases that are in each category."
        else:
            reach = float(np.nanmax(abs(heights)))
            y, title = round_axis("Mean z score", -reach, reach), "Cluster profiles"
            note = "Each cluster’s mean, in standard deviations above or below the sample mean (0)."
            note += (
                " That is after transforming or centering." if results.sample.is_reshaped else ""
            )
        note += " The cases are weighted." if results.sample.weights is not None else ""
        if len(shown) < available:
            noun = "categories" if shares else "variables"
            note += f" The {len(shown)} {noun} on which the clusters differ most are shown."
        chart = Chart(series, Axis(""), y, [capitalized(labels[at]) for at in shown])
        figures.append(Figure(title, [chart], note))
    return figures


def pair_charts(results: Results) -> list[Figure]:
    cases, labels = results.cases, short_labels([each.label for each in results.features])
    variables, available = _most_telling(results, MOST_PAIRED_VARIABLES)
    if not variables:
        return []
    random = np.random.default_rng(results.options.seed)
    members = [
        random.permutation(each)[: math.ceil(len(each) * MOST_DOTS / results.n)]
        for each in members_in_order(results, cases.points)
    ]
    raw = results.sample.described
    dots, axes, nudged = {}, {}, False
    for variable in sorted(variables, key=lambda variable: results.sample.feature_ranks[variable]):
        values = np.unique(raw[~np.isnan(raw[:, variable]), variable])
        tied = len(values) <= min(FEW_VALUES, results.n / 3)
        nudge = 0.3 * float(np.median(np.diff(values))) if tied else 0.0
        nudged |= tied
        dots[variable] = [
            (raw[each, variable] + random.uniform(-nudge, nudge, len(each))).tolist()
            for each in members
        ]
        axes[variable] = round_axis(
            capitalized(labels[variable]), values[0] - nudge, values[-1] + nudge
        )
    plots = list(combinations(variables, 2))
    if not plots:  # a lone variable is set against the cluster number
        dots[-1] = [[float(number)] * len(each) for number, each in enumerate(members, 1)]
        axes[-1], plots = Axis("Cluster", 0, results.k + 1, 1), [(variables[0], -1)]
    charts = [
        Chart(
            [
                Series(
                    cluster_title(each), *_with_both(y, x), each.number, mark="dot", in_legend=False
                )
                for each, x, y in zip(results.clusters, dots[across], dots[up], strict=True)
            ],
            axes[across],
            axes[up],
        )
        for across, up in plots
    ]
    n_shown = sum(map(len, members))
    note = join(
        [
            "Each mark is a case, in the original units.",
            "A case that lacks either value has no mark." if results.points.has_gaps else "",
            "The method suits round clouds of similar spread, and may cut through long or curved "
            "ones."
            if results.method.ends_with_kmeans or results.family.linkage == "ward"
            else "",
            say(
                "A random {some} of the {n} cases are shown.",
                some=count(n_shown),
                n=count(results.n),
            )
            if n_shown < results.n
            else "",
            f"These are the {len(variables)} variables on which the clusters differ most."
            if len(variables) < available
            else "",
            "Marks are nudged at random so that equal scores do not hide each other."
            if nudged
            else "",
        ]
    )
    title = "Variables in pairs" if available > 1 else "Scores by cluster"
    return [Figure(title, charts, note, color_key(results))]


def _with_both(y: list[float], x: list[float]) -> tuple[list[float], list[float]]:
    """The cases that have both values."""
    pairs = [pair for pair in zip(y, x, strict=True) if not math.isnan(sum(pair))]
    return [up for up, _ in pairs], [across for _, across in pairs]
