"""Tables in, matplotlib axes out. No chart touches matplotlib's global settings."""

from cardsim.charts.distributions import histogram, ranked_shares, ridges, stacks
from cardsim.charts.estimates import bands, hand_sizes, intervals, matrix
from cardsim.charts.style import NEUTRAL, colours_afresh, colours_for, detached_axes, frame, saved
from cardsim.charts.text import shorten

__all__ = [
    "NEUTRAL",
    "bands",
    "colours_afresh",
    "colours_for",
    "detached_axes",
    "frame",
    "hand_sizes",
    "histogram",
    "intervals",
    "matrix",
    "ranked_shares",
    "ridges",
    "saved",
    "shorten",
    "stacks",
]
