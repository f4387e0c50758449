"""What the report calls linkages, distances and common symbols."""

from collections.abc import Iterable

from clustersheet.analysis import Results
from clustersheet.document.numbers import count, plain_number, statistic
from clustersheet.document.text import Piece, Text, join, p_is, say, series, spelled
from clustersheet.errors import listed
from clustersheet.reading.grid import unbroken_runs
from clustersheet.stats.anova import FTest
from clustersheet.stats.bch import Wald

LINKAGE_NAMES = {
    "ward": "Ward’s method",
    "single": "single linkage",
    "complete": "complete linkage",
    "average": "average linkage between groups",
    "within": "average linkage within groups",
    "centroid": "centroid linkage",
    "median": "median linkage",
}
DISTANCE_NAMES = {
    "euclidean": "Euclidean distances",
    "sqeuclidean": "squared Euclidean distances",
    "cityblock": "city-block distances",
    "chebyshev": "Chebyshev distances",
    "cosine": "cosine distances (1 − cosine)",
    "correlation": "correlation distances (1 − *r*)",
    "gower": "Gower distances",
    "given": "those distances",
    "matching": "simple matching distances (1 − similarity)",
    "jaccard": "Jaccard distances (1 − similarity)",
    "dice": "Dice distances (1 − similarity)",
    "russell-rao": "Russell–Rao distances (1 − similarity)",
}
N, M, SD, Z = say("*n*"), say("*M*"), say("*SD*"), say("*z*")
MDN, SE = say("*Mdn*"), say("*SE*")
WHOLE = plain_number(0)
MOST_IN_FULL = 100_000  # cases; more get fewer columns, so that the sheet still opens quickly
ROW_NUMBER = "Row number in the data"


def distance_name(results: Results) -> Text:
    """What the text calls the chosen distance."""
    return say(DISTANCE_NAMES[results.options.distance])


def numbers_tried(ks: list[int]) -> Text:
    """A range such as "two to six", which APA writes in numerals when its top reaches 10."""
    low, high = ks[0], ks[-1]
    write = spelled if high < 10 else count
    if low == high:
        return join([write(low)])
    return say(
        "{low} {to} {high}", low=write(low), to="or" if high == low + 1 else "to", high=write(high)
    )


def dash_note(lines: list[list[Piece]]) -> str:
    undefined = any(str(cell) == "—" for line in lines for cell in line[1:])
    return "A dash marks a value that the data do not define." if undefined else ""


def is_listed_in_full(results: Results) -> bool:
    """Whether the list of cases has all its columns."""
    return results.n <= MOST_IN_FULL


def listed_runs(numbers: Iterable[int]) -> str:
    """A list of row numbers, with unbroken runs given as 5–9."""
    runs = unbroken_runs(sorted(numbers))
    return listed(f"{first}–{rest[-1]}" if rest else str(first) for first, *rest in runs)


def f_test(test: FTest) -> Text:
    return say(
        "*F*({df1}, {df2}) = {f}, {p}",
        df1=plain_number(test.df1),
        df2=plain_number(test.df2),
        f=statistic(test.f),
        p=p_is(test.p),
    )


def numbered_clusters(numbers: list[int]) -> Text:
    return join(["Clusters" if len(numbers) > 1 else "Cluster", series([*map(count, numbers)])])


def wald_chi2(test: Wald) -> Text:
    return say("χ²({df}) = {chi2}", df=plain_number(test.df), chi2=statistic(test.chi2))


def case_labels(results: Results) -> tuple[list[str], str]:
    """A label for each used case, and what the labels are."""
    cases, id_column = results.cases.rows.tolist(), results.dataset.id_column
    if id_column is None or not results.shows_ids:
        return [str(results.row_number(case)) for case in cases], ROW_NUMBER
    ids = [results.case_id(case) or f"Row {results.row_number(case)}" for case in cases]
    return ids, id_column.name
