"""The words and tables for the reference data with which the silhouette is compared."""

from collections.abc import Callable

import numpy as np

from clustersheet.analysis import Results
from clustersheet.checks.baselines import FEWEST_SETS_TO_JUDGE, Baseline, Spread
from clustersheet.checks.choose_k import Candidate
from clustersheet.checks.evidence import DECIDING
from clustersheet.document.blocks import Column, Row, Table
from clustersheet.document.numbers import Number, bounded, bounded_pair, count
from clustersheet.document.text import Piece, Text, counted, join, say


def baseline_kinds(results: Results) -> dict[str, str]:
    """What each baseline's data sets are."""
    several = len(results.variable_labels) > 1
    moments = "covariances" if results.options.standardize == "none" else "correlations"
    described = {
        "shuffled": "with each variable shuffled separately",
        "normal": "from one normal distribution"
        + (f" with the observed {moments}" if several else ""),
        "unimodal": "from one population with the observed "
        + ("rank correlations, with each variable’s distribution" if several else "distribution,")
        + " smoothed to a single peak and the most remote cases kept",
    }
    return {kind: described[kind] for kind in results.baselines}


def baselines_note(results: Results) -> Text:
    n_sets = results.options.null_sets
    kinds = [
        say(
            "{kind} data = {sets} {how}.",
            kind=kind.title(),
            sets=counted(n_sets, "data set"),
            how=how,
        )
        for kind, how in baseline_kinds(results).items()
    ]
    short = any(min(each.n_scored.values()) < n_sets for each in results.baselines.values())
    left_out = "A data set that could not be given so many clusters is left out of that row."
    size = results.subsample and say(
        "Each had {n} cases, as the subsample did.", n=count(results.subsample.points.n_cases)
    )
    return join([*kinds, size if kinds and size else "", left_out if short else ""])


def observed_name(results: Results) -> str:
    return "Your subsample" if results.subsample else "Your data"


def why_untested(results: Results) -> str:
    if results.stray_clusters:
        return "stray cases took a cluster of their own"
    if results.options.matrix:
        return "a square table has no variables in which to seek a valley"
    if results.options.null_sets < FEWEST_SETS_TO_JUDGE:
        return "too few reference data sets were asked for"
    return "there are too few cases"


def silhouette_table(results: Results) -> Table:
    ours, theirs = bounded_pair(results.evidence.silhouette, results.evidence.best_reference)
    rows = [
        Row(
            [
                observed_name(results),
                "",
                "",
                "",
                ours,
                "",
            ],
            highlight=True,
        )
    ]
    for kind, each in results.evidence.baselines.items():
        beaten = "No" if kind in results.evidence.unbeaten else "Yes"
        highest = Number(float(np.nanmax(each.best_by_set)), "bounded", theirs.decimals)
        cells: list[Piece] = [
            f"{kind.title()} data" + (", which do not decide" if kind not in DECIDING else ""),
            count(each.n_sets),
            count(results.evidence.n_reaching[kind]),
            bounded(float(np.nanmedian(each.best_by_set))),
            highest,
            beaten if results.evidence.can_judge else "Too few",
        ]
        rows.append(Row(cells))
    note = "Each set counts at its own best number of clusters, in a test at the 5% level."
    columns = [
        *map(Column, ("Data", "Data sets", "As high as yours")),
        *(Column(each, "Best silhouette") for each in ("Median", "Highest")),
        Column("Beaten", holds="words"),
    ]
    return Table("The silhouette against reference data", columns, rows, note)


def tables_by_k(results: Results) -> list[Table]:
    def table(
        title: str,
        observed: Callable[[Candidate], float],
        reference: Callable[[Baseline], dict[int, Spread]],
        note: Piece,
    ) -> Table:
        columns = [Column("Solution"), Column(observed_name(results))]
        for kind in results.baselines:
            columns += [Column(each, f"{kind.capitalize()} data") for each in ("Median", "Highest")]
        rows = []
        for k, row in results.checked.candidates.items():
            if k == 1:
                continue
            spreads = [reference(each)[k] for each in results.baselines.values()]
            values = [observed(row), *(v for each in spreads for v in (each.median, each.max))]
            rows.append(Row([f"{k} clusters", *map(bounded, values)], highlight=k == results.k))
        return Table(title, columns, rows, note)

    tables = [
        table(
            "Average silhouette",
            lambda row: row.silhouette,
            lambda baseline: baseline.silhouette,
            baselines_note(results),
        ),
        table(
            "Share of the variation between clusters",
            lambda row: row.share_between,
            lambda baseline: baseline.share_between,
            "Clustering makes this share large in any data, so compare it with the baselines and "
            "not with zero.",
        ),
    ]
    return tables if results.has_sums_of_squares else tables[:1]
