"""The buttons that work from results that are in a workbook already."""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from clustersheet.analysis import Results
from clustersheet.errors import ClustersheetError, DataError, listed, quoted
from clustersheet.options import Given, parse_options
from clustersheet.reading.grid import cell_text
from clustersheet.reading.source import Source, workbook_source
from clustersheet.render.saving import write_files
from clustersheet.report import Report, scored
from clustersheet.report.manuscript import write_manuscript
from clustersheet.report.side_by_side import comparison_page
from clustersheet.saved.comparing_runs import compare_runs, sheets_of
from clustersheet.saved.rerun import results_again
from clustersheet.saved.runs import one_run
from clustersheet.saved.scoring import scorer_in
from clustersheet.saved.storage import all_stored
from clustersheet.saved.verification import Verification, verify_results
from clustersheet_excel.ribbon.session import Session
from clustersheet_excel.ribbon.workbook import LiveWorkbook


def score(session: Session) -> None:
    """Score the table on the sheet that is in front."""
    if session.is_on_our_sheet():
        raise DataError("Go to the sheet with the new cases, and click Score again.")
    scorer = scorer_in(_with_results(session))

    def open_with(given: Sequence[Given]) -> Source:
        return workbook_source(session.workbook, parse_options(given))

    source = scorer.open(open_with, [Given("sheet", session.selection.sheet, "")])
    found = scorer.score(source.table, source.options)
    session.add_report(Report([scored.scored_listing(found)]), (scored.SHEET,))
    session.remarks.append(scored.scored_sentence(found))


def _with_results(session: Session) -> LiveWorkbook:
    """This workbook, or else the one other that is open and has results."""
    if all_stored(session.workbook):
        return session.workbook
    names = [book.name for book in session.host.app.books if book.name != session.workbook.name]
    others = [book for name in names if all_stored(book := LiveWorkbook(session.host, name))]
    if len(others) > 1:
        raise ClustersheetError(
            f"Several open workbooks hold results: {listed(quoted(each.name) for each in others)}. "
            "Close all but the one to score by."
        )
    if not others:
        raise ClustersheetError("Open the workbook with the results too, and click Score again.")
    session.remarks.append(f"The clusters are those of {others[0].name}.")
    return others[0]


def _in_front(session: Session) -> str | None:
    """A marked sheet of the results that the sheet in front belongs to, if it belongs to any."""
    front = session.selection.sheet
    stored = all_stored(session.workbook)
    lists = [each for each in stored if each.content.get("cases_sheet") == front]
    owner = next((each for each in stored if each.sheet == front), None) or max(
        lists, key=lambda each: str(each.content["written"]), default=None
    )
    return owner.sheet if owner else None


def _verified(session: Session) -> Verification:
    """The results in front, or else the newest."""
    return verify_results(session.workbook, _in_front(session), session.host.progress)


def compare(session: Session) -> None:
    session.host.progress("Reading the results")
    page = comparison_page(compare_runs(session.workbook))
    session.add_report(Report([page]), (page.name,))


def remove_results(session: Session) -> None:
    """Delete the sheets of the results in front, or else of the newest."""
    workbook = session.workbook
    sheets = sheets_of(workbook, one_run(workbook, _in_front(session)))
    if not session.selection.takes_sheets:
        raise ClustersheetError("This workbook is protected, or of a format that we do not change.")
    if {*workbook.sheets} <= {*sheets, *workbook.hidden}:
        raise ClustersheetError("These results are all that this workbook shows. Close it instead.")
    session.host.ask("ungroup", workbook.name)
    for name in sheets:
        workbook.book.sheets[name].delete()
    session.remarks.append(f"Removed {listed(map(quoted, sheets), 20)}.")


def verify(session: Session) -> None:
    found = _verified(session)
    if not found.holds:
        raise ClustersheetError(found.message)
    session.remarks.append(found.message)


def export_to_word(session: Session) -> None:
    """Write the Word document. The analysis is run again, since the sheets lack some of it."""
    found = _verified(session)
    try:
        if found.recovered is None:
            raise DataError(found.message)
        results = results_again(found.recovered, session.host.progress)
    except DataError as error:
        raise ClustersheetError(f"{error}\nClick Analyze, and export the new results.") from None
    session.host.progress("Writing the document")
    from clustersheet.render.word.paper import word_document

    folder, stem = session.folder or _folder_of(session), Path(session.workbook.name).stem
    names = chain([f"{stem} clusters.docx"], (f"{stem} clusters {n}.docx" for n in count(2)))
    target = next(folder / name for name in names if not (folder / name).exists())
    write_files({target: word_document(results)})
    session.remarks.append(f"Wrote {target} from the results on {quoted(found.sheet)}.")
    if not found.holds:
        session.remarks.append("It does not have the edits that were made on the sheets.")
    if found.recovered.lacks_second_sample:
        session.remarks.append("It leaves out the second sample, which is not in this workbook.")
    elif found.holds and not _has_the_text(session.workbook, found, results):
        session.remarks.append(
            "Its figures are the sheets’, but its text differs from the APA sheet’s, as when the "
            "rows have been sorted or another release wrote that sheet."
        )


def _has_the_text(workbook: LiveWorkbook, found: Verification, results: Results) -> bool:
    """Whether the APA sheet, if it is there, has every paragraph. It may cut one across rows."""

    def squeezed(text: object) -> str:
        return "".join(cell_text(text).split())

    manuscript = write_manuscript(results)
    for page in found.run.pages:
        if page.content["sheet"].startswith("APA"):
            rows = workbook.grid(page.sheet).rows
            shown = "".join(squeezed(next(filter(None, cells), None)) for cells in rows)
            return all(squeezed(each) in shown for each in manuscript.method + manuscript.results)
    return True


def _folder_of(session: Session) -> Path:
    """The workbook's own, unless it is unsaved or known only by a web address."""
    file = Path(session.workbook.book.fullname)
    if file.is_absolute() and file.is_file():
        return file.parent
    return documents if (documents := Path.home() / "Documents").is_dir() else Path.home()
