"""A position as a player sees it, drawn with some of its moves marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from cardsim.rules.cards import Card, spell
from cardsim.rules.options import HouseRules
from cardsim.support import html

GOOD, BAD, PLAIN = "#00754f", "#c1121f", "#4a5568"
"""The colours of marks."""


class Mark(NamedTuple):
    move: str
    """The name of a card in the hand, of a suit, or of any other move."""
    label: str
    colour: str = PLAIN


@dataclass(frozen=True)
class Position:
    rules: HouseRules
    hand: Sequence[Card]
    top: Card
    named_suit: str | None = None
    marks: Sequence[Mark] = ()
    notes: Sequence[str] = ()

    def __str__(self) -> str:
        named = f" ({self.named_suit})" if self.named_suit else ""
        return f"{spell(self.hand)} with {self.top}{named} on top"

    def drawn(self) -> str:
        marks, hand = {mark.move: mark for mark in self.marks}, []
        for card in self.hand:
            hand.append(_marked(card._repr_html_(), marks.pop(str(card), None)))
        others = [_marked(self._badge(move), mark) for move, mark in marks.items()]
        top = self.top._repr_html_() + (self._badge(self.named_suit) if self.named_suit else "")
        row = "display:flex;align-items:flex-start;gap:.1em"
        notes = "".join(f'<div style="margin-top:.15em">{escape(n)}</div>' for n in self.notes)
        return (
            f'<div class="position"><div style="{row};gap:.7em">{_marked(top, Mark("", "top"))}'
            f'<div style="{row};flex-wrap:wrap">{"".join(hand + others)}</div></div>'
            f'<div class="notes">{notes}</div></div>'
        )

    def _badge(self, move: str) -> str:
        if move in self.rules.suits:
            return html.suit(move, self.rules.suits.index(move))
        return html.badge(move)


class Example(NamedTuple):
    """A tip or a mistake, with its position."""

    headline: str
    figures: str
    position: Position | None
    command: str = ""
    replay: str = ""
    """A whole page that shows its game."""


def drawn_list(title: str, examples: Sequence[Example], above: str = "") -> str:
    """For a notebook."""
    items = "".join(
        f'<li style="margin-bottom:.8em"><b>{escape(each.headline)}</b> {escape(each.figures)}.'
        f"{each.position.drawn() if each.position else ''}</li>"
        for each in examples
    )
    return html.titled(title, f"{above}<ol>{items}</ol>") if examples or above else ""


def _marked(drawn: str, mark: Mark | None) -> str:
    colour = mark.colour if mark else PLAIN
    edge = "transparent" if colour == PLAIN else colour
    frame = (
        f"border:.14em solid {edge};border-radius:.45em;display:flex;align-items:center;"
        "min-height:3.84em;box-sizing:border-box"
    )
    label = f'<b style="font-size:.8em;color:{colour}">{escape(mark.label)}</b>' if mark else ""
    column = "display:inline-flex;flex-direction:column;align-items:center;line-height:1.2"
    return (
        f'<span style="{column};flex:none;max-width:100%">'
        f'<span style="{frame}">{drawn}</span>{label}</span>'
    )
