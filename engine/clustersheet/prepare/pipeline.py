"""Preparing cases by a pipeline of rules.

A step is a subclass of `Rule`. It is fitted once, on the sample, which gives a rule that a workbook
can store. The analysis, scoring and the Score sheet then all apply that same rule.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.document.text import Piece
from clustersheet.options import Options
from clustersheet.reading.values.column_reader import ColumnReader
from clustersheet.reading.values.variables import Variable
from clustersheet.storable import storable

LONGEST_IN_A_FORMULA = 255  # letters of one text
PLAIN_GAPS = ("", ".", "NA", "N/A", "Don't know")

type Step = type[Rule]
# Gives the address of a rule's parameter on the Score sheet, by its label and its variable's place.
type ParameterCell = Callable[[str, int], str]


class Setting(NamedTuple):
    """What a step may consult besides the cases."""

    reader: ColumnReader
    variables: Sequence[Variable]  # what the cases' columns hold
    options: Options
    min_answered: float = 1.0  # the share of its variables or items that a case needs
    weights: Floats | None = None  # the cases' sampling weights, once it is known which are used

    @property
    def is_plain(self) -> bool:
        """Whether the cases are complete and count equally, as most programs expect."""
        return self.min_answered == 1 and self.weights is None

    @property
    def are_codes(self) -> list[bool]:
        """For each variable, whether two of its values can only be the same or not."""
        ignores_order = self.options.family.models_categories
        return [
            each.kind == "nominal" or (ignores_order and each.kind != "numeric")
            for each in self.variables
        ]


class Term(NamedTuple):
    """One variable of one case, as a part of a worksheet formula."""

    formula: str
    cells: tuple[str, ...]  # the input cells, which must all hold numbers
    gaps: tuple[str, ...] = ()  # further conditions under which it counts as not answered
    faults: tuple[str, ...] = ()  # conditions under which the whole case cannot be placed

    def where_answered(self, formula: str, otherwise: str) -> str:
        """A formula that is worked out only if this term has a value."""
        if self.gaps:
            formula = f"IF({'+'.join(self.gaps)}>0,{otherwise},{formula})"
        if self.cells:
            formula = f"IF(COUNT({','.join(self.cells)})={len(self.cells)},{formula},{otherwise})"
        return formula


def text_array(texts: Iterable[str]) -> str:
    quoted = ('"' + text[:LONGEST_IN_A_FORMULA].replace('"', '""') + '"' for text in texts)
    return "{" + ",".join(quoted) + "}"


def is_other_text(cell: str, answers: Iterable[str] = ()) -> str:
    """A part of a formula that is 1 for a text that is neither an answer nor a usual gap.

    Such a text may be a misspelled answer, and so must not pass for a missing one.
    """
    known = text_array([*answers, *PLAIN_GAPS])
    return f"IF(ISTEXT({cell}),--(SUMPRODUCT(--(TRIM({cell})={known}))=0),0)"


def mean_of_answered(terms: Sequence[Term]) -> tuple[str, str]:
    """Formulas for the mean of those terms that have a value, and for their number."""
    count = "+".join(term.where_answered("1", "0") for term in terms)
    total = "+".join(term.where_answered(term.formula, "0") for term in terms)
    return f"({total})/MAX({count},1)", f"({count})"


def fewest_answers(share: float, n_asked: int) -> int:
    return max(math.ceil(share * n_asked - 1e-9), 1)


class Parameter(NamedTuple):
    """A row of the Score sheet's model."""

    values: Floats  # one for each variable
    spreads: Floats  # which say how many decimals to show


class Rule(ABC):
    """A change to every case that is the same for new cases as for the analyzed ones."""

    @classmethod
    @abstractmethod
    def fit(cls, cases: Floats, setting: Setting) -> Self | None:
        """The rule for these cases, or None if the step has nothing to do."""

    @abstractmethod
    def apply(self, cases: Floats) -> Floats:
        """The changed cases, with NaN where there is no value. The given ones stay as they are.

        A value that the rule cannot take becomes infinite.
        """

    @abstractmethod
    def formulas(self, terms: list[Term], cell: ParameterCell) -> list[Term]:
        """The same change in worksheet formulas."""

    def parameters(self) -> dict[str, Parameter]:
        """The numbers that its formulas refer to, by their labels."""
        return {}

    def in_r(self, names: list[str], setting: Setting) -> list[str]:
        """The lines that do it to the data frame x, unless the script's reading already has."""
        return []

    def variables(self, before: Sequence[Variable]) -> Sequence[Variable]:
        """What the columns hold afterwards."""
        return before


class ScalingRule(Rule):
    """A rule that brings the variables nearer to the scale on which they are clustered."""

    reshapes: ClassVar[bool] = True  # whether z scores are to be taken after it

    @abstractmethod
    def sentence(self, setting: Setting) -> Piece:
        """What the Method section says of it."""

    @abstractmethod
    def in_r(self, names: list[str], setting: Setting) -> list[str]:
        """The lines that do it to the data frame x, whose columns have these names."""

    @abstractmethod
    def in_spss(self, names: list[str], setting: Setting) -> list[str] | None:
        """The lines that do it to the variables with these names; None if SPSS cannot."""


@storable("pipeline")
@dataclass(frozen=True)
class Pipeline[Each: Rule]:
    rules: Sequence[Each]

    @classmethod
    def fit(cls, steps: Iterable[type[Each]], cases: Floats, setting: Setting) -> Pipeline[Each]:
        """Fit each step on what those before it give."""
        rules: list[Each] = []
        for step in steps:
            # The layout in memory decides the order of numpy's sums, and so their last digits.
            if rule := step.fit(np.ascontiguousarray(cases), setting):
                rules.append(rule)
                cases = rule.apply(cases)
                setting = setting._replace(variables=rule.variables(setting.variables))
        return cls(rules)

    def apply(self, cases: Floats) -> Floats:
        for rule in self.rules:
            cases = rule.apply(cases)
        return cases

    def formulas(self, terms: list[Term], cell: ParameterCell) -> list[Term]:
        for rule in self.rules:
            terms = rule.formulas(terms, cell)
        return terms

    def variables(self, before: Sequence[Variable]) -> Sequence[Variable]:
        for rule in self.rules:
            before = rule.variables(before)
        return before

    def parameters(self) -> dict[str, Parameter]:
        return {label: row for rule in self.rules for label, row in rule.parameters().items()}
