"""Measures how often the verdict finds groups, and prints the tables of docs/verdict.md.

Name the tables that you want, or none for all of them.
"""

import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from multiprocessing import Pool

import families
import numpy as np
from families import CONFIRMATION, ONLY_CORRELATED, TUNING

from clustersheet.checks.baselines import reference_draws
from clustersheet.checks.choose_k import compare, ks_to_compare
from clustersheet.checks.evidence import DECIDING, Evidence, method_to_test
from clustersheet.checks.power import beaten_baseline
from clustersheet.methods import method_for
from clustersheet.options import Options
from clustersheet.prepare.dataset import has_enough
from clustersheet.prepare.points import collapse, scaled_to_n
from clustersheet.prepare.steps.standardize import standardized
from clustersheet.runner import repeatable_sums

SETS = 400
FAMILIES = TUNING | CONFIRMATION
SIZES = (60,) * 6 + (100,) * 6 + (250,) * 5 + (600,) * 2 + (2000,)
WIDTHS = 2, 3, 4, 8, 12
ALONE = "shuffled", "normal"
HARD = (
    "Lognormal",
    "Multivariate t(3)",
    "Uniform",
    "Five-point items, floor",
    "Skewed common factor",
)
GROUPS = {
    "Three groups of 30, Δ = 4, 4 variables": (families.three_groups, 90, 4),
    "The motivation example": (families.motivation_example, 250, 3),
    "The same in whole points": (families.rated_groups, 250, 3),
    "Three groups of 30, Δ = 4, in 2 of 4 variables": (
        families.three_groups_in_two_variables,
        90,
        4,
    ),
    "Two groups of 50, low and high on 4 variables, Δ = 4": (families.low_and_high, 100, 4),
    "Groups of 90 and 10, Δ = 6, 4 variables": (families.small_group, 100, 4),
    "Two groups of 60, Δ = 6, 1 variable": (families.along_one_variable, 120, 1),
    "Two groups of 60, Δ = 6, in 1 of 2 variables": (families.along_one_variable, 120, 2),
    "Two groups of 60, Δ = 6, in 1 of 3 variables": (families.along_one_variable, 120, 3),
}


@dataclass(frozen=True)
class Study:
    """Data sets of one family, which take the designs (n, p, r) in turn."""

    family: Callable
    designs: list[tuple[int, int, float]]
    settings: dict = field(default_factory=dict)
    alone: tuple[str, ...] = ()  # the baselines whose own rates are wanted too
    alone_every: int = 3  # data sets, since a baseline that is beaten cannot stop early
    count: int = SETS
    survey: Callable | None = None  # gives the cases with gaps, and their weights


def trial(cases, options, random, alone=(), weights=None):
    """The verdict, then whether each baseline in `alone` is beaten."""
    points = collapse(standardized(cases, options.standardize, weights), weights)[0]
    method, ks = method_for(options), ks_to_compare(options, points)
    fit = method.fit(points, ks, random)
    comparison = compare(points, fit, method.metric)
    k = fit.preferred_k or comparison.best_k
    if k == 1:
        return [False] * (1 + len(alone))
    rerun, ks = method_to_test(method.held_at(fit.solutions[k])), [each for each in ks if each > 1]
    if not method.ends_with_kmeans:
        comparison = compare(points, rerun.fit(points, ks, random), method.metric)
        k = comparison.best_k
    silhouette = comparison.candidates[k].silhouette
    draws, found, is_lost = reference_draws(points, options.standardize, numeric=True), {}, False
    for kind in dict.fromkeys(DECIDING + alone):
        if kind in draws and (kind in alone or not is_lost):
            baseline = beaten_baseline(
                draws[kind], rerun, ks, silhouette, options.null_sets, random, points.case_mass
            )
            is_lost |= baseline is None
            found |= {kind: baseline} if baseline else {}
    verdict = Evidence(silhouette, found, rerun).verdict
    return [bool(verdict)] + [kind in found for kind in alone]


def grid(sizes=(60, 100), widths=WIDTHS, correlations=(0.3, 0.6)):
    return [(n, p, r) for r, p, n in product(correlations, widths, sizes)]


def cluster_free(chosen):
    rows = {}
    for name, family in chosen.items():
        if name not in ONLY_CORRELATED:
            rows[f"{name} | 0"] = [Study(family, grid(SIZES, correlations=[0]), alone=ALONE)]
        rows[f"{name} | .3, .6"] = [Study(family, grid(SIZES), alone=ALONE)]
    return ["Family", "r", "Verdict", "Shuffled alone", "Normal alone"], rows


def hard_designs(name, **design):
    return grid(correlations=(0.3, 0.6) if name in ONLY_CORRELATED else (0, 0.5), **design)


def power():
    rows = {
        name: [
            Study(family, [(n, p, 0)], alone=ALONE, alone_every=1, count=SETS if at < 2 else 100)
        ]
        for at, (name, (family, n, p)) in enumerate(GROUPS.items())
    }
    return ["Groups", "Verdict", "Shuffled alone", "Normal alone"], rows


def large():
    names = (
        "Symptom items, skewed trait",
        "Skewed common factor",
        "Two skewed traits",
        "Curved relation",
    )
    rows = {name: [Study(FAMILIES[name], grid([2000]), count=20)] for name in names}
    return ["Family, n = 2,000", "Verdict"], rows


def settings():
    changes = {
        "Raw scores": {"standardize": "none"},
        "Range": {"standardize": "range"},
        "19 sets": {"null_sets": 19},
        "k from 3 to 10": {"k_range": (3, 10)},
    }
    rows = {
        name: [
            Study(FAMILIES[name], hard_designs(name), each, count=200) for each in changes.values()
        ]
        + [Study(FAMILIES[name], hard_designs(name, widths=[1]), count=200)]
        for name in HARD
    }
    return ["Family", *changes, "One variable"], rows


def methods(chosen, hard):
    rows = {
        name: [
            Study(FAMILIES[name], hard_designs(name, widths=(2, 4, 8)), {"method": m})
            for m in chosen
        ]
        for name in hard
    }
    name, (family, n, p) = next(iter(GROUPS.items()))
    rows[f"Power: {name.lower().replace('δ', 'Δ')}"] = [
        Study(
            family,
            [(n, p, 0)],
            {"method": m},
        )
        for m in chosen
    ]
    return ["Family", *(f"`{each}`" for each in chosen)], rows


def with_gaps(cases, random, chances=0.2):
    cases = np.where(random.random(cases.shape) < chances, np.nan, cases)
    return cases[has_enough(cases, 0.5)], None


def with_gaps_among_the_high(cases, random):
    """Those above the median on the first variable skip 35% of the others, and the rest 5%."""
    chances = np.where(cases[:, :1] > np.median(cases[:, 0]), 0.35, 0.05)
    return with_gaps(cases, random, chances * (np.arange(cases.shape[1]) > 0))


def with_weights(cases, random, slope=0.0):
    logs = random.normal(0, 0.6, len(cases)) + slope * standardized(cases, "range")[:, 0]
    return cases, scaled_to_n(np.exp(logs))


def surveys():
    changes = {
        "20% gaps": with_gaps,
        "Gaps among the high": with_gaps_among_the_high,
        "Weights": with_weights,
        "Weights that rise with a variable": partial(with_weights, slope=2),
    }
    designs = {
        name: (FAMILIES[name], hard_designs(name, sizes=(100, 250), widths=(3, 4, 8)))
        for name in HARD
    }
    name, (family, n, p) = next(iter(GROUPS.items()))
    designs[f"Power: {name.lower().replace('δ', 'Δ')}"] = family, [(n, p, 0)]
    rows = {
        name: [Study(*each, count=200, survey=change) for change in changes.values()]
        for name, each in designs.items()
    }
    return ["Family", *changes], rows


TABLES = {
    "power": power(),
    "tuning": cluster_free(TUNING),
    "confirmation": cluster_free(CONFIRMATION),
    "large": large(),
    "settings": settings(),
    "surveys": surveys(),
    "methods": methods(("ward", "kmeans", "pam", "lpa"), HARD),
}


@repeatable_sums()
def measure(place):
    """One data set's results. Its seed follows from its place in the tables."""
    table, row, column, number = place
    study = TABLES[table][1][row][column]
    random = np.random.default_rng([zlib.crc32(f"{table} {row}".encode()), column, number])
    design = study.designs[number % len(study.designs)]
    while not np.ptp(cases := study.family(random, *design), axis=0).all():
        pass  # an analysis refuses a variable that does not vary
    alone = study.alone if number % study.alone_every == 0 else ()
    cases, weights = study.survey(cases, random) if study.survey else (cases, None)
    return trial(cases, Options(**study.settings), random, alone, weights) + [np.nan] * (
        len(study.alone) - len(alone)
    )


def main(names):
    with Pool() as pool:
        for table in names or TABLES:
            header, rows = TABLES[table]
            print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
            for row, studies in rows.items():
                rates = []
                for column, study in enumerate(studies):
                    places = [(table, row, column, number) for number in range(study.count)]
                    rates.extend(np.nanmean(pool.map(measure, places, chunksize=5), axis=0))
                print(f"| {row} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
