"""The clustering methods: one table, with a row for each.

A row names two things, which are loaded only when they are needed: the `Method` that fits it, and
the `Words` that describe it. All other code asks the row, and never which method it is.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Literal

EUCLIDEAN = ("euclidean", "sqeuclidean")
BINARY = ("matching", "jaccard", "dice", "russell-rao")
DISTANCES = (*EUCLIDEAN, "cityblock", "chebyshev", "cosine", "correlation", "gower", *BINARY)
GIVEN = "given"  # the distance that a square table implies, and that nobody chooses
# Those that Compare methods tries.
MAIN_METHODS = ("ward-kmeans", "kmeans", "ward", "average", "pam", "lpa")
MAIN_METHODS_FOR_CATEGORIES = ("average", "complete", "pam", "lca")
MOST_FOR_A_MATRIX = 20_000  # cases, whose distances take 1.6 GB
MOST_EXACT = 100_000  # points, for a tree, a model or silhouettes from all of them


@dataclass(frozen=True, kw_only=True)
class Family:
    name: str
    fitted_by: str  # a subclass of methods.interface.Method, as module:name
    described_by: str  # its report.families.words.Words, likewise
    distances: Collection[str]
    linkage: str | None  # of its tree, if it builds one
    kmeans: Literal["always", "on request", "never"]  # whether it ends with k-means
    starts: int  # the usual number of random ones; 0 if it draws none
    # A probability model weighs the variables itself, can judge one cluster, and picks its own k.
    is_model: bool
    needs_matrix: bool  # whether it holds the distance between every two cases
    most_cases: int | None  # None for any number, which suits only a method that places by centers
    own_options: tuple[str, ...]  # the keys of those that mean nothing to other methods

    @property
    def models_categories(self) -> bool:
        """Whether it gives probabilities to the answers of any variable that has only a few."""
        return self.is_model and "gower" in self.distances


def _tree(linkage: str, distances: Collection[str]) -> Family:
    return Family(
        name=linkage,
        fitted_by="clustersheet.methods.trees.hierarchical:Hierarchical",
        described_by="clustersheet.report.families.trees:WORDS",
        distances=distances,
        linkage=linkage,
        kmeans="on request",
        starts=0,
        is_model=False,
        needs_matrix=linkage != "ward",
        most_cases=None if linkage == "ward" else MOST_FOR_A_MATRIX,
        own_options=(),
    )


_ROWS = (
    replace(_tree("ward", EUCLIDEAN), name="ward-kmeans", kmeans="always"),
    _tree("ward", EUCLIDEAN),
    *(_tree(linkage, DISTANCES) for linkage in ("single", "complete", "average", "within")),
    *(_tree(linkage, EUCLIDEAN) for linkage in ("centroid", "median")),
    Family(
        name="kmeans",
        fitted_by="clustersheet.methods.kmeans:KMeans",
        described_by="clustersheet.report.families.k_means:WORDS",
        distances=EUCLIDEAN,
        linkage=None,
        kmeans="always",
        starts=100,
        is_model=False,
        needs_matrix=False,
        most_cases=None,
        own_options=(),
    ),
    Family(
        name="pam",
        fitted_by="clustersheet.methods.medoids:KMedoids",
        described_by="clustersheet.report.families.k_medoids:WORDS",
        distances=DISTANCES,
        linkage=None,
        kmeans="never",
        starts=0,
        is_model=False,
        needs_matrix=True,
        most_cases=MOST_FOR_A_MATRIX,
        own_options=(),
    ),
    Family(
        name="lpa",
        fitted_by="clustersheet.methods.mixtures.latent_profiles:LatentProfiles",
        described_by="clustersheet.report.families.latent_profile_words:WORDS",
        distances=EUCLIDEAN,
        linkage=None,
        kmeans="never",
        starts=40,
        is_model=True,
        needs_matrix=False,
        most_cases=MOST_EXACT,
        own_options=("lpa_model",),
    ),
    Family(
        name="lca",
        fitted_by="clustersheet.methods.mixtures.latent_classes:LatentClasses",
        described_by="clustersheet.report.families.latent_class_words:WORDS",
        distances=("gower",),  # for its silhouettes
        linkage=None,
        kmeans="never",
        starts=20,
        is_model=True,
        needs_matrix=False,
        most_cases=MOST_EXACT,
        own_options=(),
    ),
)
FAMILIES = {row.name: row for row in _ROWS}
LINKAGES = tuple(row.name for row in _ROWS if row.name == row.linkage)


def methods_where(holds: Callable[[Family], object]) -> str:
    """The names of some methods, as a message offers them: a, b or c."""
    *others, last = (name for name, family in FAMILIES.items() if holds(family))
    return f"{', '.join(others)} or {last}" if others else last
