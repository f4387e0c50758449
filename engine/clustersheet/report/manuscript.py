"""The manuscript: text, tables, figures and references."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from clustersheet.analysis import Results
from clustersheet.document.blocks import Block, Figure, Heading, Notice, Paragraph, Table
from clustersheet.document.numbers import plain_number
from clustersheet.document.references import references_in
from clustersheet.document.text import Piece, Text, join, say, series, with_table_numbers
from clustersheet.report.contribution import Passage
from clustersheet.report.families.words import in_own_words
from clustersheet.report.gathering import (
    cautions,
    contributions,
    doubts,
    paragraphs,
    sentences,
    supplementary,
)
from clustersheet.version import VERSION

_METHOD = (Passage.HOW_CLUSTERED, Passage.HOW_CHECKED, Passage.HOW_COMPARED)
_FINDINGS = (Passage.CHOICE, Passage.SEPARATION, Passage.PROFILES, Passage.STABILITY)


@dataclass(frozen=True)
class Manuscript:
    warning: Text  # of stray cases, which stands before all else
    method: list[Text]
    results: list[Text]
    supplement: list[Text]  # the details that those two leave out
    equation: Text
    tables: list[Table]
    figures: list[Figure]
    references: list[Text]

    @property
    def text(self) -> str:
        return "\n\n".join(map(str, filter(None, [self.warning, *self.method, *self.results])))

    def blocks(self) -> list[Block]:
        return [
            *([Notice(self.warning, "caution")] if self.warning else []),
            Heading("Method"),
            *map(Paragraph, self.method),
            Heading("Results"),
            *map(Paragraph, self.results),
            Heading("The results in one line"),
            Paragraph(self.equation),
            *self.tables,
            Heading("References"),
            *map(Paragraph, self.references),
            *([Heading("Supplement")] if self.supplement else []),
            *map(Paragraph, self.supplement),
        ]


def write_manuscript(results: Results, *, illustrated: bool = False) -> Manuscript:
    """The topics' text, tables and figures in APA's order.

    An illustrated one is for Word. It has figures, and no case ids unless they are asked for.
    """
    if illustrated:
        results = replace(results, shows_ids=results.options.show_ids)
    exhibits = [table for each in contributions(results) for table in each.tables(results)]
    exhibits.sort(key=lambda each: not each.clause)
    tables = [replace(each.block, number=number) for number, each in enumerate(exhibits, 1)]
    clauses = [join([f"Table {n}", e.clause]) for n, e in enumerate(exhibits, 1) if e.clause]

    method = [each for passage in _METHOD for each in paragraphs(results, passage, abridged=True)]
    supplement = [*filter(None, (supplementary(results, each) for each in (*_METHOD, *_FINDINGS)))]
    method[-1] = join(
        [method[-1], _software(results), "The supplement has the details." if supplement else ""]
    )
    findings, figures = list[Text](), list[Figure]()
    for passage in _FINDINGS:
        own = paragraphs(results, passage, abridged=True)
        if illustrated and (call_out := _call_out(results, passage, figures)):
            # The profiles are read beside their figure, and the other figures bear the text out.
            at = 0 if passage is Passage.PROFILES else -1
            own[at] = join([own[at], call_out] if at else [call_out, own[at]])
        findings += own
    findings[0] = join([say("{guide}.", guide=series(clauses)), findings[0]])
    titles = [str(table.title) for table in tables]
    further = [with_table_numbers(p, titles) for p in paragraphs(results, Passage.FURTHER_RESULTS)]
    warning = sentences(results, Passage.WARNING)
    unsaid = _remaining(results, [warning, *method, *findings, *further, *supplement])
    findings += filter(None, [unsaid, *further])
    equation, references = (
        sentences(results, Passage.ONE_LINE),
        references_in([*method, *findings, *supplement]),
    )
    written = Manuscript(
        warning, method, findings, supplement, equation, tables, figures, references=[]
    )
    return replace(in_own_words(results)(written), references=references)


def _call_out(results: Results, passage: Passage, figures: list[Figure]) -> Text:
    """The sentence that points to a passage's figures, which are numbered and added to the list."""
    clauses = []
    for each in contributions(results):
        for figure, what in each.figures[passage](results) if passage in each.figures else ():
            figures.append(replace(figure, number=len(figures) + 1))
            clauses.append(f"Figure {len(figures)} shows {what}")
    return say("{clauses}.", clauses=join(clauses, ", and ")) if clauses else Text()


def statements(results: Results) -> list[Piece]:
    """All that the sheets say against the findings, in words for the manuscript."""
    return [each.statement for each in cautions(results)] + [d.statement for d in doubts(results)]


def _remaining(results: Results, texts: Iterable[Text]) -> Text:
    """A paragraph of the statements that no topic has made in its own place, so none is lost."""
    said, unsaid = "\n".join(map(str, texts)), []
    for statement in statements(results):
        if str(statement) not in said:
            unsaid.append(statement)
            said += str(statement)
    lead = "One caution applies." if len(unsaid) == 1 else "Some cautions apply."
    return join([lead, *unsaid]) if unsaid else Text()


def _software(results: Results) -> Text:
    options = results.options
    drew = options.null_sets or options.resamples or options.split == "random"
    used_seed = (drew and not options.describe) or options.short_form or results.method.n_starts
    return say(
        "The analysis was run in clustersheet (Version {version})"
        + (" with the random seed {seed}." if used_seed else "."),
        version=VERSION,
        seed=plain_number(options.seed),
    )
