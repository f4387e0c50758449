"""Simulated students for the example, matched to the summary figures of a worked example."""

import numpy as np
import pandas as pd

from clustersheet.arrays import Floats

SCALES = ("intrinsic", "extrinsic", "amotivation")
SIZES = np.array([99, 89, 62])
CENTERS = np.array([[5.62, 3.25, 1.61], [4.03, 5.52, 2.44], [2.91, 3.44, 4.21]])
TOTAL_SDS = np.array([1.33, 1.27, 1.26])
HOURS_MEANS, HOURS_SDS = (11.10, 8.24, 6.14), (3.58, 3.58, 3.43)


def simulate(seed: int = 1) -> pd.DataFrame:
    # numpy promises never to change RandomState's stream, so the example stays the same.
    random = np.random.RandomState(seed)
    n = SIZES.sum()
    between = SIZES @ (CENTERS - SIZES @ CENTERS / n) ** 2
    within_sds = np.sqrt(((n - 1) * TOTAL_SDS**2 - between) / (n - len(SIZES)))
    groups = []
    for size, center, mean, sd in zip(SIZES, CENTERS, HOURS_MEANS, HOURS_SDS, strict=True):
        scores = _matching(random.standard_normal((size, len(SCALES))), center, within_sds, 1, 7)
        hours = _matching(random.standard_normal((size, 1)), mean, sd, 0, np.inf)
        groups.append(np.hstack([scores.round(2), hours.round(1)]))
    students = pd.DataFrame(random.permutation(np.vstack(groups)), columns=[*SCALES, "study_hours"])
    students.insert(0, "student", range(1, n + 1))
    return students


def _matching(
    draws: Floats, mean: Floats | float, sd: Floats | float, low: float, high: float
) -> Floats:
    """Shift and stretch the draws until, cut off at the scale's ends, they have these moments."""
    for _ in range(100):
        draws = (mean + sd * (draws - draws.mean(axis=0)) / draws.std(axis=0, ddof=1)).clip(
            low, high
        )
    return draws
