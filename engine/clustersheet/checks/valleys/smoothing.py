"""Numbers made ready for the search, so that gaps and the steps of a scale leave no valleys."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustersheet.arrays import Floats, evenly_spaced
from clustersheet.checks.unimodal import MOST_POINTS_OF_AN_ITEM, unimodal_cloud
from clustersheet.prepare.steps.standardize import standardized
from clustersheet.stats.gaps import drawn_in
from clustersheet.stats.moments import median

HEAP, WIDEST_HEAPING = 1.5, 1.5  # times its neighbors' count, and SDs between heaps
COARSE, PILE = 0.25, 0.1  # a step in SDs, and the share of the cases at one value
REFERENCE_CASES = 4000


@dataclass(frozen=True)
class Amounts:
    """The z scores of variables that are amounts, with an answer drawn for each gap."""

    cases: Floats
    weights: Floats

    @classmethod
    def of(cls, cases: Floats, weights: Floats, random: np.random.Generator) -> Amounts:
        whole = drawn_in(cases, random) if np.isnan(cases).any() else cases
        return cls(standardized(np.nan_to_num(whole), "z"), weights / weights.mean())

    def __len__(self) -> int:
        return len(self.cases)

    def smoothed(self, random: np.random.Generator) -> Floats:
        return self._spread(self.cases, random)

    def _spread(self, cases: Floats, random: np.random.Generator) -> Floats:
        return cases + self.steps * random.uniform(-0.5, 0.5, cases.shape)

    @cached_property
    def steps(self) -> Floats:
        return np.array([*map(_step, self.cases.T)])

    @cached_property
    def reference(self) -> Floats | None:
        """Cases from one population with the same steps, floors and ceilings, if there are any.

        Those alone can leave valleys, as between the cases who give 3s throughout and the 4s.
        """
        piles = [
            (self.cases == end).sum(axis=0).max() for end in (self.cases.min(0), self.cases.max(0))
        ]
        if self.steps.max() < COARSE and max(piles) < max(PILE * len(self), 2):
            return None
        some = self.cases[evenly_spaced(len(self), min(len(self), REFERENCE_CASES))]
        draw, random = unimodal_cloud(some, "none"), np.random.default_rng(0)
        drawn = [draw(random) for _ in range(-(-REFERENCE_CASES // len(some)))]
        return self._spread(np.vstack(drawn), random)


def _step(z: Floats) -> float:
    """The usual distance between a variable's values, or between those on which answers heap."""
    values, counts = np.unique(z, return_counts=True)
    if len(values) in (1, len(z)):
        return 0
    beside = (counts[:-2] + counts[2:]) / 2
    excess = counts[1:-1] - beside
    heaps = values[1:-1][(counts[1:-1] > HEAP * beside) & (excess > 3 * np.sqrt(counts[1:-1]))]
    if len(values) > MOST_POINTS_OF_AN_ITEM and len(heaps) > 1:
        apart = float(np.median(np.diff(heaps)))
        if apart < WIDEST_HEAPING:
            return apart
    return median(np.diff(values), np.minimum(counts[1:], counts[:-1]) * 1.0)
