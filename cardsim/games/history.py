"""What has happened in a game, as events and as a transcript."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from cardsim.engine.events import KINDS, PLAYED_ON
from cardsim.engine.native.records import Array
from cardsim.rules import Rules
from cardsim.rules.cards import Card, spell
from cardsim.rules.measures import CAUSES, OUTCOMES
from cardsim.support.text import counted

_PRIVATE = ("dealt", "draw", "penalty", "received")
_WITH_A_CARD = (*_PRIVATE, "starter", "play")
_REASONS = {
    "match": "their card was matched",
    "call": "the call",
    "caught": "caught",
    "no_play": "nothing to play",
    "skip": "the card",
    "gift": "a gift",
    "draw_card": "the penalty",
    "draw_wild": "the penalty",
    "table_rule": "a table rule",
}


class Event(NamedTuple):
    """One thing that happened. The manual's "Write an agent" lists the kinds."""

    kind: str
    seat: int | None
    turn: int
    """The turn in which it happened, from 1; 0 during the deal."""
    card: Card | None
    """The card that moved, unless another seat drew it."""
    top: Card | None
    suit: str | None
    """`top` and `suit` are those in force just before the event."""
    amount: int
    detail: str | None
    """The suit named, the cause of a drink, the rule made, or how a challenge or game ended."""


class History:
    """A game's log, read into events as far as anyone asks for it."""

    def __init__(self, rules: Rules, blocks: Callable[[], list[Array]]) -> None:
        self._cards, self._blocks = rules.cards, blocks
        self._details: dict[str, Sequence[object]] = {
            "suit": rules.suits,
            "drink": CAUSES,
            "rule": rules.rule_menu,
            "challenge": ("wrong", "right"),
            "end": OUTCOMES,
        }
        self._blocks_read = self._game_start = self._turn = 0
        self._in_turn = False
        self._top: Card | None = None
        self._suit: str | None = None
        self._events: list[Event] = []
        self._seen: dict[int, list[Event]] = {}

    def events(self) -> list[Event]:
        """Everything so far, hidden cards included."""
        blocks = self._blocks()
        for block in blocks[self._blocks_read :]:
            for kind, seat, what, amount in block.tolist():
                self._in_turn |= kind == PLAYED_ON
                self._add(KINDS[kind], seat, what, amount)
        self._blocks_read = len(blocks)
        return self._events

    def seen_by(self, seat: int) -> tuple[Event, ...]:
        """The events of the present game, as one seat saw them."""
        events = self.events()
        seen = self._seen.setdefault(seat, [])
        for event in events[self._game_start + len(seen) :]:
            seen.append(as_seen_by(event, seat))
        return tuple(seen)

    def _add(self, kind: str, seat: int, what: int, amount: int) -> None:
        if kind == "deal":
            self._game_start, self._seen = len(self._events), {}
            self._turn, self._top, self._suit = 0, None, None
        elif kind in ("draw", "play", "pass"):
            self._turn += not self._in_turn
            self._in_turn = kind == "draw"
        card = self._cards[what] if kind in _WITH_A_CARD else None
        detail = str(self._details[kind][what]) if kind in self._details else None
        who = seat if seat >= 0 else None
        self._events.append(
            Event(kind, who, self._turn, card, self._top, self._suit, amount, detail)
        )
        if card and kind in ("starter", "play"):
            self._top, self._suit = card, (self._suit if card.is_wild else card.suit)
        elif kind == "suit":
            self._suit = detail


def as_seen_by(event: Event, seat: int) -> Event:
    return event._replace(card=None) if event.kind in _PRIVATE and event.seat != seat else event


def sizes_by_turn(events: Sequence[Event], players: int) -> list[list[int]]:
    """Every hand's size after the deal and after each turn; a match's games follow one another."""
    rows: list[list[int]] = []
    sizes = [0] * players
    for _, turn in groupby(events, lambda event: event.turn):
        for event in turn:
            if event.kind == "deal":
                sizes = [0] * players
            elif event.kind == "rotate":
                sizes = [0] * players  # The cards that each seat receives follow.
            elif event.kind == "swap" and event.seat is not None:
                sizes[event.seat] = sizes[event.amount] = 0
            elif event.seat is not None:
                sizes[event.seat] += (event.kind in _PRIVATE) - (event.kind == "play")
        rows.append(sizes.copy())
    return rows


def scores_by_row(events: Sequence[Event], players: int) -> dict[int, list[int]]:
    """Every seat's points after each game of a match, by its last row in `sizes_by_turn`."""
    found, scores = {}, [0] * players
    for row, (_, turn) in enumerate(groupby(events, lambda event: event.turn)):
        for end in (event for event in turn if event.kind == "end"):
            scores = [
                points + end.amount * (seat == end.seat) for seat, points in enumerate(scores)
            ]
            found[row] = scores
    return found


def narrate(
    events: Sequence[Event],
    names: Sequence[str],
    cards: Callable[[list[Card]], str] = spell,
    text: Callable[[str], str] = str,
) -> Iterator[tuple[int, str]]:
    """Each turn's number and its sentences. The deal and the end have the number 0.

    `cards` prints cards, and `text` prints names that users chose.
    """
    for (turn, apart), part in groupby(events, _line_of):
        sentences = []
        for _, group in groupby(part, _sentence_of):
            run = list(group)
            who = ", ".join(dict.fromkeys(text(names[e.seat]) for e in run if e.seat is not None))
            moved = [event.card for event in run if event.card]
            moved = sorted(moved) if run[0].kind == "dealt" else moved
            shown = cards(moved) if moved else counted(len(run), "card")
            detail = names[run[0].amount] if run[0].kind == "swap" else run[0].detail
            sentences.append(_sentence(run, who, shown, text(detail or "")))
        yield (0 if apart else turn), " ".join(sentences)


def _line_of(event: Event) -> tuple[int, object]:
    own_line = event.kind in ("deal", "dealt", "end")
    return event.turn, (event.kind, event.seat) if own_line else None


def _sentence_of(event: Event) -> tuple[object, ...]:
    """Neighbouring events with equal keys share a sentence: a seat's draws, a call's drinks."""
    if event.kind in _PRIVATE:
        return event.kind, event.seat
    return ("call",) if event.detail == "call" else (id(event),)


def _sentence(run: list[Event], who: str, cards: str, detail: str) -> str:
    event = run[0]
    if event.kind == "drink":
        takes = "takes" if len(run) == 1 else "each take"
        return f"{who} {takes} {counted(event.amount, 'drink')} ({_REASONS[detail]})."
    if event.kind == "end":
        won = f"{who} wins and scores {event.amount}."
        return won if event.detail == "won" else f"The game is {detail}, and nobody wins."
    return {
        "deal": f"Game {event.amount + 1} is dealt." if event.amount else "The cards are dealt.",
        "dealt": f"{who} holds {cards}.",
        "starter": f"The starter is {cards}.",
        "play": f"{who} plays {cards}.",
        "draw": f"{who} draws {cards}.",
        "penalty": f"{who} must draw {cards}.",
        "pass": f"{who} passes.",
        "suit": f"{who} names {detail}.",
        "skipped": f"{who} loses the turn.",
        "reverse": "The direction flips.",
        "swap": f"{who} swaps hands with {detail}.",
        "rotate": "Every hand moves on by one seat.",
        "received": f"{who} now holds {cards}.",
        "challenge": f"{who} challenges, {detail}ly.",
        "refill": f"The discards make a new stock of {event.amount}.",
        "shot": f"{who} takes a shot (the very same card).",
        "call": f'{who} calls "drinky".',
        "forgot": f"{who} forgets to call.",
        "caught": f"{who} is caught.",
        "rule": f"{who} makes a rule: {detail}.",
    }[event.kind]
