"""From a request to its result: the seed, the folder, disqualifications and the written report."""

import contextlib
import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cardsim.agents.base import Agent
from cardsim.agents.watchdog import DEFAULT_TIMEOUT
from cardsim.engine.flight import settle_seed
from cardsim.errors import AgentError, CardsimError, one_of, reworded
from cardsim.experiments import entrants
from cardsim.experiments.commands import command_for
from cardsim.experiments.conduct import Means, conduct
from cardsim.experiments.plan import Dropped
from cardsim.experiments.planning import Ready
from cardsim.experiments.record import CellRecord
from cardsim.experiments.signature import signature
from cardsim.experiments.store import Folder
from cardsim.experiments.study import Admit
from cardsim.results import PAGE, write_summaries
from cardsim.rules import Rules
from cardsim.view import Setting

Out = str | os.PathLike[str] | None


class Door:
    """Lets agents into a run, and keeps the list of those that were turned away."""

    def __init__(
        self, disqualifies: bool, timeout: float | None, earlier: Sequence[Dropped]
    ) -> None:
        self._disqualifies, self._timeout = disqualifies, timeout
        self._at_loading: list[Dropped] = []
        self._in_play = [dropped for dropped in earlier if dropped.digest and disqualifies]
        self._loaded: dict[str, list[Agent]] = {}
        self._kept_out: dict[Dropped, None] = {}

    @property
    def dropped(self) -> tuple[Dropped, ...]:
        return tuple(dict.fromkeys([*self._at_loading, *self._kept_out]))

    def admit(self, named: Sequence[Any], base: Path, rules: Rules, players: int) -> list[Agent]:
        """Load a list of agents, each list only once."""
        key = repr([each if isinstance(each, str) else id(each) for each in named])
        if key not in self._loaded:
            dropped = self._at_loading if self._disqualifies else None
            setting = Setting(rules, players)
            self._loaded[key] = entrants.admit(named, base, setting, self._timeout, dropped)
        return [agent for agent in self._loaded[key] if not self._is_barred(agent)]

    def _is_barred(self, agent: Agent) -> bool:
        for dropped in self._in_play:
            if (dropped.agent, dropped.digest) == (agent.name, agent._digest()):
                self._kept_out[dropped] = None
                return True
        return False

    def bar(self, error: AgentError, ready: Ready) -> None:
        """Keep out the agent that failed, or else raise its error."""
        named = [e for cell in ready.plan.cells for e in cell.entrants if e.name == error.agent]
        if not (self._disqualifies and named):
            raise error
        agent = named[0]
        logging.getLogger("cardsim").warning("Starting again without %s.", agent.agent)
        self._in_play.append(Dropped(agent=agent.agent, reason=str(error), digest=agent.digest))


def launch(
    prepare: Callable[[int, Admit], Ready],
    seed: int | None,
    out: Out,
    means: Means,
    on_error: str = "stop",
) -> list[CellRecord]:
    """Play the plan that `prepare` makes. It is made anew whenever an agent is disqualified."""
    disqualifies = one_of("on_error", on_error, ("stop", "disqualify")) == "disqualify"
    if disqualifies and not (means.move_timeout or means.executor or means.scheduler):
        means = replace(means, move_timeout=DEFAULT_TIMEOUT)
    folder = None if out is None else Folder(out)
    stored = folder.manifest() if folder else None
    seed = stored.plan.seed if stored and seed is None else settle_seed(seed)
    door = Door(disqualifies, means.move_timeout, stored.plan.disqualified if stored else ())

    def prepared() -> Ready:
        try:
            ready = prepare(seed, door.admit)
        except CardsimError as error:
            reasons = "".join(f"\nDisqualified {d.agent}: {d.reason}" for d in door.dropped)
            raise reworded(error, f"{error}{reasons}") from None
        plan = ready.plan.model_copy(update={"disqualified": door.dropped})
        if plan.study is None:
            plan = plan.model_copy(update={"command": command_for(plan)})
        elif plan.command and door.dropped:
            timeout = means.move_timeout or DEFAULT_TIMEOUT
            flags = f"--on-error disqualify --move-timeout {timeout:g}"
            plan = plan.model_copy(update={"command": f"{plan.command} {flags}"})
        return replace(ready, plan=plan)

    ready, afresh = prepared(), False
    with folder.claim() if folder else contextlib.nullcontext():
        has_earlier_games = bool(folder and folder.has_sums())
        while True:
            try:
                records, changed = conduct(ready.plan, ready.agents, means, folder, afresh)
                break
            except AgentError as error:
                if disqualifies and has_earlier_games:
                    advice = f"{out} keeps its earlier games. To go on without it, use a new --out."
                    raise reworded(error, f"{error}\n{advice}") from None
                door.bar(error, ready)
                ready, afresh = prepared(), True
        if folder and (changed or not (folder.path / PAGE).exists()):
            write_summaries(records, folder.path)
            manifest = folder.manifest()
            engine = manifest.engine if manifest else signature()
            folder.write_manifest(records[0].plan, engine, finished=True)
    return records
