"""The words for which clusters are really apart, shared by the Summary and the text."""

from collections.abc import Sequence

from clustersheet.analysis import Results
from clustersheet.checks.valleys.borders import Border, Kind
from clustersheet.document.text import Piece, Text, counted, join, mention, say, series
from clustersheet.methods.models import FittedModel

MOST_NAMED = 4  # pairs or variables, in a sentence


def borders(results: Results, kind: Kind) -> list[Border]:
    return [each for each in results.search.borders if each.kind == kind] if results.search else []


def n_apart(results: Results) -> int:
    """How many clusters are left once slices are put together, though never across a valley."""
    cloud, valleys = list(range(results.k)), borders(results, "valley")
    for each in sorted(borders(results, "slices"), key=lambda border: border.z):
        joined = each.merging(cloud)
        if all(joined[valley.first] != joined[valley.second] for valley in valleys):
            cloud = joined
    return len({*cloud})


def pairs_in_words(found: Sequence[Border]) -> Text:
    """As in "clusters 1 and 2, and 2 and 3"."""
    if len(found) > MOST_NAMED:
        return say("the clusters of {pairs}", pairs=counted(len(found), "pair"))
    *others, last = (f"{each.first + 1} and {each.second + 1}" for each in found)
    return say("clusters {all}", all=join([", ".join(others), last], ", and "))


def variables_in_words(results: Results, columns: Sequence[int]) -> Text:
    labels: list[Piece] = [mention(each.label) for each in results.variables_in(columns)]
    if len(labels) > MOST_NAMED + 1:
        labels[MOST_NAMED:] = [counted(len(labels) - MOST_NAMED, "other variable")]
    return series(labels)


def rival_traits(results: Results) -> str:
    """What fits the answers as well as classes do."""
    test = results.search and results.search.in_answers
    return "several continuous traits" if test and test.beats_one else "one trait"


def one_population(results: Results) -> str:
    """What else makes a model prefer several clusters."""
    p, tried = len(results.features), results.fit.attempts
    sizes = [each.n_parameters for each in tried if isinstance(each, FittedModel) and each.k == 1]
    lacks_correlations = p > 1 and max(sizes) <= 2 * p  # only a mean and an SD for each variable
    correlated = " or has correlated variables" if lacks_correlations else ""
    return f"one population that is not normal{correlated}"


def no_valley(results: Results, verb: str) -> Text:
    """That no valley parts the cases, with any variables in which none was sought."""
    left_out = results.search.left_out if results.search else ()
    aside = (
        say(
            " (leaving aside the categories of {which})",
            which=variables_in_words(results, left_out),
        )
        if left_out
        else ""
    )
    return say("No clear valley {verb} the cases{aside}", verb=verb, aside=aside)
