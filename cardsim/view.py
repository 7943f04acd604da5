"""What one seat knows, in plain Python terms."""

import functools
import numbers
import random
from collections.abc import Callable, Mapping
from html import escape
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from cardsim import display
from cardsim.cards import Card, Pack, spell
from cardsim.engine.records import Array
from cardsim.engine.state import DECISIONS, DRAW, GIVE, NO_SUIT, PASS, PLAY, RULE, SUIT
from cardsim.engine.tables import compile_rules
from cardsim.errors import CardsimError
from cardsim.history import Event
from cardsim.rules import Rules, TableRule
from cardsim.rules.model import pack_of
from cardsim.views import Views

Move: TypeAlias = Card | str | int | TableRule
"""A card, "draw" or "pass"; a suit to name; a seat to give a drink to; a rule to pick."""

_DECISION_OF = {phase: name for name, phase in DECISIONS.items()}
_WORDS = {DRAW: "draw", PASS: "pass"}


def _cards_in(pack: Pack, members: int) -> tuple[Card, ...]:
    return tuple(pack.in_set(members))


class Setting:
    """What all views at a table share, and the translation between moves and options."""

    def __init__(self, rules: Rules, players: int) -> None:
        self.tables = compile_rules(rules, players)
        self.rules, self.players, self.pack = rules, int(players), pack_of(rules)
        self.installed: WeakKeyDictionary[object, Any] = WeakKeyDictionary()
        """The loop's record of each agent that has been called with a view."""
        self.cards_in = functools.lru_cache(1 << 15)(functools.partial(_cards_in, self.pack))
        cards = {card.id: card for card in self.pack.cards}
        self._moves: dict[int, Mapping[int, Move]] = {
            PLAY: cards | _WORDS,
            SUIT: dict(enumerate(rules.suits)),
            GIVE: {seat: seat for seat in range(self.players)},
            RULE: dict(enumerate(rules.rule_menu)),
        }

    def move(self, phase: int, option: int) -> Move:
        return self._moves[phase].get(option, option)

    def moves(self, phase: int, options: int) -> list[Move]:
        known = self._moves.get(phase, {})
        return [move for option, move in known.items() if options >> option & 1]

    def option(self, phase: int, legal: int, move: object) -> int | None:
        """The option that a move stands for, or None if it isn't legal."""
        if phase == PLAY and type(move) is Card and self._moves[PLAY].get(move.id) is move:
            return move.id if legal >> move.id & 1 else None  # The usual case, first.
        option = None
        if phase == PLAY:
            if isinstance(move, str):
                word = move.strip().casefold()
                move = word if word in _WORDS.values() else self.pack.find(word[:200])
            if isinstance(move, Card):
                option = move.id if self._moves[PLAY].get(move.id) == move else None
            elif isinstance(move, str):
                option = DRAW if move == "draw" else PASS
        elif phase == SUIT and isinstance(move, str):
            try:
                option = self.pack.suit_number(move[:200])
            except CardsimError:
                return None
        elif phase == GIVE and isinstance(move, numbers.Integral) and not isinstance(move, bool):
            option = int(move) if 0 <= int(move) < self.players else None
        elif phase == RULE and isinstance(move, TableRule):
            menu = self._moves[RULE].items()
            option = next((n for n, rule in menu if rule == move and legal >> n & 1), None)
        return option if option is not None and legal >> option & 1 else None


class Mind:
    """What a seat keeps for the length of one game: its generator and its agent's memory."""

    __slots__ = ("game", "history", "instances", "rng", "stream")

    def __init__(self, game: int, history: Callable[[], tuple[Event, ...]]) -> None:
        self.game, self.history = game, history
        self.rng: random.Random | None = None
        self.instances: dict[object, Any] = {}
        self.stream: int | None = None
        """Where the seat's stream stands after compiled agents were shown a `Game`'s views."""


class View:
    """A seat's own hand and everything public, at one moment. Agents get one per decision."""

    __slots__ = ("_legal", "_mind", "_records", "_row", "_setting")

    def __init__(self, setting: Setting, records: Array, row: int, legal: int, mind: Mind) -> None:
        self._setting, self._records, self._row = setting, records, row
        self._legal, self._mind = legal, mind

    def _get(self, field: str) -> int:
        return self._records[field].item(self._row)  # type: ignore[no-any-return]

    def _by_seat(self, field: str) -> list[int]:
        return list(self._records[field][self._row, : self.players].tolist())

    def _with_copies(self, counts: Array) -> list[Card]:
        cards = zip(self._setting.pack.cards, counts.tolist(), strict=False)
        return [card for card, copies in cards if copies for _ in range(copies)]

    @property
    def rules(self) -> Rules:
        """The rules in force."""
        return self._setting.rules

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._setting.players

    @property
    def seat(self) -> int:
        """The seat whose view this is."""
        return self._get("seat")

    @property
    def decision(self) -> str | None:
        """What is asked: "play", "name_suit", "give_drink", "pick_rule", or None for nothing."""
        return _DECISION_OF[self._get("phase")] if self._legal else None

    @property
    def legal_moves(self) -> list[Move]:
        """Every answer that may be given."""
        return self._setting.moves(self._get("phase"), self._legal)

    @property
    def playable(self) -> list[Card]:
        """The cards that may be played now, with copies listed once."""
        is_play = self._records["phase"].item(self._row) == PLAY
        return list(self._setting.cards_in(self._legal)) if is_play else []

    @property
    def can_draw(self) -> bool:
        """Whether "draw" is legal."""
        return bool(self._legal >> DRAW & 1)

    @property
    def can_pass(self) -> bool:
        """Whether "pass" is legal."""
        return bool(self._legal >> PASS & 1)

    @property
    def hand(self) -> list[Card]:
        """The seat's cards, with their copies."""
        return self._with_copies(self._records["copies"][self._row])

    @property
    def top(self) -> Card:
        """The card to follow."""
        return self._setting.pack.cards[self._get("top")]

    @property
    def suit(self) -> str | None:
        """The suit in force: None only before a wild starter's has been named."""
        suit = self._get("suit")
        return None if suit == NO_SUIT else self.rules.suits[suit]

    @property
    def discards(self) -> list[Card]:
        """The cards under the top card, sorted."""
        return self._with_copies(self._records["discards"][self._row])

    @property
    def unseen(self) -> list[Card]:
        """The cards that are in the stock or in other hands, sorted."""
        record = self._records[self._row]
        counts = self._setting.tables.copies - record["copies"] - record["discards"]
        counts[record["top"]] -= 1
        return self._with_copies(counts)

    @property
    def hand_sizes(self) -> list[int]:
        """How many cards each seat holds."""
        return self._by_seat("sizes")

    @property
    def stock_size(self) -> int:
        """Cards left in the stock."""
        return self._get("stock_size")

    @property
    def direction(self) -> int:
        """1 while play goes up the seats, and -1 while it goes down."""
        return self._get("direction")

    @property
    def next_seat(self) -> int:
        """The seat after this one in the direction of play."""
        return (self.seat + self.direction) % self.players

    @property
    def turn(self) -> int:
        """The number of the present turn, from 1."""
        return self._get("turns") + (self._get("phase") == PLAY)

    @property
    def drawn(self) -> int:
        """Cards drawn so far in this turn."""
        return self._get("drawn")

    @property
    def debt(self) -> int:
        """With `stacking`: the cards that "draw" would bring."""
        return self._get("debt")

    @property
    def scores(self) -> list[int]:
        """Each seat's points in the match."""
        return self._by_seat("scores")

    @property
    def drinks(self) -> list[int]:
        """Each seat's drinks so far."""
        return self._by_seat("drinks")

    @property
    def shots(self) -> list[int]:
        """Each seat's shots so far."""
        return self._by_seat("shots")

    @property
    def table_rules(self) -> list[TableRule]:
        """The rules made in this game."""
        made = self._get("table_rules")
        return [rule for n, rule in enumerate(self.rules.rule_menu) if made >> n & 1]

    @property
    def history(self) -> tuple[Event, ...]:
        """This game's public events and the seat's own cards, up to the time of reading."""
        return self._mind.history()

    @property
    def rng(self) -> random.Random:
        """The seat's own generator. An agent that uses no other gives repeatable results."""
        if self._mind.rng is None:
            self._mind.rng = random.Random(self._get("rng") % 2**64)
        return self._mind.rng

    @property
    def observation(self) -> Array:
        """This view as the vector that `Batch` and the RL environments give."""
        return np.asarray(self._as_batch().observation[0])

    def _as_batch(self) -> Views:
        return Views(self.rules, self.players, self._records[self._row : self._row + 1])

    def _lines(self) -> dict[str, list[Card] | str]:
        lines: dict[str, list[Card] | str] = {
            "hand": self.hand,
            "top": [self.top],
            "suit in force": str(self.suit),
            "hand sizes": " ".join(map(str, self.hand_sizes)),
            "stock": str(self.stock_size),
        }
        if self.debt:
            lines["cards owed"] = str(self.debt)
        if self.rules.drinks:
            lines["drinks"] = " ".join(map(str, self.drinks))
        if self.rules.is_match:
            lines["scores"] = " ".join(map(str, self.scores))
        if self._legal:
            lines["legal moves"] = ", ".join(map(str, self.legal_moves))
        return lines

    def __repr__(self) -> str:
        lines = self._lines().items()
        shown = (f"{k}: {v if isinstance(v, str) else spell(v)}" for k, v in lines)
        return "\n  ".join([f"View of seat {self.seat}, turn {self.turn}", *shown])

    def _repr_html_(self) -> str:
        lines = self._lines().items()
        rows = {k: escape(v) if isinstance(v, str) else show_cards(v) for k, v in lines}
        if self.playable:
            words = self.legal_moves[len(self.playable) :]
            rows["legal moves"] = " ".join([show_cards(self.playable), *map(str, words)])
        return display.panel(f"View of seat {self.seat}, turn {self.turn}", list(rows.items()))


def show_cards(cards: list[Card]) -> str:
    """Cards as HTML, in their suits' colours."""
    return " ".join(card._repr_html_() for card in cards)
