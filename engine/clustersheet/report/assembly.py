"""Which blocks go on which sheet."""

from clustersheet.analysis import Results
from clustersheet.analysis.export import methods_compared
from clustersheet.document.blocks import Block, Heading, Matrix, Page, Paragraph, Report
from clustersheet.prepare.sample import Sample
from clustersheet.reading.source import COMPARE_SHEET, DENDROGRAM_SHEET, LINKAGES_SHEET, Z_SHEET
from clustersheet.report import summary
from clustersheet.report.cases import case_listing, listing_by_row, z_fields
from clustersheet.report.contribution import Passage, Section
from clustersheet.report.families.words import in_own_words
from clustersheet.report.gathering import blocks, sentences
from clustersheet.report.manuscript import write_manuscript
from clustersheet.report.record_table import NAMING, record
from clustersheet.report.scripts import script_blocks
from clustersheet.report.segments import segment_blocks
from clustersheet.report.side_by_side import comparison_page
from clustersheet.report.topics.tree_details import tree_overview

_CHECKS = (Section.BASELINES, Section.SEPARATION, Section.FURTHER_CHECKS, Section.MISSING_VALUES)


def build_report(results: Results) -> Report:
    """The sheets of a whole analysis. A page to which no topic adds anything is left out."""
    pages = [
        _page(results, "Choose k", _choice_opening(results), Section.CHOICE),
        _page(
            results,
            "Profiles",
            [Heading("What the clusters look like", 1)],
            Section.PROFILES,
            Section.PAIRS,
        ),
        _page(results, "Tree", [], Section.TREE),
        _page(results, "Linkages", [], Section.LINKAGES),
        _page(results, "Checks", [Heading("Checks on the clusters", 1)], *_CHECKS),
    ]
    if compared := methods_compared(results):
        pages.insert(-1, comparison_page(compared))
    left_out: tuple[str, ...] = ("Profiles", "Checks") if results.k == 1 else ()
    left_out += ("Profiles",) if results.options.matrix else ()
    opening = [Heading("The segments", 1), *(segment_blocks(results) if results.k > 1 else ())]
    segments = _page(results, "Segments", opening, Section.SEGMENTS)
    own = in_own_words(results)
    manuscript = [*write_manuscript(results).blocks(), *own(script_blocks(results))]
    return Report(
        [
            Page("Summary", summary.findings(results), unprinted=[record(results, NAMING)]),
            *([segments] if len(segments.blocks) > 1 else []),
            case_listing(results, "Cases"),
            *(page for page in pages if page.blocks and page.name not in left_out),
            Page("APA", [own(Heading("Cluster analysis in APA style", 1)), *manuscript]),
        ]
    )


def _page(results: Results, name: str, opening: list[Block], *sections: Section) -> Page:
    found = blocks(results, *sections)
    annex = next((each for each in found if isinstance(each, Matrix)), None)
    shown = [*opening, *(each for each in found if not isinstance(each, Matrix))]
    return Page(name, in_own_words(results)(shown), annex)


def z_report(sample: Sample) -> Report:
    return Report([listing_by_row(Z_SHEET, sample.dataset, z_fields(sample.dataset, sample.z))])


def compare_report(results: Results) -> Report:
    return _one_step(
        _page(results, COMPARE_SHEET, _choice_opening(results), Section.CHOICE), results
    )


def dendrogram_report(results: Results) -> Report:
    return _one_step(Page(DENDROGRAM_SHEET, tree_overview(results)), results)


def linkages_report(results: Results) -> Report:
    return _one_step(_page(results, LINKAGES_SHEET, [], Section.LINKAGES), results)


def _one_step(page: Page, results: Results) -> Report:
    """A page that comes without Summary, and so must say itself what it was made from."""
    heading, *rest = page.blocks
    first, notices = summary.caution_notices(results)
    scope = Paragraph(sentences(results, Passage.SCOPE), "aside")
    shown: list[Block] = [heading, *first, scope, *rest, *notices]
    return Report([Page(page.name, [*in_own_words(results)(shown), record(results)])])


def _choice_opening(results: Results) -> list[Block]:
    return [Heading("How many clusters?", 1), Paragraph(sentences(results, Passage.CHOICE))]
