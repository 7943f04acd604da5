"""What a call or a study asks for. Its rules and options are checked, but no agent is loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cardsim.agents.loading import AgentLike
from cardsim.rules import Rules
from cardsim.runs.planning.options import RunOptions
from cardsim.runs.planning.plan import Mode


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

    @property
    def base(self) -> Path:
        """The folder that agents' paths count from."""
        return Path(self.study or "").parent
