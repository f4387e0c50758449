"""What the report says of latent classes alone."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clustersheet.analysis import Results
from clustersheet.analysis.class_findings import items
from clustersheet.checks.local_independence import Residual
from clustersheet.document.blocks import Block, Column, Heading, Row, Table
from clustersheet.document.numbers import bounded, count, statistic
from clustersheet.document.references import cite
from clustersheet.document.text import Piece, Text, capitalized, counted, join, mention, say, series
from clustersheet.methods.mixtures.by_likelihood import model_in
from clustersheet.methods.mixtures.latent_classes import has_collapsed, tied_indicators, ties_advice
from clustersheet.report.contribution import Caution, Doubt, Passage, Section
from clustersheet.report.families import latent
from clustersheet.report.families.latent_tables import model_estimates
from clustersheet.report.families.words import Words
from clustersheet.report.names import numbered_clusters, numbers_tried
from clustersheet.report.scripts.r import r_comment
from clustersheet.report.scripts.r_functions import CLASSES_EM, Z_SCORES_OF_NUMBERS
from clustersheet.report.scripts.remarks import decimals

MOST_NAMED = 3  # indicators or pairs of them, in a sentence
MOST_RESIDUALS = 10  # in their table, unless more are flagged


def _kinds(results: Results) -> Text:
    variables, parts = results.dataset.variables, list[Piece]()
    continuous = [each for each in variables if each.is_number]
    if len(continuous) < len(variables):
        subject = "Each other indicator" if continuous else "Each indicator"
        parts.append(f"{subject} was categorical, with its own answer probabilities in each class.")
    if continuous:
        normal = say(
            "We took {labels} as normal within each class, with that class’s own mean and "
            "variance.",
            labels=series([mention(each.label) for each in continuous]),
        )
        parts.insert(0, normal)
    return join(parts)


def _procedure(results: Results) -> Text:
    method, ks = results.method, list(results.clustering.ks)
    fitting = say(
        "We fitted latent class models with {ks} {classes} by maximum likelihood, assuming that "
        "the indicators were independent within a class.",
        ks=numbers_tried(ks),
        classes="class" if ks == [1] else "classes",
    )
    search = say(
        "Each model with more than one class was run from {starts}{added}.",
        starts=counted(method.n_starts, "random start"),
        added=say(
            ", and from more (up to {most}) while only one had reached the best log-likelihood",
            most=count(method.most_starts),
        )
        if method.most_starts > method.n_starts
        else "",
    )
    check = say(
        "We checked independence by bivariate residuals {vermunt}, tested at the 5% level over all "
        "pairs.",
        vermunt=cite("vermunt_magidson"),
    )
    return join(
        [fitting, _kinds(results), search if ks != [1] else "", check if results.residuals else ""]
    )


def _boundary(results: Results) -> Text:
    found = [item for item in items(results) if item.is_zero.any()]
    if not found:
        return Text()
    return say(
        "For {which}, some probabilities were estimated at the boundary of 0 or 1, which is common "
        "in small classes and should not be read as certainty.",
        which=series([mention(each.variable.label) for each in found])
        if len(found) <= MOST_NAMED
        else counted(len(found), "indicator"),
    )


def _boundary_note(results: Results) -> Text:
    places = [
        say(
            "{label} in {classes}",
            label=mention(item.variable.label),
            classes=numbered_clusters((np.flatnonzero(item.is_zero.any(axis=1)) + 1).tolist()),
        )
        for item in items(results)
        if item.is_zero.any()
    ]
    return (
        say("On a boundary of 0 or 1: {places}.", places=join(places, "; ")) if places else Text()
    )


def _pair(results: Results, residual: Residual) -> Text:
    return series([mention(results.variable_labels[at]) for at in residual.places])


def _dependent_pairs(results: Results) -> Text:
    flagged = [each for each in results.residuals if each.is_flagged]
    named = [
        say("{pair} (residual = {value})", pair=_pair(results, each), value=statistic(each.value))
        for each in flagged[:MOST_NAMED]
    ]
    rest = [counted(len(flagged) - MOST_NAMED, "other pair")] if len(flagged) > MOST_NAMED else []
    return join(named + rest, "; ")


def _independence(results: Results) -> Text:
    if pairs := _dependent_pairs(results):
        return say(
            "Some indicators were still related within the classes, against the model’s "
            "assumption{risk}: {pairs}.",
            risk=", which can add classes that are not there" if results.k > 1 else "",
            pairs=pairs,
        )
    if not results.residuals:
        return Text()
    largest = statistic(results.residuals[0].value)
    return say("No bivariate residual was significant (largest = {largest}).", largest=largest)


def _cautions(results: Results) -> Iterator[Caution]:
    just_more = [each for each in results.fit.attempts if each.k == results.k + 1]
    if has_collapsed(just_more) and (tied := tied_indicators(results.sample)):
        statement = say("A model with one class more could not be fitted.")
        yield Caution("tied-indicator", f"{statement} {ties_advice(tied)}", statement)
    if note := _boundary_note(results):
        advice = "That is common in small classes, and is no certainty."
        n_items = sum(item.is_zero.any() for item in items(results))
        brief = f"Profiles lists {n_items} indicators with probabilities on a boundary of 0 or 1."
        yield Caution(
            "boundary", f"{note if n_items <= MOST_NAMED else brief} {advice}", _boundary(results)
        )
    if pairs := _dependent_pairs(results):
        yield Caution(
            "local-dependence",
            f"Some indicators are still related within the classes: {pairs}. Merge such a pair "
            "into one question, leave one of the two out, or try more classes.",
            _independence(results),
        )


def _doubts(results: Results) -> Iterator[Doubt]:
    if _dependent_pairs(results):
        yield Doubt(
            "local-dependence", "some indicators are related within them", _independence(results)
        )


def _item_table(results: Results) -> Iterator[Table]:
    rows = []
    for item in items(results):
        label = capitalized(item.variable.label.removesuffix(f": {item.answers[-1]}"))
        for answer, chances in zip(item.answers, item.probabilities.T, strict=True):
            rows.append(Row([f"{label}: {answer}", *map(bounded, chances)]))
    columns = [Column("Answer"), *(Column(f"Class {each.number}") for each in results.clusters)]
    note = join(
        ["The probability that a case in each class gives each answer.", _boundary_note(results)]
    )
    if rows:
        yield Table("Item-response probabilities", columns, rows, note)


def _residual_blocks(results: Results) -> Iterator[Block]:
    shown = [r for at, r in enumerate(results.residuals) if at < MOST_RESIDUALS or r.is_flagged]
    rows = [
        Row(
            [
                _pair(results, each),
                statistic(each.value),
                "Related" if each.is_flagged else "No concern",
            ],
            highlight=each.is_flagged,
        )
        for each in shown
    ]
    columns = [Column("Indicators"), Column("Residual"), Column("Within classes", holds="words")]
    note = (
        "The largest bivariate residuals: χ² for each degree of freedom, of two indicators’ table "
        "against the model’s. A pair counts as related at the 5% level over all pairs."
    )
    if rows:
        yield Heading("Independence within the classes")
        yield Table("", columns, rows, note)


def _in_r(results: Results) -> Iterator[str]:
    model = model_in(results.solution)
    yield from r_comment(
        "This fits the reported model only. R draws other random starts than clustersheet did, so "
        f"it can end at another solution. The log-likelihood in clustersheet was "
        f"{decimals(model.loglik, 2)}, and higher is better."
    )
    if results.setting.is_plain:
        yield "w <- rep(1, nrow(x))"
    yield from Z_SCORES_OF_NUMBERS
    yield from CLASSES_EM
    yield "set.seed(1)"
    yield f"fits <- replicate({model.n_starts}, one_start({model.k}), simplify = FALSE)"
    yield "fit <- fits[[which.max(sapply(fits, function(each) each$loglik))]]"
    yield "cat('Log-likelihood:', round(fit$loglik, 2), '\\n')"
    yield "groups <- max.col(fit$z, 'first')"


def _fit_sentences(results: Results) -> Text:
    return join([latent.fit_sentences(results), _independence(results), _boundary(results)])


WORDS = Words(
    noun="class",
    name=lambda results: "latent class analysis",
    procedure=_procedure,
    with_gaps=lambda results: (
        "Each case counted by the likelihood of the answers that it gave, which assumes that "
        "values are missing at random."
    ),
    placing=latent.placing,
    k_rule=latent.BY_BIC,
    choice=replace(
        latent.CONTRIBUTION,
        cautions=_cautions,
        doubts=_doubts,
        text={**latent.CONTRIBUTION.text, Passage.CHOICE: _fit_sentences},
        sheets={
            **latent.CONTRIBUTION.sheets,
            Section.PROFILES: lambda results: [*_item_table(results), model_estimates(results)],
            Section.BASELINES: _residual_blocks,
        },
    ),
    in_r=lambda results: [*_in_r(results)],
    in_spss=lambda results, names: None,
)
