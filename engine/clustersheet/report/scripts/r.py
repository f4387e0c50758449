"""The analysis in R, with the packages cluster and mclust."""

from collections.abc import Iterable, Iterator

import numpy as np

from clustersheet.analysis import Results
from clustersheet.document.code import comment_lines, flowed, separated
from clustersheet.options.families import MOST_FOR_A_MATRIX
from clustersheet.prepare.pipeline import fewest_answers
from clustersheet.reading.grid import cell_text
from clustersheet.report.families.words import words_for
from clustersheet.report.scripts.r_functions import FILLED, WIDTH_BY_WEIGHTS
from clustersheet.report.scripts.remarks import FILE, opening
from clustersheet.report.scripts.script_data import ScriptData, sheet_place
from clustersheet.stats.mahalanobis import LEVEL

MANY_CASES = 10_000

_DISTANCES = {
    "euclidean": "dist(x)",
    "sqeuclidean": "dist(x)",
    "cityblock": "dist(x, 'manhattan')",
    "chebyshev": "dist(x, 'maximum')",
    "cosine": "as.dist(1 - tcrossprod(x / sqrt(rowSums(x^2))))",
    "correlation": "as.dist(1 - cor(t(x)))",
    "gower": "daisy(x, 'gower', warnType = FALSE)",
    "matching": "dist(x, 'manhattan') / ncol(x)",
    "jaccard": "dist(x, 'binary')",
    "dice": "dist(x, 'binary') / (2 - dist(x, 'binary'))",
    "russell-rao": "as.dist(1 - tcrossprod(x) / ncol(x))",
}
_WITH_GAPS = {
    "russell-rao": "as.dist(1 - tcrossprod(ifelse(is.na(x), 0, x)) / tcrossprod(!is.na(x)))"
}


def r_script(results: Results) -> str | None:
    """The script, or None for a method that R cannot repeat."""
    if results.options.matrix or (clustering := words_for(results).in_r(results)) is None:
        return None
    reading = ScriptData.of(results.dataset)
    parts = (
        ["# " + line for line in opening(results, reading)],
        _read(reading),
        _prepare(results, reading),
        _cluster(results, clustering),
    )
    return "\n\n".join(map("\n".join, parts)) + "\n"


def r_comment(text: str) -> list[str]:
    return ["# " + line for line in comment_lines(text)]


def _string(text: str) -> str:
    """An R string in ASCII, so that it means the same in any locale."""
    letters = (
        c if " " <= c <= "~" and c not in "'\"\\" else f"\\U{{{ord(c) or 32:x}}}" for c in text
    )
    return f"'{''.join(letters)}'"


def _call(opening: str, items: Iterable[str], closing: str = ")") -> list[str]:
    return flowed(separated(opening, items, closing))


def _read(reading: ScriptData) -> Iterator[str]:
    yield "library(cluster)"
    yield f"file <- '{FILE}'"
    yield "sep <- ','  # or ';' where Excel writes decimal commas"
    yield "counts <- count.fields(file, sep, quote = '\\x22', comment.char = '')"
    yield "sheet <- read.csv(file, FALSE, sep, col.names = seq_len(max(counts, na.rm = TRUE)),"
    yield "  colClasses = 'character', na.strings = character(), blank.lines.skip = FALSE,"
    yield "  encoding = 'UTF-8')"
    runs = (f"{first}:{last}" if last > first else str(first) for first, last in reading.rows)
    yield from _call("rows <- c(", runs)
    if reading.rows[0][0] == 1:
        yield "sheet[1, 1] <- sub('\\ufeff', '', sheet[1, 1])  # Excel's byte order mark"
    yield "text <- function(column) trimws(sheet[rows, column])"
    if not all(each.codes for each in reading.inputs):
        yield "number <- function(column) suppressWarnings(as.numeric(sub(',', '.', text(column))))"
    yield "x <- data.frame(row.names = rows)"
    for each in reading.inputs:
        if not each.codes:
            yield f"x${each.name} <- number({each.place})"
            continue
        yield from flowed(
            [
                *separated(
                    f"x${each.name} <- c(",
                    map(cell_text, each.codes.values()),
                    f")[match(text({each.place}),",
                ),
                *separated("c(", map(_string, each.codes), "))]"),
            ]
        )
    for codes, names in reading.missing_codes.items():
        yield from flowed(
            [
                *separated("for (name in c(", map(_string, names), "))"),
                *separated("x[x[[name]] %in% c(", map(cell_text, codes), "), name] <- NA"),
            ]
        )


def _prepare(results: Results, reading: ScriptData) -> Iterator[str]:
    dataset, options = results.dataset, results.options
    complete = dataset.read[~np.isnan(dataset.read).any(axis=1)]
    total = f"{np.abs(complete).sum():.10g}"
    is_plain, takes_gaps = results.setting.is_plain, dataset.min_answered < 1
    whole = "na.omit(x)" if takes_gaps else "x"
    if not takes_gaps:
        yield "x <- na.omit(x)  # listwise deletion"
    if complete.any():
        is_other = f"nrow({whole}) != {len(complete)} || abs(sum(abs({whole})) / {total} - 1)"
        yield f"if ({is_other} > 1e-6)"
        yield "  warning('These are not the values that clustersheet read.', immediate. = TRUE)"
    for each in reading.averages:
        if each.fewest == len(each.terms):
            closing = f") / {len(each.terms)}"
            yield from flowed(separated(f"x${each.name} <- with(x, ", each.terms, closing, " +"))
        else:
            yield from _call("items <- with(x, cbind(", each.terms, "))")
            yield f"x${each.name} <- rowMeans(items, na.rm = TRUE)"
            yield f"x${each.name}[rowSums(!is.na(items)) < {each.fewest}] <- NA"
    if reading.averages:
        yield from _call("x <- x[c(", map(_string, reading.variables), ")]")
    for step in dataset.scoring.rules:
        yield from step.in_r(list(reading.variables), results.setting)
    if takes_gaps:
        fewest = fewest_answers(dataset.min_answered, len(reading.variables))
        yield f"x <- x[rowSums(!is.na(x)) >= {fewest}, , drop = FALSE]"
    if dataset.weights or results.sample.is_reshaped or not is_plain:
        yield from _chosen_and_weighted(results, reading)
    elif options.drop_outliers and (numeric := reading.of_kind("numeric")):
        yield "# Mahalanobis distances, from components since a variable may be redundant."
        some = separated("pc <- prcomp(x[c(", map(_string, numeric), ")],")
        are_all = len(numeric) == len(reading.variables)
        yield from flowed(
            [*(["pc <- prcomp(x,"] if are_all else some), "scale. = TRUE, tol = 1e-7)$x"]
        )
        yield f"x <- x[rowSums(scale(pc)^2) <= qchisq({1 - LEVEL}, ncol(pc)), , drop = FALSE]"
    for rule in results.sample.scaling.rules:
        yield from rule.in_r(list(reading.variables), results.setting)


def _chosen_and_weighted(results: Results, reading: ScriptData) -> Iterator[str]:
    """The lines that leave any outliers out by their rows, and give each case its weight w."""
    dataset = results.dataset
    if dataset.outliers:
        yield from _call(
            "outliers <- c(", (str(results.row_number(row)) for row in dataset.outliers)
        )
        yield "x <- x[!rownames(x) %in% outliers, , drop = FALSE]"
    if dataset.weights:
        place = sheet_place(dataset.table, dataset.weights.column)
        yield f"w <- as.numeric(sub(',', '.', text({place})))[match(rownames(x), rows)]"
        if not dataset.weights.are_counts:
            yield "x <- x[which(w > 0), , drop = FALSE]"
            yield "w <- w[which(w > 0)] / mean(w[which(w > 0)])"
            return
        yield "x <- x[rep(seq_len(nrow(x)), w), , drop = FALSE]"
    if not results.setting.is_plain:
        yield "w <- rep(1, nrow(x))"


def _cluster(results: Results, clustering: list[str]) -> Iterator[str]:
    has_silhouette = _has_silhouette(results)
    if _is_too_large(results):
        yield "# Silhouettes are left out: R would need the distance between every two cases."
    if has_silhouette:
        if results.n > MANY_CASES:
            yield f"# The distances take {4 * results.n**2 / 1e9:.1f} GB, and R copies them."
        has_gaps, distance = results.points.has_gaps, results.options.distance
        with_gaps = _WITH_GAPS if has_gaps else {}
        yield f"d <- {with_gaps.get(distance, _DISTANCES[distance])}"
        if has_gaps:
            yield "d[is.na(d)] <- mean(d, na.rm = TRUE)  # for cases without an answer in common"
        if results.sample.weights is None:
            yield "width <- function(groups) mean(silhouette(groups, d)[, 'sil_width'])"
        else:
            yield from WIDTH_BY_WEIGHTS
    yield from clustering
    yield "cat('Sizes:', sort(table(groups), decreasing = TRUE), '\\n')"
    if has_silhouette:
        yield "cat('Average silhouette:', round(width(groups), 4), '\\n')"


def r_distances(results: Results) -> str:
    return "d^2" if results.options.distance == "sqeuclidean" else "d"


def r_solutions(results: Results) -> Iterator[str]:
    """The lines that follow a family's definition of the function solve_for(k)."""
    if _has_silhouette(results) and len(results.ks) > 1:
        ks = f"{results.ks[0]}:{results.ks[-1]}"
        yield f"for (k in {ks}) cat(k, 'clusters:', width(solve_for(k)), '\\n')"
    yield f"groups <- solve_for({results.k})"


def _is_too_large(results: Results) -> bool:
    return results.n > MOST_FOR_A_MATRIX and not results.family.linkage


def _has_silhouette(results: Results) -> bool:
    return results.k > 1 and not _is_too_large(results)


def r_filled(results: Results) -> list[str]:
    """The lines that give the cases as whole rows, in `filled`."""
    return FILLED if results.points.has_gaps else ["filled <- x"]
