"""Reading an SPSS file, and putting what its dictionary says into the cells and the options.

Nothing is kept beside those two, so the Data and Setup sheets that are written from them give the
same results as the file.
"""

import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from clustersheet.data.cells import declared_missing, is_missing
from clustersheet.data.grid import Cell, Grid, cell_text, is_blank
from clustersheet.data.layout import find_table
from clustersheet.data.limits import MOST_CELLS, MOST_ROWS, check_extent
from clustersheet.data.table import Column, Table
from clustersheet.data.values import category_key
from clustersheet.data.variables import YES_OR_NO
from clustersheet.errors import DataError, FileError, quoted
from clustersheet.options import ALL_REAL, BINARY, Options, fold, split_code

# SPSS calls many ratings nominal by default. One with words at only a few points is no list of
# categories.
LABELED_SHARE = 2 / 3

_NO_ANSWER = re.compile(
    r"(i )?(don['’]?t|do not) know|dk|refus(ed|al)|no (answer|response)|n/?a|missing"
    r"|not (applicable|answered|asked)|prefer not to (say|answer)"
)


@dataclass(frozen=True)
class _Variable:
    label: str
    cells: list[Cell]
    value_labels: Mapping[Cell, str]
    missing_ranges: Sequence[tuple[Any, Any]]
    is_nominal: bool

    def is_declared_missing(self, value: Any) -> bool:
        ranges = self.missing_ranges
        return any(type(value) is type(low) and low <= value <= high for low, high in ranges)


def read_spss(name: str, content: bytes, options: Options) -> tuple[Table, Options]:
    variables = _load(name, content, options.encoding)
    names = find_table(Grid([list(variables)], has_header=True), options)
    roles = _Roles(names, options)
    columns: list[list[Cell]] = []
    named: list[Column] = []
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
        elif column in roles.clustered | roles.outcomes and ALL_REAL not in codes:
            _refuse_non_answers(column, variable, answers)
        columns.append([shown.get(c, c) for c in variable.cells] if shown else variable.cells)

    grid = Grid([list(variables), *zip(*columns, strict=True)], has_header=True)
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
        categorical=(*options.categorical, *categorical),
        nominal=(*options.nominal, *nominal) if options.distance == "gower" else options.nominal,
    )
    return find_table(grid, options), options


def _texts(cells: Iterable[Cell]) -> Iterable[str]:
    return (cell_text(cell) for cell in set(cells) if not is_blank(cell))


def _load(name: str, content: bytes, encoding: str | None) -> dict[str, _Variable]:
    import pyreadstat  # slow to load

    def read(**choices: Any) -> Any:
        try:
            return pyreadstat.read_sav(
                io.BytesIO(content),
                encoding=encoding,
                user_missing=True,
                output_format="dict",
                **choices,
            )
        except (
            pyreadstat.ReadstatError,
            pyreadstat.PyreadstatError,
            OverflowError,
            ValueError,
        ) as error:
            raise FileError(
                f"{name} cannot be read as an SPSS file ({error}). It may have a password, be cut "
                "short or be damaged. Save it again from SPSS without a password, or, if its text "
                "is at fault, name the encoding with --encoding."
            ) from None

    _, about = read(metadataonly=True)
    width = max(about.number_columns, 1)
    check_extent(name, (about.number_rows or 0) + 1, width)
    # A file need not say how many cases it has.
    cells, about = read(row_limit=0 if about.number_rows else min(MOST_ROWS, MOST_CELLS // width))
    check_extent(name, about.number_rows + 1, width)
    # Read as times of day, durations would lose their whole days and their sign.
    formats = about.original_variable_types
    if durations := [key for key in cells if formats[key].startswith(("TIME", "DTIME"))]:
        seconds, _ = read(usecols=durations, disable_datetime_conversion=True)
        for key in durations:
            cells[key] = [each if each is None else timedelta(0, each) for each in seconds[key]]
    return {
        key: _Variable(
            cell_text(about.column_names_to_labels.get(key)),
            cells[key],
            about.variable_value_labels.get(key, {}),
            [(each["lo"], each["hi"]) for each in about.missing_ranges.get(key, ())],
            about.variable_measure.get(key) == "nominal",
        )
        for key in about.column_names
    }


class _Roles:
    """What the options make of each column."""

    def __init__(self, table: Table, options: Options) -> None:
        self._table, self._distance = table, options.distance
        self.clustered = self._find(options.variables)
        self.categorical = self._find(options.categorical)
        self.outcomes = self._find(options.outcomes) | self.categorical
        self.nominal = self._find(options.nominal)
        self.items = self._find(key for key, _ in options.items)
        self.labeled = self._find(key for key, text in options.labels if text)
        self._as_coded = self.items | self._find([*options.ordinal, *filter(None, [options.id])])
        self._codes = [
            (self._find([reference]) if reference else set(table.columns), code)
            for reference, code in map(split_code, options.missing_codes)
        ]

    def _find(self, references: Iterable[str]) -> set[Column]:
        found: set[Column] = set()
        for reference in references:
            with suppress(DataError):  # which is reported when the columns are chosen
                found.update(self._table.find(reference))
        return found

    def codes(self, column: Column) -> set[str]:
        return {code for columns, code in self._codes if column in columns}

    def takes_labels(self, column: Column, variable: _Variable, answers: list[Cell]) -> bool:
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
        if isinstance(answers[0], str) or (len(answers) <= 2 and column not in self.clustered):
            return True
        return variable.is_nominal and len(labels) > LABELED_SHARE * len(answers)


def _is_listed(value: Cell, variable: _Variable, codes: set[str]) -> bool:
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


def _refuse_non_answers(column: Column, variable: _Variable, answers: list[Cell]) -> None:
    """A 6 for "Don't know" beside ratings from 1 to 5 would pass for the highest of them."""
    for value in answers:
        if _NO_ANSWER.fullmatch(fold(label := variable.value_labels.get(value, ""))):
            code = cell_text(value)
            raise DataError(
                f"Cell {column.letter}{variable.cells.index(value) + 2} in {column} holds {code}, "
                f"which is labeled {quoted(label)} but is not declared missing. If it is a missing "
                f"code, use --missing-codes={column.name}:{code}. If it is a real value, use "
                f"--missing-codes={column.name}:{ALL_REAL}."
            )
