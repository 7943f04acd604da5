"""Names and figures as the charts write them, and how much of that there is room for."""

import math
import re
import textwrap
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotParams
from matplotlib.ticker import FuncFormatter, MaxNLocator

_LINE = 26
_MOST_LINES = 3
_AFTER_PUNCTUATION = re.compile(r"(?<=[(_=/:])")


def shorten(name: object, limit: int = 46) -> str:
    """Cut the middle out of a long name: agents' names tend to differ at their ends."""
    text = str(name)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-(limit // 2) + 1 :]}"


def literal(text: str) -> str:
    """Text that matplotlib won't read as mathematics."""
    return text.replace("$", r"\$")


def wrap(text: str, width: int) -> list[str]:
    """One line or more. A tab marks where a word that is too long may break, and is dropped."""
    words = (_AFTER_PUNCTUATION.sub("\t", w) if len(w) > width else w for w in text.split())
    lines = textwrap.wrap(" ".join(words), width, expand_tabs=False, replace_whitespace=False)
    return [line.replace("\t", "") for line in lines] or [""]


def labels(names: Iterable[object], width: int = _LINE, lines: int = _MOST_LINES) -> list[str]:
    """Each name on a few short lines. Names that were cut down to one text are numbered."""
    whole = [str(name) for name in names]
    cut = [_fit(name, width, lines) for name in whole]
    alike: dict[str, set[str]] = {}
    for name, text in zip(whole, cut, strict=True):
        alike.setdefault(text, set()).add(name)
    return [
        literal(f"{text} #{sorted(alike[text]).index(name) + 1}" if len(alike[text]) > 1 else text)
        for name, text in zip(whole, cut, strict=True)
    ]


def _fit(name: str, width: int, most: int) -> str:
    limit = width * most
    while len(lines := wrap(shorten(name, limit), width)) > most:
        limit -= 2
    return "\n".join(lines)


def figure(value: float, digits: int, percent: bool, signed: bool = False) -> str:
    if not math.isfinite(value):
        return "no data"
    text = f"{value:{'+' if signed else ''}z,.{digits}{'%' if percent else 'f'}}"
    return text.replace("-", "−")


def digits_for(error: float) -> int:
    """The decimals that an error of this size justifies."""
    return min(max(0, math.ceil(math.log10(3 / error))), 4) if 0 < error < math.inf else 1


def ticks(percent: bool) -> FuncFormatter:
    """Ticks with no more decimals than they have."""
    scale, unit = (100, "%") if percent else (1, "")
    return FuncFormatter(
        lambda value, _: f"{round(value * scale, 8):z,.10g}{unit}".replace("-", "−")
    )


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
