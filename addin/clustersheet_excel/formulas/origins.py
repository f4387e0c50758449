"""Tracing labels back to their data, so that no clustered variable passes for an outcome."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakValueDictionary

import numpy as np

from clustersheet.analysis.circularity import refuse_circular
from clustersheet.arrays import Ints
from clustersheet.errors import DataError
from clustersheet.prepare.dataset import Outcome
from clustersheet.prepare.sample import Sample
from clustersheet.reading.grid import column_index
from clustersheet.reading.table import DataTable
from clustersheet.reading.values.categories import Categories
from clustersheet_excel.formulas.arguments import Block

# A call without options, which could give some of the range's columns another role.
_PLAIN_CALL = re.compile(
    r"""=(?:.*!)?CLUSTER_(?:LABELS|PROBABILITIES)\(\s*
    (?:(?:'(?P<quoted>(?:[^']|'')+)'|(?P<sheet>[\w.]+))!)?
    \$?(?P<left>[A-Z]+)\$?(?P<top>\d*) : \$?(?P<right>[A-Z]+)\$?(?P<bottom>\d*)
    \s*(?:,[^,()]*){0,2}\)""",
    re.IGNORECASE | re.VERBOSE,
)

# A sample stays here for as long as the formulas' cache holds it.
_SAMPLES: WeakValueDictionary[bytes, Sample] = WeakValueDictionary()


def remember_origin(labels: Ints, sample: Sample) -> None:
    """Note which sample gave these cluster numbers."""
    _SAMPLES[_key(map(str, labels.tolist()))] = sample


def _key(labels: Iterable[str]) -> bytes:
    return hashlib.blake2b("\n".join(labels).encode(errors="replace")).digest()


def refuse_column_of_call(labels: Block, outcome: DataTable) -> None:
    """Stop at an outcome that lies in the range of the labels' own formula.

    This needs nothing remembered, so it also holds in a workbook that was just opened.
    """
    if not (call := _PLAIN_CALL.fullmatch(labels.formula)):
        return
    sheet = (call["quoted"] or "").replace("''", "'") or call["sheet"] or labels.grid.sheet
    grid, (column,) = outcome.grid, outcome.columns
    is_in_columns = column_index(call["left"]) <= grid.places[0] <= column_index(call["right"])
    first = grid.row_number(outcome.rows[0])
    is_in_rows = not call["top"] or int(call["top"]) <= first <= int(call["bottom"])
    if sheet == grid.sheet and is_in_columns and is_in_rows:
        raise DataError(
            f"The outcome in {column} ({column.letter}) is one of the columns that were clustered, "
            "so testing it would be circular. Choose a column that played no part."
        )


def refuse_made_from_sample(groups: Categories, outcome: Outcome) -> None:
    """Stop at an outcome that was made from the data that CLUSTER_LABELS drew these labels from."""
    labeled = groups.codes >= 0
    codes = groups.codes[labeled]
    if not (sample := _SAMPLES.get(_key(groups.levels[code] for code in codes.tolist()))):
        return
    # The engine takes an outcome with a value for each of the sample's data rows.
    n_rows, values = len(sample.dataset.values), outcome.values
    if isinstance(values, Categories):
        spread_codes = np.full(n_rows, -1)
        spread_codes[sample.dataset.used] = values.codes[labeled]
        outcome = replace(outcome, values=replace(values, codes=spread_codes))
    else:
        spread = np.full(n_rows, np.nan)
        spread[sample.dataset.used] = values[labeled]
        outcome = replace(outcome, values=spread)
    refuse_circular(replace(sample, dataset=replace(sample.dataset, outcomes=(outcome,))))
