"""The kernels behind `GameSlots`.

They take the rules as an array of one, since Numba is slow to take a record from Python.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cardsim.engine.exchanges import show_known
from cardsim.engine.loop import RUNNING, WAITING, advance, take_seats, write_row
from cardsim.engine.native.jit import inline, kernel, kernel_of
from cardsim.engine.native.records import Array, copy_words, fill_from, prefetch
from cardsim.engine.state import OVER, State, ViewRecord
from cardsim.support.buffers import CACHE_LINE

FIRST_TOPIC = RUNNING + 1
_SELDOM_USED = ("known", "handed_", "places", "counted", "drinks", "shots", "causes", "padding")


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
        state = states[slots[n]]
        state.keeps_clues = state.keeps_tells = True
        take_seats(state, tables[0], players, seeds[n], deals[n], lineups[n])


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
        stops[slots[n]] = advance(states[slots[n]], tables[0], players, answers[n], None)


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
def find_topics(states: Array, slots: Array, stops: Array, topics: Array) -> None:
    """Each slot's stop or, if it waits, FIRST_TOPIC + OVER * its mover's agent + its phase."""
    for n in range(len(slots)):
        state, stop = states[slots[n]], stops[slots[n]]
        waits_for = state.lineup[state.public.seat] * OVER + state.public.phase
        topics[n] = FIRST_TOPIC + waits_for if stop == WAITING else stop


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
def show_known_cards(states: Array, slots: Array, seats: Array, views: Array) -> None:
    for n in range(len(slots)):
        show_known(states[slots[n]], seats[n], views[n])


@kernel
def join_logs(logs: Array, slots: Array, rows: Array) -> None:
    written = 0
    for slot in slots:
        log = logs[slot]
        fill_from(rows[written : written + log.length], log.rows)
        written += log.length
