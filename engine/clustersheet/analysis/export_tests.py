"""The tests of outcomes and predictors as plain data, under the names that scripts rely on."""

import math
from dataclasses import asdict

from clustersheet.arrays import Floats
from clustersheet.checks.membership import Effect, Membership
from clustersheet.checks.outcome_tests import CategoricalOutcome, NumericOutcome, OutcomeResult
from clustersheet.stats.anova import FTest
from clustersheet.stats.bch import Corrected, Wald
from clustersheet.storable import Json


def finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _test(test: FTest | None, prefix: str = "") -> Json:
    return {prefix + key: test and getattr(test, key) for key in ("f", "df1", "df2", "p")}


def export_outcome(outcome: OutcomeResult) -> Json:
    return _numeric(outcome) if isinstance(outcome, NumericOutcome) else _counts(outcome)


def _numeric(outcome: NumericOutcome) -> Json:
    eta2, prediction = finite(outcome.eta2), outcome.prediction
    return {
        "type": "numeric",
        "n": outcome.n,
        "ns": [group.n for group in outcome.groups],
        "means": [finite(group.mean) for group in outcome.groups],
        "sds": [finite(group.sd) for group in outcome.groups],
        **_test(outcome.anova),
        "eta2": eta2,
        "eta2_ci": outcome.eta2_interval and list(outcome.eta2_interval),
        **_test(outcome.welch, "welch_"),
        "pairs": [
            asdict(pair) | {"first": pair.first + 1, "second": pair.second + 1}
            for pair in outcome.pairs
        ],
        "r2_clusters": eta2,
        "r2_scales": prediction and prediction.r2_scales,
        "r2_both": prediction and prediction.r2_both,
        **_test(prediction.added if prediction else None, "added_"),
        "bch": (found := outcome.corrected)
        and {
            "means": [*map(finite, found.means[:, 0].tolist())],
            "ses": [*map(finite, found.ses[:, 0].tolist())],
        }
        | _corrected_tests(found),
    }


def _counts(outcome: CategoricalOutcome) -> Json:
    test = outcome.test
    return {
        "type": "categorical",
        "n": outcome.n,
        "levels": list(outcome.levels),
        "counts": outcome.counts.tolist(),
        "shares": _rows(outcome.shares),
        **(_test(test.design_based) if test and test.design_based else {}),
        **{key: test and getattr(test, key) for key in ("chi2", "df", "p", "cramers_v")},
        "bch": (found := outcome.corrected)
        and {
            "shares": _rows(found.shares),
            "ses": _rows(found.ses),
            "bounded": found.is_out_of_bounds,
        }
        | _corrected_tests(found),
    }


def _rows(table: Floats) -> list[list[float | None]]:
    return [[*map(finite, row)] for row in table.tolist()]


def _corrected_tests(found: Corrected) -> Json:
    def figures(wald: Wald | None) -> Json:
        return {"wald": wald and wald.chi2, "df": wald and wald.df, "p": wald and wald.p}

    pairs = [
        {"first": each.first + 1, "second": each.second + 1, **figures(each.wald), "p": each.p}
        for each in found.pairs
    ]
    return figures(found.wald) | {"pairs": pairs}


def export_membership(found: Membership | None) -> Json:
    def figures(effect: Effect) -> Json:
        interval = [*map(finite, effect.interval)]
        return {
            "cluster": effect.cluster,
            **{key: finite(getattr(effect, key)) for key in ("b", "se", "odds_ratio", "p")},
            "ci": None if None in interval else interval,
        }

    return {
        "predictors": found
        and {each.name: [*map(figures, own)] for each, own in found.effects.items()},
        "regression": found
        and {
            "n": found.n,
            "separating": [each.name for each in found.separating],
            "redundant": [each.name for each in found.redundant],
            "problem": found.problem,
        },
    }
