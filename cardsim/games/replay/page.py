"""The page that shows a game's frames."""

import itertools
import math
import operator
from collections.abc import Sequence
from html import escape
from pathlib import Path

from cardsim.games.replay.frames import Frame
from cardsim.rules import Rules
from cardsim.support import drawing, html
from cardsim.support.errors import whole_number

_TEMPLATE = Path(__file__).with_name("page.html")


def render(frames: Sequence[Frame], names: Sequence[str], rules: Rules, start: int) -> str:
    totals = {
        "scores": rules.is_match,
        "drinks": rules.drinks,
        "places": rules.play_on,
    }
    by_suit = sorted(rules.cards, key=lambda card: (card.is_wild, card.id % 4 if card.suit else 4))
    return html.fill(
        _TEMPLATE,
        title=rules.name,
        names=list(map(str, names)),
        cards=[card._repr_html_() for card in rules.cards],
        suits=[drawing.suit(suit, number) for number, suit in enumerate(rules.suits)],
        back=drawing.back(),
        game={
            "frames": frames,
            "start": start,
            "suits": rules.suits,
            "order": [by_suit.index(card) for card in rules.cards],
            "shows": totals,
        },
    )


def frame_at(frames: Sequence[Frame], turn: int | None, hand: int | None) -> int:
    """The frame in which a turn is about to be played. In a match, each hand counts from 1."""
    wholes = itertools.accumulate(frames, operator.or_)
    moments = [(whole["hand"], whole["turn"]) for whole in wholes]
    if hand is not None:
        hand = whole_number("hand", hand, 1, moments[-1][0])
    turns = {n: at for n, (number, at) in enumerate(moments) if hand in (None, number)}
    turn = whole_number("turn", turn or 0, 0, max(turns.values()))
    return next(n for n, at in turns.items() if at >= turn)


def in_a_notebook(page: str, players: int) -> str:
    height = min(300 + 125 * math.ceil(players / 2), 720)
    style = f"width:100%;height:{height}px;border:1px solid #ccc;border-radius:6px"
    attributes = f'title="Replay" sandbox="allow-scripts" style="{style}"'
    return f'<iframe {attributes} srcdoc="{escape(page)}"></iframe>'
