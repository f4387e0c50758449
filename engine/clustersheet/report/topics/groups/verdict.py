"""What the report says of the search for groups in the data."""

import math
from collections.abc import Iterator

from clustersheet.analysis import Results
from clustersheet.checks.valleys.held_out import FOLDS, HIGH_BAR, USUAL_BAR
from clustersheet.checks.valleys.seeking import EVEN_BAR, GAP_BAR, Search, ValleyTest
from clustersheet.checks.valleys.traits import TraitTest
from clustersheet.document.blocks import Block, Column, Heading, Paragraph, Row, Table
from clustersheet.document.numbers import statistic
from clustersheet.document.text import Piece, Text, join, say, series, spelled
from clustersheet.report import judgement
from clustersheet.report.apart import no_valley, one_population, rival_traits, variables_in_words
from clustersheet.report.contribution import (
    Abridged,
    Contribution,
    Doubt,
    Passage,
    Section,
    is_sample,
)
from clustersheet.report.reference_data import why_untested


def _method_details(results: Results) -> Text:
    if (search := results.search) is None:
        return Text()
    valleys = say(
        "In the search for valleys, we fitted normal groups to {others} of {folds} parts of the "
        "cases to locate the thinnest places between them, and counted the cases of the remaining "
        "part there and on either side. The valley score is their shortfall in standard errors, "
        "over all parts. By simulation, the score needed was set at {even} ({usual} for a small "
        "group) if separate groups were more likely than one curved continuum, and at {high} "
        "otherwise. A silhouette that beat those of normal and unimodal reference data lowered "
        "the first, and let nearly empty gaps between the reported clusters count instead.",
        even=statistic(EVEN_BAR),
        others=spelled(FOLDS - 1),
        folds=spelled(FOLDS),
        usual=statistic(USUAL_BAR),
        high=statistic(HIGH_BAR),
    )
    traits = say(
        "For the comparison with traits, we fitted latent class models and item response models "
        "to the answers{quarters}. One trait could have any distribution with one peak, and "
        "several were normal.",
        quarters=", with any numbers among them cut into quarters" if search.in_amounts else "",
    )
    left_out = search.left_out and say(
        "The search left out the categories of {which}.",
        which=variables_in_words(results, search.left_out),
    )
    return join(
        [valleys if search.in_amounts else "", left_out or "", traits if search.in_answers else ""]
    )


def _method_brief(results: Results) -> Text:
    if (search := results.search) is None:
        return Text()
    steps = ["sought valleys in the density of held-out cases"] if search.in_amounts else []
    steps += ["compared latent classes with continuous traits"] if search.in_answers else []
    return say(
        "Because clustering returns clusters from any data, we {steps}.", steps=series(steps)
    )


def _method_sentences(results: Results) -> Text:
    return join([_method_brief(results), _method_details(results)])


def _sign(search: Search) -> str:
    if search.is_by_traits or not (test := search.in_amounts):
        return "Latent classes fit better than continuous traits"
    if test.gap is not None:
        return "Nearly empty space lay between clusters"
    if test.is_eased:
        return "Separate groups fit better than one continuum"
    return "Held-out cases were scarce between groups"


def _finding(results: Results) -> Text:
    if (search := results.search) is None:
        if not results.baselines:
            return Text()
        return say("Distinct groups were not tested for, because {why}.", why=why_untested(results))
    if search.missed_in:
        return say(
            "There was evidence of distinct groups in {variables}, but the reported clusters "
            "missed them.",
            variables=variables_in_words(results, search.missed_in),
        )
    if search.finds_groups:
        return say("{sign}, which is evidence of distinct groups.", sign=_sign(search))
    if search.is_by_traits:
        return say(
            "The clusters cannot be told from {traits}, so there was no evidence of distinct "
            "groups, and they should be read as descriptive.",
            traits=rival_traits(results),
        )
    if judgement.may_overlap(results):
        return say(
            "Several clusters fit better than one, but no clear valley parted them, so they are "
            "either overlapping classes or {population}.",
            population=one_population(results),
        )
    return say(
        "{none}, so there was no evidence of distinct groups, and the clusters should be read as "
        "descriptive. Groups that overlap are not ruled out.",
        none=no_valley(results, "parted"),
    )


def _of_valleys(test: ValleyTest) -> Text:
    search = say(
        "The valley score was {z}, and {bar} was needed, since the gain of separate groups over "
        "one continuum was {gain} in penalized log-likelihood{eased}.",
        z=statistic(test.valley.z),
        bar=statistic(test.bar),
        gain=statistic(test.gain),
        eased=" and the silhouette beat the reference data" if test.is_eased else "",
    )
    if test.gap is None:
        return search
    return say(
        "{search} However, the gaps between the reported clusters scored {gap}, where {bar} is "
        "enough for clusters whose silhouette beats the reference data.",
        search=search,
        gap=statistic(test.gap),
        bar=statistic(GAP_BAR),
    )


def _of_traits(test: TraitTest) -> Text:
    if test.k == 1:
        return say(
            "In the comparison with traits, no model with two classes was both identified and "
            "better than one class by the BIC."
        )
    several = say(", and by {gain} from that of several", gain=statistic(test.over_several))
    return say(
        "With {k} latent classes, the penalized log-likelihood differed by {one} from that of one "
        "trait{several}; a lead of {needed} was needed.",
        k=spelled(test.k),
        one=statistic(test.over_one),
        several="" if math.isnan(test.over_several) else several,
        needed=statistic(test.needed),
    )


def _figures_in_words(results: Results) -> Text:
    if (search := results.search) is None:
        return Text()
    valleys, traits = search.in_amounts, search.in_answers
    return join([_of_valleys(valleys) if valleys else "", _of_traits(traits) if traits else ""])


def _table(search: Search) -> Table:
    checks: list[tuple[str, float, Piece, bool]] = []
    if valleys := search.in_amounts:
        checks += [
            ("Gain of groups over a continuum", valleys.gain, "Above 0", valleys.gain > 0),
            (
                "Valley score",
                valleys.valley.z,
                statistic(valleys.bar),
                valleys.valley.z >= valleys.bar,
            ),
        ]
        if valleys.gap is not None:
            checks.append(("Or gaps between the clusters", valleys.gap, statistic(GAP_BAR), True))
    if traits := search.in_answers:
        checks += [
            (f"Gain of classes over {rival}", gain, statistic(traits.needed), gain >= traits.needed)
            for rival, gain in (("one trait", traits.over_one), ("several", traits.over_several))
            if not math.isnan(gain)
        ]
    rows = [
        Row([name, statistic(found), needed, "Yes" if is_met else "No"])
        for name, found, needed, is_met in checks
    ]
    columns = [*map(Column, ("Check", "Found", "Needed")), Column("Met", holds="words")]
    score = (
        " The valley score says how scarce held-out cases are between groups, in standard errors. "
        "The gain sets what it needs."
    )
    note = "Gains are in penalized log-likelihood." + (score if valleys else "")
    return Table("The test for distinct groups", columns, rows, note)


def _blocks(results: Results) -> list[Block]:
    if (search := results.search) is None:
        return []
    table = _table(search)
    said = join([_finding(results), "" if table.rows else _figures_in_words(results)])
    return [Heading("Are there groups?"), Paragraph(said), *([table] if table.rows else [])]


def _doubts(results: Results) -> Iterator[Doubt]:
    if results.search and results.search.missed_in:
        yield Doubt("missed-groups", "they miss the groups that the data hold", _finding(results))


CONTRIBUTION = Contribution(
    applies=is_sample,
    doubts=_doubts,
    text={
        Passage.HOW_CHECKED: _method_sentences,
        Passage.SEPARATION: lambda results: join([_finding(results), _figures_in_words(results)]),
    },
    abridged={
        Passage.HOW_CHECKED: lambda results: Abridged(
            _method_brief(results), _method_details(results)
        ),
        Passage.SEPARATION: lambda results: Abridged(_finding(results), _figures_in_words(results)),
    },
    sheets={Section.BASELINES: _blocks},
)
