"""Many games at once, each of which the loop plays until it needs a move from Python."""

import numpy as np

from cardsim.engine import loop
from cardsim.engine.events import Log
from cardsim.engine.native.records import Array
from cardsim.engine.players import Player
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import State, ViewRecord

Seeds = int | Array
"""One seed for several games, or one for each."""


class GameSlots:
    """Games in numbered slots, each of which runs until it needs a move from outside."""

    def __init__(
        self, tables: RuleTables, size: int, players: Array | None = None, logged: bool = False
    ) -> None:
        self.tables = tables
        self.players = Player.many(1) if players is None else players
        self.states = State.many(size)
        self.stops = np.full(size, loop.FINISHED)
        self.logs = Log.many(size) if logged else None
        self._spilled: list[list[Array]] = [[] for _ in range(size if logged else 0)]

    @property
    def public(self) -> Array:
        return self.states["public"]

    def seat(self, slots: Array, seed: Seeds, deals: Array, lineups: Array | None = None) -> None:
        """Put a new deal in each slot. `lineups` gives each seat's index in `players`."""
        if lineups is None:
            lineups = np.zeros((len(slots), self.tables.players), np.int64)
        seeds = np.full(len(slots), seed, np.int64)
        loop.seat_games(self.states, self.tables, self.players, slots, seeds, deals, lineups)
        if self.logs is not None:
            self.logs["length"][slots] = 0
            for slot in slots.tolist():
                self._spilled[slot] = []

    def advance(self, slots: Array, answers: Array | None = None) -> None:
        """Play on in these slots, from the options that they waited for."""
        if answers is None:
            answers = np.full(len(slots), loop.NO_MOVE)
        arguments = (self.states, self.tables, self.players, slots, answers, self.stops)
        if self.logs is None:
            loop.advance_games(*arguments)
            return
        loop.advance_logged_games(*arguments, self.logs)
        while len(full := slots[self.stops[slots] == loop.LOG_FULL]):
            for slot in full.tolist():
                self.events(slot)
            unanswered = np.full(len(full), loop.NO_MOVE)
            loop.advance_logged_games(*arguments[:3], full, unanswered, self.stops, self.logs)

    def events(self, slot: int) -> list[Array]:
        """The slot's log so far, as blocks of rows. Later calls add to the same list."""
        assert self.logs is not None
        if length := self.logs["length"][slot]:
            self._spilled[slot].append(self.logs["rows"][slot, :length].copy())
            self.logs["length"][slot] = 0
        return self._spilled[slot]

    def copy(self) -> "GameSlots":
        """The same games, to play on separately."""
        twin = GameSlots(self.tables, len(self.states), self.players, self.logs is not None)
        twin.states[:], twin.stops[:] = self.states, self.stops
        twin._spilled = [list(self.events(slot)) for slot in range(len(self._spilled))]
        return twin

    def views(self, slots: Array) -> Array:
        """Copies of what these slots show, with nothing hidden in reach."""
        memory = self.states.view(np.uint8).reshape(len(self.states), -1)
        return np.ascontiguousarray(memory[slots, : ViewRecord.dtype.itemsize]).view(
            ViewRecord.dtype
        )[:, 0]

    def views_for(self, slots: Array, seats: Array) -> Array:
        """The same for any seats. One that isn't to move has no legal options."""
        views = self.views(slots)
        views["legal"] *= (views["seat"] == seats) & (self.stops[slots] == loop.WAITING)
        views["going_on"] *= views["seat"] == seats  # It shows that the mover has another card.
        views["seat"] = seats
        for shown, hidden in (("hand", "hands"), ("copies", "copies"), ("rng", "streams")):
            views[shown] = self.states[hidden][slots, seats]
        return views
