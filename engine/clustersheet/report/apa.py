"""The manuscript: text, tables and references."""

from dataclasses import dataclass, replace

from clustersheet.analysis import Results
from clustersheet.checks.outcomes import NumericOutcome
from clustersheet.report import apa_tables, check_text, choice_text, outcome_text, profile_text
from clustersheet.report.blocks import Block, Heading, Paragraph, Table
from clustersheet.report.equation import equation_form
from clustersheet.report.method_text import method_paragraphs
from clustersheet.report.references import Bibliography
from clustersheet.report.text import Text, counted, join, say


@dataclass(frozen=True)
class Manuscript:
    method: list[Text]
    results: list[Text]
    equation: Text
    tables: list[Table]
    references: list[Text]

    @property
    def text(self) -> str:
        return "\n\n".join(map(str, self.method + self.results))

    def blocks(self) -> list[Block]:
        return [
            Heading("Method"),
            *map(Paragraph, self.method),
            Heading("Results"),
            *map(Paragraph, self.results),
            Heading("The results in one line"),
            Paragraph(self.equation),
            *self.tables,
            Heading("References"),
            *map(Paragraph, self.references),
        ]


def write_manuscript(results: Results) -> Manuscript:
    sources = Bibliography()
    tables = [
        apa_tables.sizes_and_centers(results),
        apa_tables.number_of_clusters(results),
        apa_tables.cluster_checks(results),
        apa_tables.descriptives(results),
    ]
    outcomes = []
    for outcome in results.outcomes:
        if isinstance(outcome, NumericOutcome):
            outcomes.append(outcome_text.numeric_sentences(results, outcome))
            continue
        if outcome.test:
            tables.append(apa_tables.crosstab(results, outcome))
        outcomes.append(outcome_text.categorical_sentences(outcome, len(tables)))
    guide = say(
        "Table 1 describes the {clusters}, Table 2 {solutions}, Table 3 reports checks on each "
        "cluster, and Table 4 gives descriptive statistics for the whole sample.",
        clusters=counted(results.k, "cluster"),
        solutions="compares the solutions tried" if len(results.ks) > 1 else "gives their fit",
    )
    paragraphs = [
        join([guide, choice_text.choice_sentences(results)]),
        join(
            [
                check_text.separation_sentences(results, sources),
                check_text.baseline_sentences(results),
            ]
        ),
        *profile_text.profile_paragraphs(results),
        check_text.replication_sentences(results),
        *outcomes,
    ]
    return Manuscript(
        method_paragraphs(results, sources),
        paragraphs,
        equation_form(results),
        [replace(table, number=number) for number, table in enumerate(tables, 1)],
        sources.entries(),
    )
