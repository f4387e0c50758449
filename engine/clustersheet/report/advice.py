"""What the Summary advises, and why its checks may seem to disagree."""

from collections.abc import Collection, Iterator

from clustersheet.analysis import Results
from clustersheet.report import judgement
from clustersheet.report.apart import borders, n_apart


def next_step(results: Results, kinds: Collection[str]) -> str:
    """The one thing to do, given the kinds of doubt that the headline names."""
    handing = "Tree" if results.options.matrix else "Segments"
    if results.k == 1:
        if results.fit.preferred_k not in (None, 1):
            return "Run again without a set number of clusters, since the BIC favors more than one."
        is_wanted = results.options.short_form or results.options.compare_methods
        lacking = " One group allows no typing tool or comparison." if is_wanted else ""
        return f"Report the cases as one group, or run again with other variables.{lacking}"
    if results.stray_clusters:
        return "Settle the stray rows, and run again."
    if results.tail:
        return "Run again with the transform that is named below."
    if results.search and (missed := results.search.missed_in):
        if len(missed) < len(results.dataset.variables):
            return "Run again with only the variables that are named below."
        return "Run again with another method, or another number of clusters."
    n_splits = len(results.search.splits) if results.search else 0
    if results.verdict and 1 < (better := n_apart(results) + n_splits) != results.k:
        return f"Run again with {better} clusters, and click Compare."
    if judgement.may_overlap(results):
        return "See whether the clusters differ on outcomes, as real classes should."
    if results.verdict is False:
        return f"Use these clusters only as handy segments (see {handing}), or try other variables."
    if "local-dependence" in kinds:
        return "Run again without one of each related pair of indicators that is named below."
    if {*kinds} & {"halves", "resampling", "ties", "small-clusters"} and results.k > 2:
        return (
            f"Run again with {results.k - 1} clusters and click Compare, before relying on these."
        )
    if kinds:
        return "Read Checks before relying on these clusters."
    is_named = all(each.typed_name for each in results.clusters)
    return (
        f"Hand over {handing} or APA."
        if is_named
        else f"Name the clusters, and hand over {handing} or APA."
    )


def disagreements(results: Results) -> Iterator[str]:
    """A sentence for each two checks that point different ways."""
    halves, boot = judgement.replication_grade(results), results.bootstrap
    is_stable = boot and all(map(judgement.is_stable, boot.means))
    is_apart = judgement.structure(results.chosen.silhouette) in ("reasonable", "strong")
    is_vouched = results.verdict and bool(borders(results, "valley"))
    if is_vouched and results.evidence.is_matched_without_groups:
        yield "A valley can show groups that are too small or too narrow to raise the silhouette."
    elif is_vouched and not is_apart:
        yield "Groups can be real and still overlap, which keeps their silhouette low."
    if results.verdict is False and (is_apart or results.evidence.is_clearer):
        yield "Cases that differ only by degrees can split cleanly too."
    if results.verdict is False and (halves == "good" or (is_stable and halves != "poor")):
        yield (
            "Coming back is no sign of groups, since one cloud is also cut the same way each time."
        )
    if results.verdict and halves == "poor":
        yield "The cases can hold groups although this division of them does not come back."
    if halves == "poor" and is_stable:
        yield "Halves are the harder check, since they share no cases and resamples share most."
    if halves == "good" and boot and not is_stable:
        yield (
            "The halves can agree on most cases while one cluster is unstable, since they judge "
            "all at once."
        )
