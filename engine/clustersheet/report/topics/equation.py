"""The one-line form of the results."""

import math

from clustersheet.analysis import Results
from clustersheet.document.numbers import bounded, count, percent, statistic
from clustersheet.document.text import Text, counted, join, mention, say, series, spelled
from clustersheet.report.contribution import Contribution, Passage
from clustersheet.report.families.words import words_for
from clustersheet.report.judgement import height
from clustersheet.report.names import wald_chi2


def _one_line(results: Results) -> Text:
    """The whole result on one line."""
    k, rows, tree = results.k, results.candidates, results.fit.tree
    parts = []
    if strays := [count(each.number) for each in results.stray_clusters]:
        noun = "Clusters" if len(strays) > 1 else "Cluster"
        parts.append(say("Distorted by stray cases in {noun} {n}", noun=noun, n=series(strays)))
    if tree:
        merges = range(min(k, results.n - 1, 8), 0, -1)
        parts.append(
            say(
                "{last} {some} {ward}merge heights *h* = {heights}",
                last="last" if parts else "Last",
                some=spelled(len(merges)),
                ward="Ward " if results.family.linkage == "ward" else "",
                heights=join([height(results, tree.height_into(left)) for left in merges], ", "),
            )
        )
    if model := results.solution.model:
        fit = say(
            "{model} with {k}, BIC = {bic}",
            model=model.name,
            k=counted(k, words_for(results).noun),
            bic=statistic(model.bic),
        )
        if k == 1:
            return fit
        parts += [fit, say("entropy = {entropy}", entropy=bounded(model.entropy))]
    if results.has_sums_of_squares:
        share = percent(rows[k].share_between, 0)
        parts.append(say("{share} of the variation between clusters", share=share))
    rivals = [
        say("{k}: {width}", k=counted(other, "cluster"), width=bounded(rows[other].silhouette))
        for other in (k - 1, k + 1)
        if other in rows
    ]
    parts += [
        say(
            "{k} (*n* = {sizes})",
            k=counted(k, "cluster"),
            sizes=series([count(cluster.size) for cluster in results.clusters]),
        ),
        say(
            "average silhouette width *s̄* = {width}" + (" ({rivals})" if rivals else ""),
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
        say("{label} η² = {eta2}", label=mention(each.variable.label), eta2=bounded(each.eta2))
        for each in results.numeric_outcomes
        if not (math.isnan(each.eta2) or model)
    ]
    parts += [
        say("{label} *V* = {v}", label=mention(each.variable.label), v=bounded(each.test.cramers_v))
        for each in results.categorical_outcomes
        if each.test and not model
    ]
    parts += [
        say(
            "{label} Wald {test}",
            label=mention(each.variable.label),
            test=wald_chi2(each.corrected.wald),
        )
        for each in results.outcomes
        if each.corrected and each.corrected.wald
    ]
    if split := results.replication.split:
        parts.append(say("split-half agreement {share}", share=percent(split.share)))
    return join(parts, "; ")


CONTRIBUTION = Contribution(needs_clusters=False, text={Passage.ONE_LINE: _one_line})
