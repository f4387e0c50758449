"""The step that makes categories of the variables with few values, for a model of categories."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.document.code import flowed, separated
from clustersheet.errors import DataError
from clustersheet.options import fold
from clustersheet.prepare.pipeline import ParameterCell, Rule, Setting, Term
from clustersheet.reading.grid import cell_text
from clustersheet.reading.values.categories import UNTICKED, YES_OR_NO
from clustersheet.reading.values.column_reader import MOST_CATEGORIES
from clustersheet.reading.values.ordering import in_natural_order
from clustersheet.reading.values.variables import Variable, given_as_yes
from clustersheet.storable import storable

MOST_POINTS = 7  # numbers with more values are continuous, unless they are listed as ranks
DIGITS = 9  # to which a scale's means count as the same


@storable("indicator")
@dataclass(frozen=True)
class Indicator:
    """One variable's categories. With two, the second is the one that is reported."""

    place: int
    values: Sequence[float]  # that it has before this step
    codes: Sequence[int]  # the category of each
    levels: Sequence[str]

    def apply(self, column: Floats) -> Floats:
        """The codes, with infinity for a value that is in no category."""
        coded, rounded = np.where(np.isnan(column), np.nan, np.inf), column.round(DIGITS)
        for value, code in zip(self.values, self.codes, strict=True):
            coded[rounded == value] = code
        return coded

    def term(self, term: Term) -> Term:
        values, codes = (",".join(map(repr, each)) for each in (self.values, self.codes))
        matches = f"(ROUND({term.formula},{DIGITS})={{{values}}})"
        is_unknown = term.where_answered(f"(SUMPRODUCT(--{matches})=0)", "0")
        return term._replace(
            formula=f"SUMPRODUCT({matches}*{{{codes}}})", faults=(*term.faults, is_unknown)
        )

    def as_variable(self, before: Variable) -> Variable:
        column, label, levels = before.column, before.label, tuple(self.levels)
        if len(levels) != 2:
            return Variable(
                column, label, "nominal" if before.kind == "nominal" else "ordered", levels
            )
        is_plain = levels[0] == UNTICKED or YES_OR_NO.get(fold(levels[1])) == 1 != YES_OR_NO.get(
            fold(levels[0]), 1
        )
        return Variable(
            column, label if is_plain else f"{label}: {levels[1]}", "binary", no_and_yes=levels
        )


@storable("indicators")
@dataclass(frozen=True)
class Indicators(Rule):
    each: Sequence[Indicator]

    @classmethod
    def fit(cls, cases: Floats, setting: Setting) -> Self | None:
        if not setting.options.family.models_categories:
            return None
        return cls(
            [*filter(None, (_indicator(at, column, setting) for at, column in enumerate(cases.T)))]
        )

    def apply(self, cases: Floats) -> Floats:
        cases = cases.copy()
        for indicator in self.each:
            cases[:, indicator.place] = indicator.apply(cases[:, indicator.place])
        return cases

    def formulas(self, terms: list[Term], cell: ParameterCell) -> list[Term]:
        by_place = {indicator.place: indicator for indicator in self.each}
        return [by_place[at].term(t) if at in by_place else t for at, t in enumerate(terms)]

    def variables(self, before: Sequence[Variable]) -> Sequence[Variable]:
        by_place = {indicator.place: indicator for indicator in self.each}
        return [by_place[at].as_variable(v) if at in by_place else v for at, v in enumerate(before)]

    def in_r(self, names: list[str], setting: Setting) -> list[str]:
        lines = []
        for indicator in self.each:
            x = f"x${names[indicator.place]}"
            codes = separated(
                f"{x} <- c(", map(str, indicator.codes), f")[match(round({x}, {DIGITS}),"
            )
            lines += flowed([*codes, *separated("c(", map(cell_text, indicator.values), "))]")])
        return lines


def _indicator(place: int, column: Floats, setting: Setting) -> Indicator | None:
    """The categories of a variable; None if it is continuous."""
    variable = setting.variables[place]
    values: list[float] = np.unique(column[~np.isnan(column)].round(DIGITS)).tolist()
    if not values or (variable.kind == "numeric" and len(values) > MOST_POINTS):
        return None
    if len(values) > MOST_CATEGORIES:
        raise DataError(
            f"The {variable.column} ({variable.column.letter}) has {len(values):,} ranks, and the "
            f"limit for categories is {MOST_CATEGORIES}. Group them, or use them as numbers."
        )
    words = {score: text for text, score in reversed(variable.coding)} or dict(
        enumerate(variable.levels)
    )
    texts = [words.get(value) or cell_text(value) for value in values]
    meanings = [YES_OR_NO.get(fold(text)) for text in texts]
    if {*meanings} == {0, 1} and len(texts) > 2:  # as in Yes, Y and No
        return Indicator(place, values, [int(each or 0) for each in meanings], ("No", "Yes"))
    levels = _no_and_yes(variable, texts, setting) if len(texts) == 2 else texts
    return Indicator(place, values, [*map(levels.index, texts)], levels)


def _no_and_yes(variable: Variable, texts: list[str], setting: Setting) -> list[str]:
    if UNTICKED in texts:
        return sorted(texts, key=lambda text: text != UNTICKED)
    meanings = [YES_OR_NO.get(fold(text)) for text in texts]
    is_clear = {*meanings} == {0, 1}
    yes = given_as_yes(setting.reader, variable.column, texts, only_own=is_clear)
    yes = yes or (texts[meanings.index(1)] if is_clear else None)
    ordered = in_natural_order(texts) if variable.kind == "nominal" else texts
    return sorted(ordered, key=lambda text: text == yes)
