"""Windows Python under Wine: the installer, doctor, and xlwings' real DLL and COM server."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import clustersheet_templates
from clustersheet_excel.formulas import FORMULAS
from helpers import missing_tool

WINE = Path("/usr/lib/wine/wine64")
PREPARED = Path(os.environ.get("CLUSTERSHEET_WINDOWS", "none")).absolute()  # by .ci/windows-python
PYTHON = str(PREPARED / "python/python.exe")
FROM_WHEELS = ("--quiet", "--no-index", "--find-links", f"Z:{PREPARED / 'wheels'}")
SCRIPTS = r"C:\Zoë & B\env\Scripts"
EXCEL_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\App Paths\excel.exe"


class Windows:
    def __init__(self, prefix):
        self.drive = prefix / "drive_c"
        inherited = {key: os.environ[key] for key in ("PATH", "HOME", "USER") if key in os.environ}
        self.environment = inherited | {
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;ucrtbase=n,b",
            "LC_ALL": "C.UTF-8",
            "PYTHONUTF8": "1",
        }

    def run(self, *command, status=0, **variables):
        ended = subprocess.run(
            [WINE, *command],
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=240,
            check=False,
        )
        output = ended.stdout.decode(errors="replace")
        assert ended.returncode == status, output + ended.stderr.decode(errors="replace")
        assert "Unhandled exception" not in output, output  # Wine gives a crash the status 0
        return output

    def addin(self, action, status=0, scripts=SCRIPTS):
        return self.run(rf"{scripts}\clustersheet.exe", "addin", action, status=status)

    @property
    def installed(self):
        return list(self.drive.glob("users/*/AppData/Roaming/Microsoft/Excel/XLSTART/*"))


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    if not (WINE.exists() and PREPARED.is_dir()):
        missing_tool("Wine with Windows Python")
    system = Windows(tmp_path_factory.mktemp("wine"))
    try:
        system.run("wineboot", "--init")
        system.run("winecfg", "-v", "win10")
        shutil.copy(PREPARED / "bcryptprimitives.dll", system.drive / "windows/system32")
        system.run("reg", "add", EXCEL_KEY, "/ve", "/d", r"C:\Office\EXCEL.EXE")
        system.run(PYTHON, "-m", "venv", SCRIPTS.removesuffix(r"\Scripts"))
        pip = (rf"{SCRIPTS}\python.exe", "-m", "pip", "install", "--no-compile", *FROM_WHEELS)
        system.run(*pip, "clustersheet", "pipx", "uv")
        system.addin("install")
        yield system
    finally:
        subprocess.run(
            [WINE.with_name("wineserver"), "--kill"], env=system.environment, check=False
        )


def test_install_leaves_the_add_in_and_compiled_code(windows):
    assert [path.name for path in windows.installed] == ["clustersheet.xlam"]
    packages = windows.drive / "Zoë & B/env/Lib/site-packages"
    assert list(packages.glob("clustersheet/methods/trees/__pycache__/ward.*.nbc"))
    assert list(packages.glob("xlwings/__pycache__/com_server.*.pyc"))


def test_every_formula_through_the_real_dll_gives_what_it_gives_here(windows, excel, tmp_path):
    formulas = [f"={name}({each.example})" for name, each in FORMULAS.items()]
    (tmp_path / "formulas.json").write_text(json.dumps(formulas))
    (tmp_path / "xlwings.py").write_text("raise SystemExit('imported from the current folder')")
    script = Path(__file__).parents[1] / "rig/under_wine.py"
    found = json.loads(windows.run(rf"{SCRIPTS}\python.exe", f"Z:{script}", f"Z:{tmp_path}"))

    excel.open(clustersheet_templates.EXAMPLE)
    excel.select("Data!A1")
    for formula in formulas:
        for row, expected in zip(found[formula], excel.enter(formula), strict=True):
            close = [c if isinstance(c, str) else pytest.approx(c, rel=1e-9) for c in expected]
            assert row == close, formula
    assert found["currency"] == found[formulas[0]]
    assert found["error cell"] == [["#N/A"], [3]]
    assert found["text"] == [["#VALUE!"]] * 251
    assert found["problem"].startswith('Cell Data!B3 in column "intrinsic" holds "Zoë 数"')
    assert ("stopped" in found["restart"], found["after restart"]) == (True, [[3]]), found[
        "last problem"
    ]


def test_doctor_names_each_broken_link_and_its_remedy(windows):
    library = windows.drive / "Zoë & B/env/xlwings64-0.37.8.dll"
    (addin,) = windows.installed
    sound = addin.read_bytes()
    security = r"HKCU\Software\Policies\Microsoft\Office\16.0\Excel\Security"
    windows.run("reg", "add", security, "/v", "RequireAddinSig", "/t", "REG_DWORD", "/d", "1")
    addin.write_bytes(sound[:1000])
    library.rename(away := library.with_suffix(".away"))
    try:
        report = dict(line.split(": ", 1) for line in windows.addin("doctor", 1).splitlines()[:-1])
    finally:
        away.rename(library)
        addin.write_bytes(sound)
        windows.run("reg", "delete", security, "/f")
    broken = ["FAIL  Add-in", "FAIL  Trust", "FAIL  DLLs", "FAIL  Server"]
    assert sorted(report) == sorted(["ok    Excel", "ok    Engine", *broken])
    for link, remedy in zip(
        broken, ("addin install", "IT department", "reinstall", "Mend"), strict=True
    ):
        assert remedy in report[link]
    assert windows.addin("doctor").count("ok  ") == 6


@pytest.mark.skipif(
    not os.environ.get("CLUSTERSHEET_EVERY_INSTALLER"),
    reason="five minutes long: set CLUSTERSHEET_EVERY_INSTALLER to run it",
)
@pytest.mark.parametrize("installer", ["pipx", "uv"])
def test_it_installs_from_a_tools_own_environment_and_is_removed(windows, installer):
    # Windows' Western code page cannot spell the second, and pipx itself cannot work there.
    home = {"pipx": r"C:\Outils à moi", "uv": r"C:\Инструменты"}[installer]
    python = rf"{SCRIPTS}\python.exe"
    if installer == "pipx":
        arguments = "--pip-args=--no-compile " + " ".join(FROM_WHEELS)
        places = {"PIPX_HOME": rf"{home}\pipx", "PIPX_BIN_DIR": rf"{home}\{installer} bin"}
        windows.run(
            python, "-m", "pipx", "install", "--backend=pip", arguments, "clustersheet", **places
        )
    else:
        places = {"UV_TOOL_DIR": rf"{home}\uv", "UV_TOOL_BIN_DIR": rf"{home}\{installer} bin"}
        tool = (rf"{SCRIPTS}\uv.exe", "tool", "install", "--python", f"Z:{PYTHON}", *FROM_WHEELS)
        windows.run(*tool, "clustersheet", **places)
    # Wine reports making pipx's symbolic link to the command, but makes none.
    scripts = home + {"pipx": r"\pipx\venvs\clustersheet\Scripts", "uv": r"\uv bin"}[installer]
    # With the compiled code of the first installation, which would take minutes to make again.
    compiled = windows.drive / "Zoë & B/env/Lib/site-packages/clustersheet"
    (own,) = (windows.drive / home[3:]).glob("**/site-packages/clustersheet")
    shutil.copytree(compiled, own, dirs_exist_ok=True)
    windows.addin("install", scripts=scripts)
    assert windows.addin("doctor", scripts=scripts).count("ok  ") == 6
    windows.addin("remove", scripts=scripts)
    assert windows.installed == []


def test_a_private_input_gives_a_private_output(windows):
    """Wine keeps the rights of Everyone as the last digit of a file's mode."""
    (folder := windows.drive / "study").mkdir()
    for name, mode in ("private", 0o600), ("open", 0o644):
        shutil.copy(clustersheet_templates.EXAMPLE, folder / f"{name}.xlsx").chmod(mode)
        quick = "--null-sets", "0", "--resamples", "0"
        windows.run(rf"{SCRIPTS}\clustersheet.exe", "run", rf"C:\study\{name}.xlsx", *quick)
        assert (folder / f"{name}_clusters.xlsx").stat().st_mode & 0o004 == mode & 0o004
