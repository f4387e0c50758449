"""The choice of the number of clusters by the silhouette, for any family that has no model."""

from collections.abc import Iterator
from dataclasses import replace

from clustersheet.analysis import Results
from clustersheet.document.blocks import Block, Column, Figure, Row, Table
from clustersheet.document.numbers import Number, bounded, count, measured
from clustersheet.document.references import cite
from clustersheet.document.text import Piece, Text, capitalized, counted, join, say, series, spelled
from clustersheet.report import judgement
from clustersheet.report.apart import n_apart
from clustersheet.report.charts.axes import for_paper
from clustersheet.report.charts.fit_charts import silhouette_by_k
from clustersheet.report.contribution import (
    Abridged,
    Answer,
    Contribution,
    Exhibit,
    Passage,
    Section,
    unless_strays,
)
from clustersheet.report.families.words import words_for
from clustersheet.report.judgement import scores_noun
from clustersheet.report.names import numbers_tried
from clustersheet.report.reference_data import baselines_note
from clustersheet.report.topics import criteria
from clustersheet.report.topics.criteria import other_criteria
from clustersheet.report.topics.procedure import starts_sentence
from clustersheet.report.topics.tree_details import inversions, jump_sentence, tied_cut

BY_SILHOUETTE = "by the highest average silhouette"


def _method_sentence(results: Results) -> Text:
    several = len(results.ks) > 1
    squared = results.options.distance == "sqeuclidean"
    width = say(
        "average silhouette width {rousseeuw}{unsquared}",
        rousseeuw=cite("rousseeuw"),
        unsquared=", computed from unsquared distances" if squared else "",
    )
    if results.k_was_set or not several:
        choice = say(
            "We set the number of clusters to {k} and measured their separation by the {width}."
            if results.k_was_set
            else "The data allowed no more clusters. We measured their separation by the {width}.",
            k=spelled(results.k),
            width=width,
        )
    else:
        choice = say("We kept the solution with the highest {width}.", width=width)
    return choice


def _sentences(results: Results) -> Text:
    """Why this number of clusters, and what speaks against it."""
    own = _silhouette_choice, _range_edge
    others = jump_sentence, inversions, tied_cut, other_criteria, starts_sentence
    return join(write(results) for write in (*own, *others))


def _abridged(results: Results) -> Abridged:
    others = sorted({*results.favored_ks.values()} - {results.k, results.comparison.best_k})
    dissent = say(
        "Some other criteria favored {numbers}.", numbers=join(map(spelled, others), " or ")
    )
    own = (write(results) for write in (_silhouette_choice, _range_edge, inversions, tied_cut))
    starts, is_lone = starts_sentence(results), results.solution.n_reaching == 1
    return Abridged(
        join([*own, dissent if others else "", starts if is_lone else ""]),
        join([jump_sentence(results), other_criteria(results), "" if is_lone else starts]),
    )


def _silhouette_choice(results: Results) -> Text:
    rows, k, best = results.candidates, results.k, results.comparison.best_k
    width = bounded(results.chosen.silhouette)
    pieces: dict[str, Piece] = {
        "k": counted(k, "cluster"),
        "width": width,
        "range": numbers_tried(results.ks),
    }
    if len(rows) == 1:
        return say("With {k}, the average silhouette width was {width}.", **pieces)
    rivals = series(
        [
            say("{k} gave {width}", width=bounded(rows[other].silhouette), k=spelled(other))
            for other in (k - 1, k + 1)
            if other in rows
        ]
    )
    if best != k:
        return say(
            "With {k}, the average silhouette width was {width}; {rivals}. Among solutions with "
            "{range} clusters, it was highest with {best} ({top}){close}.",
            rivals=rivals,
            best=spelled(best),
            top=(top := bounded(rows[best].silhouette)),
            close=", by less than rounding shows" if top.rounded == width.rounded else "",
            **pieces,
        )
    level = [o for o in rows if o != k and bounded(rows[o].silhouette).rounded == width.rounded]
    return say(
        "The average silhouette width was highest with {k} ({width}); {rivals}.{close}",
        rivals=rivals,
        close=say(
            " To two decimals it was as high with {others}, so it hardly decides between them.",
            others=series([spelled(other) for other in level]),
        )
        if level
        else "",
        **pieces,
    )


def _range_edge(results: Results) -> Text:
    ks, best = results.ks, results.comparison.best_k
    could_be_more = best < min(len(results.points), results.n - 1)
    if len(ks) > 1 and best == ks[-1] and could_be_more:
        return say("No larger number was tried, so more clusters might score higher.")
    if len(ks) > 1 and results.k == best == 2:
        return say(
            "Silhouettes are undefined for a single cluster, so this does not show that two "
            "clusters are better than one."
        )
    if len(ks) > 1 and best == ks[0] > 2:
        return say("No smaller number was tried, so fewer clusters might score higher.")
    return Text()


def _answer(results: Results) -> Answer:
    k, ks, votes = results.k, results.ks, results.favored_ks
    n_for = sum(vote == k for vote in votes.values())
    if results.search and results.search.splits:
        answer, doubt = "Doubtful", ", but a valley runs through a cluster"
    elif results.verdict is False and not judgement.may_overlap(results):
        answer, doubt = "Doubtful", ", but there may be no groups at all"
    elif results.verdict and n_apart(results) < k:
        answer, doubt = "Doubtful", ", but some of the clusters are slices of one cloud"
    elif len(ks) == 1 and n_for == len(votes):
        answer, doubt = "Possibly", ", but no other number was compared"
    elif n_for == len(votes) == 1:
        answer, doubt = "Possibly", ", but it is the only criterion"
    elif 3 * n_for < 2 * len(votes):
        answer, doubt = "Unclear" if n_for else "Doubtful", ""
    elif k == 2 and votes.get("gap") != 2 and not results.verdict:
        answer, doubt = "Possibly", ", but none can favor one" if "gap" not in votes else ""
    elif k == ks[-1] or k == ks[0] > 2:
        answer, doubt = "Possibly", f", but it is the {'fewest' if k == ks[0] else 'most'} tried"
    else:
        answer, doubt = "Likely", ""
    opinions = criteria.opinions(votes, "favor")
    if len(votes) > 2:
        others = sorted(set(votes.values()) - {k})
        rest = join([*map(spelled, others)], " or ")
        opinions = say(
            "{some} {all} criteria {favor} it" + (" (the rest favor {rest})" if others else ""),
            some="all"
            if n_for == len(votes)
            else join([spelled(n_for) if n_for else "none", "of"]),
            all=spelled(len(votes)),
            favor="favor" if n_for > 1 else "favors",
            rest=rest,
        )
    opening = "You set it; " if results.k_was_set else ""
    reason = capitalized(f"{opening}{opinions}{doubt if votes else 'no other was compared'}.")
    return say("Is {k} the best number?", k=spelled(k)), answer, reason


def _sum_of_squares(results: Results, value: float) -> Number:
    return measured(value, results.comparison.total_ss / results.n)


def number_of_clusters(results: Results) -> Table:
    has_sums = results.has_sums_of_squares
    columns = [
        Column("Solution"),
        Column("Silhouette"),
        *([Column(say("*SS* within")), Column("Share between")] if has_sums else []),
        Column(say("Smallest *n*")),
        *(
            Column(kind.capitalize(), "Median silhouette of reference data")
            for kind in results.baselines
        ),
    ]
    rows = [
        Row(
            [
                f"{k} clusters",
                bounded(row.silhouette),
                *(
                    [_sum_of_squares(results, row.within_ss), bounded(row.share_between)]
                    if has_sums
                    else []
                ),
                count(row.smallest_n),
                *(bounded(each.silhouette[k].median) for each in results.baselines.values()),
            ],
            highlight=k == results.k,
        )
        for k, row in results.candidates.items()
    ]
    opening = say(
        "Each row is a separate solution from {procedure}{bold}. Average silhouette widths can run "
        "from −1 to 1, and higher values mean better separation.",
        procedure=words_for(results).name(results),
        bold="; the one reported is in bold" if results.k > 1 else "",
    )
    sums = say(
        "*SS* = sum of squares of the {scores}, out of a total of {total}; the share between "
        "clusters is the part of that total not within them.",
        scores=say(scores_noun(results)),
        total=_sum_of_squares(results, results.comparison.total_ss),
    )
    note = join([opening, sums if has_sums else "", baselines_note(results)])
    return Table("Choosing the Number of Clusters", columns, rows, note)


def comparison_blocks(results: Results, title: str = "") -> list[Block]:
    return [replace(number_of_clusters(results), title=title), silhouette_by_k(results)]


def _tables(results: Results) -> list[Exhibit[Table]]:
    clause = "compares the solutions tried" if len(results.ks) > 1 else "gives their fit"
    return [Exhibit(number_of_clusters(results), clause)]


def _figures(results: Results) -> Iterator[Exhibit[Figure]]:
    if len(results.ks) > 1:
        figure = for_paper(silhouette_by_k(results), results, baselines_note(results))
        (chart,) = figure.charts
        yours, *others = chart.series
        observed = replace(yours, name=yours.name.replace("Your", "Observed"))
        figure = replace(figure, charts=[replace(chart, series=[observed, *others])])
        yield Exhibit(figure, "the average silhouette width for each number of clusters")


CONTRIBUTION = Contribution(
    answers=unless_strays(_answer),
    text={Passage.HOW_CLUSTERED: _method_sentence, Passage.CHOICE: _sentences},
    abridged={Passage.CHOICE: _abridged},
    tables=_tables,
    figures={Passage.CHOICE: _figures},
    sheets={Section.CHOICE: comparison_blocks},
)
