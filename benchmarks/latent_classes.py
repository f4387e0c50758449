"""Latent classes: their speed beside StepMix, and the error rates that docs/latent.md gives."""

from multiprocessing import Pool

import numpy as np
import pandas as pd
from stepmix import StepMix
from timing import best_time, header, row, seconds, size

from clustersheet import analyze
from clustersheet.checks.local_independence import bivariate_residuals
from clustersheet.methods.mixtures.classes import CodedCases
from clustersheet.methods.mixtures.likelihood_ratio import bootstrap_likelihood_ratio
from clustersheet.methods.mixtures.mixture import fit_mixtures
from clustersheet.prepare.points import collapse
from clustersheet.runner import Runner
from clustersheet.stats.bch import Z_95, assignment_rates, bch
from clustersheet.stats.distances import Metric
from clustersheet.stats.multinomial import multinomial

STARTS, SETS = 20, 1000
SHARES, SLOPES = np.array([0.45, 0.35, 0.2]), np.array([0, 0.5, -0.5])
MEANS, CHANCES = np.array([0, 0.5, 1.0]), np.array([0.2, 0.4, 0.6])  # of the two outcomes
HIGH = np.array(
    [[1] * 9, [1] * 4 + [0] * 5, [0] * 9], bool
)  # the indicators that a class is high on


def answers(random, n, p, k, n_answers=2):
    """Each class favors one answer to each item, which it gives 80% of the time."""
    favored = random.integers(n_answers, size=(k, p))[random.integers(k, size=n)]
    other = (favored + random.integers(1, n_answers, (n, p))) % n_answers
    return np.where(random.random((n, p)) < 0.8, favored, other) * 1.0


def coded(cases, n_continuous=0):
    nominal = tuple(at >= n_continuous for at in range(cases.shape[1]))
    return CodedCases.of(collapse(cases)[0], Metric("gower", nominal))


def classes():
    header(
        "Indicators", "Cases × items", "Classes fitted", "Ours", "StepMix", "Higher log-likelihood"
    )
    for kind, n, p, n_answers in (
        ("Yes or no", 300, 6, 2),
        ("Yes or no", 1000, 12, 2),
        ("Five answers", 2000, 10, 5),
    ):
        cases = answers(np.random.default_rng(n), n, p, 3, n_answers)
        for k in (3, 4):
            ours, fit = best_time(lambda c=cases, k=k: coded(c).fit(k, 0, (STARTS, STARTS)))
            emission = "binary" if n_answers == 2 else "categorical"
            peer = StepMix(k, measurement=emission, n_init=STARTS, random_state=0, progress_bar=0)
            theirs, _ = best_time(lambda peer=peer, c=cases: peer.fit(c), budget=0.01)
            lead = fit.loglik - n * peer.score(cases)
            row(kind, size(n, p), str(k), seconds(ours), f"{theirs / ours:.0f}×", f"{lead:+.3f}")
    header("True classes", "Default run of 1,000 × 12")
    for k in (2, 3, 4, 5):
        frame = pd.DataFrame(answers(np.random.default_rng(k), 1000, 12, k)).add_prefix("x")
        analyze(frame, [*frame], method="lca", resamples=1, k=2, k_range=(2, 2))
        spent, _ = best_time(
            lambda f=frame: analyze(f, [*f], method="lca", threads=1).text, budget=0.01
        )
        row(str(k), seconds(spent))


def _covered(design):
    """The entropy, and whether each interval holds its true value: means, shares, then slopes."""
    method, clarity, seed = design
    random = np.random.default_rng([seed, int(100 * clarity)])
    x = random.normal(size=1000)
    truth = (np.log(SHARES) + np.outer(x, SLOPES) + random.gumbel(size=(1000, 3))).argmax(axis=1)
    if method == "lca":
        cases = (random.random((1000, 9)) < np.where(HIGH, clarity, 1 - clarity)[truth]) * 1.0
        fit = coded(cases).fit(3, seed, (STARTS, 200))
    else:
        cases = clarity * HIGH[truth] + random.normal(size=(1000, 9))
        fit = fit_mixtures(collapse(cases)[0], "EEI", [3], seed, 8)[3]
    chances = fit.placer.probabilities(cases)
    chances = chances[:, np.argsort(-(cases.sum(axis=1) @ chances) / chances.sum(axis=0))]
    labels, held = chances.argmax(axis=1), []
    rates = assignment_rates(chances, labels)
    outcomes = MEANS[truth] + random.normal(size=1000), random.random(1000) < CHANCES[truth]
    for values, true in zip(outcomes, (MEANS, CHANCES), strict=True):
        found = bch(values[:, None] * 1.0, labels, rates)
        held.append(np.mean(abs(found.means[:, 0] - true) < Z_95 * found.ses[:, 0]))
    b, se, _ = multinomial(x[:, None], labels, rates)
    noise = bch(random.normal(size=(1000, 1)), labels, rates)
    return (
        fit.entropy,
        *held,
        np.mean(abs(b[:, 0] - SLOPES[1:]) < Z_95 * se[:, 0]),
        noise.wald.p < 0.05,
    )


def _false_alarms(seed):
    """Whether the bootstrap test finds a third class, and whether any residual is flagged."""
    cases = coded(answers(np.random.default_rng(seed), 400, 8, 2))
    two, three = (cases.fit(k, seed, (STARTS, 200)) for k in (2, 3))
    if not hasattr(three, "loglik"):
        return np.nan, np.nan
    test = bootstrap_likelihood_ratio(cases.points, two, three, 39, Runner(seed, 1))
    chances = two.placer.probabilities(cases.points.values)
    residuals = bivariate_residuals(cases.points, chances, cases.metric.nominal)
    return test.p <= 0.05, any(each.is_flagged for each in residuals)


def three_step():
    header("Method", "Entropy", "Means", "Shares", "Slopes", "False Wald tests")
    clarities = {"lca": (0.87, 0.82, 0.78, 0.74, 0.70), "lpa": (1.9, 1.55, 1.25, 1.05, 0.85)}
    with Pool() as pool:
        for method, clarity in ((m, each) for m in clarities for each in clarities[m]):
            designs = [(method, clarity, seed) for seed in range(SETS)]
            entropy, *rates = np.mean(pool.map(_covered, designs), axis=0)
            row(f"`{method}`", f"{entropy:.2f}".lstrip("0"), *(f"{each:.1%}" for each in rates))
        header("False third class", "False residual")
        row(*(f"{each:.1%}" for each in np.nanmean(pool.map(_false_alarms, range(400)), axis=0)))
