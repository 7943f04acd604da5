"""The tasks of `check`, each of which runs in the process that holds the agent on trial."""

import time
from collections.abc import Sequence

import numpy as np

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.checking.comparisons import impossible_comparisons
from cardsim.agents.checking.near_misses import near_misses
from cardsim.agents.heartbeat import Heartbeat
from cardsim.agents.interface import Agent
from cardsim.agents.loading import load_agent
from cardsim.agents.repeating import play_trial, trial_roster
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.agents.user.packing import unpack
from cardsim.agents.user.watchdog import HeartbeatSlot, loading
from cardsim.engine.state import DECISIONS
from cardsim.games.context import GameContext
from cardsim.rules import Rules
from cardsim.support.notices import Notice, held_back

SECONDS_A_TABLE = 0.25
_SECONDS_TIMED = 0.05

_on_trial: dict[bytes, Agent] = {}
"""The agent that this process is checking. It is loaded once, so that what it keeps piles up."""


def put_on_trial(
    packed: bytes, games: Sequence[Rules], slot: HeartbeatSlot | None
) -> tuple[list[str], list[str], bool]:
    """Load an agent. Returns its own decisions, its likely mistakes, and whether it is compiled."""
    _on_trial.clear()
    with loading(slot.open() if slot else None, 0):
        agent = _on_trial[packed] = load_agent(unpack(packed))
    decisions = [name for name, phase in DECISIONS.items() if phase in agent._hooks]
    mistakes = [*near_misses(agent), *impossible_comparisons(agent, games)]
    return decisions, mistakes, agent._is_compiled


def _seated(packed: bytes, context: GameContext, heartbeat: Heartbeat | None) -> Roster:
    Roster(context, [BUILT_IN["random"]])  # Compiling our own code is not the agent's time.
    with loading(heartbeat, 0):
        return trial_roster(context, _on_trial[packed])


def try_games(
    packed: bytes, context: GameContext, schedule: Schedule, slot: HeartbeatSlot | None
) -> tuple[list[int], float, list[Notice]]:
    """Returns each game's result, the seconds for a game, and any notices."""
    heartbeat = slot.open() if slot else None
    roster, started = _seated(packed, context, heartbeat), time.perf_counter()
    with held_back() as notices:
        results = play_trial(roster, schedule, heartbeat)
    return results, (time.perf_counter() - started) / len(schedule), [*notices.values()]


def games_a_second(
    packed: bytes, context: GameContext, schedule: Schedule, slot: HeartbeatSlot | None
) -> float:
    """Watching each move would slow a quick agent, so one time limit covers them all."""
    heartbeat = slot.open() if slot else None
    roster = _seated(packed, context, heartbeat)

    def seconds_for(games: int, watcher: Heartbeat | None) -> float:
        again, started = np.arange(games) % len(schedule), time.perf_counter()
        with held_back():
            play(roster, schedule[again], watcher)
        return time.perf_counter() - started

    games, seconds = len(schedule), seconds_for(len(schedule), heartbeat)
    if seconds < SECONDS_A_TABLE:
        with loading(heartbeat, 0):
            seconds_for(1, None)
            while (seconds := seconds_for(games, None)) < _SECONDS_TIMED:
                games *= 4
    return games / seconds
