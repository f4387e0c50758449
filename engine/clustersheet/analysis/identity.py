"""Digests that say which data, and which solution, something belongs to.

Neither depends on the order of rows or columns. Users' Setup sheets hold cluster codes, so what
goes into a digest must never change.
"""

import hashlib
import json

import numpy as np

from clustersheet.arrays import Floats, Ints
from clustersheet.options import fold
from clustersheet.prepare.dataset import Dataset
from clustersheet.prepare.points import Points, collapse, sortable
from clustersheet.reading.values.categories import Categories
from clustersheet.reading.values.ordering import category_key

# Without vowels or digits, a code spells no word, and Excel takes it for no date or number.
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_CODE_LENGTH = 7


def fingerprint(dataset: Dataset, raw_points: Points, point_of_case: Ints) -> str:
    """A digest of every value that was analyzed, and of the number of rows left out."""
    outcomes = []
    for outcome in (*dataset.outcomes, *dataset.predictors):
        if isinstance(outcome.values, Categories):
            levels, codes = _in_fixed_order(outcome.values)
            values = codes[dataset.rows].astype(np.float64)
        else:
            values, levels = np.nan_to_num(outcome.values[dataset.rows], nan=np.inf), []
        in_order = values[np.lexsort((values, point_of_case))]
        outcomes.append(_digest(in_order).hex() + json.dumps(levels))
    clustered = _digest(raw_points.values, raw_points.counts).hex()
    if raw_points.case_mass is not None:
        clustered += _digest(raw_points.case_mass.round(9)).hex()
    whole = json.dumps([clustered, dataset.n_dropped, sorted(outcomes)])
    return hashlib.sha256(whole.encode()).hexdigest()[:16]


def _in_fixed_order(categories: Categories) -> tuple[list[str], Ints]:
    """The levels and codes with numbers first and then words by the alphabet, whatever the order
    in which the report lists them."""
    levels = categories.levels
    order = sorted(range(len(levels)), key=lambda code: (category_key(levels[code]), levels[code]))
    new_codes = np.append(np.argsort(order), -1)  # the last is for the missing ones
    return [fold(levels[code]) for code in order], new_codes[categories.codes]


def cluster_codes(raw_points: Points, labels: Ints) -> list[str]:
    """A code for each cluster, which changes when the clustered data or any case's cluster do."""
    number = int.from_bytes(_digest(raw_points.values, raw_points.counts, labels))
    base = len(_LETTERS)
    solution = "".join(_LETTERS[number // base**place % base] for place in range(_CODE_LENGTH))
    return [f"{solution}-{label + 1}" for label in range(labels.max() + 1)]


def cases_digest(read: Floats) -> str:
    """A digest of the complete cases in any order, by which scoring knows the analyzed data."""
    complete = read[~np.isnan(read).any(axis=1)]
    if not len(complete):
        return ""
    points, _ = collapse(complete)
    return _digest(points.values, points.counts).hex()[:16]


def plain_code(code: str) -> str:
    """A code however it was typed."""
    return "".join(filter(str.isalnum, code)).upper()


def _digest(*arrays: Floats | Ints) -> bytes:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(sortable(array.astype("<f8")).tobytes())
    return digest.digest()
