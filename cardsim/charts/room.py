"""How much text a chart has room for, given the size of its axes and of the type."""

import math
import weakref
from dataclasses import dataclass
from typing import Final

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotParams
from matplotlib.ticker import MaxNLocator

WIDTH, TYPE_SIZE = 6.4, 10
"""The charts' sizes and counts of letters are given for this many inches and points."""
_USUAL_LINES = 20
_AXES_SHARE = 0.775
"""The part of a figure's width and height that matplotlib gives to its one axes at first."""

_ours: weakref.WeakSet[Axes] = weakref.WeakSet()
"""Axes whose figures a chart may resize to suit its rows."""


def own_axes(figure: Figure) -> Axes:
    ax = figure.add_subplot()
    _ours.add(ax)
    return ax


@dataclass(frozen=True)
class Room:
    across: float
    """The letters that fit, as a share of those at the usual width and type; 1 at most."""
    lines: float
    """The lines of text that fit from top to bottom."""

    def letters(self, usually: int) -> int:
        return round(usually * self.across)

    def letters_between(self, usually: int) -> int:
        """For the part between the labels at the sides, which shrinks faster than the whole."""
        return round(usually * float(self.across**1.25))

    def letters_up(self, usually: int) -> int:
        return round(usually * min(self.lines / _USUAL_LINES, 1))

    def ticks(self, usually: int, **options: bool | int) -> MaxNLocator:
        return MaxNLocator(max(self.letters(usually), 3), steps=[1, 2, 5, 10], **options)


def room_of(ax: Axes) -> Room:
    size, figure = matplotlib.rcParams["font.size"], ax.figure.figure
    own = np.divide(ax.bbox.size, figure.dpi * _AXES_SHARE)
    width, height = np.minimum(own, figure.get_size_inches()).tolist()
    across = min(max(round(width / size / (WIDTH / TYPE_SIZE), 2), 0.35), 1)
    return Room(across, math.inf if _is_ours_to_size(ax) else height * 72 / (1.2 * size))


def _is_ours_to_size(ax: Axes) -> bool:
    """Unless the user gave the axes, or has set a size for figures."""
    key: Final = "figure.figsize"
    return ax in _ours and matplotlib.rcParams[key] == matplotlib.rcParamsDefault[key]


def set_height(ax: Axes, inches: float, lines: float = 0) -> None:
    """Give a figure of ours this height. One of the user's size grows only to hold `lines`."""
    figure, size = ax.figure.figure, matplotlib.rcParams["font.size"]
    if _is_ours_to_size(ax):
        figure.set_figheight(min(inches * size / TYPE_SIZE, 100))
    elif ax in _ours:
        figure.set_figheight(min(max(figure.get_figheight(), lines * 1.2 * size / 72), 100))


def add_lines(ax: Axes, lines: int) -> None:
    if _is_ours_to_size(ax):
        figure, size = ax.figure.figure, matplotlib.rcParams["font.size"]
        figure.set_figheight(figure.get_figheight() + lines * 0.016 * size)


def make_fit(ax: Axes) -> Axes:
    """Make way for the labels, in a figure of one chart that nobody has laid out."""
    figure = ax.figure.figure
    is_alone = figure.axes == [ax] and ax.get_subplotspec() is not None
    is_untouched = vars(figure.subplotpars) == vars(SubplotParams())
    if is_alone and is_untouched and figure.get_layout_engine() is None:
        figure.tight_layout(pad=0.4)
    return ax
