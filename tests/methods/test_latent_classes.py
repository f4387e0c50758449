"""Latent classes against poLCA, StepMix and flexmix. All but one data set are simulated."""

import re

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats
from stepmix import StepMix
from stepmix.utils import get_mixed_descriptor

import clustersheet
from clustersheet import DataError, OptionError
from clustersheet.cli import main
from clustersheet.methods.mixtures.identification import n_identified, n_parameters
from helpers import (
    QUICK,
    SHARED,
    analyze,
    class_answers,
    formula,
    needs_shared,
    repeated_in_r,
    run_r,
)
from saved_helpers import on_the_score_sheet, scored

ITEMS, CLASSES = class_answers()
RANDOM = np.random.default_rng(1)
OFTEN = np.array(["Never", "Rarely", "Sometimes", "Often"])
MIXED = ITEMS.assign(
    v0=ITEMS.v0.map({0: "No", 1: "Yes"}),
    v1=ITEMS.v1 + 1,
    v6=np.array(["North", "South", "West"])[
        (CLASSES + (RANDOM.random(400) < 0.4) * RANDOM.integers(1, 3, 400)) % 3
    ],
    v7=OFTEN[(CLASSES + RANDOM.normal(0.5, 1, 400)).round().clip(0, 3).astype(int)],
    v8=(50 + 8 * CLASSES + RANDOM.normal(0, 6 + CLASSES)).round(2),
)
GAPPED = MIXED.mask(RANDOM.random(MIXED.shape) < 0.08)
WEIGHTS = RANDOM.lognormal(0, 0.5, 400).round(3)
THREE = {"method": "lca", "k": 3, "k_range": (3, 3)}


def model_of(frame, **options):
    return analyze(frame, **THREE | options).results.solution.model


@needs_shared
def test_the_published_fits_to_the_carcinoma_ratings():
    found = clustersheet.analyze(SHARED / "data/carcinoma.csv", "A:G", method="lca", **QUICK)
    assert found.k_table.loglik.loc[2:4].tolist() == pytest.approx(
        [-317.2568, -293.705, -289.2858], abs=1e-3
    )
    assert (found.k, found.k_table.bic[3]) == (3, pytest.approx(697.1357, abs=1e-3))
    assert found.to_dict()["lca"]["proportions"] == pytest.approx(
        [0.4447, 0.3736, 0.1817], abs=1e-4
    )
    assert "at the boundary" in found.text


@pytest.mark.parametrize(("frame", "weights"), [(MIXED, None), (GAPPED, WEIGHTS)])
def test_mixed_indicators_equal_stepmix(frame, weights):
    given = {} if weights is None else {"weight": "w"}
    found = analyze(frame.assign(w=weights), **THREE, **given)
    weights = np.ones(400) if weights is None else weights / weights.mean()
    codes = frame.apply(lambda column: pd.Series(pd.factorize(column)[0]).mask(column.isna()))
    z = found.cases.z_v8
    values, descriptor = get_mixed_descriptor(
        codes.assign(v8=z), categorical_nan=[*frame][:-1], gaussian_diag_nan=["v8"]
    )
    peer = StepMix(
        3, measurement=descriptor, n_init=2, random_state=0, abs_tol=1e-12, progress_bar=0
    )
    peer.fit(values, sample_weight=weights)
    ours = found.to_dict()["lca"]
    assert ours["fits"][0]["loglik"] == pytest.approx(
        400 * peer.score(values, sample_weight=weights), abs=1e-3
    )
    assert ours["fits"][0]["n_parameters"] == 2 + 3 * (6 + 2 + 3 + 2)
    chances = peer.predict_proba_class(values)
    chances = chances[:, np.argsort(-np.bincount(chances.argmax(axis=1)))]
    assert found.cases.filter(like="probability").to_numpy() == pytest.approx(chances, abs=1e-3)
    shares = chances.T * weights * frame.v6.notna().to_numpy()
    south = shares @ (frame.v6 == "South") / shares.sum(axis=1)
    assert ours["item_probabilities"]["v6"]["South"] == pytest.approx(south, abs=1e-4)
    assert [*ours["item_probabilities"]["v7"]] == [*OFTEN]


def test_yes_or_no_items_equal_flexmix(tmp_path):
    ITEMS.to_csv(tmp_path / "d.csv", index=False)
    script = """
    suppressMessages(library(flexmix)); set.seed(1); x <- as.matrix(read.csv('d.csv'))
    fit <- stepFlexmix(x ~ 1, k = 3, nrep = 2, model = FLXMCmvbinary(), verbose = FALSE,
      control = list(tolerance = 1e-12, iter.max = 5000, minprior = 0))
    cat(format(c(logLik(fit), AIC(fit), BIC(fit), sort(prior(fit))), digits = 12))"""
    ours = model_of(ITEMS)
    theirs = [*map(float, run_r(script, tmp_path).split())]
    assert [ours.loglik, ours.aic, ours.bic, *sorted(ours.proportions)] == pytest.approx(
        theirs, abs=1e-3
    )


@pytest.mark.parametrize(
    "answers",
    [
        (1, 2),
        (2, 1),
        ("no", "yes"),
        ("cat", "dog"),
        (False, True),
        (None, "x"),
        ("Disagree", "Agree"),
    ],
)
def test_any_coding_gives_the_same_fit(answers):
    recoded = ITEMS.map(lambda value: answers[int(value)]).assign(who=range(400))
    one, other = (analyze(each, **THREE) for each in (ITEMS, recoded))
    assert other.k_table.loglik[3] == pytest.approx(one.k_table.loglik[3], abs=1e-6)
    assert other.cases.cluster.equals(one.cases.cluster)


def test_ratings_in_words_or_numbers_and_spellings_of_yes_give_the_same_fit():
    numbers = MIXED.assign(v7=MIXED.v7.map([*OFTEN].index) + 1, v0=ITEMS.v0)
    spelled = MIXED.assign(v0=MIXED.v0.mask(MIXED.index % 3 == 0, MIXED.v0.str[0]))
    assert model_of(numbers).loglik == pytest.approx(model_of(spelled).loglik, abs=1e-6)


def test_a_likely_missing_code_is_no_category():
    with pytest.raises(DataError, match="missing"):
        model_of(ITEMS.assign(v2=ITEMS.v2.mask(ITEMS.index % 40 == 0, 9)))


# The deficient ones are from Goodman (1974), and Allman, Matias and Rhodes (2009).
@pytest.mark.parametrize(
    ("counts", "k", "lacking"),
    [
        ([2] * 3, 2, 0),
        ([2] * 4, 3, 1),
        ([2] * 5, 5, 0),
        ([3, 3], 2, 2),
        ([2] * 3, 3, 4),
        ([2, 0], 4, 0),
    ],
)
def test_identification(counts, k, lacking):
    assert n_parameters(counts, k) - n_identified(counts, k) == lacking


def test_a_model_that_cannot_be_identified_is_refused_or_marked():
    four = ITEMS.iloc[:, :4]
    with pytest.raises(DataError, match=r"3 classes has 14 parameters, .* identify only 13"):
        model_of(four)
    with pytest.raises(DataError, match="Add indicators"):
        analyze(ITEMS.iloc[:, :2], method="lca")
    fits = analyze(four, method="lca").to_dict()["lca"]["fits"]
    assert [each["failed"] for each in fits] == [None] * 2 + ["unidentified"] * 4


def test_starts_are_added_until_the_best_is_reached_again_unless_their_number_is_set():
    noise = pd.DataFrame(np.random.default_rng(0).integers(2, size=(300, 14))).add_prefix("v")
    fits = analyze(noise, method="lca").to_dict()["lca"]["fits"][1:]
    assert all(each["n_reaching"] > 1 or each["n_starts"] == 200 for each in fits)
    assert max(each["n_starts"] for each in fits) > 20
    assert model_of(noise, starts=3).n_starts == 3


def test_the_bic_and_the_bootstrap_test_find_the_planted_number():
    found = analyze(MIXED, method="lca", k_range=(1, 4), resamples=20)
    tests = {each["k"]: each["p"] for each in found.to_dict()["lca"]["blrt"]}
    assert (found.k, tests[2], tests[3]) == (3, 1 / 21, 1 / 21)
    assert tests[4] > 0.05
    assert "No bivariate residual was significant" in found.text


def test_a_residual_is_pearsons_chi_square_and_flags_a_repeated_question():
    (residual, *_) = analyze(ITEMS, method="lca", k=1, k_range=(1, 1)).to_dict()["lca"][
        "bivariate_residuals"
    ]
    table = pd.crosstab(*(ITEMS[name] for name in residual["variables"]))
    assert residual["value"] == pytest.approx(
        stats.chi2_contingency(table, correction=False).statistic
    )
    twins = np.random.default_rng(2).random((2, 400)) < [[0.5], [0.15]]
    found = analyze(ITEMS.assign(v6=twins[0], v7=twins[0] ^ twins[1]), **THREE)
    flagged = [
        each["variables"]
        for each in found.to_dict()["lca"]["bivariate_residuals"]
        if each["flagged"]
    ]
    assert flagged == [["v6", "v7"]]
    assert "still related within the classes" in found.text


def test_scoring_the_score_sheet_verify_setup_formulas_and_r_agree_with_the_run(tmp_path, capsys):
    frame = GAPPED.assign(w=WEIGHTS, v2=ITEMS.v2.map({0: None, 1: "x"}))
    options = THREE | {"weight": "w", "starts": 4}
    results, printed = repeated_in_r(frame, tmp_path, **options)
    assert printed["Sizes"] == [each.size for each in results.clusters]
    assert printed["Log-likelihood"] == pytest.approx([results.solution.model.loglik], abs=0.01)
    assert printed["Average silhouette"] == pytest.approx([results.chosen.silhouette], abs=1e-4)
    found = clustersheet.analyze(tmp_path / "data.csv", "v0:v8", **QUICK, **options)
    found.to_excel(out := tmp_path / "out.xlsx")
    assert main(["verify", str(out)]) == 0
    assert clustersheet.analyze(out).k_table.equals(found.k_table)
    new, own = frame.drop(columns="w")[:60], found.cases.cluster[:60].tolist()
    new.loc[0, "v6"], new.loc[1, "v1"], own[:2] = "Nroth", 3, [None, None]
    assert scored(out, new, capsys) == on_the_score_sheet(out, new) == own
    given = [["weight", "w"], ["starts", 4.0], ["incomplete", "keep"]]
    cells = formula("CLUSTER_PROBABILITIES", frame, [[3.0]], [["lca"]], given)
    assert cells[1:] == pytest.approx(found.cases.filter(like="probability").to_numpy())


@pytest.mark.parametrize("method", ["lca", "lpa"])
def test_the_text_word_and_sheets_never_say_cluster_but_keep_the_users_words(method, tmp_path):
    frame = MIXED if method == "lca" else ITEMS * 3 + RANDOM.normal(size=ITEMS.shape)
    frame = frame.assign(
        y=CLASSES + RANDOM.normal(size=400), kind=RANDOM.choice(["Cluster A", "b"], 400)
    )
    options = {"outcomes": "y,kind", "predictors": "y", "labels": "v2=cluster headaches"}
    found = analyze(
        frame, method=method, k_range=(1, 3), null_sets=2, resamples=2, starts=4, **options
    )
    found.to_word(tmp_path / "out.docx")
    found.to_excel(tmp_path / "out.xlsx")
    paper = docx.Document(tmp_path / "out.docx")
    word = [each.text for each in paper.paragraphs if each.style.name != "Bibliography"]
    word += [cell.text for table in paper.tables for row in table.rows for cell in row.cells]
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    sheets = [str([*book[name].values][1:]) for name in ("Choose k", "Profiles", "Checks")]
    everything = " ".join([found.text, *word, *sheets])
    uses = {
        each.lower()
        for each in re.findall(r"(?i)\bcluster(?!sheet)\w*(?: headaches| A\b)?", everything)
    }
    assert uses == {"cluster headaches", "cluster a"}
    assert not re.search("(?i)(class|profile) (headaches|A\\b)", everything)


def test_yes_or_no_items_under_other_methods_point_to_lca():
    assert any("lca suits them" in each for each in analyze(ITEMS).cautions)
    assert not any("lca" in each for each in analyze(MIXED[["v1", "v7", "v8"]]).cautions)
    for frame, options in (MIXED[["v0", "v8"]], {}), (ITEMS, {"method": "lpa"}):
        with pytest.raises(DataError, match="method lca"):
            analyze(frame, **options)
    with pytest.raises(OptionError, match="lca needs gower"):
        analyze(ITEMS, method="lca", distance="jaccard")
