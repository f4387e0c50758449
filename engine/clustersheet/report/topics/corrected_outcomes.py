"""How a model's clusters differ on the outcomes, allowing for wrong assignments (BCH)."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial

import numpy as np

from clustersheet.analysis import Results
from clustersheet.checks.outcome_tests import NumericOutcome, OutcomeResult
from clustersheet.document.blocks import Column, Row, Table
from clustersheet.document.numbers import (
    ALPHA,
    Number,
    bounded,
    count,
    measured,
    p_value,
    percent,
    plain_number,
    statistic,
)
from clustersheet.document.references import cite
from clustersheet.document.text import Piece, Text, capitalized, join, mention, p_is, say, series
from clustersheet.report.contribution import NOT_TESTED, Caution
from clustersheet.report.names import SE, dash_note, numbered_clusters, wald_chi2
from clustersheet.report.topics.differing_pairs import pairs_sentence
from clustersheet.stats.bch import ClassPair, Corrected, Wald

LOW_ENTROPY = Decimal("0.70")  # below which intervals begin to cover too seldom
FEWEST_FOR_WALD = 30  # cases in a cluster


def _test(wald: Wald) -> Text:
    return say("Wald {test}, {p}", test=wald_chi2(wald), p=p_is(wald.p))


def _tested(results: Results) -> list[tuple[OutcomeResult, Corrected, Wald]]:
    return [
        (each, found, found.wald)
        for each in results.outcomes
        if (found := each.corrected) and found.wald
    ]


def _follows_up(found: Corrected) -> bool:
    return len(found.pairs) > 1 and found.wald is not None and found.wald.p < ALPHA


def method_sentences(results: Results) -> Text:
    if not (tested := _tested(results)):
        return Text()
    return join(
        [
            say(
                "We compared the clusters on {labels} by the BCH method ({bolck}; {vermunt}), "
                "which corrects for errors of assignment, with robust standard errors and Wald "
                "tests.",
                labels=series([mention(each.variable.label) for each, _, _ in tested]),
                bolck=cite("bolck", "bare"),
                vermunt=cite("vermunt", "bare"),
            ),
            say("Tests of pairs had {holm} adjustment.", holm=cite("holm", "possessive"))
            if any(_follows_up(found) for _, found, _ in tested)
            else "",
            "Tests used an alpha level of .05"
            + (", with no adjustment for the number of outcomes." if len(tested) > 1 else "."),
        ]
    )


def _is_sparse(outcome: OutcomeResult) -> bool:
    """Whether the cases are too few for tests that are right only in large samples."""
    if isinstance(outcome, NumericOutcome):
        return any(1 < group.n < FEWEST_FOR_WALD for group in outcome.groups)
    return bool(outcome.test and outcome.test.n_sparse)


def sentences(results: Results, outcome: OutcomeResult) -> Text:
    found, label = outcome.corrected, mention(outcome.variable.label)
    if not (found and found.wald):
        return say(
            "The clusters could not be tested on {label}, because fewer than two had values that "
            "varied.",
            label=label,
        )
    known = (np.flatnonzero(~np.isnan(found.means[:, 0])) + 1).tolist()
    finding = say(
        "{subject} {differ} significantly on {label}{among}, {test}.",
        subject="The clusters" if len(known) == results.k else numbered_clusters(known),
        differ="differed" if found.wald.p < ALPHA else "did not differ",
        label=label,
        among=say(" (*n* = {n})", n=count(outcome.n)) if outcome.n < results.n else "",
        test=_test(found.wald),
    )
    means = Text()
    if isinstance(outcome, NumericOutcome):
        means = say(
            "The corrected means were {means} in {clusters}, respectively.",
            means=series([measured(found.means[at - 1, 0], outcome.overall.sd) for at in known]),
            clusters=numbered_clusters(known),
        )
    few = "Some expected counts were below 5"
    if isinstance(outcome, NumericOutcome):
        few = f"A cluster had fewer than {FEWEST_FOR_WALD} values"
    sparse = say("{few}, so these *p* values may be too small.", few=few)
    return join(
        [
            finding,
            means,
            _pairs(outcome, found) if _follows_up(found) else "",
            sparse if _is_sparse(outcome) else "",
            "Where clusters had almost no spread, the test used a least variance."
            if found.wald.is_floored
            else "",
            _bounding(outcome),
        ]
    )


def _bounding(outcome: OutcomeResult) -> str:
    if not (outcome.corrected and outcome.corrected.is_out_of_bounds):
        return ""
    if isinstance(outcome, NumericOutcome):
        return "The correction put a mean outside the range of the values."
    return (
        "The correction put a share below zero, so it is given as 0 and the others in its cluster "
        "are rescaled; the tests use the unbounded estimates."
    )


def _pairs(outcome: OutcomeResult, found: Corrected) -> Text:
    def clause(pair: ClassPair) -> Text:
        is_higher = found.means[pair.first, 0] > found.means[pair.second, 0]
        side = "was higher than" if is_higher else "was lower than"
        return say(
            "Cluster {a} {verb} Cluster {b} ({p})",
            a=count(pair.first + 1),
            verb=side if isinstance(outcome, NumericOutcome) else "differed from",
            b=count(pair.second + 1),
            p=p_is(pair.p),
        )

    clauses = [clause(pair) for pair in found.pairs if pair.p < ALPHA]
    return pairs_sentence(clauses, len(found.pairs))


def answer(outcome: OutcomeResult) -> tuple[str, Piece]:
    if not (outcome.corrected and (wald := outcome.corrected.wald)):
        return NOT_TESTED, "No test is possible: fewer than two clusters have values that vary."
    reason = say(
        "Allowing for wrong assignments, {p}{doubt}.",
        p=p_is(wald.p),
        doubt=", from rather few cases" if _is_sparse(outcome) else "",
    )
    return "Yes" if wald.p < ALPHA else "Not clearly", reason


def estimates_table(results: Results) -> Iterator[Table]:
    rows, blank = [], [""] * 3
    for outcome, found, wald in _tested(results):
        label = capitalized(outcome.variable.label)
        test: Sequence[Piece] = statistic(wald.chi2), plain_number(wald.df), p_value(wald.p)
        show: Callable[[float], Number] = percent
        if isinstance(outcome, NumericOutcome):
            stubs, estimates, show = (
                [label],
                found.means,
                partial(measured, spread=outcome.overall.sd),
            )
        else:
            stubs, estimates = [f"{label}: {level}" for level in outcome.levels], found.shares
        for stub, own, errors in zip(stubs, estimates.T, found.ses.T, strict=True):
            rows.append(Row([stub, *map(show, own), *test]))
            rows.append(Row([join(["\u2003", SE], ""), *map(show, errors), *blank]))
            test = blank
    columns = [
        Column("Outcome"),
        *(Column(say("Cluster {n}", n=str(each.number))) for each in results.clusters),
        *(Column(say(heading), "Wald test") for heading in ("χ²", "*df*", "*p*")),
    ]
    note = join(
        [
            "Estimates are means, or shares of each cluster, corrected for errors of assignment by "
            "the BCH method. Standard errors are robust.",
            "The cases are weighted." if results.sample.weights is not None else "",
            max(map(_bounding, results.outcomes), default=""),
            dash_note([[*row.cells] for row in rows]),
        ]
    )
    if rows:
        yield Table("Outcomes by Cluster", columns, rows, note)


def pairs_table(results: Results) -> Iterator[Table]:
    rows = [
        Row(
            [
                f"{capitalized(outcome.variable.label)}: {pair.first + 1} and {pair.second + 1}",
                statistic(pair.wald.chi2),
                plain_number(pair.wald.df),
                p_value(pair.p),
            ]
        )
        for outcome, found, _ in _tested(results)
        for pair in found.pairs
    ]
    columns = [Column(say(each)) for each in ("Outcome and clusters", "Wald χ²", "*df*", "*p*")]
    note = say("Each *p* allows for the number of pairs within its outcome, by Holm’s method.")
    if rows and results.k > 2:
        yield Table("Each two clusters compared", columns, rows, note)


def cautions(results: Results) -> Iterator[Caution]:
    model, is_corrected = results.solution.model, _tested(results) or results.membership
    if model and is_corrected and (entropy := bounded(model.entropy)).rounded < LOW_ENTROPY:
        yield Caution(
            "low-entropy",
            f"Entropy is only {entropy}. Below .70, the intervals for outcomes and predictors can "
            "be too narrow, so trust only clear differences. More or better indicators would help.",
            say(
                "With an entropy below .70, the corrected standard errors may be too small, "
                "since they take the rates of wrong assignment as known."
            ),
        )
