"""How well a few questions reproduce the clusters."""

from collections.abc import Iterator

from clustersheet.analysis import Results
from clustersheet.checks.short_form import FOLDS
from clustersheet.document.blocks import Block, Column, Heading, Paragraph, Row, Table
from clustersheet.document.numbers import count, percent
from clustersheet.document.text import Text, capitalized, counted, mention, say, series
from clustersheet.report.contribution import Contribution, Passage, Section
from clustersheet.report.judgement import cluster_title


def _sentences(results: Results) -> list[Text]:
    if not (form := results.short_form):
        return []
    return [
        say(
            "A linear discriminant analysis on {some} ({labels}) placed {share} of the cases in "
            "their own cluster, in {folds}-fold cross-validation with the selection repeated in "
            "each fold{n}. Always choosing the largest cluster would place {base}.",
            some=counted(len(form.questions), "question"),
            labels=series([mention(each.variable.label) for each in form.questions]),
            share=percent(form.accuracy),
            folds=count(min(FOLDS, results.n)),
            n=say(" (*n* = {n})", n=count(form.n)) if form.n < results.n else "",
            base=percent(max(each.share for each in results.clusters)),
        )
    ]


def _blocks(results: Results) -> Iterator[Block]:
    if not (form := results.short_form):
        return
    yield Heading("The typing tool")
    yield from map(Paragraph, _sentences(results))
    rows = [
        Row([capitalized(question.variable.label), count(length), percent(accuracy)])
        for length, (question, accuracy) in enumerate(
            zip(form.questions, form.by_length, strict=True), 1
        )
    ]
    columns = [*map(Column, ("Question added", "Questions", "Placed rightly"))]
    note = "Each share is for the best so many questions of each fold, which may be other ones."
    yield Table("Accuracy by length", columns, rows, note)
    rows = [
        Row([cluster_title(each), percent(accuracy)], cluster=each.number)
        for each, accuracy in zip(results.clusters, form.by_cluster, strict=True)
    ]
    yield Table("Accuracy by cluster", [Column("Cluster"), Column("Placed rightly")], rows)


CONTRIBUTION = Contribution(
    text={Passage.FURTHER_RESULTS: _sentences}, sheets={Section.SEGMENTS: _blocks}
)
