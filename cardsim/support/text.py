"""Counts, figures and tables as plain text."""

import math
import re
from collections.abc import Mapping, Sequence

from cardsim.support.errors import brief


def plural(noun: str) -> str:
    return f"{noun}es" if noun.endswith("ch") else f"{noun}s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def listing(items: Sequence[str], joint: str = "and", most: int = 1000) -> str:
    """Items as in a sentence: "a, b and c", or with `most` of them, "a, b and 5 more"."""
    shown = [*items[:most], f"{len(items) - most} more"] if len(items) > most + 1 else items
    return f" {joint} ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def figure(value: float, is_rate: bool, signed: bool = False) -> str:
    if not math.isfinite(value):
        return "?"
    sign = "+" if signed else ""
    return f"{value:{sign}.2%}" if is_rate else f"{value:{sign},.2f}"


def share(rate: float) -> str:
    """A percentage that reads as zero only if it is."""
    return "<0.01%" if 0 < rate < 1e-4 else figure(rate, True)


def span(low: float, high: float, is_rate: bool, signed: bool = False) -> str:
    """An interval, with as many digits as keep its ends apart."""
    if not math.isfinite(high - low):
        return "unknown"
    sign, kind = "+" if signed else "", "%" if is_rate else "f"
    for digits in range(2, 12):
        ends = [f"{end:{sign},.{digits}{kind}}" for end in (low, high)]
        if len({float(end.rstrip("%").replace(",", "")) for end in ends}) == 2:
            break
    return " to ".join(ends)


def interval(low: float, high: float, is_rate: bool, signed: bool = False) -> str:
    """An interval in brackets, to follow its figure in a sentence."""
    return f"(95% interval {span(low, high, is_rate, signed)})"


def plain_table(columns: Mapping[str, Sequence[str]], labels: int) -> str:
    """Columns of text side by side: the first `labels` to the left, and figures to the right."""
    aligned = []
    for number, (title, cells) in enumerate(columns.items()):
        width = max(map(len, [title, *cells]))
        align = str.ljust if number < labels else str.rjust
        aligned.append([align(cell, width) for cell in [title, *cells]])
    return "\n".join("  ".join(row).rstrip() for row in zip(*aligned, strict=True))


def in_words(value: object) -> str:
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)


def is_a_printable_name(text: str) -> bool:
    """Whether it shows as one line of text. Emoji and some scripts need invisible joiners."""
    visible = re.sub("[\u200c\u200d\U000e0020-\U000e007f]", "", text)
    return bool(visible.strip()) and visible.isprintable()


def was_and_is(what: str, before: object, now: object) -> str:
    """A difference in words, with both values unless they would look alike."""
    if brief(before) == brief(now):
        return f"{what} has changed"
    return f"{what} was {brief(before)} and is now {brief(now)}"


def ordinal(number: int) -> str:
    """1st, 2nd, 3rd and so on."""
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
