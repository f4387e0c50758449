import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parent.parent


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def test_the_options_page_is_current():
    page = runpy.run_path(str(ROOT / "docs/make_options.py"))["page"]()
    assert read("docs/options.md") == page, "Run: python docs/make_options.py"


def test_ci_ends_with_the_test_command_in_the_readme():
    assert read(".ci/run").splitlines()[-1] in read("README.md").splitlines()


def test_the_python_example_runs(study, monkeypatch):
    monkeypatch.chdir(study.parent)
    exec(re.search(r"```python\n(.*?)```", read("docs/scripting.md"), re.DOTALL)[1], {})
    assert Path("results.xlsx").exists()
