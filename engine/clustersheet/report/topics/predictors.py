"""What predicts which cluster a case is in."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal

from clustersheet.analysis import Results
from clustersheet.checks.membership import Effect, Membership, Predictor
from clustersheet.document.blocks import Block, Column, Heading, Paragraph, Row, Table
from clustersheet.document.numbers import ALPHA, Number, count, measured, p_value
from clustersheet.document.references import cite
from clustersheet.document.text import Text, capitalized, join, mention, p_is, say, series, spelled
from clustersheet.report.contribution import (
    NOT_TESTED,
    Answer,
    Caution,
    Contribution,
    Exhibit,
    Passage,
    Section,
)
from clustersheet.report.names import SE

MOST_EFFECTS = 6  # that are spelled out
TITLE = "Predictors of Cluster Membership"


def _label(predictor: Predictor) -> str:
    label = predictor.variable.label
    return (
        label
        if predictor.level is None
        else f"{label} ({predictor.level} vs. {predictor.reference})"
    )


def _labels(predictors: Iterable[Predictor]) -> Text:
    return series([*dict.fromkeys(mention(each.variable.label) for each in predictors)])


def _per(effect: Effect) -> str:
    return "" if effect.step == 1 else f" per {Decimal(f'{effect.step:g}'):f}"


def _odds(effect: Effect) -> list[Number]:
    """The odds ratio and its limits, with enough decimals to tell them apart."""
    low, high = effect.interval
    spread = min(high - low, 10 * low) * 2 if low > 0 else 1
    return [measured(each, spread) for each in (effect.odds_ratio, low, high)]


def _method_sentences(results: Results) -> Text:
    if not (results.membership and results.membership.effects):
        return Text()
    corrected = say(
        ", corrected for errors of assignment by {vermunt} three-step maximum likelihood",
        vermunt=cite("vermunt", "possessive"),
    )
    return say(
        "We predicted cluster membership from {labels} by {kind} logistic regression{corrected}, "
        "with Cluster 1 as the reference{robust}.",
        labels=_labels(results.membership.effects),
        kind="multinomial" if results.k > 2 else "binary",
        corrected=corrected if results.family.is_model else "",
        robust=" and design-based standard errors" if results.sample.weights is not None else "",
    )


def _significant(found: Membership) -> list[tuple[Predictor, Effect]]:
    return [
        (each, effect) for each, own in found.effects.items() for effect in own if effect.p < ALPHA
    ]


def _clause(predictor: Predictor, effect: Effect) -> Text:
    ratio, low, high = _odds(effect.per_step)
    label = mention(predictor.variable.label)
    return say(
        "those of Cluster {number} were {side} {when}, *OR* = {ratio}{unit}, 95% CI [{low}, "
        "{high}], {p}",
        number=count(effect.cluster),
        side="higher" if effect.b > 0 else "lower",
        when=say("with higher {label}", label=label)
        if predictor.level is None
        else say(
            "where {label} was “{level}” than “{first}”",
            label=label,
            level=predictor.level,
            first=predictor.reference or "",
        ),
        ratio=ratio,
        unit="" if predictor.level else _per(effect) or " per unit",
        low=low,
        high=high,
        p=p_is(effect.p),
    )


def _findings(results: Results, found: Membership) -> Text:
    effects = _significant(found)
    n_finite = sum(not math.isnan(e.p) for own in found.effects.values() for e in own)
    if not n_finite:
        return Text()
    if not effects:
        return say("No odds ratio against Cluster 1 was significant.")
    if len(effects) > MOST_EFFECTS:
        return say(
            "Of the {all} {finite}odds ratios against Cluster 1, {some} were significant, for "
            "{labels}.",
            finite="finite " if found.separating else "",
            all=spelled(n_finite),
            some=spelled(len(effects)),
            labels=_labels(each for each, _ in effects),
        )
    return say(
        "As to the odds against Cluster 1{held}, {clauses}.{rest}",
        held=", with the other predictors held constant"
        if len({p.variable for p in found.effects}) > 1
        else "",
        clauses=join([_clause(*pair) for pair in effects], "; "),
        rest=" No other odds ratio was significant." if len(effects) < n_finite else "",
    )


def _separation(results: Results, found: Membership) -> Text:
    if not found.separating:
        return Text()
    return say(
        "Some odds ratios had no usable estimate, because {labels} separated some clusters "
        "completely or nearly{allowing}.",
        labels=_labels(found.separating),
        allowing=" once errors of assignment were allowed for" if results.family.is_model else "",
    )


def _redundancy(found: Membership) -> Text:
    if not found.redundant:
        return Text()
    return say(
        "The regression left out {labels}, which did not vary apart from the other predictors.",
        labels=series([mention(_label(each)) for each in found.redundant]),
    )


def _problem(found: Membership) -> Text:
    if not found.problem:
        return Text()
    return say("The regression of membership was not fitted, because {why}.", why=found.problem)


def _paragraphs(results: Results) -> list[Text]:
    if not (found := results.membership):
        return []
    lead = say("The regression used the {n} cases that had every predictor.", n=count(found.n))
    parts = _findings(results, found), _separation(results, found), _redundancy(found)
    return [_problem(found) or join([lead if found.n < results.n else "", *parts])]


def _tables(results: Results) -> Iterator[Table]:
    if not ((found := results.membership) and found.effects):
        return
    rows = []
    for at, cluster in enumerate(results.clusters[1:]):
        rows.append(Row([say("Cluster {n} against Cluster 1", n=str(cluster.number))]))
        for predictor, own in found.effects.items():
            effect, label = own[at].per_step, capitalized(_label(predictor)) + _per(own[at])
            slope = (measured(each, 10 * effect.se) for each in (effect.b, effect.se))
            rows.append(Row([label, *slope, *_odds(effect), p_value(effect.p)]))
    columns = [
        *map(Column, (say("Predictor"), say("*b*"), SE, say("*OR*"))),
        *(Column(limit, say("95% CI of *OR*")) for limit in ("Lower", "Upper")),
        Column(say("*p*")),
    ]
    note = join(
        [
            say(
                "*N* = {n}. *b* = change in log odds; *OR* = odds ratio, for one unit more unless "
                "stated, or for a category against another. No *p* allows for the number of tests.",
                n=count(found.n),
            ),
            "Estimates are corrected for errors of assignment." if results.family.is_model else "",
            "A dash marks an estimate that is infinite or nearly so." if found.separating else "",
        ]
    )
    yield Table(TITLE, columns, rows, note)


def _answers(results: Results) -> Iterator[Answer]:
    question = "Do the predictors tell them apart?"
    if not (found := results.membership):
        return
    if found.problem:
        yield question, NOT_TESTED, capitalized(f"{found.problem}.")
    elif effects := _significant(found):
        reason = say(
            "Significant against Cluster 1: {labels}.", labels=_labels(p for p, _ in effects)
        )
        yield question, "Yes", reason
    elif found.separating:
        yield question, "Unclear", "Some odds ratios have no usable estimate."
    else:
        yield question, "Not clearly", "No odds ratio against Cluster 1 is significant."


def _cautions(results: Results) -> Iterator[Caution]:
    if not (found := results.membership):
        return
    if found.separating:
        yield Caution(
            "separation",
            f"Some odds ratios are infinite or nearly so, because {_labels(found.separating)} can "
            "separate some clusters completely, as when a cluster has nobody in a category. Merge "
            "rare categories, or make it an outcome instead.",
            _separation(results, found),
        )
    for kind, statement in (
        ("redundant-predictors", _redundancy(found)),
        ("no-regression", _problem(found)),
    ):
        if statement:
            yield Caution(kind, str(statement), statement)


def _blocks(results: Results) -> Iterator[Block]:
    if results.membership:
        yield Heading("What predicts a case’s cluster")
        yield from map(Paragraph, _paragraphs(results))
        yield from (replace(table, title="") for table in _tables(results))


CONTRIBUTION = Contribution(
    answers=_answers,
    cautions=_cautions,
    text={Passage.HOW_COMPARED: _method_sentences, Passage.FURTHER_RESULTS: _paragraphs},
    tables=lambda results: [
        Exhibit(each, "gives the regression of membership") for each in _tables(results)
    ],
    sheets={Section.FURTHER_CHECKS: _blocks},
)
