"""Reading a clustering variable as its distance needs it: numbers, yes or no, or categories."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.errors import DataError, listed, quoted
from clustersheet.options import BINARY, Options, Order, fold, split_code
from clustersheet.reading.screening.refusals import reference_to
from clustersheet.reading.table import DataColumn
from clustersheet.reading.values.categories import TICKS, UNTICKED, YES_OR_NO, Categories
from clustersheet.reading.values.column_reader import MOST_CATEGORIES, ColumnReader
from clustersheet.reading.values.ordering import category_key, in_natural_order, level_index
from clustersheet.reading.values.worded import Coding, find_codings, score_of

# Ranked numbers are described as numbers, though only their order goes into the distance.
VariableKind = Literal["numeric", "ranked", "binary", "ordered", "nominal"]

_EMPTY_BOXES = ("0", "unchecked", "not selected")  # beside which any one other value is a tick


@dataclass(frozen=True)
class Variable:
    """A column that is clustered, and how its cells are read."""

    column: DataColumn
    label: str  # what the report calls it
    kind: VariableKind = "numeric"
    levels: tuple[str, ...] = ()  # what the codes of an ordered or nominal one stand for
    no_and_yes: tuple[str, ...] = ()  # a binary one's two values, unless they say so themselves
    coding: Coding = ()  # the scores of a numeric one's answers, if they are words

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_number(self) -> bool:
        return self.kind in ("numeric", "ranked")

    @property
    def is_tick_box(self) -> bool:
        """Whether a blank in it is an answer."""
        return UNTICKED in (*self.levels, *self.no_and_yes)

    def codes_to_show(self, values: Floats) -> Sequence[int | None]:
        """The codes that occur, in the order that a reader expects."""
        codes = [int(code) for code in np.unique(values[~np.isnan(values)])] if self.levels else []
        if self.kind == "nominal":
            shown = in_natural_order([self.levels[code] for code in codes])
            return [self.levels.index(level) for level in shown]
        return codes


def classify(reader: ColumnReader, labels: Mapping[DataColumn, str]) -> tuple[Variable, ...]:
    """What kind of variable each of some columns is under the chosen distance."""
    options = reader.options
    categories = reader.table.find_all(options.nominal)
    open_to_words = [] if options.distance in BINARY else [c for c in labels if c not in categories]
    codings, ranked = word_codings(reader, open_to_words), reader.table.find_all(options.ordinal)
    if options.distance == "gower":  # which takes any text, and has ordered categories of its own
        codings = {c: each for c, each in codings.items() if _is_plain_rating(reader, c, each)}
    return tuple(
        Variable(column, label, "ranked" if column in ranked else "numeric", coding=codings[column])
        if column in codings
        else _classify_one(reader, column, label, options)
        for column, label in labels.items()
    )


def word_codings(reader: ColumnReader, columns: Iterable[DataColumn]) -> dict[DataColumn, Coding]:
    """The scores of those columns that hold ratings in words, by a given order or by the words."""
    worded = {column: reader.worded_answers(column) for column in filter(reader.has_words, columns)}
    worded = {column: uses for column, uses in worded.items() if 0 < len(uses) <= MOST_CATEGORIES}
    given = {
        column: tuple((text, at + 1.0) for at, text in enumerate(order.levels))
        for column in worded
        if (order := _order_for(reader, column))
    }
    found = given | find_codings({c: uses for c, uses in worded.items() if c not in given})
    for column, uses in worded.items():  # one answer shows no scale, but its neighbors may
        if column not in found and len(uses) == 1:
            fitting = {each for each in found.values() if score_of(min(uses), each) is not None}
            found |= {column: fitting.pop()} if len(fitting) == 1 else {}
    return found


def _order_for(reader: ColumnReader, column: DataColumn) -> Order | None:
    """The given order that names a column, or else that has most of its answers."""
    uses = reader.worded_answers(column)

    def share(order: Order) -> float:
        known = (n for text, n in uses.items() if level_index(text, order.levels) is not None)
        return math.inf if order.column else sum(known) / sum(uses.values())

    return max(
        (each for each in reader.orders(column) if share(each) > 0.5), key=share, default=None
    )


def _is_plain_rating(reader: ColumnReader, column: DataColumn, coding: Coding) -> bool:
    """Whether every answer has a score, and no order was given for the column."""
    scores = [score_of(text, coding) for text in reader.worded_answers(column)]
    is_item = column in reader.table.find_all(dict(reader.options.items))
    return is_item or (None not in scores and not _order_for(reader, column))


def _classify_one(
    reader: ColumnReader, column: DataColumn, label: str, options: Options
) -> Variable:
    if options.distance in BINARY:
        return _as_binary(reader, column, label)
    if options.distance == "gower":
        return _for_gower(reader, column, label)
    mark = reader.only_mark(column)
    if mark and (fold(mark) in TICKS or fold(mark) in YES_OR_NO or mark.isdecimal()):
        return Variable(column, label, "binary", no_and_yes=(UNTICKED, mark))
    return Variable(column, label)


def _as_binary(reader: ColumnReader, column: DataColumn, label: str) -> Variable:
    levels = reader.categories(column).levels
    if mark := reader.only_mark(column):
        return Variable(column, label, "binary", no_and_yes=(UNTICKED, mark))
    speak_for_themselves = all(fold(level) in YES_OR_NO for level in levels)
    yes = given_as_yes(reader, column, levels, only_own=speak_for_themselves)
    if len(levels) != 2 or (speak_for_themselves and not yes):
        return Variable(column, label, "binary")
    ticks = [level for level in levels if fold(level) not in _EMPTY_BOXES]
    if not yes and len(ticks) == 1:
        yes = ticks[0]
    if not yes and reader.options.distance == "matching":  # which treats the two alike
        yes = levels[1]
        label = f"{label}: {yes}"
    if not yes:
        name = reference_to(column, column)
        raise DataError(
            f"The {column} ({column.letter}) holds {quoted(levels[0])} and {quoted(levels[1])}. "
            f"Which means yes? It matters under {reader.options.distance}. Put it under Value that "
            f"means yes in Setup (--yes): alone for all such columns, or as {name}:value."
        )
    return Variable(column, label, "binary", no_and_yes=(levels[levels[0] == yes], yes))


def given_as_yes(
    reader: ColumnReader, column: DataColumn, levels: Sequence[str], *, only_own: bool
) -> str | None:
    """The level that the options say means yes. What names the column comes first."""
    given = sorted(map(split_code, reader.options.yes), key=lambda entry: not entry[0])
    for reference, value in given:
        if column in reader.table.find(reference) if reference else not only_own:
            if (place := level_index(value, levels)) is not None:
                return levels[place]
            if reference:
                raise DataError(f"No case has {quoted(value)}, which is to mean yes, in {column}.")
    return None


def _for_gower(reader: ColumnReader, column: DataColumn, label: str) -> Variable:
    def is_among(references: tuple[str, ...]) -> bool:
        return column in reader.table.find_all(references)

    options, given = reader.options, reader.orders(column)
    own = [order for order in given if order.column]
    orders = [] if is_among(options.nominal) else own[:1] or given
    if mark := reader.only_mark(column):
        return Variable(column, label, "nominal", (UNTICKED, mark))
    if reader.is_numeric(column) and not is_among(options.nominal) and not own:
        # Numbers keep their own order, unless they are ranks or mixed with words such as 3+.
        open_to_order = is_among(options.ordinal) or reader.has_words(column)
        if not (open_to_order and any(not _lacking(o, reader.categories(column)) for o in orders)):
            return Variable(column, label, "ranked" if is_among(options.ordinal) else "numeric")
    found = read_categories(reader, column)
    levels = found.levels
    if len(levels) == len(reader.table.rows) > 2 and not own:
        raise DataError(
            f"No two cases are alike in {column} ({column.letter}), so it cannot group them. Make "
            "it the id (--id), or leave it out."
        )
    for order in orders:
        if not _lacking(order, found):
            return Variable(column, label, "ordered", order.levels)
    for order in orders:
        strangers = _lacking(order, found)
        if own or len(strangers) < len(levels) / 2:  # far likelier a slip than another scale
            raise DataError(
                f"The {column} ({column.letter}) holds {listed(map(quoted, strangers))}, which its "
                "Order of text levels (--levels) lacks. Add that or, if it means no answer, list "
                "it under Missing codes."
            )
    if is_among(options.ordinal):
        raise DataError(
            f"The order of {listed(map(quoted, levels))} in {column} ({column.letter}) is not "
            "known. Give it under Order of text levels (--levels), as in: low < medium < high"
        )
    # Cluster codes depend on this order where categories are interchangeable.
    return Variable(column, label, "nominal", tuple(sorted(levels, key=category_key)))


def _lacking(order: Order, found: Categories) -> list[str]:
    return [level for level in found.levels if level_index(level, order.levels) is None]


def read_values(reader: ColumnReader, column: DataColumn, variable: Variable) -> Floats:
    """Numbers or codes, NaN where missing. `column` may be that of new cases."""
    if variable.coding:
        return reader.scores(column, variable.coding)
    if variable.is_number:
        return reader.numbers(column)
    known = variable.levels or variable.no_and_yes or ("0", "1")
    found = reader.categories(column, known)
    meanings = [_meaning(level, variable) for level in found.levels]
    for level, meaning in enumerate(meanings):
        if meaning is None:
            where = reader.table.locate(int(np.argmax(found.codes == level)), column)
            raise DataError(
                f"{where} holds {quoted(found.levels[level])}. {_expected(variable)}. Correct the "
                "column or, if that means no answer, list it under Missing codes (--missing-codes)."
            )
    return np.array([*meanings, None], np.float64)[found.codes]


def _meaning(level: str, variable: Variable) -> float | None:
    """The number or code that a level stands for; None if it has none."""
    known = variable.levels or variable.no_and_yes
    if level in known:
        return known.index(level)
    if variable.kind == "nominal":  # a category that the clustered cases lack differs from theirs
        return len(known)
    is_plain = variable.kind == "binary" and (not known or UNTICKED in known)
    return YES_OR_NO.get(fold(level)) if is_plain else None


def _expected(variable: Variable) -> str:
    if variable.kind != "binary":
        return "That is not in the Order of text levels (--levels)"
    if variable.no_and_yes:
        return f"The analyzed cases have {' or '.join(map(quoted, variable.no_and_yes))} there"
    return "The binary distances take two values, such as yes and no, 1 and 0, or a tick and blank"


def read_categories(reader: ColumnReader, column: DataColumn) -> Categories:
    """A column's categories, if there are some and not too many."""
    categories = reader.categories(column)
    if not categories.levels:
        raise DataError(f"The {column} ({column.letter}) has no values. Leave it out.")
    if len(categories.levels) > MOST_CATEGORIES:
        raise DataError(
            f"The {column} ({column.letter}) has {len(categories.levels):,} different values, "
            f"and the limit for categories is {MOST_CATEGORIES}. Group them, or leave the column "
            "out."
        )
    return categories
