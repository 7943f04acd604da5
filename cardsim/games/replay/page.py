"""The page that shows a game's frames."""

import functools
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
_FRAMES_AROUND_A_NOTE = 200


def render(
    frames: Sequence[Frame], names: Sequence[str], rules: Rules, start: int, seat: int | None = None
) -> str:
    """The page opens at the frame `start`, as `seat` sees it, unless its address says otherwise."""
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
        seats=[_in_the_menu(str(name), seat) for seat, name in enumerate(names)],
        cards=[card._repr_html_() for card in rules.cards],
        suits=[drawing.suit(suit, number) for number, suit in enumerate(rules.suits)],
        back=drawing.back(),
        game={
            "frames": frames,
            "start": start,
            "seat": seat,
            "suits": rules.suits,
            "order": [by_suit.index(card) for card in rules.cards],
            "shows": totals,
        },
    )


def _in_the_menu(name: str, seat: int) -> str:
    """The seat comes first, since a narrow menu cuts the end off."""
    name = name.removesuffix(f" (seat {seat})")
    return name if name == f"Seat {seat}" else f"Seat {seat}: {name}"


def around_the_note(frames: Sequence[Frame]) -> tuple[list[Frame], int]:
    """The frames near the one with a note, and that one's place among them."""
    at = next(n for n, frame in enumerate(frames) if frame.get("note"))
    first = max(at - _FRAMES_AROUND_A_NOTE, 0)
    whole = functools.reduce(operator.or_, frames[: first + 1])
    return [whole, *frames[first + 1 : at + _FRAMES_AROUND_A_NOTE]], at - first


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
