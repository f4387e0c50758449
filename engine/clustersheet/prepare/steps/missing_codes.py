"""The step that takes the listed missing codes out of the numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.prepare.pipeline import ParameterCell, Rule, Setting, Term
from clustersheet.reading.values.variables import Variable
from clustersheet.reading.values.worded import has_own_numbers
from clustersheet.storable import storable

Ends = Sequence[float | None]  # the lowest and highest number of a code; None for an open end


@storable("missing codes")
@dataclass(frozen=True)
class MissingCodes(Rule):
    codes: Sequence[Sequence[Ends]]  # for each column

    @classmethod
    def fit(cls, cases: Floats, setting: Setting) -> Self | None:
        codes = [
            [
                [end if math.isfinite(end) else None for end in ends]
                for ends in (
                    setting.reader.missing_ranges(each.column) if _may_hold_codes(each) else ()
                )
            ]
            for each in setting.variables
        ]
        return cls(codes) if any(codes) and not setting.options.matrix else None

    def apply(self, cases: Floats) -> Floats:
        cases = cases.copy()
        for column, codes in zip(cases.T, self.codes, strict=True):
            for low, high in codes:
                column[column.clip(low, high) == column] = np.nan
        return cases

    def formulas(self, terms: list[Term], cell: ParameterCell) -> list[Term]:
        return [
            term._replace(gaps=(*term.gaps, *(_is_between(term.formula, *e) for e in codes)))
            for term, codes in zip(terms, self.codes, strict=True)
        ]


def _may_hold_codes(variable: Variable) -> bool:
    """Whether its values are numbers that the user wrote, and not ones that we gave to words."""
    return variable.is_number and has_own_numbers(variable.coding)


def _is_between(cell: str, low: float | None, high: float | None) -> str:
    """A part of a formula that is 1 if the cell lies between the ends, and else 0."""
    if low is not None and low == high:
        return f"({cell}={low:.15G})"
    ends = ((">=", low), ("<=", high))
    return "*".join(f"({cell}{sign}{end:.15G})" for sign, end in ends if end is not None) or "1"
