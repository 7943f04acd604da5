"""Playing a cell on from its record, and writing what has been played as it goes."""

import contextlib
import time
from collections.abc import Callable, Generator
from typing import Any

from cardsim.runs.playing.chunker import Chunker
from cardsim.runs.playing.job import Job, Piece
from cardsim.runs.playing.workers import WorkerPool
from cardsim.runs.storing.record import CellRecord
from cardsim.support.errors import AgentError
from cardsim.support.files import unless_in_use

CHECKPOINT_SECONDS = 0.5
_SLOW_CHECKPOINT = 0.05
"""Seconds. Checkpoints that take longer, as in a very large field, come that much less often."""
_ROWS_IN_A_PART = 1_000_000
_AFTER_A_REFUSAL = 10.0
"""Seconds until the next checkpoint, when a file was in use."""


def play_cell(
    record: CellRecord,
    pool: WorkerPool,
    bar: Any = None,
    cells_to_follow: int = 0,
    job: Job | None = None,
    after_a_piece: Callable[[CellRecord], None] = lambda record: None,
) -> None:
    """Add up the workers' pieces in order, with checkpoints, until there is a reason to stop."""
    layout, folder, saved = record.layout, record.folder, record.tally.deals
    job = job or Job(layout, record.agents or [], record.plan.per_game)
    due_at, most_rows = time.monotonic() + CHECKPOINT_SECONDS, _ROWS_IN_A_PART
    if folder:
        folder.rewind(layout.index, saved)
    chunker = Chunker(job, saved, layout.deals, pool.repeat_check.for_job(job, cells_to_follow))
    with contextlib.closing(_pieces(pool, chunker, cells_to_follow)) as pieces:
        for piece in pieces:
            record.tally.extend(piece.tally, piece.positions)
            if piece.rows is not None:
                record.rows.append(piece.rows)
            if bar is not None:
                bar.update(piece.tally.deals * layout.games_a_deal)
            after_a_piece(record)
            chunker.is_stopped = record.reason_to_stop is not None
            now, rows = time.monotonic(), sum(map(len, record.rows))
            if folder and not chunker.is_stopped and (now >= due_at or rows >= most_rows):
                due_at, most_rows = now + _AFTER_A_REFUSAL, rows + _ROWS_IN_A_PART
                with unless_in_use("The run goes on."):
                    folder.checkpoint(layout, record.tally, record.rows, saved)
                    slowness = 1 if rows else max(1, (time.monotonic() - now) / _SLOW_CHECKPOINT)
                    due_at, most_rows = now + CHECKPOINT_SECONDS * slowness, _ROWS_IN_A_PART
                    record.rows, saved = [], record.tally.deals
    if folder:  # Only now, when the last trials have agreed.
        folder.checkpoint(layout, record.tally, record.rows, saved)
        record.rows = []


def _pieces(pool: WorkerPool, chunker: Chunker, to_follow: int) -> Generator[Piece, None, None]:
    """After the last piece, the workers go on only if there are trials to play."""
    try:
        with contextlib.closing(pool.play(chunker, to_follow)) as pieces:
            for piece in pieces:
                yield piece
                if chunker.is_stopped and not chunker.trials and not pool.processes.timeout:
                    return
    except AgentError:
        if not chunker.is_stopped:  # A game beyond the stop is no part of the run.
            raise
