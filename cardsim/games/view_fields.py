"""The engine's records of many views, turned into Python lists a field at a time."""

from itertools import pairwise
from typing import Any

import numpy as np

from cardsim.engine.native.jit import kernel
from cardsim.engine.native.records import Array
from cardsim.engine.seats import seat_after
from cardsim.engine.state import CARDS, PLAY
from cardsim.games.context import GameContext
from cardsim.games.seat_memory import Past
from cardsim.rules.cards import Card


class ViewFields(dict[str, list[Any]]):
    """A list for each field of the records. Reading one number from NumPy costs more than this.

    A pile of cards is a byte for each card of `context.deck`, which says whether the pile has it.
    """

    __slots__ = ("context", "history", "records")

    def __init__(self, context: GameContext, records: Array, history: Past | None = None) -> None:
        """A `Game` gives the `history` of this moment, in place of that of the seat's memory."""
        self.context, self.records, self.history = context, records, history

    def __missing__(self, name: str) -> list[Any]:
        if name == "playable":
            return self.setdefault(name, self._playable())
        if name == "unseen":
            values = self._pile(self._unseen())
        elif name == "next_seat":
            values = np.empty(len(self.records), np.int64)
            _find_next_seats(self.records, self.context.tables_as_array, values)
        elif name in ("copies", "discards"):
            values = self._pile(self.records[name])
        else:
            field = self.records[name]
            values = field if field.ndim == 1 else field[:, : self.context.players]
        found = self[name] = values.tolist()
        return found  # type: ignore[no-any-return]

    def _playable(self) -> list[list[Card]]:
        sets = (self.records["legal"] & CARDS) * (self.records["phase"] == PLAY)
        bits = np.unpackbits(sets.astype("<i8").view(np.uint8), bitorder="little").view(bool)
        cards = self.context.kinds[bits.nonzero()[0] & 63].tolist()
        ends = np.bitwise_count(sets).cumsum().tolist()
        return [cards[start:end] for start, end in pairwise([0, *ends])]

    def _unseen(self) -> Array:
        records = self.records
        counts = self.context.tables.copies - records["copies"] - records["discards"]
        counts[np.arange(len(records)), records["top"]] -= 1
        return np.asarray(counts)

    def _pile(self, counts: Array) -> Array:
        kinds, copies_before = self.context.deck_order
        is_in_pile = counts.take(kinds, axis=1) > copies_before
        return np.asarray(is_in_pile.view(f"V{len(kinds)}")[:, 0])


@kernel
def _find_next_seats(views: Array, tables: Array, seats: Array) -> None:
    for n in range(len(views)):
        seats[n] = seat_after(views[n], tables[0], views[n].seat)
