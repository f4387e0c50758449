"""The bootstrap likelihood-ratio test of whether more clusters fit better (McLachlan, 1987).

A resample is searched as hard as the data were wherever that could matter: a weaker search finds
smaller ratios in the resamples, and so make the data's look rare. The data are tested only if both
of their fits are sound, so they are compared with the resamples of which that is true as well.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from clustersheet.methods import Fit
from clustersheet.methods.models import Failure, FittedModel, LikelihoodRatio
from clustersheet.prepare.points import Points
from clustersheet.runner import Runner

BATCH = 20  # resamples between looks at whether to stop
FEWEST_RESAMPLES = 20  # with fewer, p could never be below .05
ONE_IN = 10  # stop early only when p is sure to be above one in this many
FEWEST_TO_STOP = 10  # exceedances, so that p is never rougher than they make it


def against_one_fewer(
    points: Points, fit: Fit, k: int, resamples: int, runner: Runner
) -> dict[int, LikelihoodRatio]:
    """Each number of clusters against one fewer, under the model of the solution with k."""
    chosen = fit.solutions[k].model
    if chosen is None or resamples < FEWEST_RESAMPLES:
        return {}
    series = {e.k: e for e in fit.attempts if isinstance(e, FittedModel) and e.name == chosen.name}
    tests, is_settled = {}, False
    for more in sorted(n for n in series if n - 1 in series):
        if is_settled and series[more].n_reaching == 1:
            continue  # the slowest tests, of fits that no second start confirms and nobody wants
        if test := bootstrap_likelihood_ratio(
            points, series[more - 1], series[more], resamples, runner
        ):
            tests[more] = test
            is_settled |= more > k and test.p > 1 / ONE_IN
    return tests


def bootstrap_likelihood_ratio(
    points: Points, fewer: FittedModel, more: FittedModel, resamples: int, runner: Runner
) -> LikelihoodRatio | None:
    """The test; None if `more` fits worse than `fewer`, or no resamples are asked for.

    Stopping at a set number of exceedances keeps p valid (Besag & Clifford, 1991).
    """
    observed = _ratio(fewer, more)
    if observed is None or not resamples:
        return None
    step = f"Testing {more.k} clusters against {fewer.k}"
    enough = max(resamples // ONE_IN + 1, FEWEST_TO_STOP)
    job, quiet = partial(_resample, points, fewer, more), replace(runner, progress=None)
    usable = failed = exceedances = 0
    # Resamples whose fits fail are replaced, up to as many again.
    while exceedances < enough and usable < resamples and usable + failed < 2 * resamples:
        runner.announce(step, usable, resamples)
        stream = f"likelihood ratio {more.name} {more.k} from {usable + failed}"
        count = min(BATCH, resamples - usable, 2 * resamples - usable - failed)
        for ratio in quiet.as_needed(stream, step, count, job):
            if ratio is None:
                failed += 1
            else:
                usable += 1
                exceedances += ratio >= observed
            if exceedances == enough:
                break
    is_settled = usable >= FEWEST_RESAMPLES or exceedances == enough
    p = (1 + exceedances) / (1 + usable) if is_settled else math.nan
    return LikelihoodRatio(observed, p, usable, failed)


def _resample(
    sample: Points, fewer: FittedModel, more: FittedModel, random: np.random.Generator
) -> float | None:
    points = sample.like(fewer.sample(fewer.n_cases, random))
    seed = int(random.integers(2**63))
    return _ratio(*fewer.refitted(points, seed, more))


def _ratio(fewer: FittedModel | Failure, more: FittedModel | Failure) -> float | None:
    """Twice the gain in log-likelihood, or None. Data and resamples must pass the same bar."""
    if isinstance(fewer, Failure) or isinstance(more, Failure) or more.loglik < fewer.loglik:
        return None
    return 2 * (more.loglik - fewer.loglik)
