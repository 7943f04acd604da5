"""Charts of something that changes along an axis."""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice, pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import ScaledTranslation

from cardsim.charts import style, text

_MARKERS = "osD^vP"
_DASHES = ("-", "--", ":", "-.")
_MOST_LINES_NAMED = 24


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
        name, place = reference
        guide = ax.plot(place)[0] if isinstance(place, pd.Series) else ax.axhline(place)
        guide.set(color=style.NEUTRAL, linestyle="--", linewidth=1)
        handles, names = [*handles, guide], [*names, name]
    if len(lines) <= _MOST_LINES_NAMED:
        style.legend(ax, {n: handle for n, handle in zip(names, handles, strict=True) if n})
    _mark_x(ax, sorted({place for table in lines.values() for place in table.index}), logarithmic)
    ax.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(text.ticks(percent))
    style.caption(ax, f"{x_label} (bands are 95% intervals)")
    ax.set_ylabel(text.literal("\n".join(text.wrap(y_label, 36))))
    return ax


def _mark_x(ax: Axes, places: Sequence[float], logarithmic: bool) -> None:
    first, last = places[0], places[-1]
    fit = len(places) * max(len(f"{place:g}") for place in places) <= 30
    if logarithmic and last >= 10 * first:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if last < 300 * first else (1,)))
        ax.xaxis.set_minor_formatter(NullFormatter())
    elif fit and all(b - a > (last - first) / 15 for a, b in pairwise(places)):
        ax.set_xticks(places)
    elif all(place == int(place) for place in places):
        ax.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True))
    ax.xaxis.set_major_formatter(EngFormatter(sep="") if last >= 10_000 else text.ticks(False))


def hand_sizes(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A stepped line for each seat, turn by turn."""
    ax = style.prepare(ax, 3.0, "y")
    agents = [str(name).rsplit(" (seat ", 1)[0] for name in table.columns]
    colours, handles = style.colours_for(agents), {}
    inks = [colours[agent] for agent in agents]
    if len(colours) < len(agents) or agents == list(table):  # Tell seats apart, not agents.
        inks = list(islice(cycle(style.PALETTE), len(agents)))
    for seat, (name, ink, dashes) in enumerate(zip(table, inks, _dashes(inks), strict=True)):
        sizes = table.iloc[:, seat]
        (line,) = ax.step(sizes.index, sizes, where="post", color=ink, linestyle=dashes)
        line.set(marker="o", markersize=4, markevery=[len(sizes) - 1], clip_on=False)
        # Nudge the lines apart, or equal hands would hide one another.
        nudge = (seat - (len(inks) - 1) / 2) * min(1.6, 6 / len(inks)) / 72
        line.set_transform(ax.transData + ScaledTranslation(0, nudge, ax.figure.dpi_scale_trans))
        handles[f"{name} (seat {seat})" if list(table).count(name) > 1 else str(name)] = line
    style.legend(ax, handles)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    ax.set(xlabel="Turn", ylabel="Cards in hand", ylim=(0, table.to_numpy().max() + 0.5))
    return ax
