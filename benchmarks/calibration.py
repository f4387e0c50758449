"""Measures how often the verdict finds groups, and prints the tables of docs/verdict.md.

Name the tables that you want, or none for all of them.
"""

import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from multiprocessing import Pool

import families
import numpy as np
from families import CATEGORICAL, CONFIRMATION, ONLY_CORRELATED, TUNING

from clustersheet.analysis.checked_cases import MOST_CHECKED_WHOLE, SUBSAMPLE
from clustersheet.checks.choose_k import compare, ks_to_compare
from clustersheet.checks.power import finds_groups
from clustersheet.checks.valleys.traits import compare_with_traits
from clustersheet.methods import method_for
from clustersheet.options import Options
from clustersheet.prepare.dataset import has_enough
from clustersheet.prepare.points import collapse, scaled_to_n
from clustersheet.prepare.steps.standardize import standardized
from clustersheet.runner import repeatable_sums

FAMILIES = TUNING | CONFIRMATION
SETS_BY_SIZE = {100: 400, 300: 300, 600: 120, 2000: 60, 20_000: 30}
HARD = "Multivariate t(3)", "Uniform", "Five-point items, floor", "Curved relation", "Half circle"
GROUPS = {
    "3 × 30, Δ = 4, 4 variables": (families.three_groups, 90, 4),
    "2 × 50, Δ = 4, low and high on 4 variables": (families.low_and_high, 100, 4),
    "90 + 10, Δ = 6, 4 variables": (families.small_group, 100, 4),
    "2 × 150, Δ = 4, in 2 of 10 variables": (families.in_two_variables, 300, 10),
    "3 × 30, Δ = 4, in 2 of 4 variables": (families.three_groups_in_two_variables, 90, 4),
    "2 × 60, Δ = 6, in 1 of 10 variables": (families.along_one_variable, 120, 10),
    "200 + 30, far apart, one six times as wide": (families.wide_and_narrow, 230, 3),
    "The motivation example": (families.motivation_example, 250, 3),
    "The same in whole points": (families.rated_groups, 250, 3),
}
METHODS = {
    **{name: {"method": name} for name in ("ward", "single", "complete", "average", "within")},
    **{name: {"method": name} for name in ("centroid", "median", "kmeans", "pam")},
    "pam, cityblock": {"method": "pam", "distance": "cityblock"},
    "average, gower": {"method": "average", "distance": "gower", "standardize": "range"},
    "average, cosine": {"method": "average", "distance": "cosine"},
    "lpa, EEI": {"method": "lpa", "lpa_model": "EEI", "starts": 5},
}


@dataclass(frozen=True)
class Study:
    """Data sets of one family, which take the designs (n, p, r) in turn."""

    family: Callable
    designs: list[tuple[int, int, float]]
    count: int
    settings: dict = field(default_factory=dict)
    survey: Callable | None = None  # gives the cases with gaps, and their weights


def trial(cases, options, random, weights=None):
    """The verdict. A model is held at two clusters or more, as when their number is set."""
    points = collapse(standardized(cases, options.standardize, weights), weights)[0]
    method = method_for(options)
    if method.family.models_categories:  # whose verdict does not depend on the classes reported
        return compare_with_traits(cases, np.ones(len(cases)), random).passes
    fit = method.fit(points, [k for k in ks_to_compare(options, points) if k > 1], random)
    if not fit.solutions:
        return False
    return finds_groups(points, method, fit, compare(points, fit, method.metric), random)


def designs(name, sizes, widths=(2, 3, 4, 8, 12)):
    correlations = (0.3, 0.6) if name in ONLY_CORRELATED else (0, 0.3, 0.6)
    sizes = [SUBSAMPLE if n > MOST_CHECKED_WHOLE else n for n in sizes]  # as an analysis takes
    return [(n, p, r) for r, p, n in product(correlations, widths, sizes)]


def by_size(chosen, share=1.0):
    rows = {
        name: [
            Study(family, designs(name, [n]), round(share * count))
            for n, count in SETS_BY_SIZE.items()
        ]
        for name, family in chosen.items()
    }
    return ["Family", *(f"{n:,}" for n in SETS_BY_SIZE)], rows


def power():
    rows = {
        name: [Study(family, [(n, p, 0)], 600 if at < 3 else 100)]
        for at, (name, (family, n, p)) in enumerate(GROUPS.items())
    }
    return ["Groups", "Found"], rows


def by_change(heading, changes, sizes):
    """For each change, the false rate in the hard families and the power in two designs."""
    studies = [Study(FAMILIES[name], designs(name, sizes, (3, 4, 8)), 100) for name in HARD]
    studies += [Study(family, [(n, p, 0)], 100) for family, n, p in [*GROUPS.values()][:2]]
    rows = {name: [replace(each, **change) for each in studies] for name, change in changes.items()}
    return [heading, *HARD, "Power, 3 × 30", "Power, 2 × 50"], rows


def categories():
    sizes, lca = (100, 300, 600, 2000), {"method": "lca", "standardize": "none"}
    shapes = {
        name: (each, [*product((6, 12), (0.3, 0.6, 0.8))]) for name, each in CATEGORICAL.items()
    }
    for k, clarity in product((2, 3), (0.75, 0.85)):
        name = f"Power: {k} classes, {clarity:.0%} of 9 answers typical"
        shapes[name] = families.classes(k, clarity), [(9, 0)]
    rows = {
        name: [Study(family, [(n, *each) for each in own], 60, lca) for n in sizes]
        for name, (family, own) in shapes.items()
    }
    return ["Answers", *(f"{n:,}" for n in sizes)], rows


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


SURVEYS = {
    "20% gaps": with_gaps,
    "Gaps among the high": with_gaps_among_the_high,
    "Weights": with_weights,
    "Weights that rise with a variable": partial(with_weights, slope=2),
}
TABLES = {
    "power": power(),
    "confirmation": by_size(CONFIRMATION),
    "tuning": by_size(TUNING, 0.5),
    "categories": categories(),
    "surveys": by_change("Data", {name: {"survey": f} for name, f in SURVEYS.items()}, (100, 300)),
    "methods": by_change("Method", {name: {"settings": s} for name, s in METHODS.items()}, [100]),
}


@repeatable_sums()
def measure(place):
    """One data set's verdict. Its seed follows from its place in the tables."""
    table, row, column, number = place
    study = TABLES[table][1][row][column]
    random = np.random.default_rng([zlib.crc32(f"{table} {row}".encode()), column, number])
    design = study.designs[number % len(study.designs)]
    while not np.ptp(cases := study.family(random, *design), axis=0).all():
        pass  # an analysis refuses a variable that does not vary
    cases, weights = study.survey(cases, random) if study.survey else (cases, None)
    return trial(cases, Options(**study.settings), random, weights)


def main(names):
    with Pool() as pool:
        for table in names or TABLES:
            header, rows = TABLES[table]
            print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
            for row, studies in rows.items():
                rates = []
                for column, study in enumerate(studies):
                    places = [(table, row, column, number) for number in range(study.count)]
                    rates.append(np.mean(pool.map(measure, places, chunksize=5)))
                print(
                    f"| {row} | {' | '.join(f'{100 * rate:.1f}' for rate in rates)} |", flush=True
                )


if __name__ == "__main__":
    main(sys.argv[1:])
