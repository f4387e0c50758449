"""What each command does. Slow imports wait until one needs them."""

import argparse
import glob
import json
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import clustersheet_templates as templates
from clustersheet.errors import FileError, check_suffix, listed
from clustersheet.options import DECLARED, Given, Option
from clustersheet.options.planner import PLANNED
from clustersheet.render.saving import check_target, write_files
from clustersheet.stopping import closed_on_stop

if TYPE_CHECKING:
    from clustersheet.document.blocks import Block

STANDARD_OUTPUT = "-"
CHANGED = 1


class Outputs:
    """The files that were asked for, checked before the work and written together after it."""

    def __init__(self, arguments: argparse.Namespace, *inputs: Path | None) -> None:
        self._inputs = [each for each in inputs if each]
        self._overwrite: bool = arguments.overwrite
        self.workbook: Path | None = arguments.output
        self.document: Path | None = getattr(arguments, "docx", None)
        self.json: str | None = getattr(arguments, "json", None)
        self.prints_json = self.json == STANDARD_OUTPUT
        self.contents: dict[Path, bytes] = {}

    def default_to(self, data: Path, ending: str) -> None:
        """Name the workbook after the data, if no output at all was asked for."""
        from clustersheet.reading.formats.files import SUFFIXES

        if self.workbook or self.document or self.json:
            return
        self.workbook = data.with_name(data.stem + ending)
        namesakes = [
            each.name
            for each in data.parent.glob(f"{glob.escape(data.stem)}.*")
            if each.stem == data.stem and each.suffix.lower() in SUFFIXES and each != data
        ]
        if namesakes:  # their results get the same name
            self._overwrite = False
            if self.workbook.exists():
                raise FileError(
                    f"{self.workbook} already exists, and may hold the results of "
                    f"{listed(namesakes)}. Name the output with -o."
                )

    def check(self, suffix: str = ".xlsx") -> None:
        json_file = Path(self.json) if self.json and not self.prints_json else None
        for target, ending in (self.workbook, suffix), (self.document, ".docx"):
            if target:
                check_suffix(target, ending)
        targets = [each for each in (self.workbook, self.document, json_file) if each]
        if len({each.resolve() for each in targets}) < len(targets):
            raise FileError("The JSON and the other outputs need different names.")
        for target in targets:
            for read in (*self._inputs, None):
                check_target(target, read, overwrite=self._overwrite)

    def write(self, results: Callable[[], object], summary: Iterable[Block]) -> None:
        from clustersheet.render import terminal

        text = json.dumps(results(), allow_nan=False) if self.json else ""
        if self.json and not self.prints_json:
            self.contents[Path(self.json)] = text.encode()
        write_files(self.contents, sources=self._inputs, overwrite=self._overwrite)
        if self.prints_json:
            print(text)
        else:
            terminal.show(summary)
        for target in self.contents:
            print(f"Wrote {target}", file=sys.stderr if self.prints_json else sys.stdout)


def _given(arguments: argparse.Namespace, declared: Mapping[str, Option]) -> list[Given]:
    return [
        Given(key, ",".join(value) if isinstance(value, list) else value, option.flag)
        for key, option in declared.items()
        if (value := getattr(arguments, key, None)) is not None
    ]


def new(arguments: argparse.Namespace) -> None:
    target: Path = arguments.file if arguments.file.suffix else Path(f"{arguments.file}.xlsx")
    check_suffix(target, ".xlsx")
    check_target(target, None, overwrite=arguments.overwrite)
    write_files({target: templates.BLANK.read_bytes()}, overwrite=arguments.overwrite)
    print(f"Wrote {target}. Its Start sheet says what to do next.")


def demo(arguments: argparse.Namespace) -> None:
    arguments.data, arguments.second_sample = templates.EXAMPLES[arguments.example], None
    run(arguments)


def run(arguments: argparse.Namespace) -> None:
    from clustersheet.analysis import run_recipe
    from clustersheet.api import Analysis
    from clustersheet.reading.source import open_source, with_second_sample
    from clustersheet.render import terminal
    from clustersheet.report.summary import findings

    data, second = arguments.data, arguments.second_sample
    source = with_second_sample(open_source(data, _given(arguments, DECLARED)), second)
    outputs, suffix = Outputs(arguments, data, second), source.output_suffix
    outputs.default_to(data, f"_clusters{suffix}")
    outputs.check(suffix)
    with closed_on_stop(terminal.progress_display()) as progress:
        analysis = Analysis(source, run_recipe(source, progress))
        if outputs.workbook:
            from clustersheet.render.excel.workbook import results_workbook

            progress("Writing the workbook", 0, 1)
            ours = data in templates.EXAMPLES.values()
            content = results_workbook(source, analysis.results, open_at_results=ours)
            outputs.contents[outputs.workbook] = content
        if outputs.document:
            progress("Writing the document", 0, 1)
            from clustersheet.render.word.paper import word_document

            outputs.contents[outputs.document] = word_document(analysis.results)
    outputs.write(analysis.to_dict, findings(analysis.results))


def score(arguments: argparse.Namespace) -> None:
    from clustersheet.render.excel.workbook import listing_workbook
    from clustersheet.report.scored import scored_listing, scored_summary
    from clustersheet.saved.scoring import open_new_cases, scorer_in
    from clustersheet.saved.storage import open_workbook

    data = arguments.new_data
    scorer = scorer_in(open_workbook(arguments.file), arguments.results)
    source = open_new_cases(data, scorer, _given(arguments, DECLARED))
    outputs, suffix = Outputs(arguments, arguments.file, data), source.output_suffix
    outputs.default_to(data, f"_scored{suffix}")
    outputs.check(suffix)
    scored = scorer.score(source.table, source.options)
    if outputs.workbook:
        outputs.contents[outputs.workbook] = listing_workbook(source, scored_listing(scored))
    outputs.write(scored.to_dict, scored_summary(scored))


def verify(arguments: argparse.Namespace) -> int:
    from clustersheet.render import terminal
    from clustersheet.saved.storage import open_workbook
    from clustersheet.saved.verification import verify_results

    with closed_on_stop(terminal.progress_display()) as progress:
        found = verify_results(open_workbook(arguments.file), arguments.results, progress)
    print(found.message)
    return 0 if found.holds else CHANGED


def compare(arguments: argparse.Namespace) -> None:
    from clustersheet.render.excel.workbook import with_page
    from clustersheet.report.side_by_side import comparison_page
    from clustersheet.saved.comparing_runs import compare_runs
    from clustersheet.saved.storage import open_workbook

    workbook, outputs = open_workbook(arguments.file), Outputs(arguments, arguments.file)
    suffix = ".xlsm" if arguments.file.suffix.lower() == ".xlsm" else ".xlsx"
    outputs.default_to(arguments.file, f"_compared{suffix}")
    outputs.check(suffix)
    found = compare_runs(workbook, arguments.results or ())
    page = comparison_page(found)
    if outputs.workbook:
        outputs.contents[outputs.workbook] = with_page(workbook.package, page)
    outputs.write(found.to_dict, page.blocks)


def plan(arguments: argparse.Namespace) -> None:
    from clustersheet.analysis.planning import make_plan
    from clustersheet.render import terminal
    from clustersheet.render.excel.workbook import render_sheets
    from clustersheet.report import Report
    from clustersheet.report.plan import plan_page, plan_summary

    outputs = Outputs(arguments)
    outputs.check()
    with closed_on_stop(terminal.progress_display()) as progress:
        made = make_plan(_given(arguments, PLANNED), progress)
    if outputs.workbook:
        outputs.contents[outputs.workbook] = render_sheets(Report([plan_page(made)]))
    outputs.write(made.to_dict, plan_summary(made))
