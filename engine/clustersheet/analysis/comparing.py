"""Solutions that are set side by side: those of one run's methods, or of a workbook's runs."""

from dataclasses import dataclass, replace

import numpy as np

from clustersheet.analysis.results import Results
from clustersheet.arrays import Ints
from clustersheet.options import EUCLIDEAN, Options
from clustersheet.options.combinations import as_chosen, conflicts, normalized
from clustersheet.options.declaration import DECLARED
from clustersheet.options.families import MAIN_METHODS, MAIN_METHODS_FOR_CATEGORIES
from clustersheet.prepare.dataset import Dataset
from clustersheet.stats.agreement import Agreement, crosstab
from clustersheet.storable import Json

MOST_FOR_A_SLOW_RIVAL = 3_000  # cases
RIVAL_RESAMPLES = 19  # too few for a bootstrap likelihood-ratio test, which is not compared
_NOT_FOR_RIVALS = (
    "compare_methods",
    "compare_linkages",
    "short_form",
    "predictors",
    "names",
    "refine",
    "starts",
    "second_sheet",
)


def rival_options(results: Results) -> list[Options]:
    """The options of the other main methods that suit the data. They get no verdict."""
    options = as_chosen(results.options)
    methods = MAIN_METHODS if results.options.distance in EUCLIDEAN else MAIN_METHODS_FOR_CATEGORIES
    common = replace(
        options,
        **{key: DECLARED[key].default for key in _NOT_FOR_RIVALS},
        k=results.k,
        k_range=(results.k, results.k),
        null_sets=0,
        resamples=min(options.resamples, RIVAL_RESAMPLES),
        distance=options.distance if options.matrix else results.options.distance,
    )
    rivals = (replace(common, method=each) for each in methods if each != options.method)
    return [normalized(each) for each in rivals if not any(conflicts(each))]


@dataclass(frozen=True)
class Entry:
    """One of the solutions."""

    title: str
    options: Options
    findings: Json  # as in the JSON
    dataset: Dataset
    labels: Ints  # of its used cases


@dataclass(frozen=True)
class Overlap:
    """Two solutions' clusters, on the cases that both have."""

    first: Entry
    second: Entry
    counts: Ints  # the first's cluster × the second's
    ari: float

    @classmethod
    def of(cls, first: Entry, second: Entry) -> Overlap | None:
        """None if they have no cases in common."""
        if first.dataset.table.grid.sheet != second.dataset.table.grid.sheet:
            return None
        one, other = (
            np.array(each.dataset.table.rows)[each.dataset.rows] for each in (first, second)
        )
        shared = np.isin(one, other)
        if not np.array_equal(one[shared], other[np.isin(other, one)]):
            shared &= np.diff(one, prepend=-1) != 0  # counts repeat rows in only one, so once each
        if shared.sum() < 2:
            return None
        counts = crosstab(
            first.labels[shared],
            second.labels[np.searchsorted(other, one[shared])],
            (first.findings["k"], second.findings["k"]),
        )
        return cls(first, second, counts, Agreement.of(counts).ari)


@dataclass(frozen=True)
class SideBySide:
    entries: list[Entry]
    overlaps: list[Overlap]
    left_out: dict[str, str]  # by title, why

    def to_dict(self) -> Json:
        keys = (
            "k",
            "n_used",
            "variables",
            "sizes",
            "bootstrap",
            "further_splits",
            "verdict",
            "outcomes",
        )
        return {
            "results": [
                {
                    "title": each.title,
                    "method": each.options.method,
                    "silhouette": silhouette_in(each.findings),
                    **{key: each.findings.get(key) for key in keys},
                }
                for each in self.entries
            ],
            "crosstabs": [
                {
                    "first": o.first.title,
                    "second": o.second.title,
                    "counts": o.counts.tolist(),
                    "ari": o.ari,
                }
                for o in self.overlaps
            ],
            "left_out": self.left_out,
        }


def silhouette_in(findings: Json) -> float | None:
    found: float | None = next(
        row["silhouette"] for row in findings["k_table"] if row["k"] == findings["k"]
    )
    return found
