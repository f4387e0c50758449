"""All that one analysis found. Variables are in the user's order, and rows in the source's."""

from dataclasses import dataclass

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.checks.anova import Group
from clustersheet.checks.baselines import FEWEST_SETS_TO_JUDGE, Baseline
from clustersheet.checks.choose_k import Candidate, Comparison, Jump
from clustersheet.checks.outcomes import CategoricalOutcome, NumericOutcome, OutcomeResult
from clustersheet.checks.replication import Replication
from clustersheet.data.canonical import Points
from clustersheet.data.dataset import Dataset
from clustersheet.methods import Fit, Procedure, Solution
from clustersheet.options import Options


@dataclass(frozen=True)
class Cluster:
    number: int  # from 1, largest first
    code: str  # belongs to this cluster of this solution alone
    automatic_name: str
    typed_name: str | None
    scores: tuple[Group, ...]  # in raw units, for each variable
    z: Floats  # its mean z score on each variable
    silhouette: float
    n_negative: int  # cases with a negative silhouette

    @property
    def name(self) -> str:
        return self.typed_name or self.automatic_name

    @property
    def size(self) -> int:
        return self.scores[0].n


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
class Results:
    source_name: str
    options: Options
    procedure: Procedure
    dataset: Dataset
    fingerprint: str
    column_ranks: Ints  # each variable's place in canonical order, for breaking ties
    points: Points
    fit: Fit
    comparison: Comparison
    k: int
    jump: Jump | None
    cases: Cases
    clusters: tuple[Cluster, ...]
    overall: tuple[Group, ...]  # for each variable
    correlations: Floats  # of the variables, then the numeric outcomes
    baselines: dict[str, Baseline]
    replication: Replication
    outcomes: tuple[OutcomeResult, ...]

    @property
    def n(self) -> int:
        return len(self.cases.rows)

    @property
    def ks(self) -> list[int]:
        return list(self.comparison.candidates)

    @property
    def chosen(self) -> Candidate:
        return self.comparison.candidates[self.k]

    @property
    def solution(self) -> Solution:
        return self.fit.solutions[self.k]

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
        return int(self.points.weights[np.not_equal(branches, self.solution.labels)].sum())

    @property
    def n_reaching(self) -> dict[str, int]:
        """For each baseline, the reference sets that were separated as well as the clusters."""
        width = self.chosen.silhouette
        return {kind: each.n_reaching(width) for kind, each in self.baselines.items()}

    @property
    def best_reference(self) -> float:
        """The highest silhouette of any reference set at any k."""
        return float(np.nanmax([each.best_by_set for each in self.baselines.values()]))

    @property
    def baselines_can_judge(self) -> bool:
        return bool(self.baselines) and self.options.null_sets >= FEWEST_SETS_TO_JUDGE

    def unbeaten(self, k: int | None = None) -> list[str]:
        """The baselines that do as well as a solution too often for that to be chance."""
        width = self.comparison.candidates[k or self.k].silhouette
        judges = self.baselines if self.baselines_can_judge else {}
        return [kind for kind, each in judges.items() if not each.is_beaten_by(width)]

    @property
    def verdict(self) -> bool | None:
        """False if a single normal cloud can do as well. Otherwise None, for not tested.

        Beating both baselines is no evidence for clusters, since one skewed cloud does that too.
        """
        return False if "normal" in self.unbeaten() else None

    @property
    def better_supported_k(self) -> int | None:
        """The best k, where it passes the test that the user's own k fails."""
        best = self.comparison.best_k
        return best if self.verdict is False and "normal" not in self.unbeaten(best) else None

    @property
    def k_was_set(self) -> bool:
        return self.options.k is not None or self.options.k_range[0] == self.options.k_range[1]

    @property
    def is_coarse(self) -> bool:
        """Whether most cases repeat another's scores exactly, so that ties form clumps."""
        return len(self.points) <= self.n / 2
