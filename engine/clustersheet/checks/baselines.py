"""The same procedure on reference data, to show what clustering finds when given less to find."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.checks.choose_k import TIE, compare
from clustersheet.checks.unimodal import unimodal_cloud
from clustersheet.methods import Method
from clustersheet.options import Options
from clustersheet.prepare.points import Points, collapse
from clustersheet.prepare.steps.standardize import standardized
from clustersheet.runner import Runner
from clustersheet.stats.gaps import drawn_in
from clustersheet.stats.regression import least_squares

ONE_IN = 20  # how seldom data without groups may beat a baseline
FEWEST_SETS_TO_JUDGE = ONE_IN - 1  # with fewer, even beating every set is not that rare

STEPS = {
    "shuffled": "Clustering shuffled data",
    "normal": "Clustering normal clouds",
    "unimodal": "Clustering unimodal data",
}

Draw = Callable[[np.random.Generator], Floats]


@dataclass(frozen=True)
class Spread:
    median: float
    max: float


@dataclass(frozen=True)
class Baseline:
    """Results by k, over the reference sets that could be given that many clusters."""

    n_sets: int  # that could be clustered at all
    n_scored: dict[int, int]
    silhouette: dict[int, Spread]
    share_between: dict[int, Spread]
    best_by_set: Floats  # each set's highest silhouette at any k

    @property
    def n_failed(self) -> int:
        """The sets that could not be clustered, which the data could. They are left out, since
        to count them as beaten would flatter the data."""
        return len(self.best_by_set) - self.n_sets

    def n_reaching(self, silhouette: float) -> int:
        """How many sets did as well. Like the real data, each may pick its best k."""
        return int((self.best_by_set >= silhouette - TIE).sum())

    def is_beaten_by(self, silhouette: float) -> bool:
        return is_seldom(self.n_reaching(silhouette), self.n_sets)


def is_seldom(n_reaching: int, n_sets: int) -> bool:
    """A Monte Carlo test at the 5% level, so that more sets are not a stricter test."""
    return ONE_IN * (n_reaching + 1) <= n_sets + 1


def run_baselines(
    points: Points,
    method: Method,
    ks: Sequence[int],
    options: Options,
    runner: Runner,
    *,
    numeric: bool,
) -> dict[str, Baseline]:
    """Cluster each kind of reference data. `numeric` says that no variable is a category."""
    if options.matrix or not (options.null_sets and method.has_baselines):
        return {}
    found = {}
    for kind, draw in reference_draws(points, options.standardize, numeric=numeric).items():
        job = partial(score_set, draw, method, ks, weights=points.case_mass)
        found[kind] = summarize(ks, runner.repeat(kind, STEPS[kind], options.null_sets, job))
    return {kind: baseline for kind, baseline in found.items() if baseline.n_sets}


def reference_draws(points: Points, standardize: str, *, numeric: bool) -> dict[str, Draw]:
    """The kinds of reference data that suit these cases."""
    cases = without_gaps(points)
    draws: dict[str, Draw] = {}
    if cases.shape[1] > 1:  # shuffling a lone variable gives the same data again
        draws["shuffled"] = partial(shuffled, cases)
    if numeric and any(len(np.unique(column)) > 2 for column in cases.T):
        draws["normal"] = normal_cloud(cases, standardize)
        draws["unimodal"] = unimodal_cloud(cases, standardize)
    return {kind: like_the_sample(points, cases, draw, standardize) for kind, draw in draws.items()}


def without_gaps(points: Points) -> Floats:
    """The cases from which a reference population is fitted, with an answer drawn for each gap."""
    return drawn_in(points.cases(), np.random.default_rng(0)) if points.has_gaps else points.cases()


def like_the_sample(points: Points, cases: Floats, draw: Draw, standardize: str) -> Draw:
    """Draws that have the sample's own gaps, with their rows in the order of its weights.

    Where the weights rise along some line through the `cases`, they do so in every draw too.
    """
    weights, gaps = points.case_mass, np.isnan(points.cases())
    if weights is None and not points.has_gaps:
        return draw
    slopes = np.zeros(cases.shape[1])
    if weights is not None and np.ptp(weights):
        slopes = least_squares(np.log(weights), cases).slopes
    place = np.argsort(np.argsort(cases @ slopes, kind="stable"))

    def draw_alike(random: np.random.Generator) -> Floats:
        drawn = random.permutation(draw(random))
        drawn = drawn[np.argsort(drawn @ slopes, kind="stable")][place]
        return standardized(np.where(gaps, np.nan, drawn), standardize, weights)

    return draw_alike


def shuffled(cases: Floats, random: np.random.Generator) -> Floats:
    """The cases with each variable shuffled, which keeps its values but not its ties to others."""
    return random.permuted(cases, axis=0)


def normal_cloud(cases: Floats, standardize: str) -> Draw:
    """Draws from one normal distribution with the cases' moments, scaled as they were."""
    n_variables = cases.shape[1]
    correlations = np.corrcoef(cases, rowvar=False).reshape(n_variables, n_variables)
    variances, axes = np.linalg.eigh(correlations)
    # The symmetric root exists for collinear variables too, and ignores the axes' arbitrary signs.
    root = (axes * np.sqrt(variances.clip(0))) @ axes.T * cases.std(axis=0, ddof=1)
    means = cases.mean(axis=0) if standardize == "none" else 0  # the other scalings undo them

    def draw(random: np.random.Generator) -> Floats:
        cloud = random.standard_normal(cases.shape) @ root + means
        return standardized(cloud, standardize)

    return draw


def score_set(
    draw: Draw,
    method: Method,
    ks: Sequence[int],
    random: np.random.Generator,
    weights: Floats | None = None,
) -> Floats:
    """One reference set's silhouette and share between clusters, in a row for each k."""
    cases, metric = draw(random), method.metric
    defined = ~metric.undefined_for(cases)
    cases, weights = cases[defined], None if weights is None else weights[defined]
    scores = np.full((len(ks), 2), np.nan)
    if len(cases) < 2:
        return scores
    points, _ = collapse(cases, weights)
    possible = [k for k in ks if k <= len(points)]
    if possible and (fit := method.fit(points, possible, random)).solutions:
        for k, row in compare(points, fit, metric).candidates.items():
            scores[ks.index(k)] = row.silhouette, row.share_between
    return scores


def summarize(ks: Sequence[int], scores: list[Floats]) -> Baseline:
    widths, shares = np.array(scores).T  # each k × set

    def spread(by_set: Floats) -> Spread:
        scored = by_set[~np.isnan(by_set)]
        if not len(scored):
            return Spread(math.nan, math.nan)
        return Spread(float(np.median(scored)), float(scored.max()))

    return Baseline(
        int((~np.isnan(widths)).any(axis=0).sum()),
        dict(zip(ks, (~np.isnan(widths)).sum(axis=1).tolist(), strict=True)),
        dict(zip(ks, map(spread, widths), strict=True)),
        dict(zip(ks, map(spread, shares), strict=True)),
        np.fmax.reduce(widths, axis=0),
    )
