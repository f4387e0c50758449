"""What the typing tool, compared methods and square tables take."""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from clustersheet import analyze
from clustersheet.checks.short_form import find_short_form
from clustersheet.runner import Runner


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> str:
    start = time.perf_counter()
    work(*arguments, **options)
    return f"{time.perf_counter() - start:.2f} s"


def simulated(n: int, p: int) -> pd.DataFrame:
    scores = 2 * (np.arange(p) % 3 == np.arange(n)[:, None] % 3)
    return pd.DataFrame(scores + np.random.default_rng(0).normal(size=(n, p))).add_prefix("v")


def handover() -> None:
    print("| Work | Time | scikit-learn |\n|---|---|---|")
    for n, p in (600, 12), (10_000, 30):
        frame, rule = simulated(n, p), LinearDiscriminantAnalysis(solver="lsqr")
        results = analyze(frame, [*frame], k=3, null_sets=0, resamples=0).results
        labels, training = results.cases.labels, np.arange(n * 9 // 10)
        selection = SequentialFeatureSelector(
            rule, n_features_to_select=5, cv=[(training, training)]
        )
        ours = seconds(find_short_form, results.sample, labels, 5, Runner(1))
        theirs = seconds(cross_val_score, make_pipeline(selection, rule), frame, labels, cv=10)
        print(f"| Five questions from {n:,} × {p} | {ours} | {theirs} |")
    frame = simulated(600, 12)
    for name, compares in ("A default run", False), ("With compared methods", True):
        taken = seconds(analyze, frame, [*frame], compare_methods=compares, threads=1)
        print(f"| {name}, 600 × 12 | {taken} | |")
    table = pd.DataFrame(squareform(pdist(frame[:500]))).add_prefix("case")
    taken = seconds(analyze, table, [*table], matrix="distances", threads=1)
    print(f"| A square table of 500 | {taken} | |")
