"""The chosen columns of a table as numbers, and which of its rows are used."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.prepare.pipeline import Pipeline, Rule, fewest_answers
from clustersheet.prepare.steps.scales import Scale, scales_in
from clustersheet.prepare.weights import Weights, times_each_row, weighted_cases
from clustersheet.reading.grid import cell_text
from clustersheet.reading.limits import MOST_ROWS
from clustersheet.reading.screening import refusals
from clustersheet.reading.table import DataColumn, DataTable
from clustersheet.reading.values.categories import Categories
from clustersheet.reading.values.column_reader import ColumnReader
from clustersheet.reading.values.variables import Variable

MOST_CASES = MOST_ROWS - 1  # under a header


class Battery(NamedTuple):
    """A scale with its items' answers."""

    scale: Scale
    inputs: Sequence[Variable]  # among which the scale has its items' places
    read: Floats  # every data row × input


@dataclass(frozen=True, eq=False)
class Outcome:
    """A variable that is not clustered, but is compared across the clusters or predicts them."""

    column: DataColumn
    label: str
    values: Floats | Categories  # for every data row
    battery: Battery | None = None  # if it is the mean of some items

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def numbers(self) -> Floats:
        """The values, or the categories' codes, with NaN where there is none."""
        if isinstance(self.values, Categories):
            return np.where(self.values.codes < 0, np.nan, self.values.codes)
        return self.values

    @property
    def items(self) -> list[Variable]:
        return [self.battery.inputs[at] for at in self.battery.scale.places] if self.battery else []


@dataclass(frozen=True)
class Dataset:
    reader: ColumnReader
    inputs: tuple[Variable, ...]  # the columns that were read, items included
    read: Floats  # every data row × input, NaN where missing
    scoring: Pipeline[Rule]  # from the inputs to the variables
    outcomes: tuple[Outcome, ...]
    id_column: DataColumn | None
    weights: Weights | None = None
    min_answered: float = 1.0  # the share of the variables that a case needs
    outliers: tuple[int, ...] = ()  # data rows that were left out as such
    predictors: tuple[Outcome, ...] = ()

    @property
    def table(self) -> DataTable:
        return self.reader.table

    @property
    def is_matrix(self) -> bool:
        """Whether its variables are the columns of a square table, and so describe nothing."""
        return bool(self.reader.options.matrix)

    @property
    def scales(self) -> list[Scale]:
        return scales_in(self.scoring)

    @property
    def batteries(self) -> list[Battery]:
        """The scales that are clustered, and then those that are outcomes."""
        clustered = [Battery(scale, self.inputs, self.read) for scale in self.scales]
        return clustered + [each.battery for each in self.outcomes if each.battery]

    @property
    def worded_columns(self) -> list[Variable]:
        items = (item for outcome in self.outcomes for item in outcome.items)
        return [each for each in (*self.inputs, *items) if each.coding]

    @property
    def analyzed_columns(self) -> list[DataColumn]:
        """The table's columns whose values go into the results."""
        outcomes = (c for o in self.outcomes for c in [i.column for i in o.items] or [o.column])
        weights = [self.weights.column] if self.weights else []
        predictors = (each.column for each in self.predictors)
        return [
            *dict.fromkeys(
                [*(each.column for each in self.inputs), *outcomes, *predictors, *weights]
            )
        ]

    @cached_property
    def variables(self) -> Sequence[Variable]:
        return self.scoring.variables(self.inputs)

    @cached_property
    def values(self) -> Floats:
        """Every data row × variable, NaN where missing."""
        return self.scoring.apply(self.read)

    @cached_property
    def answered_enough(self) -> Flags:
        """Which rows can be clustered. Outcomes have no say, so adding one changes no cluster."""
        return has_enough(self.values, self.min_answered)

    @cached_property
    def _cases(self) -> tuple[Ints, Floats | None]:
        usable = self.answered_enough.copy()
        usable[list(self.outliers)] = False
        return weighted_cases(self.weights, usable)

    @property
    def rows(self) -> Ints:
        """Each used case's data row. A row with a count is there that many times."""
        return self._cases[0]

    @property
    def case_weights(self) -> Floats | None:
        """Each used case's sampling weight, with a mean of 1."""
        return self._cases[1]

    @cached_property
    def times(self) -> Ints:
        """How many cases each data row stands for."""
        return times_each_row(self.weights, len(self.read))

    @cached_property
    def used(self) -> Flags:
        return np.bincount(self.rows, minlength=len(self.read)) > 0

    @property
    def has_zero_weight(self) -> Flags:
        return self.weights.values == 0 if self.weights else np.zeros(len(self.read), bool)

    @property
    def case_numbers(self) -> Ints:
        """Each used case's place among all the cases, from 1, as SPSS numbers them."""
        repeats = np.arange(len(self.rows)) - np.searchsorted(self.rows, self.rows)
        return np.asarray((np.cumsum(self.times) - self.times)[self.rows] + repeats + 1)

    @property
    def n_all(self) -> int:
        return int(self.times.sum())

    @property
    def n_used(self) -> int:
        return len(self.rows)

    @property
    def n_dropped(self) -> int:
        return self.n_all - self.n_used

    @property
    def n_outliers(self) -> int:
        return int(self.times[list(self.outliers)].sum())

    @property
    def n_incomplete(self) -> int:
        """The cases that were left out for missing values."""
        return int(self.times[~self.answered_enough & ~self.has_zero_weight].sum())

    @property
    def gaps_per_case(self) -> Ints:
        """How many of the columns that were read each used case lacks."""
        return np.asarray(np.isnan(self.read).sum(axis=1)[self.rows])

    def refuse_constants(self) -> None:
        for variable, values in zip(self.variables, self.values[self.used].T, strict=True):
            refusals.refuse_constant(variable.column, values[~np.isnan(values)], variable.levels)

    def case_id(self, case: int) -> str:
        """What labels a data row in the id column; empty if nothing does."""
        table, column = self.table, self.id_column
        return cell_text(table.grid.cell(table.rows[case], column.index)) if column else ""

    def name_case(self, case: int) -> str:
        row = f"row {self.table.grid.row_number(self.table.rows[case])}"
        return f"{self.case_id(case)} ({row})" if self.case_id(case) else row

    def by_row(self, values: Floats | Ints | Flags) -> list[Any]:
        """The used cases' values beside their own data rows, with None for the rest and NaN."""
        spread, defined = np.full(len(self.values), None, object), ~np.isnan(values)
        spread[self.rows[defined]] = values[defined]
        return list(spread)


def has_enough(values: Floats, min_answered: float) -> Flags:
    """Which cases have at least this share of their values."""
    fewest = fewest_answers(min_answered, values.shape[1])
    return np.asarray((~np.isnan(values)).sum(axis=1) >= fewest)
