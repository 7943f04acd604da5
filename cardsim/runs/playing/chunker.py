"""Cutting a range of deals into chunks that take about a given time."""

from cardsim.agents.user.files import file_of
from cardsim.runs.playing.job import Chunk, Job, Piece
from cardsim.support.notices import warn_once

_MAX_NUMBERS_IN_CHUNK = 1 << 21


class Chunker:
    """Learns the pace from the chunks that come back, and starts with a single deal."""

    def __init__(self, job: Job, first: int, last: int) -> None:
        self.next, self.last, self._agents = first, last, job.agents
        self.seconds_a_deal = 0.0
        layout, roster = job.layout, job.roster
        numbers = (
            layout.games_a_deal * layout.cell.players * (16 if layout.cell.rules.drinks else 8)
        )
        self._most = max(1, _MAX_NUMBERS_IN_CHUNK // numbers)
        # NumPy agents get batches of the size that they ask for.
        batches = roster.uncompiled and all(agent._takes_batches for agent in roster.uncompiled)
        self._least = -(-roster.games_at_once // layout.games_a_deal) if batches else 1
        self._size = 1

    def take(self, seconds: float) -> tuple[int, int]:
        if self.seconds_a_deal:
            self._size = min(int(seconds / self.seconds_a_deal) + 1, self._size * 16, self._most)
        self._size = max(self._size, self._least)
        first, self.next = self.next, min(self.next + self._size, self.last)
        return first, self.next

    def note(self, chunk: Chunk) -> list[Piece]:
        """Take in a chunk that was played, and return its pieces."""
        for notice in chunk.notices:
            warn_once(notice)
        for index, opened in chunk.data_files.items():
            if file := file_of(self._agents[index]):
                file.data.note_from_worker(opened)
        pieces, seconds = chunk.pieces, chunk.seconds
        self.seconds_a_deal = max(seconds, 1e-6) / sum(piece.tally.deals for piece in pieces)
        return pieces

    @property
    def seconds_left(self) -> float:
        return (self.last - self.next) * self.seconds_a_deal
