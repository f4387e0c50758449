"""Working the recorded figures out again from the data and the stored clusters.

Nothing here draws a random number or runs the recipe, so later releases are free to change both.
"""

import math
from collections.abc import Iterator

import numpy as np

from clustersheet.analysis.export_tests import export_membership, export_outcome
from clustersheet.checks.membership import predict_membership
from clustersheet.checks.outcome_tests import OutcomeResult, check_outcome, without_tests
from clustersheet.checks.silhouette import silhouettes
from clustersheet.errors import quoted
from clustersheet.methods.lloyd import within_ss
from clustersheet.methods.placing import ByProbability
from clustersheet.saved.solution import TOLERANCE, KeptSolution
from clustersheet.saved.stored_options import only
from clustersheet.stats import anova
from clustersheet.stats.bch import assignment_rates
from clustersheet.storable import Json


def recomputed(solution: KeptSolution, *, with_silhouettes: bool) -> Json:
    """The figures, under the names that they have in the JSON."""
    sample, labels, k = solution.sample, solution.case_labels, solution.k
    clusters: list[Json] = [{"mean": {}, "sd": {}} for _ in range(k)]
    for feature, values in zip(sample.features, sample.described.T, strict=True):
        for cluster, group in zip(
            clusters, anova.describe_groups(values, labels, k, sample.weights), strict=True
        ):
            cluster["mean"][feature.name], cluster["sd"][feature.name] = group.mean, group.sd
    fit: Json = {}
    if sample.metric.has_means:
        fit["within_ss"] = within_ss(sample.points, solution.labels)
    rates = None
    if (classifier := solution.classifier) and isinstance(
        placer := classifier.placer, ByProbability
    ):
        scaled = classifier.scaled(sample.dataset.read[sample.rows])
        fit["loglik"] = float(
            np.average(placer.log_densities(scaled), weights=sample.weights) * len(scaled)
        )
        rates = assignment_rates(placer.probabilities(scaled), labels, sample.weights)
    if with_silhouettes and k > 1:
        found = silhouettes(sample.points, solution.labels[None], sample.metric)
        fit["silhouette"] = float(found.averages[0])
        widths = anova.describe_groups(
            found.widths[0, sample.point_of_case], labels, k, sample.weights
        )
        for cluster, group in zip(clusters, widths, strict=True):
            cluster["silhouette"] = group.mean
    no_variables = np.empty((len(labels), 0))
    checked = [
        check_outcome(each, sample.rows, no_variables, labels, sample.weights, rates)
        for each in sample.dataset.outcomes
    ]
    outcomes = {
        each.variable.name: _of_outcome(without_tests(each) if solution.options.describe else each)
        for each in checked
    }
    sizes = np.bincount(labels).tolist()
    figures: Json = {
        "sizes": sizes,
        "clusters": clusters,
        "k_table": {k: fit},
        "outcomes": outcomes,
    }
    if (predictors := sample.dataset.predictors) and k > 1:
        membership = predict_membership(predictors, sample.rows, labels, rates, sample.weights)
        figures |= only(["predictors"], export_membership(membership))
    return figures


def _of_outcome(outcome: OutcomeResult) -> Json:
    found = export_outcome(outcome)
    if "counts" in found:
        corrected = found["bch"] and only(("wald", "p"), found["bch"])
        return only(("chi2", "p", "cramers_v"), found) | {
            "counts": _by_level(found),
            "bch": corrected,
        }
    return only(("ns", "means", "sds", "f", "p", "eta2", "welch_f", "welch_p", "bch"), found)


def comparable(findings: Json) -> Json:
    """The findings with counts by the name of their category, and rows of the k table by k."""
    outcomes = {
        name: each | {"levels": None, "counts": _by_level(each)} if "counts" in each else each
        for name, each in findings["outcomes"].items()
    }
    k_table = {row["k"]: row for row in findings["k_table"]}
    return findings | {"outcomes": outcomes, "k_table": k_table}


def _by_level(outcome: Json) -> dict[str, list[int]]:
    return dict(zip(outcome["levels"], np.transpose(outcome["counts"]).tolist(), strict=True))


def differences(then: object, now: object, path: str = "") -> Iterator[str]:
    """The figures that both have, and in which they differ."""
    if isinstance(now, float) and math.isnan(now):
        now = None
    if isinstance(then, dict) and isinstance(now, dict):
        for key in filter(now.__contains__, then):
            yield from differences(then[key], now[key], f"{path} {key}".strip())
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for at, pair in enumerate(zip(then, now, strict=True), 1):
            yield from differences(*pair, f"{path} {at}")
    elif isinstance(then, int | float) and isinstance(now, int | float):
        if not math.isclose(then, now, rel_tol=TOLERANCE, abs_tol=1e-9):
            yield f"{path} was {then:.7g} and is {now:.7g}"
    elif then != now:
        yield f"{path} was {quoted(then, 30)} and is {quoted(now, 30)}"
