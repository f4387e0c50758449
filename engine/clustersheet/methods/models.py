"""What any fitted probability model has, whatever it says of the cases within a cluster."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import entr, softmax

from clustersheet.arrays import Floats, Ints
from clustersheet.methods.numbering import size_ranks
from clustersheet.methods.placing import ByProbability, first_nearest
from clustersheet.prepare.points import Points

# Why a fit can fail, in words.
FAILURES = {
    "collapsed": "a variance collapsed",
    "unconverged": "it did not converge",
    "empty": "one of them was empty",
    "crowded": "there were too few cases for its parameters",
    "inferior": "it fit worse than a special case of itself",
    "unidentified": "it had more parameters than the answers could identify",
}


@dataclass(frozen=True, kw_only=True)
class FittedModel(ABC):
    """A fit on the scale of the points. The cluster that is most probable most often is first."""

    name: str  # of the model, among those that the method tries
    proportions: Floats  # k
    loglik: float
    n_cases: int
    smallest_n: int  # the cases whose most probable cluster is the last
    n_starts: int
    n_reaching: int  # starts seen to reach this log-likelihood; others may have been cut short
    entropy: float  # as in Mplus: 1 if every case's cluster is certain, and NaN for one cluster

    @property
    def k(self) -> int:
        return len(self.proportions)

    @property
    @abstractmethod
    def n_parameters(self) -> int: ...

    @property
    def means_and_sds(self) -> tuple[Floats, Floats] | None:
        """Each cluster's on each variable, if all the variables are numbers."""
        return None

    @property
    @abstractmethod
    def is_varying(self) -> bool:
        """Whether the clusters may differ in their spreads."""

    @property
    @abstractmethod
    def placer(self) -> ByProbability: ...

    @abstractmethod
    def sample(self, n: int, random: np.random.Generator) -> Floats:
        """Cases drawn from the model."""

    @abstractmethod
    def refitted(self, points: Points, seed: int, more: Self) -> Sequence[FittedModel | Failure]:
        """This model and `more`, which has one cluster more, fitted to cases drawn from this."""

    @property
    def aic(self) -> float:
        return self._penalized(2)

    @property
    def bic(self) -> float:
        return self._penalized(math.log(self.n_cases))

    @property
    def sabic(self) -> float:
        """Sclove's (1987) sample-size adjusted BIC."""
        return self._penalized(math.log((self.n_cases + 2) / 24))

    def _penalized(self, per_parameter: float) -> float:
        return -2 * self.loglik + per_parameter * self.n_parameters


class Assignment(NamedTuple):
    """What a model's most probable clusters are like."""

    order: Ints  # of the clusters, from the largest
    smallest_n: int
    entropy: float

    @classmethod
    def of(cls, placer: ByProbability, points: Points) -> Assignment | None:
        """None if some cluster is no case's most probable."""
        distances = placer.distances(points.values)
        k, labels = distances.shape[1], first_nearest(distances)
        if not (sizes := np.bincount(labels, points.counts, k)).all():
            return None
        doubts = entr(softmax(-distances / 2, axis=1)).sum(axis=1)
        doubt = float(np.average(doubts, weights=points.mass))
        order = np.argsort(size_ranks(labels, points.counts, k))
        return cls(order, int(sizes.min()), 1 - doubt / math.log(k) if k > 1 else math.nan)


@dataclass(frozen=True)
class Failure:
    """A model that could not be fitted with k clusters."""

    name: str
    k: int
    reason: str


@dataclass(frozen=True)
class LikelihoodRatio:
    statistic: float  # twice the gain in log-likelihood
    p: float  # NaN if too few resamples were usable
    n_resamples: int  # those that p rests on: the usable ones, up to an early stop
    n_failed: int = 0  # the others that were tried

    @property
    def at_floor(self) -> bool:
        """Whether no resample reached the statistic, so that p is as low as their number allows."""
        return self.p == 1 / (1 + self.n_resamples)
