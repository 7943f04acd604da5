"""Replaying many games, which stops as soon as they prove to be others than the run's."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cardsim.agents.loading import AgentLike
from cardsim.agents.repeating import dont_repeat
from cardsim.agents.user.processes import Processes
from cardsim.rules.words import unit
from cardsim.runs.planning.options import count_workers
from cardsim.runs.playing.chunker import Chunker
from cardsim.runs.playing.schedule import schedule_games
from cardsim.runs.playing.workers import WorkerPool
from cardsim.runs.replaying.jobs import ReplayJob
from cardsim.runs.replaying.originals import REFUSAL, Originals
from cardsim.runs.replaying.selection import Part
from cardsim.runs.storing import audit
from cardsim.runs.storing.record import CellRecord
from cardsim.runs.sums.layout import MILESTONES
from cardsim.runs.sums.tally import Tally
from cardsim.support.errors import CardsimError
from cardsim.support.progress import progress_bar


def replay_rows(
    kind: type[ReplayJob],
    whole: CellRecord,
    parts: Sequence[Part],
    given: Sequence[AgentLike],
    workers: int | None,
) -> Iterator[tuple[Part, Any]]:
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
        self, kind: type[ReplayJob], part: Part, originals: Originals, seconds: float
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


def refuse_unrepeatable(part: Part) -> None:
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
