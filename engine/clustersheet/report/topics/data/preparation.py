"""How the columns became what was clustered: the scales, and each step of the pipeline."""

from collections.abc import Iterator

import numpy as np

from clustersheet.analysis import Results, diagnostics
from clustersheet.analysis.reruns import DecidingTail
from clustersheet.document.blocks import Block, Column, Field, Row, Table
from clustersheet.document.numbers import bounded, percent, plain_number, statistic
from clustersheet.document.text import Text, counted, join, mention, say, series, spelled
from clustersheet.errors import listed, quoted
from clustersheet.options import Order, fold
from clustersheet.options.kinds import Pairs
from clustersheet.reading.values.categories import Categories
from clustersheet.reading.values.ordering import covers
from clustersheet.reading.values.variables import Variable
from clustersheet.reading.values.worded import Coding
from clustersheet.report.contribution import Caution, Contribution, Doubt, Passage, Section

MOST_NAMED = 3  # columns, in a sentence


def _scale_sentences(results: Results) -> Text:
    dataset, parts = results.dataset, []
    for (scale, inputs, _), found in zip(
        dataset.batteries, diagnostics.reliabilities(results).values(), strict=True
    ):
        turned = sum(scale.is_reversed)
        parts.append(
            say(
                "The score for {name} was the mean of {items}{turned} (Cronbach’s α = {alpha}).",
                name=mention(scale.name),
                items=counted(len(scale.places), "item"),
                turned=say(
                    ", {n} of them reversed as {pivot} − *x*",
                    n=spelled(turned),
                    pivot=plain_number(scale.pivot),
                )
                if turned
                else "",
                alpha=bounded(found.alpha),
            )
        )
        if found.contrary:
            parts.append(_contrary_items([inputs[scale.places[item]] for item in found.contrary]))
    shares = {
        scale.min_answered
        for scale, _, read in dataset.batteries
        if np.isnan(read[dataset.used][:, scale.places]).any()
    }
    if shares - {1}:
        parts.append(
            say(
                "Where items were missing, a score was the mean of those answered, if they were at "
                "least {share}.",
                share=percent(min(shares), 0),
            )
        )
    return join(parts)


def _contrary_items(items: list[Variable]) -> Text:
    return say(
        "However, {items} correlated negatively with the scale’s other items, so the scoring may "
        "be in the wrong direction and this score should be interpreted with caution.",
        items=series([mention(each.label) for each in items]),
    )


def _by_coding(results: Results) -> dict[Coding, list[Variable]]:
    """The columns in words that share each coding, given with one spelling for each score."""
    shared: dict[Coding, list[Variable]] = {}
    spellings: dict[tuple[float, str], str] = {}
    for variable in results.dataset.worded_columns:
        first = {score: text for text, score in reversed(variable.coding)}
        coding = tuple(
            (spellings.setdefault((score, fold(text)), text), score)
            for score, text in sorted(first.items())
        )
        shared.setdefault(coding, []).append(variable)
    return shared


def _coding_sentences(results: Results) -> Text:
    categories = {
        each.column for each in results.dataset.variables if each.kind in ("binary", "ordered")
    }
    scored = {
        coding: own
        for coding, variables in _by_coding(results).items()
        if (own := [each for each in variables if each.column not in categories])
    }
    return join(
        say(
            "Answers on {which} were scored from {low} (“{lowest}”) to {high} (“{highest}”).",
            which=series([mention(each.label) for each in variables])
            if len(variables) <= MOST_NAMED
            else counted(len(variables), "question"),
            low=plain_number(coding[0][1]),
            lowest=coding[0][0],
            high=plain_number(coding[-1][1]),
            highest=coding[-1][0],
        )
        for coding, variables in scored.items()
    )


def _blocks(results: Results) -> Iterator[Block]:
    rows = [
        Row(
            [
                listed((each.column.letter for each in variables), 30),
                "; ".join(f"{text} = {score:g}" for text, score in coding),
            ]
        )
        for coding, variables in _by_coding(results).items()
    ]
    if rows:
        columns = [Column("Columns in words"), Column("Their scores", holds="prose")]
        note = "“Don’t know” and the like are missing. Order of text levels (--levels) sets others."
        yield Table("", columns, rows, note)


def _method_sentences(results: Results) -> Text:
    rules = () if results.options.matrix else results.sample.scaling.rules
    steps = (rule.sentence(results.setting) for rule in rules)
    return join([_coding_sentences(results), _scale_sentences(results), *steps])


def _is_idle(order: Order, results: Results) -> bool:
    """Whether an order of levels fits no clustering variable and no outcome."""
    dataset = results.dataset
    scored = [tuple(text for text, _ in each.coding) for each in dataset.worded_columns]
    return order.levels not in [*scored, *(each.levels for each in dataset.inputs)] and not any(
        isinstance(each.values, Categories) and covers(order, each.values.levels)
        for each in (*dataset.outcomes, *dataset.predictors)
    )


def _cautions(results: Results) -> Iterator[Caution]:
    dataset = results.dataset
    if tail := results.tail:
        remedy = Pairs("").show(tuple((each.name, name) for each, name in tail.transforms.items()))
        yield Caution(
            "deciding-tail",
            f"The few highest values of {listed(each.label for each in tail.transforms)} decide "
            f"these clusters. Unless those cases are what you seek, enter {remedy} under "
            "Transforms (--transform) and run again.",
            _tail_sentence(results, tail),
        )
    if idle := [quoted(str(each)) for each in results.options.levels if _is_idle(each, results)]:
        message = f"No variable was put in this order of levels: {listed(idle)}."
        yield Caution("unused-levels", message, statement="")
    for (scale, inputs, _), found in zip(
        dataset.batteries, diagnostics.reliabilities(results).values(), strict=True
    ):
        if found.contrary:
            items = listed(inputs[scale.places[item]].name for item in found.contrary)
            yield Caution(
                "contrary-items",
                f"In the scale {scale.name}, these items run against the others: {items}. Check "
                "which should be reversed.",
                _scale_sentences(results),
            )


def _tail_sentence(results: Results, tail: DecidingTail) -> Text:
    return say(
        "The long upper tail of {labels} decided the clusters: transforming {it} gave others.",
        labels=series([mention(each.label) for each in tail.transforms]),
        it="it" if len(tail.transforms) == 1 else "them",
    )


def _doubts(results: Results) -> Iterator[Doubt]:
    if tail := results.tail:
        yield Doubt("deciding-tail", "a long tail decides them", _tail_sentence(results, tail))


def _case_columns(results: Results) -> Iterator[Field]:
    dataset = results.dataset
    for scale, _, read in dataset.batteries:
        scores = dataset.by_row(scale.scores(read[dataset.rows]))
        yield Field(f"{scale.name} score", scores, statistic(0))


CONTRIBUTION = Contribution(
    needs_clusters=False,
    doubts=_doubts,
    case_columns=_case_columns,
    sheets={Section.SUMMARY: _blocks},
    cautions=_cautions,
    text={Passage.HOW_CLUSTERED: _method_sentences},
)
