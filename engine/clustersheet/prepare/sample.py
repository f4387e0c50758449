"""The cases made ready for clustering: complete, on one scale and in canonical order."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.errors import DataError, listed
from clustersheet.options import Options
from clustersheet.prepare.dataset import Dataset
from clustersheet.prepare.pipeline import Pipeline, ScalingRule, Setting
from clustersheet.prepare.points import Points, collapse, column_order
from clustersheet.prepare.selecting import select
from clustersheet.prepare.steps import SCALING_STEPS
from clustersheet.prepare.steps.standardize import Standardize
from clustersheet.reading.table import DataTable
from clustersheet.reading.values.variables import Variable
from clustersheet.runner import repeatable_sums
from clustersheet.stats.anova import Group, describe
from clustersheet.stats.distances import Metric
from clustersheet.stats.mahalanobis import Mahalanobis, mahalanobis
from clustersheet.stats.moments import column_ranges, skewness

SKEWED, MOST_POINTS_OF_A_RATING = 1.5, 12
FEWEST_FOR_A_DIRECTION = {"cosine": 2, "correlation": 3}  # variables; with fewer it is only ±1


@dataclass(frozen=True)
class Feature:
    """What a cluster is described by: a variable's mean, or the share of cases in a category."""

    variable: Variable
    place: int  # the variable's
    code: int | None = None  # the category's

    @property
    def is_share(self) -> bool:
        return not self.variable.is_number

    @property
    def name(self) -> str:
        return self.variable.name + self._category

    @property
    def label(self) -> str:
        return self.variable.label + self._category

    @property
    def _category(self) -> str:
        return "" if self.code is None else f": {self.variable.levels[self.code]}"


@dataclass(frozen=True)
class Sample:
    dataset: Dataset
    order: Ints  # the variables in canonical order
    raw_points: Points
    raw_point_of_case: Ints
    scaling: Pipeline[ScalingRule]  # from the variables to what is clustered, in the user's order
    points: Points
    point_of_case: Ints
    metric: Metric

    @property
    def rows(self) -> Ints:
        return self.dataset.rows

    @property
    def weights(self) -> Floats | None:
        return self.dataset.case_weights

    @cached_property
    def canonical_order(self) -> Ints:
        """The used cases in the order that `points` has them."""
        if self.weights is None:
            return np.argsort(self.point_of_case, kind="stable")
        return np.lexsort((self.weights, self.point_of_case))

    @property
    def is_reshaped(self) -> bool:
        return any(rule.reshapes for rule in self.scaling.rules)

    @cached_property
    def reshaped(self) -> Floats:
        """The used cases after any transform or centering, from which z scores are taken."""
        return Pipeline([rule for rule in self.scaling.rules if rule.reshapes]).apply(self.raw)

    @property
    def raw(self) -> Floats:
        """The used cases, with the variables in the user's order."""
        return self.dataset.values[self.rows]

    @property
    def scaled(self) -> Floats:
        """The used cases as they are clustered."""
        return self.points.values[self.point_of_case]

    @cached_property
    def column_ranks(self) -> Ints:
        return np.argsort(self.order)

    @cached_property
    def z(self) -> Floats:
        """Each used case's z scores, with NaN for a variable that holds categories."""
        order = self.canonical_order
        weights = None if self.weights is None else self.weights[order]
        rule = Standardize.of(np.ascontiguousarray(self.reshaped[order]), "z", weights)
        has_levels = [
            bool(each.levels) or self.dataset.is_matrix for each in self.dataset.variables
        ]
        return np.where(has_levels, np.nan, rule.apply(self.reshaped))

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        if self.dataset.is_matrix:
            return ()
        return tuple(
            Feature(variable, place, code)
            for place, variable in enumerate(self.dataset.variables)
            for code in variable.codes_to_show(self.raw[:, place]) or [None]
        )

    @cached_property
    def feature_ranks(self) -> Ints:
        """Each feature's place in canonical order, for breaking ties."""
        ranks = self.column_ranks[[each.place for each in self.features]]
        return np.argsort(np.argsort(ranks, kind="stable"))

    @cached_property
    def described(self) -> Floats:
        """A column for each feature, with 1s and 0s for a category."""
        return self.by_feature(self.raw)

    def by_feature(self, cases: Floats) -> Floats:
        places = [feature.place for feature in self.features]
        codes = np.array([feature.code for feature in self.features], np.float64)
        columns = cases[:, places]
        return np.where(np.isnan(codes) | np.isnan(columns), columns, columns == codes)

    @cached_property
    def skewed(self) -> list[int]:
        """The places of the features that are amounts with a long tail, whose means mislead."""
        order, weights = self.canonical_order, self.points.case_mass
        return [
            at
            for at, feature in enumerate(self.features)
            if feature.variable.kind == "numeric"
            and abs(skewness(values := self.described[order, at], weights)) > SKEWED
            and len(np.unique(values)) > MOST_POINTS_OF_A_RATING
        ]

    @cached_property
    def overall(self) -> tuple[Group, ...]:
        return tuple(describe(column, self.weights) for column in self.described.T)

    @property
    def predictors(self) -> Floats:
        """The cases for a regression, in which a category's code would mean nothing."""
        if self.dataset.is_matrix:
            return np.empty((len(self.rows), 0))
        if not any(self.metric.nominal):
            return self.points.filled().values[self.point_of_case]
        points, point_of_case = collapse(
            self.described[:, np.argsort(self.feature_ranks)], self.weights
        )
        return points.filled().values[point_of_case]

    @cached_property
    def mahalanobis(self) -> Mahalanobis | None:
        options = self.dataset.reader.options
        is_untested = options.matrix or (options.describe and not options.drop_outliers)
        return None if is_untested else self.mahalanobis_of(self.points)

    def mahalanobis_of(self, points: Points) -> Mahalanobis | None:
        """The Mahalanobis distances on the variables that are numbers, if there are any."""
        numeric = [self.dataset.variables[place].kind == "numeric" for place in self.order]
        values = points.values[:, numeric]
        if points.has_gaps and self.dataset.reader.options.center_cases:
            values = values[:, :-1]  # the last follows from the others, which gaps would hide
        if not (column_ranges(values) > 0).any():
            return None
        with repeatable_sums():
            return mahalanobis(values, points.counts, points.mass)

    @property
    def is_outlier(self) -> Flags:
        """Whether each used case is an outlier."""
        flags = self.mahalanobis.flags if self.mahalanobis else np.zeros(len(self.points), bool)
        return flags[self.point_of_case]

    def without_outliers(self, options: Options) -> Sample:
        """The other cases, standardized afresh."""
        dataset = replace(
            self.dataset, outliers=tuple(np.unique(self.rows[self.is_outlier]).tolist())
        )
        dataset.refuse_constants()
        return prepare_dataset(dataset, options)

    def distances(self) -> Floats:
        """The distance between every two used cases. Each is at 0 from itself, if not its twin."""
        matrix = self.metric.between(
            self.scaled, self.scaled, self.metric.typical(self.points.values)
        )
        np.fill_diagonal(matrix, 0)
        return matrix

    def cases_at(self, places: Ints) -> Ints:
        """The used cases that stand at these places in canonical order, in the source's order."""
        return np.sort(self.canonical_order[places])

    def scale(self, cases: Floats) -> Floats:
        """Any cases' variables as they are clustered: on this sample's scale, and in its order."""
        return self.scaling.apply(cases)[:, self.order]


def prepare(table: DataTable, options: Options, *, screen: bool = True) -> Sample:
    sample = prepare_dataset(select(table, options, screen=screen), options)
    return sample.without_outliers(options) if options.drop_outliers else sample


def prepare_dataset(dataset: Dataset, options: Options) -> Sample:
    rows, weights = dataset.rows, dataset.case_weights
    order = column_order(dataset.values[rows], [each.name for each in dataset.variables])
    raw_points, raw_point_of_case = collapse(dataset.values[rows][:, order], weights)
    # Fitted on the cases in canonical order, so that sorting the rows changes no digit.
    in_order = raw_points.cases()[:, np.argsort(order)]
    setting = Setting(
        dataset.reader, dataset.variables, options, dataset.min_answered, raw_points.case_mass
    )
    scaling = Pipeline.fit(SCALING_STEPS, in_order, setting)
    metric = Metric(options.distance, tuple(np.array(setting.are_codes)[order].tolist()))
    points, point_of_case = collapse(scaling.apply(dataset.values[rows])[:, order], weights)
    sample = Sample(
        dataset, order, raw_points, raw_point_of_case, scaling, points, point_of_case, metric
    )
    if metric.name in FEWEST_FOR_A_DIRECTION:
        _refuse_cases_without_direction(sample)
    return sample


def _refuse_cases_without_direction(sample: Sample) -> None:
    name, dataset = sample.metric.name, sample.dataset
    if len(dataset.variables) < FEWEST_FOR_A_DIRECTION[name]:
        raise DataError(
            f"The {name} distance needs at least {FEWEST_FOR_A_DIRECTION[name]} clustering "
            "variables. Add some, or choose another distance."
        )
    is_flat = sample.metric.lacks_direction(sample.raw, sample.scaled, sample.points.values)
    if cases := np.unique(sample.rows[is_flat]).tolist():
        fault = "the same score on every variable" if name == "correlation" else "only zeros"
        raise DataError(
            f"The {name} distance is undefined for a case that has {fault}, as given or once "
            f"standardized: {listed(map(dataset.name_case, cases))}. Leave such cases out, or "
            "choose another distance."
        )
