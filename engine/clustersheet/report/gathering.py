"""Gathering what all the topics contribute to one place in the report."""

from collections.abc import Iterable, Sequence

from clustersheet.analysis import Results
from clustersheet.document.blocks import Block, Matrix
from clustersheet.document.text import Text, join
from clustersheet.report.contribution import Answer, Caution, Contribution, Doubt, Passage, Section
from clustersheet.report.families.words import words_for
from clustersheet.report.topics import (
    assumptions,
    criteria,
    descriptives,
    equation,
    halves,
    linkages,
    outcomes,
    predictors,
    procedure,
    profiles,
    separation,
    stability,
    tree_details,
    typing_tool,
)
from clustersheet.report.topics.data import (
    incomplete,
    outliers,
    population,
    preparation,
    sampling,
    scope,
    square_tables,
    strays,
    weighting,
)
from clustersheet.report.topics.groups import against_references, neighbors, verdict

# In the order in which they speak. The family's own contribution stands between the two lists.
BEFORE_THE_CHOICE = [
    each.CONTRIBUTION
    for each in (
        strays,
        scope,
        square_tables,
        weighting,
        incomplete,
        preparation,
        procedure,
        linkages,
        sampling,
        profiles,
        separation,
    )
]
AFTER_THE_CHOICE = [
    *(
        each.CONTRIBUTION
        for each in (criteria, verdict, neighbors, against_references, halves, stability)
    ),
    incomplete.AS_A_CHECK,
    *(
        each.CONTRIBUTION
        for each in (
            assumptions,
            outliers,
            outcomes,
            population,
            predictors,
            typing_tool,
            descriptives,
            tree_details,
            equation,
        )
    ),
]
# The kinds of caution, and of doubt, as a reader should meet them. Any others come last.
_CAUTIONS = (
    *(
        "stray-rows",
        "deciding-tail",
        "unused-names",
        "skipped-rows",
        "unused-rows",
        "small-clusters",
    ),
    *("coarse-scores", "many-dropped", "range-cut", "inversions", "tied-cut", "unused-levels"),
    *("lone-best-start", "contrary-items", "unequal-spreads", "nearly-circular"),
)
_DOUBTS = (
    *(
        "deciding-tail",
        "missed-groups",
        "not-apart",
        "separation",
        "baselines",
        "halves",
        "small-clusters",
        "row-order",
    ),
    *("resampling", "ties", "outliers", "second-sample", "coarse-scores"),
)


def _all_topics(results: Results) -> list[Contribution]:
    topics = *BEFORE_THE_CHOICE, words_for(results).choice, *AFTER_THE_CHOICE
    return [each for each in topics if each.applies(results)]


def contributions(results: Results) -> list[Contribution]:
    return [each for each in _all_topics(results) if results.k > 1 or not each.needs_clusters]


def _in_order[Each: Caution | Doubt](found: Iterable[Each], kinds: Sequence[str]) -> list[Each]:
    return sorted(found, key=lambda each: [*kinds, each.kind].index(each.kind))


def answers(results: Results) -> list[Answer]:
    return [answer for each in contributions(results) for answer in each.answers(results)]


def cautions(results: Results) -> list[Caution]:
    return _in_order(
        (c for each in _all_topics(results) for c in each.cautions(results)), _CAUTIONS
    )


def doubts(results: Results) -> list[Doubt]:
    topics = contributions(results) if results.k > 1 else ()
    return _in_order((doubt for each in topics for doubt in each.doubts(results)), _DOUBTS)


def paragraphs(results: Results, passage: Passage, *, abridged: bool = False) -> list[Text]:
    said = [
        each.abridged[passage](results).main
        if abridged and passage in each.abridged
        else each.text[passage](results)
        for each in contributions(results)
        if passage in each.text
    ]
    shared = join(each for each in said if not isinstance(each, list))
    own = (paragraph for each in said if isinstance(each, list) for paragraph in each)
    return [*filter(None, [shared, *own])]


def supplementary(results: Results, passage: Passage) -> Text:
    """What the abridged paragraphs of a passage leave out."""
    topics = (each for each in contributions(results) if passage in each.abridged)
    return join(each.abridged[passage](results).supplement for each in topics)


def sentences(results: Results, passage: Passage) -> Text:
    return join(paragraphs(results, passage))


def blocks(results: Results, *sections: Section) -> list[Block | Matrix]:
    return [
        block
        for section in sections
        for each in contributions(results)
        if section in each.sheets
        for block in each.sheets[section](results)
    ]
