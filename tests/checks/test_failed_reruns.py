"""Reruns that fail are counted, and no answer claims more than was tested."""

import math
from dataclasses import replace

import numpy as np
import pytest

from clustersheet.checks.baselines import summarize
from clustersheet.methods.mixtures import likelihood_ratio
from clustersheet.report.contribution import Passage
from clustersheet.report.families.latent_tables import model_fit
from clustersheet.report.families.words import in_own_words
from clustersheet.report.gathering import answers, sentences
from helpers import analyze, frame_of, planted, with_supplement


def answer(analysis, words):
    (found,) = [each for each in answers(analysis.results) if words in str(each[0])]
    return found[1], str(found[2])


def with_rare_scores(n_rare):
    """Three distinct cases, so that a sample without the rare one cannot have three clusters."""
    return frame_of(np.repeat([[1, 1], [3, 2], [2, 3]], [30, 30, n_rare], axis=0))


def test_a_bootstrap_sample_that_fails_counts_against_every_cluster():
    analysis = analyze(with_rare_scores(1), k=3, resamples=400)
    boot = analysis.to_dict()["bootstrap"]
    assert boot["n"] == 400
    assert boot["n_failed"] / 400 == pytest.approx((60 / 61) ** 61, abs=0.07)
    assert boot["jaccard"] == pytest.approx([1 - boot["n_failed"] / 400] * 3)
    assert boot["dissolved"] == [boot["n_failed"]] * 3
    assert analysis.cases.stability[:60].max() < 0.8
    assert f"failed in {boot['n_failed']} of the 400 bootstrap samples" in analysis.text
    assert "no cluster was stable" in analysis.text
    short, reason = answer(analysis, "resampling")
    assert (short, f"failed in {boot['n_failed']} of 400" in reason) == ("No", True)


def test_a_split_that_fails_counts_as_no_agreement():
    analysis = analyze(with_rare_scores(2), k=3, resamples=200)
    splits = analysis.to_dict()["further_splits"]
    assert (splits["n"], splits["ari_min"], splits["ari_max"]) == (200, 0, 1)
    assert splits["n_failed"] / 200 == pytest.approx(30 / 61, abs=0.11)  # both in the same half
    assert splits["ari_median"] == np.median(np.arange(200) >= splits["n_failed"])
    assert f"in {splits['n_failed']} such splits, which counted as no agreement" in analysis.text
    assert f"of which {splits['n_failed']} failed" in answer(analysis, "each half")[1]


def test_a_split_by_row_order_that_fails_is_not_passed_over():
    analysis = analyze(with_rare_scores(20), k=3, split="first-last", resamples=10)
    short, reason = answer(analysis, "each half")
    assert (short, reason.endswith("The split by row order failed.")) == ("Partly", True)
    assert "a half could not be given three clusters" in analysis.text


def test_nothing_is_said_of_failures_where_there_are_none():
    analysis = analyze(planted()[0], resamples=10, null_sets=2)
    found = analysis.to_dict()
    assert (found["bootstrap"]["n_failed"], found["further_splits"]["n_failed"]) == (0, 0)
    assert "failed" not in analysis.text
    assert "could not" not in analysis.text


def test_reference_sets_that_fail_are_not_counted_as_beaten():
    scores = [np.array([[0.2, 0.5]])] * 18 + [np.full((1, 2), np.nan)] * 32
    baseline = summarize([3], scores)
    assert not baseline.is_beaten_by(0.9)
    results = replace(analyze(planted()[0]).results, baselines={"normal": baseline})
    assert "left out 32 of the 50 normal data sets" in str(sentences(results, Passage.SEPARATION))


def profiles_with_failures(monkeypatch, failing):
    """The resamples at these places in each run of four cannot be fitted."""
    ratios = iter([None if at % 4 in failing else 0.0 for at in range(40)])
    monkeypatch.setattr(likelihood_ratio, "_resample", lambda *_: next(ratios))
    options = {"method": "lpa", "lpa_model": "EEI", "k_range": (1, 2), "threads": 1}
    return analyze(planted(sizes=(40, 30))[0], resamples=20, **options)


def test_the_ratio_test_says_how_many_resamples_failed_and_that_p_is_at_its_floor(monkeypatch):
    analysis = profiles_with_failures(monkeypatch, {0})
    (test,) = analysis.to_dict()["lpa"]["blrt"]
    assert (test["p"], test["n_failed"], test["at_floor"]) == (1 / 21, 7, True)
    assert "p ≤ .048, the lowest that 20 resamples can give; 7 of 27" in analysis.text
    table = in_own_words(analysis.results)(model_fit(analysis.results))
    assert str(table.rows[1].cells[-1]) == "≤ .048"
    assert "≤ marks the lowest" in str(table.note)
    assert "7 of 27 for 2 profiles" in str(table.note)


def test_a_ratio_test_with_too_few_resamples_left_says_so(monkeypatch):
    analysis = profiles_with_failures(monkeypatch, {0, 1, 2})
    (test,) = analysis.to_dict()["lpa"]["blrt"]
    assert (test["p"], test["n_failed"], test["at_floor"]) == (None, 30, False)
    assert "two profiles could not be tested against one (30 of 40" in analysis.text
    assert "a bootstrap test failed" in answer(analysis, "best number")[1]
    assert math.isnan(model_fit(analysis.results).rows[1].cells[-1].value)


def one_population(cuts):
    random = np.random.default_rng(0)
    traits = 1.5 * random.normal(size=(150, 1)) + random.normal(size=(150, 6))
    return frame_of(np.digitize(traits, cuts))


@pytest.mark.parametrize(
    ("cuts", "options"),
    [
        ([0], {}),
        ([0], {"method": "average", "distance": "matching"}),
        ([-1, 1], {"method": "pam", "distance": "gower", "nominal": "v0"}),
    ],
)
def test_beating_shuffled_data_alone_is_not_clearer_than_random(cuts, options):
    analysis = analyze(one_population(cuts), null_sets=19, **options)
    assert analysis.results.evidence.n_reaching == {"shuffled": 0}
    assert not any("random data" in str(each[0]) for each in answers(analysis.results))
    assert analysis.results.verdict is False
    assert "No shuffled data set reached" in with_supplement(analysis)
    assert "does not show that there are distinct groups" in with_supplement(analysis)


def test_independent_answers_are_no_groups():
    coins = frame_of(np.random.default_rng(0).integers(2, size=(150, 6)))
    assert analyze(coins, null_sets=19).results.verdict is False
