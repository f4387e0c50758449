"""Whether the clusters come back in each half of the cases."""

from collections.abc import Iterator

import numpy as np

from clustersheet.analysis import Results
from clustersheet.document.numbers import bounded, count, percent
from clustersheet.document.references import cite
from clustersheet.document.text import Text, counted, join, say, spelled
from clustersheet.report import judgement
from clustersheet.report.contribution import (
    NOT_TESTED,
    Abridged,
    Answer,
    Contribution,
    Doubt,
    Passage,
    is_sample,
)
from clustersheet.report.families.words import words_for

SPLITS = {
    "random": "at random",
    "first-last": "into the first and last rows",
    "odd-even": "into alternate rows",
}


def _method_sentences(results: Results) -> Text:
    replication = results.replication
    if replication.typical_ari is None:
        return Text()
    return join(
        [
            say(
                "To assess replication, we split the cases {how} and clustered each half on its "
                "own{scale}. We then assigned the second half’s cases to {placing} and compared "
                "the two groupings of those cases by the adjusted Rand index {hubert}.",
                placing=words_for(results).placing(results),
                how=SPLITS[results.options.split if replication.split else "random"],
                scale=""
                if results.options.standardize == "none"
                else ", keeping the whole sample’s scaling",
                hubert=cite("hubert"),
            ),
            _repeats(results) if replication.further else "",
        ]
    )


def _repeats(results: Results) -> Text:
    tried, usable = results.options.resamples, results.replication.n_further
    noun = "further random split" if results.replication.split else "random split"
    return say(
        "We {did} this for {splits}, with each half in turn placing the other{short}.",
        did="repeated" if results.replication.split else "did",
        splits=counted(tried, noun),
        short=say("; {n} of them let both halves be clustered", n=spelled(usable))
        if usable < tried
        else "",
    )


def replication_sentences(results: Results) -> Text:
    grade = judgement.replication_grade(results)
    if grade is None:
        return say(
            "Replication could not be assessed, because each half would need more than {k} cases, "
            "at least {k} of them distinct{fitted}.",
            fitted=", and a model that could be fitted" if results.family.is_model else "",
            k=spelled(results.k),
        )
    replication = results.replication
    split, further = replication.split, replication.measure("ari")
    sentences = []
    if split:
        sentences.append(
            say(
                "In the split-half check, the first half’s solution placed {same} of the second "
                "half’s {n} cases ({share}) as that half’s own clustering did (adjusted Rand "
                "index = {ari}).",
                same=count(split.same),
                n=count(split.n),
                share=percent(split.share),
                ari=bounded(split.ari),
            )
        )
    if len(further):
        sentences.append(
            say(
                "Over {splits}, taken both ways round, the median {index} was {median} (range "
                "{low} to {high}; median κ = {kappa}).",
                splits=counted(replication.n_splits, "further random split"),
                index="index" if split else "adjusted Rand index",
                kappa=bounded(float(np.median(replication.measure("kappa")))),
                median=bounded(replication.typical_ari or 0),
                low=bounded(further.min()),
                high=bounded(further.max()),
            )
        )
    sentences.append(_failures(results))
    good, moderate = bounded(float(judgement.GOOD_ARI)), bounded(float(judgement.MODERATE_ARI))
    reading = {
        "good": "Taking {what} of at least {good} as good, the clusters replicated well within "
        "this sample.",
        "moderate": "Taking {what} of at least {good} as good and one below {moderate} as poor, "
        "the clusters replicated only moderately well.",
        "poor": "Taking {what} below {moderate} as poor, the clusters did not replicate, and "
        "another sample could well be divided differently.",
    }[grade]
    what = "a median" if len(further) > 1 else "an index"
    sentences.append(say(reading, what=what, good=good, moderate=moderate))
    if judgement.ordered_split_lags(results):
        sentences.append(
            say(
                "That applies to random halves only. The split by row order did less well, as can "
                "happen when the rows are sorted or the cases change from first to last."
            )
        )
    return join(sentences)


def _failures(results: Results) -> Text:
    replication = results.replication
    first = say(
        "In the split-half check, a half could not be given {k}.", k=counted(results.k, "cluster")
    )
    further = say(
        "A half could not be clustered in {splits}, which counted as no agreement.",
        splits=counted(replication.n_failed, "such split"),
    )
    return join([further if replication.n_failed else "", "" if replication.split else first])


def _method_abridged(results: Results) -> Abridged:
    brief = say(
        "We assessed replication by clustering halves of the cases on their own, and comparing "
        "them by the adjusted Rand index {hubert}.",
        hubert=cite("hubert"),
    )
    return Abridged(brief if (whole := _method_sentences(results)) else "", whole)


def _abridged(results: Results) -> Abridged:
    replication, whole = results.replication, replication_sentences(results)
    if (grade := judgement.replication_grade(results)) is None:
        return Abridged(whole, "")
    brief = say(
        "Between halves, the clusters {came} ({index} = {ari}{splits}){ordered}.",
        came={
            "good": "agreed well",
            "moderate": "agreed only moderately",
            "poor": "did not replicate",
        }[grade],
        index="median index" if replication.further else "index",
        ari=bounded(replication.typical_ari or 0),
        splits=say(" over {n}", n=counted(replication.n_splits, "random split"))
        if replication.further
        else "",
        ordered=", but less well in halves taken by row order"
        if judgement.ordered_split_lags(results)
        else "",
    )
    return Abridged(join([brief, _failures(results)]), whole)


def _answer(results: Results) -> Answer:
    question, grade = "Do they come back in each half?", judgement.replication_grade(results)
    if grade is None:
        return question, NOT_TESTED, "The halves are too small or too alike to be clustered."
    replication = results.replication
    n_splits = replication.n_splits
    reason = say(
        "Agreement (0 = chance, 1 = full) is {typically}{ari} {over}{failed}.",
        typically="typically " if n_splits > 1 else "",
        ari=bounded(replication.typical_ari or 0),
        over=say("over {n} splits", n=count(n_splits)) if n_splits > 1 else "in one split",
        failed=say(", of which {n} failed", n=count(replication.n_failed))
        if replication.n_failed
        else "",
    )
    if judgement.ordered_split_lags(results):
        ordered = (
            say("Split by row order, it is {ari}.", ari=bounded(replication.split.ari))
            if replication.split
            else "The split by row order failed."
        )
        return question, "Partly", join([reason, ordered])
    return question, {"good": "Yes", "moderate": "Partly", "poor": "No"}[grade], reason


def _doubts(results: Results) -> Iterator[Doubt]:
    briefs = {
        "poor": "they did not come back in each half of the data",
        "moderate": "they only partly came back in each half of the data",
        None: "the halves of the data could not be clustered",
    }
    if (grade := judgement.replication_grade(results)) != "good":
        yield Doubt("halves", briefs[grade], replication_sentences(results))
    if judgement.ordered_split_lags(results):
        brief = "they came back less well in halves taken by row order"
        yield Doubt("row-order", brief, replication_sentences(results))


CONTRIBUTION = Contribution(
    applies=is_sample,
    answers=lambda results: [_answer(results)],
    doubts=_doubts,
    text={Passage.HOW_CHECKED: _method_sentences, Passage.STABILITY: replication_sentences},
    abridged={Passage.HOW_CHECKED: _method_abridged, Passage.STABILITY: _abridged},
)
