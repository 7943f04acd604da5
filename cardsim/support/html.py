"""The pieces of HTML from which objects show themselves in a notebook."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

_NO_MATHS = "tex2jax_ignore mathjax_ignore"
"""Keeps MathJax, old and new, from reading the dollars in a name as mathematics."""
_SUIT_COLOURS = {
    "hearts": "#c1121f",
    "diamonds": "#c1121f",
    "red": "#c1121f",
    "green": "#00754f",
    "blue": "#0062a3",
    "yellow": "#8f6b00",
}


def chip(text: str, suit: str | None) -> str:
    """A card or a suit in its colour, on white so that it reads in dark themes too."""
    style = (
        f"color:{_SUIT_COLOURS.get(suit or '', '#1a1a1a')};background:#fff;font-weight:600;"
        "border:1px solid #bbb;border-radius:4px;padding:0 4px;white-space:nowrap;"
        "display:inline-block;margin:1px 0"
    )
    return f'<span style="{style}">{escape(text)}</span>'


def panel(title: str, rows: Iterable[tuple[str, str]]) -> str:
    """A titled table of labels (text) and values (HTML)."""
    cell = 'style="text-align:left;vertical-align:top"'
    body = "".join(
        f"<tr><th {cell}>{escape(label)}</th><td {cell}>{value}</td></tr>" for label, value in rows
    )
    return _titled(title, f"<table>{body}</table>")


def sheet(
    title: str, columns: Mapping[str, Sequence[str]], notes: Iterable[str], names: int = 0
) -> str:
    """A titled table, and notes below. It has `names`, or names up to `agent`, then figures."""
    names = list(columns).index("agent") + 1 if "agent" in columns else names

    def row(tag: str, cells: Iterable[str]) -> str:
        parts = (
            f'<{tag} style="text-align:left">{escape(cell)}</{tag}>'
            if index < names
            else f"<{tag}>{escape(cell).replace('+/-', '±')}</{tag}>"
            for index, cell in enumerate(cells)
        )
        return f"<tr>{''.join(parts)}</tr>"

    body = "".join(row("td", cells) for cells in zip(*columns.values(), strict=True))
    table = f"<table><thead>{row('th', columns)}</thead><tbody>{body}</tbody></table>"
    return _titled(title, table + paragraphs(notes))


def paragraphs(texts: Iterable[str]) -> str:
    return "".join(f'<p class="{_NO_MATHS}">{escape(text)}</p>' for text in texts)


def _titled(title: str, body: str) -> str:
    heading = f"<p><strong>{escape(title)}</strong></p>"
    return f'<div class="{_NO_MATHS}">{heading}{body}</div>'
