"""What the report says of the same procedure on reference data."""

from collections.abc import Iterator

from clustersheet.analysis import Results
from clustersheet.checks.evidence import DECIDING
from clustersheet.document.blocks import Block, Heading, Paragraph
from clustersheet.document.numbers import bounded, bounded_pair, count
from clustersheet.document.text import Piece, Text, counted, join, say, series
from clustersheet.report import judgement
from clustersheet.report.contribution import (
    Abridged,
    Answer,
    Contribution,
    Doubt,
    Passage,
    Section,
    is_sample,
)
from clustersheet.report.reference_data import baseline_kinds, silhouette_table, tables_by_k


def _method_sentences(results: Results) -> Text:
    if not results.baselines:
        return (
            Text() if results.search else say("The solution was not compared with reference data.")
        )
    sets = results.options.null_sets
    kinds = [
        join([counted(sets, f"{kind} data set"), how])
        for kind, how in baseline_kinds(results).items()
    ]
    procedure = say(
        "We applied the same procedure{model} "
        "to reference data as large as the {sample}{undefined}: {kinds}.",
        sample="subsample" if results.subsample else "sample",
        model=", held at the reported model,"
        if len({each.name for each in results.fit.attempts}) > 1
        else "",
        undefined=" but for any cases whose distances were undefined"
        if results.options.distance in ("cosine", "correlation")
        else "",
        kinds=join([join(kinds[:-1], "; "), kinds[-1]], "; and "),
    )
    shared = ["weights"] if results.sample.weights is not None else []
    shared += ["missing values"] if results.points.has_gaps else []
    if shared:
        procedure = say(
            "{before} Each had the sample’s own {what}.", before=procedure, what=series(shared)
        )
    return procedure


def _sentences(results: Results) -> Text:
    if not results.baselines:
        return Text()
    k, several = results.k, results.options.null_sets > 1
    typical = [
        say(
            "{median} (maximum {most}) in the {noun}s" if several else "{median} in the {noun}",
            median=bounded(each.silhouette[k].median),
            most=bounded(each.silhouette[k].max),
            noun=f"{kind} data set",
        )
        for kind, each in results.baselines.items()
        if each.n_scored[k]
    ]
    medians = say(
        "With {k}, the {width} was {typical}.",
        k=counted(k, "cluster"),
        width="median of the average silhouette widths" if several else "average silhouette width",
        typical=series(typical),
    )
    part = say(
        "In the subsample, the observed width was {width}.",
        width=bounded(results.checked.candidates[k].silhouette),
    )
    return join(
        [
            medians if typical else "",
            _failed_sets(results),
            part if results.subsample else "",
            _reached(results),
            _reading(results),
        ]
    )


def _failed_sets(results: Results) -> Text:
    tallies = [
        say(
            "{failed} of the {sets}",
            failed=count(each.n_failed),
            sets=counted(len(each.best_by_set), f"{kind} data set", words=False),
        )
        for kind, each in results.baselines.items()
        if each.n_failed
    ]
    if not tallies:
        return Text()
    return say("We left out {sets}, which could not be clustered.", sets=series(tallies))


def _reached(results: Results) -> Text:
    reaching, observed = results.evidence.n_reaching, results.evidence.silhouette
    at_any_k = " with any number of clusters tried" if len(results.ks) > 1 else ""
    if not any(reaching.values()):
        ours, theirs = bounded_pair(observed, results.evidence.best_reference)
        return say(
            "No {kind} data set reached the observed {ours}{at_any_k}{link} the highest was "
            "{theirs}.",
            kind="shuffled" if results.evidence.is_only_shuffled else "reference",
            ours=ours,
            at_any_k=at_any_k,
            link=", but the margin was narrow:" if judgement.margin_is_narrow(results) else ";",
            theirs=theirs,
        )
    tallies = [
        say(
            "{reached} of the {sets}",
            reached=count(number) if number else "none",
            sets=counted(results.evidence.baselines[kind].n_sets, f"{kind} data set", words=False),
        )
        for kind, number in reaching.items()
    ]
    return say(
        "The observed {observed} was reached by {tallies}{at_any_k}.",
        observed=bounded(observed),
        tallies=series(tallies),
        at_any_k=", taking each at its own best number of clusters" if at_any_k else "",
    )


def _reading(results: Results) -> Piece:
    if not results.evidence.can_judge:
        return "So few reference data sets allow no conclusion."
    if results.evidence.is_matched_without_groups:
        return (
            "Data without groups thus did as well too often for the width itself to be a sign of "
            "groups."
        )
    if results.verdict:
        return ""
    if "shuffled" in results.evidence.unbeaten:
        return (
            "Shuffling keeps each variable’s own distribution, so the separation may come from "
            "those distributions (gaps, skew, or few possible values) and not from the way the "
            "variables combine."
        )
    if results.evidence.is_only_shuffled:
        return (
            "This does not show that there are distinct groups, because shuffling also removes the "
            "relations between variables, which a single population can have too."
        )
    return "This does not by itself establish distinct groups."


def _method_abridged(results: Results) -> Abridged:
    if not results.baselines:
        return Abridged(_method_sentences(results), "")
    brief = say(
        "We compared the silhouette with those of {sets} of simulated reference data.",
        sets=counted(results.options.null_sets * len(results.baselines), "set"),
    )
    return Abridged(brief, _method_sentences(results))


def _abridged(results: Results) -> Abridged:
    evidence = results.evidence
    is_matched = evidence.is_matched_without_groups or (evidence.unbeaten and not results.search)
    brief = "Reference data could be split as cleanly." if is_matched else ""
    if _is_only_just(results):
        brief = "The split was only slightly clearer than in reference data."
    return Abridged(brief, _sentences(results))


def _is_only_just(results: Results) -> bool:
    """Whether the verdict rests on a silhouette that leads those of the reference data narrowly."""
    test = results.search and results.search.in_amounts
    return bool(test and test.rests_on_silhouette) and judgement.margin_is_narrow(results)


def _answers(results: Results) -> list[Answer]:
    evidence, question = results.evidence, "Do they beat random data?"
    # Related variables beat shuffled ones even without groups, so those alone answer nothing.
    if results.stray_clusters or not evidence.can_judge or evidence.is_only_shuffled:
        return []
    tallies = [
        say(
            "{some} of {sets} {kind}",
            some=count(some),
            sets=count(evidence.baselines[kind].n_sets),
            kind=kind,
        )
        for kind, some in evidence.n_reaching.items()
        if kind in DECIDING
    ]
    answer = "Only just" if judgement.margin_is_narrow(results) else "Yes"
    reason = say("Random data sets that split as cleanly: {all}.", all=join(tallies, ", "))
    return [(question, "No" if evidence.is_matched_without_groups else answer, reason)]


def _doubts(results: Results) -> Iterator[Doubt]:
    evidence, statement = results.evidence, _sentences(results)
    if results.search is None and evidence.unbeaten:
        kind = (
            "random data without groups" if evidence.is_matched_without_groups else "shuffled data"
        )
        yield Doubt("baselines", f"{kind} can split as cleanly", statement)
    if _is_only_just(results):
        yield Doubt(
            "baselines", "they are only slightly clearer than clusters in random data", statement
        )


def _blocks(results: Results) -> list[Block]:
    if not results.baselines:
        return []
    heading = Heading("Against reference data")
    return [
        heading,
        Paragraph(_sentences(results)),
        silhouette_table(results),
        *tables_by_k(results),
    ]


CONTRIBUTION = Contribution(
    applies=is_sample,
    answers=_answers,
    doubts=_doubts,
    text={Passage.HOW_CHECKED: _method_sentences, Passage.SEPARATION: _sentences},
    abridged={Passage.HOW_CHECKED: _method_abridged, Passage.SEPARATION: _abridged},
    sheets={Section.BASELINES: _blocks},
)
