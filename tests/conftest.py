import shutil

import pytest

import clustersheet
import clustersheet_templates
from clustersheet_excel import FILE_NAME
from clustersheet_excel.installer.build import build
from clustersheet_excel.installer.launch import Launcher
from rig import backend
from rig.excel import Excel


@pytest.fixture(scope="session")
def example():
    return clustersheet.analyze(clustersheet_templates.EXAMPLE)


@pytest.fixture(scope="session")
def example_workbook(example, tmp_path_factory):
    path = tmp_path_factory.mktemp("example") / "results.xlsx"
    example.to_excel(path)
    return path


@pytest.fixture
def study(tmp_path):
    """A copy of the example workbook that a test may edit."""
    return shutil.copy(clustersheet_templates.EXAMPLE, tmp_path / "study.xlsx")


@pytest.fixture(scope="session")
def addin(tmp_path_factory):
    """The add-in as a Windows user with a space and an accent in the path would have it."""
    path = tmp_path_factory.mktemp("XLSTART") / FILE_NAME
    path.write_bytes(
        build(Launcher(r"C:\Users\Zoë B\env\Scripts\python.exe", r"C:\Users\Zoë B\env"))
    )
    return path


@pytest.fixture
def excel(addin):
    """With no workbook open."""
    backend.server()
    return Excel(addin, lambda library, command, mode: backend.invoke)


def pytest_collection_modifyitems(items):
    """The slow Windows tests go first, so that the other process does the rest meanwhile."""
    items.sort(key=lambda item: item.path.name != "test_windows.py")
