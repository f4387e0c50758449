"""Setting a workbook's result sets side by side, and finding the sheets of one."""

from collections.abc import Sequence
from itertools import pairwise, starmap

from clustersheet.analysis.comparing import Entry, Overlap, SideBySide
from clustersheet.errors import DataError, FileError, quoted
from clustersheet.reading.grid import Sheets
from clustersheet.saved.record import record_in
from clustersheet.saved.recovery import cases_sheet
from clustersheet.saved.runs import kept_solution, one_run, recovered_data
from clustersheet.saved.storage import Run, all_stored


def compare_runs(workbook: Sheets, wanted: Sequence[str] = ()) -> SideBySide:
    """The wanted result sets, or else all from the oldest. Each is crossed with the one before."""
    records = sorted(
        (each for each in all_stored(workbook) if each.kind == "record"),
        key=lambda each: str(each.content["written"]),
    )
    runs = {
        record_in(run)[1]: run
        for run in (one_run(workbook, name) for name in wanted or [each.sheet for each in records])
    }
    entries, left_out = [], {}
    for title, run in runs.items():
        try:
            recovered = recovered_data(workbook, run)
            solution = kept_solution(workbook, run, recovered)
        except (DataError, FileError) as error:
            left_out[title] = str(error)
            continue
        entries.append(
            Entry(
                title,
                solution.options,
                recovered.details.findings,
                solution.sample.dataset,
                solution.case_labels,
            )
        )
    if len(entries) < 2:
        stale = "".join(
            f" {quoted(title)} no longer follows from the data. {why}"
            for title, why in left_out.items()
        )
        raise FileError(
            f"Comparing needs two sets of results in {workbook.name}, and it has {len(entries)}. "
            f"Run another analysis in it, such as with another number of clusters.{stale}"
        )
    return SideBySide(entries, [*filter(None, starmap(Overlap.of, pairwise(entries)))], left_out)


def sheets_of(workbook: Sheets, run: Run) -> list[str]:
    """The sheets that a run wrote, by their hidden marks. A user's copies are not among them."""
    found = {}
    for page in run.pages:
        written = page.content["sheet"]
        if written not in found or page.sheet == written:
            found[written] = page.sheet
    if run.of_kind("record"):
        name, columns = cases_sheet(workbook, record_in(run)[0])
        found |= {name: name} if columns else {}
    return [*found.values()]
