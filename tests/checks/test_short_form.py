"""The short form against scikit-learn, and its sheet in LibreOffice, on simulated data."""

import numpy as np
import openpyxl
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score

from clustersheet import OptionError
from clustersheet.checks.short_form import find_short_form
from clustersheet.runner import Runner
from helpers import analyze, frame_of, libreoffice, planted

FRAME = planted(sizes=(70, 50, 40), n_variables=5, gap=3.5)[0]


def test_its_rule_and_accuracy_are_those_of_scikit_learn():
    found = analyze(FRAME, k=3, short_form=2).to_dict()
    form, labels = found["short_form"], found["cases"]["cluster"]
    asked, peer = FRAME[form["variables"]], LinearDiscriminantAnalysis(solver="lsqr")
    assert {*asked} < {"v0", "v1", "v2"}
    assert found["cases"]["short_form"] == peer.fit(asked, labels).predict(asked).tolist()
    assert form["accuracy"] == form["by_length"][1] > form["by_length"][0]
    assert form["accuracy"] == pytest.approx(np.average(form["by_cluster"], weights=found["sizes"]))
    theirs = cross_val_score(peer, asked, labels, cv=10).mean()
    assert form["accuracy"] == pytest.approx(theirs, abs=0.05)


def test_choosing_among_many_useless_questions_does_not_inflate_the_accuracy():
    accuracies = []
    for seed in range(12):
        noise = frame_of(np.random.default_rng(seed).normal(size=(40, 20)))
        sample = analyze(noise, k=2).results.sample
        accuracies.append(find_short_form(sample, np.arange(40) % 2, 2, Runner(1)).accuracy)
    assert np.mean(accuracies) < 0.6


def test_it_cannot_be_longer_than_the_questionnaire():
    with pytest.raises(OptionError, match="at most the 5 columns"):
        analyze(FRAME, short_form=6)


def test_the_recalculated_sheet_equals_python(tmp_path):
    words = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
    frame = FRAME[["v0", "v1", "v2"]].assign(
        v1=words[FRAME.v1.round().clip(0, 4).astype(int)],
        v2=np.array(["north", "south", "west"])[np.digitize(FRAME.v2, [0, 2])],
    )
    frame.loc[3, "v0"] = -99
    found = analyze(frame, k=3, short_form=3, method="pam", distance="gower", missing_codes="-99")
    found.to_excel(tmp_path / "out.xlsx")
    book, findings = openpyxl.load_workbook(tmp_path / "out.xlsx"), found.to_dict()
    sheet = book["Typing tool"]
    top = next(cell.row for cell in sheet["D"] if cell.value == "Respondent") + 1
    for row, answers in enumerate(frame[findings["short_form"]["variables"]].to_numpy(), top):
        for column, answer in enumerate(answers, 5):
            sheet.cell(row, column, answer)
    wild = {"v0": 44, "v1": "Agree", "v2": "west"}
    for column, name in enumerate(findings["short_form"]["variables"], 5):
        sheet.cell(top + 170, column, wild[name])
    assert len(sheet.data_validations.dataValidation) == 2
    book.save(tmp_path / "typed.xlsx")
    typed = libreoffice(tmp_path / "typed.xlsx", "xlsx") / "typed.xlsx"
    sheet = openpyxl.load_workbook(typed, data_only=True)["Typing tool"]
    assert [cell.row for cell in sheet["C"] if cell.value == "Check answers"] == [top + 170]
    placed = sheet["A"][top - 1 :]
    expected = findings["cases"]["short_form"]
    assert [cell.value or None for cell in placed[: len(frame)]] == expected
    assert {*expected} == {1, 2, 3, None}
