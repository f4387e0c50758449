"""Naming clusters from their profiles, as in "High intrinsic, low amotivation"."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from clustersheet.arrays import Floats, Ints

# Distances from the sample's mean, in SDs.
SLIGHT, MARKED, EXTREME = 0.25, 0.5, 1.5
LONGEST_LABEL = 32

Traits = dict[int, str]  # a word for each variable that the name mentions


def marked_variables(z: Floats, column_ranks: Ints, at_least: float = MARKED) -> list[int]:
    """The variables on which a profile is high or low as printed, the most extreme first."""
    order = np.lexsort((column_ranks, -abs(z)))
    return [int(variable) for variable in order if round(abs(z[variable]), 2) >= at_least]


def name_profiles(z: Floats, labels: Sequence[str], column_ranks: Ints) -> list[str]:
    """A different name for each row of mean z scores."""
    labels = short_labels(labels)
    traits = [_leading_traits(profile, column_ranks) for profile in z]

    def names() -> list[str]:
        return [_phrase(each, profile, labels) for each, profile in zip(traits, z, strict=True)]

    for _ in range(2):
        for alike in _namesakes(names()):
            _tell_apart(z[alike], [traits[cluster] for cluster in alike], column_ranks)
    final = names()
    for alike in _namesakes(final):
        for place, cluster in enumerate(alike, 1):
            final[cluster] += f" (group {place})"
    return final


def short_labels(labels: Sequence[str]) -> list[str]:
    """Long labels lose their middles, unless that would make two the same."""
    half = LONGEST_LABEL // 2
    short = [
        label
        if len(label) <= LONGEST_LABEL
        else f"{label[:half].rstrip()}…{label[-half:].lstrip()}"
        for label in labels
    ]
    return [s if short.count(s) == 1 else label for s, label in zip(short, labels, strict=True)]


def _grade(z: float) -> str:
    size, side = round(abs(z), 2), "high" if z > 0 else "low"
    if size < SLIGHT:
        return "average"
    return f"slightly {side}" if size < MARKED else side if size < EXTREME else f"very {side}"


def _leading_traits(profile: Floats, column_ranks: Ints) -> Traits:
    marked = marked_variables(profile, column_ranks)
    if not marked:
        slight = marked_variables(profile, column_ranks, SLIGHT)
        return {variable: _grade(profile[variable]) for variable in slight[:2]}
    words = {variable: "high" if profile[variable] > 0 else "low" for variable in marked}
    if len(marked) == len(profile) and len(set(words.values())) == 1:
        return words
    # The strongest trait, and the strongest on the other side if there is one.
    opposite = [variable for variable in marked if words[variable] != words[marked[0]]]
    return {variable: words[variable] for variable in (marked[:1] + opposite + marked[1:])[:2]}


def _tell_apart(z: Floats, traits: list[Traits], column_ranks: Ints) -> None:
    """Add the variable on which namesakes differ most, among those that earn different words."""
    for variable in np.lexsort((column_ranks, -np.ptp(z, axis=0))):
        words = [_grade(score) for score in z[:, variable]]
        if len(set(words)) > 1:
            for each, word in zip(traits, words, strict=True):
                each[int(variable)] = word
            return


def _namesakes(names: list[str]) -> list[list[int]]:
    clusters = defaultdict(list)
    for cluster, name in enumerate(names):
        clusters[name].append(cluster)
    return [alike for alike in clusters.values() if len(alike) > 1]


def _phrase(traits: Traits, profile: Floats, labels: Sequence[str]) -> str:
    by_word = defaultdict(list)
    for variable in sorted(traits, key=lambda variable: profile[variable] < 0):
        by_word[traits[variable]].append(labels[variable])
    parts = []
    for word, named in by_word.items():
        if len(named) > 2 and len(traits) == len(labels) and len(named) == len(labels):
            parts.append(f"{word} on all variables")
        elif len(named) > 2 and len(traits) == len(labels) and 2 * len(named) > len(labels):
            parts.append(f"{word} on most variables")
        else:
            parts.append(f"{word} {' and '.join(named)}")
    phrase = ", ".join(parts) or "near average"
    return phrase[0].upper() + phrase[1:]
