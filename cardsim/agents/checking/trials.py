"""The tasks of `check`, each of which runs in the process that holds the agent on trial."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.checking.comparisons import impossible_comparisons
from cardsim.agents.checking.near_misses import near_misses
from cardsim.agents.heartbeat import Heartbeat
from cardsim.agents.interface import Agent
from cardsim.agents.loading import load_agent
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.agents.user.files import FileOrigin, LoadedFile
from cardsim.agents.user.packing import unpack
from cardsim.agents.user.watchdog import HeartbeatSlot, loading
from cardsim.engine.native.records import Array
from cardsim.engine.state import DECISIONS
from cardsim.games.context import GameContext
from cardsim.rules import Rules
from cardsim.support import notices
from cardsim.support.errors import AgentError, Fault

_SECONDS_A_TABLE = 0.25
_SECONDS_TIMED = 0.05

_on_trial: dict[bytes, Agent] = {}
"""The agent that this process is checking. It is loaded once, so that what it keeps piles up."""


@dataclass(frozen=True)
class Trial:
    """The games of one agent, which is pickled, against `random` at one table."""

    packed: bytes
    rules: Rules
    players: int
    seed: int

    def schedule(self, games: int) -> Schedule:
        """The agent takes each seat in turn, and every third seat from there."""
        numbers, seats = np.arange(games), np.arange(self.players)
        lineups = np.minimum((seats - numbers[:, None]) % self.players % 3, 1)
        return Schedule(self.seed, numbers, numbers, lineups)

    def roster(self, agent: Agent, heartbeat: Heartbeat | None) -> Roster:
        context = GameContext(self.rules, self.players)
        Roster(context, [BUILT_IN["random"]])  # Compiling our own code is not the agent's time.
        with loading(heartbeat, 0):
            return Roster(context, [agent, BUILT_IN["random"]])


def put_on_trial(
    packed: bytes, games: Sequence[Rules], slot: HeartbeatSlot | None
) -> tuple[list[str], list[str], bool]:
    """Load an agent. Returns its own decisions, its likely mistakes, and whether it is compiled."""
    _on_trial.clear()
    agent = _on_trial[packed] = _fresh(packed, slot.open() if slot else None)
    decisions = [name for name, phase in DECISIONS.items() if phase in agent._hooks]
    mistakes = [*near_misses(agent), *impossible_comparisons(agent, games)]
    return decisions, mistakes, agent._is_compiled


def _fresh(packed: bytes, heartbeat: Heartbeat | None) -> Agent:
    """The agent as it was before it played, with its file run anew."""
    with loading(heartbeat, 0):
        agent = load_agent(named := unpack(packed))
        origin = agent._origin
        if agent is named and isinstance(origin, FileOrigin) and not agent._is_compiled:
            changes = agent._changes()
            agent = FileOrigin(LoadedFile(origin.file.source), origin.name).load()
            vars(agent).update(changes)
        return agent


def _results(roster: Roster, schedule: Schedule, heartbeat: Heartbeat | None) -> Array:
    rows, seats = play(roster, schedule, heartbeat)
    return np.hstack([rows, seats.reshape(len(rows), -1)])


def play_trial(trial: Trial, games: int, slot: HeartbeatSlot | None) -> Array:
    """A row for each game."""
    heartbeat = slot.open() if slot else None
    with notices.held_back():
        roster = trial.roster(_on_trial[trial.packed], heartbeat)
        return _results(roster, trial.schedule(games), heartbeat)


def try_table(
    trial: Trial, games: int, timed: bool, slot: HeartbeatSlot | None
) -> tuple[Array, float | None, list[notices.Notice]]:
    """Returns a row for each game played, their rate, and any notices; or raises the problem."""
    heartbeat, agent = (slot.open() if slot else None), _on_trial[trial.packed]
    roster, schedule = trial.roster(agent, heartbeat), trial.schedule(games)
    with notices.held_back() as noticed:
        alone = [_results(roster, schedule[:1], heartbeat)]
        deadline = time.perf_counter() + _SECONDS_A_TABLE
        while (n := len(alone)) < games and (n < 2 or time.perf_counter() < deadline):
            alone.append(_results(roster, schedule[n : n + 1], heartbeat))
        rows, schedule = np.vstack(alone), schedule[: len(alone)]
        if np.array_equal(rows, _results(roster, schedule, heartbeat)):
            return rows, _rate(roster, schedule, heartbeat) if timed else None, [*noticed.values()]
        once, again = (
            _results(trial.roster(_fresh(trial.packed, heartbeat), heartbeat), schedule, heartbeat)
            for _ in range(2)
        )
    if np.array_equal(once, again):
        problem = (
            "leaks memory from one game to another: its games change with their order. "
            "Keep state on `self` in a class, and take all randomness from the view."
        )
    else:
        problem = (
            "doesn't repeat: one seed gave different games. "
            "Take all randomness from view.rng, or from views.random and views.sample."
        )
    raise AgentError(f"{agent.name} {problem}", agent.name, Fault.UNREPEATABLE)


def _rate(roster: Roster, schedule: Schedule, heartbeat: Heartbeat | None) -> float:
    """Games a second. Watching each move would slow a quick agent, so one limit covers them all."""

    def seconds_for(games: int, watcher: Heartbeat | None) -> float:
        again = np.arange(games) % len(schedule)
        many = Schedule(schedule.seed, again, schedule.deals[again], schedule.lineups[again])
        started = time.perf_counter()
        play(roster, many, watcher)
        return time.perf_counter() - started

    games, seconds = len(schedule), seconds_for(len(schedule), heartbeat)
    if seconds < _SECONDS_A_TABLE:
        with loading(heartbeat, 0):
            seconds_for(1, None)
            while (seconds := seconds_for(games, None)) < _SECONDS_TIMED:
                games *= 4
    return games / seconds
