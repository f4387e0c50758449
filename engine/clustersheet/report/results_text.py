"""The APA results section, as far as the clusters themselves go."""

import math

from clustersheet.analysis import Cluster, Results
from clustersheet.analysis.cautions import SMALL_CLUSTER
from clustersheet.analysis.naming import MARKED, marked_variables
from clustersheet.report import judgement
from clustersheet.report.method_text import range_tried
from clustersheet.report.numbers import Number, bounded, count, measured, percent
from clustersheet.report.references import Bibliography
from clustersheet.report.text import Piece, Text, counted, join, mention, say, series, spelled

MOST_TRAITS = 4  # high or low variables named for one cluster
LONGEST_PARAGRAPH = 1000  # characters, before each cluster gets one of its own

_MARKED = Number(MARKED, "decimal", 1)
_STRUCTURES = {
    "none": "no substantial structure",
    "weak": "a weak structure that could be artificial",
    "reasonable": "a reasonable structure",
    "strong": "a strong structure",
}
BASELINE_NOUNS = {"shuffled": "shuffled data set", "normal": "normal data set"}


def height(results: Results, value: float) -> Number:
    """A merge height, which is in the data's own units when they are not standardized."""
    return measured(value, math.sqrt(results.comparison.total_ss / results.n))


def sum_of_squares(results: Results, value: float) -> Number:
    return measured(value, results.comparison.total_ss / results.n)


def choice_sentences(results: Results) -> Text:
    """Why this number of clusters, and what speaks against it."""
    return join([_silhouette_choice(results), _range_edge(results), jump_sentence(results)])


def _silhouette_choice(results: Results) -> Text:
    rows, k, best = results.comparison.candidates, results.k, results.comparison.best_k
    width = bounded(results.chosen.silhouette)
    pieces: dict[str, Piece] = {
        "k": counted(k, "cluster"),
        "width": width,
        "range": range_tried(results),
    }
    if len(rows) == 1:
        return say("With {k}, the average silhouette width was {width}.", **pieces)
    rivals = series(
        [
            say("{k} gave {width}", width=bounded(rows[other].silhouette), k=spelled(other))
            for other in (k - 1, k + 1)
            if other in rows
        ]
    )
    if best != k:
        return say(
            "With {k}, the average silhouette width was {width}. Among solutions with {range} "
            "clusters, it was highest with {best} ({top}){close}.",
            best=spelled(best),
            top=(top := bounded(rows[best].silhouette)),
            close=", by less than rounding shows" if top.rounded == width.rounded else "",
            **pieces,
        )
    level = [o for o in rows if o != k and bounded(rows[o].silhouette).rounded == width.rounded]
    return say(
        "The average silhouette width was highest with {k} ({width}); {rivals}.{close}",
        rivals=rivals,
        close=say(
            " To two decimals it was as high with {others}, so it hardly decides between them.",
            others=series([spelled(other) for other in level]),
        )
        if level
        else "",
        **pieces,
    )


def _range_edge(results: Results) -> Text:
    ks, best = results.ks, results.comparison.best_k
    could_be_more = best < min(len(results.points), results.n - 1)
    if len(ks) > 1 and best == ks[-1] and could_be_more:
        return say("No larger number was tried, so more clusters might score higher.")
    if len(ks) > 1 and best == ks[0] == 2:
        return say(
            "Silhouettes are undefined for a single cluster, so this does not show that two "
            "clusters are better than one."
        )
    if len(ks) > 1 and best == ks[0]:
        return say("No smaller number was tried, so fewer clusters might score higher.")
    return Text()


def jump_sentence(results: Results) -> Text:
    jump = results.jump
    if jump is None:
        return Text()
    return say(
        "The largest jump in the tree’s merge heights, from {low} to {high}, pointed to "
        "{k}{instead}.",
        low=height(results, jump.low),
        high=height(results, jump.high),
        k=counted(jump.k, "cluster"),
        instead=", the number reported here"
        if jump.k == results.k
        else say(" rather than the {k} reported here", k=spelled(results.k)),
    )


def separation_sentences(results: Results, sources: Bibliography) -> Text:
    return say(
        "By {kaufman} guidelines, a width of {width} indicates {structure}. Differences between "
        "the clusters accounted for {share} of the variation in the {scores}.",
        kaufman=sources.cite("kaufman", "possessive"),
        width=bounded(results.chosen.silhouette),
        structure=_STRUCTURES[judgement.structure(results.chosen.silhouette)],
        share=percent(results.chosen.share_between, 0),
        scores=say(judgement.scores_noun(results)),
    )


def baseline_sentences(results: Results) -> Text:
    if not results.baselines:
        return Text()
    k, n_sets = results.k, results.options.null_sets
    typical = [
        say(
            "{median} (maximum {most}) in the {noun}",
            median=bounded(each.silhouette[k].median),
            most=bounded(each.silhouette[k].max),
            noun=BASELINE_NOUNS[kind] + "s" * (n_sets > 1),
        )
        for kind, each in results.baselines.items()
        if each.n_scored[k]
    ]
    medians = say(
        "With {k}, the median of the average silhouette widths was {typical}.",
        k=counted(k, "cluster"),
        typical=series(typical),
    )
    return join([medians, reached_sentence(results), _baseline_reading(results)])


def reached_sentence(results: Results) -> Text:
    reaching, n_sets = results.n_reaching, results.options.null_sets
    observed = bounded(results.chosen.silhouette)
    at_any_k = " with any number of clusters tried" if len(results.ks) > 1 else ""
    if not any(reaching.values()):
        return say(
            "No reference data set reached the observed {observed}{at_any_k}{link} the highest "
            "was {highest}.",
            observed=observed,
            at_any_k=at_any_k,
            link=", but the margin was narrow:" if judgement.margin_is_narrow(results) else ";",
            highest=bounded(results.best_reference),
        )
    tallies = [
        say(
            "{reached} of the {sets}",
            reached=count(number) if number else "none",
            sets=counted(n_sets, BASELINE_NOUNS[kind], words=False),
        )
        for kind, number in reaching.items()
    ]
    return say(
        "{opening} observed {observed} was reached by {tallies}.",
        opening="When each took its own best number of clusters, the" if at_any_k else "The",
        observed=observed,
        tallies=series(tallies),
    )


def _baseline_reading(results: Results) -> str:
    if not results.baselines_can_judge:
        return "So few reference data sets allow no conclusion."
    if results.verdict is False:
        return (
            "There was thus no evidence of distinct groups, although overlapping groups cannot "
            "be ruled out, and the clusters should be read as descriptive."
        )
    if any(results.n_reaching.values()):
        return (
            "Shuffling keeps each variable’s own distribution, so the separation may come from "
            "those distributions (gaps, skew, or few possible values) and not from the way the "
            "variables combine."
        )
    return (
        "This does not by itself establish distinct groups, because skewed, bounded, or coarsely "
        "measured scores can also exceed such reference data."
    )


def profile_paragraphs(results: Results) -> list[Text]:
    lead = say(
        "We describe a cluster as high or low on a variable where its mean lay at least "
        "{marked} *SD* from the sample mean.",
        marked=_MARKED,
    )
    small = [each.number for each in results.clusters if each.size < SMALL_CLUSTER]
    warning = say(
        "With fewer than {least} cases{each}, {clusters} should be interpreted with caution.",
        least=count(SMALL_CLUSTER),
        each=" each" * (len(small) > 1),
        clusters=join(["Cluster" + "s" * (len(small) > 1), series(list(map(count, small)))]),
    )
    profiles = [_profile(results, cluster) for cluster in results.clusters]
    profiles[0] = join([lead, profiles[0]])
    profiles[-1] = join([profiles[-1], warning if small else ""])
    together = join(profiles)
    return [together] if len(str(together)) <= LONGEST_PARAGRAPH else profiles


def _profile(results: Results, cluster: Cluster) -> Text:
    marked = marked_variables(cluster.z, results.column_ranks)

    def trait(variable: int) -> Text:
        return say(
            "{label} (*M* = {mean})",
            label=mention(results.variable_labels[variable]),
            mean=measured(cluster.scores[variable].mean, results.overall[variable].sd),
        )

    sides = []
    for word, sign in (("high", 1), ("low", -1)):
        variables = [variable for variable in marked if sign * cluster.z[variable] > 0]
        named = variables if len(variables) <= MOST_TRAITS else variables[: MOST_TRAITS - 1]
        traits = [trait(variable) for variable in named]
        if len(named) < len(variables):
            traits.append(counted(len(variables) - len(named), "other variable"))
        if traits:
            sides.append(say("{word} on {traits}", word=word, traits=series(traits)))
    if not sides:
        near = "within {marked} *SD* of the sample mean on {what}"
        what = trait(0) if len(cluster.z) == 1 else "every variable"
        sides = [say(near, marked=_MARKED, what=what)]
    return say(
        "Cluster {number} (“{name}”; *n* = {size}, {share}) was {profile}.",
        number=count(cluster.number),
        name=cluster.name,
        size=count(cluster.size),
        share=percent(cluster.size / results.n),
        profile=join(sides, ", and " if len(marked) > 2 else " and "),
    )


def replication_sentences(results: Results) -> Text:
    grade = judgement.replication_grade(results)
    if grade is None:
        return say(
            "Replication could not be assessed, because half of the sample held too few distinct "
            "cases for {k}.",
            k=counted(results.k, "cluster"),
        )
    split, further = results.replication.split, results.replication.further_aris
    sentences = []
    if split:
        sentences.append(
            say(
                "In the split-half check, the first half’s centers placed {same} of the second "
                "half’s {n} cases ({share}) as that half’s own clustering did (adjusted Rand "
                "index = {ari}).",
                same=count(split.same),
                n=count(split.n),
                share=percent(split.agreement),
                ari=bounded(split.ari),
            )
        )
    if len(further):
        sentences.append(
            say(
                "Over {splits}, the median {index} was {median} (range {low} to {high}).",
                splits=counted(len(further), "further random split" if split else "random split"),
                index="index" if split else "adjusted Rand index",
                median=bounded(results.replication.typical_ari or 0),
                low=bounded(further.min()),
                high=bounded(further.max()),
            )
        )
    good, moderate = bounded(float(judgement.GOOD_ARI)), bounded(float(judgement.MODERATE_ARI))
    reading = {
        "good": "Taking {what} of at least {good} as good, the clusters replicated well within "
        "this sample.",
        "moderate": "Taking {what} of at least {good} as good and one below {moderate} as poor, "
        "the clusters replicated only moderately well.",
        "poor": "Taking {what} below {moderate} as poor, the clusters did not replicate, and "
        "another sample could well be divided differently.",
    }[grade]
    what = "a median" if len(further) else "an index"
    return join([*sentences, say(reading, what=what, good=good, moderate=moderate)])


def equation_form(results: Results) -> Text:
    """The whole result on one line."""
    k, rows, tree = results.k, results.comparison.candidates, results.fit.tree
    parts = []
    if tree:
        merges = range(min(k, results.n - 1, 8), 0, -1)
        parts.append(
            say(
                "Last {some} Ward merge heights *h* = {heights}",
                some=spelled(len(merges)),
                heights=join([height(results, tree.height_into(left)) for left in merges], ", "),
            )
        )
    rivals = [
        say("{k}: {width}", k=counted(other, "cluster"), width=bounded(rows[other].silhouette))
        for other in (k - 1, k + 1)
        if other in rows
    ]
    parts += [
        say("{share} of the variation between clusters", share=percent(rows[k].share_between, 0)),
        say(
            "{k} (*n* = {sizes})",
            k=counted(k, "cluster"),
            sizes=series([count(cluster.size) for cluster in results.clusters]),
        ),
        say(
            "average silhouette width *s̄* = {width}" + " ({rivals})" * bool(rivals),
            width=bounded(rows[k].silhouette),
            rivals=join(rivals, ", "),
        ),
    ]
    parts += [
        say(
            "{kind} data, median *s̄* = {width}", kind=kind, width=bounded(each.silhouette[k].median)
        )
        for kind, each in results.baselines.items()
        if each.n_scored[k]
    ]
    parts += [
        say(
            "{label} η² = {eta2}", label=mention(each.variable.label), eta2=bounded(each.anova.eta2)
        )
        for each in results.numeric_outcomes
        if each.anova
    ]
    parts += [
        say("{label} *V* = {v}", label=mention(each.variable.label), v=bounded(each.test.cramers_v))
        for each in results.categorical_outcomes
        if each.test
    ]
    if split := results.replication.split:
        parts.append(say("split-half agreement {share}", share=percent(split.agreement)))
    return join(parts, "; ")
