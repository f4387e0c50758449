"""The step that keeps the scores of answers in words, for new cases and for the Score sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Self

from clustersheet.arrays import Floats
from clustersheet.options import fold
from clustersheet.prepare.pipeline import (
    PLAIN_GAPS,
    ParameterCell,
    Pipeline,
    Rule,
    Setting,
    Term,
    is_other_text,
    text_array,
)
from clustersheet.reading.table import DataColumn
from clustersheet.reading.values.categories import UNTICKED
from clustersheet.reading.values.variables import Variable
from clustersheet.reading.values.worded import Coding
from clustersheet.storable import storable


@storable("word scores")
@dataclass(frozen=True)
class WordScores(Rule):
    codings: Sequence[Coding]  # for each column; empty for one of numbers
    levels: Sequence[Sequence[str]] = ()  # likewise, for those that are read as categories

    @classmethod
    def fit(cls, cases: Floats, setting: Setting) -> Self | None:
        codings = [each.coding for each in setting.variables]
        levels = [each.levels for each in setting.variables]
        return cls(codings, levels if any(levels) else ()) if any(codings) or any(levels) else None

    def apply(self, cases: Floats) -> Floats:
        """The cases as they are, since their cells were read by these codings."""
        return cases

    def formulas(self, terms: list[Term], cell: ParameterCell) -> list[Term]:
        return [
            _looked_up(term, coding) if coding else _coded(term, levels) if levels else term
            for term, coding, levels in zip_longest(terms, self.codings, self.levels)
        ]


def _coded(term: Term, levels: Sequence[str]) -> Term:
    """A cell's category. Any other text is a fault, since it may be a misspelled one."""
    text, spellings = f"TRIM({term.formula})", ["" if each == UNTICKED else each for each in levels]
    matches = f"({text}={text_array(spellings)})"
    if len({*map(fold, spellings)}) < len(spellings):
        matches = f"EXACT({text},{text_array(spellings)})"
    codes, is_none = ",".join(map(str, range(len(levels)))), f"(SUMPRODUCT(--{matches})=0)"
    return Term(
        f"SUMPRODUCT({matches}*{{{codes}}})",
        (),
        (is_none,),
        (f"{is_none}*(SUMPRODUCT(--({text}={text_array(PLAIN_GAPS)}))=0)",),
    )


def _looked_up(term: Term, coding: Coding) -> Term:
    """A cell's score, or its number. = is used since, unlike MATCH, it knows no wildcards."""
    cell, distinct = term.formula, {fold(answer): (answer, s) for answer, s in coding}.values()
    matches = f"(TRIM({cell})={text_array(answer for answer, _ in distinct)})"
    scores = ",".join(f"{score:g}" for _, score in distinct)
    formula = f"IF(ISNUMBER({cell}),{cell},SUMPRODUCT({matches}*{{{scores}}}))"
    faults = (is_other_text(cell, (answer for answer, _ in distinct)),) if term.faults else ()
    return Term(formula, (), (f"(COUNT({cell})+SUMPRODUCT(--{matches})=0)",), faults)


def inputs_of(headers: Sequence[str], scoring: Pipeline[Rule]) -> list[Variable]:
    """The columns that a stored pipeline takes, each with the way in which it is read."""
    rule = next((each for each in scoring.rules if isinstance(each, WordScores)), WordScores(()))
    inputs = []
    for at, (name, coding, levels) in enumerate(zip_longest(headers, rule.codings, rule.levels)):
        column = DataColumn(at, "", name, name)
        inputs.append(
            Variable(column, name, "nominal", tuple(levels))
            if levels
            else Variable(column, name, coding=coding or ())
        )
    return inputs
