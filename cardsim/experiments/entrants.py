"""From the agents that a user names to the entrants of a cell."""

import contextlib
import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cardsim.agents.base import Agent
from cardsim.agents.loading import AgentLike, expand_folders, resolve, spec_of
from cardsim.agents.table import Lineup
from cardsim.agents.watchdog import Sandbox, Ticket, loading
from cardsim.errors import AgentError, CardsimError
from cardsim.experiments.plan import MAX_ENTRANTS, Dropped, Entrant
from cardsim.rules import Rules
from cardsim.view import Setting


def describe(agents: Sequence[Agent], names: Sequence[str] | None = None) -> tuple[Entrant, ...]:
    """The record of each agent, under a name that no other at the table has."""
    own = [agent.name for agent in agents]
    return tuple(
        Entrant(
            name=name,
            agent=agent.name,
            spec=spec_of(agent),
            parameters={key: _plain(value) for key, value in agent.parameters.items()},
            digest=agent._digest(),
            description=agent.description,
        )
        for agent, name in zip(agents, names or unique(own), strict=True)
    )


def unique(names: Iterable[str]) -> list[str]:
    """Number the second and later holders of a name."""
    taken: dict[str, None] = {}
    holders: Counter[str] = Counter()
    for name in names:
        free = name
        while free in taken:
            holders[name] += 1
            free = f"{name} #{holders[name] + 1}"
        taken[free] = None
    return list(taken)


def _plain(value: Any) -> Any:
    """A parameter as JSON can hold it, and the same in every process."""
    if isinstance(value, bool | int | str | None) or (
        isinstance(value, float) and math.isfinite(value)
    ):
        return value
    if isinstance(value, np.ndarray):
        return f"array {hashlib.sha256(value.tobytes()).hexdigest()[:16]}"
    if isinstance(value, set | frozenset):
        return repr(sorted(map(repr, value)))
    return type(value).__name__ if " at 0x" in repr(value) else repr(value)


def admit(
    agents: Iterable[AgentLike],
    base: Path,
    setting: Setting,
    timeout: float | None,
    dropped: list[Dropped] | None,
) -> list[Agent]:
    """Load agents and folders of them. Those that fail go to `dropped`, or else stop the run.

    With a timeout, each file is first loaded in a process that can be killed.
    """
    given = list(agents)
    entries = expand_folders(given, base)
    if len(entries) > MAX_ENTRANTS:
        raise CardsimError(f"A run is limited to {MAX_ENTRANTS:,} agents, not {len(entries):,}.")
    admitted = []
    with contextlib.closing(Sandbox(timeout or 0)) as sandbox:
        for name, named in entries:
            in_file = not callable(named) and ".py" in str(named).lower()
            try:
                if timeout and in_file:
                    table = setting.rules, setting.players
                    sandbox.run(name, None, _try_loading, str(named), base.resolve(), *table)
                agent = resolve(named, base)
                if dropped is not None:
                    Lineup(setting, [agent])
                admitted.append(agent)
            except CardsimError as error:
                # A misspelt name is the caller's mistake, and not an entrant's.
                is_callers = not isinstance(error, AgentError) and named in given
                if dropped is None or is_callers:
                    raise
                dropped.append(Dropped(agent=name, reason=str(error)))
    return admitted


def _try_loading(ticket: Ticket, named: str, base: Path, rules: Rules, players: int) -> None:
    with loading(ticket.open(), 0), contextlib.chdir(base):
        Lineup(Setting(rules, players), [resolve(named, Path())])
