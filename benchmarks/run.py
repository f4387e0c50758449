"""Times the recipe through Python and the command line. Prints the tables in docs/speed.md."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from threadpoolctl import threadpool_limits

from clustersheet import analyze


def simulated(n, n_variables, *, tied=False):
    """Three overlapping groups; tied data are cut into ratings from 1 to 5."""
    random = np.random.default_rng([n, n_variables])
    centers = random.normal(size=(3, n_variables))
    data = centers[random.integers(3, size=n)] + random.normal(size=(n, n_variables))
    data = np.digitize(data, [-1.5, -0.5, 0.5, 1.5]) + 1.0 if tied else data.round(6)
    return pd.DataFrame(data).add_prefix("x")


def cpu_seconds(job, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
    return min(times), result


def against_peers():
    print("| Cases × variables | Sets per baseline | clustersheet | Fastest mix | Usual script |")
    print("|---|---|---|---|---|")
    for n, n_variables, tied, null_sets in [
        (250, 3, False, 50),
        (250, 6, False, 50),
        (2000, 6, False, 20),
        (2000, 6, True, 20),
        (2000, 12, False, 20),
        (10_000, 6, False, 3),
    ]:
        frame, repeats = simulated(n, n_variables, tied=tied), 5 if n < 1000 else 2
        options = {"null_sets": null_sets, "resamples": 0, "threads": 1}
        ours, analysis = cpu_seconds(partial(analyze, frame, list(frame), **options), repeats)
        cells = [f"{n:,} × {n_variables}" + ", tied" * tied, str(null_sets), f"{ours:.3f} s"]
        for fit in (peers.fastest_mix, peers.usual_script):
            job = partial(peers.recipe, fit, frame.to_numpy(), null_sets)
            theirs, widths = cpu_seconds(job, repeats)
            if not tied:  # a time counts only for the same answer
                np.testing.assert_allclose(widths, analysis.k_table.silhouette, atol=1e-7)
            cells.append(f"{theirs:.2f} s ({theirs / ours:.1f}×)")
        print("|", " | ".join(cells), "|", flush=True)


def command_line():
    print("\n| Cases × variables | File to workbook | Peak memory |\n|---|---|---|")
    for n, n_variables in [(250, 3), (2000, 6), (20_000, 6)]:
        with tempfile.TemporaryDirectory() as folder:
            data, frame = Path(folder, "data.csv"), simulated(n, n_variables)
            frame.to_csv(data, index=False)
            command = [sys.executable, "-m", "clustersheet", "run", data, "--vars", ",".join(frame)]
            start = time.perf_counter()
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        if status:
            sys.exit(f"The run on {n} cases failed.")
        print(f"| {n:,} × {n_variables} | {seconds:.1f} s | {usage.ru_maxrss / 1024:.0f} MB |")


if __name__ == "__main__":
    command_line()  # first, since a child's peak memory starts from its parent's
    print()
    with threadpool_limits(1):
        against_peers()
