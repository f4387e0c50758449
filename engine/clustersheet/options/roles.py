"""The roles that a column can have: one table, for Setup, the reader, the record and formulas."""

from dataclasses import dataclass, replace
from typing import Literal

from clustersheet.options.declaration import DECLARED, Options


@dataclass(frozen=True, kw_only=True)
class Role:
    name: str  # as the Setup sheet offers it
    key: str  # the option that lists the columns with this role
    use: str  # the key of the main role that this is a form of, or its own key
    takes: Literal["columns", "one column", "items"]  # an item needs its scale's name too
    within: tuple[str, ...] = ()  # the other options that must list its columns too
    excludes: tuple[str, ...] = ()  # the uses that its columns may not also have
    clash: str = ""  # what is said of a column that does

    def references(self, options: Options) -> list[str]:
        """The headers or letters that the options list under this role."""
        value = (
            options.weight_column if self.key == "weight" else getattr(options, self.key)
        ) or ()
        if isinstance(value, str):
            return [value]
        return [each if isinstance(each, str) else each[0] for each in value]


ROLES = (
    Role(name="Cluster", key="variables", use="variables", takes="columns"),
    Role(
        name="Cluster as ranks",
        key="ordinal",
        use="variables",
        takes="columns",
        within=("variables",),
    ),
    Role(
        name="Cluster as categories",
        key="nominal",
        use="variables",
        takes="columns",
        within=("variables",),
    ),
    Role(name="Item", key="items", use="variables", takes="items", within=("variables",)),
    Role(
        name="Reversed item",
        key="reversed",
        use="variables",
        takes="items",
        within=("items", "variables"),
    ),
    Role(
        name="Outcome",
        key="outcomes",
        use="outcomes",
        takes="columns",
        excludes=("variables",),
        clash="is both a clustering variable and an outcome. The test would be circular, since the "
        "clusters are built to differ on it",
    ),
    Role(name="Category outcome", key="categorical", use="outcomes", takes="columns"),
    Role(name="Outcome item", key="outcome_items", use="outcomes", takes="items"),
    Role(
        name="Reversed outcome item",
        key="reversed",
        use="outcomes",
        takes="items",
        within=("outcome_items",),
    ),
    Role(
        name="Predictor",
        key="predictors",
        use="predictors",
        takes="columns",
        excludes=("variables",),
        clash="is both a clustering variable and a predictor. The regression would be circular, "
        "since the clusters are built to differ on it",
    ),
    Role(
        name="Outcome and predictor",
        key="predictors",
        use="predictors",
        takes="columns",
        within=("outcomes",),
    ),
    Role(
        name="Category predictor",
        key="predictors",
        use="predictors",
        takes="columns",
        within=("categorical",),
    ),
    Role(
        name="Weight",
        key="weight",
        use="weight",
        takes="one column",
        excludes=("variables", "outcomes", "predictors"),
        clash="is the weight, so it cannot also be analyzed",
    ),
    Role(
        name="ID",
        key="id",
        use="id",
        takes="one column",
        excludes=("variables", "outcomes", "predictors", "weight"),
        clash="is the id, so it cannot also be analyzed",
    ),
)
USES = tuple(dict.fromkeys(role.use for role in ROLES))
NO_ROLE = "Ignore"


def chosen_for(options: Options, *uses: str) -> list[str]:
    """The references to the columns that have any of these uses."""
    roles = (role for role in ROLES if role.use in uses and not role.within)
    return [reference for role in roles for reference in role.references(options)]


def without_roles(options: Options, *uses: str) -> Options:
    """The options with no column chosen for these uses."""
    return replace(options, **{r.key: DECLARED[r.key].default for r in ROLES if r.use in uses})
