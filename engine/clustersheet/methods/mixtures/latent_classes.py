"""Latent class analysis as a method."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clustersheet.errors import listed, quoted
from clustersheet.methods.interface import Fit, Method, Solution
from clustersheet.methods.mixtures.by_likelihood import ByLikelihood, best_by_bic, why_all_failed
from clustersheet.methods.mixtures.classes import CodedCases
from clustersheet.methods.mixtures.identification import n_identified, n_parameters
from clustersheet.methods.models import Failure, FittedModel
from clustersheet.prepare.points import Points
from clustersheet.prepare.sample import Sample

MOST_STARTS = 200  # unless the user sets their number
RERUN_STARTS = 6, 60  # at first and at most, on halves and resamples
MANY_TIES = 0.1  # the share of cases at one value of a continuous indicator
MOST_CATEGORIES = 600  # of all the indicators together


@dataclass(frozen=True)
class LatentClasses(ByLikelihood):
    is_rerun: bool = False
    has_baselines = False  # shuffled answers are one class, which the bootstrap test already tries

    @property
    def most_starts(self) -> int:
        return self.options.starts or MOST_STARTS

    def fit(self, points: Points, ks: Sequence[int], random: np.random.Generator) -> Fit:
        cases, seed = CodedCases.of(points, self.metric), int(random.integers(2**63))
        allowed = self.n_starts, self.most_starts
        if self.is_rerun and not self.options.starts:
            allowed = RERUN_STARTS
        return best_by_bic([cases.fit(k, seed, allowed) for k in ks], points)

    def held_at(self, solution: Solution) -> Method:
        return replace(self, is_rerun=True)

    def objection_to(self, sample: Sample, ks: Sequence[int]) -> str | None:
        counts = [
            len(np.unique(column[~np.isnan(column)])) if is_category else 0
            for column, is_category in zip(sample.points.values.T, self.metric.nominal, strict=True)
        ]
        if sum(counts) > MOST_CATEGORIES:
            return (
                f"The indicators have {sum(counts):,} categories in all, and the limit for lca is "
                f"{MOST_CATEGORIES}. Merge rare answers, or leave some indicators out."
            )
        k = self.options.k or min(max(ks[0], 2), ks[-1])
        needed, known = n_parameters(counts, k), n_identified(counts, k)
        if known < needed:
            return (
                f"A model with {k} classes has {needed:,} parameters, but the answers to these "
                f"indicators can identify only {known:,}, so many different solutions would fit "
                "equally well. Add indicators" + (", or ask for fewer classes." if k > 2 else ".")
            )
        if k > 1 and (tied := tied_indicators(sample)):
            fit = self.fit(sample.points, [k], np.random.default_rng(self.options.seed))
            if has_collapsed(fit.attempts):
                return f"No model with {k} classes can be fitted. {ties_advice(tied)}"
        return None

    def why_none(self, fit: Fit, ks: Sequence[int]) -> str:
        return f"{why_all_failed(fit, ks, 'classes')} Try fewer classes" + (
            ", look for mistyped numbers, or list columns with many ties as ranks (--ordinal)."
            if has_collapsed(fit.attempts)
            else "."
        )


def has_collapsed(attempts: Iterable[FittedModel | Failure]) -> bool:
    return any(isinstance(each, Failure) and each.reason == "collapsed" for each in attempts)


def tied_indicators(sample: Sample) -> list[str]:
    """The continuous indicators with one value so common that a class could have no other."""
    variables, is_category = sample.dataset.variables, np.array(sample.metric.nominal)
    return [
        variables[at].name
        for at, column in enumerate(sample.raw.T)
        if not is_category[sample.column_ranks[at]]
        and np.unique_counts(column).counts.max() > MANY_TIES * len(column)
    ]


def ties_advice(names: list[str]) -> str:
    return (
        f"So many cases share one value of {listed(map(quoted, names))} that a class can have no "
        "spread. Take such a column as ranks, on Setup or by --ordinal."
    )
