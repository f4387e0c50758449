"""The Summary sheet: what was found and how far to trust it, for a reader new to statistics."""

from clustersheet.analysis import Results
from clustersheet.document.blocks import (
    Block,
    Column,
    Heading,
    Matrix,
    Notice,
    Paragraph,
    Row,
    Table,
    Tone,
)
from clustersheet.document.numbers import bounded, count, percent
from clustersheet.document.text import Piece, Span, Text, counted, join, say, series
from clustersheet.report import judgement
from clustersheet.report.advice import disagreements, next_step
from clustersheet.report.apart import no_valley, one_population, rival_traits, variables_in_words
from clustersheet.report.contribution import Passage, Section
from clustersheet.report.families.words import in_own_words, words_for
from clustersheet.report.gathering import answers, blocks, cautions, doubts, sentences
from clustersheet.report.names import is_listed_in_full
from clustersheet.report.reference_data import why_untested
from clustersheet.report.topics.data.strays import stray_notice


def findings(results: Results) -> list[Block]:
    """The part that fits on one screen."""
    return in_own_words(results)(_findings(results))


def _findings(results: Results) -> list[Block]:
    first, notices = caution_notices(results)
    opening: list[Block] = [
        Heading("Cluster analysis summary", 1),
        *first,
        _led_by("Next:", next_step(results, [d.kind for d in doubts(results) if d.brief]), "plain"),
        _verdict(results),
        Paragraph(sentences(results, Passage.SCOPE), "aside"),
    ]
    if not is_listed_in_full(results):
        brief = "To stay light, the list of cases has no z scores and no other solutions."
        notices.append(Notice(brief, "caution"))
    further = [each for each in blocks(results, Section.SUMMARY) if not isinstance(each, Matrix)]
    if results.k == 1:
        return [*opening, Paragraph(sentences(results, Passage.CHOICE)), *notices, *further]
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
            " ".join(() if results.stray_clusters else disagreements(results)),
        ),
        *notices,
        *further,
    ]


def caution_notices(results: Results) -> tuple[list[Notice], list[Notice]]:
    """The cautions that come before all else on a page, and the rest."""
    notices = [Notice(each.message, "caution") for each in cautions(results)]
    n_first = 1 if results.stray_clusters else 0
    return notices[:n_first], notices[n_first:]


def headline(results: Results) -> Notice:
    """The one thing to read first."""
    found = (
        Notice(stray_notice(results), "caution") if results.stray_clusters else _verdict(results)
    )
    return in_own_words(results)(found)


def _verdict(results: Results) -> Notice:
    if results.k == 1:
        is_best = results.fit.preferred_k == 1 and len(results.fit.solutions) > 1
        finding = f"One {words_for(results).noun} {'fits best' if is_best else 'was fitted'}."
        undivided = (
            "The cases were not divided into groups, and no further check was run. Groups that "
            "overlap are not ruled out."
        )
        return _led_by(finding, undivided, "caution")
    if results.stray_clusters:
        distorted = (
            "Stray rows can make any split look clean, and can hide real groups. Do not report "
            "these clusters until that is settled."
        )
        return _led_by(
            "The clusters are distorted."
            if results.options.describe
            else "Not tested for distinct groups.",
            distorted,
            "bad",
        )
    clusters = counted(results.k, "cluster")
    briefs = [doubt.brief for doubt in doubts(results) if doubt.brief]
    if results.options.describe:
        said = say(
            "These {clusters} describe all the cases{doubts}.",
            clusters=clusters,
            doubts=say(", but {all}", all=series(briefs)) if briefs else "",
        )
        return _led_by("A whole population.", said, "caution" if briefs else "good")
    if results.search and results.search.missed_in:
        detail = say(
            "The groups differ in {variables}. The {clusters} below cut across them, and should "
            "not be reported as those groups.",
            variables=variables_in_words(results, results.search.missed_in),
            clusters=clusters,
        )
        return _led_by("There are groups, but these clusters miss them.", detail, "bad")
    if results.verdict is False:
        return _no_groups(results)
    band = judgement.structure(results.chosen.silhouette)
    separated = {"weak": "overlap", "reasonable": "are fairly well separated"}
    detail = say(
        "Treat these {clusters} with caution: {doubts}."
        if briefs
        else "The cases were sorted into {clusters}, which {separated}, and which came back in "
        "each half of the sample.",
        clusters=clusters,
        doubts=series(briefs),
        separated=separated.get(band, "are well separated"),
    )
    if results.verdict is None:
        reason = f"That is because {why_untested(results)}."
        return _led_by("Not tested for distinct groups.", join([reason, detail]), "caution")
    return _led_by("Evidence of distinct groups.", detail, "caution" if briefs else "good")


def _no_groups(results: Results) -> Notice:
    clusters = counted(results.k, "cluster")
    if judgement.may_overlap(results):
        detail = say(
            "Several clusters fit better than one, but no clear valley parts them. Real classes "
            "that overlap look like this, and so does {population}. These data cannot tell which.",
            population=one_population(results),
        )
        return _led_by("Overlapping classes, or one non-normal population.", detail, "caution")
    finding: Piece = join([no_valley(results, "parts"), "."], "")
    if results.search and results.search.is_by_traits:
        finding = f"The clusters cannot be told from {rival_traits(results)}."
    detail = say(
        "{finding} The {clusters} below are one way to describe the cases, and should not be "
        "reported as separate types. Groups that overlap are not ruled out.",
        finding=finding,
        clusters=clusters,
    )
    return _led_by("No evidence of distinct groups.", detail, "bad")


def _led_by(finding: str, detail: Piece, tone: Tone) -> Notice:
    return Notice(join([Text((Span(finding, bold=True),)), detail]), tone)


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
                percent(each.share),
                bounded(each.silhouette),
                each.code,
            ],
            cluster=each.number,
        )
        for each in results.clusters
    ]
    return Table("", columns, rows)
