"""The step that puts the variables on one scale. It is always the last."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.document.code import separated, spss_command
from clustersheet.document.text import Piece, Text, join, mention, say, series
from clustersheet.options import BINARY
from clustersheet.prepare.pipeline import Parameter, ParameterCell, ScalingRule, Setting, Term
from clustersheet.reading.values.variables import Variable
from clustersheet.stats.moments import column_means, column_ranges, column_sds
from clustersheet.storable import storable

SUBTRACT, DIVIDE = "Subtract", "Divide by"
_IN_R = {
    "z": "x <- scale(x)",
    "range": "x <- apply(x, 2, function(v) (v - min(v)) / (max(v) - min(v)))",
    "none": "x <- as.matrix(x)",
}
_IN_R_BY_ANSWERS = {
    "z": [
        "x <- apply(x, 2, function(v) {",
        "  v <- v - weighted.mean(v, w, na.rm = TRUE)",
        "  v / sqrt(weighted.mean(v^2, w, na.rm = TRUE) / (1 - 1 / sum(!is.na(v))))",
        "})",
    ],
    "range": ["x <- apply(x, 2, function(v) (v - min(na.omit(v))) / diff(range(na.omit(v))))"],
}
_GOWER_TREATMENTS = {
    ("numeric",): "as numeric, dividing differences by the range",
    ("ranked", "ordered"): "as ordinal, dividing differences in rank by their range",
    ("nominal",): "as nominal, counting any difference as 1",
}


@storable("standardize")
@dataclass(frozen=True)
class Standardize(ScalingRule):
    reshapes = False
    origin: Floats
    unit: Floats

    @classmethod
    def of(cls, cases: Floats, kind: str, weights: Floats | None = None) -> Self:
        """The rule of one kind: `z` by the sample SD, `range` onto 0 to 1, or `none`."""
        if kind == "z" and weights is None and not np.isnan(cases).any():
            # Cluster codes depend on the last digits of these, where distances tie.
            return cls(cases.mean(axis=0), cases.std(axis=0, ddof=1))
        if kind == "z":
            return cls(column_means(cases, weights), column_sds(cases, weights))
        if kind == "range":
            return cls(np.fmin.reduce(cases, axis=0), column_ranges(cases))
        return cls(np.zeros(cases.shape[1]), np.ones(cases.shape[1]))

    @classmethod
    def fit(cls, cases: Floats, setting: Setting) -> Self:
        return cls.of(cases, setting.options.standardize, setting.weights)

    def apply(self, cases: Floats) -> Floats:
        return (cases - self.origin) / self.unit

    def parameters(self) -> dict[str, Parameter]:
        return {
            SUBTRACT: Parameter(self.origin, self.unit),
            DIVIDE: Parameter(self.unit, self.unit),
        }

    def formulas(self, terms: list[Term], cell: ParameterCell) -> list[Term]:
        return [
            term._replace(formula=f"({term.formula}-{cell(SUBTRACT, at)})/{cell(DIVIDE, at)}")
            for at, term in enumerate(terms)
        ]

    def sentence(self, setting: Setting) -> Piece:
        options, several = setting.options, len(setting.variables) > 1
        subject = "Each variable" if several else "The variable"
        if options.distance in BINARY:
            return f"{subject} was coded 1 for present and 0 for absent."
        if options.family.models_categories:
            return ""  # the model's own account says how it takes each variable
        if options.distance == "gower":
            return _gower_sentence(setting.variables)
        if options.standardize == "none":
            return "The scores were not standardized."
        if options.standardize == "range":
            return f"{subject} was rescaled to run from 0 to 1."
        by_distance = several and not options.family.is_model
        purpose = " so that all would carry the same weight" if by_distance else ""
        return say(f"{subject} was converted to *z* scores{purpose}.")

    def in_r(self, names: list[str], setting: Setting) -> list[str]:
        if setting.options.distance != "gower":
            kind = setting.options.standardize
            return [_IN_R[kind]] if setting.is_plain or kind == "none" else _IN_R_BY_ANSWERS[kind]
        # R's daisy divides by the range itself, and knows categories by their type.
        return [f"x${name} <- factor(x${name})" for name in compress(names, setting.are_codes)]

    def in_spss(self, names: list[str], setting: Setting) -> list[str]:
        """The results get the names with a Z in front, as SPSS's own z scores do."""
        if setting.options.standardize == "none":
            return []
        if setting.options.standardize == "z":
            return spss_command("DESCRIPTIVES VARIABLES=", *names, "/SAVE")
        lows, highs = (f"{end}1 TO {end}{len(names)}" for end in ("low", "high"))
        scaled = ("Z" + name for name in names)
        return [
            "COMPUTE whole = 1.",
            *spss_command(
                "AGGREGATE /OUTFILE=* MODE=ADDVARIABLES /BREAK=whole",
                *separated(f"/{lows} = MIN(", names, ")", ""),
                *separated(f"/{highs} = MAX(", names, ")", ""),
            ),
            *spss_command(
                "DO REPEAT num =", *names, "/z =", *scaled, f"/a = {lows}", f"/b = {highs}"
            ),
            "COMPUTE z = (num - a) / (b - a).",
            "END REPEAT.",
        ]


def _gower_sentence(variables: Sequence[Variable]) -> Text:
    parts = [
        join([series(labels), treatment])
        for kinds, treatment in _GOWER_TREATMENTS.items()
        if (labels := [mention(each.label) for each in variables if each.kind in kinds])
    ]
    return say("We treated {parts}.", parts=join(parts, "; "))


def standardized(cases: Floats, kind: str, weights: Floats | None = None) -> Floats:
    """Simulated cases on their own scale. A rare answer may not vary in them, and has no unit."""
    rule = Standardize.of(cases, kind, weights)
    return replace(rule, unit=np.where(column_ranges(cases) > 0, rule.unit, 1)).apply(cases)
