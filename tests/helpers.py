import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clustersheet
from clustersheet.report.scripts import r_script
from clustersheet_excel.formulas import FORMULAS, answer

QUICK = {"null_sets": 0, "resamples": 0}
# Public files that are kept beside the project and not in it.
SHARED = Path(__file__).resolve().parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the public files in ../shared")


def frame_of(values):
    values = np.asarray(values, float)
    return pd.DataFrame(values.reshape(len(values), -1)).add_prefix("v")


def planted(seed=0, sizes=(40, 30, 25), n_variables=3, gap=8.0):
    """Simulated round groups, each `gap` SDs along its own axis, and each case's group."""
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    centers = np.zeros((len(sizes), n_variables))
    for group in range(len(sizes)):
        centers[group, group % n_variables] = gap * (1 + group // n_variables)
    values = centers[groups] + random.normal(size=(len(groups), n_variables))
    return frame_of(values.round(10)), groups


def ratings(seed=0, n=120, n_variables=4):
    return frame_of(np.random.default_rng(seed).integers(1, 6, (n, n_variables)))


def analyze(frame, **options):
    """Clusters on the columns v0, v1, ..., without the slow checks unless they are asked for."""
    variables = [name for name in frame if name[0] == "v" and name[1:].isdigit()]
    return clustersheet.analyze(frame, **{"variables": variables, **QUICK, **options})


def same_partition(one, other):
    pairs = set(zip(one, other, strict=True))
    return len(pairs) == len(set(one)) == len(set(other))


def missing_tool(name):
    """A skip, except where CI demands the tool."""
    stop = pytest.fail if os.environ.get("CLUSTERSHEET_REQUIRE_TOOLS") else pytest.skip
    stop(f"{name} is not installed (see docs/development.md)")


def run_tool(name, *arguments):
    program = shutil.which(name) or missing_tool(name)
    command = [program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False).stdout


@functools.cache
def _own_profile():
    """One for each process, since LibreOffice takes seconds to set up a new one."""
    return tempfile.TemporaryDirectory()


def libreoffice(path, target, *more):
    """Converts files, and returns the folder that holds the results."""
    folder = path.parent / "converted"
    profile = f"-env:UserInstallation={Path(_own_profile().name).as_uri()}"
    soffice = Path(shutil.which("soffice") or missing_tool("soffice")).resolve()
    part, library = ("Writer", "*swlo.*") if path.suffix == ".docx" else ("Calc", "*sclo.*")
    if not any(soffice.parents[1].glob(f"*/{library}")):  # Linux has them in separate packages
        missing_tool(f"LibreOffice {part}")
    run_tool(
        "soffice", profile, "--headless", "--convert-to", target, "--outdir", folder, path, *more
    )
    return folder


def run_r(script, folder):
    """What an R script prints, run in a folder."""
    (folder / "script.R").write_text(f"setwd('{folder.as_posix()}')\n{script}", encoding="utf-8")
    return run_tool("Rscript", folder / "script.R")


def repeated_in_r(frame, folder, **options):
    """Our results for a frame saved as CSV, and the figures that its R script prints."""
    frame.to_csv(folder / "data.csv", index=False)
    variables = [name for name in frame if name[0] == "v"]
    results = clustersheet.analyze(folder / "data.csv", variables, **QUICK | options).results
    printed = dict(re.findall(r"(?m)^([A-Z][\w -]+): (.*)", run_r(r_script(results), folder)))
    return results, {name: [*map(float, text.split())] for name, text in printed.items()}


def formula(name, *arguments):
    """A worksheet formula's cells, for arguments that are frames, rows of cells or None."""

    def packed(rows):
        if isinstance(rows, pd.DataFrame):
            cells = rows.astype(object).where(rows.notna(), None).to_numpy().tolist()
            rows = [[*rows], *([c * 1.0 if isinstance(c, int) else c for c in r] for r in cells)]
        return rows and ("", [(1, 1, len(rows), rows, rows)])

    given = [*map(packed, arguments)] + [None] * (len(FORMULAS[name].arguments) - len(arguments))
    problem, cells = answer(name, given)
    assert not problem, problem
    return cells


def class_answers(seed=0, n=400, clarity=0.85):
    """Simulated answers of three classes to six yes-or-no items, and each case's class."""
    random = np.random.default_rng(seed)
    classes = random.choice(3, n, p=[0.5, 0.3, 0.2])
    is_likely = np.array([[1, 1, 1, 1, 0, 0], [0, 0, 1, 1, 1, 1], [0, 1, 0, 0, 0, 1]], bool)
    return frame_of(
        random.random((n, 6)) < np.where(is_likely, clarity, 1 - clarity)[classes]
    ), classes


def with_supplement(analysis):
    return f"{analysis.text}\n\n{analysis.supplement}"
