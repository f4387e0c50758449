"""How the cases were weighted."""

from collections.abc import Iterator

import numpy as np

from clustersheet.analysis import Results
from clustersheet.document.numbers import count
from clustersheet.document.references import cite
from clustersheet.document.text import Piece, Text, counted, join, mention, say
from clustersheet.report.contribution import Caution, Contribution, Doubt, Passage
from clustersheet.report.names import listed_runs, numbered_clusters
from clustersheet.stats.survey import effective_n

FEWEST_EFFECTIVE = 10  # cases in a cluster


def _method_sentences(results: Results) -> Piece:
    if (weights := results.dataset.weights) is None:
        return ""
    name = mention(weights.column.name)
    if weights.are_counts:
        return say(
            "The cases came from {rows}, each of which stood for the number of identical cases "
            "given by {name}.",
            rows=counted(int(results.dataset.used.sum()), "row"),
            name=name,
        )
    weighted = say(
        "We applied the sampling weights in {name}, which gave an effective *n* of {n} {kish}. "
        "The clustering, its checks, and all means and percentages were weighted; counts, and the "
        "agreement between two solutions, refer to unweighted cases.",
        name=name,
        n=count(round(results.effective_n)),
        kish=cite("kish"),
    )
    return join([weighted, _weightless(results)])


def _weightless(results: Results) -> Piece:
    n = int(results.dataset.times[results.dataset.has_zero_weight].sum())
    return say("We left out {cases} with a weight of 0.", cases=counted(n, "case")) if n else ""


def _scope(results: Results) -> Piece:
    if (weights := results.dataset.weights) is None:
        return ""
    if weights.are_counts:
        return say("Each row is counted as often as {name} says.", name=weights.column.name)
    return say(
        "Weighted by {name}, with an effective *n* of {n}. Shares are weighted, and cases are not.",
        name=weights.column.name,
        n=count(round(results.effective_n)),
    )


def _cautions(results: Results) -> Iterator[Caution]:
    if rows := np.flatnonzero(results.dataset.has_zero_weight).tolist():
        numbers = listed_runs(map(results.row_number, rows))
        message = f"Rows that were left out because their weight is 0: {numbers}."
        yield Caution("zero-weights", message, _weightless(results))
    if thin := _thinned(results):
        yield Caution(
            "uneven-weights",
            f"A few heavy weights leave {numbered_clusters(thin)} an effective n under "
            f"{FEWEST_EFFECTIVE}, so means are imprecise and tests can be significant by chance. "
            "Trim the weights.",
            _thinned_sentence(thin),
        )


def _thinned(results: Results) -> list[int]:
    """The clusters that their weights, and not their size, leave with few effective cases."""
    if (weights := results.sample.weights) is None:
        return []
    return [
        each.number
        for each in results.clusters
        if effective_n(weights[results.cases.labels == each.number - 1])
        < min(FEWEST_EFFECTIVE, each.size / 2)
    ]


def _thinned_sentence(numbers: list[int]) -> Text:
    return say(
        "A few heavy weights left {which} with an effective *n* under {least}, which is too few to "
        "trust means or tests.",
        which=numbered_clusters(numbers),
        least=count(FEWEST_EFFECTIVE),
    )


def _doubts(results: Results) -> Iterator[Doubt]:
    if thin := _thinned(results):
        yield Doubt("uneven-weights", "a few heavy weights dominate", _thinned_sentence(thin))


CONTRIBUTION = Contribution(
    needs_clusters=False,
    cautions=_cautions,
    doubts=_doubts,
    text={Passage.SCOPE: _scope, Passage.HOW_CLUSTERED: _method_sentences},
)
