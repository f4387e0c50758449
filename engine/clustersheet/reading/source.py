"""Opening what the user points to: its options, and the table that holds the data."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustersheet.errors import DataError, listed, quoted
from clustersheet.options import Given, Options, Order, fold, parse_options
from clustersheet.options.roles import chosen_for
from clustersheet.reading.formats.delimited import read_delimited
from clustersheet.reading.formats.files import Workbook, format_of, read_bytes
from clustersheet.reading.formats.labeled import read_labeled
from clustersheet.reading.grid import Grid, Sheets, cell_text
from clustersheet.reading.layout.finding import find_table
from clustersheet.reading.setup import SHEET as SETUP_SHEET
from clustersheet.reading.setup import read_setup
from clustersheet.reading.table import LETTERS, DataTable
from clustersheet.reading.values.ordering import with_own_orders

if TYPE_CHECKING:
    import pandas as pd

START_SHEET, DATA_SHEET = "Start", "Data"
RESULT_SHEETS = (
    "Summary",
    "Segments",
    "Cases",
    "Choose k",
    "Profiles",
    "Tree",
    "Linkages",
    "Compare",
    "Checks",
    "APA",
    "Score",
    "Typing tool",
)
_STEP_SHEETS = ("Z-scores", "Compare k", "Dendrogram", "Compare linkages")
Z_SHEET, COMPARE_SHEET, DENDROGRAM_SHEET, LINKAGES_SHEET = _STEP_SHEETS
OUR_SHEET = re.compile(
    rf"{START_SHEET}|({'|'.join((SETUP_SHEET, *RESULT_SHEETS, *_STEP_SHEETS))})( \d+)?"
)


@dataclass(frozen=True)
class Source:
    table: DataTable
    options: Options
    name: str
    path: Path | None = None
    workbook: Workbook | None = None
    second: DataTable | None = None  # another sample, in which to seek the same clusters
    is_second_inside: bool = False  # in the same workbook

    @property
    def output_suffix(self) -> str:
        """The output's extension, which for a workbook with macros is its own."""
        return ".xlsm" if self.name.lower().endswith(".xlsm") else ".xlsx"


def open_source(
    data: str | os.PathLike[str] | pd.DataFrame, given: Sequence[Given], *, use_setup: bool = True
) -> Source:
    """What is given overrides a workbook's Setup sheet."""
    if not isinstance(data, str | os.PathLike):
        options = parse_options(given)
        table = find_table(_frame_grid(data), options)
        levels = with_own_orders(options.levels, _orders_in(data, table, options))
        return Source(table, replace(options, levels=levels), "a pandas DataFrame")
    path = Path(data)
    content = read_bytes(path)
    if format_of(path.name, content) == "workbook":
        workbook = Workbook(path.name, content)
        options = parse_options([*(read_setup(workbook) if use_setup else ()), *given])
        return replace(workbook_source(workbook, options), path=path, workbook=workbook)
    return Source(*_only_table(path, content, parse_options(given)), path.name, path)


def _only_table(path: Path, content: bytes, options: Options) -> tuple[DataTable, Options]:
    """The table of a file without sheets. Its labels and missing codes join the options."""
    if (kind := format_of(path.name, content)) != "text":
        return read_labeled(path.name, content, kind, options)
    return find_table(read_delimited(path.name, content, options.encoding), options), options


def read_table(path: Path, options: Options) -> DataTable:
    """The table in a file of any kind, whose own Setup sheet has no say."""
    content = read_bytes(path)
    if format_of(path.name, content) == "workbook":
        return data_table(Workbook(path.name, content), options)
    table, own = _only_table(path, content, options)
    if own.weight != options.weight:
        raise DataError(
            f"{path.name} has its cases weighted by {quoted(own.weight)}, and the first sample has "
            "no weight. Name one for both with --weight, or ignore it with --weight none."
        )
    return table


def with_second_sample(
    source: Source, data: str | os.PathLike[str] | pd.DataFrame | None
) -> Source:
    """The source with a second sample.

    A file is never an option, since a stranger's Setup sheet could then choose what is read.
    """
    options = source.options
    if data is None:
        if options.second_sheet and source.second is None:
            raise DataError(f"{source.name} has no sheets, so name a file with --second-sample.")
        return source
    if options.matrix or options.describe:
        raise DataError("Neither a square table nor a whole population can have a second sample.")
    reading = _for_second_sample(options, source.table)
    if not isinstance(data, str | os.PathLike):
        return replace(
            source, second=find_table(_frame_grid(data), reading), is_second_inside=False
        )
    return replace(source, second=read_table(Path(data), reading), is_second_inside=False)


def _for_second_sample(options: Options, first: DataTable) -> Options:
    def headers(references: Sequence[str]) -> tuple[str, ...]:
        return tuple(column.name for column in first.find_all(references))

    return Options(
        variables=headers(options.variables),
        ordinal=headers([*options.ordinal, *(reference for reference, _ in options.items)]),
        nominal=headers(options.nominal),
        method=options.method,
        distance=options.distance,
        sheet=options.second_sheet,
        missing_codes=options.missing_codes,
        encoding=options.encoding,
        hidden=options.hidden,
        weight=headers([weight])[0] if (weight := options.weight_column) else options.weight,
        weights_are=options.weights_are,
        match_case=options.match_case,
    )


def workbook_source(workbook: Sheets, options: Options) -> Source:
    table = data_table(workbook, options)
    second = second_table(workbook, options, table) if options.second_sheet else None
    return Source(table, options, workbook.name, second=second, is_second_inside=bool(second))


def second_table(workbook: Sheets, options: Options, first: DataTable) -> DataTable:
    second = data_table(workbook, _for_second_sample(options, first))
    if second.grid.sheet == first.grid.sheet:
        raise DataError("The second sample's sheet is the data sheet itself. Name another.")
    return second


def _frame_grid(frame: pd.DataFrame) -> Grid:
    """The frame as it would lie on a sheet: headers in row 1, and no index."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"Give a pandas DataFrame or a file's path, not a {type(frame).__name__}.")
    cells = frame.to_numpy(dtype=object, copy=True)
    cells[pd.isna(cells)] = None
    return Grid([list(frame.columns), *cells.tolist()], has_header=True)


def _orders_in(frame: pd.DataFrame, table: DataTable, options: Options) -> list[Order]:
    """The levels of the ordered categoricals whose order matters."""
    types: list[Any] = list(frame.dtypes)
    ranked = options.variables if options.distance == "gower" else ()
    return [
        Order(column.name, tuple(map(cell_text, kind.categories)))
        for column in table.find_all([*ranked, *chosen_for(options, "outcomes", "predictors")])
        if getattr(kind := types[column.index], "ordered", False) and len(kind.categories) > 1
    ]


def data_table(workbook: Sheets, options: Options) -> DataTable:
    """The table on the sheet that the options name, or else on the only one that fits."""
    by_name = {fold(sheet): sheet for sheet in workbook.sheets}

    def table_on(sheet: str) -> DataTable:
        return find_table(workbook.grid(sheet), options)

    if options.sheet:
        if fold(options.sheet) not in by_name:
            raise DataError(
                f"{workbook.name} has no sheet {quoted(options.sheet)}. Choose from "
                f"{listed(map(quoted, workbook.sheets), 30)}."
            )
        return table_on(by_name[fold(options.sheet)])
    if fold(DATA_SHEET) in by_name:
        return table_on(by_name[fold(DATA_SHEET)])

    passed_over = {*workbook.hidden, by_name.get(fold(options.second_sheet or ""))}
    shown = [sheet for sheet in workbook.sheets if sheet not in passed_over] or workbook.sheets
    found: dict[str, DataTable | DataError] = {}
    # Our own sheets are many and long, and are read only if none of the user's fits.
    for ours in (False, True):
        for sheet in shown:
            if bool(OUR_SHEET.fullmatch(sheet)) == ours:
                found[sheet] = _table_or_doubt(workbook.grid(sheet), options)
        fit = {sheet: _fit(each, options.variables) for sheet, each in found.items()}
        if (True, True) in fit.values():
            break
    ranks = {sheet: (*fit[sheet], not OUR_SHEET.fullmatch(sheet)) for sheet in found}
    likeliest = [sheet for sheet in found if ranks[sheet] == max(ranks.values())]
    if len(likeliest) != 1:
        raise DataError(
            f"Which sheet of {workbook.name} holds the data: {listed(map(quoted, likeliest), 30)}? "
            "Name it with --sheet, or under Data sheet in Setup."
        )
    if isinstance(chosen := found[likeliest[0]], DataError):
        raise chosen
    return chosen


def _table_or_doubt(grid: Grid, options: Options) -> DataTable | DataError:
    """A sheet's table, or the doubt about it, which matters only if it holds the data."""
    try:
        return find_table(grid, options)
    except DataError as doubt:
        return doubt


def _fit(table: DataTable | DataError, references: Sequence[str]) -> tuple[bool, bool]:
    """Whether a sheet has cases, and whether it has the columns."""
    if isinstance(table, DataError):  # a header that the user named would have left no doubt
        return True, all(map(LETTERS.fullmatch, references))
    return bool(table.rows), _has_columns(table, references)


def _has_columns(table: DataTable, references: Sequence[str]) -> bool:
    try:
        return all(table.find(reference) for reference in references)
    except DataError:
        return False
