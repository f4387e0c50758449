"""Reading the columns that the options choose, and stopping at what would give a wrong result."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.errors import DataError, OptionError, listed, quoted
from clustersheet.options import Options, fold
from clustersheet.options.combinations import why_complete_only
from clustersheet.options.roles import ROLES, USES, chosen_for
from clustersheet.prepare.dataset import MOST_CASES, Battery, Dataset, Outcome
from clustersheet.prepare.pipeline import Pipeline, Setting
from clustersheet.prepare.points import category_orders
from clustersheet.prepare.square_table import MOST_IN_A_TABLE, read_square_table
from clustersheet.prepare.steps import SCORING_STEPS
from clustersheet.prepare.steps.scales import (
    find_scales,
    refuse_borrowed_range,
    refuse_stray_scale_options,
)
from clustersheet.prepare.steps.transforms import refuse_untransformable
from clustersheet.prepare.weights import read_weights
from clustersheet.reading.screening import refusals
from clustersheet.reading.screening.codes import likely_codes
from clustersheet.reading.screening.totals import refuse_summary_rows
from clustersheet.reading.table import DataColumn, DataTable
from clustersheet.reading.values.categories import Categories
from clustersheet.reading.values.cells import readings
from clustersheet.reading.values.column_reader import ColumnReader
from clustersheet.reading.values.variables import (
    Variable,
    classify,
    read_categories,
    read_values,
    word_codings,
)

FEWEST_CASES = 3
MOST_VARIABLES = 200
MOST_TIME_SLOTS = 10  # an outcome with so few different times holds appointments, not durations
MOST_LOST = 0.05  # the share of the cases that `auto` lets go for a gap


def select(table: DataTable, options: Options, *, screen: bool = True) -> Dataset:
    """Read the columns that the options name.

    `screen` stops at whatever seems to be no case or no score. Data that were analyzed before are
    read without it, since those questions were settled then.
    """
    _check_size(table, options)
    chosen = _chosen_columns(table, options)
    variables, items = chosen["variables"], table.find_all(dict(options.outcome_items))
    reader, categorical = ColumnReader(table, options), table.find_all(options.categorical)
    labels = _labels(table, options, variables + chosen["outcomes"] + chosen["predictors"])
    if options.matrix:
        inputs = tuple(Variable(column, labels[column]) for column in variables)
        read = read_square_table(reader, variables)
    else:
        inputs = classify(reader, {column: labels[column] for column in variables})
        read = np.column_stack([read_values(reader, each.column, each) for each in inputs])
    screened = () if options.matrix else inputs
    if screen and screened:
        refuse_summary_rows(table, variables, read)
    outcomes = [
        Outcome(column, labels[column], read_outcome(reader, column, column in categorical))
        for column in chosen["outcomes"]
        if column not in items
    ]
    predictors = tuple(
        Outcome(column, labels[column], _read_predictor(reader, column, column in categorical))
        for column in chosen["predictors"]
    )
    answers = _outcome_items(reader, {column: labels[column] for column in items})
    if screen:  # before the scales, or a code would pass for the end of their range
        numbers = [Outcome(v.column, v.label, own) for v, own in answers.items() if not v.coding]
        screen_values(
            reader, screened, read[:, : len(screened)], [*outcomes, *numbers, *predictors]
        )
    inputs, read = _recoded_by_content(inputs, read)
    refuse_stray_scale_options(table, options)
    outcomes += _outcome_scales(answers, Setting(reader, [*answers], options), inputs)
    has_answers = np.asarray(~np.isnan(read).all(axis=1))
    weights = next((read_weights(table, c, options, has_answers) for c in chosen["weight"]), None)

    def with_cases_that_answered(share: float) -> Dataset:
        scoring = Pipeline.fit(SCORING_STEPS, read, Setting(reader, inputs, options, share))
        id_column = next(iter(chosen["id"]), None)
        return Dataset(
            reader,
            inputs,
            read,
            scoring,
            tuple(outcomes),
            id_column,
            weights,
            share,
            predictors=predictors,
        )

    dataset, share = with_cases_that_answered(1), options.min_answered
    if options.center_cases:  # which leaves nothing of a single answer
        share = min(max(share, 2 / len(dataset.variables)), 1)
    if options.incomplete == "keep":
        dataset = with_cases_that_answered(share)
    elif options.incomplete == "auto" and _loses_many(dataset) and not why_complete_only(options):
        lenient = with_cases_that_answered(share)
        dataset = lenient if lenient.n_used > dataset.n_used else dataset
    _check_enough_cases(dataset)
    if screen and screened:
        _screen_variables(dataset, options)
    dataset.refuse_constants()
    used = np.where(dataset.used[:, None], dataset.values, np.nan)
    refuse_untransformable(used, Setting(reader, dataset.variables, options))
    return dataset


def _loses_many(dataset: Dataset) -> bool:
    return dataset.n_incomplete > MOST_LOST * (dataset.n_used + dataset.n_incomplete)


def _chosen_columns(table: DataTable, options: Options) -> dict[str, list[DataColumn]]:
    """The columns of each use, once their roles are known to go together."""
    if not options.variables:
        raise OptionError(
            "Choose the columns to cluster: give them the role Cluster on the Setup sheet, or "
            f"name them with --vars (variables in Python). The columns are {table.listing(200)}."
        )
    if options.weights_are == "counts" and not options.weight:
        raise OptionError("Weights are counts, but no column is the Weight (--weight). Choose one.")
    items, named = table.find_all(dict(options.items)), table.find_all(options.variables)
    # An item is chosen by being one, so naming it as a variable too is no double weight.
    variables = [c for at, c in enumerate(named) if c not in items or named.index(c) == at]
    scale_names = {fold(name) for _, name in options.items}
    for name in (*options.outcomes, *(text for _, text in options.labels + options.outcome_items)):
        if fold(name) in scale_names and not table.headed(name):
            raise OptionError(
                f"{quoted(name)} is a scale that is clustered, so it cannot be an outcome or "
                "another column's label."
            )
    chosen = {use: [*dict.fromkeys(table.find_all(chosen_for(options, use)))] for use in USES}
    chosen["variables"] = variables
    _check_roles(chosen, MOST_IN_A_TABLE if options.matrix else MOST_VARIABLES)
    for column in table.find_all(options.ordinal + options.nominal):
        if column not in variables:
            raise OptionError(
                f"The {column} ({column.letter}) is listed as ranks or categories, but is not a "
                "clustering variable. Add it to them (--vars)."
            )
    return chosen


def _outcome_items(
    reader: ColumnReader, labels: Mapping[DataColumn, str]
) -> dict[Variable, Floats]:
    codings = word_codings(reader, labels)
    items = (
        Variable(column, text, coding=codings.get(column, ())) for column, text in labels.items()
    )
    return {item: read_values(reader, item.column, item) for item in items}


def _outcome_scales(
    answers: Mapping[Variable, Floats], setting: Setting, clustered: Sequence[Variable]
) -> Iterator[Outcome]:
    """The outcomes that are means of items. They need every item only where `drop` is chosen."""
    if not answers:
        return
    options, items, read = setting.options, [*answers], np.column_stack([*answers.values()])
    share = 1 if options.incomplete == "drop" else options.min_answered
    others = setting.reader.table.find_all([*options.outcomes, *options.categorical])
    taken = {fold(each.name) for each in (*others, *(v.column for v in clustered))}
    for scale in find_scales(options.outcome_items, read, setting._replace(min_answered=share)):
        if fold(scale.name) in taken:
            raise OptionError(
                f"The scale {quoted(scale.name)} has a column's name. Give it another."
            )
        column = scale.as_variable(items).column
        yield Outcome(column, scale.name, scale.scores(read), Battery(scale, items, read))


def screen_values(
    reader: ColumnReader, inputs: Sequence[Variable], read: Floats, outcomes: Sequence[Outcome]
) -> None:
    """Stop at values that may be no answers. All the likely codes are asked about at once."""
    table = reader.table
    if inputs and all(each.kind == "nominal" for each in inputs):
        refusals.refuse_captions(table, [each.column for each in inputs], read)
    clustered, measured, named = {}, {}, {}
    for variable, values in zip(inputs, read.T, strict=True):
        if variable.is_number and not variable.coding:
            clustered[variable.column] = values
        elif variable.levels:
            named[variable.column] = reader.categories(variable.column)
    for outcome in outcomes:
        if isinstance(outcome.values, Categories):
            named[outcome.column] = outcome.values
        else:
            measured[outcome.column] = outcome.values
    for column in named:
        reader.refuse_doubtful_categories(column)
    numbered = {column: categories.numbers() for column, categories in named.items()}
    groups = [(clustered, True), (measured, True), (numbered, False)]
    is_code = np.hstack(
        [
            likely_codes(np.column_stack([*group.values()]), are_scores=are_scores)
            for group, are_scores in groups
            if group
        ]
        or [np.empty((len(read), 0), bool)]
    )
    columns = clustered | measured | numbered
    is_code[:, [*map(reader.trusts_odd_values, columns)]] = False
    refusals.refuse_missing_codes(table, columns, is_code, reader.options)


def _screen_variables(dataset: Dataset, options: Options) -> None:
    table, columns = dataset.table, [each.column for each in dataset.inputs]
    refuse_borrowed_range(dataset.scales, dataset.read, options)
    measurements = table.find_all(options.not_ids)
    measurements += [
        each.column for each in dataset.inputs if each.kind != "numeric" or each.coding
    ]
    if table.unused:
        _screen_unfiltered(table, columns, measurements)
    for column, values in zip(columns, dataset.read.T, strict=True):
        if column not in measurements:
            refusals.refuse_case_numbers(table, column, values)


def _screen_unfiltered(
    table: DataTable, variables: list[DataColumn], measurements: list[DataColumn]
) -> None:
    """Stop at totals and case numbers, which show their pattern only among all the rows."""
    whole = table.unfiltered()
    values = np.array([[readings(c).point for c in whole.cells(v)] for v in variables], np.float64)
    refuse_summary_rows(whole, variables, values.T, table.unused)
    for column, column_values in zip(variables, values, strict=True):
        if column not in measurements:
            refusals.refuse_case_numbers(whole, column, column_values)


def _check_size(table: DataTable, options: Options) -> None:
    place = f"Sheet {quoted(table.grid.sheet)}" if table.grid.sheet else "The table"
    count = len(table.rows)
    if count < (1 if options.weights_are == "counts" else FEWEST_CASES):
        raise DataError(
            f"Too few cases: {place[0].lower() + place[1:]} has {count} data "
            f"{'row' if count == 1 else 'rows'}, and clustering needs at least {FEWEST_CASES}. "
            "Put one row for each case under a row of headers."
        )
    if count > MOST_CASES:
        raise DataError(
            f"{place} has {count:,} data rows, and the limit is {MOST_CASES:,}. Analyze a random "
            "sample of them."
        )


def _check_roles(chosen: Mapping[str, list[DataColumn]], most: int) -> None:
    """Stop at a column with roles that exclude each other. `chosen` has the columns by use."""
    problems = [
        f"The {column} ({column.letter}) is chosen twice, which would double its weight. "
        "Choose it once."
        for column, times in Counter(chosen["variables"]).items()
        if times > 1
    ]
    for role in ROLES:
        own, taken = chosen[role.use], [c for use in role.excludes for c in chosen[use]]
        problems += [
            f"The {column} ({column.letter}) {role.clash}. Give it one role."
            for column in own
            if column in taken
        ]
        if role.takes == "one column" and len(own) > 1:
            problems.append(f"The {role.key} is one column, not {len(own)}. Choose one.")
    if (
        n_chosen := len(chosen["variables"]) + len({*chosen["outcomes"], *chosen["predictors"]})
    ) > most:
        problems.append(
            f"{n_chosen:,} columns are chosen, and the limit is {most}. Average related "
            "items into scales first."
        )
    if problems:
        raise OptionError("\n".join(problems))


def _check_enough_cases(dataset: Dataset) -> None:
    if dataset.n_used < FEWEST_CASES and dataset.has_zero_weight.any():
        raise DataError(
            f"Too few cases: {dataset.n_used} have their values and a weight above 0, and at least "
            f"{FEWEST_CASES} must. Check the weights."
        )
    if dataset.n_used < FEWEST_CASES:
        which = "every clustering variable" if dataset.min_answered == 1 else "enough variables"
        gaps = np.isnan(dataset.read).sum(axis=0)
        worst = [
            f"{quoted(dataset.inputs[place].name)} ({gaps[place]:,})"
            for place in np.argsort(-gaps, kind="stable")
            if gaps[place]
        ]
        raise DataError(
            f"Too few cases: {dataset.n_used} of the {len(dataset.values):,} rows have a value in "
            f"{which}, and at least {FEWEST_CASES} must. Values are missing in "
            f"{listed(worst)}. Fill them in, or leave out the emptiest column."
        )


def read_outcome(
    reader: ColumnReader, column: DataColumn, categorical: bool
) -> Floats | Categories:
    """An outcome's numbers, or its categories if it holds words, ticks or only two values."""
    if categorical or not reader.is_numeric(column) or reader.only_mark(column):
        return read_categories(reader, column)
    is_timed = reader.table.readings(column).has_times
    if is_timed and len(reader.categories(column).levels) <= MOST_TIME_SLOTS:
        return read_categories(reader, column)
    values = reader.numbers(column)
    if len(np.unique(values[~np.isnan(values)])) != 2:
        return values
    levels, codes = np.unique(values, return_inverse=True)
    return Categories(tuple(f"{v:.15g}" for v in levels[:2]), np.where(codes < 2, codes, -1))


def _read_predictor(
    reader: ColumnReader, column: DataColumn, categorical: bool
) -> Floats | Categories:
    """As an outcome, but two values that are numbers stay numbers, as a regression takes them."""
    found = read_outcome(reader, column, categorical)
    is_number = reader.is_numeric(column) and not (categorical or reader.only_mark(column))
    return (
        reader.numbers(column)
        if is_number and not reader.table.readings(column).has_times
        else found
    )


def _labels(table: DataTable, options: Options, columns: list[DataColumn]) -> dict[DataColumn, str]:
    typed = {column: text for key, text in options.labels for column in table.find(key) if text}
    labels = {c: typed.get(c) or " ".join(c.name.replace("_", " ").split()) for c in columns}
    uses = Counter(labels.values())
    labels = {c: text if text and uses[text] == 1 else c.name for c, text in labels.items()}
    uses = Counter(map(fold, labels.values()))  # a sentence's capital would hide letter case
    return {
        column: text if uses[fold(text)] == 1 else f"{text} ({column.letter})"
        for column, text in labels.items()
    }


def _recoded_by_content(
    variables: Sequence[Variable], values: Floats
) -> tuple[tuple[Variable, ...], Floats]:
    """Categories coded by the cases in them, so that their names cannot settle a tie."""
    nominal = [place for place, each in enumerate(variables) if each.kind == "nominal"]
    complete = values[~np.isnan(values).any(axis=1)]
    if not (nominal and len(complete)):
        return tuple(variables), values
    recoded, values = list(variables), values.copy()
    counts = {place: len(variables[place].levels) for place in nominal}
    for place, order in category_orders(complete, counts).items():
        levels = tuple(variables[place].levels[code] for code in order)
        recoded[place] = replace(variables[place], levels=levels)
        present = ~np.isnan(values[:, place])
        values[present, place] = np.argsort(order)[values[present, place].astype(int)]
    return tuple(recoded), values
