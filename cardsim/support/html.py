"""Filling in pages, drawing cards, and the pieces from which objects show themselves in a notebook.

The styles are inline, since a notebook has no sheet of ours.
"""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

from cardsim.support.version import __version__

_NO_MATHS = "tex2jax_ignore mathjax_ignore"
"""Keeps MathJax, old and new, from reading the dollars in a name as mathematics."""


def fill(template: Path, **values: Any) -> str:
    """A page from a Jinja template. Every value is escaped, unless the template says `safe`."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template.parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template.name).render(version=__version__, zip=zip, **values)


def panel(title: str, rows: Iterable[tuple[str, str]], above: str = "") -> str:
    """A titled table of labels (text) and values (HTML), with any HTML `above` it."""
    cell = 'style="text-align:left;vertical-align:top"'
    body = "".join(
        f"<tr><th {cell}>{escape(label)}</th><td {cell}>{value}</td></tr>" for label, value in rows
    )
    return titled(title, f"{above}<table>{body}</table>")


def sheet(title: str, columns: Mapping[str, Sequence[str]], names: int) -> str:
    """A titled table. Its first columns are `names`, and the others are figures."""

    def row(tag: str, cells: Iterable[str]) -> str:
        parts = (
            f'<{tag} style="text-align:left">{escape(cell)}</{tag}>'
            if index < names
            else f"<{tag}>{escape(cell).replace('+/-', '±')}</{tag}>"
            for index, cell in enumerate(cells)
        )
        return f"<tr>{''.join(parts)}</tr>"

    body = "".join(row("td", cells) for cells in zip(*columns.values(), strict=True))
    return titled(title, f"<table><thead>{row('th', columns)}</thead><tbody>{body}</tbody></table>")


def paragraphs(texts: Iterable[str]) -> str:
    return "".join(f'<p class="{_NO_MATHS}">{escape(text)}</p>' for text in texts)


def titled(title: str, body: str) -> str:
    heading = f"<p><strong>{escape(title)}</strong></p>" if title else ""
    return f'<div class="{_NO_MATHS}">{heading}{body}</div>'


SYMBOLS = {"clubs": "♣", "diamonds": "♦", "hearts": "♥", "spades": "♠"}
_SHAPES = "●▲■★"
"""For any other suit, by its number. So suits differ by more than colour."""
_BLACK, _RED, _WHITE = "#1a1a1a", "#c1121f", "#fff"
_INKS = {"clubs": _BLACK, "diamonds": _RED, "hearts": _RED, "spades": _BLACK}
_OTHER_INKS = (_RED, "#00754f", "#0062a3", "#8f6b00")
_FILLS = {"red": _RED, "green": "#00754f", "blue": "#0062a3", "yellow": "#f4c430"}
_CARD = (
    "display:inline-flex;flex-direction:column;align-items:center;justify-content:center;"
    "box-sizing:border-box;width:2.5em;height:3.4em;margin:.08em;padding:.1em;overflow:hidden;"
    "vertical-align:middle;border:1px solid #8a919c;border-radius:.3em;text-align:center;"
    "font-family:system-ui,sans-serif;font-weight:700;line-height:1.05;overflow-wrap:anywhere;"
    "white-space:normal;print-color-adjust:exact;-webkit-print-color-adjust:exact"
)
_FACE_SIZES = {2: 1.15, 3: 0.9, 4: 0.78, 6: 0.63}
"""In em, by the most letters that a word of the face may have."""
_SMALLEST = 0.48
_AS_PRINTED = {
    "draw-2": "+2", "d2": "+2", "wild-draw-4": "wild +4", "drink-4-wild": "wild +4", "reverse": "⇄",
    "u-turn": "⇄", "uturn": "⇄",
}  # fmt: skip
"""Faces whose names are too long for a small card."""


def _colours(suit: str | None, number: int) -> str:
    if suit is None:
        return f"color:{_WHITE};background:{_BLACK}"
    if suit in _FILLS:
        return f"color:{_BLACK if suit == 'yellow' else _WHITE};background:{_FILLS[suit]}"
    return f"color:{_INKS.get(suit, _OTHER_INKS[number])};background:{_WHITE}"


def _symbol(suit: str, number: int) -> str:
    return SYMBOLS.get(suit, _SHAPES[number])


def card(name: str, face: str, suit: str | None, suit_number: int) -> str:
    words = _AS_PRINTED.get(face, face).replace("-", " ").split() or [face]
    letters = max(map(len, words)) if len(words) == 1 else max(*map(len, words), 4)
    size = next((em for most, em in _FACE_SIZES.items() if letters <= most), _SMALLEST)
    size = _SMALLEST if len(face) > 14 else size
    parts = f'<span style="font-size:{size}em">{escape(" ".join(words))}</span>'
    if suit is not None:
        parts += f'<span style="font-size:1.15em">{_symbol(suit, suit_number)}</span>'
    label = f'role="img" aria-label="{escape(name)}" title="{escape(name)}"'
    return f'<span style="{_colours(suit, suit_number)};{_CARD}" {label}>{parts}</span>'


def back() -> str:
    stripes = "repeating-linear-gradient(45deg,#33475b 0 .2em,#4d6580 .2em .4em)"
    return f'<span style="background:{stripes};{_CARD}" role="img" aria-label="hidden card"></span>'


def suit(name: str, number: int) -> str:
    return badge(f"{_symbol(name, number)} {name}", _colours(name, number))


def badge(text: str, colours: str = _colours("spades", 0)) -> str:
    """A suit, or a move that is no card."""
    style = (
        f"{colours};display:inline-block;margin:.08em;padding:.1em .45em;border:1px solid #8a919c;"
        "border-radius:1em;font-weight:600;vertical-align:middle;print-color-adjust:exact"
    )
    return f'<span style="{style}">{escape(text)}</span>'
