"""Putting variables on one scale."""

from dataclasses import dataclass

import numpy as np

from clustersheet.arrays import Floats


@dataclass(frozen=True)
class Scaling:
    """A shift and a unit for each variable, fitted once and then applied to any cases."""

    origin: Floats
    unit: Floats

    @classmethod
    def fit(cls, cases: Floats, kind: str) -> "Scaling":
        """`z` uses the sample SD, `range` maps onto 0 to 1, and `none` changes nothing."""
        if kind == "z":
            return cls(cases.mean(axis=0), cases.std(axis=0, ddof=1))
        if kind == "range":
            return cls(cases.min(axis=0), np.ptp(cases, axis=0))
        return cls(np.zeros(cases.shape[1]), np.ones(cases.shape[1]))

    def apply(self, cases: Floats) -> Floats:
        return (cases - self.origin) / self.unit
