"""What has happened in a game, as events and as a transcript."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, Protocol

import numpy as np

from cardsim.engine.events import (
    CHALLENGED,
    DEMANDED,
    DRANK,
    ENDED,
    GAINED,
    KINDS,
    MADE_RULE,
    NAMED,
    NAMES,
    NEW_DEAL,
    ROW,
    SHED,
    Row,
)
from cardsim.rules import Rules
from cardsim.rules.cards import Card, spell
from cardsim.rules.declarations import COLOURS, RANKS, terms_of, with_article
from cardsim.rules.measures import CAUSES, IN_DETAIL, OUTCOMES
from cardsim.support.text import counted, listing, ordinal

PRIVATE = tuple(kind.name for kind in KINDS if kind.cards == GAINED)
_PRIVATE_KINDS = frozenset(map(NAMES.index, PRIVATE))
_WITH_A_CARD = frozenset(number for number, kind in enumerate(KINDS) if kind.cards)
KIND_CALLED = {kind.name: kind for kind in KINDS}
_LAYING = ("jump", "play")
YOU = "You"
"""The name of a seat that a person has."""
_VERB = re.compile(r"\b(You(?: wins and| now)?) (is|passes|\w+s)\b")
_THEIR = re.compile(r"(\bYou take [^(.]*\()their")
_DETAILS = {DRANK: CAUSES, CHALLENGED: ("wrong", "right"), ENDED: OUTCOMES}
_REASONS = {cause.name: cause.in_a_transcript for cause in IN_DETAIL.causes}


class Event(NamedTuple):
    """One thing that happened. The manual's "Agents" lists the kinds."""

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
    """The suit or face named, a drink's cause, the rule made, or how a challenge or game ended."""


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The first events of a list that only grows."""

    events: list[Event]
    length: int

    def __call__(self) -> tuple[Event, ...]:
        return tuple(self.events[: self.length])

    def __reduce__(self) -> tuple[Any, ...]:
        return Snapshot, (self.events[: self.length], self.length)


class Labels(NamedTuple):
    """What the numbers in a log stand for. The cards and the suits end with None, for -1."""

    cards: Sequence[Card | None]
    suits: Sequence[str | None]
    details: dict[int, Sequence[str]]

    @classmethod
    def of(cls, rules: Rules) -> "Labels":
        return cls((*rules.cards, None), (*rules.suits, None), details_of(rules))


class Logged(Protocol):
    def events(self, slot: int, start: int) -> bytes:
        """A game's log from a row on."""


class History:
    """A game's log, read into events as far as anyone asks for it.

    Without a `viewer` it is all of a match, hidden cards included. With one it is the present game,
    as that seat has seen it.
    """

    __slots__ = (
        "_events",
        "_games",
        "_given",
        "_labels",
        "_read",
        "_slot",
        "_unread",
        "_viewer",
    )

    def __init__(self, labels: Labels, games: Logged, slot: int, viewer: int | None = None) -> None:
        self._labels, self._slot, self._viewer = labels, slot, viewer
        self._games: Logged | None = games
        self._read, self._unread = 0, b""
        self._events: list[Event] = []
        self._given: tuple[Event, ...] | None = None

    def __call__(self) -> tuple[Event, ...]:
        self._catch_up()
        if self._given is None:
            self._given = tuple(self._events)
        return self._given

    def snapshot(self) -> "Snapshot":
        """The events so far, at no cost however many they are."""
        self._catch_up()
        return Snapshot(self._events, len(self._events))

    def _catch_up(self) -> None:
        if self._games is None:
            rows, self._unread = self._unread, b""
        else:
            rows = self._games.events(self._slot, self._read)
        if rows:
            self._read += len(rows) // ROW.size
            self._take_in(rows)

    def close(self) -> None:
        """Keep the rest of the log, before the slot goes to another game."""
        if self._games is not None:
            self._unread, self._games = self._games.events(self._slot, self._read), None

    def _take_in(self, rows: bytes) -> None:
        """Most of a reading agent's time goes here."""
        (cards, suits, details), viewer, new = self._labels, self._viewer, tuple.__new__
        events, self._given = self._events, None
        for kind, seat, what, top, suit, _, amount, turn in ROW.iter_unpack(rows):
            card = detail = None
            if kind in _WITH_A_CARD:
                if kind not in _PRIVATE_KINDS or seat == viewer or viewer is None:
                    card = cards[what]
            elif kind in details:
                detail = details[kind][what]
            elif kind == NEW_DEAL and viewer is not None:
                events = self._events = []
            who = seat if seat >= 0 else None
            fields = NAMES[kind], who, turn, card, cards[top], suits[suit], amount, detail
            events.append(new(Event, fields))

    def sizes_by_turn(self, players: int) -> list[list[int]]:
        """Every hand's size after the deal and after each turn, game after game."""
        assert self._games is not None
        table, sizes = [], [0] * (players + 1)  # The last is for the events of no seat.
        rows = np.frombuffer(self._games.events(self._slot, 0), Row.dtype)
        for _, turn in groupby(rows[["turn", "seat", "hand_size"]].tolist(), lambda row: row[0]):
            for _, seat, size in turn:
                sizes[seat] = size
            table.append(sizes[:players])
        return table


def details_of(rules: Rules) -> dict[int, Sequence[str]]:
    """For each kind of event that has a detail, all that it can be."""
    details: dict[int, Sequence[str]] = {
        NAMED: rules.suits,
        MADE_RULE: [str(rule) for rule in rules.rule_menu],
        **_DETAILS,
    }
    if any(card.demands for card in rules.cards):
        details[DEMANDED] = [card.face for card in rules.cards[::4]]
    return details


def as_seen_by(event: Event, seat: int) -> Event:
    return event._replace(card=None) if event.kind in PRIVATE and event.seat != seat else event


def scores_by_row(events: Sequence[Event], players: int) -> dict[int, list[int]]:
    """Every seat's points after each game of a match, by its last row in `sizes_by_turn`."""
    found, scores = {}, [0] * players
    for row, (_, turn) in enumerate(groupby(events, lambda event: event.turn)):
        for event in turn:
            if event.kind in ("scored", "end") and event.seat is not None:
                scores[event.seat] += event.amount
            if event.kind == "end":
                found[row] = scores.copy()
    return found


def narrate(
    events: Sequence[Event],
    names: Sequence[str],
    rules: Rules,
    cards: Callable[[list[Card]], str] = spell,
    text: Callable[[str], str] = str,
) -> Iterator[tuple[int, str]]:
    """Each turn's number and its sentences. The deal and the end have the number 0.

    `cards` prints cards, and `text` prints names that users chose.
    """
    for (turn, apart), part in groupby(events, _line_of):
        runs = (list(run) for _, run in groupby(_with_cards_together(list(part)), _sentence_of))
        told = " ".join(filter(None, (_sentence(run, names, rules, cards, text) for run in runs)))
        yield (0 if apart else turn), _in_the_second_person(told) if YOU in names else told


def _in_the_second_person(text: str) -> str:
    def conjugated(match: re.Match[str]) -> str:
        verb = {"is": "are", "passes": "pass"}.get(match[2], match[2][:-1])
        return f"{match[1].replace('wins', 'win')} {verb}"

    text = re.sub(r"(?<=with |..., )You\b", "you", _VERB.sub(conjugated, text))
    return _THEIR.sub(r"\1your", text)


def _line_of(event: Event) -> tuple[int, object]:
    own_line = event.kind in ("deal", "dealt", "end")
    return event.turn, (event.kind, event.seat) if own_line else None


def _with_cards_together(turn: list[Event]) -> list[Event]:
    """All that a seat lays in a turn is told at once, before any drinks or calls in between."""
    laid = [event for event in turn if event.kind in _LAYING]
    first = turn.index(laid[0]) if laid else 0
    return [*turn[:first], *laid, *(event for event in turn[first:] if event.kind not in _LAYING)]


def _sentence_of(event: Event) -> tuple[object, ...]:
    """Neighbouring events with equal keys share a sentence: a seat's draws, a call's drinks."""
    if KIND_CALLED[event.kind].cards in (GAINED, SHED):
        return event.kind, event.seat
    if event.kind in _LAYING:
        return ("play",)
    return ("call",) if event.detail == "call" else (id(event),)


def _sentence(
    run: list[Event],
    names: Sequence[str],
    rules: Rules,
    cards: Callable[[list[Card]], str],
    text: Callable[[str], str],
) -> str:
    first, moved = run[0], [event.card for event in run if event.card]
    moved = sorted(moved) if first.kind == "dealt" else moved
    shown = cards(moved) if moved else counted(len(run), "card")
    template, detail = _template(first, rules), first.detail or ""
    if first.kind in _LAYING and len(moved) > 1:
        shown, template = _several(moved, cards, text), template.replace("plays", "lays")
    return template.format(
        who=", ".join(dict.fromkeys(text(names[e.seat]) for e in run if e.seat is not None)),
        cards=shown,
        detail=text(detail),
        a_face=text(with_article(RANKS.get(detail, detail))) if first.kind == "demand" else "",
        reason=_REASONS.get(detail),
        takes="takes" if len(run) == 1 else "each take",
        call=terms_of(rules).call if first.kind == "call" else "",
        amount=first.amount,
        other=text(names[first.amount]) if first.kind == "swap" else "",
        partner=text(names[(first.seat or 0) - len(names) // 2]),
        place=ordinal(first.amount),
        drinks=counted(first.amount, "drink"),
        points=counted(first.amount, "point"),
    )


def _several(
    laid: list[Card], cards: Callable[[list[Card]], str], text: Callable[[str], str]
) -> str:
    """The cards of one turn, as in "the 4, 5 and 6 of hearts"."""
    suit = laid[0].suit
    if not suit or any(card.suit != suit for card in laid) or len(set(laid)) == 1:
        return listing([cards([card]) for card in laid])
    faces = listing([RANKS.get(card.face, card.face) for card in laid])
    return text(f"the {suit} {faces}" if suit in COLOURS else f"the {faces} of {suit}")


def _template(event: Event, rules: Rules) -> str:
    """The sentence of an event's kind, but for those of the deal and the end that vary."""
    game = "hand" if rules.is_match else "game"
    if event.kind == "deal" and event.amount:
        return f"Hand {event.amount + 1} is dealt."
    if event.kind == "scored" and not (event.amount and rules.scoring == "penalty"):
        return ""
    if event.kind == "end" and event.detail != "won":
        return f"The {game} is {event.detail}, and nobody wins."
    if event.kind == "end" and rules.partners:
        points = "" if rules.scoring == "penalty" else ", and each scores {amount}"
        return f"{{who}} wins the {game} with {{partner}}{points}."
    if event.kind == "end" and rules.scoring == "penalty":
        return f"{{who}} wins the {game}."
    if event.kind == "end" and rules.play_on:
        return "{who} wins and scores {amount}, counted on going out."
    return KIND_CALLED[event.kind].sentence
