"""Sheets with a line for each row of the source, in the source's order."""

from dataclasses import replace

import numpy as np

from clustersheet.analysis import Results
from clustersheet.arrays import Floats
from clustersheet.document.blocks import Field, Listing
from clustersheet.document.numbers import bounded, statistic
from clustersheet.document.text import say
from clustersheet.errors import listed
from clustersheet.prepare.dataset import Dataset
from clustersheet.reading.grid import cell_text, is_blank
from clustersheet.report.gathering import contributions
from clustersheet.report.names import WHOLE, is_listed_in_full


def case_listing(results: Results, name: str) -> Listing:
    cases, by_row = results.cases, results.dataset.by_row
    numbers = by_row(cases.labels + 1)
    fields = [Field("Cluster", numbers, WHOLE)]
    if results.k > 1:
        names = [number and results.clusters[number - 1].name for number in numbers]
        fields += [
            Field("Cluster name", names),
            Field("Silhouette", by_row(cases.silhouettes), bounded(0)),
            Field("Neighbor", by_row(cases.neighbors + 1), WHOLE),
        ]
        for number, chances in enumerate(
            () if results.probabilities is None else results.probabilities.T, 1
        ):
            fields.append(Field(f"Probability of {number}", by_row(chances), bounded(0)))
    if is_listed_in_full(results):
        fields += z_fields(results.dataset, cases.z)
    fields += (field for each in contributions(results) for field in each.case_columns(results))
    return listing_by_row(name, results.dataset, fields)


def z_fields(dataset: Dataset, z: Floats) -> list[Field]:
    return [
        Field(say("*z* {name}", name=variable.name), dataset.by_row(scores), statistic(0))
        for variable, scores in zip(dataset.variables, z.T, strict=True)
        if not (variable.levels or dataset.is_matrix)
    ]


def listing_by_row(name: str, dataset: Dataset, results: list[Field]) -> Listing:
    """A listing that keeps the source's empty and hidden rows, so that its columns line up."""
    table, id_column = dataset.table, dataset.id_column
    ids = [Field(id_column.name, table.labels(id_column))] if id_column else []
    every_row = range(min([table.rows[0], *table.unused]), max([table.rows[-1], *table.unused]) + 1)

    def spread(field: Field) -> Field:
        by_row = dict(zip(table.rows, field.values, strict=True))
        return replace(field, values=[*map(by_row.get, every_row)])

    fields = [Field("Row", [row + 1 for row in every_row], WHOLE)]
    fields += ids + results if len(every_row) == len(table.rows) else map(spread, ids + results)
    reasons = dict.fromkeys(table.unused, "Hidden, filtered out or not chosen")
    dropped = np.flatnonzero(~dataset.used).tolist()
    reasons |= {table.rows[case]: _why_left_out(dataset, case) for case in dropped}
    if reasons:
        fields.append(Field("Left out because", [*map(reasons.get, every_row)]))
    if kept := np.flatnonzero(dataset.used & np.isnan(dataset.read).any(axis=1)).tolist():
        gaps = {table.rows[case]: _gaps_in(dataset, case) for case in kept}
        fields.append(Field("Kept without", [*map(gaps.get, every_row)]))
    return Listing(name, fields, 1 + len(ids))


def _why_left_out(dataset: Dataset, case: int) -> str:
    if dataset.has_zero_weight[case]:
        return "Its weight is 0"
    if dataset.answered_enough[case]:
        return "Outlier, by its Mahalanobis distance"
    return f"Missing {_gaps_in(dataset, case)}"


def _gaps_in(dataset: Dataset, case: int) -> str:
    table, gaps = dataset.table, []
    for place in np.flatnonzero(np.isnan(dataset.read[case])):
        column = dataset.inputs[place].column
        cell = table.grid.cell(table.rows[case], column.index)
        holds = "empty" if is_blank(cell) else cell_text(cell)
        gaps.append(f"{column.name} ({column.letter}{table.rows[case] + 1}: {holds})")
    return listed(gaps, 3)
