"""The step that averages items into scales."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.errors import DataError, OptionError, quoted
from clustersheet.options import Options, fold
from clustersheet.prepare.pipeline import (
    ParameterCell,
    Pipeline,
    Rule,
    Setting,
    Term,
    fewest_answers,
    mean_of_answered,
)
from clustersheet.reading.grid import cell_text
from clustersheet.reading.table import DataColumn, DataTable
from clustersheet.reading.values.variables import Variable
from clustersheet.storable import storable

# Answers that fill one of these are taken to be on it. Others may be a part of a wider scale.
USUAL_ENDS = ((0, 1), (1, 5), (1, 7), (0, 10), (1, 10), (-2, 2), (-3, 3))


@storable("scale")
@dataclass(frozen=True)
class Scale:
    name: str
    places: list[int]  # of its items, among the columns that were read
    is_reversed: list[bool]
    ends: tuple[float, float] = (0.0, 0.0)  # of the answers, which matter only for reversing
    min_answered: float = 1.0  # the share of the items that a score needs

    @property
    def pivot(self) -> float:
        """A reversed item's score is this less the answer."""
        return sum(self.ends)

    def refuse_strays(self, table: DataTable, columns: Sequence[DataColumn], read: Floats) -> None:
        (low, high), answers = self.ends, read[:, self.places]
        strays = np.argwhere((answers < low) | (answers > high)) if any(self.is_reversed) else ()
        for case, item in strays:
            raise DataError(
                f"{table.locate(case, columns[self.places[item]])} holds "
                f"{cell_text(float(answers[case, item]))}, outside the Answer range of items "
                f"(--item-range), {low:g} to {high:g}. If it means no answer, list it under "
                "Missing codes (--missing-codes). Otherwise correct the cell or the range."
            )

    def keyed(self, read: Floats) -> Floats:
        """The items' scores, all running the same way."""
        answers = read[:, self.places]
        return np.where(self.is_reversed, self.pivot - answers, answers)

    def scores(self, read: Floats) -> Floats:
        """The mean of each case's answered items, if it answered enough."""
        keyed = self.keyed(read)
        n_answered = (~np.isnan(keyed)).sum(axis=1)
        # Sorted, so that the order of the columns cannot change a sum's last digit.
        means = np.nansum(np.sort(keyed, axis=1), axis=1) / n_answered.clip(1)
        return np.where(n_answered >= self.fewest_items, means, np.nan)

    @property
    def fewest_items(self) -> int:
        return fewest_answers(self.min_answered, len(self.places))

    def as_variable(self, inputs: Sequence[Variable]) -> Variable:
        items = [inputs[place].column for place in self.places]
        letters = " ".join(column.letter for column in items)
        return Variable(DataColumn(items[0].index, letters, self.name, self.name), self.name)

    def term(self, terms: Sequence[Term]) -> Term:
        """The score in a formula. An answer outside the range is a fault."""
        items, (low, high) = [terms[place] for place in self.places], self.ends
        keyed = [
            item._replace(formula=f"({self.pivot!r}-{item.formula})") if turned else item
            for item, turned in zip(items, self.is_reversed, strict=True)
        ]
        faults = tuple(fault for item in items for fault in item.faults)
        if self.fewest_items < len(items):
            mean, n_answered = mean_of_answered(keyed)
            strays = (
                i.where_answered(f"OR({i.formula}<{low!r},{i.formula}>{high!r})", "0")
                for i in items
            )
            faults += tuple(strays) if any(self.is_reversed) else ()
            return Term(mean, (), (f"({n_answered}<{self.fewest_items})",), faults)
        gaps = [gap for item in items for gap in item.gaps]
        if any(self.is_reversed):
            answers = ",".join(item.formula for item in items)
            gaps += f"(MIN({answers})<{low!r})", f"(MAX({answers})>{high!r})"
        cells = tuple(cell for item in items for cell in item.cells)
        return Term(
            f"({'+'.join(item.formula for item in keyed)})/{len(keyed)}", cells, tuple(gaps), faults
        )


@storable("scale scores")
@dataclass(frozen=True)
class ScaleScores(Rule):
    sources: Sequence[Scale | int]  # for each variable, its scale or else its column's place

    @classmethod
    def fit(cls, cases: Floats, setting: Setting) -> Self | None:
        """The rule for the options' scales, each of which stands where its first item does."""
        scales = find_scales(setting.options.items, cases, setting)
        scale_at = {place: scale for scale in scales for place in scale.places}
        found = (scale_at.get(place, place) for place in range(len(setting.variables)))
        sources = [s for at, s in enumerate(found) if isinstance(s, int) or s.places[0] == at]
        return cls(sources) if scales else None

    def apply(self, cases: Floats) -> Floats:
        return np.column_stack(
            [cases[:, s] if isinstance(s, int) else s.scores(cases) for s in self.sources]
        )

    def formulas(self, terms: list[Term], cell: ParameterCell) -> list[Term]:
        return [terms[s] if isinstance(s, int) else s.term(terms) for s in self.sources]

    def variables(self, before: Sequence[Variable]) -> Sequence[Variable]:
        return [before[s] if isinstance(s, int) else s.as_variable(before) for s in self.sources]


def scales_in(scoring: Pipeline[Rule]) -> list[Scale]:
    rules = (rule for rule in scoring.rules if isinstance(rule, ScaleScores))
    return [source for rule in rules for source in rule.sources if isinstance(source, Scale)]


def refuse_stray_scale_options(table: DataTable, options: Options) -> None:
    """Stop at a reversed column that is no item, and at an answer range that is no scale's."""
    items = options.items + options.outcome_items
    columns = table.find_all(dict(items))
    for column in table.find_all(options.reversed):
        if column not in columns:
            raise OptionError(
                f"The {column} ({column.letter}) is reversed, but is no scale's item."
            )
    for each in options.item_range:
        if each.scale and fold(each.scale) not in {fold(name) for _, name in items}:
            raise OptionError(f"The Answer range of items names {quoted(each.scale)}, no scale.")


def find_scales(
    items: Sequence[tuple[str, str]], read: Floats, setting: Setting
) -> tuple[Scale, ...]:
    """The scales that some pairs of a column and a name make of the columns that were read."""
    table, inputs, options = setting.reader.table, setting.variables, setting.options
    columns, turned = [variable.column for variable in inputs], table.find_all(options.reversed)
    scale_of = {column: name for key, name in items for column in table.find(key)}
    names = {fold(name): name for name in scale_of.values()}
    scales = []
    for key, name in names.items():
        places = [at for at, c in enumerate(columns) if c in scale_of and fold(scale_of[c]) == key]
        if any(fold(each.name) == key for each in columns if each not in scale_of):
            raise OptionError(f"The scale {quoted(name)} has a column's name. Give it another.")
        if len(places) < 2 or any(inputs[place].kind != "numeric" for place in places):
            raise OptionError(
                f"The scale {quoted(name)} needs two or more items that are numbers. Check that "
                "its name is spelled alike for each."
            )
        _refuse_unlike_codings(name, [inputs[place] for place in places])
        is_reversed = [columns[place] in turned for place in places]
        scores = [score for at in places for _, score in inputs[at].coding]
        ends = _ends(name, read[:, places], scores, options) if any(is_reversed) else (0, 0)
        scales.append(
            Scale(name, places, is_reversed, (float(ends[0]), float(ends[1])), setting.min_answered)
        )
        scales[-1].refuse_strays(table, columns, read)
    return tuple(scales)


def _refuse_unlike_codings(name: str, items: Sequence[Variable]) -> None:
    """Stop where one answer would have two scores in one mean."""
    seen: dict[str, tuple[float, Variable]] = {}
    for item in items:
        for text, score in item.coding:
            first, other = seen.setdefault(fold(text), (score, item))
            if first != score:
                raise DataError(
                    f"In the scale {quoted(name)}, {quoted(text)} would score {first:g} in "
                    f"{other.column} but {score:g} in {item.column}, since they have different "
                    "answers. If all were offered the same ones, list those under Order of text "
                    "levels (--levels). If not, leave one of these items out."
                )


def _ends(name: str, answers: Floats, scores: list[float], options: Options) -> tuple[float, float]:
    """The lowest and highest possible answer. `scores` are those of any answers in words."""
    given = {fold(each.scale): (each.low, each.high) for each in options.item_range}
    if ends := given.get(fold(name)) or given.get(""):
        return ends
    if scores:
        return min(scores), max(scores)
    low, high = _filled(answers)
    if (low, high) in USUAL_ENDS or low > high:
        return low, high
    raise OptionError(
        f"The answers to the scale {quoted(name)} run from {low:g} to {high:g}, which may not be "
        "all that were possible. To reverse its items, give the Answer range of items "
        f"(--item-range), such as {name}=1 to 5."
    )


def _filled(answers: Floats) -> tuple[float, float]:
    return float(np.nanmin(answers, initial=np.inf)), float(np.nanmax(answers, initial=-np.inf))


def refuse_borrowed_range(scales: Sequence[Scale], read: Floats, options: Options) -> None:
    """Stop where one range serves all scales, and some scale's answers show a shorter one."""
    named = {fold(each.scale) for each in options.item_range}
    sharing = [each for each in scales if any(each.is_reversed) and fold(each.name) not in named]
    for scale in sharing if "" in named and len(sharing) > 1 else ():
        answers = read[:, scale.places]
        low, high = _filled(answers)
        if high < scale.ends[1] and (answers == high).sum() >= max(10, 0.05 * answers.size):
            raise OptionError(
                f"The answers to the scale {quoted(scale.name)} stop at {high:g}, but the Answer "
                f"range of items (--item-range) goes to {scale.ends[1]:g}. Add that scale's own "
                f"range, such as {scale.name}={low:g} to {high:g}."
            )
