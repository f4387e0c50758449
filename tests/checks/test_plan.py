"""The planner."""

import json

import numpy as np
import openpyxl
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

from clustersheet.checks.power import Study
from clustersheet.cli import main
from helpers import analyze, frame_of, run_tool


def plan(capsys, *flags):
    assert main(["plan", "--json", "-", *map(str, flags)]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(("groups", "variables"), [(2, 1), (3, 2), (3, 9), (5, 2), (12, 3), (4, 1)])
def test_the_nearest_centers_are_as_far_apart_as_was_asked(groups, variables):
    design = Study(groups, 3.5, variables)
    apart = pdist(design.centers(np.random.default_rng(0)))
    assert apart.min() == pytest.approx(3.5)
    assert (apart.max() == pytest.approx(3.5)) == design.is_equidistant


def test_accuracy_on_one_variable_is_near_the_normal_curves_own(capsys):
    flags = "--groups", 2, "--variables", 1, "--separation", 3, "--per-group", 150, "--studies", 20
    assert plan(capsys, *flags)["sizes"][0]["accuracy"] == pytest.approx(
        stats.norm.cdf(1.5), abs=0.012
    )


def test_its_power_is_that_of_real_analyses(capsys):
    planned = plan(capsys, "--separation", 3.6, "--per-group", 25, "--studies", 40)["sizes"][0]
    random, verdicts = np.random.default_rng(0), []
    for _ in range(40):
        centers = stats.ortho_group.rvs(4, random_state=random)[:3] * 3.6 / np.sqrt(2)
        cases = centers.repeat(25, axis=0) + random.normal(size=(75, 4))
        verdicts.append(analyze(frame_of(cases), null_sets=50).results.verdict)
    assert 0.15 < planned["detected"] < 0.9
    assert planned["detected"] == pytest.approx(np.mean(verdicts), abs=0.25)


def test_no_size_is_enough_without_separation(capsys):
    assert main(["plan", "--separation", "0", "--per-group", "10,30", "--studies", "20"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "Even 90 cases do not give 80% power" in printed
    assert "short of the 80% sought" in printed


def test_the_workbook_has_the_chart_and_a_sentence_with_the_tables_figures(tmp_path, capsys):
    flags = "--separation", 7, "--per-group", "20,5", "--studies", 20, "-o", tmp_path / "plan.xlsx"
    found = plan(capsys, *flags)
    assert [each["n"] for each in found["sizes"]] == [15, 60]
    enough = next(each for each in found["sizes"] if each["n"] == found["n_needed"])
    sheet = openpyxl.load_workbook(tmp_path / "plan.xlsx")["Plan"]
    assert len(sheet._charts) == 1
    claim = f"N = {enough['n']} ({enough['per_group']} per group), {enough['detected']:.0%} of the"
    assert any(claim in str(cell.value) for cell in sheet["A"])
    assert json.loads(run_tool("ooxml-validator", tmp_path / "plan.xlsx"))["errors"] == []


def test_every_bad_value_is_named(capsys):
    assert main(["plan", "--groups", "1", "--separation", "nan", "--per-group", "3"]) == 2
    assert capsys.readouterr().err.count("\n") == 3


def test_unequal_groups_are_planned_for(capsys):
    flags = "--shares", "9,1", "--separation", 6, "--per-group", "10,75", "--studies", 20
    found = plan(capsys, *flags)
    assert (found["groups"], found["n_needed"]) == (2, 150)
    assert main(["plan", *map(str, flags)]) == 0
    assert "150 cases (135 + 15)" in " ".join(capsys.readouterr().out.split())
    assert main(["plan", "--groups", "3", "--shares", "9,1"]) == 2
    assert "one number for each" in capsys.readouterr().err


def test_no_planned_group_is_empty():
    assert Study(3, 4, 2, (1000, 1, 1)).sizes(5).tolist() == [13, 1, 1]
