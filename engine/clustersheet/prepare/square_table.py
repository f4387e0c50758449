"""Reading a square table of distances or similarities.

Each case's row of distances stands in for its variables. Its own cell is marked by −1, which says
whose row it is in any order or subset, so every method and check takes these rows as usual.
"""

from collections.abc import Sequence

import numpy as np

from clustersheet.arrays import Flags, Floats
from clustersheet.errors import DataError
from clustersheet.options import fold
from clustersheet.reading.grid import cell_text
from clustersheet.reading.table import DataColumn
from clustersheet.reading.values.column_reader import ColumnReader

MOST_IN_A_TABLE = 500  # cases
OWN_CELL = -1.0
ROUNDING = 1e-6  # of the largest value, by which two cells for one pair may differ


def read_square_table(reader: ColumnReader, columns: Sequence[DataColumn]) -> Floats:
    """A row for each data row, and a column for each of `columns`. One triangle is enough."""
    table, kind = reader.table, reader.options.matrix
    if len(table.rows) != len(columns):
        raise DataError(
            f"A square table needs a column for each row, but there are {len(table.rows):,} rows "
            f"and {len(columns):,} chosen columns. Choose all of its columns, and make the one "
            "with the labels the id."
        )
    own = _own_columns(reader, columns)
    given = np.column_stack([reader.numbers(columns[at]) for at in own])

    def refuse(is_wrong: Flags, fault: str) -> None:
        for row, at in np.argwhere(is_wrong)[:1].tolist():
            twin = table.grid.address(table.rows[at], columns[own[row]].index)
            raise DataError(f"{table.locate(row, columns[own[at]])} {fault.format(twin=twin)}")

    is_own, tolerance = np.eye(len(given), dtype=bool), ROUNDING * np.nan_to_num(abs(given)).max()
    values = np.fmax(given, given.T)
    refuse(
        abs(given - given.T) > tolerance,
        "differs from {twin}, which is for the same pair. Make them equal, or empty one triangle.",
    )
    refuse(np.isnan(values) & ~is_own, "is empty, and so is {twin}. Every pair needs a value.")
    if kind == "similarities":
        refuse(
            is_own & (values < np.nanmax(values, axis=1) - tolerance),
            "says that a case is less like itself than like another. If these are distances, say "
            "so (--matrix).",
        )
        values = np.nanmax(values) - values
    else:
        refuse(
            is_own & (abs(values) > tolerance),
            "is a case's distance to itself, and should be 0. If these are similarities, say so "
            "(--matrix).",
        )
        refuse(given < -tolerance, "is negative, which no distance can be.")
    if len(values) > 2 and not np.ptp(values[~is_own]):
        raise DataError(
            "Every pair in the square table has the same value, so nothing can be clustered."
        )
    return np.where(is_own, OWN_CELL, values.clip(0))[:, np.argsort(own)]


def _own_columns(reader: ColumnReader, columns: Sequence[DataColumn]) -> list[int]:
    """Each row's place among the columns: by label if those are the headers, or in order."""
    table, headers = reader.table, [fold(each.header) for each in columns]
    for column in table.columns:
        labels = [fold(cell_text(cell)) for cell in table.cells(column)]
        if column not in columns and sorted(labels) == sorted({*headers}):
            return [*map(headers.index, labels)]
    return sorted(range(len(columns)), key=lambda at: columns[at].index)
