"""The Cases sheet: a line for each row of the source, in the source's order."""

from dataclasses import replace

import numpy as np

from clustersheet.analysis import Results
from clustersheet.analysis.export import export_cases
from clustersheet.data.grid import cell_text, is_blank
from clustersheet.errors import listed
from clustersheet.report.blocks import Field, Listing
from clustersheet.report.numbers import bounded, plain_number, statistic
from clustersheet.report.text import say


def case_listing(results: Results, name: str) -> Listing:
    cases, dataset, whole = export_cases(results), results.dataset, plain_number(0)
    fields = [Field("Row", cases["row"], whole)]
    if dataset.id_column:
        fields.append(Field(dataset.id_column.name, dataset.table.labels(dataset.id_column)))
    n_frozen = len(fields)
    names = [number and results.clusters[number - 1].name for number in cases["cluster"]]
    fields += [
        Field("Cluster", cases["cluster"], whole),
        Field("Cluster name", names),
        Field("Silhouette", cases["silhouette"], bounded(0)),
        Field("Neighbor", cases["neighbor"], whole),
        *(Field(say("*z* {name}", name=key), z, statistic(0)) for key, z in cases["z"].items()),
    ]
    if dataset.n_dropped:
        reasons = [
            None if used else _why_left_out(results, row) for row, used in enumerate(dataset.used)
        ]
        fields.append(Field("Left out because", reasons))
    return Listing(name, _with_spacers(fields, cases["row"]), n_frozen)


def _with_spacers(fields: list[Field], rows: list[int]) -> list[Field]:
    """Keep the source's empty rows, so that a column pasted beside the data lines up with it."""
    every_row = range(rows[0], rows[-1] + 1)
    if len(every_row) == len(rows):
        return fields
    by_row = [dict(zip(rows, field.values, strict=True)) for field in fields]
    by_row[0] = {row: row for row in every_row}
    return [
        replace(field, values=[values.get(row) for row in every_row])
        for field, values in zip(fields, by_row, strict=True)
    ]


def _why_left_out(results: Results, case: int) -> str:
    table = results.dataset.table
    gaps = []
    for place in np.flatnonzero(np.isnan(results.dataset.values[case])):
        column = results.dataset.variables[place].column
        cell = table.grid.cell(table.rows[case], column.index)
        holds = "empty" if is_blank(cell) else cell_text(cell)
        gaps.append(f"{column.name} ({column.letter}{table.rows[case] + 1}: {holds})")
    return f"Missing {listed(gaps, 3)}"
