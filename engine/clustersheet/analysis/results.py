"""All that one analysis found. Variables are in the user's order, and rows in the source's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from clustersheet.analysis.checked_cases import Subsample
from clustersheet.analysis.clustering import Clustering
from clustersheet.analysis.reruns import CompleteOnly, DecidingTail, SecondSample, WithoutOutliers
from clustersheet.analysis.stray_cases import Stray
from clustersheet.arrays import Flags, Floats, Ints
from clustersheet.checks.baselines import Baseline
from clustersheet.checks.choose_k import Candidate, Comparison, Jump
from clustersheet.checks.evidence import Evidence
from clustersheet.checks.indices import Criteria
from clustersheet.checks.local_independence import Residual, bivariate_residuals
from clustersheet.checks.membership import Membership
from clustersheet.checks.outcome_tests import CategoricalOutcome, NumericOutcome, OutcomeResult
from clustersheet.checks.replication import Replication
from clustersheet.checks.resampling import Bootstrap
from clustersheet.checks.short_form import ShortForm
from clustersheet.checks.valleys.seeking import Search
from clustersheet.methods import Fit, Method, Solution
from clustersheet.methods.models import LikelihoodRatio
from clustersheet.options import Options
from clustersheet.options.families import Family
from clustersheet.prepare.dataset import Dataset
from clustersheet.prepare.pipeline import Setting
from clustersheet.prepare.points import Points
from clustersheet.prepare.sample import Feature, Sample
from clustersheet.reading.values.variables import Variable
from clustersheet.stats.agreement import Agreement
from clustersheet.stats.anova import Group, describe_groups
from clustersheet.stats.survey import effective_n


@dataclass(frozen=True)
class Cluster:
    number: int  # from 1, largest first
    code: str  # belongs to this cluster of this solution alone
    automatic_name: str
    typed_name: str | None
    size: int
    share: float  # of the cases, by any sampling weights
    medians: dict[int, float]  # by the place of each skewed feature
    scores: tuple[Group, ...]  # in raw units, for each feature
    z: Floats  # its mean z score on each feature
    silhouette: float
    n_negative: int  # cases with a negative silhouette
    strays: tuple[Stray, ...] = ()  # the cases that make it no group, if it is none

    @property
    def name(self) -> str:
        return self.typed_name or self.automatic_name


@dataclass(frozen=True)
class Cases:
    """The cases that were used."""

    rows: Ints  # their places among the data rows
    points: Ints
    z: Floats
    labels: Ints  # from 0
    silhouettes: Floats
    neighbors: Ints


@dataclass(frozen=True)
class Linkage:
    """One of the linkages that are compared, cut into as many clusters as the others."""

    results: Results
    cophenetic: float


@dataclass(frozen=True)
class Results:
    source_name: str
    options: Options
    clustering: Clustering
    fingerprint: str
    k: int
    jump: Jump | None
    cases: Cases
    clusters: tuple[Cluster, ...]
    correlations: Floats  # of the variables that are numbers, then the numeric outcomes
    outcomes: tuple[OutcomeResult, ...]
    membership: Membership | None  # if there are predictors
    possible_copies: dict[str, str]  # by an outcome's label, what it may have been made from
    likelihood_ratios: dict[int, LikelihoodRatio]  # of each k against one fewer
    linkages: dict[str, Linkage]
    # With one cluster, none of these is run.
    baselines: dict[str, Baseline] = field(default_factory=dict)
    subsample: Subsample | None = None  # on which the checks were run, if not on all the cases
    search: Search | None = None  # for groups, whatever the method
    criteria: Criteria = field(default_factory=lambda: Criteria({}, {}, {}))
    replication: Replication = field(default_factory=Replication)
    bootstrap: Bootstrap | None = None
    tie_breaks: tuple[Agreement, ...] = ()
    without_outliers: WithoutOutliers | None = None
    second: SecondSample | None = None
    complete_only: CompleteOnly | None = None  # if incomplete cases were kept
    tail: DecidingTail | None = None
    short_form: ShortForm | None = None
    rivals: dict[str, Results | str] = field(default_factory=dict)  # by method; or why it failed
    shows_ids: bool = True  # whether a report of them may label cases by their ids

    def case_id(self, case: int) -> str:
        """A data row's id, or nothing where it has none or ids may not be shown."""
        return self.dataset.case_id(case) if self.shows_ids else ""

    def row_number(self, case: int) -> int:
        """A data row's number on its sheet. Its case number is `case + 1`."""
        table = self.dataset.table
        return table.grid.row_number(table.rows[case])

    @property
    def groups(self) -> list[Cluster]:
        return [each for each in self.clusters if not each.strays]

    @property
    def stray_clusters(self) -> list[Cluster]:
        return [each for each in self.clusters if each.strays]

    @property
    def sample(self) -> Sample:
        return self.clustering.sample

    @property
    def dataset(self) -> Dataset:
        return self.sample.dataset

    @property
    def points(self) -> Points:
        return self.sample.points

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.sample.features

    @property
    def overall(self) -> tuple[Group, ...]:
        """The whole sample's mean and SD on each feature."""
        return self.sample.overall

    @property
    def method(self) -> Method:
        return self.clustering.method

    @property
    def setting(self) -> Setting:
        """With these results' own options, since formulas share a sample between methods."""
        dataset, weights = self.dataset, self.points.case_mass
        return Setting(
            dataset.reader, dataset.variables, self.options, dataset.min_answered, weights
        )

    @property
    def family(self) -> Family:
        return self.options.family

    @property
    def fit(self) -> Fit:
        return self.clustering.fit

    @property
    def comparison(self) -> Comparison:
        return self.clustering.comparison

    @property
    def n(self) -> int:
        return len(self.cases.rows)

    @property
    def effective_n(self) -> float:
        weights = self.sample.weights
        return self.n if weights is None else effective_n(weights)

    @property
    def candidates(self) -> dict[int, Candidate]:
        """The solutions that have a silhouette."""
        return {k: row for k, row in self.comparison.candidates.items() if k > 1}

    @property
    def ks(self) -> list[int]:
        return list(self.candidates)

    @property
    def has_sums_of_squares(self) -> bool:
        return not math.isnan(self.comparison.total_ss)

    @cached_property
    def probabilities(self) -> Floats | None:
        """Each case's probability of belonging to each cluster, where a model gives one."""
        model = self.solution.model
        return model.placer.probabilities(self.points.values)[self.cases.points] if model else None

    @property
    def average_probabilities(self) -> Floats:
        """A row for the cases assigned to each cluster, with their mean probability of each."""
        columns = () if self.probabilities is None else self.probabilities.T
        by_cluster = (
            describe_groups(each, self.cases.labels, self.k, self.sample.weights)
            for each in columns
        )
        return np.array([[group.mean for group in groups] for groups in by_cluster]).T

    @cached_property
    def residuals(self) -> list[Residual]:
        """A model of categories' bivariate residuals, from the largest, by the user's places."""
        if self.options.describe:  # they are judged by tests
            return []
        if not (self.family.models_categories and self.solution.model):
            return []
        probabilities = self.solution.model.placer.probabilities(self.points.values)
        found = bivariate_residuals(self.points, probabilities, self.sample.metric.nominal)
        return [each.among(self.sample.order) for each in sorted(found, key=lambda r: -r.value)]

    @property
    def favored_ks(self) -> dict[str, int]:
        """The number of clusters that each criterion favors, where it had a choice."""
        votes = {
            "bic": self.fit.preferred_k if len(self.fit.solutions) > 1 else None,
            "silhouette": self.comparison.best_k if len(self.ks) > 1 else None,
            "jump": self.jump.k if self.jump else None,
        }
        return {name: k for name, k in votes.items() if k} | self.criteria.favored

    @property
    def is_flagged(self) -> Flags:
        """The used cases that are outliers. Once those are left out, no more are sought."""
        return self.sample.is_outlier & (not self.options.drop_outliers)

    @property
    def medoid_cases(self) -> list[int]:
        """Each cluster's medoid as a data row: the first, if several cases are identical."""
        points = () if self.solution.medoids is None else self.solution.medoids
        return [int(self.cases.rows[np.argmax(self.cases.points == point)]) for point in points]

    @property
    def chosen(self) -> Candidate:
        return self.comparison.candidates[self.k]

    @property
    def solution(self) -> Solution:
        return self.fit.solutions[self.k]

    @property
    def n_starts(self) -> int:
        """The random starts that the reported solution had, with any that were added."""
        return max(self.method.n_starts, self.solution.model.n_starts if self.solution.model else 0)

    @property
    def variable_labels(self) -> list[str]:
        return [variable.label for variable in self.dataset.variables]

    @property
    def numeric_outcomes(self) -> list[NumericOutcome]:
        return [each for each in self.outcomes if isinstance(each, NumericOutcome)]

    @property
    def categorical_outcomes(self) -> list[CategoricalOutcome]:
        return [each for each in self.outcomes if isinstance(each, CategoricalOutcome)]

    @property
    def n_moved(self) -> int:
        """The cases that k-means moved out of their branch of the tree."""
        branches = self.solution.branches
        if branches is None:
            return 0
        cases, leaves = self.clustering.in_tree
        return int((branches[leaves] != self.cases.labels[cases]).sum())

    @property
    def cut_is_tied(self) -> bool:
        """Whether the last merge that was made is as high as the first that was not."""
        if self.fit.tree is None or not 1 < self.k < self.fit.tree.n_leaves:
            return False
        return math.isclose(*self.fit.tree.heights[-self.k :][:2], rel_tol=1e-9)

    @property
    def checked(self) -> Comparison:
        """The observed solutions that are as large as the reference data."""
        return self.subsample.comparison if self.subsample else self.comparison

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.checked.candidates[self.k].silhouette, self.baselines)

    @property
    def verdict(self) -> bool | None:
        """Whether there is evidence of distinct groups in the data; None for not tested."""
        return self.search.finds_groups if self.search else None

    def variables_in(self, columns: Sequence[int]) -> list[Variable]:
        """The variables that some columns of the points hold."""
        return [self.dataset.variables[self.sample.order[at]] for at in columns]

    @property
    def k_was_set(self) -> bool:
        return self.options.k is not None or self.options.k_range[0] == self.options.k_range[1]

    @property
    def is_coarse(self) -> bool:
        """Whether most cases repeat another's scores exactly, so that ties form clumps."""
        return len(self.points) <= self.n / 2 and not self.family.models_categories
