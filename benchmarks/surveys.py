"""What weights, incomplete cases, transforms and answers in words add to the time of a run."""

import time

import numpy as np
import pandas as pd

from clustersheet import analyze

WORDS = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
RUNS = [
    ("ward-kmeans", 600, 12, {}),
    ("ward-kmeans", 2_000, 6, {}),
    ("pam", 400, 8, {"null_sets": 10, "resamples": 20}),
    ("lpa", 400, 5, {"null_sets": 2, "resamples": 2}),
]


def seconds(frame: pd.DataFrame, **options: object) -> float:
    """The quicker of two runs, after one that compiles the kernels."""
    variables = [name for name in frame if name != "weight"]
    analyze(frame[:90], variables, **options | {"null_sets": 1, "resamples": 1})
    times = []
    for _ in range(2):
        start = time.perf_counter()
        analyze(frame, variables, **options)
        times.append(time.perf_counter() - start)
    return min(times)


def surveys() -> None:
    print("| Method | Cases × variables | Plain | Weights | 10% gaps | Log, centered | Words |")
    print("|---" * 7 + "|")
    for method, n, p, fewer in RUNS:
        random, options = np.random.default_rng(0), {"method": method, **fewer}
        scores = 2 * (np.arange(p) % 3 == np.arange(n)[:, None] % 3) + random.normal(size=(n, p))
        frame = pd.DataFrame(scores + 9).add_prefix("v")
        ratings = (frame - 7.5).round().clip(0, 4).astype(int)
        plain = seconds(frame, **options)
        ratios = [
            seconds(frame.assign(weight=random.lognormal(0, 0.5, n)), weight="weight", **options)
            / plain,
            seconds(frame.mask(random.random((n, p)) < 0.1), **options) / plain,
            seconds(frame, transform=f"v0:v{p - 1}=log", center_cases=True, **options) / plain,
        ]
        cells = [f"{ratio - 1:+.0%}" for ratio in ratios]
        cells.append("")
        if n == RUNS[0][1]:
            ratio = seconds(ratings.map(WORDS.__getitem__), **options) / seconds(ratings, **options)
            cells[-1] = f"{ratio - 1:+.0%}"
        print(f"| {method} | {n:,} × {p} | {plain:.1f} s | {' | '.join(cells)} |", flush=True)
