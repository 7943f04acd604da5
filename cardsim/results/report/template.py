"""The parts that every page is made of, and the filling in of `page.html`."""

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.axes import Axes

from cardsim import charts
from cardsim.runs.planning.plan import Entrant
from cardsim.support.version import __version__


@dataclass
class Picture:
    source: str
    description: str


@dataclass
class Section:
    title: str
    text: str = ""
    pictures: list[Picture] = field(default_factory=list)
    table: Mapping[str, Sequence[str]] | None = None
    labels: int = 1
    """How many of the table's columns are names and not figures."""


def draw_picture(draw: Callable[[Axes], Axes]) -> Picture:
    content, ax = charts.saved(draw, "svg", metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"
    return Picture(source, f"Chart: {ax.get_ylabel()} {ax.get_xlabel()}".replace("\n", " "))


def by_description(entrants: Iterable[Entrant]) -> dict[str, list[str]]:
    """The agents under their descriptions, which the variants of one agent share."""
    described: dict[str, list[str]] = {}
    for name, text in {each.agent: each.description for each in entrants}.items():
        described.setdefault(text, []).append(name)
    return described


def fill_page(**values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(version=__version__, zip=zip, **values)
