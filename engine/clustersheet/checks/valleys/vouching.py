"""Whether the reported clusters are the groups that the search found, miss them, or merge some."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.checks.valleys.borders import borders_in_answers
from clustersheet.checks.valleys.continuum import gain_over_continuum
from clustersheet.checks.valleys.held_out import MOST_TO_LOCATE, deepest_valley, locate
from clustersheet.checks.valleys.seeking import Search, Searched, Split
from clustersheet.checks.valleys.smoothing import Amounts
from clustersheet.checks.valleys.traits import compare_with_traits, indicators

FEWEST_TO_SPLIT = 30  # cases in a cluster
SPLIT_BAR, PLAIN_GAIN = 1.5, 5.0  # inside a cluster: a high z, or a high gain and any dip
PLAINLY = 2.0  # the z of a valley between clusters that is surely no fluke
MIXED = 0.5  # the share of two groups that lie alike among the clusters, beyond which they blur
HOLDS = 0.3  # a variable holds groups if its d² is this share of the best one's


def seek_groups(
    data: Searched, random: np.random.Generator, is_clearer: Callable[[], bool]
) -> Search:
    """The search, and what it says of the clusters."""
    found = data.search(random, is_clearer)
    has_valley = bool(found.in_amounts and found.in_amounts.passes)
    has_classes = bool(found.in_answers and found.in_answers.passes)
    if data.answers is not None and (has_classes or (data.are_answers.all() and not has_valley)):
        by_classes = _by_classes(found, data, data.answers, random)
        if not (by_classes.missed_in and has_valley):
            return by_classes
    if data.amounts and has_valley:
        return _by_valleys(found, data, data.amounts, random)
    return _unconfirmed(found)


def _unconfirmed(found: Search, missed_in: Sequence[int] | Ints = ()) -> Search:
    """Clusters lie in any dip that chance made, so their valleys count only beside the search's."""
    borders = (replace(b, kind="unclear") if b.kind == "valley" else b for b in found.borders)
    return replace(
        found, borders=tuple(borders), missed_in=tuple(dict.fromkeys(map(int, missed_in)))
    )


def _by_valleys(
    found: Search, data: Searched, amounts: Amounts, random: np.random.Generator
) -> Search:
    columns = np.flatnonzero(data.are_amounts)
    # A verdict that rests on the clusters' own silhouette is about them.
    is_own = found.in_amounts and found.in_amounts.rests_on_silhouette
    if not (is_own or any(each.z >= PLAINLY for each in found.borders)):
        groups, pairs = _groups_in(amounts, random)
        n_blurred = sum(_are_blurred(groups, pair, data.labels) for pair in pairs)
        are_slices = all(each.kind == "slices" for each in found.borders)
        if pairs and (n_blurred == len(pairs) or (are_slices and n_blurred)):
            return _unconfirmed(found, columns[_holding(amounts.cases, groups, pairs)])
    splits = [
        Split(label, tuple(columns[holding].tolist()))
        for label in range(data.k)
        if len(holding := _split_in(amounts, data.labels == label, random))
    ]
    return replace(found, splits=tuple(splits))


def _by_classes(
    found: Search, data: Searched, answers: Floats, random: np.random.Generator
) -> Search:
    given, item = indicators(answers)
    coded, test = Amounts.of(given, data.weights, random), found.in_answers
    classes = test.classes if test and test.passes else None
    borders = borders_in_answers(
        answers, coded, data.labels, data.k, random, has_groups=bool(classes)
    )
    found = replace(found, borders=tuple(borders), is_by_traits=True)
    if classes is None:
        return found
    columns = np.flatnonzero(data.are_answers)[~np.isnan(answers).all(axis=0)][item]
    groups, pairs = classes.rule.place(answers), [*combinations(range(classes.k), 2)]
    blurred = [pair for pair in pairs if _are_blurred(groups, pair, data.labels)]
    if blurred == pairs:
        return _unconfirmed(found, columns[_holding(coded.cases, groups, pairs)])
    splits = {}
    for pair in blurred:
        own = np.isin(groups, pair)
        label = int(np.bincount(data.labels[own]).argmax())
        if (
            label not in splits
            and compare_with_traits(answers[own], data.weights[own], random, 2).passes
        ):
            holding = columns[_holding(coded.cases, groups, [pair])].tolist()
            splits[label] = Split(label, tuple(dict.fromkeys(holding)))
    return replace(found, splits=tuple(splits[label] for label in sorted(splits)))


def _groups_in(amounts: Amounts, random: np.random.Generator) -> tuple[Ints, list[list[int]]]:
    """Each case's blob, and the pairs of blobs that a valley parts."""
    cases, some = amounts.smoothed(random), random.permutation(len(amounts))[:MOST_TO_LOCATE]
    if (located := locate(cases[some], amounts.weights[some])) is None:
        return np.zeros(len(cases), np.int64), []
    return located.blobs.likeliest(located.sphering.apply(cases)), located.lines[:, :2].tolist()


def _are_blurred(groups: Ints, pair: Sequence[int], labels: Ints) -> bool:
    """Whether two groups are spread over the clusters in much the same way."""
    counts = np.array([np.bincount(labels, groups == each) for each in pair])
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    return bool(shares.min(axis=0).sum() > MIXED)


def _holding(cases: Floats, groups: Ints, pairs: Sequence[Sequence[int]]) -> Ints:
    """The columns in which the pairs of groups differ most for their spread, the clearest first."""
    squares = np.zeros(cases.shape[1])
    for pair in pairs:
        one, other = (cases[groups == each] for each in pair)
        if len(one) and len(other):
            spread = one.var(axis=0) + other.var(axis=0) + 0.1  # so that none is infinite
            squares += (one.mean(axis=0) - other.mean(axis=0)) ** 2 / spread
    order = np.argsort(-squares, kind="stable")
    return np.asarray(order[squares[order] >= HOLDS * squares.max()])


def _split_in(amounts: Amounts, is_own: Flags, random: np.random.Generator) -> Ints:
    """The columns in which some cases hold groups; none if they seem to be one."""
    nothing = np.empty(0, np.int64)
    if is_own.sum() < FEWEST_TO_SPLIT:
        return nothing
    own = Amounts.of(amounts.cases[is_own], amounts.weights[is_own], random)
    gain = gain_over_continuum(own, random).loglik
    bar = 0 if gain >= PLAIN_GAIN else SPLIT_BAR
    if gain <= 0 or deepest_valley(own, random, bar).z < bar:
        return nothing
    groups, pairs = _groups_in(own, random)
    return _holding(own.cases, groups, pairs) if pairs else nothing
