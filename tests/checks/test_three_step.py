"""BCH outcomes and predictors of membership, against StepMix, nnet and scipy, on simulated data."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import optimize, special, stats
from stepmix import StepMix

import clustersheet
from clustersheet import DataError, OptionError
from clustersheet.cli import main
from clustersheet.stats.bch import Z_95, assignment_rates, bch
from helpers import QUICK, analyze, class_answers, formula, planted, run_r

ITEMS, CLASSES = class_answers(n=500)
RANDOM = np.random.default_rng(3)
FRAME = ITEMS.assign(
    y=(CLASSES + RANDOM.normal(size=500)).round(3),
    kind=np.array([*"abc"])[(CLASSES + RANDOM.integers(0, 5, 500).clip(2)) % 3],
    age=(40 + 4 * CLASSES + RANDOM.normal(0, 9, 500)).round(),
    sex=RANDOM.integers(1, 3, 500),
    w=RANDOM.lognormal(0, 0.5, 500).round(3),
)
LCA = {"method": "lca", "k": 3, "k_range": (3, 3)}


@pytest.fixture(scope="module")
def found():
    return analyze(FRAME, outcomes="y,kind", predictors="age", **LCA)


def by_stepmix(values, structural, correction, **parameters):
    """Its structural estimates, and its classes from the largest."""
    peer = StepMix(
        3,
        measurement="binary",
        structural=structural,
        n_steps=3,
        correction=correction,
        structural_params=parameters,
        n_init=2,
        random_state=0,
        abs_tol=1e-13,
        max_iter=5000,
        progress_bar=0,
    ).fit(ITEMS.to_numpy(), values)
    return peer.get_parameters()["structural"], np.argsort(
        -np.bincount(peer.predict_class(ITEMS.to_numpy()))
    )


def test_corrected_means_and_shares_equal_stepmix(found):
    outcomes = found.to_dict()["outcomes"]
    theirs, order = by_stepmix(FRAME[["y"]].to_numpy(), "gaussian_unit", "BCH")
    assert outcomes["y"]["bch"]["means"] == pytest.approx(theirs["means"][order, 0], abs=1e-4)
    theirs, order = by_stepmix(pd.get_dummies(FRAME.kind).to_numpy(float), "binary", "BCH")
    assert outcomes["kind"]["bch"]["shares"] == pytest.approx(theirs["pis"][order], abs=1e-4)


def test_corrected_slopes_equal_stepmix(found):
    z = ((FRAME[["age"]] - 40) / 10).to_numpy()
    theirs, order = by_stepmix(z, "covariate", "ML", method="newton-raphson", lr=1, max_iter=1)
    slopes = theirs["beta"][order, 1] / 10
    assert [each["b"] for each in found.to_dict()["predictors"]["age"]] == pytest.approx(
        slopes[1:] - slopes[0], abs=1e-4
    )


def test_corrected_slopes_have_the_errors_of_their_likelihoods_curve(found):
    chances, labels = (
        found.cases.filter(like="probability").to_numpy(),
        found.cases.cluster.to_numpy(int) - 1,
    )
    rates = chances.T @ np.eye(3)[labels] / chances.sum(axis=0)[:, None]

    def misfit(b):
        logits = np.outer(FRAME.age - 40, [0, *b[:2]]) / 10 + [0, *b[2:]]
        return -np.log((special.softmax(logits, axis=1) * rates.T[labels]).sum(axis=1)).sum()

    best = optimize.minimize(misfit, np.zeros(4)).x
    curve = optimize.approx_fprime(best, lambda b: optimize.approx_fprime(b, misfit, 1e-4), 1e-4)
    errors = np.sqrt(np.linalg.inv(curve).diagonal()[:2]) / 10
    assert [each["se"] for each in found.to_dict()["predictors"]["age"]] == pytest.approx(
        errors, rel=1e-3
    )


def test_standard_errors_and_wald_tests_equal_the_survey_packages(tmp_path):
    """A corrected mean is a ratio of two weighted totals."""
    found = analyze(FRAME, outcomes="y", weight="w", **LCA)
    found.cases.assign(y=FRAME.y, w=FRAME.w).to_csv(tmp_path / "d.csv")
    script = """
    suppressMessages(library(survey)); d <- read.csv('d.csv'); n <- nrow(d)
    r <- as.matrix(d[paste0('probability_', 1:3)]); m <- diag(3)[d$cluster, ]
    rates <- prop.table(crossprod(r * d$w, m), 1); parts <- (m %*% solve(rates)) * d$w
    s <- svydesign(~1, weights = rep(1, n), data =
      data.frame(top = unname(parts) * d$y, bottom = unname(parts)))
    means <- svycontrast(svytotal(~top.1 + top.2 + top.3 + bottom.1 + bottom.2 + bottom.3, s),
      list(a = quote(top.1 / bottom.1), b = quote(top.2 / bottom.2), c = quote(top.3 / bottom.3)))
    v <- vcov(means) * (n - 1) / n
    wald <- function(...) {
      l <- rbind(...); e <- l %*% coef(means); c(t(e) %*% solve(l %*% v %*% t(l), e))
    }
    pairs <- c(wald(c(1, -1, 0)), wald(c(1, 0, -1)), wald(c(0, 1, -1)))
    cat(format(digits = 12, c(coef(means), sqrt(diag(v)), wald(c(1, -1, 0), c(1, 0, -1)), pairs,
      p.adjust(pchisq(pairs, 1, lower.tail = FALSE), 'holm'))))"""
    ours = found.to_dict()["outcomes"]["y"]["bch"]
    pairs = [each[key] for key in ("wald", "p") for each in ours["pairs"]]
    theirs = [*map(float, run_r(script, tmp_path).split())]
    assert [*ours["means"], *ours["ses"], ours["wald"], *pairs] == pytest.approx(theirs, rel=1e-6)


def test_intervals_cover_and_tests_keep_their_level_where_the_plain_means_are_biased():
    random, held, plain, alarms = np.random.default_rng(0), [], [], []
    for _ in range(400):
        truth = random.integers(3, size=1000)
        scores = 3 * truth + random.normal(size=1000)
        chances = special.softmax(-((scores[:, None] - [0, 3, 6]) ** 2) / 2, axis=1)
        labels, y = chances.argmax(axis=1), truth + random.normal(size=1000)
        rates = assignment_rates(chances, labels)
        corrected, assigned = (bch(y[:, None], labels, each) for each in (rates, np.eye(3)))
        held.append(abs(corrected.means[0]) < Z_95 * corrected.ses[0])
        plain.append(abs(assigned.means[0]) < Z_95 * assigned.ses[0])
        unrelated = bch(np.eye(3)[random.integers(3, size=1000)], labels, rates).wald
        alarms.append(unrelated.p < 0.05)
    assert unrelated.df == 4
    assert np.mean(plain) < 0.9 < 0.92 < np.mean(held) < 0.98
    assert 0.02 < np.mean(alarms) < 0.08


def test_a_share_below_zero_is_bounded_and_said_to_be():
    labels = analyze(FRAME, **LCA).cases.cluster
    rare = (labels == 1) & (RANDOM.random(500) < 0.4)
    found = analyze(FRAME.assign(rare=rare.map({True: "yes", False: "no"})), outcomes="rare", **LCA)
    corrected = found.to_dict()["outcomes"]["rare"]["bch"]
    assert (corrected["bounded"], corrected["shares"][1:]) == (True, [[1, 0], [1, 0]])
    assert [(each["first"], each["second"]) for each in corrected["pairs"]] == [(1, 2), (1, 3)]
    assert "put a share below zero" in found.text


def test_low_entropy_gets_a_caution(found):
    blurred = analyze(class_answers(n=500, clarity=0.72)[0].assign(y=FRAME.y), outcomes="y", **LCA)
    assert ["may be too small" in each.text for each in (blurred, found)] == [True, False]


def test_profiles_are_corrected_too_and_their_text_has_no_anova():
    frame, groups = planted(sizes=(150, 90, 60), gap=2.5)
    options = {"method": "lpa", "lpa_model": "EEI", "k": 3, "k_range": (3, 3), "starts": 4}
    found = analyze(frame.assign(y=groups + RANDOM.normal(size=300)), outcomes="y", **options)
    y = found.to_dict()["outcomes"]["y"]
    assert np.ptp(y["bch"]["means"]) > np.ptp(y["means"])
    assert f"Wald χ²(2) = {y['bch']['wald']:.2f}" in found.text
    assert "ANOVA" not in found.text


def test_a_formula_corrects_an_outcome_when_it_is_given_probabilities(found):
    chances = formula("CLUSTER_PROBABILITIES", ITEMS, [[3.0]], [["lca"]])
    lines, y = (
        formula("CLUSTER_OUTCOME", chances, FRAME[["y"]]),
        found.to_dict()["outcomes"]["y"]["bch"],
    )
    assert [line[1] for line in lines[1:4]] + [lines[5][1]] == pytest.approx(
        [*y["means"], y["wald"]]
    )
    with pytest.raises(AssertionError, match="lpa or lca gives probabilities"):
        formula("CLUSTER_PROBABILITIES", ITEMS, [[3.0]])


SCORES = FRAME.assign(
    **planted(sizes=np.bincount(CLASSES), gap=4)[0].set_axis(np.argsort(CLASSES, kind="stable"))
)
SCORES = SCORES.drop(columns=["v3", "v4", "v5"]).assign(age=FRAME.age.mask(FRAME.index % 50 == 0))


def test_without_a_model_the_regression_equals_nnet(tmp_path):
    found = analyze(SCORES, k=3, predictors="age,sex,kind")
    SCORES.assign(cluster=found.cases.cluster).to_csv(tmp_path / "d.csv")
    script = """
    fit <- summary(nnet::multinom(factor(cluster) ~ age + sex + kind, read.csv('d.csv'),
      trace = FALSE, reltol = 1e-14, maxit = 1000))
    cat(format(c(fit$coefficients[, -1], fit$standard.errors[, -1]), digits = 12))"""
    ours = found.to_dict()["predictors"]
    assert [*ours] == ["age", "sex", "kind: b", "kind: c"]
    figures = [each[key] for key in ("b", "se") for own in ours.values() for each in own]
    assert figures == pytest.approx([*map(float, run_r(script, tmp_path).split())], abs=1e-5)
    effect = ours["age"][1]
    normal = stats.norm(effect["b"], effect["se"])
    assert [*effect["ci"], effect["p"]] == pytest.approx(
        [*np.exp(normal.interval(0.95)), 2 * normal.cdf(0)]
    )
    assert "the 490 cases that had every predictor" in found.text


def test_with_sampling_weights_it_equals_the_survey_package(tmp_path):
    found = analyze(SCORES, k=2, predictors="y,sex", weight="w")
    SCORES.assign(cluster=found.cases.cluster).to_csv(tmp_path / "d.csv")
    script = """
    suppressMessages(library(survey)); s <- svydesign(~1, weights = ~w, data = read.csv('d.csv'))
    fit <- svyglm(cluster == 2 ~ y + sex, s, family = quasibinomial, epsilon = 1e-14)
    cat(format(c(coef(fit)[-1], SE(fit)[-1]), digits = 12))"""
    ours = [own[0][key] for key in ("b", "se") for own in found.to_dict()["predictors"].values()]
    assert ours == pytest.approx([*map(float, run_r(script, tmp_path).split())], rel=1e-5)


@pytest.mark.parametrize(
    "options", [{"k": 3}, LCA | {"method": "lpa", "starts": 2}, {"k": 3, "weight": "w"}], ids=str
)
def test_separation_gets_a_message_and_leaves_the_finite_odds_ratios(options):
    labels = analyze(SCORES, **options).cases.cluster.to_numpy(int)
    frame = SCORES.assign(
        member=np.where((labels < 3) & (RANDOM.random(500) < 0.3), "yes", "no"),
        far=RANDOM.random(500) + 5 * (labels == 3),
    )
    for name, term in ("member", "member: yes"), ("far", "far"):
        found = analyze(frame, predictors=["age", name], **options)
        figures = found.to_dict()
        second, third = figures["predictors"][term]
        assert (figures["regression"]["separating"], third["odds_ratio"], third["ci"]) == (
            [term],
            None,
            None,
        )
        assert 0.2 < second["odds_ratio"] < 5
        assert f"no usable estimate, because {name} separated" in found.text


def test_predictors_that_add_nothing_or_cannot_be_used_are_named():
    frame = SCORES.assign(
        months=SCORES.age * 12, few=SCORES.y.where(CLASSES == 0)[:6], copy=SCORES.v0 * 2
    )
    assert "left out months" in analyze(frame, k=3, predictors="age,months").text
    assert (
        "was not fitted, because no case in Cluster" in analyze(frame, k=3, predictors="few").text
    )
    with pytest.raises(OptionError, match="and a predictor"):
        analyze(frame, predictors="v0")
    with pytest.raises(DataError, match=r"The predictor in .* is a copy"):
        analyze(frame, predictors="copy")


def test_setup_repeats_them_and_verify_notices_an_edited_predictor(tmp_path):
    FRAME.to_csv(data := tmp_path / "data.csv", index=False)
    roles = {"outcomes": "y,kind", "predictors": "y,age,sex", "categorical": "sex"}
    found = clustersheet.analyze(data, "v0:v5", **QUICK, **LCA, **roles)
    found.to_excel(out := tmp_path / "out.xlsx")
    again, shuffled = (
        clustersheet.analyze(out),
        analyze(FRAME.sample(frac=1, random_state=0), **LCA, **roles),
    )
    for key in ("predictors", "outcomes", "fingerprint"):
        assert again.to_dict()[key] == shuffled.to_dict()[key] == found.to_dict()[key]
    assert [*found.to_dict()["predictors"]] == ["y", "age", "sex: 2"]
    assert main(["verify", str(out)]) == 0
    book = openpyxl.load_workbook(out)
    book["Data"]["I5"] = 77
    book.save(out)
    assert main(["verify", str(out)]) == 1


@pytest.mark.parametrize("shares", [(0.5, 0, 1), (0, 1, 1), (0, 0, 1)])
def test_classes_with_one_answer_throughout_differ_most(shares):
    labels = np.repeat([0, 1, 2], 60)
    is_yes = np.tile(np.arange(60) / 60, 3) < np.array(shares)[labels]
    found = bch(np.column_stack([~is_yes, is_yes]) * 1.0, labels, np.eye(3))
    pearson = stats.chi2_contingency(pd.crosstab(labels, is_yes))
    assert found.wald.df == 2
    assert found.wald.is_floored
    assert pearson.statistic <= found.wald.chi2 < 1e5
    differing = {(each.first, each.second) for each in found.pairs if each.p < 0.001}
    assert differing == {(a, b) for b in range(3) for a in range(b) if shares[a] != shares[b]}


@pytest.mark.parametrize("seed", [3, 5, 6])
def test_a_class_that_skipped_an_outcome_gets_no_mean(seed):
    items, classes = class_answers(4)
    y = np.where(classes == 2, np.nan, np.random.default_rng(seed).integers(1, 8, 400))
    means = analyze(items.assign(y=y), outcomes="y", **LCA).to_dict()["outcomes"]["y"]["bch"][
        "means"
    ]
    assert means.count(None) == 1
    assert all(3 < each < 5 for each in means if each)


def test_no_odds_ratio_is_absurd():
    near = (CLASSES + np.random.default_rng(1).normal(0, 0.25, 500)).round(2)
    for column, said in ((near, "completely or nearly"), (FRAME.age / 1e5, "per 0.0001,")):
        text = analyze(ITEMS.assign(x=column), predictors="x", **LCA).text
        assert said in text
        assert "E+" not in text
        assert "—" not in text


def test_the_reference_is_no_rare_category_and_a_tick_is_compared_with_its_absence():
    region = np.where(np.arange(500) == 7, "Abroad", FRAME.kind.str.upper() + "z")
    frame = ITEMS.assign(region=region, t=np.where(FRAME.y > 1, "x", None))
    found = analyze(frame, predictors="region,t", k=3).to_dict()["predictors"]
    assert [*found] == ["region: Abroad", "region: Bz", "region: Cz", "t: x"]
    assert all(each["odds_ratio"] for each in found["region: Bz"])


def test_a_count_that_is_zero_in_one_class_is_named_with_its_remedy():
    frame = ITEMS.assign(v6=np.where(CLASSES == 0, 0, np.random.default_rng(1).poisson(6, 500)))
    with pytest.raises(DataError, match=r'one value of "v6".*--ordinal'):
        analyze(frame, method="lca", k_range=(1, 4))
    assert analyze(frame, ordinal="v6", method="lca", k_range=(1, 3)).k > 1


def test_a_second_sample_in_another_coding_is_refused():
    second = class_answers(5)[0]
    with pytest.raises(DataError, match=r'second sample.*"v3"'):
        analyze(ITEMS, second_sample=second.assign(v3=second.v3 + 1), **LCA)


def test_a_users_word_cluster_leaves_ours_to_be_reworded():
    text = analyze(ITEMS.assign(cluster=FRAME.y), outcomes="cluster", **LCA).text
    assert "significantly on cluster," in text
    assert "clusters " not in text
    assert "clustered" not in text
