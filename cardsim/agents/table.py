"""Playing games between any agents, in the loop or outside it."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cardsim.agents.base import Agent, BadAnswer, Question, illegal_option
from cardsim.agents.pulse import IDLE, Pulse
from cardsim.agents.shipped import BuiltIn
from cardsim.agents.sources import is_ctrl_c, summary, user_frames
from cardsim.engine import loop
from cardsim.engine.flight import Flight
from cardsim.engine.players import Player
from cardsim.engine.records import Array
from cardsim.engine.state import OVER, State
from cardsim.errors import AgentError
from cardsim.history import Event, History
from cardsim.view import Mind, Move, Setting, View

Observer = Callable[[View, Move], None]
"""Is told of each decision."""


@dataclass(frozen=True)
class Fixtures:
    """Games to play: each one's number, its deal, and the index of the agent in each seat."""

    seed: int
    numbers: Array
    deals: Array
    lineups: Array

    def __len__(self) -> int:
        return len(self.deals)

    def __getitem__(self, part: slice) -> "Fixtures":
        return Fixtures(self.seed, self.numbers[part], self.deals[part], self.lineups[part])


class Lineup:
    """Agents installed for one setting. None stands for a seat that the caller plays."""

    def __init__(self, setting: Setting, agents: Sequence[Agent | None]) -> None:
        self.setting, self.agents = setting, list(agents)
        self.players = Player.many(len(agents))
        present = [agent for agent in agents if agent]
        for agent, player in zip(agents, self.players, strict=True):
            if agent:
                agent._install(player, setting)
        self.outside = [agent for agent in present if agent._way != "compiled"]
        self.keeps_clues = any(agent._reads_clues for agent in present)
        self.wave = min((agent._wave for agent in self.outside), default=Agent._wave)

    def failure(self, index: int, game: int, view: View, error: BaseException) -> AgentError:
        agent = self.agents[index]
        assert agent is not None
        if isinstance(error, BadAnswer):
            return failure(agent.name, str(error), game, view)
        return failure(agent.name, f"raised {summary(error)}", game, view, user_frames(error))

    def failure_in_loop(self, state: State, game: int, error: BaseException | None) -> AgentError:
        """The error for a compiled agent that raised, or whose move the loop refused."""
        record = state.public
        error = error or illegal_option(self.setting, int(record.phase), int(state.refused))
        view = lone_view(self.setting, record)
        return self.failure(state.lineup[record.seat], game, view, error)


def lone_view(setting: Setting, record: object) -> View:
    """A view of a record alone, with no history."""
    records = np.array([record])
    return View(setting, records, 0, int(records["legal"][0]), Mind(0, tuple))


def failure(name: str, deed: str, game: int, view: View, frames: str = "") -> AgentError:
    where = f"In game {game}, turn {view.turn} ({view.rules.name}, {view.players} players)"
    return AgentError(f"{where}, {name} {deed}.{frames}\n{view}", name)


class Table(Flight):
    """Games in flight whose agents answer for themselves. Only the caller's seats wait."""

    def __init__(
        self,
        lineup: Lineup,
        size: int,
        pulse: Pulse | None = None,
        observer: Observer | None = None,
    ) -> None:
        self._lineup, self._observer = lineup, observer
        self._pulse = Pulse.one() if pulse is None else pulse
        in_loop = lineup.players.copy()
        for index, agent in enumerate(lineup.agents):
            if observer or (self._pulse.watched and _is_users_code(agent)):
                in_loop["code"][index] = in_loop["habit"][index] = 0
        logged = bool(observer) or any(agent._way == "python" for agent in lineup.outside)
        super().__init__(lineup.setting.tables, size, in_loop, logged)
        self.numbers = np.zeros(size, np.int64)
        self._waits = np.array([agent is None for agent in lineup.agents])
        self._minds: defaultdict[int, dict[int, Mind]] = defaultdict(dict)
        self._histories: dict[int, History] = {}

    def seat(self, slots: Array, seed: int, deals: Array, lineups: Array | None = None) -> None:
        super().seat(slots, seed, deals, lineups)
        self.numbers[slots] = deals
        for slot in slots.tolist() if self._minds else ():
            self._minds.pop(slot, None)
            self._histories.pop(slot, None)

    def advance(self, slots: Array, answers: Array | None = None) -> None:
        while len(slots):
            slots, answers = self.round(slots, answers)

    def round(self, slots: Array, answers: Array | None) -> tuple[Array, Array]:
        """Advance once, and ask the agents. Returns the slots that they answered, and how."""
        self._advance_in_loop(slots, answers)
        slots = slots[self.stops[slots] == loop.WAITING]
        agents = self.states["lineup"][slots, self.public["seat"][slots]]
        if self._waits.any():
            slots, agents = slots[~self._waits[agents]], agents[~self._waits[agents]]
        topics = agents * OVER + self.public["phase"][slots]
        answers = np.empty(len(slots), np.int64)
        for topic in np.flatnonzero(np.bincount(topics)).tolist():
            asked = topics == topic
            answers[asked] = self._ask(*divmod(topic, OVER), slots[asked])
        return slots, answers

    def dismiss(self) -> None:
        """Drop the seats' minds. They refer back to the table, and would keep its memory in use."""
        self._minds.clear()
        self._histories.clear()

    def _advance_in_loop(self, slots: Array, answers: Array | None) -> None:
        error = None
        try:
            super().advance(slots, answers)
        except Exception as raised:
            if loop.RUNNING not in self.stops[slots]:
                raise
            error = raised
        for slot in slots[self.stops[slots] == (loop.RUNNING if error else loop.ILLEGAL)][:1]:
            raise self._lineup.failure_in_loop(self.states[slot], self.numbers[slot], error)

    def _ask(self, index: int, phase: int, slots: Array) -> Array:
        lineup, pulse, views = self._lineup, self._pulse, self.views(slots)
        agent = lineup.agents[index]
        assert agent is not None
        minds = self._minds_of(slots, views)

        def view(row: int) -> View:
            return View(lineup.setting, views, row, int(views["legal"][row]), minds[row])

        games, player = self.numbers[slots], lineup.players[index]
        pulse.agent, pulse.row = index, 0
        try:
            options = agent._answer(
                Question(lineup.setting, player, phase, views, games, minds, pulse)
            )
        except BaseException as error:
            if is_ctrl_c(error):
                raise
            raise lineup.failure(index, games[pulse.row], view(pulse.row), error) from None
        finally:
            pulse.activity = IDLE
        self.public["rng"][slots] = views["rng"]
        if self._observer:
            for row, option in enumerate(options.tolist()):
                shown = view(row)
                shown._mind = Mind(0, functools.partial(tuple, shown.history))  # As it is now.
                self._observer(shown, lineup.setting.move(phase, option))
        return options

    def _minds_of(self, slots: Array, views: Array) -> list[Mind]:
        """The mind of the seat to move in each slot. Only Python agents have a use for one."""
        if self.logs is None:
            return [Mind(0, tuple)] * len(slots)
        found, columns = [], (slots.tolist(), views["seat"].tolist(), views["games"].tolist())
        for slot, seat, game in zip(*columns, strict=True):
            minds = self._minds[slot]
            mind = minds.get(seat)
            if mind is None or mind.game != game:
                mind = minds[seat] = Mind(game, functools.partial(self._seen_by, slot, seat))
            found.append(mind)
        return found

    def _seen_by(self, slot: int, seat: int) -> tuple[Event, ...]:
        if slot not in self._histories:
            blocks = functools.partial(self.events, slot)
            self._histories[slot] = History(self._lineup.setting.rules, blocks)
        return self._histories[slot].seen_by(seat)


def _is_users_code(agent: Agent | None) -> bool:
    return agent is not None and not isinstance(agent, BuiltIn)


def play(
    lineup: Lineup,
    fixtures: Fixtures,
    pulse: Pulse | None = None,
    observer: Observer | None = None,
) -> tuple[Array, Array]:
    """Play games to their ends. Returns a row for each game, and one for each of its seats."""
    tables = lineup.setting.tables
    games = np.empty((len(fixtures), loop.GAME_COLUMNS), np.int64)
    columns = loop.SEAT_COLUMNS if tables.drinks else 1
    seats = np.empty((len(fixtures), tables.players, columns), np.int64)
    watched = pulse is not None and any(map(_is_users_code, lineup.agents))
    if lineup.outside or watched or observer:
        table = Table(lineup, min(lineup.wave, len(fixtures)), pulse, observer)
        _play_in_flight(table, fixtures, games, seats)
        table.dismiss()
    else:
        _play_in_loop(lineup, fixtures, games, seats)
    return games, seats


def _play_in_flight(table: Table, fixtures: Fixtures, games: Array, seats: Array) -> None:
    """Whenever a game ends, the next takes its slot, so that agents get full batches."""
    free, rows = np.arange(len(table.states)), np.empty(len(table.states), np.int64)
    slots, answers, dealt = free[:0], free[:0], 0
    while len(slots) or dealt < len(fixtures):
        if len(fresh := fixtures[dealt : dealt + len(free)]):
            free = free[: len(fresh)]
            table.seat(free, fresh.seed, fresh.deals, fresh.lineups)
            table.numbers[free], rows[free] = fresh.numbers, np.arange(dealt, dealt + len(fresh))
            slots = np.concatenate([slots, free])
            answers = np.concatenate([answers, np.full(len(free), loop.NO_MOVE)])
            dealt += len(fresh)
        advanced, (slots, answers) = slots, table.round(slots, answers)
        free = advanced[table.stops[advanced] == loop.FINISHED]
        loop.write_rows(table.states, table.tables, free, rows, games, seats)


def _play_in_loop(lineup: Lineup, fixtures: Fixtures, games: Array, seats: Array) -> None:
    state, reached, error = State.one(), np.full(1, -1), None
    state.keeps_clues = lineup.keeps_clues
    schedule = fixtures.seed, fixtures.deals, fixtures.lineups
    try:
        stop = loop.play_through(
            state, lineup.setting.tables, lineup.players, *schedule, games, seats, reached
        )
    except Exception as raised:
        if reached[0] < 0:
            raise
        stop, error = loop.RUNNING, raised
    if stop != loop.FINISHED:
        raise lineup.failure_in_loop(state, fixtures.numbers[reached[0]], error)
