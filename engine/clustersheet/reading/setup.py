"""Reading the Setup sheet, and the words that its writer must use.

The sheet has three tables, each found by its headings, so that users may move or extend them.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from clustersheet.errors import OptionError, quoted
from clustersheet.options import DECLARED, Given, fold
from clustersheet.options.kinds import Pairs
from clustersheet.options.roles import NO_ROLE, ROLES
from clustersheet.reading.grid import Grid, Sheets, cell_text, is_blank

SHEET = "Setup"
FORMAT = 2
FORMAT_NOTE = "clustersheet Setup, format"

COLUMN_HEADINGS = ("Column", "Role", "Label (optional)")
OPTION_HEADINGS = ("Option", "Value", "What it does")
NAME_HEADINGS = ("Cluster code", "Your name for it", "Automatic name")
_HEADINGS = (COLUMN_HEADINGS, OPTION_HEADINGS, NAME_HEADINGS)


ROLE_NAMES = (*(role.name for role in ROLES), NO_ROLE)
_POINTER = re.compile(r"INDEX\(('?)(.+)\1!\$([A-Z]+):\$\3,")


def header_formula(sheet: str, letter: str, row: int) -> str:
    """A formula that shows a column's header, and follows the column when it is moved."""
    return f'=IFERROR(INDEX({sheet}!${letter}:${letter},{row})&"","")'


def find_setup(workbook: Sheets) -> str | None:
    """The name of our Setup sheet, which has a number if some other sheet is called Setup."""
    names = [name for name in workbook.sheets if re.fullmatch(rf"{fold(SHEET)}( \d+)?", fold(name))]
    for name in sorted(names, key=lambda name: (len(name), name)):
        grid = workbook.grid(name)
        _format_of(grid)
        if any(next(_entries(grid, headings), None) for headings in _HEADINGS):
            return name
    return None


def read_setup(workbook: Sheets) -> list[Given]:
    """What the Setup sheet says; nothing if there is none."""
    name = find_setup(workbook)
    if name is None:
        return []
    grid = workbook.grid(name)
    given = read_options(grid) + _read_columns(grid) + _read_names(grid)
    return _from_format_1(given) if _format_of(grid) == 1 else given


def read_options(grid: Grid) -> list[Given]:
    return [
        Given(cell_text(grid.cell(row, at)), grid.cell(row, at + 1), grid.address(row, at + 1))
        for row, at in _entries(grid, OPTION_HEADINGS)
        if not is_blank(grid.cell(row, at + 1))
    ]


def _format_of(grid: Grid) -> int:
    """The sheet's format, which is 1 if its note is gone."""
    texts = (cell_text(cell) for cells in grid.rows[:5] for cell in cells)
    notes = filter(None, (re.fullmatch(rf"{FORMAT_NOTE} (\d+)", text) for text in texts))
    if (number := max((int(note[1]) for note in notes), default=1)) > FORMAT:
        raise OptionError(
            "This Setup sheet was written by a newer clustersheet. Upgrade to read it."
        )
    return number


def _from_format_1(given: list[Given]) -> list[Given]:
    """Format 1 always dropped incomplete cases, and once had another label for the resamples."""
    former = "further random splits"
    renamed = (replace(g, name="resamples") if fold(g.name) == former else g for g in given)
    return [Given("incomplete", "drop", SHEET), *renamed]


def _entries(grid: Grid, headings: tuple[str, str, str]) -> Iterator[tuple[int, int]]:
    """The first cell of each row under these headings, anywhere, down to the next table."""

    def starts(row: int, at: int, table: tuple[str, str, str]) -> bool:
        return all(fold(grid.cell(row, at + step)) == fold(table[step]) for step in (0, 1))

    for top, cells in enumerate(grid.rows):
        for at in range(len(cells)):
            if starts(top, at, headings):
                for row in range(top + 1, len(grid.rows)):
                    if any(starts(row, at, table) for table in _HEADINGS):
                        break
                    yield row, at


def _read_columns(grid: Grid) -> list[Given]:
    roles = {fold(role.name): role for role in ROLES}
    chosen: dict[str, list[tuple[str, str]]] = {}  # each column with the text beside it
    labels: dict[str, str] = {}
    problems = []
    for row, at in _entries(grid, COLUMN_HEADINGS):
        name, where = cell_text(grid.cell(row, at + 1)), grid.address(row, at + 1)
        if not (role := roles.get(fold(name))):
            if fold(name) not in ("", fold(NO_ROLE)):
                problems.append(
                    f"{where}: {quoted(name)} is not a role. Choose from {', '.join(ROLE_NAMES)}."
                )
            continue
        # The formula's column, not its stored result, which other programs leave out of date.
        pointer = _POINTER.search(grid.formulas.get((row, at), ""))
        reference = pointer.expand(r"\2!\3") if pointer else cell_text(grid.cell(row, at))
        if not reference:
            problems.append(
                f"{where} gives a role, but {grid.address(row, at)} names no column. Type the "
                "column's header there, or clear the role."
            )
        elif role.takes == "one column" and role.key in chosen:
            problems.append(
                f"{where}: only one column can be the {role.name}. Clear one of the two."
            )
        label = cell_text(grid.cell(row, at + 2))
        for key in (role.key, *role.within):
            chosen.setdefault(key, []).append((reference, label))
        if label and role.takes != "items":
            labels[reference] = label
        elif role.takes == "items" and not label:
            problems.append(
                f"{where} makes a column an item. Type its scale's name beside it, in "
                f"{grid.address(row, at + 2)}."
            )
    if problems:
        raise OptionError("\n".join(problems))
    single = {role.key for role in ROLES if role.takes == "one column"}
    values: dict[str, object] = {"labels": labels}
    for key, pairs in chosen.items():
        references = [reference for reference, _ in pairs]
        takes_pairs = isinstance(DECLARED[key].kind, Pairs)
        values[key] = dict(pairs) if takes_pairs else references[0] if key in single else references
    return [Given(key, value, SHEET) for key, value in values.items()]


def _read_names(grid: Grid) -> list[Given]:
    names: dict[str, str] = {}
    for row, at in _entries(grid, NAME_HEADINGS):
        code, name = cell_text(grid.cell(row, at)), cell_text(grid.cell(row, at + 1))
        if name and (not code or code in names):
            raise OptionError(
                f"The cluster name in {grid.address(row, at + 1)} needs a code of its own in "
                f"{grid.address(row, at)}. Copy it from beside that cluster on the Summary sheet."
            )
        if name:
            names[code] = name
    return [Given("names", names, SHEET)]
