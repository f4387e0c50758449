"""Latent class models: indicators that are independent within a class, by maximum likelihood.

A categorical indicator, ordered or not, has free probabilities in each class. A continuous one is
normal, with each class's own mean and variance.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.methods.mixtures import em
from clustersheet.methods.mixtures.emissions import LEAST_PROBABILITY, Design, independent_design
from clustersheet.methods.mixtures.identification import n_identified, n_parameters
from clustersheet.methods.models import Assignment, Failure, FittedModel
from clustersheet.methods.placing import MostProbableClass
from clustersheet.prepare.points import Points
from clustersheet.stats.distances import Metric

NAME = "LCA"
# A stage takes the starts that are within a reach of the best log-likelihood to a tolerance.
STAGES = ((math.inf, 2e-5), (1.5, 1e-6), (0.2, 1e-8), (0.0, 1e-11))
ROUGH_STAGES = ((math.inf, 2e-5), (1.5, 1e-6), (0.0, 1e-7))  # where only the gain is wanted
MOST_CYCLES = 5000
FIRST_LOOK = 3  # starts, in a resample
HOPELESS = 4  # times the gain that those find, which no further start would reach
WITHIN_REACH = 2.0  # of log-likelihood, which starts beyond the usual number may well add
SEEDS, SEEDS_SHARE = 2, 0.7  # a class starts as a blend of so many random cases, and of everyone


@dataclass(frozen=True, kw_only=True)
class Classes(FittedModel):
    rule: MostProbableClass
    starts_allowed: tuple[int, int]  # at first, and at most

    @property
    def n_parameters(self) -> int:
        return n_parameters([*map(len, self.rule.answers)], self.k)

    @property
    def is_varying(self) -> bool:
        return True

    @property
    def placer(self) -> MostProbableClass:
        return self.rule

    def sample(self, n: int, random: np.random.Generator) -> Floats:
        classes, columns = random.choice(self.k, n, p=self.proportions), []
        for answers, own in zip(self.rule.answers, self.rule.estimates, strict=True):
            if len(answers):
                bounds = own.cumsum(axis=1)[classes, :-1]
                columns.append(answers[(random.random((n, 1)) > bounds).sum(axis=1)])
            else:
                columns.append(random.normal(own[classes, 0], own[classes, 1]))
        return np.column_stack(columns)

    def refitted(self, points: Points, seed: int, more: Self) -> Sequence[Classes | Failure]:
        """The model that drew the cases is the only start that it needs for them.

        Were that to miss the maximum, the gain would be too large, and the test only stricter. All
        that counts is whether the gain reaches the data's, so the search ends once that is plain.
        """
        cases = replace(CodedCases.of(points, self.rule.metric), stages=ROUGH_STAGES)
        first, _ = more.starts_allowed
        shares = self.rule.probabilities(points.values).T * points.mass
        own = cases.best_from(em.Runs.starting_at(cases.moments_of(shares[None])), (1, 1))
        if isinstance(own, Failure):
            return own, own
        observed, few = more.loglik - self.loglik, min(first, FIRST_LOOK)
        larger = replace(cases, stages=STAGES[:1]).fit(more.k, seed, (few, few))
        if isinstance(larger, Classes):
            gain = larger.loglik - own.loglik
            if not gain < observed < HOPELESS * (gain + WITHIN_REACH):
                return own, larger
        larger = cases.fit(more.k, seed, (first, first))
        if isinstance(larger, Classes) and larger.n_reaching == 1:
            shortfall = observed - (larger.loglik - own.loglik)
            if 0 < shortfall < WITHIN_REACH:
                larger = cases.fit(more.k, seed, more.starts_allowed)
        return own, larger


@dataclass(frozen=True)
class CodedCases:
    """The points with categories coded from 0 and numbers as z scores, ready to be fitted."""

    points: Points
    metric: Metric
    answers: list[Floats]  # for each variable, its categories' values; none if it is continuous
    origins: Floats
    units: Floats
    design: Design
    stages: Sequence[tuple[float, float]] = STAGES

    @classmethod
    def of(cls, points: Points, metric: Metric) -> CodedCases:
        """The variables that the metric takes as nominal are the categorical ones."""
        values, p = points.values.copy(), points.values.shape[1]
        answers, origins, units = [np.empty(0)] * p, np.zeros(p), np.ones(p)
        for at, column in enumerate(values.T):
            given = ~np.isnan(column)
            if not given.any() or (metric.nominal and metric.nominal[at]):
                found, column[given] = np.unique(column[given], return_inverse=True)
                answers[at] = found if len(found) else np.zeros(1)
                continue
            n, mass = int(points.counts[given].sum()), points.mass[given]
            origins[at] = np.average(column[given], weights=mass)
            if np.ptp(column[given]):
                square = np.average((column[given] - origins[at]) ** 2, weights=mass)
                units[at] = math.sqrt(square * n / (n - 1))
            column[:] = (column - origins[at]) / units[at]
        design = independent_design(replace(points, values=values), [*map(len, answers)])
        return cls(points, metric, answers, origins, units, design)

    @property
    def _terms(self) -> Floats:
        """A row for each point."""
        by_point = self.design.terms.transpose(0, 2, 1)
        return by_point.reshape(-1, by_point.shape[2])[: len(self.points)]

    def moments_of(self, shares: Floats) -> Floats:
        return np.ascontiguousarray(shares @ self._terms)

    def fit(self, k: int, seed: int, starts_allowed: tuple[int, int]) -> Classes | Failure:
        """The best fit. More starts are added, as many at a time, while only one has reached it."""
        counts = [*map(len, self.answers)]
        if n_identified(counts, k) < n_parameters(counts, k):
            return Failure(NAME, k, "unidentified")
        if k > 1 and n_parameters(counts, k) >= self.points.n_cases:
            return Failure(NAME, k, "crowded")
        random, (n_starts, most_starts) = np.random.default_rng([seed, k]), starts_allowed
        runs = em.Runs.starting_at(self._random_starts(k, n_starts if k > 1 else 1, random))
        while k > 1 and len(runs.logliks) < most_starts:
            if (best := self._climb(runs)) is None or runs.n_reaching(best) > 1:
                break
            more = em.Runs.starting_at(self._random_starts(k, n_starts, random))
            runs = em.Runs._make(np.concatenate(both) for both in zip(runs, more, strict=True))
        return self.best_from(runs, starts_allowed)

    def _random_starts(self, k: int, count: int, random: np.random.Generator) -> Floats:
        mass, terms = self.points.mass, self._terms
        seeds = random.choice(len(mass), (count, k, SEEDS), p=mass / mass.sum())
        parts = random.dirichlet(np.ones(SEEDS), (count, k))
        blends = (terms[seeds] * parts[..., None]).sum(axis=2) * mass.sum()
        return np.asarray((SEEDS_SHARE * blends + (1 - SEEDS_SHARE) * (mass @ terms)) / k)

    def _climb(self, runs: em.Runs) -> int | None:
        """The best start that converged. A leader that collapses leaves its place to the next."""
        while True:
            n_sound = (~np.isnan(runs.logliks)).sum()
            for reach, tolerance in self.stages:
                highest = np.fmax.reduce(runs.logliks)
                starts: Ints = np.flatnonzero(runs.logliks >= highest - reach)
                em.climb(self.design, runs, starts, tolerance, MOST_CYCLES)
            if len(finished := np.flatnonzero(runs.gains <= tolerance)):
                return int(finished[runs.logliks[finished].argmax()])
            if np.isfinite(runs.logliks).sum() in (0, n_sound):
                return None

    def best_from(self, runs: em.Runs, starts_allowed: tuple[int, int]) -> Classes | Failure:
        k = runs.moments.shape[1]
        if (best := self._climb(runs)) is None:
            return Failure(NAME, k, "collapsed" if np.isnan(runs.logliks).all() else "unconverged")
        if not (assigned := Assignment.of(self._rule(runs.moments[best]), self.points)):
            return Failure(NAME, k, "empty")
        moments = runs.moments[best][assigned.order]
        return Classes(
            name=NAME,
            proportions=moments[:, 0] / moments[:, 0].sum(),
            rule=self._rule(moments),
            starts_allowed=starts_allowed,
            loglik=float(runs.logliks[best]),
            n_cases=self.points.n_cases,
            smallest_n=assigned.smallest_n,
            n_starts=len(runs.logliks),
            n_reaching=runs.n_reaching(best),
            entropy=assigned.entropy,
        )

    def _rule(self, moments: Floats) -> MostProbableClass:
        estimates, sizes = [], moments[:, 0]
        for at, (answered, first, count) in enumerate(self.design.independent.tolist()):
            if count:
                later = moments[:, first : first + count - 1]
                masses = np.column_stack([moments[:, answered] - later.sum(axis=1), later])
                masses = np.maximum(masses, LEAST_PROBABILITY * sizes[:, None])
                estimates.append(masses / masses.sum(axis=1, keepdims=True))
            else:
                means, squares = moments[:, first : first + 2].T / moments[:, answered]
                both = np.column_stack([means, np.sqrt(squares - means**2)])
                estimates.append(both * self.units[at] + [self.origins[at], 0])
        penalties = -2 * np.log(sizes / sizes.sum())
        return MostProbableClass(self.metric, penalties, self.answers, estimates, self.units)
