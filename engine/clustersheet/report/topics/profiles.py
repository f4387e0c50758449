"""What each cluster is like: its name, its size, and its means and shares."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from clustersheet.analysis import Cluster, Results
from clustersheet.analysis.diagnostics import small_groups
from clustersheet.analysis.identity import plain_code
from clustersheet.analysis.naming import EXTREME, MARKED, SLIGHT, marked_variables, without_echoes
from clustersheet.analysis.stray_cases import SMALL_CLUSTER
from clustersheet.arrays import Floats
from clustersheet.document.blocks import Block, Column, Figure, Row, Table
from clustersheet.document.numbers import Number, count, measured, percent, plain_number, statistic
from clustersheet.document.text import Piece, Text, capitalized, counted, join, mention, say, series
from clustersheet.errors import listed, quoted
from clustersheet.report.charts.axes import for_paper
from clustersheet.report.charts.cluster_charts import pair_charts, profile_charts
from clustersheet.report.charts.maps import case_map
from clustersheet.report.contribution import (
    Abridged,
    Caution,
    Contribution,
    Doubt,
    Exhibit,
    Passage,
    Section,
    has_variables,
)
from clustersheet.report.families.words import words_for
from clustersheet.report.judgement import cluster_title, mean_of, scores_noun
from clustersheet.report.names import MDN, ROW_NUMBER, SD, M, N, Z
from clustersheet.stats.anova import Group
from clustersheet.stats.moments import median

MOST_DESCRIBED = 4  # clusters, in the main text
MOST_TRAITS = 4  # high or low variables named for one cluster
LONGEST_PARAGRAPH = 1000  # characters, before each cluster gets one of its own

MOST_VARIABLES_ACROSS = 3  # beyond this, Table 1 lists the variables down the side
_MARKED = Number(MARKED, "decimal", 1)


def _paragraphs(results: Results, *, warns: bool = True) -> list[Text]:
    lead = say(
        "We describe a cluster as high or low on a variable where its mean lay at least "
        "{marked} *SD* from the sample mean{scale}.",
        scale=", in the scores as clustered" if results.sample.is_reshaped else "",
        marked=_MARKED,
    )
    if any(feature.is_share for feature in results.features):
        what = "its probability" if results.family.is_model else "the percentage of cases in it"
        lead = join([lead, f"For a category, that mean is {what}."])
    automatic = " ".join(each.name.lower() for each in results.groups if not each.typed_name)
    grades = [
        say("“{word}” means at least {size} *SD*", word=word, size=Number(size, "decimal", places))
        for word, size, places in (("slightly", SLIGHT, 2), ("very", EXTREME, 1))
        if f"{word} high" in automatic or f"{word} low" in automatic
    ]
    if grades:
        lead = join([lead, say("In the clusters’ names, {grades}.", grades=series(grades))])
    profiles = [_profile(results, cluster) for cluster in results.groups]
    profiles[0] = join([lead, profiles[0]])
    profiles[-1] = join(
        [profiles[-1], _small_groups_sentence(results) if warns else "", _medoids(results)]
    )
    together = join(profiles)
    return [together] if len(str(together)) <= LONGEST_PARAGRAPH else profiles


def _abridged(results: Results) -> Abridged:
    """With many clusters, the text gives only their names and sizes."""
    if results.k <= MOST_DESCRIBED:
        return Abridged(_paragraphs(results), "")
    named = [
        say(
            "{number}, “{name}” (*n* = {size})",
            number=count(each.number),
            name=each.name,
            size=count(each.size),
        )
        for each in results.groups
    ]
    brief = say(
        "The clusters were {named}.", named=join([join(named[:-1], "; "), named[-1]], "; and ")
    )
    return Abridged(
        join([brief, _small_groups_sentence(results)]), join(_paragraphs(results, warns=False))
    )


def _small_groups_sentence(results: Results) -> Text:
    small = small_groups(results)
    if not small:
        return Text()
    return say(
        "With fewer than {least} cases each, Clusters {numbers} should be interpreted with caution."
        if len(small) > 1
        else "With fewer than {least} cases, Cluster {numbers} should be interpreted with caution.",
        least=count(SMALL_CLUSTER),
        numbers=series([*map(count, small)]),
    )


def _medoids(results: Results) -> Text:
    cases = results.medoid_cases
    if not cases:
        return Text()
    ids = [*map(results.case_id, cases)]
    rows = series([plain_number(results.row_number(case)) for case in cases])
    kind = "with the ids" if any(map(str.isdecimal, ids)) else ""  # or they read as case numbers
    return say(
        "The clusters’ medoids were, respectively, the cases {which}.",
        which=join([kind, series([*map(mention, ids)])])
        if all(ids)
        else say("in Rows {rows} of the data", rows=rows),
    )


def _profile(results: Results, cluster: Cluster) -> Text:
    telling = without_echoes(np.nan_to_num(cluster.z), results.features)
    marked = marked_variables(telling, results.sample.feature_ranks)

    def trait(at: int) -> Text:
        feature = results.features[at]
        if at in cluster.medians:
            middle = mean_of(results, at, cluster.medians[at])
            return say("{label} (*Mdn* = {middle})", label=mention(feature.label), middle=middle)
        return say(
            "{label} ({mean})" if feature.is_share else "{label} (*M* = {mean})",
            label=mention(feature.label),
            mean=mean_of(results, at, cluster.scores[at].mean),
        )

    sides = []
    has_levels = any(feature.code is not None for feature in results.features)
    others = "other characteristic" if has_levels else "other variable"
    for word, sign in (("high", 1), ("low", -1)):
        variables = [variable for variable in marked if sign * cluster.z[variable] > 0]
        named = variables if len(variables) <= MOST_TRAITS else variables[: MOST_TRAITS - 1]
        traits = [trait(variable) for variable in named]
        if len(named) < len(variables):
            traits.append(counted(len(variables) - len(named), others))
        if traits:
            sides.append(say("{word} on {traits}", word=word, traits=series(traits)))
    if not sides:
        near = "within {marked} *SD* of the sample mean on {what}"
        what = trait(0) if len(cluster.z) == 1 else "every variable"
        what = "every variable that its cases had" if np.isnan(cluster.z).any() else what
        sides = [say(near, marked=_MARKED, what=what)]
    return say(
        "Cluster {number} (“{name}”; *n* = {size}, {share}{weighted}) was {profile}.",
        number=count(cluster.number),
        name=cluster.name,
        size=count(cluster.size),
        share=percent(cluster.share),
        weighted="" if results.sample.weights is None else " weighted",
        profile=join(sides, ", and " if len(marked) > 2 else " and "),
    )


def sizes_and_centers(results: Results) -> Table:
    features = results.features
    numbers = [at for at, feature in enumerate(features) if not feature.is_share]
    shares = [at for at, feature in enumerate(features) if feature.is_share]
    # Each section's heading across the page and down it, and its features.
    sections: list[tuple[Piece, Piece, list[int]]] = [
        (M, say("Mean (*M*)"), numbers),
        (MDN, say("Median (*Mdn*)"), results.sample.skewed),
        (Z, say("Standardized mean (*z*)"), numbers),
        ("Probability", "Item-response probability", shares)
        if results.family.is_model
        else ("Share", "Share of the cases", shares),
    ]

    sample, is_weighted = results.sample, results.sample.weights is not None
    sizes: list[Piece] = [N, "Weighted share"] if is_weighted else [N]

    def line(
        n: int,
        share: float,
        groups: Sequence[Group],
        medians: Mapping[int, float],
        z: Floats | None,
    ) -> list[Piece]:
        means = [mean_of(results, at, group.mean) for at, group in enumerate(groups)]
        return [
            *[count(n), percent(share)][: len(sizes)],
            *(means[at] for at in numbers),
            *(mean_of(results, at, middle) for at, middle in medians.items()),
            *("" if z is None else statistic(z[at]) for at in numbers),
            *(means[at] for at in shares),
        ]

    lines = {
        cluster_title(c): line(c.size, c.share, c.scores, c.medians, c.z) for c in results.clusters
    }
    medians = {at: median(sample.described[:, at], sample.weights) for at in sample.skewed}
    lines["All cases"] = line(results.n, 1, results.overall, medians, None)
    labels = [capitalized(feature.label) for feature in features]

    legend = ""
    if len(labels) <= MOST_VARIABLES_ACROSS:
        columns = [Column("Cluster"), *map(Column, sizes)]
        columns += [Column(labels[at], across) for across, _, places in sections for at in places]
        rows = [Row([title, *cells]) for title, cells in lines.items()]
    else:
        numbered = [f"Cluster {cluster.number}" for cluster in results.clusters]
        columns = [*map(Column, ["Variable", *numbered, "All cases"])]
        names = (
            f"{key} = {each.name}" for key, each in zip(numbered, results.clusters, strict=True)
        )
        legend = "; ".join(names) + "."
        across_clusters = zip(*lines.values(), strict=True)
        rows = [Row([heading, *next(across_clusters)]) for heading in sizes]
        for _, heading, places in sections:
            rows += [Row([heading])] if places else []
            rows += [Row([labels[at], *next(across_clusters)]) for at in places]
    origin = say(
        "*N* = {n}. Clusters were formed from the {scores} by {procedure}.",
        n=count(results.n),
        scores=say(scores_noun(results)),
        procedure=words_for(results).name(results),
    )
    symbols = say(
        "*M* is in the variable’s original units; *z* is the distance of that mean from the sample "
        "mean, in standard deviations."
    )
    if sample.is_reshaped:
        symbols = say(
            "*M* is in the variable’s original units; *z* is the mean *z* score after transforming "
            "or centering."
        )
    remarks = [
        symbols if numbers else "",
        say("Medians (*Mdn*) are given for skewed variables.") if sample.skewed else "",
        say("All but *n* are weighted.") if is_weighted else "",
        "Each variable is described by the cases that have it."
        if results.points.has_gaps and not results.solution.model
        else "",
    ]
    modeled = say(
        "The clusters’ {what} are the model’s estimates, and *n* counts the cases assigned to "
        "each.",
        what=join(["means" if numbers else "", "probabilities" if shares else ""], " and "),
    )
    note = join([origin, modeled if results.solution.model else "", *remarks, legend])
    return Table("Cluster Sizes and " + ("Profiles" if shares else "Centers"), columns, rows, note)


def _detail_tables(results: Results) -> list[Table]:
    """Means for the variables that are numbers, and percentages for the rest."""
    titles = [
        say("{title} (*n*\u00a0=\u00a0{n})", title=cluster_title(each), n=count(each.size))
        for each in results.clusters
    ]
    means: list[Row] = []
    medians: list[Row] = []
    shares: list[Row] = []
    for at, (feature, whole) in enumerate(zip(results.features, results.overall, strict=True)):
        cells: list[Piece] = [capitalized(feature.label)]
        for cluster in results.clusters:
            own = cluster.scores[at]
            if feature.is_share:
                members = results.sample.described[results.cases.labels == cluster.number - 1, at]
                cells += count(int(np.nansum(members))), percent(own.mean)
            else:
                cells += measured(own.mean, whole.sd), measured(own.sd, whole.sd)
                cells.append(statistic(cluster.z[at]))
        (shares if feature.is_share else means).append(Row(cells))
        if at in results.sample.skewed:
            middles = (mean_of(results, at, each.medians[at]) for each in results.clusters)
            medians.append(Row([cells[0], *middles]))
    note = (
        "There are no tests here on purpose: the clusters were built to differ on these "
        "variables, so a significant difference would mean nothing."
    )
    note = "" if results.options.describe else note
    if results.sample.is_reshaped:
        note += " Only the z scores are after transforming or centering."
    if results.sample.weights is not None:
        note += " All but the counts are weighted."
    kinds: list[tuple[str, tuple[Piece, ...], list[Row]]] = [
        ("Means and spreads", (M, SD, Z), means),
        ("Medians of the skewed variables", (MDN,), medians),
        # A model's own table has its probabilities.
        ("Cases in each category", (N, "Share"), [] if results.family.is_model else shares),
    ]
    return [
        Table(
            name,
            [Column("Variable"), *(Column(each, title) for title in titles for each in headings)],
            rows,
            note,
        )
        for name, headings, rows in kinds
        if rows
    ]


def _medoid_table(results: Results) -> list[Table]:
    dataset, cases = results.dataset, results.medoid_cases
    if not cases:
        return []
    columns = [
        Column("Variable"),
        *(Column(say("Cluster {n}", n=str(each.number))) for each in results.clusters),
    ]
    rows = [Row([ROW_NUMBER, *(plain_number(results.row_number(case)) for case in cases)])]
    if dataset.id_column:
        rows.append(Row([capitalized(dataset.id_column.name), *map(dataset.case_id, cases)]))
    for variable, values in zip(dataset.variables, dataset.values.T, strict=True):
        spread = float(np.nanstd(values[dataset.rows]))
        cells: list[Piece] = [
            measured(value, spread)
            if variable.is_number or np.isnan(value)
            else (variable.levels or ("No", "Yes"))[int(value)]
            for value in values[cases]
        ]
        rows.append(Row([capitalized(variable.label), *cells]))
    note = (
        "A medoid is the real case that stands for its cluster: every case is with the medoid "
        "nearest to it. Of several identical cases, the first is named."
    )
    return [Table("The medoid cases", columns, rows, note)]


def _tables(results: Results) -> list[Exhibit[Table]]:
    clause = say("describes the {clusters}", clusters=counted(results.k, "cluster"))
    return [Exhibit(sizes_and_centers(results), clause)]


def _figures(results: Results) -> Iterator[Exhibit[Figure]]:
    for figure in profile_charts(results):
        what = {
            "percent": "shares of the categories",
            "bounded": "item-response probabilities",
        }.get(figure.charts[0].y.numbers, "standardized means")
        yield Exhibit(for_paper(figure, results), f"the clusters’ {what}")


def _blocks(results: Results) -> list[Block]:
    return [*profile_charts(results), *_detail_tables(results), *_medoid_table(results)]


def _cautions(results: Results) -> Iterator[Caution]:
    codes, typed = {plain_code(each.code) for each in results.clusters}, results.options.names
    if stale := [quoted(name) for code, name in typed if plain_code(code) not in codes]:
        yield Caution(
            "unused-names",
            f"Not used: the cluster {'name' if len(stale) == 1 else 'names'} {listed(stale)}, "
            "typed for a code that is not in this solution. Codes change with the data and the "
            "number of clusters. If a name still fits, enter it with that cluster's new code.",
            statement="",
        )
    if small := small_groups(results):
        several = f"Clusters {', '.join(map(str, small[:-1]))} and {small[-1]} each have"
        yield Caution(
            "small-clusters",
            f"{several if len(small) > 1 else f'Cluster {small[0]} has'} fewer than "
            f"{SMALL_CLUSTER} cases. So small a cluster may be a few unusual cases, and its means "
            "are imprecise.",
            _small_groups_sentence(results),
        )


def _doubts(results: Results) -> Iterator[Doubt]:
    if small_groups(results):
        brief = f"the smallest has only {counted(results.groups[-1].size, 'case')}"
        yield Doubt("small-clusters", brief, _small_groups_sentence(results))


CONTRIBUTION = Contribution(
    applies=has_variables,
    cautions=_cautions,
    doubts=_doubts,
    text={Passage.PROFILES: _paragraphs},
    abridged={Passage.PROFILES: _abridged},
    tables=_tables,
    figures={Passage.PROFILES: _figures},
    sheets={
        Section.PROFILES: _blocks,
        Section.PAIRS: lambda results: [*case_map(results), *pair_charts(results)],
    },
)
