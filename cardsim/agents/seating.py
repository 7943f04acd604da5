"""Seating agents at games, and playing those to their ends.

Games between compiled agents run from start to finish inside the engine's loop. With any other
agent, many games are in play at once, and each pauses whenever that agent has a choice.
"""

import contextlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from cardsim.agents import lookout
from cardsim.agents.failures import DECIDING, IDLE, Heartbeat, failure, illegal_option, is_our_stop
from cardsim.agents.interface import Agent, Question
from cardsim.agents.isolation.environment import LOCK, generators_restored
from cardsim.engine import loop
from cardsim.engine.loop import Player
from cardsim.engine.native.records import Array
from cardsim.engine.slots import FIRST_WAIT_REASON, GameSlots, Seeds
from cardsim.engine.state import PHASES, State
from cardsim.games.context import GameContext
from cardsim.games.history import History
from cardsim.games.seat_memory import SeatMemory
from cardsim.games.view import View, view_of_record
from cardsim.games.view_fields import ViewFields
from cardsim.support.errors import AgentError
from cardsim.support.memory import Buffer

BLANK = SeatMemory(0, tuple)
_NO_GAME = -1


class Memories:
    """A seat gets a new one when it is first asked in a game, or in a hand of a match."""

    def __init__(self, context: GameContext, size: int) -> None:
        self._labels, self._players = context.labels, context.players
        self._all = [BLANK] * (size * context.players)
        self._made_in = np.full((size, context.players), _NO_GAME)

    def of(self, games: GameSlots, slots: Array, views: Array) -> list[SeatMemory]:
        """The memory of each view's seat."""
        indexes, numbers = slots * self._players + views["seat"], views["games"]
        made_in, memories = self._made_in.ravel(), self._all
        stale = (made_in[indexes] != numbers).nonzero()[0]
        for index, number in zip(indexes[stale].tolist(), numbers[stale].tolist(), strict=True):
            history = memories[index].history
            if made_in.item(index) == _NO_GAME:
                history = History(self._labels, games, *divmod(index, self._players))
            memories[index] = SeatMemory(number, history)
        made_in[indexes] = numbers
        return list(map(memories.__getitem__, indexes.tolist()))

    def forget(self, slots: Array, are_kept: bool) -> None:
        """These slots get other games. If views may have been kept, they keep their histories."""
        for slot in slots.tolist() if are_kept else ():
            for memory in self._all[slot * self._players : (slot + 1) * self._players]:
                if isinstance(memory.history, History):
                    memory.history.close()
        self._made_in[slots] = _NO_GAME


@dataclass(frozen=True)
class Schedule:
    """Games to play: each one's number, its deal, and the index of the agent in each seat."""

    seed: int
    numbers: Array
    deals: Array
    lineups: Array

    def __len__(self) -> int:
        return len(self.deals)

    def __getitem__(self, part: slice | Array) -> "Schedule":
        return Schedule(self.seed, self.numbers[part], self.deals[part], self.lineups[part])


def against_a_table(context: GameContext, deals: Array) -> Array:
    """Lineups in which agent 0 has one side, another in each deal, and agent 1 the rest."""
    return np.asarray(np.sign((np.arange(context.players) - deals[:, None]) % context.tables.sides))


class _DrewUnseeded(Exception):
    """An agent has turned out to draw from a global generator, so its games must start again."""


class Roster:
    """Agents made ready to play under some rules. None stands for one that the caller plays."""

    def __init__(self, context: GameContext, agents: Sequence[Agent | None]) -> None:
        self.context, self.agents = context, list(agents)
        self.players = Player.many(len(agents))
        present = [agent for agent in agents if agent]
        for agent, player in zip(agents, self.players, strict=True):
            if agent:
                agent._install(player, context)
        self.uncompiled = [agent for agent in present if not agent._is_compiled]
        self.has_users_code = not all(agent._is_built_in for agent in present)
        self.keeps_clues = any(agent._reads_clues for agent in present)
        self.keeps_choices = any(agent._reads_choices for agent in present)
        sizes = (agent._games_at_once for agent in self.uncompiled)
        self.games_at_once = min(sizes, default=Agent._games_at_once)
        self.indexes: Sequence[int] = range(len(agents))
        """The number by which a heartbeat knows each agent."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Roster, (self.context, self.agents)  # The addresses of code hold in one process.

    def slots_for(self, games: int) -> int:
        """How many of these games to have in play at once."""
        size = min(self.games_at_once, games)
        if self.uncompiled and not any(agent._takes_batches for agent in self.uncompiled):
            return min(size, 64 + games // 8)  # Many new histories set off the collector.
        return size

    def watched(self, probe: lookout.Probe) -> contextlib.AbstractContextManager[None]:
        return lookout.watching(probe) if self.has_users_code else contextlib.nullcontext()

    def task_of(self, state: State) -> lookout.Activity | None:
        """For the lookout: the decision that a user's agent is making in this game."""
        view = state.public
        agent = self.agents[state.lineup[view.seat]]
        if not agent or agent._is_built_in or not (hook := agent._hooks.get(view.phase)):
            return None
        code = getattr(getattr(hook, "py_func", hook), "__code__", None)
        start = "its move"
        if code:
            start = f"a line after {lookout.place_of_line(code.co_filename, code.co_firstlineno)}"
        return lookout.Activity(agent.name, (state.key, view.games, view.turns), start)

    def failure_in_loop(self, state: State, game: int, error: BaseException | None) -> AgentError:
        """The error for a compiled agent that raised, or whose move the loop refused."""
        record, agent = state.public, self.agents[state.lineup[state.public.seat]]
        assert agent is not None
        error = error or illegal_option(self.context, int(record.phase), int(state.refused))
        return failure(agent.name, game, view_of_record(self.context, record), error)


class SeatedGames(GameSlots):
    """Games that ask their agents for moves. A seat without an agent waits for the caller's."""

    _reads_choices = False

    def __init__(
        self,
        roster: Roster,
        size: int,
        heartbeat: Heartbeat | None = None,
        logged: bool = False,
    ) -> None:
        self.roster = roster
        self._heartbeat = Heartbeat.one() if heartbeat is None else heartbeat
        logged |= any(agent._reads_history for agent in roster.uncompiled)
        is_read_outside = logged or self._reads_choices or None in roster.agents
        keeps_choices = roster.keeps_choices or is_read_outside
        super().__init__(
            roster.context.tables, size, self._players_in_loop(), logged, keeps_choices
        )
        self.numbers = np.zeros(size, np.int64)
        self._waits = {index for index, agent in enumerate(roster.agents) if agent is None}
        self._memories = Memories(roster.context, size) if logged else None
        self._asked: Array | None = None
        """The slots about which an agent is being asked."""
        self._seeds_generators = self._looks_for_draws = False

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"players": None, "_heartbeat": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _heartbeat=Heartbeat.one())
        self.players = self._players_in_loop()

    def _players_in_loop(self) -> Array:
        """The loop pauses for an agent whose moves are timed."""
        players = Player.many(len(self.roster.agents))
        players[:] = self.roster.players
        for index, agent in enumerate(self.roster.agents):
            if self._heartbeat.watched and agent and not agent._is_built_in:
                players["code"][index] = players["preferred_cards"][index] = 0
        return players

    def seat(self, slots: Array, seed: Seeds, deals: Array, lineups: Array | None = None) -> None:
        if self._memories:
            self._memories.forget(slots, self._buffer.was_kept)
        super().seat(slots, seed, deals, lineups)
        self.numbers[slots] = deals

    def advance(self, slots: Array, answers: Array | None = None) -> None:
        while len(slots):
            slots, answers = self.round(slots, answers)

    def round(self, slots: Array, answers: Array | None) -> tuple[Array, Array]:
        """Advance once, and ask the agents. Returns the slots that they answered, and how."""
        self._advance_in_loop(slots, answers)
        wait_reasons = self.wait_reasons(slots)
        asked, answered = [slots[:0]], [slots[:0]]
        for reason in np.bincount(wait_reasons).nonzero()[0].tolist():
            index, phase = divmod(reason - FIRST_WAIT_REASON, PHASES)
            if reason == loop.ILLEGAL:
                raise self._failure(slots[wait_reasons == reason][0], None)
            if reason >= FIRST_WAIT_REASON and index not in self._waits:
                asked.append(slots[wait_reasons == reason])
                answered.append(self._ask(index, phase, asked[-1]))
        return np.concatenate(asked), np.concatenate(answered)

    def view(self, slot: int, seat: int) -> View:
        """What a seat knows now. Its history stays as it is when the game goes on."""
        slots = np.array([slot])
        records = self.views_for(slots, np.array([seat]))
        memory = self._memories_of(slots, records)[0]
        return View(ViewFields(self.roster.context, records), 0, memory)._snapshot()

    def dismiss(self) -> None:
        """Drop the seats' memories. They refer back to these games, and would keep them alive."""
        if self._memories:
            self._memories.forget(np.arange(len(self.states)), self._buffer.was_kept)
        self._memories = None

    def _advance_in_loop(self, slots: Array, answers: Array | None) -> None:
        try:
            super().advance(slots, answers)
        except Exception as error:
            if len(failed := slots[self.stops[slots] == loop.RUNNING]):
                raise self._failure(failed[0], error) from None
            raise

    def _failure(self, slot: int, error: Exception | None) -> AgentError:
        return self.roster.failure_in_loop(self.states[slot], self.numbers[slot], error)

    def _ask(self, index: int, phase: int, slots: Array) -> Array:
        roster, heartbeat, views = self.roster, self._heartbeat, self.views(slots)
        agent = roster.agents[index]
        assert agent is not None
        memories = self._memories_of(slots, views)
        games, player = self.numbers[slots], roster.players[index]
        question = Question(roster.context, player, phase, views, games, memories, heartbeat)
        heartbeat.agent, heartbeat.row, self._asked = roster.indexes[index], 0, slots
        if not heartbeat.watched:  # Then no beat is given for each move, but a crash needs a name.
            heartbeat.activity = DECIDING
        try:
            options = self._answer(agent, question)
        except BaseException as error:
            if is_our_stop(error) or isinstance(error, _DrewUnseeded):
                raise
            row = heartbeat.row
            raise failure(agent.name, games[row], question.view(row), error) from None
        finally:
            heartbeat.activity, self._asked = IDLE, None
        self.public["rng"][slots] = views["rng"]
        self._note_answers(question, options)
        return options

    def _note_answers(self, question: Question, options: Array) -> None:
        """For a subclass that keeps the decisions."""

    def _answer(self, agent: Agent, question: Question) -> Array:
        """Only an agent that draws from a global generator pays for having that seeded."""
        is_watched = self._looks_for_draws or (self._seeds_generators and agent._draws_on)
        if not is_watched or question.player.code[question.phase]:
            return agent._answer(question)
        question.generators = tuple(agent._draws_on)
        with LOCK, generators_restored() as drawn_from:
            options = agent._answer(question)
        agent._draws_on.update(drawn_from)
        if not drawn_from.issubset(question.generators):
            raise _DrewUnseeded
        return options

    def _task(self) -> lookout.Activity | None:
        asked = self._asked
        slots = np.flatnonzero(self.stops == loop.RUNNING) if asked is None else asked
        return self.roster.task_of(self.states[slots[0]]) if len(slots) else None

    def _memories_of(self, slots: Array, views: Array) -> list[SeatMemory]:
        return self._memories.of(self, slots, views) if self._memories else [BLANK] * len(slots)


def play(
    roster: Roster, schedule: Schedule, heartbeat: Heartbeat | None = None
) -> tuple[Array, Array]:
    """Play games to their ends. Returns a row for each game, and one for each of its seats."""
    if roster.uncompiled or (heartbeat is not None and roster.has_users_code):
        size = roster.slots_for(len(schedule))
        return play_with_pauses(lambda: SeatedGames(roster, size, heartbeat), schedule)[:2]
    return _play_in_loop(roster, schedule)


class _RowBuffers(threading.local):
    def __init__(self) -> None:
        self.games, self.seats = Buffer(), Buffer()


_rows = _RowBuffers()


def _empty_rows(roster: Roster, schedule: Schedule) -> tuple[Array, Array]:
    tables = roster.context.tables
    columns = loop.seat_columns(tables)
    games = _rows.games.lend((len(schedule), loop.GAME_COLUMNS), np.dtype(np.int64))
    return games, _rows.seats.lend((len(schedule), tables.players, columns), games.dtype)


Seated = TypeVar("Seated", bound=SeatedGames)


def play_with_pauses(seat: Callable[[], Seated], schedule: Schedule) -> tuple[Array, Array, Seated]:
    """Play in the slots that `seat` makes, with the global generators seeded for those who draw.

    Reading the generators is slow, so they are read once for all of these games. If they have
    moved, the games are played again with a look after each answer, to find out who draws.
    """
    looks_for_draws = False
    while True:
        seated = seat()
        seated._seeds_generators, seated._looks_for_draws = True, looks_for_draws
        with contextlib.suppress(_DrewUnseeded), seated.roster.watched(seated._task):
            if not seated.roster.uncompiled:
                return *_play_out(seated, schedule), seated
            with generators_restored() as drawn_from:
                games, seats = _play_out(seated, schedule)
            if looks_for_draws or not drawn_from:
                return games, seats, seated
        looks_for_draws = True


def _play_out(seated: SeatedGames, schedule: Schedule) -> tuple[Array, Array]:
    """Whenever a game ends, the next takes its slot, so that agents get full batches."""
    games, seats = _empty_rows(seated.roster, schedule)
    free, rows = np.arange(len(seated.states)), np.empty(len(seated.states), np.int64)
    slots, answers, dealt = free[:0], free[:0], 0
    while len(slots) or dealt < len(schedule):
        if len(free) and dealt < len(schedule):
            fresh = schedule[dealt : dealt + len(free)]
            free = free[: len(fresh)]
            seated.seat(free, fresh.seed, fresh.deals, fresh.lineups)
            seated.numbers[free], rows[free] = fresh.numbers, np.arange(dealt, dealt + len(fresh))
            slots = np.concatenate([slots, free])
            answers = np.concatenate([answers, np.full(len(free), loop.NO_MOVE)])
            dealt += len(fresh)
        advanced, (slots, answers) = slots, seated.round(slots, answers)
        free = advanced[seated.stops[advanced] == loop.FINISHED]
        seated.write_rows(free, rows, games, seats)
    seated.dismiss()
    return games, seats


def _play_in_loop(roster: Roster, schedule: Schedule) -> tuple[Array, Array]:
    games, seats = _empty_rows(roster, schedule)
    state, reached, error = State.one(), np.full(1, -1), None
    state.keeps_clues, state.keeps_choices = roster.keeps_clues, roster.keeps_choices
    deals = schedule.seed, schedule.deals, schedule.lineups
    try:
        with roster.watched(lambda: roster.task_of(state)):
            stop = loop.play_through(
                state, roster.context.tables, roster.players, *deals, games, seats, reached
            )
    except Exception as raised:
        if reached[0] < 0:
            raise
        stop, error = loop.RUNNING, raised
    if stop != loop.FINISHED:
        raise roster.failure_in_loop(state, schedule.numbers[reached[0]], error)
    return games, seats
