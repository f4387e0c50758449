"""Giving new cases to a solution's clusters, from the columns as they are read."""

from dataclasses import dataclass, replace

import numpy as np

from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.methods import Method, Solution
from clustersheet.methods.placing import SAME, ByProbability, Placer, with_slack
from clustersheet.prepare.dataset import has_enough
from clustersheet.prepare.pipeline import Pipeline, Rule, ScalingRule
from clustersheet.prepare.sample import Sample
from clustersheet.storable import storable

UNPLACED = -1


@dataclass(frozen=True)
class Placement:
    labels: Ints  # UNPLACED for a case that `can_place` rules out
    is_far: Flags | None = None  # from every cluster, where the classifier can tell
    probabilities: Floats | None = None  # of the cluster that was chosen


@storable("classifier")
@dataclass(frozen=True)
class Classifier:
    """The sample's own pipelines, and then the method's placer, all in the user's order."""

    scoring: Pipeline[Rule]
    scaling: Pipeline[ScalingRule]
    placer: Placer
    limits: Floats | None = None  # each cluster's distance to its farthest case
    min_answered: float = 1.0  # the share of the variables that a case needs

    @classmethod
    def of(cls, sample: Sample, method: Method, solution: Solution) -> Classifier:
        placer = method.placer(sample.points, solution).reordered(sample.column_ranks)
        return cls(
            sample.dataset.scoring, sample.scaling, placer, None, sample.dataset.min_answered
        )

    def scaled(self, read: Floats) -> Floats:
        return self.scaling.apply(self.scoring.apply(read))

    def place(self, read: Floats) -> Placement:
        """The clusters of some cases, which have a column for each input."""
        placer, values = self.placer, self.scoring.apply(read)
        scaled = self.scaling.apply(values)
        usable = can_place(values, scaled, placer, self.min_answered)
        cases, labels = scaled[usable], np.full(len(read), UNPLACED)
        labels[usable] = placer.place(cases)
        is_far = chances = None
        if self.limits is not None:
            is_far = np.zeros(len(read), bool)
            is_far[usable] = (placer.distances(cases) > with_slack(self.limits)).all(axis=1)
        if isinstance(placer, ByProbability):
            chances = np.full(len(read), np.nan)
            chances[usable] = placer.probabilities(cases).max(axis=1)
        return Placement(labels, is_far, chances)

    def with_limits(self, read: Floats, labels: Ints) -> Classifier:
        """The classifier that also knows how far out the analyzed cases lie."""
        distances = self.placer.distances(self.scaled(read))
        # A lone case is at its center only up to rounding, which differs between programs.
        limits = np.full(distances.shape[1], SAME * distances[np.isfinite(distances)].mean())
        own = distances[np.arange(len(labels)), labels]
        np.maximum.at(limits, labels, np.nan_to_num(own, posinf=0))
        return replace(self, limits=limits)


def can_place(values: Floats, scaled: Floats, placer: Placer, min_answered: float) -> Flags:
    """Which cases answered enough, suit every rule, and have a direction if one is needed."""
    usable = has_enough(values, min_answered) & ~np.isinf(scaled).any(axis=1)
    usable[usable] = ~placer.metric.lacks_direction(
        values[usable], scaled[usable], placer.exemplars
    )
    return usable
