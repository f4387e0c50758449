"""How the clusters were fitted, in the family's own words, and what limited the search."""

from collections.abc import Iterator

import numpy as np

from clustersheet.analysis import Results
from clustersheet.document.numbers import count
from clustersheet.document.references import cite
from clustersheet.document.text import Text, counted, join, say
from clustersheet.methods.mixtures.identification import FEWEST_INDICATORS
from clustersheet.options import EUCLIDEAN
from clustersheet.report.contribution import Caution, Contribution, Passage
from clustersheet.report.families.words import words_for
from clustersheet.report.names import distance_name, numbers_tried

BY_ANSWERS = (
    "A center was the mean of the answers given, and a case’s distance to it was taken over its "
    "answered variables and scaled up to all of them."
)
BY_PAIRS = "The distance between two cases was taken over the variables that both had answered."


def starts_sentence(results: Results) -> Text:
    reached, n_starts = results.solution.n_reaching, results.n_starts
    if reached is None or n_starts == 1 or results.k == 1:
        return Text()
    # Most of a model's starts are cut short, and more of them might have got there.
    at_least = "at least " if bool(results.family.is_model) and reached < n_starts else ""
    return say(
        "The reported solution’s {what} was reached from {at_least}{reached} of the {starts} "
        "starts{lone}.",
        what="log-likelihood" if results.family.is_model else "sum of squares",
        at_least=at_least,
        reached=count(reached),
        starts=count(n_starts),
        lone=", so a better solution may exist" if reached == 1 else "",
    )


def solutions_tried(results: Results) -> Text:
    """The solutions that were fitted, as in: solutions with two to six clusters."""
    ks = list(results.clustering.ks)
    return say(
        "solutions with {ks} clusters" if len(ks) > 1 else "{ks} clusters", ks=numbers_tried(ks)
    )


def cited_distances(results: Results) -> Text:
    return join(
        [distance_name(results), cite("gower") if results.options.distance == "gower" else ""]
    )


def _cautions(results: Results) -> Iterator[Caution]:
    if (most := results.clustering.ks[-1]) < results.options.k_range[1]:
        yield Caution(
            "range-cut",
            f"There are too few distinct cases to compare more than {most} clusters.",
            say(
                "There were too few distinct cases to compare more than {most}.",
                most=counted(most, "cluster"),
            ),
        )
    if results.solution.n_reaching == 1 < results.n_starts and results.k > 1:
        yield Caution(
            "lone-best-start",
            f"The best solution was seen in only one of the {results.n_starts:,} starts, so "
            "a better one may exist. Run again with more Random starts (--starts).",
            starts_sentence(results),
        )
    if _is_mostly_yes_or_no(results) and results.options.distance in EUCLIDEAN:
        advice = (
            "These are mostly yes-or-no items, for which means and straight-line distances are "
            "crude. The method lca suits them (--method lca)."
        )
        yield Caution("yes-or-no", advice, statement="")


def _is_mostly_yes_or_no(results: Results) -> bool:
    columns = results.points.values.T
    n_two_valued = sum(len(np.unique(each[~np.isnan(each)])) == 2 for each in columns)
    return len(columns) >= FEWEST_INDICATORS and 2 * n_two_valued > len(columns)


CONTRIBUTION = Contribution(
    needs_clusters=False,
    cautions=_cautions,
    text={Passage.HOW_CLUSTERED: lambda results: words_for(results).procedure(results)},
)
