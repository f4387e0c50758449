"""Whether the data hold groups: by valleys in their amounts, or by classes in their categories."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.checks.valleys.borders import Border, borders_in_amounts, gap_score
from clustersheet.checks.valleys.continuum import gain_over_continuum
from clustersheet.checks.valleys.held_out import (
    HIGH_BAR,
    USUAL_BAR,
    Valley,
    deepest_valley,
    eased_bar,
)
from clustersheet.checks.valleys.smoothing import Amounts
from clustersheet.checks.valleys.traits import TraitTest, as_answers, compare_with_traits
from clustersheet.methods import Method
from clustersheet.prepare.points import Points

FEWEST_CASES = 10
FEWEST_CATEGORIES = 3  # variables, from which two classes can be identified
# Chance dips in an even spread part the cases evenly, so groups that are all large need more.
SMALL_GROUP, EVEN_BAR = 0.2, 1.2
GAP_BAR = 2.5  # high, since the clusters were fitted to the cases that are counted


@dataclass(frozen=True)
class ValleyTest:
    valley: Valley
    gain: float  # over the continuum
    bar: float  # that the valley's z must reach
    is_eased: bool = False  # whether the silhouette lowered that
    gap: float | None = None  # the reported clusters' own score, if the verdict rests on that

    @property
    def passes(self) -> bool:
        return self.valley.z >= self.bar or self.gap is not None

    @property
    def rests_on_silhouette(self) -> bool:
        return self.is_eased or self.gap is not None


@dataclass(frozen=True)
class Split:
    """Groups inside one reported cluster."""

    label: int
    columns: tuple[int, ...]  # that hold them, the clearest first


@dataclass(frozen=True)
class Search:
    """What the search found. Columns are those of the points."""

    in_amounts: ValleyTest | None
    in_answers: TraitTest | None
    left_out: tuple[int, ...]  # categories that neither test took
    borders: tuple[Border, ...]
    is_by_traits: bool = False  # whether the borders, and the words, are those of `in_answers`
    missed_in: tuple[int, ...] = ()  # the columns that hold groups which the clusters miss
    splits: tuple[Split, ...] = ()

    @property
    def finds_groups(self) -> bool:
        return any(test and test.passes for test in (self.in_amounts, self.in_answers))


@dataclass(frozen=True)
class Searched:
    """The cases in the two forms that the tests take, and their clusters."""

    are_amounts: Flags  # for each column
    amounts: Amounts | None
    are_answers: Flags
    answers: Floats | None
    weights: Floats
    labels: Ints
    k: int

    @classmethod
    def of(
        cls, points: Points, method: Method, labels: Ints, k: int, random: np.random.Generator
    ) -> Searched:
        """`labels` has one for each point."""
        cases = points.cases()
        weights = np.ones(len(cases)) if points.case_mass is None else points.case_mass
        n_values = np.array([len(np.unique(each[~np.isnan(each)])) for each in points.values.T])
        are_amounts = (n_values > 2) & ~np.array(method.metric.nominal or False)
        are_answers = ~are_amounts & ((~are_amounts).sum() >= FEWEST_CATEGORIES)
        if method.family.models_categories or are_amounts.mean() <= 0.5:
            are_answers[:] = True
        return cls(
            are_amounts,
            Amounts.of(cases[:, are_amounts], weights, random) if are_amounts.any() else None,
            are_answers,
            as_answers(cases, ~are_amounts)[:, are_answers] if are_answers.any() else None,
            weights,
            labels.repeat(points.counts),
            k,
        )

    def search(self, random: np.random.Generator, is_clearer: Callable[[], bool]) -> Search:
        """`is_clearer` tells whether the clusters' silhouette beats those of the reference data."""
        in_amounts, in_answers, borders = None, None, []
        if self.amounts:
            borders = borders_in_amounts(self.amounts, self.labels, self.k, random)
            in_amounts = self._test(
                self.amounts, gap_score(borders, self.k), random, cache(is_clearer)
            )
        if self.answers is not None:
            in_answers = compare_with_traits(self.answers, self.weights, random)
        left_out = np.flatnonzero(~(self.are_amounts | self.are_answers)).tolist()
        return Search(in_amounts, in_answers, tuple(left_out), tuple(borders))

    def _test(
        self,
        amounts: Amounts,
        gap: float,
        random: np.random.Generator,
        is_clearer: Callable[[], bool],
    ) -> ValleyTest:
        gain, smallest_share = gain_over_continuum(amounts, random)
        bar, lower = (USUAL_BAR, eased_bar(len(amounts))) if gain > 0 else (HIGH_BAR, HIGH_BAR)
        valley = deepest_valley(amounts, random, bar, lower)
        if smallest_share >= SMALL_GROUP:
            bar = max(bar, EVEN_BAR)
        # A silhouette that categories went into says nothing of the amounts.
        if valley.z < bar and self.are_amounts.all():
            if valley.z >= lower and is_clearer():
                return ValleyTest(valley, gain, lower, is_eased=True)
            if gap >= GAP_BAR and is_clearer():
                return ValleyTest(valley, gain, bar, gap=gap)
        return ValleyTest(valley, gain, bar)
