"""What the charts share: colours, legends, the look of their axes, and how they are saved."""

import io
import math
import textwrap
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import font_scalings
from matplotlib.typing import ColorType
from numpy.typing import NDArray

from cardsim.charts import text

# Okabe and Ito's colours, and then some of Paul Tol's "muted" set. Both were designed for
# colour-blind readers. The charts also name every mark, so none relies on colour alone.
PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9",
    "#332288", "#999933", "#882255", "#AA4499", "#117733", "#000000",
)  # fmt: skip
NEUTRAL = "#4A5568"
FAINT = "#E2E5E9"
CAPTION = 54
"""The letters in a line beneath the axes."""

_RESERVED = ("heuristic", "greedy", "save-the-eight", "learned", "search", "random")
_LINE = 0.16
"""The height of a line of text, in inches."""
_SMALLER = ("medium", "small", "x-small")
_AROUND_THE_ROWS = 5.5
"""The lines that a chart needs for its ticks, its caption and its margins."""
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
    return text.own_axes(Figure(layout="constrained"))


def axes(ax: Axes | None) -> Axes:
    """The user's axes, or new ones that pyplot shows."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return text.own_axes(plt.figure(layout="constrained"))


def prepare(ax: Axes | None, height: float, grid: str | None) -> Axes:
    text.set_height(ax := axes(ax), height)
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
    ax = axes(ax)
    around = _AROUND_THE_ROWS + extra / _LINE
    text.set_height(ax, 1, around + len(names))
    space = text.room_of(ax)
    lines_each = (space.lines - around) / len(names)
    for size in _SMALLER if space.across < 1 or lines_each < 3 else ["medium"]:  # Rather than cut.
        scale = font_scalings[size]
        most = int(min(max(lines_each / scale, 1), 3))
        labels = text.labels(names, round(space.letters(letters) / scale), most)
        if lines_each >= scale and "…" not in "".join(labels):
            break
    lines = max(label.count("\n") + 1 for label in labels)
    ax = prepare(ax, 1.0 + extra + max(pitch, _LINE * lines + 0.06) * len(names), "x")
    size = "small" if lines > 2 and size == "medium" else size
    ax.set_yticks(range(len(names)), labels, size=size, linespacing=1.2 if lines_each > 3 else 1)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    return ax


def caption(ax: Axes, words: str) -> None:
    """Say beneath the axes what they show."""
    letters = text.room_of(ax).letters_between(CAPTION)
    lines = [line for part in words.split("\n") for line in text.wrap(part, letters)]
    ax.set_xlabel(text.literal("\n".join(lines)))
    text.add_lines(ax, len(lines) - 1)


def legend(ax: Axes, handles: Mapping[str, Artist], letters: int = 84) -> None:
    """A key above the axes, in as many columns as fit within about that many `letters`."""
    if not handles:
        return
    space = text.room_of(ax)
    letters, is_low = space.letters(letters), space.lines < 20 + 2 * len(handles)
    labels = text.labels(handles, letters // 2 if is_low else letters // 2 - 8, 1 if is_low else 3)
    longest = max(len(line) for label in labels for line in label.split("\n"))
    rows = math.ceil(len(labels) / (max(letters // (longest + (0 if is_low else 7)), 1)))
    ax.legend(
        handles.values(),
        labels,
        ncols=math.ceil(len(labels) / rows),
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        frameon=False,
        fontsize="x-small" if is_low else "small",
        columnspacing=1.2,
        handlelength=1.2 if is_low else 2,
        labelspacing=0.2 if is_low else 0.5,
        handletextpad=0.5,
    )
    text.add_lines(ax, rows * max(label.count("\n") + 1 for label in labels))


def say_empty(ax: Axes) -> None:
    ax.text(0.5, 0.5, "no data", transform=ax.transAxes, ha="center", va="center", color=NEUTRAL)


# In SVG text stays text, so the reader's fonts supply whatever letters ours lack.
_SETTINGS: list[Any] = ["default", {"svg.fonttype": "none", "svg.hashsalt": "cardsim"}]


def saved(draw: Callable[[Axes], Axes], kind: str, **options: Any) -> tuple[bytes, Axes]:
    """A chart as the content of a file, and its axes. The options are those of `savefig`."""
    file = io.BytesIO()
    with matplotlib.style.context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        ax = draw(detached_axes())
        ax.figure.figure.savefig(file, format=kind, **options)
    return file.getvalue(), ax


def frame(words: str) -> NDArray[np.uint8]:
    """Lines of text as a frame of a video: 480 rows of 640 pixels, each red, green and blue."""

    def draw(ax: Axes) -> Axes:
        lines = (textwrap.fill(line, 60, subsequent_indent="    ") for line in words.splitlines())
        written = text.literal("\n".join(lines))
        ax.text(0, 1, written, va="top", family="monospace", size=12, in_layout=False)
        ax.set_axis_off()
        return ax

    return np.frombuffer(saved(draw, "rgba")[0], np.uint8).reshape(480, 640, 4)[:, :, :3].copy()
