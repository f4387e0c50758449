"""Answers in words give the result of their scores. The data are simulated, but for one file."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import clustersheet
from clustersheet import DataError
from clustersheet.cli import main
from clustersheet.reading.values.worded import find_codings
from helpers import QUICK, SHARED, analyze, frame_of, needs_shared
from saved_helpers import on_the_score_sheet, scored

AGREE = "Strongly disagree, Disagree, Neither agree nor disagree, Agree, Strongly agree"
SEVEN = AGREE.replace("Neither agree nor disagree", "Somewhat disagree, Neutral, Somewhat agree")
HOW = "Not at all _, Slightly _, Moderately _, Very _, Extremely _".replace("_", "satisfied")
SCALES = [
    AGREE,
    SEVEN,
    "Strongly disagree, Disagree, Agree, Strongly agree",
    "Disagree strongly, Disagree a little, Neutral, Agree a little, Agree strongly",
    "STRONGLY DISAGREE, somewhat disagree, Undecided, Somewhat Agree, Strongly agree.",
    "Never, Rarely, Sometimes, Often, Always",
    "Never, Sometimes, Often, Always",
    "Never, Almost never, Sometimes, Fairly often, Very often",
    "Never, Once a year, Once a month, A few times a month, Once a week, Daily",
    "Very dissatisfied, Dissatisfied, Neither, Satisfied, Very satisfied",
    HOW,
    "Not at all important, Not very important, Somewhat important, Very important",
    "Not important, Slightly important, Moderately important, Important, Very important",
    "Very unimportant, Unimportant, Neutral, Important, Very important",
    "Extremely unlikely, Unlikely, Neutral, Likely, Extremely likely",
    "Poor, Fair, Good, Very good, Excellent",
    "Not at all, A little, Moderately, Quite a bit, Extremely",
    "1 - Strongly disagree, 2 - Disagree, 3 - Neutral, 4 - Agree, 5 - Strongly agree",
    "1 Never, 2 Rarely, 3 Sometimes, 4 Often",
    "1. trifft nicht zu, 2. teils, 3. trifft zu",
    "1 = Not at all, 2, 3, 4, 5, 6, 7 = Very much",
    "Bad (1), So-so (2), Fine (3)",
    "1 - No, 2 - Not sure, 3 - Surely",
    "Yearly, Every 6 months, Every 3 months, Monthly, Weekly",
    "Never, Every 2 weeks, Once a week, Every other day, Five times a week, Every day",
    "Never, Monthly, Every two weeks, Weekly, Daily",
    "Never, Once a week, Several times a week, Almost every day, Every day",
    "Unimportant, Slightly important, Moderately important, Important, Very important",
]


def answers(n_points, n=90, seed=0):
    return np.random.default_rng(seed).integers(1, n_points + 1, (n, 3))


def in_words(scores, scale=AGREE):
    return pd.DataFrame(np.array(scale.split(", "), object)[scores - 1]).add_prefix("v")


def read(frame, **options):
    return analyze(frame, k=2, **options).results.dataset.read


@pytest.mark.parametrize("scale", SCALES)
def test_the_usual_scales_become_their_scores(scale):
    scores = answers(scale.count(",") + 1)
    assert read(in_words(scores, scale)).tolist() == scores.tolist()


@pytest.mark.parametrize("scale", [AGREE, SEVEN, SCALES[5], HOW])
def test_answers_that_nobody_gave_keep_their_places(scale):
    scores = answers(scale.count(",") + 1)
    scores[:, 0] = scores[:, 0].clip(scores.max() - 1)
    assert read(in_words(scores, scale)).tolist() == scores.tolist()
    assert read(in_words(scores.clip(2), scale)).tolist() == scores.clip(2).tolist()


def test_columns_on_five_and_on_seven_points_keep_their_own():
    five, seven = answers(5), answers(7)
    frame = in_words(seven, SEVEN).assign(v0=in_words(five).v0)
    assert read(frame).tolist() == np.c_[five[:, 0], seven[:, 1:]].tolist()


@pytest.mark.parametrize(
    "options", [{"method": "lpa", "starts": 2, "k": 1}, {"method": "pam", "distance": "gower"}, {}]
)
def test_every_kind_of_method_gets_the_scores(options):
    worded, plain = (analyze(f, **options) for f in (in_words(answers(5)), frame_of(answers(5))))
    assert worded.cases.equals(plain.cases)
    assert "scored from 1 (“Strongly disagree”) to 5 (“Strongly agree”)" in worded.text


def test_levels_serve_another_language_and_reversing_knows_the_ends():
    scores = answers(3).clip(2)
    frame, levels = in_words(scores, "nie, manchmal, oft"), "nie < manchmal < oft"
    found = analyze(frame, k=2, levels=levels, items="v0:v1=mood", reversed="v1").results.dataset
    assert found.values[:, 0].tolist() == ((scores[:, 0] + 4 - scores[:, 1]) / 2).tolist()
    with pytest.raises(DataError, match=r"Cell A2 .* \(--levels\)"):
        analyze(frame)


@pytest.mark.parametrize("text", ["Don't know", "don’t know", "9 - Don't know", "Not applicable"])
def test_dont_know_is_missing(text):
    for frame in in_words(answers(5)), frame_of(answers(5)).astype(object):
        frame.loc[3, "v1"] = text
        assert np.argwhere(np.isnan(read(frame))).tolist() == [[3, 1]]


@pytest.mark.parametrize("text", ["Agre", "Not sure", "Sometimes", 3])
@pytest.mark.parametrize("levels", [None, AGREE.replace(",", " <")])
def test_an_unknown_word_stops_the_run_at_its_cell(text, levels):
    frame = in_words(answers(5)).astype(object)
    frame.loc[40, "v1"] = text
    with pytest.raises(DataError, match=f'Cell B42 in column "v1" holds "{text}", which is not on'):
        analyze(frame, levels=levels)


@pytest.mark.parametrize("amounts", ["1 hour, 2 hours, 3 hours", "1 cat, 2 dogs, 3 fish"])
def test_amounts_with_words_are_not_taken_for_numbered_answers(amounts):
    assert not find_codings({"x": dict.fromkeys(amounts.split(", "), 9)})


def test_the_coding_is_shown_and_holds_for_new_cases_and_on_the_score_sheet(tmp_path, capsys):
    scores = answers(5)
    in_words(scores.clip(2)).to_csv(old := tmp_path / "old.csv", index=False)
    found = clustersheet.analyze(old, "v0:v2", k=3, **QUICK)
    found.to_excel(out := tmp_path / "out.xlsx")
    assert main(["verify", str(out)]) == 0
    summary = openpyxl.load_workbook(out)["Summary"]
    assert "Strongly disagree = 1; Disagree = 2; Neither" in str([*summary.values])
    expected = (found.results.clustering.classifier(3).place(scores * 1.0).labels + 1).tolist()
    new = in_words(scores)
    new.loc[5], expected[5] = "Don't know", None
    assert scored(out, new, capsys) == on_the_score_sheet(out, new) == expected


@needs_shared
def test_a_real_survey_with_two_header_rows():
    path = SHARED / "data/sleeping_likert.csv"
    found = clustersheet.analyze(path, "B:D", k=2, **QUICK).results
    words = pd.read_csv(path, skiprows=2, header=None, encoding="latin-1").iloc[:, 1:].dropna()
    order = AGREE.replace(" Disagree", " Somewhat disagree").replace(" Agree", " Somewhat agree")
    scores = words.map(lambda answer: order.split(", ").index(answer) + 1)
    assert (found.n, found.sample.raw.tolist()) == (481, scores.to_numpy().tolist())
    assert clustersheet.analyze(path, "A:D", k=2, **QUICK).results.dataset.read[0, 0] == 2


@pytest.mark.parametrize("cells", [[1, 2, "5 k", 7], [1.5, 2, "5 - estimated", 7]])
def test_an_amount_with_a_word_is_no_rating(cells):
    with pytest.raises(DataError, match="A4"):
        analyze(pd.DataFrame({"v0": cells}))


@pytest.mark.parametrize(
    "scale",
    [
        "Not at all happy, Slightly happy, Neutral, Very happy, Extremely happy",
        "Never, Monthly, Biweekly, Weekly, Daily",
        "1 - Never, 2 - Rarely, 3 - Often, 4 - Always, 5 - No opinion",
        "1 - Never, 2 - Rarely, 3 - Often, 4 - Always, 99 - Routed past",
        "1-day, 7-days, 2-week, 3-month",
    ],
)
def test_answers_whose_place_is_open_stop_the_run(scale):
    with pytest.raises(DataError, match=r"Cell [A-C]\d+"):
        analyze(in_words(answers(scale.count(",") + 1), scale))


def test_a_numbered_answer_that_is_a_missing_code_is_no_end_of_the_scale():
    scores = answers(5)
    frame = in_words(scores, "1 - Never, 2 - Rarely, 3 - Often, 4 - Always, 5 - Not sure")
    found = analyze(frame, k=2, missing_codes="5")
    np.testing.assert_equal(found.results.dataset.read, np.where(scores == 5, np.nan, scores))
    assert "to 4 (“4 - Always”)" in found.text


FIVE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def test_one_answer_never_has_two_scores_in_one_scale():
    frame = pd.DataFrame({"v0": FIVE * 20, "v1": sorted([*FIVE[:2], *FIVE[3:]] * 25)})
    with pytest.raises(DataError, match=r'"Agree" would score 4 .* but 3'):
        analyze(frame, items="v0:v1=mood")
    scores = analyze(frame, items="v0:v1=mood", levels=" < ".join(FIVE)).cases.scale_mood
    assert scores.tolist() == frame.map(lambda text: FIVE.index(text) + 1).mean(axis=1).tolist()


def test_an_item_with_one_answer_takes_its_neighbors_scale_or_says_that_it_is_constant():
    frame = pd.DataFrame({"v0": FIVE * 20, "v1": "Agree"})
    assert analyze(frame, items="v0:v1=mood").cases.scale_mood[:2].tolist() == [2.5, 3]
    for each in frame, frame.assign(v0=np.sin(frame.index)):
        with pytest.raises(DataError, match="cannot tell cases apart"):
            analyze(each)
