"""What a call or a study asks for, checked once. No agent is loaded yet."""

import math
import numbers
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cardsim.agents.loading import AgentLike
from cardsim.agents.user.processes import DEFAULT_TIMEOUT, check_timeout
from cardsim.engine.rng import settle_seed
from cardsim.rules import Rules
from cardsim.rules.measures import ranked_measure
from cardsim.runs.planning.plan import MAX_GAMES, Mode
from cardsim.support.errors import CardsimError, brief, one_of, whole_number

DEFAULT_GAMES = 10_000
MAX_WORKERS = 1024
_CAP_UNTIL_DECIDED = 1_000_000
_CAP_FOR_PRECISION = 100_000_000


@dataclass
class RunOptions:
    # These decide the figures, and go into the plan.
    games: int | None = None
    seed: int | None = None
    rank_by: str | None = None
    precision: float | None = None
    until_decided: bool = False
    margin: float | None = None
    per_game: bool = False
    # These say where and how the plan is played.
    out: str | os.PathLike[str] | None = None
    on_error: str = "stop"
    workers: int | None = None
    executor: Executor | None = None
    scheduler: str | None = None
    move_timeout: float | None = None
    progress: bool | None = None

    def __post_init__(self) -> None:
        """Check each option, and fill in the defaults that depend on other options."""
        self.measure = ranked_measure(self.rank_by or "wins")
        if self.games is not None:
            self.games = whole_number("games", self.games, 1, MAX_GAMES)
        if self.seed is not None:
            self.seed = settle_seed(self.seed)
        if self.precision is not None:
            self.precision = self._amount("precision", self.precision, least=1e-6)
        if self.until_decided:
            margin = self.measure.margin if self.margin is None else self.margin
            self.margin = self._amount("margin", margin, least=0)
        elif self.margin is not None:
            raise CardsimError("margin belongs to until_decided. Add that, or leave it out.")

        count_workers(self.workers)
        self.disqualifies = one_of("on_error", self.on_error, ("stop", "disqualify")) != "stop"
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise CardsimError("executor must be a concurrent.futures.Executor.")
        if self.executor and self.scheduler:
            raise CardsimError("Give an executor or a scheduler, and not both.")
        if self.move_timeout is not None:
            check_timeout(self.move_timeout)
            if self.executor or self.scheduler:
                raise CardsimError(
                    "move_timeout needs cardsim's own processes. "
                    "Leave out the scheduler or executor."
                )
        elif self.disqualifies and not (self.executor or self.scheduler):
            self.move_timeout = DEFAULT_TIMEOUT

    def usual_games(self, players: int, entrants: int) -> int:
        """The games to play if no number was given. With a stopping rule, this is the cap."""
        if self.precision and self.measure.is_rate:
            # Four times what coin flips would need. It is reached only if no deal ever differs.
            return min(MAX_GAMES, 4 * max(players, entrants) * math.ceil(self.precision**-2))
        if self.precision:
            return _CAP_FOR_PRECISION
        return _CAP_UNTIL_DECIDED if self.until_decided else DEFAULT_GAMES

    def _amount(self, name: str, value: Any, least: float) -> float:
        most = 0.5 if self.measure.is_rate else 1e6
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if not (is_number and least <= value < most):
            hint = " For 0.2 percentage points, write 0.002." if self.measure.is_rate else ""
            raise CardsimError(
                f"{name} must be from {least:g} to under {most:g}, not {brief(value)}.{hint}"
            )
        return float(value)


def count_workers(workers: int | None) -> int:
    """Check a number of workers. None and 0 mean one for each core."""
    if workers is not None and (asked := whole_number("workers", workers, 0, MAX_WORKERS)):
        return asked
    import loky  # It heeds a container's quota, and the cores that this process may use.

    return int(loky.cpu_count())


@dataclass(frozen=True)
class CellRequest:
    """One set of rules, table size and agents. The fields with defaults are for studies."""

    mode: Mode
    rules: Rules
    players: int
    agents: Sequence[AgentLike]
    panel: Sequence[AgentLike] = ()
    swept: Mapping[str, Any] = field(default_factory=dict)
    """The cell's own `games` and `seed`, and its value of each AGENT.PARAMETER."""
    coordinates: dict[str, Any] = field(default_factory=dict)
    agents_key: str = ""
    """The study's key that lists the agents, for errors to name."""


@dataclass(frozen=True)
class Request:
    """A run. The fields with defaults are for studies, and mean what they do in a `Plan`."""

    cells: Sequence[CellRequest]
    options: RunOptions
    study: str | None = None
    title: str | None = None
    baseline: int = 0
    overridden: Sequence[str] = ()
    """The study's keys that the caller replaced."""
    command: Sequence[str] = ()
    """For a study that a command makes up: that command's words, but for the seed and those."""

    @property
    def base(self) -> Path:
        """The folder that agents' paths count from."""
        return Path(self.study or "").parent
