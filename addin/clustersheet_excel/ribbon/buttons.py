"""Every button: one entry gives it its place on the ribbon, its help and its self-test."""

from clustersheet.reading import source as sheets
from clustersheet.report.side_by_side import COMPARISON_SHEET
from clustersheet_excel.messages import explain, shortened
from clustersheet_excel.ribbon import commands, formula_tools, saved
from clustersheet_excel.ribbon.help import help_workbook
from clustersheet_excel.ribbon.host import Host, Selection
from clustersheet_excel.ribbon.self_test import self_test
from clustersheet_excel.ribbon.session import Button, Session

_OPTIONS = "Roles and options are on the Setup sheet. If there is none yet, click Set up."
_QUICK = "Uses the selected cells, or what Analyze would use if only one is selected."


def _help(session: Session) -> None:
    session.open(help_workbook(BUTTONS.values()), "Help")


BUTTONS: dict[str, Button] = {
    button.id: button
    for button in (
        Button(
            "analyze",
            "Analysis",
            "Analyze",
            "ChartTypeXYScatterInsertGallery",
            "Finds the clusters, checks them and writes them up on new sheets. Follows the Setup "
            "sheet, or clusters the selected columns if there is none.",
            commands.analyze,
            shows="Summary",
            large=True,
        ),
        Button(
            "setup",
            "Analysis",
            "Set up",
            "ControlProperties",
            "Adds a Setup sheet for the selected data, where you give each column a role and "
            "change the options.",
            commands.set_up,
            shows="Setup",
            large=True,
        ),
        Button(
            "plan",
            "Analysis",
            "Plan",
            "CalculateNow",
            "Simulates how many cases a study needs. Change the values on the new sheet, and click "
            "again.",
            commands.plan,
            shows="Plan 2",
            rehearse=commands.small_plan,
        ),
        Button(
            "score",
            "Saved results",
            "Score",
            "PivotTableInsert",
            "Gives the cases on this sheet to the clusters of the newest results, in this workbook "
            "or another that is open. Columns are matched by their headers.",
            saved.score,
            rehearse=commands.bare_analysis,
        ),
        Button(
            "verify",
            "Saved results",
            "Verify",
            "DataValidation",
            "Runs the recorded analysis again, and says whether the results still follow from the "
            "data, or what changed.",
            saved.verify,
            rehearse=commands.bare_analysis,
        ),
        Button(
            "word",
            "Saved results",
            "Export to Word",
            "ExportWord",
            "Writes the results' manuscript section, with APA tables and figures, to a Word file "
            "beside this workbook.",
            saved.export_to_word,
            rehearse=commands.bare_analysis,
        ),
        Button(
            "side",
            "Saved results",
            "Compare",
            "ViewSideBySide",
            "Adds a sheet with all of this workbook's results side by side, and shows which "
            "cluster split into which.",
            saved.compare,
            shows=COMPARISON_SHEET,
            rehearse=commands.two_bare_analyses,
        ),
        Button(
            "remove",
            "Saved results",
            "Remove results",
            "SheetDelete",
            "Deletes the sheets of the results that are in front, or else of the newest. Your own "
            "sheets stay.",
            saved.remove_results,
            question="Delete all the sheets of the results that are in front, or else of the "
            "newest results? Anything that you added to those sheets goes too, and this cannot be "
            "undone.",
            rehearse=commands.bare_analysis,
        ),
        Button(
            "zscores",
            "Quick steps",
            "Z-scores",
            "FunctionWizard",
            f"Adds a sheet of z scores, beside the data’s row numbers. {_QUICK}",
            commands.z_scores,
            shows=sheets.Z_SHEET,
        ),
        Button(
            "compare",
            "Quick steps",
            "Compare k",
            "ChartTypeLineInsertGallery",
            f"Adds a sheet that compares numbers of clusters. {_QUICK}",
            commands.compare_k,
            shows=sheets.COMPARE_SHEET,
        ),
        Button(
            "dendrogram",
            "Quick steps",
            "Dendrogram",
            "SmartArtInsert",
            f"Adds a sheet with the tree. {_QUICK}",
            commands.dendrogram,
            shows=sheets.DENDROGRAM_SHEET,
        ),
        Button(
            "linkages",
            "Quick steps",
            "Compare linkages",
            "ViewSideBySide",
            f"Adds a sheet with single, complete, average and Ward linkage side by side. {_QUICK}",
            commands.compare_linkages,
            shows=sheets.LINKAGES_SHEET,
        ),
        Button(
            "template",
            "Workbooks",
            "New from template",
            "FileNew",
            "Opens an empty workbook with a Data sheet and a Setup sheet.",
            commands.new_from_template,
            shows="Start",
        ),
        Button(
            "example",
            "Workbooks",
            "Open example",
            "FileOpen",
            "Opens 250 simulated students, ready for Analyze.",
            commands.open_example,
            shows="Start",
        ),
        Button(
            "bilinguals",
            "Workbooks",
            "Open SPSS example",
            "FileOpen",
            "Opens 67 simulated bilinguals, set up as SPSS's hierarchical cluster analysis is.",
            commands.open_bilinguals,
            shows="Start",
        ),
        Button(
            "explain",
            "Formulas",
            "Explain error",
            "ErrorChecking",
            "Says why the clustersheet formula in the selected cell shows #VALUE!.",
            formula_tools.explain_error,
        ),
        Button(
            "freeze",
            "Formulas",
            "Freeze formulas",
            "PasteSpecialDialog",
            "Turns this workbook's clustersheet formulas into values, for people who do not have "
            "the add-in.",
            formula_tools.freeze,
            question="Turn this workbook's clustersheet formulas into values? This cannot be "
            "undone, so save a copy first if you want to keep them.",
        ),
        Button(
            "links",
            "Formulas",
            "Fix links",
            "HyperlinkInsert",
            "Mends formulas that were saved by someone whose add-in is in another folder.",
            formula_tools.fix_links,
        ),
        Button(
            "help",
            "Support",
            "Help",
            "Help",
            "Opens a workbook that lists the buttons, formulas and options.",
            _help,
            shows="Help",
        ),
        Button(
            "selftest",
            "Support",
            "Self-test",
            "AcceptTask",
            "Tries every formula and button on the example, and lists what passed.",
            lambda session: self_test(
                session, [each for each in BUTTONS.values() if each.id != "selftest"]
            ),
        ),
        Button(
            "restart",
            "Support",
            "Restart engine",
            "RefreshAll",
            "Stops Python, which then starts afresh. Use it after an upgrade, or if nothing "
            "answers.",
            None,
        ),
    )
}


def run_button(host: Host) -> tuple[bool, str]:
    """Whether the button that was pressed failed, and what to tell the user."""
    try:
        pressed, _, selection = host.ask("opening").partition("\n")
        session = Session(host, Selection.parse(selection))
        BUTTONS[pressed].press(session)
    except Exception as error:
        return True, explain(error, _OPTIONS)
    return False, shortened("\n\n".join(filter(None, session.remarks)))
