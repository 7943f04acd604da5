"""Trying an agent under many rules and at many tables."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.heartbeat import Heartbeat
from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, expand_folders, listed, resolve
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.agents.user.sources import FileOrigin
from cardsim.agents.user.watchdog import (
    DEFAULT_TIMEOUT,
    HeartbeatSlot,
    Sandbox,
    check_timeout,
    loading,
)
from cardsim.engine.native.records import Array
from cardsim.engine.rng import settle_seed
from cardsim.games.context import GameContext
from cardsim.rules import GameLike, Rules, load_rules
from cardsim.support.errors import AgentError, CardsimError, Fault, whole_number

_VARIANTS: list[tuple[int, dict[str, Any]]] = [
    (2, {}),
    (3, {}),
    (5, {}),
    (2, {"voluntary_draw": True, "play_drawn": "may", "draw_limit": 3, "max_turns": 200}),
    (4, {"wild_optional": True, "wild_keeps_rank": True, "refill": "never"}),
    (3, {"wild_starter": "named", "starter_acts": True, "stacking": True, "hands": 2}),
    (4, {"drinks": True, "forget_call": 0.3, "wild_draw": "must-change", "decks": 2}),
]
_MORE: list[tuple[str, int, dict[str, Any]]] = [
    ("action-eights", 3, {}),
    ("uno", 2, {}),
    ("last-card", 4, {"make_a_rule": "wild, 0, 7"}),
    ("last-card", 15, {}),
]
_SECONDS_A_TABLE = 0.25
_SECONDS_TIMED = 0.05
_FINAL = (Fault.TIMED_OUT, Fault.CRASHED, Fault.NOT_COMPILED, Fault.UNREPEATABLE)
"""Problems that would only come up again at every other table."""

_on_trial: dict[bytes, Agent] = {}
"""The agent that this process is checking. It is loaded once, so that what it keeps piles up."""


@dataclass
class Check:
    """What `check` found out about one agent."""

    agent: str
    problems: list[str] = field(default_factory=list)
    tables: int = 0
    """The combinations of rules and table size that it got through."""
    games: int = 0
    games_per_second: float | None = None
    """Against `random`, at the first table."""

    @property
    def passed(self) -> bool:
        """Whether no problem was found."""
        return not self.problems

    def __str__(self) -> str:
        if self.problems:
            text = "\n".join([f"{self.agent}: FAILED", *self.problems])
            return text.replace("\n", "\n  ")
        return (
            f"{self.agent}: passed {self.games:,} games at {self.tables} tables; legal, repeatable,"
            f" no memory between games; {self.games_per_second:,.0f} games a second"
        )


def check(
    *agents: AgentLike | Sequence[AgentLike],
    game: GameLike | None = None,
    games: int = 40,
    seed: int | None = 0,
    move_timeout: float | None = DEFAULT_TIMEOUT,
) -> list[Check]:
    """Look for illegal moves, exceptions, results that don't repeat, and leaking memory.

    Each agent, or each file of a folder, plays up to `games` games at each table, in the shipped
    games or only in `game`. With `move_timeout=None` it plays in this process, unwatched.
    """
    games, seed = whole_number("games", games, 2, 100_000), settle_seed(seed)
    tables = list(_tables(game))
    if not (entries := expand_folders(listed(agents), Path())):
        raise CardsimError("Name an agent to check, or a folder of them.")
    with contextlib.ExitStack() as stack:
        sandbox = None
        if move_timeout is not None:
            sandbox = stack.enter_context(contextlib.closing(Sandbox(check_timeout(move_timeout))))
        return [_check_one(name, agent, tables, games, seed, sandbox) for name, agent in entries]


def _tables(game: GameLike | None) -> Iterator[tuple[GameContext, str]]:
    names = ["crazy-eights", "last-card"] if game is None else [game]
    plans = [(name, players, options) for name in names for players, options in _VARIANTS]
    for name, players, options in [*plans, *(_MORE if game is None else [])]:
        base = load_rules(name)
        players = min(players, base.max_players) if game else players
        with contextlib.suppress(CardsimError):  # Not every variant suits a user's game.
            changes = ", ".join(f"{key}={value}" for key, value in options.items())
            yield GameContext(base.change(**options), players), changes


def _check_one(
    name: str,
    agent: AgentLike,
    tables: list[tuple[GameContext, str]],
    games: int,
    seed: int,
    sandbox: Sandbox | None,
) -> Check:
    def run(context: GameContext | None, task: Callable[..., Any], *arguments: Any) -> Any:
        return sandbox.run(name, context, task, *arguments) if sandbox else task(None, *arguments)

    result, kinds = Check(name), set()
    try:
        packed = cloudpickle.dumps(agent)
    except Exception as error:
        raise CardsimError(f"{name} can't be copied ({error}). Check it from a file.") from None
    try:
        run(None, _put_on_trial, packed)
    except CardsimError as error:
        result.problems.append(str(error))
        return result
    for context, changes in tables:
        table, timed = (context.rules, context.players), result.games_per_second is None
        try:
            played, rate = run(context, _try_table, packed, *table, games, seed, timed)
        except CardsimError as error:
            kind = (error._fault, error._raised) if isinstance(error, AgentError) else (None, "")
            if kind not in kinds:
                kinds.add(kind)
                result.problems.append(
                    f"{error}\nRule changes: {changes}" if changes else str(error)
                )
            if kind[0] in _FINAL:
                break
        else:
            result.tables += 1
            result.games += played
            result.games_per_second = result.games_per_second or rate
    return result


def _fresh(packed: bytes, heartbeat: Heartbeat | None) -> Agent:
    """The agent as it was before it played, with its file run anew."""
    with loading(heartbeat, 0):
        agent = resolve(cloudpickle.loads(packed), Path())
        if isinstance(agent._origin, FileOrigin) and not agent._is_compiled:
            changes, agent = agent._changes(), agent._origin.load(fresh=True)
            vars(agent).update(changes)
        return agent


def _put_on_trial(slot: HeartbeatSlot | None, packed: bytes) -> None:
    _on_trial.clear()
    _on_trial[packed] = _fresh(packed, slot.open() if slot else None)


def _try_table(
    slot: HeartbeatSlot | None,
    packed: bytes,
    rules: Rules,
    players: int,
    games: int,
    seed: int,
    timed: bool,
) -> tuple[int, float | None]:
    """Returns the games played and their rate, or raises the problem."""
    heartbeat, context = (slot.open() if slot else None), GameContext(rules, players)
    numbers, agent = np.arange(games), _on_trial[packed]
    # The agent takes each seat in turn, and every third seat from there.
    lineups = np.minimum((np.arange(players) - numbers[:, None]) % players % 3, 1)
    schedule = Schedule(seed, numbers, numbers, lineups)

    def seated(agent: Agent) -> Roster:
        Roster(context, [BUILT_IN["random"]])  # Compiling our own code is not the agent's time.
        with loading(heartbeat, 0):
            return Roster(context, [agent, BUILT_IN["random"]])

    def results(roster: Roster, part: Schedule) -> Array:
        rows, seats = play(roster, part, heartbeat)
        return np.hstack([rows, seats.reshape(len(rows), -1)])

    roster = seated(agent)
    alone = [results(roster, schedule[:1])]
    deadline = time.perf_counter() + _SECONDS_A_TABLE
    while (n := len(alone)) < games and (n < 2 or time.perf_counter() < deadline):
        alone.append(results(roster, schedule[n : n + 1]))
    schedule = schedule[: len(alone)]
    if np.array_equal(np.vstack(alone), results(roster, schedule)):
        return len(schedule), _rate(roster, schedule, heartbeat) if timed else None
    once, again = (results(seated(_fresh(packed, heartbeat)), schedule) for _ in range(2))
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
