"""Whether the answers to some indicators can pin down the parameters of so many classes."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

MOST_PATTERNS = 4096  # that are listed; with more, counting the parameters is enough
FEWEST_INDICATORS = 3  # a table of two can be split into classes in endless ways


def n_parameters(n_categories: Sequence[int], k: int) -> int:
    """The free ones. A normal indicator, which has 0 categories, has a mean and a variance."""
    return k - 1 + k * sum(count - 1 if count else 2 for count in n_categories)


def n_identified(n_categories: Sequence[int], k: int) -> int:
    """How many of the parameters the answers can determine."""
    if k == 1 or 0 in n_categories:
        return n_parameters(n_categories, k)
    counts = tuple(sorted(count for count in n_categories if count > 1))
    if len(counts) < FEWEST_INDICATORS:
        rank = min(k, *counts) if len(counts) == 2 else 1
        return rank * (sum(counts) - (rank if len(counts) == 2 else 0)) - bool(counts)
    if math.prod(counts) > MOST_PATTERNS:
        return min(n_parameters(counts, k), math.prod(counts) - 1)
    return _rank(counts, k)


@cache
def _rank(counts: tuple[int, ...], k: int) -> int:
    """The rank of the patterns' probabilities as a function of the parameters (Goodman, 1974).

    It is the same almost everywhere, and can be below both their numbers: four yes-or-no items
    have 15 free probabilities, but determine only 13 of three classes' 14 parameters.
    """
    random, patterns = np.random.default_rng(0), np.indices(counts).reshape(len(counts), -1)
    has_answer = np.vstack([np.eye(n)[:, row] for n, row in zip(counts, patterns, strict=True)])
    logs = random.normal(size=(k, len(has_answer)))
    derivatives = np.exp(logs @ has_answer)[:, None] * has_answer
    derivatives = derivatives.reshape(-1, patterns.shape[1])
    # These probabilities are not made to add up to 1, which gives one more direction.
    return int(np.linalg.matrix_rank(derivatives / derivatives.sum(axis=0))) - 1
