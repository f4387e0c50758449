"""Reading a table's column as numbers or as categories."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.errors import DataError, listed, quoted
from clustersheet.options import ALL_REAL, BINARY, Options, Order, fold, split_code
from clustersheet.options.kinds import code_range
from clustersheet.reading.grid import UNCALCULATED, cell_text
from clustersheet.reading.screening.refusals import reference_to
from clustersheet.reading.table import DataColumn, DataTable
from clustersheet.reading.values.categories import (
    NA,
    TICKS,
    UNTICKED,
    YES_OR_NO,
    Categories,
    level_of_each_text,
    na_is_a_region,
    na_looks_like,
    spellings_in_doubt,
)
from clustersheet.reading.values.cells import OFFICIAL_GAPS, ColumnReadings, is_missing, readings
from clustersheet.reading.values.ordering import category_key, in_natural_order, level_index
from clustersheet.reading.values.units import refuse_mixed_units
from clustersheet.reading.values.worded import (
    Coding,
    has_own_numbers,
    is_no_answer,
    own_number,
    score_of,
)

LARGEST = 1e100  # squares of larger numbers overflow
MOST_BOXES = 30  # under one question; heights such as 1,71 lie beyond
MOST_CATEGORIES = 50


class ColumnReader:
    """Reads a table's columns by the options: missing codes, the decimal mark and the like."""

    def __init__(self, table: DataTable, options: Options) -> None:
        self.table, self.options, self._decimal = table, options, options.decimal
        self._codes: dict[DataColumn, list[str]] = {column: [] for column in table.columns}
        self._all_real: list[DataColumn] = []  # named with `none`, so that even NA is a category
        for reference, code in map(split_code, options.missing_codes):
            columns = table.find(reference) if reference else table.columns
            for column in columns:
                self._codes[column].append(code)
            if reference and code == ALL_REAL:
                self._all_real += columns
        self._readings = table.readings
        self._texts: dict[DataColumn, list[str]] = {}

    def trusts_odd_values(self, column: DataColumn) -> bool:
        return ALL_REAL in self._codes[column]

    def is_numeric(self, column: DataColumn) -> bool:
        """Whether most of its values are numbers."""
        return bool(self._readings(column).is_number.sum() > len(self._words(column)))

    def has_words(self, column: DataColumn) -> bool:
        return bool(self._words(column))

    def numbers(self, column: DataColumn) -> Floats:
        """The column's values, NaN where one is missing. Anything else is an error."""
        values, found = self.written_numbers(column), self._readings(column)
        unusable = found.is_number & ~(abs(values) < LARGEST)
        unusable[self._listed_by_text(column)] = False
        if faults := [*np.flatnonzero(unusable).tolist(), *self._words(column)]:
            raise self._not_a_number(min(faults), column)
        self._refuse_ticked_boxes(column)
        for low, high in self.missing_ranges(column):
            values[(low <= values) & (values <= high)] = np.nan
        refuse_mixed_units(self.table, column, values)
        return values

    def worded_answers(self, column: DataColumn) -> dict[str, int]:
        """How often each text occurs, without "Don't know" and the like."""
        uses = self._answers(column)
        return {text: n for text, n in uses.items() if not self._means_no_answer(text, column)}

    def _means_no_answer(self, text: str, column: DataColumn) -> bool:
        number = own_number(text)
        ranges = self.missing_ranges(column)
        is_listed = number is not None and any(low <= number <= high for low, high in ranges)
        return is_listed or is_no_answer(text)

    def scores(self, column: DataColumn, coding: Coding) -> Floats:
        """The scores of a column's answers in words, NaN where there is none."""
        texts, found = self._column_texts(column), {}
        for text in self._answers(column, [answer for answer, _ in coding]):
            found[text] = score_of(text, coding)
            if found[text] is None and not self._means_no_answer(text, column):
                raise DataError(
                    f"{self.table.locate(texts.index(text), column)} holds {quoted(text)}, which "
                    f"is not on the scale from {quoted(coding[0][0])} to {quoted(coding[-1][0])}. "
                    "Correct it or, if it means no answer, list it under Missing codes "
                    "(--missing-codes). Or give all the answers in order under Order of text "
                    "levels (--levels)."
                )
        scores = np.array([*map(found.get, texts)], np.float64)
        if has_own_numbers(coding):  # to which a listed code may refer
            for low, high in self.missing_ranges(column):
                scores[(low <= scores) & (scores <= high)] = np.nan
        return scores

    def written_numbers(self, column: DataColumn) -> Floats:
        """What each cell says, missing codes and all; NaN where it is not a number."""
        found = self._readings(column)
        mark = self._decimal_mark(column, found)
        if mark == "either":
            values = np.where(np.isnan(found.point), found.comma, found.point)
        else:
            values = (found.point if mark == "point" else found.comma).copy()
        values[self._listed_by_text(column)] = np.nan
        return values

    def categories(self, column: DataColumn, known: Sequence[str] = ()) -> Categories:
        """The column as categories. `known` are the levels that it had in the analyzed cases."""
        texts, uses = self._column_texts(column), self._answers(column, known)
        level_of = level_of_each_text(uses, self.options.match_case)
        if known:  # a few new cases cannot show whether letter case matters
            places = {text: level_index(text, known) for text in uses}
            level_of = {t: t if at is None else known[at] for t, at in places.items()}
        if UNTICKED in known or (not known and self.only_mark(column)):
            level_of[""] = UNTICKED
        levels = sorted(set(level_of.values()), key=lambda level: (level == UNTICKED, level))
        if len(levels) <= MOST_CATEGORIES and UNTICKED not in levels:
            levels = in_natural_order(levels, self.orders(column))
        place_of = {level: place for place, level in enumerate(levels)}
        code_of = {text: place_of[level] for text, level in level_of.items()}
        return Categories(tuple(levels), np.array([code_of.get(t, -1) for t in texts], np.int64))

    def only_mark(self, column: DataColumn) -> str | None:
        """The mark in a column that has just one beside blanks, as a question's tick box has."""
        numbers = self._readings(column).point
        present = numbers[~np.isnan(numbers)]
        if (present != present[:1]).any() or "" not in self._column_texts(column):
            return None
        if len(present) and not (present[0] == 1 or _is_own_number(column, present[0])):
            return None
        if UNTICKED in self._codes[column]:  # so blanks are listed as missing
            return None
        marks = set(level_of_each_text(self._answers(column), None).values())
        if len(marks) != 1 or YES_OR_NO.get(fold(mark := marks.pop())) == 0:
            return None
        # A few blanks beside a word could as well be gaps in a column that never varies.
        texts = self._column_texts(column)
        is_sure = self.options.distance in BINARY or fold(mark) in TICKS
        return mark if is_sure or texts.count("") >= 0.1 * len(texts) else None

    def orders(self, column: DataColumn) -> list[Order]:
        """The orders of levels that were given for this column, then those for any column."""
        given = self.options.levels
        own = [each for each in given if each.column and column in self.table.find(each.column)]
        return own + [each for each in given if not each.column]

    def refuse_doubtful_categories(self, column: DataColumn) -> None:
        """Stop where only the user knows what is a category."""
        texts, uses = self._column_texts(column), self._answers(column)
        is_settled = NA in uses or "na" in self._codes[column] or NA not in texts
        if not is_settled and na_looks_like(uses) and not self._writes_na_among_numbers:
            name = reference_to(column, column)
            raise DataError(
                f'{self.table.locate(texts.index(NA), column)} holds "NA", beside codes such as '
                f"{quoted(min(uses))}. If it is a category, add {name}:{ALL_REAL} to Missing codes "
                f"(--missing-codes). If it means no answer, add {name}:NA."
            )
        if self.options.match_case is None and (spellings := spellings_in_doubt(uses)):
            raise DataError(
                f"{self.table.locate(texts.index(spellings[-1]), column)} is one of several "
                f"spellings: {listed(map(quoted, spellings))}. Are they different categories? Set "
                "Letter case matters to yes or no (--match-case)."
            )

    def _column_texts(self, column: DataColumn) -> list[str]:
        if column not in self._texts:
            cells = self.table.cells(column)
            if UNCALCULATED in cells:
                raise self._not_a_number(cells.index(UNCALCULATED), column)
            self._texts[column] = [*map(cell_text, cells)]
        return self._texts[column]

    def _answers(self, column: DataColumn, known: Sequence[str] = ()) -> dict[str, int]:
        """How often each text occurs that is no mark or code for a missing value."""
        uses, ranges = Counter(self._column_texts(column)), self.missing_ranges(column)
        listed_keys = {category_key(code) for code in {*self._codes[column]} - {ALL_REAL}}

        def is_listed(text: str) -> bool:
            is_word, number, _ = key = category_key(text)
            in_range = not is_word and any(low <= number <= high for low, high in ranges)
            return in_range or key in listed_keys

        def is_gap(text: str) -> bool:
            if column in self._all_real and text in (NA, *OFFICIAL_GAPS):
                return False
            return text not in known and (is_missing(text, numeric=False) or text in OFFICIAL_GAPS)

        answers = {text: n for text, n in uses.items() if not (is_gap(text) or is_listed(text))}
        is_open = NA in uses and not known and not is_listed(NA)
        if is_open and na_is_a_region(answers) and not self._writes_na_among_numbers:
            answers[NA] = uses[NA]
        return answers

    @cached_property
    def _writes_na_among_numbers(self) -> bool:
        columns = self.table.columns
        return any(NA in self.table.cells(each) and self.is_numeric(each) for each in columns)

    def missing_ranges(self, column: DataColumn) -> list[tuple[float, float]]:
        """The lowest and highest number of each missing code that is a number or a range."""
        ranges = []
        for code in self._codes[column]:
            if (number := readings(code).point) is not None and not readings(code).flag:
                ranges.append((number, number))
            elif ends := code_range(code):
                ranges.append(ends)
        return ranges

    def _listed_by_text(self, column: DataColumn) -> list[int]:
        """The cases with a flagged code such as `0 n`, which says nothing about a plain 0."""
        flagged = (case for cases in self._readings(column).flags.values() for case in cases)
        codes, grid, rows = self._codes[column], self.table.grid, self.table.rows
        return [case for case in flagged if fold(grid.cell(rows[case], column.index)) in codes]

    def _words(self, column: DataColumn) -> list[int]:
        """The cases whose cell is neither a number nor missing."""
        codes, rows = {*self._codes[column]} - {ALL_REAL}, self.table.rows
        return [
            case
            for case in np.flatnonzero(~self._readings(column).is_number).tolist()
            if not is_missing(cell := self.table.grid.cell(rows[case], column.index))
            and fold(cell_text(cell)) not in codes
            and not is_no_answer(cell_text(cell))
        ]

    @cached_property
    def _marks_in_table(self) -> set[str]:
        numeric = filter(self.is_numeric, self.table.columns)
        return {mark for column in numeric for mark in self._readings(column).decimal_marks}

    def _decimal_mark(self, column: DataColumn, found: ColumnReadings) -> str:
        """`point`, `comma`, or `either` if no cell can be read in two ways."""
        if self._decimal != "auto":
            return self._decimal
        doubtful = np.flatnonzero(abs(found.point - found.comma) > 0).tolist()
        if not doubtful:
            return "either"
        cells, separator = self.table.cells(column), self.table.grid.separator
        with_comma = [case for case in doubtful if "," in str(cells[case])]
        marks = found.decimal_marks
        if len(marks) == 1:
            return marks.pop()
        if not marks and not _would_dwarf(found, doubtful):
            # Other columns are weak evidence for a decimal comma: "1,3" may be two ticked boxes.
            elsewhere = set() if separator == "," and not with_comma else self._marks_in_table
            if elsewhere == {"point"} or not (elsewhere or with_comma or separator in (";", "\t")):
                return "point"
            if elsewhere == {"comma"} and separator == ";" and with_comma == doubtful:
                return "comma"
        case = (with_comma or doubtful)[0]
        both = readings(cells[case])
        raise DataError(
            f"{self.table.locate(case, column)} holds {quoted(cells[case])}, which is "
            f"{cell_text(both.point)} with a decimal point and {cell_text(both.comma)} with a "
            "decimal comma. Say which with Decimal mark in Setup, or --decimal point or comma."
        )

    def _refuse_ticked_boxes(self, column: DataColumn) -> None:
        """Stop at "1,3" for a choice of answers 1 and 3, which also reads as a decimal."""
        if self._decimal != "auto" or self.table.grid.separator == ";":
            return
        if "comma" not in self._readings(column).decimal_marks:
            return
        cells = self.table.cells(column)
        commas = [case for case, cell in enumerate(cells) if isinstance(cell, str) and "," in cell]
        pairs = [re.fullmatch(r"([1-9]\d?),([1-9]\d?)", str(cells[case])) for case in commas]
        seconds = [int(pair[2]) for pair in pairs if pair and int(pair[1]) < int(pair[2])]
        if pairs and len(seconds) == len(pairs) and np.median(seconds) <= MOST_BOXES:
            raise DataError(
                f"{self.table.locate(commas[0], column)} holds {quoted(cells[commas[0]])}. If that "
                "is a number, set Decimal mark to comma (--decimal comma). If it lists several "
                "answers, make the column a Category outcome (--categorical) or leave it out."
            )

    def _not_a_number(self, case: int, column: DataColumn) -> DataError:
        cell, where = self.table.cells(column)[case], self.table.locate(case, column)
        if cell is UNCALCULATED:
            return DataError(
                f"{where} is a formula that has never been calculated. Open the workbook in "
                "Excel, save it, and run again."
            )
        if not self._readings(column).is_number[case]:
            return DataError(
                f"{where} holds {quoted(cell_text(cell))}, which is not a number. "
                + self._remedy_for_text(cell_text(cell), column)
            )
        if self._decimal != "auto" and math.isnan(self.written_numbers(column)[case]):
            return DataError(
                f"{where} holds {quoted(cell)}, which is not a number with a decimal "
                f"{self._decimal}. Correct the cell, or change Decimal mark (--decimal)."
            )
        return DataError(
            f"{where} holds {cell_text(cell)}, which is too large to compute with. Correct or "
            "empty the cell."
        )

    def _remedy_for_text(self, text: str, column: DataColumn) -> str:
        """What to do about a text. One with digits, such as <5 or 72 kg, is no missing code."""
        if re.search(r"\d", text):
            return (
                "Correct it to the number that it stands for, in the column's own unit. An outcome "
                "can instead be a Category outcome (--categorical)."
            )
        if self.is_numeric(column):
            return (
                "Correct the cell or, if that text means no answer, list it under Missing codes "
                "(--missing-codes). An outcome can instead be a Category outcome (--categorical)."
            )
        if [n > 2 for n in self.worded_answers(column).values()] == [True]:
            return "It is the column's only answer, so it cannot tell cases apart. Leave it out."
        return (
            "This method takes numbers or ratings. The method lca suits yes-or-no answers and "
            "categories, and gower or a binary distance also takes them. If these answers have an "
            "order, give it under Order of text levels (--levels), as in: low < medium < high. Or "
            "make the column an outcome or the id."
        )


def _is_own_number(column: DataColumn, value: float) -> bool:
    """Whether a value is the number of the answer that the column stands for, as 3 is in Q1_3."""
    return re.search(rf"(?<!\d){cell_text(float(value))}\W*$", column.header) is not None


def _would_dwarf(found: ColumnReadings, doubtful: list[int]) -> bool:
    """Whether whole numbers such as 950 and 870 make 1.234 look like a thousand and more."""
    whole = abs(found.point[found.point == found.comma])
    dotted = [case for case in doubtful if abs(found.point[case]) < abs(found.comma[case])]
    typical = np.median(abs(found.point[dotted])) if dotted else np.inf
    return bool(len(whole) and np.median(whole) > max(10 * typical, 99))
