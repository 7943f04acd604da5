"""Estimates as dots with their intervals, and as heat maps."""

import itertools
import math
import re
import string
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize

from cardsim.charts import style, text
from cardsim.charts.room import make_fit, room_of

_DIVERGING = LinearSegmentedColormap.from_list("gain", ["#D55E00", "#F7F7F7", "#0072B2"])
_SEQUENTIAL = LinearSegmentedColormap.from_list("amount", ["#F1F6FA", "#0072B2", "#06304A"])
_MOST_ANNOTATED = 16
_MOST_ROOMY = 7
_LETTERS_ACROSS = 48
"""What fits beneath a heat map."""


def intervals(
    table: pd.DataFrame,
    label: str,
    *,
    colours: Mapping[str, str] | None = None,
    reference: tuple[str, float] | None = None,
    percent: bool = False,
    signed: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A dot for each row's `value`, from `low` to `high`, and a pale bar from a named reference."""
    ax = style.with_rows(ax, list(table.index), 0.36, 0.2 if reference else 0)
    figures = table[["value", "low", "high"]].to_numpy(float)
    errors = (figures[:, 2] - figures[:, 1]) / 2
    known = errors[np.isfinite(errors)]
    digits = text.digits_for(np.median(known) * (100 if percent else 1)) if len(known) else 0
    for row, (name, (value, low, high)) in enumerate(zip(table.index, figures, strict=True)):
        colour = (colours or {}).get(name, style.NEUTRAL)
        if reference and math.isfinite(value):
            bar = ax.barh(row, value - reference[1], 0.56, reference[1], color=colour, alpha=0.2)
            bar[0].sticky_edges.x.clear()
        if math.isfinite(high - low):
            ax.plot([low, high], [row, row], color=colour, linewidth=2.2)
        ax.plot(value, row, "o", color=colour, markersize=6)
        written = text.figure(value, digits, percent, signed)
        ax.text(1.02, row, written, transform=ax.get_yaxis_transform(), va="center")
    if reference:
        name, x = reference
        ax.axvline(x, color=style.NEUTRAL, linestyle="--", linewidth=1, zorder=1)
        top = ax.annotate(
            text.literal(name), (x, 1), (0, 3), ax.get_xaxis_transform(), "offset points"
        )
        top.set(ha="center", color=style.NEUTRAL, size="small")
    ax.margins(x=0.08)
    ax.xaxis.set_major_locator(room_of(ax).ticks(6))
    ax.xaxis.set_major_formatter(text.ticks(percent))
    note = ", with 95% intervals" if len(known) else " (too little data for intervals)"
    if len(known) and known.max() < 0.01 * np.ptp(ax.get_xlim()):
        note = "\n(the 95% intervals lie within the dots)"
    elif len(label + note) > room_of(ax).letters_between(style.CAPTION):
        note = note.replace(" ", "\n", 1)
    style.caption(ax, label + note)
    return make_fit(ax)


def matrix(
    table: pd.DataFrame,
    label: str,
    *,
    centre: float | None = None,
    percent: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A heat map with its figures written in. With `centre`, the colours diverge from there."""
    values, (rows, columns) = table.to_numpy(float), table.shape
    ax = _grid(ax, list(map(str, table.index)), list(map(str, table.columns)))
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0, 1)
    if centre is not None:
        reach = max(high - centre, centre - low, 0.15)
        low, high = centre - reach, centre + reach
    scale = Normalize(low, high + 1e-12)
    colours = (_SEQUENTIAL if centre is None else _DIVERGING).with_extremes(bad="white")
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    mesh = ax.pcolormesh(*edges, values, cmap=colours, norm=scale, edgecolors="white", linewidth=1)
    if not len(known):
        style.say_empty(ax)
    elif columns > room_of(ax).letters_between(_MOST_ANNOTATED):
        ax.figure.colorbar(mesh, ax=ax, format=text.ticks(percent), shrink=0.6)
    else:
        roomy = columns <= room_of(ax).letters_between(_MOST_ROOMY)
        digits = roomy + (high < (0.1 if percent else 10))
        size = "medium" if roomy else "small"
        for row, column in np.argwhere(np.isfinite(values)):
            written = text.figure(values[row, column], digits, percent)
            ink = style.ink_on(colours(scale(values[row, column])))
            written = written if roomy else written.rstrip("%")
            ax.text(column, row, written, ha="center", va="center", size=size, color=ink)
        label += ", in %" if percent and not roomy else ""
    style.caption(ax, label)
    return make_fit(ax)


def _grid(ax: Axes | None, rows: list[str], columns: list[str]) -> Axes:
    """Axes with named rows and columns. Columns whose names don't fit are lettered or slanted."""
    space = room_of(ax := style.axes(ax))
    room = max(space.letters_between(_LETTERS_ACROSS) // len(columns), 1)
    crowded = any(len(text.wrap(name, room)) > (2 if room > 6 else 1) for name in columns)
    crowded |= rows == columns and any(len(w) > room for n in columns for w in re.split(r"\W", n))
    if crowded and rows == columns:
        # Letters, since numbers would be taken for ranks.
        keys = (a + b for a in ["", *string.ascii_uppercase] for b in string.ascii_uppercase)
        columns, crowded = list(itertools.islice(itertools.cycle(keys), len(rows))), False
        rows = [f"{key}: {name}" for key, name in zip(columns, rows, strict=True)]
    letters = space.letters(26) if crowded else max(room, 4)
    heads = text.labels(columns, letters, 1 if crowded and space.lines < 30 else 3)
    pitch = 0.42 if len(rows) <= _MOST_ANNOTATED else 0.22
    ax = style.with_rows(ax, rows, pitch, 1.1 if crowded else 0.15, 30)
    many = len(columns) > space.letters(_MOST_ANNOTATED)
    ax.set_xticks(range(len(columns)), heads, size="x-small" if many else "medium")
    if crowded or len(columns) > space.letters(25):
        angle = 35 if len(columns) < space.letters(9) else 90
        for head in ax.get_xticklabels():
            head.set(rotation=angle, ha="right", va="center", rotation_mode="anchor", size="small")
    ax.tick_params(length=0)
    ax.grid(visible=False)
    ax.spines["bottom"].set_visible(False)
    return ax
