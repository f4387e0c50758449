"""The tables and the chart of any latent model."""

import math

from clustersheet.analysis import Results
from clustersheet.document.blocks import Chart, Column, Figure, Row, Series, Table
from clustersheet.document.numbers import bounded, count, p_value, percent, statistic
from clustersheet.document.text import Piece, counted, join, say
from clustersheet.methods.mixtures.by_likelihood import model_in
from clustersheet.methods.models import FAILURES, Failure, FittedModel
from clustersheet.report.charts.axes import k_axis, reported_point, round_axis
from clustersheet.report.families.words import words_for
from clustersheet.report.judgement import cluster_title

MODEL_MEANINGS = {
    "EEI": "equal variances and no covariances",
    "VVI": "varying variances and no covariances",
    "EEE": "equal variances and equal covariances",
    "VVV": "varying variances and varying covariances",
}


def model_names(results: Results) -> list[str]:
    """The models that were tried; none for a method that has only one."""
    return [
        *dict.fromkeys(each.name for each in results.fit.attempts if each.name in MODEL_MEANINGS)
    ]


def models_key(results: Results) -> str:
    return "; ".join(f"{each} = {MODEL_MEANINGS[each]}" for each in model_names(results))


def model_fit(results: Results) -> Table:
    chosen, tests = results.solution.model, results.likelihood_ratios
    headings: list[Piece] = ["Model", say("*LL*"), "Parameters", "AIC", "BIC", "SABIC", "Entropy"]
    headings += [
        say("Smallest *n*"),
        "Starts at best",
        *([say("BLRT *p*")] if tests else []),
    ]

    def row(fit: FittedModel | Failure) -> Row:
        stub = join(
            [fit.name if model_names(results) else "", counted(fit.k, "cluster", words=False)], ", "
        )
        if isinstance(fit, Failure):
            return Row([stub, "Failed", *[""] * (len(headings) - 2)])
        test = tests.get(fit.k) if chosen and fit.name == chosen.name else None
        cells: list[Piece] = [
            stub,
            statistic(fit.loglik),
            count(fit.n_parameters),
            *map(statistic, (fit.aic, fit.bic, fit.sabic)),
            "" if math.isnan(fit.entropy) else bounded(fit.entropy),
            count(fit.smallest_n),
            f"{fit.n_reaching:,} of {fit.n_starts:,}" if fit.k > 1 else "",
            p_value(test.p, at_floor=test.at_floor) if test else "",
        ]
        return Row(cells[: len(headings)], highlight=fit is chosen)

    failures = [each for each in results.fit.attempts if isinstance(each, Failure)]
    reasons = [
        f"{meaning} in " + ", ".join(f"{each.name} with {each.k}" for each in failed)
        for reason, meaning in FAILURES.items()
        if (failed := [each for each in failures if each.reason == reason])
    ]
    unfitted = [
        f"{test.n_failed:,} of {test.n_failed + test.n_resamples:,} for {k} clusters"
        for k, test in tests.items()
        if test.n_failed
    ]
    note = join(
        [
            "The reported fit is in bold.",
            f"{models_key(results)}." if model_names(results) else "",
            say(
                "*LL* = log-likelihood; AIC = Akaike information criterion; BIC = Bayesian "
                "information criterion; SABIC = sample-size adjusted BIC. Lower criteria are "
                "better, and entropy is 1 when every case’s cluster is certain. Starts at best "
                "were seen to reach the highest *LL*; those far behind were cut short."
            ),
            say(
                "BLRT = bootstrap likelihood-ratio test against one cluster fewer, from up to "
                "{resamples}; it stops early once *p* is clearly above .10.",
                resamples=counted(results.options.resamples, "resample"),
            )
            if tests
            else "",
            "≤ marks the lowest value that so many resamples can give."
            if any(test.at_floor and not p_value(test.p).bound for test in tests.values())
            else "",
            f"Resamples that could not be fitted were left out: {', '.join(unfitted)}."
            if unfitted
            else "",
            f"Fits failed because {'; '.join(reasons)}." if reasons else "",
        ]
    )
    rows = [*map(row, results.fit.attempts)]
    title = f"Fit of the Latent {words_for(results).noun.title()} Models"
    return Table(title, [*map(Column, headings)], rows, note)


def bic_by_k(results: Results) -> Figure:
    sound = [each for each in results.fit.attempts if isinstance(each, FittedModel)]
    bics, ks = {(each.name, each.k): each.bic for each in sound}, list(results.clustering.ks)
    # The clusters' colors would suggest a link, so the models differ in their lines.
    looks = zip(("ink", "gray") * 2, ("solid", "solid", "dashed", "dashed"), strict=True)
    series = [
        Series(model, [bics.get((model, k)) for k in ks], ks, color, line, "dot")  # type: ignore[arg-type]
        for model, (color, line) in zip(
            dict.fromkeys(e.name for e in results.fit.attempts), looks, strict=False
        )
    ]
    if chosen := results.solution.model:
        series.append(reported_point(chosen.k, chosen.bic))
    chart = Chart(
        series, k_axis(ks, "clusters"), round_axis("BIC", min(bics.values()), max(bics.values()))
    )
    note = (
        "Lower is better, and the large dot marks the fit that is reported. Failed fits are gaps."
    )
    return Figure("BIC by number of clusters", [chart], note)


def classification(results: Results) -> Table:
    columns = [Column("Assigned to")]
    columns += [
        Column(str(each.number), "Average probability of cluster") for each in results.clusters
    ]
    rows = [
        Row([cluster_title(cluster), *map(bounded, chances)], cluster=cluster.number)
        for cluster, chances in zip(results.clusters, results.average_probabilities, strict=True)
    ]
    note = "Values near 1 on the diagonal mean that cases clearly belong to their own cluster."
    return Table("How sure the assignments are", columns, rows, note)


def model_estimates(results: Results) -> Table:
    """The model's shares. Its means and SDs are the clusters' own, which other tables give."""
    columns = [Column("Cluster"), Column("Share by the model")]
    columns += [Column(each, "Assigned cases") for each in (say("*n*"), "Share")]
    rows = [
        Row(
            [cluster_title(each), percent(share), count(each.size), percent(each.share)],
            cluster=each.number,
        )
        for each, share in zip(
            results.clusters, model_in(results.solution).proportions, strict=True
        )
    ]
    note = (
        "The descriptions, charts and names are from the model’s estimates, in which each "
        "case counts toward every cluster by its probability. Sizes and checks are those of the "
        "cases assigned to each cluster."
    )
    return Table("The clusters’ shares", columns, rows, note)
