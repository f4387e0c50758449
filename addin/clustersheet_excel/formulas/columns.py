"""Reading arguments that go with other cases: labels, outcomes and new cases."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.errors import DataError, quoted
from clustersheet.options import Options
from clustersheet.prepare.new_cases import read_new_cases
from clustersheet.prepare.sample import Sample
from clustersheet.reading.grid import cell_text
from clustersheet.reading.layout.finding import find_table
from clustersheet.reading.table import DataColumn, DataTable
from clustersheet.reading.values.categories import Categories
from clustersheet.reading.values.cells import is_error, is_missing, readings
from clustersheet.reading.values.column_reader import ColumnReader
from clustersheet_excel.formulas.arguments import Block

MOST_GROUPS = 50
MOST_HEADINGS = 4  # a title and three header rows


@dataclass(frozen=True)
class Side:
    """One of two arguments that must line up. Its other rows are empty or missing."""

    block: Block
    headings: list[int]
    cases: Sequence[int]

    @classmethod
    def of_table(cls, block: Block, table: DataTable) -> Side:
        headings = [] if table.header_row is None else [table.header_row]
        return cls(block, headings, table.rows)

    @classmethod
    def of_column(cls, block: Block, options: Options) -> Side:
        """One column, whose headings are the texts at its top that occur nowhere else in it."""
        if block.width != 1:
            raise DataError(f"The argument {block.name} takes one column, not {block.width}.")
        if block.name != "outcome":
            _refuse_failures(block)
        cells = [cell for (cell,) in block.grid.rows]
        filled = [row for row, cell in enumerate(cells) if not is_missing(cell, numeric=False)]
        uses, count = Counter(cells), int(bool(options.header))
        most = 0 if options.header is False else min(MOST_HEADINGS, len(filled))
        while count < most:
            cell = cells[filled[count]]
            if readings(cell).is_number or uses[cell] > 1:
                break
            count += 1
        cases = set(filled[count:])
        for top, _, bottom, _ in block.grid.merged:
            # One column cannot show whether those rows are several cases or one tall case.
            if bottom > top and top in cases:
                raise DataError(
                    f"{block.where(top, 0)} is merged with the cells under it. Unmerge them, and "
                    "give each case its own value."
                )
        return cls(block, filled[:count], filled[count:])

    def column(self, rows: Sequence[int]) -> DataTable:
        """These rows of a column as a table. Those beyond its ends are empty."""
        grid = self.block.grid
        padded = [*grid.rows, *[[None]] * (max(rows, default=0) + 2 - len(grid.rows)), [None]]
        header = cell_text(grid.cell(self.headings[0], 0)) if self.headings else ""
        column = DataColumn(0, grid.letter(0), header, header or self.block.name)
        inside = [row if row >= 0 else len(padded) - 1 for row in rows]
        return DataTable(replace(grid, rows=padded), None, (column,), inside)


def _refuse_failures(block: Block) -> None:
    """Stop at a formula that failed. #N/A only marks a case that was left out."""
    for row, cells in enumerate(block.grid.rows):
        for at, cell in enumerate(cells):
            if is_error(cell) and cell != "#N/A":
                raise DataError(f"{block.where(row, at)} is {cell}. Mend that formula first.")


def beside_cases(lead: Side, other: Side) -> DataTable:
    """The other's cells for the lead's cases. A doubt stops it, since ranges that are a row apart
    would pair every case with its neighbor."""
    shift = _shift(lead, other)
    for side, rival, step in (lead, other, shift), (other, lead, -shift):
        if clash := [row for row in side.headings if row + step in rival.cases]:
            raise DataError(
                f"{side.block.where(clash[0], 0)} looks like a header, "
                f"{quoted(side.block.grid.cell(clash[0], 0))}, but stands beside a case in "
                f"{rival.block.name}. Give both a header or neither. If it is no header, set the "
                "option header to no."
            )
    return other.column([row + shift for row in lead.cases])


def _shift(lead: Side, other: Side) -> int:
    """What to add to a row of the lead for the other's row beside it."""
    one, two = lead.block, other.block
    if one.open_ended or two.open_ended:
        # A whole column stands for the same rows of the sheet.
        on_one_sheet = one.grid.sheet == two.grid.sheet
        if on_one_sheet or (one.open_ended and two.open_ended):
            return one.grid.top - two.grid.top
    surplus = two.height - one.height
    taller, shorter = (other, lead) if surplus > 0 else (lead, other)
    above = (
        taller.headings and not shorter.headings and abs(surplus) <= min(taller.cases, default=0)
    )
    if surplus and not (above and abs(surplus) > taller.headings[-1]):
        raise DataError(
            f"The argument {one.name} has {one.height:,} rows and {two.name} has {two.height:,}. "
            "Give both the same rows, so that the cases line up."
        )
    return surplus


def groups_in(column: DataTable) -> Categories:
    groups = ColumnReader(column, Options()).categories(column.columns[0])
    if not 2 <= len(groups.levels) <= MOST_GROUPS:
        raise DataError(
            f"The labels in {column.columns[0]} name {len(groups.levels):,} different groups. "
            f"There must be from 2 to {MOST_GROUPS}."
        )
    return groups


def probabilities_in(block: Block) -> tuple[Side, Floats]:
    """The rows that give a probability for each cluster, and those probabilities."""
    _refuse_failures(block)
    rows = block.grid.rows
    numbers = np.array([[readings(cell).point for cell in cells] for cells in rows], np.float64)
    cases = np.flatnonzero(~np.isnan(numbers).all(axis=1)).tolist()
    found = numbers[cases]
    are_chances = (found >= 0).all() and (abs(found.sum(axis=1) - 1) < 0.02).all()
    if not (cases and are_chances and len({*found.argmax(axis=1).tolist()}) == block.width):
        raise DataError(
            f"The argument {block.name} takes one column, not {block.width}, unless each of its "
            "rows holds probabilities that add up to 1, as CLUSTER_PROBABILITIES gives them."
        )
    headings = [row for row in range(cases[0]) if not all(map(is_missing, rows[row]))]
    return Side(block, headings, cases), found


def new_cases(block: Block, sample: Sample, options: Options) -> tuple[DataTable, Floats]:
    """The table of new cases, and its values with a column for each of the sample's inputs."""
    original, variables = sample.dataset.table, sample.dataset.inputs
    if all(map(is_missing, chain.from_iterable(block.grid.rows))):
        _refuse_failures(block)
    # A header here is one that names the variables, be they years. Other words are answers.
    names = {variable.column.header for variable in variables}
    has_names = any(names <= {*map(cell_text, cells)} for cells in block.grid.rows[:MOST_HEADINGS])
    header = True if has_names else False if block.height == 1 else None
    table = find_table(block.grid, Options(header=header))
    if table.header_row is not None and original.header_row is None:
        raise DataError(
            "new_data has a header row but data has none, so their columns cannot be matched. "
            "Give both a header row, or leave it out of new_data to match by position."
        )
    if table.header_row is None:
        if block.width == len(original.grid.places):
            twins = {column.index: column for column in original.columns}
        elif block.width == len(variables):
            twins = dict(enumerate(each.column for each in variables))
        else:
            raise DataError(
                f"new_data has {block.width} columns, but the clusters have {len(variables)} "
                "variables. Give both the same columns, or give both a header row."
            )
        columns = (replace(c, index=at, letter=block.grid.letter(at)) for at, c in twins.items())
        table = replace(table, columns=tuple(columns))
    return table, read_new_cases(table, sample.dataset, options)
