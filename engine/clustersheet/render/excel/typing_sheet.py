"""The Typing tool sheet: the short form's rule, and formulas that place respondents by it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustersheet.analysis import Results
from clustersheet.arrays import Floats, Ints
from clustersheet.checks.short_form import ShortForm
from clustersheet.document.numbers import count, measured, percent, statistic
from clustersheet.document.text import Piece
from clustersheet.prepare.pipeline import Pipeline, Rule, Setting, Term
from clustersheet.prepare.steps.missing_codes import MissingCodes
from clustersheet.prepare.steps.word_scores import WordScores
from clustersheet.reading.values.categories import UNTICKED
from clustersheet.render import metrics
from clustersheet.render.excel.book import Book, Style, Worksheet
from clustersheet.render.excel.listing import HEADER, keep_print_legible
from clustersheet.render.excel.score_formulas import cell_at, cell_range
from clustersheet.render.palette import ACCENT, INPUT_FILL, MUTED, RULE
from clustersheet.saved.formula_marks import formula_marks

TYPING_SHEET = "Typing tool"
N_ROWS, RULE_TOP = 200, 5
CLUSTER, NAME, CHANCE, LABEL = range(4)
WIDTH = 104
INCOMPLETE, FAR = "An answer is missing or unknown", "Check answers"
LONGEST_LIST = 255  # characters, in a drop-down list

_LINE: Style = {"bottom": 1, "bottom_color": RULE}
_QUIET: Style = {"font_color": MUTED}
_WORDS: Style = {"align": "left", "indent": 1}


@dataclass(frozen=True)
class TypingLayout:
    """Results, a label and the answers, then the terms and each cluster's score."""

    form: ShortForm
    reading: Pipeline[Rule]
    rows: Ints  # of the cases that were clustered

    @property
    def k(self) -> int:
        return len(self.form.rule.constants)

    @property
    def answers(self) -> range:
        return range(LABEL + 1, LABEL + 1 + len(self.form.questions))

    @property
    def terms(self) -> range:
        return range(self.answers.stop, self.answers.stop + self.form.rule.slopes.shape[1])

    @property
    def scores(self) -> range:
        return range(self.terms.stop, self.terms.stop + self.k)

    @property
    def slopes(self) -> range:
        """The rule's columns, one for each term."""
        return range(LABEL + 1, LABEL + 1 + len(self.terms))

    @property
    def header_row(self) -> int:
        return RULE_TOP + self.k + 2

    def formulas(self, row: int) -> dict[int, str]:
        cells = [cell_at(row, at) for at in self.answers]
        read = self.reading.formulas([Term(c, (c,)) for c in cells], lambda label, place: "")
        values = [
            term.where_answered(value, '""')
            for term, question in zip(read, self.form.questions, strict=True)
            for value in [
                f"--({term.formula}={code})" for code in range(1, len(question.variable.levels))
            ]
            or [term.formula]
        ]
        terms, scores, cluster = (
            cell_range(row, self.terms),
            cell_range(row, self.scores),
            cell_at(row, CLUSTER),
        )
        is_begun = f"COUNTA({cell_range(row, range(LABEL, self.answers.stop))})>0"
        found = dict(zip(self.terms, values, strict=True))
        for line, at in enumerate(self.scores, RULE_TOP + 1):
            slopes = cell_range(line, self.slopes, fixed=True)
            score = f"{cell_at(line, LABEL, fixed=True)}+SUMPRODUCT({terms},{slopes})"
            found[at] = f'IF(AND({is_begun},COUNT({terms})={len(self.terms)}),{score},"")'
        names = cell_range(RULE_TOP + 1, range(NAME, NAME + 1), self.k, fixed=True)
        # Far-off clusters count as 0, since a power that small is an error in some programs.
        is_near = f"({scores}>MAX({scores})-350)"
        odds = f"EXP(({scores}-MAX({scores}))*{is_near})*{is_near}"
        found |= {
            CLUSTER: f'IF(COUNT({scores})={self.k},MATCH(MAX({scores}),{scores},0),"")',
            NAME: f'IF({cluster}="",IF({is_begun},"{INCOMPLETE}",""),INDEX({names},{cluster}))',
            CHANCE: f'IF({cluster}="","",IF({self._is_far(row)},"{FAR}",1/SUMPRODUCT({odds})))',
        }
        return {at: f"={formula}" for at, formula in found.items()}

    @cached_property
    def _ranges(self) -> tuple[Floats, Floats]:
        known = np.hstack([each.terms[self.rows] for each in self.form.questions])
        return np.nanmin(known, axis=0), np.nanmax(known, axis=0)

    def _is_far(self, row: int) -> str:
        """Whether a value is beyond the data's range by over half of that range."""
        low, high = self._ranges
        is_number = [q.variable.is_number for q in self.form.questions for _ in q.terms.T]
        tests = [
            f"ABS({cell_at(row, at)}-({(a + b) / 2:.6G}))>{b - a:.6G}"
            for at, a, b, asks in zip(self.terms, low, high, is_number, strict=True)
            if asks
        ]
        return f"OR({','.join(tests) or 'FALSE'})"


def write_typing_tool(book: Book, results: Results, form: ShortForm, name: str) -> None:
    variables = [each.variable for each in form.questions]
    setting = Setting(results.dataset.reader, variables, results.options)
    layout = TypingLayout(
        form,
        Pipeline.fit([WordScores, MissingCodes], np.empty((0, len(variables))), setting),
        results.cases.rows,
    )
    sheet, names = book.add_sheet(name, landscape=True), [each.name for each in results.clusters]
    sheet.hide_gridlines(2)
    name_width = round(min(max(map(metrics.width_of, [*names, INCOMPLETE])) + 24, 320))
    sheet.set_column_pixels(CLUSTER, layout.scores[-1], WIDTH)
    sheet.set_column_pixels(NAME, NAME, name_width)
    book.write(sheet, 0, 0, TYPING_SHEET, {"bold": True, "font_size": 16, "font_color": ACCENT})
    sheet.set_row_pixels(0, 32)
    guide = (
        "Type one respondent’s answers into a yellow row, or paste a batch as values. For more "
        "rows, copy the last one down.",
        f"In cross-validation, these questions gave {percent(form.accuracy, 0)} of the cases their "
        "own cluster. Segments has the details.",
        "The highest score wins: a cluster’s constant, plus each answer times its weight.",
    )
    for row, line in enumerate(guide, 1):
        book.write(sheet, row, 0, line, _QUIET)
    terms = [
        term
        for v in variables
        for term in [f"{v.name}: {level}" for level in v.levels[1:]] or [v.name]
    ]
    _write_headings(book, sheet, RULE_TOP, ["Cluster", "Cluster name", "", "Constant", *terms])
    sizes = abs(form.rule.slopes).max(axis=0)
    for row, cluster, constant, slopes in zip(
        range(RULE_TOP + 1, RULE_TOP + 1 + layout.k),
        results.clusters,
        form.rule.constants,
        form.rule.slopes,
        strict=True,
    ):
        cells: list[Piece] = [count(cluster.number), cluster.name, "", statistic(constant)]
        for column, cell in enumerate([*cells, *map(measured, slopes, sizes, strict=True)]):
            book.write(sheet, row, column, cell, _WORDS if column == NAME else {})
    headings = [
        "Cluster",
        "Cluster name",
        "Probability",
        "Respondent",
        *(v.name for v in variables),
    ]
    headings += [
        *(f"Value of {term}" for term in terms),
        *(f"Score {c.number}" for c in results.clusters),
    ]
    _write_headings(book, sheet, layout.header_row, headings)
    _write_rows(book, sheet, layout)
    _offer_answers(sheet, layout)
    written = book.written[name]
    written.formulas = formula_marks(
        written.cells, layout.header_row, layout.formulas(layout.header_row + 1)
    )
    sheet.print_area(0, 0, layout.header_row + 20, max(layout.answers.stop, layout.slopes.stop) - 1)
    keep_print_legible(sheet, name_width + WIDTH * layout.slopes.stop)


def _write_headings(book: Book, sheet: Worksheet, row: int, headings: Sequence[str]) -> None:
    for column, heading in enumerate(headings):
        book.write(
            sheet, row, column, heading, HEADER | (_WORDS if column == NAME else {"align": "right"})
        )
    sheet.set_row_pixels(
        row, min(max(metrics.height_of(each, WIDTH, bold=True) for each in headings) + 4, 120)
    )


def _write_rows(book: Book, sheet: Worksheet, layout: TypingLayout) -> None:
    looks = dict.fromkeys([*layout.terms, *layout.scores], _QUIET | {"num_format": "0.00"})
    looks |= {CLUSTER: {"bold": True}, NAME: _WORDS, CHANCE: {"num_format": "#.00"}}
    yellow = book.format(_LINE | {"bg_color": INPUT_FILL})
    for row in range(layout.header_row + 1, layout.header_row + 1 + N_ROWS):
        for column in range(LABEL, layout.answers.stop):
            sheet.write_blank(row, column, None, yellow)
        for column, formula in layout.formulas(row).items():
            sheet.write_formula(row, column, formula, book.format(_LINE | looks[column]), "")


def _offer_answers(sheet: Worksheet, layout: TypingLayout) -> None:
    """A drop-down list for each question that is answered in words. It forbids nothing."""
    top = layout.header_row + 1
    for column, question in zip(layout.answers, layout.form.questions, strict=True):
        known = question.variable.levels or dict(question.variable.coding)
        words = [each for each in known if each != UNTICKED]
        is_plain = all(re.fullmatch(r'\w[^,"]*', each) for each in words)
        if words and is_plain and len(",".join(words)) <= LONGEST_LIST:
            rule = {"validate": "list", "source": words, "show_error": False}
            sheet.data_validation(top, column, top + N_ROWS - 1, column, rule)
