"""Filling in pages, and the pieces from which objects show themselves in a notebook."""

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
