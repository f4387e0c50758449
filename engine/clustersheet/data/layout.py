"""Finding the table in a grid: which row is its header, and which rows are cases."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from clustersheet.data.cells import is_missing, readings
from clustersheet.data.grid import UNCALCULATED, Cell, Grid, cell_text, column_letter, is_blank
from clustersheet.data.table import LETTERS, Column, Table, header_key
from clustersheet.errors import DataError
from clustersheet.options import Options, fold, split_code

ROWS_TO_SEARCH = 60  # for the header
MOST_SUBHEADERS = 2


def find_table(grid: Grid, options: Options) -> Table:
    """The table under any title rows. Headers that the user named help to place it."""
    letters = [LETTERS.fullmatch(reference) for reference in options.variables]
    if grid.has_header:
        columns = _columns(grid, [0], range(len(grid.rows[0])))
        return Table(grid, 0, columns, range(1, len(grid.rows)), by_letter=all(letters))
    filled = [row for row, cells in enumerate(grid.rows) if not all(map(is_blank, cells))]
    if not filled:
        return Table(grid, None, (), [])
    top = filled[:ROWS_TO_SEARCH]
    header_row = _row_with_names(grid, top, options)
    first = _first_wide_row(grid, top) if header_row is None else header_row
    from_setup = any(match and match["sheet"] for match in letters)  # which lists the headers
    if header_row is None and (from_setup or _is_header(grid, first, top)):
        header_row = first
    rows = [row for row in filled if row >= first and row != header_row]
    _refuse_overlong_rows(grid, len(grid.rows[first]), rows)

    spanned = (first, *rows)
    in_use = [
        column
        for column in range(max(len(grid.rows[row]) for row in spanned))
        if not all(is_blank(grid.cell(row, column)) for row in spanned)
    ]
    start, stop = _extent_of_cases(grid, rows, in_use, options)
    headers = [] if header_row is None else [header_row, *rows[:start]]
    if header_row and _n_filled(grid.rows[header_row - 1]) > 2:
        headers.append(header_row - 1)
    return Table(
        grid,
        header_row,
        _columns(grid, headers, in_use),
        _with_unanswered(grid, rows[start:stop], in_use),
        skipped=(*rows[:start], *rows[stop:]),
        by_letter=all(letters),
    )


def _row_with_names(grid: Grid, top: list[int], options: Options) -> int | None:
    wanted = filter(None, (*options.variables, *options.outcomes, *options.categorical, options.id))
    # Short capitals may be column letters, and would be found among grades or group codes.
    names = {header_key(name) for name in wanted if not re.fullmatch("[A-Z]{1,2}", name)}
    hits = [len(names & {header_key(cell_text(cell)) for cell in grid.rows[row]}) for row in top]
    return top[hits.index(max(hits))] if max(hits) else None


def _n_filled(cells: Sequence[Cell]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def _first_wide_row(grid: Grid, top: list[int]) -> int:
    """Titles and notes fill only a cell or two."""
    widths = [_n_filled(grid.rows[row]) for row in top]
    usual = sorted(widths)[len(widths) // 2]
    return next(row for row, width in zip(top, widths, strict=True) if width > usual / 2)


def _is_header(grid: Grid, row: int, top: list[int]) -> bool:
    """A header has no numbers but years or item numbers, or has text above a column of numbers."""
    cells, below = grid.rows[row], [other for other in top if other > row]
    numeric = [column for column, cell in enumerate(cells) if readings(cell).is_number]
    numbers = [readings(cells[column]).point for column in numeric]

    def all_years(row: int) -> bool:
        return all(readings(grid.cell(row, at)).point in range(1900, 2100) for at in numeric)

    if not numeric or (len(numeric) > 2 and numbers == list(range(1, len(numeric) + 1))):
        return True
    if len(numeric) > 1 and all_years(row) and not any(map(all_years, below)):
        return True
    return any(
        not is_missing(cell)
        and column not in numeric
        and any(readings(grid.cell(other, column)).is_number for other in below)
        for column, cell in enumerate(cells)
    )


def _refuse_overlong_rows(grid: Grid, width: int, rows: list[int]) -> None:
    """In a text file, a row with too many values has shifted some into the wrong columns."""
    for row in rows if grid.separator else ():
        if len(grid.rows[row]) > width and _n_filled(grid.rows[row][width:]):
            raise DataError(
                f"Row {row + 1} has {len(grid.rows[row])} values but the table has {width} "
                "columns, so they cannot be lined up. Give every column a header, and put any "
                "value that contains the separator (such as 3,5) in double quotes."
            )


def _extent_of_cases(
    grid: Grid, rows: list[int], in_use: list[int], options: Options
) -> tuple[int, int]:
    """Where in `rows` the second headers (units, a survey's questions) end and footnotes begin."""
    start, stop = 0, len(rows)
    if len(in_use) == 1:
        return start, stop
    codes = {code for _, code in map(split_code, options.missing_codes)}
    sample = rows[MOST_SUBHEADERS:ROWS_TO_SEARCH]
    numeric = [
        column
        for column in in_use
        if 2 * sum(readings(grid.cell(row, column)).is_number for row in sample) > len(sample)
    ]

    def is_words(row: int) -> bool:
        """No number anywhere, and words where the cases have numbers."""
        if any(readings(cell).is_number or cell is UNCALCULATED for cell in grid.rows[row]):
            return False
        cells = (grid.cell(row, column) for column in numeric)
        return any(not is_missing(cell) and fold(cell) not in codes for cell in cells)

    def is_lone_remark(row: int) -> bool:
        first = grid.cell(row, in_use[0])
        return isinstance(first, str) and " " in first.strip() and _n_filled(grid.rows[row]) == 1

    while start < min(MOST_SUBHEADERS, stop) and is_words(rows[start]):
        start += 1
    for place in range(len(rows) - 1, start, -1):
        if is_words(rows[place]) and _n_filled(grid.rows[rows[place]]) == 1:
            stop = place
        elif not is_lone_remark(rows[place]):
            break
        elif rows[place] > rows[place - 1] + 1:  # without a gap, it could be a case's name
            stop = place
    return start, stop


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


def _columns(grid: Grid, header_rows: list[int], in_use: Sequence[int]) -> tuple[Column, ...]:
    """Each column takes its header from the first of these rows that tells it from the others."""
    lines = [
        [unicodedata.normalize("NFC", cell_text(grid.cell(row, index))) for index in in_use]
        for row in header_rows
    ]
    uses_in_line = [Counter(line) for line in lines]

    def header(place: int) -> str:
        # Worst is a title over the blanks to its right; next, a text that other columns share.
        texts = [
            (line[place + 1 : place + 2] == [""], uses[line[place]] > 1, order, line[place])
            for order, (line, uses) in enumerate(zip(lines, uses_in_line, strict=True))
            if line[place]
        ]
        return min(texts)[-1] if texts else ""

    headers = {index: header(place) for place, index in enumerate(in_use)}
    uses = Counter(headers.values())

    def unique(index: int, text: str) -> str:
        if not text:
            return f"Column {column_letter(index)}"
        return text if uses[text] == 1 else f"{text} ({column_letter(index)})"

    return tuple(Column(index, text, unique(index, text)) for index, text in headers.items())
