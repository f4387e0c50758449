"""The words for what the numbers show. Each is decided once, from the number as it is printed."""

import statistics
from decimal import Decimal
from typing import Literal

from clustersheet.analysis import Cluster, Results
from clustersheet.checks.outcome_tests import NumericOutcome
from clustersheet.document.numbers import ALPHA, Number, bounded, measured, percent
from clustersheet.options import BINARY

# Adjusted Rand indices. These are conventions of ours, and the report says which it applies.
GOOD_ARI, MODERATE_ARI = Decimal("0.80"), Decimal("0.65")

STABLE_JACCARD = Decimal("0.75")
NARROW_MARGIN = Decimal("0.02")  # of average silhouette

Structure = Literal["none", "weak", "reasonable", "strong"]
Grade = Literal["good", "moderate", "poor"]


def structure(silhouette: float) -> Structure:
    """The band of an average silhouette, by Kaufman and Rousseeuw."""
    printed = bounded(silhouette).rounded
    if printed <= Decimal("0.25"):
        return "none"
    if printed <= Decimal("0.50"):
        return "weak"
    return "reasonable" if printed <= Decimal("0.70") else "strong"


def margin_is_narrow(results: Results) -> bool:
    """Whether the clusters beat data without groups, but only just."""
    evidence = results.evidence
    if not evidence.can_judge or evidence.unbeaten or evidence.is_only_shuffled:
        return False
    margin = bounded(evidence.silhouette).rounded - bounded(evidence.best_reference).rounded
    return margin <= NARROW_MARGIN


def may_overlap(results: Results) -> bool:
    """Whether a model finds several clusters better than one, although no valley parts them."""
    if results.search is None or results.verdict or results.search.is_by_traits:
        return False
    return 1 in results.fit.solutions and (results.fit.preferred_k or 1) > 1


def grade(ari: float) -> Grade:
    printed = bounded(ari).rounded
    return "good" if printed >= GOOD_ARI else "moderate" if printed >= MODERATE_ARI else "poor"


def replication_grade(results: Results) -> Grade | None:
    ari = results.replication.typical_ari
    return None if ari is None else grade(ari)


def scarce_in_second(results: Results) -> list[int]:
    """The clusters with under five cases there, or under a fifth of their share here."""
    if (second := results.second) is None:
        return []
    expected = [each.size / results.n * second.agreement.n for each in results.clusters]
    return [at + 1 for at, size in enumerate(second.sizes) if size < max(5, expected[at] / 5)]


def second_grade(results: Results) -> Grade | None:
    found = grade(results.second.agreement.ari) if results.second else None
    return "moderate" if found == "good" and scarce_in_second(results) else found


def ordered_split_lags(results: Results) -> bool:
    """Whether the split that the user chose earns a lower grade than random ones do."""
    split, typical = results.replication.split, results.replication.typical_ari
    if results.options.split == "random" or typical is None:
        return False
    ari = split.ari if split else 0.0  # a split that failed counts as no agreement
    return ari < typical and grade(ari) != grade(typical)


def is_stable(jaccard: float) -> bool:
    return bounded(jaccard).rounded >= STABLE_JACCARD


def stability(jaccard: float) -> str:
    """The band of a mean Jaccard similarity, by Hennig."""
    printed = bounded(jaccard).rounded
    if is_stable(jaccard):
        return "Highly stable" if printed >= Decimal("0.85") else "Stable"
    return "Doubtful" if printed >= Decimal("0.60") else "Unstable"


def depends_on_ties(results: Results) -> bool:
    runs = results.tie_breaks
    return bool(runs) and grade(statistics.median(each.ari for each in runs)) != "good"


def differs(outcome: NumericOutcome) -> Literal["yes", "no", "mixed"]:
    """Whether the clusters differ on an outcome; mixed if the ANOVA and Welch's test disagree."""
    significant = {test.p < ALPHA for test in (outcome.anova, outcome.welch) if test}
    return "mixed" if len(significant) > 1 else "yes" if True in significant else "no"


def cluster_title(cluster: Cluster) -> str:
    """How every table and chart refers to a cluster."""
    return f"{cluster.number}. {cluster.name}"


def mean_of(results: Results, feature: int, mean: float) -> Number:
    """A feature's mean as it is shown, which for a category is a percentage or probability."""
    is_share = results.features[feature].is_share
    if is_share and results.family.is_model:
        return bounded(mean)  # a probability
    return percent(mean) if is_share else measured(mean, results.overall[feature].sd)


def height(results: Results, value: float) -> Number:
    """A merge height, which is in the data's own units when they are not standardized."""
    return measured(value, float(results.fit.tree.heights.max()) / 5 if results.fit.tree else 0)


def scores_noun(results: Results) -> str:
    """A template for what was clustered."""
    if results.options.distance in BINARY:
        return "binary scores"
    if not results.has_sums_of_squares:
        return "variables"
    unscaled = "transformed scores" if results.sample.is_reshaped else "raw scores"
    return {"z": "*z* scores", "range": "rescaled scores", "none": unscaled}[
        results.options.standardize
    ]
