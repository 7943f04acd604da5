"""Charts of something that changes along an axis."""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice, pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import ScaledTranslation

from cardsim.charts import style, text
from cardsim.charts.room import make_fit, room_of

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
