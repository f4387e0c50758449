"""Runs everything once, so that Python and numba store their compiled code."""

from importlib import import_module

import clustersheet_templates as templates
from clustersheet import analyze
from clustersheet.checks.baselines import FEWEST_SETS_TO_JUDGE
from clustersheet.options.families import FAMILIES
from clustersheet.render.excel.workbook import render_sheets
from clustersheet.report import build_report
from clustersheet_excel.loading import load_xlwings

LOADED_LATER = ("clustersheet_excel.ribbon", "scipy.optimize")

if __name__ == "__main__":
    load_xlwings()
    for module in LOADED_LATER:
        import_module(module)
    analyze(templates.EXAMPLE, null_sets=FEWEST_SETS_TO_JUDGE, resamples=0)  # with a verdict
    for method in FAMILIES:
        distance = "cityblock" if method == "pam" else "euclidean"  # which has kernels of its own
        analysis = analyze(
            templates.BILINGUALS, method=method, distance=distance, null_sets=1, resamples=1
        )
        render_sheets(build_report(analysis.results))
