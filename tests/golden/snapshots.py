"""All that users see of some small simulated analyses, as text: JSON, sheets, charts and Word.

After an intended change, run `python tests/golden/snapshots.py` and read the differences.
"""

import json
import re
import tempfile
import zipfile
from pathlib import Path

import docx
import numpy as np
import openpyxl
import pandas as pd
from lxml import etree

import clustersheet
from clustersheet.version import VERSION

FOLDER = Path(__file__).parent
LINKAGES = ("ward", "single", "complete", "average", "within", "centroid", "median")
SCORES = {"variables": "drive,focus,calm"}
SURVEY = {"variables": "drive", "items": "q1:q3=mood", "reversed": "q3", "item_range": "1-5"}
MIXED = {"variables": "drive,q1,region,size", "ordinal": "q1,size", "levels": "S<M<L"}
BOXES = {"variables": "b1:b5"}
ANALYSES = {
    "default": SCORES | {"id": "who", "outcomes": "hours,region", "compare_linkages": True},
    **{name: SCORES | {"method": name} for name in (*LINKAGES, "kmeans", "pam")},
    "lpa": SCORES | {"method": "lpa", "starts": 4, "resamples": 20, "outcomes": "hours"},
    "lpa_one": {"variables": "hours,noise", "method": "lpa", "starts": 4, "k": 1},
    "lca": {
        "variables": "b1:b3,drive",
        "method": "lca",
        "k": 2,
        "outcomes": "hours,size",
        "predictors": "noise",
    },
    "refined": SCORES | {"method": "complete", "refine": True, "standardize": "range", "k": 4},
    "scales": SURVEY | {"missing_codes": "q2:9", "split": "odd-even", "standardize": "none"},
    "stray": {"variables": "drive,typo", "id": "who", "k": 3},
    "outliers": {"variables": "drive,typo", "drop_outliers": True, "method": "kmeans"},
    "cosine": SCORES | {"method": "average", "distance": "cosine"},
    "gower": MIXED | {"method": "pam", "distance": "gower", "id": "who"},
    "jaccard": BOXES | {"method": "complete", "distance": "jaccard"},
}


def simulated(seed=0, n=30):
    random = np.random.default_rng(seed)
    group = np.arange(n) % 3
    scores = (5 * np.eye(3)[group] + random.normal(size=(n, 3))).round(2)
    items = (1.5 + 1.5 * group[:, None] + random.normal(size=(n, 3))).round().clip(1, 5)
    boxes = random.random((n, 5)) < np.where(np.arange(5) % 3 == group[:, None], 0.9, 0.3)
    frame = pd.DataFrame({"who": [f"sim{case}" for case in range(n)]})
    frame[["drive", "focus", "calm"]], frame[["q1", "q2", "q3"]] = scores, items
    frame[[f"b{number}" for number in range(1, 6)]] = boxes.astype(int)
    frame["q3"] = 6 - frame.q3
    frame["hours"] = (group + random.normal(size=n)).round(1)
    frame["noise"] = random.normal(size=n).round(2)
    frame["region"] = random.choice(["North", "South", "West"], n)
    frame["size"] = random.choice(["S", "M", "L"], n)
    frame["typo"] = frame.focus.where(frame.index != 7, 412.0)
    frame.loc[4, "calm"], frame.loc[5, "q2"] = np.nan, 9
    return frame


def snapshot(frame, options):
    quick = {"k_range": "2-4", "null_sets": 19, "resamples": 4}
    analysis = clustersheet.analyze(frame, **quick | options)
    with tempfile.TemporaryDirectory() as folder:
        analysis.to_excel(workbook := Path(folder, "results.xlsx"))
        analysis.to_word(document := Path(folder, "results.docx"))
        results = analysis.to_dict()
        lines = [f"{key}: {json.dumps(results[key], sort_keys=True)}" for key in sorted(results)]
        lines += [*_cells(workbook), *_charts(workbook), *_paragraphs(document)]
    text = re.sub(r"Python 3\..*|Row code \S+", "…", "\n".join(lines).replace(VERSION, "…"))
    return re.sub(r"\d+\.\d{9,}", lambda number: f"{float(number[0]):.8g}", text) + "\n"


def _cells(workbook):
    """The result sheets, without what they store for later, and with one row of formulas."""
    book = openpyxl.load_workbook(workbook)
    for sheet in book.worksheets[book.sheetnames.index("Summary") :]:
        yield f"## {sheet.title}"
        for number, row in enumerate(sheet.values, 1):
            shown = row[:26] if number == 1 else row
            if cells := [str(cell) for cell in shown if cell is not None]:
                yield " | ".join(cells)
                if cells[0].startswith("="):
                    break


def _charts(workbook):
    yield "## Charts"
    with zipfile.ZipFile(workbook) as archive:
        for name in sorted(n for n in archive.namelist() if n.startswith("xl/charts/chart")):
            parts = etree.fromstring(archive.read(name)).iter("{*}t", "{*}v")
            yield " ".join(part.text or "" for part in parts)


def _paragraphs(document):
    yield "## Word"
    for part in docx.Document(document).iter_inner_content():
        if hasattr(part, "rows"):
            yield from (" | ".join(cell.text for cell in row.cells) for row in part.rows)
        else:
            yield "".join(f"*{run.text}*" if run.italic else run.text for run in part.runs)


if __name__ == "__main__":
    for name, options in ANALYSES.items():
        (FOLDER / f"{name}.txt").write_text(snapshot(simulated(), options), encoding="utf-8")
