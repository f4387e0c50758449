"""How the clusters differ on the variables that were not clustered."""

import math
from collections.abc import Iterator
from dataclasses import replace

from clustersheet.analysis import Results
from clustersheet.analysis.diagnostics import is_nearly_circular
from clustersheet.checks.outcome_tests import CategoricalOutcome, NumericOutcome, OutcomeResult
from clustersheet.document.blocks import Block, Heading, Paragraph, Table
from clustersheet.document.numbers import ALPHA, bounded, count, measured, percent, statistic
from clustersheet.document.references import cite
from clustersheet.document.text import Text, counted, join, mention, p_is, refer_to, say, series
from clustersheet.report.contribution import (
    NOT_TESTED,
    Answer,
    Caution,
    Contribution,
    Exhibit,
    Passage,
    Section,
    is_sample,
)
from clustersheet.report.judgement import differs
from clustersheet.report.names import f_test
from clustersheet.report.outcome_tables import (
    anova_tables,
    category_table,
    category_title,
    chi_square_test,
    cluster_checks,
    pairwise_table,
)
from clustersheet.report.topics import corrected_outcomes
from clustersheet.report.topics.differing_pairs import pairs_sentence

MOST_OUTCOMES = 3  # given a row each, so that the summary fits one screen
CIRCULAR = "Circular"
NO_CHECK = (
    "Because the scores that were clustered predict this variable so closely, it is not an "
    "independent check."
)


def _untested_reason(outcome: NumericOutcome | CategoricalOutcome) -> str:
    if isinstance(outcome, NumericOutcome):
        sizes = [group.n for group in outcome.groups]
        otherwise = (
            "it differed between the clusters but did not vary within any"
            if not any(group.sd > 0 for group in outcome.groups) and outcome.overall.sd > 0
            else "it did not vary within two of the clusters"
            if outcome.overall.sd > 0
            else "it had the same value for every case"
        )
    else:
        sizes = outcome.counts.sum(axis=1).tolist()
        otherwise = "all cases fell in one category"
    return "fewer than two clusters had values on it" if sum(map(bool, sizes)) < 2 else otherwise


def _untested(outcome: NumericOutcome | CategoricalOutcome) -> Text:
    return say(
        "The clusters could not be tested on {label}, because {reason}.",
        label=mention(outcome.variable.label),
        reason=_untested_reason(outcome),
    )


def _numeric_sentences(results: Results, outcome: NumericOutcome) -> Text:
    if outcome.anova is None:
        return _untested(outcome)
    label = mention(outcome.variable.label)
    present = [(number, group) for number, group in enumerate(outcome.groups, 1) if group.n]
    means = say(
        "{opening} {label} was {means} in Clusters {numbers}, respectively.",
        opening="The mean of"
        if outcome.n == results.n
        else say("Among the {n} cases with a value, the mean of", n=count(outcome.n)),
        label=label,
        means=series([measured(group.mean, outcome.overall.sd) for _, group in present]),
        numbers=series([count(number) for number, _ in present]),
    )
    finding = {
        "yes": "The clusters differed significantly",
        "no": "The clusters did not differ significantly",
        "mixed": "In the ANOVA, the clusters "
        + ("differed significantly" if outcome.anova.p < ALPHA else "did not differ significantly"),
    }[differs(outcome)]
    if outcome.eta2_interval is None:  # under sampling weights
        test = say(
            "{finding}, {test}, η² = {eta2}.",
            finding=finding,
            test=f_test(outcome.anova),
            eta2=bounded(outcome.eta2),
        )
        return join([means, test, _pairs(outcome), _prediction(results, outcome)])
    anova = say(
        "{finding}, {test}, η² = {eta2}, 95% CI [{low}, {high}].",
        finding=finding,
        test=f_test(outcome.anova),
        eta2=bounded(outcome.eta2),
        low=bounded(outcome.eta2_interval[0]),
        high=bounded(outcome.eta2_interval[1]),
    )
    if outcome.welch is None:
        welch = say("Welch’s test needs variation within every cluster and could not be computed.")
    else:
        welch = say(
            "Welch’s test, which allows for unequal variances, {verb}, {test}.",
            verb="led to the opposite conclusion" if differs(outcome) == "mixed" else "agreed",
            test=f_test(outcome.welch),
        )
    return join([means, anova, welch, _pairs(outcome), _prediction(results, outcome)])


def _follows_up(outcome: NumericOutcome) -> bool:
    """Whether pairs are reported. With two clusters, the one pair would repeat Welch's test."""
    return len(outcome.pairs) > 1 and differs(outcome) != "no"


def _pairs(outcome: NumericOutcome) -> Text:
    if not _follows_up(outcome):
        return Text()
    untested = math.comb(sum(group.n > 0 for group in outcome.groups), 2) - len(outcome.pairs)
    lack = say(
        "For lack of cases or variation, {pairs} could not be tested.",
        pairs=counted(untested, "pair"),
    )
    return join([_tested_pairs(outcome), lack if untested else ""])


def _tested_pairs(outcome: NumericOutcome) -> Text:
    clauses = [
        say(
            "Cluster {a} was {side} than Cluster {b} ({p}, *d* = {d})",
            a=count(pair.first + 1),
            side="higher" if pair.difference > 0 else "lower",
            b=count(pair.second + 1),
            p=p_is(pair.p),
            d=statistic(pair.d),
        )
        for pair in outcome.pairs
        if pair.p < ALPHA
    ]
    return pairs_sentence(clauses, len(outcome.pairs))


def _prediction(results: Results, outcome: NumericOutcome) -> Text:
    if results.options.matrix:
        return Text()
    prediction = outcome.prediction
    if prediction is None or prediction.added is None:
        return say(
            "These data allow no test of whether the clusters add to a linear prediction from the "
            "scores themselves."
        )
    several = len(results.variable_labels) > 1
    added = say(
        "{predictors} gave *R*² = {scales}, and adding cluster membership {verb} the prediction "
        "significantly, *R*² = {both}, {test}.",
        predictors="As linear predictors, the clustering variables"
        if several
        else "As a linear predictor, the clustering variable",
        scales=bounded(prediction.r2_scales),
        verb="improved" if prediction.added.p < ALPHA else "did not improve",
        both=bounded(prediction.r2_both),
        test=f_test(prediction.added),
    )
    return join([added, NO_CHECK if is_nearly_circular(results, outcome) else ""])


def _categorical_sentences(outcome: CategoricalOutcome, *, with_table: bool) -> Text:
    test = outcome.test
    if test is None:
        return _untested(outcome)
    finding = say(
        "Cluster membership was {negation}significantly associated with {label}, {test}{table}.",
        negation="" if test.p < ALPHA else "not ",
        label=mention(outcome.variable.label),
        test=chi_square_test(outcome),
        table=say(" (see {table})", table=refer_to(category_title(outcome))) if with_table else "",
    )
    doubt = say(
        "Expected counts were below 5 in {sparse} of the {cells} cells, so this *p* value may be "
        "inaccurate.",
        sparse=count(test.n_sparse),
        cells=count(test.n_cells),
    )
    return join([finding, doubt if test.is_doubtful else ""])


def _method_sentences(results: Results) -> Text:
    if results.family.is_model:
        return corrected_outcomes.method_sentences(results)
    numeric = [each for each in results.numeric_outcomes if each.anova]
    categorical = [each for each in results.categorical_outcomes if each.test]
    tests, is_weighted = [], results.sample.weights is not None
    with_welch = say(" and {welch} test", welch=cite("welch", "possessive"))
    if numeric:
        tests.append(
            say(
                "on {labels} by design-based Wald tests {lumley}"
                if is_weighted
                else "on {labels} by one-way analysis of variance (ANOVA){welch}",
                labels=series([mention(each.variable.label) for each in numeric]),
                lumley=cite("lumley"),
                welch=with_welch if any(each.welch for each in numeric) else "",
            )
        )
    if categorical:
        tests.append(
            say(
                "on {labels} by {test} with {cramer} *V*",
                labels=series([mention(each.variable.label) for each in categorical]),
                test=say("{rao} *F*", rao=cite("rao", "possessive"))
                if is_weighted
                else "Pearson’s chi-square test",
                cramer=cite("cramer", "possessive"),
            )
        )
    if not tests:
        return Text()
    several = len(numeric) + len(categorical) > 1
    subject = "These variables" if several else "This variable"
    is_doubted = results.possible_copies or any(is_nearly_circular(results, n) for n in numeric)
    return join(
        [
            say("We compared the clusters {tests}.", tests=join(tests, ", and ")),
            "" if is_doubted else f"{subject} played no part in forming them.",
            say(
                "Confidence intervals for η² come from the noncentral *F* distribution {steiger}.",
                steiger=cite("steiger"),
            )
            if numeric and not is_weighted
            else "",
            say(
                "Significant differences were followed up with {games} pairwise tests, which allow "
                "for the number of pairs.",
                games="design-based" if is_weighted else cite("games", "possessive"),
            )
            if any(map(_follows_up, numeric))
            else "",
            "We also used linear regression to test whether cluster membership improved on a "
            "prediction from the clustered scores"
            + (", with any gaps in those filled by regression." if results.points.has_gaps else ".")
            if any(each.prediction and each.prediction.added for each in numeric)
            else "",
            "Tests used an alpha level of .05"
            + (", with no adjustment for the number of outcomes." if several else "."),
        ]
    )


def _answer(results: Results, outcome: OutcomeResult) -> Answer:
    question = say("Do they differ on {label}?", label=mention(outcome.variable.label))
    if isinstance(outcome, NumericOutcome) and is_nearly_circular(results, outcome):
        return question, CIRCULAR, "It almost repeats the clustered scores, so it is no check."
    if results.family.is_model:
        return question, *corrected_outcomes.answer(outcome)
    if isinstance(outcome, NumericOutcome) and outcome.anova:
        verdict = differs(outcome)
        reason = say(
            "The clusters account for {share} of its variation{test}.",
            share=percent(outcome.eta2, 0),
            test=", but two tests disagree"
            if verdict == "mixed"
            else say(", {p}", p=p_is(outcome.anova.p)),
        )
        return question, {"yes": "Yes", "no": "Not clearly", "mixed": "Unclear"}[verdict], reason
    if not isinstance(outcome, NumericOutcome) and outcome.test:
        test = outcome.test
        reason = say(
            "The association (0 = none, 1 = complete) is {v}, {p}{doubt}.",
            v=bounded(test.cramers_v),
            p=p_is(test.p),
            doubt=", from rather few cases" if test.is_doubtful else "",
        )
        return question, "Yes" if test.p < ALPHA else "Not clearly", reason
    return question, NOT_TESTED, f"No test is possible: {_untested_reason(outcome)}."


def _answers(results: Results) -> list[Answer]:
    outcomes = [_answer(results, each) for each in results.outcomes]
    if len(outcomes) <= MOST_OUTCOMES:
        return outcomes
    verdicts = [answer for _, answer, _ in outcomes if answer not in (NOT_TESTED, CIRCULAR)]
    tally = f"{verdicts.count('Yes')} of {len(verdicts)}" if verdicts else NOT_TESTED
    reason = "Significant differences, with no allowance for the number of tests."
    if untested := len(outcomes) - len(verdicts):
        reason += f" Another {untested} had no valid test."
    return [
        (
            "Do they differ on the outcomes?",
            tally,
            reason if verdicts else "None had a valid test.",
        ),
    ]


def _paragraph(results: Results, outcome: OutcomeResult) -> Text:
    if results.family.is_model:
        is_circular = isinstance(outcome, NumericOutcome) and is_nearly_circular(results, outcome)
        return join(
            [corrected_outcomes.sentences(results, outcome), NO_CHECK if is_circular else ""]
        )
    if isinstance(outcome, NumericOutcome):
        return _numeric_sentences(results, outcome)
    return _categorical_sentences(outcome, with_table=True)


def _paragraphs(results: Results) -> list[Text]:
    return [_paragraph(results, each) for each in results.outcomes]


def _tables(results: Results) -> Iterator[Exhibit[Table]]:
    if results.family.is_model:
        for table in corrected_outcomes.estimates_table(results):
            yield Exhibit(table, "compares the clusters on the outcomes")
        return
    yield Exhibit(cluster_checks(results), "reports checks on each cluster")
    for outcome in results.categorical_outcomes:
        if outcome.test:
            yield Exhibit(category_table(results, outcome))


def _blocks(results: Results) -> Iterator[Block]:
    if results.outcomes:
        yield Heading("On variables that were not clustered")
    if results.family.is_model:
        yield from corrected_outcomes.estimates_table(results)
        yield from corrected_outcomes.pairs_table(results)
        yield from map(Paragraph, _paragraphs(results))
        return
    if results.numeric_outcomes:
        yield replace(cluster_checks(results), title="Means by cluster")
    yield from [*anova_tables(results), *pairwise_table(results)]
    for outcome in results.categorical_outcomes:
        yield Paragraph(_categorical_sentences(outcome, with_table=False))
        if outcome.test:
            yield category_table(results, outcome)


def _cautions(results: Results) -> Iterator[Caution]:
    yield from corrected_outcomes.cautions(results)
    for outcome in results.numeric_outcomes:
        if is_nearly_circular(results, outcome):
            yield Caution(
                "nearly-circular",
                f"The clustering variables predict {outcome.variable.label} almost perfectly, so "
                "its differences between clusters are no independent check.",
                _paragraph(results, outcome) if results.k > 1 else "",  # else no test
            )
    for label, source in results.possible_copies.items():
        yield Caution(
            "possibly-circular",
            f"The values of {label} follow {source} without any overlap. If it was made from "
            "that, its differences between clusters are no independent check.",
            _possibly_circular(results),
        )


def _possibly_circular(results: Results) -> Text:
    return say(
        "The scores that were clustered sort the cases on {labels} without any overlap, as they "
        "would if that had been derived from them.",
        labels=series([mention(label) for label in results.possible_copies]),
    )


CONTRIBUTION = Contribution(
    applies=is_sample,
    answers=_answers,
    cautions=_cautions,
    text={Passage.HOW_COMPARED: _method_sentences, Passage.FURTHER_RESULTS: _paragraphs},
    tables=_tables,
    sheets={Section.FURTHER_CHECKS: _blocks},
)
