"""Solutions side by side, against pandas and scikit-learn, on simulated data."""

import json

import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from clustersheet.cli import main
from helpers import analyze, planted

FRAME = planted(gap=3)[0]


def test_compare_crosses_a_workbooks_results_and_changes_nothing_else(tmp_path, capsys):
    one, two, out = (str(tmp_path / f"{name}.xlsx") for name in ("one", "two", "out"))
    analyze(FRAME, k=2).to_excel(one)
    assert main(["compare", one]) == 2
    assert "needs two sets of results" in capsys.readouterr().err
    assert main(["run", one, "--k", "3", "-o", two]) == 0
    assert main(["compare", two, "-o", out, "--json", str(tmp_path / "c.json")]) == 0
    found = json.loads((tmp_path / "c.json").read_text(encoding="utf-8"))
    labels = [analyze(FRAME, k=k).cases.cluster for k in (2, 3)]
    assert [each["k"] for each in found["results"]] == [2, 3]
    assert found["crosstabs"][0]["counts"] == pd.crosstab(*labels).to_numpy().tolist()
    assert found["crosstabs"][0]["ari"] == pytest.approx(adjusted_rand_score(*labels))
    before, after = (openpyxl.load_workbook(each).sheetnames for each in (two, out))
    assert sorted(after) == sorted([*before, "Compare"])
    assert main(["verify", out]) == 0


def test_compared_methods_are_what_each_finds_by_itself():
    found = analyze(FRAME, k=3, compare_methods=True)
    crossings = found.to_dict()["compare"]["crosstabs"]
    assert [each["second"] for each in crossings] == ["kmeans", "ward", "average", "pam", "lpa"]
    for each in crossings:
        alone = analyze(FRAME, k=3, k_range=(3, 3), method=each["second"]).cases.cluster
        assert each["counts"] == pd.crosstab(found.cases.cluster, alone).to_numpy().tolist()


def test_runs_with_other_weights_and_kinds_of_outcome_keep_their_own_figures(tmp_path, capsys):
    one, two = (str(tmp_path / f"{name}.xlsx") for name in ("one", "two"))
    frame = FRAME.assign(w=FRAME.index % 3 + 1, year=FRAME.index % 4)
    analyze(frame, k=2, weight="w", weights_are="counts", outcomes="year").to_excel(one)
    assert main(["run", one, "--weight", "none", "--categorical", "year", "-o", two]) == 0
    capsys.readouterr()
    assert main(["compare", two, "--json", "-"]) == 0
    assert sum(map(sum, json.loads(capsys.readouterr().out)["crosstabs"][0]["counts"])) == 95
    assert main(["compare", two]) == 0
    shown = capsys.readouterr().out
    assert [each for each in ("Weighted by", "year: η²", "year: Cram") if each not in shown] == []
