"""Charts of estimates. Their tables have the columns `value`, `low` and `high`."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from cardsim.charts import style

Reference = tuple[str, float] | None
"""A line to compare with: its name and its place."""

_DIVERGING = LinearSegmentedColormap.from_list("gain", ["#D55E00", "#F7F7F7", "#0072B2"])
_SEQUENTIAL = LinearSegmentedColormap.from_list("amount", ["#F1F6FA", "#0072B2", "#06304A"])
_MARKERS = "osD^vP"
_MOST_ANNOTATED = 16
_MOST_LINES_NAMED = 20


def _figure(value: float, error: float, percent: bool) -> str:
    """A value with the digits that its error justifies."""
    if not math.isfinite(value):
        return "no data"
    scaled = error * (100 if percent else 1)
    digits = min(max(0, math.ceil(-math.log10(scaled))), 3) if 0 < scaled < math.inf else 1
    return f"{value:,.{digits}{'%' if percent else 'f'}}"


def intervals(
    table: pd.DataFrame,
    label: str,
    *,
    colours: Mapping[str, str] | None = None,
    reference: Reference = None,
    percent: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A dot for each row, with its interval."""
    ax = style.with_rows(ax, list(table.index), 0.34, 0.2 if reference else 0)
    figures = table[["value", "low", "high"]].to_numpy(float)
    error = (table["high"] - table["low"]).median() / 2
    for row, (name, (value, low, high)) in enumerate(zip(table.index, figures, strict=True)):
        colour = (colours or {}).get(name, style.NEUTRAL)
        if math.isfinite(high - low):
            ax.plot([low, high], [row, row], "-|", color=colour, linewidth=2, markersize=10)
        ax.plot(value, row, "o", color=colour, markersize=6)
        place = (1.02, row)
        text = _figure(value, error, percent)
        ax.annotate(
            text, place, xycoords=ax.get_yaxis_transform(), va="center", annotation_clip=False
        )
    if reference:
        ax.axvline(reference[1], color=style.NEUTRAL, linestyle="--", linewidth=1, zorder=1)
        top = ax.get_xaxis_transform()
        ax.text(
            reference[1],
            1.01,
            reference[0],
            transform=top,
            ha="center",
            va="bottom",
            color=style.NEUTRAL,
            size="small",
        )
    ax.margins(x=0.08)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if percent:
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set_xlabel(style.literal(f"{label}, with 95% intervals"), wrap=True)
    return ax


def bands(
    lines: Mapping[str, pd.DataFrame],
    x_label: str,
    y_label: str,
    *,
    colours: Mapping[str, str] | None = None,
    reference: Reference = None,
    percent: bool = False,
    logarithmic: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A line for each table, along its index, within the band of its intervals."""
    ax = style.prepare(ax, 3.6 + 0.12 * min(len(lines), _MOST_LINES_NAMED), "y")
    colours = colours or dict(zip(lines, style.PALETTE * len(lines), strict=False))
    handles = []
    for number, (name, table) in enumerate(lines.items()):
        table, colour = table.replace([np.inf, -np.inf], np.nan), colours.get(name, style.NEUTRAL)
        marker = _MARKERS[number % len(_MARKERS)]
        every = [len(table) - 1] if len(table) > 20 else None
        ax.fill_between(
            table.index, table["low"], table["high"], color=colour, alpha=0.18, linewidth=0
        )
        handles += ax.plot(
            table["value"], color=colour, marker=marker, markersize=4, markevery=every
        )
    if reference:
        handles.append(ax.axhline(reference[1], color=style.NEUTRAL, linestyle="--", linewidth=1))
    names = [*lines, *(reference[:1] if reference else ())]
    if any(names) and len(lines) <= _MOST_LINES_NAMED:
        labels = [style.label(name) for name in names]
        columns = 2 if max(map(len, labels)) > 18 else min(len(names), 3 + (len(names) == 4))
        ax.legend(
            handles,
            labels,
            ncols=columns,
            loc="lower left",
            bbox_to_anchor=(0, 1),
            frameon=False,
            fontsize="small",
        )
    places = sorted({place for table in lines.values() for place in table.index})
    if logarithmic:
        ax.set_xscale("log")
    elif len(places) <= 10 and np.diff(places).min(initial=np.inf) > (places[-1] - places[0]) / 15:
        ax.set_xticks(places)
    if places[-1] >= 1000:
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    if percent:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set_xlabel(style.literal(f"{x_label} (bands are 95% intervals)"))
    ax.set_ylabel(style.literal(y_label), wrap=True)
    return ax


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
    row_names, column_names = list(map(str, table.index)), list(map(str, table.columns))
    crowded = columns * max(map(len, column_names)) > 48
    if crowded and row_names == column_names:  # Number the rows, and head the columns by number.
        column_names = [str(n + 1) for n in range(columns)]
        row_names = [f"{n}. {name}" for n, name in zip(column_names, row_names, strict=True)]
        crowded = False
    ax = style.with_rows(ax, row_names, 0.42 if rows <= _MOST_ANNOTATED else 0.22, 0.9 * crowded)
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    if centre is not None:
        reach = max(high - centre, centre - low, 0.05)
        low, high = centre - reach, centre + reach
    scale = Normalize(low, high + 1e-12)
    colours = (_SEQUENTIAL if centre is None else _DIVERGING).with_extremes(bad="white")
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    mesh = ax.pcolormesh(*edges, values, cmap=colours, norm=scale, edgecolors="white", linewidth=1)
    if columns <= _MOST_ANNOTATED:
        digits = (columns <= 7) + (not percent and high < 10)
        for row, column in zip(*np.nonzero(np.isfinite(values)), strict=True):
            value = values[row, column]
            text = (
                f"{value * 100:.{digits}f}" + "%" * (columns <= 7)
                if percent
                else f"{value:,.{digits}f}"
            )
            dark = np.dot(colours(scale(value))[:3], (0.3, 0.59, 0.11)) < 0.5
            size = "medium" if columns <= 7 else "small"
            ax.text(
                column,
                row,
                text,
                ha="center",
                va="center",
                size=size,
                color="white" if dark else "black",
            )
    else:
        ax.figure.colorbar(mesh, ax=ax, format=PercentFormatter(1) if percent else None, shrink=0.6)
    labels = [style.literal(style.shorten(name, 24)) for name in column_names]
    ax.set_xticks(range(columns), labels, size="x-small" if columns > _MOST_ANNOTATED else "medium")
    if crowded or columns > 25:
        ax.set_xticks(
            range(columns),
            labels,
            rotation=35 if columns < 12 else 90,
            ha="right",
            rotation_mode="anchor",
        )
    ax.tick_params(length=0)
    ax.grid(visible=False)
    ax.spines["bottom"].set_visible(False)
    ax.set_xlabel(
        style.literal(label + (", in %" if percent and 7 < columns <= _MOST_ANNOTATED else "")),
        wrap=True,
    )
    return ax


def hand_sizes(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A stepped line for each seat, turn by turn."""
    ax = style.prepare(ax, 3.2 + 0.1 * table.shape[1], "y")
    agents = [str(name).rsplit(" (seat ", 1)[0] for name in table.columns]
    colours, handles = style.colours_for(agents), []
    for seat, agent in enumerate(agents):
        dashes = ("-", "--", ":", "-.")[agents[:seat].count(agent) % 4]
        sizes = table.iloc[:, seat]
        handles += ax.step(sizes.index, sizes, where="post", color=colours[agent], linestyle=dashes)
        ax.plot(
            sizes.index[-1], sizes.iloc[-1], "o", color=colours[agent], markersize=4, clip_on=False
        )
    labels = [style.label(name) for name in table.columns]
    ax.legend(
        handles,
        labels,
        ncols=2,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        frameon=False,
        fontsize="small",
    )
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Turn", ylabel="Cards in hand", ylim=(0, None))
    return ax
