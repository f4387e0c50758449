"""The built add-in, read without running it."""

import inspect
import json
import re
import shutil
import zipfile

import pytest
import pyvbaanalysis
from oletools.olevba import VBA_Parser
from pyopenvba import ExcelFile, check_file
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.interpreter import parse_module
from pyopenvba.interpreter._preprocess import strip_directives

from clustersheet.reading.formats.package import Package
from clustersheet_excel import entry
from clustersheet_excel.formulas import FORMULAS
from clustersheet_excel.installer.launch import xlwings_file
from clustersheet_excel.installer.vba import SOURCES, literal
from clustersheet_excel.ribbon import BUTTONS
from helpers import run_tool

INTERFACE = """
CLUSTER_ZSCORES(data, [options])
CLUSTER_LABELS(data, [k], [method], [options])
CLUSTER_PROBABILITIES(data, [k], [method], [options])
CLUSTER_SILHOUETTE(data, [k_or_labels], [method], [options])
CLUSTER_CENTERS(data, [k], [method], [options])
CLUSTER_APA(data, [k], [method], [options])
CLUSTER_COMPARE(data, [max_k], [method], [options])
CLUSTER_BESTK(data, [max_k], [method], [options])
CLUSTER_ASSIGN(new_data, data, [k], [method], [options])
CLUSTER_OUTCOME(labels, outcome, [options], [weights])
CLUSTER_AGREEMENT(labels, other_labels)
CLUSTER_SCHEDULE(data, [method], [options])
CLUSTER_DISTANCES(data, [distance], [options])
"""
PLATFORMS = {
    "64-bit Windows": {"Mac": False, "Win32": True, "Win64": True},
    "32-bit Windows": {"Mac": False, "Win32": True, "Win64": False},
    "macOS": {"Mac": True, "Win32": False, "Win64": False},
}


@pytest.fixture(scope="module")
def modules(addin):
    with ExcelFile(addin) as file:
        return file.vba_modules()


@pytest.fixture(scope="module")
def package(addin):
    return Package(addin.read_bytes())


def reachable(modules, platform):
    """The procedures outside class modules, each with its parameters."""
    found = {}
    for source in modules.values():
        if "VB_Base" not in source:
            code = strip_directives(source, constants=PLATFORMS[platform])
            assert "Declare" not in code
            heads = re.findall(r"(?m)^(?:\w+ )?(?:Sub|Function|Property \w+) (\w+)\((.*?)\)", code)
            assert len(heads) == len(
                parse_module(re.sub(r"Attribute \w+\..*", "", code)).procedures
            )
            found |= dict(heads)
    return found


def test_the_file_is_sound(addin, tmp_path):
    report = check_file(addin)
    assert report.ok, report.issues
    assert json.loads(run_tool("ooxml-validator", shutil.copy(addin, tmp_path)))["errors"] == []


def test_a_second_reader_finds_the_same_vba(addin, modules):
    parser = VBA_Parser(str(addin))
    read = {file.partition(".")[0]: code for *_, file, code in parser.extract_macros()}
    parser.close()
    assert read == modules
    assert all(code.isascii() for code in read.values())
    assert max(len(line) for code in read.values() for line in code.splitlines()) < 1023


@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_vba_has_no_static_faults(addin, platform):
    constants = {**pyvbaanalysis.DEFAULT_COMPILER_CONSTANTS, **PLATFORMS[platform]}
    environment = pyvbaanalysis.ConditionalCompilationEnvironment(compiler_constants=constants)
    found = pyvbaanalysis.analyze_workbook(addin, conditional_compilation=environment)
    assert "LiveExcel" in found
    messages = [each.message for name in found for each in found[name]]
    # The analyzer knows only Windows' library, and this function is the Mac's.
    assert messages == ["Sub or Function not defined: 'AppleScriptTask'."] * (platform == "macOS")


def test_declarations_stand_before_every_procedure_even_of_another_system(modules):
    assert "Declare" in modules["PythonEngine"]
    for source in modules.values():
        procedures = re.split(r"(?m)^(?:Public|Private) (?:Sub|Function) ", source, maxsplit=1)[1:]
        assert not re.search(r"(?m)^(Public|Private) (?!Sub |Function )", "".join(procedures))


def test_the_formulas_have_the_names_and_arguments_that_users_rely_on(modules):
    procedures = reachable(modules, "64-bit Windows")
    found = [
        f"{name}({re.sub(r'Optional ([a-z_]+)', lambda word: f'[{word[1]}]', parameters)})"
        for name, parameters in procedures.items()
        if name.startswith("CLUSTER_")
    ]
    assert found == INTERFACE.strip().splitlines() == [each.usage for each in FORMULAS.values()]
    assert "Volatile" not in "".join(modules.values())


def test_the_function_wizard_has_help_for_every_formula_and_argument(modules, package):
    names = list(package.xml("xl/workbook.xml").iter("{*}definedName"))
    assert [name.get("name") for name in names] == list(FORMULAS)
    for name, formula in zip(names, FORMULAS.values(), strict=True):
        texts = [each.text for each in name.iter("{*}argumentDescription")]
        texts += re.findall(rf'{formula.name}\.VB_Description = "(.*)"', modules["Formulas"])
        assert len(texts) == len(formula.arguments) + 1
        assert all(20 < len(text) <= 255 for text in texts)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_button_has_its_callback_icon_and_tip(modules, package, platform):
    ribbon = package.xml("customUI/customUI.xml")
    ids = [each.get("id") for each in ribbon.iter() if each.get("id")]
    assert len(set(ids)) == len(ids)
    buttons = list(ribbon.iter("{*}button"))
    assert [button.get("id") for button in buttons] == list(BUTTONS)
    for button in buttons:
        assert reachable(modules, platform)[button.get("onAction")] == "control As IRibbonControl"
        assert button.get("imageMso")
        assert 20 < len(button.get("supertip")) <= 1024


def test_every_python_function_that_the_vba_names_takes_what_it_is_given(modules):
    code = re.sub(r'" & (_\s+)?"', "", "".join(modules.values()))
    calls = re.findall(r'Ask\("(\w+)", Array\((.*?)\)\)', code)
    calls += re.findall(r"from clustersheet_excel\.entry import (\w+); \1\((.*?')\)", code)
    assert {name for name, _ in calls} == {"calculate", "press", "serve", "press_on_mac"}
    for name, arguments in calls:
        inspect.signature(getattr(entry, name)).bind(*arguments.split(","))


def test_every_request_that_python_makes_is_one_that_the_vba_serves(modules):
    python = "".join(path.read_text("utf-8") for path in SOURCES.parent.rglob("*.py"))
    served = re.findall(r'(?:Case|request =) "(\w+)"', modules["ButtonJob"] + modules["Ribbon"])
    assert set(re.findall(r'\.ask\(\s*"(\w+)"', python)) == set(served)


def test_the_dll_is_declared_as_xlwings_declares_it(modules):
    def declarations(source):
        found = re.findall(
            r'PtrSafe Function XLPyDLLActivateAuto Lib ("\S+") \((.*)\) (.*)', source
        )
        return [(dll, re.findall(r"(By\w+) \w+ As (\w+)", p), end.strip()) for dll, p, end in found]

    theirs = declarations(xlwings_file("xlwings.bas").read_text("cp1252"))
    assert len(theirs) == 2
    assert declarations(modules["PythonEngine"]) == theirs


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_workbook_can_reach_nothing_but_the_entry_points(modules, platform):
    others = set(reachable(modules, platform)) - set(FORMULAS)
    assert others <= {"ClustersheetButton", "ClustersheetHost", "ClustersheetCheck"}
    assert not re.search(r"Shell|CreateObject|Environ|\.Exec|\.Eval", "".join(modules.values()))


def test_nothing_of_the_container_names_its_maker_or_holds_settings(addin):
    with zipfile.ZipFile(addin) as archive:
        workbook, core = archive.read("xl/workbook.xml"), archive.read("docProps/core.xml")
    assert b"absPath" not in workbook
    assert b".conf" not in workbook
    assert b"<dc:creator/>" in core


@pytest.mark.parametrize("text", ['C:\\a "b" & c%d%', "Zoë Иванова 数据 😀", "Я" * 130 + "x" * 400])
def test_any_path_survives_as_a_vba_literal(text):
    vba = ExcelApplication()
    vba.add_module(f"Function Given()\nGiven = {literal(text)}\nEnd Function")
    assert vba.run("Given").encode("utf-16", "surrogatepass") == text.encode("utf-16")
