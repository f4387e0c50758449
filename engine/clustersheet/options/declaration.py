"""Every option: its key, flag, label, help, values and default."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from clustersheet.errors import OptionError, quoted
from clustersheet.options.families import DISTANCES, FAMILIES, Family
from clustersheet.options.kinds import (
    Amount,
    AnswerRange,
    AnswerRanges,
    Choice,
    Codes,
    Names,
    OptionKind,
    Order,
    Orders,
    Pairs,
    Switch,
    Whole,
    WholeRange,
    Word,
    fold,
)

CLUSTERS = Whole(1, 30)

NO_WEIGHT = "none"
TRANSFORMS = ("log", "log1p", "sqrt", "rank")
# The options that Setup shows at first.
COMMON = ("k", "method", "standardize", "missing_codes", "short_form")
LPA_MODELS = ("EEI", "VVI", "EEE", "VVV")

# Where an option stands on the Setup sheet: a row of its own, one of the two tables, or nowhere.
Place = Literal["row", "columns", "names", "nowhere"]


@dataclass(frozen=True)
class Option:
    key: str
    flag: str
    label: str
    help: str
    kind: OptionKind
    default: Any
    place: Place

    def show(self, options: object) -> str | int:
        """The value as a user would type it; empty when there is none."""
        value = getattr(options, self.key)
        return (
            ""
            if value is None or (value is False and self.default is False)
            else self.kind.show(value)
        )


def option(
    default: Any,
    label: str,
    kind: OptionKind,
    help: str,
    *,
    flag: str = "",
    place: Place = "row",
) -> Any:
    declared = {"label": label, "kind": kind, "help": help, "flag": flag, "place": place}
    return field(default=default, metadata=declared)


@dataclass(frozen=True)
class Options:
    """What to analyze and how. Build one with `parse_options`, which checks the values."""

    variables: tuple[str, ...] = option(
        (),
        "Clustering variables",
        Names(),
        "The columns that the clusters are built from: numbers, or ratings in words. lca, gower "
        "and the binary distances also take other text.",
        flag="--vars",
        place="columns",
    )
    ordinal: tuple[str, ...] = option(
        (),
        "Ranked variables",
        Names(),
        "For gower and lca: clustering variables in which only the order of the values counts.",
        place="columns",
    )
    nominal: tuple[str, ...] = option(
        (),
        "Category variables",
        Names(),
        "For gower and lca: clustering variables whose numbers are codes. Text needs no listing.",
        place="columns",
    )
    items: tuple[tuple[str, str], ...] = option(
        (),
        "Scale items",
        Pairs("column=scale"),
        "Columns to average into a named scale, which is clustered in their place, such as "
        "q1:q5=anxiety.",
        place="columns",
    )
    reversed: tuple[str, ...] = option(
        (),
        "Reversed items",
        Names(),
        "Scale items that are worded the other way round.",
        place="columns",
    )
    outcomes: tuple[str, ...] = option(
        (),
        "Outcomes",
        Names(),
        "Columns kept out of the clustering and compared across the clusters afterwards. Text, "
        "and numbers with only two values, are treated as categories.",
        place="columns",
    )
    categorical: tuple[str, ...] = option(
        (),
        "Category outcomes",
        Names(),
        "Outcomes whose numbers are codes for categories, such as region 1 to 4.",
        place="columns",
    )
    outcome_items: tuple[tuple[str, str], ...] = option(
        (),
        "Outcome items",
        Pairs("column=scale"),
        "Columns to average into a named scale, which is an outcome, such as w1:w4=wellbeing.",
        place="columns",
    )
    predictors: tuple[str, ...] = option(
        (),
        "Predictors",
        Names(),
        "Columns that predict which cluster a case is in, by multinomial regression. Text, and "
        "numbers that are also Category outcomes, are treated as categories.",
        place="columns",
    )
    weight: str | None = option(
        None,
        "Weight",
        Word(f"a header name or column letter; {NO_WEIGHT}"),
        f"The column that weights the cases. {NO_WEIGHT} ignores the weight that an SPSS file has "
        "switched on.",
        place="columns",
    )
    id: str | None = option(
        None,
        "Case id",
        Word("a header name or column letter"),
        "The column that labels the cases.",
        place="columns",
    )
    labels: tuple[tuple[str, str], ...] = option(
        (),
        "Column labels",
        Pairs("column=label"),
        "What the text, tables and charts call a column, in place of its header.",
        place="columns",
    )
    names: tuple[tuple[str, str], ...] = option(
        (),
        "Cluster names",
        Pairs("code=name"),
        "Your names for the clusters. Each goes with a cluster's code from the Summary sheet, and "
        "is used only for that cluster of that solution. With a set number of clusters, its number "
        "will do.",
        place="names",
    )
    k: int | None = option(
        None,
        "Number of clusters",
        CLUSTERS,
        "Leave empty to take the number with the highest average silhouette, or for lpa and "
        "lca the lowest BIC.",
    )
    k_range: tuple[int, int] = option(
        (2, 6),
        "Numbers to compare",
        WholeRange(CLUSTERS),
        "The fewest and the most clusters to try, such as 2 to 6. From 2, lpa and lca also try 1.",
    )
    method: str = option(
        "ward-kmeans",
        "Method",
        Choice(FAMILIES),
        "ward-kmeans cuts Ward's tree, then moves each case to its nearest center. ward to "
        "median cut a tree, and pam is k-medoids. lpa finds latent profiles, and lca latent "
        "classes in yes-or-no, category or mixed data.",
    )
    refine: bool = option(
        False,
        "Refine by k-means",
        Switch(),
        "Run k-means after any linkage on Euclidean distances. ward with this is ward-kmeans.",
    )
    distance: str = option(
        "euclidean",
        "Distance",
        Choice(DISTANCES),
        "SPSS's default is sqeuclidean. gower mixes numbers and text, and the last four are for "
        "yes-or-no data. Only single, complete, average, within and pam take them all.",
    )
    standardize: str = option(
        "z",
        "Standardize",
        Choice(("z", "none", "range")),
        "z gives every variable the same SD, and range the same span. With none, variables with "
        "larger spreads count for more. gower always uses range, and binary distances none.",
    )
    transform: tuple[tuple[str, str], ...] = option(
        (),
        "Transforms",
        Pairs("column=transform"),
        "Clusters a skewed variable or scale by its log, log1p, sqrt or rank, such as income=log. "
        "Profiles stay in the original units.",
    )
    center_cases: bool = option(
        False,
        "Center each case",
        Switch(),
        "Subtract each case's own mean, so that those who rate everything high form no cluster.",
    )
    incomplete: str = option(
        "auto",
        "Incomplete cases",
        Choice(("auto", "keep", "drop")),
        "keep uses each case that answered enough, and drop only complete ones. auto keeps them "
        "where dropping would lose over 5%. Formulas drop them unless told otherwise.",
    )
    min_answered: float = option(
        0.5,
        "Share to be answered",
        Amount(0.01, 1),
        "The share of the clustering variables, or of a scale's items, that a kept case needs.",
    )
    weights_are: str | None = option(
        None,
        "Weights are",
        Choice(("sampling", "counts")),
        "counts makes a row stand for that many identical cases. Leave empty for sampling weights.",
    )
    compare_linkages: bool = option(
        False,
        "Compare linkages",
        Switch(),
        "Also set single, complete, average and Ward linkage side by side.",
    )
    compare_methods: bool = option(
        False,
        "Compare methods",
        Switch(),
        "Also find as many clusters by the other main methods, and set them side by side.",
    )
    short_form: int | None = option(
        None,
        "Typing tool questions",
        Whole(1, 30),
        "Adds a Typing tool that places new cases by only so many of the variables or items.",
    )
    describe: bool = option(
        False,
        "Whole population",
        Switch(),
        "The cases are all that there are, such as all countries: no tests, verdict or resampling.",
    )
    matrix: str | None = option(
        None,
        "Square table of",
        Choice(("distances", "similarities")),
        "The clustering variables are a square table of these, with a row and a column for each "
        "case. It takes a linkage, by default average, or pam.",
    )
    lpa_model: str = option(
        "auto",
        "Profile model",
        Choice(("auto", *LPA_MODELS)),
        "For lpa. Variances are equal (EE) or vary (VV) between profiles; a last I leaves the "
        "variables uncorrelated within them. auto takes the lowest BIC.",
    )
    starts: int | None = option(
        None,
        "Random starts",
        Whole(1, 10_000),
        "Leave empty for 100 under kmeans, 40 under lpa, and under lca as many from 20 to 200 as "
        "it takes to reach the best fit twice.",
    )
    levels: tuple[Order, ...] = option(
        (),
        "Order of text levels",
        Orders(),
        "Scores or orders a column of text by the list that has its answers. A list may name its "
        "column: low < medium < high; grade = C < B < A",
    )
    yes: tuple[str, ...] = option(
        (),
        "Value that means yes",
        Codes("values separated by commas, each for all columns or as column:value"),
        "For lca and the binary distances, where a column has two values such as 1 and 2. smoker:2 "
        "applies to one column.",
    )
    item_range: tuple[AnswerRange, ...] = option(
        (),
        "Answer range of items",
        AnswerRanges(),
        "For reversing items, such as 1 to 5, or anxiety=1 to 7 for one scale. It is needed unless "
        "a scale's answers fill a usual range.",
    )
    drop_outliers: bool = option(
        False,
        "Leave out outliers",
        Switch(),
        "Leave out the cases whose Mahalanobis distance has p below .001.",
    )
    null_sets: int = option(
        50,
        "Data sets per baseline",
        Whole(0, 10_000),
        "How many data sets of each baseline kind are clustered for comparison. 0 skips the "
        "baselines, and with under 19 there is no verdict.",
    )
    split: str = option(
        "random",
        "Split into halves",
        Choice(("random", "first-last", "odd-even")),
        "How the cases are halved to see whether each half gives the same clusters.",
    )
    resamples: int = option(
        100,
        "Resamples",
        Whole(0, 10_000),
        "How many random splits, bootstrap samples and gap reference sets are clustered. 0 skips "
        "those and every other rerun, but for the baselines and one split.",
    )
    second_sheet: str | None = option(
        None,
        "Second sample's sheet",
        Word("a sheet name"),
        "A sheet with other cases under the same headers, in which to seek the same clusters.",
    )
    seed: int = option(
        2027,
        "Random seed",
        Whole(0, 2**32 - 1),
        "The same seed gives the same baselines and splits. Only kmeans, lpa and lca also use it "
        "to find the clusters.",
    )
    missing_codes: tuple[str, ...] = option(
        (),
        "Missing codes",
        Codes(),
        "Values that mean no answer, such as -99, 999 or 7 to 9. age:99 applies to one column. "
        "none says that whatever looks like a code is real.",
    )
    not_ids: tuple[str, ...] = option(
        (),
        "Not ids",
        Names(),
        "Clustering variables that look like case numbers but are measurements, such as ranks.",
    )
    decimal: str = option(
        "auto",
        "Decimal mark",
        Choice(("auto", "point", "comma")),
        "For numbers stored as text. Needed only when the data do not show what 1,234 means.",
    )
    match_case: bool | None = option(
        None,
        "Letter case matters",
        Switch(),
        "Whether short codes such as A and a are different categories. Needed only if a run asks.",
    )
    sheet: str | None = option(
        None,
        "Data sheet",
        Word("a sheet name"),
        "The sheet that holds the data. Leave empty for the one named Data, or the only one that "
        "fits.",
    )
    rows: tuple[int, int] | None = option(
        None,
        "Rows to use",
        WholeRange(Whole(1, 1_048_576)),
        "The first and last row that hold the cases, such as 2 to 120. Leave empty for all.",
    )
    hidden: str = option(
        "skip",
        "Hidden rows",
        Choice(("skip", "use")),
        "What to do with rows that are hidden or filtered, by a sheet or an SPSS filter. Formulas "
        "use their whole range.",
    )
    header: bool | None = option(
        None,
        "Header row",
        Switch(),
        "Whether the data start with a row of column names. Needed only when the names are "
        "numbers, such as years.",
    )
    show_ids: bool = option(
        False,
        "Show ids in Word",
        Switch(),
        "Label the cases in the Word document, which otherwise gives only row numbers, and list up "
        "to 200 members on Segments.",
    )
    encoding: str | None = option(
        None,
        "Text encoding",
        Word("an encoding, such as cp1251"),
        "For a text file that is not UTF-8, UTF-16 or Western European.",
        place="nowhere",
    )
    threads: int | None = option(
        None,
        "Threads",
        Whole(1, 256),
        "How many processor cores to use; all of them when empty. Results do not depend on it.",
        place="nowhere",
    )

    @property
    def weight_column(self) -> str | None:
        return None if fold(self.weight) == NO_WEIGHT else self.weight

    @property
    def family(self) -> Family:
        """The method's row in the table of families."""
        if self.method not in FAMILIES:
            raise OptionError(f"There is no method {quoted(self.method)}.")
        return FAMILIES[self.method]


def declared(options: type[Any]) -> dict[str, Option]:
    return {
        each.name: Option(
            key=each.name,
            default=each.default,
            **{
                **each.metadata,
                "flag": each.metadata["flag"] or "--" + each.name.replace("_", "-"),
            },
        )
        for each in fields(options)
    }


DECLARED = declared(Options)
