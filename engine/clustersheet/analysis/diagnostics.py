"""The figures by which the assumptions are judged, and those that call for a caution."""

from itertools import combinations

import numpy as np

from clustersheet.analysis.results import Results
from clustersheet.analysis.stray_cases import SMALL_CLUSTER
from clustersheet.arrays import Floats
from clustersheet.checks.indices import spreads
from clustersheet.checks.outcome_tests import NumericOutcome
from clustersheet.options import EUCLIDEAN
from clustersheet.options.families import GIVEN
from clustersheet.stats.moments import column_sds
from clustersheet.stats.reliability import Reliability, reliability

NEAR_DUPLICATE = 0.8  # the size of a correlation, as printed
DOMINANT = 4  # one variable's variance as a multiple of another's, so twice its SD
UNEQUAL_SPREADS, UNEQUAL_SIZES = 2, 10  # the largest cluster's as a multiple of the smallest's
MANY_NEGATIVE = 0.1  # of a cluster's silhouettes
PROFILE_SHIFT, SAME_CLUSTERS = 0.25, 0.8  # in SDs, and as an adjusted Rand index
NEARLY_CIRCULAR = 0.95  # R² of an outcome on the clustering variables


def correlated_pairs(results: Results) -> list[tuple[str, str, float]]:
    """Every two variables that are numbers, by their labels, the most correlated first."""
    labels = [each.label for each in results.features if not each.is_share]
    pairs = [
        (labels[one], labels[other], float(results.correlations[one, other]))
        for one, other in combinations(range(len(labels)), 2)
    ]
    return sorted(pairs, key=lambda pair: (-abs(pair[2]), sorted(pair[:2])))


def near_duplicates(results: Results) -> list[tuple[str, str, float]]:
    return [pair for pair in correlated_pairs(results) if abs(pair[2]) >= NEAR_DUPLICATE - 0.005]


def reliabilities(results: Results) -> dict[str, Reliability]:
    """Those of the clustered scales and then of the outcomes, among the cases that have a score."""
    dataset, weights, found = results.dataset, results.sample.weights, {}
    for scale, _, read in dataset.batteries:
        scored = ~np.isnan(scale.scores(read[dataset.rows]))
        items = scale.keyed(read[dataset.rows[scored]])
        found[scale.name] = reliability(items, None if weights is None else weights[scored])
    return found


def distance_shares(results: Results) -> Floats | None:
    """Each variable's share of the summed squared differences between cases.

    None where the variables count equally by construction, or a model weighs them itself.
    """
    variables = results.dataset.variables
    unweighed = results.options.standardize == "z" or results.options.distance in ("gower", GIVEN)
    if unweighed or results.family.is_model or not all(each.is_number for each in variables):
        return None
    variances = column_sds(results.points.cases(), results.points.case_mass) ** 2
    return np.asarray((variances / variances.sum())[results.sample.column_ranks])


def cluster_spreads(results: Results) -> Floats | None:
    """Each cluster's mean distance from its center, where distances are straight lines."""
    if results.options.distance not in EUCLIDEAN:
        return None
    return spreads(results.points, results.solution.labels)


def profiles_change(results: Results) -> bool | None:
    """Whether they do without the outliers; None if that was not tried."""
    if (rerun := results.without_outliers) is None:
        return None
    shift, ari = round(rerun.largest_shift, 2), round(rerun.agreement.ari, 2)
    return shift >= PROFILE_SHIFT or ari < SAME_CLUSTERS or rerun.chosen_k != results.k


def is_nearly_circular(results: Results, outcome: NumericOutcome) -> bool:
    """Whether the variables predict an outcome almost exactly, with enough cases to tell."""
    if outcome.prediction is None or outcome.n <= 3 * len(results.overall) + 5:
        return False
    return outcome.prediction.r2_scales > NEARLY_CIRCULAR


def unequal_spreads(results: Results) -> tuple[str, str] | None:
    """The widest and the narrowest variable, where raw scores let the first count for much more."""
    sample = results.sample
    sds = (
        column_sds(sample.by_feature(sample.reshaped), sample.weights)
        if sample.is_reshaped
        else [each.sd for each in results.overall]
    )
    pairs = zip(sds, results.features, strict=True)
    spreads = sorted((sd, feature.label) for sd, feature in pairs if not feature.is_share)
    counts_by_spread = results.options.standardize == "none" and not results.family.is_model
    if spreads and counts_by_spread and spreads[-1][0] > UNEQUAL_SPREADS * spreads[0][0]:
        return spreads[-1][1], spreads[0][1]
    return None


def small_groups(results: Results) -> list[int]:
    """The numbers of the small clusters, but for stray ones, which have their own caution."""
    least = 0 if results.options.describe else SMALL_CLUSTER  # a population's means are exact
    return [each.number for each in results.groups if each.size < least]
