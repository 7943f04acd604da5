"""What all games at one table share, and the translation between moves and the engine's options."""

import functools
import numbers
from collections.abc import Mapping
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from cardsim.engine.native.records import Array
from cardsim.engine.rule_tables import compile_rules
from cardsim.engine.state import (
    ACCEPTS,
    CHALLENGE,
    CHALLENGES,
    DRAW,
    GIVE,
    PASS,
    PLAY,
    RULE,
    SUIT,
    SWAP,
)
from cardsim.games.history import Labels
from cardsim.rules import Rules, TableRule
from cardsim.rules.cards import Card
from cardsim.rules.options import pack_of
from cardsim.support.errors import CardsimError

Move: TypeAlias = Card | str | int | TableRule
"""A card, "draw" or "pass"; a suit; a seat; a rule to pick; "accept" or "challenge"."""

_WORDS = {DRAW: "draw", PASS: "pass"}
_RESPONSES = {ACCEPTS: "accept", CHALLENGES: "challenge"}


class GameContext:
    """The rules and the table size, with all that follows from the two."""

    def __init__(self, rules: Rules, players: int) -> None:
        self.tables = compile_rules(rules, players)
        self.rules, self.players, self.pack = rules, int(players), pack_of(rules)
        self.installed: WeakKeyDictionary[object, Any] = WeakKeyDictionary()
        """The loop's record of each agent that has been called with a view."""
        cards = {card.id: card for card in self.pack.cards}
        self._moves: dict[int, Mapping[int, Move]] = {
            PLAY: cards | _WORDS,
            SUIT: dict(enumerate(rules.suits)),
            GIVE: {seat: seat for seat in range(self.players)},
            RULE: dict(enumerate(rules.rule_menu)),
            SWAP: {seat: seat for seat in range(self.players)},
            CHALLENGE: _RESPONSES,
        }
        self.options_by_identity = {
            phase: {id(move): option for option, move in moves.items()}
            for phase, moves in self._moves.items()
        }
        """A quick way round `option`, for an agent that returns an object that it was given."""

    def __reduce__(self) -> tuple[Any, ...]:
        return GameContext, (self.rules, self.players)

    @functools.cached_property
    def labels(self) -> Labels:
        return Labels.of(self.rules)

    @functools.cached_property
    def tables_as_array(self) -> Array:
        """Numba is slow to take a lone record from Python."""
        return np.array([self.tables])

    @functools.cached_property
    def deck(self) -> tuple[Card, ...]:
        """Every card in play, with its copies, sorted."""
        return tuple(self.pack.cards[kind] for kind in self.deck_order[0].tolist())

    @functools.cached_property
    def deck_order(self) -> tuple[Array, Array]:
        """For each card of `deck`, its number and how many of its copies come before it."""
        kinds = self.tables.cards[: self.tables.deck_size].astype(np.intp)
        return kinds, (np.arange(len(kinds)) - kinds.searchsorted(kinds)).astype(np.uint8)

    @functools.cached_property
    def kinds(self) -> Array:
        """The pack's cards as an array, to pick many at once."""
        return np.array(self.pack.cards, object)

    def move(self, phase: int, option: int) -> Move:
        return self._moves[phase].get(option, option)

    def name_of(self, phase: int, option: int) -> str:
        return f"seat {option}" if phase in (GIVE, SWAP) else str(self.move(phase, option))

    def moves(self, phase: int, options: int) -> list[Move]:
        found, known = [], self._moves.get(phase)
        while known and options:
            found.append(known[(options & -options).bit_length() - 1])
            options &= options - 1
        return found

    def option(self, phase: int, legal: int, move: object) -> int | None:
        """The option that a move stands for, or None if it isn't legal."""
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
        elif (
            phase in (GIVE, SWAP)
            and isinstance(move, numbers.Integral)
            and not isinstance(move, bool)
        ):
            option = int(move) if 0 <= int(move) < self.players else None
        elif phase == CHALLENGE and isinstance(move, str):
            option = {word: n for n, word in _RESPONSES.items()}.get(move.strip().casefold())
        elif phase == RULE and isinstance(move, TableRule):
            menu = self._moves[RULE].items()
            option = next((n for n, rule in menu if rule == move and legal >> n & 1), None)
        return option if option is not None and legal >> option & 1 else None
