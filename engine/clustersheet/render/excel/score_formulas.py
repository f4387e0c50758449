"""The Score sheet's arithmetic, in functions that every spreadsheet has had since 2007.

Arrays appear only inside SUMPRODUCT, which needs no Ctrl+Shift+Enter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.methods.placing import SAME, ByProbability, MostProbable, Placer
from clustersheet.prepare.pipeline import Parameter, Term, fewest_answers, is_other_text
from clustersheet.reading.grid import column_letter
from clustersheet.report.scored import FAR, INCOMPLETE, NO_DIRECTION
from clustersheet.saved.model import Model
from clustersheet.stats.distances import NEGLIGIBLE

CLUSTER, NAME, NOTE = 0, 1, 2
FAULT, UNKNOWN = "invalid", "A value is not understood"
MODEL_TOP = 5  # the row of the model's headings

_DISTANCES = {
    "euclidean": "SQRT(SUMPRODUCT(({z}-{c})^2))",
    "sqeuclidean": "SUMPRODUCT(({z}-{c})^2)",
    "cityblock": "SUMPRODUCT(ABS({z}-{c}))",
    "gower": "SUMPRODUCT(ABS({z}-{c}))/COLUMNS({c})",
    "chebyshev": "SUMPRODUCT(MAX(ABS({z}-{c})))",
    "cosine": "SUMPRODUCT(({z}/SQRT(SUMSQ({z}))-{c}/SQRT(SUMSQ({c})))^2)/2",
    "correlation": "SUMPRODUCT((({z}-AVERAGE({z}))/SQRT(DEVSQ({z}))"
    "-({c}-AVERAGE({c}))/SQRT(DEVSQ({c})))^2)/2",
}


# With gaps: each answered variable's part, and the distance from their sum and number.
_BY_ANSWERS = {
    "euclidean": ("({z}-{c})^2", "SQRT({total}*{p}/{n})"),
    "sqeuclidean": ("({z}-{c})^2", "{total}*{p}/{n}"),
    "cityblock": ("ABS({z}-{c})", "{total}*{p}/{n}"),
    "gower": ("ABS({z}-{c})", "{total}/{n}"),
    "chebyshev": ("ABS({z}-{c})", "{total}"),
}
FARTHEST = "1E+300"  # for a case that has no answer in common with a medoid


def cell_range(row: int, columns: range, height: int = 1, *, fixed: bool = False) -> str:
    lock = "$" if fixed else ""
    first, last = (f"${column_letter(columns[at])}" for at in (0, -1))
    return f"{first}{lock}{row + 1}:{last}{lock}{row + height}"


def cell_at(row: int, column: int, *, fixed: bool = False) -> str:
    return cell_range(row, range(column, column + 1), fixed=fixed).split(":")[0]


def _with_slack(value: str) -> str:
    return f"({value}*(1+{SAME:.0E}))"


def _if_usable(term: Term) -> str:
    """The term's formula, which gives empty text for a gap and a word for a fault."""
    formula = term.where_answered(term.formula, '""')
    return f'IF({"+".join(term.faults)}>0,"{FAULT}",{formula})' if term.faults else formula


@dataclass(frozen=True)
class ScoreLayout:
    """Results, a label and the inputs, then the working. The model stands above the working."""

    model: Model
    centers: Floats  # cluster × variable

    @property
    def placer(self) -> Placer:
        return self.model.classifier.placer

    @property
    def has_probabilities(self) -> bool:
        return isinstance(self.placer, ByProbability)

    @cached_property
    def weights(self) -> Sequence[Floats]:
        """Each cluster's rows of weights for the deviations from its center, if it has any."""
        if not isinstance(self.placer, MostProbable):
            return []
        whiteners = self.placer.whiteners
        return [
            *(whiteners if np.triu(whiteners, 1).any() else whiteners.diagonal(0, 1, 2)[:, None])
        ]

    @property
    def takes_gaps(self) -> bool:
        """Whether incomplete cases are placed. With covariances, that would need array formulas."""
        return self.model.classifier.min_answered < 1 and self.whitener_height <= 1

    @property
    def shared_rows(self) -> dict[str, Parameter]:
        """The numbers that all the clusters use, by their labels."""
        return self.model.classifier.scaling.parameters()

    @cached_property
    def rule_rows(self) -> dict[str, int]:
        return {label: row for row, label in enumerate(self.shared_rows, MODEL_TOP + 1)}

    @cached_property
    def k(self) -> int:
        return len(self.model.names)

    @cached_property
    def label(self) -> int:
        return NOTE + 1 + self.has_probabilities

    @cached_property
    def inputs(self) -> range:
        return range(self.label + 1, self.label + 1 + len(self.model.inputs))

    @cached_property
    def scaled(self) -> range:
        return range(self.inputs.stop, self.inputs.stop + self.centers.shape[1])

    @cached_property
    def distances(self) -> range:
        return range(self.scaled.stop, self.scaled.stop + self.k)

    @cached_property
    def parameters(self) -> range:
        """The model's columns, one for each variable."""
        return range(self.inputs.start, self.inputs.start + len(self.scaled))

    def center_row(self, label: int) -> int:
        return MODEL_TOP + 1 + len(self.rule_rows) + label

    @cached_property
    def whitener_height(self) -> int:
        return len(self.weights[0]) if self.weights else 0

    def whitener_row(self, label: int) -> int:
        return self.center_row(self.k) + label * self.whitener_height

    @cached_property
    def header_row(self) -> int:
        return self.whitener_row(self.k) + 1

    def formulas(self, row: int) -> dict[int, str]:
        """One case's formulas, by column."""
        d = cell_range(row, self.distances)
        ready = self._is_ready(row)
        cluster, top = cell_at(row, CLUSTER), self.center_row(0)
        countdown = ",".join(map(str, range(self.k, 0, -1)))
        first_nearest = f"SUMPRODUCT(MAX(({d}<={_with_slack(f'MIN({d})')})*{{{countdown}}}))"
        beyond = ",".join(
            f"{cell_at(row, at)}>{_with_slack(cell_at(top + label, NOTE, fixed=True))}"
            for label, at in enumerate(self.distances)
        )
        why_not = f'"{INCOMPLETE}"'
        if self.takes_gaps:
            why_not = f'IF(COUNTIF({cell_range(row, self.scaled)},"{FAULT}"),"{UNKNOWN}",{why_not})'
        found = {
            CLUSTER: f'IF(COUNT({d})={self.k},{self.k + 1}-{first_nearest},"")',
            NAME: f'IF({cluster}="","",'
            f"INDEX({cell_range(top, range(NAME, NAME + 1), self.k, fixed=True)},{cluster}))",
            NOTE: f'IF(COUNTA({cell_range(row, range(self.label, self.inputs.stop))})=0,"",'
            f'IF({ready},IF({cluster}="","{NO_DIRECTION}",IF(AND({beyond}),"{FAR}","")),'
            f"{why_not}))",
        }
        if self.has_probabilities:
            # Far-off profiles count as 0, since a power that small is an error in some programs.
            odds = f"EXP((MIN({d})-{d})*({d}<MIN({d})+700)/2)*({d}<MIN({d})+700)"
            found[NOTE + 1] = f'IF({cluster}="","",1/SUMPRODUCT({odds}))'
        classifier, cells = self.model.classifier, [cell_at(row, at) for at in self.inputs]
        read = [Term(c, (c,), faults=(is_other_text(c),) if self.takes_gaps else ()) for c in cells]
        values = classifier.scoring.formulas(read, self._parameter)
        scaled = classifier.scaling.formulas(values, self._parameter)
        found |= zip(self.scaled, map(_if_usable, scaled), strict=True)
        for label, at in enumerate(self.distances):
            found[at] = f'IF({ready},{self._distance(row, label, values)},"")'
        return {at: f"={formula}" for at, formula in found.items()}

    def _is_ready(self, row: int) -> str:
        z = cell_range(row, self.scaled)
        if not self.takes_gaps:
            return f"COUNT({z})={len(self.scaled)}"
        fewest = fewest_answers(self.model.classifier.min_answered, len(self.scaled))
        return f'AND(COUNT({z})>={fewest},COUNTIF({z},"{FAULT}")=0)'

    def _parameter(self, label: str, place: int) -> str:
        return cell_at(self.rule_rows[label], self.parameters[place], fixed=True)

    def _distance(self, row: int, label: int, values: list[Term]) -> str:
        if self.takes_gaps:
            return self._distance_by_answers(row, label)
        z, c = (
            cell_range(row, self.scaled),
            cell_range(self.center_row(label), self.parameters, fixed=True),
        )
        if self.has_probabilities:
            w = cell_range(
                self.whitener_row(label), self.parameters, self.whitener_height, fixed=True
            )
            white = f"({z}-{c})*{w}" if self.whitener_height == 1 else f"MMULT({z}-{c},{w})"
            return (
                f"SUMPRODUCT(({white})^2)+{cell_at(self.center_row(label), NOTE + 1, fixed=True)}"
            )
        formula = _DISTANCES[self.placer.metric.name].format(z=z, c=c)
        noise = f"{(NEGLIGIBLE * np.abs(self.centers).max()) ** 2:.0E}"
        if self.placer.metric.name == "cosine":
            return f'IF(SUMSQ({z})<{noise},"",{formula})'
        if self.placer.metric.name == "correlation":
            given = ",".join(each.formula for each in values)
            return f'IF(OR(DEVSQ({z})<{noise},MAX({given})=MIN({given})),"",{formula})'
        return formula

    def _distance_by_answers(self, row: int, label: int) -> str:
        top, name = self.center_row(label), self.placer.metric.name
        known = np.flatnonzero(~np.isnan(self.centers[label])).tolist()
        cells = [
            (cell_at(row, self.scaled[at]), cell_at(top, self.parameters[at], fixed=True))
            for at in known
        ]
        if self.has_probabilities:
            weights = (cell_at(self.whitener_row(label), at, fixed=True) for at in self.parameters)
            pairs = zip(cells, weights, strict=True)
            parts = [f"IF(ISNUMBER({z}),(({z}-{c})*{w})^2,2*LN({w}))" for (z, c), w in pairs]
            return "+".join([*parts, cell_at(top, NOTE + 1, fixed=True)])
        part, whole = _BY_ANSWERS[name]
        parts = [f"IF(ISNUMBER({z}),{part.format(z=z, c=c)},0)" for z, c in cells]
        total = f"MAX({','.join(parts)})" if name == "chebyshev" else f"({'+'.join(parts)})"
        n = f"COUNT({','.join(z for z, _ in cells)})"
        return f"IF({n}=0,{FARTHEST},{whole.format(total=total, p=len(self.scaled), n=n)})"
