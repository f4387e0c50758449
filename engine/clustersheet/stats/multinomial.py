"""Multinomial logistic regression by Newton's method, with the first group as the reference.

The groups may be known only through assignments with given error rates. That is Vermunt's (2010)
three-step maximum likelihood, which with no errors is the usual regression.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from clustersheet.arrays import Floats, Ints

TOLERANCE, MOST_STEPS = 1e-10, 300  # the first is of twice the gain that a further step promises
LONGEST_STEP = 5.0  # in log odds for each SD of a predictor
ENDLESS = 1e3  # a standard error on that scale, which only a slope on its way to infinity has


class Slopes(NamedTuple):
    """A row for each group but the first, and a column for each predictor.

    Both are NaN where the likelihood rises without end, as it does under separation.
    """

    b: Floats
    se: Floats
    culprits: list[int]  # the predictors that run off the farthest


def multinomial(
    predictors: Floats, labels: Ints, rates: Floats, weights: Floats | None = None
) -> Slopes:
    """The slopes of predictors that are not collinear. Sampling weights get sandwich errors.

    `rates` has a row for each true group, with the shares of it that get each label.
    """
    units = predictors.std(axis=0)
    x = np.column_stack([np.ones(len(labels)), (predictors - predictors.mean(axis=0)) / units])
    mass = np.ones(len(labels)) if weights is None else weights / weights.mean()
    with np.errstate(divide="ignore"):
        log_rates = np.log(rates.T[labels])

    def log_chances(b: Floats) -> Floats:
        return np.asarray(log_softmax(np.column_stack([np.zeros(len(x)), x @ b.T]), axis=1))

    def loglik(b: Floats) -> float:
        return float(mass @ logsumexp(log_chances(b) + log_rates, axis=1))

    b = np.zeros((len(rates) - 1, x.shape[1]))
    height = loglik(b)
    for _ in range(MOST_STEPS):
        logs = log_chances(b)
        prior, posterior = np.exp(logs), softmax(logs + log_rates, axis=1)
        residuals = mass[:, None] * (posterior - prior)[:, 1:]
        gradient = (residuals.T @ x).ravel()
        sizes, axes = np.linalg.eigh(_information(x, mass, prior, posterior))
        # Where the likelihood curves upward, the size of that curve still gives a way up.
        inverse = axes / abs(sizes).clip(TOLERANCE / 100) @ axes.T
        step = inverse @ gradient
        if step @ gradient < TOLERANCE:
            break
        step = step.reshape(b.shape) / max(abs(step).max() / LONGEST_STEP, 1)
        while (reached := loglik(b + step)) < height - 1e-12 * abs(height):
            step /= 2
        b, height = b + step, reached
    else:
        inverse = np.full_like(inverse, np.inf)
    is_endless = (inverse.diagonal() > ENDLESS**2).reshape(b.shape)[:, 1:]
    if weights is not None and not is_endless.all():
        scores = (residuals[:, :, None] * x[:, None]).reshape(len(x), -1) @ inverse
        inverse = scores.T @ scores * len(x) / (len(x) - 1)
    slopes, errors = b[:, 1:], np.sqrt(inverse.diagonal()).reshape(b.shape)[:, 1:]
    # By the range, since a rare category has a small SD however far it moves its cases.
    reach = (abs(slopes) * is_endless).max(axis=0) * np.ptp(x[:, 1:], axis=0)
    culprits = np.flatnonzero(is_endless.any(axis=0) & (reach >= reach.max() / 3)).tolist()
    slopes, errors = np.where(is_endless, np.nan, np.array([slopes, errors]) / units)
    return Slopes(slopes, errors, culprits)


def _information(x: Floats, mass: Floats, prior: Floats, posterior: Floats) -> Floats:
    """What the true groups would tell of the slopes, less what is lost by not knowing them."""
    groups = range(1, prior.shape[1])

    def block(one: int, other: int) -> Floats:
        known, lost = (p[:, one] * ((one == other) - p[:, other]) for p in (prior, posterior))
        return np.asarray(x.T * (mass * (known - lost)) @ x)

    return np.block([[block(one, other) for other in groups] for one in groups])
