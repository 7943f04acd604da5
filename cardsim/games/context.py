"""What all games at one table share, and the translation between moves and the engine's options."""

import contextlib
import functools
import numbers
from collections.abc import Mapping
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from cardsim.engine.decisions import BY_PHASE, Options
from cardsim.engine.native.records import Array
from cardsim.engine.rule_tables import compile_rules
from cardsim.engine.state import ACCEPTS, CHALLENGES, DRAW, PASS
from cardsim.games.history import Labels
from cardsim.rules import Rules, TableRule
from cardsim.rules.cards import Card
from cardsim.rules.options import pack_of
from cardsim.support.errors import CardsimError

Move: TypeAlias = Card | str | int | TableRule
"""A card, "draw" or "pass"; a suit; a face; a seat; a rule to pick; "accept" or "challenge"."""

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
        moves: dict[Options, Mapping[int, Move]] = {
            Options.CARDS: cards | _WORDS,
            Options.SUITS: dict(enumerate(rules.suits)),
            Options.SEATS: {seat: seat for seat in range(self.players)},
            Options.RULES: dict(enumerate(rules.rule_menu)),
            Options.RESPONSES: _RESPONSES,
            Options.FACES: dict(enumerate(card.face for card in self.pack.cards[::4])),
        }
        self._moves = {phase: moves[decision.options] for phase, decision in BY_PHASE.items()}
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
        is_a_seat = BY_PHASE[phase].options is Options.SEATS
        return f"seat {option}" if is_a_seat else str(self.move(phase, option))

    def moves(self, phase: int, options: int) -> list[Move]:
        found, known = [], self._moves.get(phase)
        while known and options:
            found.append(known[(options & -options).bit_length() - 1])
            options &= options - 1
        return found

    def option(self, phase: int, legal: int, move: object) -> int | None:
        """The option that a move stands for, or None if it isn't legal."""
        if phase not in BY_PHASE or isinstance(move, bool):
            return None
        options = BY_PHASE[phase].options
        if isinstance(move, str) or (options is Options.FACES and isinstance(move, int)):
            move = self._read(options, str(move)[:200])
        elif isinstance(move, numbers.Integral):
            move = int(move)
        moves = self._moves[phase].items()
        found = (
            n for n, each in moves if legal >> n & 1 and type(each) is type(move) and each == move
        )
        return next(found, None)

    def _read(self, options: Options, text: str) -> Move | None:
        """The move that some text names, in any of its spellings."""
        word = text.strip().casefold()
        if options is Options.SUITS:
            with contextlib.suppress(CardsimError):
                return self.rules.suits[self.pack.suit_number(text)]
        if options is Options.FACES:
            return self.pack.face_called(word)
        is_a_card = options is Options.CARDS and word not in _WORDS.values()
        return self.pack.find(word) if is_a_card else word
