"""Clustering methods behind one interface."""

from clustersheet.methods.hierarchical import Hierarchical
from clustersheet.methods.interface import Fit, Method, Procedure, Solution
from clustersheet.methods.ward import ward_tree
from clustersheet.options import Options

__all__ = ["Fit", "Method", "Procedure", "Solution", "method_for"]

_METHODS: dict[str, Method] = {
    "ward-kmeans": Hierarchical(Procedure(linkage="ward", kmeans=True), ward_tree),
    "ward": Hierarchical(Procedure(linkage="ward", kmeans=False), ward_tree),
}


def method_for(options: Options) -> Method:
    return _METHODS[options.method]
