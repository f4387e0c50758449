"""What a workbook stores of a solution, so that new cases can be placed without its data."""

import math
from dataclasses import dataclass

import numpy as np

from clustersheet.analysis.classifier import Classifier
from clustersheet.arrays import Floats
from clustersheet.methods import Method, Solution
from clustersheet.methods.placing import NearestCenter
from clustersheet.prepare.sample import Sample
from clustersheet.prepare.steps.transforms import FEWEST_TO_SHARE
from clustersheet.storable import storable

QUANTILES = 21


@storable("model")
@dataclass(frozen=True)
class Model:
    inputs: list[str]  # the headers of the columns that are read
    names: list[str]  # of the clusters
    classifier: Classifier


def model_of(sample: Sample, method: Method, solution: Solution, names: list[str]) -> Model | None:
    """The model, or None where placing takes distances on categories, or the clustered cases."""
    inputs, classifier = sample.dataset.inputs, Classifier.of(sample, method, solution)
    is_numeric = all(each.kind == "numeric" for each in inputs) and not sample.dataset.is_matrix
    if not (solution.model or (is_numeric and isinstance(classifier.placer, NearestCenter))):
        return None
    read, labels = sample.dataset.read[sample.rows], solution.labels[sample.point_of_case]
    return Model([each.name for each in inputs], names, classifier.with_limits(read, labels))


def ordinary_values(values: Floats) -> Floats:
    """A sketch of a column, by which a missing code in new cases is noticed. It may be empty.

    It has quantiles, and the points of a rating scale. A quantile that few cases share is rounded,
    and left out if it is then still some few cases' value.
    """
    distinct, counts = np.unique(values, return_counts=True)
    shared, rare = distinct[counts >= FEWEST_TO_SHARE], distinct[counts < FEWEST_TO_SHARE]
    inner = distinct.repeat(counts)[FEWEST_TO_SHARE - 1 : 1 - FEWEST_TO_SHARE]
    if len(inner) == 0 or inner[0] == inner[-1]:
        return shared
    levels = np.linspace(0, 1, min(QUANTILES, 2 + len(values) // 10))
    quantiles = np.quantile(inner, levels, method="nearest")
    decimals = 1 - round(math.log10(np.ptp(inner)))  # which leaves 3 to 30 steps
    rounded = [round(each, decimals) for each in quantiles.tolist()]
    sketch = np.where(np.isin(quantiles, shared), quantiles, rounded)
    points = np.setdiff1d(shared, sketch) if len(distinct) <= QUANTILES else shared[:0]
    return np.sort(np.concatenate([sketch[~np.isin(sketch, rare)], points]))
