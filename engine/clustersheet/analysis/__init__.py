"""The whole recipe: from a dataset and options to every number that the report needs."""

from clustersheet.analysis.recipe import run_recipe
from clustersheet.analysis.results import Cluster, Results

__all__ = ["Cluster", "Results", "run_recipe"]
