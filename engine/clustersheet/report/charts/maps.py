"""Two pictures of the whole solution: where the cases lie, and how the clusters split."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustersheet.analysis import Results
from clustersheet.arrays import Floats, evenly_spaced
from clustersheet.document.blocks import Axis, Chart, Figure, Series
from clustersheet.document.numbers import percent
from clustersheet.document.text import say
from clustersheet.report.charts.axes import round_axis
from clustersheet.report.charts.cluster_charts import MOST_DOTS
from clustersheet.report.judgement import cluster_title
from clustersheet.report.names import case_labels
from clustersheet.stats.agreement import crosstab
from clustersheet.stats.moments import column_means, covariances

MOST_NAMED_DOTS = 60
LETTER, LINE = 0.016, 0.07  # of a label, as shares of the map's width and height
MOST_LEVELS = 8
MINOR_FLOW = 0.1  # of a cluster's cases, below which their source gets no line


def case_map(results: Results) -> list[Figure]:
    """The cases on the first two principal components of what was clustered."""
    sample = results.sample
    order = sample.canonical_order
    cases, weights = sample.predictors[order], results.points.case_mass
    if cases.shape[1] < 2:
        return []
    variances, axes = np.linalg.eigh(covariances(cases, weights))
    shares, axes = variances[:-3:-1] / variances.sum(), axes[:, :-3:-1]
    axes = axes * np.sign(axes[abs(axes).argmax(axis=0), [0, 1]])  # whose signs are arbitrary
    places = np.empty((results.n, 2))
    places[order] = (cases - column_means(cases, weights)) @ axes
    shown = order[evenly_spaced(results.n, min(results.n, MOST_DOTS))]
    is_named = results.n <= MOST_NAMED_DOTS
    labels = _legible(case_labels(results)[0], places) if is_named else []
    series = []
    for each in results.clusters:
        own = shown[results.cases.labels[shown] == each.number - 1]
        x, y = places[own].T.tolist()
        captions = [labels[case] for case in own] if is_named else []
        dots = Series(cluster_title(each), y, x, each.number, mark="point" if is_named else "dot")
        series += [replace(dots, captions=captions, is_captioned_above=True)] if x else []
    across, up = (
        round_axis(
            f"Component {at + 1} ({percent(shares[at], 0)})",
            own.min(),
            own.max() + 0.1 * is_named * np.ptp(own),
        )
        for at, own in enumerate(places[shown].T)
    )
    note = say(
        "The two directions in which the cases differ most, which hold {share} of their variation. "
        "Clusters that overlap here may differ in another.{some}",
        share=percent(shares.sum(), 0),
        some=f" Only {len(shown)} of the cases are shown."
        if len(shown) < results.n
        else " Labels that would overlap are left out." * ("" in labels),
    )
    return [Figure("Map of the cases", [Chart(series, across, up)], note)]


def _legible(labels: Sequence[str], places: Floats) -> list[str]:
    """The labels, with any that would run into another left empty. Outer cases come first."""
    x, y = (places / np.ptp(places, axis=0).clip(1e-300)).T
    halves = LETTER * (np.array([*map(len, labels)]) + 1) / 2
    kept = np.zeros(len(labels), bool)
    for case in np.argsort(-np.hypot(x, y), kind="stable"):
        is_near = (abs(y - y[case]) < LINE) & (abs(x - x[case]) < halves + halves[case])
        kept[case] = not (kept & is_near).any()
    return [label if is_kept else "" for label, is_kept in zip(labels, kept, strict=True)]


def splitting_chart(results: Results) -> list[Figure]:
    """A column of clusters for each k, joined to those that their cases came from."""
    ks = sorted(sorted(results.ks, key=lambda k: abs(k - results.k))[:MOST_LEVELS])
    if len(ks) < 2:
        return []
    before, before_k, heights = np.zeros(results.n, np.int64), ks[0] - 1, np.zeros(1)
    lines, dots = [], []
    for k in ks:
        labels = results.clustering.labels(k)
        counts = crosstab(before, labels, (len(heights), k))
        sizes = counts.sum(axis=0)
        # Each stands near where its cases came from, so that few lines cross.
        ranks = np.argsort(np.argsort(-(heights @ counts) / sizes, kind="stable"))
        own = (ks[-1] + k - 1) / 2 - ranks
        for source, target in (
            np.argwhere(counts >= MINOR_FLOW * sizes).tolist() if k > ks[0] else ()
        ):
            is_main = counts[source, target] == counts[:, target].max()
            ends = [float(heights[source]), float(own[target])]
            name = f"From {source + 1} of {before_k} to {target + 1} of {k}"
            lines.append(
                Series(
                    name,
                    ends,
                    [before_k, k],
                    "gray",
                    "solid" if is_main else "dotted",
                    in_legend=False,
                )
            )
        captions = [f"{at + 1} ({size:,})" for at, size in enumerate(sizes)]
        dots.append(
            Series(
                f"With {k} clusters",
                own.tolist(),
                [k] * k,
                "ink",
                mark="highlight" if k == results.k else "point",
                in_legend=False,
                captions=captions,
                is_captioned_above=True,
            )
        )
        before, before_k, heights = labels, k, own.astype(np.float64)
    x = Axis("Number of clusters", ks[0] - 1, ks[-1] + 1, 1)
    chart = Chart([*lines, *dots], x, Axis("", 0, ks[-1], numbers="none"))
    note = (
        "Each dot is a cluster, with its number and size. A solid line leads from the main source "
        "of its cases, and a dotted one from any other that gave a tenth. Large dots are reported."
    )
    return [Figure("How the clusters split as their number grows", [chart], note)]
