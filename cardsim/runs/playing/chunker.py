"""Cutting a range of deals into tasks that take about a given time, and taking in their chunks."""

from collections.abc import Iterator

from cardsim.agents.user.files import file_of
from cardsim.rules.measures import IN_DETAIL
from cardsim.runs.playing.job import Chunk, Job, Piece, Task, Trial
from cardsim.runs.playing.trials import JobTrials
from cardsim.support.errors import CardsimError
from cardsim.support.notices import warn_once

_MAX_NUMBERS_IN_CHUNK = 1 << 21
_CHUNKS_TO_SET_THE_PACE = 2


class Chunker:
    """Learns the pace from the chunks that come back, and starts with a single deal."""

    def __init__(self, job: Job, first: int, last: int, trials: JobTrials | None = None) -> None:
        self.job, self.next, self.last, self.trials = job, first, last, trials
        self.seconds_a_deal, self.is_stopped = 0.0, False
        layout, roster = job.layout, job.roster
        numbers = (
            layout.games_a_deal
            * layout.cell.players
            * (16 if IN_DETAIL in layout.cell.measures else 8)
        )
        self._most = max(1, _MAX_NUMBERS_IN_CHUNK // numbers)
        # NumPy agents get batches of the size that they ask for.
        batches = roster.uncompiled and all(agent._takes_batches for agent in roster.uncompiled)
        self._least = -(-roster.games_at_once // layout.games_a_deal) if batches else 1
        self._size, self._deals, self._noted = 1, last - first, 0

    @property
    def has_deals(self) -> bool:
        return self.next < self.last and not self.is_stopped

    @property
    def seconds_left(self) -> float:
        return (self.last - self.next) * self.seconds_a_deal

    def take(self, seconds: float) -> Task:
        if self.seconds_a_deal:
            self._size = min(int(seconds / self.seconds_a_deal) + 1, self._size * 16, self._most)
        self._size = max(self._size, self._least)
        first, self.next = self.next, min(self.next + self._size, self.last)
        return Task(first, self.next, self._due() if self._noted >= _CHUNKS_TO_SET_THE_PACE else ())

    def closing_tasks(self, workers: int) -> list[Task]:
        """After the deals: the trials that a short job still owes, and each worker's last."""
        if not self.trials:
            return []
        trials = [self._due(), self._due(), *(self.trials.closing() for _ in range(workers))]
        return [Task(0, 0, each) for each in trials if each]

    def note(self, chunk: Chunk) -> Iterator[Piece]:
        """Take in a chunk that was played, and yield its pieces until the job is stopped."""
        for notice in chunk.notices:
            warn_once(notice)
        self._refuse_changed_data(chunk)
        if self.trials:
            self.trials.note(chunk)
        if deals := sum(piece.tally.deals for piece in chunk.pieces):
            self.seconds_a_deal, self._noted = max(chunk.seconds, 1e-6) / deals, self._noted + 1
        return (piece for piece in chunk.pieces if not self.is_stopped)

    def _due(self) -> list[Trial]:
        if not self.trials:
            return []
        a_game = self.seconds_a_deal / self.job.layout.games_a_deal
        return self.trials.due(a_game, self.seconds_a_deal * self._deals)

    def _refuse_changed_data(self, chunk: Chunk) -> None:
        for index, agent in enumerate(self.job.agents):
            if file := file_of(agent):
                file.data.note_from_worker(chunk.data_files.get(index, {}))
                if changed := file.data.changed():
                    raise CardsimError(
                        f"{changed[0]} has changed since {agent.name} read it, so the run has "
                        "stopped. No game that was played after the change is counted. Leave an "
                        "agent's data alone during a run. Restore the file to go on, or start "
                        "a new run."
                    )
