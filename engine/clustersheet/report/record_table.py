"""The record of an analysis, on the Summary sheet."""

import platform
from importlib.metadata import version

from clustersheet.analysis import Results
from clustersheet.document.blocks import Column, Row, Table
from clustersheet.options import DECLARED
from clustersheet.options.families import FAMILIES
from clustersheet.options.roles import ROLES
from clustersheet.report.families.words import words_for
from clustersheet.version import VERSION

NAMING = (
    "To name a cluster yourself, enter its code and the name on the Setup sheet, or give --names "
    "CODE=name, and run again. This record is not printed."
)


def record(results: Results, advice: str = "") -> Table:
    """What is needed to get the same results again."""
    dataset, table = results.dataset, results.dataset.table
    place = f", sheet {table.grid.sheet}" if table.grid.sheet else ""
    spanned = range(table.rows[0], table.rows[-1])
    gaps = {
        "empty and skipped": table.n_empty_rows,
        "without a case and skipped": sum(row in spanned for row in table.skipped),
        "hidden or not chosen": sum(row in spanned for row in table.unused),
    }
    skipped = "".join(f" ({n:,} {why})" for why, n in gaps.items() if n)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "numba"))
    columns = {
        "Clustering variables": [each.column for each in dataset.variables],
        "Outcomes": [each.column for each in dataset.outcomes],
        "Predictors": [each.column for each in dataset.predictors],
        "Weight": [dataset.weights.column] if dataset.weights else [],
        "Case id": [dataset.id_column] if dataset.id_column else [],
    }
    special_roles = [role.key for role in ROLES if role.key != role.use]
    foreign = {key for each in FAMILIES.values() for key in each.own_options}
    foreign -= {*results.family.own_options}
    foreign |= {"null_sets", "split", "resamples"} if results.options.describe else set()
    entries: dict[str, str | int] = {
        "Data": f"{results.source_name}{place}, rows {table.rows[0] + 1} to "
        f"{table.rows[-1] + 1}{skipped}",
        "Fingerprint of the data": results.fingerprint,
        **{
            role: ", ".join(f"{column.name} ({column.letter})" for column in each)
            for role, each in columns.items()
        },
        "Number of clusters": words_for(results).k_rule,
        **{
            option.label: shown
            for option in DECLARED.values()
            if (option.place == "row" or option.key in (*special_roles, "encoding"))
            and option.key not in foreign
            and (shown := option.show(results.options)) != ""
        },
        "Software": f"clustersheet {VERSION}, Python {platform.python_version()}, {libraries}",
    }
    return Table(
        "Record of this analysis",
        [Column("Item"), Column("Value", holds="prose")],
        [Row([item, str(value)]) for item, value in entries.items() if value != ""],
        "The fingerprint changes if any analyzed value does, but not if rows or columns are "
        f"moved. {advice}".strip(),
    )
