"""The planner's page."""

import math

from clustersheet.analysis.planning import Chances, Plan
from clustersheet.document.blocks import (
    Axis,
    Block,
    Chart,
    Column,
    Figure,
    Heading,
    Notice,
    Page,
    Paragraph,
    Row,
    Series,
    Table,
)
from clustersheet.document.numbers import Number, count, percent, plain_number
from clustersheet.document.text import Text, counted, join, say, spelled
from clustersheet.options.planner import PLANNED
from clustersheet.reading.setup import OPTION_HEADINGS
from clustersheet.report.charts.axes import round_axis
from clustersheet.version import VERSION

SHEET = "Plan"
_MEASURES = {
    "detected": "Evidence of groups",
    "right_k": "Right number chosen",
    "accuracy": "Cases placed rightly",
}


def _share(value: float) -> Number:
    return percent(value, 0)


def _sizes(plan: Plan, chances: Chances, each: str) -> Text:
    if not plan.design.is_unequal:
        return join([count(chances.per_group), each])
    return join(map(count, plan.design.sizes(chances.per_group).tolist()), " + ")


def plan_page(plan: Plan) -> Page:
    return Page(
        SHEET,
        [
            Heading("Planning the sample size", 1),
            _answer(plan),
            _options(plan),
            _table(plan),
            _figure(plan),
            Heading("For a preregistration"),
            Paragraph(preregistration(plan)),
        ],
    )


def plan_summary(plan: Plan) -> list[Block]:
    return [_answer(plan), _table(plan), Paragraph(preregistration(plan))]


def _answer(plan: Plan) -> Notice:
    power = _share(plan.options.power)
    if plan.enough is None:
        shortfall = say(
            "Even {n} cases do not give {power} power. Variables that separate the groups better "
            "usually help more than further cases do.",
            n=count(plan.sizes[-1].n),
            power=power,
        )
        return Notice(shortfall, "bad")
    answer = say(
        "Of the sizes tried, it takes {n} cases ({each}) for {power} power.",
        n=count(plan.enough.n),
        each=_sizes(plan, plan.enough, "in each group"),
        power=power,
    )
    return Notice(answer, "good")


def preregistration(plan: Plan) -> Text:
    options, design, shown = plan.options, plan.design, plan.enough or plan.sizes[-1]
    setting = say(
        "Using clustersheet (Version {version}; seed {seed}), we simulated {studies} studies at "
        "each sample size, with {groups} {equal} normal groups on {variables}{within} and a "
        "separation of Δ = {delta} within-group standard deviations between {which} centers. Each "
        "was analyzed by Ward’s method and *k*-means on *z* scores, with the number of clusters "
        "chosen from two to {most} by the average silhouette width.",
        version=VERSION,
        seed=plain_number(options.seed),
        studies=count(options.studies),
        groups=spelled(design.groups),
        equal="unequal" if design.is_unequal else "equally large",
        variables=counted(design.variables, "variable"),
        within=" (uncorrelated within groups)" if design.variables > 1 else "",
        delta=f"{design.separation:g}",
        which="their" if design.is_equidistant else "neighboring",
        most=spelled(design.ks[-1]),
    )
    finding = say(
        "With *N* = {n} ({each}), {detected} of the studies gave evidence of distinct "
        "groups{short}, {right} chose {groups} clusters, and the solution with {groups} placed "
        "{accuracy} of the cases correctly on average.",
        n=count(shown.n),
        each=_sizes(plan, shown, "per group"),
        detected=_share(shown.detected),
        short="" if plan.enough else say(" (short of the {aim} sought)", aim=_share(options.power)),
        right=_share(shown.right_k),
        groups=spelled(design.groups),
        accuracy=_share(shown.accuracy),
    )
    return join([setting, finding])


def _options(plan: Plan) -> Table:
    name, value, meaning = OPTION_HEADINGS
    columns = [Column(name), Column(value, holds="words"), Column(meaning, holds="prose")]
    rows = [Row([each.label, str(each.show(plan.options)), each.help]) for each in PLANNED.values()]
    note = "To plan another study, change these values and click Plan while on this sheet."
    return Table("What was assumed", columns, rows, note)


def _table(plan: Plan) -> Table:
    rows = [
        Row(
            [
                str(_sizes(plan, each, "per group")),
                count(each.n),
                *(_share(getattr(each, key)) for key in _MEASURES),
            ],
            highlight=each == plan.enough,
        )
        for each in plan.sizes
    ]
    note = say(
        "Chances are shares of the simulated studies, with a standard error of up to {error}. "
        "Placing is judged with the true number of groups. Groups that are skewed or "
        "drawn out are usually harder to find than these.",
        error=percent(0.5 / math.sqrt(plan.options.studies)),
    )
    columns = [Column("Size"), Column(say("*N*")), *map(Column, _MEASURES.values())]
    return Table("The chances at each size", columns, rows, note)


def _figure(plan: Plan) -> Figure:
    ns = [each.n for each in plan.sizes]
    detected, right_k, accuracy = ([getattr(s, key) for s in plan.sizes] for key in _MEASURES)
    series = [
        Series(_MEASURES["detected"], detected, ns, 1, "solid", "point"),
        Series(_MEASURES["right_k"], right_k, ns, 2, "dashed", "point"),
        Series(_MEASURES["accuracy"], accuracy, ns, 3, "dotted", "point"),
        Series("Wanted power", [plan.options.power] * 2, [0, ns[-1]], "gray", "dashed"),
    ]
    x, y = round_axis("Cases in all", 0, ns[-1]), Axis("Share", 0, 1, 0.2, "percent")
    return Figure("Chances by sample size", [Chart(series, x, y)], "")
