"""Reading further cases on the variables of a dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustersheet.arrays import Flags, Floats
from clustersheet.errors import DataError, listed, quoted
from clustersheet.options import Options, split_code
from clustersheet.prepare.dataset import Dataset
from clustersheet.prepare.steps.scales import Scale
from clustersheet.reading.grid import cell_text
from clustersheet.reading.screening import refusals
from clustersheet.reading.screening.codes import likely_codes
from clustersheet.reading.screening.totals import refuse_summary_rows
from clustersheet.reading.table import DataColumn, DataTable
from clustersheet.reading.values.cells import readings
from clustersheet.reading.values.column_reader import ColumnReader
from clustersheet.reading.values.variables import Variable, read_values


def read_new_cases(table: DataTable, original: Dataset, options: Options) -> Floats:
    """A row for each data row and a column for each input, NaN where missing."""
    if original.is_matrix:
        raise DataError("A square table has no variables, and so cannot place new cases.")
    columns = [each.column for each in original.inputs]
    codes = by_header(options.missing_codes, original.table, columns)
    options = replace(options, missing_codes=codes)
    read = read_inputs(table, original.inputs, options)
    screen_inputs(table, original.inputs, original.scales, read, [*original.read.T], options)
    return read


def matching_columns(table: DataTable, inputs: Sequence[Variable]) -> list[DataColumn]:
    """The table's column for each input, by its header."""
    columns = []
    for variable in inputs:
        if not (found := table.headed(variable.name)):
            raise DataError(
                f"The new cases have no column {quoted(variable.name)}. Their columns are "
                f"{table.listing()}."
            )
        columns += found
    return columns


def read_inputs(table: DataTable, inputs: Sequence[Variable], options: Options) -> Floats:
    """A row for each data row and a column for each input, NaN where missing."""
    pairs = zip(matching_columns(table, inputs), inputs, strict=True)
    reader = ColumnReader(table, options)
    return np.column_stack([read_values(reader, *pair) for pair in pairs])


def screen_inputs(
    table: DataTable,
    inputs: Sequence[Variable],
    scales: Sequence[Scale],
    read: Floats,
    ordinary: Sequence[Floats],
    options: Options,
) -> None:
    """Stop at whatever seems to be no case or no score. `ordinary` has known values by input."""
    columns, reader = matching_columns(table, inputs), ColumnReader(table, options)
    refuse_summary_rows(table, columns, read)
    new, known = {}, []
    for column, variable, values, old in zip(columns, inputs, read.T, ordinary, strict=True):
        if variable.kind == "nominal":
            _refuse_other_coding(reader, column, variable)
        elif variable.is_number and not variable.coding and not reader.trusts_odd_values(column):
            new[column] = values
            known.append(old)
    if new:
        is_code = _codes_beside(np.column_stack([*new.values()]), known)
        refusals.refuse_missing_codes(table, new, is_code, options)
    for scale in scales:
        scale.refuse_strays(table, columns, read)


def _codes_beside(new: Floats, known: Sequence[Floats]) -> Flags:
    """Which new cells hold likely codes. What the analyzed cases had is never one."""
    stacked = np.full((len(new) + max(map(len, known)), len(known)), np.nan)
    stacked[: len(new)] = new
    is_known = np.zeros(new.shape, bool)
    for at, old in enumerate(known):
        stacked[len(new) : len(new) + len(old), at] = old
        is_known[:, at] = np.isin(new[:, at], old)
    return likely_codes(stacked)[: len(new)] & ~is_known


def _refuse_other_coding(reader: ColumnReader, column: DataColumn, variable: Variable) -> None:
    """Stop at codes in place of labels, or the reverse, which would pass for new categories."""
    new = reader.categories(column).levels
    kinds = [{readings(level).is_number for level in each} for each in (variable.levels, new)]
    if new and kinds[0].isdisjoint(kinds[1]):
        raise DataError(
            f"The {column} holds {listed(map(quoted, new), 3)}, where the analyzed data had "
            f"{listed(map(quoted, variable.levels), 3)}. Write its categories as they were there."
        )


def refuse_other_decimal_mark(
    table: DataTable, column: DataColumn, read: Floats, known: Floats
) -> None:
    """Stop where texts such as 1,234 fit the known values better under the other decimal mark."""
    found, sizes = table.readings(column), abs(known[known != 0])
    doubtful = np.flatnonzero((abs(found.point - found.comma) > 0) & ~np.isnan(read))
    if found.decimal_marks or not (len(doubtful) and len(sizes)):
        return
    case = doubtful[np.argsort(abs(read[doubtful]))[len(doubtful) // 2]]  # a typical one
    taken = float(read[case])
    other = float(found.comma[case] if taken == found.point[case] else found.point[case])
    # The two readings are a thousandfold apart, so the order of magnitude tells them apart.
    taken_off, other_off = abs(np.log(np.abs([taken, other]) / np.median(sizes)))
    if other_off < taken_off:
        raise DataError(
            f"{table.locate(case, column)} holds {quoted(table.cells(column)[case])}, which could "
            f"be {cell_text(taken)} or, more like the analyzed data, {cell_text(other)}. Say which "
            "with --decimal point or comma, or store the column as numbers."
        )


def by_header(
    entries: Sequence[str], table: DataTable, columns: Sequence[DataColumn]
) -> tuple[str, ...]:
    """Entries such as B:99 with their columns named by header, so that they hold in other data.

    Those for other columns than these are left out.
    """
    return tuple(
        f"{column.name}:{code}" if reference else code
        for reference, code in map(split_code, entries)
        for column in (table.find(reference) if reference else columns[:1])
        if column in columns
    )
