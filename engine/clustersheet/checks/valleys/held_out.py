"""Valleys that are located on some cases and counted on the others.

Clustering finds some dip in any sample, but cases that had no say in it fall there as often as the
population has it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.checks.valleys.blobs import Blobs, Sphering, rough_blobs
from clustersheet.checks.valleys.lines import (
    WIDTHS,
    WINDOWS,
    places_on_line,
    spanning_lines,
    weight_below,
)
from clustersheet.checks.valleys.smoothing import Amounts

FOLDS, MOST_TO_LOCATE, TURNS = 8, 600, 5
# The z that a valley needs: at the least, usually, and if a continuum fits as well.
LOW_BAR, USUAL_BAR, HIGH_BAR = -1.5, 0.65, 3.0
SMALL_SAMPLES = 100, 300  # the bar can be lowest up to the first, and not lowered from the second
MOST_REPEATS, CLOSE = 3, 1.5  # with other folds, while z is this close to its bar
DEPTH = 0.9  # a middle this dense is no valley, so that a ripple never becomes significant
EMPTY = 0.15  # and one this thin is bridged by no curve
PER_PARAMETER = 1.5  # of log-likelihood, by which finer blobs must win to rule out coarser ones
PER_LINE, PER_BLOB = 1.0, 0.25  # of z, for what chance adds on the cases that located a valley


@dataclass(frozen=True)
class Located:
    """Lines along which valleys are expected."""

    sphering: Sphering
    blobs: Blobs
    lines: Ints  # each is two blobs and a row of WINDOWS

    def places(self, cases: Floats) -> list[Floats]:
        """The cases' places on each line."""
        scores = self.sphering.apply(cases) @ self.blobs.pulls.T
        return [places_on_line(self.blobs.products, scores, *ends) for ends in self.lines[:, :2]]

    def in_windows(self, cases: Floats, *weights: Floats) -> Floats:
        """For each kind of weight and each line, its sum in each of the three windows."""
        places = self.places(cases)
        below = np.array([[weight_below(own, each) for own in places] for each in weights])
        edges = WINDOWS[self.lines[:, 2]]
        return np.diff(below[:, np.arange(len(edges))[:, None], edges])[..., ::2]


class Fold(NamedTuple):
    located: Located
    cases: Floats  # those that were held out
    weights: Floats


class Valley(NamedTuple):
    z: float  # standard errors by which the middle is scarcer than the thinner side, as printed
    density: float  # of the middle, as a share of that side's; NaN if that is empty


def eased_bar(n: int) -> float:
    """The z that will do when all else points to groups. Few cases seldom show a valley."""
    return round(float(np.interp(n, SMALL_SAMPLES, (LOW_BAR, USUAL_BAR))), 2)


def locate(cases: Floats, weights: Floats) -> Located | None:
    """The valleys that look deepest, among blobs that are fine enough to follow any curve.

    No curve leads across empty space. Coarser blobs will do there, as for a wide group beside a
    narrow one, which finer blobs would cut up.
    """
    sphering = Sphering.of(cases, weights)
    sphered = sphering.apply(cases)
    found = rough_blobs(cases, sphered, weights, TURNS)
    fits = [(len(each.sizes), each.penalized(PER_PARAMETER)) for each in found]
    best, chosen = -np.inf, None
    for blobs, (k, fit) in zip(found, fits, strict=True):
        lines, zs = spanning_lines(blobs, sphered @ blobs.pulls.T, weights)
        pooled = np.cumsum(zs[::-1] - PER_LINE) / np.sqrt(np.arange(len(zs)) + 1) - PER_BLOB * k
        if not len(zs) or pooled.max() <= best:
            continue
        located = Located(sphering, blobs, lines[::-1][: pooled.argmax() + 1])
        is_coarse = any(finer > k and other > fit for finer, other in fits)
        if not is_coarse or _are_empty(Fold(located, cases, weights)):
            best, chosen = pooled.max(), located
    return chosen


def _are_empty(fold: Fold) -> bool:
    _, _, middle, sides = tally(fold, None).transpose(1, 0, 2)
    return bool((middle + 1 <= EMPTY * sides).all())


def folds(
    amounts: Amounts,
    random: np.random.Generator,
    located_on: Callable[[Floats, Ints], Located | None],
) -> Iterator[Fold]:
    """Each case is held out once. `located_on` gets the other cases, and their places."""
    cases = amounts.smoothed(random)
    parts = np.array_split(random.permutation(len(cases)), min(FOLDS, len(cases)))
    for at, held in enumerate(parts):
        others = np.concatenate(parts[at + 1 :] + parts[:at])[:MOST_TO_LOCATE]
        if located := located_on(cases[others], others):
            yield Fold(located, cases[held], amounts.weights[held])


def tally(fold: Fold, reference: Floats | None) -> Floats:
    """For each line, four sums against each of its two sides, which add up over lines and folds.

    They are the middle's shortfall, the variance of that, and the middle's and the side's cases
    for an equal width. As far as the `reference` cases have a valley too, it does not count.
    """
    counts, squares = fold.located.in_windows(fold.cases, fold.weights, fold.weights**2)
    widths = WIDTHS[fold.located.lines[:, 2]]
    level = widths[:, [1]] / widths[:, ::2]
    odds = level
    if reference is not None:
        expected = fold.located.in_windows(reference, np.ones(len(reference)))[0] + 1
        dip = (expected[:, [1]] / expected[:, ::2] / level).max(axis=1, keepdims=True)
        odds = level * dip.clip(max=1)
    share = DEPTH * odds / (1 + DEPTH * odds)
    middle, sides = counts[:, [1, 1]], counts[:, ::2]
    variance = (squares[:, [1]] + squares[:, ::2]) * share * (1 - share)
    return np.stack([(middle + sides) * share - middle, variance, middle, sides * level], axis=1)


def valley_of(repeats: Floats) -> Valley:
    """The valley that the tallies of several repeats show on average."""
    shortfall, variance, middle, sides = repeats.transpose(1, 0, 2)
    z = (shortfall / np.sqrt(variance + 0.5)).min(axis=1).mean()
    thinner = sides.sum(axis=0).min()
    return Valley(round(float(z), 2), float(middle[:, 0].sum() / thinner) if thinner else np.nan)


def deepest_valley(amounts: Amounts, random: np.random.Generator, *bars: float) -> Valley:
    """How scarce held-out cases are in the valleys that the other cases suggest.

    `bars` are those that the result may be held against. Near them, it is made more precise.
    """
    repeats: list[list[Fold]] = []

    def counted(reference: Floats | None) -> Valley:
        sums = np.zeros((len(repeats), 4, 2))
        for total, own in zip(sums, repeats, strict=True):
            total += sum(tally(fold, reference).sum(axis=0) for fold in own)
        return valley_of(sums)

    while True:
        repeats.append(
            [*folds(amounts, random, lambda cases, at: locate(cases, amounts.weights[at]))]
        )
        valley = counted(None)
        if valley.z > min(bars) - CLOSE and amounts.reference is not None:
            valley = counted(amounts.reference)
        if len(repeats) == MOST_REPEATS or all(abs(valley.z - bar) > CLOSE for bar in bars):
            return valley
