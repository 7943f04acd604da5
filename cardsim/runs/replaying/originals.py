"""Finding the agents that played a run, and seeing that they still play as they did."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, resolve
from cardsim.agents.user.files import forget_files
from cardsim.agents.user.processes import Processes
from cardsim.runs.planning.entrants import changes_to
from cardsim.runs.planning.plan import Entrant
from cardsim.runs.playing.signature import is_signed_alike
from cardsim.runs.playing.workers import WorkerPool
from cardsim.runs.storing import audit
from cardsim.runs.storing.copies import load_again, with_stored_weights, workdirs_of
from cardsim.runs.storing.record import CellRecord
from cardsim.support.errors import CardsimError, located

REFUSAL = "The games can't be replayed"


class Originals:
    """The agents of one run. Each is loaded once, however many cells or pairings it sat in."""

    def __init__(self, record: CellRecord, given: Sequence[AgentLike]) -> None:
        """`given` are agents that came from no file."""
        self._folder, self._given = record.folder, given
        self._manifest = manifest = record.folder.manifest() if record.folder else None
        self._found: dict[str, Agent] = {}
        if manifest and not is_signed_alike(manifest.engine, manifest.plan.cells):
            raise CardsimError(
                "This engine plays other games than the one that made the run. "
                f"Replay it with cardsim {manifest.versions.get('cardsim')}."
            )

    def of(self, record: CellRecord) -> list[Agent]:
        """A cell's agents, each with the identity that the run recorded."""
        if record.agents is not None:
            return record.agents
        with located(REFUSAL):
            return [self._agent(entrant, record) for entrant in record.cell.entrants]

    def audited(self, record: CellRecord, seconds: float = audit.SECONDS) -> list[Agent]:
        """The same, once they have been seen to play the cell's first games as they did."""
        agents = self.of(record)
        has_users_code = not all(agent._is_built_in for agent in agents)
        is_testable = not record.unrepeatable  # Or the games asked for have their fingerprints.
        if is_testable and (has_users_code or not (record.audited or record.agents)):
            # Built-in agents can't change within a process. Others get a short check at every call.
            with Processes(1, timeout=None) as processes:
                seated, pool = replace(record, agents=agents), WorkerPool(processes)
                seconds = 0 if record.audited else seconds
                if change := audit.audit(seated, pool, seconds, on_trial=False):
                    raise CardsimError(f"{REFUSAL}: {change}. Restore that.")
            record.audited = True
        if not self._given:
            record.agents = agents
        return agents

    @cached_property
    def _at_hand(self) -> dict[str, Agent]:
        forget_files()
        return {agent.name: agent for agent in (resolve(each, Path()) for each in self._given)}

    def _agent(self, entrant: Entrant, record: CellRecord) -> Agent:
        if (key := entrant.model_dump_json()) not in self._found:
            self._found[key] = self._load(entrant, record)
        return self._found[key]

    def _load(self, entrant: Entrant, record: CellRecord) -> Agent:
        folder, plan = self._folder, record.plan
        assert folder is not None and self._manifest is not None
        if entrant.needs_release:
            raise CardsimError(f"{entrant.why_it_is_gone}.")
        home = plan.member(entrant).workdir if plan.league else self._manifest.workdir
        workdirs = [*workdirs_of(entrant, folder, folder.path.resolve() / home), Path.cwd()]
        agent = self._at_hand.get(entrant.agent) or load_again(entrant, folder, workdirs)
        if agent is None:
            raise CardsimError(
                f"{entrant.agent} was not loaded from a file. Replay from Python, with agents=[it]."
            )
        agent = agent._at_table(record.cell.rules, record.cell.players)
        agent = with_stored_weights(agent, entrant, folder)
        if changes := changes_to(entrant, agent):
            raise CardsimError(f"{changes[0]}. Restore that.")
        return agent
