"""What one seat knows, in plain Python terms."""

import copy
import functools
import hashlib
import random
from collections.abc import Sequence
from html import escape
from itertools import compress
from typing import Any

import numpy as np

from cardsim.engine.decisions import BY_PHASE
from cardsim.engine.native.records import Array
from cardsim.engine.state import CHALLENGE, DRAW, NO_SUIT, PASS, PLAY, ViewRecord
from cardsim.games.context import GameContext, Move
from cardsim.games.history import Event, History
from cardsim.games.seat_memory import SeatMemory
from cardsim.games.traits import TRAITS, read_traits
from cardsim.games.view_fields import ViewFields
from cardsim.games.views import Views
from cardsim.rules import Rules, TableRule
from cardsim.rules.cards import Card, spell
from cardsim.rules.positions import GOOD, Mark, Position
from cardsim.support import html
from cardsim.support.errors import CardsimError, brief
from cardsim.support.text import counted

_AT = dict(ViewRecord.dtype.fields or {})["rng"][1]
_STREAM = slice(_AT, _AT + 8)
"""The bytes of a view that hold the seat's luck, which is no knowledge."""


class View:
    """A seat's own hand and everything public, at one moment. Agents get one per decision."""

    __slots__ = ("_columns", "_memory", "_row")

    def __init__(self, columns: ViewFields, row: int, memory: SeatMemory) -> None:
        self._columns, self._row, self._memory = columns, row, memory

    def __copy__(self) -> "View":
        return View(self._columns, self._row, self._memory)

    def __deepcopy__(self, memo: dict[int, Any]) -> "View":
        twin = memo[id(self)] = self._snapshot()
        memory, twin._memory = self._memory, memo.setdefault(id(self._memory), twin._memory)
        twin._memory.rng = copy.deepcopy(memory.rng, memo)
        twin._memory.instances = copy.deepcopy(memory.instances, memo)
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """The live history would take the game along, and with it the hidden cards."""
        twin, memory = self._snapshot(), self._memory
        twin._memory.rng, twin._memory.instances = memory.rng, memory.instances
        return View, (twin._columns, 0, twin._memory)

    @property
    def _context(self) -> GameContext:
        return self._columns.context

    @property
    def _records(self) -> Array:
        return self._columns.records

    @property
    def _legal(self) -> int:
        return self._get("legal")

    def _get(self, field: str) -> int:
        return self._columns[field][self._row]  # type: ignore[no-any-return]

    def _by_seat(self, field: str) -> list[int]:
        return list(self._columns[field][self._row])

    def _pile(self, name: str) -> list[Card]:
        return list(compress(self._columns.context.deck, self._columns[name][self._row]))

    def _rivals(self) -> list[int]:
        """The other seats that are still in, in the order of play."""
        seats = ((self.seat + n * self.direction) % self.players for n in range(1, self.players))
        return [seat for seat in seats if not self._get("out") >> seat & 1]

    def _named_suit(self) -> str | None:
        """The suit that was named for a wild on top, once it has been."""
        return (
            self.suit
            if self.top.is_wild and self.decision != "name_suit" and not self.going_on
            else None
        )

    @property
    def rules(self) -> Rules:
        """The rules in force."""
        return self._columns.context.rules

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._columns.context.players

    @property
    def seat(self) -> int:
        """The seat whose view this is."""
        return self._get("seat")

    @property
    def partner(self) -> int | None:
        """With `partners`, the seat opposite."""
        return (self.seat + self.players // 2) % self.players if self.rules.partners else None

    @property
    def decision(self) -> str | None:
        """What is asked, such as "play" or "name_suit"; None for nothing."""
        return BY_PHASE[self._get("phase")].name if self._legal else None

    @property
    def legal_moves(self) -> list[Move]:
        """Every answer that may be given."""
        return self._context.moves(self._get("phase"), self._legal)

    @property
    def playable(self) -> list[Card]:
        """The cards that may be played now, with copies listed once."""
        return [*self._columns["playable"][self._row]]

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
        return self._pile("copies")

    @property
    def top(self) -> Card:
        """The card to follow."""
        return self._columns.context.pack.cards[self._get("top")]

    @property
    def suit(self) -> str | None:
        """The suit in force: None only before a wild starter's has been named."""
        suit = self._get("suit")
        return None if suit == NO_SUIT else self.rules.suits[suit]

    @property
    def discards(self) -> list[Card]:
        """The cards under the top card, sorted."""
        return self._pile("discards")

    @property
    def unseen(self) -> list[Card]:
        """The cards that are in the stock or in other hands, sorted."""
        return self._pile("unseen")

    @property
    def hand_sizes(self) -> list[int]:
        """How many cards each seat holds. One that is out has 0."""
        return self._by_seat("sizes")

    @property
    def places(self) -> list[int]:
        """With `play_on`, each seat's place from 1. It is 0 while the seat is in."""
        return self._by_seat("places")

    @property
    def knocked_out(self) -> list[int]:
        """The seats that are out because they reached `hand_limit`."""
        return [seat for seat in range(self.players) if self._get("knocked_out") >> seat & 1]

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
        """The seat after this one in the direction of play, of those that are still in."""
        return self._get("next_seat")

    @property
    def turn(self) -> int:
        """The number of the present turn, from 1."""
        return self._get("turns") + (self._get("phase") == PLAY and not self.going_on)

    @property
    def drawn(self) -> int:
        """Cards drawn so far in this turn."""
        return self._get("drawn")

    @property
    def debt(self) -> int:
        """The cards of a penalty that has yet to be answered, challenged or taken."""
        return self._get("debt")

    @property
    def skip_owed(self) -> bool:
        """Whether the top card's skip has yet to be answered, or submitted to with "pass"."""
        return bool(self._get("skip_owed"))

    @property
    def going_on(self) -> bool:
        """With `lay_several`: whether a card has been laid in this turn, and "pass" would stop."""
        return bool(self._get("going_on"))

    @property
    def jumping(self) -> bool:
        """With `jump_in`: whether the seat is asked out of turn, and "pass" would decline."""
        return bool(self._get("jumping"))

    @property
    def demand(self) -> str | None:
        """The face that is demanded, while one is."""
        cards = self._get("demand")
        return self._context.pack.cards[cards.bit_length() - 1].face if cards else None

    @property
    def suit_before(self) -> str | None:
        """At a challenge, the suit that was in force when the wild was laid."""
        return (
            self.rules.suits[self._get("suit_before")] if self._get("phase") == CHALLENGE else None
        )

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
        """This game's public events and the seat's own cards."""
        return (self._columns.history or self._memory.history)()

    @property
    def rng(self) -> random.Random:
        """The seat's own generator. An agent that uses no other gives repeatable results."""
        memory = self._memory
        if memory.rng is None:  # Not from the column: a compiled agent may have drawn since.
            memory.rng = random.Random(self._columns.records["rng"].item(self._row) % 2**64)
        return memory.rng

    @property
    def key(self) -> bytes:
        """Sixteen bytes that are equal where a seat knows the same, to look a position up by.

        They cover its hand, the table, the discards, and what draws and recent moves have shown.
        """
        known = bytearray(self._records[self._row : self._row + 1].tobytes())
        known[_STREAM] = bytes(8)
        return hashlib.blake2b(known, digest_size=16).digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self.key == other.key and self.rules == other.rules

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def observation(self) -> Array:
        """This view as the vector that `Batch` and the RL environments give."""
        return np.asarray(self._as_batch().observation[0])

    def move_number(self, move: Move) -> int:
        """The number of a legal move, as `Batch` and the RL environments take it."""
        return int(self._as_batch()._moves(np.array([self._option(move)]))[0])

    def traits(self, move: Move, suit: str | None = None) -> dict[str, int]:
        """What a legal move is like, in the numbers that tips go by; `cardsim tips` lists them.

        A wild has the traits of the `suit` that it would name, by default the hand's longest.
        """
        named = NO_SUIT if suit is None else self._context.pack.suit_number(suit)
        records, values = self._records[self._row : self._row + 1], np.empty(len(TRAITS), int)
        read_traits(records, self._context.tables_as_array, self._option(move), named, values)
        return dict(zip(TRAITS, values.tolist(), strict=True))

    def _option(self, move: Move) -> int:
        option = self._context.option(self._get("phase"), self._legal, move)
        if option is None:
            legal = ", ".join(map(str, self.legal_moves)) or "none"
            raise CardsimError(f"{brief(move)} is not a legal move. Legal moves: {legal}.")
        return option

    def _snapshot(self) -> "View":
        """A view that holds this moment alone, and nothing of the game that goes on."""
        history = self._memory.history
        if self._columns.history:
            history = functools.partial(tuple, self.history)
        elif isinstance(history, History):
            history = history.snapshot()
        records = self._records[[self._row]]
        return View(ViewFields(self._context, records), 0, SeatMemory(0, history))

    def _as_batch(self) -> Views:
        records = self._records[self._row : self._row + 1]
        return Views(self.rules, self.players, records)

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
        if self.demand:
            lines["face demanded"] = self.demand
        if self.jumping:
            lines["out of turn"] = "may jump in"
        if self.suit_before:
            lines["suit before"] = self.suit_before
        if self.rules.drinks:
            lines["drinks"] = " ".join(map(str, self.drinks))
        if self.rules.play_on:
            lines["places"] = " ".join(str(place or "-") for place in self.places)
        if self.rules.is_match:
            lines["scores"] = " ".join(map(str, self.scores))
        if self._legal:
            lines["legal moves"] = ", ".join(map(str, self.legal_moves))
        return lines

    def __repr__(self) -> str:
        lines = self._lines().items()
        shown = (f"{k}: {v if isinstance(v, str) else spell(v)}" for k, v in lines)
        return "\n  ".join([f"View of seat {self.seat}, turn {self.turn}", *shown])

    def _situation(self) -> list[str]:
        laid_on = f" The wild was laid on {self.suit_before}." if self.suit_before else ""
        notes = {
            f"You owe {counted(self.debt, 'card')}.{laid_on}": self.debt,
            "You have laid a card, and may lay another or pass to stop.": self.going_on,
            "You may jump in out of turn, or pass to let play go on.": self.jumping,
            f"The face {self.demand} is demanded.": self.demand,
        }
        return [note for note, applies in notes.items() if applies]

    def _position(self, marks: Sequence[Mark] = (), notes: Sequence[str] = ()) -> Position:
        return Position(self.rules, self.hand, self.top, self._named_suit(), marks, notes)

    def _repr_html_(self) -> str:
        rows = [(k, escape(v)) for k, v in self._lines().items() if isinstance(v, str)]
        marks = [Mark(str(card), "fits", GOOD) for card in self.playable]
        title = f"View of seat {self.seat}, turn {self.turn}"
        return html.panel(title, rows, above=self._position(marks).drawn())


def view_of_record(context: GameContext, record: object) -> View:
    """A view of a record alone, with no history."""
    return View(ViewFields(context, np.array([record])), 0, SeatMemory(0, tuple))
