"""Which options go together."""

from collections.abc import Iterator
from dataclasses import replace

from clustersheet.errors import quoted
from clustersheet.options.declaration import NO_WEIGHT, TRANSFORMS, Options
from clustersheet.options.families import (
    BINARY,
    EUCLIDEAN,
    FAMILIES,
    GIVEN,
    LINKAGES,
    methods_where,
)
from clustersheet.options.kinds import fold

_EUCLIDEAN = " or ".join(EUCLIDEAN)
_NEEDING_VARIABLES = (
    "distance",
    "refine",
    "items",
    "transform",
    "center_cases",
    "drop_outliers",
    "weight",
    "short_form",
    "second_sheet",
)


def _distance(options: Options) -> str:
    """The chosen distance. A method that cannot take the default one implies its own."""
    own = options.family.distances
    return min(own) if options.distance == Options.distance and len(own) == 1 else options.distance


def conflicts(options: Options) -> Iterator[tuple[str, str]]:
    """The key of each option that is at odds with another, and the valid choices."""
    family, distance = options.family, _distance(options)
    if options.matrix:
        yield from _conflicts_with_a_matrix(options)
    if options.describe and options.predictors:
        yield "describe", "A whole population gets no regression. Make the predictors outcomes."
    if options.describe and options.second_sheet:
        yield "describe", "A whole population has no second sample. Leave one of the two out."
    if any(code.isdecimal() for code, _ in options.names) and not options.k:
        yield (
            "names",
            "A name can go by a cluster's number only if the number of clusters is set (--k). "
            "Otherwise use its code.",
        )
    if distance not in family.distances:
        yield (
            "distance",
            f"The method {family.name} needs {' or '.join(family.distances)} distances. For "
            f"{distance}, choose the method {_methods_for(distance)}.",
        )
    elif options.refine and distance not in EUCLIDEAN:
        yield "refine", f"k-means needs {_EUCLIDEAN} distances. Leave it off for {distance}."
    if options.refine and family.kmeans == "never":
        yield "refine", f"It does not apply to {family.name}. It follows {', '.join(LINKAGES)}."
    for key, fewest in ("k", options.k), ("k_range", options.k_range[0]):
        if fewest == 1 and not family.is_model:
            models = methods_where(lambda each: each.is_model)
            yield key, f"Only the method {models} can judge a single cluster. Give 2 or more."
    for key in ("ordinal", "nominal"):
        if getattr(options, key) and distance != "gower":
            methods = _methods_for("gower")
            yield key, f"Ranks and categories need the distance gower, with the method {methods}."
    if options.items and distance in BINARY:
        yield "items", f"An average is not yes or no, so {distance} cannot take it."
    if options.reversed and not (options.items or options.outcome_items):
        yield "reversed", "Only the items of a scale can be reversed. List them too (--items)."
    for _, name in options.transform:
        if fold(name) not in TRANSFORMS:
            yield "transform", f"{quoted(name)} is no transform. Choose {', '.join(TRANSFORMS)}."
    if options.transform and distance in BINARY:
        yield "transform", f"The distance {distance} takes yes or no, which needs no transform."
    if options.center_cases and distance in ("gower", *BINARY):
        unfit = family.name if family.is_model else f"the distance {distance}"
        yield "center_cases", f"It is for ratings on one scale, and not for {unfit}."
    elif options.center_cases and options.lpa_model.endswith("I") and family.is_model:
        yield "lpa_model", "Centered variables cannot be uncorrelated. Choose auto, EEE or VVV."
    if options.incomplete == "keep" and (why := why_complete_only(options)):
        yield "incomplete", f"{why} Choose drop, or leave it at auto."


def _conflicts_with_a_matrix(options: Options) -> Iterator[tuple[str, str]]:
    if not (options.family.linkage or options.family.needs_matrix):
        others = methods_where(
            lambda each: each.kmeans != "always" and (each.linkage or each.needs_matrix)
        )
        yield "method", f"It needs variables, which a square table lacks. Choose {others}."
    for key in _NEEDING_VARIABLES:
        if getattr(options, key) not in (getattr(Options, key), NO_WEIGHT):
            yield key, "It does not apply to a square table of distances or similarities."


def why_complete_only(options: Options) -> str | None:
    """Why these options cannot take incomplete cases, if they cannot."""
    if options.distance in ("cosine", "correlation"):
        return f"The {options.distance} distance needs complete cases."
    if options.center_cases and options.family.is_model:  # which is fitted on the cases' flat
        return f"With centering, {options.method} needs complete cases."
    return None


def _methods_for(distance: str) -> str:
    return methods_where(lambda family: distance in family.distances)


def normalized(options: Options) -> Options:
    """The options in their one spelling, so that a procedure is recorded and described one way."""
    options = replace(options, distance=_distance(options))
    if options.matrix:
        method = "average" if options.method == Options.method else options.method
        options = replace(options, method=method, distance=GIVEN, standardize="none")
    if options.refine and f"{options.method}-kmeans" in FAMILIES:
        options = replace(options, method=f"{options.method}-kmeans")
    if options.family.kmeans == "always":
        options = replace(options, refine=False)
    if options.distance == "gower" or options.distance in BINARY:
        options = replace(options, standardize="range" if options.distance == "gower" else "none")
    items = [reference for reference, _ in options.items if reference not in options.variables]
    options = replace(options, variables=(*options.variables, *items))
    if options.family.is_model and options.k_range[0] == 2 < options.k_range[1]:
        options = replace(options, k_range=(1, options.k_range[1]))
    return options


def as_chosen(options: Options) -> Options:
    """The options without what the method and distance imply, which must not outlive them."""
    if options.distance in ("gower", GIVEN, *BINARY):
        options = replace(options, standardize=Options.standardize)
    if len(options.family.distances) == 1 or options.matrix:
        options = replace(options, distance=Options.distance)
    if options.family.is_model and options.k_range[0] == 1 and options.k_range[1] > 2:
        options = replace(options, k_range=(2, options.k_range[1]))
    return options
