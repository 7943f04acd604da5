"""Many views as arrays, and the one numbering of moves that goes with them.

0 to 59    play the card of that number
60, 61     draw, pass
62 to 65   name a suit
66 to 73   pick that entry of the rule menu
74 to 92   give the drink to the seat 1 to 19 seats up from one's own

Rules with a later decision have more, up to the last that can come up:

93, 94      accept, challenge
95 to 113   swap hands with the seat 1 to 19 seats up from one's own
114 to 132  pick the seat 1 to 19 seats up as a card's victim
133 to 147  demand the face whose first card has the number 0, 4, 8 and so on
"""

import itertools
from functools import cached_property
from typing import Any

import numpy as np

from cardsim.engine.decisions import DECISIONS, USUAL, Decision, Options, decisions_with_room
from cardsim.engine.native.jit import kernel
from cardsim.engine.native.records import Array
from cardsim.engine.rule_tables import compile_rules
from cardsim.engine.sets import contains, lowest, rest, uniform
from cardsim.engine.state import CHALLENGE, PASS, PHASES, PLAY
from cardsim.rules import Rules
from cardsim.rules.cards import MAX_MENU
from cardsim.support.errors import CardsimError

MOVES = max(decision.end for decision in [*DECISIONS.values()][:USUAL])

_FIRST_MOVE, _ARE_SEATS = np.zeros((2, PHASES), np.int64)
_DECISION = np.full(PHASES, -1)
for _number, _each in enumerate(DECISIONS.values()):
    _FIRST_MOVE[_each.phase], _DECISION[_each.phase] = _each.first_move, _number
    _ARE_SEATS[_each.phase] = _each.options is Options.SEATS


def _members(sets: Array, width: int) -> Array:
    """Sets as rows of booleans."""
    octets = sets.astype("<i8").view(np.uint8).reshape(len(sets), 8)
    return np.unpackbits(octets, axis=1, count=width, bitorder="little").view(np.bool_)


class Views:
    """The views of several games, a row each. Columns by seat start at the viewer's own."""

    def __init__(self, rules: Rules, players: int, records: Array) -> None:
        self.rules, self.players, self._records = rules, players, records

    def __len__(self) -> int:
        return len(self._records)

    def __repr__(self) -> str:
        return f"<Views of {len(self):,} games of {self.rules.name}>"

    @cached_property
    def _decisions(self) -> tuple[Decision, ...]:
        return decisions_with_room(self.rules)

    def _field(self, name: str) -> Array:
        return np.array(self._records[name])

    def _from_own_seat(self, values: Array) -> Array:
        seats = (self.seat[:, None] + np.arange(self.players)) % self.players
        return np.asarray(values[np.arange(len(self))[:, None], seats])

    def _by_card(self, name: str) -> Array:
        return np.array(self._records[name][:, : len(self.rules.cards)], np.int16)

    @cached_property
    def seat(self) -> Array:
        """The viewer's seat."""
        return self._field("seat")

    @cached_property
    def decision(self) -> Array:
        """0 for play, and so on in the order of the manual's table of decisions; -1 for none."""
        return np.where(self._records["legal"], _DECISION[self._records["phase"]], -1)

    @cached_property
    def legal(self) -> Array:
        """A boolean for each move's number."""
        legal = np.zeros((len(self), max(each.end for each in self._decisions)), np.bool_)
        _mark_legal_moves(self._records, self.players, legal)
        return legal

    @cached_property
    def playable(self) -> Array:
        """A boolean for each kind of card: the first columns of `legal`."""
        cards = self._records["legal"] * (self._records["phase"] == PLAY)
        return _members(cards, len(self.rules.cards))

    @cached_property
    def hand(self) -> Array:
        """The copies held of each kind of card."""
        return self._by_card("copies")

    @cached_property
    def discards(self) -> Array:
        """The copies of each kind of card under the top card."""
        return self._by_card("discards")

    @cached_property
    def top(self) -> Array:
        """The top card's number."""
        return self._field("top")

    @cached_property
    def suit(self) -> Array:
        """The number of the suit in force; -1 before a wild starter's has been named."""
        return self._field("suit")

    @cached_property
    def hand_sizes(self) -> Array:
        """Cards held: the viewer's first, then up the seats."""
        return self._from_own_seat(self._records["sizes"])

    @cached_property
    def places(self) -> Array:
        """With `play_on`, each seat's place, or 0 while it is in: the viewer's first."""
        return self._from_own_seat(self._records["places"])

    @cached_property
    def stock_size(self) -> Array:
        """Cards left in the stock."""
        return self._field("stock_size")

    @cached_property
    def direction(self) -> Array:
        """1 while play goes up the seats, and -1 while it goes down."""
        return self._field("direction")

    @cached_property
    def jumping(self) -> Array:
        """Whether the viewer is asked to jump in."""
        return np.asarray(self._records["jumping"] != 0)

    @cached_property
    def demanded(self) -> Array:
        """A boolean for each kind of card: whether it has the face that is demanded."""
        return _members(self._records["demand"], len(self.rules.cards))

    @cached_property
    def observation(self) -> Array:
        """Everything as one float32 vector a game. `fields` gives the layout."""
        return np.concatenate(list(self._parts().values()), axis=1, dtype=np.float32)

    @property
    def fields(self) -> dict[str, slice]:
        """Where each part lies in an observation."""
        parts = Views(self.rules, self.players, self._records[:0])._parts()
        ends = list(itertools.accumulate(part.shape[1] for part in parts.values()))
        return dict(zip(parts, map(slice, [0, *ends], ends), strict=False))

    def random(self) -> Array:
        """A number from 0 up to 1 for each game, from its seat's own stream."""
        numbers = np.empty(len(self))
        _draw_uniforms(self._records, numbers)
        return numbers

    def sample(self, weights: Any) -> Array:
        """A random column for each row, in proportion to its weights: a mask, or probabilities."""
        is_mask = getattr(weights, "dtype", None) == np.bool_
        table = np.ascontiguousarray(weights, np.bool_ if is_mask else np.float32)
        if table.ndim != 2 or len(table) != len(self):
            raise CardsimError(f"sample needs one row for each of {len(self)} views.")
        columns = np.empty(len(self), np.int64)
        (_draw_members if is_mask else _draw_columns)(self._records, table, columns)
        if (columns < 0).any():
            raise CardsimError("sample needs finite weights, none negative and not all zero.")
        return columns

    def _options(self, moves: Array) -> Array:
        """The engine's options for these moves, with -1 for each that is illegal."""
        options = np.empty(len(self), np.int64)
        _translate(self._records, self.players, moves, options)
        return options

    def _moves(self, options: Array) -> Array:
        """The numbers of the moves that these options of the engine stand for."""
        phases = self._records["phase"]
        seats_up = (options - self.seat - 1) % self.players
        return np.asarray(_FIRST_MOVE[phases] + np.where(_ARE_SEATS[phases], seats_up, options))

    def _parts(self) -> dict[str, Array]:
        records = self._records
        parts = {
            "hand": self.hand,
            "top": self.top[:, None] == np.arange(len(self.rules.cards)),
            "discards": self.discards,
            "suit": self.suit[:, None] == np.arange(4),
            "decision": self.decision[:, None] == np.arange(USUAL),
            "direction": self.direction[:, None] < 0,
            "stock_size": self.stock_size[:, None],
            "drawn": records["drawn"][:, None],
            "debt": records["debt"][:, None],
            "table_rules": _members(records["table_rules"], MAX_MENU),
            "hand_sizes": self.hand_sizes,
            "scores": self._from_own_seat(records["scores"]),
            "drinks": self._from_own_seat(records["drinks"]),
            "off_suit": self._off_suit().reshape(len(self), 4 * self.players),
        }
        if len(self._decisions) > USUAL:
            suit = np.where(records["phase"] == CHALLENGE, records["suit_before"], -1)
            added = np.arange(USUAL, len(self._decisions))
            parts["added_decision"] = self.decision[:, None] == added
            parts["suit_before"] = suit[:, None] == np.arange(4)
        if DECISIONS["name_face"] in self._decisions:
            parts["demanded"] = self.demanded
        return parts

    def _off_suit(self) -> Array:
        """For each seat and suit, how many of its cards are known not to be of that suit."""
        suits = compile_rules(self.rules, self.players).suits[:, None]
        ruled_out = self._from_own_seat(self._records["clue_cards"])[:, :, None] & suits == suits
        sizes = self._from_own_seat(self._records["clue_sizes"])[:, :, None]
        return np.asarray((sizes * ruled_out).max(axis=3))


def whole_moves(moves: object, games: int) -> Array:
    """Check that `moves` is a whole number for each game."""
    try:
        array = np.asarray(moves)
    except (ValueError, TypeError):
        array = np.asarray(None)
    if array.shape != (games,) or array.dtype.kind not in "iu":
        raise CardsimError(
            f"Expected {games:,} whole numbers, a move for each game, "
            f"but got {array.dtype} of shape {array.shape}."
        )
    return array.astype(np.int64)


@kernel
def _mark_legal_moves(records: Array, players: int, masks: Array) -> None:
    for n in range(len(records)):
        view = records[n]
        options = view.legal
        while options:
            option, options = lowest(options), rest(options)
            if _ARE_SEATS[view.phase]:
                option = (option - view.seat - 1) % players
            masks[n, _FIRST_MOVE[view.phase] + option] = True


@kernel
def _translate(records: Array, players: int, moves: Array, options: Array) -> None:
    for n in range(len(records)):
        view = records[n]
        option = moves[n] - _FIRST_MOVE[view.phase]
        is_a_seat = _ARE_SEATS[view.phase]
        known = 0 <= option < (players - 1 if is_a_seat else PASS + 1)
        if is_a_seat:
            option = (view.seat + 1 + option) % players
        options[n] = option if known and contains(view.legal, option) else -1


@kernel
def _draw_uniforms(records: Array, numbers: Array) -> None:
    for n in range(len(records)):
        numbers[n] = uniform(records[n])


@kernel
def _draw_columns(records: Array, weights: Array, columns: Array) -> None:
    for n in range(len(records)):
        total, negatives = 0.0, 0
        for column in range(weights.shape[1]):
            total += weights[n, column]
            negatives += weights[n, column] < 0
        columns[n] = -1 if records[n].legal else 0  # A finished game ignores its move.
        if negatives == 0 and 0 < total < np.inf:
            # Counting the running totals up to the point needs no branch.
            point, running, passed = uniform(records[n]) * total, 0.0, 0
            for column in range(weights.shape[1]):
                running += weights[n, column]
                passed += running <= point
            columns[n] = passed


@kernel
def _draw_members(records: Array, masks: Array, columns: Array) -> None:
    """The same for weights of 0 and 1, in whole numbers."""
    for n in range(len(records)):
        total = 0
        for column in range(masks.shape[1]):
            total += masks[n, column]
        columns[n] = -1 if records[n].legal else 0
        if total:
            column, to_pass = -1, int(uniform(records[n]) * total)
            while to_pass >= 0 and column + 1 < masks.shape[1]:
                column += 1
                to_pass -= masks[n, column]
            columns[n] = column
