"""A method, a step and a topic are each added in one place, and the folders show the design."""

import ast
import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import docx
import numpy as np
import openpyxl
import pytest
from scipy.spatial.distance import cdist

import clustersheet
from clustersheet.cli import main
from clustersheet.document.blocks import Field, Paragraph
from clustersheet.document.references import cite
from clustersheet.document.text import join
from clustersheet.methods import Fit, Method, Solution, method_for
from clustersheet.methods.placing import NearestCenter
from clustersheet.options import Options
from clustersheet.options.families import FAMILIES, Family
from clustersheet.prepare import steps
from clustersheet.prepare.pipeline import Parameter, ScalingRule
from clustersheet.report import gathering
from clustersheet.report.contribution import Caution, Contribution, Passage, Section
from clustersheet.report.families.words import Words
from clustersheet.report.topics import choice
from clustersheet.storable import storable
from helpers import analyze, formula, frame_of, planted
from saved_helpers import on_the_score_sheet, scored

ENGINE = Path(clustersheet.__file__).parent
SOURCES = {path: path.read_text(encoding="utf-8") for path in ENGINE.rglob("*.py")}


# A toy method.
class FarthestFirst(Method):
    """Each further seed is the point that lies farthest from the seeds so far."""

    def fit(self, points, ks, random):
        seeds, solutions = [0], {}
        while len(seeds) < ks[-1]:
            to_seeds = self.metric.between(points.values[seeds], points.values)
            seeds.append(int(to_seeds.min(axis=0).argmax()))
        for k in ks:
            labels = NearestCenter(self.metric, points.values[seeds[:k]]).place(points.values)
            solutions[k] = Solution(labels, medoids=np.array(seeds[:k])).by_size(points)
        return Fit(solutions)

    def placer(self, points, solution):
        return NearestCenter(self.metric, points.values[solution.medoids], are_cases=True)


TOY_WORDS = Words(
    noun="cluster",
    name=lambda results: "farthest-first seeding",
    procedure=lambda results: "We spread the seeds as far apart as we could.",
    with_gaps=lambda results: "Seeds were compared on their answers.",
    placing=lambda results: "the nearest of the first half’s seeds",
    k_rule=choice.BY_SILHOUETTE,
    choice=choice.CONTRIBUTION,
    in_r=lambda results: ["groups <- spread_seeds(x)"],
    in_spss=lambda results, names: None,
)
TOY_FAMILY = Family(
    name="farthest",
    fitted_by=f"{__name__}:FarthestFirst",
    described_by=f"{__name__}:TOY_WORDS",
    distances=("euclidean",),
    linkage=None,
    kmeans="never",
    starts=0,
    is_model=False,
    needs_matrix=False,
    most_cases=5_000,
    own_options=(),
)


# A toy step.
@storable("toy root")
@dataclass(frozen=True)
class RootAboveFloor(ScalingRule):
    floors: np.ndarray

    @classmethod
    def fit(cls, cases, setting):
        return cls(np.floor(cases.min(axis=0)) - 3)

    def apply(self, cases):
        return np.sqrt(abs(cases - self.floors))

    def parameters(self):
        return {"Floor": Parameter(self.floors, np.ones(len(self.floors)))}

    def formulas(self, terms, cell):
        return [
            term._replace(formula=f"SQRT(ABS({term.formula}-{cell('Floor', at)}))")
            for at, term in enumerate(terms)
        ]

    def sentence(self, setting):
        return "We took the root of each score’s height above a floor."

    def in_r(self, names, setting):
        return [f"x${n} <- sqrt(x${n} - {low})" for n, low in zip(names, self.floors, strict=True)]

    def in_spss(self, names, setting):
        return []


# A toy topic.
TOY_TOPIC = Contribution(
    answers=lambda results: [("Is the count even?", "No", "It is odd.")],
    cautions=lambda results: [Caution("odd", "The count is odd.", "The count was odd.")],
    text={Passage.HOW_CHECKED: lambda results: join(["We counted", cite("sokal")])},
    sheets={Section.FURTHER_CHECKS: lambda results: [Paragraph("Counting")]},
    case_columns=lambda results: [Field("Counted", ["Yes"] * results.n)],
)


@pytest.fixture
def toys(monkeypatch):
    monkeypatch.setitem(FAMILIES, TOY_FAMILY.name, TOY_FAMILY)
    steps.SCALING_STEPS.insert(0, RootAboveFloor)
    gathering.AFTER_THE_CHOICE.append(TOY_TOPIC)
    yield
    steps.SCALING_STEPS.remove(RootAboveFloor)
    gathering.AFTER_THE_CHOICE.remove(TOY_TOPIC)


FRAME, GROUPS = planted(gap=14)
# Cases between the groups, whose clusters depend on how they are prepared.
NEW = FRAME.iloc[:60].to_numpy() * 0.5 + FRAME.iloc[::-1].iloc[:60].to_numpy() * 0.5


@pytest.fixture
def run(toys, tmp_path):
    """The toys' results from the command line: the JSON, and the folder with the other files."""
    outcome = GROUPS + np.random.default_rng(0).normal(size=len(FRAME))
    FRAME.assign(y=outcome).to_csv(data := tmp_path / "data.csv", index=False)
    flags = "--vars v0:v2 --outcomes y --method farthest --k 3 --null-sets 19 --resamples 5"
    outputs = {"-o": "out.xlsx", "--json": "out.json", "--docx": "out.docx"}
    named = [f"{flag}={tmp_path / name}" for flag, name in outputs.items()]
    assert main(["run", str(data), *flags.split(), *named]) == 0
    return json.loads((tmp_path / "out.json").read_text()), tmp_path


def worked_by_hand(found):
    """The new cases' clusters, from the reported seeds and the step's own definition."""
    floors = np.floor(FRAME.to_numpy().min(axis=0)) - 3
    old, new = (np.sqrt(cases - floors) for cases in (FRAME.to_numpy(), NEW))
    seeds = old[[each["row"] - 2 for each in found["medoids"]]]
    return (cdist(new, seeds, "seuclidean", V=old.var(axis=0)).argmin(axis=1) + 1).tolist()


def test_the_toys_get_every_check(run):
    found, _ = run
    assert found["cases"]["cluster"] == (GROUPS + 1).tolist()
    assert all(found["baselines"][kind][1]["n_sets"] == 19 for kind in found["baselines"])
    assert (found["split_half"]["ari"], found["further_splits"]["n"]) == (1, 5)
    assert found["bootstrap"]["jaccard"] == [1, 1, 1]
    assert {"silhouette", "gap", "davies_bouldin"} <= {*found["criteria"]["favored"]}
    assert found["outcomes"]["y"]["p"] < 0.001
    assert found["verdict"] == {"clusters": True}
    assert found["cautions"][-1] == {"kind": "odd", "message": "The count is odd."}


def test_the_toys_get_every_sheet_and_their_own_sentences(run):
    found, folder = run
    book = openpyxl.load_workbook(folder / "out.xlsx")
    cells = {sheet.title: str([*sheet.values]) for sheet in book}
    assert [*cells][3:] == [
        "Summary",
        "Segments",
        "Cases",
        "Choose k",
        "Profiles",
        "Checks",
        "APA",
        "Score",
    ]
    on_sheets = {"Summary": "Is the count even?", "Cases": "Counted", "Checks": "Counting"}
    on_sheets |= {"Setup": "farthest", "Score": "Floor", "APA": "x$col_A <- sqrt(x$col_A - "}
    assert {name: words for name, words in on_sheets.items() if words in cells[name]} == on_sheets
    word = " ".join(each.text for each in docx.Document(folder / "out.docx").paragraphs)
    own = "as far apart", "half’s seeds", "above a floor", "count was odd", "We counted (Sokal"
    for text in (found["text"] + found["supplement"], word, cells["APA"]):
        assert [phrase for phrase in own if phrase not in text] == []
        assert not re.search("k-medoids|k-means|Ward", text)
    assert "formed from the z scores by farthest-first seeding" in word
    assert "Sokal, R. R." in word


def test_the_toys_verify_and_score_with_or_without_the_score_sheet(run, capsys):
    found, folder = run
    book = openpyxl.load_workbook(folder / "out.xlsx")
    del book["Score"]
    book.save(folder / "bare.xlsx")
    for name in ("out.xlsx", "bare.xlsx"):
        assert main(["verify", str(folder / name)]) == 0
        assert scored(folder / name, frame_of(NEW), capsys) == worked_by_hand(found)


def test_the_score_sheets_formulas_apply_the_toys(run):
    found, folder = run
    assert on_the_score_sheet(folder / "out.xlsx", frame_of(NEW)) == worked_by_hand(found)


def test_cluster_assign_applies_the_toys(run):
    cells = formula("CLUSTER_ASSIGN", NEW.tolist(), FRAME, [[3.0]], [["farthest"]])
    assert [cluster for (cluster,) in cells] == worked_by_hand(run[0])


def test_a_models_means_stay_in_the_original_units_under_a_step(toys):
    found = analyze(FRAME, method="lpa", lpa_model="VVI", k=3, starts=2).to_dict()["lpa"]
    by_group = FRAME.v0.groupby(GROUPS)
    assert found["means"]["v0"] == pytest.approx(by_group.mean().tolist())
    assert found["sds"]["v0"] == pytest.approx(by_group.std(ddof=0).tolist())


def test_an_unknown_family_raises():
    with pytest.raises(clustersheet.OptionError, match="no method"):
        method_for(Options(method="farthest"))


def test_few_files_outside_their_own_mention_latent_profiles():
    mentions = re.compile(r"(?<![a-z])lpa|latent.profile|mixture(?!s\.)", re.IGNORECASE)
    files = [path for path, source in SOURCES.items() if mentions.search(source)]
    others = [each for each in files if not mentions.search(str(each.relative_to(ENGINE)))]
    assert 0 < len(others) <= 6, others


def test_no_folder_holds_more_than_twenty_modules():
    modules = [*SOURCES, *Path(__file__).parent.rglob("*.py")]
    assert max(Counter(path.parent for path in modules).values()) <= 20


def test_no_two_modules_or_classes_share_a_name():
    names = [path.stem for path in SOURCES]
    names += [
        n.name for s in SOURCES.values() for n in ast.parse(s).body if isinstance(n, ast.ClassDef)
    ]
    assert [name for name, uses in Counter(names).items() if uses > 1 and name[0] != "_"] == []


def test_a_formulas_text_does_not_depend_on_the_method_that_was_calculated_before():
    def text(method):
        options = [["null_sets", 0.0], ["resamples", 0.0], ["starts", 2.0]]
        return formula("CLUSTER_APA", FRAME, [[3.0]], [[method]], options)[0][0]

    assert ["carry the same weight" in text(each) for each in ("ward", "lpa")] == [True, False]
