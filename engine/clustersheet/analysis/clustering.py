"""A sample's solutions for a range of k. What is read from them is computed when asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from clustersheet.analysis.classifier import Classifier
from clustersheet.analysis.naming import name_profiles
from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.checks.choose_k import Comparison, compare
from clustersheet.errors import DataError
from clustersheet.methods import Fit, Method, method_for
from clustersheet.methods.finishing import fit_any_number, with_ties_settled
from clustersheet.methods.models import FittedModel
from clustersheet.options import Options
from clustersheet.options.families import MOST_FOR_A_MATRIX, Family, methods_where
from clustersheet.prepare.dataset import MOST_CASES
from clustersheet.prepare.sample import Sample
from clustersheet.prepare.steps.standardize import Standardize
from clustersheet.reading.grid import column_letter
from clustersheet.runner import Runner, repeatable_sums
from clustersheet.stats import bch
from clustersheet.stats.anova import Group, describe, describe_groups
from clustersheet.stats.moments import column_means


@dataclass(frozen=True)
class Profile:
    name: str
    size: int
    scores: tuple[Group, ...]  # in raw units, for each feature
    z: Floats  # the mean z score on each feature; NaN if nobody in the cluster has it


@dataclass(frozen=True)
class Clustering:
    sample: Sample
    method: Method
    ks: Sequence[int]  # those tried
    fit: Fit

    @cached_property
    @repeatable_sums()
    def comparison(self) -> Comparison:
        return compare(self.sample.points, self.fit, self.sample.metric)

    @cached_property
    def in_tree(self) -> tuple[Ints, Ints]:
        """The used cases that the tree was built from, and the leaf of each."""
        points = self.sample.point_of_case
        if self.fit.sample is None:
            return np.arange(len(points)), points
        cases = self.sample.cases_at(self.fit.sample)
        return cases, np.unique(points[cases], return_inverse=True)[1]

    def chosen_k(self, options: Options) -> int:
        k = options.k or self.fit.preferred_k or self.comparison.best_k
        if k not in self.fit.solutions:
            raise DataError(self.method.why_none(self.fit, [k]))
        return k

    def labels(self, k: int) -> Ints:
        """Each used case's cluster, from 0."""
        return self.fit.solutions[k].labels[self.sample.point_of_case]

    def assignment_rates(self, k: int) -> Floats | None:
        """A row for each of a model's clusters, with the shares of it that are assigned to each."""
        solution, points = self.fit.solutions[k], self.sample.points
        if solution.model is None:
            return None
        probabilities = solution.model.placer.probabilities(points.values)
        return bch.assignment_rates(probabilities, solution.labels, points.mass)

    def classifier(self, k: int) -> Classifier:
        return Classifier.of(self.sample, self.method, self.fit.solutions[k])

    def silhouettes(self, k: int) -> tuple[Floats, Ints]:
        """Each used case's width and neighboring cluster."""
        found = self.comparison.silhouettes
        at = list(self.fit.solutions).index(k), self.sample.point_of_case
        return found.widths[at], found.neighbors[at]

    def profiles(self, k: int) -> list[Profile]:
        """The clusters as they are reported. A model gives its own means and SDs, since those of
        the assigned cases overstate how far overlapping clusters differ."""
        labels, model = self.labels(k), self.fit.solutions[k].model
        if model is None:
            return self.describe(labels, k)
        sample, sizes = self.sample, np.bincount(labels).tolist()
        means, sds = estimates(sample, model)
        rows = zip(sizes, means.tolist(), sds.tolist(), strict=True)
        scores = [tuple(map(Group, repeat(n), *own)) for n, *own in rows]
        if sample.is_reshaped:
            means, _ = _by_probability(sample, model, sample.by_feature(sample.reshaped))
        return self._named(sizes, scores, means)

    def describe(self, labels: Ints, k: int, cases: Flags | slice = slice(None)) -> list[Profile]:
        """Any grouping of some or all of the cases, against the whole sample."""
        sample = self.sample
        weights = None if sample.weights is None else sample.weights[cases]
        if not sample.features:
            sizes = enumerate(np.bincount(labels, minlength=k).tolist())
            return [Profile(f"Group {column_letter(at)}", n, (), np.empty(0)) for at, n in sizes]

        def by_cluster(features: Floats) -> list[tuple[Group, ...]]:
            by_feature = (describe_groups(each, labels, k, weights) for each in features[cases].T)
            return list(zip(*by_feature, strict=True))

        scores = by_cluster(sample.described)
        for_z = by_cluster(sample.by_feature(sample.reshaped)) if sample.is_reshaped else scores
        means = np.array([[group.mean for group in row] for row in for_z])
        return self._named(np.bincount(labels, minlength=k).tolist(), scores, means)

    def _named(
        self, sizes: list[int], scores: list[tuple[Group, ...]], means: Floats
    ) -> list[Profile]:
        """The profiles, given their means after any transform or centering."""
        sample, whole = self.sample, self.sample.overall
        if sample.is_reshaped:
            whole = tuple(
                describe(each, sample.weights) for each in sample.by_feature(sample.reshaped).T
            )
        z = (means - [each.mean for each in whole]) / [each.sd for each in whole]
        # A cluster in which nobody answered a variable is not known to differ on it.
        names = name_profiles(np.nan_to_num(z), sample.features, sample.feature_ranks)
        return [*map(Profile, names, sizes, scores, z, strict=True)]


def estimates(sample: Sample, model: FittedModel) -> tuple[Floats, Floats]:
    """A model's means and SDs on the features, in their own units, a row for each cluster."""
    rule, own = sample.scaling.rules[-1], model.means_and_sds
    if own is None or sample.is_reshaped or not isinstance(rule, Standardize):
        return _by_probability(sample, model, sample.described)
    means, sds = (each[:, sample.column_ranks] for each in own)
    return means * rule.unit + rule.origin, sds * rule.unit


def _by_probability(sample: Sample, model: FittedModel, cases: Floats) -> tuple[Floats, Floats]:
    """Each cluster's means and SDs, in which each case counts by its probability, as in the fit.

    A transform cannot be undone on a mean. Nor do equal spreads after it mean equal ones before.
    """
    order = np.argsort(sample.raw_point_of_case, kind="stable")
    shares = model.placer.probabilities(sample.points.values)[sample.point_of_case[order]].T
    shares *= 1 if sample.weights is None else sample.weights[order]
    means = np.array([column_means(cases[order], own) for own in shares])
    squares = (column_means((cases[order] - m) ** 2, s) for m, s in zip(means, shares, strict=True))
    return means, np.sqrt([*squares])


def cluster(sample: Sample, ks: Sequence[int], options: Options) -> Clustering:
    """Fit the chosen method, unless the data are too many or unfit for it."""
    method = method_for(options, sample.metric.nominal)
    _refuse_too_many(len(sample.rows), options)
    if objection := method.objection_to(sample, ks):
        raise DataError(objection)
    with repeatable_sums():
        fit = fit_any_number(method, sample.points, ks, Runner(options.seed).random("fit"))
        fit = with_ties_settled(method, sample.points, fit)
    if not fit.solutions:
        raise DataError(method.why_none(fit, ks))
    return Clustering(sample, method, ks, fit)


def most_cases(family: Family) -> int:
    return family.most_cases or MOST_CASES


def _refuse_too_many(n_cases: int, options: Options) -> None:
    most, what = most_cases(options.family), f"The method {options.method}"
    if options.compare_linkages and most > MOST_FOR_A_MATRIX:
        most, what = MOST_FOR_A_MATRIX, "Comparing linkages"
    if n_cases > most:
        why = (
            " needs the distance between every two cases, and" if most == MOST_FOR_A_MATRIX else ""
        )
        others = methods_where(lambda f: not f.needs_matrix and most_cases(f) >= n_cases)
        raise DataError(
            f"{what}{why} takes up to {most:,} cases. There are {n_cases:,}. Use {others}, which "
            "take more, or analyze a random sample."
        )
