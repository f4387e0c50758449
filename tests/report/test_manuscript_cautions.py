"""Whatever the sheets hold against the findings is in the manuscript too."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import clustersheet
from clustersheet.report.gathering import cautions
from clustersheet.report.manuscript import write_manuscript
from helpers import analyze, class_answers, frame_of, planted, ratings

GROUPS = planted()[0]
NOISE = np.random.default_rng(1).normal(size=95)


def with_table(**changes):
    """The results as if the table had been read with these rows set aside."""
    source = analyze(GROUPS).source
    source = replace(source, table=replace(source.table, **changes))
    return clustersheet.Analysis(source, clustersheet.analysis.run_recipe(source))


def with_a_tail():
    return analyze(frame_of(np.random.default_rng(1).lognormal(size=(1500, 2))), k=3)


def unreversed():
    frame = GROUPS.assign(q1=NOISE, q2=0.7 * NOISE[::-1] - NOISE)
    return analyze(frame, items="q1:q2=worry")


# For each kind of caution: an analysis that has it, and what the manuscript must then say.
COINS = np.random.default_rng(5).integers(2, size=400)


def classes(clarity, **more):
    frame = class_answers(clarity=clarity)[0].assign(y=np.sin(np.arange(400)), **more)
    return analyze(frame, method="lca", k=3, k_range=(3, 3), outcomes="y")


def with_a_class_of_zeros():
    items, true = class_answers(n=500)
    amounts = np.random.default_rng(0).normal(0, 3, 500).round(2) * (true != 2)
    return analyze(items.assign(v6=amounts), method="lca", k=2, k_range=(2, 3))


KINDS = {
    "stray-rows": (lambda: analyze(GROUPS.replace(GROUPS.v0[3], 4000)), "was not a group"),
    "skipped-rows": (lambda: with_table(skipped=(96, 97)), "skipped two rows that held no case"),
    "unused-rows": (lambda: analyze(GROUPS, rows=(2, 90)), "a selection from a list of 95"),
    "small-clusters": (lambda: analyze(planted(sizes=(40, 30, 12))[0]), "fewer than 20 cases"),
    "coarse-scores": (lambda: analyze(ratings(n_variables=2)), "clumps that can pass for"),
    "many-dropped": (
        lambda: analyze(GROUPS.mask(GROUPS > 9), incomplete="drop"),
        "may not be typical",
    ),
    "zero-weights": (
        lambda: analyze(GROUPS.assign(w=np.r_[0, np.exp(NOISE[1:] / 2)]), weight="w"),
        "one case with a weight of 0",
    ),
    "deciding-tail": (with_a_tail, "long upper tail of v.* decided the clusters:"),
    "range-cut": (lambda: analyze(frame_of([1, 2, 4, 9])), "too few distinct cases"),
    "inversions": (lambda: analyze(GROUPS, method="centroid"), "height inversion"),
    "tied-cut": (
        lambda: analyze(frame_of([1, 2, 4, 5]), k=3, method="ward"),
        "merges of equal height",
    ),
    "lone-best-start": (
        lambda: analyze(planted(gap=0, n_variables=12)[0], method="kmeans", k=6, starts=20),
        "a better solution may exist",
    ),
    "contrary-items": (unreversed, r"α = −[\d.]+\)\. However, q1 and q2 correlated negatively"),
    "unequal-spreads": (
        lambda: analyze(GROUPS * [1, 30, 3], standardize="none"),
        "v1 had more than twice the spread of v0",
    ),
    "possibly-circular": (
        lambda: analyze(GROUPS.assign(y=["a"] * 40 + ["b"] * 55), outcomes="y"),
        "sort the cases on y without any overlap",
    ),
    "nearly-circular": (
        lambda: analyze(GROUPS.assign(y=GROUPS.v0 + GROUPS.v1 + NOISE / 3), outcomes="y"),
        "independent check",
    ),
    "uneven-weights": (
        lambda: analyze(GROUPS.assign(w=np.r_[900, np.ones(94)]), weight="w"),
        "too few to trust means or tests",
    ),
    "few-answers": (
        lambda: analyze(GROUPS.assign(v3=np.r_[NOISE[:43], [np.nan] * 52])),
        "Few cases had a value on v3",
    ),
    "separation": (
        lambda: analyze(GROUPS.assign(x=np.r_[NOISE[:40] > 0, [0] * 55]), predictors="x"),
        "no usable estimate",
    ),
    "boundary": (lambda: classes(0.95, v6=lambda f: f.v0 * f.v2), "at the boundary of 0 or 1"),
    "local-dependence": (
        lambda: classes(0.95, v6=COINS, v7=COINS),
        "still related within the classes",
    ),
    "tied-indicator": (with_a_class_of_zeros, "one class more could not be fitted"),
    "low-entropy": (lambda: classes(0.72), "With an entropy below .70"),
}
ADVICE_ON_OPTIONS = {"yes-or-no", "unused-names", "unused-levels"}


def test_every_kind_of_caution_has_its_test():
    topics = Path(clustersheet.report.__file__).parent.rglob("*.py")
    source = "".join(each.read_text(encoding="utf-8") for each in topics)
    assert set(re.findall(r'Caution\(\s*"([a-z-]+)",', source)) == set(KINDS) | ADVICE_ON_OPTIONS


@pytest.mark.parametrize("kind", KINDS)
def test_a_caution_is_in_the_manuscript_once(kind):
    make, phrase = KINDS[kind]
    results = make().results
    assert kind in [each.kind for each in cautions(results)]
    for illustrated in False, True:
        text = write_manuscript(results, illustrated=illustrated).text
        assert len(re.findall(phrase, text)) == 1
        assert not re.search(r"--|Setup|\byour?\b", text)


@pytest.mark.parametrize(
    ("frame", "options", "phrase"),
    [
        (GROUPS.assign(v3=NOISE - GROUPS.v0), {}, r"nearly repeated .*: v0 and v3 \(r = −\.9"),
        (planted(sizes=(300, 25), n_variables=3)[0], {}, "the sizes were very unequal"),
        (
            frame_of(np.r_[NOISE[:45], 40 + 4 * NOISE[45:]]),
            {"k": 2},
            "over twice as spread out as another",
        ),
        (
            frame_of(np.c_[np.arange(95) % 2 + NOISE / 50, NOISE[::-1]]),
            {"standardize": "range"},
            "v0 had more than twice the spread of v1",
        ),
        (planted(sizes=(10, 10), n_variables=4)[0], {"drop_outliers": True}, "too few cases for"),
    ],
)
def test_an_assumption_that_is_in_doubt_is_in_the_manuscript(frame, options, phrase):
    assert len(re.findall(phrase, analyze(frame, **options).text)) == 1


def test_clean_groups_get_no_paragraph_of_cautions():
    assert "caution" not in analyze(GROUPS).text


def test_hidden_rows_come_with_their_remedy_and_other_unused_rows_without():
    grid = analyze(GROUPS).source.table.grid
    rows = {"rows": range(1, 94), "unused": frozenset({94, 95})}
    hidden = with_table(grid=replace(grid, hidden=rows["unused"]), **rows).cautions[0]
    assert "(--hidden use)" in hidden
    assert hidden.endswith(": 95–96.")
    assert "--hidden" not in with_table(**rows).cautions[0]
