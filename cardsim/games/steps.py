"""The direct path from a `Game` to the engine, and the log that is made only when it is read.

A state travels as plain bytes, which are quick to copy and to hand to a kernel.
"""

from typing import NamedTuple

import numpy as np

from cardsim.engine import events, loop
from cardsim.engine.events import ROW, Log, note
from cardsim.engine.imagining.worlds import imagine
from cardsim.engine.legal import legal, playable_cards
from cardsim.engine.native.jit import kernel, kernel_of
from cardsim.engine.native.records import Array, assign
from cardsim.engine.piles import begin
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import contains, lowest
from cardsim.engine.slots import new_logs
from cardsim.engine.state import DEAL, NO_SUIT, OVER, PLAY, WIDTH, State
from cardsim.games.context import GameContext

STATE = State.dtype
NO_LOGS = Log.many(0)


@kernel
def begin_deal(memory: Array, tables: Array, seed: int, deal: int) -> None:
    state = memory.view(STATE)[0]
    state.keeps_clues = state.keeps_choices = True
    begin(state, tables[0], seed, deal)


@kernel_of("the engine for single games")
def step(memory: Array, tables: Array, option: int, logs: Array) -> tuple[int, int, int]:
    """Returns the next phase, its legal options and its seat. `logs` has one log, or none."""
    state = memory.view(STATE)[0]
    loop.play_to_a_stop(state, tables[0], option, True, logs[0] if len(logs) else None)
    return int(state.public.phase), int(state.public.legal), int(state.public.seat)


@kernel
def copy_view(memory: Array, tables: Array, seat: int, views: Array) -> int:
    """Fill in a seat's view. Returns the number of the game within its match."""
    state = memory.view(STATE)[0]
    assign(views[0], state.public)
    loop.show_to(state, tables[0], seat, views[0])
    return int(state.public.games - (state.public.phase == OVER))


@kernel
def lay_out_like(memory: Array, tables: Array, views: Array, guesses: Array) -> bool:
    """Deal hidden cards that agree with the mover's view. False if none can."""
    state, rules, view = memory.view(STATE)[0], tables[0], views[0]
    if not imagine(state, view, rules, guesses[0], state.key):
        return False
    if view.phase == PLAY and view.drawn and not view.going_on:
        # The view doesn't say which cards are new, but its legal moves show all that matters of it.
        state.held_before &= view.legal | ~playable_cards(view, rules, view.hand)
        for card in range(WIDTH - 1):
            if contains(view.hand, card) and legal(state, rules) != view.legal:
                state.just_drawn = card
    return True


def _note_position(state: State, rules: RuleTables, namer: int, log: Log) -> None:
    """Log a position as if it had been dealt so. `namer` named the suit of a wild on top."""
    view = state.public
    note(log, events.NEW_DEAL, view.seat, 0, view.games)
    for seat in range(rules.players):
        for card in np.repeat(np.arange(WIDTH), state.copies[seat]).tolist():
            note(log, events.DEALT, seat, card, 1)
    for seat in range(rules.players):
        if contains(view.out, seat):
            kind = events.KNOCKED_OUT if contains(view.knocked_out, seat) else events.WENT_OUT
            note(log, kind, seat, 0, view.places[seat])
    note(log, events.STARTER, -1, view.top, 1)
    if contains(rules.wilds, view.top) and view.suit != NO_SUIT:
        note(log, events.NAMED, namer, view.suit, 0)
    if view.demand:
        note(log, events.DEMANDED, view.demanded_by, lowest(view.demand) // 4, 0)


class Stop(NamedTuple):
    """What the engine had, beyond its events, when it stopped for a move or at the end."""

    events: int
    phase: int
    seat: int
    turns: int
    going_on: int
    direction: int
    stock_size: int
    debt: int
    skip_owed: int
    jumping: int
    due: int


_OF_A_STOP = list(Stop._fields[1:])


class Logbook:
    """A game's start and its moves. Its log comes from playing those again, as far as is asked."""

    __slots__ = ("_logs", "_memory", "_rows", "_stops", "context", "moves", "namer", "start")

    def __init__(self, context: GameContext, start: Array, namer: int, moves: bytearray) -> None:
        self.context, self.start, self.namer, self.moves = context, start, namer, moves
        self._stops: list[tuple[int, ...]] = []

    def copy(self) -> "Logbook":
        return Logbook(self.context, self.start, self.namer, self.moves.copy())

    def __reduce__(self) -> tuple[object, ...]:
        return Logbook, (self.context, self.start, self.namer, self.moves)

    def events(self, slot: int, start: int) -> bytes:
        """As for `GameSlots`, with this game in every slot."""
        self._catch_up()
        return bytes(self._rows[start * ROW.size :])

    def stops(self) -> list[Stop]:
        """One before each move, and one for the present."""
        self._catch_up()
        return [Stop(*each) for each in self._stops]

    def _catch_up(self) -> None:
        if not self._stops:
            tables = self.context.tables
            self._memory, self._logs, self._rows = (
                self.start.copy(),
                new_logs(tables, 1),
                bytearray(),
            )
            if (state := self._memory.view(STATE)[0]).public.phase != DEAL:
                _note_position(state, tables, self.namer, self._logs[0])
            self._play(loop.NO_MOVE)
        for option in self.moves[len(self._stops) - 1 :]:
            self._play(option)

    def _play(self, option: int) -> None:
        logs, is_at_a_stop = self._logs, False
        while not is_at_a_stop:
            self._take_rows()
            phase, options, _ = step(self._memory, self.context.tables_as_array, option, logs)
            option, is_at_a_stop = loop.NO_MOVE, bool(options or phase == OVER)
        self._take_rows()
        public = self._memory.view(STATE)["public"]
        self._stops.append((len(self._rows) // ROW.size, *public[_OF_A_STOP].item(0)))

    def _take_rows(self) -> None:
        lengths = self._logs["length"]
        self._rows += self._logs["rows"][0, : lengths.item(0)].tobytes()
        lengths[0] = 0
