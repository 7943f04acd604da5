"""Trying an agent under many rules and at many tables."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.failures import Heartbeat
from cardsim.agents.hand_ins import log_not_entered
from cardsim.agents.interface import Agent
from cardsim.agents.likely_mistakes import impossible_comparisons, near_misses
from cardsim.agents.loading import AgentLike, expand_folders, listed, load_agent
from cardsim.agents.repeating import Trials, play_trial, trial_roster
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.agents.user.processes import (
    DEFAULT_TIMEOUT,
    HASH_SEEDS,
    HeartbeatSlot,
    Processes,
    check_timeout,
    loading,
    pack,
    unpack,
)
from cardsim.engine.decisions import DECISIONS
from cardsim.engine.rng import settle_seed
from cardsim.games.context import GameContext
from cardsim.rules import GameLike, Rules, load_rules
from cardsim.support.errors import AgentError, CardsimError, Fault, whole_number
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
    decisions = [name for name, each in DECISIONS.items() if each.phase in agent._hooks]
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


_VARIANTS: list[tuple[int, dict[str, Any]]] = [
    (2, {}),
    (3, {}),
    (5, {}),
    (2, {"voluntary_draw": True, "play_drawn": "may", "draw_limit": 3, "max_turns": 200}),
    (4, {"wild_optional": True, "wild_keeps_rank": True, "refill": "never"}),
    (3, {"wild_starter": "named", "starter_acts": True, "stacking": True, "hands": 2}),
    (4, {"drinks": True, "forget_call": 0.3, "wild_draw": "must-change", "decks": 2}),
]
_BARS = {"8": {"finishes": False}, "K": {"again": True}, "Q": {"answers": "Q, 2"}}
_MORE: list[tuple[str, int, dict[str, Any]]] = [
    ("action-eights", 3, {}),
    ("uno", 2, {}),
    ("last-card", 4, {"make_a_rule": "wild, 0, 7"}),
    ("last-card", 15, {}),
    ("uno", 4, {"wild_draw": "challenge", "deck": {"7": {"swap": True}, "0": {"rotate": True}}}),
    ("action-eights", 3, {"lay_several": True, "penalty_ends_turn": False, "deck": _BARS}),
    ("uno", 4, {"hand_limit": 12, "deck": {"0": {"draw": 2, "falls_on": "chosen"}}}),
    ("makao", 3, {"runs": True, "jump_in": True, "decks": 2}),
    ("uno-party", 4, {"partners": True}),
]
_FINAL = (Fault.TIMED_OUT, Fault.CRASHED, Fault.NOT_COMPILED, Fault.UNREPEATABLE)
"""Problems that would only come up again at every other table."""
_DIFFERS = (
    "doesn't repeat: one deal, played again, went another way. Does it remember earlier games, or "
    "have a random generator of its own? Keep what it knows on `self` in a class, and take "
    "randomness from view.rng or from the functions of `random`."
)
_DIFFERS_BY_PROCESS = (
    "doesn't repeat: one seed gave different games in another process. The order of a set of "
    "names differs between processes, so sort it: max(sorted(set(suits)), key=suits.count). "
    "Or does the file make a generator of its own as it loads?"
)


_Table = tuple[GameContext, Trials]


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
    decisions: list[str] = field(default_factory=list)
    """Those that it makes itself. The others are left to the defaults."""
    warnings: list[str] = field(default_factory=list)
    """What looks like a mistake, but doesn't keep it from playing."""

    @property
    def passed(self) -> bool:
        """Whether no problem was found."""
        return not self.problems

    def __str__(self) -> str:
        lines = [f"{self.agent}: FAILED", *self.problems]
        if self.passed:
            lines[0] = (
                f"{self.agent}: passed {self.games:,} games at {self.tables} tables; legal, "
                f"repeatable, no memory between games; {self.games_per_second:,.0f} games a second"
            )
        if self.decisions:
            left = ", ".join(name for name in DECISIONS if name not in self.decisions) or "none"
            lines.append(f"Its own decisions: {', '.join(self.decisions)}. By default: {left}.")
        lines += [f"Warning: {warning}" for warning in self.warnings]
        return "\n".join(lines).replace("\n", "\n  ")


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
    entries, not_entered = expand_folders(listed(agents), Path())
    log_not_entered(not_entered)
    if not entries:
        raise CardsimError("Name an agent to check, or a folder of them.")
    timeout = None if move_timeout is None else check_timeout(move_timeout)
    with Processes(1, timeout, HASH_SEEDS[0]) as one, Processes(1, timeout, HASH_SEEDS[1]) as other:
        sandboxes = [one, other] if timeout else [None, one, other]
        return [_check_one(name, agent, tables, games, seed, sandboxes) for name, agent in entries]


def _tables(game: GameLike | None) -> Iterator[tuple[GameContext, str]]:
    names = ["crazy-eights", "last-card"] if game is None else [game]
    plans = [(name, players, options) for name in names for players, options in _VARIANTS]
    for name, players, options in [*plans, *(_MORE if game is None else [])]:
        base = load_rules(name)
        players = min(players, base.max_players) if game else players
        with contextlib.suppress(CardsimError):  # Not every variant suits a user's game.
            changes = ", ".join(f"{key}={value}" for key, value in options.items())
            yield GameContext(base._changed(options), players), changes


def _check_one(
    name: str,
    agent: AgentLike,
    tables: list[tuple[GameContext, str]],
    games: int,
    seed: int,
    sandboxes: Sequence[Processes | None],
) -> Check:
    """Try an agent in the first of `sandboxes`, and see that it plays alike in the others."""

    def run(sandbox: Processes | None, context: GameContext | None, *task: Any) -> Any:
        return sandbox.run(name, context, *task) if sandbox else task[0](*task[1:], None)

    def try_out(sandbox: Processes | None, table: _Table, new_deals: int) -> float:
        """Play a table's next trial, and return the seconds that a game took."""
        context, trials = table
        schedule = trials.next(new_deals)
        results, seconds, notices = run(sandbox, context, try_games, packed, context, schedule)
        for file, line, text in notices:
            noticed.setdefault(file, f"{Path(file).name}, line {line}: {text}")
        if not trials.agree(schedule, results):
            problem = _DIFFERS if sandbox is sandboxes[0] else _DIFFERS_BY_PROCESS
            raise AgentError(f"{name} {problem}", name, Fault.UNREPEATABLE)
        return float(seconds)

    result, kinds = Check(name), set()
    decks = [context.rules for context, _ in tables]
    passed: list[_Table] = []
    noticed: dict[str, str] = {}
    try:
        packed = pack(agent)
    except Exception as error:
        raise CardsimError(f"{name} can't be copied ({error}). Check it from a file.") from None
    try:
        result.decisions, result.warnings, is_compiled = run(
            sandboxes[0], None, put_on_trial, packed, decks
        )
    except CardsimError as error:
        result.problems.append(str(error))
        return result
    for context, changes in tables:
        table = context, Trials(context.players, seed)
        try:
            try_out(sandboxes[0], table, 1)
            seconds = try_out(sandboxes[0], table, 1)
            more = min(games - 2, int(SECONDS_A_TABLE / seconds))
            for new_deals in (more, 0) if more else ():
                try_out(sandboxes[0], table, new_deals)
            if not passed:
                timed = packed, context, Trials(context.players, seed).next(2 + more)
                result.games_per_second = run(sandboxes[0], context, games_a_second, *timed)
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
            passed.append(table)
            result.tables, result.games = len(passed), result.games + 2 + more
    result.warnings += noticed.values()
    try:
        for sandbox in sandboxes[1:] if result.passed and not is_compiled else ():
            run(sandbox, None, put_on_trial, packed, decks)
            for table in passed:
                try_out(sandbox, table, 0)
    except CardsimError as error:
        result.problems.append(str(error))
    return result
