"""The buttons that analyze, and those that open a workbook."""

import re
from dataclasses import replace

import clustersheet_templates as templates
from clustersheet.analysis import Results, run_recipe
from clustersheet.analysis.planning import make_plan
from clustersheet.errors import ClustersheetError, DataError, quoted
from clustersheet.options import EUCLIDEAN, Given, Options, from_keywords
from clustersheet.options.planner import PLANNED
from clustersheet.options.roles import without_roles
from clustersheet.prepare.sample import prepare
from clustersheet.reading import source as sheets
from clustersheet.reading.layout.finding import find_table
from clustersheet.reading.setup import SHEET as SETUP_SHEET
from clustersheet.reading.setup import find_setup, read_options
from clustersheet.reading.source import Source
from clustersheet.reading.table import DataTable
from clustersheet.render.excel.result_sheets import render_results
from clustersheet.render.excel.template import filled_template, setup_alone
from clustersheet.render.excel.workbook import free_suffix, render_sheets
from clustersheet.report import Report, assembly
from clustersheet.report.plan import SHEET as PLAN_SHEET
from clustersheet.report.plan import plan_page
from clustersheet_excel.ribbon.selection import Picked, pick
from clustersheet_excel.ribbon.session import Session


def analyze(session: Session) -> None:
    source = session.source()
    results = run_recipe(source, session.host.progress)
    session.host.progress("Writing the sheets")
    session.add_sheets(render_results(source, results, free_suffix(session.taken_names())))


def bare_analysis(session: Session, k: int | None = None) -> None:
    """Analyze without the slow checks, and return to the sheet that was in front."""
    source = session.source()
    results = run_recipe(
        replace(source, options=replace(source.options, null_sets=0, resamples=0, k=k))
    )
    session.add_sheets(render_results(source, results, free_suffix(session.taken_names())))
    session.host.ask("select", session.selection.book, session.selection.sheet, "A1")


def two_bare_analyses(session: Session) -> None:
    for k in (2, 3):
        bare_analysis(session, k)


def _quick_source(session: Session) -> Source:
    source = session.source(selection_first=True)
    bare = replace(without_roles(source.options, "outcomes", "predictors"), compare_linkages=False)
    return replace(
        source,
        options=replace(bare, second_sheet=None, compare_methods=False, short_form=None),
        second=None,
    )


def _trees(session: Session, *, compare_linkages: bool) -> Results:
    """The results of Setup's tree, or else of Ward's, or else of average linkage."""
    source = _quick_source(session)
    options = replace(source.options, null_sets=0, resamples=0, compare_linkages=compare_linkages)
    if not options.family.linkage:
        linkage = "ward" if options.distance in EUCLIDEAN else "average"
        span = max(options.k_range[0], 2), max(options.k_range[1], 2)
        options = replace(options, method=linkage, k=options.k and max(options.k, 2), k_range=span)
    return run_recipe(replace(source, options=options), session.host.progress, stability=False)


def z_scores(session: Session) -> None:
    source = _quick_source(session)
    session.add_report(assembly.z_report(prepare(source.table, source.options)), (sheets.Z_SHEET,))


def compare_k(session: Session) -> None:
    results = run_recipe(_quick_source(session), session.host.progress, stability=False)
    session.add_report(assembly.compare_report(results), (sheets.COMPARE_SHEET,))


def dendrogram(session: Session) -> None:
    results = _trees(session, compare_linkages=False)
    session.add_report(assembly.dendrogram_report(results), (sheets.DENDROGRAM_SHEET,))


def compare_linkages(session: Session) -> None:
    results = _trees(session, compare_linkages=True)
    session.add_report(assembly.linkages_report(results), (sheets.LINKAGES_SHEET,))


def plan(session: Session) -> None:
    """Plan a study from the values on the Plan sheet that is in front, or else from the
    defaults."""
    clicked, given = session.clicked, []
    if clicked and re.fullmatch(rf"{PLAN_SHEET}( \d+)?", clicked.sheet):
        labels = {option.label for option in PLANNED.values()}
        entries = read_options(session.workbook.grid(clicked.sheet))
        given = [each for each in entries if each.name in labels]
    _add_plan(session, given)


def small_plan(session: Session) -> None:
    _add_plan(session, from_keywords({"per_group": 5, "studies": 20}))


def _add_plan(session: Session, given: list[Given]) -> None:
    report = Report([plan_page(make_plan(given, session.host.progress))])
    if session.clicked:
        session.add_report(report, (PLAN_SHEET,))
    else:
        session.open(render_sheets(report), PLAN_SHEET)


def set_up(session: Session) -> None:
    workbook, selection = session.workbook, session.selection
    if existing := find_setup(workbook):
        raise ClustersheetError(
            f"This workbook has a Setup sheet already: {quoted(existing)}. Change the roles "
            "there, or rename that sheet and click Set up again."
        )
    session.host.progress("Reading the data")
    table, options = _as_setup_finds_it(pick(workbook, selection, Options()), session)
    if selection.takes_sheets:
        name = SETUP_SHEET + free_suffix(session.taken_names(), [SETUP_SHEET])
        session.add_sheets(setup_alone(table, options, name))
    else:
        session.open(filled_template(table, options), "Clusters")
        session.remarks.append(
            f"Setup is in a new workbook with a copy of the data, because {selection.book} is "
            "protected or in a format that cannot keep it, such as .xls or .csv."
        )


def _as_setup_finds_it(picked: Picked, session: Session) -> tuple[DataTable, Options]:
    """The options under which Setup finds the same cases.

    Setup reads the whole sheet, and is limited to some rows only where it has to be.
    """
    if not picked.table.rows:
        raise DataError("The selection has no rows of data. Select the columns to cluster.")
    grid, rows = session.workbook.grid(session.selection.sheet), picked.table.rows
    has_header = picked.table.header_row is not None
    for span in (None, (rows[0] + 1, rows[-1] + 1)):
        options = Options(rows=span, header=None if has_header else False)
        table = find_table(grid, picked.options(options))
        if list(table.rows) == list(rows) and table.header_row == picked.table.header_row:
            twins = {column.index: column for column in table.columns}
            variables = [twins[column.index] for column in picked.variables]
            id_column = picked.id_column and twins[picked.id_column.index]
            return table, Picked(table, variables, id_column).options(options)
    raise DataError(
        "A Setup sheet cannot record this selection of rows. Select one unbroken block, and use "
        "a filter to leave rows out."
    )


def new_from_template(session: Session) -> None:
    session.open(templates.BLANK.read_bytes(), "Study")


def open_bilinguals(session: Session) -> None:
    session.open(templates.BILINGUALS.read_bytes(), "Bilinguals")


def open_example(session: Session) -> None:
    session.open(templates.EXAMPLE.read_bytes(), "Example")
