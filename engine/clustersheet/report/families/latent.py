"""What the report says of any latent model. Its clusters get their own noun afterwards."""

import math
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from clustersheet.analysis import Results
from clustersheet.document.blocks import Block, Figure, Table
from clustersheet.document.numbers import ALPHA, bounded, count, p_value, statistic
from clustersheet.document.references import cite
from clustersheet.document.text import Text, counted, join, p_is, say, series, spelled
from clustersheet.methods.models import Failure, FittedModel, LikelihoodRatio
from clustersheet.report.charts.axes import for_paper
from clustersheet.report.contribution import (
    Answer,
    Contribution,
    Exhibit,
    Passage,
    Section,
    unless_strays,
)
from clustersheet.report.families.latent_tables import (
    MODEL_MEANINGS,
    bic_by_k,
    classification,
    model_estimates,
    model_fit,
    model_names,
    models_key,
)
from clustersheet.report.names import DISTANCE_NAMES
from clustersheet.report.topics.choice import comparison_blocks
from clustersheet.report.topics.criteria import other_criteria
from clustersheet.report.topics.procedure import cited_distances, starts_sentence

CLOSE_BIC = Decimal(2)  # a smaller lead hardly favors one model


def _best_by_k(results: Results) -> dict[int, FittedModel]:
    """The best model for each k."""
    return {k: each.model for k, each in results.fit.solutions.items() if each.model}


def _method_sentences(results: Results) -> Text:
    bic = say("Bayesian information criterion (BIC; {schwarz})", schwarz=cite("schwarz", "bare"))
    if not results.k_was_set:
        choice = say("We kept the fit with the lowest {bic}.", bic=bic)
    else:
        choice = say(
            "We set the number of clusters to {k} and compared fits by the {bic}.",
            k=spelled(results.k),
            bic=bic,
        )
    test = Text()
    if results.likelihood_ratios:
        test = say(
            "{we} tested each number of clusters against one fewer with "
            "a bootstrap likelihood-ratio test (BLRT; {mclachlan}) of up to {resamples}.",
            we="Under the reported model, we" if model_names(results) else "We",
            mclachlan=cite("mclachlan", "bare"),
            resamples=counted(results.options.resamples, "resample"),
        )
    if results.k == 1:
        return join([choice, test])
    assignment = say(
        "Each case was assigned to its most probable cluster. The clusters are described by the "
        "model’s estimates, in which each case counts toward every cluster by its probability. We "
        "measured their separation by the average silhouette width {rousseeuw}, from {distances}.",
        rousseeuw=cite("rousseeuw"),
        distances=cited_distances(results)
        if results.family.models_categories
        else DISTANCE_NAMES["euclidean"],
    )
    return join([choice, test, assignment])


def fit_sentences(results: Results) -> Text:
    parts = _bic, _tests, _failures, _certainty, starts_sentence, other_criteria
    return join(write(results) for write in parts)


def _bic(results: Results) -> Text:
    best_by_k, k, best = _best_by_k(results), results.k, results.fit.preferred_k or results.k

    def described(k: int) -> Text:
        name = best_by_k[k].name
        model = (
            f" under the {name} model, which has {MODEL_MEANINGS[name]}"
            if model_names(results)
            else ""
        )
        return say(
            "{k}{model} (BIC = {bic})",
            k=counted(k, "cluster"),
            model=model,
            bic=statistic(best_by_k[k].bic),
        )

    others = [mixture for number, mixture in best_by_k.items() if number != k]
    if best != k:
        return say(
            "We report {reported}. The BIC was lowest with {best}.",
            reported=described(k),
            best=described(best),
        )
    if not others:
        return say("We report {reported}.", reported=described(k))
    rival = min(others, key=lambda mixture: mixture.bic)
    lead = statistic(rival.bic).rounded - statistic(best_by_k[k].bic).rounded
    could_be_more = k == results.clustering.ks[-1]
    return say(
        "The BIC was lowest with {reported}. The next best number of clusters was {rival} (BIC = "
        "{bic}){close}.{edge}",
        reported=described(k),
        rival=spelled(rival.k),
        bic=statistic(rival.bic),
        close=", so close that the BIC hardly decides between them" if lead < CLOSE_BIC else "",
        edge=" No larger number was tried, so more clusters might fit better."
        if could_be_more
        else "",
    )


def _tests(results: Results) -> Text:
    clauses = [
        _test(more, test)
        for more in (results.k, results.k + 1)
        if (test := results.likelihood_ratios.get(more))
    ]
    return say("By the BLRT, {clauses}.", clauses=join(clauses, ", and ")) if clauses else Text()


def _test(more: int, test: LikelihoodRatio) -> Text:
    failed = say(
        "{failed} of {tried} resamples could not be fitted",
        failed=count(test.n_failed),
        tried=count(test.n_failed + test.n_resamples),
    )
    clusters = {"more": counted(more, "cluster"), "fewer": spelled(more - 1)}
    if math.isnan(test.p):
        return say("{more} could not be tested against {fewer} ({why})", why=failed, **clusters)
    p = p_value(test.p, at_floor=test.at_floor)
    lowest = say("*p* {p}, the lowest that {n} resamples can give", p=p, n=count(test.n_resamples))
    return say(
        "{more} {fit} significantly better than {fewer} (2Δ*LL* = {ratio}, {details})",
        fit="fit" if test.p < ALPHA else "did not fit",
        ratio=statistic(test.statistic),
        details=join(
            [lowest if test.at_floor else p_is(test.p), failed if test.n_failed else ""], "; "
        ),
        **clusters,
    )


def _failures(results: Results) -> Text:
    attempts = results.fit.attempts
    failed = sum(isinstance(each, Failure) for each in attempts)
    if not failed:
        return Text()
    return say(
        "Of the {all} fits, {failed} failed and {were} not considered.",
        all=spelled(len(attempts)),
        failed=spelled(failed),
        were="was" if failed == 1 else "were",
    )


def _certainty(results: Results) -> Text:
    if results.k == 1:
        outcomes = " No outcome could therefore be compared." if results.outcomes else ""
        outcomes += " There was no membership to predict." if results.dataset.predictors else ""
        return say(
            "With one cluster, the cases were not divided into groups, although "
            "overlapping groups cannot be ruled out." + outcomes
        )
    own = results.average_probabilities.diagonal()
    return say(
        "Entropy was {entropy}, and the cases’ average probability of belonging to their own "
        "cluster was {each}, respectively.",
        entropy=bounded(_best_by_k(results)[results.k].entropy),
        each=say(
            "{values} in Clusters {numbers}",
            values=series([*map(bounded, own)]),
            numbers=series([*map(count, range(1, results.k + 1))]),
        ),
    )


def _answer(results: Results) -> Answer:
    k, best, tests = results.k, results.fit.preferred_k or results.k, results.likelihood_ratios
    objections = {
        "the bootstrap test prefers fewer": k in tests and tests[k].p >= ALPHA,
        "the bootstrap test prefers more": k + 1 in tests and tests[k + 1].p < ALPHA,
        "a bootstrap test failed": any(math.isnan(tests[n].p) for n in tests.keys() & {k, k + 1}),
        "one more was not fitted": k + 1 not in results.fit.solutions,
    }
    doubts = [doubt for doubt, holds in objections.items() if holds]
    reason = say(
        "{opening} BIC favors {best}{doubts}.",
        opening="You set it; the" if results.k_was_set else "The",
        best=spelled(best),
        doubts=say(", but {doubts}", doubts=series(doubts)) if doubts and best == k else "",
    )
    answer = "Doubtful" if best != k else "Possibly" if doubts else "Likely"
    if len(results.fit.solutions) == 1:
        answer, reason = "Possibly", say("No other number was fitted.")
    return say("Is {k} the best number?", k=spelled(k)), answer, reason


def _figures(results: Results) -> Iterator[Exhibit[Figure]]:
    if len(results.fit.attempts) > 1:
        key = say(
            "{key}.", key=join(["BIC = Bayesian information criterion", models_key(results)], "; ")
        )
        yield Exhibit(for_paper(bic_by_k(results), results, key), "the BIC of the models")


def _choice_blocks(results: Results) -> Iterator[Block]:
    yield replace(model_fit(results), title="")
    yield bic_by_k(results)
    if results.k > 1:
        yield from comparison_blocks(results, "Separation with each number of clusters")


def _tables(results: Results) -> Iterator[Exhibit[Table]]:
    yield Exhibit(model_fit(results), "gives the fit of the models")
    if results.k > 1:
        table = replace(
            classification(results), title="Average Probabilities of the Assigned Cases"
        )
        yield Exhibit(table, "shows how sure the assignments were")


def placing(results: Results) -> str:
    return "their most probable cluster in the first half’s model"


BY_BIC = "by the lowest BIC"
CONTRIBUTION = Contribution(
    needs_clusters=False,
    answers=unless_strays(_answer),
    text={Passage.HOW_CLUSTERED: _method_sentences, Passage.CHOICE: fit_sentences},
    tables=_tables,
    figures={Passage.CHOICE: _figures},
    sheets={
        Section.CHOICE: _choice_blocks,
        Section.PROFILES: lambda results: [model_estimates(results)],
        Section.SEPARATION: lambda results: [classification(results)],
    },
)
