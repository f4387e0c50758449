"""The Score sheet: the model, and formulas that place pasted-in cases without the add-in."""

import math
from collections.abc import Sequence

import numpy as np

from clustersheet.analysis import Results
from clustersheet.analysis.classifier import UNPLACED
from clustersheet.arrays import Floats
from clustersheet.document.numbers import Number, count, measured
from clustersheet.document.text import Piece
from clustersheet.methods.placing import ByProbability, MostProbableClass, NearestCenter
from clustersheet.reading.limits import MOST_ROWS
from clustersheet.reading.values.categories import UNTICKED
from clustersheet.render import metrics
from clustersheet.render.excel.book import Book, Style, Worksheet
from clustersheet.render.excel.class_formulas import ClassLayout
from clustersheet.render.excel.listing import HEADER, keep_print_legible
from clustersheet.render.excel.score_formulas import CLUSTER, MODEL_TOP, NAME, NOTE, ScoreLayout
from clustersheet.render.palette import ACCENT, INPUT_FILL, MUTED, RULE
from clustersheet.report.scored import FAR, INCOMPLETE, NO_DIRECTION
from clustersheet.saved.formula_marks import formula_marks
from clustersheet.saved.model import Model
from clustersheet.stats.agreement import crosstab
from clustersheet.stats.moments import column_means, column_sds

N_ROWS, MOST_FORMULAS = 200, 8000
MOST_MODEL_ROWS_SHOWN = 14
COLUMN_WIDTH = 96
LONGEST_FORMULA = 8192

_LINE: Style = {"bottom": 1, "bottom_color": RULE}
_INPUT = _LINE | {"bg_color": INPUT_FILL}
_WORDS: Style = {"align": "left", "indent": 1}
_QUIET: Style = {"font_color": MUTED}
_RIGHT = HEADER | {"align": "right"}


def write_score(book: Book, results: Results, model: Model, name: str) -> bool:
    """Whether it was written, which it is not if a formula would be too long for Excel."""
    if isinstance(placer := model.classifier.placer, MostProbableClass):
        layout: ScoreLayout = ClassLayout.of(model, placer)
    elif isinstance(placer, NearestCenter):
        layout = ScoreLayout(model, placer.centers)
    else:
        return False
    if max(map(len, layout.formulas(MOST_ROWS - 1).values())) > LONGEST_FORMULA:
        return False
    sheet = book.add_sheet(name, landscape=True)
    sheet.hide_gridlines(2)
    name_width = min(max(map(metrics.width_of, [*model.names, "Cluster name"])) + 20, 320)
    widths = [
        64,
        round(name_width),
        160,
        *([COLUMN_WIDTH] if layout.has_probabilities else []),
        130,
    ]
    widths += [COLUMN_WIDTH] * (layout.distances.stop - len(widths))
    for column, width in enumerate(widths):
        sheet.set_column_pixels(column, column, width)
    book.write(
        sheet, 0, 0, "Score new cases", {"bold": True, "font_size": 16, "font_color": ACCENT}
    )
    sheet.set_row_pixels(0, 32)
    guide: tuple[str, ...] = (
        "Paste new cases as values into the yellow cells, with the columns in the order shown.",
        "For more rows, copy the last row down. Leave the model and the gray working as they are.",
        f"“{FAR}” means farther from each cluster than any of its own cases.",
    )
    if model.classifier.min_answered < 1 and not layout.takes_gaps:
        guide = (*guide, "This sheet places complete cases. The Score button also takes others.")
    for row, line in enumerate(guide, 1):
        book.write(sheet, row, 0, line, _QUIET)
    _write_model(book, sheet, layout, results)
    last_row = _write_cases(book, sheet, layout, results)
    written, first = book.written[name], layout.header_row + 1
    written.formulas = formula_marks(written.cells, layout.header_row, layout.formulas(first))
    sheet.print_area(0, 0, last_row, layout.inputs.stop - 1)
    keep_print_legible(sheet, sum(widths[: layout.inputs.stop]))
    return True


def _write_line(
    book: Book, sheet: Worksheet, row: int, first: int, pieces: Sequence[Piece], style: Style
) -> None:
    for column, piece in enumerate(pieces, first):
        book.write(sheet, row, column, piece, style)


def _write_headings(
    book: Book, sheet: Worksheet, row: int, headings: Sequence[str], words: Sequence[int]
) -> None:
    for column, heading in enumerate(headings):
        book.write(sheet, row, column, heading, HEADER | _WORDS if column in words else _RIGHT)
    tallest = max(metrics.height_of(each, COLUMN_WIDTH, bold=True) for each in headings[NOTE + 1 :])
    sheet.set_row_pixels(row, min(tallest + 4, 120))


def _write_model(book: Book, sheet: Worksheet, layout: ScoreLayout, results: Results) -> None:
    model, first = layout.model, layout.parameters.start

    def write(row: int, meaning: str, values: Floats, spreads: Floats | None = None) -> None:
        book.write(sheet, row, layout.label, meaning, _QUIET | _WORDS)
        sizes = np.ones(len(values)) if spreads is None else spreads
        _write_line(book, sheet, row, first, [*map(measured, values, sizes, strict=True)], {})

    headings = [
        "Cluster",
        "Cluster name",
        "Its farthest case",
        *(["Penalty"] if layout.has_probabilities else []),
    ]
    headings += ["The model", *(each.name for each in results.dataset.variables)]
    _write_headings(book, sheet, MODEL_TOP, headings, (NAME, layout.label))
    for meaning, parameter in layout.shared_rows.items():
        write(layout.rule_rows[meaning], meaning, *parameter)
    placer, limits = layout.placer, np.asarray(model.classifier.limits)
    for label, name in enumerate(model.names):
        row = layout.center_row(label)
        book.write(sheet, row, CLUSTER, count(label + 1), {})
        book.write(sheet, row, NAME, name, _WORDS)
        book.write(sheet, row, NOTE, measured(limits[label], limits.max()), {})
        if isinstance(placer, ByProbability):
            book.write(sheet, row, NOTE + 1, Number(placer.penalties[label], "decimal", 2), {})
        is_medoid = isinstance(placer, NearestCenter) and placer.are_cases
        write(row, "Medoid" if is_medoid else "Center", layout.centers[label])
    for label, lines in enumerate(layout.weights):
        for row, line in enumerate(lines, layout.whitener_row(label)):
            write(row, f"Weights for {label + 1}", line)
    # Only weights are folded away. A medoid is a case, whose values must not lie hidden.
    first_hidden = max(MODEL_TOP + MOST_MODEL_ROWS_SHOWN, layout.whitener_row(0))
    for row in range(first_hidden, layout.header_row - 1):
        sheet.set_row(row, options={"level": 1, "hidden": True})


def _write_cases(book: Book, sheet: Worksheet, layout: ScoreLayout, results: Results) -> int:
    model, top, id_column = layout.model, layout.header_row, results.dataset.id_column
    headings = [
        "Cluster",
        "Cluster name",
        "Note",
        *(["Probability"] if layout.has_probabilities else []),
    ]
    headings += [id_column.name if id_column else "Case", *model.inputs]
    headings += [f"Scaled {each.name}" for each in results.dataset.variables]
    headings += [f"Distance to {number}" for number in range(1, layout.k + 1)]
    _write_headings(book, sheet, top, headings, (NAME, NOTE, layout.label))

    examples = _examples(results)
    looks = dict.fromkeys([*layout.scaled, *layout.distances], _QUIET | {"num_format": "0.00"})
    looks |= {CLUSTER: {"bold": True}, NAME: _WORDS, NOTE: _WORDS}
    looks |= {NOTE + 1: {"num_format": "#.00"}} if layout.has_probabilities else {}
    formats = {column: book.format(_LINE | look) for column, look in looks.items()}
    yellow = book.format(_INPUT)
    n_rows = max(min(N_ROWS, MOST_FORMULAS // len(formats)), layout.k + 10)
    # Worked out once, for a row whose number nothing else in a formula can be taken for.
    mark = 10**20
    formulas = layout.formulas(mark - 1)
    for case in range(n_rows):
        row, cached = top + 1 + case, {}
        for column in range(layout.label, layout.inputs.stop):
            sheet.write_blank(row, column, None, yellow)
        if case < layout.k:
            sheet.write_string(row, layout.label, f"Example {case + 1}", yellow)
            for at, variable, value in zip(
                layout.inputs, results.dataset.inputs, examples[case], strict=True
            ):
                if not variable.levels:
                    sheet.write_number(row, at, value, yellow)
                elif (level := variable.levels[int(value)]) != UNTICKED:
                    sheet.write_string(row, at, level, yellow)
            cached = _results_of(layout, examples[case : case + 1])
        for column, pattern in formulas.items():
            formula = pattern.replace(str(mark), str(row + 1))
            sheet.write_formula(row, column, formula, formats[column], cached.get(column, ""))
    return top + n_rows


def _examples(results: Results) -> Floats:
    """A case for each cluster: its means, and its commonest answers where they are categories."""
    dataset, labels = results.dataset, results.cases.labels
    read = dataset.read[results.cases.rows]
    means = np.array([column_means(read[labels == label]) for label in range(results.k)])
    means = np.nan_to_num(np.where(np.isnan(means), column_means(read), means))
    sds = np.nan_to_num(column_sds(read) * math.sqrt(1 - 1 / len(read)))
    examples = np.array([[*map(_shortened, row, sds, strict=True)] for row in means])
    categorical = {each.column for each in dataset.variables if not each.is_number}
    for at, variable in enumerate(dataset.inputs):
        if variable.column in categorical:
            given = ~np.isnan(read[:, at])
            answers, codes = np.unique(read[given, at], return_inverse=True)
            counts = crosstab(labels[given], codes, (results.k, len(answers)))
            examples[:, at] = answers[counts.argmax(axis=1)]
    return examples


def _shortened(value: float, spread: float) -> float:
    return round(value, 2 - math.floor(math.log10(spread))) if spread else value


def _results_of(layout: ScoreLayout, case: Floats) -> dict[int, float | str]:
    """What the formulas give, for programs that show a file without calculating it."""
    model = layout.model
    found, scaled = model.classifier.place(case), model.classifier.scaled(case)
    if not np.isfinite(scaled).all():  # a mean that is also a missing code
        return {NOTE: INCOMPLETE}
    cached: dict[int, float | str] = dict(zip(layout.scaled, scaled[0].tolist(), strict=True))
    if (label := int(found.labels[0])) == UNPLACED:
        return cached | {NOTE: NO_DIRECTION}
    cached |= dict(zip(layout.distances, layout.placer.distances(scaled)[0].tolist(), strict=True))
    is_far = found.is_far is not None and bool(found.is_far[0])
    cached |= {CLUSTER: label + 1, NAME: model.names[label], NOTE: (FAR if is_far else "")}
    return cached if found.probabilities is None else cached | {NOTE + 1: found.probabilities[0]}
