"""The text must be true in every branch."""

import json
import re

import numpy as np
import pytest
from scipy import stats

from clustersheet import DataError
from clustersheet.checks.baselines import Baseline
from clustersheet.document.blocks import Page, Table
from clustersheet.document.numbers import Number, bounded, bounded_pair
from clustersheet.document.text import as_text
from clustersheet.options import BINARY
from clustersheet.options.families import FAMILIES, LINKAGES
from clustersheet.report import build_report
from clustersheet.report.families.words import in_own_words
from clustersheet.report.gathering import answers
from clustersheet.report.manuscript import statements, write_manuscript
from clustersheet.report.summary import headline
from helpers import analyze, frame_of, planted, ratings, with_supplement

CHECKED = {"null_sets": 19, "resamples": 10}
WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def noise(seed=0, n=150, n_variables=6):
    return frame_of(np.random.default_rng(seed).normal(size=(n, n_variables)))


def test_strong_structure():
    analysis = analyze(planted(gap=12)[0], **CHECKED)
    for phrase in ("a strong structure", "No reference data set reached", "replicated well"):
        assert phrase in with_supplement(analysis)
    assert "pointed to three clusters, the number reported" in with_supplement(analysis)
    assert "ANOVA" not in with_supplement(analysis)
    assert headline(analysis.results).tone == "good"
    assert analysis.to_dict()["verdict"] == {"clusters": True}


def test_weak_structure(example):
    assert "a weak structure" in example.text
    assert "which overlap" in str(headline(example.results).text)


def test_no_structure_and_a_failed_replication():
    analysis = analyze(noise(), **CHECKED)
    for phrase in (
        "no substantial structure",
        "no evidence of distinct groups",
        "did not replicate",
    ):
        assert phrase in analysis.text
    assert str(headline(analysis.results).text).startswith("No evidence of distinct groups")
    assert analysis.to_dict()["verdict"] == {"clusters": False}


def test_too_few_reference_sets_give_no_verdict():
    analysis = analyze(noise(), null_sets=18)
    assert "allow no conclusion" in with_supplement(analysis)
    assert analysis.to_dict()["verdict"] == {"clusters": None}


def test_groups_on_one_variable_survive_shuffling_and_are_not_denied():
    frame = noise(n_variables=2)
    frame["v0"] += np.arange(150) % 2 * 20
    assert "is evidence of distinct groups" in with_supplement(analyze(frame, **CHECKED))


def test_a_fixed_k_that_the_criteria_do_not_favor():
    text = with_supplement(analyze(planted()[0], k=5))
    assert "We set the number of clusters to five" in text
    assert "it was highest with three" in text
    assert "pointed to three clusters rather than the five" in text
    assert "We kept the solution with the highest" not in text


@pytest.mark.parametrize(
    ("k_range", "phrase"),
    [((2, 3), "No larger number was tried"), ((3, 6), "No smaller number was tried")],
)
def test_the_best_k_at_the_edge_of_the_range(k_range, phrase):
    assert phrase in analyze(planted()[0], k_range=k_range).text
    assert phrase not in analyze(planted()[0]).text


@pytest.mark.parametrize("options", [{"k": 6}, {"k_range": (6, 7)}])
def test_a_poor_choice_of_k_does_not_deny_the_groups_that_exist(options):
    frame = planted(sizes=(80, 70), n_variables=2, gap=12)[0]
    analysis = analyze(frame, **CHECKED, **options)
    for text in (with_supplement(analysis), str(headline(analysis.results).text)):
        assert "slices of one cloud" in text
    assert analysis.results.verdict is True


@pytest.mark.parametrize(
    ("n_sets", "reaching", "beaten"),
    [(19, 0, True), (19, 1, False), (499, 24, True), (499, 25, False)],
)
def test_more_reference_sets_are_not_a_stricter_test(n_sets, reaching, beaten):
    best = np.where(np.arange(n_sets) < reaching, 0.6, 0.4)
    assert Baseline(n_sets, {}, {}, {}, best).is_beaten_by(0.5) == beaten


def test_numbers_that_are_called_different_look_different():
    assert [*map(str, bounded_pair(0.2841, 0.2768))] == [".284", ".277"]


@pytest.mark.parametrize(
    "values",
    [[0, 1] * 50, np.repeat([1, 2, 3, 4, 5], [25, 50, 100, 50, 25]), ratings(n=400, n_variables=2)],
)
def test_ties_alone_earn_no_good_headline(values):
    analysis = analyze(frame_of(values), **CHECKED)
    assert headline(analysis.results).tone != "good"
    assert any("patterns of scores" in caution for caution in analysis.cautions)


def test_binary_data_get_no_normal_baseline_and_no_claim_that_k_was_set():
    analysis = analyze(ratings() % 2, **CHECKED)
    assert analysis.to_dict()["baselines"]["normal"] is None
    assert "normal" not in analysis.text
    assert "We set" not in analyze(frame_of([0, 1] * 50)).text


def test_a_chosen_split_that_fails_is_not_hidden_by_random_ones():
    analysis = analyze(planted(gap=12)[0], split="first-last", **CHECKED)
    assert "The split by row order did less well" in with_supplement(analysis)
    assert headline(analysis.results).tone == "caution"


def test_untestable_outcomes_are_not_counted_as_no_difference():
    frame, groups = planted()
    frame = frame.assign(a=1.5, b="x", c=groups + 0.5, d=groups + noise(n=95).v0)
    _, tally, reason = answers(analyze(frame, outcomes="a,b,c,d").results)[-1]
    assert tally == "1 of 1"
    assert "Another 3" in reason


def test_one_variable():
    analysis = analyze(planted(n_variables=1)[0], **CHECKED)
    assert "one variable: v0." in analysis.text
    assert not re.search("shuffled|correlations|Each variable|variables", analysis.text)
    assert analysis.to_dict()["baselines"]["shuffled"] is None


def test_twenty_variables_are_all_named_but_not_all_described():
    frame = noise(n_variables=20)
    frame.iloc[:60] += 3
    analysis = analyze(frame)
    assert "20 variables: v0, v1," in analysis.text
    assert "and 17 other variables" in analysis.text
    assert analysis.clusters.name.tolist() == ["Low on all variables", "High on all variables"]


def test_the_method_says_only_what_was_done():
    text = with_supplement(
        analyze(planted()[0], method="ward", standardize="none", split="odd-even")
    )
    assert not re.search("k-means|z scores|Lloyd|random|shuffled", text)
    for phrase in ("not standardized", "alternate rows", "not compared with reference data"):
        assert phrase in text


@pytest.mark.parametrize(
    ("y", "phrase"),
    [
        ([7.5] * 95, "the same value for every case"),
        ([1.5] * 40 + [2.5] * 30 + [0.5] * 25, "differed between the clusters but did not vary"),
        ([1.5, 2, 7] + [None] * 92, "fewer than two clusters had values"),
        (["a"] * 95, "all cases fell in one category"),
        ([1.5] * 40 + [1, 2, 3, 4, 5] * 11, "Welch’s test needs variation"),
        (["a"] * 92 + ["b"] * 3, "may be inaccurate"),
    ],
)
def test_outcomes_that_cannot_be_tested_in_full(y, phrase):
    assert phrase in analyze(planted()[0].assign(y=y), outcomes=["y"]).text


def distance_for(method, seed):
    if method not in ("single", "complete", "average", "within", "pam"):
        return None
    choices = BINARY if seed % 8 == 0 else (None, "gower", "cosine", "sqeuclidean", "chebyshev")
    return choices[seed // 8 % len(choices)]


def generated(seed, methods=("ward", "ward-kmeans")):
    random = np.random.default_rng(seed)
    n_variables = int(random.choice([1, 2, 3, 5, 12]))
    sizes = random.integers(1, random.choice([5, 40]), random.integers(3, 6))
    frame, groups = planted(seed, sizes, n_variables, random.choice([0, 2, 5, 12]))
    if seed % 4 == 0:
        frame = ratings(seed, len(frame), n_variables)
    frame["y"] = groups * random.choice([0, 0.5]) + random.normal(size=len(frame)) * (1 + groups)
    if seed % 8 == 0:
        frame.iloc[:, :-1] %= 2
    frame["kind"] = random.choice(["a", "b", "c"], len(frame))
    frame = frame.mask(random.random(frame.shape) < random.choice([0, 0.03]))
    return analyze(
        frame,
        outcomes=["y", "kind"],
        predictors=["y", "kind"] if seed % 3 == 0 else None,
        not_ids=[f"v{n}" for n in range(n_variables)],
        k=random.choice([None, None, 2, 3]),
        k_range=[(2, 6), (2, 2), (3, 9)][seed % 3],
        null_sets=random.choice([0, 1, 19, 45]),
        resamples=random.choice([0, 1, 5, 20]),
        method=(method := random.choice(methods)),
        distance=distance_for(method, seed),
        refine=method in LINKAGES and distance_for(method, seed) is None and seed % 3 == 0,
        compare_linkages=seed % 7 == 0,
        nominal="v0" if distance_for(method, seed) == "gower" and seed % 4 == 0 else None,
        starts=[1, 8][seed % 5 > 0],
        standardize=random.choice(["z", "range", "none"]),
        split=random.choice(["random", "first-last", "odd-even"]),
    )


# What random data and options can rightly be refused for. Any other error fails the tests.
REFUSALS = (
    "distinct cases, so they cannot form",
    "each case would be alone",
    "so it cannot tell cases apart",
    " could be fitted",
    "can identify only",
    "distance needs at least",
    "only two values",
)


@pytest.fixture(scope="module")
def analyses():
    finished = []
    for seed in range(220):
        try:
            finished.append(
                generated(seed) if seed < 50 else generated(seed, (*FAMILIES, "lpa", "lca"))
            )
        except DataError as error:
            if not any(reason in str(error) for reason in REFUSALS):
                raise
    assert len(finished) > 190
    return finished


def test_nothing_that_the_sheets_hold_against_the_findings_is_lost_or_said_twice(analyses):
    for analysis in analyses:
        for statement in filter(None, map(str, statements(analysis.results))):
            assert (
                with_supplement(analysis).count(in_own_words(analysis.results)(statement)) == 1
            ), statement


def test_style_holds_everywhere(analyses):
    faults = r"\bnan\b|None|—|[{}*]|  |−0?\.00\b|-\d|(^|\. |\n)\d|p = \.000"
    faults += r"|\b(1|one) \w*(case|split|set|start|profile|cluster)s\b| [,;]"
    for analysis in analyses:
        assert not re.search(faults, with_supplement(analysis)), with_supplement(analysis)
        json.dumps(analysis.to_dict(), allow_nan=False)


def as_clusters(text):
    return re.sub(
        r"\b([Cc])lass(e(?=s))?|\b([Pp])rofile",
        lambda m: "Cluster" if m[0][0] in "CP" else "cluster",
        str(text),
    )


def test_claims_follow_from_the_numbers(analyses):
    for analysis in analyses:
        text, found = as_clusters(with_supplement(analysis)), analysis.to_dict()
        k, widths = found["k"], analysis.k_table.silhouette
        if found["lpa"] or found["lca"]:
            bics = analysis.k_table.bic
            best = re.search(r"lowest with (\w+)", text) or re.search(r"We report (\w+)", text)
            assert bics[WORDS.index(best[1])] == pytest.approx(bics.min(), abs=1e-3)
            if k == 1:
                continue
        elif len(widths) > 1:
            best = re.search(r"highest with (\w+)", text)[1]
            assert widths[WORDS.index(best)] == pytest.approx(widths.max())
        assert f"a width of {bounded(widths[k])} " in text
        assert ("rather than the" in text) == ((found["largest_jump"] or found)["k"] != k)
        if len(analysis.baselines):
            beaten = analysis.baselines["max"].max() < widths[k] - 1e-12
            assert ("No reference data set reached" in text) == beaten
        verdict, lead = found["verdict"]["clusters"], as_clusters(headline(analysis.results).text)
        overlaps, is_missed = (
            "overlapping classes" in with_supplement(analysis),
            "missed them" in text,
        )
        assert ("no evidence of " in text or overlaps) == (verdict is False)
        assert bool(re.search("(is|was) evidence of ", text)) == (verdict is True)
        assert is_missed == bool(verdict and found["evidence"]["missed_in"])
        groups = [each for each in found["clusters"] if "not a group" not in each["name"]]
        if len(groups) < k:
            assert re.match(r"Clusters? [\d, and]+ (is|are) not", lead)
            assert verdict is None
            assert "indicates" not in text
        else:
            leads = {True: "Evidence", False: "No evidence", None: "Not tested"}
            assert lead.startswith(
                "Overlapping" if overlaps else "There are" if is_missed else leads[verdict]
            )
        if scores := re.search(r"valley score was (\S+), and (\S+) was needed", text):
            score, needed = (float(each.replace("−", "-")) for each in scores.groups())
            assert (
                (score >= needed) == verdict
                or found["evidence"]["traits"]
                or "However, the gaps" in text
            )
        if boot := found["bootstrap"]:
            assert ("every cluster was stable" in text) == (min(boot["jaccard"]) >= 0.745)
        for a, side, b, d in re.findall(r"(\d+) was (\w+) than Cluster (\d+) .*?d = (.)", text):
            means = found["outcomes"]["y"]["means"]
            assert (side == "higher") == (means[int(a) - 1] > means[int(b) - 1]) == (d != "−")
        assert [int(n) for n in re.findall(r"; n = (\d+),", text)] == [c["n"] for c in groups]
        assert len(set(analysis.clusters.name)) == k
        labels = [feature.label for feature in analysis.results.features]
        for cluster in groups:
            described = re.search(
                rf"Cluster {cluster['cluster']} \(.*?%\) was (.*?)\.( [A-Z]|\n|$)", text
            )[1]
            high, _, low = described.partition("low on")
            for part, sign in ((high if "high on" in high else "", 1), (low, -1)):
                names = re.findall(r"v\d+(?:: [^”]+)?", part)
                z = dict(
                    zip(labels, analysis.results.clusters[cluster["cluster"] - 1].z, strict=True)
                )
                assert all(sign * z[name] >= 0.495 for name in names)


def test_each_p_and_each_conclusion_follow_from_the_printed_statistic(analyses):
    pattern = r"([^.]*?(?:R² = [\d.]+, [^.]*?)*)F\((\d+), ([\d.]+)\) = ([\d,.]+), p ([=<>]) (\.\d+)"
    tests = [each for analysis in analyses for each in re.findall(pattern, analysis.text)]
    assert len(tests) > 150
    for claim, df1, df2, f, relation, p in tests:
        f, p = float(f.replace(",", "")), float(p)
        low, high = stats.f.sf([f + 0.005, max(f - 0.005, 0)], int(df1), float(df2))
        assert relation == ">" or low - 0.002 <= p
        assert relation == "<" or p <= high + 0.002
        if "significantly" in claim and p != 0.05:
            assert ("did not" in claim) == (p > 0.05)


def numbers_in(pieces):
    return {run for piece in pieces for run in as_text(piece).runs if isinstance(run, Number)}


def test_every_statistic_in_the_prose_equals_one_in_a_table(analyses):
    conventions = {0.25, 0.5, 0.65, 0.75, 0.8, 1.5}
    for analysis in analyses:
        pages = [s for s in build_report(analysis.results).sheets if isinstance(s, Page)]
        tables = [block for page in pages for block in page.blocks if isinstance(block, Table)]
        tabled = numbers_in(cell for table in tables for row in table.rows for cell in row.cells)
        tabled |= numbers_in(table.note for table in tables)
        ratios = (each.statistic for each in analysis.results.likelihood_ratios.values())
        values = np.array([*conventions, *ratios, *(number.value for number in tabled)], float)
        reasons = [why for _, _, why in answers(analysis.results)] if analysis.k > 1 else []
        for paragraph in write_manuscript(analysis.results).results + reasons:
            for number in numbers_in([paragraph]):
                if number.decimals or number.kind == "percent":  # counts are checked above
                    same = np.isclose(values, number.value, rtol=1e-9, atol=1e-12, equal_nan=True)
                    assert same.any(), (str(number), str(paragraph))


def test_references_are_exactly_the_works_cited(analyses):
    for analysis in analyses:
        manuscript = write_manuscript(analysis.results)
        cited = set(re.findall(r"[( ](19\d\d|20\d\d)[);]", with_supplement(analysis)))
        assert cited == {re.search(r"\((\d{4})\)", str(each))[1] for each in manuscript.references}
        mentioned = {int(number) for number in re.findall(r"Table (\d+)", manuscript.text)}
        assert mentioned == {table.number for table in manuscript.tables}


def test_every_branch_can_be_written_to_a_workbook(analyses, tmp_path):
    for analysis in analyses[::7]:
        analysis.to_excel(tmp_path / "out.xlsx", overwrite=True)
        assert (tmp_path / "out.xlsx").stat().st_size > 15_000
