"""Giving new cases to the clusters of saved results."""

import codecs
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from clustersheet.analysis.classifier import UNPLACED, Classifier, Placement
from clustersheet.analysis.identity import cases_digest
from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.errors import ClustersheetError, DataError, quoted
from clustersheet.options import Given, Options, parse_options
from clustersheet.prepare import new_cases
from clustersheet.prepare.sample import Sample
from clustersheet.prepare.steps.scales import scales_in
from clustersheet.prepare.steps.word_scores import inputs_of
from clustersheet.reading.formats.files import TEXT_SUFFIXES, read_bytes
from clustersheet.reading.grid import Sheets, cell_text
from clustersheet.reading.source import Source, open_source
from clustersheet.reading.table import DataColumn, DataTable
from clustersheet.reading.values.variables import Variable
from clustersheet.saved.model import Model, ordinary_values
from clustersheet.saved.record import record_in
from clustersheet.saved.runs import kept_solution, one_run, recovered_data
from clustersheet.saved.storage import Run
from clustersheet.saved.stored_options import LAYOUT, MEANING, as_given, only, stored_options
from clustersheet.storable import Json, restored


@dataclass(frozen=True)
class Scored:
    scorer: Scorer
    table: DataTable
    id_column: DataColumn | None
    read: Floats
    placement: Placement

    def by_row(self, values: Floats | Ints | Flags) -> list[float | None]:
        placed = self.placement.labels != UNPLACED
        return [value if ok else None for value, ok in zip(values.tolist(), placed, strict=True)]

    def to_dict(self) -> Json:
        table, found = self.table, self.placement
        cases = {
            "row": [*map(table.grid.row_number, table.rows)],
            "id": self.id_column and [*map(cell_text, table.cells(self.id_column))],
            "cluster": self.by_row(found.labels + 1),
            "far": None if found.is_far is None else self.by_row(found.is_far),
            "probability": None
            if found.probabilities is None
            else self.by_row(found.probabilities),
        }
        return {"results": self.scorer.sheet, "names": self.scorer.names, "cases": cases}


def reading_of(sample: Sample, options: Options) -> Json:
    """What is stored beside a model, so that new cases are read as the analyzed ones were."""
    dataset = sample.dataset
    stored = stored_options(options, dataset.table, [each.column for each in dataset.inputs])
    return {
        "id": dataset.id_column and dataset.id_column.name,
        "options": only((*MEANING, *LAYOUT), stored) | {"sheet": dataset.table.grid.sheet},
        "ordinary": [
            ordinary_values(each[~np.isnan(each)]).tolist() for each in dataset.read[dataset.used].T
        ],
        "analyzed": {
            "n": int((~np.isnan(dataset.read).any(axis=1)).sum()),
            "digest": cases_digest(dataset.read),
        },
    }


@dataclass(frozen=True)
class Scorer:
    sheet: str
    names: list[str]
    inputs: Sequence[Variable]
    reading: Json  # see reading_of
    classifier: Classifier

    @property
    def headers(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.inputs)

    def open(
        self, open_with: Callable[[Sequence[Given]], Source], given: Sequence[Given]
    ) -> Source:
        """Cases to score. The analyzed ones are opened as they were then. For any others, a sheet
        or rows that were chosen then could only mislead."""
        as_new = cache(lambda: open_with(self._with_stored_options(given, {})))
        stored = only(LAYOUT, self.reading["options"])
        layout = {key: value for key, value in stored.items() if value is not None}
        # In the results' own workbook, data that came in another format are on the Data sheet.
        attempts = [{key: value for key, value in layout.items() if key != "sheet"}]
        if "sheet" in layout and _opens_elsewhere(as_new, layout["sheet"]):
            attempts.insert(0, layout)
        for attempt in filter(None, attempts):
            with suppress(ClustersheetError):
                source = open_with(self._with_stored_options(given, attempt))
                if self._is_analyzed(self._read(source.table, source.options)):
                    return source
        return as_new()

    def _with_stored_options(self, given: Sequence[Given], layout: Json) -> list[Given]:
        """The options for reading new cases. Missing codes that are given add to the stored."""
        stored = only(MEANING, self.reading["options"]) | layout
        codes = [*stored["missing_codes"], *parse_options(given).missing_codes]
        # The decimal mark waits until the cases are read, and weights play no part in scoring.
        own = {"variables": self.headers, "decimal": None, "weight": "none"}
        return [
            *as_given(stored | own, self.sheet),
            *given,
            *as_given({"missing_codes": codes}, self.sheet),
        ]

    def score(self, table: DataTable, options: Options) -> Scored:
        """The table's cases in their clusters. The options are those that `open` gave."""
        if not table.rows:
            raise DataError("The new cases have no data rows. Put them under a row of headers.")
        read = self._read(table, options)
        if not self._is_analyzed(read):  # whose questions were settled when they were analyzed
            self._screen(table, read, options)
        header = self.reading["id"]
        ids = table.find(options.id) if options.id else table.headed(header) if header else []
        return Scored(self, table, ids[0] if ids else None, read, self.classifier.place(read))

    def _is_analyzed(self, read: Floats) -> bool:
        analyzed, n_complete = self.reading["analyzed"], (~np.isnan(read).any(axis=1)).sum()
        return (
            bool(analyzed and n_complete)
            and n_complete == analyzed["n"]
            and cases_digest(read) == analyzed["digest"]
        )

    def _numbers(self, table: DataTable) -> dict[int, DataColumn]:
        """The columns that hold amounts, by their place among the inputs."""
        columns = new_cases.matching_columns(table, self.inputs)
        return {
            at: columns[at]
            for at, each in enumerate(self.inputs)
            if each.is_number and not each.coding
        }

    def _read(self, table: DataTable, options: Options) -> Floats:
        """The inputs, by the analysis's decimal mark unless another is given or proven."""
        stored = self.reading["options"].get("decimal", "auto")
        proven = (table.readings(each).decimal_marks for each in self._numbers(table).values())
        if options.decimal == "auto" and all(marks <= {stored} for marks in proven):
            options = replace(options, decimal=stored)
        return new_cases.read_inputs(table, self.inputs, options)

    def _screen(self, table: DataTable, read: Floats, options: Options) -> None:
        ordinary = [np.array(each, float) for each in self.reading["ordinary"]]
        for at, column in self._numbers(table).items() if options.decimal == "auto" else ():
            new_cases.refuse_other_decimal_mark(table, column, read[:, at], ordinary[at])
        scales = scales_in(self.classifier.scoring)
        new_cases.screen_inputs(table, self.inputs, scales, read, ordinary, options)


def _opens_elsewhere(opened: Callable[[], Source], sheet: str) -> bool:
    """Whether it would take naming the sheet to get its cases. If not, a reading is saved."""
    try:
        return opened().table.grid.sheet not in (None, sheet)
    except ClustersheetError:
        return True


def scorer_in(workbook: Sheets, wanted: str | None = None) -> Scorer:
    """The scorer of the Score sheet's model, or else of the record and the clustered cases."""
    run = one_run(workbook, wanted)
    if (kept := run.of_kind("model")) is None:
        return _from_the_data(workbook, run)
    model: Model = restored(kept.content["model"])
    inputs = inputs_of(model.inputs, model.classifier.scoring)
    return Scorer(kept.sheet, model.names, inputs, kept.content, model.classifier)


def _from_the_data(workbook: Sheets, run: Run) -> Scorer:
    record, sheet = record_in(run)
    if record.options.get("matrix"):
        raise DataError(
            f"The results on {quoted(sheet)} are from a square table. They have no variables, and "
            "so cannot place new cases."
        )
    needs = f"The results on {quoted(sheet)} have no Score sheet, so scoring needs their data."
    try:
        recovered = recovered_data(workbook, run)
        solution = kept_solution(workbook, run, recovered)
    except DataError as error:
        raise DataError(f"{needs} {error}") from None
    if solution.classifier is None:
        raise DataError(f"{needs} They no longer give the same profiles. Run the analysis again.")
    dataset, details = recovered.sample.dataset, recovered.details
    names = [each["name"] for each in details.findings["clusters"]]
    reading = details.reading or reading_of(recovered.sample, recovered.source.options)
    return Scorer(sheet, names, dataset.inputs, reading, solution.classifier)


def open_new_cases(path: Path, scorer: Scorer, given: Sequence[Given]) -> Source:
    stored = only(["encoding"], scorer.reading["options"])
    if stored.get("encoding") and _needs_encoding(path):
        given = [*as_given(stored, scorer.sheet), *given]
    return scorer.open(partial(open_source, path, use_setup=False), given)


def _needs_encoding(path: Path) -> bool:
    """Whether it is a text file that is not in Unicode, and so cannot show its own encoding."""
    if path.suffix.lower() not in TEXT_SUFFIXES:
        return False
    content = read_bytes(path)
    is_utf_8 = content.decode(errors="ignore").encode() == content
    return not (is_utf_8 or content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)))
