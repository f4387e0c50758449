"""What the report says of halves, bootstrap samples, tie breaks and a second sample."""

from collections.abc import Callable, Iterator

import numpy as np

from clustersheet.analysis import Results
from clustersheet.document.blocks import Block, Column, Field, Heading, Paragraph, Row, Table
from clustersheet.document.numbers import Number, bounded, count, percent
from clustersheet.document.references import cite
from clustersheet.document.text import Piece, Text, counted, join, say, series, spelled
from clustersheet.report import judgement
from clustersheet.report.contribution import Answer, Contribution, Doubt, Passage, Section
from clustersheet.report.judgement import cluster_title
from clustersheet.report.names import is_listed_in_full
from clustersheet.report.topics.halves import replication_sentences
from clustersheet.stats.agreement import Agreement

_MEASURES: dict[str, Callable[[float], Number]] = {
    "share": percent,
    "kappa": bounded,
    "ari": bounded,
}
_HEADINGS = ("Agreement", "κ", "Adjusted Rand index")


def _method_sentences(results: Results) -> Text:
    parts = []
    if boot := results.bootstrap:
        parts.append(
            say(
                "We measured each cluster’s stability by its mean Jaccard similarity to the most "
                "similar cluster in {samples} {hennig}.",
                samples=counted(len(boot.jaccards), "bootstrap sample"),
                hennig=cite("hennig"),
            )
        )
    if second := results.second:
        parts.append(
            say(
                "We also clustered a second sample of {n} cases on the first sample’s "
                "scaling{left}.",
                n=count(second.agreement.n),
                left=say(
                    ", after leaving out {n} that could not be placed{weightless}{far}",
                    n=spelled(second.n_dropped),
                    weightless=" or had a weight of 0" if results.dataset.weights else "",
                    far=" or were outliers in it" if results.options.drop_outliers else "",
                )
                if second.n_dropped
                else "",
            )
        )
    return join(parts)


def _sentences(results: Results) -> Text:
    return join([_bootstrap(results), _ties(results), _second(results)])


def _bootstrap(results: Results) -> Text:
    if results.bootstrap is None:
        return Text()
    means = results.bootstrap.means
    shaky = [count(at) for at, mean in enumerate(means, 1) if not judgement.is_stable(mean)]
    reading: Piece = "every cluster was stable"
    if len(shaky) == len(means):
        reading = "no cluster was stable"
    elif shaky:
        several = len(shaky) > 1
        reading = join(
            [
                "Cluster" + ("s" if several else ""),
                series(shaky),
                "were" if several else "was",
                "not stable",
            ]
        )
    similarities = say(
        "The clusters’ mean bootstrap Jaccard similarities were {values}, respectively; taking at "
        "least {limit} as stable, {reading}.",
        values=series([*map(bounded, means)]),
        limit=bounded(float(judgement.STABLE_JACCARD)),
        reading=reading,
    )
    return join([similarities, _failed_samples(results)])


def _failed_samples(results: Results) -> Text:
    if not (boot := results.bootstrap) or not boot.n_failed:
        return Text()
    return say(
        "The clustering failed in {failed} of the {samples}, which counted as a similarity of 0.",
        failed=count(boot.n_failed),
        samples=counted(len(boot.jaccards), "bootstrap sample", words=False),
    )


def _ties(results: Results) -> Text:
    runs = results.tie_breaks
    if not runs:
        return Text()
    opening = say(
        "Because many distances were tied, we broke ties at random in {runs}",
        runs=counted(len(runs), "rerun"),
    )
    if all(each.same == each.n for each in runs):
        return say("{opening}, and no case changed cluster.", opening=opening)
    return say(
        "{opening}. The {median}adjusted Rand index with the reported solution was {ari}{depends}.",
        opening=opening,
        median="median " if len(runs) > 1 else "",
        ari=bounded(float(np.median([each.ari for each in runs]))),
        depends=", so the clusters depended on how ties were broken"
        if judgement.depends_on_ties(results)
        else "",
    )


def _second(results: Results) -> Text:
    if results.second is None:
        return Text()
    found, scarce = results.second.agreement, judgement.scarce_in_second(results)
    return say(
        "In the second sample, the first sample’s solution placed {share} of the cases as their "
        "own clustering did (κ = {kappa}, adjusted Rand index = {ari}){scarce}, so the clusters "
        "{came}.",
        share=percent(found.share),
        kappa=bounded(found.kappa),
        ari=bounded(found.ari),
        came={
            "good": "replicated well",
            "moderate": "replicated only moderately well",
            "poor": "did not replicate",
        }[judgement.second_grade(results) or "poor"],
        scarce=say(
            ", and few or none fell in Cluster{s} {numbers}",
            s="s" if len(scarce) > 1 else "",
            numbers=series([*map(count, scarce)]),
        )
        if scarce
        else "",
    )


def _blocks(results: Results) -> list[Block]:
    text = join([replication_sentences(results), _sentences(results)])
    return [Heading("Stability"), Paragraph(text), *_agreements(results), *_by_cluster(results)]


def _agreements(results: Results) -> list[Table]:
    def one(name: str, found: Agreement) -> Row:
        cells = (show(getattr(found, key)) for key, show in _MEASURES.items())
        return Row([name, count(found.n), count(found.same), *cells])

    def many(name: str, runs: tuple[Agreement, ...]) -> list[Row]:
        ends = {"median": 0.5, "lowest": 0, "highest": 1} if runs else {}
        return [
            Row(
                [
                    f"{name}: {end}",
                    "",
                    "",
                    *(
                        show(float(np.quantile([getattr(r, key) for r in runs], at)))
                        for key, show in _MEASURES.items()
                    ),
                ]
            )
            for end, at in ends.items()
        ]

    split, second = results.replication.split, results.second
    rows = [one(f"One split ({results.options.split})", split)] if split else []
    rows += many("Random splits, both ways", results.replication.further)
    rows += many("Other tie breaks", results.tie_breaks)
    rows += [one("Second sample", second.agreement)] if second else []
    note = (
        "Clusters are matched one to one. κ and the adjusted Rand index are 1 for full agreement. "
        "Even data without groups can agree well between halves, so this alone is no evidence of "
        "groups."
    )
    columns = [*map(Column, ("Comparison", "Cases compared", "Placed alike", *_HEADINGS))]
    return [Table("", columns, rows, note)] if rows else []


def _by_cluster(results: Results) -> list[Table]:
    boot, second = results.bootstrap, results.second
    if not (boot or second):
        return []
    columns = [Column("Cluster")]
    lines: list[list[Piece]] = [[cluster_title(each)] for each in results.clusters]
    if boot:
        columns += Column("Mean Jaccard"), Column("Reading", holds="words"), Column("Dissolved")
        for line, mean, lost in zip(lines, boot.means, boot.n_dissolved, strict=True):
            line += bounded(mean), judgement.stability(mean), percent(lost / len(boot.jaccards), 0)
    if second:
        columns += [
            Column(each, "Share of the cases") for each in ("First sample", "Second sample")
        ]
        for line, cluster, share in zip(lines, results.clusters, second.shares, strict=True):
            line += percent(cluster.share), percent(share)
    note = (
        "From .85 a cluster is highly stable, from .75 stable, from .60 doubtful, and below that "
        "not to be trusted. It is dissolved in a sample where its Jaccard similarity is .50 or "
        "less."
    )
    if boot and boot.n_failed:
        note += " A sample that could not be clustered counts as 0."
    if is_listed_in_full(results):
        which = " in the subsample" if results.subsample else ""
        note += f" The list of cases says how often each{which} stayed with its cluster."
    rows = [Row(line, cluster=number) for number, line in enumerate(lines, 1)]
    return [Table("Each cluster’s stability", columns, rows, note if boot else "")]


def _answers(results: Results) -> Iterator[Answer]:
    if boot := results.bootstrap:
        stable = [*map(judgement.is_stable, boot.means)]
        reason = say(
            "The weakest is found again with a likeness (0 to 1) of {least}; .75 is stable.{ties}",
            least=bounded(boot.means.min()),
            ties=" Tied distances affect them." if judgement.depends_on_ties(results) else "",
        )
        failed = say(
            "Clustering failed in {failed} of {samples}.",
            failed=count(boot.n_failed),
            samples=counted(len(boot.jaccards), "sample", words=False),
        )
        yield (
            "Do they survive resampling?",
            "Yes" if all(stable) else "Some" if any(stable) else "No",
            join([reason, failed if boot.n_failed else ""]),
        )
    if second := results.second:
        ari = second.agreement.ari
        answer = {"good": "Yes", "moderate": "Partly", "poor": "No"}[
            judgement.second_grade(results) or "poor"
        ]
        yield (
            "Do they come back in the second sample?",
            answer,
            say(
                "Agreement is {ari}{scarce}.",
                ari=bounded(ari),
                scarce=", and a cluster is all but missing there"
                if judgement.scarce_in_second(results)
                else "",
            ),
        )


def _doubts(results: Results) -> Iterator[Doubt]:
    boot, second = results.bootstrap, judgement.second_grade(results)
    if boot and not all(map(judgement.is_stable, boot.means)):
        yield Doubt("resampling", "not all are stable under resampling", _sentences(results))
    if judgement.depends_on_ties(results):
        yield Doubt("ties", "they depend on how ties are broken", _sentences(results))
    if second in ("poor", "moderate"):
        came = "did not come" if second == "poor" else "only partly came"
        yield Doubt("second-sample", f"they {came} back in the second sample", _sentences(results))


def _case_columns(results: Results) -> Iterator[Field]:
    if (boot := results.bootstrap) and is_listed_in_full(results):
        stays = results.dataset.by_row(boot.stays[results.cases.points])
        yield Field("Stays in its cluster", stays, percent(0, 0))


CONTRIBUTION = Contribution(
    answers=_answers,
    doubts=_doubts,
    text={Passage.HOW_CHECKED: _method_sentences, Passage.STABILITY: _sentences},
    sheets={Section.FURTHER_CHECKS: _blocks},
    case_columns=_case_columns,
)
