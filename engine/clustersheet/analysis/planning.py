"""Planning a sample size."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from clustersheet.checks.power import Study, simulate
from clustersheet.options import Given
from clustersheet.options.planner import PlanOptions, parse_plan
from clustersheet.runner import Progress, Runner, repeatable_sums
from clustersheet.version import VERSION


@dataclass(frozen=True)
class Chances:
    per_group: int
    n: int
    detected: float  # the share of studies whose verdict was evidence of groups
    right_k: float
    accuracy: float  # the mean share of cases placed rightly, given the true number of groups


@dataclass(frozen=True)
class Plan:
    options: PlanOptions
    design: Study
    sizes: tuple[Chances, ...]  # ascending

    @property
    def enough(self) -> Chances | None:
        """The smallest sample from which every one that was tried has the wanted power."""
        short = [at for at, each in enumerate(self.sizes) if each.detected < self.options.power]
        return next(iter(self.sizes[max(short, default=-1) + 1 :]), None)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self.options) | {
            "sizes": [*map(asdict, self.sizes)],
            "n_needed": self.enough and self.enough.n,
            "version": VERSION,
        }


@repeatable_sums()
def make_plan(given: Iterable[Given], progress: Progress | None = None) -> Plan:
    options = parse_plan(given)
    design = Study(options.groups, options.separation, options.variables, options.shares)
    runner, sizes = Runner(options.seed, progress=progress), []
    for size in options.per_group:
        step, job = f"Simulating groups of {size:,}", partial(simulate, design, size)
        means = np.mean(runner.repeat(f"plan {size}", step, options.studies, job), axis=0)
        sizes.append(Chances(size, size * design.groups, *means.tolist()))
    return Plan(options, design, tuple(sizes))
