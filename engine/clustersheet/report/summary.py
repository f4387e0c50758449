"""The Summary sheet: what was found and how far to trust it, for a reader new to statistics."""

from clustersheet.analysis import Results
from clustersheet.analysis.assumptions import profiles_change
from clustersheet.analysis.cautions import SMALL_CLUSTER, cautions
from clustersheet.report import judgement, sampling
from clustersheet.report.answers import answers
from clustersheet.report.blocks import Block, Column, Heading, Notice, Paragraph, Row, Table, Tone
from clustersheet.report.cases import MOST_IN_FULL
from clustersheet.report.choice_text import choice_sentences
from clustersheet.report.numbers import bounded, count, percent
from clustersheet.report.text import Piece, Span, Text, counted, join, mention, say, series
from clustersheet.report.verdict import why_untested

MOST_LISTED = 6  # variables named in the opening line


def findings(results: Results) -> list[Block]:
    """The part that fits on one screen."""
    opening: list[Block] = [
        Heading("Cluster analysis summary", 1),
        Paragraph(scope(results), "aside"),
        headline(results),
    ]
    notices = [Notice(caution.message, "caution") for caution in cautions(results)]
    if results.n > MOST_IN_FULL:
        brief = "To stay light, the list of cases has no z scores and no other solutions."
        notices.append(Notice(brief, "caution"))
    if results.k == 1:
        return [*opening, Paragraph(choice_sentences(results)), *notices]
    return [
        *opening,
        _clusters(results),
        Table(
            "",
            [
                Column("How far to trust them"),
                Column("Answer", holds="words"),
                Column("Why", holds="prose"),
            ],
            [Row(answer) for answer in answers(results)],
        ),
        *notices,
    ]


def scope(results: Results) -> Text:
    labels, dropped = results.variable_labels, results.dataset.n_incomplete
    source = say(
        "From {source}: {n} cases, {how} {variables}.",
        how="analyzed on" if results.k == 1 else "clustered on",
        source=results.source_name,
        n=count(results.n),
        variables=series([*map(mention, labels)])
        if len(labels) <= MOST_LISTED
        else counted(len(labels), "variable"),
    )
    left_out = say(
        "Left out for missing values: {rows}.", rows=counted(dropped, "row", words=False)
    )
    sampled = sampling.of_the_fit(results), sampling.of_the_checks(results)
    far = len(results.dataset.outliers)
    screened = say("Left out as outliers: {rows}.", rows=counted(far, "row", words=False))
    return join([source, left_out if dropped else "", screened if far else "", *sampled])


def headline(results: Results) -> Notice:
    if results.k == 1:
        is_best = results.fit.preferred_k == 1 and len(results.fit.solutions) > 1
        finding = "One profile fits best." if is_best else "One profile was fitted."
        undivided = (
            "The cases were not divided into groups, and no further check was run. Groups that "
            "overlap are not ruled out."
        )
        return _led_by(finding, undivided, "caution")
    clusters, doubts = counted(results.k, "cluster"), _doubts(results)
    if results.verdict is False:
        better = results.better_supported_k
        detail = say(
            "Random data with no groups in them can split {as_well}. The {clusters} below are one "
            "way to describe the cases, and should not be reported as separate types. Groups that "
            "overlap are not ruled out.{better}",
            as_well="as cleanly"
            if results.evidence.is_matched_without_groups
            else "almost as cleanly",
            clusters=clusters,
            better=say(" Consider {k}, which did pass.", k=counted(better, "cluster"))
            if better
            else "",
        )
        return _led_by(f"No evidence of {judgement.groups_denied(results)}.", detail, "bad")
    band = judgement.structure(results.chosen.silhouette)
    separated = {"weak": "overlap", "reasonable": "are fairly well separated"}
    detail = say(
        "Treat these {clusters} with caution: {doubts}."
        if doubts
        else "The cases were sorted into {clusters}, which {separated}, and which came back in "
        "each half of the sample.",
        clusters=clusters,
        doubts=series(doubts),
        separated=separated.get(band, "are well separated"),
    )
    if results.verdict is None:
        reason = f"That is because {why_untested(results)}."
        return _led_by("Not tested for distinct groups.", join([reason, detail]), "caution")
    reason = "Similar data without groups do not split so cleanly."
    tone: Tone = "caution" if doubts else "good"
    return _led_by("Evidence of distinct groups.", join([reason, detail]), tone)


def _led_by(finding: str, detail: Piece, tone: Tone) -> Notice:
    return Notice(join([Text((Span(finding, bold=True),)), detail]), tone)


def _doubts(results: Results) -> list[str]:
    grade, smallest = judgement.replication_grade(results), results.chosen.smallest_n
    boot, second, evidence = results.bootstrap, judgement.second_grade(results), results.evidence
    tested = counted(results.tested_k, "cluster")
    doubts = {
        f"the evidence is for {tested} by another method": results.tested_k != results.k,
        "they are barely separated": judgement.structure(results.chosen.silhouette) == "none",
        "random data without groups can split as cleanly": evidence.is_matched_without_groups,
        "shuffled data can split as cleanly": evidence.unbeaten == ["shuffled"]
        and not results.verdict,
        "they are only slightly clearer than clusters in random data": judgement.margin_is_narrow(
            results
        ),
        "they did not come back in each half of the data": grade == "poor",
        "they only partly came back in each half of the data": grade == "moderate",
        "the halves of the data could not be clustered": grade is None,
        f"the smallest has only {counted(smallest, 'case')}": smallest < SMALL_CLUSTER,
        "they came back less well in halves taken by row order": judgement.ordered_split_lags(
            results
        ),
        "not all are stable under resampling": boot
        and not all(map(judgement.is_stable, boot.means)),
        "they depend on how ties are broken": judgement.depends_on_ties(results),
        "they change without the outliers": profiles_change(results),
        "they did not come back in the second sample": second == "poor",
        "they only partly came back in the second sample": second == "moderate",
        "many cases have identical scores": results.is_coarse,
    }
    return [doubt for doubt, holds in doubts.items() if holds]


def _clusters(results: Results) -> Table:
    columns = [
        *map(Column, ("Cluster", "Cases", "Share", "Silhouette")),
        Column("Code", holds="words"),
    ]
    rows = [
        Row(
            [
                judgement.cluster_title(each),
                count(each.size),
                percent(each.size / results.n),
                bounded(each.silhouette),
                each.code,
            ],
            cluster=each.number,
        )
        for each in results.clusters
    ]
    return Table("", columns, rows)
