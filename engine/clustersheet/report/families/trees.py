"""What the report says of the methods that cut a tree."""

from clustersheet.analysis import Results
from clustersheet.document.code import separated, spss_command
from clustersheet.document.references import cite
from clustersheet.document.text import Piece, Text, join, say
from clustersheet.methods.placing import NearestCases
from clustersheet.report.families.words import Words
from clustersheet.report.names import LINKAGE_NAMES
from clustersheet.report.scripts.r import r_comment, r_distances, r_filled, r_solutions
from clustersheet.report.scripts.r_functions import LLOYD
from clustersheet.report.scripts.remarks import ties
from clustersheet.report.scripts.spss import SPSS_MEASURES, spss_comment, spss_kmeans
from clustersheet.report.topics import choice
from clustersheet.report.topics.procedure import (
    BY_ANSWERS,
    BY_PAIRS,
    cited_distances,
    solutions_tried,
)

BY_CENTERS = ("ward", "centroid", "median")  # the linkages that need whole rows
MOST_IN_R = 65_536  # cases that hclust takes
_IN_SPSS = {"average": "BAVERAGE", "within": "WAVERAGE"}  # the other linkages have our names


def _name(results: Results) -> Text:
    then = " followed by *k*-means" if results.method.ends_with_kmeans else ""
    return say(LINKAGE_NAMES[str(results.family.linkage)] + then)


def _procedure(results: Results) -> Text:
    linkage = str(results.family.linkage)
    tree = say(
        "We built a hierarchical tree by {name} on {distances} and cut it into {solutions}.",
        name=join(
            [cite("ward", "possessive"), "method"]
            if linkage == "ward"
            else [LINKAGE_NAMES[linkage], cite("everitt")]
        ),
        distances=cited_distances(results),
        solutions=solutions_tried(results),
    )
    refinement = say(
        "The cluster centers from {cut} were the only starting point for *k*-means {lloyd}, "
        "which ran until no case changed cluster.",
        cut="each cut" if len(results.ks) > 1 else "this cut",
        lloyd=cite("lloyd"),
    )
    return join([tree, refinement if results.method.ends_with_kmeans else ""])


def _starts_from_means(results: Results) -> bool:
    return results.family.linkage == "ward" and results.method.ends_with_kmeans


def _with_gaps(results: Results) -> Piece:
    tree = BY_PAIRS
    if _starts_from_means(results):
        tree = "For the tree alone, each gap was filled by its variable’s mean."
    elif results.family.linkage in BY_CENTERS:
        tree = (
            "For the tree alone, each gap was filled by its regression on the case’s other values."
        )
    return join([tree, BY_ANSWERS if results.method.ends_with_kmeans else ""])


def _placing(results: Results) -> str:
    placer = results.method.placer(results.points, results.solution)
    if not isinstance(placer, NearestCases):
        return "the nearest of the first half’s centers"
    if placer.on_average:
        return "the first half’s cluster whose cases were nearest on average"
    return "the cluster of their nearest case in the first half"


def _in_r(results: Results) -> list[str] | None:
    linkage = results.family.linkage
    if linkage == "within" or results.n > MOST_IN_R:
        return None
    distances = "d^2" if linkage in ("centroid", "median") else r_distances(results)
    tree = "hclust(d, 'ward.D2')" if linkage == "ward" else f"hclust({distances}, '{linkage}')"
    solve = ["solve_for <- function(k) cutree(tree, k)"]
    if results.method.ends_with_kmeans:
        solve = [
            "solve_for <- function(k) {",
            "  branch <- cutree(tree, k)",
            "  centers <- rowsum(x, branch) / tabulate(branch)",
            "  kmeans(x, centers, iter.max = 1000, algorithm = 'Lloyd')$cluster",
            "}",
        ]
    lines = [f"tree <- {tree}", *solve] if results.setting.is_plain else _by_weights_in_r(results)
    return [*r_comment(ties("R")), *lines, *r_solutions(results)]


def _by_weights_in_r(results: Results) -> list[str]:
    linkage = results.family.linkage
    lines = r_filled(results) if linkage in BY_CENTERS else []
    if _starts_from_means(results):
        lines = [
            "fill <- function(v) replace(v, is.na(v), weighted.mean(v, w, na.rm = TRUE))",
            "filled <- apply(x, 2, fill)",
        ]
    if linkage == "ward":
        lines = [
            *lines,
            "costs <- dist(filled) * as.dist(sqrt(2 * outer(w, w) / outer(w, w, '+')))",
        ]
        lines.append("tree <- hclust(costs, 'ward.D2', members = w)")
    else:
        distances = "dist(filled)^2" if linkage in BY_CENTERS else r_distances(results)
        lines = [*lines, f"tree <- hclust({distances}, '{linkage}', members = w)"]
    if results.method.ends_with_kmeans:
        return [*lines, *LLOYD, "solve_for <- function(k) lloyd(cutree(tree, k))$cluster"]
    return [*lines, "solve_for <- function(k) cutree(tree, k)"]


def _in_spss(results: Results, names: list[str]) -> list[str]:
    k, linkage = results.k, str(results.family.linkage)
    # These three linkages mean what their names say only on squared distances.
    distance = "sqeuclidean" if linkage in BY_CENTERS else results.options.distance
    tree = spss_comment(ties("SPSS")) + spss_command(
        "CLUSTER",
        *names,
        f"/METHOD={_IN_SPSS.get(linkage, linkage.upper())}(tree)",
        f"/MEASURE={SPSS_MEASURES[distance][0]}",
        f"/PRINT=NONE /PLOT=NONE /SAVE=CLUSTER({k})",
    )
    if not results.method.ends_with_kmeans:
        return [*tree, f"RENAME VARIABLES (tree{k} = member)."]
    return [
        *tree,
        f"RENAME VARIABLES (tree{k} = CLUSTER_).",
        "DATASET DECLARE centers.",
        *spss_command(
            "AGGREGATE /OUTFILE='centers' /BREAK=CLUSTER_",
            *separated("/", names, " =", ""),
            *separated("MEAN(", names, ")", ""),
        ),
        *spss_kmeans(names, k, "/FILE='centers'"),
    ]


WORDS = Words(
    noun="cluster",
    name=_name,
    procedure=_procedure,
    with_gaps=_with_gaps,
    placing=_placing,
    k_rule=choice.BY_SILHOUETTE,
    choice=choice.CONTRIBUTION,
    in_r=_in_r,
    in_spss=_in_spss,
)
