"""Putting what an SPSS, Stata or SAS file says of its variables into the cells and the options.

Nothing is kept beside those two, so the Data and Setup sheets that are written from them give the
same results as the file.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from clustersheet.errors import DataError, quoted
from clustersheet.options import ALL_REAL, BINARY, Options, Order, fold, split_code
from clustersheet.options.kinds import range_code
from clustersheet.options.roles import chosen_for
from clustersheet.reading.formats.dictionary import StoredVariable, load_variables, spss_weight
from clustersheet.reading.formats.files import FileFormat
from clustersheet.reading.grid import Cell, Grid, cell_text, is_blank
from clustersheet.reading.layout.finding import find_table
from clustersheet.reading.table import DataColumn, DataTable
from clustersheet.reading.values.categories import YES_OR_NO
from clustersheet.reading.values.cells import declared_missing, is_missing
from clustersheet.reading.values.ordering import category_key, with_own_orders

# SPSS calls many ratings nominal by default. One with words at only a few points is no list of
# categories.
LABELED_SHARE = 2 / 3
# Select Cases leaves this variable, which is all that a saved file shows of a filter.
FILTER = "filter_$"

# Sought in each part of a label such as "(VOL) Don't know/Refused".
_NO_ANSWER = re.compile(
    r"(i )?(don['’]?t|do not) know|dk|refus(ed|al)?|no (answer|response)|n/?a|missing"
    r"|not (applicable|answered|asked)|prefer not to (say|answer)|does not apply|can['’]?t choose"
    r"|wei(ß|ss) nicht|keine angabe|verweigert|ne sait pas|nsp|ns|no (sabe|contesta)|weet niet"
)
_NO_ANSWER_AT_AN_END = ("no opinion", "not sure", "unsure")  # which could also be a midpoint


def read_labeled(
    name: str, content: bytes, kind: FileFormat, options: Options
) -> tuple[DataTable, Options]:
    variables = load_variables(name, content, kind, options.encoding)
    if kind == "SPSS" and not options.weight and (weight := spss_weight(content, variables)):
        weights = {cell for cell in variables[weight].cells if isinstance(cell, float) and cell > 0}
        if not options.weights_are and weights != {1} and all(map(float.is_integer, weights)):
            raise DataError(
                f"{name} has its cases weighted by {quoted(weight)}, which holds whole numbers. "
                "If a row stands for that many identical cases, add --weights-are counts. For "
                "survey weights, add --weights-are sampling. To ignore them, add --weight none."
            )
        options = replace(options, weight=weight)
    names = find_table(Grid([list(variables)], has_header=True), options)
    roles = _Roles(names, options)
    columns: list[list[Cell]] = []
    named: list[DataColumn] = []
    declared: list[str] = []
    orders: list[Order] = []
    for column, variable in zip(names.columns, variables.values(), strict=True):
        codes = roles.codes(column)
        values = [value for value in dict.fromkeys(variable.cells) if not is_blank(value)]
        shown: dict[Cell, Cell] = {
            value: declared_missing(value)
            for value in values
            if variable.is_declared_missing(value) or _is_listed(value, variable, codes)
        }
        answers = [value for value in values if value not in shown]
        if roles.takes_labels(column, variable, answers):
            shown |= _category_names(answers, variable.value_labels)
            named.append(column)
            if column in roles.outcomes and len(answers) > 1:
                orders.append(Order(column.name, _in_order_of_codes(answers, shown)))
        elif column in roles.clustered | roles.outcomes and ALL_REAL not in codes:
            _refuse_non_answers(column, variable, answers)
        if column in roles.clustered | roles.items | roles.outcomes:
            kept = [shown.get(value, value) for value in answers]
            declared += [f"{column.name}:{code}" for code in _missing_codes(variable, kept)]
        columns.append([shown.get(c, c) for c in variable.cells] if shown else variable.cells)

    rows = [list(variables), *zip(*columns, strict=True)]
    grid = Grid(rows, has_header=True, hidden=_filtered_out(variables))
    labels = [
        (column.name, variable.label)
        for column, variable in zip(names.columns, variables.values(), strict=True)
        if variable.label and column not in roles.labeled | roles.items
    ]
    # Labels may themselves be numbers, such as years, and must still be taken as categories.
    numbered = [c for c in named if not all(category_key(t)[0] for t in _texts(columns[c.index]))]
    categorical = [c.name for c in numbered if c in roles.outcomes - roles.categorical]
    nominal = [c.name for c in numbered if c in roles.clustered - roles.nominal]
    options = replace(
        options,
        labels=(*labels, *options.labels),
        levels=with_own_orders(options.levels, orders),
        missing_codes=tuple(dict.fromkeys([*options.missing_codes, *declared])),
        categorical=(*options.categorical, *categorical),
        nominal=(*options.nominal, *nominal) if options.distance == "gower" else options.nominal,
    )
    return find_table(grid, options), options


def _filtered_out(variables: Mapping[str, StoredVariable]) -> frozenset[int]:
    """The rows that SPSS's filter leaves out: those where it is 0 or missing."""
    return frozenset(
        row
        for name, variable in variables.items()
        if fold(name) == FILTER
        for row, value in enumerate(variable.cells, 1)
        if not value or variable.is_declared_missing(value)
    )


def _missing_codes(variable: StoredVariable, answers: list[Cell]) -> Iterator[str]:
    """The declared values and ranges as missing codes, but for any that would catch an answer, as
    x would X, or 9 another value whose label is 9."""
    texts = {category_key(each) for each in answers if isinstance(each, str)}
    for low, high in variable.missing_ranges:
        if isinstance(low, float):
            if not any(not is_word and low <= number <= high for is_word, number, _ in texts):
                yield range_code(low, high)
        elif isinstance(low, str) and category_key(low) not in texts:
            is_plain = ":" not in low and fold(low) not in ("", ALL_REAL)
            yield from [low] if is_plain else ()


def _in_order_of_codes(answers: list[Cell], shown: Mapping[Cell, Cell]) -> tuple[str, ...]:
    in_order = sorted(answers, key=lambda value: category_key(cell_text(value)))
    return tuple(cell_text(shown.get(value, value)) for value in in_order)


def _texts(cells: Iterable[Cell]) -> Iterable[str]:
    return (cell_text(cell) for cell in set(cells) if not is_blank(cell))


class _Roles:
    """What the options make of each column."""

    def __init__(self, table: DataTable, options: Options) -> None:
        self._table, self._distance, self._family = table, options.distance, options.family
        self.clustered = self._find(options.variables)
        self.categorical = self._find(options.categorical)
        self.outcomes = self._find(chosen_for(options, "outcomes", "predictors"))
        self.nominal = self._find(options.nominal)
        self.items = self._find(dict(options.items + options.outcome_items))
        self.labeled = self._find(key for key, text in options.labels if text)
        self._as_coded = self.items | self._find(
            [*options.ordinal, *chosen_for(options, "id", "weight")]
        )
        self._codes = [
            (self._find([reference]) if reference else set(table.columns), code)
            for reference, code in map(split_code, options.missing_codes)
        ]

    def _find(self, references: Iterable[str]) -> set[DataColumn]:
        found: set[DataColumn] = set()
        for reference in references:
            with suppress(DataError):  # which is reported when the columns are chosen
                found.update(self._table.find(reference))
        return found

    def codes(self, column: DataColumn) -> set[str]:
        return {code for columns, code in self._codes if column in columns}

    def takes_labels(
        self, column: DataColumn, variable: StoredVariable, answers: list[Cell]
    ) -> bool:
        """Whether its values stand for categories, and not for amounts."""
        labels = [variable.value_labels[each] for each in answers if each in variable.value_labels]
        if not labels or column in self._as_coded:
            return False
        if column in self.categorical or column in self.nominal:
            return True
        if column in self.clustered and self._distance in BINARY:
            return len(labels) == len(answers) and all(fold(each) in YES_OR_NO for each in labels)
        if column in self.clustered and self._distance != "gower":
            return False
        is_scored = column in self.clustered and not self._family.models_categories
        if isinstance(answers[0], str) or (len(answers) <= 2 and not is_scored):
            return True
        return variable.is_nominal and len(labels) > LABELED_SHARE * len(answers)


def _is_listed(value: Cell, variable: StoredVariable, codes: set[str]) -> bool:
    """Whether the user lists a labeled value as missing, by its code or by its label."""
    if value not in variable.value_labels:
        return False
    listed = {category_key(code) for code in codes - {ALL_REAL}}
    return not listed.isdisjoint(
        map(category_key, (cell_text(value), variable.value_labels[value]))
    )


def _category_names(answers: list[Cell], labels: Mapping[Cell, str]) -> dict[Cell, Cell]:
    """A label that would merge two values, or pass for a missing one, is followed by its code."""
    texts = {value: cell_text(labels.get(value)) or cell_text(value) for value in answers}
    uses = Counter(map(category_key, texts.values()))
    return {
        value: f"{text} ({cell_text(value)})"
        if uses[category_key(text)] > 1 or is_missing(text, numeric=False)
        else text
        for value, text in texts.items()
        if value in labels
    }


def _refuse_non_answers(column: DataColumn, variable: StoredVariable, answers: list[Cell]) -> None:
    """A 6 for "Don't know" beside ratings from 1 to 5 would pass for the highest of them."""
    numbers = [each for each in answers if isinstance(each, float)]
    ends = (min(numbers), max(numbers)) if len(numbers) > 3 else ()
    for value in answers:
        label = variable.value_labels.get(value, "")
        parts = [part.strip() for part in re.split(r"/(?!a\b)|[\d().,;:=\[\]]", fold(label))]
        is_end = value in ends and fold(label) in _NO_ANSWER_AT_AN_END
        if is_end or any(map(_NO_ANSWER.fullmatch, parts)):
            code = cell_text(value)
            raise DataError(
                f"Cell {column.letter}{variable.cells.index(value) + 2} in {column} holds {code}, "
                f"which is labeled {quoted(label)} but is not declared missing. If it is a missing "
                f"code, use --missing-codes={column.name}:{code}. If it is a real value, use "
                f"--missing-codes={column.name}:{ALL_REAL}."
            )
