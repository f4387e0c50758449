"""The Score sheet's arithmetic for latent classes.

The model lists each variable's scaled answers. A class's weights are −2 ln of those answers'
probabilities or, for a continuous variable, 1 over its SD and what that spread costs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.methods.placing import SAME, MostProbableClass, category_costs, spread_costs
from clustersheet.prepare.pipeline import Parameter, Term
from clustersheet.render.excel.score_formulas import NOTE, ScoreLayout, cell_at, cell_range
from clustersheet.saved.model import Model


def _side_by_side(columns: Sequence[Floats]) -> Floats:
    """Columns of unequal lengths, filled up with NaN."""
    table = np.full((max(map(len, columns)), len(columns)), np.nan)
    for at, column in enumerate(columns):
        table[: len(column), at] = column
    return table


@dataclass(frozen=True)
class ClassLayout(ScoreLayout):
    rule: MostProbableClass  # the model's placer

    @classmethod
    def of(cls, model: Model, rule: MostProbableClass) -> ClassLayout:
        pairs = zip(rule.answers, rule.estimates, strict=True)
        means = [own @ answers if len(answers) else own[:, 0] for answers, own in pairs]
        return cls(model, np.column_stack(means), rule)

    @cached_property
    def weights(self) -> Sequence[Floats]:
        by_variable = [
            category_costs(own)
            if len(answers)
            else np.column_stack([1 / own[:, 1], spread_costs(own[:, 1])])
            for answers, own in zip(self.rule.answers, self.rule.estimates, strict=True)
        ]
        return [_side_by_side([each[label] for each in by_variable]) for label in range(self.k)]

    @property
    def takes_gaps(self) -> bool:
        return self.model.classifier.min_answered < 1

    @property
    def shared_rows(self) -> dict[str, Parameter]:
        answers = enumerate(_side_by_side(self.rule.answers), 1)
        return super().shared_rows | {
            f"Answer {number}": Parameter(row, np.ones(len(row))) for number, row in answers
        }

    def _is_ready(self, row: int) -> str:
        """A blank is an answer in a tick box, so an empty row must be told from a case."""
        filled = cell_range(row, range(self.label, self.inputs.stop))
        return f"AND({super()._is_ready(row)},COUNTA({filled})>0)"

    def _distance(self, row: int, label: int, values: list[Term]) -> str:
        top, center = self.whitener_row(label), self.center_row(label)
        parts = [cell_at(center, NOTE + 1, fixed=True)]
        for at, (column, answers) in enumerate(
            zip(self.parameters, self.rule.answers, strict=True)
        ):
            z, own = cell_at(row, self.scaled[at]), range(column, column + 1)
            if len(answers):
                known, costs = (
                    cell_range(first, own, len(answers), fixed=True)
                    for first in (self.rule_rows["Answer 1"], top)
                )
                part = f"SUMPRODUCT((ABS({z}-{known})<{SAME:.0E})*{costs})"
            else:
                mean, weight, cost = (
                    cell_at(r, column, fixed=True) for r in (center, top, top + 1)
                )
                part = f"(({z}-{mean})*{weight})^2+{cost}"
            parts.append(f"IF(ISNUMBER({z}),{part},0)")
        return "+".join(parts)
