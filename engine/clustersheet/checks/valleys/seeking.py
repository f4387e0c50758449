"""Whether the data hold groups, and whether the reported clusters are those groups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.checks.valleys.borders import Border, borders_in_amounts, borders_in_answers
from clustersheet.checks.valleys.continuum import gain_over_continuum
from clustersheet.checks.valleys.held_out import (
    HIGH_BAR,
    LOW_BAR,
    MOST_TO_LOCATE,
    USUAL_BAR,
    Valley,
    deepest_valley,
    locate,
)
from clustersheet.checks.valleys.smoothing import Amounts
from clustersheet.checks.valleys.traits import (
    TraitTest,
    as_answers,
    compare_with_traits,
    indicators,
)
from clustersheet.methods import Method
from clustersheet.prepare.points import Points

FEWEST_CASES, FEWEST_TO_SPLIT = 10, 30
SPLIT_BAR, PLAIN_GAIN = 1.5, 5.0  # inside a cluster: a high z, or a high gain and any dip
PLAINLY = 2.0  # the z of a valley between clusters that is surely no fluke
MIXED = 0.5  # the share of two groups that lie alike among the clusters, beyond which they blur
HOLDS = 0.4  # a variable holds groups if they explain this share of what they do of the best one


@dataclass(frozen=True)
class ValleyTest:
    valley: Valley
    gain: float  # over the continuum
    bar: float  # that the valley's z must reach

    @property
    def passes(self) -> bool:
        return self.valley.z >= self.bar

    @property
    def rests_on_silhouette(self) -> bool:
        return self.bar == LOW_BAR


@dataclass(frozen=True)
class Split:
    """A valley inside one reported cluster."""

    label: int
    valley: Valley
    columns: tuple[int, ...]  # that hold it, the clearest first


@dataclass(frozen=True)
class Search:
    """What the search found. Columns are those of the points."""

    n: int
    in_amounts: ValleyTest | None
    in_answers: TraitTest | None
    left_out: tuple[int, ...]  # categories that neither test took
    borders: tuple[Border, ...] = ()
    missed_in: tuple[int, ...] = ()  # the columns that hold groups which the clusters miss
    splits: tuple[Split, ...] = ()

    @property
    def finds_groups(self) -> bool:
        return any(test and test.passes for test in (self.in_amounts, self.in_answers))

    @property
    def is_by_traits(self) -> bool:
        """Whether the test of classes against traits is the one to report."""
        if self.in_amounts and self.in_amounts.passes:
            return False
        return self.in_answers is not None


@dataclass(frozen=True)
class Searched:
    """The cases in the two forms that the tests take."""

    are_amounts: Flags  # for each column
    amounts: Amounts | None
    answers: Floats | None
    weights: Floats

    @classmethod
    def of(cls, points: Points, method: Method, random: np.random.Generator) -> Searched:
        cases = points.cases()
        weights = np.ones(len(cases)) if points.case_mass is None else points.case_mass
        n_values = np.array([len(np.unique(each[~np.isnan(each)])) for each in points.values.T])
        are_amounts = (n_values > 2) & ~np.array(method.metric.nominal or False)
        has_answers = method.family.models_categories or are_amounts.mean() <= 0.5
        return cls(
            are_amounts,
            Amounts.of(cases[:, are_amounts], weights, random) if are_amounts.any() else None,
            as_answers(cases, ~are_amounts) if has_answers else None,
            weights,
        )

    def search(self, random: np.random.Generator, *, is_clearer: Callable[[], bool]) -> Search:
        """`is_clearer` tells whether the clusters' silhouette beats those of the reference data."""
        in_amounts = in_answers = None
        if self.amounts:
            gain = round(gain_over_continuum(self.amounts, random), 2)
            bars = (USUAL_BAR, LOW_BAR) if gain > 0 else (HIGH_BAR,)
            valley = deepest_valley(self.amounts, random, *bars)
            # A silhouette that categories went into says nothing of the amounts.
            is_eased = bars[-1] <= valley.z < bars[0] and self.are_amounts.all() and is_clearer()
            in_amounts = ValleyTest(valley, gain, bars[-1] if is_eased else bars[0])
        if self.answers is not None:
            in_answers = compare_with_traits(self.answers, self.weights, random)
        left_out = () if in_answers else tuple(np.flatnonzero(~self.are_amounts).tolist())
        return Search(len(self.weights), in_amounts, in_answers, left_out)


def seek_groups(
    points: Points,
    method: Method,
    labels: Ints,
    k: int,
    random: np.random.Generator,
    *,
    is_clearer: Callable[[], bool],
) -> Search:
    """The search, and what it says of the clusters. `labels` has one for each point."""
    data, labels = Searched.of(points, method, random), labels.repeat(points.counts)
    found = data.search(random, is_clearer=is_clearer)
    if data.answers is not None and found.is_by_traits:
        return _with_classes(found, data, data.answers, labels, k, random)
    if not (data.amounts and found.in_amounts):
        raise ValueError("The cases have neither amounts nor categories.")
    amounts, columns, test = data.amounts, np.flatnonzero(data.are_amounts), found.in_amounts
    borders = borders_in_amounts(amounts, labels, k, random, has_groups=found.finds_groups)
    found = replace(found, borders=tuple(borders))
    if not found.finds_groups:
        return found
    # A verdict that rests on the clusters' own silhouette is about them.
    if not (test.rests_on_silhouette or any(b.z >= PLAINLY for b in borders)):
        groups, pairs = _groups_in(amounts, random)
        if pairs and all(_are_blurred(groups, pair, labels) for pair in pairs):
            return _missed(found, columns[_holding(amounts.cases, groups, pairs[0])])
    splits = (_split_in(amounts, labels, label, columns, random) for label in range(k))
    return replace(found, splits=tuple(filter(None, splits)))


def _with_classes(
    found: Search,
    data: Searched,
    answers: Floats,
    labels: Ints,
    k: int,
    random: np.random.Generator,
) -> Search:
    given, item = indicators(answers)
    coded = Amounts.of(given, data.weights, random)
    borders = borders_in_answers(answers, coded, labels, k, random, has_groups=found.finds_groups)
    found = replace(found, borders=tuple(borders))
    if not (found.finds_groups and found.in_answers and (classes := found.in_answers.classes)):
        return found
    groups = classes.rule.place(answers)
    if all(_are_blurred(groups, (0, other), labels) for other in range(1, classes.k)):
        answered = np.flatnonzero(~np.isnan(answers).all(axis=0))
        return _missed(found, answered[item[_holding(coded.cases, groups, range(classes.k))]])
    return found


def _missed(found: Search, columns: Ints) -> Search:
    borders = (replace(b, kind="unclear") if b.kind == "valley" else b for b in found.borders)
    return replace(found, borders=tuple(borders), missed_in=tuple(dict.fromkeys(columns.tolist())))


def _groups_in(amounts: Amounts, random: np.random.Generator) -> tuple[Ints, list[list[int]]]:
    """Each case's blob, and the pairs of blobs that a valley parts, from the deepest."""
    cases, some = amounts.smoothed(random), random.permutation(len(amounts))[:MOST_TO_LOCATE]
    if (located := locate(cases[some], amounts.weights[some])) is None:
        return np.zeros(len(cases), np.int64), []
    return located.blobs.likeliest(located.sphering.apply(cases)), located.lines[:, :2].tolist()


def _are_blurred(groups: Ints, pair: Sequence[int], labels: Ints) -> bool:
    """Whether two groups are spread over the clusters in much the same way."""
    counts = np.array([np.bincount(labels, groups == each) for each in pair])
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    return bool(shares.min(axis=0).sum() > MIXED)


def _holding(cases: Floats, groups: Ints, compared: Sequence[int]) -> Ints:
    """The columns in which some groups differ most for their spread, the clearest first."""
    parts = [cases[groups == each] for each in compared if (groups == each).any()]
    within = sum(len(part) * part.var(axis=0) for part in parts)
    total = np.vstack(parts).var(axis=0) * sum(map(len, parts))
    explained = (total - within) / (total + 1e-9)
    order = np.argsort(-explained, kind="stable")
    return np.asarray(order[explained[order] >= HOLDS * explained.max()])


def _split_in(
    amounts: Amounts, labels: Ints, label: int, columns: Ints, random: np.random.Generator
) -> Split | None:
    if (is_own := labels == label).sum() < FEWEST_TO_SPLIT:
        return None
    own = Amounts.of(amounts.cases[is_own], amounts.weights[is_own], random)
    if (gain := gain_over_continuum(own, random)) <= 0:
        return None
    bar = 0 if gain >= PLAIN_GAIN else SPLIT_BAR
    if (valley := deepest_valley(own, random, bar)).z < bar:
        return None
    groups, pairs = _groups_in(own, random)
    if not pairs:
        return None
    return Split(label, valley, tuple(columns[_holding(own.cases, groups, pairs[0])].tolist()))
