"""Giving new cases to the clusters of a partition. Where clusters tie, the larger wins."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax

from clustersheet.arrays import Floats, Ints
from clustersheet.compiled import kernel
from clustersheet.prepare.points import Points, sortable
from clustersheet.stats.distances import Metric
from clustersheet.stats.gaps import conditioned
from clustersheet.storable import storable

DISTANCES_AT_A_TIME = 2**20
SAME = 1e-9  # distances closer than this share of their size differ by rounding alone


def with_slack(distances: Floats) -> Floats:
    return distances * (1 + SAME)


def first_nearest(to_clusters: Floats) -> Ints:
    """Each row's lowest column. Rounding settles no tie, so Excel's arithmetic can agree."""
    return np.asarray((to_clusters <= with_slack(to_clusters.min(axis=1))[:, None]).argmax(axis=1))


@dataclass(frozen=True)
class Placer(ABC):
    """A rule that gives each case to the cluster from which it is least distant."""

    metric: Metric

    @property
    @abstractmethod
    def exemplars(self) -> Floats:
        """The centers or cases that the distances are measured from."""

    @abstractmethod
    def distances(self, cases: Floats) -> Floats:
        """A row for each case, and a column for each cluster."""

    @abstractmethod
    def reordered(self, columns: Ints) -> Self:
        """The same rule for cases whose variables stand in another order."""

    def place(self, cases: Floats) -> Ints:
        return first_nearest(self.distances(cases))


class ByProbability(Placer):
    """A model's placer. A distance is −2 ln of a probability, plus a constant of the case's."""

    penalties: Floats  # the part of each cluster's distance that is the same for every case

    def probabilities(self, cases: Floats) -> Floats:
        """A row for each case, with the probability that it belongs to each cluster."""
        return np.asarray(softmax(-self.distances(cases) / 2, axis=1))

    @abstractmethod
    def log_densities(self, cases: Floats) -> Floats:
        """Each case's part in the log-likelihood."""


@storable("nearest center")
@dataclass(frozen=True)
class NearestCenter(Placer):
    centers: Floats  # cluster × variable
    are_cases: bool = False  # as medoids are

    @property
    def exemplars(self) -> Floats:
        return self.centers

    def distances(self, cases: Floats) -> Floats:
        return self.metric.between(self.centers, cases).T

    def reordered(self, columns: Ints) -> Self:
        return replace(
            self, metric=self.metric.reordered(columns), centers=self.centers[:, columns]
        )

    def place(self, cases: Floats) -> Ints:
        labels = super().place(cases)
        # Under Russell and Rao's distance, a medoid can be as near to another as to itself.
        for label, medoid in enumerate(self.centers if self.are_cases else ()):
            labels[(sortable(cases) == sortable(medoid)).all(axis=1)] = label
        return labels


@dataclass(frozen=True)
class NearestCases(Placer):
    """The placer by a cluster's nearest case, or its cases' mean distance. It is never stored."""

    points: Points
    labels: Ints
    on_average: bool

    @property
    def exemplars(self) -> Floats:
        return self.points.values

    def distances(self, cases: Floats) -> Floats:
        order = np.argsort(self.labels, kind="stable")
        members = self.points[order]
        starts = np.searchsorted(self.labels[order], np.arange(self.labels.max() + 1))
        found = np.empty((len(cases), len(starts)))
        step = max(DISTANCES_AT_A_TIME // len(members), 1)
        unknown = self.metric.typical(self.points.values)
        for start in range(0, len(cases), step):
            to_members = self.metric.between(cases[start : start + step], members.values, unknown)
            if self.on_average:
                totals = np.add.reduceat(to_members * members.mass, starts, axis=1)
                found[start : start + step] = totals / np.add.reduceat(members.mass, starts)
            else:
                found[start : start + step] = np.minimum.reduceat(to_members, starts, axis=1)
        return found

    def reordered(self, columns: Ints) -> Self:
        points = replace(self.points, values=self.points.values[:, columns])
        return replace(self, metric=self.metric.reordered(columns), points=points)


@storable("most probable")
@dataclass(frozen=True)
class MostProbable(NearestCenter, ByProbability):
    """The placer by jointly normal densities."""

    whiteners: Floats = field(kw_only=True)  # cluster × variable × variable, upper triangular
    penalties: Floats = field(kw_only=True)  # for each cluster's rarity and spread

    @classmethod
    def of(cls, proportions: Floats, means: Floats, covariances: Floats) -> MostProbable:
        whiteners = _whiteners(covariances)
        penalties = 2 * (_log_spreads(whiteners) - np.log(proportions))
        return cls(
            Metric("euclidean"), means, whiteners=whiteners, penalties=penalties - penalties.min()
        )

    def distances(self, cases: Floats) -> Floats:
        """A case with gaps gets the density of its answers alone."""
        if np.isnan(cases).any():
            precisions = self.whiteners @ self.whiteners.transpose(0, 2, 1)
            found = map(partial(conditioned, cases), self.centers, precisions, strict=True)
            return np.column_stack([both.sum(axis=1) for _, both in found]) + self.penalties
        arrays = (np.ascontiguousarray(a, float) for a in (cases, self.centers, self.whiteners))
        return _whitened_squares(*arrays) + self.penalties

    def reordered(self, columns: Ints) -> Self:
        roots = np.linalg.inv(self.whiteners)[..., columns]
        covariances = np.einsum("kvi,kvj->kij", roots, roots)
        return replace(super().reordered(columns), whiteners=_whiteners(covariances))

    def log_densities(self, cases: Floats) -> Floats:
        # The penalties lack a constant, which is the one that makes the proportions add up to 1.
        constant = logsumexp(_log_spreads(self.whiteners) - self.penalties / 2)
        constant += (~np.isnan(cases)).sum(axis=1) * math.log(math.tau) / 2
        return np.asarray(logsumexp(-self.distances(cases) / 2, axis=1) - constant)


@storable("most probable class")
@dataclass(frozen=True)
class MostProbableClass(ByProbability):
    """The placer by indicators that are independent within a class.

    A gap adds nothing to a distance, and nor does a category that the model never saw.
    """

    penalties: Floats = field()  # −2 ln of each class's share
    answers: Sequence[Floats]  # for each variable, its categories' values; none if it is normal
    # For each variable, a row for each class: its categories' probabilities, or its mean and SD.
    estimates: Sequence[Floats]
    units: Floats  # each variable's SD in the sample, so that densities are those of z scores

    @property
    def exemplars(self) -> Floats:
        return np.empty((0, len(self.units)))

    def distances(self, cases: Floats) -> Floats:
        found = np.tile(self.penalties, (len(cases), 1))
        for column, answers, own in zip(cases.T, self.answers, self.estimates, strict=True):
            if len(answers):
                found += (abs(column[:, None] - answers) < SAME) @ category_costs(own).T
            else:
                means, sds = own.T
                found += np.nan_to_num(((column[:, None] - means) / sds) ** 2 + spread_costs(sds))
        return found

    def reordered(self, columns: Ints) -> Self:
        return replace(
            self,
            metric=self.metric.reordered(columns),
            answers=[self.answers[at] for at in columns],
            estimates=[self.estimates[at] for at in columns],
            units=self.units[columns],
        )

    def log_densities(self, cases: Floats) -> Floats:
        left_out = [
            0.0 if len(answers) else math.log(own[:, 1].min() / unit * math.sqrt(math.tau))
            for answers, own, unit in zip(self.answers, self.estimates, self.units, strict=True)
        ]
        return np.asarray(
            logsumexp(-self.distances(cases) / 2, axis=1) - ~np.isnan(cases) @ left_out
        )


def category_costs(probabilities: Floats) -> Floats:
    return -2 * np.log(probabilities)


def spread_costs(sds: Floats) -> Floats:
    """What a wider curve costs beside the narrowest, so that no distance is below zero."""
    return np.asarray(2 * np.log(sds / sds.min()))


@kernel
def _whitened_squares(cases: Floats, centers: Floats, whiteners: Floats) -> Floats:
    squares = np.zeros((len(cases), len(centers)))
    for case in range(len(cases)):
        for cluster in range(len(centers)):
            for axis in range(centers.shape[1]):
                z = 0.0
                for at in range(axis + 1):
                    z += (cases[case, at] - centers[cluster, at]) * whiteners[cluster, at, axis]
                squares[case, cluster] += z**2
    return squares


def _whiteners(covariances: Floats) -> Floats:
    """The matrices that turn deviations from each center into independent z scores."""
    return np.triu(np.linalg.inv(np.linalg.cholesky(covariances)).transpose(0, 2, 1))


def _log_spreads(whiteners: Floats) -> Floats:
    return np.asarray(-np.log(np.diagonal(whiteners, axis1=1, axis2=2)).sum(axis=1))
