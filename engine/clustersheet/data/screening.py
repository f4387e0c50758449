"""Stopping at data that would run, and give a wrong answer."""

import re

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.data.grid import cell_text
from clustersheet.data.table import Column, Table
from clustersheet.errors import DataError, quoted
from clustersheet.options import fold

SMALLEST_SPREAD = 1e-100  # squares of smaller numbers vanish
ENOUGH_TO_JUDGE = 20  # cases, before a mild oddity counts as a pattern

_CODES = (77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 9998, 9999, 99999, 999999, 9999999)
_SUSPECTS = np.array([*_CODES, *(-code for code in _CODES), -9, -8, -7, -1, 9], np.float64)
_SUMMARY_LABEL = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|totaal|mean|average|avg|median|sd|st\.? ?dev\.?)"
    r"( \(.*\))?:?"
)
_ID_HEADER = re.compile(r"(.*[ _.])?(id|case|subject|participant|respondent)([ _.]?(id|no\.?))?")


def refuse_missing_codes(table: Table, column: Column, values: Floats) -> None:
    """Stop at a conventional code, such as −99, that does not belong with the other values."""
    present = values[~np.isnan(values)]
    for code in _SUSPECTS[np.isin(_SUSPECTS, present)]:
        # Other long codes are set aside, or 98 would vouch for 99.
        others = present[(present != code) & ~(np.isin(abs(present), _CODES) | (present == -9))]
        if len(others) and _stands_apart(code, others, present):
            number = cell_text(float(code))
            raise DataError(
                f"{table.locate(int(np.argmax(values == code)), column)} holds {number}, while "
                f"ordinary values run from {others.min():g} to {others.max():g}. Is {number} a "
                f"missing code? If so, enter it under Missing codes in Setup, or use "
                f"--missing-codes={number}. If it is a real value, add the word none there."
            )


def _stands_apart(code: float, others: Floats, present: Floats) -> bool:
    low, high = others.min(), others.max()
    if abs(code) < 10:
        # These are also everyday values, so they count only beside a rating scale.
        ratings = len(present) >= ENOUGH_TO_JUDGE and bool((others == others.round()).all())
        if code == 9:
            return bool(ratings and low >= 1 and high <= 5)
        if code == -1:
            return bool(ratings and low >= 1 and high <= 10)
        return bool(low >= 0 and (code == -9 or ratings) and high > low)
    if code < 0 <= low:
        return True
    if low / 2 <= code <= 1.5 * high:  # as a score of 97 is, beside scores of 100
        return False
    # One far value may be an outlier; the same far value again and again is hardly that.
    spans_away = 0.5 if (present == code).sum() >= 3 else 2
    enough_spread = high > low or len(present) >= ENOUGH_TO_JUDGE
    return bool(enough_spread and max(code - high, low - code) > spans_away * (high - low))


def refuse_case_numbers(table: Table, column: Column, values: Floats) -> None:
    """Stop at a column that numbers the cases, in whatever order they are sorted."""
    present = values[~np.isnan(values)]
    count = len(present)
    if count < 5 or (present != present.round()).any() or len(np.unique(present)) < count:
        return
    span = np.ptp(present) + 1
    if (
        span == count
        or (count >= ENOUGH_TO_JUDGE and span <= 1.25 * count)
        or _ID_HEADER.fullmatch(fold(column.header))
    ):
        raise DataError(
            f"From cell {table.grid.address(table.rows[0], column.index)} down, {column} gives "
            f"each case its own whole number, {present.min():.0f} to {present.max():.0f}. Is it "
            "an id? If so, make it the id (--id) and not a clustering variable. If it is a "
            "measurement, such as a rank, list it under Not ids in Setup (--not-ids)."
        )


def refuse_constant(column: Column, used: Floats) -> None:
    if used.min() == used.max():
        raise DataError(
            f"Every case that is used has the value {cell_text(float(used[0]))} in {column} "
            f"({column.letter}), so it cannot tell cases apart. Leave it out."
        )
    if np.ptp(used) < SMALLEST_SPREAD:
        raise DataError(
            f"The values in {column} ({column.letter}) differ too little to compute with. "
            "Express them in a smaller unit."
        )


def refuse_summary_rows(table: Table, columns: list[Column], values: Floats) -> None:
    """Stop at a row of totals or means, which would pass for an extreme or a typical case."""
    n_rows = len(table.rows)
    ends = {0, *range(max(n_rows - 6, 0), n_rows)}
    for case in sorted(ends):
        if np.isnan(values[case]).all():
            continue
        label = _summary_label(table, case)
        if label or (case == n_rows - 1 and _sums_up(values)):
            column, word = label or (columns[0], "")
            sign = f"says {quoted(word)}" if word else "is the sum or mean of the cells above it"
            otherwise = "change that label" if word else "move it higher up"
            raise DataError(
                f"{table.locate(case, column)} {sign}, so row {table.rows[case] + 1} looks like "
                f"a row of totals. Delete the row, or {otherwise} if it is a case."
            )


def _summary_label(table: Table, case: int) -> tuple[Column, str] | None:
    for column in table.columns:
        word = cell_text(table.grid.cell(table.rows[case], column.index))
        if word:
            # A word that other rows share, such as a rating of "Average", is an answer.
            is_label = _SUMMARY_LABEL.fullmatch(fold(word)) and (
                [fold(cell) for cell in table.cells(column)].count(fold(word)) == 1
            )
            return (column, word) if is_label else None
    return None


def _sums_up(values: Floats) -> bool:
    above, last = np.nan_to_num(values[:-1]), values[-1]
    counts = (~np.isnan(values[:-1])).sum(axis=0)
    if counts.min() < 5:
        return False
    # A case can equal the sum of a centered or sparse column, or a round mean, by chance.
    towers = (abs(last) > 2 * abs(above).max(axis=0)).any()
    is_sum = towers and np.allclose(above.sum(axis=0), last, rtol=1e-6, atol=0.051)
    unround = (last != last.round(3)).any()
    is_mean = unround and np.allclose(above.sum(axis=0) / counts, last, rtol=1e-8, atol=0)
    return bool(is_sum or is_mean)
