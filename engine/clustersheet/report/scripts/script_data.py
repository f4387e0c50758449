"""How a script must read a CSV of the data sheet to get the values that were clustered.

Columns are taken by place and named by letter, so no header can become code.
"""

import math
import re
from dataclasses import dataclass

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.prepare.dataset import Dataset
from clustersheet.reading.grid import Cell, cell_text, column_letter, unbroken_runs
from clustersheet.reading.table import DataColumn, DataTable
from clustersheet.reading.values.cells import readings
from clustersheet.reading.values.variables import Variable

_PLAIN_NUMBER = re.compile(r"\s*[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?\s*")


@dataclass(frozen=True)
class Input:
    variable: Variable
    place: int  # on the sheet, from 1
    codes: dict[str, float]  # for each spelling of a category; empty for a column of numbers
    missing: tuple[float, ...]  # numbers that stand for no answer
    needs_retyping: bool  # whether it has numbers, such as "45%" or times, that only we can read

    @property
    def name(self) -> str:
        return "col_" + column_letter(self.place - 1)


@dataclass(frozen=True)
class Average:
    name: str
    label: str
    items: list[str]
    terms: list[str]  # the items as arithmetic, reversed where they are
    fewest: int  # of the items that a score needs


@dataclass(frozen=True)
class ScriptData:
    inputs: list[Input]
    averages: list[Average]
    variables: dict[str, Variable]  # what is clustered, by its name in the script
    rows: list[tuple[int, int]]  # the first and last of each run of cases

    @classmethod
    def of(cls, dataset: Dataset) -> ScriptData:
        table = dataset.table
        inputs = [_input(table, *each) for each in zip(dataset.inputs, dataset.read.T, strict=True)]
        names = {each.variable.column: each.name for each in inputs}
        averages = []
        for number, scale in enumerate(dataset.scales, 1):
            items = [inputs[place].name for place in scale.places]
            terms = [
                f"({cell_text(scale.pivot)} - {item})" if is_reversed else item
                for item, is_reversed in zip(items, scale.is_reversed, strict=True)
            ]
            averages.append(Average(f"scale{number}", scale.name, items, terms, scale.fewest_items))
            names[scale.as_variable(dataset.inputs).column] = averages[-1].name
        return cls(
            inputs,
            averages,
            {names[each.column]: each for each in dataset.variables},
            _runs(dataset),
        )

    def of_kind(self, kind: str) -> list[str]:
        return [name for name, variable in self.variables.items() if variable.kind == kind]

    @property
    def missing_codes(self) -> dict[tuple[float, ...], list[str]]:
        """The columns that have each set of codes."""
        columns: dict[tuple[float, ...], list[str]] = {}
        for each in self.inputs:
            if each.missing:
                columns.setdefault(each.missing, []).append(each.name)
        return columns


def _runs(dataset: Dataset) -> list[tuple[int, int]]:
    """The first and last row of each run of cases.

    Listwise deletion drops the empty rows among the cases, unless blanks are answers.
    """
    table = dataset.table
    spanned = range(table.rows[0], table.rows[-1] + 1)
    left_out = table.unused.union(table.skipped)
    if all(each.is_tick_box for each in dataset.inputs):
        left_out = frozenset(spanned).difference(table.rows)
    numbers = (table.grid.row_number(row) for row in spanned if row not in left_out)
    return [(run[0], run[-1]) for run in unbroken_runs(numbers)]


def _input(table: DataTable, variable: Variable, values: Floats) -> Input:
    """How to read a column, from what its cells were read as, so that no rule is stated twice."""
    grid = table.grid
    place = sheet_place(table, variable.column)
    cells = table.cells(variable.column)
    absent = {cells[case] for case in np.flatnonzero(np.isnan(values)).tolist()}
    numbers = {_plain(cell) or readings(cell).point for cell in absent}
    missing = tuple(sorted(number for number in numbers if number is not None))
    is_number = variable.is_number and not variable.coding
    if is_number and grid.sheet is None:  # then the Data sheet holds plain numbers
        return Input(variable, place, {}, missing, False)
    # TRUE is spelled otherwise than 1, but a dictionary takes them for one key.
    present = {
        cell_text(cell) if isinstance(cell, bool) else cell: value
        for cell, value in zip(cells, values.tolist(), strict=True)
        if not math.isnan(value)
    }
    are_plain = all(cell == value or _is_plainly(cell, value) for cell, value in present.items())
    if is_number or are_plain:
        return Input(variable, place, {}, missing, not are_plain)
    codes = sorted((value, text) for cell, value in present.items() for text in _spellings(cell))
    return Input(variable, place, {text: value for value, text in codes}, (), False)


def _plain(cell: Cell) -> float | None:
    """What a script makes of a cell."""
    if not isinstance(cell, str):
        return None if readings(cell).unit else readings(cell).point  # a time has a unit
    return float(cell.replace(",", ".")) if _PLAIN_NUMBER.fullmatch(cell) else None


def _is_plainly(cell: Cell, value: float) -> bool:
    plain = _plain(cell)
    return plain is not None and abs(plain - value) <= 1e-12 * abs(value)


def _spellings(cell: Cell) -> set[str]:
    """A cell's text as typed, and as a spreadsheet would write it if it is a number."""
    typed = cell.strip(" \t\r\n") if isinstance(cell, str) else cell_text(cell)
    number = readings(cell).point
    return {typed} if number is None else {typed, cell_text(number)}


def sheet_place(table: DataTable, column: DataColumn) -> int:
    """A column's number on its sheet, from 1."""
    return 1 + (table.grid.places[column.index] if table.grid.places else column.index)
