"""Which cases were analyzed, and which were left out."""

from collections.abc import Iterator

import numpy as np

from clustersheet.analysis import Results
from clustersheet.document.blocks import Block, Column, Heading, Row, Table
from clustersheet.document.numbers import count, percent
from clustersheet.document.text import Text, capitalized, counted, join, mention, say, series
from clustersheet.options.combinations import why_complete_only
from clustersheet.report.contribution import Caution, Contribution, Doubt, Passage, Section
from clustersheet.report.names import listed_runs

MOST_LISTED = 6  # variables named in the opening line
KEEPING = " To use those that answered enough, set Incomplete cases to keep (--incomplete)."
MANY_DROPPED = 0.1  # of the rows


def _scope(results: Results) -> Text:
    if results.options.matrix:
        return say("From {source}: {n} cases.", source=results.source_name, n=count(results.n))
    labels, dropped = results.variable_labels, results.dataset.n_incomplete
    unit = "row" if (results.dataset.times == 1).all() else "case"
    source = say(
        "From {source}: {n} cases, {how} {variables}.",
        how="analyzed on" if results.k == 1 else "clustered on",
        source=results.source_name,
        n=count(results.n),
        variables=series([*map(mention, labels)])
        if len(labels) <= MOST_LISTED
        else counted(len(labels), "variable"),
    )
    left_out = say("Left out for missing values: {rows}.", rows=counted(dropped, unit, words=False))
    far = results.dataset.n_outliers
    screened = say("Left out as outliers: {rows}.", rows=counted(far, unit, words=False))
    return join([source, left_out if dropped else "", screened if far else ""])


def _sample(results: Results) -> Text:
    labels, dropped = results.variable_labels, results.dataset.n_incomplete
    n_rows, far = results.dataset.n_all, results.dataset.n_outliers
    opening = say(
        "We {did} {n} cases on {some}: {labels}.",
        did="analyzed" if results.k == 1 else "clustered",
        n=count(results.n),
        some=counted(len(labels), "variable"),
        labels=series([*map(mention, labels)]),
    )
    if results.options.matrix:
        return join([_unused_rows(results), _skipped_rows(results)])
    opening = join([opening, _unused_rows(results), _skipped_rows(results)])
    if blank := results.dataset.table.n_empty_at_end:
        ignored = say(
            "The range ended in {rows}, which we did not count among the cases.",
            rows=counted(blank, "empty row"),
        )
        opening = join([opening, ignored])
    screened = Text()
    if results.options.drop_outliers and results.sample.mahalanobis:
        screened = say(
            "Before clustering, we screened for outliers by Mahalanobis distance (*p* < .001) and "
            "left out {cases}.",
            cases=counted(far, "case") if far else "no case",
        )
    if not dropped:
        return join([opening, "No case had to be left out for missing values.", screened])
    if results.dataset.min_answered < 1:
        too_few = say(
            "Of the {rows} cases in the data set, {dropped} {were} left out for having too few "
            "values.",
            rows=count(n_rows),
            dropped=count(dropped),
            were="was" if dropped == 1 else "were",
        )
        return join([opening, too_few, screened])
    missing = say(
        "Of the {rows} cases in the data set, {dropped} {were} left out for lacking a value on "
        "{which} (listwise deletion).",
        rows=count(n_rows),
        dropped=count(dropped),
        were="was" if dropped == 1 else "were",
        which="at least one of these variables or their items"
        if results.dataset.scales
        else "this variable"
        if len(labels) == 1
        else "at least one of these variables",
    )
    return join([opening, missing, screened])


def _unused_rows(results: Results) -> Text:
    table = results.dataset.table
    total = count(len(table.rows) + len(table.unused))
    selection = say("The data set was a selection from a list of {total} cases.", total=total)
    return selection if table.unused else Text()


def _skipped_rows(results: Results) -> Text:
    skipped = len(results.dataset.table.skipped)
    rows = counted(skipped, "row")
    return say("We skipped {rows} that held no case.", rows=rows) if skipped else Text()


def _coarse_scores(results: Results) -> Text:
    return say(
        "The {n} cases had only {patterns} of scores, and {so}.",
        n=count(results.n),
        patterns=counted(len(results.points), "different pattern"),
        so="each cluster was simply one of them"
        if len(results.points) == results.k
        else "identical cases form clumps that can pass for clusters",
    )


def _cautions(results: Results) -> Iterator[Caution]:
    dataset, table = results.dataset, results.dataset.table
    if table.skipped:
        yield Caution(
            "skipped-rows",
            "Rows that were skipped because they hold no case, such as second headers, captions, "
            "subtotals, formulas filled down past the data or footnotes: "
            f"{listed_runs(map(table.grid.row_number, table.skipped))}.",
            _skipped_rows(results),
        )
    if table.unused:
        remedy = "; to include hidden ones, set Hidden rows to use (--hidden use)"
        yield Caution(
            "unused-rows",
            f"Only {len(table.rows):,} of the list’s {len(table.rows) + len(table.unused):,} rows "
            f"were used{remedy if table.unused & table.grid.hidden else ''}. The rest are hidden, "
            "filtered out or outside the chosen rows: "
            f"{listed_runs(map(table.grid.row_number, table.unused))}.",
            _unused_rows(results),
        )
    if results.is_coarse:
        n_patterns, so = (
            len(results.points),
            "Identical cases form clumps that can pass for clusters.",
        )
        yield Caution(
            "coarse-scores",
            f"The {results.n:,} cases have only {n_patterns:,} different patterns of scores. "
            + ("Each cluster is simply one of them." if n_patterns == results.k else so),
            _coarse_scores(results),
        )
    could_keep = len(dataset.inputs) > 1 and not why_complete_only(results.options)
    if dataset.n_incomplete > MANY_DROPPED * dataset.n_all:
        yield Caution(
            "many-dropped",
            f"Missing values ruled out {dataset.n_incomplete:,} of the {dataset.n_all:,} "
            "rows. The clusters describe the other cases, which may not be typical."
            + (KEEPING if results.options.incomplete == "drop" and could_keep else ""),
            "So many cases lacked values that those analyzed may not be typical of the rest.",
        )


def _doubts(results: Results) -> Iterator[Doubt]:
    if results.is_coarse:
        yield Doubt("coarse-scores", "many cases have identical scores", _coarse_scores(results))


def _missing_values(results: Results) -> Table:
    dataset = results.dataset
    gaps = (dataset.times * ~dataset.has_zero_weight) @ np.isnan(dataset.read)
    tallies = [
        *zip((capitalized(each.label) for each in dataset.inputs), gaps, strict=True),
        (
            "Any of them (rows left out)"
            if dataset.min_answered == 1
            else "Too many (rows left out)",
            dataset.n_incomplete,
        ),
        ("Some (rows kept)", int((dataset.gaps_per_case > 0).sum())),
    ]
    rows = [Row([label, count(n), percent(n / dataset.n_all)]) for label, n in tallies if n]
    return Table(
        "",
        [Column("Clustering variable"), Column("Rows missing"), Column("Share of rows")],
        rows,
        "The list of cases says which cells are missing in each row.",
    )


def _blocks(results: Results) -> list[Block]:
    is_any_missing = results.dataset.n_incomplete or results.complete_only
    return [Heading("Missing values"), _missing_values(results)] if is_any_missing else []


CONTRIBUTION = Contribution(
    needs_clusters=False,
    cautions=_cautions,
    doubts=_doubts,
    text={Passage.SCOPE: _scope, Passage.HOW_CLUSTERED: _sample},
    sheets={Section.MISSING_VALUES: _blocks},
)
