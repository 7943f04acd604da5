"""A game as a page to step through. The page knows no rules: it shows recorded frames."""

import functools
import itertools
import math
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

from cardsim.engine.events import LAID, SHED
from cardsim.engine.state import OVER, PLAY, SUIT
from cardsim.games.history import KIND_CALLED, PRIVATE, Event, as_seen_by, narrate
from cardsim.games.steps import Stop
from cardsim.rules import Rules
from cardsim.support import html
from cardsim.support.errors import whole_number

Frame = dict[str, Any]
"""Only what has changed since the frame before."""
_SHOWN_BY_THE_HANDS = ("dealt", "received")


class _Follower:
    """Follows the events."""

    def __init__(self, players: int) -> None:
        self.hands: list[list[int]] = [[] for _ in range(players)]
        self.totals = {name: [0] * players for name in ("scores", "drinks", "shots", "places")}
        self.now: Frame = {"hand": 1, "stock": 0, "direction": 1, "top": None, "suit": None}
        self.now["rules"] = []

    def follow(self, event: Event) -> None:
        kind, seat, card = event.kind, event.seat or 0, event.card
        if kind in ("deal", "rotate"):
            self.hands = [[] for _ in self.hands]
        if card and KIND_CALLED[kind].cards in (LAID, SHED):
            self.hands[seat].remove(card.id)
        if kind == "deal":
            self.now |= {"hand": event.amount + 1, "rules": [], "demand": None}
        elif kind in ("demand", "lapsed"):
            self.now["demand"] = event.detail
        elif kind == "rule":
            self.now["rules"] = [*self.now["rules"], event.detail]
        elif kind == "swap":
            self.hands[seat], self.hands[event.amount] = [], []
        elif kind in PRIVATE and card:
            self.hands[seat].append(card.id)
            self.now["stock"] -= kind != "received"
        elif kind in ("play", "starter") and card:
            self.now |= {"top": card.id, "suit": self.now["suit"] if card.is_wild else card.suit}
        elif kind == "suit":
            self.now["suit"] = event.detail
        elif kind == "reverse":
            self.now["direction"] *= -1
        elif kind == "refill":
            self.now["stock"] = event.amount
        elif kind in ("out", "knocked_out"):
            self.totals["places"][seat] = event.amount
        elif kind == "shot":
            self.totals["shots"][seat] += 1
        elif kind in ("drink", "scored", "end") and event.seat is not None:
            self.totals["drinks" if kind == "drink" else "scores"][seat] += event.amount

    def stop_at(self, stop: Stop) -> None:
        is_over = stop.phase == OVER
        self.now |= {
            "stock": stop.stock_size,
            "direction": stop.direction,
            "owed": 0 if is_over else stop.debt,
            "skip_owed": not is_over and bool(stop.skip_owed),
            "mover": None if is_over else stop.due if stop.jumping else stop.seat,
            "turn": stop.turns + (stop.phase == PLAY and not stop.going_on),
        }
        if stop.phase == SUIT:
            self.now["suit"] = None

    def end_hand(self, event: Event) -> None:
        """A match goes straight on to its next deal, so there is no stop here."""
        self.now |= {"owed": 0, "skip_owed": False, "mover": None, "turn": event.turn}

    def whole(self) -> Frame:
        hands = {f"cards{seat}": sorted(cards) for seat, cards in enumerate(self.hands)}
        return self.now | hands | {name: list(each) for name, each in self.totals.items()}


def frames_of(
    events: Sequence[Event],
    stops: Sequence[Stop],
    names: Sequence[str],
    rules: Rules,
    last: Frame,
    notes: Mapping[int, str],
) -> list[Frame]:
    """`last` has what the game itself says of the present moment, such as its places.

    `notes` are by the number of a stop, and each of those gets a frame of its own.
    """
    table, frames, shown, told = _Follower(len(names)), [], dict[str, Any](), 0
    noted = {stops[number]: text for number, text in notes.items()}
    for end, stop in _cuts(events, stops, noted):
        for event in events[told:end]:
            table.follow(event)
        if stop:
            table.stop_at(stop)
        else:
            table.end_hand(events[end - 1])
        whole = table.whole() | _sentences(events[told:end], names, rules)
        whole["note"] = noted.get(stop) if stop else None
        whole |= last if stop is stops[-1] else {}
        frames.append({key: value for key, value in whole.items() if shown.get(key, ...) != value})
        shown, told = whole, end
    return frames


def _cuts(
    events: Sequence[Event], stops: Sequence[Stop], noted: Iterable[Stop]
) -> Iterator[tuple[int, Stop | None]]:
    """A wild and its suit share a frame, and so do the cards that are drawn in one turn."""
    deals = [(n, None) for n, event in enumerate(events) if n and event.kind == "deal"]
    cuts: list[tuple[int, Stop | None]] = [*deals, (stops[-1].events, stops[-1])]
    for stop in stops[:-1]:
        around = {(each.kind, each.turn) for each in events[stop.events - 1 : stop.events + 1]}
        is_drawing_on = len(around) == 1 and events[stop.events - 1].kind == "draw"
        if stop.phase != SUIT and not is_drawing_on and stop.events < stops[-1].events:
            cuts.append((stop.events, stop))
    cuts += [(stop.events, stop) for stop in noted]
    return iter(sorted(dict(cuts).items()))


def _sentences(events: Sequence[Event], names: Sequence[str], rules: Rules) -> Frame:
    """With every card shown, with none that is hidden, and for each seat that knows more."""
    told = [event for event in events if event.kind not in _SHOWN_BY_THE_HANDS]

    def text(viewer: int | None) -> str:
        seen = told if viewer is None else [as_seen_by(event, viewer) for event in told]
        return " ".join(line for _, line in narrate(seen, names, rules))

    drawers = {event.seat for event in told if event.kind in PRIVATE}
    own = {seat: text(seat) for seat in drawers}
    return {"text": text(None), "public_text": text(-1) if own else None, "own_text": own}


_TEMPLATE = Path(__file__).with_name("replay.html")
_FRAMES_AROUND_A_NOTE = 200


def render(
    frames: Sequence[Frame], names: Sequence[str], rules: Rules, start: int, seat: int | None = None
) -> str:
    """The page opens at the frame `start`, as `seat` sees it, unless its address says otherwise."""
    totals = {
        "scores": rules.is_match and ("penalty" if rules.scoring == "penalty" else "score"),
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
        suits=[html.suit(suit, number) for number, suit in enumerate(rules.suits)],
        back=html.back(),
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
