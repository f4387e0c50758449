"""Cases that lie far from the rest, and whether the clusters depend on them."""

from collections.abc import Iterator

from clustersheet.analysis import Results, diagnostics
from clustersheet.document.blocks import Column, Field, Row, Table
from clustersheet.document.numbers import bounded, count, statistic
from clustersheet.document.text import Piece, Text, counted, join, say, spelled
from clustersheet.report.contribution import Abridged, Contribution, Doubt, Passage, Section
from clustersheet.report.names import is_listed_in_full


def outlier_sentences(results: Results) -> Text:
    far, flagged = results.sample.mahalanobis, int(results.is_flagged.sum())
    if far is None or (results.stray_clusters and not flagged):  # several strays mask each other
        return Text()
    if not (far.can_flag or results.dataset.outliers):
        return say("There were too few cases for Mahalanobis distance to show any outlier.")
    if results.options.drop_outliers:
        left = results.dataset.n_outliers
        return say(
            "Screening by Mahalanobis distance removed {cases}.",
            cases=counted(left, "case") if left else "no case",
        )
    screening = say(
        "By Mahalanobis distance (*p* < .001), {cases}.",
        cases=say("{n} were outliers", n=counted(flagged, "case"))
        if flagged > 1
        else f"{'one' if flagged else 'no'} case was an outlier",
    )
    if (rerun := results.without_outliers) is None:
        return screening
    outcome = say(
        "Without {them}, the profiles {did}: {other}with as many clusters as reported, the "
        "adjusted Rand index was {ari}, and the largest move of a cluster’s mean was {shift} *SD*.",
        them="them" if flagged > 1 else "it",
        did="changed" if diagnostics.profiles_change(results) else "hardly changed",
        other=say("the number of clusters chosen was {k}; ", k=spelled(rerun.chosen_k))
        if rerun.chosen_k != results.k
        else "",
        ari=bounded(rerun.agreement.ari),
        shift=statistic(rerun.largest_shift),
    )
    return join([screening, outcome])


def _screening(results: Results) -> list[Table]:
    far, rerun = results.sample.mahalanobis, results.without_outliers
    if far is None or not results.is_flagged.any():
        return []
    rows = [
        Row(["Cases flagged", count(int(results.is_flagged.sum()))]),
        Row([say("Limit of the squared distance"), statistic(far.limit)]),
    ]
    if rerun:
        rows += [
            Row(["Without them: adjusted Rand index", bounded(rerun.agreement.ari)]),
            Row([say("Largest move of a mean, in *SD*s"), statistic(rerun.largest_shift)]),
        ]
    note = (
        "The list of cases marks them. The profiles count as changed if a mean moves by 0.25 SD, "
        "or the index is below .80."
    )
    return [Table("Outliers", [Column("Item"), Column("Value")], rows, note)]


def _results_sentences(results: Results) -> Piece:
    """What the Results say of outliers. Those left out are told of with the sample."""
    return "" if results.options.drop_outliers or results.k == 1 else outlier_sentences(results)


def _abridged(results: Results) -> Abridged:
    """Outliers that change nothing, and a search that found none, can go to the supplement."""
    far, said = results.sample.mahalanobis, _results_sentences(results)
    is_harmless = diagnostics.profiles_change(results) is False or not results.is_flagged.any()
    return Abridged("", said) if far and far.can_flag and is_harmless else Abridged(said, "")


def _doubts(results: Results) -> Iterator[Doubt]:
    if diagnostics.profiles_change(results):
        yield Doubt("outliers", "they change without the outliers", outlier_sentences(results))


def _case_columns(results: Results) -> Iterator[Field]:
    by_row = results.dataset.by_row
    if (far := results.sample.mahalanobis) and is_listed_in_full(results):
        yield Field(
            say("Mahalanobis *D*²"), by_row(far.squares[results.cases.points]), statistic(0)
        )
    if results.is_flagged.any():
        yield Field("Outlier", ["Yes" if each else None for each in by_row(results.is_flagged)])


CONTRIBUTION = Contribution(
    needs_clusters=False,
    doubts=_doubts,
    text={Passage.STABILITY: _results_sentences},
    abridged={Passage.STABILITY: _abridged},
    sheets={Section.FURTHER_CHECKS: _screening},
    case_columns=_case_columns,
)
