"""What the Summary advises, and why its checks may seem to disagree."""

from collections.abc import Collection, Iterator

from clustersheet.analysis import Results
from clustersheet.report import judgement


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
    if better := results.better_supported_k:
        return f"Run again with {better} clusters, and click Compare."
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
    if results.verdict and not is_apart:
        yield (
            "Groups can be real and still overlap, which is why they beat random data despite a "
            "low silhouette."
        )
    if results.verdict is False and is_apart:
        yield (
            "The silhouette is high, but skewed or correlated data without groups score about as "
            "high."
        )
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
