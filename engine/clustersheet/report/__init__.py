"""From results to a report: sheets of headings, paragraphs, tables and figures."""

from clustersheet.report.assembly import build_report
from clustersheet.report.blocks import Report

__all__ = ["Report", "build_report"]
