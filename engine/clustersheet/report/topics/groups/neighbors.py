"""Which neighboring clusters a valley parts, and which cluster one still runs through."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from clustersheet.analysis import Results
from clustersheet.arrays import Floats
from clustersheet.checks.valleys.borders import BINS, Border, Kind
from clustersheet.checks.valleys.held_out import USUAL_BAR
from clustersheet.checks.valleys.seeking import Split
from clustersheet.document.blocks import (
    Axis,
    Block,
    Chart,
    Column,
    Figure,
    Paragraph,
    Row,
    Series,
    Table,
)
from clustersheet.document.numbers import count, statistic
from clustersheet.document.text import Piece, Text, capitalized, join, say
from clustersheet.report.apart import borders, pairs_in_words, variables_in_words
from clustersheet.report.charts.axes import round_axis
from clustersheet.report.charts.cluster_charts import color_key
from clustersheet.report.contribution import (
    NOT_TESTED,
    Answer,
    Contribution,
    Doubt,
    Passage,
    Section,
    is_sample,
)
from clustersheet.report.judgement import cluster_title
from clustersheet.report.reference_data import why_untested

MOST_DRAWN = 6  # pairs
_FINDINGS = {"valley": "Apart", "slices": "Slices of one cloud", "unclear": "Unclear"}


def _parting(results: Results) -> str:
    """What keeps two clusters apart. Answers in categories have no valleys to count."""
    return "a real gap" if results.search and results.search.is_by_traits else "a valley"


def _of_split(results: Results, split: Split) -> Text:
    return say(
        "cluster {number} seems to hold groups of its own, which differ most in {variables}",
        number=str(split.label + 1),
        variables=variables_in_words(results, split.columns),
    )


def _clauses(results: Results) -> list[Text]:
    """What is to be said of the pairs, for a sentence in the present tense."""
    templates: dict[Kind, str] = {
        "valley": "{parting} parts {pairs}",
        "slices": "{pairs} are slices of one cloud",
        "unclear": "it is unclear whether {parting} parts {pairs}",
    }
    return [
        say(template, parting=_parting(results), pairs=pairs_in_words(found))
        for kind, template in templates.items()
        if (found := borders(results, kind))
    ]


def _sentences(results: Results) -> Text:
    if not (results.search and results.verdict) or results.search.missed_in:
        return Text()
    pairs = say("Among neighbors, {clauses}.", clauses=join(_clauses(results), "; "))
    if len(borders(results, "valley")) == len(results.search.borders):
        pairs = say(
            "{parting} parted {which}.",
            parting=capitalized(_parting(results)),
            which="the two clusters" if results.k == 2 else "every two neighboring clusters",
        )
    splits = [_of_split(results, each) for each in results.search.splits]
    return join([pairs, say("Moreover, {all}.", all=join(splits, "; ")) if splits else ""])


def _answers(results: Results) -> list[Answer]:
    question = "Are they really apart?"
    if (search := results.search) is None:
        why = capitalized(f"{why_untested(results)}.")
        return [] if results.stray_clusters else [(question, NOT_TESTED, why)]
    n_parted, n_pairs = len(borders(results, "valley")), len(search.borders)
    answer: Piece = say("{some} of {all} pairs", some=count(n_parted), all=count(n_pairs))
    if n_parted in (0, n_pairs):
        answer = "Yes" if n_parted else "Unclear" if borders(results, "unclear") else "No"
    reason = str(join(_clauses(results), "; "))
    return [(question, answer, f"{capitalized(reason)} (see Checks).")]


def _doubts(results: Results) -> Iterator[Doubt]:
    if not (results.search and results.verdict) or results.search.missed_in:
        return
    briefs = [str(_of_split(results, each)) for each in results.search.splits[:1]]
    if slices := borders(results, "slices"):
        briefs.append(f"{pairs_in_words(slices)} are slices of one cloud")
    if unclear := borders(results, "unclear"):
        briefs.append(f"it is unclear whether {pairs_in_words(unclear)} are really apart")
    yield from (Doubt("not-apart", brief, _sentences(results)) for brief in briefs)


def _table(results: Results, pairs: Sequence[Border]) -> Table:
    has_scores = not math.isnan(pairs[0].z)
    columns = [Column("Clusters"), Column("Finding", holds="words")]
    rows = [
        Row(
            [
                f"{each.first + 1} and {each.second + 1}",
                _FINDINGS[each.kind],
                *([statistic(each.z)] if has_scores else []),
            ]
        )
        for each in pairs
    ]
    rule = say(
        "Two clusters are apart if there is evidence of groups, and {test}.",
        test=say("their own valley score is at least {bar}", bar=statistic(USUAL_BAR))
        if has_scores
        else "their cases alone fit two such classes better than one trait",
    )
    more = [Column("Valley score")] if has_scores else []
    return Table("Neighboring clusters", [*columns, *more], rows, rule)


def _chart(results: Results, border: Border, *, has_legend: bool) -> Chart:
    places = ((BINS[1:] + BINS[:-1]) / 2).tolist()
    first, second, everyone = border.counts
    series = [Series("All cases", _hill(everyone), places, "gray", "dashed", in_legend=False)]
    for label, counts in (border.first, first), (border.second, second):
        name = cluster_title(results.clusters[label])
        series.append(Series(name, _hill(counts), places, label + 1, "solid", in_legend=has_legend))
    title = f"From {border.first + 1} to {border.second + 1}: {_FINDINGS[border.kind].lower()}"
    across = Axis(title, float(BINS[0]), float(BINS[-1]), 1)
    return Chart(series, across, round_axis("Cases", 0, max(*everyone, 7)))


def _hill(counts: Floats) -> list[float | None]:
    """The counts, without the zeros that lie away from any case."""
    is_near = np.convolve(counts, [1, 1, 1], "same") > 0
    return [each if near else None for each, near in zip(counts.tolist(), is_near, strict=True)]


def _figure(results: Results, pairs: Sequence[Border]) -> Figure:
    note = (
        "Each line runs from one cluster’s center (0) to the other’s (1). The dashed line is all "
        "cases. Groups show as two hills, and slices as one. Cases that are nearer to a cluster "
        "off the line are left out."
    )
    if len(pairs) > MOST_DRAWN:
        note += f" The first {MOST_DRAWN} pairs are drawn."
    charts = [_chart(results, each, has_legend=len(pairs) == 1) for each in pairs[:MOST_DRAWN]]
    key = color_key(results) if len(charts) > 1 else None
    return Figure("The cases between neighboring clusters", charts, note, key)


def _blocks(results: Results) -> list[Block]:
    if (search := results.search) is None:
        return []
    said = [Paragraph(text)] if (text := _sentences(results)) else []
    return [*said, _table(results, search.borders), _figure(results, search.borders)]


CONTRIBUTION = Contribution(
    applies=is_sample,
    answers=_answers,
    doubts=_doubts,
    text={Passage.SEPARATION: _sentences},
    sheets={Section.BASELINES: _blocks},
)
