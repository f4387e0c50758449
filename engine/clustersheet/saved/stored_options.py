"""Options in the form that a workbook stores, and those of them that scoring needs."""

from collections.abc import Iterable, Sequence
from typing import Any

from clustersheet.options import DECLARED, Given, Options, fold
from clustersheet.options.kinds import Codes, Names, Order, Orders, Pairs
from clustersheet.options.roles import ROLES
from clustersheet.prepare.new_cases import by_header
from clustersheet.reading.table import DataColumn, DataTable
from clustersheet.storable import Json

# The options that are stored with a model. The first say what a cell means, and hold for any new
# cases. (The distance and the roles decide whether an SPSS file gives its codes or its labels.)
MEANING = (
    "missing_codes",
    "decimal",
    "match_case",
    "hidden",
    "method",
    "distance",
    *(role.key for role in ROLES if "variables" in role.within),
)
# These say where and how the cases lay in the analyzed file, and hold for that file alone.
LAYOUT = ("sheet", "rows", "header", "encoding")


def stored_options(options: Options, table: DataTable, columns: Sequence[DataColumn]) -> Json:
    """Every option, since a later release may change a default.

    Letters and ranges become headers, so that the columns can be moved. What concerns other columns
    than these is left out, so that those can be deleted.
    """

    def names(*references: str) -> list[str]:
        return list(dict.fromkeys(c.name for c in table.find_all(references) if c in columns))

    def stored(key: str, value: Any) -> Any:
        match DECLARED[key].kind:
            case Codes():
                return by_header(value, table, columns)
            case Names():
                return names(*value)
            case Pairs() if key == "names":  # of clusters, and not of columns
                return dict(value)
            case Pairs() if key == "transform":  # of scales too
                scales = {fold(name) for _, name in options.items}
                return {
                    name: text
                    for reference, text in value
                    for name in ([reference] if fold(reference) in scales else names(reference))
                }
            case Pairs():
                return {name: text for reference, text in value for name in names(reference)}
            case Orders():
                return [
                    _as_listed(order._replace(column=name))
                    for order in value
                    for name in (names(order.column) if order.column else [""])
                ]
        is_column = any(role.key == key and role.references(options) for role in ROLES)
        return next(iter(names(value)), None) if is_column else value

    found = {key: stored(key, getattr(options, key)) for key in DECLARED} | {"threads": None}
    return found | {"distance": None} if options.matrix else found


def _as_listed(order: Order) -> list[str]:
    first, *others = order.levels
    return [f"{order.column} = {first}" if order.column else first, *others]


def only(keys: Iterable[str], stored: Json) -> Json:
    return {key: stored[key] for key in keys if key in stored}


def as_given(stored: Json, sheet: str) -> list[Given]:
    return [Given(key, value, f"The record on {sheet}") for key, value in stored.items()]
