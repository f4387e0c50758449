"""What the report says of the reference data, and of the verdict that rests on them."""

from collections.abc import Iterator

from clustersheet.analysis import Results
from clustersheet.checks.evidence import DECIDING, MARGIN
from clustersheet.document.blocks import Block, Heading, Paragraph
from clustersheet.document.numbers import bounded, bounded_pair, count
from clustersheet.document.text import Piece, Text, capitalized, counted, join, say, series, spelled
from clustersheet.report import judgement
from clustersheet.report.contribution import (
    NOT_TESTED,
    Abridged,
    Answer,
    Contribution,
    Doubt,
    Passage,
    Section,
    is_sample,
    unless_strays,
)
from clustersheet.report.reference_data import (
    RULE,
    baseline_kinds,
    silhouette_lead,
    tables_by_k,
    verdict_table,
    why_untested,
)


def _method_sentences(results: Results) -> Text:
    if not results.baselines:
        return say("The solution was not compared with reference data.")
    sets = results.options.null_sets
    kinds = [
        join([counted(sets, f"{kind} data set"), how])
        for kind, how in baseline_kinds(results).items()
    ]
    procedure = say(
        "Because clustering returns clusters from any data, we applied the same procedure{model} "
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
    rule = say("As evidence of distinct groups, we required {rule}.", rule=RULE)
    refined = say("For this test, all data were clustered by Ward’s method and *k*-means.")
    return join(
        [procedure, "" if results.verdict is None else rule, refined if results.stand_in else ""]
    )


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
    refined = say(
        "The test for groups used Ward’s method and *k*-means with {k}{best}, which made the "
        "observed width {width}. The reference data were clustered again in that way.",
        k=counted(results.tested_k, "cluster"),
        best=" (their best number)" if not results.k_was_set else "",
        width=bounded(results.evidence.silhouette),
    )
    return join(
        [
            medians if typical else "",
            _failed_sets(results),
            part if results.subsample else "",
            refined if results.stand_in else "",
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
    if results.verdict:
        return say(
            "The observed width lay {lead} above the median of the unimodal data’s best widths. "
            "There was thus evidence of distinct groups, although this test does not settle "
            "their number.",
            lead=silhouette_lead(results),
        )
    if results.verdict is False:
        better = results.better_supported_k
        slight = say(
            "However, the observed width lay only {lead} above the median of the unimodal data’s "
            "best widths.",
            lead=silhouette_lead(results),
        )
        denial = say(
            "There was thus no evidence of {groups}, although overlapping groups cannot be ruled "
            "out, and the clusters should be read as descriptive.",
            groups=judgement.groups_denied(results),
        )
        other = better and say("The solution with {k} did pass.", k=counted(better, "cluster"))
        return join(
            ["" if results.evidence.is_matched_without_groups else slight, denial, other or ""]
        )
    if results.evidence.is_matched_without_groups:
        return (
            "Data without groups thus did as well too often for this width to show that the "
            "groups are distinct."
        )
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
    return f"This does not by itself establish distinct groups, because {why_untested(results)}."


def _method_abridged(results: Results) -> Abridged:
    if not results.baselines:
        return Abridged(_method_sentences(results), "")
    brief = say(
        "Because clustering returns clusters from any data, we compared the silhouette with those "
        "of {sets} of simulated reference data.",
        sets=counted(results.options.null_sets * len(results.baselines), "set"),
    )
    return Abridged(brief, _method_sentences(results))


def _abridged(results: Results) -> Abridged:
    if not results.baselines:
        return Abridged("", "")
    if results.verdict is None:
        brief = say(
            "Distinct groups were not tested for, because {why}.", why=why_untested(results)
        )
        matched = "Reference data could be split as cleanly." if results.evidence.unbeaten else ""
        return Abridged(join([brief, matched]), _sentences(results))
    if not results.verdict:
        better = results.better_supported_k
        brief = say(
            "The clusters were not reliably clearer than those in data without groups, so there "
            "was no evidence of {groups}, and they should be read as descriptive. Groups that "
            "overlap are not ruled out.{other}",
            groups=judgement.groups_denied(results),
            other=say(" A solution with {k} passed.", k=counted(better, "cluster"))
            if better
            else "",
        )
        return Abridged(brief, _sentences(results))
    other = say(
        "With {k} by Ward’s method and *k*-means, the split", k=counted(results.tested_k, "cluster")
    )
    brief = say(
        "{split} was clearer than in data without groups{narrowly}, which is evidence of distinct "
        "groups, although not of their number.",
        split=other if results.stand_in else "The split",
        narrowly=", if only slightly" if judgement.margin_is_narrow(results) else "",
    )
    return Abridged(brief, _sentences(results))


def _answer(results: Results) -> Answer:
    question = "Are they clearer than in random data?"
    if not results.evidence.can_judge:
        return question, NOT_TESTED, capitalized(f"{why_untested(results)}.")
    reaching = results.evidence.n_reaching
    if results.verdict is not None:
        reaching = {kind: some for kind, some in reaching.items() if kind in DECIDING}
    tallies = [
        say(
            "{some} of {sets} {kind}",
            some=count(some),
            sets=count(results.evidence.baselines[kind].n_sets),
            kind=kind,
        )
        for kind, some in reaching.items()
    ]
    if results.evidence.is_only_shuffled and not results.evidence.unbeaten:
        reason = say(
            "Only shuffled data could be compared ({tally} sets split as cleanly), and related "
            "variables beat those even without groups.",
            tally=say(
                "{some} of {sets}",
                some=count(reaching["shuffled"]),
                sets=count(results.baselines["shuffled"].n_sets),
            ),
        )
        return question, NOT_TESTED, reason
    if results.evidence.is_matched_without_groups or {*reaching} <= {*results.evidence.unbeaten}:
        answer = "No"
    elif results.verdict is False:
        answer = "Too little"
    elif results.tested_k != results.k or (results.evidence.unbeaten and not results.verdict):
        answer = "Partly"
    else:
        answer = "Only just" if judgement.margin_is_narrow(results) else "Yes"
    reason = say(
        "Random data sets that split as cleanly{refined}: {tallies}.",
        refined=say(
            " as Ward’s method and *k*-means do with {k}" if results.stand_in else "",
            k=spelled(results.tested_k),
        ),
        tallies=join(tallies, ", "),
    )
    if answer == "Too little":
        reason = say(
            "They beat the random data sets, but their silhouette leads by only {lead}, and "
            "{margin} is needed.",
            lead=silhouette_lead(results),
            margin=bounded(MARGIN),
        )
    return question, answer, reason


def _doubts(results: Results) -> Iterator[Doubt]:
    evidence, statement = results.evidence, _sentences(results)
    if results.tested_k != results.k:
        tested = counted(results.tested_k, "cluster")
        yield Doubt("other-method", f"the evidence is for {tested} by another method", statement)
    if evidence.is_matched_without_groups:
        yield Doubt("baselines", "random data without groups can split as cleanly", statement)
    if evidence.unbeaten == ["shuffled"] and not results.verdict:
        yield Doubt("baselines", "shuffled data can split as cleanly", statement)
    if judgement.margin_is_narrow(results):
        # Where no reference set was as high, the comparison itself calls the margin narrow.
        margin = "The clusters were only slightly clearer than those in the reference data."
        yield Doubt(
            "baselines",
            "they are only slightly clearer than clusters in random data",
            margin if any(evidence.n_reaching.values()) else statement,
        )


def _blocks(results: Results) -> list[Block]:
    if not results.baselines:
        return []
    heading = Heading("Against reference data")
    return [heading, Paragraph(_sentences(results)), verdict_table(results), *tables_by_k(results)]


CONTRIBUTION = Contribution(
    applies=is_sample,
    answers=unless_strays(_answer),
    doubts=_doubts,
    text={Passage.HOW_CHECKED: _method_sentences, Passage.SEPARATION: _sentences},
    abridged={Passage.HOW_CHECKED: _method_abridged, Passage.SEPARATION: _abridged},
    sheets={Section.BASELINES: _blocks},
)
