"""Charts of how often each value came up. Their series give a count for each whole number."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from cardsim.charts import style, text
from cardsim.charts.text import make_fit, room_of

Counts: TypeAlias = "pd.Series[int]"

_SHOWN = 0.99
"""The share of the values that the axis reaches. A long tail would flatten all the rest."""
_MOST_BINS = 50


def _quantile(counts: Counts, share: float) -> float:
    if not len(counts):
        return 0
    running = counts.sort_index().cumsum()
    return float(running.index[int(running.searchsorted(share * running.iloc[-1]))])


def _edges(end: float) -> NDArray[Any]:
    """Bins of a whole width, which gives each as many possible values."""
    width = int(end // _MOST_BINS) + 1
    return np.arange(0, max(end, 3) + width + 1, width) - 0.5


def _shares(counts: Counts, edges: NDArray[Any]) -> NDArray[Any]:
    binned = np.histogram(counts.index.to_numpy(float), edges, weights=counts.to_numpy(float))[0]
    return np.asarray(binned / max(counts.sum(), 1))


def _finish(ax: Axes, label: str, edges: NDArray[Any], counts: Counts) -> None:
    """Mark the axis, and own up to the values that it leaves out."""
    beyond = counts[counts.index > edges[-1]]
    if len(beyond):
        label += f"\n({beyond.sum() / counts.sum():.1%} lie beyond, up to {beyond.index.max():,})"
    ax.set_xlim(edges[0], edges[-1])
    ax.xaxis.set_major_locator(room_of(ax).ticks(8, integer=True))
    style.caption(ax, label)


def histogram(counts: Counts, label: str, *, ax: Axes | None = None) -> Axes:
    """One distribution, with its median and its mean."""
    ax = style.prepare(ax, 3.0, "y")
    edges = _edges(_quantile(counts, _SHOWN))
    shares, mean = _shares(counts, edges), np.average(counts.index.to_numpy(), weights=counts)
    ax.stairs(shares, edges, fill=True, color="#8FA6BC")
    median = _quantile(counts, 0.5)
    ax.axvline(median, color="black", linewidth=1, label=f"median {median:,.0f}")
    ax.axvline(mean, color="black", linewidth=1, linestyle="--", label=f"mean {mean:,.1f}")
    ax.legend(frameon=False)
    ax.set_ylabel("Share")
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(text.ticks(percent=True))
    _finish(ax, label, edges, counts)
    return make_fit(ax)


def ridges(
    rows: Mapping[str, Counts], label: str, *, colours: Mapping[str, str], ax: Axes | None = None
) -> Axes:
    """A distribution in each row, all on one scale, with a tick at each median."""
    ax = style.with_rows(ax, list(rows), 0.5)
    edges = _edges(max(_quantile(counts, _SHOWN) for counts in rows.values()))
    shares = {name: _shares(counts, edges) for name, counts in rows.items()}
    tallest = max(max(each.max() for each in shares.values()), 1e-9)
    for row, (name, counts) in enumerate(rows.items()):
        floor = row + 0.4
        heights = floor - 0.85 * shares[name] / tallest
        ax.stairs(heights, edges, baseline=floor, fill=True, color=colours[name], alpha=0.75)
        ax.axhline(floor, color=style.FAINT, linewidth=0.8, zorder=0)
        if len(counts):
            ax.vlines(_quantile(counts, 0.5), floor - 0.85, floor, color="black", linewidth=1)
    if not any(map(len, rows.values())):
        style.say_empty(ax)
    ax.set_ylim(len(rows) - 0.5, -0.6)
    _finish(ax, f"{label}, with medians", edges, pd.concat(list(rows.values())))
    return make_fit(ax)


def stacks(table: pd.DataFrame, label: str, *, ax: Axes | None = None) -> Axes:
    """A bar for each row, made up of its columns, with the total beside it."""
    ax = style.with_rows(ax, list(table.index), 0.38)
    totals = table.sum(axis=1)
    narrowest = 3.5 * totals.max() / room_of(ax).letters_between(style.CAPTION)
    left, handles = np.zeros(len(table)), {}
    for column, colour in zip(table, style.PALETTE, strict=False):
        widths = table[column].fillna(0).to_numpy()
        if widths.any():
            bars = ax.barh(range(len(table)), widths, 0.7, left, color=colour, edgecolor="white")
            figures = [f"{width:.1f}" if width > narrowest else "" for width in widths]
            ink = style.ink_on(colour)
            ax.bar_label(bars, figures, label_type="center", size="small", color=ink)
            handles[str(column)] = bars[0]
            left += widths
    for row, total in enumerate(totals):
        ax.text(1.02, row, f"{total:,.1f}", transform=ax.get_yaxis_transform(), va="center")
    style.legend(ax, handles, 66)
    ax.set_xlim(0, totals.max() * 1.01 or 1)
    ax.xaxis.set_major_locator(room_of(ax).ticks(6))
    style.caption(ax, label)
    return make_fit(ax)


def ranked_shares(counts: pd.DataFrame, label: str, *, ax: Axes | None = None) -> Axes:
    """A bar for each row, split among columns that run from the best to the worst."""
    ax = style.with_rows(ax, list(counts.index), 0.38)
    table = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    narrowest = 4.5 / room_of(ax).letters_between(style.CAPTION)
    shades = colormaps["RdBu_r"](np.linspace(0.12, 0.88, table.shape[1]))
    left, handles = np.zeros(len(table)), {}
    for column, colour in zip(table, map(to_hex, shades), strict=True):
        widths = table[column].to_numpy()
        bars = ax.barh(range(len(table)), widths, 0.7, left, color=colour, edgecolor="white")
        figures = [f"{width:.0%}" if width > narrowest else "" for width in widths]
        ax.bar_label(bars, figures, label_type="center", size="small", color=style.ink_on(colour))
        handles[str(column)] = bars[0]
        left += widths
    style.legend(ax, handles, 66)
    ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter(text.ticks(percent=True))
    style.caption(ax, label)
    return make_fit(ax)
