"""Charts of how often each value came up. Their series give a count for each whole number."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from cardsim.charts import style

Counts: TypeAlias = "pd.Series[int]"

_SHOWN = 0.99
"""The share of the values that the axis reaches. A long tail would flatten all the rest."""
_MOST_BINS = 50


def _quantile(counts: Counts, share: float) -> float:
    running = counts.sort_index().cumsum()
    return (
        float(running.index[int(running.searchsorted(share * running.iloc[-1]))])
        if len(counts)
        else 0
    )


def _edges(end: float) -> NDArray[Any]:
    """Bins of a whole width, which gives each as many possible values."""
    width = int(end // _MOST_BINS) + 1
    return np.arange(0, max(end, 3) + width + 1, width) - 0.5


def _shares(counts: Counts, edges: NDArray[Any]) -> NDArray[Any]:
    binned = np.histogram(counts.index.to_numpy(float), edges, weights=counts.to_numpy(float))[0]
    return np.asarray(binned / max(counts.sum(), 1))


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
    beyond = counts[counts.index > edges[-1]]
    if len(beyond):
        label += f" ({beyond.sum() / counts.sum():.1%} lie beyond, up to {beyond.index.max():,})"
    ax.set(xlabel=label, ylabel="Share", xlim=(edges[0], edges[-1]))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def ridges(
    rows: Mapping[str, Counts], label: str, *, colours: Mapping[str, str], ax: Axes | None = None
) -> Axes:
    """A distribution in each row, all on one scale, with a tick at each median."""
    ax = style.with_rows(ax, list(rows), 0.5, 0.15)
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
    ax.set_xlim(edges[0], edges[-1])
    ax.set_ylim(len(rows) - 0.5, -0.6)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    ax.set_xlabel(f"{label}\n(lines mark medians; the top 1% may lie beyond)")
    return ax


def stacks(table: pd.DataFrame, label: str, *, ax: Axes | None = None) -> Axes:
    """A bar for each row, made up of its columns."""
    ax = style.with_rows(ax, list(table.index), 0.38, 0.6)
    left, longest = np.zeros(len(table)), table.sum(axis=1).max()
    for column, colour in zip(table, style.PALETTE, strict=False):
        widths = table[column].fillna(0).to_numpy()
        if widths.any():
            bars = ax.barh(
                range(len(table)), widths, 0.7, left, color=colour, edgecolor="white", label=column
            )
            light = colour in ("#E69F00", "#56B4E9", "#CC79A7", "#999933")
            figures = [f"{width:.1f}" if width > 0.07 * longest else "" for width in widths]
            ax.bar_label(
                bars,
                figures,
                label_type="center",
                size="small",
                color="black" if light else "white",
            )
            left += widths
    if left.any():
        ax.legend(
            ncols=3, loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize="small"
        )
    ax.set_xlabel(label)
    return ax
