import shutil

import pytest

import clustersheet
import clustersheet_templates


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
