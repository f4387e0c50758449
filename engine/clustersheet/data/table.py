"""Finding the table in a grid: its header, its columns and its data rows."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from clustersheet.data.cells import is_missing, readings
from clustersheet.data.grid import (
    UNCALCULATED,
    Cell,
    Grid,
    cell_text,
    column_index,
    column_letter,
    is_blank,
)
from clustersheet.errors import DataError, listed, quoted
from clustersheet.options import fold

ROWS_TO_SEARCH = 60  # for the header
MOST_SUBHEADERS = 2

_LETTERS = re.compile(r"(?:(?P<sheet>.+)!)?(?P<first>[A-Z]{1,3})(?::(?P<last>[A-Z]{1,3}))?")


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    name: str  # the header, made unique

    @property
    def letter(self) -> str:
        return column_letter(self.index)

    def __str__(self) -> str:
        return f"column {quoted(self.name)}"


@dataclass(frozen=True)
class Table:
    grid: Grid
    header_row: int | None
    columns: tuple[Column, ...]
    rows: Sequence[int]  # the grid rows that are cases

    @property
    def n_empty_rows(self) -> int:
        """The spacer rows between the cases."""
        return self.rows[-1] - self.rows[0] + 1 - len(self.rows) if self.rows else 0

    def cells(self, column: Column) -> list[Cell]:
        rows, at = self.grid.rows, column.index
        return [rows[row][at] if at < len(rows[row]) else None for row in self.rows]

    def labels(self, column: Column) -> list[float | str | None]:
        """The cells as names for the cases. Plain whole numbers are numbers, but 007 is text."""

        def label(cell: Cell) -> float | str | None:
            text = cell_text(cell)
            if self.grid.sheet:  # a workbook's cells have types, and lookups need them kept
                return cell if isinstance(cell, float | str) else text or None
            return int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text) else text or None

        return [label(cell) for cell in self.cells(column)]

    def locate(self, case: int, column: Column) -> str:
        """The words with which a message points to a cell."""
        return f"Cell {self.grid.address(self.rows[case], column.index)} in {column}"

    def listing(self, most: int = 40) -> str:
        return listed((f"{c.letter} {quoted(c.name, 40)}" for c in self.columns), most)

    def find(self, reference: str) -> list[Column]:
        """The columns meant by a header name, a letter, or a range of letters such as B:D."""
        for matches in (
            [column for column in self.columns if column.name == reference],
            [column for column in self.columns if _key(column.header) == _key(reference)],
        ):
            if len(matches) > 1:
                raise DataError(
                    f"Columns {listed(column.letter for column in matches)} are all headed "
                    f"{quoted(reference)}. Rename them, or choose by column letter."
                )
            if matches:
                return matches
        # A longer word in lower case is far likelier to be a misspelled header.
        if letters := _LETTERS.fullmatch(reference.upper() if len(reference) == 1 else reference):
            if letters["sheet"] and fold(letters["sheet"]) != fold(self.grid.sheet):
                raise DataError(
                    f"The Setup sheet lists the columns of {quoted(letters['sheet'])}, but the "
                    f"data are on {quoted(self.grid.sheet)}. Type their headers over that list."
                )
            ends = sorted(
                column_index(letters[end] or letters["first"]) for end in ("first", "last")
            )
            if matches := [each for each in self.columns if ends[0] <= each.index <= ends[1]]:
                return matches
        close = difflib.get_close_matches(reference, [c.name for c in self.columns], n=1)
        place = f" on sheet {quoted(self.grid.sheet)}" if self.grid.sheet else ""
        raise DataError(
            f"There is no column {quoted(reference)}{place}. "
            + (f"Did you mean {quoted(close[0])}? " if close else "")
            + f"Choose from {self.listing()}."
        )


def find_table(grid: Grid, wanted: Collection[str] = ()) -> Table:
    """The table under any title rows. Headers that the user named help to place it."""
    if grid.has_header:
        columns = _columns(grid.rows[0], range(len(grid.rows[0])))
        return Table(grid, 0, columns, range(1, len(grid.rows)))
    filled = [row for row, cells in enumerate(grid.rows) if not all(map(is_blank, cells))]
    if not filled:
        return Table(grid, None, (), [])
    top = filled[:ROWS_TO_SEARCH]
    header_row = _row_with_names(grid, top, wanted)
    first = _first_wide_row(grid, top) if header_row is None else header_row
    if header_row is None and _is_header(grid, first, top):
        header_row = first
    rows = [row for row in filled if row >= first and row != header_row]
    header = () if header_row is None else grid.rows[header_row]
    _refuse_overlong_rows(grid, len(grid.rows[first]), rows)

    width = max(len(grid.rows[row]) for row in (first, *rows))
    in_use = [
        column
        for column in range(width)
        if not all(is_blank(grid.cell(row, column)) for row in (first, *rows))
    ]
    rows = _with_unanswered(grid, _without_notes(grid, rows, in_use), in_use)
    return Table(grid, header_row, _columns(header, in_use), rows)


def _with_unanswered(grid: Grid, rows: list[int], in_use: list[int]) -> list[int]:
    """Count the empty rows between cases as cases with no answers, unless they are spacers.

    They are spacers if some column, such as an id, is filled for every case, and so would be for
    these. A text file's blank lines, which lack even separators, are spacers too.
    """
    between = range(rows[0], rows[-1] + 1) if rows else range(0)
    if len(in_use) == 1 or len(between) == len(rows):
        return list(between)
    if any(not any(is_blank(grid.cell(row, column)) for row in rows) for column in in_use):
        return rows
    filled = set(rows)
    return [row for row in between if row in filled or len(grid.rows[row]) > 1]


def _key(header: str) -> str:
    """Study Hours is study_hours."""
    return fold(header.replace("_", " "))


def _row_with_names(grid: Grid, top: list[int], wanted: Collection[str]) -> int | None:
    # Short capitals may be column letters, and would be found among grades or group codes.
    names = {_key(name) for name in wanted if not re.fullmatch("[A-Z]{1,2}", name)}
    hits = [len(names & {_key(cell_text(cell)) for cell in grid.rows[row]}) for row in top]
    return top[hits.index(max(hits))] if max(hits) else None


def _n_filled(cells: Sequence[Cell]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def _first_wide_row(grid: Grid, top: list[int]) -> int:
    """Titles and notes fill only a cell or two."""
    widths = [_n_filled(grid.rows[row]) for row in top]
    usual = sorted(widths)[len(widths) // 2]
    return next(row for row, width in zip(top, widths, strict=True) if width > usual / 2)


def _is_header(grid: Grid, row: int, top: list[int]) -> bool:
    """A header has no numbers but years, or has text at the top of a column of numbers."""
    cells, below = grid.rows[row], [other for other in top if other > row]
    numeric = [column for column, cell in enumerate(cells) if readings(cell).is_number]

    def all_years(row: int) -> bool:
        return all(readings(grid.cell(row, at)).point in range(1900, 2100) for at in numeric)

    if not numeric or (len(numeric) > 1 and all_years(row) and not any(map(all_years, below))):
        return True
    return any(
        not is_missing(cell)
        and not readings(cell).is_number
        and any(readings(grid.cell(other, column)).is_number for other in below)
        for column, cell in enumerate(cells)
    )


def _refuse_overlong_rows(grid: Grid, width: int, rows: list[int]) -> None:
    """In a text file, a row with too many values has shifted some into the wrong columns."""
    for row in rows if grid.sheet is None else ():
        if len(grid.rows[row]) > width and _n_filled(grid.rows[row][width:]):
            raise DataError(
                f"Row {row + 1} has {len(grid.rows[row])} values but the table has {width} "
                "columns, so they cannot be lined up. Give every column a header, and put any "
                "value that contains the separator (such as 3,5) in double quotes."
            )


def _without_notes(grid: Grid, rows: list[int], in_use: list[int]) -> list[int]:
    """Drop second headers (units, a survey's questions) and the footnotes under the table."""
    if len(in_use) == 1:
        return rows
    sample = rows[MOST_SUBHEADERS:ROWS_TO_SEARCH]
    numeric = [
        column
        for column in in_use
        if 2 * sum(readings(grid.cell(row, column)).is_number for row in sample) > len(sample)
    ]

    def is_words(row: int) -> bool:
        """No number anywhere, and words where the cases have numbers."""
        cells = grid.rows[row]
        return not any(readings(cell).is_number or cell is UNCALCULATED for cell in cells) and any(
            not is_missing(grid.cell(row, column)) for column in numeric
        )

    def is_lone_remark(row: int) -> bool:
        first = grid.cell(row, in_use[0])
        return isinstance(first, str) and " " in first.strip() and _n_filled(grid.rows[row]) == 1

    start, stop = 0, len(rows)
    while start < min(MOST_SUBHEADERS, stop) and is_words(rows[start]):
        start += 1
    for place in range(len(rows) - 1, start, -1):
        if is_words(rows[place]) and _n_filled(grid.rows[rows[place]]) == 1:
            stop = place
        elif not is_lone_remark(rows[place]):
            break
        elif rows[place] > rows[place - 1] + 1:  # without a gap, it could be a case's name
            stop = place
    return rows[start:stop]


def _columns(header: Sequence[Cell], in_use: Sequence[int]) -> tuple[Column, ...]:
    headers = {
        index: unicodedata.normalize("NFC", cell_text(header[index])) if index < len(header) else ""
        for index in in_use
    }
    uses = Counter(headers.values())

    def unique(index: int, text: str) -> str:
        if not text:
            return f"Column {column_letter(index)}"
        return text if uses[text] == 1 else f"{text} ({column_letter(index)})"

    return tuple(Column(index, text, unique(index, text)) for index, text in headers.items())
