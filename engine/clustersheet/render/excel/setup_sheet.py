"""Writing the Setup sheet: a role for each column, the options, and the clusters' names."""

from collections.abc import Sequence

from clustersheet.analysis import Cluster
from clustersheet.options import DECLARED, Option, Options
from clustersheet.options.combinations import as_chosen
from clustersheet.options.declaration import COMMON
from clustersheet.options.kinds import Choice, Switch, Whole
from clustersheet.options.roles import ROLES
from clustersheet.reading import setup as words
from clustersheet.reading.grid import column_letter
from clustersheet.reading.source import DATA_SHEET
from clustersheet.reading.table import DataColumn, DataTable
from clustersheet.render.excel.book import Book, Style, Worksheet
from clustersheet.render.excel.listing import HEADER
from clustersheet.render.palette import ACCENT, INPUT_FILL, MUTED, RULE

FIRST_ROW = 4  # of the tables' headings
COLUMNS_AT, OPTIONS_AT, MORE_AT = 0, 4, 8
WIDTHS = (170, 160, 150, 18, 160, 150, 560, 18)
ROW_HEIGHT = 34
FEWEST_COLUMN_ROWS, FEWEST_NAME_ROWS = 100, 6

_CELL: Style = {"valign": "vcenter", "bottom": 1, "bottom_color": RULE, "text_wrap": True}
_INPUT = _CELL | {"bg_color": INPUT_FILL, "align": "left"}
# As text, Excel leaves "2-6" and "-99, 999" as they are typed.
_TEXT_INPUT = _INPUT | {"num_format": "@"}
_HELP = _CELL | {"font_color": MUTED, "font_size": 9, "indent": 1}


def write_setup(
    book: Book,
    table: DataTable | None,
    options: Options,
    clusters: Sequence[Cluster],
    name: str = words.SHEET,
) -> None:
    """Write a Setup sheet: blank, or such that a run analyzes the table with these options."""
    sheet = book.add_sheet(name, landscape=True)
    sheet.hide_gridlines(2)
    for column, width in enumerate(WIDTHS):
        sheet.set_column_pixels(column, column, width)
    book.write(sheet, 0, 0, "Setup", {"bold": True, "font_size": 16, "font_color": ACCENT})
    sheet.set_row_pixels(0, ROW_HEIGHT)
    stamp = {"font_color": MUTED, "font_size": 9, "align": "right"}
    book.write(sheet, 0, OPTIONS_AT + 2, f"{words.FORMAT_NOTE} {words.FORMAT}", stamp)
    guide = (
        "Give the role Cluster to the columns to cluster on, Outcome to any to compare the "
        "clusters on afterwards, and ID to one that labels the cases.",
        "Items with the same label are averaged into a scale of that name. Columns with no role "
        "are ignored, and the options on the right can stay as they are.",
    )
    for row, line in enumerate(guide, 1):
        book.write(sheet, row, 0, line, {"font_color": MUTED})

    options, offered = as_chosen(options), [o for o in DECLARED.values() if o.place == "row"]
    # Whatever was changed stays in sight, or it would act unseen.
    shown = [o for o in offered if o.key in COMMON or getattr(options, o.key) != o.default]
    more = [each for each in offered if each not in shown]
    _write_options(book, sheet, OPTIONS_AT, shown, options)
    _write_options(book, sheet, MORE_AT, more, options)
    _fold_away_more(book, sheet)
    last_row = _write_names(book, sheet, FIRST_ROW + len(shown) + 2, clusters)
    n_rows = _write_columns(book, sheet, table, options)
    for row in range(FIRST_ROW + 1, max(last_row, FIRST_ROW + n_rows) + 1):
        sheet.set_row_pixels(row, ROW_HEIGHT)
    n_listed = len(table.columns) if table else 0
    sheet.print_area(0, 0, max(last_row, FIRST_ROW + n_listed), OPTIONS_AT + 2)


def _headings(book: Book, sheet: Worksheet, row: int, at: int, headings: tuple[str, ...]) -> None:
    for step, heading in enumerate(headings):
        indent = int(at != COLUMNS_AT and step == 2)
        book.write(sheet, row, at + step, heading, HEADER | {"valign": "vcenter", "indent": indent})


def _write_columns(book: Book, sheet: Worksheet, table: DataTable | None, options: Options) -> int:
    _headings(book, sheet, FIRST_ROW, COLUMNS_AT, words.COLUMN_HEADINGS)
    known = table.columns if table else ()
    roles, labels = _roles_and_labels(table, options) if table else ({}, {})
    n_rows = max(FEWEST_COLUMN_ROWS, len(known))
    header_row = (table.header_row or 0) + 1 if table else 1
    for place in range(n_rows):
        row, column = FIRST_ROW + 1 + place, known[place] if place < len(known) else None
        if column:
            book.write(sheet, row, COLUMNS_AT, column.name, _CELL)
        elif options.sheet:  # a formula would become a link to the file that it is copied from
            book.write(sheet, row, COLUMNS_AT, "", _CELL)
        else:  # fills in by itself when the Data sheet gets this column
            letter = column_letter(place - len(known) + (known[-1].index + 1 if known else 0))
            formula = words.header_formula(DATA_SHEET, letter, header_row)
            sheet.write_formula(row, COLUMNS_AT, formula, book.format(_CELL), "")
        book.write(sheet, row, COLUMNS_AT + 1, roles.get(column, ""), _INPUT)
        book.write(sheet, row, COLUMNS_AT + 2, labels.get(column, ""), _TEXT_INPUT)
    role_cells = FIRST_ROW + 1, COLUMNS_AT + 1, FIRST_ROW + n_rows, COLUMNS_AT + 1
    sheet.data_validation(*role_cells, {"validate": "list", "source": list(words.ROLE_NAMES)})
    return n_rows


def _roles_and_labels(
    table: DataTable, options: Options
) -> tuple[dict[DataColumn | None, str], dict[DataColumn | None, str]]:
    roles: dict[DataColumn | None, str] = {}
    for role in ROLES:
        columns = set(table.find_all(role.references(options)))
        for other in ROLES:
            if other.key in role.within:
                columns &= set(table.find_all(other.references(options)))
        roles |= dict.fromkeys(columns, role.name)
    beside = options.labels + options.items + options.outcome_items
    return roles, {column: label for key, label in beside for column in table.find(key)}


def _write_options(
    book: Book, sheet: Worksheet, at: int, shown: list[Option], options: Options
) -> None:
    _headings(book, sheet, FIRST_ROW, at, words.OPTION_HEADINGS)
    for row, option in enumerate(shown, FIRST_ROW + 1):
        book.write(sheet, row, at, option.label, _CELL)
        value, style = (
            option.show(options),
            _INPUT if isinstance(option.kind, Whole) else _TEXT_INPUT,
        )
        if isinstance(value, int):
            sheet.write_number(row, at + 1, value, book.format(style))
        else:
            book.write(sheet, row, at + 1, value, style)
        book.write(sheet, row, at + 2, option.help, _HELP)
        if rule := _validation(option):
            sheet.data_validation(row, at + 1, row, at + 1, rule)


def _fold_away_more(book: Book, sheet: Worksheet) -> None:
    """Columns are grouped, since rows would take the table of roles with them."""
    for column, width in enumerate(WIDTHS[OPTIONS_AT : OPTIONS_AT + 3], MORE_AT):
        sheet.set_column_pixels(column, column, width, options={"level": 1, "hidden": True})
    sheet.set_column_pixels(MORE_AT + 3, MORE_AT + 3, 64, options={"collapsed": True})
    hint = f"For more options, click the + above column {column_letter(MORE_AT + 3)}."
    book.write(sheet, FIRST_ROW - 1, OPTIONS_AT + 2, hint, {"font_color": ACCENT, "align": "right"})


def _validation(option: Option) -> dict[str, object] | None:
    kind = option.kind
    message = {"error_title": option.label, "error_message": f"Allowed: {kind.allowed}."}
    if isinstance(kind, Choice):
        return {"validate": "list", "source": list(kind.choices), **message}
    if isinstance(kind, Switch):
        return {"validate": "list", "source": ["yes", "no"], **message}
    if isinstance(kind, Whole):
        bounds = {"criteria": "between", "minimum": kind.lowest, "maximum": kind.highest}
        return {"validate": "integer", **bounds, **message}
    return None


def _write_names(book: Book, sheet: Worksheet, top: int, clusters: Sequence[Cluster]) -> int:
    _headings(book, sheet, top, OPTIONS_AT, words.NAME_HEADINGS)
    entries = [
        (cluster.code, cluster.typed_name or "", cluster.automatic_name) for cluster in clusters
    ]
    entries.append(("", "", DECLARED["names"].help))
    entries += [("", "", "")] * (FEWEST_NAME_ROWS - len(entries))
    for row, entry in enumerate(entries, top + 1):
        for step, (text, style) in enumerate(
            zip(entry, (_TEXT_INPUT, _TEXT_INPUT, _HELP), strict=True)
        ):
            book.write(sheet, row, OPTIONS_AT + step, text, style)
    return top + len(entries)
