"""The HTML report: one file, with no requests. It reads results and never plays."""

from cardsim.results.report.guide_page import render_guide
from cardsim.results.report.page import render
from cardsim.results.report.review_page import render_fault, render_review

__all__ = ["render", "render_fault", "render_guide", "render_review"]
