"""Many games at once, each of which the loop plays until it needs a move from Python.

They take the rules as an array of one, since Numba is slow to take a record from Python.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from cardsim.engine import loop
from cardsim.engine.events import ROW, Log, Row
from cardsim.engine.loop import RUNNING, WAITING, Player, advance, show_to, take_seats, write_row
from cardsim.engine.native.jit import inline, kernel, kernel_of
from cardsim.engine.native.records import Array, copy_words, fill_from, prefetch
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import NO_SUIT, OVER, PHASES, WIDTH, State, ViewRecord
from cardsim.rules.cards import MAX_SEATS
from cardsim.support.memory import CACHE_LINE, Buffer

FIRST_WAIT_REASON = RUNNING + 1
_SELDOM_USED = (
    "known", "handed_", "places", "counted", "drinks", "shots", "causes", "padding", "fall",
    "forfeits", "victims_owe",
)  # fmt: skip


def _busy_bytes(dtype: np.dtype[Any], start: int = 0) -> Iterator[int]:
    """Offsets in a record's numbers, and in the first tenth of each array: two seats' part."""
    for name, (kind, offset, *_) in (dtype.fields or {}).items():
        if name.startswith(_SELDOM_USED):
            continue
        if kind.fields:
            yield from _busy_bytes(kind, start + offset)
        else:
            yield from range(start + offset, start + offset + kind.itemsize // 10 + 8, 32)


_STATE_LINES, _VIEW_LINES = (
    tuple(sorted({offset - offset % CACHE_LINE for offset in _busy_bytes(record.dtype)}))
    for record in (State, ViewRecord)
)


@kernel
def seat_games(
    states: Array,
    tables: Array,
    players: Array,
    slots: Array,
    seeds: Array,
    deals: Array,
    lineups: Array,
) -> None:
    """Start a deal in each of these slots."""
    for n in range(len(slots)):
        take_seats(states[slots[n]], tables[0], players, seeds[n], deals[n], lineups[n])


@inline
def _fetch(state: State) -> None:
    """A thousand states don't stay in the processor's cache, so each is sent for a game ahead."""
    for offset in _STATE_LINES:
        prefetch(state, offset)


@kernel_of("the engine for batches, reviews and NumPy agents")
def advance_games(
    states: Array, tables: Array, players: Array, slots: Array, answers: Array, stops: Array
) -> None:
    """Advance each of these slots. If an agent raises, its game's stop is left as RUNNING."""
    for n in range(len(slots)):
        _fetch(states[slots[min(n + 1, len(slots) - 1)]])
        stops[slots[n]] = RUNNING
        stops[slots[n]] = loop.advance_unlogged(states[slots[n]], tables[0], players, answers[n])


@kernel_of("the engine for Python agents and single games")
def advance_logged_games(
    states: Array,
    tables: Array,
    players: Array,
    slots: Array,
    answers: Array,
    stops: Array,
    logs: Array,
) -> None:
    for n in range(len(slots)):
        slot = slots[n]
        _fetch(states[slots[min(n + 1, len(slots) - 1)]])
        stops[slot] = RUNNING
        stops[slot] = advance(states[slot], tables[0], players, answers[n], logs[slot])


@kernel
def find_wait_reasons(states: Array, slots: Array, stops: Array, wait_reasons: Array) -> None:
    """Each slot's stop, or FIRST_WAIT_REASON + PHASES * the agent that it waits for + its phase."""
    for n in range(len(slots)):
        state, stop = states[slots[n]], stops[slots[n]]
        waits_for = state.lineup[state.public.seat] * PHASES + state.public.phase
        wait_reasons[n] = FIRST_WAIT_REASON + waits_for if stop == WAITING else stop


@kernel
def write_rows(
    states: Array, tables: Array, slots: Array, rows: Array, games: Array, seats: Array
) -> None:
    for slot in slots:
        write_row(states[slot], tables[0], games[rows[slot]], seats[rows[slot]])


@kernel
def copy_views(states: Array, slots: Array, words: Array, views: Array) -> None:
    for n in range(len(slots)):
        later = min(n + 2, len(slots) - 1)
        for offset in _VIEW_LINES:
            prefetch(states[slots[later]].public, offset)
            prefetch(views[later], offset)
        copy_words(views[n], states[slots[n]].public, words)


@kernel
def show_to_seats(states: Array, tables: Array, slots: Array, seats: Array, views: Array) -> None:
    for n in range(len(slots)):
        show_to(states[slots[n]], tables[0], seats[n], views[n])


@kernel
def join_logs(logs: Array, slots: Array, rows: Array) -> None:
    written = 0
    for slot in slots:
        log = logs[slot]
        fill_from(rows[written : written + log.length], log.rows)
        written += log.length


Seeds = int | Array
"""One seed for several games, or one for each."""


class GameSlots:
    """Games in numbered slots, each of which runs until it needs a move from outside."""

    def __init__(
        self,
        tables: RuleTables,
        size: int,
        players: Array | None = None,
        logged: bool = False,
        keeps_choices: bool = False,
    ) -> None:
        self.tables, self._tables = tables, np.array([tables])
        self.players = Player.many(1) if players is None else players
        self.states = State.many(size)
        self.states["keeps_clues"], self.states["keeps_choices"] = True, keeps_choices
        self.stops = np.full(size, loop.FINISHED)
        self.logs = new_logs(tables, size) if logged else None
        self._spilled: dict[int, bytearray] = {}
        """The earlier rows of the logs that have run full."""
        self._buffer = Buffer()
        self._shown = _words_in_use(int(tables.players), _unused_fields(tables, keeps_choices))

    @property
    def public(self) -> Array:
        return self.states["public"]

    def seat(self, slots: Array, seed: Seeds, deals: Array, lineups: Array | None = None) -> None:
        """Put a new deal in each slot. `lineups` gives each seat's index in `players`."""
        if lineups is None:
            lineups = np.zeros((len(slots), self.tables.players), np.int64)
        seeds = np.full(len(slots), seed, np.int64)
        seat_games(self.states, self._tables, self.players, slots, seeds, deals, lineups)
        if self.logs is not None:
            self.logs["length"][slots] = self.logs["turns_with_a_choice"][slots] = 0
            for slot in slots.tolist() if self._spilled else ():
                self._spilled.pop(slot, None)

    def advance(self, slots: Array, answers: Array | None = None) -> None:
        """Play on in these slots, from the options that they waited for."""
        if answers is None:
            answers = np.full(len(slots), loop.NO_MOVE)
        arguments = (self.states, self._tables, self.players, slots, answers, self.stops)
        if self.logs is None:
            advance_games(*arguments)
            return
        advance_logged_games(*arguments, self.logs)
        while len(full := slots[self.stops[slots] == loop.LOG_FULL]):
            for slot in full.tolist():
                self._spilled.setdefault(slot, bytearray()).extend(self._rows(slot, 0))
            self.logs["length"][full] = 0
            unanswered = np.full(len(full), loop.NO_MOVE)
            advance_logged_games(*arguments[:3], full, unanswered, self.stops, self.logs)

    def wait_reasons(self, slots: Array) -> Array:
        """What each of these slots has stopped for; see `find_wait_reasons`."""
        wait_reasons = np.empty(len(slots), np.int64)
        find_wait_reasons(self.states, slots, self.stops, wait_reasons)
        return wait_reasons

    def write_rows(self, slots: Array, rows: Array, games: Array, seats: Array) -> None:
        """Write the results of these finished slots, each to its row in `rows`."""
        write_rows(self.states, self._tables, slots, rows, games, seats)

    def events(self, slot: int, start: int) -> bytes:
        """The slot's log from a row on, as rows of `events.ROW`."""
        spilled = self._spilled.get(slot, b"")
        if start * ROW.size < len(spilled):
            return bytes(spilled[start * ROW.size :]) + self._rows(slot, 0)
        return self._rows(slot, start - len(spilled) // ROW.size)

    def whole_logs(self, slots: Array) -> tuple[Array, Array]:
        """The rows of these slots' logs, one log after another, and the length of each."""
        assert self.logs is not None
        if self._spilled:
            logs = [self.events(slot, 0) for slot in slots.tolist()]
            rows = np.frombuffer(bytearray().join(logs), Row.dtype)
            return rows, np.array([len(log) // ROW.size for log in logs])
        lengths = self.logs["length"][slots]
        rows = np.empty(lengths.sum(), Row.dtype)
        join_logs(self.logs, slots, rows)
        return rows, lengths

    def _rows(self, slot: int, start: int) -> bytes:
        assert self.logs is not None
        return self.logs["rows"][slot, start : self.logs["length"].item(slot)].tobytes()

    def views(self, slots: Array) -> Array:
        """Copies of what these slots show, with nothing hidden in reach."""
        views = self._buffer.lend((len(slots),), ViewRecord.dtype)
        copy_views(self.states, slots, self._shown, views)
        return views

    def views_for(self, slots: Array, seats: Array) -> Array:
        """The same for any seats. One that isn't to move has no legal options."""
        views = self.views(slots)
        show_to_seats(self.states, self._tables, slots, np.ascontiguousarray(seats), views)
        return views


def new_logs(tables: RuleTables, number: int) -> Array:
    logs, is_wild = Log.many(number), tables.wilds >> np.arange(WIDTH) & 1
    logs["suit_of"] = np.where(is_wild, NO_SUIT, tables.suit)
    return logs


def scores_of(states: Array) -> Array:
    """Each seat's points, with any that are counted but not yet shown."""
    public = states["public"]
    are_unshown = (public["out"] != public["knocked_out"]) & (public["phase"] != OVER)
    return np.asarray(public["scores"] + states["counted"] * are_unshown[:, None])


def _unused_fields(tables: RuleTables, keeps_choices: bool) -> tuple[str, ...]:
    """The fields of a view that stay zero under these rules."""
    needs = {
        "drinks": tables.drinks,
        "shots": tables.drinks,
        "places": tables.play_on,
        "known": tables.swaps | tables.rotates,
        **dict.fromkeys(("choices", "tells"), keeps_choices),
        **dict.fromkeys(("falls_on", "falling"), tables.falls_on.any()),
        **dict.fromkeys(("knocked_out", "forfeits"), tables.hand_limit),
        **dict.fromkeys(("may_be_jumped", "jumping", "due"), tables.jump_in),
        **dict.fromkeys(("demand", "demanded_by", "demanded_in"), tables.demands),
    }
    return "padding", *(name for name, is_needed in needs.items() if not is_needed)


@functools.cache
def _words_in_use(players: int, unused: tuple[str, ...]) -> Array:
    """The indexes of a view's 64-bit words, less those that this table never uses."""
    used = ViewRecord.many(1)
    for name in used.dtype.names or ():
        field = used[name]
        (field[:, :players] if field.shape[1:2] == (MAX_SEATS,) else field)[:] = name not in unused
    return np.flatnonzero(used.view(np.int64))
