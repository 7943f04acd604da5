"""Names and figures as the charts write them."""

import math
import re
import textwrap
from collections.abc import Iterable

from matplotlib.ticker import FuncFormatter

_LINE = 26
_MOST_LINES = 3
_AFTER_PUNCTUATION = re.compile(r"(?<=[(_=/:])")


def shorten(name: object, limit: int = 46) -> str:
    """Cut the middle out of a long name: agents' names tend to differ at their ends."""
    text = str(name)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-(limit // 2) + 1 :]}"


def literal(text: str) -> str:
    """Text that matplotlib won't read as mathematics."""
    return text.replace("$", r"\$")


def wrap(text: str, width: int) -> list[str]:
    """One line or more. A tab marks where a word that is too long may break, and is dropped."""
    words = (_AFTER_PUNCTUATION.sub("\t", w) if len(w) > width else w for w in text.split())
    lines = textwrap.wrap(" ".join(words), width, expand_tabs=False, replace_whitespace=False)
    return [line.replace("\t", "") for line in lines] or [""]


def labels(names: Iterable[object], width: int = _LINE, lines: int = _MOST_LINES) -> list[str]:
    """Each name on a few short lines. Names that were cut down to one text are numbered."""
    whole = [str(name) for name in names]
    cut = [_fit(name, width, lines) for name in whole]
    alike: dict[str, set[str]] = {}
    for name, text in zip(whole, cut, strict=True):
        alike.setdefault(text, set()).add(name)
    return [
        literal(f"{text} #{sorted(alike[text]).index(name) + 1}" if len(alike[text]) > 1 else text)
        for name, text in zip(whole, cut, strict=True)
    ]


def _fit(name: str, width: int, most: int) -> str:
    limit = width * most
    while len(lines := wrap(shorten(name, limit), width)) > most:
        limit -= 2
    return "\n".join(lines)


def figure(value: float, digits: int, percent: bool, signed: bool = False) -> str:
    if not math.isfinite(value):
        return "no data"
    text = f"{value:{'+' if signed else ''}z,.{digits}{'%' if percent else 'f'}}"
    return text.replace("-", "−")


def digits_for(error: float) -> int:
    """The decimals that an error of this size justifies."""
    return min(max(0, math.ceil(math.log10(3 / error))), 4) if 0 < error < math.inf else 1


def ticks(percent: bool) -> FuncFormatter:
    """Ticks with no more decimals than they have."""
    scale, unit = (100, "%") if percent else (1, "")
    return FuncFormatter(
        lambda value, _: f"{round(value * scale, 8):z,.10g}{unit}".replace("-", "−")
    )
