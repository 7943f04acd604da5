"""What the charts share: colours, labels and the look of their axes."""

import textwrap
import weakref
import zlib
from collections.abc import Iterable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, and then some of Paul Tol's "muted" set. Both were designed for
# colour-blind readers. The charts also name every mark, so none relies on colour alone.
PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9",
    "#332288", "#999933", "#882255", "#44AA99", "#117733", "#000000",
)  # fmt: skip
NEUTRAL = "#4A5568"
FAINT = "#E2E5E9"
WIDTH = 6.4

_RESERVED = ("heuristic", "greedy", "save-the-eight", "learned", "search", "random")
_LONGEST_LABEL = 26
_ours: weakref.WeakSet[Axes] = weakref.WeakSet()
"""Axes whose figures a chart may resize to suit its rows."""


def colours_for(names: Iterable[str]) -> dict[str, str]:
    """A colour for each name, which follows from the name unless another here has taken it."""
    unique = set(names)
    colours = {name: PALETTE[n] for n, name in enumerate(_RESERVED) if name in unique}
    spare = PALETTE[len(_RESERVED) :]
    for name in sorted(unique - colours.keys()):
        start = zlib.crc32(name.encode()) % len(spare)
        choices = [*spare[start:], *spare[:start], *PALETTE]
        colours[name] = min(choices, key=list(colours.values()).count)
    return colours


def shorten(name: object, limit: int = 2 * _LONGEST_LABEL - 6) -> str:
    """Cut the middle out of a long name: agents' names tend to differ at their ends."""
    text = str(name)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-(limit // 2) + 1 :]}"


def literal(text: str) -> str:
    """Text that matplotlib won't read as mathematics."""
    return text.replace("$", r"\$")


def label(name: object) -> str:
    """A name on one or two short lines."""
    lines = textwrap.wrap(shorten(name), _LONGEST_LABEL, break_on_hyphens=False)
    if len(lines) > 2:
        text = shorten(name)
        lines = [text[: len(text) // 2], text[len(text) // 2 :]]
    return literal("\n".join(lines))


def detached_axes() -> Axes:
    """Axes that pyplot doesn't know of, for charts that only get saved."""
    ax = Figure(layout="constrained").add_subplot()
    _ours.add(ax)
    return ax


def prepare(ax: Axes | None, height: float, grid: str | None, width: float = WIDTH) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(layout="constrained")[1]
        _ours.add(ax)
    if ax in _ours:
        ax.figure.figure.set_size_inches(width, min(height, 100))
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color("#9AA1AB")
    ax.tick_params(color="#9AA1AB")
    ax.set_axisbelow(True)
    if grid:
        ax.grid(axis="x" if grid == "x" else "y", color=FAINT)
    return ax


def with_rows(ax: Axes | None, names: Sequence[object], pitch: float, extra: float = 0) -> Axes:
    """Axes with a named row for each name, from the top down."""
    labels = [label(name) for name in names]
    pitch = max(pitch, 0.42) if any("\n" in each for each in labels) else pitch
    ax = prepare(ax, 1.0 + extra + pitch * len(names), "x")
    ax.set_yticks(range(len(names)), labels)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    return ax
