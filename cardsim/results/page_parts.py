"""The parts that every page is made of, and the filling in of the templates."""

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes

from cardsim import charts
from cardsim.rules import Rules
from cardsim.rules.positions import Example
from cardsim.rules.words import sections as rule_sections
from cardsim.runs.planning.plan import Entrant
from cardsim.support import html

_INCHES = 4.8
"""The width of a chart. A phone can then show its labels at a size that can be read."""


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
    examples: Sequence[Example] = ()
    sentences: Sequence[str] = ()
    is_folded: bool = False
    terms: Mapping[str, str] | None = None
    picker: Mapping[str, Mapping[str, str]] | None = None
    """Terms for each of some names, of which the reader picks one."""


@dataclass(frozen=True)
class Page:
    """The page of a run, a league, a study or a review."""

    title: str
    subtitle: str
    conclusion: Sequence[str]
    sections: Sequence[Section]
    entrants: Sequence[Entrant]
    rules: Rules
    method: Sequence[str]
    command: str
    repeats: bool
    """Whether the command gives the same figures again."""
    rules_title: str = "Rules"
    folds: bool = False
    """Whether all that follows the sections is folded away."""
    disqualified: Sequence[tuple[str, str]] = ()
    not_entered: Mapping[str, str] | None = None
    notable: Mapping[str, int] | None = None

    def html(self) -> str:
        more = {"agents": _by_description(self.entrants), "rules": rule_sections(self.rules)}
        return fill_page("page.html", **vars(self) | more)


def draw_picture(draw: Callable[[Axes], Axes]) -> Picture:
    def narrow(ax: Axes) -> Axes:
        ax.figure.figure.set_figwidth(_INCHES)
        return draw(ax)

    content, ax = charts.saved(narrow, "svg", metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"
    return Picture(source, f"Chart: {ax.get_ylabel()} {ax.get_xlabel()}".replace("\n", " "))


def _by_description(entrants: Iterable[Entrant]) -> dict[str, list[str]]:
    """The agents under their descriptions, which the variants of one agent share."""
    described: dict[str, list[str]] = {}
    for name, text in {each.agent: each.description for each in entrants}.items():
        described.setdefault(text, []).append(name)
    return described


def fill_page(template: str, **values: Any) -> str:
    return html.fill(Path(__file__).with_name("templates") / template, **values)
