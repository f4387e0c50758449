"""Naming clusters from their profiles, as in "High intrinsic, low amotivation"."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.prepare.sample import Feature
from clustersheet.reading.grid import column_letter

# Distances from the sample's mean, in SDs.
SLIGHT, MARKED, EXTREME = 0.25, 0.5, 1.5
LONGEST_LABEL = 32

_UNITS = (
    r"mm|cm|km|m|mg|kg|g|lbs?|oz|ml|l|ms|secs?|mins?|hrs?|yrs|usd|eur|gbp|pct|kcal|bpm"
    r"|mmhg|ha|km2|m2|[%$€£]|°[cf]"
)
_SPELLED = (
    r"years|months|weeks|days|hours|minutes|seconds|percent|dollars|euros|s|h"
    r"|\d+\s?(?:-|–|to)\s?\d+"
)
_UNIT = re.compile(
    rf",? (?:in )?(?:{_UNITS})$|,? in (?:{_SPELLED})$"
    rf"| ?[(\[](?i:(?:in )?(?:{_UNITS}|{_SPELLED}))[)\]]$"
)
_PLACES = {2: ["lower", "higher"], 3: ["lower", "middle", "higher"]}

Traits = dict[int, str]  # a word for each variable that the name mentions
OVERALL = -1  # in place of a variable, for words about most of them


def marked_variables(z: Floats, column_ranks: Ints, at_least: float = MARKED) -> list[int]:
    """The variables on which a profile is high or low as printed, the most extreme first."""
    order = np.lexsort((column_ranks, -abs(z)))
    return [int(variable) for variable in order if round(abs(z[variable]), 2) >= at_least]


def name_profiles(z: Floats, features: Sequence[Feature], column_ranks: Ints) -> list[str]:
    """A different name for each row of mean z scores."""
    labels, shares = short_labels(_without_units(features)), [f.is_share for f in features]
    traits = [
        _leading_traits(without_echoes(profile, features), _leads(z, at), column_ranks, shares)
        for at, profile in enumerate(z)
    ]
    for _ in range(2):
        for alike in _namesakes(traits):
            _tell_apart(z[alike], [traits[cluster] for cluster in alike], column_ranks, shares)
    names = [_phrase(each, profile, labels) for each, profile in zip(traits, z, strict=True)]
    for alike in _namesakes(traits):
        variable = _most_different(z[alike], column_ranks)[0]
        ascending = sorted(alike, key=lambda cluster: z[cluster, variable])
        places = _PLACES.get(len(alike)) or [f"level {n + 1}" for n in range(len(alike))]
        on = "" if len(labels) == 1 else f" on {labels[variable]}"
        shared = names[alike[0]]
        for place, cluster in zip(places, ascending, strict=True):
            names[cluster] = f"{shared} ({place}{on})"
    return names


def name_strays(sizes: Sequence[int]) -> list[str]:
    """What clusters of stray cases are called in place of a profile's name."""
    names = ["Stray case" if size == 1 else "Stray cases" for size in sizes]
    if len(names) > 1:
        names = [f"{name} {column_letter(at)}" for at, name in enumerate(names)]
    return [f"{name}, not a group" for name in names]


def short_labels(labels: Sequence[str], longest: int = LONGEST_LABEL) -> list[str]:
    """The labels without the middles of long ones, unless that part tells two of them apart."""
    half, kept = longest // 2, longest // 4
    by_cut = defaultdict(list)
    for label in dict.fromkeys(labels):
        cut = f"{label[:half].rstrip()}…{label[-half:].lstrip()}"
        by_cut[cut if len(label) > longest else label].append(label)
    short = {}
    for cut, alike in by_cut.items():
        if len(alike) == 1:
            short[alike[0]] = cut
        elif (start := _shared_start(alike) - kept) > kept:
            ends = short_labels([label[start:] for label in alike], longest)
            short |= {each: f"{each[:kept]}…{end}" for each, end in zip(alike, ends, strict=True)}
        else:
            short |= {label: label for label in alike}
    uses = Counter(short.values())
    return [short[label] if uses[short[label]] == 1 else label for label in labels]


def _shared_start(labels: Sequence[str]) -> int:
    """How many letters the labels have in common before they differ."""
    places = zip(*labels, strict=False)
    return len([*takewhile(lambda letters: len(set(letters)) == 1, places)])


def without_echoes(profile: Floats, features: Sequence[Feature]) -> Floats:
    """Where one category stands out, it goes without saying that the others are rarer."""
    marked = {f.place for f, z in zip(features, profile, strict=True) if z >= MARKED}
    return np.where([f.place in marked for f in features], profile.clip(0), profile)


def _grade(z: float, is_share: bool = False) -> str:
    size, side = round(abs(z), 2), "high" if z > 0 else "low"
    if is_share:
        return "about as often" if size < SLIGHT else "more often" if z > 0 else "less often"
    if size < SLIGHT:
        return "average"
    return f"slightly {side}" if size < MARKED else side if size < EXTREME else f"very {side}"


def _without_units(features: Sequence[Feature]) -> list[str]:
    """The labels less any unit at their end, unless it is all that tells two apart."""
    bare = [each.label if each.is_share else _UNIT.sub("", each.label) for each in features]
    uses = Counter(bare)
    return [
        text if text and uses[text] == 1 else f.label
        for text, f in zip(bare, features, strict=True)
    ]


def _leads(z: Floats, cluster: int) -> Floats:
    """How far a cluster lies beyond the next one on each variable, on its own side of the mean."""
    side, others = np.sign(z[cluster]), np.delete(z, cluster, axis=0)
    return np.asarray(abs(z[cluster]) - ((others * side).max(axis=0) if len(others) else 0))


def _leading_traits(
    profile: Floats, leads: Floats, column_ranks: Ints, shares: list[bool]
) -> Traits:
    marked = marked_variables(profile, column_ranks)
    notable = marked or marked_variables(profile, column_ranks, SLIGHT)
    opposite = [each for each in notable if profile[each] * profile[notable[0]] < 0]
    if not (opposite or any(shares)) and len(notable) > max(len(profile) / 2, 2):
        extent = "all" if len(notable) == len(profile) else "most"
        return {OVERALL: f"{_grade(profile[notable[-1]])} on {extent} variables"}
    # The most distinctive trait, and one on the other side if that sets the cluster apart too.
    telling = sorted(notable, key=lambda each: -round(float(leads[each]), 6))
    contrary = [v for v in telling if profile[v] * profile[telling[0]] < 0 and leads[v] > 0]
    leading = (telling[:1] + contrary + telling[1:])[:2]
    return {each: _grade(profile[each], shares[each]) for each in leading}


def _tell_apart(z: Floats, traits: list[Traits], column_ranks: Ints, shares: list[bool]) -> None:
    """Add the variable on which namesakes differ most, among those that earn different words."""
    for variable in _most_different(z, column_ranks):
        words = [_grade(score, shares[variable]) for score in z[:, variable]]
        if len(set(words)) > 1:
            for each, word in zip(traits, words, strict=True):
                each[variable] = word
            return


def _most_different(z: Floats, column_ranks: Ints) -> list[int]:
    return [int(variable) for variable in np.lexsort((column_ranks, -np.ptp(z, axis=0)))]


def _namesakes(traits: list[Traits]) -> list[list[int]]:
    """Clusters with the same traits, in whatever order."""
    clusters = defaultdict(list)
    for cluster, each in enumerate(traits):
        clusters[frozenset(each.items())].append(cluster)
    return [alike for alike in clusters.values() if len(alike) > 1]


def _phrase(traits: Traits, profile: Floats, labels: Sequence[str]) -> str:
    by_word = defaultdict(list)
    for variable in sorted((v for v in traits if v != OVERALL), key=lambda v: profile[v] < 0):
        by_word[traits[variable]].append(labels[variable])
    parts = [traits[OVERALL]] if OVERALL in traits else []
    parts += [f"{word} {' and '.join(named)}" for word, named in by_word.items()]
    phrase = ", ".join(parts) or "near average"
    return phrase[0].upper() + phrase[1:]
