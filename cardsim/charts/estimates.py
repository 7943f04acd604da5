"""Charts of estimates: as dots with intervals, as bands along an axis, and as heat maps."""

import itertools
import math
import re
import string
from collections.abc import Mapping, Sequence
from itertools import cycle, islice, pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import ScaledTranslation

from cardsim.charts import style, text
from cardsim.charts.text import make_fit, room_of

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
    reach: float = 0.15,
    percent: bool = False,
    texts: pd.DataFrame | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A heat map with its figures written in, or else `texts`.

    With `centre`, the colours diverge from there, and take at least `reach` to their deepest.
    """
    values, (rows, columns) = table.to_numpy(float), table.shape
    ax = _grid(ax, list(map(str, table.index)), list(map(str, table.columns)))
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0, 1)
    if centre is not None:
        reach = max(high - centre, centre - low, reach)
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
        size = "medium" if roomy else "small" if texts is None else "x-small"
        for row, column in np.argwhere(np.isfinite(values)):
            written = text.figure(values[row, column], digits, percent)
            ink = style.ink_on(colours(scale(values[row, column])))
            written = written if roomy else written.rstrip("%")
            written = written if texts is None else str(texts.iloc[row, column])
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


_MARKERS = "osD^vP"
_DASHES = ("-", "--", ":", "-.")
_MOST_LINES_NAMED = 24
_ROWS_OF_SCORES = 2


def _dashes(colours: Sequence[str]) -> list[str]:
    """Patterns that tell apart the lines of one colour."""
    return [_DASHES[colours[:n].count(colour) % len(_DASHES)] for n, colour in enumerate(colours)]


def bands(
    lines: Mapping[str, pd.DataFrame],
    x_label: str,
    y_label: str,
    *,
    colours: Mapping[str, str] | None = None,
    reference: "tuple[str, float | pd.Series[float]] | None" = None,
    percent: bool = False,
    logarithmic: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A line for each table's `value` along its index, in a band from `low` to `high`."""
    ax = style.prepare(ax, 3.4, "y")
    colours = colours or dict(zip(lines, cycle(style.PALETTE)))
    inks, handles = [colours.get(name, style.NEUTRAL) for name in lines], []
    alpha = 0.2 if len(lines) <= 5 else 0.08
    for table, ink, dashes, marker in zip(lines.values(), inks, _dashes(inks), cycle(_MARKERS)):
        table = table[["value", "low", "high"]].astype(float).replace([np.inf, -np.inf], np.nan)
        ax.fill_between(table.index, table["low"], table["high"], color=ink, alpha=alpha, lw=0)
        if len(table) == 1:
            ax.vlines(table.index, table["low"], table["high"], color=ink, alpha=0.5)
        marked = [len(table) - 1] if len(table) > 20 else None
        handles += ax.plot(
            table["value"], color=ink, linestyle=dashes, marker=marker, ms=4, markevery=marked
        )
    if all(table["value"].isna().all() for table in lines.values()):
        style.say_empty(ax)
    names = list(lines)
    if reference:
        name, level = reference
        guide = ax.plot(level)[0] if isinstance(level, pd.Series) else ax.axhline(level)
        guide.set(color=style.NEUTRAL, linestyle="--", linewidth=1)
        handles, names = [*handles, guide], [*names, name]
    if len(lines) <= _MOST_LINES_NAMED:
        style.legend(ax, {n: handle for n, handle in zip(names, handles, strict=True) if n})
    _mark_x(ax, sorted({x for table in lines.values() for x in table.index}), logarithmic)
    ax.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(text.ticks(percent))
    style.caption(ax, f"{x_label} (bands are 95% intervals)")
    ax.set_ylabel(text.literal("\n".join(text.wrap(y_label, room_of(ax).letters_up(36)))))
    return make_fit(ax)


def _mark_x(ax: Axes, xs: Sequence[float], logarithmic: bool) -> None:
    first, last = xs[0], xs[-1]
    fit = len(xs) * max(len(f"{x:g}") for x in xs) <= room_of(ax).letters(30)
    if logarithmic and last >= 10 * first:
        ax.set_xscale("log")
        is_short = last < 300 ** room_of(ax).across * first
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_short else (1,)))
        ax.xaxis.set_minor_formatter(NullFormatter())
    elif fit and all(b - a > (last - first) / 15 for a, b in pairwise(xs)):
        ax.set_xticks(xs)
    elif all(x == int(x) for x in xs):
        ax.xaxis.set_major_locator(room_of(ax).ticks(8, integer=True))
    ax.xaxis.set_major_formatter(EngFormatter(sep="") if last >= 10_000 else text.ticks(False))


def hand_sizes(
    table: pd.DataFrame, scores: pd.DataFrame | None = None, *, ax: Axes | None = None
) -> Axes:
    """A stepped line for each seat, turn by turn.

    For a match, `scores` has the seats' points after each hand, indexed by the hand's last row.
    """
    ax = style.prepare(ax, 3.0 if scores is None else 4.0, "y")
    agents = [str(name).rsplit(" (seat ", 1)[0] for name in table.columns]
    colours, handles = style.colours_for(agents), {}
    inks = [colours[agent] for agent in agents]
    if len(colours) < len(agents) or agents == list(table):  # Tell seats apart, not agents.
        inks = list(islice(cycle(style.PALETTE), len(agents)))
    for seat, (name, ink, dashes) in enumerate(zip(table, inks, _dashes(inks), strict=True)):
        sizes = table.iloc[:, seat]
        (line,) = ax.step(sizes.index, sizes, where="post", color=ink, linestyle=dashes)
        line.set(marker="o", markersize=4, markevery=[len(sizes) - 1], clip_on=False)
        line.set_linewidth(line.get_linewidth() / (2 if len(sizes) > 300 else 1))
        # Nudge the lines apart, or equal hands would hide one another.
        nudge = (seat - (len(inks) - 1) / 2) * min(1.6, 6 / len(inks)) / 72
        line.set_transform(ax.transData + ScaledTranslation(0, nudge, ax.figure.dpi_scale_trans))
        label = f"{name} (seat {seat})" if list(table).count(name) > 1 else str(name)
        handles[label if scores is None else f"{label}: {scores.to_numpy()[-1, seat]}"] = line
    style.legend(ax, handles)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(room_of(ax).ticks(8, integer=True, min_n_ticks=1))
    most = table.to_numpy().max() + 0.5
    ax.set(xlabel="Turn", ylabel="Cards in hand", ylim=(0, most))
    if scores is not None:
        _mark_hands(ax, scores, inks, most)
    return make_fit(ax)


def _mark_hands(ax: Axes, scores: pd.DataFrame, inks: Sequence[str], most: float) -> None:
    """Shade every second hand. Above its end, write its winner's new total, where that fits."""
    ends, gains = list(scores.index), scores.diff().fillna(scores).to_numpy()
    letter = (ends[-1] + 1) / room_of(ax).letters(80)
    free_from = [-np.inf] * _ROWS_OF_SCORES
    for hand, (start, end) in enumerate(pairwise([-1, *ends])):
        if hand % 2:
            ax.axvspan(start + 1, end + 1, color=style.FAINT, alpha=0.6, linewidth=0, zorder=0)
        seat, middle = int(gains[hand].argmax()), (start + end) / 2 + 1
        written = str(scores.iloc[hand, seat])
        reach = letter * (len(written) + 1) / 2
        rows = [row for row, free in enumerate(free_from) if free <= middle - reach]
        if gains[hand].any() and rows:
            free_from[rows[0]] = middle + reach
            anchor = (middle, 1), (0, -2 - 10 * rows[0]), ax.get_xaxis_transform(), "offset points"
            ax.annotate(written, *anchor, ha="center", va="top", size="small", color=inks[seat])
    ax.set_ylim(0, most * 1.25)
    style.caption(ax, "Turn (above each hand, its winner's new score)")
