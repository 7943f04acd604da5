"""What the charts share: colours, legends and the look of their axes."""

import math
import weakref
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.typing import ColorType

from cardsim.charts import text

# Okabe and Ito's colours, and then some of Paul Tol's "muted" set. Both were designed for
# colour-blind readers. The charts also name every mark, so none relies on colour alone.
PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9",
    "#332288", "#999933", "#882255", "#AA4499", "#117733", "#000000",
)  # fmt: skip
NEUTRAL = "#4A5568"
FAINT = "#E2E5E9"
WIDTH = 6.4
CAPTION = 54
"""The letters in a line beneath the axes."""

_RESERVED = ("heuristic", "greedy", "save-the-eight", "learned", "search", "random")
_LINE = 0.16
"""The height of a line of text, in inches."""
_ours: weakref.WeakSet[Axes] = weakref.WeakSet()
"""Axes whose figures a chart may resize to suit its rows."""
_given: ContextVar[dict[str, str] | None] = ContextVar("given", default=None)
_given_in_this_process: dict[str, str] = {}


def colours_for(names: Iterable[str]) -> dict[str, str]:
    """A colour for each name: the one that it had before, unless another here has that too.

    A new name's colour follows from the name, but avoids those that are taken.
    """
    given = _given_in_this_process if (own := _given.get()) is None else own
    unique = set(names)
    colours = {name: PALETTE[n] for n, name in enumerate(_RESERVED) if name in unique}
    for name, colour in given.items():
        if name in unique and colour not in colours.values():
            colours[name] = colour
    spare = PALETTE[len(_RESERVED) :]
    for name in sorted(unique - colours.keys()):
        start = zlib.crc32(name.encode()) % len(spare)
        choices = sorted([*spare[start:], *spare[:start]], key=list(given.values()).count)
        colours[name] = min([*choices, *PALETTE], key=list(colours.values()).count)
        given.setdefault(name, colours[name])
    return colours


@contextmanager
def colours_afresh() -> Iterator[None]:
    """Within this, colours don't depend on what was drawn before, nor bear on what comes after."""
    token = _given.set({})
    try:
        yield
    finally:
        _given.reset(token)


def ink_on(background: ColorType) -> str:
    """Black or white, whichever reads better."""
    red, green, blue = to_rgb(background)
    return "white" if 0.3 * red + 0.59 * green + 0.11 * blue < 0.5 else "black"


def detached_axes() -> Axes:
    """Axes that pyplot doesn't know of, for charts that only get saved."""
    ax = Figure(layout="constrained").add_subplot()
    _ours.add(ax)
    return ax


def prepare(ax: Axes | None, height: float, grid: str | None) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(layout="constrained")[1]
        _ours.add(ax)
    if ax in _ours:
        ax.figure.figure.set_size_inches(WIDTH, min(height, 100))
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color("#9AA1AB")
    ax.tick_params(color="#9AA1AB")
    ax.set_axisbelow(True)
    if grid:
        ax.grid(axis="x" if grid == "x" else "y", color=FAINT)
    return ax


def with_rows(
    ax: Axes | None, names: Sequence[object], pitch: float, extra: float = 0, letters: int = 26
) -> Axes:
    """Axes with a named row for each name, from the top down."""
    labels = text.labels(names, letters)
    lines = max(label.count("\n") + 1 for label in labels)
    ax = prepare(ax, 1.0 + extra + max(pitch, _LINE * lines + 0.06) * len(names), "x")
    ax.set_yticks(range(len(names)), labels, size="small" if lines > 2 else "medium")
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    return ax


def caption(ax: Axes, words: str) -> None:
    """Say beneath the axes what they show."""
    lines = [line for part in words.split("\n") for line in text.wrap(part, CAPTION)]
    ax.set_xlabel(text.literal("\n".join(lines)))
    _grow(ax, _LINE * (len(lines) - 1))


def legend(ax: Axes, handles: Mapping[str, Artist], letters: int = 84) -> None:
    """A key above the axes, in as many columns as fit within about that many `letters`."""
    if not handles:
        return
    labels = text.labels(handles, letters // 2 - 8)
    longest = max(len(line) for label in labels for line in label.split("\n"))
    rows = math.ceil(len(labels) / (letters // (longest + 7)))
    ax.legend(
        handles.values(),
        labels,
        ncols=math.ceil(len(labels) / rows),
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        frameon=False,
        fontsize="small",
        columnspacing=1.2,
        handletextpad=0.5,
    )
    _grow(ax, _LINE * rows * max(label.count("\n") + 1 for label in labels))


def say_empty(ax: Axes) -> None:
    ax.text(0.5, 0.5, "no data", transform=ax.transAxes, ha="center", va="center", color=NEUTRAL)


def _grow(ax: Axes, inches: float) -> None:
    if ax in _ours:
        ax.figure.figure.set_figheight(ax.figure.figure.get_figheight() + inches)
