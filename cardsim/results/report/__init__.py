"""The HTML report: one file, with no requests. It reads results and never plays."""

from cardsim.results.report.page import render

__all__ = ["render"]
