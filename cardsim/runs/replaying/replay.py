"""Replaying games with the agents that played them. It stops if they prove to be other games."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, resolve
from cardsim.agents.repeating import dont_repeat
from cardsim.agents.seating import Roster
from cardsim.agents.user.files import forget_files
from cardsim.agents.user.processes import Processes
from cardsim.games.context import GameContext
from cardsim.games.game import Game
from cardsim.rules.words import unit
from cardsim.runs.planning.entrants import changes_to
from cardsim.runs.planning.plan import Entrant
from cardsim.runs.planning.request import count_workers
from cardsim.runs.playing.job import schedule_games
from cardsim.runs.playing.signature import is_signed_alike
from cardsim.runs.playing.workers import Chunker, WorkerPool
from cardsim.runs.replaying.jobs import ReplayJob, play_recorded
from cardsim.runs.replaying.selection import SelectedGames, game_numbers, parts_of
from cardsim.runs.storing import audit
from cardsim.runs.storing.copies import load_again, with_stored_weights, workdirs_of
from cardsim.runs.storing.folder import CellRecord
from cardsim.runs.sums.tally import MILESTONES, Tally
from cardsim.support.errors import CardsimError, located
from cardsim.support.notices import progress_bar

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


def replay_rows(
    kind: type[ReplayJob],
    whole: CellRecord,
    parts: Sequence[SelectedGames],
    given: Sequence[AgentLike],
    workers: int | None,
) -> Iterator[tuple[SelectedGames, Any]]:
    """The rows that a job of this kind makes of these parts of a run, piece by piece."""
    for part in parts:
        refuse_unrepeatable(part)
    originals, games = Originals(whole, given), sum(map(len, parts))
    with (
        Processes(1 if kind.stays_here else count_workers(workers), None) as processes,
        progress_bar(games, unit(whole.cell.rules), None) as bar,
    ):
        for done, part in enumerate(parts, 1):
            replay = _Replay(kind, part, originals, audit.SECONDS / len(parts))
            for played, rows in replay.pieces(WorkerPool(processes), len(parts) - done):
                bar.update(played)
                yield part, rows


class _Replay:
    """All of a cell's games are checked against its sums. Chosen ones have only an audit, and the
    fingerprints of the first few thousand.
    """

    def __init__(
        self, kind: type[ReplayJob], part: SelectedGames, originals: Originals, seconds: float
    ) -> None:
        self._part, self._originals, self._stored = part, originals, part.record.tally
        is_whole = part.chosen is None
        agents = originals.of(part.record) if is_whole else originals.audited(part.record, seconds)
        self._job = kind(part.record.layout, agents, part.chosen)
        self._again, self._done = Tally.empty(part.record.layout), 0

    def pieces(self, pool: WorkerPool, to_follow: int) -> Iterator[tuple[int, Any]]:
        """How many games each piece has, and its rows."""
        chosen, games_a_deal = self._part.chosen, self._job.layout.games_a_deal
        last = self._stored.deals if chosen is None else len(chosen)
        with contextlib.closing(pool.play(Chunker(self._job, 0, last), to_follow)) as pieces:
            for piece in pieces:
                if chosen is None:
                    self._again.extend(piece.tally, piece.positions)
                    is_alike = self._has_the_stored_sums()
                else:
                    is_alike = self._has_the_stored_fingerprints(piece.tally)
                if not is_alike:
                    raise self._why_not()
                yield piece.tally.deals * (games_a_deal if chosen is None else 1), piece.rows

    def _has_the_stored_sums(self) -> bool:
        can_be_compared = self._again.deals in MILESTONES or self._again.deals == self._stored.deals
        return not can_be_compared or self._stored.begins_with(self._again)

    def _has_the_stored_fingerprints(self, tally: Tally) -> bool:
        indexes = self._part.indexes(self._done, self._done + tally.deals)
        self._done += tally.deals
        known = indexes < len(self._stored.fingerprints)
        return np.array_equal(self._stored.fingerprints[indexes[known]], tally.fingerprints[known])

    def _why_not(self) -> CardsimError:
        """An audit can often name the agent."""
        record = self._part.record
        record.audited = False
        self._originals.audited(record)
        return CardsimError(
            f"{REFUSAL}: played again, they don't give the run's stored totals. An agent may "
            "remember earlier games, or its data may have changed. `cardsim check` can tell."
        )


def refuse_unrepeatable(part: SelectedGames) -> None:
    """An agent that doesn't repeat spoils only the games at which it sat."""
    record, culprits = part.record, part.record.unrepeatable
    if culprits and part.chosen is not None:
        seated = np.unique(schedule_games(record.layout, part.chosen).lineups)
        culprits = [each for each in culprits if record.cell.entrants.index(each) in seated]
    if names := list(dict.fromkeys(each.agent for each in culprits)):
        raise CardsimError(
            f"{REFUSAL}: {dont_repeat(names)}, so they would be other games than the run's. "
            "`cardsim check` says why."
        )


def replay(whole: CellRecord, number: int, given: Sequence[AgentLike]) -> Game:
    (part,) = parts_of(whole, game_numbers([number], [whole]))
    record, cell = part.record, part.record.cell
    refuse_unrepeatable(part)
    roster = Roster(GameContext(cell.rules, cell.players), Originals(whole, given).audited(record))
    schedule = schedule_games(record.layout, part.indexes(0, 1))
    made = play_recorded(roster, schedule)[2][schedule.numbers.item()]

    game = Game(cell.rules, cell.players, seed=cell.seed, deal=int(schedule.deals[0]))
    seated = [cell.entrants[index].agent for index in schedule.lineups[0]]
    game.names = [f"{name} (seat {seat})" for seat, name in enumerate(seated)]
    choices = (move for _, move in made)
    while not game.is_over:
        moves = game.legal_moves
        game.step(moves[0] if len(moves) == 1 else next(choices))
    return game
