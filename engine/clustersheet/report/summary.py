"""The Summary sheet: what was found and how far to trust it, for a reader new to statistics."""

import platform
from importlib.metadata import version

from clustersheet.analysis import Results
from clustersheet.analysis.cautions import SMALL_CLUSTER, cautions
from clustersheet.checks.outcomes import NumericOutcome, OutcomeResult
from clustersheet.options import DECLARED
from clustersheet.report import judgement
from clustersheet.report.blocks import Block, Column, Heading, Notice, Paragraph, Row, Table, Tone
from clustersheet.report.numbers import bounded, count, percent
from clustersheet.report.outcome_text import untested_reason
from clustersheet.report.text import (
    Piece,
    Span,
    Text,
    capitalized,
    counted,
    join,
    mention,
    p_is,
    say,
    series,
    spelled,
)
from clustersheet.version import VERSION

MOST_LISTED = 6  # variables named in the opening line
MOST_OUTCOMES = 3  # given a row each, so that the summary fits one screen

Answer = tuple[Piece, Piece, Piece]  # a question, its short answer, and the reason


def findings(results: Results) -> list[Block]:
    """The part that fits on one screen."""
    return [
        Heading("Cluster analysis summary", 1),
        Paragraph(_scope(results), "aside"),
        headline(results),
        _clusters(results),
        Table(
            "",
            [
                Column("How far to trust them"),
                Column("Answer", holds="words"),
                Column("Why", holds="prose"),
            ],
            [Row(answer) for answer in _answers(results)],
        ),
        *(Notice(caution.message, "caution") for caution in cautions(results)),
    ]


def _scope(results: Results) -> Text:
    labels, dropped = results.variable_labels, results.dataset.n_dropped
    scope = say(
        "From {source}: {n} cases, clustered on {variables}.",
        source=results.source_name,
        n=count(results.n),
        variables=series([*map(mention, labels)])
        if len(labels) <= MOST_LISTED
        else counted(len(labels), "variable"),
    )
    left_out = say(
        "Left out for missing values: {rows}.", rows=counted(dropped, "row", words=False)
    )
    return join([scope, left_out if dropped else ""])


def headline(results: Results) -> Notice:
    clusters = counted(results.k, "cluster")
    band = judgement.structure(results.chosen.silhouette)
    grade = judgement.replication_grade(results)
    narrow, smallest = judgement.margin_is_narrow(results), results.chosen.smallest_n
    doubts = {
        "they are barely separated": band == "none",
        "shuffled data can split as cleanly": results.n_reaching.get("shuffled", 0) > 0,
        "they are only slightly clearer than clusters in random data": narrow,
        "they did not come back in each half of the data": grade == "poor",
        f"the smallest has only {counted(smallest, 'case')}": smallest < SMALL_CLUSTER,
        "they were not fully checked": grade is None or not results.baselines_can_judge,
    }
    tone: Tone
    if results.verdict is False:
        tone, lead = "bad", say("No evidence of distinct groups.")
        detail = say(
            "Random data with no groups in them can split as cleanly. The {clusters} below are "
            "one way to describe the cases, and should not be reported as separate types.",
            clusters=clusters,
        )
    elif any(doubts.values()):
        tone, lead = "caution", say("Treat these {clusters} with caution:", clusters=clusters)
        detail = say(
            "{doubts}.", doubts=series([doubt for doubt, holds in doubts.items() if holds])
        )
    else:
        tone = "good" if band != "weak" and grade == "good" else "caution"
        separated = {"weak": "overlap", "reasonable": "are fairly well separated"}
        lead = say(
            "The cases were sorted into {clusters}, which {separated}.",
            clusters=clusters,
            separated=separated.get(band, "are well separated"),
        )
        detail = say(
            "They are clearer than clusters in random data, and {came} back in each half of the "
            "sample. That does not prove that they are separate types: lopsided scores, or ones "
            "that pile up at the end of a scale, can pass these checks too.",
            came="came" if grade == "good" else "only partly came",
        )
    return Notice(join([Text((Span(str(lead), bold=True),)), detail]), tone)


def _clusters(results: Results) -> Table:
    columns = [
        *map(Column, ("Cluster", "Cases", "Share", "Silhouette")),
        Column("Code", holds="words"),
    ]
    rows = [
        Row(
            [
                judgement.cluster_title(each),
                count(each.size),
                percent(each.size / results.n),
                bounded(each.silhouette),
                each.code,
            ],
            cluster=each.number,
        )
        for each in results.clusters
    ]
    return Table("", columns, rows)


def _answers(results: Results) -> list[Answer]:
    answers = [_separation(results), _number(results), _baselines(results), _halves(results)]
    if len(results.outcomes) <= MOST_OUTCOMES:
        return answers + [_outcome(each) for each in results.outcomes]
    clear = sum(_outcome(each)[1] == "Yes" for each in results.outcomes)
    tally = say("{clear} of {all}", clear=count(clear), all=count(len(results.outcomes)))
    reason = "This counts significant differences, with no allowance for the number of tests."
    return [*answers, ("Do they differ on the outcomes?", tally, reason)]


def _separation(results: Results) -> Answer:
    answer, band = {
        "none": ("No", ".25 or less is no real structure"),
        "weak": ("Weakly", ".26 to .50 is weak"),
        "reasonable": ("Fairly", ".51 to .70 is reasonable"),
        "strong": ("Yes", "above .70 is strong"),
    }[judgement.structure(results.chosen.silhouette)]
    reason = say(
        "Their silhouette (0 = no gap, 1 = far apart) is {width}; {band}.",
        width=bounded(results.chosen.silhouette),
        band=band,
    )
    return "Are they well separated?", answer, reason


def _number(results: Results) -> Answer:
    k, ks, best = results.k, results.ks, results.comparison.best_k
    votes = {"the silhouette": best} if len(ks) > 1 else {}
    if results.jump:
        votes["the tree"] = results.jump.k
    support = [vote == k for vote in votes.values()]
    unanimous = len(votes) > 1 and all(support)
    if unanimous:
        opinions = say("the silhouette and the tree both favor {k}", k=spelled(k))
    else:
        opinions = series([say(f"{who} favors {{k}}", k=spelled(k)) for who, k in votes.items()])
    if results.verdict is False:
        answer, doubt = "Doubtful", ", but there may be no groups at all"
    elif not unanimous:
        answer, doubt = "Unclear" if any(support) else "Doubtful", ""
    elif k == 2:
        answer, doubt = "Possibly", ", but cannot test whether one is enough"
    elif k in (ks[0], ks[-1]):
        answer, doubt = "Possibly", f", but it is the {'fewest' if k == ks[0] else 'most'} tried"
    else:
        answer, doubt = "Likely", ""
    opening = "You set it; " if results.options.k or len(ks) == 1 else ""
    reason = capitalized(f"{opening}{opinions}{doubt}.")
    return say("Is {k} the best number?", k=spelled(k)), answer, reason


def _baselines(results: Results) -> Answer:
    question = "Are they clearer than in random data?"
    if not results.baselines_can_judge:
        why = "Too few random data sets were asked for." if results.baselines else "Skipped."
        return question, "Not tested", why
    reaching, n_sets = results.n_reaching, count(results.options.null_sets)
    tallies = [
        say("{some} of {sets} {kind}", some=count(some), sets=n_sets, kind=kind)
        for kind, some in reaching.items()
    ]
    answer = "No" if results.verdict is False else "Partly" if any(reaching.values()) else "Yes"
    if judgement.margin_is_narrow(results):
        answer = "Only just"
    reason = say("Random data sets that split as cleanly: {tallies}.", tallies=join(tallies, ", "))
    return question, answer, reason


def _halves(results: Results) -> Answer:
    question, grade = "Do they come back in each half?", judgement.replication_grade(results)
    if grade is None:
        return question, "Not tested", "Half of the data has too few distinct cases."
    n_further = len(results.replication.further_aris)
    reason = say(
        "Agreement (0 = chance, 1 = full) is {typically}{ari} {over}.",
        typically="typically " * (n_further > 1),
        ari=bounded(results.replication.typical_ari or 0),
        over=say("over {n} splits", n=count(n_further)) if n_further > 1 else "in one split",
    )
    return question, {"good": "Yes", "moderate": "Partly", "poor": "No"}[grade], reason


def _outcome(outcome: OutcomeResult) -> Answer:
    question = say("Do they differ on {label}?", label=mention(outcome.variable.label))
    if isinstance(outcome, NumericOutcome) and outcome.anova:
        verdict = judgement.differs(outcome)
        reason = say(
            "The clusters account for {share} of its variation{test}.",
            share=percent(outcome.anova.eta2, 0),
            test=", but two tests disagree"
            if verdict == "mixed"
            else say(", {p}", p=p_is(outcome.anova.p)),
        )
        return question, {"yes": "Yes", "no": "Not clearly", "mixed": "Unclear"}[verdict], reason
    if not isinstance(outcome, NumericOutcome) and outcome.test:
        test = outcome.test
        reason = say(
            "The association (0 = none, 1 = complete) is {v}, {p}{doubt}.",
            v=bounded(test.cramers_v),
            p=p_is(test.p),
            doubt=", from rather few cases" * test.is_doubtful,
        )
        return question, "Yes" if test.p < judgement.ALPHA else "Not clearly", reason
    return question, "Not tested", f"No test is possible: {untested_reason(outcome)}."


def record(results: Results) -> Table:
    """What is needed to get the same results again."""
    dataset, table = results.dataset, results.dataset.table
    place = f", sheet {table.grid.sheet}" if table.grid.sheet else ""
    skipped = f" ({table.n_empty_rows:,} empty and skipped)" if table.n_empty_rows else ""
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "numba"))
    columns = {
        "Clustering variables": [each.column for each in dataset.variables],
        "Outcomes": [each.column for each in dataset.outcomes],
        "Case id": [dataset.id_column] if dataset.id_column else [],
    }
    entries: dict[str, str | int] = {
        "Data": f"{results.source_name}{place}, rows {table.rows[0] + 1} to "
        f"{table.rows[-1] + 1}{skipped}",
        "Fingerprint of the data": results.fingerprint,
        **{
            role: ", ".join(f"{column.name} ({column.letter})" for column in each)
            for role, each in columns.items()
        },
        "Number of clusters": "by the highest average silhouette",
        **{
            option.label: shown
            for option in DECLARED.values()
            if (option.place == "row" or option.key in ("categorical", "encoding"))
            and (shown := option.show(results.options)) != ""
        },
        "Software": f"clustersheet {VERSION}, Python {platform.python_version()}, {libraries}",
    }
    return Table(
        "Record of this analysis",
        [Column("Item"), Column("Value", holds="prose")],
        [Row([item, str(value)]) for item, value in entries.items() if value != ""],
        "The fingerprint changes if any analyzed value does, but not if rows or columns are "
        "moved. To name a cluster yourself, enter its code and your name on the Setup sheet (or "
        "use --names CODE=name) and run again.",
    )
