"""From the agents that a user names to the entrants of a cell."""

import contextlib
import itertools
import logging
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from cardsim.agents.identity import Identity
from cardsim.agents.interface import Agent
from cardsim.agents.isolation.data_files import WRITTEN
from cardsim.agents.loading import AgentLike, expand_folders, resolve, source_file_in, spec_of
from cardsim.agents.seating import Roster
from cardsim.agents.user.files import file_of, forget_files
from cardsim.agents.user.processes import HeartbeatSlot, Processes, loading
from cardsim.games.context import GameContext
from cardsim.rules import Rules
from cardsim.runs.planning.plan import MAX_ENTRANTS, Disqualification, Entrant, Plan
from cardsim.runs.planning.request import Request
from cardsim.support.errors import AgentError, CardsimError, reworded

Guard = Callable[[str, AgentLike, Path], None]
"""Takes an agent's name, the way that it was given, and the folder that paths count from."""


def describe(agents: Sequence[Agent], by_seat: bool = False) -> tuple[Entrant, ...]:
    """The record of each agent, under a name that no other at the table has."""
    names = (f"{a.name} (seat {seat})" if by_seat else a.name for seat, a in enumerate(agents))
    return tuple(
        Entrant(
            name=name,
            agent=agent.name,
            spec=spec_of(agent),
            description=agent.description,
            **dict(agent._identity()),
        )
        for agent, name in zip(agents, _unique(names), strict=True)
    )


def changes_to(entrant: Entrant, agent: Agent) -> list[str]:
    """The ways in which an agent is not the one that a folder has recorded."""
    if entrant.needs_release:
        return [entrant.why_it_is_gone]
    return entrant.differences(agent._identity(entrant), entrant.name)


def with_data_read(entrant: Entrant, agent: Agent) -> Entrant:
    """The same entrant, with any further files that its agent has opened in play."""
    file = file_of(agent)
    if file is None or agent._is_built_in:
        return entrant
    opened = file.data.digests()
    written = {name: digest for name, digest in opened.items() if digest == WRITTEN}
    data = opened | entrant.files | written
    return entrant if data == entrant.data else entrant.model_copy(update={"data": data})


def absentees(disqualified: Iterable[Disqualification], not_entered: Mapping[str, str]) -> str:
    """Lines to add to an error about too few agents."""
    lines = [f"\nDisqualified {failure.agent}: {failure.reason}" for failure in disqualified]
    return "".join(lines + [f"\nNot entered: {path}. {why}" for path, why in not_entered.items()])


def _unique(names: Iterable[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        taken[free_name(name, taken)] = None
    return list(taken)


def free_name(name: str, taken: Container[str]) -> str:
    """Number the second and later holders of a name."""
    numbered = (f"{name} #{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)


class AgentLoader:
    """Loads a run's agents, and keeps out those that are disqualified."""

    def __init__(self, request: Request, stored: Plan | None = None) -> None:
        """In a `stored` run, an agent that failed in play stays out until it changes."""
        earlier = stored.disqualified if stored else ()
        self._options, self._base = request.options, request.base
        self._failed = [each for each in earlier if each.identity and self._options.disqualifies]
        self.not_loaded: list[Disqualification] = []
        self.not_entered: dict[str, str] = {}
        self._excluded: list[Disqualification] = []
        self._loaded: dict[str, list[Agent]] = {}
        has_a_field = request.cells[0].mode in ("tournament", "league")
        self._may_disqualify = request.study is not None or has_a_field
        forget_files()

    @property
    def disqualified(self) -> tuple[Disqualification, ...]:
        failures = [*self.not_loaded, *self._excluded]
        return tuple({(each.agent, each.reason): each for each in failures}.values())

    def load(self, named: Sequence[AgentLike], rules: Rules, players: int) -> list[Agent]:
        """Load a list of agents and folders of them. Cells with the same list share its agents."""
        key = repr([each if isinstance(each, str) else id(each) for each in named])
        if key not in self._loaded:
            self._loaded[key] = list(self._load_each(named, rules, players))
        return [agent for agent in self._loaded[key] if not self._is_kept_out(agent)]

    def disqualify_or_raise(self, error: AgentError, plan: Plan) -> None:
        """Keep out the agent that failed in play, if the run asks for that. Otherwise raise."""
        named = [e for cell in plan.cells for e in cell.entrants if e.name == error.agent]
        if not (self._options.disqualifies and named):
            raise error
        name, identity = named[0].agent, named[0].model_dump(include=set(Identity.model_fields))
        logging.getLogger("cardsim").warning("Starting again without %s.", name)
        self._failed.append(
            Disqualification(agent=name, reason=str(error), identity=Identity(**identity))
        )

    @contextlib.contextmanager
    def guarding(self, rules: Rules, players: int) -> Iterator[Guard]:
        """Gives a trial for files. In a guarded run it loads them where they may hang or crash."""
        timeout = self._options.move_timeout

        def guard(name: str, named: AgentLike, base: Path) -> None:
            if (timeout or self._options.disqualifies) and source_file_in(named):
                sandbox.run(name, None, _try_loading, str(named), base.resolve(), rules, players)

        with Processes(1, timeout) as sandbox:
            yield guard

    def _is_kept_out(self, agent: Agent) -> bool:
        found = [
            failure
            for failure in self._failed
            if failure.agent == agent.name
            and (was := failure.identity)
            and not was.differences(agent._identity(was), agent.name)
        ]
        self._excluded += found[:1]
        return bool(found)

    def _load_each(self, given: Sequence[AgentLike], rules: Rules, players: int) -> Iterator[Agent]:
        entries, not_entered = expand_folders(given, self._base)
        self.not_entered |= not_entered
        if len(entries) > MAX_ENTRANTS:
            raise CardsimError(
                f"A run is limited to {MAX_ENTRANTS:,} agents, not {len(entries):,}."
            )
        with self.guarding(rules, players) as guard:
            for name, named in entries:
                try:
                    guard(name, named, self._base)
                    agent = resolve(named, self._base)
                    if file := file_of(agent):
                        file.data.accept_changes()
                    if self._options.disqualifies:
                        Roster(GameContext(rules, players), [agent])
                    yield agent
                except CardsimError as error:
                    # A misspelt name is the caller's mistake, and not an entrant's.
                    if not isinstance(error, AgentError) and named in given:
                        raise
                    if not self._options.disqualifies:
                        raise self._with_a_hint(error) from None
                    path = source_file_in(named)
                    self.not_loaded.append(
                        Disqualification(agent=name, reason=str(error), file=path)
                    )

    def _with_a_hint(self, error: CardsimError) -> CardsimError:
        if self._may_disqualify:
            reworded(error, f"{error}\nTo go on without it, add --on-error disqualify.")
        return error


def _try_loading(named: str, base: Path, rules: Rules, players: int, slot: HeartbeatSlot) -> None:
    with loading(slot.open(), 0), contextlib.chdir(base):
        Roster(GameContext(rules, players), [resolve(named, Path())])
