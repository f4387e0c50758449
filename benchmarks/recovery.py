"""How well incomplete cases are sorted into their true groups, beside scikit-learn's imputers."""

import numpy as np
import pandas as pd
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.metrics import adjusted_rand_score
from timing import header, row

from clustersheet import analyze

N, P, SETS = 600, 12, 100
GROUPS = np.arange(N) % 3
BLOCKS = np.arange(P) % 3 == GROUPS[:, None]
# What is added to standard normal noise, and what is then done to the sum.
KINDS = {
    "Random centers": (lambda random: 0.8 * random.normal(size=(3, P))[GROUPS], np.asarray),
    "Differing on blocks of variables": (lambda random: 1.4 * BLOCKS, np.asarray),
    "Ratings": (lambda random: 2.5 + 1.4 * BLOCKS, lambda scores: scores.round().clip(1, 5)),
    "Correlated within groups": (
        lambda random: 1.6 * BLOCKS + 0.6 * random.normal(size=(N, 1)),
        np.asarray,
    ),
}
UNCHECKED = {"null_sets": 0, "resamples": 0, "missing_codes": "none"}


def recovered(cases):
    frame = pd.DataFrame(cases).add_prefix("v")
    found = analyze(frame, [*frame], k=3, k_range=(3, 3), min_answered=0.1, **UNCHECKED)
    return adjusted_rand_score(GROUPS, found.cases.cluster)


def recovery():
    header("Groups", "Kept", "Mean", "Nearest neighbors", "Iterative", "Lead on the best (SE)")
    for name, (signal, finish) in KINDS.items():
        scores = []
        for seed in range(SETS):
            random = np.random.default_rng(seed)
            cases = finish(signal(random) + random.normal(size=(N, P)))
            cases[random.random((N, P)) < 0.2] = np.nan
            imputers = SimpleImputer(), KNNImputer(), IterativeImputer(max_iter=4)
            scores.append([*map(recovered, [cases, *(i.fit_transform(cases) for i in imputers)])])
        ours, *others = np.transpose(scores)
        lead = ours - max(others, key=np.mean)
        means = (f"{each.mean():.3f}" for each in (ours, *others))
        row(name, *means, f"{lead.mean():+.3f} ({lead.std(ddof=1) / SETS**0.5:.3f})")
