"""The clusters' silhouette beside those of reference data. It is one part of the verdict."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clustersheet.checks.baselines import FEWEST_SETS_TO_JUDGE, Baseline

# Shuffled data have no say, since groups that lie along one variable survive shuffling.
DECIDING = ("unimodal", "normal")


@dataclass(frozen=True)
class Evidence:
    """An average silhouette beside those of the reference data."""

    silhouette: float
    baselines: Mapping[str, Baseline]

    @property
    def n_reaching(self) -> dict[str, int]:
        return {kind: each.n_reaching(self.silhouette) for kind, each in self.baselines.items()}

    @property
    def best_reference(self) -> float:
        """The highest silhouette of any reference set at any k."""
        return float(np.nanmax([each.best_by_set for each in self.baselines.values()]))

    @property
    def can_judge(self) -> bool:
        fewest = min((each.n_sets for each in self.baselines.values()), default=0)
        return fewest >= FEWEST_SETS_TO_JUDGE

    @property
    def is_only_shuffled(self) -> bool:
        """Whether shuffled data are the only baseline. To beat them shows no more than that the
        variables are related, as they can be in one population."""
        return list(self.baselines) == ["shuffled"]

    @property
    def unbeaten(self) -> list[str]:
        """The baselines that do as well too often for that to be chance."""
        judges = self.baselines if self.can_judge else {}
        return [kind for kind, each in judges.items() if not each.is_beaten_by(self.silhouette)]

    @property
    def is_matched_without_groups(self) -> bool:
        return any(kind in DECIDING for kind in self.unbeaten)

    @property
    def lead(self) -> float:
        """How far the silhouette lies above the median of the unimodal sets' best; NaN if none."""
        if "unimodal" not in self.baselines:
            return np.nan
        return self.silhouette - float(np.nanmedian(self.baselines["unimodal"].best_by_set))

    @property
    def is_clearer(self) -> bool:
        """Whether the silhouette beat both kinds of data without groups."""
        has_both = self.can_judge and {*DECIDING} <= {*self.baselines}
        return has_both and not self.is_matched_without_groups
