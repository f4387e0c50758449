"""The step that subtracts each case's own mean, so that only the shape of its answers is left."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.document.code import separated, spss_command
from clustersheet.document.text import Piece, say
from clustersheet.errors import DataError
from clustersheet.prepare.pipeline import (
    Parameter,
    ParameterCell,
    ScalingRule,
    Setting,
    Term,
    mean_of_answered,
)
from clustersheet.stats.moments import column_means, column_ranges
from clustersheet.storable import storable

WIDER = 5  # times another's range, beyond which a variable is on another scale
LEAD = "Above the mean"


@storable("center cases")
@dataclass(frozen=True)
class CenterCases(ScalingRule):
    # Where cases may have gaps: how far each variable's mean lies above the mean of them all.
    # Without this allowance, those who skipped the popular items would form a cluster.
    leads: Floats | None = None

    @classmethod
    def fit(cls, cases: Floats, setting: Setting) -> Self | None:
        if not setting.options.center_cases:
            return None
        _refuse_unlike_units(cases, setting)
        means = column_means(cases, setting.weights)
        rule = cls(means - np.sort(means).mean() if setting.min_answered < 1 else None)
        spreads, largest = column_ranges(rule.apply(cases)), np.nanmax(abs(cases))
        if not (spreads > 1e-9 * largest).all():
            raise DataError(
                "Centering each case leaves nothing of "
                f"{setting.variables[int(spreads.argmin())].column}, which always equals the "
                "case's mean. Add clustering variables, or turn Center each case off."
            )
        return rule

    @np.errstate(invalid="ignore")
    def apply(self, cases: Floats) -> Floats:
        # Sorted, so that the order of the columns cannot change a sum's last digit.
        if self.leads is None:
            means = np.sort(cases, axis=1).mean(axis=1)
        else:
            totals = np.nansum(np.sort(cases - self.leads, axis=1), axis=1)
            means = totals / (~np.isnan(cases)).sum(axis=1)
        return np.where(np.isinf(cases), np.inf, cases - means[:, None])

    def parameters(self) -> dict[str, Parameter]:
        if self.leads is None:
            return {}
        return {LEAD: Parameter(self.leads, np.ones(len(self.leads)))}

    def formulas(self, terms: list[Term], cell: ParameterCell) -> list[Term]:
        faults = tuple(fault for term in terms for fault in term.faults)
        if self.leads is not None:
            level = (
                t._replace(formula=f"({t.formula}-{cell(LEAD, at)})") for at, t in enumerate(terms)
            )
            mean, _ = mean_of_answered([*level])
            return [t._replace(formula=f"({t.formula}-{mean})", faults=faults) for t in terms]
        mean = f"({'+'.join(term.formula for term in terms)})/{len(terms)}"
        cells = tuple(each for term in terms for each in term.cells)
        gaps = tuple(gap for term in terms for gap in term.gaps)
        return [Term(f"({term.formula}-{mean})", cells, gaps, faults) for term in terms]

    def sentence(self, setting: Setting) -> Piece:
        return say(
            "To remove response styles, we subtracted each case’s own mean from its scores{gaps}. "
            "Means are reported as given, and *z* scores after this centering.",
            gaps="" if self.leads is None else ", allowing for the means of any that it lacked",
        )

    def in_r(self, names: list[str], setting: Setting) -> list[str]:
        if self.leads is None:
            return ["x <- x - rowMeans(x)"]
        return [
            "means <- apply(x, 2, weighted.mean, w, na.rm = TRUE)",
            "x <- x - rowMeans(sweep(x, 2, means - mean(means)), na.rm = TRUE)",
        ]

    def in_spss(self, names: list[str], setting: Setting) -> list[str]:
        return [
            *spss_command(*separated("COMPUTE own = MEAN(", names, ")")),
            *spss_command("DO REPEAT num =", *names),
            "COMPUTE num = num - own.",
            "END REPEAT.",
        ]


def _refuse_unlike_units(cases: Floats, setting: Setting) -> None:
    """Stop where one variable would make up every case's mean by itself."""
    ranges = column_ranges(cases)
    if ranges.max() > WIDER * ranges.min():
        wide, narrow = (
            setting.variables[int(at)].column for at in (ranges.argmax(), ranges.argmin())
        )
        raise DataError(
            f"Centering each case needs variables on one scale, but {wide} spans "
            f"{ranges.max():,.6g} and {narrow} only {ranges.min():,.6g}. Leave out those in other "
            "units, or turn Center each case off."
        )
