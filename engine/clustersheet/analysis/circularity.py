"""Outcomes that were made from what is clustered, so that a test of them would be circular."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clustersheet.arrays import Floats, Ints, evenly_spaced
from clustersheet.errors import DataError, listed, quoted
from clustersheet.prepare.dataset import Outcome
from clustersheet.prepare.sample import Sample
from clustersheet.reading.values.categories import Categories
from clustersheet.reading.values.variables import Variable
from clustersheet.stats.dependence import Dependence, Scores, dependence
from clustersheet.stats.regression import EXACT, least_squares

FIRST_LOOK = 2_000  # cases, which rule out nearly every source before all cases are looked at
SPARE_CASES = 5  # beyond the number of columns, before an exact fit means anything
CASES_PER_TERM = 5  # with fewer, some sum of the columns can sort the cases by chance
ROUNDED = 2e-4  # a share of unexplained variation that rounding to three digits can leave
FEWEST_APART = 5  # cases outside the commonest value, before a lack of overlap is worth a caution


@dataclass(frozen=True)
class Addend:
    """A clustering variable, scale or item, as a part of what an outcome may be made from."""

    variable: Variable
    values: Floats  # for every data row
    weight: float = 1.0


Addends = Sequence[Addend]  # one column, or a weighted sum


def refuse_circular(sample: Sample) -> None:
    """Stop at an outcome that is a function of a clustered column, or of a sum of them."""
    if sample.dataset.is_matrix:
        return
    for outcome in (*sample.dataset.outcomes, *sample.dataset.predictors):
        made, rows = _scores(outcome, sample)
        if source := _copied_source(made, rows, sample):
            role = "outcome" if outcome in sample.dataset.outcomes else "predictor"
            raise DataError(
                f"The {role} in {outcome.column} ({outcome.column.letter}) is a copy, "
                f"transformation or recoding of {_named(source)}, so testing it would be circular: "
                "the clusters are built to differ on that. Leave it out."
            )


def possible_copies(sample: Sample) -> Iterator[tuple[str, str]]:
    """The label of each outcome that a column or total sorts without overlap, and what does.

    A recoding would look so, but so may real groups.
    """
    for outcome in () if sample.dataset.is_matrix else sample.dataset.outcomes:
        made, rows = _scores(outcome, sample)
        for source in _plain_sources(sample):
            if _dependence(made, source, rows) in (Dependence.POSSIBLE, Dependence.CLEAR):
                if len(rows) - np.unique_counts(made.values[rows]).counts.max() >= FEWEST_APART:
                    yield outcome.label, _named(source)
                break


def _scores(outcome: Outcome, sample: Sample) -> tuple[Scores, Ints]:
    """The outcome for every data row, and the used rows that have it."""
    made = Scores(outcome.numbers, isinstance(outcome.values, Categories))
    return made, np.flatnonzero(sample.dataset.used & ~np.isnan(made.values))


def _first_look(rows: Ints) -> Ints:
    return rows[evenly_spaced(len(rows), FIRST_LOOK)] if len(rows) > FIRST_LOOK else rows


def _copied_source(made: Scores, rows: Ints, sample: Sample) -> Addends | None:
    if not (len(rows) and np.ptp(made.values[rows])):
        return None
    for source in _plain_sources(sample):
        if _is_copy(made, source, rows):
            return source
    rows = rows[~np.isnan(sample.dataset.read[rows]).any(axis=1)]  # as the sums need them
    if not (len(rows) and np.ptp(made.values[rows])):
        return None
    if not made.is_nominal and (weighted := _exact_sum(made, rows, sample)):
        return weighted
    # In an order that the file's does not change, so that the same sums are tried.
    points = sample.point_of_case[np.searchsorted(sample.rows, rows)]
    likely = _likely_sums(made, _first_look(rows[np.lexsort((made.values[rows], points))]), sample)
    summed = next((source for source in likely if _is_copy(made, source, rows)), None)
    return summed or (None if made.is_nominal else _product(made, rows, sample))


def _is_copy(made: Scores, source: Addends, rows: Ints) -> bool:
    """Whether either is a function of the other, as a clustered column may have been grouped."""
    ways = [False] if made.is_nominal else [False, True]
    return any(_dependence(made, source, rows, way) is Dependence.CLEAR for way in ways)


def _dependence(made: Scores, source: Addends, rows: Ints, swap: bool = False) -> Dependence:
    def among(rows: Ints) -> Dependence:
        total = np.sum([term.weight * term.values[rows] for term in source], axis=0)
        rows, total = rows[~np.isnan(total)], total[~np.isnan(total)]
        if not (len(rows) and np.ptp(made.values[rows])):
            return Dependence.REFUTED
        pair = made.take(rows), Scores(total, source[0].variable.kind == "nominal")
        return dependence(*(pair[::-1] if swap else pair))

    some = _first_look(rows)
    found = among(some)
    return found if found is Dependence.REFUTED or len(some) == len(rows) else among(rows)


def _columns(sample: Sample) -> tuple[list[Addend], list[Addend]]:
    """The clustering variables, and the columns as they were read, with items for scales."""
    dataset = sample.dataset
    return (
        [*map(Addend, dataset.variables, dataset.values.T, strict=True)],
        [*map(Addend, dataset.inputs, dataset.read.T, strict=True)],
    )


def _plain_sources(sample: Sample) -> Iterator[Addends]:
    """Each variable, scale and item, and then the totals."""
    variables, inputs = _columns(sample)
    scales = sample.dataset.scales
    items = [[inputs[place] for place in scale.places] for scale in scales]
    yield from ([term] for terms in (variables, *items) for term in terms)
    totals = [*_addends(sample), *items]
    yield from (terms for terms in totals if len(terms) > 1)


def _addends(sample: Sample) -> list[list[Addend]]:
    """What people add up: raw scores, z scores, and items, as given or after reversing."""
    variables, inputs = (
        [term for term in terms if term.variable.kind != "nominal"] for terms in _columns(sample)
    )
    z = [Addend(t.variable, t.values, 1 / np.nanstd(t.values[sample.rows])) for t in variables]
    if not (scales := sample.dataset.scales):
        return [variables, z]
    read = sample.dataset.inputs
    turned = [read[at] for each in scales for at in np.array(each.places)[each.is_reversed]]
    keyed = [Addend(t.variable, t.values, -1 if t.variable in turned else 1) for t in inputs]
    return [variables, z, inputs, keyed]


def _exact_sum(made: Scores, rows: Ints, sample: Sample) -> Addends | None:
    """The columns that give the outcome exactly with some weights, if any do."""
    terms = []
    for term in _columns(sample)[1]:
        if term.variable.kind == "nominal":  # each category may have its own weight
            codes = range(len(term.variable.levels))
            terms += [Addend(term.variable, term.values == code) for code in codes]
        else:
            terms.append(term)
    if len(rows) <= len(terms) + SPARE_CASES:
        return None
    some = _first_look(rows)
    varies = np.ptp(made.values[some]) > 0
    if varies and least_squares(made.values[some], _matrix(terms, some)).unexplained > EXACT:
        return None
    columns = _matrix(terms, rows)
    if (fit := least_squares(made.values[rows], columns)).unexplained > EXACT:
        return None
    sizes = abs(fit.slopes) * columns.std(axis=0)
    return [term for term, size in zip(terms, sizes, strict=True) if size > 1e-6 * sizes.max()]


def _product(made: Scores, rows: Ints, sample: Sample) -> Addends | None:
    """The columns whose product or ratio gives the outcome but for rounding, as for a BMI."""
    rows = _first_look(rows)
    terms = [t for t in _columns(sample)[1] if t.variable.is_number and t.values[rows].min() > 0]
    values = made.values[rows]
    is_judged = len(terms) > 1 and len(rows) >= CASES_PER_TERM * len(terms)
    if not (is_judged and 0 < values.min() < values.max()):
        return None
    logs = np.log(_matrix(terms, rows))
    fit = least_squares(np.log(values), logs)
    sizes = abs(fit.slopes) * logs.std(axis=0)
    factors = [term for term, size in zip(terms, sizes, strict=True) if size > sizes.max() / 20]
    return factors if fit.unexplained < ROUNDED and len(factors) > 1 else None


def _likely_sums(made: Scores, rows: Ints, sample: Sample) -> Iterator[Addends]:
    """Sums and differences of the two, three or more columns that best predict the outcome."""
    _, level, counts = np.unique(made.values[rows], return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[level]
    for terms in _addends(sample) if len(counts) > 1 else ():
        if len(terms) < 2 or len(rows) < CASES_PER_TERM * len(terms):
            continue
        slopes = least_squares(ranks, _matrix(terms, rows)).slopes
        best = [
            Addend(terms[at].variable, terms[at].values, terms[at].weight * np.sign(slopes[at]))
            for at in np.argsort(-abs(slopes))
        ]
        yield from (best[:count] for count in range(2, len(best) + 1))


def _matrix(terms: Addends, rows: Ints) -> Floats:
    return np.column_stack([term.weight * term.values[rows] for term in terms])


def _named(source: Addends) -> str:
    columns = sorted({term.variable.column for term in source}, key=lambda column: column.index)
    if len(columns) == 1:
        return f"{columns[0]} ({columns[0].letter})"
    return f"a sum, mean or ratio of {listed(quoted(column.name) for column in columns)}"
