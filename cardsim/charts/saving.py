"""Pictures that cardsim makes by itself. None depends on the user's matplotlibrc."""

import io
import textwrap
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from cardsim.charts import style, text

# In SVG text stays text, so the reader's fonts supply whatever letters ours lack.
_SETTINGS: list[Any] = ["default", {"svg.fonttype": "none", "svg.hashsalt": "cardsim"}]


def saved(draw: Callable[[Axes], Axes], kind: str, **options: Any) -> tuple[bytes, Axes]:
    """A chart as the content of a file, and its axes. The options are those of `savefig`."""
    file = io.BytesIO()
    with matplotlib.style.context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        ax = draw(style.detached_axes())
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
