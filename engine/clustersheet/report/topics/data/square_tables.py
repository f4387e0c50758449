"""What the report says when the data are a square table of distances or similarities."""

from clustersheet.analysis import Results
from clustersheet.document.numbers import count
from clustersheet.document.text import Text, say, series
from clustersheet.report.contribution import Contribution, Passage


def _method_sentences(results: Results) -> Text:
    assumes = results.family.linkage in ("ward", "centroid", "median")
    return say(
        "We clustered {n} cases from a table of their {kind}{turned}.{euclidean}",
        n=count(results.n),
        kind=str(results.options.matrix),
        turned=", which we subtracted from the highest of them to get distances"
        if results.options.matrix == "similarities"
        else "",
        euclidean=" The method treats the distances as Euclidean." if assumes else "",
    )


def _sizes(results: Results) -> Text:
    return say(
        "The clusters had {sizes} cases. With no variables, they have no profiles.",
        sizes=series([count(each.size) for each in results.clusters]),
    )


def _scope(results: Results) -> str:
    return (
        f"The data are a table of {results.options.matrix}. With no variables, there are no "
        "profiles, no scoring of new cases and no verdict."
    )


CONTRIBUTION = Contribution(
    applies=lambda results: results.options.matrix,
    text={
        Passage.SCOPE: _scope,
        Passage.HOW_CLUSTERED: _method_sentences,
        Passage.PROFILES: _sizes,
    },
)
