"""From the agents that a user names to the entrants of a cell."""

import contextlib
import hashlib
import itertools
import logging
import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cardsim.agents.builtin.registry import as_it_was
from cardsim.agents.folders import expand_folders
from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, names_a_python_file, resolve, spec_of
from cardsim.agents.seating import Roster
from cardsim.agents.user.files import forget_files
from cardsim.agents.user.processes import Processes
from cardsim.agents.user.watchdog import HeartbeatSlot, loading
from cardsim.games.context import GameContext
from cardsim.rules import Rules
from cardsim.runs.plan import MAX_ENTRANTS, Disqualification, Entrant, Plan
from cardsim.runs.request import Request
from cardsim.support.errors import AgentError, CardsimError, reworded


def describe(agents: Sequence[Agent], by_seat: bool = False) -> tuple[Entrant, ...]:
    """The record of each agent, under a name that no other at the table has."""
    names = (f"{a.name} (seat {seat})" if by_seat else a.name for seat, a in enumerate(agents))
    return tuple(
        Entrant(
            name=name,
            agent=agent.name,
            spec=spec_of(agent),
            parameters={key: _plain(value) for key, value in agent.parameters.items()},
            digest=agent._digest(),
            description=agent.description,
        )
        for agent, name in zip(agents, _unique(names), strict=True)
    )


def _unique(names: Iterable[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        taken[free_name(name, taken)] = None
    return list(taken)


def free_name(name: str, taken: Container[str]) -> str:
    """Number the second and later holders of a name."""
    numbered = (f"{name} #{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)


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


class AgentLoader:
    """Loads a run's agents, and keeps out those that are disqualified."""

    def __init__(self, request: Request, stored: Plan | None = None) -> None:
        """In a `stored` run, an agent that failed in play stays out until it changes."""
        earlier = stored.disqualified if stored else ()
        self._digests: defaultdict[str, set[str]] = defaultdict(set)
        for entrant in (
            entrant for cell in (stored.cells if stored else ()) for entrant in cell.entrants
        ):
            self._digests[entrant.agent].add(entrant.digest)
        self._options, self._base = request.options, request.base
        self._failed = [each for each in earlier if each.digest and self._options.disqualifies]
        self._not_loaded: list[Disqualification] = []
        self._kept_out: list[Disqualification] = []
        self._loaded: dict[str, list[Agent]] = {}
        self._may_disqualify = request.study is not None or request.cells[0].mode == "tournament"
        forget_files()

    @property
    def disqualified(self) -> tuple[Disqualification, ...]:
        return tuple(dict.fromkeys([*self._not_loaded, *self._kept_out]))

    def load(self, named: Sequence[AgentLike], rules: Rules, players: int) -> list[Agent]:
        """Load a list of agents and folders of them. Cells with the same list share its agents."""
        key = repr([each if isinstance(each, str) else id(each) for each in named])
        if key not in self._loaded:
            agents = list(self._load_each(named, rules, players))
            self._loaded[key] = [self._as_stored(agent) for agent in agents]
        return [agent for agent in self._loaded[key] if not self._is_kept_out(agent)]

    def disqualify_or_raise(self, error: AgentError, plan: Plan) -> None:
        """Keep out the agent that failed in play, if the run asks for that. Otherwise raise."""
        named = [e for cell in plan.cells for e in cell.entrants if e.name == error.agent]
        if not (self._options.disqualifies and named):
            raise error
        name, digest = named[0].agent, named[0].digest
        logging.getLogger("cardsim").warning("Starting again without %s.", name)
        self._failed.append(Disqualification(agent=name, reason=str(error), digest=digest))

    def try_loading(self, name: str, spec: str, base: Path, rules: Rules, players: int) -> None:
        """In a run with a time limit, load a file in a process that may hang or crash."""
        if self._options.move_timeout:
            with Processes(1, self._options.move_timeout) as sandbox:
                sandbox.run(name, None, _try_loading, spec, base.resolve(), rules, players)

    def _as_stored(self, agent: Agent) -> Agent:
        digests = self._digests.get(agent.name)
        return as_it_was(agent, digests, str(self._options.out)) if digests else agent

    def _is_kept_out(self, agent: Agent) -> bool:
        found = [d for d in self._failed if d.agent == agent.name and d.digest == agent._digest()]
        self._kept_out += found[:1]
        return bool(found)

    def _load_each(self, given: Sequence[AgentLike], rules: Rules, players: int) -> Iterator[Agent]:
        """In a guarded run, each file is first loaded in a process that may hang or crash."""
        entries, timeout = expand_folders(given, self._base), self._options.move_timeout
        is_guarded = timeout or self._options.disqualifies
        if len(entries) > MAX_ENTRANTS:
            raise CardsimError(
                f"A run is limited to {MAX_ENTRANTS:,} agents, not {len(entries):,}."
            )
        with Processes(1, timeout) as sandbox:
            for name, named in entries:
                try:
                    if is_guarded and names_a_python_file(named):
                        base = self._base.resolve()
                        sandbox.run(name, None, _try_loading, str(named), base, rules, players)
                    agent = resolve(named, self._base)
                    if self._options.disqualifies:
                        Roster(GameContext(rules, players), [agent])
                    yield agent
                except CardsimError as error:
                    # A misspelt name is the caller's mistake, and not an entrant's.
                    if not isinstance(error, AgentError) and named in given:
                        raise
                    if not self._options.disqualifies:
                        hint = "\nTo go on without it, add --on-error disqualify."
                        raise reworded(error, f"{error}{hint * self._may_disqualify}") from None
                    self._not_loaded.append(Disqualification(agent=name, reason=str(error)))


def _try_loading(named: str, base: Path, rules: Rules, players: int, slot: HeartbeatSlot) -> None:
    with loading(slot.open(), 0), contextlib.chdir(base):
        Roster(GameContext(rules, players), [resolve(named, Path())])
