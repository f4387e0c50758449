"""The cases that were kept although they lack some values."""

from collections.abc import Iterator

import numpy as np

from clustersheet.analysis import Results
from clustersheet.analysis.stray_cases import SMALL_CLUSTER
from clustersheet.document.numbers import bounded, count, percent
from clustersheet.document.text import Piece, Text, counted, join, mention, say, series, spelled
from clustersheet.prepare.pipeline import fewest_answers
from clustersheet.report import judgement
from clustersheet.report.contribution import (
    NOT_TESTED,
    Answer,
    Caution,
    Contribution,
    Doubt,
    Passage,
)
from clustersheet.report.families.words import words_for

MOST_NAMED = 3


def _method_sentences(results: Results) -> Piece:
    dataset, gaps = results.dataset, results.dataset.gaps_per_case
    if not gaps.any():
        return ""
    n_variables = len(dataset.variables)
    kept = say(
        "We kept {cases} that lacked some values ({cells} in all, or {share} of the "
        "answers){need}.",
        cases=counted(int((gaps > 0).sum()), "case"),
        cells=count(int(gaps.sum())),
        share=percent(gaps.sum() / (results.n * len(dataset.inputs))),
        need=say(
            " but had at least {fewest} of the {all} variables",
            fewest=spelled(fewest_answers(dataset.min_answered, n_variables)),
            all=spelled(n_variables),
        )
        if n_variables > 1
        else "",
    )
    return join([kept, words_for(results).with_gaps(results) if results.points.has_gaps else ""])


def _scope(results: Results) -> Piece:
    n_kept = int((results.dataset.gaps_per_case > 0).sum())
    cases = counted(n_kept, "case", words=False)
    return say("Kept despite some missing values: {cases}.", cases=cases) if n_kept else ""


def _results_sentence(results: Results) -> Piece:
    if (alone := results.complete_only) is None:
        return ""
    if alone.ari is None:
        return say("The complete cases (*n* = {n}) could not be clustered alone.", n=count(alone.n))
    likeness = {"good": "much the same", "moderate": "only partly the same", "poor": "different"}
    return say(
        "The {n} complete cases alone gave {likeness} clusters (adjusted Rand index = {ari}).",
        n=count(alone.n),
        likeness="the same" if alone.ari == 1 else likeness[judgement.grade(alone.ari)],
        ari=bounded(alone.ari),
    )


def _answers(results: Results) -> Iterator[Answer]:
    question = "Do the complete cases alone give them?"
    if (alone := results.complete_only) and alone.ari is None:
        yield question, NOT_TESTED, _results_sentence(results)
    elif alone and alone.ari is not None:
        answer = {"good": "Yes", "moderate": "Partly", "poor": "No"}[judgement.grade(alone.ari)]
        reason = say(
            "Agreement is {ari} among those {n}.", ari=bounded(alone.ari), n=count(alone.n)
        )
        yield question, answer, reason


def _doubts(results: Results) -> Iterator[Doubt]:
    alone = results.complete_only
    if alone and alone.ari is not None and judgement.grade(alone.ari) == "poor":
        yield Doubt(
            "incomplete", "the complete cases alone give others", _results_sentence(results)
        )


def _thin_means(results: Results) -> list[Text]:
    """The means that rest on few cases, and on under half of their cluster."""
    labels, answered = results.cases.labels, ~np.isnan(results.sample.raw)
    return [
        say(
            "{label} in Cluster {number} ({n} of {size})",
            label=mention(label),
            number=count(cluster.number),
            n=count(n),
            size=count(cluster.size),
        )
        for cluster in results.clusters
        for label, n in zip(
            results.variable_labels, answered[labels == cluster.number - 1].sum(axis=0), strict=True
        )
        if n < min(SMALL_CLUSTER, cluster.size / 2)
    ]


def _cautions(results: Results) -> Iterator[Caution]:
    if results.points.has_gaps and (thin := _thin_means(results)):
        rest = [counted(len(thin) - MOST_NAMED, "other")] if len(thin) > MOST_NAMED else []
        said = say(
            "Few cases had a value on {places}, so the clusters are poorly known there.",
            places=series(thin[:MOST_NAMED] + rest),
        )
        yield Caution("few-answers", str(said), said)


# It speaks twice: of the cases with the sample, and of their effect among the checks.
CONTRIBUTION = Contribution(
    needs_clusters=False,
    cautions=_cautions,
    text={Passage.SCOPE: _scope, Passage.HOW_CLUSTERED: _method_sentences},
)
AS_A_CHECK = Contribution(
    answers=_answers, doubts=_doubts, text={Passage.STABILITY: _results_sentence}
)
