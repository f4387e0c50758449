"""Latent profile analysis: normal mixtures by maximum likelihood, from many starts.

Models have mclust's names. The first letter says whether the profiles' covariance matrices are
Equal or Varying, and a last letter I that the variables are independent within a profile.

Every start gets a short run, and the most promising go on to a tight tolerance. The likelihood
has no upper bound, since a profile can shrink onto a few cases or one answer to an item, so a
start is discarded as soon as a variance falls below the floors in emissions.py. So is one that
settles on the values of a discrete variable (see discreteness.py).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.compiled import coordinates, kernel, squared_distances
from clustersheet.methods.mixtures import em, fiml
from clustersheet.methods.mixtures.discreteness import Discreteness
from clustersheet.methods.mixtures.emissions import Design, joint_design, joint_parameters
from clustersheet.methods.models import Assignment, Failure, FittedModel
from clustersheet.methods.placing import MostProbable
from clustersheet.methods.trees.ward import ward_tree
from clustersheet.options.declaration import LPA_MODELS
from clustersheet.prepare.points import Points
from clustersheet.stats.gaps import drawn_in
from clustersheet.stats.moments import column_means, column_ranges

STARTS_PER_FINALIST = 8
# Tolerances are gains in log-likelihood per case, in a cycle of three EM steps.
SHORT_TOLERANCE, SHORT_CYCLES = 1e-6, 15
TOLERANCE, MOST_CYCLES = 1e-11, 5000
GAPS_TOLERANCE, GAPS_CYCLES = 1e-8, 301
VALUES_PER_PARAMETER = 3  # with fewer, the BIC prefers profiles that are fitted to noise


@dataclass(frozen=True, kw_only=True)
class Mixture(FittedModel):
    """Normal distributions, one for each profile."""

    means: Floats  # k × variable
    covariances: Floats  # k × variable × variable
    # If it was fitted within the flat that centered cases lie on: a point there, and its axes.
    flat: tuple[Floats, Floats] | None = None

    @property
    def is_varying(self) -> bool:
        return _is_varying(self.name)

    @property
    def n_parameters(self) -> int:
        return _n_parameters(self.name, self.k, len(self.means[0]))

    @property
    def means_and_sds(self) -> tuple[Floats, Floats]:
        return self.means, np.sqrt(np.diagonal(self.covariances, axis1=1, axis2=2))

    @property
    def placer(self) -> MostProbable:
        if self.flat is None:
            return MostProbable.of(self.proportions, self.means, self.covariances)
        origin, axes = self.flat
        # No case leaves the flat, and this variance across it leaves each density as it is.
        across = (np.eye(len(origin)) - axes.T @ axes) / math.tau
        covariances = axes.T @ self.covariances @ axes + across
        return MostProbable.of(self.proportions, origin + self.means @ axes, covariances)

    def sample(self, n: int, random: np.random.Generator) -> Floats:
        profiles = random.choice(self.k, n, p=self.proportions)
        cases = random.standard_normal((n, self.means.shape[1]))
        for profile, root in enumerate(np.linalg.cholesky(self.covariances)):
            own = profiles == profile
            cases[own] = self.means[profile] + np.einsum("ij,cj->ci", root, cases[own])
        return cases

    def refitted(self, points: Points, seed: int, more: Self) -> Sequence[Mixture | Failure]:
        return [*fit_mixtures(points, self.name, [self.k, more.k], seed, more.n_starts).values()]


def fit_mixtures(
    points: Points, model: str, ks: Sequence[int], seed: int, n_starts: int
) -> dict[int, Mixture | Failure]:
    """The best fit for each k, which does not depend on the other ks."""
    stream = LPA_MODELS.index(model)
    if not (column_ranges(points.values) > 0).all():
        return {k: Failure(model, k, "collapsed") for k in ks}
    center = column_means(points.values, points.mass)
    spread = np.sqrt(column_means((points.values - center) ** 2, points.mass))
    given = standard = replace(points, values=(points.values - center) / spread)
    if points.has_gaps:  # the starts are tried on drawn answers, and only the best goes on
        standard = replace(given, values=drawn_in(given.values, np.random.default_rng(seed)))
    design = joint_design(standard, _is_correlated(model), _is_varying(model))
    whole = design.products if _is_correlated(model) else np.eye(len(center))
    tree, discreteness = ward_tree(standard), Discreteness.of(standard, whole)

    def fit(k: int) -> Mixture | Failure:
        if k > len(points):
            return Failure(model, k, "empty")
        p = len(center)
        if k > 1 and points.n_cases * p < VALUES_PER_PARAMETER * _n_parameters(model, k, p):
            return Failure(model, k, "crowded")
        random = np.random.default_rng([seed, stream, k])
        # With one profile there is one partition, and its first step is the closed form.
        drawn = _random_partitions(standard, k, n_starts - 1 if k > 1 else 0, random)
        runs = em.begin(design, np.vstack([tree.cut([k]), drawn]), k)
        best = _best_start(design, runs, discreteness)
        if best is None:
            return Failure(model, k, "collapsed" if np.isnan(runs.logliks).all() else "unconverged")
        found = _mixture_at(model, given, design, runs, best)
        if isinstance(found, Failure):
            return found
        return replace(
            found,
            means=center + found.means * spread,
            covariances=found.covariances * np.outer(spread, spread),
            loglik=found.loglik - float(points.mass @ ~np.isnan(points.values) @ np.log(spread)),
        )

    return {k: fit(k) for k in ks}


def without_inferior(attempts: Sequence[Mixture | Failure]) -> list[Mixture | Failure]:
    """A fit that is worse than a special case of its model is not that model's maximum."""

    def is_inferior(fit: Mixture) -> bool:
        return any(
            other.k == fit.k
            and _is_varying(other.name) <= _is_varying(fit.name)
            and _is_correlated(other.name) <= _is_correlated(fit.name)
            and other.loglik > fit.loglik + em.SAME_LOGLIK
            for other in attempts
            if isinstance(other, Mixture)
        )

    return [
        Failure(fit.name, fit.k, "inferior")
        if isinstance(fit, Mixture) and is_inferior(fit)
        else fit
        for fit in attempts
    ]


def _n_parameters(model: str, k: int, p: int) -> int:
    per_matrix = p * (p + 1) // 2 if _is_correlated(model) else p
    return k - 1 + k * p + per_matrix * (k if _is_varying(model) else 1)


def _is_varying(model: str) -> bool:
    return model.startswith("V")


def _is_correlated(model: str) -> bool:
    return not model.endswith("I")


def _best_start(design: Design, runs: em.Runs, discreteness: Discreteness) -> int | None:
    """A finalist that collapses gives its place to the next in line."""

    def drop_locked(starts: Ints) -> None:
        for start in starts[~np.isnan(runs.logliks[starts])]:
            if discreteness.locks(*joint_parameters(design, design.varying, runs.moments[start])):
                runs.logliks[start] = runs.gains[start] = np.nan

    starts = np.arange(len(runs.logliks))
    em.climb(design, runs, starts, SHORT_TOLERANCE, SHORT_CYCLES)
    waiting = np.argsort(-runs.logliks, kind="stable")
    wanted = math.ceil(len(starts) / STARTS_PER_FINALIST)
    finished = starts[:0]
    while len(waiting) and len(finished) < wanted:
        finalists, waiting = np.split(waiting, [wanted - len(finished)])
        drop_locked(finalists)
        em.climb(design, runs, finalists, TOLERANCE, MOST_CYCLES)
        drop_locked(finalists)
        finished = np.append(finished, finalists[runs.gains[finalists] <= TOLERANCE])
    return int(finished[runs.logliks[finished].argmax()]) if len(finished) else None


def _mixture_at(
    model: str, points: Points, design: Design, runs: em.Runs, start: int
) -> Mixture | Failure:
    moments, loglik = runs.moments[start], float(runs.logliks[start])
    k = len(moments)
    means, covariances = joint_parameters(design, design.varying, moments)
    if points.has_gaps:  # on to the full-information maximum
        begun = fiml.moments_of(moments[:, 0], means, covariances[:k])
        further = em.Runs.starting_at(begun[None])
        gapped = fiml.Gapped(np.ascontiguousarray(points.values), points.mass)
        em.climb(design, further, np.arange(1), GAPS_TOLERANCE, GAPS_CYCLES, gapped)
        moments, loglik = further.moments[0], float(further.logliks[0])
        if math.isnan(loglik):
            return Failure(model, k, "collapsed")
        means, covariances = fiml.parameters_of(moments, len(means[0]), design.band, design.varying)
    proportions = moments[:, 0] / moments[:, 0].sum()
    if not (
        assigned := Assignment.of(MostProbable.of(proportions, means, covariances[:k]), points)
    ):
        return Failure(model, k, "empty")
    return Mixture(
        name=model,
        proportions=proportions[assigned.order],
        means=means[assigned.order],
        covariances=covariances[assigned.order],
        loglik=loglik,
        n_cases=points.n_cases,
        smallest_n=assigned.smallest_n,
        n_starts=len(runs.logliks),
        n_reaching=runs.n_reaching(start),
        entropy=assigned.entropy,
    )


def _random_partitions(points: Points, k: int, count: int, random: np.random.Generator) -> Ints:
    """Starts of three kinds in turn, which together find more maxima than any one kind.

    They are k-means++ seeds with the variables weighted at random, k-means++ seeds in a random
    plane, and cases drawn with equal chances. Labels drawn wholly at random do worse: all their
    profiles begin alike, and part too slowly for a short run.
    """
    p = points.values.shape[1]
    views = np.tile(np.eye(p), (count, 1, 1))
    views[0::3] *= random.standard_normal(views[0::3].shape) ** 2
    views[1::3] = random.standard_normal(views[1::3].shape) * (np.arange(p) < 2)[:, None]
    apart = np.arange(count) % 3 < 2
    at = coordinates(points.values)
    return _around_seeds(at, points.mass, views, apart, random.random((count, k)))


@kernel
def _around_seeds(at: Floats, weights: Floats, views: Floats, apart: Flags, draws: Floats) -> Ints:
    """Label points by the nearest of k cases in each view, favoring distant ones if `apart`."""
    n_points = len(weights)
    labels = np.zeros((len(views), n_points), np.int64)
    squares, bounds = np.empty(n_points), np.empty(n_points)
    for start, view in enumerate(views):
        seen, nearest = _project(view, at), np.full(n_points, np.inf)
        for label, draw in enumerate(draws[start]):
            total, by_distance = 0.0, apart[start] and label > 0
            for point in range(n_points):
                total += weights[point] * (nearest[point] if by_distance else nearest[point] > 0)
                bounds[point] = total
            seed = int(np.searchsorted(bounds, (1 - draw) * total))
            squared_distances(seen, seed, seen, 0, n_points, squares)
            for point in range(n_points):
                if squares[point] < nearest[point]:
                    labels[start, point], nearest[point] = label, squares[point]
    return labels


@kernel
def _project(view: Floats, at: Floats) -> Floats:
    seen = np.zeros_like(at)
    for axis, variable in np.ndindex(view.shape):
        loading = view[axis, variable]
        if loading != 0:
            for point in range(at.shape[1]):
                seen[axis, point] += loading * at[variable, point]
    return seen
